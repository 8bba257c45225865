// A tile and the halo round it in shared memory, with the border and the earlier steps applied.
#pragma once

#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/policy/shapes.cuh>

namespace gpuimg::detail {

/// For a tile of `Size` of the bordered `Input`, and windows of up to `Largest`.
template <class Input, extent Size, extent Largest, int Threads>
class halo_tile {
  using pixel = pixel_t<Input>;
  static constexpr int pixel_bytes = sizeof(pixel);
  static constexpr int alignment = max_of<int>(vector_bytes, alignof(pixel));
  /// On each side of a row. It holds the halo, and keeps the tile's own columns aligned.
  static constexpr int margin_bytes = round_up(Largest.width / 2 * pixel_bytes, alignment);

  static constexpr int length = tuning::map<pixel_bytes>::length;
  static constexpr int across = Size.width / length;

 public:
  static constexpr int pitch = 2 * margin_bytes + Size.width * pixel_bytes;

  /// Counted from the tile's top left pixel.
  GPUIMG_DETAIL_INLINE unsigned char* at(int x, int y) {
    return bytes_ + (y + Largest.height / 2) * pitch + margin_bytes + x * pixel_bytes;
  }

  /// A thread stages its runs one after another, so it should find the later ones in L2.
  GPUIMG_DETAIL_INLINE static void prefetch(const Input& input, rect area, extent sides, unsigned thread) {
    prefetch_chain<Threads, 8>(input, {area.x, area.y - sides.height / 2, area.width, rows_for(sides)}, thread);
  }

  /// One thread's share.
  GPUIMG_DETAIL_INLINE void stage(const Input& input, rect area, extent sides, unsigned thread) {
    stage_columns(input, area, sides, thread);
    stage_halo_columns(input, area, sides, int(thread));
  }

 private:
  GPUIMG_DETAIL_INLINE static int rows_for(extent sides) { return Size.height + sides.height - 1; }

  /// The tile's own columns, in runs, from the top of the halo to its bottom.
  GPUIMG_DETAIL_INLINE void stage_columns(const Input& input, rect area, extent sides, unsigned thread) {
    // A run on the image's side is slow, and holds up its warp. Taken column by column, few warps meet one.
    const bool by_columns = area.x < 0 || area.x + Size.width > input.size().width;
    const auto rows = unsigned(rows_for(sides));
    GPUIMG_DETAIL_NO_UNROLL
    for (unsigned i = thread; i < across * rows; i += Threads) {
      const unsigned run = by_columns ? i % rows * across + i / rows : i;
      const point to{int(run % across) * length, int(run / across) - sides.height / 2};
      store_aligned<natural_width(length * pixel_bytes)>(at(to.x, to.y),
                                                         read_or_gather<length>(input, area.x + to.x, area.y + to.y));
    }
  }

  /// The few columns to the left and right, a pixel at a time.
  GPUIMG_DETAIL_INLINE void stage_halo_columns(const Input& input, rect area, extent sides, int thread) {
    const int columns = sides.width - 1;
    const int left = sides.width / 2;
    GPUIMG_DETAIL_NO_UNROLL
    for (int i = Threads - 1 - thread; i < columns * rows_for(sides); i += Threads) {
      const int column = i % max_of(columns, 1);
      const point to{column - left + (column < left ? 0 : Size.width), i / max_of(columns, 1) - sides.height / 2};
      store_aligned<natural_width(pixel_bytes)>(at(to.x, to.y), gather_run<1>(input, area.x + to.x, area.y + to.y));
    }
  }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<pixel, N> read_or_gather(const Input& input, int x, int y) {
    if constexpr (!has_constant_border<Input>) y = input.border.inside(y, input.size().height);
    if constexpr (is_loadable<Input>) {
      if (can_load_chain<N, vector_bytes>(input, {x, y, N, 1})) return load_chain<N, vector_bytes>(input, x, y);
    }
    return gather<N>(input, x, y);
  }

  /// Even a run that no pixel of the result needs gets values that the image has: a function may index a table.
  template <int N>
  GPUIMG_DETAIL_OUTLINE static pixel_run<pixel, N> gather(const Input& input, int x, int y) {
    if constexpr (has_constant_border<Input>) {
      return gather_run<N>(input, x, y);
    } else {
      constexpr int left = Largest.width / 2;
      const int width = input.size().width;
      if (x >= width + left || x + N + left <= 0) return repeated<N>(gather_run<1>(input.source, x, y)[0]);
      // Mapping a column through the border is a function call, which would wait for earlier loads. So all columns are
      // mapped before the first load.
      const auto columns = make_pixel<channels<int, N>>(
          [&](int i) { return x + i < width + left ? input.border.inside(x + i, width) : width - 1; });
      return make_run<pixel, N>([&](int i) { return gather_run<1>(input.source, columns[i], y); });
    }
  }

  alignas(alignment) unsigned char bytes_[(Size.height + Largest.height - 1) * pitch];
};

}  // namespace gpuimg::detail
