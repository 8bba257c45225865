// The Painter: draws a list of items on a canvas in place, and touches only the pixels that they cover.
//
// The list, `Items`, has
//   mark                               what a block keeps of one item;
//   count()                            how many items are in use;
//   find(index, image, size, tile, mark)   whether that item may touch the tile. If so, it sets the mark;
//   touches(mark, patch)               the same for a part of the tile, more closely if it can;
//   paint(mark, x, y, patch, cell)     lays the item over the 2×2 pixels at (x, y), which lie in `patch`.
#pragma once

#include <gpuimg/core/atomics.cuh>
#include <gpuimg/engine/canvas.cuh>
#include <gpuimg/engine/pass_engine.cuh>

namespace gpuimg::detail {

/// A block finds the items that touch its tile, and then those that touch each patch of that, as bits in the items'
/// order. A warp paints a patch, a thread 2×2 pixels. It lays the items over each other in registers, and the result
/// over the canvas once. So no two threads write one byte, and every run gives the same.
template <class Items, class Canvases>
struct painter {
  using shape = tuning::painter;
  using mark = typename Items::mark;
  static constexpr const char* name = "painter";
  static constexpr int threads = shape::threads;
  static constexpr int registers = shape::registers;
  static constexpr int round = shape::items_a_thread * threads;  ///< How many items are looked at together.
  static constexpr int across = shape::tile.width / shape::patch.width;
  static constexpr int patches = across * (shape::tile.height / shape::patch.height);

  struct storage {
    mark marks[round];
    word found[round / 32];
    std::uint16_t order[round];          ///< The numbers of those that were found.
    word in_patch[round / 32][patches];  ///< A bit for each place in `order`.
  };

  Items items;
  Canvases canvases;

  GPUIMG_HOST_DEVICE static extent tile() { return shape::tile; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const auto canvas = canvases[image];
    if (!touches(canvas.size(), tile)) return;
    const rect own = drawn_area(canvas);
    const rect area{tile.x - own.x, tile.y - own.y, tile.width, tile.height};
    const int count = items.count();
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = 0; first < count; first += round) {
      block.phase([&](unsigned thread) {
        if (thread < round / 32) shared.found[thread] = 0;
      });
      block.phase([&](unsigned thread) {
        GPUIMG_DETAIL_NO_UNROLL
        for (word n = thread * shape::items_a_thread; n < (thread + 1) * shape::items_a_thread; ++n) {
          if (first + int(n) < count && items.find(first + int(n), image, size_of(own), area, shared.marks[n]))
            atomic_or(shared.found[n / 32], 1U << n % 32);
        }
      });
      const int found = found_before(shared, round);
      if (found > 0) {
        block.phase([&](unsigned thread) { put_in_order(shared, found, thread); });
        block.phase([&](unsigned thread) { share_out(shared, found, area, thread); });
        block.warp_phase([&](unsigned thread) { paint_patches(shared, found, canvas, area, thread); });
      }
      if (first + round < count) block.phase([](unsigned) {});
    }
  }

 private:
  GPUIMG_DETAIL_INLINE static int found_before(const storage& shared, int item) {
    int count = 0;
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < round / 32; ++w) {
      if (32 * w < item)
        count += count_bits(item - 32 * w < 32 ? shared.found[w] << (32 * w + 32 - item) : shared.found[w]);
    }
    return count;
  }

  GPUIMG_DETAIL_INLINE static void put_in_order(storage& shared, int found, unsigned thread) {
    GPUIMG_DETAIL_NO_UNROLL
    for (word n = thread; n < round; n += threads) {
      if ((shared.found[n / 32] >> n % 32 & 1) != 0) shared.order[found_before(shared, int(n))] = std::uint16_t(n);
    }
    GPUIMG_DETAIL_NO_UNROLL
    for (word n = thread; n < divide_up<word>(found, 32) * patches; n += threads)
      shared.in_patch[n / patches][n % patches] = 0;
  }

  GPUIMG_DETAIL_INLINE static rect patch_of(rect area, word patch) {
    return {area.x + int(patch % across) * shape::patch.width, area.y + int(patch / across) * shape::patch.height,
            shape::patch.width, shape::patch.height};
  }

  GPUIMG_DETAIL_INLINE void share_out(storage& shared, int found, rect area, unsigned thread) const {
    const word patch = thread % patches;
    GPUIMG_DETAIL_NO_UNROLL
    for (word place = thread / patches; place < word(found); place += threads / patches) {
      if (items.touches(shared.marks[shared.order[place]], patch_of(area, patch)))
        atomic_or(shared.in_patch[place / 32][patch], 1U << place % 32);
    }
  }

  /// A warp's patches lie on a diagonal, so that the warps share the work of an upright or a level line.
  template <class Canvas>
  GPUIMG_DETAIL_INLINE void paint_patches(const storage& shared, int found, const Canvas& canvas, rect area,
                                          unsigned thread) const {
    constexpr int lanes_across = shape::patch.width / 2;
    const rect own = drawn_area(canvas);
    GPUIMG_DETAIL_NO_UNROLL
    for (word turn = thread / 32; turn < patches; turn += threads / 32) {
      const word patch = turn / across * across + (turn + turn / across) % across;
      const rect part = patch_of(area, patch);
      const point at{part.x + 2 * int(thread % lanes_across), part.y + 2 * int(thread % 32 / lanes_across)};
      layer_cell cell{};
      bool is_touched = false;
      GPUIMG_DETAIL_NO_UNROLL
      for (int first = 0; first < found; first += 32) {
        GPUIMG_DETAIL_NO_UNROLL
        for (word bits = shared.in_patch[first / 32][patch]; bits != 0; bits &= bits - 1) {
          items.paint(shared.marks[shared.order[first + lowest_bit(bits)]], at.x, at.y, part, cell);
          is_touched = true;
        }
      }
      if (is_touched) lay_cell(canvas, cell, own.x + at.x, own.y + at.y);
    }
  }
};

}  // namespace gpuimg::detail
