// What every short filter is made of: one with a fixed number of taps.
//
// Its resampler filters across and then down. It gives
//   taps              how many neighbours it reads on each axis, a power of two;
//   column(x)         the window of a destination column, inside the source if that is `taps` wide;
//   row(y)            the window of a destination row, with a weight for each tap; past an edge, the edge repeats;
//   across(run, w)    one `sum_type` from a run of `taps` pixels;
//   down(runs, w)     a run of pixels from `taps` runs of sums and their weights, in any order.
#pragma once

#include <gpuimg/detail/thread/pixel_run.cuh>

namespace gpuimg::detail {

/// The source pixels from `first` on, and their weights. `first` never falls as the destination index rises.
template <class Weights>
struct tap_window {
  int first;
  Weights weights;
};

struct no_weights {};

/// The same sum from a window inside `length` pixels: what lies past an edge goes to the edge pixel.
template <class Number, int Taps>
GPUIMG_DETAIL_INLINE tap_window<channels<Number, Taps>> folded_inside(const tap_window<channels<Number, Taps>>& any,
                                                                      int length) {
  if (any.first >= 0 && any.first + Taps <= length) return any;
  const int first = clamp(any.first, 0, max_of(length - Taps, 0));
  return {first, make_pixel<channels<Number, Taps>>([&](int tap) {
            Number sum = 0;
            GPUIMG_DETAIL_UNROLL
            for (int k = 0; k < Taps; ++k)
              sum = add(sum, clamp(any.first + k, 0, length - 1) == first + tap ? any.weights[k] : Number(0));
            return sum;
          })};
}

}  // namespace gpuimg::detail
