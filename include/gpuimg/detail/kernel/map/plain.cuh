// The plain engine: each pixel from the chain's plain form, with nothing shared.
#pragma once

#include <gpuimg/detail/block/patch_sink.cuh>
#include <gpuimg/detail/block/yuv_sink.cuh>
#include <gpuimg/detail/policy/shapes.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

/// On the GPU a thread makes one pixel, which suits those too large for the tuned engines. On the host one thread makes
/// long rows, which the compiler vectorizes.
template <class Source, class Destination>
struct plain_engine {
  using shape = tuning::plain<written_by_rows<Destination>>;
  static constexpr engine_traits traits{.name = "plain", .threads = shape::threads};
  struct storage {};
  using plan = tile_plan<shape::width, shape::height>;

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage&, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    write<shape::threads>(block, source, destination, tile);
  }

  template <int Threads, class Block>
  GPUIMG_DETAIL_INLINE static void write(Block block, const Source& source, const Destination& destination, rect tile) {
    tile = intersection(tile, whole(block.writable(destination.size())));
    block.warp_phase([&](unsigned thread) {
      for (int y = tile.y + int(thread / shape::lanes); y < tile.y + tile.height; y += Threads / shape::lanes) {
        for (int x = tile.x + int(thread % shape::lanes); x < tile.x + tile.width; x += shape::lanes) {
          if constexpr (packs_bytes && has_long_pixels<Destination>) {
            const auto made = as_run<pixel_t<Source>>(source(x, y));
            if (is_aligned_at<1>(destination, 0)) {
              store_aligned<vector_bytes>(bytes_at(destination, x, y), made);
            } else {
              store_pixel(destination, x, y, made[0]);
            }
          } else if constexpr (!writable_yuv<Destination>) {
            store_pixel(destination, x, y, source(x, y));
          } else if ((x | y) % 2 == 0) {
            put_rows(destination, gather_run<2>(source, x, y), gather_run<2>(source, x, y + 1), x, y, 2);
          }
        }
      }
    });
  }
};

}  // namespace gpuimg::detail
