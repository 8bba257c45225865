// A short filter of four or eight taps an axis.
#pragma once

#include <gpuimg/detail/sample/byte_dot.cuh>
#include <gpuimg/detail/sample/resize_axis.cuh>

namespace gpuimg::detail {

/// `curve(axis, index)` gives a window with floating-point weights. At 8 bits they are cut to OpenCV's 11 bits, and
/// nothing rounds between the two axes.
template <class P, class Axis, class Curve>
struct curve_resampler {
  static constexpr int taps = Curve::taps;
  static constexpr bool bytes = has_byte_channels<P>;
  using number = std::conditional_t<bytes, int, real_t<channel_t<P>>>;
  using sum_type = channels<number, channel_count<P>>;
  using row_weights = channels<number, taps>;
  using column_weights = std::conditional_t<bytes, channels<word, taps / 2>, row_weights>;

  Axis horizontal;
  Axis vertical;
  Curve curve;

  GPUIMG_DETAIL_INLINE tap_window<row_weights> row(int y) const { return window_at(vertical, y); }

  GPUIMG_DETAIL_INLINE tap_window<column_weights> column(int x) const {
    const tap_window<row_weights> inside = folded_inside(window_at(horizontal, x), horizontal.source_length);
    if constexpr (bytes) {
      return {inside.first, make_pixel<column_weights>(
                                [&](int i) { return weight_pair(inside.weights[2 * i], inside.weights[2 * i + 1]); })};
    } else {
      return inside;
    }
  }

  GPUIMG_DETAIL_INLINE static pixel_run<sum_type, 1> across(const pixel_run<P, taps>& run,
                                                            const column_weights& weights) {
    if constexpr (bytes) {
      sum_type sums{};
      add_weighted_bytes(unpack_run(run), weights.values, sums);
      return as_run(sums);
    } else {
      return as_run(make_pixel<sum_type>(
          [&](int c) { return dot(weights, [&](int k) { return to_real<number>(detail::unpack(run[k])[c]); }); }));
    }
  }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> down(const pixel_run<sum_type, N> (&rows)[taps],
                                                   const row_weights& weights) {
    const auto sum = [&](int i, int c) { return dot(weights, [&](int k) { return rows[k].value(i, c); }); };
    if constexpr (bytes) {
      return saturated_run<P, N>([&](int i, int c) { return (sum(i, c) + (1 << 21)) >> 22; });
    } else {
      return saturated_run<P, N>(sum);
    }
  }

 private:
  template <class Value>
  GPUIMG_DETAIL_INLINE static number dot(const row_weights& weights, Value value) {
    number sum = weighted<channel_t<P>>(value(0), weights[0]);
    GPUIMG_DETAIL_UNROLL
    for (int k = 1; k < taps; ++k) {
      if constexpr (bytes) {
        sum += weights[k] * value(k);
      } else {
        sum = add_weighted<channel_t<P>>(sum, value(k), weights[k]);
      }
    }
    return sum;
  }

  GPUIMG_DETAIL_INLINE tap_window<row_weights> window_at(const Axis& axis, int index) const {
    const auto unrounded = curve(axis, index);
    const auto& exact = unrounded.weights;
    auto weights = make_pixel<row_weights>(
        [&](int k) { return bytes ? number(round_to_int(multiply(float(exact[k]), 2048.0F))) : number(exact[k]); });
    if constexpr (bytes && taps > 4) {
      // Eight roundings can add up to a level, and a flat image must stay flat. The heaviest tap makes up for them.
      int missing = 2048;
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < taps; ++k) missing -= weights[k];
      const bool left_is_heavier = exact[taps / 2 - 1] > exact[taps / 2];
      weights[taps / 2 - 1] += left_is_heavier ? missing : 0;
      weights[taps / 2] += left_is_heavier ? 0 : missing;
    }
    return {unrounded.first, weights};
  }
};

}  // namespace gpuimg::detail
