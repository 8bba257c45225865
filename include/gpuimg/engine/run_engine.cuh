// The Run engine: chains in which a run of pixels comes from a run of pixels.
#pragma once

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
    static constexpr extent tile{writer::width, writer::rows_at_once};
  };

  static plan make_plan(const Source&) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    writer::write(block, shared, destination, tile, [&](unsigned thread, int y) {
      return row_share<pixel_t<Source>, shape>{
          read_run<shape::length>(source, tile.x + writer::column_of(thread, 0), y)};
    });
  }
};

}  // namespace gpuimg::detail
