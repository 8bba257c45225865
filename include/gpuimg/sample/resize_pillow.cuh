// Pillow's filters. The operations come in Pillow's order, because the weights are then rounded.
#pragma once

#include <gpuimg/sample/filter.cuh>
#include <gpuimg/sample/sinc.cuh>
#include <gpuimg/sample/wide_kernel.cuh>
#include <gpuimg/sample/window.cuh>

namespace gpuimg::detail {

GPUIMG_DETAIL_INLINE double pillow_weight(pillow_curve curve, double x) {
  const double size = std::abs(x);
  if (curve == pillow_curve::box) {
    return x > -0.5 && x <= 0.5 ? 1 : 0;
  } else if (curve == pillow_curve::bilinear) {
    return size < 1 ? add(1.0, -size) : 0;
  } else if (curve == pillow_curve::bicubic) {
    if (size < 1) return add(multiply(multiply(add(multiply(1.5, size), -2.5), size), size), 1.0);
    return size < 2 ? multiply(add(multiply(add(multiply(add(size, -5.0), size), 8.0), size), -4.0), -0.5) : 0;
  } else {
    // sinc(x)·sinc(x/3) from one series: with s = sinc(x/3), sinc(x) is s·(1 − 4·sin²(πx/3) / 3).
    const double wide = sinc(multiply(x, 1.0 / 3));
    const double sine = multiply(wide, multiply(x, 3.141592653589793 / 3));
    return multiply(multiply(wide, wide), std::fma(multiply(sine, sine), -4.0 / 3, 1.0));
  }
}

template <class Filter>
struct pillow_axis {
  static constexpr bool normalised = false;

  Filter filter;
  int source_length;
  double step;
  double reach;
  double narrowing;

  // A curve's number is its radius, but for the box's. Pillow skips an axis that keeps its length, which is the same as
  // reading one tap.
  GPUIMG_HOST_DEVICE pillow_axis(Filter chosen, resize_axis axis)
      : filter(chosen),
        source_length(axis.source_length),
        step(divide(double(axis.source_length), double(axis.length))),
        reach(step == 1 ? 0.5 : multiply(max(double(int(filter.curve)), 0.5), max(step, 1.0))),
        narrowing(divide(1.0, max(step, 1.0))) {}

  GPUIMG_DETAIL_INLINE double centre(int index) const { return multiply(add(double(index), 0.5), step); }

  GPUIMG_DETAIL_INLINE interval taps(int index) const {
    return {max(int(add(add(centre(index), -reach), 0.5)), 0),
            min(int(add(add(centre(index), reach), 0.5)), source_length)};
  }

  GPUIMG_DETAIL_INLINE double weight(int index, int source, int) const {
    return pillow_weight(filter.curve, multiply(add(add(double(source), -centre(index)), 0.5), narrowing));
  }

  GPUIMG_HOST_DEVICE int span(int count) const {
    return int(min((count - 1) * step + 2 * reach + 1.001, double(source_length)));
  }
};

/// Pillow rounds to 8 bits between the passes.
template <class P, class Axis>
using pillow_kernel =
    wide_kernel<P, Axis, std::conditional_t<has_byte_channels<P>, std::uint8_t, real_t<channel_t<P>>>>;

template <class P, class Filter>
  requires requires(Filter filter) { filter.curve; }
GPUIMG_HOST_DEVICE auto resize_kernel(Filter filter, resize_axis horizontal, resize_axis vertical) {
  return pillow_kernel<P, pillow_axis<Filter>>{{filter, horizontal}, {filter, vertical}};
}

}  // namespace gpuimg::detail
