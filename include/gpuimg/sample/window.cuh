// What every separable filter is made of.
//
// A short filter's kernel filters across and then down. It gives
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

/// One axis of a resize.
struct resize_axis {
  int source_length;
  double step;  ///< Source pixels for each destination pixel.

  // OpenCV inverts the ratio twice, and its indices depend on that rounding.
  GPUIMG_HOST_DEVICE resize_axis(int from, int to)
      : source_length(from), step(from > 0 && to > 0 ? divide(1.0, divide(double(to), double(from))) : 1) {}

  /// Where the centre of destination pixel `index` lies, counted from the source's outer edge.
  GPUIMG_DETAIL_INLINE double centre(int index) const { return multiply(add(double(index), 0.5), step); }

  /// The same place counted from the first pixel's centre, in float as OpenCV has it.
  GPUIMG_DETAIL_INLINE float position(int index) const { return float(add(centre(index), -0.5)); }
};

}  // namespace gpuimg::detail
