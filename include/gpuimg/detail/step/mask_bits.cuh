// Reading a mask as one bit a pixel.
#pragma once

#include <gpuimg/core/neighbourhood.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

inline status check_neighbours(const char* name, neighbours touching) {
  if (touching == neighbours::four || touching == neighbours::eight) return {};
  return failure(status_code::bad_value, "%s neighbours is %d; it must be 4 or 8", name, int(touching));
}

/// Whether a mask's pixel is not zero, as NaN is not.
template <class P>
GPUIMG_DETAIL_INLINE bool is_set(const P& value) {
  if constexpr (std::is_integral_v<P>) {
    return value != 0;
  } else {
    static_assert(channel_count<P> == 1, "gpuimg: a mask has one channel");
    return to_real<real_t<channel_t<P>>>(detail::unpack(value)[0]) != 0;
  }
}

/// A product with this adds four copies of a number, each 7 bits further up. That turns the top bits of four bytes into
/// four neighbouring bits, or four neighbouring bits into the low bits of four bytes.
inline constexpr word bit_spreader = 1 | 1 << 7 | 1 << 14 | 1 << 21;

/// Bit `i` says whether pixel (x + i, y) lies in `mask` and is set.
template <int N, class Mask>
GPUIMG_DETAIL_INLINE word set_bits(const Mask& mask, int x, int y) {
  if (unsigned(y) >= unsigned(mask.size().height)) return 0;
  const auto run = read_run<N>(mask, x, y);
  word bits = 0;
  if constexpr (among<pixel_t<Mask>, std::uint8_t, bool>) {
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < run.word_count; ++w) {
      // Adding 0x7f carries into a byte's top bit unless its other seven are zero.
      const word top_bits = (((run.words[w] & 0x7f7f7f7f) + 0x7f7f7f7f) | run.words[w]) & 0x80808080;
      bits |= top_bits * bit_spreader >> 28 << 4 * w;
    }
  } else {
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < N; ++i) bits |= word(is_set(run[i])) << i;
  }
  return bits & ~0U << clamp(-x, 0, N) & ~(~0U << clamp(mask.size().width - x, 0, N));
}

/// The low `N` bits as bytes of 255 and 0.
template <int N>
GPUIMG_DETAIL_INLINE pixel_run<std::uint8_t, N> bytes_of_bits(word bits) {
  pixel_run<std::uint8_t, N> run;
  GPUIMG_DETAIL_UNROLL
  for (int w = 0; w < run.word_count; ++w) run.words[w] = ((bits >> 4 * w & 15) * bit_spreader & 0x01010101) * 255;
  return run;
}

}  // namespace gpuimg::detail
