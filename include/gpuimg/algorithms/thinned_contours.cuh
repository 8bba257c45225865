// Contours that keep only some of the points of others.
#pragma once

#include <gpuimg/algorithms/each_contour.cuh>

namespace gpuimg::detail {

/// Scratch in which each contour has as much room as it had points.
template <memory_space Space>
struct kept_points {
  basic_contour_table<Space> from;
  image_arrays<point> points;
  image_arrays<int> counts;

  template <class Passes>
  static kept_points in(Passes& all, const basic_contour_table<Space>& from) {
    const kept_points own{from, all.template arrays<point>(unsigned(from.point_capacity)),
                          all.template arrays<int>(unsigned(from.capacity))};
    all.clear(own.counts);
    return own;
  }

  GPUIMG_DETAIL_INLINE point* room_for(int image, contour outline) const {
    return points[image] + (outline.points - from.of_image(image).points);
  }
};

template <memory_space Space>
struct kept_counts {
  kept_points<Space> kept;
  basic_contour_table<Space> to;

  GPUIMG_DETAIL_INLINE std::int64_t at(int image, int index) const {
    return index < to.capacity ? kept.counts[image][index] : 0;
  }

  /// A table that had no room for all its points passes that on.
  GPUIMG_DETAIL_INLINE void operator()(int image, std::int64_t total) const {
    const bool was_full = kept.from.point_count[image] > kept.from.point_capacity;
    to.count[image] = kept.from.count[image];
    to.point_count[image] = int(min_of<std::int64_t>(total, largest<int>));
    if (was_full) to.point_count[image] = max_of(kept.from.point_count[image], to.point_capacity + 1);
  }
};

template <memory_space Space>
struct write_starts : pass_defaults {
  static constexpr const char* name = "starts";

  kept_counts<Space> counted;
  prefix_sums<std::int64_t> sums;

  GPUIMG_HOST_DEVICE static extent tile() { return {threads, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const auto from = counted.kept.from.of_image(image);
    const auto to = counted.to.of_image(image);
    block.warp_phase([&](unsigned thread) {
      const int index = tile.x + int(thread);
      if (index > to.capacity) return;
      // The contours from the first that does not fit all start where that one would.
      const auto has_room = [&](int contours) { return sums(image, contours) <= to.point_capacity; };
      to.starts[index] = int(sums(image, has_room(index) ? index : last_where(index, has_room)));
      if (index < to.capacity && to.parents != nullptr)
        to.parents[index] = from.parents != nullptr ? from.parents[index] : -1;
    });
  }
};

template <memory_space Space>
struct copy_kept_points {
  static constexpr const char* name = "gather";

  kept_counts<Space> counted;

  template <class Crew>
  GPUIMG_DETAIL_INLINE void operator()(const Crew& crew, int image, int number, contour made) const {
    const point* const kept = counted.kept.room_for(image, counted.kept.from.of_image(image)[number]);
    crew.each(made.count, [&](int index) { const_cast<point*>(made.points)[index] = kept[index]; });
  }
};

/// Writes what the work `make(kept_points)` keeps of each contour.
template <memory_space Space, class Make>
status thin_contours(workspace& work, const basic_contour_table<Space>& from, const basic_contour_table<Space>& to,
                     Make make) {
  if (status result = check_capacities(to); !result) return result;
  if (to.capacity != from.capacity || to.images != from.images)
    return failure(status_code::size_mismatch,
                   "the result has a capacity of %d for %d images, but the contours have %d for %d", to.capacity,
                   to.images, from.capacity, from.images);
  const auto plan = [&](auto& all) {
    const kept_counts<Space> counted{kept_points<Space>::in(all, from), to};
    for_each_contour(all, from, make(counted.kept));
    all.run(write_starts<Space>{{}, counted, summed(all, to.capacity + 1, counted)}, {to.capacity + 1, 1});
    for_each_contour(all, to, copy_kept_points<Space>{counted});
  };
  const auto [count, point_count, starts, points, parents] = arrays_in_table(to, true);
  return run_on_contours(work, from, plan, count, point_count, starts, points, parents);
}

}  // namespace gpuimg::detail
