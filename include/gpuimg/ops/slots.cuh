// Batches made by boxes or matrices that the kernel reads, so that the host never has to see them.
#pragma once

#include <gpuimg/ops/pad.cuh>
#include <gpuimg/ops/resize.cuh>
#include <gpuimg/ops/warp.cuh>

// Qt defines `slots` as a macro.
#include <gpuimg/core/hide_macros.inc>

namespace gpuimg {

/// An array of `box`es, `affine`s or `homography`s, one for each image of a destination. All three pointers are in the
/// memory space of the images, and are read when the work runs: a captured graph stays valid when what they hold
/// changes.
template <class Item>
struct slots {
  const Item* items;
  int capacity;
  const int* count = nullptr;  ///< How many are in use. If null, all are.
  const int* frames =
      nullptr;  ///< Which image of the source each is for. If null, slot `i` takes image `i`, or the only one.
};

template <class Item, class... Rest>
slots(Item*, int, Rest...) -> slots<std::remove_const_t<Item>>;

/// The same type, under a name that programs with Qt's macros can spell.
template <class Item>
using slot_list = slots<Item>;

/// Boxes whose edges `crop_resize` does not round: `gi::fractional{boxes}`.
struct fractional {
  slots<box> boxes;
};

namespace detail {

template <class Item>
channels<named_array, 3> arrays_of(const slots<Item>& list) {
  const auto capacity = std::size_t(list.capacity);
  return {{{"the slots' items", layout_of_array(list.items, capacity * sizeof(Item))},
           {"the slots' count", layout_of_array(list.count, sizeof(int))},
           {"the slots' frames", layout_of_array(list.frames, capacity * sizeof(int))}}};
}

/// The rectangle of a frame that a slot's box names.
template <readable_image Bordered>
struct slot_cut : padded<Bordered> {
  static constexpr step_traits traits{.reads = reading::shifted, .updates = updating::with_sizes, .is_attached = true};

  template <class Other>
  slot_cut<Other> with_inputs(const Other& other) const {
    return {padded<Bordered>::with_inputs(other)};
  }
};

/// A bound on a box's size bounds the time that a wide filter takes.
GPUIMG_DETAIL_INLINE float longest_box_side(extent frame) {
  return float(min_of(4 * max_of(frame.width, frame.height), max_side));
}

/// Points a resize at `wanted`, unless that is senseless. A resize from a box keeps the edges, and a cut rounds them.
template <class Resized>
GPUIMG_DETAIL_INLINE bool take_item(Resized& step, box wanted) {
  auto& input = input_of_resize(step);
  if constexpr (std::is_same_v<decltype(resize_in(step).part), box>) {
    const auto fits = [&](float first, float end) {
      return is_box_side(first, end) && add(end, -first) <= longest_box_side(input.size());
    };
    if (!fits(wanted.left, wanted.right) || !fits(wanted.top, wanted.bottom)) return false;
    resize_in(step).part = wanted;
  } else {
    const float longest = longest_box_side(input.source.size());
    const auto fits = [&](float first, float end) {
      return is_within(first, float(2 * max_side)) && is_between(rintf(end) - rintf(first), 1, longest);
    };
    if (!fits(wanted.left, wanted.right) || !fits(wanted.top, wanted.bottom)) return false;
    const point corner{int(rintf(wanted.left)), int(rintf(wanted.top))};
    input.area = {corner.x, corner.y, int(rintf(wanted.right)) - corner.x, int(rintf(wanted.bottom)) - corner.y};
  }
  update_resize(step, {});
  return true;
}

template <class Warped, among<affine, homography> Matrix>
GPUIMG_DETAIL_INLINE bool take_item(Warped& step, const Matrix& wanted) {
  return set_map(step.map, step.size(), wanted.inverse(), periods_of(step.source.border, step.source.size()));
}

/// `Step` with each slot's item in turn. A slot that is of no use moves it off the canvas, which leaves the background.
template <class Step, class Item>
struct slotted : placed<Step> {
  static constexpr step_traits traits{.reads = reading::shifted,
                                      .updates = updating::picks_image,
                                      .sizes_differ = true,
                                      .has_background = true,
                                      .reads_arrays = true,
                                      .sets_size = true};

  slots<Item> list;
  int frame_count = is_batch<Step> ? count_of(this->source) : 1;

  GPUIMG_HOST_DEVICE int count() const { return list.capacity; }
  int source_count() const { return frame_count; }

  GPUIMG_DETAIL_INLINE void update(selection which) {
    if (which.only_sizes) return;
    const int index = which.index;
    const int frame = list.frames != nullptr ? list.frames[index] : is_batch<Step> && frame_count > 1 ? index : 0;
    const Item item = list.items[index];
    bool in_use = (list.count == nullptr || index < *list.count) && unsigned(frame) < unsigned(frame_count);
    if (in_use) {
      select_image(this->source, {frame, false});
      in_use = take_item(this->source, item);
    }
    this->corner = in_use ? point{} : point{2 * max_side, 2 * max_side};
  }

  channels<named_array, 3> arrays() const { return arrays_of(list); }

  template <class Other>
  slotted<Other, Item> with_inputs(const Other& other) const {
    return {placed<Step>::with_inputs(other), list, frame_count};
  }

  status check() const {
    const auto misaligned = [](const auto* pointer) {
      return reinterpret_cast<std::uintptr_t>(pointer) % alignof(decltype(*pointer)) != 0;
    };
    if (status result = check_size("destination", this->canvas); !result) return result;
    if (list.items == nullptr)
      return failure(status_code::null_pointer, "slots pointer is null, but their capacity is %d", list.capacity);
    if (misaligned(list.items) || misaligned(list.count) || misaligned(list.frames))
      return failure(status_code::misaligned, "a pointer of the slots is not a multiple of its type's alignment");
    return {};
  }

  /// Any slot may name any frame, so all frames are checked, once for all slots.
  status check_sources() const {
    const int wanted = list.frames == nullptr ? list.capacity : frame_count;
    if (status result = check_counts(this->source, "source", wanted, "the list of slots"); !result) return result;
    return check_each<sizes_vary<Step>>(this->source, frame_count,
                                        [](const Step& step, int) { return check_chain(step, "source", true); });
  }
};

/// The engine is chosen for a box that shrinks, as most do.
inline extent usual_box_for(extent size) {
  return {2 * clamp(size.width, 1, max_side / 2), 2 * clamp(size.height, 1, max_side / 2)};
}

/// Stands for a constant border's own value, or zero beside another border.
struct border_fill {};

template <class Step, class Item, class Border, class Fill>
auto in_slots(const Step& step, slots<Item> list, const Border& outside, const Fill& fill) {
  if constexpr (!std::is_same_v<Fill, border_fill>) {
    return slotted<Step, Item>{{step, step.size(), {}, as_pixel<pixel_t<Step>>(fill)}, list};
  } else if constexpr (constant_kind<Border>) {
    return in_slots(step, list, outside, outside.value);
  } else {
    return in_slots(step, list, outside, zero_pixel{});
  }
}

}  // namespace detail

namespace views {

/// A batch: each box cut out, with its edges rounded to whole pixels, and resized to `size`. What lies outside the
/// frame takes the border. A slot is all `fill` if it is past the count or names no frame, or if its box is empty, is
/// not finite, or has a side over four times the frame's longer one.
template <class Filter = detail::linear_filter, class Border = detail::zero_border, class Fill = detail::border_fill>
auto crop_resize(extent size, slots<box> boxes, Filter filter = {}, Border outside = {}, Fill fill = {}) {
  return detail::adaptor{[=](auto source) {
    auto bordered = detail::with_border(detail::free_to_turn(source), outside);
    const detail::slot_cut<decltype(bordered)> cut{{{bordered, detail::whole(detail::usual_box_for(size))}, {}}};
    return detail::in_slots(cut | resize(size, filter), boxes, outside, fill);
  }};
}

/// The same where each image is `resize(size, filter, box)`: the edges are kept, and the filter sees past them. Outside
/// the frame its edge repeats.
template <std::same_as<fractional> Boxes, class Filter = detail::linear_filter, class Fill = detail::zero_pixel>
auto crop_resize(extent size, Boxes exact, Filter filter = {}, Fill fill = {}) {
  return detail::adaptor{[=](auto source) {
    const extent usual = detail::usual_box_for(size);
    return detail::in_slots(source | resize(size, filter, {0, 0, float(usual.width), float(usual.height)}), exact.boxes,
                            border::replicate, fill);
  }};
}

/// A batch: a warp to `size` by each matrix. A slot is all `fill` if it is past the count or names no frame, or if
/// `warp` would refuse its matrix.
template <detail::among<affine, homography> Matrix = affine, class Filter = detail::linear_filter,
          class Border = detail::zero_border, class Fill = detail::border_fill>
auto warp(extent size, slots<Matrix> matrices, Filter filter = {}, Border outside = {}, Fill fill = {}) {
  return detail::adaptor{[=, known = detail::interpolating(filter)](auto source) {
    auto bordered = detail::with_border(source, outside);
    using step = detail::warped<decltype(bordered), detail::map_for<Matrix>, decltype(detail::interpolating(filter))>;
    return detail::in_slots(step{bordered, {size, {}, {}}, known}, matrices, outside, fill);
  }};
}

}  // namespace views

/// Cuts each box from `source`, and resizes it into its image of the batch `destination`.
template <class Source, class Destination, class Filter = detail::linear_filter,
          class Border = detail::left_out<detail::zero_border>, detail::stream_like Stream = cudaStream_t>
status crop_resize(const Source& source, Destination&& destination, slots<box> boxes, Filter&& filter = {},
                   Border&& outside = {}, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::crop_resize(detail::size_to_fill(destination), boxes, options...);
  };
  return detail::write_step(source, destination, step, filter, outside, stream);
}

template <class Source, class Destination, std::same_as<fractional> Boxes, class Filter = detail::linear_filter,
          detail::stream_like Stream = cudaStream_t>
status crop_resize(const Source& source, Destination&& destination, Boxes exact, Filter&& filter = {},
                   Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::crop_resize(detail::size_to_fill(destination), exact, options...);
  };
  return detail::write_step(source, destination, step, filter, stream);
}

/// Warps `source` by each matrix into its image of the batch `destination`.
template <class Source, class Destination, detail::among<affine, homography> Matrix = affine,
          class Filter = detail::linear_filter, class Border = detail::left_out<detail::zero_border>,
          detail::stream_like Stream = cudaStream_t>
status warp(const Source& source, Destination&& destination, slots<Matrix> matrices, Filter&& filter = {},
            Border&& outside = {}, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::warp(detail::size_to_fill(destination), matrices, options...);
  };
  return detail::write_step(source, destination, step, filter, outside, stream);
}

}  // namespace gpuimg

#include <gpuimg/core/restore_macros.inc>
