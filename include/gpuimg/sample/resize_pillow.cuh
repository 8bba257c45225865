// Pillow's filters. The operations come in Pillow's order, because the weights are then rounded.
#pragma once

#include <gpuimg/sample/filter.cuh>
#include <gpuimg/sample/resize_axis.cuh>
#include <gpuimg/sample/sinc.cuh>
#include <gpuimg/sample/wide_resampler.cuh>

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
    return multiply(multiply(wide, wide), multiply_add(multiply(sine, sine), -4.0 / 3, 1.0));
  }
}

template <class Filter, class Axis = resize_axis>
struct pillow_axis {
  static constexpr bool normalised = false;

  Filter filter;
  int source_length;
  double origin;
  double step;
  double reach;
  double narrowing;

  // A curve's number is its radius, but for the box's. Where pixels lie on pixels every other tap weighs nothing, so
  // one is read.
  GPUIMG_HOST_DEVICE pillow_axis(Filter chosen, Axis axis)
      : filter(chosen),
        source_length(axis.source_length),
        origin(axis.origin),
        step(divide(axis.width(), double(axis.length))),
        reach(step == 1 && origin == std::floor(origin)
                  ? 0.5
                  : multiply(max_of(double(int(filter.curve)), 0.5), max_of(step, 1.0))),
        narrowing(divide(1.0, max_of(step, 1.0))) {}

  /// A centre outside the source moves to just inside its edge, so that some tap always has weight.
  GPUIMG_DETAIL_INLINE double centre(int index) const {
    const double along = multiply(add(double(index), 0.5), step);
    return Axis::is_whole ? along : clamp(add(origin, along), 0x1p-26, add(double(source_length), -0x1p-26));
  }

  GPUIMG_DETAIL_INLINE interval tap_range(int index) const {
    return {max_of(int(add(add(centre(index), -reach), 0.5)), 0),
            min_of(int(add(add(centre(index), reach), 0.5)), source_length)};
  }

  GPUIMG_DETAIL_INLINE double weight(int index, int source, int) const {
    return pillow_weight(filter.curve, multiply(add(add(double(source), -centre(index)), 0.5), narrowing));
  }

  GPUIMG_HOST_DEVICE int span(int count) const {
    return int(min_of((count - 1) * step + 2 * reach + 1.001, double(source_length)));
  }
};

/// Pillow rounds to 8 bits between the passes.
template <class P, class Axis>
using pillow_resampler =
    wide_resampler<P, Axis, std::conditional_t<has_byte_channels<P>, std::uint8_t, real_t<channel_t<P>>>>;

template <class P, class Filter, class Axis>
  requires std::is_base_of_v<antialiasing_filter, Filter>
GPUIMG_HOST_DEVICE auto make_resampler(Filter filter, Axis horizontal, Axis vertical) {
  return pillow_resampler<P, pillow_axis<Filter, Axis>>{{filter, horizontal}, {filter, vertical}};
}

}  // namespace gpuimg::detail
