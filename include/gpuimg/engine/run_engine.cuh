// The Run engine: chains in which a run of pixels comes from a run of pixels.
#pragma once

#include <gpuimg/engine/batch.cuh>
#include <gpuimg/engine/read.cuh>
#include <gpuimg/engine/tuning.cuh>
#include <gpuimg/engine/write.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
struct run_engine {
  using shape =
      std::conditional_t<reads_as<core_t<Source>, reading::scattered>,
                         tuning::scattered<sizeof(pixel_t<core_t<Source>>)>, tuning::run<widest_pixel<Source>()>>;
  using writer = tile_writer<Destination, shape>;
  using storage = typename writer::storage;
  static constexpr int registers = 0;
  static constexpr int threads = shape::threads;

  struct plan {
    // A block of a list first finds its image, so it should have more to do then.
    static constexpr extent tile{writer::width, writer::rows_at_once*(sizes_vary<Source> ? 8 : 1)};
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    writer::write(block, shared, destination, tile, [&](unsigned thread, int y) {
      return row_share<pixel_t<Source>, shape>{
          read_run<shape::length>(source, tile.x + writer::column_of(thread, 0), y)};
    });
  }
};

/// The run at (x, y), where that comes from outside the core.
template <int N, class Image>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Image>, N> run_outside([[maybe_unused]] const Image& image,
                                                              [[maybe_unused]] int x, [[maybe_unused]] int y) {
  if constexpr (!run_step<Image>) {
    return {};
  } else if constexpr (requires { image.background; } && !run_step<source_t<Image>>) {
    return repeated<N>(image.background);
  } else {
    const rect from = image.footprint({x, y, N, 1});
    return image.finish(run_outside<N>(image.source, from.x, from.y), x, y);
  }
}

/// Writes a tile if it lies wholly outside the core, where an engine would filter in vain, and says whether it did.
template <class Shape, class Block, class Storage, class Source, class Destination>
GPUIMG_DETAIL_INLINE bool write_if_outside([[maybe_unused]] Block block, [[maybe_unused]] Storage& shared,
                                           [[maybe_unused]] const Source& source,
                                           [[maybe_unused]] const Destination& destination,
                                           [[maybe_unused]] rect tile) {
  if constexpr (may_miss_core<Source>()) {
    using writer = tile_writer<Destination, Shape>;
    if (touches(core_of(source).size(), core_area(source, tile))) return false;
    writer::write(block, shared, destination, tile, [&](unsigned thread, int y) {
      row_share<pixel_t<Source>, Shape> made;
      GPUIMG_DETAIL_UNROLL
      for (int r = 0; r < Shape::runs; ++r)
        made[r] = run_outside<Shape::length>(source, tile.x + writer::column_of(thread, r), y);
      return made;
    });
  }
  return may_miss_core<Source>();
}

}  // namespace gpuimg::detail
