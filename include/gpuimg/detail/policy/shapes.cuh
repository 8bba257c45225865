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
};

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
template <int PixelBytes>
struct map_with_table : defaults {
  static constexpr bool one_round = true;
  static constexpr int threads = 256;
  /// With shorter runs, filling the table would be most of a thread's work.
  static constexpr int length = max_of(map<PixelBytes>::length, PixelBytes <= 12 ? 4 : 1);
};

/// A warp makes a patch, not a line, so that its reads are neighbours at any angle.
template <int PixelBytes>
struct scattered_map : defaults {
  static constexpr bool one_round = true;
  static constexpr int threads = 128;
  static constexpr int lanes = PixelBytes <= 4 ? 8 : 16;
  static constexpr int length = PixelBytes <= 4 ? 4 : 1;
};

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
  if (work == window_work::curves) return area == 0 ? 1 : 4;
  return area == 0 ? 1 : area <= 9 || (area <= 25 && pixel_bytes <= 2) ? 16 : area <= 25 || pixel_bytes > 1 ? 4 : 8;
}

template <window_work Work, int InputBytes, int WidestBytes, int Area>
struct window : defaults {
  static constexpr int longest =
      min_of(longest_window_run(Work, InputBytes, Area), map<max_of(InputBytes, WidestBytes)>::length);
  static constexpr int length = longest * InputBytes % 4 == 0 ? longest : 1;  ///< A run in registers is whole words.
  static constexpr int lanes = length == 16 ? 16 : 32;
  static constexpr int threads = 128;
  static constexpr int height = length == 16 ? 16 : WidestBytes == 1 && InputBytes == 1 ? 28 : 12;
};

struct histogram_median : defaults {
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
  static constexpr int length = map<PixelBytes>::length;
  static constexpr int rows = clamp(int(std::bit_floor(64U / (length * PixelBytes))), 1, 8);  ///< That a thread reads.
};

/// Each block of a histogram adds to the same few counters in memory, so there should be few blocks.
inline constexpr int counting_threads = 512;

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
