// Keeping the best of boxes that overlap.
#pragma once

#include <gpuimg/algorithms/suppression.cuh>

namespace gpuimg {

/// `count` boxes for each of `images`, one image after the other.
template <memory_space Space>
struct basic_scored_boxes {
  const box* boxes;
  const float* scores;
  int count;
  const int* classes = nullptr;  ///< If given, only boxes of one class suppress each other.
  int images = 1;
};

using scored_boxes = basic_scored_boxes<memory_space::device>;
using host_scored_boxes = basic_scored_boxes<memory_space::host>;

/// Where `nms` writes. Each image has a count, and `capacity` entries.
struct index_table {
  int* count;  ///< How many boxes are kept, even if that is more than the capacity.
  int capacity;
  int* indices;  ///< By falling score. Entries past the count are −1.
};

namespace detail {

template <memory_space Space>
struct plain_boxes {
  basic_scored_boxes<Space> given;

  GPUIMG_HOST_DEVICE int count() const { return given.count; }
  GPUIMG_HOST_DEVICE static int rows() { return 1; }
  GPUIMG_DETAIL_INLINE float score(int image, int index, int) const { return given.scores[place_of(image, index)]; }
  GPUIMG_DETAIL_INLINE box box_at(int image, int index) const { return given.boxes[place_of(image, index)]; }
  GPUIMG_DETAIL_INLINE int group_of(int image, int index, int) const {
    return given.classes == nullptr ? 0 : given.classes[place_of(image, index)];
  }
  GPUIMG_DETAIL_INLINE std::int64_t place_of(int image, int index) const {
    return std::int64_t{image} * given.count + index;
  }
};

struct kept_indices {
  int* counts;
  int capacity;
  image_arrays<int> indices;

  GPUIMG_DETAIL_INLINE void keep(int image, int entry, const ranked_box& kept) const {
    indices[image][entry] = kept.index;
  }
  GPUIMG_DETAIL_INLINE void clear(int image, int entry) const { indices[image][entry] = -1; }
};

}  // namespace detail

/// Greedy non-maximum suppression, as torchvision's `nms` and `batched_nms`: a box is dropped if its intersection over
/// union with a better box that was kept is above `iou`. Ties go to the first box, and a box whose score is NaN is
/// dropped. It does not wait. Refuses an `iou` that is not from 0 to 1, and more than `max_boxes`.
template <memory_space Space = memory_space::device>
status nms(const basic_scored_boxes<Space>& given, index_table kept, double iou, detail::needed_workspace work) {
  if (status result = detail::check_suppression("nms", given.count, iou, kept.capacity); !result) return result;
  const auto count = std::size_t(given.count);
  const auto capacity = std::size_t(kept.capacity);
  const batch_view boxes(basic_view<const box, Space>(given.boxes, {given.count, 1}), given.images,
                         count * sizeof(box));
  return detail::run_measure(*work, boxes,
                             {{"scores", given.scores, count},
                              {"classes", given.classes, given.classes == nullptr ? 0 : count},
                              {"index table count", kept.count},
                              {"index table indices", kept.indices, capacity}},
                             [&](auto& all, const auto&) {
                               detail::suppress(
                                   all, detail::plain_boxes<Space>{given}, 0, iou,
                                   detail::kept_indices{kept.count, kept.capacity, {kept.indices, capacity}});
                             });
}

}  // namespace gpuimg
