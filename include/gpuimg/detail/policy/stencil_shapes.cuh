// The shapes of the stencil engines' blocks. See shapes.cuh.
#pragma once

#include <gpuimg/detail/policy/shapes.cuh>

namespace gpuimg::detail::tuning {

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
  /// Whether a warp at the top or bottom edge has all its loads in flight together. That speeds up small images, but
  /// costs the other forms too many registers.
  static constexpr bool loads_edge_at_once = Side > 0 && !Fused;
  static constexpr int early_blocks = loads_edge_at_once ? 20 : 0;  ///< How many prefetch their tile.
  static constexpr bool narrows = true;
};

/// How many pixels of one channel make a vector of packets.
template <class Packet>
inline constexpr int plane_vector = std::is_class_v<Packet> ? 8 : 16 / int(sizeof(Packet));

inline constexpr int most_tiled_planes = 4;
/// Up to this side no policy asks for another engine than the tiled one, so a call need not compile any.
inline constexpr int always_tiled_side = 9;

template <int Length, int Planes, int ChannelBytes>
struct tiled_stencil : defaults {
  static constexpr int threads = 128;
  static constexpr bool may_halve = ChannelBytes <= 2;
  static constexpr int most_side_in_half = 7;  ///< A larger window keeps all the threads busy.
  static constexpr int registers = Planes == 1 ? 56 : 80;
  static constexpr int length = Length;
  static constexpr int runs = Planes == 1 ? 2 : 1;
  static constexpr int lanes = 16;
  static constexpr int least_lanes = 2;
  static constexpr int height = Planes == 1 ? 32 : 24;
  static constexpr int tallest = 64;
  static constexpr int rows_down = 4;  ///< That a thread filters down at once.
};

struct matrix_stencil {
  static constexpr int threads = 256;
  static constexpr int registers(int channels) { return channels == 1 ? 64 : 80; }
  static constexpr int tallest = 512;
  static constexpr int early_blocks = 4;  ///< How many prefetch the first bands of their tile.
  static constexpr int prefetched_bands = 2;

  /// Whether a full band is written by code of its own, in which its height is a constant. Only RGB gains
  /// from that, and a fused kernel would take longer to compile.
  GPUIMG_HOST_DEVICE static constexpr bool knows_full_bands(int channels, bool is_fused) {
    return channels == 3 && !is_fused;
  }
};

struct sliding_extreme {
  static constexpr int threads = 256;
  static constexpr int largest_pixel = 16;
  static constexpr int runs = 64;  ///< Across a tile, unless that does not fit.
  static constexpr int height = 64;
};

struct column_filter {
  static constexpr int runs = 16;  ///< Of the columns that a tile reads, unless that does not fit.

  /// A tile's long side. Its outputs share the totals that make up the middle of their windows.
  static constexpr int longest(bool is_weighted, int taps) { return is_weighted ? 128 : taps > 1024 ? 512 : 256; }
};

}  // namespace gpuimg::detail::tuning
