// The sink for patches. A patch's rows are too short for vectors, so each thread stores its own values, and
// neighbouring lanes coalesce.
#pragma once

#include <gpuimg/detail/block/sink.cuh>
#include <gpuimg/memory/patch_view.cuh>

namespace gpuimg::detail {

template <class Destination, class Shape>
  requires patched_memory<Destination>
struct tile_sink<Destination, Shape> : tile_rows<Shape> {
  using rows = tile_rows<Shape>;
  using memory = stored<Destination>;
  static constexpr int multiple = 1;
  static constexpr int element_bytes = sizeof(channel_t<pixel_t<Destination>>);
  static constexpr int pixels = Shape::runs * Shape::length;  ///< Of a row, that one thread makes.

  struct storage {};

  template <bool Walk = false, class Block, class Make>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage&, const Destination& patches, rect tile, Make make) {
    const extent writable = block.writable(patches.size());
    const point end{min_of(tile.x + tile.width, writable.width), min_of(tile.y + tile.height, writable.height)};
    const int rounds = int(divide_up<word>(tile.height, rows::rows_at_once));
    const auto column = [&](unsigned thread, int n) {
      return tile.x + rows::column_of(thread) + n / Shape::length * rows::run_stride + n % Shape::length;
    };
    typename Block::template per_thread<channels<std::size_t, pixels>> offsets;
    block.warp_phase([&](unsigned thread) {
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < pixels; ++n) offsets[thread][n] = memory::column_offset(patches, column(thread, n));
    });
    GPUIMG_DETAIL_NO_UNROLL
    for (int round = 0; round < rounds; ++round) {
      block.warp_phase([&](unsigned thread) {
        const int team = int(thread / Shape::lanes);
        const int y = tile.y + (Walk ? team * rounds + round : team + round * rows::rows_at_once);
        if (y >= end.y) return;
        const auto made = make(thread, column(thread, 0), y);
        auto* const row = memory::row(patches, y);
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < pixels; ++n) {
          if (column(thread, n) < end.x)
            memory::store_at(patches, row + offsets[thread][n], made[n / Shape::length][n % Shape::length]);
        }
      });
    }
  }
};

}  // namespace gpuimg::detail
