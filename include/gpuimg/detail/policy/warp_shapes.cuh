// The shapes of the warp engines' blocks. See shapes.cuh.
#pragma once

#include <gpuimg/detail/policy/shapes.cuh>

namespace gpuimg::detail::tuning {

/// `Turns` is for steps whose footprint is a turned tile.
template <int PixelBytes, bool Turns>
struct affine_warp : defaults {
  static constexpr bool fits_a_word = PixelBytes <= 4;
  static constexpr int threads = fits_a_word && !Turns ? 256 : 128;
  static constexpr int registers = !Turns ? 0 : PixelBytes == 3 ? 64 : PixelBytes == 4 ? 48 : 0;
  /// How many prefetch their footprint.
  static constexpr int early_blocks = PixelBytes <= 3 ? 46 : divide_up(62, PixelBytes);
  static constexpr int prefetch_lanes = PixelBytes <= 3 ? 2 : 8;
  static constexpr int lanes = fits_a_word && Turns ? 8 : 16;
  static constexpr int runs = fits_a_word ? 1 : 2;
  static constexpr int length = fits_a_word ? 4 : 1;
  static constexpr int width = lanes * runs * length;
  static constexpr int height = fits_a_word ? 32 : 16;

  /// Staging: `load_lanes` share a row and load whole words; each has `loads_across` by `loads_down` in flight.
  static constexpr int load_length = PixelBytes % 4 == 0 ? 1 : PixelBytes % 2 == 0 ? 2 : 4;
  static constexpr int load_lanes = fits_a_word && !Turns ? 8 : 16;
  static constexpr int loads_across = fits_a_word && Turns && load_length == 1 ? 3 : 1;
  static constexpr int loads_down = !fits_a_word ? 4 : Turns ? 6 : 2;
  static constexpr int gathers_down = load_length > 1 && loads_down == 6 ? 3 : loads_down;

  /// What is staged is rounded up to multiples of these.
  static constexpr int staged_columns = loads_across * load_length * (loads_across > 1 ? load_lanes : 1);
  static constexpr int staged_rows = loads_down * threads / load_lanes;

  static constexpr int pitches_tried = fits_a_word && Turns ? 16 : 2;
  static constexpr int turned_side = (width + height) * 71 / 100 + 2;  // At 45°, the worst.
  static constexpr int staged_pixels =
      (round_up(Turns ? turned_side + 1 : height, staged_columns) + pitches_tried - 1) *
      round_up(Turns ? turned_side : width, staged_rows);
};

template <int PixelBytes>
struct narrow_transpose {
  static constexpr int width = 256 / PixelBytes;
  static constexpr int height = 32;
  static constexpr int squares = 2 / PixelBytes;
  static constexpr int registers = 48;
  static constexpr int early_blocks = 16;
};

/// `StagedBytes` is what a pixel takes in whole words.
template <int StagedBytes>
struct smooth_warp : defaults {
  static constexpr bool fits_a_word = StagedBytes == 4;
  static constexpr int threads = 128;
  static constexpr int registers = fits_a_word ? 64 : 0;
  static constexpr int lanes = fits_a_word ? 16 : 32;
  static constexpr int length = fits_a_word ? 4 : 1;
  static constexpr int height = StagedBytes <= 8 ? 32 : 16;
  static constexpr int load_length = fits_a_word ? 4 : 1;
  static constexpr int loads = 3;  ///< That a thread has in flight.
  static constexpr int column_multiple = 4;
  static constexpr int margin = 1;
  static constexpr int staged_pixels = lanes * length * height * 2;
};

}  // namespace gpuimg::detail::tuning
