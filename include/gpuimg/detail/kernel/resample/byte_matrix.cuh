// A wide filter over bytes is a product of two matrices, which the tensor cores work out exactly.
#pragma once

#include <gpuimg/detail/kernel/resample/tile_weights.cuh>
#include <gpuimg/detail/thread/tensor_cores.cuh>

namespace gpuimg::detail {

/// Without `has_matrices`, `tile_weights::with_line` gives the same sums.
template <class Value, int Channels>
inline constexpr bool fits_matrices = std::is_same_v<Value, std::uint8_t> && Channels <= 4;

/// In how many parts a pixel's channels are summed. The sums of four at once would fill the registers.
template <int Channels>
inline constexpr int channel_parts = Channels == 4 ? 2 : 1;

/// Filters 32 `lines`, for a tile that is not cut into segments. A warp takes 16 lines and 8 outputs at a time, and
/// calls `store(line, output, channel, sum, next_line_sum)` for every even line, and for outputs up to the next
/// multiple of 8. It reads up to 7 quads past a line, and gives them no weight.
template <int Channels, class Cores, class Weights, class Store>
GPUIMG_DETAIL_INLINE void filter_as_matrices(Cores& cores, const Weights& axis, const unsigned char* lines,
                                             int line_count, unsigned thread, Store store) {
  using weights = pixel_run<typename Weights::weights, 1>;
  constexpr int parts = channel_parts<Channels>;
  constexpr int at_once = Channels / parts;
  // The instruction fixes who holds what: a `group` has two lines, and the weights of one output; a `member` of it
  // has every fourth quad, and the sums of two outputs.
  const int group = int(thread % 32 / 4);
  const int member = int(thread % 4);
  const int line = int(thread / 32 % 2) * 16 + 2 * group;
  const int last = axis.plan.outputs - 1;
  const int line_words = axis.plan.pitch * Channels;
  const word* const own_line = reinterpret_cast<const word*>(lines) + min_of(line, line_count - 2) * line_words;
  GPUIMG_DETAIL_NO_UNROLL
  for (int item = same_in_warp(int(thread / 64)); item / parts * 8 <= last;
       item += tuning::wide_resample::threads / 64) {
    const int first = item / parts * 8;
    const int first_channel = item % parts * at_once;
    const int weighed = min_of(first + group, last);
    const interval own = axis.shared.quads[weighed];
    const interval all{axis.shared.quads[first].first, axis.shared.quads[min_of(first + 7, last)].end};
    const unsigned char* const own_weights = axis.table + weighed * axis.plan.weights * weights::bytes;
    const auto weights_at = [&](int q) {
      const auto index = unsigned(q + member - own.first);
      return load_whole<weights>(index < unsigned(own.end - own.first) ? own_weights + index * weights::bytes
                                                                       : axis.shared.no_weights);
    };
    const word* upper = own_line + (all.first + member - axis.all().first) * Channels + first_channel;
    word sums[at_once][3][4] = {};
    int q = all.first;
    GPUIMG_DETAIL_NO_UNROLL
    do {
      const weights front = weights_at(q);
      const weights back = weights_at(q + 4);
      const auto quad_at = [&](int words) {
        return load_whole<pixel_run<word, at_once>>(reinterpret_cast<const unsigned char*>(upper + words));
      };
      const pixel_run<word, at_once> quads[] = {quad_at(0), quad_at(line_words), quad_at(4 * Channels),
                                                quad_at(line_words + 4 * Channels)};
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < at_once; ++c) {
        const word bytes[] = {quads[0].words[c], quads[1].words[c], quads[2].words[c], quads[3].words[c]};
        cores.template add_product<false>(sums[c][0], bytes, front.words[0], back.words[0]);
        cores.template add_product<false>(sums[c][1], bytes, front.words[1], back.words[1]);
        cores.template add_product<true>(sums[c][2], bytes, front.words[2], back.words[2]);
      }
      upper += 8 * Channels;
      q += 8;
    } while (q < all.end);
    if (line >= line_count) continue;
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 2 * at_once; ++n) {
      const auto sum = [&, &planes = sums[n / 2]](int i) {
        return quad_sum<std::uint8_t>{planes[0][i], planes[1][i], planes[2][i]};
      };
      store(line, first + 2 * member + n % 2, first_channel + n / 2, sum(n % 2), sum(n % 2 + 2));
    }
  }
}

}  // namespace gpuimg::detail
