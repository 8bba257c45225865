// Numbering a mask's connected regions.
#pragma once

#include <gpuimg/algorithms/connect.cuh>
#include <gpuimg/algorithms/region_table.cuh>
#include <gpuimg/engine/block_scan.cuh>

namespace gpuimg {
namespace detail {

/// What the passes that number the regions share. A region's label is how many roots come before its own, plus one.
struct numbering {
  static constexpr int stretch = pass_defaults::threads;  ///< How many words one block counts the roots of.

  region_forests regions;
  int least_area;
  image_arrays<int> numbers;  ///< For each node. First a root has its region's area there, and then each its label.
  image_arrays<word> roots;   ///< For each word: a bit for each span that is a root, and above those how many come
                              ///< before it in its stretch.
  image_arrays<int> before;   ///< For each stretch: first how many roots it has, and then how many come before it.

  /// 0 for a region that is dropped.
  GPUIMG_DETAIL_INLINE int label_of(int image, int node) const {
    const auto root = unsigned(regions[image].root_of(node));
    const word own = roots[image][root / spans_in_word];
    const word bit = 1U << root % spans_in_word;
    if ((own & bit) == 0) return 0;
    return before[image][root / spans_in_word / stretch] + int(own >> spans_in_word) + count_bits(own & (bit - 1)) + 1;
  }

  /// As a reader for `read_out`.
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<std::int32_t, N> run(int image, int x, int y) const {
    const word bits = regions.masks.at(image, x >> 5, y);
    const int* const labels = numbers[image] + regions.first_node({x >> 5, y});
    return make_run<std::int32_t, N>([&](int i) {
      const int bit = (x & 31) + i;
      return (bits >> bit & 1) != 0 ? labels[span_at(bits, bit)] : 0;
    });
  }
};

/// Adds up areas only as far as `least_area`, so that the words of a large region do not queue up at its root.
struct weigh_regions : word_pass, numbering {
  static constexpr const char* name = "areas";

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      regions.each_node(image, place_of(thread, tile), [&](int node, word bits) {
        int& area = numbers[image][regions[image].root_of(node)];
        if (atomic_load(area) < least_area) atomic_add(area, count_bits(bits));
      });
    });
  }
};

struct count_roots : numbering {
  static constexpr const char* name = "roots";
  static constexpr int threads = stretch;
  using storage = block_scan<int, threads>;

  GPUIMG_HOST_DEVICE static extent tile() { return {stretch, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    typename Block::template per_thread<word> found;
    storage::per_thread earlier;
    block.warp_phase([&](unsigned thread) {
      const unsigned index = unsigned(tile.x) + thread;
      found[thread] = 0;
      each_span(index < roots.count ? regions.masks.words[image][index] : 0, [&](int span, word) {
        const int node = int(index) * spans_in_word + span;
        if (regions[image].parent_of(node) == node && (least_area <= 1 || numbers[image][node] >= least_area))
          found[thread] |= 1U << span;
      });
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

/// A block takes one image.
struct count_regions : numbering {
  static constexpr const char* name = "count";
  static constexpr int threads = 1024;
  using storage = block_scan<int, threads>;

  int* counts;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect) const {
    storage::per_thread earlier;
    const auto each_own = [&](unsigned thread, auto visit) {
      const unsigned share = divide_up<unsigned>(unsigned(before.count), threads);
      for (unsigned i = thread * share; i < min_of((thread + 1) * share, unsigned(before.count)); ++i)
        visit(before[image][i]);
    };
    block.warp_phase([&](unsigned thread) {
      earlier[thread] = 0;
      each_own(thread, [&](int own) { earlier[thread] += own; });
    });
    shared.scan(block, earlier, plus{});
    block.warp_phase([&](unsigned thread) {
      each_own(thread, [&](int& own) {
        earlier[thread] += own;
        own = earlier[thread] - own;
      });
      if (thread == 0) counts[image] = shared.total(plus{});
    });
  }
};

struct number_spans : word_pass, numbering {
  static constexpr const char* name = "number";
  using storage = tile_totals;

  image_arrays<whole_totals> totals;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const point corner{32 * tile.x, tile.y};
    block.phase([&](unsigned thread) { shared.clear(thread); });
    block.phase([&](unsigned thread) {
      const point place = place_of(thread, tile);
      // Neighbouring spans mostly belong to one region, and are then measured together.
      int label = 0;
      word pending = 0;
      const auto measure = [&] {
        if (unsigned(label - 1) < totals.count) shared.add(label, pending, place, corner, totals[image]);
        pending = 0;
      };
      regions.each_node(image, place, [&](int node, word bits) {
        const int own = numbers[image][node] = label_of(image, node);
        if (own != label) measure();
        label = own;
        pending |= bits;
      });
      measure();
    });
    block.warp_phase([&](unsigned thread) { shared.flush(thread, corner, totals[image]); });
  }
};

template <class Passes>
numbering numbered(Passes& all, const region_forests& regions, int least_area, const region_table& table) {
  const extent size = regions.masks.size;
  const std::size_t words = regions.masks.words.count;
  const numbering shared{regions, least_area, all.template arrays<int>(regions.parents.count),
                         all.template arrays<word>(words),
                         all.template arrays<int>(divide_up<std::size_t>(words, numbering::stretch))};
  const auto totals = all.template arrays<whole_totals>(unsigned(table.capacity));
  if (least_area > 1) {
    all.clear(shared.numbers);
    all.run(weigh_regions{{}, shared}, size);
  }
  all.clear(totals);
  all.run(count_roots{shared}, {int(words), 1});
  all.run(count_regions{shared, table.count}, {1, 1});
  all.run(number_spans{{}, shared, totals}, size);
  all.run(fill_table{{}, totals, table}, {table.capacity, 1});
  return shared;
}

}  // namespace detail

/// Numbers the connected regions of the pixels that are not zero, from 1, by each one's first pixel in row order, as
/// `scipy.ndimage.label`. `labels` has `std::int32_t` pixels. A region of fewer than `least_area` pixels becomes 0, and
/// is not counted. Refuses a capacity that is negative or past 2^30.
template <class Mask, class Labels, detail::is_workspace Workspace>
status label(const Mask& mask, Labels&& labels, region_table table, neighbours touching, int least_area,
             Workspace&& work) {
  static_assert(std::is_same_v<detail::pixel_of<Labels>, std::int32_t>, "gpuimg: labels must be std::int32_t");
  if (status result = detail::check_neighbours("label", touching); !result) return result;
  if (table.capacity < 0 || table.capacity > 1 << 30)
    return detail::failure(status_code::bad_size, "region table capacity is %d; it must be from 0 to 2^30",
                           table.capacity);
  const auto entries = [&](const void* array) { return array == nullptr ? 0 : std::size_t(table.capacity); };
  return detail::run_algorithm(
      work, detail::as_source(mask), labels,
      {{"region table count", table.count},
       {"region table boxes", table.boxes, entries(table.boxes)},
       {"region table areas", table.areas, entries(table.areas)},
       {"region table centroids", table.centroids, entries(table.centroids)}},
      [&](auto& all, const auto& chain, const auto& destinations) {
        const auto regions = detail::connected(all, detail::packed<false>(all, chain), touching);
        detail::write_out(all, detail::numbered(all, regions, least_area, table), destinations);
      });
}

/// The same with every region kept.
template <class Mask, class Labels, detail::is_workspace Workspace>
status label(const Mask& mask, Labels&& labels, region_table table, neighbours touching, Workspace&& work) {
  return gpuimg::label(mask, labels, table, touching, 1, work);
}

}  // namespace gpuimg
