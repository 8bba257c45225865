// The sink for video frames, whose chroma is the mean of 2×2 pixels that different threads make.
#pragma once

#include <gpuimg/detail/block/frame_rows.cuh>
#include <gpuimg/detail/block/sink.cuh>

namespace gpuimg::detail {

/// Two rounds leave their rows in shared memory, and the block then encodes them in pairs.
template <class Destination, class Shape>
  requires writable_yuv<Destination>
struct tile_sink<Destination, Shape> : tile_rows<Shape> {
  using rows = tile_rows<Shape>;
  using pixel = pixel_t<Destination>;
  static constexpr int multiple = 2;
  static constexpr int element_bytes = 1;

  struct storage {
    alignas(vector_bytes) unsigned char lines[2 * rows::rows_at_once][rows::width * sizeof(pixel)];
  };

  template <bool Walk = false, class Block, class Make>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage& shared, const Destination& frame, rect tile, Make make) {
    constexpr int at_once = rows::rows_at_once;
    const int columns = min_of(tile.width, block.writable(frame.size()).width - tile.x);
    const int bottom = min_of(tile.y + tile.height, block.writable(frame.size()).height);
    const int rounds = int(divide_up<word>(tile.height, at_once));
    const bool walks = Walk && rounds > 1;  // A walk has an even number of rounds.
    GPUIMG_DETAIL_NO_UNROLL
    for (int round = 0; round < rounds; ++round) {
      block.phase([&](unsigned thread) {
        const int team = int(thread / Shape::lanes);
        const int y = tile.y + (walks ? team * rounds + round : team + round * at_once);
        if (y >= bottom) return;
        const auto made = make(thread, tile.x + rows::column_of(thread), y);
        unsigned char* const line = shared.lines[walks ? 2 * team + round % 2 : team + round % 2 * at_once];
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < Shape::runs; ++r) {
          store_aligned<natural_width(sizeof(pixel) * Shape::length)>(
              line + (rows::column_of(thread) + r * rows::run_stride) * sizeof(pixel), made[r]);
        }
      });
      if (round % 2 == 0 && round + 1 < rounds) continue;
      block.phase([&](unsigned thread) {
        constexpr int across = rows::width / piece;
        GPUIMG_DETAIL_NO_UNROLL
        for (int job = int(thread); job < across * at_once; job += Shape::threads) {
          const int pair = job / across;
          const int x = job % across * piece;
          const int y = tile.y + (walks ? pair * rounds + round / 2 * 2 : 2 * pair + round / 2 * 2 * at_once);
          if (y >= bottom || x >= columns) continue;
          const auto load = [&](int line) {
            return load_whole<pixel_run<pixel, piece>>(shared.lines[line] + x * sizeof(pixel));
          };
          put_rows(frame, load(2 * pair), load(2 * pair + int(y + 1 < bottom)), tile.x + x, y, columns - x);
        }
      });
    }
  }

  /// For threads that can make any run: each makes two, one above the other. A tile's rows are as wide as the sink's.
  template <class Block, class RunAt>
  GPUIMG_DETAIL_INLINE static void write_cells(Block block, const Destination& frame, rect tile, RunAt run_at) {
    const extent writable = block.writable(frame.size());
    const int bottom = min_of(tile.y + tile.height, writable.height);
    block.warp_phase([&](unsigned thread) {
      const int x = tile.x + rows::column_of(thread);
      if (x >= writable.width) return;
      GPUIMG_DETAIL_NO_UNROLL
      for (int y = tile.y + 2 * int(thread / Shape::lanes); y < bottom; y += 2 * rows::rows_at_once)
        put_rows(frame, run_at(x, y), run_at(x, min_of(y + 1, bottom - 1)), x, y, writable.width - x);
    });
  }

 private:
  static constexpr int piece = sizeof(pixel) <= 4 ? 8 : 4;
};

}  // namespace gpuimg::detail
