// Both files include every header that needs only the toolkit, and compile the same kernels.
#pragma once

#include <gpuimg/gpuimg.cuh>
#include <gpuimg/interop/mdspan.cuh>
#include <gpuimg/interop/pitched_ptr.cuh>
#include <gpuimg/interop/points.cuh>
#include <gpuimg/interop/runtime.cuh>
#include <gpuimg/interop/thrust.cuh>

namespace gi = gpuimg;

struct bands {
  std::uint8_t levels[3];
};
template <>
struct gpuimg::pixel_traits<bands> : gpuimg::packed_channels<std::uint8_t, 3> {};

/// The mean of 10 and 30, by a resize, on the GPU if there is one.
inline int mean() {
  const bands pixels[] = {{{10, 0, 0}}, {{30, 0, 0}}};
  const gi::host_view<const bands> pair(pixels, {2, 1});
  gi::host_image<bands> result({1, 1});
  if (int devices = 0; cudaGetDeviceCount(&devices) == cudaSuccess) {
    gi::image<bands> from(pair.size());
    gi::image<bands> to(result.size());
    gi::copy(pair, from).check();
    gi::resize(from, to, gi::filter::linear).check();
    gi::copy(to, result).check();
  } else {
    gi::resize(pair, result, gi::filter::linear).check();
  }
  return result(0, 0).levels[0];
}

int mean_elsewhere();
