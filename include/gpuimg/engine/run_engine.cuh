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
  static constexpr bool inlines = is_plain<Source>() && stored_image<core_t<Source>>;
  static constexpr int registers = 0;
  static constexpr int threads = shape::threads;

  // A block of a list first finds its image, so it should have more to do then.
  using plan = fixed_tile<writer::width, writer::rows_at_once*(sizes_vary<Source> ? 8 : 1)>;

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    writer::write(block, shared, destination, tile, [&](unsigned, int x, int y) {
      return writer::share_at(x, [&](int, int left) { return read_run<shape::length>(source, left, y); });
    });
  }
};

}  // namespace gpuimg::detail
