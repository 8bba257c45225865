// The window engine: any function of the rectangle round each pixel.
#pragma once

#include <gpuimg/detail/block/halo_tile.cuh>
#include <gpuimg/detail/block/outside.cuh>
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
  using shape = tuning::window<core_type::window.work, sizeof(input_pixel), widest_pixel<Source>, Width * Height>;
  using sink = tile_sink<Destination, shape>;
  using plan = tile_plan<sink::width, shape::height>;
  static constexpr engine_traits traits{.name = "window",
                                        .threads = shape::threads,
                                        .registers = is_loadable<input_type> ? 0 : tuning::nested_registers,
                                        .prepares = true,
                                        .is_long = core_type::window.work != window_work::unknown};

  static constexpr extent largest = Width > 0 ? extent{Width, Height} : core_type::window.largest;
  using staged_tile = halo_tile<input_type, plan{}.tile(), largest, shape::threads>;
  using seen =
      std::conditional_t<(Width > 0 && shape::length > 1), held_window<input_pixel, Width, Height, shape::length>,
                         staged_window<input_pixel, Width, Height>>;

  struct storage {
    staged_tile staged;
    typename sink::storage output;
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage&, const Source& source, rect tile, plan) {
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    block.warp_phase([&](unsigned thread) { staged_tile::prefetch(core.source, area, sides(core), thread); });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    block.phase([&](unsigned thread) { shared.staged.stage(core.source, area, sides(core), thread); });
    write_runs<sink>(block, shared.output, destination, tile, [&](int x, int y) {
      const rect from = core_area(source, {x, y, shape::length, 1});
      const seen at{shared.staged.at(from.x - area.x, from.y - area.y), staged_tile::pitch};
      return finish_steps(source, core.template apply<shape::length>(at), x, y);
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static extent sides(const core_type& core) {
    return Width > 0 ? extent{Width, Height} : core.sides();
  }
};

}  // namespace gpuimg::detail
