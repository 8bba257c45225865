// The bit plane median engine: the middle value of a window of up to 15×15, by radix selection.
//
// A block turns its staged keys into bit planes. A thread marks its window's pixels in a mask, and goes through the
// planes from the highest down. A population count says how many marked keys have a 0 there, and so which bit the
// median has. The keys with the other bit then leave the mask. One instruction so compares up to 30 keys.
#pragma once

#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/block/tile_loader.cuh>
#include <gpuimg/detail/sample/sorting_network.cuh>

namespace gpuimg::detail {

inline constexpr int longest_by_bit_planes = 15;

/// A word of a plane is a *strip* of 16 columns in a *pair* of rows, the upper row in its low half.
template <class Source, class Destination>
class bit_plane_median_engine {
  using core_type = core_t<Source>;
  using pixel = pixel_t<core_type>;
  using channel = channel_t<pixel>;
  using order = ordering<channel>;
  using key = typename order::key;
  using shape = tuning::bit_plane_median;
  using sink = tile_sink<Destination, shape>;
  static constexpr int threads = shape::threads;
  static constexpr int side = sink::width;  ///< Of a tile.
  static constexpr int margin = 8;
  static constexpr int strips = (side + 2 * margin) / 16;
  static constexpr int pairs = side / 2 + longest_by_bit_planes / 2;
  static constexpr int digits = divide_up(order::bits, 16);

 public:
  static constexpr engine_traits traits{.name = "bit plane median",
                                        .threads = threads,
                                        .registers = shape::registers,
                                        .prepares = true,
                                        .early_blocks = tuning::early_tile_blocks,
                                        .is_long = true};
  using plan = tile_plan<side, side>;

  struct storage {
    alignas(vector_bytes) word planes[pairs][strips][order::bits];
    word counted[pairs][strips];  ///< Which pixels are no gaps.
    alignas(vector_bytes) channel staged[2 * pairs][16 * strips];
    channels_of<pixel> results[side][side];
    typename sink::storage output;
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage&, const Source& source, rect tile, plan) {
    if (block.is_early) block.warp_phase([&](unsigned thread) { prefetch_reach<threads, 4>(source, tile, thread); });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    const int radius = core.sides().width / 2;
    GPUIMG_DETAIL_NO_UNROLL
    for (int c = 0; c < channel_count<pixel>; ++c) {
      block.phase([&](unsigned thread) { stage(shared, core, area, c, thread); });
      block.phase([&](unsigned thread) {
        GPUIMG_DETAIL_NO_UNROLL
        for (int item = int(thread); item < (side / 2 + radius) * strips * digits; item += threads)
          slice(shared, core, item / digits / strips, item / digits % strips, item % digits);
      });
      block.phase([&](unsigned thread) {
        GPUIMG_DETAIL_NO_UNROLL
        for (int pair = int(thread / side); pair < side / 2; pair += threads / side) {
          const int x = int(thread % side);
          const auto middles = radius <= 4   ? select<5>(shared, core, x, pair)
                               : radius == 5 ? select<6>(shared, core, x, pair)
                                             : select<8>(shared, core, x, pair);
          shared.results[2 * pair][x][c] = middles[0];
          shared.results[2 * pair + 1][x][c] = middles[1];
        }
      });
    }
    write_runs<sink>(block, shared.output, destination, tile, [&](int x, int y) {
      const rect from = core_area(source, {x, y, shape::length, 1});
      const auto* const first = &shared.results[from.y - area.y][from.x - area.x];
      return finish_steps(source, make_run<pixel, shape::length>([&](int i) { return pack<pixel>(first[i]); }), x, y);
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static void stage(storage& shared, const core_type& core, rect area, int c, unsigned thread) {
    constexpr int length = min_of(tuning::load_length(sizeof(pixel)), margin);
    tile_loader<source_t<core_type>, length, shape>::load(
        core.source, core.reach(area), area.x - margin, thread,
        [&]<int N>(int x, int y, const pixel_run<pixel, N>& run) {
          auto values = channel_of(run, 0);
          GPUIMG_DETAIL_UNROLL
          for (int other = 1; other < channel_count<pixel>; ++other)
            values = pick(other == c, channel_of(run, other), values);
          store_aligned<natural_width(values.bytes)>(reinterpret_cast<unsigned char*>(&shared.staged[y][x]), values);
        });
  }

  /// Makes the planes of 16 of the keys' bits, by transposing both halves of 16 words as matrices of bits.
  GPUIMG_DETAIL_INLINE static void slice(storage& shared, const core_type& core, int pair, int strip, int digit) {
    word bits[16];
    word counted = 0;
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < 16; ++i) {
      const channel upper = shared.staged[2 * pair][16 * strip + i];
      const channel lower = shared.staged[2 * pair + 1][16 * strip + i];
      bits[i] = permute_bytes(word(core.filter.key_of(upper) >> 16 * digit),
                              word(core.filter.key_of(lower) >> 16 * digit), byte_order(0, 1, 4, 5));
      counted |= (word(core.filter.counts(upper)) | word(core.filter.counts(lower)) << 16) << i;
    }
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4 * 16; ++n) {
      const int apart = 8 >> n / 16;
      const int i = n % 16;
      if ((i & apart) != 0) continue;
      const word swapped = (bits[i] >> apart ^ bits[i + apart]) & ~0U / ((1U << apart) + 1);
      bits[i + apart] ^= swapped;
      bits[i] ^= swapped << apart;
    }
    GPUIMG_DETAIL_UNROLL
    for (int b = 0; b < min_of(order::bits, 16); ++b) shared.planes[pair][strip][16 * digit + b] = bits[b];
    if (digit == 0) shared.counted[pair][strip] = counted;
  }

  /// The medians of column `x` in both rows of a pair, whose windows lie in up to `Pairs` pairs.
  template <int Pairs>
  GPUIMG_DETAIL_INLINE static channels<channel, 2> select(const storage& shared, const core_type& core, int x,
                                                          int pair) {
    const int radius = core.sides().width / 2;
    // A window lies in two strips, and takes no bit from both. So one word holds it, with its columns rotated.
    const int start = x + margin - radius;
    const int first = start / 16;
    const int second = min_of(first + 1, strips - 1);
    const word of_first = (0xffffU << start % 16 & 0xffff) * 0x10001;
    const auto joined = [&](word a, word b) { return (a & of_first) | (b & ~of_first); };
    const word columns = ((2U << 2 * radius) - 1) << start % 16;
    word marked[2][Pairs];
    int ranks[2] = {};
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 2 * Pairs; ++n) {
      const int lower = n / Pairs;
      const int j = n % Pairs;
      const word rows = j > radius ? 0 : j == radius && lower == 0 ? 1 : j == 0 && lower == 1 ? 0x10000 : 0x10001;
      marked[lower][j] = ((columns | columns >> 16) & 0xffff) * rows;
      if constexpr (decltype(core.filter)::has_gaps)
        marked[lower][j] &= joined(shared.counted[pair + j][first], shared.counted[pair + j][second]);
      ranks[lower] += count_bits(marked[lower][j]);
    }
    const bool is_empty[] = {ranks[0] == 0, ranks[1] == 0};
    GPUIMG_DETAIL_UNROLL
    for (int& rank : ranks) rank = (rank - 1) / 2;
    key found[2] = {};
    GPUIMG_DETAIL_NO_UNROLL
    for (int lowest = order::bits - 4; lowest >= 0; lowest -= 4) {
      word planes[4][Pairs];
      GPUIMG_DETAIL_UNROLL
      for (int j = 0; j < Pairs; ++j) {
        const auto four = [&](int strip) {
          return load_whole<pixel_run<word, 4>>(
              reinterpret_cast<const unsigned char*>(&shared.planes[pair + j][strip][lowest]));
        };
        GPUIMG_DETAIL_UNROLL
        for (int b = 0; b < 4; ++b) planes[b][j] = joined(four(first).words[b], four(second).words[b]);
      }
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < 8; ++n)
        found[n % 2] = 2 * found[n % 2] + next_bit(marked[n % 2], ranks[n % 2], planes[3 - n / 2]);
    }
    return {is_empty[0] ? core.filter.none() : order::value_of(found[0]),
            is_empty[1] ? core.filter.none() : order::value_of(found[1])};
  }

  /// The bit that the key at `rank` among the `marked` has in `plane`. Only the keys with that bit stay marked.
  template <int Pairs>
  GPUIMG_DETAIL_INLINE static word next_bit(word (&marked)[Pairs], int& rank, const word (&plane)[Pairs]) {
    int zeros = 0;
    GPUIMG_DETAIL_UNROLL
    for (int j = 0; j < Pairs; ++j) zeros += count_bits(marked[j] & ~plane[j]);
    const auto if_zero = word((rank - zeros) >> 31);
    rank -= int(word(zeros) & ~if_zero);
    GPUIMG_DETAIL_UNROLL
    for (int j = 0; j < Pairs; ++j) marked[j] &= plane[j] ^ if_zero;
    return if_zero + 1;
  }
};

}  // namespace gpuimg::detail
