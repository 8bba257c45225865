// Bilinear resizing, in OpenCV's arithmetic.
#pragma once

#include <gpuimg/sample/byte_dot.cuh>
#include <gpuimg/sample/filter.cuh>
#include <gpuimg/sample/window.cuh>

namespace gpuimg::detail {

/// The first of two source pixels, and the share of the second.
struct linear_places {
  /// At an edge OpenCV reads one row twice, with both weights.
  GPUIMG_DETAIL_INLINE static window<float> row(const resize_axis& axis, int index) { return axis.split(index); }

  /// An edge column gets the whole weight.
  GPUIMG_DETAIL_INLINE static window<float> column(const resize_axis& axis, int index) {
    const float position = fminf(fmaxf(axis.position(index), 0.0F), float(axis.source_length - 1));
    const int first = min(int(position), max(axis.source_length - 2, 0));
    return {first, add(position, -float(first))};
  }
};

/// Any depth but 8 bits: unquantised weights.
template <class P, class Places = linear_places>
struct linear_kernel {
  static constexpr int taps = 2;
  using real = real_t<channel_t<P>>;
  using sum_type = channels<real, channel_count<P>>;

  resize_axis horizontal;
  resize_axis vertical;

  GPUIMG_DETAIL_INLINE window<float> column(int x) const { return Places::column(horizontal, x); }
  GPUIMG_DETAIL_INLINE window<channels<real, 2>> row(int y) const {
    const auto [first, share] = Places::row(vertical, y);
    return {first, {add(real(1), real(-share)), real(share)}};
  }

  GPUIMG_DETAIL_INLINE static pixel_run<sum_type, 1> across(const pixel_run<P, 2>& run, float share) {
    const auto a = detail::unpack(run[0]);
    const auto b = detail::unpack(run[1]);
    return as_run(make_pixel<sum_type>([&](int c) {
      return weigh(to_real<real>(a[c]), add(real(1), real(-share)), to_real<real>(b[c]), real(share));
    }));
  }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> down(const pixel_run<sum_type, N> (&rows)[2], channels<real, 2> weights) {
    return make_run<P, N>([&](int i) {
      return make_pixel<P>([&](int c) {
        return saturate<channel_t<P>>(weigh(rows[0].value(i, c), weights[0], rows[1].value(i, c), weights[1]));
      });
    });
  }
};

/// 8 bits: 11-bit weights, and every truncation that OpenCV makes.
template <has_byte_channels P, class Places>
struct linear_kernel<P, Places> {
  static constexpr int taps = 2;
  using sum_type = channels<word, channel_count<P>>;
  using row_weights = channels<word, 2>;

  resize_axis horizontal;
  resize_axis vertical;

  GPUIMG_DETAIL_INLINE static int quantise(float weight) { return round_to_int(multiply(weight, 2048.0F)); }

  GPUIMG_DETAIL_INLINE window<word> column(int x) const {
    const auto [first, share] = Places::column(horizontal, x);
    return {first, weight_pair(quantise(add(1.0F, -share)), quantise(share))};
  }

  // Scaled by 64, which leaves the result of `down` in a word's top byte.
  GPUIMG_DETAIL_INLINE window<row_weights> row(int y) const {
    const auto [first, share] = Places::row(vertical, y);
    return {first, {word(quantise(add(1.0F, -share))) << 6, word(quantise(share)) << 6}};
  }

  GPUIMG_DETAIL_INLINE static pixel_run<sum_type, 1> across(const pixel_run<P, 2>& run, word weights) {
    channels<int, channel_count<P>> sums{};
    add_weighted_bytes(unpack_run(run), &weights, sums);
    return as_run(make_pixel<sum_type>([&](int c) { return word(sums[c]) >> 4; }));
  }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> down(const pixel_run<sum_type, N> (&rows)[2], row_weights weights) {
    // OpenCV truncates both products, adds 2 and divides by 4. The division makes the second truncation moot.
    return bytes_from<3, P, N>([&](int i, int c) {
      return ((weights[0] * rows[0].value(i, c) + (2U << 22)) & ~0U << 22) + weights[1] * rows[1].value(i, c);
    });
  }
};

template <class P>
GPUIMG_HOST_DEVICE linear_kernel<P> resize_kernel(linear_filter, resize_axis horizontal, resize_axis vertical) {
  return {horizontal, vertical};
}

}  // namespace gpuimg::detail
