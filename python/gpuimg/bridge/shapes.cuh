// Tables of contours, and of what is measured of regions.
#pragma once

#include <gpuimg/algorithms/contours.cuh>
#include <gpuimg/algorithms/region_measures.cuh>

#include "values.cuh"

namespace gpuimg::python {

/// `images` is -1 for one that is no batch.
inline basic_contour_table<space> new_contours(call& in, int images, int capacity, int point_capacity) {
  return {in.result<int>({images}),
          in.result<int>({images}),
          capacity,
          point_capacity,
          in.result<int>({images, capacity + 1}),
          reinterpret_cast<point*>(in.result<int>({images, point_capacity, 2})),
          in.result<int>({images, capacity}),
          std::abs(images)};
}

/// A capacity of -1 becomes all that a small mask can have, and grows with the pixels of a large one.
template <class Mask>
basic_contour_table<space> contours_for(call& in, const Mask& mask, int capacity, int point_capacity) {
  gpuimg::check(mask).check();
  const extent size = largest_size(as_source(mask), batch_length(mask));
  const std::int64_t pixels = min_of<std::int64_t>(std::int64_t{size.width} * size.height, max_contoured);
  return new_contours(in, batch_length(mask),
                      capacity >= 0 ? capacity : int(clamp<std::int64_t>(1 << 14, pixels / 64, pixels / 2 + 1)),
                      point_capacity >= 0 ? point_capacity : int(clamp<std::int64_t>(1 << 18, pixels / 4, 2 * pixels)));
}

/// Contours that Python has given, with their shapes checked.
struct given_contours : basic_contour_table<space> {
  bool is_batch;

  given_contours(call& in, const channels<int, 5>& at) {
    const auto array = [&](int field) {
      return reinterpret_cast<int*>(first_byte_of(in.tensor(in[at[field]], "contours")));
    };
    const DLTensor& all = in.tensor(in[at[3]], "contours");
    const DLTensor& entries = in.tensor(in[at[4]], "contours");
    is_batch = all.ndim == 3;
    static_cast<basic_contour_table&>(*this) = {array(0),
                                                array(1),
                                                narrowed(entries.shape[entries.ndim - 1]),
                                                narrowed(all.shape[all.ndim - 2]),
                                                array(2),
                                                reinterpret_cast<point*>(array(3)),
                                                array(4),
                                                is_batch ? narrowed(all.shape[0]) : 1};
    check_capacities(*this).check();
  }

  basic_contour_table<space> new_like(call& in) const {
    return new_contours(in, is_batch ? images : -1, capacity, point_capacity);
  }

  /// A `T` for each contour, as an array of the `Number`s in it.
  template <class T, class Number>
  T* new_entries(call& in) const {
    return reinterpret_cast<T*>(in.result<Number>({is_batch ? images : -1, capacity, sizeof(T) / sizeof(Number)}));
  }
};

/// A `T` for each label of each image, as an array of its doubles.
template <class T, class Labels>
T* new_region_entries(call& in, const Labels& labels, int capacity) {
  gpuimg::check(labels).check();
  return reinterpret_cast<T*>(in.result<double>({batch_length(labels), capacity, sizeof(T) / 8}));
}

}  // namespace gpuimg::python
