// Resizing by picking pixels.
#pragma once

#include <gpuimg/sample/filter.cuh>
#include <gpuimg/sample/window.cuh>

namespace gpuimg::detail {

template <class P, class Filter>
struct nearest_kernel {
  static constexpr int taps = 1;
  using sum_type = P;

  resize_axis horizontal;
  resize_axis vertical;

  // Equals (2·index + 1)·n / (2·m) in integers: a centre is a whole number or at least 2^-25 from one, and is
  // computed to within 2^-27.
  GPUIMG_DETAIL_INLINE static int index_of(const resize_axis& axis, int index, nearest_filter) {
    return int(add(axis.centre(index), 0x1p-26));
  }

  GPUIMG_DETAIL_INLINE static int index_of(const resize_axis& axis, int index, opencv_nearest_filter) {
    return min(int(axis.edge(index)), axis.source_length - 1);
  }

  GPUIMG_DETAIL_INLINE window<no_weights> column(int x) const { return {index_of(horizontal, x, Filter{}), {}}; }
  GPUIMG_DETAIL_INLINE window<channels<no_weights, 1>> row(int y) const {
    return {index_of(vertical, y, Filter{}), {}};
  }

  GPUIMG_DETAIL_INLINE static pixel_run<P, 1> across(const pixel_run<P, 1>& run, no_weights) { return run; }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> down(const pixel_run<P, N> (&rows)[1], channels<no_weights, 1>) {
    return rows[0];
  }
};

template <class P, one_of<nearest_filter, opencv_nearest_filter> Filter>
GPUIMG_HOST_DEVICE nearest_kernel<P, Filter> resize_kernel(Filter, resize_axis horizontal, resize_axis vertical) {
  return {horizontal, vertical};
}

}  // namespace gpuimg::detail
