// The map engine: crops, flips, per-pixel steps, and any step that makes a run by itself.
//
// A thread loads a run as aligned vectors, or asks the core for one, and passes it through the steps in registers.
#pragma once

#include <gpuimg/detail/block/fitted_tile.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/block/yuv_sink.cuh>
#include <gpuimg/detail/policy/shapes.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

template <class Source, class Destination, class Core = core_t<Source>>
auto map_shape_for() {
  if constexpr (reads_as<Core, reading::scattered>) {
    return tuning::scattered_map<sizeof(pixel_t<Core>)>{};
  } else if constexpr (any_gathers<Source> && widest_pixel<Source> <= 16) {
    return tuning::map_of_gathers{};
  } else if constexpr (user_step<Core>) {
    return tuning::map_of_user<widest_pixel<Source>>{};
  } else if constexpr (table_bytes<Source> > 0) {
    return tuning::map_with_table<widest_pixel<Source>, sizeof(pixel_t<Source>)>{};
  } else if constexpr (decodes_windows<Core>) {
    return tuning::map_of_windows<widest_pixel<Source>>{};
  } else if constexpr (sizes_vary<Source>) {
    return tuning::map_of_list<widest_pixel<Source>>{};
  } else if constexpr (planar_memory<Destination> && memory_view<Core>) {
    return tuning::map_to_planes<widest_pixel<Source>, sizeof(element_t<Destination>)>{};
  } else {
    return tuning::map<widest_pixel<Source>>{};
  }
}

template <class Source, class Destination>
struct map_engine {
  using core_type = core_t<Source>;
  using shape =
      tuning::adapting<decltype(map_shape_for<Source, Destination>()), batch_tiles_adapt<Source, Destination>>;
  using sink = tile_sink<Destination, shape>;
  /// A thread that makes both rows of its cells encodes them from registers, and needs no barrier.
  static constexpr bool makes_cells = writable_yuv<Destination> && shape::length % 2 == 0;
  using storage = std::conditional_t<makes_cells, no_storage, typename sink::storage>;
  static constexpr engine_traits traits{.name = "map",
                                        .threads = shape::threads,
                                        .registers = decodes_windows<Source> && memory_view<Destination>
                                                         ? tuning::map_of_windows<sizeof(pixel_t<Source>)>::registers
                                                         : 0,
                                        .prepares = tuning::early_map_blocks > 0,
                                        .early_blocks = tuning::early_map_blocks,
                                        .inlines = is_plain<Source> && stored_image<core_type>};

  /// That a thread makes: more where its block must first find its image in a list, or where its runs are short.
  static constexpr int rows = sizes_vary<Source>     ? tuning::listed_rows(shape::length * widest_pixel<Source>)
                              : user_step<core_type> ? tuning::map_of_user<1>::rows
                              : makes_cells          ? 2
                                                     : 1;
  using plan = fitted_tile<sink, shape, rows>;

  static plan make_plan(const Source& source, int images) { return plan::of(source, images); }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage&, const Source& source, rect tile, plan) {
    if (block.is_early)
      block.warp_phase([&](unsigned thread) { prefetch_chain<shape::threads, 4, 128>(source, tile, thread); });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, [[maybe_unused]] storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    const auto run_at = [&](int x, int y) { return read_run<shape::length>(source, x, y); };
    if constexpr (makes_cells) {
      sink::write_cells(block, destination, tile, run_at);
    } else {
      write_runs<sink>(block, shared, destination, tile, run_at);
    }
  }
};

}  // namespace gpuimg::detail
