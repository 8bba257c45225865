// Numbering a mask's connected regions.
#pragma once

#include <gpuimg/algorithms/connect.cuh>
#include <gpuimg/algorithms/prefix_sums.cuh>
#include <gpuimg/algorithms/region_table.cuh>

namespace gpuimg {
namespace detail {

/// What the passes that number the regions share. A region's label is how many roots come before its own, plus one.
struct numbering {
  static constexpr int stretch = summed_stretch;  ///< How many words one block counts the roots of.

  batch_regions all;
  image_arrays<word> roots;  ///< For each word: a bit for each span that is a root and is kept, and above those how
                             ///< many come before it in its stretch.
  image_arrays<int> before;  ///< For each stretch: first how many roots it has, and then how many come before it.

  /// 0 for a region that is dropped.
  GPUIMG_DETAIL_INLINE int label_of(int image, int root) const {
    const unsigned index = unsigned(root) / spans_in_word;
    const word own = roots[image][index];
    const word bit = 1U << root % spans_in_word;
    if ((own & bit) == 0) return 0;
    return before[image][index / stretch] + int(own >> spans_in_word) + count_bits(own & (bit - 1)) + 1;
  }

  /// Each span's label. The weights have been used by then.
  GPUIMG_DETAIL_INLINE span_values<int> labels(int image) const { return all[image].weights; }

  /// As a reader for `read_out`.
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<std::int32_t, N> run(int image, int x, int y) const {
    const word bits = all[image].mask.at({x >> 5, y});
    const span_values<int> own = labels(image);
    const int* const first = &own[all[image].first_span({x >> 5, y})];
    return make_run<std::int32_t, N>([&](int i) {
      const int bit = (x & 31) + i;
      return (bits >> bit & 1) != 0 ? first[unsigned(span_at(bits, bit)) * own.words] : 0;
    });
  }
};

struct count_roots : numbering {
  static constexpr const char* name = "roots";
  static constexpr int threads = stretch;
  static constexpr int registers = 0;
  using storage = block_scan<int, threads>;

  int least_area;

  GPUIMG_HOST_DEVICE static extent tile() { return {stretch, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    typename Block::template per_thread<word> found;
    storage::per_thread earlier;
    block.warp_phase([&](unsigned thread) {
      const unsigned index = unsigned(tile.x) + thread;
      found[thread] = index < roots.count ? all.words[image][index].roots : 0;
      for (word rest = least_area > 1 ? found[thread] : 0; rest != 0; rest &= rest - 1) {
        if (all[image].weights[int(index) * spans_in_word + lowest_bit(rest)] < least_area)
          found[thread] ^= rest & -rest;
      }
      earlier[thread] = count_bits(found[thread]);
    });
    shared.scan(block, earlier, plus{});
    block.warp_phase([&](unsigned thread) {
      const unsigned index = unsigned(tile.x) + thread;
      if (index < roots.count) roots[image][index] = found[thread] | word(earlier[thread]) << spans_in_word;
      if (thread == 0) before[image][tile.x / stretch] = shared.total(plus{});
    });
  }
};

struct store_count {
  int* counts;

  GPUIMG_DETAIL_INLINE void operator()(int image, int total) const { counts[image] = total; }
};

struct number_spans : word_pass, numbering {
  static constexpr const char* name = "number";

  struct storage {
    tile_spans<int> labels;  ///< Of the heads.
    tile_totals totals;
  };

  image_arrays<whole_totals> totals;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const image_regions regions = all[image];
    const point corner{32 * tile.x, tile.y};
    block.phase([&](unsigned thread) {
      shared.totals.clear(thread);
      regions.each_head(thread, tile, [&](int number, int head) {
        shared.labels[number] = label_of(image, regions.trees.root_of(head));
      });
    });
    block.phase([&](unsigned thread) {
      const point place = place_of(thread, tile);
      // Neighbouring spans mostly belong to one region, and are then measured together.
      int label = 0;
      word pending = 0;
      const auto measure = [&] {
        if (unsigned(label - 1) < totals.count) shared.totals.add(label, pending, place, corner, totals[image]);
        pending = 0;
      };
      regions.each_span_at(place, [&](int span, word bits, int head) {
        if (shared.labels[head] != label) measure();
        labels(image)[span] = label = shared.labels[head];
        pending |= bits;
      });
      measure();
    });
    block.warp_phase([&](unsigned thread) { shared.totals.flush(thread, corner, totals[image]); });
  }
};

template <class Passes, class Mask>
numbering find_labels(Passes& all, const Mask& mask, neighbours touching, int least_area, const region_table& table) {
  const bit_masks masks = packed<false>(all, mask);
  const std::size_t words = masks.words.count;
  const numbering shared{connected(all, masks, touching, masks, least_area > 1 ? least_area : 0),
                         all.template arrays<word>(words),
                         all.template arrays<int>(divide_up<std::size_t>(words, numbering::stretch))};
  // No two regions have pixels side by side.
  const std::size_t most_regions =
      std::size_t(divide_up(all.size.width, 2)) *
      unsigned(touching == neighbours::eight ? divide_up(all.size.height, 2) : all.size.height);
  const auto totals = all.template arrays<whole_totals>(min_of<std::size_t>(unsigned(table.capacity), most_regions));
  all.clear(totals);
  all.run(count_roots{shared, least_area}, {int(words), 1});
  all.run(sum_stretches<int, store_count>{{}, shared.before, {table.count}}, {1, 1});
  all.run(number_spans{{}, shared, totals}, masks.size);
  all.run(fill_table{{}, totals, table}, {table.capacity, 1});
  return shared;
}

}  // namespace detail

/// Numbers the connected regions of the pixels that are not zero, from 1, by each one's first pixel in row order, as
/// `scipy.ndimage.label`. `labels` has `std::int32_t` pixels. A region of fewer than `least_area` pixels becomes 0, and
/// is not counted. Refuses a capacity that is negative or past 2^30.
template <class Mask, class Labels>
status label(const Mask& mask, Labels&& labels, region_table table, neighbours touching, int least_area,
             detail::needed_workspace work) {
  static_assert(std::is_same_v<detail::pixel_of<Labels>, std::int32_t>, "gpuimg: labels must be std::int32_t");
  if (status result = detail::check_neighbours("label", touching); !result) return result;
  if (table.capacity < 0 || table.capacity > 1 << 30)
    return detail::failure(status_code::bad_size, "region table capacity is %d; it must be from 0 to 2^30",
                           table.capacity);
  const auto entries = [&](const void* array) { return array == nullptr ? 0 : std::size_t(table.capacity); };
  return detail::run_algorithm(
      *work, detail::as_source(mask), labels,
      {{"region table count", table.count},
       {"region table boxes", table.boxes, entries(table.boxes)},
       {"region table areas", table.areas, entries(table.areas)},
       {"region table centroids", table.centroids, entries(table.centroids)}},
      [&](auto& all, const auto& chain, const auto& destinations) {
        detail::write_out(all,
                          detail::find_labels(all, chain, touching, least_area, detail::from_image(table, all.first)),
                          destinations);
      });
}

/// The same with every region kept.
template <class Mask, class Labels>
status label(const Mask& mask, Labels&& labels, region_table table, neighbours touching,
             detail::needed_workspace work) {
  return gpuimg::label(mask, labels, table, touching, 1, *work);
}

}  // namespace gpuimg
