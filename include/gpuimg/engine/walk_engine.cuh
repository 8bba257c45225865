// The Walk engine, for short filters: each thread keeps a few columns, and walks down rows.
#pragma once

#include <gpuimg/engine/batch.cuh>
#include <gpuimg/engine/run_engine.cuh>
#include <gpuimg/engine/short_filter.cuh>

namespace gpuimg::detail {

/// A thread filters its columns across, straight from memory, and keeps the sums in registers.
///
/// `Growing` waits on arithmetic, so a thread makes many rows and filters each source row once. Shrinking waits on
/// memory, so a thread makes few; with two taps it shares none, and has a row's loads all in flight at once.
template <class Source, class Destination, int Taps, bool Growing>
struct walk_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using kernel_type = std::remove_cvref_t<decltype(short_form_of<Taps>(std::declval<core_type>().kernel))>;
  using column_window = decltype(std::declval<kernel_type>().column(0));
  using row_slots = decltype(slotted_rows(std::declval<kernel_type>().row(0), 0));
  static constexpr int taps = Taps;

  using shape = tuning::walk<sizeof(pixel_t<core_type>), taps, Growing, planar_memory<Destination>, sizes_vary<Source>>;
  static constexpr bool reuses = Growing || taps > 2;
  using writer = tile_writer<Destination, shape>;
  static constexpr int registers = shape::registers;
  static constexpr int threads = shape::threads;
  static constexpr int runs = shape::runs;
  static constexpr int length = shape::length;
  static constexpr int height = writer::rows_at_once * shape::rows;

  struct storage {
    alignas(vector_bytes) row_slots rows[height];  ///< A row that must be gathered is held as `~y`.
    column_window columns[writer::width];
    typename writer::storage output;
  };

  struct plan {
    static constexpr extent tile{writer::width, height};
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<shape>(block, shared.output, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    block.phase([&](unsigned thread) { find_windows(shared, core, area, int(thread)); });

    typename Block::template per_thread<walker> walkers;
    block.warp_phase([&](unsigned thread) {
      if constexpr (shape::lines_ahead >= 0) prefetch_ahead(shared, core.source, thread);
      walker& self = walkers[thread];
      GPUIMG_DETAIL_UNROLL
      for (int& y : self.held) y = max_side;
      GPUIMG_DETAIL_UNROLL
      for (int r = 0; r < runs; ++r) {
        const int left = core_area(source, {tile.x + writer::column_of(thread, r), tile.y, length, 1}).x - area.x;
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < length; ++i) self.columns[r * length + i] = shared.columns[left + i];
      }
    });

    writer::template write<reuses>(block, shared.output, destination, tile, [&](unsigned thread, int y) {
      walker& self = walkers[thread];
      const row_slots rows = shared.rows[core_area(source, {tile.x, y, 1, 1}).y - area.y];
      self.move_to(core.source, rows);
      row_share<pixel_t<Source>, shape> made;
      GPUIMG_DETAIL_UNROLL
      for (int r = 0; r < runs; ++r)
        made[r] = finish_steps(source, kernel_type::down(self.sums[r], rows.weights),
                               tile.x + writer::column_of(thread, r), y);
      return made;
    });
  }

 private:
  struct walker {
    column_window columns[runs * length];
    pixel_run<typename kernel_type::sum_type, length> sums[runs][taps];
    int held[taps];  ///< The source row whose sums each slot has.

    GPUIMG_DETAIL_INLINE void move_to(const input_type& input, const row_slots& rows) {
      if constexpr (reuses) {
        GPUIMG_DETAIL_UNROLL
        for (int slot = 0; slot < taps; ++slot) {
          if (held[slot] != rows.y[slot]) filter_rows<1>(input, rows, slot);
          held[slot] = rows.y[slot];
        }
      } else {
        filter_rows<taps>(input, rows, 0);
      }
    }

    /// Fills `Count` slots from `first` on. It branches once, so that all their loads are in flight together.
    template <int Count>
    GPUIMG_DETAIL_INLINE void filter_rows(const input_type& input, const row_slots& rows, int first) {
      const auto filter_with = [&](auto read) {
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < Count * runs; ++n) {
          const int slot = first + n / runs;
          sums[n % runs][slot] = make_run<typename kernel_type::sum_type, length>([&](int i) {
            const int column = n % runs * length + i;
            return kernel_type::across(read(column, rows.y[slot]), columns[column].weights);
          });
        }
      };
      if constexpr (is_loadable<input_type>()) {
        int any_gathered = 0;
        GPUIMG_DETAIL_UNROLL
        for (int slot = first; slot < first + Count; ++slot) any_gathered |= rows.y[slot];
        if (any_gathered >= 0)
          return filter_with([&](int column, int y) { return load_chain<taps, 4>(input, columns[column].first, y); });
      }
      if constexpr (taps == 2 && gathers_pairs<input_type>) {
        if (stored<input_type>::can_gather(input)) {
          const int top = min(~rows.y[first], ~rows.y[first + Count - 1]);
          decltype(stored<input_type>::gather_pairs(input, 0, 0)) pairs[runs * length];
          GPUIMG_DETAIL_UNROLL
          for (int column = 0; column < runs * length; ++column)
            pairs[column] = stored<input_type>::gather_pairs(input, columns[column].first, top);
          return filter_with([&](int column, int y) { return pick(~y == top, pairs[column][0], pairs[column][1]); });
        }
      }
      filter_with([&](int column, int y) {
        if constexpr (is_loadable<input_type, true>()) {
          return gather_rarely<taps>(input, columns[column].first, max(y, ~y));
        } else {
          return gather_run<taps>(input, columns[column].first, max(y, ~y));
        }
      });
    }
  };

  /// A walk waits for each source row in turn, so it should find them in L2: this tile's, or a later one's.
  GPUIMG_DETAIL_INLINE static void prefetch_ahead(const storage& shared, const input_type& input, unsigned thread) {
    const auto source_row = [&](int row) { return max(shared.rows[row].y[0], ~shared.rows[row].y[0]); };
    const int left = shared.columns[0].first;
    const int width = shared.columns[writer::width - 1].first + taps - left;
    const int rows = min(source_row(height - 1) - source_row(0) + 1, height * taps);
    // Slot 0 may hold any row of its window. Later tiles follow on from each other, so they need no margin.
    const int above = shape::lines_ahead == 0 ? taps - 1 : 0;
    const int below = shape::lines_ahead == 0 ? taps - 1 : 1;
    const int top = source_row(0) + shape::lines_ahead * rows - above;
    prefetch_chain<threads>(input, {left, top, width, above + rows + below}, thread);
  }

  GPUIMG_DETAIL_INLINE static void find_windows(storage& shared, const core_type& core, rect area, int thread) {
    GPUIMG_DETAIL_UNROLL
    for (int first = 0; first < writer::width; first += threads) {
      const int i = first + thread;
      if (writer::width % threads == 0 || i < writer::width)
        shared.columns[i] = short_form_of<Taps>(core.kernel).column(clamp(area.x + i, 0, core.size().width - 1));
    }
    const int row = threads - 1 - thread;
    if (row >= height) return;
    const extent size = core.source.size();
    row_slots rows(short_form_of<Taps>(core.kernel).row(clamp(area.y + row, 0, core.size().height - 1)), size.height);
    if constexpr (is_loadable<input_type>()) {
      GPUIMG_DETAIL_UNROLL
      for (int& y : rows.y) {
        if (size.width < taps || !can_load_chain<taps, 4>(core.source, {0, y, size.width, 1})) y = ~y;
      }
    }
    shared.rows[row] = rows;
  }
};

}  // namespace gpuimg::detail
