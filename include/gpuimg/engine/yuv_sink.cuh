// The sink for video frames, whose chroma is the mean of 2×2 pixels that different threads make.
#pragma once

#include <gpuimg/engine/sink.cuh>
#include <gpuimg/memory/yuv_view.cuh>

namespace gpuimg::detail {

/// Encodes two runs that lie one above the other from (x, y), both even. What lies past the
/// frame's edge must repeat the edge.
template <class Layout, memory_space Space, int N>
GPUIMG_DETAIL_INLINE void encode_rows(const basic_yuv_view<Layout, Space>& frame, const pixel_run<uchar3, N>& upper,
                                      const pixel_run<uchar3, N>& lower, int x, int y) {
  const yuv_encoder& encoder = stored<basic_yuv_view<Layout, Space>>::encoder(frame);
  const auto store = []<class Run>(const auto& plane, int column, int row, const Run& run) {
    unsigned char* const to = bytes_at(plane, column, row);
    const int bytes = (plane.size().width - column) * Run::pixel_bytes;
    if (bytes >= Run::bytes && reinterpret_cast<std::uintptr_t>(to) % Run::bytes == 0)
      return store_aligned<Run::bytes>(to, run);
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < Run::bytes; ++i) {
      if (i < bytes) to[i] = std::uint8_t(run.words[i / 4] >> i % 4 * 8);
    }
  };
  const auto colour = [](uchar3 pixel) { return channels<int, 3>{pixel.x, pixel.y, pixel.z}; };
  const auto luma = [&](const pixel_run<uchar3, N>& row) {
    return bytes_from<0, std::uint8_t, N>([&](int i, int) { return word(encoder.luma(colour(row[i]))); });
  };
  const auto chroma = [&](int pair, int which) {
    return encoder.chroma(which ^ int(Layout::swapped), make_pixel<channels<int, 3>>([&](int c) {
                            return colour(upper[2 * pair])[c] + colour(upper[2 * pair + 1])[c] +
                                   colour(lower[2 * pair])[c] + colour(lower[2 * pair + 1])[c];
                          }));
  };

  store(frame.template plane<0>(), x, y, luma(upper));
  if (y + 1 < frame.size().height) store(frame.template plane<0>(), x, y + 1, luma(lower));
  if constexpr (Layout::planes == 2) {
    store(frame.template plane<1>(), x / 2, y / 2, saturated_run<channels<std::uint8_t, 2>, N / 2>(chroma));
  } else {
    store(frame.template plane<1>(), x / 2, y / 2,
          saturated_run<std::uint8_t, N / 2>([&](int pair, int) { return chroma(pair, 0); }));
    store(frame.template plane<2>(), x / 2, y / 2,
          saturated_run<std::uint8_t, N / 2>([&](int pair, int) { return chroma(pair, 1); }));
  }
}

/// Two passes leave their rows in shared memory, and the block then encodes them in pairs.
template <class Destination, class Shape>
  requires writable_yuv<Destination>
struct tile_sink<Destination, Shape> : tile_rows<Shape> {
  using rows = tile_rows<Shape>;
  static constexpr int multiple = 2;
  static constexpr int element_bytes = 1;

  struct storage {
    alignas(vector_bytes) uchar3 lines[2 * rows::rows_at_once][rows::width];
  };

  template <bool Walk = false, class Block, class Make>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage& shared, const Destination& frame, rect tile, Make make) {
    constexpr int at_once = rows::rows_at_once;
    const int columns = min_of(tile.width, block.writable(frame.size()).width - tile.x);
    const int bottom = min_of(tile.y + tile.height, block.writable(frame.size()).height);
    const int passes = int(divide_up<word>(tile.height, at_once));
    const bool walks = Walk && passes > 1;  // A walk has an even number of passes.
    GPUIMG_DETAIL_NO_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      block.phase([&](unsigned thread) {
        const int team = int(thread / Shape::lanes);
        const int y = tile.y + (walks ? team * passes + pass : team + pass * at_once);
        if (y >= bottom) return;
        const auto made = make(thread, tile.x + rows::column_of(thread), y);
        uchar3* const line = shared.lines[walks ? 2 * team + pass % 2 : team + pass % 2 * at_once];
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < Shape::runs; ++r) {
          store_aligned<natural_width(3 * Shape::length)>(
              reinterpret_cast<unsigned char*>(line + rows::column_of(thread) + r * rows::run_stride), made[r]);
        }
      });
      if (pass % 2 == 0 && pass + 1 < passes) continue;
      block.phase([&](unsigned thread) {
        constexpr int across = rows::width / piece;
        GPUIMG_DETAIL_NO_UNROLL
        for (int job = int(thread); job < across * at_once; job += Shape::threads) {
          const int pair = job / across;
          const int x = job % across * piece;
          const int y = tile.y + (walks ? pair * passes + pass / 2 * 2 : 2 * pair + pass / 2 * 2 * at_once);
          if (y >= bottom || x >= columns) continue;
          encode_piece(frame, shared.lines[2 * pair] + x, shared.lines[2 * pair + int(y + 1 < bottom)] + x, tile.x + x,
                       y, columns - x);
        }
      });
    }
  }

 private:
  static constexpr int piece = 8;

  GPUIMG_DETAIL_INLINE static void encode_piece(const Destination& frame, const uchar3* upper, const uchar3* lower,
                                                int x, int y, int columns) {
    if (columns >= piece) {
      const auto load = [](const uchar3* line) {
        return load_whole<pixel_run<uchar3, piece>>(reinterpret_cast<const unsigned char*>(line));
      };
      return encode_rows(frame, load(upper), load(lower), x, y);
    }
    GPUIMG_DETAIL_NO_UNROLL
    for (int left = 0; left < columns; left += 2) {
      const auto load = [&](const uchar3* line) {
        return make_run<uchar3, 2>([&](int i) { return line[min_of(left + i, columns - 1)]; });
      };
      encode_rows(frame, load(upper), load(lower), x + left, y);
    }
  }
};

}  // namespace gpuimg::detail
