// The Separable engine: wide filters, across into shared memory and then down, in one launch.
#pragma once

#include <gpuimg/engine/read.cuh>
#include <gpuimg/engine/tile_weights.cuh>
#include <gpuimg/engine/write.cuh>

namespace gpuimg::detail {

/// The source passes through shared memory in bands of 32 rows, laid out in quads. Across, a warp takes one column
/// and each lane one row; down, a warp takes one row and each lane one column. So all lanes share their weights,
/// and all are busy at any ratio. A window too long for shared memory is summed a segment at a time.
template <class Source, class Destination>
struct separable_engine {
  using core_type = core_t<Source>;
  using kernel_type = decltype(core_type::kernel);
  using axis_type = decltype(kernel_type::horizontal);
  using middle_pixel = typename kernel_type::middle_pixel;
  using middle = channel_t<middle_pixel>;
  using channel = channel_t<pixel_t<core_type>>;
  using source_quad = quad<channel, kernel_type::count>;
  using sum_quad = quad<middle, kernel_type::count>;
  using across_weights = tile_weights<axis_type, channel>;
  using down_weights = tile_weights<axis_type, middle>;

  using shape = tuning::separable;
  using writer = tile_writer<Destination, shape>;
  using plan = separable_plan;
  static constexpr int threads = shape::threads;
  static constexpr int pool_bytes = shape::shared_bytes - sizeof(typename writer::storage);

  struct storage {
    alignas(32) unsigned char pool[pool_bytes];
    typename across_weights::storage across;
    typename down_weights::storage down;
    typename writer::storage output;
  };

  static plan make_plan(const Source& source) {
    const kernel_type& kernel = core_of(source).kernel;
    return plan_separable(kernel.horizontal, kernel.vertical, source.size(),
                          {pool_bytes, source_quad::bytes, sum_quad::bytes, sizeof(typename across_weights::weights),
                           sizeof(typename down_weights::weights)});
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    unsigned char* const sums = shared.pool + planned.sums_at;
    unsigned char* const band = shared.pool + planned.band_at;
    auto* const scratch = reinterpret_cast<double*>(band);
    const across_weights across{core.kernel.horizontal, planned.across, shared.across, shared.pool, scratch, area.x,
                                core.size().width};
    const down_weights down{
        core.kernel.vertical, planned.down, shared.down, shared.pool + planned.down_weights_at, scratch, area.y,
        core.size().height};
    block.phase([&](unsigned thread) {
      across.find_taps(int(thread));
      down.find_taps(int(thread) - shape::lanes);
    });

    // Only a tile that is cut into segments carries sums from one phase to the next. It has one row a warp.
    typename Block::template per_thread<typename kernel_type::down_sum> carried;
    const interval all_rows = down.all();
    interval rows = down.segment_from(all_rows.first);
    const auto filter_down = [&](auto whole, auto& sum, unsigned thread, int y) {
      const rect at = core_area(source, {tile.x + writer::column_of(thread, 0), y, 1, 1});
      const unsigned char* line =
          sums + clamp(at.x - area.x, 0, area.width - 1) * planned.down.pitch() * sum_quad::bytes;
      down.template add_line<whole.value>(sum, line, rows, clamp(at.y - area.y, 0, area.height - 1));
    };
    GPUIMG_DETAIL_NO_UNROLL
    for (;; rows = down.segment_from(rows.end)) {
      down.turn_to(block, rows, rows.first == all_rows.first);
      GPUIMG_DETAIL_NO_UNROLL
      for (int top = rows.first; top < rows.end; top += shape::lanes / 4) {
        const interval band_rows{4 * top, min(4 * top + shape::lanes, 4 * rows.end)};
        filter_band(block, core.source, across, band, band_rows, top == all_rows.first,
                    sums + (top - rows.first) * sum_quad::bytes, planned.down.pitch());
      }
      if (planned.down.whole) break;
      block.phase([&](unsigned thread) {
        auto sum = rows.first == all_rows.first ? typename kernel_type::down_sum{} : carried[thread];
        filter_down(std::false_type{}, sum, thread, tile.y + int(thread / shape::lanes));
        carried[thread] = sum;
      });
      if (rows.end == all_rows.end) break;
    }
    writer::write(block, shared.output, destination, tile, [&](unsigned thread, int y) {
      typename kernel_type::down_sum sum{};
      if (planned.down.whole) {
        filter_down(std::true_type{}, sum, thread, y);
      } else {
        sum = carried[thread];
      }
      const auto value = sum.template finish<pixel_t<core_type>>();
      return row_share<pixel_t<Source>, shape>{
          finish_steps(source, as_run(value), tile.x + writer::column_of(thread, 0), y)};
    });
  }

 private:
  /// Filters the source `rows` across, into the quads of `sums`, which has one line for each column.
  template <class Block, class Input>
  GPUIMG_DETAIL_INLINE static void filter_band(Block block, const Input& input, const across_weights& across,
                                               unsigned char* band, interval rows, bool first_band, unsigned char* sums,
                                               int sums_pitch) {
    using across_sum = typename kernel_type::across_sum;
    typename Block::template per_thread<across_sum> carried;
    const interval all = across.all();
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = all.first; first < all.end; first += across.plan.segment) {
      const interval segment = across.segment_from(first);
      across.turn_to(block, segment, first_band && first == all.first);
      block.phase([&](unsigned thread) { stage(input, band, across.plan.pitch(), segment, rows, thread); });
      block.phase([&](unsigned thread) {
        const int row = int(thread % shape::lanes);
        int column = int(thread / shape::lanes);
        if (rows.first + row >= rows.end || column >= across.plan.outputs) return;
        const unsigned char* line = band + row * across.plan.pitch() * source_quad::bytes;
        auto* const slot = reinterpret_cast<middle*>(sums + row / 4 * sum_quad::bytes) + row % 4;
        const auto filter = [&](auto whole, across_sum sum) {
          across.template add_line<whole.value>(sum, line, segment, column);
          const auto value = sum.template finish<middle_pixel>();
          GPUIMG_DETAIL_UNROLL
          for (int c = 0; c < kernel_type::count; ++c)
            slot[(column * sums_pitch * kernel_type::count + c) * 4] = value[c];
          return sum;
        };
        if (across.plan.whole) {
          GPUIMG_DETAIL_NO_UNROLL
          for (; column < across.plan.outputs; column += shape::warps) filter(std::true_type{}, {});
        } else {
          carried[thread] = filter(std::false_type{}, first == all.first ? across_sum{} : carried[thread]);
        }
      });
    }
  }

  /// Each warp stages a few rows, and has all their loads in flight at once.
  template <class Input>
  GPUIMG_DETAIL_INLINE static void stage(const Input& input, unsigned char* band, int pitch, interval segment,
                                         interval rows, unsigned thread) {
    constexpr int at_once = shape::lanes / shape::warps;
    const int row = int(thread / shape::lanes) * at_once;
    const int y = rows.first + row;
    if (y >= rows.end) return;
    GPUIMG_DETAIL_NO_UNROLL
    for (int q = segment.first + int(thread % shape::lanes); q < segment.end; q += shape::lanes) {
      const auto put = [&](int r, const pixel_run<pixel_t<Input>, 4>& run) {
        store_aligned<natural_width(source_quad::bytes)>(
            band + ((row + r) * pitch + q - segment.first) * source_quad::bytes, to_quad(run));
      };
      if constexpr (is_loadable<Input>()) {
        if (can_load_chain<4, 4>(input, {4 * q, y, 4, at_once})) {
          pixel_run<pixel_t<Input>, 4> runs[at_once];
          GPUIMG_DETAIL_UNROLL
          for (int r = 0; r < at_once; ++r) runs[r] = load_chain<4, 4>(input, 4 * q, y + r);
          GPUIMG_DETAIL_UNROLL
          for (int r = 0; r < at_once; ++r) put(r, runs[r]);
          continue;
        }
      }
      GPUIMG_DETAIL_NO_UNROLL
      for (int r = 0; r < at_once; ++r) put(r, gather_run<4>(input, 4 * q, y + r));
    }
  }
};

}  // namespace gpuimg::detail
