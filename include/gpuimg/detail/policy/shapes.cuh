// The shapes of the engines' blocks, which are compiled into the kernels. They were measured on an H100, and all chips
// share them. Only those of `measure` can change a result.
//
// In every shape, `lanes` of a block's `threads` share a row, and each makes `runs` runs of `length` pixels in it.
#pragma once

#include <gpuimg/core/geometry.cuh>
#include <gpuimg/detail/sample/window_access.cuh>

namespace gpuimg::detail::tuning {

/// Larger pixels fill the registers, and are moved one to a thread.
inline constexpr int largest_pixel = 32;

/// What a block may use on every chip without asking.
inline constexpr int shared_bytes = 48 * 1024;

/// What every chip grants a block that asks, with room left for a job.
inline constexpr int pooled_bytes = 58 * 1024;

/// Shared memory reserved for a chain's lookup tables. It is what remains of 48 KB in the wide resample engine, which
/// uses the most.
inline constexpr int table_bytes = 1280;

/// Shared memory that CUDA itself takes from each block, and a little for alignment.
inline constexpr int reserved_bytes = 1024 + 256;

/// The register limit of a kernel that calls another sampling step for each pixel, and must keep its state meanwhile.
inline constexpr int nested_registers = 168;

// Counts of early and last blocks are for each multiprocessor, so they scale with the GPU.

/// How many of a kernel's last blocks let the next kernel start early. Not all do: each signal costs about 0.6 ns.
inline constexpr int last_blocks = 16;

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
  /// Whether a thread usually makes only one row, so that the sink need not keep addresses in registers.
  static constexpr bool one_round = false;
  /// Whether a tile is usually narrower than its lanes reach. The sink is faster if it need not allow for that.
  static constexpr bool narrows = false;
  static constexpr bool adapts = false;  ///< See `adapting`.
  /// Whether, where it adapts, a tiny image gets half the threads. What each warp does once costs it the most.
  static constexpr bool may_halve = false;
};

/// `Shape`, but if `Adapts` the host may give a row fewer lanes, so that a narrow image leaves few of them idle.
template <class Shape, bool Adapts>
struct adapting : Shape {
  static constexpr bool adapts = Adapts;
};

/// How many runs of so many bytes a thread of the tile loader has in flight.
constexpr int loads_in_flight(int run_bytes) { return clamp(96 / run_bytes, 2, 4); }

GPUIMG_HOST_DEVICE constexpr int interior_loads_in_flight(int run_bytes) { return clamp(96 / run_bytes, 2, 6); }

/// How many pixels it loads at once, where an engine does not mind.
GPUIMG_HOST_DEVICE constexpr int load_length(int pixel_bytes) {
  const int most_bytes = (pixel_bytes & (pixel_bytes - 1)) == 0 ? 16 : 32;
  int length = 1;
  while (2 * length * pixel_bytes <= most_bytes) length *= 2;
  return length;
}

template <bool OnHost>
struct plain {
  static constexpr int threads = OnHost ? 1 : 128;
  static constexpr int lanes = OnHost ? 1 : 32;
  static constexpr int width = OnHost ? 4096 : lanes;
  static constexpr int height = OnHost ? 8 : threads / lanes;
};

template <int PixelBytes>
struct map : defaults {
  static constexpr bool one_round = true;
  static constexpr int threads = 64;
  static constexpr int length = clamp(int(std::bit_floor(32U / PixelBytes)), 1, 16);  ///< Up to 32 bytes.
};

/// A longer run fills a vector in each plane.
template <int PixelBytes, int ChannelBytes>
struct map_to_planes : map<PixelBytes> {
  static constexpr int length =
      max_of(map<PixelBytes>::length, min_of(min_of(16 / ChannelBytes, 8), int(std::bit_floor(64U / PixelBytes))));
};

/// How many of the first blocks of the map engine prefetch their tile.
inline constexpr int early_map_blocks = 16;

/// A block that must first find its image in a list makes several rows a thread, and waits for each in turn. Longer
/// runs make those waits fewer, and half as many lanes leave fewer idle in a narrow image.
template <int PixelBytes>
struct map_of_list : map<PixelBytes> {
  static constexpr int length = PixelBytes == 3 ? 16 : map<PixelBytes>::length;
  static constexpr int lanes = PixelBytes <= 3 ? 16 : 32;
};

constexpr int listed_rows(int run_bytes) { return run_bytes > 32 ? 4 : 8; }

/// For a source that decodes a pixel from the samples round it. A longer run shares more of those samples.
template <int PixelBytes>
struct map_of_windows : map<PixelBytes> {
  static constexpr int length = min_of(2 * map<PixelBytes>::length, 16);
  /// The rare paths spill at this limit. The common one fits, and needs the occupancy to hide its loads.
  static constexpr int registers = PixelBytes == 3 ? 40 : 0;
};

/// A block that first fills a table has a thread for each entry.
template <int PixelBytes, int ResultBytes>
struct map_with_table : defaults {
  static constexpr bool one_round = true;
  static constexpr int threads = 256;
  /// With shorter runs, filling the table would be most of a thread's work.
  static constexpr int least_length = PixelBytes <= 16 && ResultBytes <= 4 ? 8 : PixelBytes <= 12 ? 4 : 1;
  static constexpr int length = max_of(map<PixelBytes>::length, least_length);
};

/// A warp makes a patch, not a line, so that its reads are neighbours at any angle.
template <int PixelBytes>
struct scattered_map : defaults {
  static constexpr bool one_round = true;
  static constexpr int threads = 128;
  static constexpr int lanes = PixelBytes <= 4 ? 8 : 16;
  static constexpr int length = PixelBytes <= 4 ? 4 : 1;
};

/// The pixels of a patch differ less than those of a line, so a warp's loads from a table share more cache lines.
/// Wide pixels gain from it too, so all take the patch of the narrowest.
using map_of_gathers = scattered_map<1>;

/// A user's struct is inlined once for each pixel of a run. It can be of any length, and nvcc's time grows faster than
/// the code does, so its runs are short.
template <int PixelBytes>
struct map_of_user : defaults {
  static constexpr int threads = 128;
  static constexpr int length = min_of(map<PixelBytes>::length, 4);
  static constexpr int rows = 2;  ///< That a thread makes.
};

/// `Area` is how many pixels the window has, or 0 if the compiler does not know. The work is inlined once for each
/// pixel of a run, so a large window gets short runs.
constexpr int longest_window_run(window_work work, int pixel_bytes, int area) {
  if (work == window_work::unknown) return area <= 9 ? 8 : area <= 25 ? 4 : 1;
  if (work == window_work::sums) return area == 0 ? 4 : 8;
  if (work == window_work::curves) return area == 0 && pixel_bytes == 1 ? 8 : 4;
  return area == 0                                            ? 1
         : area <= 9 || (area <= 25 && pixel_bytes <= 2)      ? 16
         : (area <= 25 ? pixel_bytes <= 4 : pixel_bytes == 1) ? 8
                                                              : 4;
}

template <window_work Work, int InputBytes, int WidestBytes, int Area>
struct window : defaults {
  static constexpr int longest =
      min_of(longest_window_run(Work, InputBytes, Area), map<max_of(InputBytes, WidestBytes)>::length);
  static constexpr int length = longest * InputBytes % 4 == 0 ? longest : 1;  ///< A run in registers is whole words.
  static constexpr int lanes = length >= 4 ? 16 : 32;
  static constexpr int threads = 128;
  static constexpr bool may_halve = InputBytes <= 3 && Work != window_work::curves;
  static constexpr int height = max_of(InputBytes, WidestBytes) > 4 ? 16 : 32;
};

/// How many of the first blocks of an engine that stages a tile prefetch it.
inline constexpr int early_tile_blocks = 12;

struct bit_plane_median : defaults {
  static constexpr int registers = 80;
  static constexpr int threads = 256;
  static constexpr int lanes = 8;
  static constexpr int length = 4;
};

struct histogram_median : defaults {
  static constexpr int threads = 64;  ///< One for each column of a tile.
  static constexpr int lanes = 16;
  static constexpr int length = 4;
  static constexpr int height = 32;
};

/// Its numbers set the order in which floats are summed.
template <int PixelBytes>
struct measure {
  static constexpr int threads = 256;
  static constexpr int length = map<PixelBytes>::length;
  /// How many runs a thread has in flight: about 64 bytes.
  static constexpr int loads = clamp(int(std::bit_floor(96U / (length * PixelBytes))), 1, PixelBytes == 3 ? 2 : 4);
  /// How many it takes of a full tile. With under 16 pixels, joining the threads' results would take longest.
  static constexpr int runs = max_of(loads, min_of(16 / length, 8));
  static constexpr int width = 16 * length * (runs > 4 ? 2 : 1);
  static constexpr int height = threads * runs * length / width;
};

/// For counting values into bins.
struct counting {
  /// Room for the copies of a few counters, in words.
  static constexpr int copies_room = 8192;
  /// Room for many counters. A GPU that has less takes more slices.
  static constexpr int most_room = 49152;
  /// Past so many slices, each of which reads every pixel, atomic additions to memory are faster.
  static constexpr int most_slices = 16;
  /// How many blocks a multiprocessor gets of a large image, if it can hold them.
  static constexpr int blocks = 2;
  static constexpr int threads = 512;
  static constexpr int batch_threads = 256;  ///< Its images are often small.
  static constexpr int tile_threads = 128;   ///< For the tiles of `clahe`, which are many.
};

/// How many of the first blocks of a pass prefetch their tile, while the kernel before ends.
inline constexpr int early_pass_blocks = 4;

/// For a tile that is complete in shared memory, and only has to pass through the later steps.
template <int WidestBytes>
struct finished : defaults {
  static constexpr int threads = 256;
  static constexpr int lanes = 16;
  static constexpr int length = WidestBytes == 3 ? 8 : clamp(int(std::bit_floor(16U / WidestBytes)), 1, 16);
  static constexpr bool narrows = true;
};

struct painter {
  static constexpr int threads = 128;
  static constexpr int registers = 64;
  static constexpr extent tile{64, 32};
  static constexpr extent patch{8, 8};  ///< Half a warp's, at 2×2 pixels a thread.
};

/// How many of the first blocks of the frame planes engine count as early.
inline constexpr int early_plane_blocks = 16;

struct fused {
  static constexpr int threads = 256;
  static constexpr extent step{16, 4};  ///< A tile's sides are multiples of these.
  static constexpr extent largest{768, 128};

  GPUIMG_HOST_DEVICE static constexpr int registers(int pixel_bytes, bool varies, bool has_stencil) {
    return pixel_bytes > 4 || varies || (pixel_bytes > 2 && has_stencil) ? 128 : 80;
  }
};

}  // namespace gpuimg::detail::tuning
