// Boxes and matrices as slots. Those that the host has are checked, where on a GPU a senseless one is left out.
#pragma once

#include <gpuimg/ops/slots.cuh>

#include "values.cuh"

namespace gpuimg::python {

/// Which arguments hold the items, their count and their frames.
struct slot_arguments {
  int items;
  int count;
  int frames;
};

/// How many slots are known to be in use.
inline int used_slots(call& in, slot_arguments at) {
  if (in[at.count].type_index == kTVMFFINone) return max_batch;
  const auto is_count = [](int count) {
    return count >= 0 ? status() : failure(status_code::bad_value, "it is %d, and must not be negative", count);
  };
  check_items<int>(in, at.count, "count", is_count);
  return in.can_check(at.count) ? items_as_given<int>(in, at.count, "count")[0] : 0;
}

/// The frame of each entry of a table that has `each` for every frame. One that is not in use has none.
struct frame_of_entry {
  int each;
  const int* counts;

  GPUIMG_HOST_DEVICE int operator()(int entry, int) const {
    return counts == nullptr || entry % each < counts[entry / each] ? entry / each : -1;
  }
};

/// From boxes of (frames, n, 4), with a count for each frame.
template <class Image>
slots<box> boxes_by_frame(call& in, int boxes_at, int counts_at, const Image& image) {
  const std::span<const box> all = items<box>(in, boxes_at, "boxes");
  const std::int64_t* const shape = cell_of<DLTensor>(in[boxes_at]).shape;
  const int frames = std::abs(batch_length(image));
  if (shape[0] != frames) refuse("ValueError", "boxes is for %d images, but there are %d", int(shape[0]), frames);
  const frame_of_entry frame_of{int(shape[1]), exactly<int>(frames, "images", in, counts_at, "count")};
  return {all.data(), int(all.size()), nullptr, made_for_each(in, int(all.size()), frame_of).values};
}

/// `check(in, at, used)` refuses senseless items.
template <class Item, class Image, class Check>
slots<Item> slots_at(call& in, slot_arguments at, const char* name, const Image& image, Check check) {
  const std::span<const Item> all = items<Item>(in, at.items, name);
  const int capacity = int(all.size());
  const slots<Item> list{all.data(), capacity, exactly<int>(1, "counts", in, at.count, "count"),
                         exactly<int>(capacity, name, in, at.frames, "frames")};
  const int used = used_slots(in, at);
  const auto is_frame = [images = std::abs(batch_length(image))](int frame) {
    if (frame >= 0 && frame < images) return status();
    return failure(status_code::bad_value, "it is %d, but the number of images is %d", frame, images);
  };
  check_items<int>(in, at.frames, "frames", is_frame, used);
  check(in, at, used);
  return list;
}

template <class Matrix>
status has_inverse(const Matrix& matrix) {
  if (all_finite(matrix.inverse())) return {};
  return failure(status_code::bad_value, "the matrix is singular, or not finite");
}

template <class Matrix>
void check_matrices(call& in, slot_arguments at, int used) {
  check_items<Matrix>(in, at.items, "matrix", has_inverse<Matrix>, used);
}

/// `Hides` is for a redaction, which has a safe meaning for edges that are not finite, and must not miss a mistake.
template <bool Hides>
void check_boxes(call& in, slot_arguments at, int used) {
  bool are_shares = true;
  bool is_suspect = false;
  const auto is_box = [&](box own) {
    bool is_finite_box = true;
    for (const float edge : {own.left, own.top, own.right, own.bottom}) {
      is_finite_box = is_finite_box && is_finite(edge);
      are_shares = are_shares && is_between(edge, 0, 1);
      is_suspect = is_suspect || (edge > 0 && (Hides || edge < 1));
    }
    if ((Hides || is_finite_box) && !(own.left > own.right || own.top > own.bottom)) return status();
    return failure(status_code::bad_value,
                   "(%g, %g, %g, %g) is reversed or not finite; give (left, top, right, bottom)", own.left, own.top,
                   own.right, own.bottom);
  };
  check_items<box>(in, at.items, "boxes", is_box, used);
  if (are_shares && is_suspect)
    refuse("ValueError", "%s all lie within 0 to 1; give them in pixels, by multiplying by the image's sides", "boxes");
}

}  // namespace gpuimg::python
