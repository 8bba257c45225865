// Long weighted sums, four taps at a time.
#pragma once

#include <gpuimg/detail/sample/byte_dot.cuh>

namespace gpuimg::detail {

/// Four neighbours along a filter's axis, starting at a multiple of 4: one channel's four values, then the next's.
template <class Value, int Channels>
using quad = pixel_run<channels<Value, 4>, Channels>;

/// Turns a run of four pixels channel by channel.
template <class P>
GPUIMG_DETAIL_INLINE quad<channel_t<P>, channel_count<P>> to_quad(const pixel_run<P, 4>& run) {
  constexpr int count = channel_count<P>;
  using values = channels<channel_t<P>, 4>;
  const auto pixels = unpack_run(run);
  return make_run<values, count>([&](int c) {
    if constexpr (sizeof(channel_t<P>) == 1 && count > 1) {
      const int even = c - c % 2;
      const word front = pair_channels(pixels, even, count + even);
      const word back = pair_channels(pixels, 2 * count + even, 3 * count + even);
      return pixel_run<values, 1>{
          permute_bytes(front, back, c == even ? byte_order(0, 1, 4, 5) : byte_order(2, 3, 6, 7))};
    } else {
      return values{pixels[0][c], pixels[1][c], pixels[2][c], pixels[3][c]};
    }
  });
}

/// The running sum of one channel. It keeps its rounding errors apart, so a million taps are as good as ten.
template <class Value>
struct quad_sum {
  using real = real_t<Value>;
  using weights = channels<real, 4>;

  real sum;
  real lost;

  /// Rounding leaves a trace of weight at a curve's zeros, which would let a NaN in.
  GPUIMG_DETAIL_INLINE static real quantise(double exact) {
    return std::abs(real(exact)) < real(0x1p-48) ? 0 : real(exact);
  }

  GPUIMG_DETAIL_INLINE static void set_weight(weights& four, int k, double exact) { four[k] = quantise(exact); }

  GPUIMG_DETAIL_INLINE void add_quad(const pixel_run<channels<Value, 4>, 1>& values,
                                     const pixel_run<weights, 1>& four) {
    real part = 0;
    GPUIMG_DETAIL_UNROLL
    for (int k = 0; k < 4; ++k) part = multiply_add(to_real<real>(values[0][k]), four[0][k], part);
    add_part(part);
  }

  GPUIMG_DETAIL_INLINE void add_part(real part) {
    const real before = sum;
    sum = add(sum, part);
    lost = add(lost, add(add(before, -sum), part));
  }

  GPUIMG_DETAIL_INLINE real total() const { return is_finite(sum) ? add(sum, lost) : sum; }
};

/// Bytes are summed exactly, with Pillow's 22-bit weights. A weight is three bytes, and each has a sum of its own.
template <>
struct quad_sum<std::uint8_t> {
  using weights = channels<std::uint8_t, 16>;  // The low, middle and high bytes, and padding for a single load.

  word low;
  word middle;
  word high;

  GPUIMG_DETAIL_INLINE static int quantise(double exact) {
    return int(multiply_add(exact, 0x1p22, std::copysign(0.5, exact)));
  }

  GPUIMG_DETAIL_INLINE static void set_weight(weights& four, int k, double exact) {
    const int weight = quantise(exact);
    GPUIMG_DETAIL_UNROLL
    for (int byte = 0; byte < 3; ++byte) four[4 * byte + k] = std::uint8_t(weight >> 8 * byte);
  }

  GPUIMG_DETAIL_INLINE void add_quad(const pixel_run<channels<std::uint8_t, 4>, 1>& values,
                                     const pixel_run<weights, 1>& by) {
    low = dot_four<false>(by.words[0], values.words[0], low);
    middle = dot_four<false>(by.words[1], values.words[0], middle);
    high = dot_four<true>(by.words[2], values.words[0], high);
  }

  GPUIMG_DETAIL_INLINE int fixed_point() const { return int(low + (middle << 8) + (high << 16)); }
  GPUIMG_DETAIL_INLINE float total() const { return multiply(float(fixed_point()), 0x1p-22F); }
};

/// Four of those weights as their upper 16 bits and their lower 8, whose sums take one instruction fewer to join.
struct split_weights {
  word upper[2];
  word lower;

  template <class Exact>
  GPUIMG_DETAIL_INLINE static split_weights of(Exact exact) {
    const auto whole = make_pixel<channels<int, 4>>([&](int k) { return quad_sum<std::uint8_t>::quantise(exact(k)); });
    return {{weight_pair(whole[0] >> 8, whole[1] >> 8), weight_pair(whole[2] >> 8, whole[3] >> 8)},
            bytes_from<0, std::uint8_t, 4>([&](int k, int) { return word(whole[k]); }).words[0]};
  }
};

/// Make no array of arrays of these: nvcc 13.0 skips the initializers in all but its first row.
struct split_sum {
  int upper = 1 << 13;
  word lower = 0;

  GPUIMG_DETAIL_INLINE void add(word bytes, const split_weights& by) {
    upper = dot_pair<1>(by.upper[1], bytes, dot_pair<0>(by.upper[0], bytes, upper));
    lower = dot_four<false>(by.lower, bytes, lower);
  }

  GPUIMG_DETAIL_INLINE int rounded() const { return clamp((upper * 256 + int(lower)) >> 22, 0, 255); }
};

/// A sum as a value of `To`.
template <class To, class Value>
GPUIMG_DETAIL_INLINE To finish_sum(const quad_sum<Value>& sum) {
  if constexpr (std::is_same_v<Value, std::uint8_t> && std::is_same_v<To, std::uint8_t>) {
    return To(clamp((sum.fixed_point() + (1 << 21)) >> 22, 0, 255));
  } else {
    return saturate<To>(sum.total());
  }
}

/// The sums of all channels of one pixel.
template <class Value, int Channels>
struct pixel_sum {
  quad_sum<Value> of[Channels];

  GPUIMG_DETAIL_INLINE void add_quad(const quad<Value, Channels>& values,
                                     const pixel_run<typename quad_sum<Value>::weights, 1>& by) {
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < Channels; ++c) of[c].add_quad(values.at(c), by);
  }

  template <class P>
  GPUIMG_DETAIL_INLINE P finish() const {
    return make_pixel<P>([&](int c) { return finish_sum<channel_t<P>>(of[c]); });
  }
};

}  // namespace gpuimg::detail
