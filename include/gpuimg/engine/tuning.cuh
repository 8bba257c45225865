// The shapes of the engines' work, measured on an H100. No number here changes a result.
//
// In every shape, `lanes` of a block's `threads` share a row, and each makes `runs` runs of `length` pixels in it.
#pragma once

#include <gpuimg/core/geometry.cuh>

#ifdef REGS
#define MINB , 65536 / REGS / Engine::threads
#else
#define MINB
#endif
#ifndef MMA
#define MMA 2
#endif
#ifndef NOREUSE_TAPS
#define NOREUSE_TAPS 2
#endif
#ifndef REUSE
#define REUSE 1.2
#endif
#ifndef C_R3
#define C_R3 1
#endif
#ifndef C_N3
#define C_N3 4
#endif
#ifndef C_R4
#define C_R4 4
#endif
#ifndef C_ROWS
#define C_ROWS 16
#endif
#ifndef SEP_T
#define SEP_T 256
#endif
#ifndef SEP_H
#define SEP_H 64
#endif
#ifndef SEP_KB
#define SEP_KB 42
#endif
#ifndef SEP_U
#define SEP_U 2
#endif
#ifndef PREFETCH
#define PREFETCH 6
#endif
#ifdef __CUDA_ARCH__
#define SEP_UNROLL _Pragma("unroll unroll_count")
#define CH_UNROLL _Pragma("unroll ch_count")
#else
#define CH_UNROLL
#define SEP_UNROLL
#endif
constexpr int unroll_count = 1;
constexpr int ch_count = SEP_U == 1 ? 1 : 4;
#ifndef RUN_THREADS
#define RUN_THREADS 64
#endif
#ifndef RUN_LANES
#define RUN_LANES 32
#endif
#ifndef RUN_BYTES
#define RUN_BYTES 32
#endif
#ifndef G_T
#define G_T 128
#endif
#ifndef G_N1
#define G_N1 1
#endif
#ifndef G_R1
#define G_R1 8
#endif
#ifndef G_N3
#define G_N3 4
#endif
#ifndef G_R3
#define G_R3 1
#endif
#ifndef G_ROWS
#define G_ROWS 8
#endif
#ifndef S_T
#define S_T 128
#endif
#ifndef S_N1
#define S_N1 1
#endif
#ifndef S_R1
#define S_R1 4
#endif
#ifndef S_N3
#define S_N3 1
#endif
#ifndef S_R3
#define S_R3 4
#endif
#ifndef S_N4
#define S_N4 1
#endif
#ifndef S_R4
#define S_R4 4
#endif
#ifndef S_ROWS
#define S_ROWS 2
#endif
#ifndef T_THREADS
#define T_THREADS 128
#endif
#ifndef T_LANES
#define T_LANES 8
#endif
#ifndef T_N
#define T_N 4
#endif
#ifndef T_R
#define T_R 1
#endif
#ifndef T_H
#define T_H 32
#endif
#ifndef T_LL
#define T_LL 16
#endif
#ifndef T_DOWN3
#define T_DOWN3 6
#endif
#ifndef T_ACROSS4
#define T_ACROSS4 3
#endif
#ifndef T_DOWN4
#define T_DOWN4 6
#endif
#ifndef T_PITCHES
#define T_PITCHES 16
#endif
#ifndef PITCH_PENALTY
#define PITCH_PENALTY 4
#endif
#ifndef X_THREADS
#define X_THREADS 256
#endif
#ifndef X_LANES
#define X_LANES 16
#endif
#ifndef X_N
#define X_N 4
#endif
#ifndef X_H
#define X_H 32
#endif
#ifndef X_LL
#define X_LL 8
#endif
#ifndef X_DOWN
#define X_DOWN 2
#endif

namespace gpuimg::detail::tuning {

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
  static constexpr int runs = 1;
  static constexpr int length = run_length(RUN_BYTES, PixelBytes);
};

/// Sums are reused while a destination row moves on by less than this many source rows.
constexpr double reuse_below_step(int taps) { return taps == 1 ? 1 : REUSE; }

template <int PixelBytes, int Taps, bool Reuse>
struct walk {
  static constexpr int threads = Reuse ? G_T : S_T;
  static constexpr int lanes = 32;
  static constexpr int runs = Taps == 8                      ? (PixelBytes <= 4 ? 2 : 1)
                              : Taps == 4 && PixelBytes == 3 ? C_R3
                              : Taps == 4 && PixelBytes <= 4 ? C_R4
                              : PixelBytes == 1              ? (Reuse ? G_R1 : S_R1)
                              : PixelBytes == 3              ? (Reuse ? G_R3 : S_R3)
                              : PixelBytes <= 4              ? S_R4
                                                             : 2;
  static constexpr int length = Taps == 8         ? 1
                                : Taps == 4       ? (PixelBytes == 3 ? C_N3 : 1)
                                : PixelBytes == 1 ? (Reuse ? G_N1 : S_N1)
                                : PixelBytes == 3 ? (Reuse ? G_N3 : S_N3)
                                : PixelBytes <= 4 ? S_N4
                                                  : 1;
  static constexpr int rows = Taps > 2 ? C_ROWS : Reuse ? G_ROWS : S_ROWS;
};

struct separable {
  static constexpr int threads = SEP_T;
  static constexpr int lanes = 32;
  static constexpr int runs = 1;
  static constexpr int length = 1;
  static constexpr int warps = threads / lanes;
  static constexpr int tallest = SEP_H;
  static constexpr int shared_bytes = SEP_KB * 1024;
  static constexpr int enough_tiles = 256;
};

template <int PixelBytes, bool Turns>
struct tile {
  static constexpr bool small = PixelBytes <= 4;
  static constexpr int threads = !small ? 128 : Turns ? T_THREADS : X_THREADS;
  static constexpr int lanes = !small ? 16 : Turns ? T_LANES : X_LANES;
  static constexpr int runs = !small ? 2 : Turns ? T_R : 1;
  static constexpr int length = !small ? 1 : Turns ? T_N : X_N;
  static constexpr int height = !small ? 16 : Turns ? T_H : X_H;
  static constexpr int width = lanes * runs * length;

  static constexpr int load_length = PixelBytes % 4 == 0 ? 1 : PixelBytes % 2 == 0 ? 2 : 4;
  static constexpr int load_lanes = !small ? 16 : Turns ? T_LL : X_LL;
  static constexpr int loads_across = !small || !Turns || load_length > 1 ? 1 : T_ACROSS4;
  static constexpr int loads_down = !small ? 4 : !Turns ? X_DOWN : load_length > 1 ? T_DOWN3 : T_DOWN4;
  static constexpr int gathers_down = load_length > 1 && loads_down % 3 == 0 ? 3 : loads_down;

  /// What is staged is rounded up to multiples of these.
  static constexpr int staged_columns = loads_across * load_length * (loads_across > 1 ? load_lanes : 1);
  static constexpr int staged_rows = loads_down * threads / load_lanes;

  static constexpr int pitches_tried = Turns && small ? T_PITCHES : 2;
  static constexpr int turned_side = (width + height) * 71 / 100 + 2;  // At 45°, the worst.
  static constexpr int staged_pixels =
      (round_up(Turns ? turned_side + 1 : height, staged_columns) + pitches_tried - 1) *
      round_up(Turns ? turned_side : width, staged_rows);
};

}  // namespace gpuimg::detail::tuning
