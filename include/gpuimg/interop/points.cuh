// A mask's non-zero points as a Thrust vector.
#pragma once

#include <gpuimg/algorithms/points.cuh>

#ifdef __CUDACC__

#include <gpuimg/core/hide_macros.inc>

#include <thrust/device_vector.h>

#include <gpuimg/core/restore_macros.inc>

namespace gpuimg {

/// The pixels of a mask that are not zero, in row order. It allocates, waits for `stream`, and throws `gpuimg::error`
/// or what Thrust does.
template <class Mask>
thrust::device_vector<point> nonzero_points(const Mask& mask, cudaStream_t stream = nullptr) {
  const std::size_t bytes = nonzero_points_scratch(mask);
  thrust::device_vector<unsigned char> scratch(bytes);
  thrust::device_vector<std::size_t> count(1);
  const auto list_into = [&](thrust::device_vector<point>& points) {
    // Thrust clears its vectors on the default stream, which `stream` need not wait for.
    detail::from_cuda(cudaStreamSynchronize(nullptr), "allocating points").check();
    nonzero_points(mask, {points.data().get(), points.size(), count.data().get()}, scratch.data().get(), bytes, stream)
        .check();
    detail::from_cuda(cudaStreamSynchronize(stream), "listing points").check();
  };
  thrust::device_vector<point> points;
  list_into(points);
  points.resize(count[0]);
  list_into(points);
  return points;
}

}  // namespace gpuimg

#endif
