#include <cstdio>

#include "shared.cuh"

int main() try { return mean() == 20 && mean_elsewhere() == 20 ? 0 : 1; } catch (const gi::error& problem) {
  std::puts(problem.what());
  return 1;
}
