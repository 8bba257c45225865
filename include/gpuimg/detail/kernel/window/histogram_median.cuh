// The histogram median engine: the middle one of the 8-bit values in a large window, by Huang's sliding histogram.
#pragma once

#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/tile_loader.cuh>
#include <gpuimg/detail/thread/atomics.cuh>

namespace gpuimg::detail {

/// A channel at a time, a thread walks down one column with a histogram of its window. A step removes one row and adds
/// one, so the time grows with the side and not the area. The core's filter says which values it `counts`, and what a
/// window with `none` gives. A word of the histogram has two counts.
template <class Source, class Destination>
struct histogram_median_engine {
  using core_type = core_t<Source>;
  using pixel = pixel_t<core_type>;
  using shape = tuning::histogram_median;
  using sink = tile_sink<Destination, shape>;
  static constexpr int threads = shape::threads;
  static constexpr int height = shape::height;
  static constexpr int longest = core_type::window.largest.width;
  static constexpr engine_traits traits{
      .name = "histogram median", .threads = threads, .sizes_storage = true, .is_long = true};

  struct storage {
    word counts[128][threads];  ///< Each lane has a bank of its own.
    channels_of<pixel> results[height][threads];
    typename sink::storage output;
    std::uint8_t staged[height + longest - 1][round_up(threads + longest - 1, 4)];
  };

  struct plan : tile_plan<threads, height> {
    int storage_bytes = sizeof(storage);
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    GPUIMG_DETAIL_NO_UNROLL
    for (int c = 0; c < channel_count<pixel>; ++c) {
      block.phase([&](unsigned thread) { stage(shared, core.source, core.reach(area), c, thread); });
      block.phase([&](unsigned thread) { walk_down(shared, core, c, int(thread)); });
    }
    write_runs<sink>(block, shared.output, destination, tile, [&](int x, int y) {
      const rect from = core_area(source, {x, y, shape::length, 1});
      const auto* const first = &shared.results[from.y - area.y][from.x - area.x];
      return finish_steps(source, make_run<pixel, shape::length>([&](int i) { return pack<pixel>(first[i]); }), x, y);
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static void stage(storage& shared, const source_t<core_type>& input, rect area, int channel,
                                         unsigned thread) {
    tile_loader<source_t<core_type>, 4, shape>::load(
        input, area, area.x, thread, [&]<int N>(int x, int y, const pixel_run<pixel, N>& run) {
          GPUIMG_DETAIL_UNROLL
          for (int i = 0; i < N; ++i)
            shared.staged[y][x + i] = std::uint8_t(unpack_run(run).at(i).words[0] >> 8 * channel);
        });
  }

  /// One thread's window.
  struct histogram {
    storage& shared;
    int thread;
    word at = 0;    ///< The word that held the last result, which the next is seldom far from.
    int below = 0;  ///< How many values lie in the words before that.
    int total = 0;

    /// An atomic addition does not wait for the old count, as a load and a store would.
    template <int Change>
    GPUIMG_DETAIL_INLINE void change_row(const core_type& core, int y) {
      const auto take = [&](word value) {
        if (!core.filter.counts(std::uint8_t(value))) return;
        atomic_add(shared.counts[value / 2][thread], word(Change) << value % 2 * 16);
        below += value / 2 < at ? Change : 0;
        total += Change;
      };
      const std::uint8_t* next = shared.staged[y] + thread;
      const std::uint8_t* const end = next + core.sides().width;
      // The compiler would not move a load past an atomic operation by itself.
      GPUIMG_DETAIL_NO_UNROLL
      for (; end - next >= 4; next += 4) {
        const word four[] = {next[0], next[1], next[2], next[3]};
        GPUIMG_DETAIL_UNROLL
        for (const word value : four) take(value);
      }
      GPUIMG_DETAIL_NO_UNROLL
      for (; next != end; ++next) take(*next);
    }

    /// The sum of the counts in a word.
    GPUIMG_DETAIL_INLINE static int sum_of(word counts) { return int(counts * 0x10001 >> 16); }

    GPUIMG_DETAIL_INLINE std::uint8_t middle() {
      const int rank = (total - 1) / 2;
      while (below > rank) below -= sum_of(shared.counts[--at][thread]);
      while (below + sum_of(shared.counts[at][thread]) <= rank) below += sum_of(shared.counts[at++][thread]);
      return std::uint8_t(2 * at + word(int(shared.counts[at][thread] & 0xffff) <= rank - below));
    }
  };

  GPUIMG_DETAIL_INLINE static void walk_down(storage& shared, const core_type& core, int channel, int thread) {
    const int side = core.sides().height;
    for (auto& counts : shared.counts) counts[thread] = 0;
    histogram window{shared, thread};
    GPUIMG_DETAIL_NO_UNROLL
    for (int y = 1 - side; y < height; ++y) {
      window.template change_row<1>(core, y + side - 1);
      if (y < 0) continue;
      shared.results[y][thread][channel] = window.total > 0 ? window.middle() : core.filter.none();
      window.template change_row<-1>(core, y);
    }
  }
};

}  // namespace gpuimg::detail
