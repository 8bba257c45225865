// One pixel a thread, for pixels too large for the tuned engines.
#pragma once

#include <gpuimg/engine/yuv_sink.cuh>
#include <gpuimg/step/read.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
struct plain_engine {
  struct storage {};
  static constexpr engine_traits traits{.threads = 128};
  static constexpr int width = 32;

  using plan = fixed_tile<width, traits.threads / width>;

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage&, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    block.warp_phase([&](unsigned thread) {
      const int x = tile.x + int(thread % width);
      const int y = tile.y + int(thread / width);
      if (!contains(destination.size(), x, y)) return;
      if constexpr (writable_yuv<Destination>) {
        if ((x | y) % 2 == 0)
          encode_rows(destination, gather_run<2>(source, x, y), gather_run<2>(source, x, y + 1), x, y);
      } else {
        store_pixel(destination, x, y, source(x, y));
      }
    });
  }
};

}  // namespace gpuimg::detail
