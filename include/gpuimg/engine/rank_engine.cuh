// The Rank engine: the middle one of the 8-bit values in a large window, by Huang's sliding histogram.
#pragma once

#include <gpuimg/core/atomics.cuh>
#include <gpuimg/engine/outside.cuh>

namespace gpuimg::detail {

/// A channel at a time, a thread walks down one column with a histogram of its window. A step removes one row and adds
/// one, so the time grows with the side and not the area. The core's filter says which values it `counts`, and what a
/// window with `none` gives.
template <class Source, class Destination>
struct rank_engine {
  using core_type = core_t<Source>;
  using pixel = pixel_t<core_type>;
  using shape = tuning::rank;
  using sink = tile_sink<Destination, shape>;
  static constexpr int threads = shape::threads;
  static constexpr int height = shape::height;
  static constexpr int pitch = threads + core_type::window.largest.width - 1;
  static constexpr engine_traits traits{.name = "rank", .threads = threads, .sizes_storage = true, .is_long = true};

  struct storage {
    word counts[128][threads];  ///< Two to a word, and each lane in a bank of its own.
    channels_of<pixel> results[height][threads];
    typename sink::storage output;
    std::uint8_t staged[height + core_type::window.largest.height - 1][pitch];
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
      block.phase([&](unsigned thread) { stage(shared, core.source, core.reach(area), c, int(thread)); });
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
                                         int thread) {
    for (int x = thread; x < area.width; x += threads) {
      for (int y = 0; y < area.height; ++y) {
        const auto values = detail::unpack(input(area.x + x, area.y + y));
        std::uint8_t own = 0;
        GPUIMG_DETAIL_UNROLL
        for (int c = 0; c < channel_count<pixel>; ++c) own = pick(c == channel, values[c], own);
        shared.staged[y][x] = own;
      }
    }
  }

  /// One thread's window.
  struct histogram {
    storage& shared;
    int thread;
    word level = 0;  ///< The last result, which the next is seldom far from.
    int below = 0;   ///< How many values are less than that.
    int total = 0;

    /// An atomic addition does not wait for the old count, as a load and a store would.
    template <int Change>
    GPUIMG_DETAIL_INLINE void change_row(const core_type& core, int y) {
      const int side = core.sides().width;
      for (int x = 0; x < side; ++x) {
        const word value = shared.staged[y][thread + x];
        if (!core.filter.counts(std::uint8_t(value))) continue;
        atomic_add(shared.counts[value / 2][thread], word(Change) << value % 2 * 16);
        below += value < level ? Change : 0;
        total += Change;
      }
    }

    GPUIMG_DETAIL_INLINE int count_of(word value) const {
      return int(shared.counts[value / 2][thread] >> value % 2 * 16 & 0xffff);
    }

    GPUIMG_DETAIL_INLINE std::uint8_t middle() {
      const int rank = (total - 1) / 2;
      while (below > rank) below -= count_of(--level);
      while (below + count_of(level) <= rank) below += count_of(level++);
      return std::uint8_t(level);
    }
  };

  GPUIMG_DETAIL_INLINE static void walk_down(storage& shared, const core_type& core, int channel, int thread) {
    const int side = core.sides().height;
    for (auto& pair : shared.counts) pair[thread] = 0;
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
