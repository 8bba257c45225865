// The shapes of the engines' work, measured on an H100. Only those of `measure` can change a result.
//
// In every shape, `lanes` of a block's `threads` share a row, and each makes `runs` runs of `length` pixels in it.
#pragma once

#include <gpuimg/core/geometry.cuh>
#include <gpuimg/sample/window_access.cuh>

namespace gpuimg::detail::tuning {

/// Larger pixels fill the registers, and are moved one to a thread.
inline constexpr int largest_pixel = 32;

/// What a block may use on every chip without asking.
inline constexpr int shared_bytes = 48 * 1024;

/// What the Separable engine, which has the most, leaves of that for a chain's tables, beside a batch's job.
inline constexpr int table_bytes = 1280;

/// What CUDA keeps of each block's shared memory, and a little for alignment.
inline constexpr int reserved_bytes = 1024 + 256;

struct chip {
  int multiprocessors;
  int shared_bytes;  ///< Of each.
  int generation;    ///< The first number of its compute capability.
};

/// Stands in where there is no GPU to ask.
inline constexpr chip usual_chip{2, 164 * 1024, 8};

/// For a kernel that calls another sampling step for each pixel, and has much to hold across the call.
inline constexpr int nested_registers = 168;

/// How many of a kernel's last blocks let the next kernel start early. Not all do: each signal costs about 0.6 ns.
inline constexpr int last_blocks = 2048;

/// The time of a tile that does not fit.
inline constexpr double never = 1e300;

/// How many blocks a multiprocessor holds at that many registers a thread. ptxas warns of a launch bound that asks for
/// more threads or blocks than the chip has room for.
GPUIMG_HOST_DEVICE constexpr int blocks_for(int registers, int threads) {
#ifdef __CUDA_ARCH__
  constexpr int chip = __CUDA_ARCH__;
#else
  constexpr int chip = 900;
#endif
  constexpr int most_threads = chip < 800 ? 1024 : 1536;
  constexpr int most_blocks = chip == 800 || chip == 900 ? 32 : chip < 890 ? 16 : 24;
  return registers == 0 ? 0 : min_of(min_of(65536 / registers, most_threads) / threads, most_blocks);
}

/// What a shape has unless it says otherwise.
struct defaults {
  static constexpr int lanes = 32;
  static constexpr int runs = 1;
  /// A thread makes one row as a rule, so nothing is worth holding in a register for the next.
  static constexpr bool one_pass = false;
  /// Tiles are narrower than their lanes as a rule. The sink is faster where it need not allow for that.
  static constexpr bool narrows = false;
};

template <bool OnHost>
struct plain {
  static constexpr int threads = OnHost ? 1 : 128;
  static constexpr int lanes = OnHost ? 1 : 32;
  static constexpr int width = OnHost ? 4096 : lanes;
  static constexpr int height = OnHost ? 8 : threads / lanes;
};

template <int PixelBytes>
struct run : defaults {
  static constexpr bool one_pass = true;
  static constexpr int threads = 64;
  static constexpr int length = clamp(int(std::bit_floor(32U / PixelBytes)), 1, 16);  ///< Up to 32 bytes.
};

/// A block that must first find its image in a list makes several rows a thread, and waits for each in turn. Longer
/// runs make those waits fewer, and half as many lanes leave fewer idle in a narrow image.
template <int PixelBytes>
struct listed : run<PixelBytes> {
  static constexpr int length = PixelBytes == 3 ? 16 : run<PixelBytes>::length;
  static constexpr int lanes = PixelBytes <= 3 ? 16 : 32;
};

constexpr int listed_rows(int run_bytes) { return run_bytes > 32 ? 4 : 8; }

/// Where a run is decoded from a larger window, longer runs share more of it.
template <int PixelBytes>
struct windowed : run<PixelBytes> {
  static constexpr int length = min_of(2 * run<PixelBytes>::length, 16);
  /// The paths for edges and levels would take more. The usual one fits, and needs the threads to hide its loads.
  static constexpr int registers = PixelBytes == 3 ? 40 : 0;
};

/// A block that first fills a table has a thread for each entry.
template <int PixelBytes>
struct tabled : defaults {
  static constexpr bool one_pass = true;
  static constexpr int threads = 256;
  /// With shorter runs, filling the table would be most of a thread's work.
  static constexpr int length = max_of(run<PixelBytes>::length, PixelBytes <= 12 ? 4 : 1);
};

/// A warp makes a patch, not a line, so that its reads are neighbours at any angle.
template <int PixelBytes>
struct scattered : defaults {
  static constexpr bool one_pass = true;
  static constexpr int threads = 128;
  static constexpr int lanes = PixelBytes <= 4 ? 8 : 16;
  static constexpr int length = PixelBytes <= 4 ? 4 : 1;
};

/// A user's struct is inlined once for each pixel of a run. It can be of any length, and nvcc's time grows faster than
/// the code does, so its runs are short.
template <int PixelBytes>
struct user : defaults {
  static constexpr int threads = 128;
  static constexpr int length = min_of(run<PixelBytes>::length, 4);
  static constexpr int rows = 2;  ///< That a thread makes.
};

/// `Area` is how many pixels the window has, or 0 if the compiler does not know. The work is inlined once for each
/// pixel of a run, so a large window gets short runs.
constexpr int longest_window_run(window_work work, int pixel_bytes, int area) {
  if (work == window_work::unknown) return area <= 9 ? 8 : area <= 25 ? 4 : 1;
  if (work == window_work::sums) return area == 0 ? 4 : 8;
  if (work == window_work::curves) return area == 0 ? 1 : 4;
  return area == 0 ? 1 : area <= 9 || (area <= 25 && pixel_bytes <= 2) ? 16 : area <= 25 || pixel_bytes > 1 ? 4 : 8;
}

template <window_work Work, int InputBytes, int WidestBytes, int Area>
struct window : defaults {
  static constexpr int longest =
      min_of(longest_window_run(Work, InputBytes, Area), run<max_of(InputBytes, WidestBytes)>::length);
  static constexpr int length = longest * InputBytes % 4 == 0 ? longest : 1;  ///< A run in registers is whole words.
  static constexpr int lanes = length == 16 ? 16 : 32;
  static constexpr int threads = 128;
  static constexpr int height = length == 16 ? 16 : WidestBytes == 1 && InputBytes == 1 ? 28 : 12;
};

struct rank : defaults {
  static constexpr int threads = 64;  ///< One for each column of a tile.
  static constexpr int lanes = 16;
  static constexpr int length = 4;
  static constexpr int height = 32;
};

/// A tile has about 16 KB. Its shape sets the order in which floats are summed.
template <int PixelBytes>
struct measure {
  static constexpr int threads = 256;
  static constexpr int lanes = 16;
  static constexpr int length = run<PixelBytes>::length;
  static constexpr int rows = clamp(int(std::bit_floor(64U / (length * PixelBytes))), 1, 8);  ///< That a thread reads.
};

/// Each block of a histogram adds to the same few counters in memory, so there should be few blocks.
inline constexpr int counting_threads = 512;

/// How many of the first blocks of a pass prefetch their tile, while the kernel before ends.
inline constexpr int early_pass_blocks = 512;

/// How many tiles a measure needs to fill the GPU.
inline constexpr int least_fused_measures = emulates_gpu ? 2 : 256;

/// Whether there are enough pixels to fill the GPU with threads that each make several rows. Under test, small images
/// reach both answers.
constexpr bool has_many_pixels(extent size, int images) {
  return double(size.width) * size.height * images > (emulates_gpu ? 200 : 1 << 19);
}

/// A short filter counts as growing while a destination row moves on by less than a row or so of the source.
constexpr bool is_growing(int taps, double step, extent size, int images) {
  return step < (taps == 1 ? 1 : 1.2) && has_many_pixels(size, images);
}

/// Pillow's filters of bytes gain from the growing form's many columns even where they shrink a little.
constexpr bool is_growing_bytes(int channels, double step, extent size, int images) {
  return (channels == 1 || step < 1.35) && has_many_pixels(size, images);
}

/// The most that a filter of two taps over single bytes may shrink, for a run of four to lie in eight source pixels.
inline constexpr double most_step_with_shared_loads = 5.0 / 3;

/// Past this ratio a walk has so many loads in flight that prefetching only costs.
inline constexpr double most_prefetched_step = 2.25;

/// How many rows a shrinking thread makes, so that it reads about as much at any ratio: 1, or an even number.
constexpr int shrinking_rows(int most, int pixel_bytes, double step, extent size, int images) {
  // From a halving on, a second row of wide pixels costs more than it saves.
  if (most == 2 && pixel_bytes > 2 && step >= 2) return 1;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive
  return has_many_pixels(size, images) ? clamp(int(most * 1.5 / max_of(step, 1.5) + 0.5) / 2 * 2, 1, most) : 1;
}

struct walk_shape {
  int runs;
  int length;
  int rows;  ///< That a thread makes.
  int registers;
  int lines_ahead;  ///< Which line of tiles a block prefetches for: 0 is its own, and -1 none.
};

// With runs of one pixel the lanes' loads coalesce, and each run is stored directly at any alignment. Three-byte pixels
// cannot be stored that way and pass through shared memory, where longer runs let them be written as whole words.
constexpr walk_shape walk_shape_for(int pixel_bytes, int sum_bytes, int taps, bool growing) {
  if (taps == 8 && growing && pixel_bytes == 3) return {1, 4, 32, 128, 0};
  if (taps == 8) return {pixel_bytes <= 4 ? 2 : 1, 1, growing ? 32 : 8, 0, 0};
  if (taps == 4) {
    if (pixel_bytes > 4) return {1, 1, growing ? 8 : 4, 0, growing ? 0 : 16};
    if (pixel_bytes == 4 && sum_bytes == 4) return growing ? walk_shape{4, 1, 12, 80, 0} : walk_shape{4, 1, 2, 72, 12};
    if (pixel_bytes == 4) return growing ? walk_shape{2, 1, 16, 80, 0} : walk_shape{2, 1, 4, 80, 16};
    if (!growing) return {2, 1, 6, 64, 0};
    return pixel_bytes == 3 ? walk_shape{1, 4, 16, 96, 0} : walk_shape{4, 1, 8, 96, 0};
  }
  if (pixel_bytes > 4) return {2, 1, growing ? 8 : 2, 0, growing ? 0 : -1};
  if (pixel_bytes == 3) return growing ? walk_shape{1, 4, 8, 0, 0} : walk_shape{2, 2, 2, 64, -1};
  if (pixel_bytes == 1) return {8, 1, !growing ? 2 : taps == 1 ? 4 : 8, 64, 0};
  if (pixel_bytes == 2 && !growing) return {4, 1, 2, 48, 12};
  return {4, 1, growing ? 8 : 2, 0, growing ? 0 : -1};
}

/// For a filter that `keeps_quads`. Its weights take long to work out, and two sets of them take more registers.
constexpr walk_shape walk_shape_for_quads(int sum_bytes, bool growing) {
  if (sum_bytes > 4) return {1, 1, 12, 0, 0};
  return growing ? walk_shape{4, 1, 16, 96, 0} : walk_shape{2, 1, 6, 64, 0};
}

/// What else a walk does.
struct walk_chain {
  bool planar;   ///< It stores a channel of a run at a time, so it wants longer runs.
  bool decodes;  ///< Its source is a video frame or a texture, so a pixel takes more registers.
  bool varies;   ///< A block starts with more to work out, so it makes more rows.
  bool heavy;    ///< It has steps that may need many registers.
  bool batched;  ///< A block must find its image, which counts where pixels are single bytes.
  bool keeps_quads;
  bool shares_loads;
  bool fused;   ///< Its tiles are as tall as suits the fused kernel.
  bool nested;  ///< It calls another sampling step for each tap, so it needs many threads and little code.
};

template <int PixelBytes, int SumBytes, int Taps, bool Growing, walk_chain Chain>
struct walk : defaults {
  static constexpr bool short_walk = Taps <= 2 && !Growing;
  static constexpr bool to_planes = short_walk && Chain.planar && PixelBytes == 3;
  static constexpr walk_shape chosen =
      Chain.nested         ? walk_shape{1, 1, Growing ? 8 : 2, 0, -1}
      : to_planes          ? walk_shape{1, 4, 2, Chain.decodes ? 64 : 72, -1}
      : Chain.shares_loads ? walk_shape{2, 4, 4, 72, 0}
      : Chain.keeps_quads  ? walk_shape_for_quads(SumBytes, Growing)
                           : walk_shape_for(max_of(PixelBytes, Chain.decodes ? 2 : 1), SumBytes, Taps, Growing);
  static constexpr bool needs_room = Chain.heavy || Chain.varies || (Chain.decodes && !to_planes);
  static constexpr int threads = 128;
  static constexpr int runs = chosen.runs;
  static constexpr int length = chosen.length;
  static constexpr int rows = Chain.fused ? max_of(chosen.rows, 16)
                              : short_walk && (Chain.varies || (Chain.batched && PixelBytes == 1)) ? 2 * chosen.rows
                                                                                                   : chosen.rows;
  static constexpr int registers = chosen.registers + (chosen.registers > 0 && needs_room ? 32 : 0);
  static constexpr int lines_ahead = Chain.fused ? min_of(chosen.lines_ahead, 0) : chosen.lines_ahead;
  /// Whether the registers hold all of a row's taps at once.
  static constexpr bool loads_all_taps = Taps == 4 && !Growing && runs * length * PixelBytes <= 8;
  /// Whether a register is to spare for the address of the rows' weights.
  static constexpr bool keeps_address = Growing && !Chain.shares_loads;
  static constexpr int early_blocks = Chain.planar ? 0 : 256;  ///< How many prefetch their own tile in any case.
  static constexpr bool fixed_rows = (Growing || Taps == 8 || Chain.varies || Chain.decodes) && !Chain.fused;
  static constexpr bool warms = (Growing || Taps == 8) && Taps > 2 && PixelBytes % 4 == 0;
};

struct separable : defaults {
  static constexpr int threads = 256;
  static constexpr int length = 1;
  static constexpr int warps = threads / lanes;
  static constexpr int narrowest = 2;
  static constexpr int tallest = 64;
  static constexpr int least_fused_rows = 16;  ///< A fused kernel would rather have narrower tiles than flatter ones.
  static constexpr int shared_bytes = 42 * 1024;
  /// About two for each multiprocessor.
  static constexpr int enough_tiles = 256;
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

  /// How long a multiprocessor takes over its `tiles`, if it holds `blocks` at once. Each makes its `rows` from `bands`
  /// that are `quads` wide. The numbers are fitted to the times of 36 resizes at about a hundred tile sizes each.
  static double time(int quads, int bands, int rows, double tiles, int blocks) {
    const int one_tile = 28 + bands * (6 + quads) + 12 * divide_up(rows, warps);
    return one_tile * (4 * tiles + std::ceil(tiles) + 15 * std::ceil(tiles / blocks));
  }
};

/// It shares its kernel with the Separable engine, and so its shape.
template <int Runs>
struct byte_walk : separable {
  static constexpr int runs = Runs;
  static constexpr int most_registers = 64;
  static constexpr int most_rows = 112;
  static constexpr int enough_walks = emulates_gpu ? 4 : Runs == 1 ? 3000 : 500;

  /// Tall tiles spend less on their start, if there are enough of them to fill the GPU.
  static constexpr int rows_for(extent size, int images) {
    const int wanted = int(min_of(enough_walks / (double(divide_up(size.width, lanes * runs)) * images), 1e6)) + 1;
    const int in_a_column = max_of(wanted, divide_up(size.height, most_rows));
    return max_of(round_up(divide_up(size.height, in_a_column), 2 * warps), 32);
  }
};

/// How many columns a thread walks where all images have one ratio.
constexpr int byte_walk_runs(int channels, bool is_fused) { return channels <= 2 || is_fused ? 2 : 1; }

/// How many quads of taps it walks at the most. With more, the Separable engine is faster.
constexpr int byte_walk_quads(int channels, bool ratios_vary) { return channels <= 2 || ratios_vary ? 3 : 2; }

struct bin : defaults {
  static constexpr int threads = 256;
  static constexpr int length = 1;
  static constexpr int height = 8;
  static constexpr int loads = 2;  ///< Rows in flight.
  static constexpr int most_quads = 4;

  /// Where a window's rows are longer than this, prefetching its tile only delays the loads.
  static constexpr int most_prefetched_bytes = 24;

  /// Outside this range the Separable engine is faster.
  static constexpr bool suits(int channels, int taps, double step) {
    return taps <= 4 * most_quads && (channels > 2 || step > 4);
  }
};

/// `SumBytes` is what one pixel's sums take, and `Paired` says that two 8-bit values share a word. A `Fused` stencil is
/// bound by arithmetic and not by memory.
template <int SumBytes, bool Paired, int Side, bool Fused>
struct stencil : defaults {
  static constexpr bool grey = SumBytes <= 2;
  static constexpr bool tall = Side > 0 && !grey && SumBytes <= 8;
  static constexpr int threads = grey && Side > 0 ? 64 : 128;
  static constexpr int group = Paired ? 8 : 4;  ///< Taps whose sums are whole vectors.
  /// With four bytes a pixel, the lanes' runs of eight would meet each bank four times.
  static constexpr int length = SumBytes <= (Paired ? 2 : 4) ? 2 * group : Paired && SumBytes == 8 ? 4 : group;
  static constexpr int rows = tall || (grey && Side > 0 && Fused) ? 4 : SumBytes <= 16 ? 2 : 1;  ///< That a warp makes.
  static constexpr int loads = Side > 0 ? Side + rows - 1 : grey ? 4 : 2;                        ///< Rows in flight.
  static constexpr int grain = Paired ? 8 : 16;
  static constexpr int registers = tall ? 96 : 0;
  /// The other forms lose more by the registers, and by starting early, than they gain on small images.
  static constexpr bool loads_edge_at_once = Side > 0 && !Fused;
  static constexpr int early_blocks = loads_edge_at_once ? 2560 : 0;  ///< How many prefetch their tile.
  static constexpr bool narrows = true;
};

/// `SumBytes` is what one pixel's sums take.
template <int SumBytes>
struct spread : defaults {
  static constexpr bool one_pass = true;
  static constexpr int threads = 256;
  static constexpr int length = 1;
  static constexpr int loads = 2;                          ///< That a thread has in flight.
  static constexpr int longest = SumBytes <= 8 ? 31 : 15;  ///< Of a stencil's sides.

  /// With taller tiles than this, the engines that share work are faster.
  static constexpr int tallest(int taps) { return min_of(128 / taps / 2 * 2, 12); }

  /// The shortest tile of which a multiprocessor gets at most three or four, or 0 if that is too tall. Under test,
  /// small images reach every answer.
  static constexpr int height_for(extent size, int images, int taps, chip gpu) {
    const double columns = double(divide_up(size.width, lanes)) * images;
    const double most_tiles = !emulates_gpu ? 3.5 * gpu.multiprocessors : size.width % 4 == 1 ? 8 : 0;
    for (int height = 4; height <= tallest(taps); height += 2) {
      if (columns * divide_up(size.height, height) <= most_tiles) return height;
    }
    return 0;
  }
};

/// From so many pixels on, small stencils in a row are faster fused than one by one.
inline constexpr double least_fused_pixels = emulates_gpu ? 200 : 4e6;

/// From so many taps on, of both sides together, a weighted stencil over floats is faster as two launches.
inline constexpr int least_taps_in_passes = 58;

/// For a tile that is complete in shared memory, and only has to pass through the later steps.
template <int WidestBytes>
struct finished : defaults {
  static constexpr int threads = 256;
  static constexpr int lanes = 16;
  static constexpr int length = WidestBytes == 3 ? 8 : clamp(int(std::bit_floor(16U / WidestBytes)), 1, 16);
  static constexpr bool narrows = true;
};

struct band {
  static constexpr int threads = 256;
  static constexpr int registers(int channels) { return channels == 1 ? 64 : 80; }
  static constexpr int least_taps = 18;  ///< Of both sides together. Fewer are the Stencil engine's.
  static constexpr int tallest = 512;
  static constexpr int early_blocks = 512;  ///< How many prefetch the first bands of their tile.
  static constexpr int prefetched_bands = 2;

  /// Whether a full band is written by code of its own, in which its height is a constant. Only RGB gains
  /// from that, and a fused kernel would take longer to compile.
  GPUIMG_HOST_DEVICE static constexpr bool knows_full_bands(int channels, bool is_fused) {
    return channels == 3 && !is_fused;
  }
};

struct slide {
  static constexpr int threads = 256;
  static constexpr int largest_pixel = 16;
  static constexpr int runs = 64;  ///< Across a tile, unless that does not fit.
  static constexpr int height = 64;
  static constexpr int shared_bytes = 58 * 1024;  ///< Every chip grants this much, and room for a job.
};

struct column {
  static constexpr int runs = 16;  ///< Of the columns that a tile reads, unless that does not fit.

  /// A tile's long side. Its outputs share the totals that make up the middle of their windows.
  static constexpr int longest(bool is_weighted, int taps) { return is_weighted ? 128 : taps > 1024 ? 512 : 256; }
};

/// `Turns` is for steps whose footprint is a turned tile.
template <int PixelBytes, bool Turns>
struct tile : defaults {
  static constexpr bool fits_a_word = PixelBytes <= 4;
  static constexpr int threads = fits_a_word && !Turns ? 256 : 128;
  static constexpr int registers = !Turns ? 0 : PixelBytes == 3 ? 64 : PixelBytes == 4 ? 48 : 0;
  /// How many prefetch their footprint.
  static constexpr int early_blocks = PixelBytes <= 3 ? 6144 : 8192 / PixelBytes;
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
struct turn {
  static constexpr int width = 256 / PixelBytes;
  static constexpr int height = 32;
  static constexpr int squares = 2 / PixelBytes;
  static constexpr int registers = 48;
  static constexpr int early_blocks = 2048;
};

/// `StagedBytes` is what a pixel takes in whole words.
template <int StagedBytes>
struct bent : defaults {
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

struct painter {
  static constexpr int threads = 128;
  static constexpr int registers = 64;
  static constexpr extent tile{64, 32};
  static constexpr extent patch{8, 8};  ///< Half a warp's, at 2×2 pixels a thread.
};

/// How many of the first blocks of the Plane engine count as early.
inline constexpr int early_plane_blocks = 2048;

struct fused {
  static constexpr int threads = 256;
  static constexpr extent step{16, 4};  ///< A tile's sides are multiples of these.
  static constexpr extent largest{768, 128};

  GPUIMG_HOST_DEVICE static constexpr int registers(int pixel_bytes, bool varies, bool has_stencil) {
    return pixel_bytes > 4 || varies || (pixel_bytes > 2 && has_stencil) ? 128 : 80;
  }

  /// What it costs the teams to work out the weights of a resize's tile, in bytes that they could have read or made.
  static constexpr double work_of_weights = 40000;

  /// How long a multiprocessor takes over its `tiles`, if it holds `blocks` at once. With few, it waits for memory.
  /// The numbers are fitted to the times of 25 chains at up to two hundred tile sizes each.
  static double time(double work, double tiles, int blocks) {
    const double waves = tiles / blocks;
    // If all blocks start at once, none can take over from a multiprocessor that has one more.
    const double most = waves <= 1 ? std::ceil(tiles) : tiles;
    return (work + 50000) * (most + 2 * std::ceil(waves) + 3);
  }
};

}  // namespace gpuimg::detail::tuning
