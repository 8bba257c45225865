// The painter: draws a list of items on a canvas in place, and touches only the pixels that they cover.
//
// The list, `Items`, has
//   count(image)                                how many items are in use;
//   may_touch(index, image, size, tile)         a quick test, which every block makes of every item;
//   mark, `parts`                               what a block keeps of an item that passed, in so many parts;
//   make(index, part, image, size, tile, mark)  sets a mark, and says whether it has anything to paint;
//   touches(mark, patch)                        whether it may cover a pixel of that part of the tile;
//   paint(mark, x, y, patch, cell)              lays it over the 2×2 pixels at (x, y), which lie in `patch`.
#pragma once

#include <gpuimg/detail/block/canvas.cuh>
#include <gpuimg/detail/kernel/pass/pass.cuh>
#include <gpuimg/detail/thread/atomics.cuh>

namespace gpuimg::detail {

/// A block finds the items that touch its tile, as bits in the items' order. It takes those 32 marks at a time, and
/// finds which touch each patch of the tile. Some lanes paint a patch, each 2×2 pixels. It lays the marks over each
/// other in registers, and the result over the canvas. So no two threads write one byte, and the result is
/// deterministic.
template <class Items, class Canvases>
struct painter {
  using shape = tuning::painter;
  static constexpr const char* name = "painter";
  static constexpr int threads = shape::threads;
  static constexpr int registers = shape::registers;
  static constexpr int round = 256;  ///< How many items are looked at together.
  static constexpr int lanes = shape::patch.width * shape::patch.height / 4;  ///< That paint a patch.
  static constexpr int across = shape::tile.width / shape::patch.width;
  static constexpr int patches = across * (shape::tile.height / shape::patch.height);

  struct storage {
    word found[round / 32];
    typename Items::mark marks[32];
    bool is_made[32];
    word in_patch[patches];  ///< A bit for each mark.
    word touched;
    std::uint8_t touched_patches[patches];  ///< In any order.
  };

  Items items;
  Canvases canvases;

  GPUIMG_HOST_DEVICE static extent tile() { return shape::tile; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const auto& canvas = canvases[image];
    if (!touches(canvas.size(), tile)) return;
    const rect own = drawn_area(canvas);
    const rect area{tile.x - own.x, tile.y - own.y, tile.width, tile.height};
    const int count = items.count(image);
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = 0; first < count; first += round) {
      if (first > 0) block.phase([](unsigned) {});
      block.phase([&](unsigned thread) {
        if (thread < round / 32) shared.found[thread] = 0;
      });
      block.phase([&](unsigned thread) {
        GPUIMG_DETAIL_UNROLL
        for (word n = thread; n < round; n += threads) {
          if (items.may_touch(min_of(first + int(n), count - 1), image, size_of(own), area) && first + int(n) < count)
            atomic_or(shared.found[n / 32], 1U << n % 32);
        }
      });
      const int marks = Items::parts * count_found(shared);
      GPUIMG_DETAIL_NO_UNROLL
      for (int done = 0; done < marks; done += 32) {
        if (done > 0) block.phase([](unsigned) {});
        const int now = min_of(marks - done, 32);
        block.phase([&](unsigned thread) {
          prefetch_canvas<threads>(canvas, tile, thread);
          make_marks(shared, first, {done, done + now}, image, size_of(own), area, thread);
        });
        block.phase([&](unsigned thread) { share_out(shared, now, area, thread); });
        block.warp_phase([&](unsigned thread) { paint_patches(shared, canvas, area, thread); });
      }
    }
  }

 private:
  GPUIMG_DETAIL_INLINE static int count_found(const storage& shared) {
    int count = 0;
    GPUIMG_DETAIL_UNROLL
    for (const word bits : shared.found) count += count_bits(bits);
    return count;
  }

  /// The number of the found item that has `rank` others before it.
  GPUIMG_DETAIL_INLINE static int found_item(const storage& shared, int rank) {
    int at = 0;
    for (; count_bits(shared.found[at]) <= rank; ++at) rank -= count_bits(shared.found[at]);
    word bits = shared.found[at];
    for (; rank > 0; --rank) bits &= bits - 1;
    return 32 * at + lowest_bit(bits);
  }

  /// Each part has a warp of its own, since parts differ in their work.
  GPUIMG_DETAIL_INLINE void make_marks(storage& shared, int first, interval marks, int image, extent size, rect area,
                                       unsigned thread) const {
    if (thread < patches) shared.in_patch[thread] = 0;
    if (thread == 0) shared.touched = 0;
    const int part = int(thread / 32);
    const int place = int(thread % 32) * Items::parts + part;
    if (part >= Items::parts || marks.first + place >= marks.end) return;
    shared.is_made[place] = items.make(first + found_item(shared, (marks.first + place) / Items::parts), part, image,
                                       size, area, shared.marks[place]);
  }

  GPUIMG_DETAIL_INLINE static rect patch_of(rect area, word patch) {
    return {area.x + int(patch % across) * shape::patch.width, area.y + int(patch / across) * shape::patch.height,
            shape::patch.width, shape::patch.height};
  }

  GPUIMG_DETAIL_INLINE void share_out(storage& shared, int marks, rect area, unsigned thread) const {
    const word patch = thread % patches;
    GPUIMG_DETAIL_NO_UNROLL
    for (word place = thread / patches; place < word(marks); place += threads / patches) {
      if (shared.is_made[place] && items.touches(shared.marks[place], patch_of(area, patch)) &&
          atomic_or(shared.in_patch[patch], 1U << place) == 0)
        shared.touched_patches[atomic_add(shared.touched, 1)] = std::uint8_t(patch);
    }
  }

  template <class Canvas>
  GPUIMG_DETAIL_INLINE void paint_patches(const storage& shared, const Canvas& canvas, rect area,
                                          unsigned thread) const {
    constexpr int lanes_across = shape::patch.width / 2;
    const rect own = drawn_area(canvas);
    GPUIMG_DETAIL_NO_UNROLL
    for (word turn = thread / lanes; turn < shared.touched; turn += threads / lanes) {
      const word patch = shared.touched_patches[turn];
      const rect part = patch_of(area, patch);
      const point at{part.x + 2 * int(thread % lanes_across), part.y + 2 * int(thread % lanes / lanes_across)};
      layer_cell cell{};
      GPUIMG_DETAIL_NO_UNROLL
      for (word bits = shared.in_patch[patch]; bits != 0; bits &= bits - 1)
        items.paint(shared.marks[lowest_bit(bits)], at.x, at.y, part, cell);
      lay_cell(canvas, cell, own.x + at.x, own.y + at.y);
    }
  }
};

}  // namespace gpuimg::detail
