// One resize, on the GPU if there is one.
#include <cstdio>
#include <gpuimg/gpuimg.cuh>

namespace gi = gpuimg;

int main() try {
  const uchar3 pixels[] = {{10, 0, 0}, {30, 0, 0}};
  const gi::host_view<const uchar3> pair(pixels, {2, 1});
  gi::host_image<uchar3> mean({1, 1});
  if (int devices = 0; cudaGetDeviceCount(&devices) == cudaSuccess) {
    gi::image<uchar3> source(pair.size());
    gi::image<uchar3> result(mean.size());
    gi::copy(pair, source).check();
    gi::resize(source, result, gi::filter::linear).check();
    gi::copy(result, mean).check();
  } else {
    gi::resize(pair, mean, gi::filter::linear).check();
  }
  return mean(0, 0).x == 20 ? 0 : 1;
} catch (const gi::error& problem) {
  std::puts(problem.what());
  return 1;
}
