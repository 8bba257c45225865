// The shapes of the warp engines' blocks. See shapes.cuh.
#pragma once

#include <gpuimg/detail/policy/shapes.cuh>

namespace gpuimg::detail::tuning {

enum class warp_kind {
  swapping,  ///< A tile's footprint is the tile, transposed.
  turning,
  smooth,
};

template <int PixelBytes, warp_kind Kind>
struct warp : defaults {
  /// A pixel is staged as it is if it is one or two bytes, and else in whole words.
  static constexpr int staged_bytes = PixelBytes <= 2 ? PixelBytes : round_up(PixelBytes, 4);
  static constexpr int pitch_step = max_of(staged_bytes, 4);
  static constexpr bool swaps = Kind == warp_kind::swapping;
  static constexpr bool fits_a_word = staged_bytes <= 4;

  static constexpr int threads = swaps ? (staged_bytes == 4 ? 256 : 128) : staged_bytes == 12 ? 256 : 128;
  static constexpr int registers = !fits_a_word                                   ? 0
                                   : swaps                                        ? 40
                                   : PixelBytes == 3 || Kind == warp_kind::smooth ? 64
                                                                                  : 48;
  static constexpr int lanes = staged_bytes == 4 && Kind == warp_kind::turning ? 8 : 16;
  static constexpr int runs = fits_a_word ? 1 : 2;
  static constexpr int length = fits_a_word ? 4 : 1;
  static constexpr int width = lanes * runs * length;
  static constexpr int least_lanes = 32 / (runs * length);
  static constexpr int height = staged_bytes <= 2 ? 64 : fits_a_word || (staged_bytes <= 12 && !swaps) ? 32 : 16;

  static constexpr int load_length = PixelBytes == 1 ? 8 : PixelBytes <= 12 ? 4 : 2;
  /// How many prefetch their footprint.
  static constexpr int early_blocks = PixelBytes <= 3 ? 46 : divide_up(62, PixelBytes);
  static constexpr int prefetch_lanes = PixelBytes <= 3 ? 2 : 8;
  static constexpr int pitches_tried = fits_a_word && !swaps ? 16 : 2;
  /// The largest footprint: at 45° with a cubic filter, or where a smooth warp shrinks by a quarter.
  static constexpr int turned_side = (width + height) * 71 / 100 + 5;
  static constexpr extent footprint = swaps                        ? extent{height, width}
                                      : Kind == warp_kind::turning ? extent{turned_side, turned_side}
                                                                   : extent{width * 4 / 3 + 6, height * 4 / 3 + 6};
  static constexpr int room =
      (round_up(footprint.width + load_length - 1, load_length) * staged_bytes + pitches_tried * pitch_step) *
      footprint.height;
};

}  // namespace gpuimg::detail::tuning
