// Weighted sums of neighbouring 8-bit pixels, two products an instruction.
#pragma once

#include <gpuimg/detail/thread/pixel_run.cuh>

namespace gpuimg::detail {

/// Two signed 16-bit weights, as `dot_pair` takes them.
GPUIMG_DETAIL_INLINE word weight_pair(int first, int second) { return (word(first) & 0xffff) | word(second) << 16; }

/// Bytes `a`, `b`, `a + 1` and `b + 1` of a run: two channels of two pixels, paired by channel.
template <class Run>
GPUIMG_DETAIL_INLINE word pair_channels(const Run& run, int a, int b) {
  const int base = a / 4;
  if (b + 1 >= base * 4 + 8) return permute_bytes(run.word_at_byte(a), run.word_at_byte(b), byte_order(0, 4, 1, 5));
  const word selector = byte_order(a % 4, b - base * 4, a % 4 + 1, b - base * 4 + 1);
  return permute_bytes(run.words[base], run.words[min_of(base + 1, Run::word_count - 1)], selector);
}

/// The same for the two pixels from byte `first` on, as a CPU does it best.
template <int Channels, class Run>
GPUIMG_DETAIL_INLINE void add_pair_on_host(const Run& run, int first, int stride, word weights,
                                           channels<int, Channels>& sums) {
#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
  if constexpr (Channels == 3 || Channels == 4) {
    const auto pixel = [&](int at) { return _mm_cvtsi32_si128(int(run.word_at_byte(at))); };
    const __m128i pairs =
        _mm_unpacklo_epi8(_mm_unpacklo_epi8(pixel(first), pixel(first + stride)), _mm_setzero_si128());
    const __m128i products = _mm_madd_epi16(pairs, _mm_set1_epi32(int(weights)));
    for (int c = 0; c < Channels; ++c) sums[c] += from_bytes<channels<int, 4>>(&products)[c];
    return;
  }
#endif
  const auto byte = [&](int at) { return int(run.words[at / 4] >> at % 4 * 8 & 0xff); };
  for (int c = 0; c < Channels; ++c)
    sums[c] += std::int16_t(weights) * byte(first + c) + std::int16_t(weights >> 16) * byte(first + stride + c);
}

/// Adds to `sums` the first `Channels` bytes of each pixel of `run`, times that pixel's weight.
template <int Channels, class P, int N>
GPUIMG_DETAIL_INLINE void add_weighted_bytes(const pixel_run<P, N>& run, const word* weight_pairs,
                                             channels<int, Channels>& sums) {
  constexpr int stride = sizeof(P);
  GPUIMG_DETAIL_UNROLL
  for (int i = 0; i < N; i += 2) {
    const word weights = weight_pairs[i / 2];
    if constexpr (!packs_bytes) {
      add_pair_on_host(run, i * stride, stride, weights, sums);
    } else if constexpr (stride == 1) {
      sums[0] = i % 4 == 0 ? dot_pair<0>(weights, run.words[i / 4], sums[0])
                           : dot_pair<1>(weights, run.words[i / 4], sums[0]);
    } else {
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < Channels; c += 2) {
        const word bytes = pair_channels(run, i * stride + c, (i + 1) * stride + c);
        sums[c] = dot_pair<0>(weights, bytes, sums[c]);
        if (c + 1 < Channels) sums[c + 1] = dot_pair<1>(weights, bytes, sums[c + 1]);
      }
    }
  }
}

}  // namespace gpuimg::detail
