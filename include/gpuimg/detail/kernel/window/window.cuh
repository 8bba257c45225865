// The window engine: any function of the rectangle round each pixel.
#pragma once

#include <gpuimg/detail/block/fitted_tile.cuh>
#include <gpuimg/detail/block/halo_tile.cuh>
#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/sample/window_access.cuh>

namespace gpuimg::detail {

/// A block stages its tile and the halo round it in shared memory. For a small window a thread then makes a run from
/// rows that it holds in registers, so neighbours share their loads and whatever else the compiler finds in common. A
/// large window is read from shared memory. Sides of 0 are known only at run time.
template <class Source, class Destination, int Width, int Height>
struct window_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using input_pixel = pixel_t<input_type>;
  using shape = tuning::adapting<
      tuning::window<core_type::window.work, sizeof(input_pixel), widest_pixel<Source>, Width * Height>,
      batch_tiles_adapt<Source, Destination>>;
  using sink = tile_sink<Destination, shape>;
  using storage = pooled_storage<typename sink::storage>;
  using staged_tile = halo_tile<input_pixel>;
  using fitted = fitted_tile<sink, shape, shape::height / sink::rows_at_once>;
  static constexpr engine_traits traits{.name = "window",
                                        .threads = shape::threads,
                                        .registers = is_loadable<input_type> ? 0 : tuning::nested_registers,
                                        .prepares = true,
                                        .early_blocks = tuning::early_tile_blocks,
                                        .sizes_storage = true,
                                        .is_long = core_type::window.work != window_work::unknown};
  static constexpr extent largest = Width > 0 ? extent{Width, Height} : core_type::window.largest;
  /// A curve's work is long, so it gains nothing from holding a large window.
  static constexpr bool is_held = Width > 0 && shape::length > 1 &&
                                  (core_type::window.work != window_work::curves || Width <= 5);
  /// The filter's table comes first in the pool.
  static constexpr int table_room = !is_held ? core_type::window.table_bytes : 0;
  /// Narrower tiles are no taller than this.
  static constexpr int tallest = max_of(shape::height, 32);
  static constexpr bool fits = table_room + max_of(staged_tile{sink::width, largest}.bytes(shape::height),
                                                   staged_tile{sink::width / 2, largest}.bytes(tallest)) <=
                               storage::pool_bytes;

  struct plan : fitted {
    int storage_bytes;
  };

  static plan make_plan(const Source& source, int images) {
    const fitted own = fitted::of(source, images, shape::threads / tallest, tallest);
    const staged_tile layout{own.tile().width, sides(core_of(source))};
    return {own, storage::bytes_for(table_room + layout.bytes(own.tile().height))};
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, [[maybe_unused]] storage& shared, const Source& source,
                                           rect tile, const plan&) {
    block.warp_phase([&](unsigned thread) {
      if (block.is_early) prefetch_reach<shape::threads, 4>(source, tile, thread);
      if constexpr (table_room > 0)
        core_of(source).filter.fill_table(shared.pool, int(thread), int(threads_of<shape>()));
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan&) {
    if (write_if_outside<sink>(block, shared.sink, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const staged_tile layout{tile.width, sides(core)};
    unsigned char* const staged = shared.pool + table_room;
    const rect made = trimmed(block, destination, tile, {shape::length, 1});
    const rect area = core_area(source, made);
    block.phase([&](unsigned thread) { layout.template stage<shape>(staged, core.source, area, thread); });
    write_runs<sink>(block, shared.sink, destination, tile, [&](int column, int y) {
      // Spare lanes repeat the last run. A user's function may index a table, so it must see only the image's values.
      const int x = min_of(column, made.x + made.width - shape::length);
      const rect from = core_area(source, {x, y, shape::length, 1});
      const unsigned char* const first = staged + layout.offset(from.x - area.x, from.y - area.y);
      return finish_steps(source, core.template apply<shape::length>(window_at(first, layout.pitch, shared.pool)), x,
                          y);
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static extent sides(const core_type& core) {
    return Width > 0 ? extent{Width, Height} : core.sides();
  }

  GPUIMG_DETAIL_INLINE static auto window_at(const unsigned char* first, int pitch,
                                             [[maybe_unused]] const unsigned char* table) {
    if constexpr (is_held) {
      return held_window<input_pixel, Width, Height, shape::length>(first, pitch);
    } else if constexpr (table_room > 0) {
      return tabled_window<input_pixel, Width, Height>{{first, pitch}, table};
    } else {
      return staged_window<input_pixel, Width, Height>{first, pitch};
    }
  }
};

}  // namespace gpuimg::detail
