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

  /// How many threads share a row of `tile`. If the shape `adapts`, that is any power of two up to `Shape::lanes`, and
  /// the constants above are those of the widest tile.
  GPUIMG_DETAIL_INLINE static unsigned lanes_in([[maybe_unused]] rect tile) {
    return Shape::adapts ? unsigned(tile.width) / (Shape::runs * length) : Shape::lanes;
  }

  /// Which of the rows of a round a thread makes.
  GPUIMG_DETAIL_INLINE static int row_of(unsigned thread, [[maybe_unused]] rect tile) {
    return int(Shape::adapts ? thread >> highest_bit(lanes_in(tile)) : thread / Shape::lanes);
  }

  /// Where a thread's first run starts, from the left of the tile.
  GPUIMG_DETAIL_INLINE static int column_of(unsigned thread, rect tile = {0, 0, width, 0}) {
    return int(thread & (lanes_in(tile) - 1)) * length;
  }

  /// The share whose run `r` is `make(r, left)`, where the first has its `left` at `x`.
  template <class Make>
  GPUIMG_DETAIL_INLINE static auto share_at(int x, rect tile, Make make) {
    channels<decltype(make(0, 0)), Shape::runs> share;
    GPUIMG_DETAIL_UNROLL
    for (int r = 0; r < Shape::runs; ++r) share[r] = make(r, x + r * int(lanes_in(tile)) * length);
    return share;
  }

  template <class Make>
  GPUIMG_DETAIL_INLINE static auto share_at(int x, Make make) {
    return share_at(x, {0, 0, width, 0}, make);
  }
};

/// Stores a tile in an image. A run that is one aligned access goes straight to memory. Otherwise the lanes first put
/// their row together in shared memory, and then store it as aligned vectors: stores that leave gaps in a sector would
/// multiply the traffic to L2.
template <class Destination, class Shape>
struct tile_sink : tile_rows<Shape> {
  using rows = tile_rows<Shape>;
  using rows::length;
  using element = element_t<Destination>;
  static constexpr int multiple = 1;  ///< A tile's sides must be a multiple of this.
  static constexpr int element_bytes = sizeof(element);
  static constexpr int planes = plane_count<Destination>;
  static constexpr int run_bytes = length * element_bytes;
  static constexpr int share_bytes = Shape::runs * run_bytes;
  static constexpr bool always_direct = run_bytes == alignof(element) && run_bytes <= vector_bytes;
  static constexpr int least_lanes = vector_bytes / natural_width(share_bytes);
  static_assert(32 % Shape::lanes == 0 && Shape::lanes >= least_lanes, "a row is whole vectors within one warp");

  static_assert(std::has_single_bit(unsigned{Shape::threads}));

  struct storage {
    alignas(vector_bytes) unsigned char rows[planes][always_direct ? vector_bytes : Shape::threads * share_bytes];
  };

  /// Stores `make(thread, x, y)`, a thread's share of a row, wherever it touches the destination. With `Walk`, a
  /// thread's rows follow each other; otherwise the rows of one round do.
  template <bool Walk = false, class Block, class Make>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage& shared, const Destination& destination, rect tile,
                                         Make make) {
    const tile_job<Walk> job(shared, destination, tile, block.writable(destination.size()));
    if constexpr (always_direct && Shape::lanes == 32) {
      job.store_directly(block, make);
    } else {
      job.store_in_rounds(block, make);
    }
  }

 private:
  /// Up to four small elements a lane take fewer instructions than shifting them into words, if a turn fills a sector.
  static constexpr bool copies_by_elements = element_bytes <= 2 && element_bytes == alignof(element) &&
                                             Shape::runs * length <= 4 && Shape::lanes * element_bytes >= 32;

  /// Where a thread is in the tile.
  struct cursor {
    int x;
    int y;
    int pixels;                  ///< From `x` to the end of the tile's row.
    std::uintptr_t top[planes];  ///< Where the thread would store in row 0.
  };

  template <bool Walk>
  struct tile_job {
    storage& shared;
    const Destination& destination;
    const rect tile;
    const extent writable;
    const int lanes = int(rows::lanes_in(tile));
    const int width = lanes * Shape::runs * length;
    const int rows_at_once = rows::row_of(threads_of<Shape>(), tile);
    const int stride = Walk ? 1 : rows_at_once;  ///< From one of a thread's rows to its next.
    const int columns = min_of(tile.width, writable.width - tile.x);
    const int bottom = min_of(tile.y + tile.height, writable.height);
    const int rounds = int(word(tile.height * lanes + threads_of<Shape>() - 1) >> highest_bit(threads_of<Shape>()));
    /// Whether runs go straight to memory.
    const bool direct = always_direct || (natural_width(run_bytes) == run_bytes && columns % length == 0 &&
                                          is_aligned_at<length>(destination, 0));
    /// If not, whether each row starts and ends on a vector's boundary.
    const bool whole_vectors =
        (narrows ? word(tile.x | columns) * sizeof(element) % vector_bytes == 0 : columns == width) &&
        is_aligned_at<vector_bytes>(destination, 0);
    static constexpr bool narrows = Shape::narrows || Shape::adapts;

    GPUIMG_DETAIL_INLINE tile_job(storage& memory, const Destination& image, rect area, extent size)
        : shared(memory), destination(image), tile(area), writable(size) {}

    /// A warp needs no other warp.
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
      constexpr bool is_warps_own = Shape::lanes == 32 && !Shape::adapts && !Shape::one_round;
      const int row = rows::row_of(thread, tile);
      cursor at{keep(tile.x + rows::column_of(thread, tile)),
                keep(tile.y + (is_warps_own ? same_in_warp(row) : row) * (Walk ? rounds : 1)),
                keep(columns - rows::column_of(thread, tile)),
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

    GPUIMG_DETAIL_INLINE int lane_of(unsigned thread) const { return int(thread) & (lanes - 1); }

    /// The thread's row in shared memory.
    GPUIMG_DETAIL_INLINE unsigned char* held_row(unsigned thread, int p) const {
      return shared.rows[p] + (int(thread) & -lanes) * share_bytes;
    }

    /// To memory if `direct`, and else to the row in shared memory.
    template <class Share>
    GPUIMG_DETAIL_INLINE void store_share(unsigned thread, const cursor& at, const Share& made) const {
      GPUIMG_DETAIL_UNROLL
      for (int p = 0; p < planes; ++p) {
        if (Shape::runs > 2 && direct && columns == width) {
          keep_branch<0>();  // A full tile need not test each of its many runs.
          store_runs<true>(address(at, p), made, p, width);
        } else if (direct) {
          store_runs<false>(address(at, p), made, p, at.pixels);
        } else {
          store_runs<true>(held_row(thread, p) + lane_of(thread) * run_bytes, made, p, width);
        }
      }
    }

    /// Stores one plane of a thread's runs: `All`, or those that start less than `pixels` from its first.
    template <bool All, class Share>
    GPUIMG_DETAIL_INLINE void store_runs(unsigned char* to, const Share& share, [[maybe_unused]] int plane,
                                         int pixels) const {
      GPUIMG_DETAIL_UNROLL
      for (int r = 0; r < Shape::runs; ++r) {
        if (!All && r * lanes * length >= pixels) continue;
        if constexpr (planar_memory<Destination>) {
          store_aligned<natural_width(run_bytes)>(to + word(r * lanes * run_bytes), channel_of(share[r], plane));
        } else {
          store_aligned<natural_width(run_bytes)>(to + word(r * lanes * run_bytes), share[r]);
        }
      }
    }

    GPUIMG_DETAIL_INLINE void copy_row_out(unsigned thread, const cursor& at) const {
      GPUIMG_DETAIL_UNROLL
      for (int p = 0; p < planes; ++p) {
        if (at.y >= bottom) break;
        if (whole_vectors) {
          copy_whole_row(held_row(thread, p), address(at, p), (narrows ? columns : width) * element_bytes,
                         lane_of(thread));
        } else if constexpr (copies_by_elements) {
          copy_elements(held_row(thread, p), address(at, p), lane_of(thread));
        } else {
          copy_any_row(held_row(thread, p), address(at, p), columns * element_bytes, lane_of(thread));
        }
      }
    }

    GPUIMG_DETAIL_INLINE void copy_whole_row(const unsigned char* from, unsigned char* to, int bytes, int lane) const {
      using vector = chunk<vector_bytes>;
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < divide_up(share_bytes, vector_bytes); ++n) {
        const int turn = n * lanes;
        if ((!narrows && (turn + lanes) * vector_bytes <= bytes) || (turn + lane) * vector_bytes < bytes)
          (reinterpret_cast<vector*>(to) + word(lane))[turn] = (reinterpret_cast<const vector*>(from) + lane)[turn];
      }
    }

    GPUIMG_DETAIL_INLINE void copy_elements(const unsigned char* from, unsigned char* to, int lane) const {
      using piece = chunk<element_bytes>;
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Shape::runs * length; ++n) {
        const int turn = n * lanes;
        if (lane < columns - turn)
          (reinterpret_cast<piece*>(to) + word(lane))[turn] = (reinterpret_cast<const piece*>(from) + lane)[turn];
      }
    }

    /// One lane's share of copying `bytes` to any address: aligned units, then the loose bytes on either side. A short
    /// row goes in words, which take fewer instructions to shift than vectors.
    GPUIMG_DETAIL_INLINE void copy_any_row(const unsigned char* from, unsigned char* to, int bytes, int lane) const {
      constexpr int grain = min_of(int(alignof(element)), 4);
      constexpr int unit = share_bytes <= (grain == 4 ? vector_bytes : 8) ? 4 : vector_bytes;
      using part = typename chunk<grain>::part;
      const int head =
          unit == grain ? 0 : min_of(int(0 - word(reinterpret_cast<std::uintptr_t>(to))) & (unit - 1), bytes);
      const int body = (bytes - head) & -unit;
      unsigned char* const own = to + word(head + lane * unit);
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < divide_up(share_bytes, unit); ++n) {
        const int turn = n * lanes * unit;
        const int at = turn + lane * unit;
        if (at < body)
          store_aligned<unit>(own + turn, load_shifted<part, unit / grain, unit, true>(from + at, word(head)));
      }
      GPUIMG_DETAIL_NO_UNROLL
      for (int loose = lane * grain; unit > grain && loose < bytes - body; loose += lanes * grain) {
        const int at = loose < head ? loose : loose + body;
        *reinterpret_cast<chunk<grain>*>(to + word(at)) = *reinterpret_cast<const chunk<grain>*>(from + at);
      }
    }
  };
};

/// Writes the tile whose run at (x, y) is `run_at(x, y)`, for threads that keep nothing from one run to the next.
template <class Sink, class Block, class Destination, class RunAt>
GPUIMG_DETAIL_INLINE void write_runs(Block block, typename Sink::storage& shared, const Destination& destination,
                                     rect tile, RunAt run_at) {
  Sink::write(block, shared, destination, tile, [&](unsigned, int x, int y) {
    return Sink::share_at(x, tile, [&](int, int left) { return run_at(left, y); });
  });
}

}  // namespace gpuimg::detail
