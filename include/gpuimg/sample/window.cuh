// What every separable filter is made of.
//
// A kernel filters across and then down. It gives
//   taps              how many neighbours it reads on each axis;
//   column(x), row(y) the window of one destination column or row;
//   span(rows)        at most how many source rows that many destination rows read;
//   across(run, w)    one `sum_type` from a run of `taps` pixels;
//   down(runs, w)     a run of pixels from `taps` runs of sums.
// Taps outside the source read the edge pixel. That is slow for columns, so a kernel keeps them inside if it can.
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

  /// The second term allows for `position` rounding at both ends.
  int span(int count, int taps) const {
    return int(min((count - 1) * step + source_length * 0x1p-22, 0x1p30)) + 1 + taps;
  }
};

}  // namespace gpuimg::detail
