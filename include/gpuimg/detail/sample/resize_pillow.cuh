// Pillow's filters. The operations come in Pillow's order, because the weights are then rounded.
#pragma once

#include <gpuimg/core/filter.cuh>
#include <gpuimg/detail/sample/resize_axis.cuh>
#include <gpuimg/detail/sample/short_resampler.cuh>
#include <gpuimg/detail/sample/sinc.cuh>
#include <gpuimg/detail/sample/wide_resampler.cuh>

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
  weight_table table;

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

  GPUIMG_DETAIL_INLINE double weight(int index, int source) const {
    return pillow_weight(filter.curve, multiply(add(add(double(source), -centre(index)), 0.5), narrowing));
  }

  /// Rounding can add one more at the very end of a curve, where only a box has weight.
  GPUIMG_HOST_DEVICE int most_taps() const {
    return int(std::ceil(2 * reach + (filter.curve == pillow_curve::box ? 0.02 : 0)));
  }

  GPUIMG_HOST_DEVICE int span(int count) const {
    return int(min_of((count - 1) * step + 2 * reach + 1.001, double(source_length)));
  }
};

/// Pillow rounds to 8 bits between the two axes.
template <class P, class Axis>
using pillow_resampler =
    wide_resampler<P, Axis, std::conditional_t<has_byte_channels<P>, std::uint8_t, real_t<channel_t<P>>>>;

/// The normalised weights of a filter that is short enough, in a window inside the source if that is four long.
template <class Axis>
GPUIMG_DETAIL_INLINE tap_window<channels<double, 4>> four_taps_at(const Axis& axis, int index) {
  using weights = channels<double, 4>;
  const interval taps = axis.tap_range(index);
  const int first = min_of(taps.first, max_of(axis.source_length - 4, 0));
  const auto raw = make_pixel<weights>([&](int k) { return weight_or_zero(axis, index, taps, first + k); });
  if (axis.table) return {first, raw};
  double sum = add(add(add(raw[0], raw[1]), raw[2]), raw[3]);
  if (taps.end > first + 4) sum = add(sum, axis.weight(index, first + 4));
  const weight_total total = weight_total::of(sum);
  return {first, make_pixel<weights>([&](int k) { return total.share_of(raw[k]); })};
}

/// Sums of bytes are exact, so they may be taken in any order, and by the faster engine for short filters.
template <class P, class Axis>
struct pillow_byte_resampler : pillow_resampler<P, Axis> {
  static constexpr bool has_four_taps = true;
  using sum_type = channels<int, channel_count<P>>;
  using row_weights = channels<int, 4>;
  using column_weights = channels<word, 4>;  ///< Two pairs of the upper 16 bits, and two of the lower 8.

  bool fits_four_taps() const {
    return !this->goes_down_first() && max_of(this->horizontal.most_taps(), this->vertical.most_taps()) <= 4;
  }

  GPUIMG_DETAIL_INLINE tap_window<row_weights> row(int y) const { return window_at(this->vertical, y); }

  GPUIMG_DETAIL_INLINE tap_window<column_weights> column(int x) const {
    const tap_window<row_weights> whole = window_at(this->horizontal, x);
    return {whole.first, make_pixel<column_weights>([&](int i) {
              const auto part = [&](int k) { return i < 2 ? whole.weights[k] >> 8 : whole.weights[k] & 0xff; };
              return weight_pair(part(i % 2 * 2), part(i % 2 * 2 + 1));
            })};
  }

  GPUIMG_DETAIL_INLINE static pixel_run<sum_type, 1> across(const pixel_run<P, 4>& run, const column_weights& weights) {
    sum_type sums = make_pixel<sum_type>([](int) { return 1 << 13; });
    add_weighted_bytes(unpack_run(run), weights.values, sums);
    sums = make_pixel<sum_type>([&](int c) { return sums[c] * 256; });
    add_weighted_bytes(unpack_run(run), weights.values + 2, sums);
    return as_run(make_pixel<sum_type>([&](int c) { return clamp(sums[c] >> 22, 0, 255); }));
  }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> down(const pixel_run<sum_type, N> (&rows)[4],
                                                   const row_weights& weights) {
    return saturated_run<P, N>([&](int i, int c) {
      int sum = 1 << 21;
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < 4; ++k) sum += weights[k] * rows[k].value(i, c);
      return sum >> 22;
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static tap_window<row_weights> window_at(const Axis& axis, int index) {
    const auto exact = four_taps_at(axis, index);
    return {exact.first,
            make_pixel<row_weights>([&](int k) { return quad_sum<std::uint8_t>::quantise(exact.weights[k]); })};
  }
};

template <class P, class Filter, class Axis>
  requires std::is_base_of_v<antialiasing_filter, Filter>
GPUIMG_HOST_DEVICE auto make_resampler(Filter filter, Axis horizontal, Axis vertical) {
  const pillow_resampler<P, pillow_axis<Filter, Axis>> any{
      {filter, horizontal},
      {filter, vertical},
      filter.goes_down_first({horizontal.source_length, vertical.source_length}, {horizontal.length, vertical.length})};
  // Lanczos's curve has six taps at the least.
  constexpr bool may_be_short =
      !among<Filter, pillow_filter<pillow_curve::lanczos>, pillow_filter<pillow_curve::lanczos, false>>;
  if constexpr (may_be_short && has_byte_channels<P>) {
    return pillow_byte_resampler<P, pillow_axis<Filter, Axis>>{any};
  } else {
    return any;
  }
}

}  // namespace gpuimg::detail
