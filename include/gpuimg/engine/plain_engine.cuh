// One pixel a thread, for pixels too large for the tuned engines.
#pragma once

#include <gpuimg/memory/planes.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
struct plain_engine {
  struct storage {};
  static constexpr int registers = 0;
  static constexpr int threads = 128;
  static constexpr int width = 32;

  struct plan {
    static constexpr extent tile{width, threads / width};
  };

  static plan make_plan(const Source&) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage&, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    block.warp_phase([&](unsigned thread) {
      const int x = tile.x + int(thread % width);
      const int y = tile.y + int(thread / width);
      if (!contains(destination.size(), x, y)) return;
      const pixel_t<Source> value = source(x, y);
      if constexpr (planar_memory<Destination>) {
        GPUIMG_DETAIL_UNROLL
        for (int c = 0; c < plane_count<Destination>; ++c) destination.plane(c)(x, y) = detail::unpack(value)[c];
      } else {
        destination(x, y) = value;
      }
    });
  }
};

}  // namespace gpuimg::detail
