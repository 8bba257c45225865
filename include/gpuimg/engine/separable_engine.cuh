// The Separable engine: filters that go across and then down, in one launch.
#pragma once

#include <gpuimg/engine/read.cuh>
#include <gpuimg/engine/tuning.cuh>
#include <gpuimg/engine/write.cuh>

namespace gpuimg::detail {

/// One pixel of a separable step, with nothing shared between pixels.
template <class Source, class Kernel>
GPUIMG_DETAIL_OUTLINE pixel_t<Source> filter_pixel(const Source& source, const Kernel& kernel, int x, int y) {
  const auto column = kernel.column(x);
  const auto row = kernel.row(y);
  pixel_run<typename Kernel::sum_type, 1> sums[Kernel::taps];
  GPUIMG_DETAIL_UNROLL
  for (int tap = 0; tap < Kernel::taps; ++tap) {
    sums[tap] = kernel.across(gather_run<Kernel::taps>(source, column.first, row.first + tap), column.weights);
  }
  return kernel.down(sums, row.weights)[0];
}

/// Each thread filters one column of the tile across, for every source row that the tile needs, into a slot of
/// shared memory. Neighbouring threads read neighbouring pixels, and no sum is made twice. Then each thread
/// filters a run of those sums down.
template <class Source, class Destination>
struct separable_engine {
  using core_type = core_t<Source>;
  using kernel_type = decltype(core_type::kernel);
  using sum_type = typename kernel_type::sum_type;
  using row_window = decltype(std::declval<kernel_type>().row(0));
  static constexpr int taps = kernel_type::taps;
  static constexpr int sum_bytes = sizeof(sum_type);

  using shape = tuning::separable<widest_pixel<Source>(), sum_bytes, taps>;
  static constexpr int threads = shape::threads;
  static constexpr int length = shape::length;
  static constexpr int slots = shape::source_rows;
  static constexpr int at_once = shape::loads_at_once;
  using writer = tile_writer<Destination, threads, threads / length, length>;
  static_assert(slots >= taps && slots % at_once == 0 && slots + shape::max_height <= threads);

  struct storage {
    alignas(vector_bytes) unsigned char sums[slots][threads * sum_bytes];
    alignas(vector_bytes) int source_row[slots];
    row_window rows[shape::max_height];
    typename writer::storage output;
  };

  struct plan {
    extent tile;
    /// Windows that overlap share their slots. When shrinking leaves gaps between them, each has its own.
    bool gaps;
  };

  /// The tallest tile whose source rows fit, in whole passes of the writer where it can be.
  static plan make_plan(const Source& source) {
    const kernel_type& kernel = core_of(source).kernel;
    int rows = shape::max_height;
    while (min(kernel.span(rows), rows * taps) > slots) rows -= rows > writer::rows_at_once ? writer::rows_at_once : 1;
    return {{threads, rows}, kernel.span(rows) > rows * taps};
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    const int top = max(area.y, 0);
    const int rows = min(area.y + area.height, core.size().height) - top;
    const bool gaps = planned.gaps;

    if (touches(core.size(), area)) {
      block.phase([&](unsigned thread) { plan_rows(shared, core, top, rows, gaps, int(thread)); });
      block.phase([&](unsigned thread) {
        const int used = gaps ? rows * taps : shared.rows[rows - 1].first - shared.rows[0].first + taps;
        filter_across(shared, core, clamp(area.x + int(thread), 0, core.size().width - 1), used, thread);
      });
    }
    writer::write(block, shared.output, destination, tile, [&](int x, int y) {
      const rect at = core_area(source, {x, y, length, 1});
      pixel_run<pixel_t<core_type>, length> run{};
      if (touches(core.size(), at)) {
        const row_window row = shared.rows[at.y - top];
        const int slot = gaps ? (at.y - top) * taps : row.first - shared.rows[0].first;
        pixel_run<sum_type, length> sums[taps];
        GPUIMG_DETAIL_UNROLL
        for (int tap = 0; tap < taps; ++tap) {
          constexpr int bytes = length * sum_bytes;
          load_aligned<bytes, natural_width(bytes)>(shared.sums[slot + tap] + (at.x - area.x) * sum_bytes,
                                                    sums[tap].words);
        }
        run = core.kernel.down(sums, row.weights);
      }
      return finish_steps(source, run, x, y);
    });
  }

 private:
  /// The first threads find each slot's source row, and the next ones each destination row's window.
  GPUIMG_DETAIL_INLINE static void plan_rows(storage& shared, const core_type& core, int top, int rows, bool gaps,
                                             int thread) {
    if (thread >= slots + rows) return;
    const bool for_slot = thread < slots;
    const int index = !for_slot ? thread - slots : gaps ? min(thread / taps, rows - 1) : 0;
    const row_window row = core.kernel.row(top + index);
    if (for_slot) {
      shared.source_row[thread] = clamp(row.first + (gaps ? thread % taps : thread), 0, core.source.size().height - 1);
    } else {
      shared.rows[index] = row;
    }
  }

  GPUIMG_DETAIL_INLINE static void filter_across(storage& shared, const core_type& core, int x, int used,
                                                 unsigned thread) {
    const auto column = core.kernel.column(x);
    const auto filter_with = [&](auto read) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int first = 0; first < used; first += at_once) {
        // All loads are issued before the first is waited for.
        decltype(read(0)) windows[at_once];
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < at_once; ++i) windows[i] = read(shared.source_row[first + i]);
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < at_once; ++i) {
          store_aligned<natural_width(sum_bytes)>(shared.sums[first + i] + thread * sum_bytes,
                                                  core.kernel.across(windows[i], column.weights));
        }
      }
    };
    if constexpr (is_loadable<source_t<core_type>>()) {
      const rect area{column.first, shared.source_row[0], taps,
                      shared.source_row[slots - 1] - shared.source_row[0] + 1};
      if (column.first >= 0 && column.first + taps <= core.source.size().width &&
          can_load_chain<taps, 4>(core.source, area)) {
        return filter_with([&](int y) { return load_chain<taps, 4>(core.source, column.first, y); });
      }
    }
    filter_with([&](int y) { return gather_run<taps>(core.source, column.first, y); });
  }
};

}  // namespace gpuimg::detail
