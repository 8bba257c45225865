// gpuimg_tests [--gpu [--brief]] [Catch2's arguments]
// With --gpu the GPU takes each call's layouts, and must give the host's bits. Without a GPU that run is skipped.
// --brief takes only the first and last layout of each call, and no graph, for racecheck's sake.
#ifdef GPUIMG_CATCH2_V3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cuda_runtime_api.h>

#include <cstdio>
#include <string_view>
#include <vector>

namespace {
constexpr int skipped = 77;
bool with_gpu = false;
bool brief = false;
}  // namespace

bool gpu_in_use() { return with_gpu; }

bool is_brief() { return brief; }

int main(int argc, char** argv) {
  std::vector<const char*> arguments(argv, argv + argc);
  with_gpu = std::erase(arguments, std::string_view("--gpu")) > 0;
  brief = std::erase(arguments, std::string_view("--brief")) > 0;
  if (with_gpu) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
      std::puts("skipped: there is no GPU");
      return skipped;
    }
    // Naming their tag takes in the hidden [.gpu] tests.
    if (arguments.size() == 1) arguments.push_back("~[gpu],[gpu]~[fills-device]");
  }
#ifndef GPUIMG_CATCH2_V3
  // A filter that matches no test must not pass. Version 3 sees to that by itself.
  arguments.insert(arguments.end(), {"--warn", "NoTests"});
#endif
  return Catch::Session().run(int(arguments.size()), arguments.data()) == 0 ? 0 : 1;
}
