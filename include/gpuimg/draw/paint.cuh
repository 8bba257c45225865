// What every drawing call does: it checks the canvas and its list, and runs the painter.
#pragma once

#include <gpuimg/detail/dispatch/whole_image.cuh>
#include <gpuimg/detail/kernel/pass/painter.cuh>
#include <gpuimg/ops/copy.cuh>
#include <gpuimg/ops/slots.cuh>

namespace gpuimg::detail {

template <class Canvas>
using canvases_of = decltype(as_destinations(std::declval<Canvas&>()));

template <class Canvas>
inline constexpr memory_space canvas_space = image_in<canvases_of<Canvas>>::space;

/// A place further out than this is senseless.
GPUIMG_DETAIL_INLINE bool is_place(float2 at) {
  return is_within(at.x, 2.0F * max_side) && is_within(at.y, 2.0F * max_side);
}

GPUIMG_DETAIL_INLINE bool is_sound(box area) {
  return is_place({area.left, area.top}) && is_place({area.right, area.bottom}) && area.left < area.right &&
         area.top < area.bottom;
}

/// Whether a sound box, grown by `margin`, meets `area`.
GPUIMG_DETAIL_INLINE bool meets(box bounds, float margin, rect area) {
  return add(bounds.left, -margin) < float(area.x + area.width) && add(bounds.right, margin) > float(area.x) &&
         add(bounds.top, -margin) < float(area.y + area.height) && add(bounds.bottom, margin) > float(area.y);
}

GPUIMG_DETAIL_INLINE channels<float, 3> unit_colour(uchar3 colour) {
  return {multiply(float(colour.x), 1.0F / 255), multiply(float(colour.y), 1.0F / 255),
          multiply(float(colour.z), 1.0F / 255)};
}

/// A list's slots, as they are shared out over `images` canvases.
template <class Item>
struct slots_over {
  slot_list<Item> list;
  int images;

  GPUIMG_DETAIL_INLINE int count() const {
    return list.count == nullptr ? list.capacity : clamp(*list.count, 0, list.capacity);
  }
  GPUIMG_DETAIL_INLINE int image_of(int slot) const {
    return list.frames != nullptr ? list.frames[slot] : images > 1 ? slot : 0;
  }
};

/// Refuses an array that a drawing reads, if it cannot be read or would be drawn on.
template <class Canvases, class T>
status check_read(const Canvases& canvases, const char* name, const T* values, int count, cudaStream_t stream) {
  const result_array array(name, values, std::size_t(count));
  if (status result = array.check(image_in<Canvases>::space, stream); !result) return result;
  return check_array(array.of(1), canvases);
}

/// The same for one that may be left out.
template <class Canvases, class T>
status check_if_given(const Canvases& canvases, const char* name, const T* values, int count, cudaStream_t stream) {
  return values == nullptr ? status() : check_read(canvases, name, values, count, stream);
}

template <class Canvases, class P, memory_space Space>
status check_read(const Canvases& canvases, const char* name, const basic_view<P, Space>& view) {
  if (status result = layout_of(view).check(name); !result) return result;
  return check_array({name, layout_of(view)}, canvases);
}

template <class Canvases>
status check_canvases(const Canvases& canvases) {
  using view = image_in<Canvases>;
  static_assert(writable_memory<view> || writable_yuv<view>,
                "gpuimg: the canvas must be an image, or a view of pixels that are not const");
  static_assert(has_colours<pixel_t<view>>, "gpuimg: drawing needs a canvas of grey or colours, with or without alpha");
  if (status result = batch_traits<Canvases>::check(canvases, "canvas"); !result) return result;
  const int distinct = batch_traits<Canvases>::varies ? canvases.count() : min_of(canvases.count(), 1);
  for (int index = 0; index < distinct; ++index) {
    if (status result = stored<view>::check(canvases[index], "canvas"); !result) return result;
  }
  for (int index = 0; index < distinct; ++index) {
    if (status result = check_writes(canvases, index); !result) return result;
  }
  return {};
}

template <class Canvases, class Item>
status check_slots(const Canvases& canvases, const slot_list<Item>& list, cudaStream_t stream) {
  if (status result = check_canvases(canvases); !result) return result;
  if (status result = check_count("the list of slots'", list.capacity); !result) return result;
  if (list.frames == nullptr && canvases.count() > 1 && list.capacity > 0 && list.capacity != canvases.count()) {
    return failure(status_code::size_mismatch,
                   "canvas has %d images, but the list has %d slots and does not name their frames", canvases.count(),
                   list.capacity);
  }
  if (status result = check_read(canvases, "the slots' items", list.items, list.capacity, stream); !result)
    return result;
  if (status result = check_if_given(canvases, "the slots' count", list.count, 1, stream); !result) return result;
  return check_if_given(canvases, "the slots' frames", list.frames, list.capacity, stream);
}

/// Draws on canvases that have been checked.
template <class Items, class Canvases, class Runner>
status paint_items(const Items& items, const Canvases& given, Runner& runner) {
  if (given.count() == 0) return {};
  const auto canvases = in_whole_cells_if_parts(given);
  extent largest{};
  for (int index = 0; index < (batch_traits<Canvases>::varies ? canvases.count() : 1); ++index)
    largest = {max_of(largest.width, canvases[index].size().width),
               max_of(largest.height, canvases[index].size().height)};
  if (is_empty(largest)) return {};
  using pass = painter<Items, std::remove_const_t<decltype(canvases)>>;
  return run_job(job<pass_engine<pass>, no_source>{{}, {items, canvases}},
                 pass_areas<image_in<Canvases>::space>{largest, canvases.count()}, runner);
}

template <class Items, class Canvases, class Stream>
status paint_on(Stream& stream, const Items& items, const Canvases& canvases) {
  performance runner{stream_of(stream)};
  return only_counts_scratch(stream) ? status() : paint_items(items, canvases, runner);
}

}  // namespace gpuimg::detail
