// The last phase of every engine: pixels leave in whole, aligned accesses, whatever the destination's alignment.
#pragma once

#include <gpuimg/memory/word_access.cuh>

namespace gpuimg::detail {

/// What one thread makes of one row.
template <class P, class Shape>
using row_share = channels<pixel_run<P, Shape::length>, Shape::runs>;

/// A tile is made in passes. In each, `Shape::lanes` neighbouring threads share a row, and take turns along it to
/// make `Shape::runs` runs of `Shape::length` pixels.
template <class Shape>
struct tile_rows {
  static constexpr int width = Shape::lanes * Shape::runs * Shape::length;
  static constexpr int rows_at_once = Shape::threads / Shape::lanes;

  /// Where a thread's run starts, from the left of the tile.
  GPUIMG_DETAIL_INLINE static int column_of(unsigned thread, int run) {
    return (int(thread % Shape::lanes) + run * Shape::lanes) * Shape::length;
  }
};

/// A run that is one aligned access is stored at once. Otherwise the lanes lay their row out in shared memory and
/// take turns over its aligned vectors, because stores that leave gaps in a sector multiply the traffic to L2.
template <class Destination, class Shape>
struct tile_writer : tile_rows<Shape> {
  using tile_rows<Shape>::width;
  using tile_rows<Shape>::rows_at_once;
  using tile_rows<Shape>::column_of;
  using element = element_t<Destination>;
  static constexpr int multiple = 1;  ///< Of which a tile's sides must be, if another tile follows.
  static constexpr int element_bytes = sizeof(element);
  static constexpr int planes = plane_count<Destination>;
  static constexpr int lanes = Shape::lanes;
  static constexpr int length = Shape::length;
  static constexpr int run_bytes = length * element_bytes;
  static constexpr int row_bytes = width * element_bytes;
  static constexpr bool always_direct = run_bytes == alignof(element) && run_bytes <= vector_bytes;
  /// Whether tiles are narrower than `width` as a rule. The other engines are faster for not asking.
  static constexpr bool narrows = requires { Shape::narrows; };
  static_assert(32 % lanes == 0 && row_bytes % vector_bytes == 0, "a row is whole vectors within one warp");

  // The spare vector lets a misaligned load run past the last row.
  struct storage {
    alignas(vector_bytes) unsigned char rows[planes][(always_direct ? 0 : rows_at_once * row_bytes) + vector_bytes];
  };

  /// Stores `make(thread, y)`, a `row_share`, wherever it touches the destination. With `Walk`, a thread's rows
  /// follow each other; otherwise the rows of one pass do.
  template <bool Walk = false, class Block, class Make>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage& shared, const Destination& destination, rect tile,
                                         Make make) {
    const int columns = min(tile.width, destination.size().width - tile.x);
    const int bottom = min(tile.y + tile.height, destination.size().height);
    const int passes = int(divide_up<word>(tile.height, rows_at_once));
    const bool direct = always_direct || (natural_width(run_bytes) == run_bytes && columns % length == 0 &&
                                          is_aligned(destination, run_bytes));
    const bool whole_vectors =
        (narrows ? word(tile.x | columns) * sizeof(element) % vector_bytes == 0 : columns == width) &&
        is_aligned(destination, vector_bytes);
    GPUIMG_DETAIL_NO_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      const auto row_of = [&](unsigned thread) {
        return tile.y + (Walk ? int(thread / lanes) * passes + pass : int(thread / lanes) + pass * rows_at_once);
      };
      block.warp_phase([&](unsigned thread) {
        const int y = row_of(thread);
        if (y >= bottom) return;
        const auto made = make(thread, y);
        GPUIMG_DETAIL_UNROLL
        for (int p = 0; p < planes; ++p) {
          if (direct) {
            store_share(bytes_at(plane_of(destination, p), tile.x + column_of(thread, 0), y), made, p,
                        columns - column_of(thread, 0));
          } else {
            store_share(shared.rows[p] + thread / lanes * row_bytes + thread % lanes * run_bytes, made, p, width);
          }
        }
      });
      if (direct) continue;
      block.warp_phase([&](unsigned thread) {
        const int y = row_of(thread);
        if (y >= bottom) return;
        GPUIMG_DETAIL_UNROLL
        for (int p = 0; p < planes; ++p) {
          const unsigned char* from = shared.rows[p] + thread / lanes * row_bytes;
          if (whole_vectors) {
            copy_whole_row(from + thread % lanes * vector_bytes,
                           bytes_at(plane_of(destination, p), tile.x, y) + thread % lanes * vector_bytes,
                           int(thread % lanes), narrows ? columns * int(sizeof(element)) : row_bytes);
          } else {
            copy_any_row(from, bytes_at(plane_of(destination, p), tile.x, y), columns * int(sizeof(element)),
                         int(thread % lanes));
          }
        }
      });
    }
  }

 private:
  static constexpr int turn_bytes = lanes * vector_bytes;

  GPUIMG_DETAIL_INLINE static bool is_aligned(const Destination& destination, word bytes) {
    std::size_t bits = 0;
    GPUIMG_DETAIL_UNROLL
    for (int p = 0; p < planes; ++p)
      bits |= reinterpret_cast<std::uintptr_t>(plane_of(destination, p).data()) | plane_of(destination, p).pitch();
    return word(bits) % bytes == 0;
  }

  /// Stores one plane of those of a thread's runs that start less than `pixels` from its first.
  template <class Share>
  GPUIMG_DETAIL_INLINE static void store_share(unsigned char* to, const Share& share, [[maybe_unused]] int plane,
                                               int pixels) {
    GPUIMG_DETAIL_UNROLL
    for (int r = 0; r < Shape::runs; ++r) {
      if (r * lanes * length >= pixels) continue;
      if constexpr (planar_memory<Destination>) {
        const auto channel = make_run<element, length>([&](int i) { return detail::unpack(share[r][i])[plane]; });
        store_aligned<natural_width(run_bytes)>(to + r * lanes * run_bytes, channel);
      } else {
        store_aligned<natural_width(run_bytes)>(to + r * lanes * run_bytes, share[r]);
      }
    }
  }

  GPUIMG_DETAIL_INLINE static void copy_whole_row(const unsigned char* from, unsigned char* to, int lane, int bytes) {
    using vector = chunk<vector_bytes>;
    GPUIMG_DETAIL_UNROLL
    for (int at = 0; at < row_bytes; at += turn_bytes) {
      if (at + turn_bytes <= bytes || at + lane * vector_bytes < bytes) {
        *reinterpret_cast<vector*>(to + at) = *reinterpret_cast<const vector*>(from + at);
      }
    }
  }

  /// One lane's share of copying `bytes` to any address: aligned vectors, then the loose bytes on either side.
  GPUIMG_DETAIL_INLINE static void copy_any_row(const unsigned char* from, unsigned char* to, int bytes, int lane) {
    const int head = min(int(0 - word(reinterpret_cast<std::uintptr_t>(to))) & (vector_bytes - 1), bytes);
    const int body = (bytes - head) & -vector_bytes;
    GPUIMG_DETAIL_UNROLL
    for (int turn = 0; turn < row_bytes; turn += turn_bytes) {
      const int at = turn + lane * vector_bytes;
      if (at < body)
        store_aligned<vector_bytes>(to + head + at,
                                    load_shifted<unsigned char, vector_bytes, vector_bytes>(from + at, word(head)));
    }
    GPUIMG_DETAIL_UNROLL
    for (int turn = 0; turn < 2 * vector_bytes; turn += lanes) {
      if (turn >= bytes - body) break;
      const int loose = turn + lane;
      const int at = loose < head ? loose : loose + body;
      if (at < bytes) to[at] = from[at];
    }
  }
};

}  // namespace gpuimg::detail
