// Drawing a detector's boxes and their labels.
#pragma once

#include <gpuimg/draw/figures.cuh>

namespace gpuimg {

/// How a list of detections looks. All of it lies in the canvas's memory space, and is read when the work runs.
template <memory_space Space>
struct basic_detection_style {
  gpuimg::pen pen{{0, 255, 0}, 2};            ///< Its colour serves where there is no palette.
  const int* classes = nullptr;               ///< One for each slot. If null, each has its slot's number.
  const float* scores = nullptr;              ///< One for each slot, to end its label.
  basic_view<const uchar3, Space> palette{};  ///< One row, with a colour for each class. It repeats.
  const basic_font<Space>* font = nullptr;
  basic_view<const char, Space> labels{};  ///< A row for each class.
};

using detection_style = basic_detection_style<memory_space::device>;
using host_detection_style = basic_detection_style<memory_space::host>;

namespace detail {

/// A list of boxes, and the class and the pen of each.
template <memory_space Space>
struct styled_boxes {
  slots_over<box> boxes;
  pen style;
  const int* classes;
  basic_view<const uchar3, Space> palette;

  GPUIMG_DETAIL_INLINE int class_of(int slot) const { return classes != nullptr ? classes[slot] : slot; }

  GPUIMG_DETAIL_INLINE pen pen_for(int its_class) const {
    pen own = style;
    if (!is_empty(palette.size())) own.colour = palette(int(unsigned(its_class) % unsigned(palette.size().width)), 0);
    return own;
  }
};

template <memory_space Space>
struct labelled_boxes : figure_painter<Space, false> {
  static constexpr int parts = 2;  ///< The outline, and then the label.

  styled_boxes<Space> found;
  const float* scores;

  GPUIMG_DETAIL_INLINE int count(int) const { return found.boxes.count(); }

  /// This is most of what an empty tile costs, so it only compares the box with limits that all slots share.
  GPUIMG_DETAIL_INLINE bool may_touch(int slot, int image, extent size, rect tile) const {
    const box area = found.boxes.list.items[slot];
    const box edges{float(tile.x), float(tile.y), float(tile.x + tile.width), float(tile.y + tile.height)};
    const box hollow{add(edges.left, -thickness()), add(edges.top, -thickness()), add(edges.right, thickness()),
                     add(edges.bottom, thickness())};
    // Where the corner of a box may be whose label meets the tile. Labels move in from outside the canvas.
    const extent label{this->letters.widest_plate() + 1, this->letters.font.line_height + 1};
    const box corners{tile.x < label.width ? -solid : float(tile.x - label.width),
                      tile.y < label.height ? -solid : float(tile.y - label.height),
                      tile.x + tile.width + label.width > size.width ? solid : edges.right,
                      float(tile.y + tile.height + label.height)};
    const bool meets_tile =
        area.left < edges.right && area.right > edges.left && area.top < edges.bottom && area.bottom > edges.top;
    const bool has_edge =
        area.left > hollow.left || area.right < hollow.right || area.top > hollow.top || area.bottom < hollow.bottom;
    const bool has_label =
        area.left > corners.left && area.left < corners.right && area.top > corners.top && area.top < corners.bottom;
    return found.boxes.image_of(slot) == image && ((meets_tile && has_edge) || has_label);
  }

  GPUIMG_DETAIL_INLINE bool make(int slot, int part, int, extent size, rect tile, figure_mark& made) const {
    const box area = found.boxes.list.items[slot];
    const int its_class = found.class_of(slot);
    const float score = scores != nullptr ? scores[slot] : -1;
    if (!is_sound(area) || !meets(area, 0, whole(size))) return false;
    if (part == 0) {
      made.frame = frame_shape::of(area, {1, 0}, thickness());
    } else {
      made.text.is_filled = true;
      if (!this->letters.may_reach(label_corner(area), size.width, tile) ||
          !this->letters.lay_out(its_class, score, label_corner(area), size.width, tile, made.text))
        return false;
    }
    return this->start_mark(part == 0 ? figure_kind::rectangle : figure_kind::text, found.pen_for(its_class), made);
  }

 private:
  GPUIMG_DETAIL_INLINE float thickness() const { return found.style.filled ? solid : found.style.thickness; }

  /// The label stands on the box, or inside it where there is no room above.
  GPUIMG_DETAIL_INLINE point label_corner(box area) const {
    const auto nearest = [](float edge) { return int(rintf(fmaxf(edge, 0.0F))); };
    const int line = this->letters.font.line_height;
    return {nearest(area.left), nearest(area.top) - (nearest(area.top) >= line ? line : 0)};
  }
};

template <class Canvases, memory_space Space>
status check_detections(const Canvases& canvases, slot_list<box> boxes, const basic_detection_style<Space>& style,
                        cudaStream_t stream) {
  if (status result = check_slots(canvases, boxes, stream); !result) return result;
  if (status result = check_pen(style.pen); !result) return result;
  if (status result = check_read(canvases, "palette", style.palette); !result) return result;
  if (style.palette.size().height > 1)
    return failure(status_code::bad_size, "palette is %dx%d; it must be one row", style.palette.size().width,
                   style.palette.size().height);
  return check_if_given(canvases, "classes", style.classes, boxes.capacity, stream);
}

template <class Canvas, class Stream>
status paint_boxes(Canvas& canvas, slot_list<box> boxes, Stream& stream,
                   const basic_detection_style<canvas_space<Canvas>>& style = {}) {
  const auto canvases = as_destinations(canvas);
  if (status result = check_detections(canvases, boxes, style, stream_of(stream)); !result) return result;
  if (status result = check_labels(canvases, style.font, style.labels); !result) return result;
  if (status result = check_if_given(canvases, "scores", style.scores, boxes.capacity, stream_of(stream)); !result)
    return result;
  if (style.font == nullptr && style.scores != nullptr)
    return failure(status_code::null_pointer, "font is a null pointer, but there are scores");
  const labelled_boxes<canvas_space<Canvas>> items{{{font_access::view_of(style.font), style.labels}},
                                                   {{boxes, canvases.count()}, style.pen, style.classes, style.palette},
                                                   style.scores};
  return paint_on(stream, items, canvases);
}

}  // namespace detail

/// Draws each box in place, and on it the label of its class and its score. A box that is empty, is not finite or
/// misses the canvas draws nothing.
template <detail::any_image Canvas, class Style = basic_detection_style<detail::canvas_space<Canvas>>,
          detail::stream_like Stream = cudaStream_t>
status draw_boxes(Canvas&& canvas, slot_list<box> boxes, Style&& style = {}, Stream&& stream = nullptr) {
  const auto paint = [&](auto&... rest) { return detail::paint_boxes(canvas, boxes, rest...); };
  return detail::call_with_stream(paint, style, stream);
}

}  // namespace gpuimg
