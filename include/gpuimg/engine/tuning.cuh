// The shapes of the engines' work, measured on an H100. No number here changes a result.
#pragma once

#include <gpuimg/core/geometry.cuh>

namespace gpuimg::detail::tuning {

#ifndef RUN_THREADS
#define RUN_THREADS 128
#endif
#ifndef RUN_LANES
#define RUN_LANES 16
#endif
#ifndef RUN_BYTES
#define RUN_BYTES 64
#endif
#ifndef TILE_THREADS
#define TILE_THREADS 128
#endif
#ifndef TILE_LANES
#define TILE_LANES 8
#endif
#ifndef TILE_N
#define TILE_N 8
#endif
#ifndef TILE_H
#define TILE_H 32
#endif
#ifndef TILE_LOAD
#define TILE_LOAD 8
#endif
#ifndef TILE_GRAIN
#define TILE_GRAIN 16
#endif
#ifndef TILE_BATCH
#define TILE_BATCH 2
#endif
#ifndef SEP_SLOTS
#define SEP_SLOTS 18
#endif
#ifndef SEP_SLOTS1
#define SEP_SLOTS1 36
#endif
#ifndef SEP_BATCH
#define SEP_BATCH 6
#endif
#ifndef SEP_BATCH1
#define SEP_BATCH1 9
#endif
#ifndef SEP_N3
#define SEP_N3 8
#endif
#ifndef SEP_N1
#define SEP_N1 16
#endif
#ifndef PDL
#define PDL 1
#endif

/// Larger pixels fill the registers, and are moved one to a thread.
inline constexpr int largest_pixel = 32;

/// What a block may use on every chip without asking.
inline constexpr int shared_bytes = 48 * 1024;

/// The largest power of two up to 16 of `pixel_bytes` that fit in `bytes`.
constexpr int run_length(int bytes, int pixel_bytes) {
  int length = 16;
  while (length > 1 && length * pixel_bytes > bytes) length /= 2;
  return length;
}

template <int PixelBytes>
struct run {
  static constexpr int threads = RUN_THREADS;
  static constexpr int lanes = RUN_LANES;
  static constexpr int length = run_length(RUN_BYTES, PixelBytes);
};

template <int PixelBytes>
struct tile {
  static constexpr bool small = PixelBytes <= 4;
  static constexpr int threads = small ? TILE_THREADS : 128;
  static constexpr int lanes = small ? TILE_LANES : 8;
  static constexpr int length = small ? TILE_N : PixelBytes <= 16 ? 4 : 2;
  static constexpr int height = small ? TILE_H : 16;
  static constexpr int load_length = small ? TILE_LOAD : length;
  static constexpr int load_grain = TILE_GRAIN;
  static constexpr int loads_at_once = small ? TILE_BATCH : 1;
};

template <int PixelBytes, int SumBytes, int Taps>
struct separable {
  static constexpr int threads = 128;
  static constexpr int length = PixelBytes == 1 ? SEP_N1 : PixelBytes <= 3 ? SEP_N3 : 4;
  static constexpr int loads_at_once = SumBytes <= 2 ? SEP_BATCH1 : SumBytes <= 8 ? SEP_BATCH : 3;
  static constexpr int source_rows = SumBytes <= 2 ? SEP_SLOTS1 : SumBytes <= 8 ? SEP_SLOTS : SumBytes <= 16 ? 12 : 6;
  static constexpr int max_height = 64;
};

}  // namespace gpuimg::detail::tuning
