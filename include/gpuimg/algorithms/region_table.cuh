// Each region's area, box and centroid.
#pragma once

#include <gpuimg/algorithms/bit_mask.cuh>
#include <gpuimg/detail/thread/atomics.cuh>

namespace gpuimg {

/// The caller's memory for what `label` finds, in the images' memory space. Label `n` has entry `n - 1`, and entries
/// past the count are zero. Each image of a batch has a count and `capacity` entries. An array that is not wanted may
/// be null. `slots{boxes, capacity, count}` takes one image's boxes on to `crop_resize`.
struct region_table {
  int* count;  ///< Gets how many regions there are, even if that is more than `capacity`.
  int capacity = 0;
  box* boxes = nullptr;
  int* areas = nullptr;
  float2* centroids = nullptr;  ///< The mean of its pixels' coordinates.
};

namespace detail {

/// The part of a table from that image on.
inline region_table from_image(const region_table& table, int first) {
  const auto later = [&]<class T>(T* entries) {
    return moved(entries, sizeof(T) * unsigned(table.capacity) * unsigned(first));
  };
  return {table.count + first, table.capacity, later(table.boxes), later(table.areas), later(table.centroids)};
}

/// What is known of a region so far. The left and top edges count back from `max_side`, so that all starts at zero.
template <class Sum>
struct region_totals {
  int area;
  int edges[4];
  Sum sum_x;
  Sum sum_y;

  /// `origin` is where the other's sums count from.
  template <class Other>
  GPUIMG_DETAIL_INLINE void add(const region_totals<Other>& more, point origin) {
    atomic_add(area, more.area);
    GPUIMG_DETAIL_UNROLL
    for (int side = 0; side < 4; ++side) atomic_max(edges[side], more.edges[side]);
    atomic_add(sum_x, more.sum_x + Sum(more.area) * Sum(origin.x));
    atomic_add(sum_y, more.sum_y + Sum(more.area) * Sum(origin.y));
  }
};

using whole_totals = region_totals<long_word>;

/// Gathers a tile's share of each region in shared memory. Else all the words of a large region would queue up at its
/// one entry. Where two regions want one slot, the second goes to its entry directly.
class tile_totals {
  static constexpr int slot_count = word_pass::threads;

 public:
  GPUIMG_DETAIL_INLINE void clear(unsigned thread) {
    labels_[thread] = 0;
    totals_[thread] = {};
  }

  /// Takes some bits of the word at `place`. The sums in a slot count from the tile's `corner`, and so fit a word.
  GPUIMG_DETAIL_INLINE void add(int label, word bits, point place, point corner, whole_totals* entries) {
    const int x = 32 * place.x;
    const int area = count_bits(bits);
    // Each mask has the bits whose place has one binary digit set.
    const int places = count_bits(bits & 0xaaaaaaaa) + 2 * count_bits(bits & 0xcccccccc) +
                       4 * count_bits(bits & 0xf0f0f0f0) + 8 * count_bits(bits & 0xff00ff00) +
                       16 * count_bits(bits >> 16);
    const region_totals<int> own{
        area,
        {max_side - x - lowest_bit(bits), max_side - place.y, x + highest_bit(bits) + 1, place.y + 1},
        places + area * (x - corner.x),
        area * (place.y - corner.y)};
    const int slot = label % slot_count;
    if (const int holder = compare_and_swap(labels_[slot], 0, label); holder == 0 || holder == label) {
      totals_[slot].add(own, {});
    } else {
      entries[label - 1].add(own, corner);
    }
  }

  GPUIMG_DETAIL_INLINE void flush(unsigned thread, point corner, whole_totals* entries) const {
    if (labels_[thread] != 0) entries[labels_[thread] - 1].add(totals_[thread], corner);
  }

 private:
  int labels_[slot_count];
  region_totals<int> totals_[slot_count];
};

struct fill_table : pass_defaults {
  static constexpr const char* name = "regions";

  image_arrays<whole_totals> totals;
  region_table table;

  GPUIMG_HOST_DEVICE static extent tile() { return {threads, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      const unsigned index = unsigned(tile.x) + thread;
      if (index >= unsigned(table.capacity)) return;
      const auto [area, edges, sum_x, sum_y] = index < totals.count ? totals[image][index] : whole_totals{};
      const std::size_t entry = std::size_t(table.capacity) * unsigned(image) + index;
      const box bounds{float(max_side - edges[0]), float(max_side - edges[1]), float(edges[2]), float(edges[3])};
      const auto mean = [pixels = area](long_word sum) { return float(divide(double(sum), double(pixels))); };
      if (table.boxes != nullptr) table.boxes[entry] = area > 0 ? bounds : box{};
      if (table.areas != nullptr) table.areas[entry] = area;
      if (table.centroids != nullptr) table.centroids[entry] = area > 0 ? float2{mean(sum_x), mean(sum_y)} : float2{};
    });
  }
};

}  // namespace detail
}  // namespace gpuimg
