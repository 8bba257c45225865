// The Walk engine, for short filters: each thread keeps a few columns, and walks down rows.
#pragma once

#include <gpuimg/engine/batch.cuh>
#include <gpuimg/engine/outside.cuh>
#include <gpuimg/engine/prefetch.cuh>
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
  using kernel_type = short_kernel_t<core_type, Taps>;
  using column_window = decltype(std::declval<kernel_type>().column(0));
  using row_slots = decltype(slotted_rows(std::declval<kernel_type>().row(0), 0));

  static constexpr bool inlines = is_plain<Source>() && is_plain<input_type>() && stored_image<core_t<input_type>>;
  static constexpr tuning::walk_chain chain{.planar = planar_memory<Destination>,
                                            .decodes = !memory_view<core_t<input_type>>,
                                            .varies = sizes_vary<Source>,
                                            .heavy = !inlines || !is_loadable<input_type, true>()};
  using shape = tuning::walk<sizeof(pixel_t<core_type>), sizeof(typename kernel_type::sum_type), Taps, Growing, chain>;
  using writer = tile_writer<Destination, shape>;
  static constexpr bool reuses = Growing || Taps > 2;
  static constexpr int early_blocks = shape::early_blocks;
  static constexpr int registers = is_loadable<input_type>() ? shape::registers : tuning::nested_registers;
  static constexpr int threads = shape::threads;
  static constexpr int runs = shape::runs;
  static constexpr int length = shape::length;
  static constexpr int tallest = writer::rows_at_once * shape::rows;

  struct storage {
    alignas(vector_bytes) row_slots rows[tallest];  ///< A row that must be gathered is held as `~y`.
    column_window columns[writer::width];
    word unused[shape::warms ? 5 * threads : 1];
    typename writer::storage output;
  };

  using plan = std::conditional_t<shape::fixed_rows, fixed_tile<writer::width, tallest>, fixed_width<writer::width>>;

  static plan make_plan([[maybe_unused]] const Source& source, [[maybe_unused]] int images) {
    if constexpr (shape::fixed_rows) {
      return {};
    } else {
      const int rows = tuning::shrinking_rows(shape::rows, kernel_of(source).vertical.step, source.size(), images);
      return {writer::rows_at_once * rows};
    }
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile, plan) {
    if (is_outside(source, tile)) return;
    block.phase([&](unsigned thread) {
      // A walk waits for each source row in turn, so it should find them in L2: this tile's, or a later one's.
      if (shape::lines_ahead >= 0 || block.is_early)
        prefetch_chain<threads, 16>(core_of(source).source, area_read(source, tile, max_of(shape::lines_ahead, 0)),
                                    thread);
      find_windows(shared, source, tile, int(thread));
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<writer>(block, shared.output, source, destination, tile)) return;
    const input_type& input = core_of(source).source;
    const rect area = core_area(source, tile);

    typename Block::template per_thread<walker> walkers;
    block.warp_phase([&](unsigned thread) {
      if constexpr (shape::warms) warm_chain<threads>(input, area_read(source, tile, 0), thread, shared.unused);
      walker& self = walkers[thread];
      GPUIMG_DETAIL_UNROLL
      for (int& y : self.held) y = max_side;
      GPUIMG_DETAIL_UNROLL
      for (int r = 0; r < runs; ++r) {
        const int x = tile.x + writer::column_of(thread) + r * writer::run_stride;
        const int left = core_area(source, {x, tile.y, length, 1}).x - area.x;
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < length; ++i) self.columns[r * length + i] = shared.columns[left + i];
      }
    });

    writer::template write<reuses>(block, shared.output, destination, tile, [&](unsigned thread, int x, int y) {
      walker& self = walkers[thread];
      const row_slots rows = shared.rows[core_area(source, {tile.x, y, 1, 1}).y - area.y];
      self.move_to(input, rows);
      return writer::share_at(x, [&](int r, int left) {
        return finish_steps(source, kernel_type::down(self.sums[r], rows.weights), left, y);
      });
    });
    if constexpr (shape::warms) finish_warming();
  }

 private:
  static constexpr int own = runs * length;  ///< How many columns a thread has.
  using under_windows = channels<pixel_run<pixel_t<input_type>, Taps>, own>;

  struct walker {
    column_window columns[own];
    pixel_run<typename kernel_type::sum_type, length> sums[runs][Taps];
    int held[Taps];  ///< The source row whose sums each slot has.

    GPUIMG_DETAIL_INLINE void move_to(const input_type& input, const row_slots& rows) {
      if constexpr (reuses) {
        GPUIMG_DETAIL_UNROLL
        for (int slot = 0; slot < Taps; ++slot) {
          if (held[slot] != rows.y[slot]) filter(slot, read<1>(input, rows.y + slot)[0]);
          held[slot] = rows.y[slot];
        }
      } else {
        const auto pixels = read<Taps>(input, rows.y);
        GPUIMG_DETAIL_UNROLL
        for (int slot = 0; slot < Taps; ++slot) filter(slot, pixels[slot]);
      }
    }

    GPUIMG_DETAIL_INLINE void filter(int slot, const under_windows& pixels) {
      GPUIMG_DETAIL_UNROLL
      for (int r = 0; r < runs; ++r) {
        sums[r][slot] = make_run<typename kernel_type::sum_type, length>(
            [&](int i) { return kernel_type::across(pixels[r * length + i], columns[r * length + i].weights); });
      }
    }

    /// One or two source rows. It branches once, so that all their loads are in flight together.
    template <int Count>
    GPUIMG_DETAIL_INLINE auto read(const input_type& input, const int* rows) const {
      const auto read_with = [&](auto read_one) {
        channels<under_windows, Count> pixels;
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < Count * own; ++n)
          pixels[n / own][n % own] = read_one(columns[n % own].first, rows[n / own]);
        return pixels;
      };
      if constexpr (is_loadable<input_type>()) {
        if ((rows[0] | rows[Count - 1]) >= 0)
          return read_with([&](int x, int y) { return load_chain<Taps, 4>(input, x, y); });
      }
      if constexpr (Taps == 2 && gathers_pairs<input_type>) {
        if (stored<input_type>::can_gather(input)) {
          const int top = min_of(~rows[0], ~rows[Count - 1]);
          channels<under_windows, Count> pixels;
          GPUIMG_DETAIL_UNROLL
          for (int column = 0; column < own; ++column) {
            const auto pairs = stored<input_type>::gather_pairs(input, columns[column].first, top);
            GPUIMG_DETAIL_UNROLL
            for (int row = 0; row < Count; ++row) pixels[row][column] = pick(~rows[row] == top, pairs[0], pairs[1]);
          }
          return pixels;
        }
      }
      if constexpr (!is_loadable<input_type, true>() || (is_batch<Source> && !sizes_vary<Source> && inlines)) {
        return read_with([&](int x, int y) { return gather_run<Taps>(input, x, max_of(y, ~y)); });
      } else if constexpr (reuses || own > 4) {
        return read_with([&](int x, int y) { return gather_rarely<Taps>(input, x, max_of(y, ~y)); });
      } else {
        const auto lefts = make_pixel<channels<int, own>>([&](int column) { return columns[column].first; });
        channels<under_windows, Count> pixels;
        GPUIMG_DETAIL_UNROLL
        for (int row = 0; row < Count; ++row) pixels[row] = gather_row(input, lefts, max_of(rows[row], ~rows[row]));
        return pixels;
      }
    }
  };

  /// `gather_rarely` for all of a thread's few columns. A small image takes as long as its first row, so that waits
  /// once.
  GPUIMG_DETAIL_OUTLINE static under_windows gather_row(const input_type& input, channels<int, own> lefts, int y) {
    under_windows pixels;
    GPUIMG_DETAIL_UNROLL
    for (int column = 0; column < own; ++column) pixels[column] = gather_run<Taps>(input, lefts[column], y);
    return pixels;
  }

  GPUIMG_DETAIL_INLINE static const kernel_type& kernel_of(const Source& source) {
    return short_form_of<Taps>(core_of(source).kernel);
  }

  /// About what the tile so many lines further down reads. It is empty if the windows leave much out.
  GPUIMG_DETAIL_INLINE static rect area_read(const Source& source, rect tile, int lines_ahead) {
    const rect area = core_area(source, {tile.x, tile.y + lines_ahead * tile.height, tile.width, tile.height});
    const float across = float(kernel_of(source).horizontal.step);
    const float down = float(kernel_of(source).vertical.step);
    if (across > 16 || down > Taps) return {};
    // Later tiles follow on from each other, so they need no margin.
    const int margin = lines_ahead == 0 ? Taps / 2 : 0;
    const point origin{int(kernel_of(source).horizontal.origin), int(kernel_of(source).vertical.origin)};
    return {max_of(origin.x + int(float(area.x) * across) - Taps / 2, 0), origin.y + int(float(area.y) * down) - margin,
            int(float(area.width) * across) + Taps, int(float(area.height) * down) + 2 * margin};
  }

  GPUIMG_DETAIL_INLINE static void find_windows(storage& shared, const Source& source, rect tile, int thread) {
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    GPUIMG_DETAIL_UNROLL
    for (int first = 0; first < writer::width; first += threads) {
      const int i = first + thread;
      if (writer::width % threads == 0 || i < writer::width)
        shared.columns[i] = kernel_of(source).column(clamp(area.x + i, 0, core.size().width - 1));
    }

    const int row = threads - 1 - thread;
    if (row >= tile.height) return;

    row_slots rows(kernel_of(source).row(clamp(area.y + row, 0, core.size().height - 1)), core.source.size().height);
    if constexpr (is_loadable<input_type>()) {
      GPUIMG_DETAIL_UNROLL
      for (int& y : rows.y) {
        if (!can_load_windows<Taps>(core.source, y)) y = ~y;
      }
    }
    shared.rows[row] = rows;
  }
};

}  // namespace gpuimg::detail
