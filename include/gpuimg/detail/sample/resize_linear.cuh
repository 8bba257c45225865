// Bilinear resizing, in OpenCV's arithmetic.
#pragma once

#include <gpuimg/core/filter.cuh>
#include <gpuimg/detail/sample/byte_dot.cuh>
#include <gpuimg/detail/sample/resize_axis.cuh>

namespace gpuimg::detail {

/// The first of two source pixels, and the share of the second.
struct linear_places {
  /// At an edge OpenCV reads one row twice, with both weights.
  template <class Real, class Axis>
  GPUIMG_DETAIL_INLINE static tap_window<Real> row(const Axis& axis, int index) {
    return split_position<Real>(axis, index);
  }

  /// An edge column gets the whole weight.
  template <class Real, class Axis>
  GPUIMG_DETAIL_INLINE static tap_window<Real> column(const Axis& axis, int index) {
    const float position = fminf(fmaxf(position_on(axis, index), 0.0F), float(axis.source_length - 1));
    const int first = min_of(int(position), max_of(axis.source_length - 2, 0));
    return {first, add(position, -float(first))};
  }
};

/// Any depth but 8 bits: unquantised weights.
template <class P, class Axis, class Places = linear_places>
struct linear_resampler {
  static constexpr int taps = 2;
  using real = real_t<channel_t<P>>;
  using sum_type = channels<real, channel_count<P>>;

  Axis horizontal;
  Axis vertical;

  GPUIMG_DETAIL_INLINE tap_window<real> column(int x) const { return Places::template column<real>(horizontal, x); }
  GPUIMG_DETAIL_INLINE tap_window<channels<real, 2>> row(int y) const {
    const auto [first, share] = Places::template row<real>(vertical, y);
    return {first, {add(real(1), -share), share}};
  }

  GPUIMG_DETAIL_INLINE static pixel_run<sum_type, 1> across(const pixel_run<P, 2>& run, real share) {
    const auto a = detail::unpack(run[0]);
    const auto b = detail::unpack(run[1]);
    return as_run(make_pixel<sum_type>(
        [&](int c) { return between(to_real<real>(a[c]), add(real(1), -share), to_real<real>(b[c]), share); }));
  }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> down(const pixel_run<sum_type, N> (&rows)[2], channels<real, 2> weights) {
    return saturated_run<P, N>(
        [&](int i, int c) { return between(rows[0].value(i, c), weights[0], rows[1].value(i, c), weights[1]); });
  }

  /// `weigh_values` for weights that are not both zero, which takes fewer instructions.
  GPUIMG_DETAIL_INLINE static real between(real a, real wa, real b, real wb) {
    if constexpr (std::is_integral_v<channel_t<P>>) return weigh(a, wa, b, wb);
    const real second = multiply(b, wb);
    real sum = multiply(a, wa);
    if (wb != 0) sum = add(sum, second);
    return wa == 0 ? second : sum;
  }
};

/// 8 bits: 11-bit weights, and every truncation that OpenCV makes.
template <has_byte_channels P, class Axis, class Places>
struct linear_resampler<P, Axis, Places> {
  static constexpr int taps = 2;
  using sum_type = channels<word, channel_count<P>>;
  using row_weights = channels<short_fraction, 2>;

  Axis horizontal;
  Axis vertical;

  GPUIMG_DETAIL_INLINE static int quantise(float weight) { return round_to_int(multiply(weight, 2048.0F)); }

  GPUIMG_DETAIL_INLINE tap_window<word> column(int x) const {
    const auto [first, share] = Places::template column<float>(horizontal, x);
    return {first, weight_pair(quantise(add(1.0F, -share)), quantise(share))};
  }

  GPUIMG_DETAIL_INLINE tap_window<row_weights> row(int y) const {
    const auto [first, share] = Places::template row<float>(vertical, y);
    return {first, {short_fraction(quantise(add(1.0F, -share))), short_fraction(quantise(share))}};
  }

  GPUIMG_DETAIL_INLINE static pixel_run<sum_type, 1> across(const pixel_run<P, 2>& run, word weights) {
    channels<int, channel_count<P>> sums{};
    add_weighted_bytes(unpack_run(run), &weights, sums);
    return as_run(make_pixel<sum_type>([&](int c) { return word(sums[c]) >> 4; }));
  }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> down(const pixel_run<sum_type, N> (&rows)[2], row_weights weights) {
    // OpenCV truncates both products, adds 2 and divides by 4.
    return quarters_of<P, N>([&](int i, int c) {
      return weights[1].add_share(weights[0].add_share(2, rows[0].value(i, c)), rows[1].value(i, c));
    });
  }
};

template <class P, class Axis>
GPUIMG_HOST_DEVICE linear_resampler<P, Axis> make_resampler(linear_filter, Axis horizontal, Axis vertical) {
  return {horizontal, vertical};
}

}  // namespace gpuimg::detail
