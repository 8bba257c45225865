// What every short filter is made of: one with a fixed number of taps.
//
// Its kernel filters across and then down. It gives
//   taps              how many neighbours it reads on each axis, a power of two;
//   column(x)         the window of a destination column, inside the source if that is `taps` wide;
//   row(y)            the window of a destination row, with a weight for each tap; past an edge, the edge repeats;
//   across(run, w)    one `sum_type` from a run of `taps` pixels;
//   down(runs, w)     a run of pixels from `taps` runs of sums and their weights, in any order.
#pragma once

#include <gpuimg/core/pixel_run.cuh>

namespace gpuimg::detail {

/// The source pixels from `first` on, and their weights. `first` never falls as the destination index rises.
template <class Weights>
struct window {
  int first;
  Weights weights;
};

struct no_weights {};

/// The same sum from a window inside `length` pixels: what lies past an edge goes to the edge pixel.
template <class Number, int Taps>
GPUIMG_DETAIL_INLINE window<channels<Number, Taps>> folded_inside(const window<channels<Number, Taps>>& any,
                                                                  int length) {
  if (any.first >= 0 && any.first + Taps <= length) return any;
  const int first = clamp(any.first, 0, max(length - Taps, 0));
  return {first, make_pixel<channels<Number, Taps>>([&](int tap) {
            Number sum = 0;
            GPUIMG_DETAIL_UNROLL
            for (int k = 0; k < Taps; ++k)
              sum = add(sum, clamp(any.first + k, 0, length - 1) == first + tap ? any.weights[k] : Number(0));
            return sum;
          })};
}

/// One axis of a resize. Bad lengths, which `copy` will refuse, count as 1.
struct resize_axis {
  int source_length;
  int length;
  double step;  ///< Source pixels for each destination pixel.

  // OpenCV inverts the ratio twice, and its indices depend on that rounding.
  GPUIMG_HOST_DEVICE resize_axis(int from, int to)
      : source_length(clamp(from, 1, max_side)),
        length(clamp(to, 1, max_side)),
        step(divide(1.0, divide(double(length), double(source_length)))) {}

  /// Where destination pixel `index` starts, and has its centre, counted from the source's outer edge.
  GPUIMG_DETAIL_INLINE double edge(int index) const { return multiply(double(index), step); }
  GPUIMG_DETAIL_INLINE double centre(int index) const { return multiply(add(double(index), 0.5), step); }

  /// The centre counted from the first pixel's centre, in float as OpenCV has it.
  GPUIMG_DETAIL_INLINE float position(int index) const { return float(add(centre(index), -0.5)); }

  /// The position's floor and fraction.
  GPUIMG_DETAIL_INLINE window<float> split(int index) const {
    const float below = floorf(position(index));
    return {int(below), add(position(index), -below)};
  }
};

}  // namespace gpuimg::detail
