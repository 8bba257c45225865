// Where every engine ends: pixels leave in whole, aligned accesses, whatever the destination's alignment.
#pragma once

#include <gpuimg/detail/block/engine.cuh>
#include <gpuimg/memory/word_access.cuh>

namespace gpuimg::detail {

/// A tile is made in rounds. In each, `Shape::lanes` neighbouring threads share a row, and take turns along it to
/// make `Shape::runs` runs of `Shape::length` pixels.
template <class Shape>
struct tile_rows {
  static constexpr int length = Shape::length;
  static constexpr int width = Shape::lanes * Shape::runs * Shape::length;
  static constexpr int rows_at_once = Shape::threads / Shape::lanes;

  static constexpr int run_stride = Shape::lanes * Shape::length;  ///< From one of a thread's runs to the next.

  /// Where a thread's first run starts, from the left of the tile.
  GPUIMG_DETAIL_INLINE static int column_of(unsigned thread) { return int(thread % Shape::lanes) * Shape::length; }

  /// The share whose run `r` is `make(r, left)`, where the first has its `left` at `x`.
  template <class Make>
  GPUIMG_DETAIL_INLINE static auto share_at(int x, Make make) {
    channels<decltype(make(0, 0)), Shape::runs> share;
    GPUIMG_DETAIL_UNROLL
    for (int r = 0; r < Shape::runs; ++r) share[r] = make(r, x + r * run_stride);
    return share;
  }
};

/// Stores a tile in an image. A run that is one aligned access goes straight to memory. Otherwise the lanes first put
/// their row together in shared memory, and then store it as aligned vectors: stores that leave gaps in a sector would
/// multiply the traffic to L2.
template <class Destination, class Shape>
struct tile_sink : tile_rows<Shape> {
  using tile_rows<Shape>::length;
  using tile_rows<Shape>::width;
  using tile_rows<Shape>::rows_at_once;
  using tile_rows<Shape>::column_of;
  using element = element_t<Destination>;
  static constexpr int multiple = 1;  ///< A tile's sides must be a multiple of this.
  static constexpr int element_bytes = sizeof(element);
  static constexpr int planes = plane_count<Destination>;
  static constexpr int lanes = Shape::lanes;

  static constexpr int run_bytes = length * element_bytes;
  static constexpr int row_bytes = width * element_bytes;
  static constexpr bool always_direct = run_bytes == alignof(element) && run_bytes <= vector_bytes;
  static_assert(32 % lanes == 0 && row_bytes % vector_bytes == 0, "a row is whole vectors within one warp");

  struct storage {
    alignas(vector_bytes) unsigned char rows[planes][always_direct ? vector_bytes : rows_at_once * row_bytes];
  };

  /// Stores `make(thread, x, y)`, a thread's share of a row, wherever it touches the destination. With `Walk`, a
  /// thread's rows follow each other; otherwise the rows of one round do.
  template <bool Walk = false, class Block, class Make>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage& shared, const Destination& destination, rect tile,
                                         Make make) {
    const tile_job<Walk> job(shared, destination, tile, block.writable(destination.size()));
    if constexpr (always_direct && lanes == 32) {
      job.store_directly(block, make);
    } else {
      job.store_in_rounds(block, make);
    }
  }

 private:
  /// Up to four small elements a lane take fewer instructions than shifting them into words, if a turn fills a sector.
  static constexpr bool copies_by_elements =
      element_bytes <= 2 && element_bytes == alignof(element) && width <= 4 * lanes && lanes * element_bytes >= 32;

  /// Where a thread is in the tile.
  struct cursor {
    int x;
    int y;
    int pixels;                  ///< From `x` to the end of the tile's row.
    std::uintptr_t top[planes];  ///< Where the thread would store in row 0.
  };

  template <bool Walk>
  struct tile_job {
    static constexpr int stride = Walk ? 1 : rows_at_once;  ///< From one of a thread's rows to its next.

    storage& shared;
    const Destination& destination;
    const rect tile;
    const extent writable;
    const int columns = min_of(tile.width, writable.width - tile.x);
    const int bottom = min_of(tile.y + tile.height, writable.height);
    const int rounds = int(divide_up<word>(tile.height, rows_at_once));
    /// Whether runs go straight to memory.
    const bool direct = always_direct || (natural_width(run_bytes) == run_bytes && columns % length == 0 &&
                                          is_aligned(destination, run_bytes));
    /// If not, whether each row starts and ends on a vector's boundary.
    const bool whole_vectors =
        (Shape::narrows ? word(tile.x | columns) * sizeof(element) % vector_bytes == 0 : columns == width) &&
        is_aligned(destination, vector_bytes);

    GPUIMG_DETAIL_INLINE tile_job(storage& memory, const Destination& image, rect area, extent size)
        : shared(memory), destination(image), tile(area), writable(size) {}

    /// A warp has one row at a time, and needs no other warp.
    template <class Block, class Make>
    GPUIMG_DETAIL_INLINE void store_directly(Block block, Make& make) const {
      block.warp_phase([&](unsigned thread) {
        cursor at = start(thread);
        const int end = keep(Walk ? min_of(at.y + rounds, bottom) : bottom);
        GPUIMG_DETAIL_NO_UNROLL
        for (; at.y < end; at.y += stride) store_share(thread, at, make(thread, at.x, at.y));
      });
    }

    template <class Block, class Make>
    GPUIMG_DETAIL_INLINE void store_in_rounds(Block block, Make& make) const {
      typename Block::template per_thread<cursor> cursors;
      block.warp_phase([&](unsigned thread) { cursors[thread] = start(thread); });
      GPUIMG_DETAIL_NO_UNROLL
      for (int round = 0; round < rounds; ++round) {
        block.warp_phase([&](unsigned thread) {
          cursor& at = cursors[thread];
          if (at.y < bottom) store_share(thread, at, make(thread, at.x, at.y));
          if (direct) at.y += stride;
        });
        if (direct) continue;
        block.warp_phase([&](unsigned thread) {
          copy_row_out(thread, cursors[thread]);
          cursors[thread].y += stride;
        });
      }
    }

    /// Pins a value in a register, if a loop would otherwise work it out again for each row.
    template <class T>
    GPUIMG_DETAIL_INLINE static T keep(T value) {
      return Shape::one_round ? value : kept(value);
    }

    GPUIMG_DETAIL_INLINE cursor start(unsigned thread) const {
      cursor at{
          keep(tile.x + column_of(thread)),
          keep(tile.y + (lanes == 32 && !Shape::one_round ? same_in_warp(int(thread / lanes)) : int(thread / lanes)) *
                            (Walk ? rounds : 1)),
          keep(columns - column_of(thread)),
          {}};
      GPUIMG_DETAIL_UNROLL
      for (int p = 0; p < planes; ++p)
        at.top[p] = keep(reinterpret_cast<std::uintptr_t>(plane_of(destination, p).data()) +
                         word(direct ? at.x : tile.x) * sizeof(element));
      return at;
    }

    GPUIMG_DETAIL_INLINE unsigned char* address(const cursor& at, int p) const {
      return global_pointer<unsigned char>(multiply_add_wide(at.y, int(plane_of(destination, p).pitch()), at.top[p]));
    }

    /// To memory if `direct`, and else to the row in shared memory.
    template <class Share>
    GPUIMG_DETAIL_INLINE void store_share(unsigned thread, const cursor& at, const Share& made) const {
      GPUIMG_DETAIL_UNROLL
      for (int p = 0; p < planes; ++p) {
        if (Shape::runs > 2 && direct && columns == width) {
          keep_branch<0>();  // A full tile need not test each of its many runs.
          store_runs(address(at, p), made, p, width);
        } else if (direct) {
          store_runs(address(at, p), made, p, at.pixels);
        } else {
          store_runs(shared.rows[p] + thread / lanes * row_bytes + thread % lanes * run_bytes, made, p, width);
        }
      }
    }

    GPUIMG_DETAIL_INLINE void copy_row_out(unsigned thread, const cursor& at) const {
      GPUIMG_DETAIL_UNROLL
      for (int p = 0; p < planes; ++p) {
        if (at.y >= bottom) break;
        const unsigned char* const from = shared.rows[p] + thread / lanes * row_bytes;
        if (whole_vectors) {
          copy_whole_row(from, address(at, p), Shape::narrows ? columns * int(sizeof(element)) : row_bytes,
                         int(thread % lanes));
        } else if constexpr (copies_by_elements) {
          copy_elements(from, address(at, p), columns, int(thread % lanes));
        } else {
          copy_any_row(from, address(at, p), columns * int(sizeof(element)), int(thread % lanes));
        }
      }
    }
  };

  GPUIMG_DETAIL_INLINE static bool is_aligned(const Destination& destination, word bytes) {
    std::size_t bits = 0;
    GPUIMG_DETAIL_UNROLL
    for (int p = 0; p < planes; ++p)
      bits |= reinterpret_cast<std::uintptr_t>(plane_of(destination, p).data()) | plane_of(destination, p).pitch();
    return word(bits) % bytes == 0;
  }

  /// Stores one plane of those of a thread's runs that start less than `pixels` from its first.
  template <class Share>
  GPUIMG_DETAIL_INLINE static void store_runs(unsigned char* to, const Share& share, [[maybe_unused]] int plane,
                                              int pixels) {
    GPUIMG_DETAIL_UNROLL
    for (int r = 0; r < Shape::runs; ++r) {
      if (r * tile_rows<Shape>::run_stride >= pixels) continue;
      if constexpr (planar_memory<Destination>) {
        const auto channel = make_run<element, length>([&](int i) { return detail::unpack(share[r][i])[plane]; });
        store_aligned<natural_width(run_bytes)>(to + r * lanes * run_bytes, channel);
      } else {
        store_aligned<natural_width(run_bytes)>(to + r * lanes * run_bytes, share[r]);
      }
    }
  }

  GPUIMG_DETAIL_INLINE static void copy_whole_row(const unsigned char* from, unsigned char* to, int bytes, int lane) {
    using vector = chunk<vector_bytes>;
    GPUIMG_DETAIL_UNROLL
    for (int turn = 0; turn < row_bytes / vector_bytes; turn += lanes) {
      if ((turn + lanes) * vector_bytes <= bytes || (turn + lane) * vector_bytes < bytes)
        (reinterpret_cast<vector*>(to) + word(lane))[turn] = (reinterpret_cast<const vector*>(from) + lane)[turn];
    }
  }

  GPUIMG_DETAIL_INLINE static void copy_elements(const unsigned char* from, unsigned char* to, int count, int lane) {
    using piece = chunk<element_bytes>;
    GPUIMG_DETAIL_UNROLL
    for (int turn = 0; turn < width; turn += lanes) {
      if (lane < count - turn)
        (reinterpret_cast<piece*>(to) + word(lane))[turn] = (reinterpret_cast<const piece*>(from) + lane)[turn];
    }
  }

  /// One lane's share of copying `bytes` to any address: aligned units, then the loose bytes on either side. A short
  /// row goes in words, which take fewer instructions to shift than vectors.
  GPUIMG_DETAIL_INLINE static void copy_any_row(const unsigned char* from, unsigned char* to, int bytes, int lane) {
    constexpr int grain = min_of(int(alignof(element)), 4);
    constexpr int unit = row_bytes <= lanes * (grain == 4 ? vector_bytes : 8) ? 4 : vector_bytes;
    using part = typename chunk<grain>::part;
    const int head =
        unit == grain ? 0 : min_of(int(0 - word(reinterpret_cast<std::uintptr_t>(to))) & (unit - 1), bytes);
    const int body = (bytes - head) & -unit;
    unsigned char* const own = to + word(head + lane * unit);
    GPUIMG_DETAIL_UNROLL
    for (int turn = 0; turn < row_bytes; turn += lanes * unit) {
      const int at = turn + lane * unit;
      if (at < body)
        store_aligned<unit>(own + turn, load_shifted<part, unit / grain, unit, true>(from + at, word(head)));
    }
    GPUIMG_DETAIL_UNROLL
    for (int turn = 0; turn < 2 * (unit - grain); turn += lanes * grain) {
      if (turn >= bytes - body) break;
      const int loose = turn + lane * grain;
      const int at = loose < head ? loose : loose + body;
      if (at < bytes)
        *reinterpret_cast<chunk<grain>*>(to + word(at)) = *reinterpret_cast<const chunk<grain>*>(from + at);
    }
  }
};

/// Writes the tile whose run at (x, y) is `run_at(x, y)`, for threads that keep nothing from one run to the next.
template <class Sink, class Block, class Destination, class RunAt>
GPUIMG_DETAIL_INLINE void write_runs(Block block, typename Sink::storage& shared, const Destination& destination,
                                     rect tile, RunAt run_at) {
  Sink::write(block, shared, destination, tile, [&](unsigned, int x, int y) {
    return Sink::share_at(x, [&](int, int left) { return run_at(left, y); });
  });
}

}  // namespace gpuimg::detail
