// A rectangle of a video frame. It has a type of its own, so that whole frames pay nothing for odd edges.
//
// A *cell* is the pixels that share one chroma sample. A part may start and end in the middle of one.
#pragma once

#include <gpuimg/memory/stored.cuh>

namespace gpuimg {

template <class Layout, memory_space Space>
class basic_yuv_view;

namespace detail {

template <class Frame>
struct frame_part {
  static constexpr memory_space space = Frame::space;

  Frame frame;
  rect shown;        ///< What it stands for.
  rect own = shown;  ///< What writing it may change. That is less only after `in_whole_cells`.
  view_fault fault{};

  GPUIMG_HOST_DEVICE extent size() const { return size_of(shown); }
  GPUIMG_HOST_DEVICE auto colour_space() const { return frame.colour_space(); }
  GPUIMG_DETAIL_INLINE unwritable<pixel_t<Frame>> operator()(int x, int y) const {
    return frame(shown.x + x, shown.y + y);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  GPUIMG_HOST_DEVICE frame_part subview(rect area) const {
    if (fault) return *this;
    if (contains(size(), area)) return {frame, {shown.x + area.x, shown.y + area.y, area.width, area.height}};
    return {frame,
            {},
            {},
            {view_fault::cause::outside, {area.x, area.y, area.width, area.height, shown.width, shown.height}}};
  }
};

/// A part on which pixels of `P`, which are RGBA, are laid where another destination would store them.
template <class Part, class P, bool Premultiplied>
struct frame_canvas : Part {
  GPUIMG_HOST_DEVICE P operator()(int, int) const { return {}; }
};

template <class View>
inline constexpr bool is_frame_canvas = false;
template <class Part, class P, bool Premultiplied>
inline constexpr bool is_frame_canvas<frame_canvas<Part, P, Premultiplied>> = true;

template <class View>
concept part_of_frame = instance_of<View, frame_part> || is_frame_canvas<View>;

template <class View>
concept whole_frame = is_view<View, basic_yuv_view>;

/// A frame, or a part of one.
template <class View>
concept yuv_image = whole_frame<View> || part_of_frame<View>;

/// The frame whose memory it is.
template <yuv_image View>
GPUIMG_DETAIL_INLINE const auto& frame_under(const View& view) {
  if constexpr (part_of_frame<View>) {
    return view.frame;
  } else {
    return view;
  }
}

template <yuv_image View>
using frame_t = std::remove_cvref_t<decltype(frame_under(std::declval<View>()))>;

/// It is const if the frame's samples are.
template <yuv_image View>
using layout_t = typename stored<frame_t<View>>::layout_type;

template <class View>
concept writable_yuv = yuv_image<View> && !std::is_const_v<layout_t<View>>;

template <class First, class Second>
concept same_frame_layout = yuv_image<First> && yuv_image<Second> &&
                            std::is_same_v<typename layout_t<First>::format, typename layout_t<Second>::format>;

/// The part, shown with all of each cell that it touches, over a frame that has only those cells. The part must have
/// passed its check.
template <part_of_frame Part>
GPUIMG_HOST_DEVICE Part in_whole_cells(Part part) {
  const auto widened = [](int first, int length, int shift, int limit) {
    return interval{first >> shift << shift,
                    length == 0 ? first >> shift << shift : min_of((first + length + shift) >> shift << shift, limit)};
  };
  const rect own = part.own;
  const interval columns = widened(own.x, own.width, layout_t<Part>::x_shift, part.frame.size().width);
  const interval rows = widened(own.y, own.height, layout_t<Part>::y_shift, part.frame.size().height);
  part.frame =
      stored<frame_t<Part>>::narrowed(part.frame, rect::from_edges(columns.first, rows.first, columns.end, rows.end));
  part.shown = whole(part.frame.size());
  part.own = {own.x - columns.first, own.y - rows.first, own.width, own.height};
  return part;
}

template <part_of_frame Part>
struct stored<Part> {
  using of_frame = stored<frame_t<Part>>;
  static constexpr bool always_loads = true;

  static status check(const Part& part, const char* name) {
    if (status result = of_frame::check(part.frame, name); !result) return result;
    return part.fault.describe(name);
  }

  template <class Visit>
  static status each_plane(const Part& part, Visit visit) {
    return of_frame::each_plane(in_whole_cells(part).frame, visit);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const Part& part, rect area) {
    return of_frame::template can_load<N, Grain>(
        part.frame, {part.shown.x + area.x, part.shown.y + area.y, area.width, area.height});
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const Part& part, int x, int y) {
    return of_frame::template load<N, Grain>(part.frame, part.shown.x + x, part.shown.y + y);
  }

  GPUIMG_HOST_DEVICE static Part moved(Part part, std::size_t bytes) {
    part.frame = of_frame::moved(part.frame, bytes);
    return part;
  }
};

/// Where a pixel and its neighbours lie in each plane.
struct frame_place {
  std::uintptr_t addresses[3] = {};
  std::size_t pitches[3] = {};
  point in_cell{};

  friend bool operator==(const frame_place&, const frame_place&) = default;
};

/// `at` may lie outside the image.
template <yuv_image View>
frame_place place_in_memory(const View& view, point at) {
  using format = layout_t<View>;
  if constexpr (part_of_frame<View>) at = {view.shown.x + at.x, view.shown.y + at.y};
  frame_place place{.in_cell = {at.x & format::x_shift, at.y & format::y_shift}};
  int index = 0;
  static_cast<void>(stored<frame_t<View>>::each_plane(frame_under(view), [&](const layout& plane, bool) {
    const point element = index == 0 && format::planes > 1 ? at : stored<frame_t<View>>::cell_of(at.x, at.y);
    place.addresses[index] =
        plane.address + std::size_t(element.y) * plane.pitch + std::size_t(element.x) * plane.pixel_bytes;
    place.pitches[index++] = plane.pitch;
    return status();
  }));
  return place;
}

}  // namespace detail
}  // namespace gpuimg
