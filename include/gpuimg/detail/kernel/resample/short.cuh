// The short resample engine: a resize whose filter has 1, 2, 4 or 8 taps an axis.
//
// Each thread owns a few result columns and walks down them. It filters each source row across, straight from memory,
// and keeps the last rows' sums in registers. Only the weights pass through shared memory.
#pragma once

#include <gpuimg/detail/block/fitted_tile.cuh>
#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/block/shared_stage.cuh>
#include <gpuimg/detail/policy/resample_shapes.cuh>
#include <gpuimg/detail/step/short_filter.cuh>
#include <gpuimg/detail/step/stages.cuh>

namespace gpuimg::detail {

/// Whether a chain samples single bytes in memory, at a ratio that the host knows.
template <class Source, class Destination, class Input = source_t<core_t<Source>>>
concept can_share_loads = memory_view<Destination> && memory_view<core_t<Input>> && is_plain<Input> &&
                          sizeof(pixel_t<Input>) == 1 && sizeof(pixel_t<core_t<Input>>) == 1 && !sizes_vary<Source>;

/// The `Growing` form is bound by arithmetic, so a thread makes many rows and filters each source row only once. The
/// shrinking form is bound by memory latency, so a thread makes few rows. With two taps it reuses no source row, and
/// has all the loads for a result row in flight together.
///
/// With `SharesLoads`, the taps of a run's pixels lie so close that one load of two words holds them all.
template <class Source, class Destination, int Taps, bool Growing, bool SharesLoads = false>
struct short_resample_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using resampler_type = short_resampler_t<core_type, Taps>;
  using column_window = decltype(std::declval<resampler_type>().column(0));
  using row_slots = decltype(slotted_rows(std::declval<resampler_type>().row(0), 0));

  static constexpr bool inlines = is_plain<Source> && is_plain<input_type> && stored_image<core_t<input_type>>;
  static constexpr tuning::short_resample_chain chain{
      .planar = planar_memory<Destination>,
      .decodes = !memory_view<core_t<input_type>> && !in_shared_memory<core_t<input_type>>,
      .varies = sizes_vary<Source>,
      .heavy = !inlines || !is_loadable<input_type, true>,
      .batched = is_batch<Source> || facts_of<Source>.follows_block,
      .shares_loads = SharesLoads,
      .fused = is_fused<Source, Destination>,
      .nested = is_nested<input_type>};
  using shape =
      tuning::adapting<tuning::short_resample<sizeof(pixel_t<core_type>), sizeof(typename resampler_type::sum_type),
                                              Taps, Growing, chain>,
                       batch_tiles_adapt<Source, Destination> && !Growing && !SharesLoads && !chain.varies &&
                           !chain.decodes>;
  using sink = tile_sink<Destination, shape>;
  static constexpr bool reuses = Growing || Taps > 2;
  static constexpr int tallest = sink::rows_at_once * shape::rows;
  static constexpr engine_traits traits{
      .name = "short resample",
      .threads = shape::threads,
      .registers = is_loadable<input_type> ? shape::registers : tuning::nested_registers,
      .prepares = true,
      .early_blocks = shape::early_blocks,
      .inlines = inlines && !sizes_vary<Source>,
      .heights = {sink::rows_at_once * sink::multiple, tallest}};
  static constexpr int threads = shape::threads;
  static_assert(!shape::adapts || max_of(tallest, shape::tallest_narrow) <= threads / 2, "each row gets a thread");
  static constexpr int runs = shape::runs;
  static constexpr int length = shape::length;

  struct storage {
    alignas(vector_bytes)
        row_slots rows[max_of(tallest, shape::adapts ? shape::tallest_narrow : 0)];  ///< Each `y` may be `marked`.
    column_window columns[sink::width];
    word unused[shape::warms ? 5 * threads : 1];
    typename sink::storage output;
  };

  using plan = std::conditional_t<shape::adapts, fitted_tile<sink, shape, shape::rows>,
                                  tile_plan<sink::width, shape::fixed_rows ? tallest : 0>>;

  static plan make_plan(const Source& source, int images) {
    const int rows =
        Taps == 8 ? shape::rows
                  : tuning::shrinking_rows(shape::rows, sizeof(pixel_t<core_type>), resampler_of(source).vertical.step);
    if constexpr (shape::adapts) {
      return plan::of(source, images, shape::least_lanes, max_of(tallest, shape::tallest_narrow),
                      resampler_of(source).vertical.step < 1 ? 3 * rows : rows);
    } else {
      const chip gpu = current_chip<Source>();
      return {sink::rows_at_once * (gpu.is_filled(gpu.tuned.tall_thread_waves, source.size(), images) ? rows : 1)};
    }
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile, plan) {
    if (is_outside(source, tile)) return;
    block.phase([&](unsigned thread) {
      // A thread waits for each source row in turn, so the rows are prefetched to L2: for this tile, or for a later
      // one.
      const bool waits_once =
          shape::loads_all_taps && resampler_of(source).vertical.step > tuning::most_prefetched_step;
      if ((shape::lines_ahead >= 0 && !waits_once) || block.is_early)
        prefetch_chain<threads, 16>(core_of(source).source, area_read(source, tile, max_of(shape::lines_ahead, 0)),
                                    thread);
      find_windows(shared, source, tile, int(thread));
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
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
        const int x = tile.x + sink::column_of(thread, tile) + r * int(sink::lanes_in(tile)) * length;
        const int left = core_area(source, {x, tile.y, length, 1}).x - area.x;
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < length; ++i) self.columns[r * length + i] = shared.columns[left + i];
      }
      self.place_loads(input.size().width);
      self.memory = kept_memory<input_type>(input);
    });

    const kept_array kept_rows(shared.rows, area.y);  // g++ 11 fails where `row_slots` is named here.
    sink::template write<reuses>(block, shared.output, destination, tile, [&](unsigned thread, int x, int y) {
      walker& self = walkers[thread];
      const int row = core_area(source, {tile.x, y, 1, 1}).y;
      const row_slots rows = shape::keeps_address ? kept_rows[row] : shared.rows[row - area.y];
      self.move_to(input, rows);
      return sink::share_at(x, tile, [&](int r, int left) {
        return finish_steps(source, resampler_type::down(self.sums[r], rows.weights), left, y);
      });
    });
    if constexpr (shape::warms) finish_warming();
  }

 private:
  static constexpr int own = runs * length;               ///< How many columns a thread has.
  static constexpr int loads = SharesLoads ? runs : own;  ///< From each source row.
  static constexpr int span = SharesLoads ? 8 : Taps;     ///< The pixels of a load.
  using under_windows = channels<pixel_run<pixel_t<input_type>, span>, loads>;

  // Near the ends of memory whole-word loads are not safe, so those rows are gathered a pixel at a time. Such a row's
  // number is stored complemented. A separate flag would cost a register and a shared-memory load for each slot.
  GPUIMG_DETAIL_INLINE static int marked(int y) { return ~y; }
  GPUIMG_DETAIL_INLINE static int unmarked(int y) { return max_of(y, ~y); }
  GPUIMG_DETAIL_INLINE static bool either_marked(int y, int other) { return (y | other) < 0; }

  /// One thread's state.
  struct walker {
    column_window columns[own];
    pixel_run<typename resampler_type::sum_type, length> sums[runs][Taps];
    int held[Taps];  ///< The source row whose sums each slot has.
    kept_memory<input_type> memory;
    channels<int, loads> lefts;
    word orders[own];  ///< Which bytes of a shared load are each column's.

    GPUIMG_DETAIL_INLINE void place_loads([[maybe_unused]] int source_width) {
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < own; ++n) {
        if constexpr (SharesLoads) {
          if (n % length == 0) lefts[n / length] = kept(max_of(min_of(columns[n].first, source_width - span), 0));
          orders[n] =
              kept(byte_order(0, 1, 0, 0) + word(columns[n].first - lefts[n / length]) * byte_order(1, 1, 0, 0));
        } else {
          lefts[n] = columns[n].first;
        }
      }
    }

    GPUIMG_DETAIL_INLINE pixel_run<pixel_t<input_type>, Taps> window(const under_windows& pixels, int n) const {
      if constexpr (SharesLoads) {
        return {pick_bytes(pixels[n / length].words[0], pixels[n / length].words[1], orders[n])};
      } else {
        return pixels[n];
      }
    }

    GPUIMG_DETAIL_INLINE void move_to(const input_type& input, const row_slots& rows) {
      if constexpr (shape::loads_all_taps && is_loadable<input_type, true>) {
        // Filtering one row again costs less than waiting for three in turn.
        const int fresh =
            (held[0] != rows.y[0]) + (held[1] != rows.y[1]) + (held[2] != rows.y[2]) + (held[3] != rows.y[3]);
        if (fresh >= 3 && !either_marked(rows.y[0] | rows.y[1], rows.y[2] | rows.y[3]))
          return take_all(rows, load<Taps>(input, rows.y));
      }
      if constexpr (reuses) {
        GPUIMG_DETAIL_UNROLL
        for (int slot = 0; slot < Taps; ++slot) {
          if (held[slot] != rows.y[slot]) filter(slot, read<1>(input, rows.y + slot)[0]);
          held[slot] = rows.y[slot];
        }
      } else {
        take_all(rows, read<Taps>(input, rows.y));
      }
    }

    GPUIMG_DETAIL_INLINE void take_all(const row_slots& rows, const channels<under_windows, Taps>& pixels) {
      GPUIMG_DETAIL_UNROLL
      for (int slot = 0; slot < Taps; ++slot) {
        filter(slot, pixels[slot]);
        held[slot] = rows.y[slot];
      }
    }

    GPUIMG_DETAIL_INLINE void filter(int slot, const under_windows& pixels) {
      GPUIMG_DETAIL_UNROLL
      for (int r = 0; r < runs; ++r) {
        sums[r][slot] = make_run<typename resampler_type::sum_type, length>([&](int i) {
          return resampler_type::across(window(pixels, r * length + i), columns[r * length + i].weights);
        });
      }
    }

    /// What lies under the thread's windows in one or two source rows. It branches once for both, so that all their
    /// loads are in flight together.
    template <int Count>
    GPUIMG_DETAIL_INLINE auto read(const input_type& input, const int* rows) const {
      if constexpr (is_loadable<input_type>) {
        if (!either_marked(rows[0], rows[Count - 1])) return load<Count>(input, rows);
      }
      if constexpr (Taps == 2 && gathers_pairs<input_type>) {
        if (stored<input_type>::can_gather(input)) return read_texture<Count>(input, rows);
      }
      return gather<Count>(input, rows);
    }

    template <int Count>
    GPUIMG_DETAIL_INLINE auto load(const input_type& input, const int* rows) const {
      return each_window<Count>(rows, [&](int x, int y) { return memory.template load<span, 4>(input, x, y); });
    }

    template <int Count, class Read>
    GPUIMG_DETAIL_INLINE auto each_window(const int* rows, Read read_one) const {
      channels<under_windows, Count> pixels;
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Count * loads; ++n)
        pixels[n / loads][n % loads] = read_one(lefts[n % loads], rows[n / loads]);
      return pixels;
    }

    /// One fetch gives a window in both rows, which are marked.
    template <int Count>
    GPUIMG_DETAIL_INLINE auto read_texture(const input_type& input, const int* rows) const {
      const int top = min_of(~rows[0], ~rows[Count - 1]);
      channels<under_windows, Count> pixels;
      GPUIMG_DETAIL_UNROLL
      for (int column = 0; column < own; ++column) {
        const auto pairs = stored<input_type>::gather_pairs(input, lefts[column], top);
        GPUIMG_DETAIL_UNROLL
        for (int row = 0; row < Count; ++row) pixels[row][column] = pick(~rows[row] == top, pairs[0], pairs[1]);
      }
      return pixels;
    }

    /// The gather is inlined if it is the only way to read the source, or if a call would force the chain out of
    /// registers. Otherwise it is rare, and making it a call lowers the kernel's register count.
    template <int Count>
    GPUIMG_DETAIL_INLINE auto gather(const input_type& input, const int* rows) const {
      if constexpr (!is_loadable<input_type, true> || (needs_index<Source> && traits.inlines)) {
        return each_window<Count>(rows, [&](int x, int y) { return gather_run<span>(input, x, unmarked(y)); });
      } else if constexpr ((reuses || own > 4) && !SharesLoads) {
        return each_window<Count>(rows, [&](int x, int y) { return gather_rarely<span>(input, x, unmarked(y)); });
      } else {
        channels<under_windows, Count> pixels;
        GPUIMG_DETAIL_UNROLL
        for (int row = 0; row < Count; ++row) pixels[row] = gather_row(input, lefts, unmarked(rows[row]));
        return pixels;
      }
    }
  };

  /// `gather_rarely` for all of a thread's columns in one call, so that their loads overlap. In a small image the
  /// gathered first row is the critical path.
  GPUIMG_DETAIL_OUTLINE static under_windows gather_row(const input_type& input, channels<int, loads> lefts, int y) {
    under_windows pixels;
    GPUIMG_DETAIL_UNROLL
    for (int column = 0; column < loads; ++column) pixels[column] = gather_run<span>(input, lefts[column], y);
    return pixels;
  }

  GPUIMG_DETAIL_INLINE static const resampler_type& resampler_of(const Source& source) {
    return short_form_of<Taps>(core_of(source).resampler);
  }

  /// Roughly the source area of the tile `lines_ahead` below this one. It is empty if the filter skips most pixels,
  /// since prefetching those would waste bandwidth.
  GPUIMG_DETAIL_INLINE static rect area_read(const Source& source, rect tile, int lines_ahead) {
    const rect area = core_area(source, {tile.x, tile.y + lines_ahead * tile.height, tile.width, tile.height});
    const float across = float(resampler_of(source).horizontal.step);
    const float down = float(resampler_of(source).vertical.step);
    if (across > 16 || down > Taps) return {};
    // Later tiles follow on from each other, so they need no margin.
    const int margin = lines_ahead == 0 ? Taps / 2 : 0;
    const point origin{int(resampler_of(source).horizontal.origin), int(resampler_of(source).vertical.origin)};
    return {max_of(origin.x + int(float(area.x) * across) - Taps / 2, 0), origin.y + int(float(area.y) * down) - margin,
            int(float(area.width) * across) + Taps, int(float(area.height) * down) + 2 * margin};
  }

  GPUIMG_DETAIL_INLINE static void find_windows(storage& shared, const Source& source, rect tile, int thread) {
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    GPUIMG_DETAIL_UNROLL
    for (int turn = 0; turn < divide_up(sink::width, shape::adapts ? threads / 2 : threads); ++turn) {
      const int i = turn * int(threads_of<shape>()) + thread;
      if (i < tile.width) shared.columns[i] = resampler_of(source).column(clamp(area.x + i, 0, core.size().width - 1));
    }

    const int row = int(threads_of<shape>()) - 1 - thread;
    if (row >= tile.height) return;

    row_slots rows(resampler_of(source).row(clamp(area.y + row, 0, core.size().height - 1)), core.source.size().height);
    if constexpr (is_loadable<input_type>) {
      GPUIMG_DETAIL_UNROLL
      for (int& y : rows.y) {
        if (!can_load_windows<span>(core.source, y)) y = marked(y);
      }
    }
    shared.rows[row] = rows;
  }
};

}  // namespace gpuimg::detail
