// A tile and the halo round it in shared memory, with the border and the earlier steps applied.
#pragma once

#include <gpuimg/detail/block/tile_loader.cuh>

namespace gpuimg::detail {

/// For windows of `sides` over pixels of `P`, in a tile that is `width` wide.
template <class P>
struct halo_tile {
  static constexpr int pixel_bytes = sizeof(P);
  static constexpr int alignment = max_of<int>(vector_bytes, alignof(P));
  static constexpr int length = tuning::load_length(pixel_bytes);

  extent sides;
  int margin;        ///< How many pixels are loaded on each side of a row: the halo, in whole runs.
  int margin_bytes;  ///< Room for those, which keeps the tile's own columns aligned.
  int pitch;

  GPUIMG_HOST_DEVICE constexpr halo_tile(int width, extent window)
      : sides(window),
        margin(round_up(window.width / 2, length)),
        margin_bytes(round_up(margin * pixel_bytes, alignment)),
        pitch(2 * margin_bytes + round_up(round_up(width, length) * pixel_bytes, alignment)) {}

  GPUIMG_HOST_DEVICE constexpr int bytes(int height) const { return (height + sides.height - 1) * pitch; }

  /// Of a pixel, counted from the tile's top left one.
  GPUIMG_DETAIL_INLINE int offset(int x, int y) const {
    return (y + sides.height / 2) * pitch + margin_bytes + x * pixel_bytes;
  }

  /// One thread's share.
  template <class Shape, class Input>
  GPUIMG_DETAIL_INLINE void stage(unsigned char* staged, const Input& input, rect area, unsigned thread) const {
    unsigned char* const corner = staged + offset(-margin, -(sides.height / 2));
    tile_loader<Input, length, Shape>::load(
        input, with_halo(area, sides), area.x - margin, thread, [&]<class Run>(int x, int y, const Run& run) {
          store_aligned<natural_width(Run::bytes)>(corner + y * pitch + x * pixel_bytes, run);
        });
  }
};

}  // namespace gpuimg::detail
