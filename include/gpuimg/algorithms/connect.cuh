// The connected regions of a bit mask, by union-find.
//
// A *span* is a stretch of set bits within one word. Each block joins the spans of its tile into *pieces*, in shared
// memory, and a second pass joins the pieces that touch across tiles. Spans are numbered in row order and a parent is
// never the later one. So whatever order the threads work in, a piece's *head* is its first span, and a region's *root*
// its first head. No pass has to follow a winding region along its length.
#pragma once

#include <gpuimg/algorithms/bit_mask.cuh>
#include <gpuimg/detail/thread/atomics.cuh>

namespace gpuimg::detail {

/// A span's number is its word's index times this, plus its place among the word's spans.
inline constexpr int spans_in_word = 16;

GPUIMG_DETAIL_INLINE word span_starts(word bits) { return bits & ~(bits << 1); }

/// The place of the last span that starts no later than `bit`.
GPUIMG_DETAIL_INLINE int span_at(word bits, int bit) { return count_bits(span_starts(bits) << (31 - bit)) - 1; }

/// Calls `visit(place, its bits)` for each span of a word.
template <class Visit>
GPUIMG_DETAIL_INLINE void each_span(word bits, Visit visit) {
  for (int span = 0; bits != 0; ++span) {
    const word later = bits & (bits + (bits & -bits));  // The carry runs through the lowest span, and clears it.
    visit(span, bits ^ later);
    bits = later;
  }
}

/// A value for each span of so many words. The same span of neighbouring words lies together, so accesses coalesce.
template <class T>
struct span_values {
  T* values;
  unsigned words;

  GPUIMG_DETAIL_INLINE T& operator[](int span) const {
    return values[unsigned(span) % spans_in_word * words + unsigned(span) / spans_in_word];
  }
};

/// Within a tile, words are numbered as its threads and lie this far apart. The spare one avoids bank conflicts.
inline constexpr int span_stride = spans_in_word + 1;

template <class T>
using tile_spans = channels<T, span_stride * word_pass::threads>;

/// Trees that many threads search and join at once.
template <bool InSharedMemory>
struct forest {
  std::conditional_t<InSharedMemory, int*, span_values<int>> parents;

  /// Points each span on the way at its grandparent, which keeps paths short.
  GPUIMG_DETAIL_INLINE int root_of(int span) const {
    for (int parent = read(span); parent != span;) {
      const int next = read(parent);
      if (next != parent) atomic_min(parents[span], next);
      span = parent;
      parent = next;
    }
    return span;
  }

  /// Returns the span that is no longer a root, or -1.
  GPUIMG_DETAIL_INLINE int join(int a, int b) const {
    while (true) {
      a = root_of(a);
      b = root_of(b);
      if (a == b) return -1;
      if (const int later = max_of(a, b); compare_and_swap(parents[later], later, min_of(a, b)) == later) return later;
    }
  }

 private:
  /// To racecheck, any other read of shared memory would be a race.
  GPUIMG_DETAIL_INLINE int read(int span) const {
    return InSharedMemory ? atomic_min(parents[span], span) : atomic_load(parents[span]);
  }
};

/// The regions of one image.
struct image_regions {
  struct leaders {
    word heads;  ///< A bit for each of a word's spans.
    word roots;
  };

  bit_mask mask;
  leaders* words;
  span_values<std::uint16_t> pieces;  ///< Each span's head, by its number in the tile.
  forest<false> trees;                ///< Only heads are in it.
  span_values<int> weights;           ///< Of each head's piece. See `connected`.

  GPUIMG_DETAIL_INLINE int first_span(point place) const { return mask.index_of(place) * spans_in_word; }

  /// The span that has `number` in the tile of the word at `place`.
  GPUIMG_DETAIL_INLINE int from_tile(int number, point place) const {
    const rect tile{place.x & -word_pass::across, place.y & -word_pass::down, 0, 0};
    return first_span(word_pass::place_of(unsigned(number) / span_stride, tile)) + int(unsigned(number) % span_stride);
  }

  /// Calls `visit(number in the tile, span)` for each head in a thread's word.
  template <class Visit>
  GPUIMG_DETAIL_INLINE void each_head(unsigned thread, rect tile, Visit visit) const {
    const point place = word_pass::place_of(thread, tile);
    if (!contains(mask.size, place.x, place.y)) return;
    for (word heads = words[mask.index_of(place)].heads; heads != 0; heads &= heads - 1)
      visit(int(thread) * span_stride + lowest_bit(heads), first_span(place) + lowest_bit(heads));
  }

  /// Calls `visit(span, its bits, its head's number in the tile)` for each span of a word.
  template <class Visit>
  GPUIMG_DETAIL_INLINE void each_span_at(point place, Visit visit) const {
    each_span(mask.at(place),
              [&](int own, word bits) { visit(first_span(place) + own, bits, int{pieces[first_span(place) + own]}); });
  }
};

struct batch_regions {
  bit_masks masks;
  image_arrays<image_regions::leaders> words;
  image_arrays<std::uint16_t> pieces;
  image_arrays<int> parents;
  image_arrays<int> weights;

  GPUIMG_DETAIL_INLINE image_regions operator[](int image) const {
    const auto count = unsigned(words.count);
    return {masks[image], words[image], {pieces[image], count}, {{parents[image], count}}, {weights[image], count}};
  }
};

struct find_pieces : word_pass {
  static constexpr const char* name = "pieces";

  struct storage {
    tile_spans<int> parents;
    tile_spans<std::uint16_t> links;  ///< First a span that each touches above, or itself. Later its head.
  };

  batch_regions all;
  bit_masks counted;  ///< The pixels that make up a piece's weight.
  bool weighs;
  bool has_corners;  ///< Whether pixels that share only a corner touch.

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const image_regions regions = all[image];
    const forest<true> trees{shared.parents.values};
    typename Block::template per_thread<own_word> own;
    // Most contacts need no atomic operation: a span just points at the first that it touches above.
    block.phase([&](unsigned thread) {
      own[thread] = {regions.mask, tile, thread};
      own[thread].link_upwards(shared, has_corners);
    });
    block.phase([&](unsigned thread) {
      own[thread].each_number([&](int span) { shared.parents[span] = top_of(shared.links, span); });
    });
    block.phase([&](unsigned thread) { own[thread].join_the_rest(trees, has_corners); });
    block.phase([&](unsigned thread) {
      own[thread].each_number([&](int span) { shared.links[span] = std::uint16_t(top_of(shared.parents, span)); });
    });
    if (weighs) {
      // From here on `parents` holds the weights.
      block.phase([&](unsigned thread) { own[thread].each_number([&](int span) { shared.parents[span] = 0; }); });
      block.phase([&](unsigned thread) { own[thread].add_weights(shared, counted[image].at(place_of(thread, tile))); });
    }
    block.warp_phase([&](unsigned thread) { own[thread].write(shared, regions, place_of(thread, tile)); });
  }

 private:
  template <class T>
  GPUIMG_DETAIL_INLINE static int top_of(const tile_spans<T>& parents, int span) {
    GPUIMG_DETAIL_NO_UNROLL
    for (int parent = parents[span]; parent != span; parent = parents[span]) span = parent;
    return span;
  }

  /// A thread's word. Words of other tiles count as zero.
  struct own_word {
    int first;  ///< The number of its first span in the tile.
    word bits;
    word above;
    word left;
    word above_left;
    word above_right;
    word unlinked;  ///< The starts of the spans above that it touches, and that no link leads to.

    own_word() = default;

    GPUIMG_DETAIL_INLINE own_word(const bit_mask& mask, rect tile, unsigned thread) {
      const point inner = place_of(thread, {});
      const auto word_at = [&](int dx, int dy) {
        return contains(word_pass::tile(), inner.x + dx, inner.y + dy)
                   ? mask.at({tile.x + inner.x + dx, tile.y + inner.y + dy})
                   : 0;
      };
      first = int(thread) * span_stride;
      bits = word_at(0, 0);
      above = word_at(0, -1);
      left = word_at(-1, 0);
      above_left = word_at(-1, -1);
      above_right = word_at(1, -1);
      unlinked = 0;
    }

    template <class Visit>
    GPUIMG_DETAIL_INLINE void each_number(Visit visit) const {
      const int end = first + count_bits(span_starts(bits));
      GPUIMG_DETAIL_NO_UNROLL
      for (int span = first; span < end; ++span) visit(span);
    }

    /// The number of the span at `bit` of a word that lies at an offset.
    GPUIMG_DETAIL_INLINE int number_of(word other, int bit, int dx, int dy) const {
      return first + (dy * across + dx) * span_stride + span_at(other, bit);
    }

    GPUIMG_DETAIL_INLINE void link_upwards(storage& shared, bool corners) {
      each_span(bits, [&](int span, word own) {
        const word touched = above & (corners ? own | own << 1 | own >> 1 : own);
        shared.links[first + span] =
            std::uint16_t(touched == 0 ? first + span : number_of(above, lowest_bit(touched), 0, -1));
        unlinked |= span_starts(above) & touched & (touched - 1);
      });
    }

    GPUIMG_DETAIL_INLINE void join_the_rest(const forest<true>& trees, bool corners) const {
      for (word rest = unlinked; rest != 0; rest &= rest - 1)
        trees.join(number_of(bits, lowest_bit(rest), 0, 0), number_of(above, lowest_bit(rest), 0, -1));
      // Across the ends of the word. A contact is left out where the row above already joins its two sides.
      const bool to_left = (left >> 31) != 0;
      const bool over_left = (above_left >> 31) != 0;
      const bool over = (above & 1) != 0;
      if ((bits & 1) != 0 && (to_left ? !(over && over_left) : corners && over_left && !over))
        trees.join(first, number_of(to_left ? left : above_left, 31, -1, to_left ? 0 : -1));
      if (corners && (bits & ~above) >> 31 != 0 && (above_right & 1) != 0)
        trees.join(number_of(bits, 31, 0, 0), number_of(above_right, 0, 1, -1));
    }

    /// Neighbouring spans mostly have one head, and are then added together.
    GPUIMG_DETAIL_INLINE void add_weights(storage& shared, word counted_bits) const {
      int head = 0;
      word pending = 0;
      const auto flush = [&] {
        if ((pending & counted_bits) != 0) atomic_add(shared.parents[head], count_bits(pending & counted_bits));
        pending = 0;
      };
      each_span(bits, [&](int span, word own) {
        if (shared.links[first + span] != head) flush();
        head = shared.links[first + span];
        pending |= own;
      });
      flush();
    }

    GPUIMG_DETAIL_INLINE void write(storage& shared, const image_regions& regions, point place) const {
      if (!contains(regions.mask.size, place.x, place.y)) return;
      word heads = 0;
      each_number([&](int number) {
        const int span = regions.first_span(place) + number - first;
        regions.pieces[span] = shared.links[number];
        if (shared.links[number] != number) return;
        heads |= 1U << (number - first);
        regions.trees.parents[span] = span;
        regions.weights[span] = shared.parents[number];
      });
      regions.words[regions.mask.index_of(place)] = {heads, heads};
    }
  };
};

/// A thread takes one pixel of a tile's top row or left column.
struct join_pieces : word_pass {
  static constexpr const char* name = "join";
  static constexpr int top_pixels = 32 * across;
  static constexpr int threads = top_pixels + down;

  batch_regions all;
  bool has_corners;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const image_regions regions = all[image];
    block.warp_phase([&](unsigned thread) {
      const bool is_top = thread < top_pixels;
      const int index = int(thread) % top_pixels;
      // A pixel, so far along the edge from the thread's own, and on this side of it (0) or the other (-1).
      const auto pixel = [&](int along, int side) {
        return point{32 * tile.x + (is_top ? index + along : side), tile.y + (is_top ? side : index + along)};
      };
      // A bit for each of the three pixels round the thread's own, on one side.
      const auto three = [&](int side) {
        const auto bit = [&](point at) { return regions.mask.at({at.x >> 5, at.y}) >> (at.x & 31) & 1; };
        return bit(pixel(-1, side)) | bit(pixel(0, side)) << 1 | bit(pixel(1, side)) << 2;
      };
      const word inside = three(0);
      const word beyond = three(-1);
      if ((inside & 2) == 0) return;
      // Contacts that the neighbours along the edge imply are left out.
      const bool follows = index > 0 && (inside & beyond & 1) != 0;
      for (word touched = (beyond & 2) != 0 ? (follows ? 0 : 2)
                          : has_corners     ? beyond & ~inside
                                            : 0;
           touched != 0; touched &= touched - 1)
        join(regions, pixel(0, 0), pixel(lowest_bit(touched) - 1, -1));
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static void join(const image_regions& regions, point a, point b) {
    const auto head_at = [&](point at) {
      const point place{at.x >> 5, at.y};
      return regions.from_tile(regions.pieces[regions.first_span(place) + span_at(regions.mask.at(place), at.x & 31)],
                               place);
    };
    if (const int joined = regions.trees.join(head_at(a), head_at(b)); joined >= 0)
      atomic_and(regions.words[joined / spans_in_word].roots, ~(1U << joined % spans_in_word));
  }
};

/// Adds each piece's weight to its root's, but stops at `enough`. So the pieces of a large region do not queue up
/// there.
struct weigh_regions : word_pass {
  static constexpr const char* name = "weigh";

  batch_regions all;
  int enough;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const image_regions regions = all[image];
    block.warp_phase([&](unsigned thread) {
      regions.each_head(thread, tile, [&](int, int head) {
        const int root = regions.trees.root_of(head);
        if (root == head || regions.weights[head] == 0) return;
        if (atomic_load(regions.weights[root]) < enough) atomic_add(regions.weights[root], regions.weights[head]);
      });
    });
  }
};

/// Writes the bits of the regions that pass `test(image, regions, a head)`.
template <class Test>
struct keep_regions : word_pass {
  static constexpr const char* name = "keep";
  using storage = tile_spans<bool>;

  batch_regions all;
  bit_masks result;
  Test test;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& is_kept, no_source, int image, rect tile) const {
    const image_regions regions = all[image];
    block.phase([&](unsigned thread) {
      regions.each_head(thread, tile, [&](int number, int head) { is_kept[number] = test(image, regions, head); });
    });
    block.warp_phase([&](unsigned thread) {
      word kept_bits = 0;
      regions.each_span_at(place_of(thread, tile),
                           [&](int, word bits, int head) { kept_bits |= is_kept[head] ? bits : 0; });
      result[image].set(place_of(thread, tile), kept_bits);
    });
  }
};

struct has_weight {
  GPUIMG_DETAIL_INLINE bool operator()(int, const image_regions& regions, int head) const {
    return regions.weights[head] > 0 || regions.weights[regions.trees.root_of(head)] > 0;
  }
};

/// If `enough` is positive, a root's weight afterwards reaches it just where its region has that many `counted` pixels.
template <class Passes>
batch_regions connected(Passes& all, const bit_masks& masks, neighbours touching, const bit_masks& counted,
                        int enough) {
  const std::size_t spans = masks.words.count * spans_in_word;
  const batch_regions regions{masks, all.template arrays<image_regions::leaders>(masks.words.count),
                              all.template arrays<std::uint16_t>(spans), all.template arrays<int>(spans),
                              all.template arrays<int>(spans)};
  all.run(find_pieces{{}, regions, counted, enough > 0, touching == neighbours::eight}, masks.size);
  all.run(join_pieces{{}, regions, touching == neighbours::eight}, masks.size);
  if (enough > 0) all.run(weigh_regions{{}, regions, enough}, masks.size);
  return regions;
}

}  // namespace gpuimg::detail
