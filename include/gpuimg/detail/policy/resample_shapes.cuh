// The shapes of the resample engines' blocks. See shapes.cuh.
#pragma once

#include <gpuimg/detail/policy/shapes.cuh>

namespace gpuimg::detail::tuning {

/// The most that a filter of two taps over single bytes may shrink, for a run of four to lie in eight source pixels.
inline constexpr double most_step_with_shared_loads = 5.0 / 3;

/// Past this ratio a thread has so many loads in flight that prefetching only costs.
inline constexpr double most_prefetched_step = 2.25;

/// How many rows a shrinking thread makes of a large image: 1, or an even number. It then reads about as many source
/// rows at any ratio.
constexpr int shrinking_rows(int most, int pixel_bytes, double step) {
  // From a halving on, a second row of wide pixels costs more than it saves.
  if (most == 2 && pixel_bytes > 2 && step >= 2) return 1;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive
  return clamp(int(most * 1.5 / max_of(step, 1.5) + 0.5) / 2 * 2, 1, most);
}

/// Past this, the few threads that would fill a table of weights take too long.
inline constexpr int most_tabled_taps = 1024;

struct short_resample_shape {
  int runs;
  int length;
  int rows;  ///< That a thread makes.
  int registers;
  int lines_ahead;  ///< Which line of tiles a block prefetches for: 0 is its own, and -1 none.
};

// With runs of one pixel the lanes' loads coalesce, and each run is stored directly at any alignment. Three-byte pixels
// cannot be stored that way and pass through shared memory, where longer runs let them be written as whole words.
constexpr short_resample_shape short_resample_shape_for(int pixel_bytes, int sum_bytes, int taps, bool growing) {
  if (taps == 8 && growing && pixel_bytes == 3) return {1, 4, 32, 128, 0};
  if (taps == 8) return {pixel_bytes <= 4 ? 2 : 1, 1, growing ? 32 : 8, 0, 0};
  if (taps == 4) {
    if (pixel_bytes > 4) return {1, 1, growing ? 8 : 4, 0, growing ? 0 : 16};
    if (pixel_bytes == 4 && sum_bytes == 4)
      return growing ? short_resample_shape{4, 1, 12, 80, 0} : short_resample_shape{4, 1, 2, 72, 12};
    if (pixel_bytes == 4)
      return growing ? short_resample_shape{2, 1, 16, 80, 0} : short_resample_shape{2, 1, 4, 80, 16};
    if (!growing) return {2, 1, 6, 64, 0};
    return pixel_bytes == 3 ? short_resample_shape{1, 4, 16, 96, 0} : short_resample_shape{4, 1, 8, 96, 0};
  }
  if (pixel_bytes > 4) return {2, 1, growing ? 8 : 2, 0, growing ? 0 : -1};
  if (pixel_bytes == 3) return growing ? short_resample_shape{1, 4, 8, 0, 0} : short_resample_shape{2, 2, 2, 64, -1};
  if (pixel_bytes == 1) return {8, 1, !growing ? 2 : taps == 1 ? 4 : 8, 64, 0};
  if (pixel_bytes == 2 && !growing) return {4, 1, 2, 48, 0};
  return {4, 1, growing ? 8 : 2, 0, growing ? 0 : -1};
}

/// What the chain round a short filter is like.
struct short_resample_chain {
  bool planar;   ///< It stores a channel of a run at a time, so it wants longer runs.
  bool decodes;  ///< Its source is a video frame or a texture, so a pixel takes more registers.
  bool varies;   ///< A block starts with more to work out, so it makes more rows.
  bool heavy;    ///< It has steps that may need many registers.
  bool batched;  ///< A block must find its image, which counts where pixels are small.
  bool shares_loads;
  bool fused;   ///< Its tiles are as tall as suits the fused kernel.
  bool nested;  ///< It calls another sampling step for each tap, so it needs many threads and little code.
};

template <int PixelBytes, int SumBytes, int Taps, bool Growing, short_resample_chain Chain>
struct short_resample : defaults {
  static constexpr bool short_walk = Taps <= 2 && !Growing;
  static constexpr bool to_planes = short_walk && Chain.planar && PixelBytes == 3;
  static constexpr bool floats_in_batch = Taps == 4 && !Growing && Chain.batched && PixelBytes == 4 && SumBytes == 4;
  static constexpr short_resample_shape chosen =
      Chain.nested      ? short_resample_shape{1, 1, Growing ? 8 : 2, 0, -1}
      : to_planes       ? short_resample_shape{1, 4, 2, Chain.decodes ? 64 : 72, -1}
      : floats_in_batch ? short_resample_shape{2, 1, 6, 56, 0}
      : Chain.shares_loads
          ? short_resample_shape{2, 4, 4, 72, 0}
          : short_resample_shape_for(max_of(PixelBytes, Chain.decodes ? 2 : 1), SumBytes, Taps, Growing);
  static constexpr bool needs_room = Chain.heavy || Chain.varies || (Chain.decodes && !to_planes);
  static constexpr int threads = 128;
  static constexpr bool may_halve = PixelBytes <= 3 || SumBytes == 4;
  static constexpr int least_lanes = 4;
  static constexpr int tallest_narrow = 64;  ///< Of the tiles that have fewer lanes.
  static constexpr int runs = chosen.runs;
  static constexpr int length = chosen.length;
  static constexpr int rows =
      Chain.fused ? max_of(chosen.rows, 16)
      : !Growing && Taps <= 4 && Chain.batched && PixelBytes < 4 && !Chain.varies && !Chain.decodes && !to_planes
          ? max_of(chosen.rows, 4)
      : short_walk && Chain.varies ? 2 * chosen.rows
                                   : chosen.rows;
  static constexpr int registers = chosen.registers + (chosen.registers > 0 && needs_room ? 32 : 0);
  static constexpr int lines_ahead = Chain.fused ? min_of(chosen.lines_ahead, 0) : chosen.lines_ahead;
  /// Whether the registers hold all of a row's taps at once.
  static constexpr bool loads_all_taps = Taps == 4 && !Growing && runs * length * PixelBytes <= 8;
  /// Whether the address of the row weights stays in a register. The other forms have none to spare.
  static constexpr bool keeps_address = Growing && !Chain.shares_loads;
  static constexpr int early_blocks = Chain.planar ? 0 : 2;  ///< How many prefetch their own tile in any case.
  static constexpr bool fixed_rows = (Growing || Taps == 8 || Chain.varies || Chain.decodes) && !Chain.fused;
  static constexpr bool warms = (Growing || Taps == 8) && Taps > 2 && PixelBytes % 4 == 0;
};

struct wide_resample : defaults {
  static constexpr int threads = 256;
  static constexpr int length = 1;
  static constexpr int warps = threads / lanes;
  static constexpr int narrowest = 2;
  static constexpr int tallest = 64;
  static constexpr int least_fused_rows = 16;  ///< A fused kernel would rather have narrower tiles than flatter ones.
  static constexpr int shared_bytes = 42 * 1024;
  /// Summing this many taps across takes about as long as making one more part of a tile.
  static constexpr int taps_worth_a_part = 128;

  /// A `bare` filter has no steps round it, and needs so few registers that a multiprocessor holds four blocks. One
  /// that decodes its source gains more from a fourth block than it loses by spilling.
  static constexpr int registers(int sum_bytes, bool segmented, bool bare) {
    return segmented || sum_bytes > 40 ? 128 : sum_bytes > 36 || !bare ? 80 : 64;
  }

  /// Four bytes a pixel are summed two at a time, and gain from a fourth block whatever steps they have.
  static constexpr int registers_for_halves = 64;

  /// The sides of a tile that the host tries.
  static constexpr int widths[] = {32, 28, 24, 20, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2};
  static constexpr int heights[] = {2, 4, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 56, 64};
  /// Once a width takes this many times the best so far, narrower ones are not tried.
  static constexpr double hopeless = 1.5;
};

/// The mixed resample engine runs this one and the wide one in one kernel, so they have one block size.
template <int Runs>
struct byte_resample : wide_resample {
  static constexpr int runs = Runs;
  static constexpr int most_registers = 64;
  static constexpr int most_rows = 112;
};

/// How many columns a thread walks where all images have one ratio.
constexpr int byte_resample_runs(int channels, bool is_fused) { return channels <= 2 || is_fused ? 2 : 1; }

/// How many quads of taps it walks at the most. With more, the wide resample engine is faster.
constexpr int byte_resample_quads(int channels, bool ratios_vary) { return channels <= 2 || ratios_vary ? 3 : 2; }

/// A tile's columns and rows together, each of which gets a thread.
inline constexpr int most_down_first_lines = 128;

/// The mixed resample engine runs the `General` form, so that has its block size. A batch's images are often small.
template <bool General, bool Batched = false, int Channels = 1>
struct down_first : defaults {
  static constexpr int threads = General || (!Batched && Channels == 1) ? wide_resample::threads : 128;
  static constexpr int runs = General || (Batched && Channels == 1) ? 1 : 2;
  static constexpr int length = 1;
  static constexpr int shortest = 8;
  static constexpr int tallest = General ? 64 : 32;
  static constexpr int band_bytes = (General ? 28 : Batched ? 16 : 32) * 1024;
  static constexpr double waves = 1.5;  ///< For `fit_tile`. Its blocks are long, so they must be many to end together.
  static constexpr int least_band = 8;  ///< A tile gets smaller before its band gets fewer rows.
  /// How many result rows share their loads. The general form has no registers for that.
  static constexpr int group = !General && Channels <= 4 ? 2 : 1;
  static constexpr int registers(int pixel_bytes) {
    return General ? (pixel_bytes <= 4 ? 64 : 128) : pixel_bytes <= 4 ? 80 : 128;
  }
};

struct direct_resample : defaults {
  static constexpr int threads = 256;
  static constexpr int length = 1;
  static constexpr bool may_halve = true;
  static constexpr int height = 32;
  static constexpr int loads = 2;  ///< Rows in flight.
  static constexpr int most_quads = 4;

  /// Where a window's rows are longer than this, prefetching its tile only delays the loads.
  static constexpr int most_prefetched_bytes = 24;
};

}  // namespace gpuimg::detail::tuning
