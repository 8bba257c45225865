// The last phase of every engine: runs of pixels leave as aligned vectors, whatever the destination's alignment.
#pragma once

#include <gpuimg/memory/word_access.cuh>

namespace gpuimg::detail {

/// Writes a tile. `Lanes` neighbouring threads share a row, and each makes a run of `N` pixels in it.
///
/// A run that is one aligned access is stored at once. Otherwise the lanes lay their row out in shared memory and
/// take turns over its aligned vectors, because stores that leave gaps in a sector multiply the traffic to L2.
template <class Destination, int Threads, int Lanes, int N>
struct tile_writer {
  using element = element_t<Destination>;
  static constexpr int planes = plane_count<Destination>;
  static constexpr int width = Lanes * N;
  static constexpr int rows_at_once = Threads / Lanes;
  static constexpr int run_bytes = N * sizeof(element);
  static_assert(32 % Lanes == 0 && Lanes * run_bytes % vector_bytes == 0, "a row is whole vectors within one warp");

  // The spare vector lets a misaligned load run past the last row.
  struct storage {
    alignas(vector_bytes) unsigned char rows[planes][Threads * run_bytes + vector_bytes];
  };

  /// Stores `make(x, y)` for every run of `tile` that touches the destination.
  template <class Block, class Make>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage& shared, const Destination& destination, rect tile,
                                         Make make) {
    const int columns = min(width, destination.size().width - tile.x);
    const int bottom = min(tile.y + tile.height, destination.size().height);
    const bool direct = natural_width(run_bytes) == run_bytes && columns % N == 0 && is_aligned(destination);
    GPUIMG_DETAIL_NO_UNROLL
    for (int top = tile.y; top < bottom; top += rows_at_once) {
      block.warp_phase([&](unsigned thread) {
        const int x = tile.x + int(thread % Lanes * N);
        const int y = top + int(thread / Lanes);
        if (x >= tile.x + columns || y >= bottom) return;
        const auto run = make(x, y);
        GPUIMG_DETAIL_UNROLL
        for (int p = 0; p < planes; ++p) {
          if (direct) {
            store_aligned<natural_width(run_bytes)>(bytes_at(plane_of(destination, p), x, y), part_for_plane(run, p));
          } else {
            store_aligned<natural_width(run_bytes)>(shared.rows[p] + thread * run_bytes, part_for_plane(run, p));
          }
        }
      });
      if (direct) continue;
      block.warp_phase([&](unsigned thread) {
        const int y = top + int(thread / Lanes);
        if (y >= bottom) return;
        GPUIMG_DETAIL_UNROLL
        for (int p = 0; p < planes; ++p) {
          copy_row(shared.rows[p] + thread / Lanes * Lanes * run_bytes, bytes_at(plane_of(destination, p), tile.x, y),
                   columns * int(sizeof(element)), int(thread % Lanes));
        }
      });
    }
  }

 private:
  GPUIMG_DETAIL_INLINE static bool is_aligned(const Destination& destination) {
    std::size_t bits = reinterpret_cast<std::uintptr_t>(destination.data()) | destination.pitch();
    if constexpr (planar_memory<Destination>) bits |= destination.plane_stride();
    return bits % run_bytes == 0;
  }

  template <class P>
  GPUIMG_DETAIL_INLINE static pixel_run<element, N> part_for_plane(const pixel_run<P, N>& run,
                                                                   [[maybe_unused]] int plane) {
    if constexpr (planar_memory<Destination>) {
      return make_run<element, N>([&](int i) { return unpack(run[i])[plane]; });
    } else {
      return run;
    }
  }

  /// One lane's share of copying `bytes` from aligned shared memory to any address.
  GPUIMG_DETAIL_INLINE static void copy_row(const unsigned char* from, unsigned char* to, int bytes, int lane) {
    using vector = chunk<vector_bytes>;
    constexpr int stride = Lanes * vector_bytes;
    const int head = min(int((0 - reinterpret_cast<std::uintptr_t>(to)) % vector_bytes), bytes);
    const int end = head + ((bytes - head) & -vector_bytes);
    const int first = head + lane * vector_bytes;
    if (head == 0) {
      GPUIMG_DETAIL_UNROLL
      for (int turn = 0; turn < Lanes * run_bytes; turn += stride) {
        const int at = first + turn;
        if (at < end) *reinterpret_cast<vector*>(to + at) = *reinterpret_cast<const vector*>(from + at);
      }
      if (end == bytes) return;
    } else {
      GPUIMG_DETAIL_NO_UNROLL
      for (int at = first; at < end; at += stride) {
        store_aligned<vector_bytes>(
            to + at, load_shifted<unsigned char, vector_bytes, vector_bytes>(from + at - head, word(head)));
      }
    }
    GPUIMG_DETAIL_NO_UNROLL
    for (int loose = lane; loose < head + bytes - end; loose += Lanes) {
      const int at = loose < head ? loose : end + loose - head;
      to[at] = from[at];
    }
  }
};

}  // namespace gpuimg::detail
