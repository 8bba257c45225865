// Following the borders of a bit mask in parallel.
//
// A border is a cycle of *visits* to pixels, and each visit's successor follows from its eight neighbours. The mask is
// cut into squares. A border within one square is followed by one thread. Any other is cut into *links* where it enters
// a square, and pointer jumping ranks those. So no thread walks further than a square allows.
#pragma once

#include <gpuimg/algorithms/bit_mask.cuh>
#include <gpuimg/detail/thread/atomics.cuh>

namespace gpuimg::detail {

/// A square is one word wide.
inline constexpr int square_side = 32;

/// Stands where a part of a border has no place at which that could start.
inline constexpr word no_start = ~0U;

/// A bit for each neighbour that is set. Directions count anticlockwise from 0, which is to the right.
GPUIMG_DETAIL_INLINE word neighbours_in(const bit_mask& mask, point at) {
  const int bit = at.x & 31;
  const auto three = [&](int y) {
    const word own = mask.at({at.x >> 5, y});
    if (bit != 0 && bit != 31) return own >> (bit - 1);
    const word beside = mask.at({(at.x >> 5) + (bit == 0 ? -1 : 1), y});
    return bit == 0 ? own << 1 | beside >> 31 : own >> 30 | beside << 2;
  };
  const word above = three(at.y - 1);
  const word level = three(at.y);
  return (level >> 2 & 1) | (above >> 1 & 2) | (above << 1 & 4) | (above << 3 & 8) | (level << 4 & 16) |
         (three(at.y + 1) & 7) << 5;
}

/// The two constants are tables of the steps in x and in y, plus 1, with two bits for each direction.
GPUIMG_DETAIL_INLINE point step_from(point at, int direction) {
  return {at.x + (0x901a >> 2 * direction & 3) - 1, at.y + (0xa901 >> 2 * direction & 3) - 1};
}

GPUIMG_DETAIL_INLINE bool in_one_square(point a, point b) { return word((a.x ^ b.x) | (a.y ^ b.y)) < square_side; }

/// A border's stay at one pixel. The background lies on its right.
struct border_visit {
  point at;
  word ring;  ///< Its neighbours. Times 0x101 they stand twice in a row, so that a shift rotates them.
  int back;   ///< The direction of the pixel before.
  int ahead;

  GPUIMG_DETAIL_INLINE border_visit(point place, word around, int before)
      : at(place), ring(around), back(before), ahead(first_from(before + 1)) {}

  /// The one that passes a neighbour which is not set. The pixel must have another that is.
  GPUIMG_DETAIL_INLINE static border_visit past(point place, word around, int direction) {
    return {place, around, (direction + highest_bit(around * 0x101 >> direction & 0xff)) & 7};
  }

  GPUIMG_DETAIL_INLINE point next_place() const { return step_from(at, ahead); }
  GPUIMG_DETAIL_INLINE border_visit next(const bit_mask& mask) const {
    return {next_place(), neighbours_in(mask, next_place()), ahead ^ 4};
  }

  GPUIMG_DETAIL_INLINE bool is_corner() const { return ahead != (back ^ 4); }

  /// A border starts at the first pixel of its region, or left of the first pixel of its hole. If this visit could be
  /// such a start, it gives that first pixel's number among the mask's bits.
  GPUIMG_DETAIL_INLINE word start_in(const bit_mask& mask) const {
    const word own = word(at.y) * word(32 * mask.size.width) + word(at.x);
    return ahead == 1 ? own + 1 : (ring & 0x1e) == 0 && ahead == first_from(4) ? own : no_start;
  }

 private:
  GPUIMG_DETAIL_INLINE int first_from(int direction) const {
    return (direction + lowest_bit(ring * 0x101 >> direction)) & 7;
  }
};

/// A border, followed forwards from where it enters a square.
struct alignas(16) border_link {
  int next;  ///< The link after these points, or -1 once they hold the border's start.
  word points;
  word start;   ///< The first place among them at which a border could start.
  word before;  ///< How many of the points come before that.
};

/// The borders of one image.
struct image_borders {
  /// Each corner of a pixel on a square's edge lets at most one border in.
  static constexpr int links_in_square = 4 * square_side;

  bit_mask mask;
  bit_mask starts;  ///< Where each border starts, as `border_visit::start_in` has it.
  word* lengths;    ///< Of each, at half its start's number. No two start side by side.
  border_link* links;
  bool only_corners;

  /// The link that begins when a border comes to `at` from the direction `back`.
  GPUIMG_DETAIL_INLINE int link_at(point at, int back) const {
    const int corner = back | 1;
    const int x = (at.x & 31) + int(corner == 1 || corner == 7);
    const int y = (at.y & 31) + int(corner > 4);
    const int on_edge = y == 0 ? x : y == 32 ? 33 + x : x == 0 ? 65 + y : 96 + y;
    return ((at.y >> 5) * mask.size.width + (at.x >> 5)) * links_in_square + on_edge;
  }

  /// Calls `take(visit)` for `from` and those after it, while that returns true. If the border leaves the square first,
  /// this returns the link that it goes on with, and otherwise -1.
  template <class Take>
  GPUIMG_DETAIL_INLINE int walk(border_visit from, Take take) const {
    GPUIMG_DETAIL_NO_UNROLL
    for (; take(from); from = from.next(mask)) {
      if (!in_one_square(from.at, from.next_place())) return link_at(from.next_place(), from.ahead ^ 4);
    }
    return -1;
  }

  GPUIMG_DETAIL_INLINE bool has_point(const border_visit& own) const { return !only_corners || own.is_corner(); }

  /// Calls `take(visit)` for each with which a border enters its square, in one word.
  template <class Take>
  GPUIMG_DETAIL_INLINE void each_entry(point place, Take take) const {
    const word bits = mask.at(place);
    const word inner = mask.at({place.x, place.y - 1}) & mask.at({place.x, place.y + 1}) &
                       (bits << 1 | mask.at({place.x - 1, place.y}) >> 31) &
                       (bits >> 1 | mask.at({place.x + 1, place.y}) << 31);
    const bool is_on_edge = (place.y + 1) % square_side < 2;
    for (word rest = bits & ~inner & (is_on_edge ? ~0U : 0x80000001); rest != 0; rest &= rest - 1) {
      const point at{32 * place.x + lowest_bit(rest), place.y};
      const word ring = neighbours_in(mask, at);
      // The neighbours after one from which a border comes are not set, up to one that shares a side.
      for (word backs = ring & ~(ring * 0x101 >> 1) & (0xaa | ~(ring * 0x101 >> 2)); backs != 0; backs &= backs - 1) {
        if (!in_one_square(at, step_from(at, lowest_bit(backs)))) take(border_visit(at, ring, lowest_bit(backs)));
      }
    }
  }

  GPUIMG_DETAIL_INLINE bool is_hole(word start) const { return (mask.words[start / 32] >> start % 32 & 1) == 0; }
};

struct batch_borders {
  bit_masks masks;
  bit_masks starts;
  image_arrays<word> lengths;
  image_arrays<border_link> links;
  bool only_corners;

  GPUIMG_DETAIL_INLINE image_borders operator[](int image) const {
    return {masks[image], starts[image], lengths[image], links[image], only_corners};
  }
};

/// The numbers of the links that exist, in any order.
struct link_list {
  image_arrays<int> count;
  image_arrays<int> numbers;
};

/// Measures each link, and each border that lies within one square.
struct trace_borders : word_pass {
  static constexpr const char* name = "trace";

  batch_borders all;
  link_list listed;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const image_borders borders = all[image];
    block.warp_phase([&](unsigned thread) {
      const point place = place_of(thread, tile);
      if (!contains(borders.mask.size, place.x, place.y)) return;
      borders.each_entry(place, [&](const border_visit& first) {
        border_link own{0, 0, no_start, 0};
        own.next = borders.walk(first, [&](const border_visit& each) {
          if (const word start = each.start_in(borders.mask); start < own.start)
            own = {0, own.points, start, own.points};
          own.points += word(borders.has_point(each));
          return true;
        });
        const int number = borders.link_at(first.at, first.back);
        borders.links[number] = own;
        listed.numbers[image][atomic_add(*listed.count[image], 1)] = number;
      });
      borders.starts.set(place, starts_within_squares(borders, place));
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static word starts_within_squares(const image_borders& borders, point place) {
    const bit_mask& mask = borders.mask;
    const word bits = mask.at(place);
    const word above = mask.at({place.x, place.y - 1});
    const word left = bits << 1 | mask.at({place.x - 1, place.y}) >> 31;
    const word aslant =
        above << 1 | mask.at({place.x - 1, place.y - 1}) >> 31 | above >> 1 | mask.at({place.x + 1, place.y - 1}) << 31;
    word found = 0;
    for (word rest = (bits & ~(left | above | aslant)) | (~bits & left & above); rest != 0; rest &= rest - 1) {
      const int bit = lowest_bit(rest);
      const bool is_hole = (bits >> bit & 1) == 0;
      const point at{32 * place.x + bit - int(is_hole), place.y};
      const word ring = neighbours_in(mask, at);
      const word start = word(mask.index_of(place)) * 32 + word(bit);
      word points = ring == 0 ? 1 : 0;
      if (ring != 0 && !closes(borders, border_visit::past(at, ring, is_hole ? 0 : 4), start, points)) continue;
      found |= 1U << bit;
      borders.lengths[start / 2] = points;
    }
    return found;
  }

  /// Whether a border comes back to `first` within its square, and has no earlier start.
  GPUIMG_DETAIL_INLINE static bool closes(const image_borders& borders, const border_visit& first, word start,
                                          word& points) {
    int passed = 0;
    borders.walk(first, [&](const border_visit& each) {
      const word own = each.start_in(borders.mask);
      passed += int(own == start);
      points += word(passed < 2 && borders.has_point(each));
      return own >= start && passed < 2;
    });
    return passed == 2;
  }
};

/// One round of pointer jumping, after which each link stands for `hops` times as many. It has gone round its border
/// once it meets the same start twice.
struct jump_links : pass_defaults {
  static constexpr const char* name = "jump";
  static constexpr int hops = 8;
  static constexpr int most_blocks = 1024;

  batch_borders all;
  link_list listed;
  image_arrays<border_link> jumped;
  int stride;

  GPUIMG_HOST_DEVICE static extent tile() { return {threads, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const image_borders borders = all[image];
    block.warp_phase([&](unsigned thread) {
      for (int index = tile.x + int(thread); index < *listed.count[image]; index += stride) {
        const int number = listed.numbers[image][index];
        border_link own = borders.links[number];
        for (int hop = 1; hop < hops && own.next >= 0; ++hop) {
          const border_link more = borders.links[own.next];
          const bool has_gone_round = more.start == own.start && own.start != no_start;
          if (has_gone_round && more.next >= 0) note_border(borders, own.start, own.points - own.before + more.before);
          if (more.start < own.start) own = {0, own.points, more.start, own.points + more.before};
          own.next = has_gone_round ? -1 : more.next;
          own.points += more.points;
        }
        jumped[image][number] = own;
      }
    });
  }

 private:
  /// Many links may do this for one border, so all but the first only read.
  GPUIMG_DETAIL_INLINE static void note_border(const image_borders& borders, word start, word points) {
    word& starts = borders.starts.words[start / 32];
    if ((atomic_load(starts) >> start % 32 & 1) != 0) return;
    atomic_or(starts, 1U << start % 32);
    borders.lengths[start / 2] = points;
  }
};

/// Afterwards each link has its border's start, and how many points lie between the two.
template <class Passes>
batch_borders traced(Passes& all, const bit_masks& masks, bool only_corners) {
  const std::size_t links = std::size_t(masks.size.width) * unsigned(divide_up(masks.size.height, square_side)) *
                            image_borders::links_in_square;
  batch_borders borders{masks, bit_masks::from(all), all.template arrays<word>(16 * masks.words.count),
                        all.template arrays<border_link>(links), only_corners};
  const link_list listed{all.template arrays<int>(1), all.template arrays<int>(links)};
  auto spare = all.template arrays<border_link>(links);
  all.clear(listed.count);
  all.run(trace_borders{{}, borders, listed}, masks.size);
  const int blocks = clamp(int(links / jump_links::threads), 1, max_of(jump_links::most_blocks / all.images, 8));
  for (std::size_t spanned = 1; spanned < 2 * links; spanned *= jump_links::hops) {
    all.run(jump_links{{}, borders, listed, spare, blocks * jump_links::threads}, {blocks * jump_links::threads, 1});
    spare = std::exchange(borders.links, spare);
  }
  return borders;
}

}  // namespace gpuimg::detail
