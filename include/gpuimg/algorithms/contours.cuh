// The outlines of a mask's regions and holes.
#pragma once

#include <gpuimg/algorithms/borders.cuh>
#include <gpuimg/algorithms/each_contour.cuh>

namespace gpuimg {

/// Which points a contour has: every pixel that it passes, or only those at which it turns.
enum class contour_points { all, corners };

/// The most pixels that a mask may have for `contours`. Their points can then be counted in an `int`.
inline constexpr int max_contoured = 1 << 29;

namespace detail {

struct contour_counts {
  int contours;
  int points;

  GPUIMG_DETAIL_INLINE contour_counts operator+(contour_counts more) const {
    return {contours + more.contours, points + more.points};
  }
};

/// Counts the contours that start in each word of a mask, and their points.
template <memory_space Space>
struct counted_borders {
  batch_borders all;
  basic_contour_table<Space> table;
  image_arrays<int> used;  ///< How many points the contours that fit have.

  /// Of the contours that start at `bits` of word `index`.
  GPUIMG_DETAIL_INLINE contour_counts at(int image, int index, word bits = ~0U) const {
    contour_counts own{};
    for (word rest = all.starts.words[image][index] & bits; rest != 0; rest &= rest - 1)
      own = own + contour_counts{1, int(all.lengths[image][16 * index + lowest_bit(rest) / 2])};
    return own;
  }

  GPUIMG_DETAIL_INLINE void operator()(int image, contour_counts total) const {
    table.count[image] = total.contours;
    table.point_count[image] = *used[image] = total.points;
  }
};

/// Writes the points, and where each contour's begin. Its parent is as `finish_table` expects it.
template <memory_space Space>
struct write_contours : word_pass {
  static constexpr const char* name = "contours";

  counted_borders<Space> counted;
  prefix_sums<contour_counts> sums;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const image_borders borders = counted.all[image];
    block.warp_phase([&](unsigned thread) {
      const point place = place_of(thread, tile);
      if (!contains(borders.mask.size, place.x, place.y)) return;
      borders.each_entry(place, [&](const border_visit& first) {
        const border_link own = borders.links[borders.link_at(first.at, first.back)];
        write_points(image, first, own.start, before(image, own.start), borders.lengths[own.start / 2] - own.before,
                     false);
      });
      const int index = borders.mask.index_of(place);
      contour_counts earlier = sums(image, index);
      for (word rest = borders.starts.at(place); rest != 0; rest &= rest - 1) {
        const word start = 32 * word(index) + word(lowest_bit(rest));
        write_start(image, {32 * place.x + lowest_bit(rest), place.y}, start, earlier);
        earlier = earlier + contour_counts{1, int(borders.lengths[start / 2])};
      }
    });
  }

 private:
  GPUIMG_DETAIL_INLINE contour_counts before(int image, word start) const {
    return sums(image, int(start / 32)) + counted.at(image, int(start / 32), (1U << start % 32) - 1);
  }

  GPUIMG_DETAIL_INLINE bool fits(contour_counts earlier, word points) const {
    return earlier.contours < counted.table.capacity && earlier.points + int(points) <= counted.table.point_capacity;
  }

  /// From `first`, which has point number `index`, up to where the border leaves the square or, if it `may_close`,
  /// ends.
  GPUIMG_DETAIL_INLINE void write_points(int image, const border_visit& first, word start, contour_counts earlier,
                                         word index, bool may_close) const {
    const image_borders borders = counted.all[image];
    const word length = borders.lengths[start / 2];
    if (!fits(earlier, length)) return;
    point* const points = counted.table.of_image(image).points + earlier.points;
    borders.walk(first, [&](const border_visit& each) {
      if (!borders.has_point(each)) return true;
      index = index == length ? 0 : index;
      points[index++] = each.at;
      return !may_close || index < length;
    });
  }

  GPUIMG_DETAIL_INLINE void write_start(int image, point first, word start, contour_counts earlier) const {
    const image_borders borders = counted.all[image];
    const auto table = counted.table.of_image(image);
    if (earlier.contours > table.capacity) return;
    table.starts[earlier.contours] = earlier.points;
    const bool is_hole = borders.is_hole(start);
    if (earlier.contours < table.capacity && table.parents != nullptr)
      table.parents[earlier.contours] = parent_of(image, first, is_hole);
    const point at{first.x - int(is_hole), first.y};
    if (!fits(earlier, borders.lengths[start / 2])) {
      // Only the first contour that does not fit still starts within the table.
      if (earlier.points <= table.point_capacity) *counted.used[image] = earlier.points;
    } else if (const word ring = neighbours_in(borders.mask, at); ring == 0) {
      table.points[earlier.points] = at;
    } else {
      write_points(image, border_visit::past(at, ring, is_hole ? 0 : 4), start, earlier, 0, true);
    }
  }

  /// As in Suzuki and Abe's method, the nearest border on the left is the parent if just one of the two is a hole's.
  /// Otherwise it is a sibling, and this returns -2 less the sibling's number.
  GPUIMG_DETAIL_INLINE int parent_of(int image, point first, bool is_hole) const {
    const image_borders borders = counted.all[image];
    // The nearest pixel on the left that is like the first.
    const word flips = is_hole ? ~0U : 0;
    int column = first.x >> 5;
    word alike = (borders.mask.at({column, first.y}) ^ flips) & ((1U << (first.x & 31)) - 1);
    while (alike == 0 && column >= 0) alike = borders.mask.at({--column, first.y}) ^ flips;
    if (alike == 0) return -1;
    const point at{32 * column + highest_bit(alike) + int(is_hole), first.y};
    const word ring = neighbours_in(borders.mask, at);
    word start = word(first.y) * word(32 * borders.mask.size.width) + word(at.x);
    if (ring != 0) {
      const int link = borders.walk(border_visit::past(at, ring, is_hole ? 4 : 0), [&](const border_visit& each) {
        start = each.start_in(borders.mask);
        return start == no_start || (borders.starts.words[start / 32] >> start % 32 & 1) == 0;
      });
      if (link >= 0) start = borders.links[link].start;
    }
    const int number =
        sums(image, int(start / 32)).contours + count_bits(borders.starts.words[start / 32] & ((1U << start % 32) - 1));
    return borders.is_hole(start) != is_hole ? number : -2 - number;
  }
};

/// Empties the contours that do not fit, and the entries past the last. A contour that knows only an earlier sibling
/// takes over what that knows, until it has their parent.
template <memory_space Space>
struct finish_table : pass_defaults {
  static constexpr const char* name = "parents";

  basic_contour_table<Space> tables;
  image_arrays<int> used;

  GPUIMG_HOST_DEVICE static extent tile() { return {threads, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const auto table = tables.of_image(image);
    block.warp_phase([&](unsigned thread) {
      const int index = tile.x + int(thread);
      if (index > table.capacity) return;
      const bool is_found = index < *table.count;
      table.starts[index] = is_found ? min_of(table.starts[index], *used[image]) : *used[image];
      if (index == table.capacity || table.parents == nullptr) return;
      if (!is_found) table.parents[index] = -1;
      for (int parent = table.parents[index]; parent < -1; atomic_store(table.parents[index], parent))
        parent = atomic_load(table.parents[-2 - parent]);
    });
  }
};

}  // namespace detail

/// The borders of the pixels that are not zero, and of their holes, as `cv::findContours` with `RETR_TREE`: the same
/// points, from the same first one. Contours are ordered by where they start, in row order. Refuses a table for another
/// number of images, and a mask of more than `max_contoured` pixels.
template <class Mask, memory_space Space>
status contours(const Mask& mask, const basic_contour_table<Space>& table, contour_points which,
                detail::needed_workspace work) {
  using namespace detail;
  static_assert(measured_in<held_t<Mask>> == Space,
                "gpuimg: a mask on the host takes a host_contour_table, and one on the device a contour_table");
  const auto source = as_source(mask);
  const int images = std::abs(count_of(source));
  if (status result = check_capacities(table); !result) return result;
  if (images != table.images)
    return failure(status_code::size_mismatch, "mask has %d images, but the contour table is for %d", images,
                   table.images);
  if (which != contour_points::all && which != contour_points::corners)
    return failure(status_code::bad_value, "contour_points is %d; it must be all or corners", int(which));
  const auto find = [&](auto& all, const auto& chain, int first) {
    if (std::int64_t{all.size.width} * all.size.height > max_contoured && all.split.result)
      all.split.result = failure(status_code::bad_size, "mask is %dx%d; contours takes at most 2^29 pixels",
                                 all.size.width, all.size.height);
    const bit_masks masks = packed<false>(all, chain);
    const counted_borders<Space> counted{traced(all, masks, which == contour_points::corners), table.of_image(first),
                                         all.template arrays<int>(1)};
    all.run(write_contours<Space>{{}, counted, summed(all, int(masks.words.count), counted)}, masks.size);
    all.run(finish_table<Space>{{}, counted.table, counted.used}, {table.capacity + 1, 1});
  };
  const auto [count, point_count, starts, points, parents] = arrays_in_table(table, false);
  return run_measure(*work, mask, {count, point_count, starts, points, parents}, [&](auto& all, const auto& chain) {
    all.in_groups(chain, [&](auto& some, const auto& part) { find(some, part, some.first); });
  });
}

/// The same with all points.
template <class Mask, memory_space Space>
status contours(const Mask& mask, const basic_contour_table<Space>& table, detail::needed_workspace work) {
  return gpuimg::contours(mask, table, contour_points::all, *work);
}

}  // namespace gpuimg
