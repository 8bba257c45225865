// Closed outlines, as lists of points.
#pragma once

#include <gpuimg/memory/batch_view.cuh>

namespace gpuimg {

/// The points of one contour.
struct contour {
  const point* points;
  int count;
};

/// The caller's memory for contours. Each of the `images` has its own counts, and its own part of each array.
///
/// The table has room for all if `count` is at most `capacity`, and `point_count` at most `point_capacity`. Otherwise
/// it holds the first contours that fit whole, and the others are empty. Points that no contour has are not written.
template <memory_space Space>
struct basic_contour_table {
  int* count;        ///< Gets how many contours there are, even if that is more than `capacity`.
  int* point_count;  ///< The same for their points.
  int capacity;
  int point_capacity;
  int* starts;  ///< `capacity + 1` of them. Contour `i` has the points from `starts[i]` up to `starts[i + 1]`.
  point* points;
  int* parents = nullptr;  ///< For each, the number of the contour round it, or -1. It may be null.
  int images = 1;

  /// The table of one image.
  GPUIMG_HOST_DEVICE basic_contour_table of_image(int image) const {
    const auto after = [&](auto* first, int each) {
      return first == nullptr ? first : first + std::size_t(each) * unsigned(image);
    };
    return {count + image,           point_count + image,         capacity,
            point_capacity,          after(starts, capacity + 1), after(points, point_capacity),
            after(parents, capacity)};
  }

  /// How many contours of the first image have an entry. It reads the table, as does `[]`.
  GPUIMG_HOST_DEVICE int size() const { return detail::clamp(*count, 0, capacity); }

  /// Whatever the table holds, the points lie within it.
  GPUIMG_HOST_DEVICE contour operator[](int index) const {
    const int first = detail::clamp(starts[index], 0, point_capacity);
    return {points + first, detail::clamp(starts[index + 1], first, point_capacity) - first};
  }
};

using contour_table = basic_contour_table<memory_space::device>;
using host_contour_table = basic_contour_table<memory_space::host>;

namespace detail {

template <memory_space Space>
status check_capacities(const basic_contour_table<Space>& table) {
  if (table.capacity >= 0 && table.point_capacity >= 0 && max_of(table.capacity, table.point_capacity) <= 1 << 30)
    return check_count("contour table", table.images);
  return failure(status_code::bad_size, "contour table capacities are %d and %d; each must be from 0 to 2^30",
                 table.capacity, table.point_capacity);
}

}  // namespace detail
}  // namespace gpuimg
