// The connected regions of a bit mask, by union-find.
//
// A node is a *span*: a stretch of set bits within one word. Nodes are numbered in row order and a parent is never the
// later one, so a region's root is its first span, whatever order the threads join them in. Each block first joins the
// spans of its tile in shared memory, and a second pass joins the tiles. Neither takes longer on a long, winding
// region.
#pragma once

#include <gpuimg/algorithms/bit_mask.cuh>
#include <gpuimg/core/atomics.cuh>

namespace gpuimg::detail {

inline constexpr int spans_in_word = 16;

GPUIMG_DETAIL_INLINE word span_starts(word bits) { return bits & ~(bits << 1); }

/// Which of its word's spans a set bit lies in.
GPUIMG_DETAIL_INLINE int span_at(word bits, int bit) { return count_bits(span_starts(bits) << (31 - bit)) - 1; }

/// Calls `visit(span, its bits)` for each span of a word.
template <class Visit>
GPUIMG_DETAIL_INLINE void each_span(word bits, Visit visit) {
  for (int span = 0; bits != 0; ++span) {
    const word later = bits & (bits + (bits & -bits));  // The carry runs through the lowest span, and clears it.
    visit(span, bits ^ later);
    bits = later;
  }
}

/// Trees that many threads search and join at once. A node is its word's index times `spans_in_word`, plus its span.
template <bool InSharedMemory>
struct forest {
  int* parents;

  /// In shared memory the same span of neighbouring words lies in neighbouring banks.
  GPUIMG_DETAIL_INLINE int& parent_of(int node) const {
    const auto index = unsigned(node);
    return parents[InSharedMemory ? index % spans_in_word * word_pass::threads + index / spans_in_word : index];
  }

  /// Points each node on the way at its grandparent, which keeps paths short.
  GPUIMG_DETAIL_INLINE int root_of(int node) const {
    for (int parent = read(node); parent != node;) {
      const int next = read(parent);
      if (next != parent) atomic_min(parent_of(node), next);
      node = parent;
      parent = next;
    }
    return node;
  }

  GPUIMG_DETAIL_INLINE void join(int a, int b) const {
    while (true) {
      a = root_of(a);
      b = root_of(b);
      const int later = max_of(a, b);
      if (a == b || compare_and_swap(parent_of(later), later, min_of(a, b)) == later) return;
    }
  }

 private:
  /// racecheck takes only an atomic operation for an atomic read of shared memory.
  GPUIMG_DETAIL_INLINE int read(int node) const {
    return InSharedMemory ? atomic_min(parent_of(node), node) : atomic_load(parent_of(node));
  }
};

/// The regions of each image.
struct region_forests {
  bit_masks masks;
  image_arrays<int> parents;

  GPUIMG_DETAIL_INLINE forest<false> operator[](int image) const { return {parents[image]}; }
  GPUIMG_DETAIL_INLINE int first_node(point place) const { return masks.index_of(place.x, place.y) * spans_in_word; }

  /// Calls `visit(node, its bits)` for each span of the word at `place`.
  template <class Visit>
  GPUIMG_DETAIL_INLINE void each_node(int image, point place, Visit visit) const {
    each_span(masks.at(image, place.x, place.y), [&](int span, word bits) { visit(first_node(place) + span, bits); });
  }
};

struct joining_pass : word_pass {
  region_forests regions;
  neighbours touching;

  /// Calls `join(span, offset, other span)` where a span of the word at `place` touches one of the word at that offset,
  /// to the left or above. With `Inside` that is for the words of the same tile, and else for the others. It leaves out
  /// most contacts that others imply.
  template <bool Inside, class Join>
  GPUIMG_DETAIL_INLINE void each_contact(int image, point place, Join join) const {
    const auto near = [&](int dx, int dy) { return regions.masks.at(image, place.x + dx, place.y + dy); };
    const word own = near(0, 0);
    const word left = near(-1, 0);
    const word right = near(1, 0);
    const word above = near(0, -1);
    const word above_left = near(-1, -1);
    const word above_right = near(1, -1);
    const int column = place.x % across;
    const bool is_top = place.y % down == 0;
    // `shift` leads from each of `bits` to the bit of `other` that it touches.
    const auto link = [&](word bits, point offset, word other, int shift) {
      if (Inside != (unsigned(column + offset.x) < across && !(is_top && offset.y < 0))) return;
      for (; bits != 0; bits &= bits - 1)
        join(span_at(own, lowest_bit(bits)), offset, span_at(other, lowest_bit(bits) + shift));
    };

    // Round a square of four set pixels one link is spare. Between two tiles that is the lower one, and else the right.
    const word square = own & above & (left & above_left) >> 31;
    link(own & left >> 31 & ~(column == 0 && !is_top ? square : 0), {-1, 0}, left, 31);
    link(span_starts(own & above) & ~(column > 0 ? square : 0), {0, -1}, above, 0);
    if (touching == neighbours::four) return;
    const word to_left = own & ~above & (above << 1 | above_left >> 31) & ~(own << 1 | left >> 31);
    const word to_right = own & ~above & (above >> 1 | above_right << 31) & ~(own >> 1 | right << 31);
    link(to_left & ~1U, {0, -1}, above, -1);
    link(to_left & 1U, {-1, -1}, above_left, 31);
    link(to_right & ~0U >> 1, {0, -1}, above, 1);
    link(to_right & 1U << 31, {1, -1}, above_right, -31);
  }
};

struct join_in_tiles : joining_pass {
  static constexpr const char* name = "join in tiles";

  struct storage {
    int parents[threads * spans_in_word];
  };

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const forest<true> local{shared.parents};
    const auto node_of = [](unsigned thread, int span) { return int(thread) * spans_in_word + span; };
    typename Block::template per_thread<int> spans;
    block.phase([&](unsigned thread) {
      const point place = place_of(thread, tile);
      spans[thread] = count_bits(span_starts(regions.masks.at(image, place.x, place.y)));
      for (int span = 0; span < spans[thread]; ++span) local.parent_of(node_of(thread, span)) = node_of(thread, span);
    });
    block.phase([&](unsigned thread) {
      if (spans[thread] == 0) return;
      each_contact<true>(image, place_of(thread, tile), [&](int span, point offset, int other) {
        local.join(node_of(thread, span), node_of(thread + offset.y * across + offset.x, other));
      });
    });
    block.warp_phase([&](unsigned thread) {
      for (int span = 0; span < spans[thread]; ++span) {
        const auto root = unsigned(local.root_of(node_of(thread, span)));
        regions[image].parent_of(regions.first_node(place_of(thread, tile)) + span) =
            regions.first_node(place_of(root / spans_in_word, tile)) + int(root % spans_in_word);
      }
    });
  }
};

struct join_tiles : joining_pass {
  static constexpr const char* name = "join tiles";
  static constexpr int threads = 96;  ///< For a tile's top row and its two sides.

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      const int side = int(thread / down);
      const int along = int(thread % down);
      if (side == 0 ? along >= across : along == 0) return;
      const point place{tile.x + (side == 0 ? along : (side - 1) * (across - 1)), tile.y + (side == 0 ? 0 : along)};
      each_contact<false>(image, place, [&](int span, point offset, int other) {
        regions[image].join(regions.first_node(place) + span,
                            regions.first_node({place.x + offset.x, place.y + offset.y}) + other);
      });
    });
  }
};

template <class Passes>
region_forests connected(Passes& all, const bit_masks& masks, neighbours touching) {
  const region_forests regions{masks, all.template arrays<int>(masks.words.count * spans_in_word)};
  all.run(join_in_tiles{{{}, regions, touching}}, masks.size);
  all.run(join_tiles{{{}, regions, touching}}, masks.size);
  return regions;
}

}  // namespace gpuimg::detail
