// Drawing shapes and text.
#pragma once

#include <gpuimg/draw/coverage.cuh>
#include <gpuimg/draw/figure.cuh>
#include <gpuimg/draw/paint.cuh>
#include <gpuimg/draw/text.cuh>
#include <gpuimg/memory/contour_table.cuh>

namespace gpuimg {

/// The most points that a polygon may have.
inline constexpr int max_polygon_points = 1 << 16;

/// What figures refer to by number, in the canvas's memory space. Labels and points are read when the work runs.
template <memory_space Space>
struct basic_figure_data {
  const basic_font<Space>* font = nullptr;
  basic_view<const char, Space> labels{};  ///< A row of UTF-8 for each, which ends at a zero or with the row.
  figure_points points{};                  ///< A pointer to `float2`s or to `point`s.
  int point_count = 0;
};

using figure_data = basic_figure_data<memory_space::device>;
using host_figure_data = basic_figure_data<memory_space::host>;

namespace detail {

struct figure_mark {
  figure_kind kind;
  channels<float, 3> colour;
  float opacity;
  union {
    frame_shape frame;
    stroke_shape band;
    path_shape path;
    text_shape text;
  };
};

/// The part of the painter's `Items` that any list of figures has. Without `HasAllShapes` they are rectangles and text.
template <memory_space Space, bool HasAllShapes>
struct figure_painter {
  using mark = figure_mark;

  lettering<Space> letters;

  GPUIMG_DETAIL_INLINE static bool touches(const mark& own, rect patch) {
    if (own.kind == figure_kind::text) return !is_empty(size_of(intersection(own.text.plate, patch)));
    const float2 reach{multiply(float(patch.width + 1), 0.5F), multiply(float(patch.height + 1), 0.5F)};
    const float2 centre{add(float(patch.x - 1), reach.x), add(float(patch.y - 1), reach.y)};
    return with_shape(own, [&](const auto& shape) { return shape.is_near(centre, reach); });
  }

  GPUIMG_DETAIL_INLINE void paint(const mark& own, int x, int y, rect patch, layer_cell& cell) const {
    if (own.kind == figure_kind::text) return paint_text(own, x, y, patch, cell);
    const cell_values covered = with_shape(own, [&](const auto& shape) { return shape.covers({float(x), float(y)}); });
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) cell.cover(n, own.colour, multiply(covered[n], own.opacity));
  }

 protected:
  /// Returns whether the pen leaves any trace.
  GPUIMG_DETAIL_INLINE static bool start_mark(figure_kind kind, const pen& style, mark& made) {
    made.kind = kind;
    made.colour = unit_colour(style.colour);
    made.opacity = min_of(style.opacity, 1.0F);
    return !is_nan(style.opacity) && style.opacity > 0;
  }

 private:
  template <class Use>
  GPUIMG_DETAIL_INLINE static auto with_shape(const mark& own, Use use) {
    if constexpr (HasAllShapes) {
      if (own.kind == figure_kind::line || own.kind == figure_kind::circle) return use(own.band);
      if (own.kind != figure_kind::rectangle) return use(own.path);
    }
    return use(own.frame);
  }

  GPUIMG_DETAIL_INLINE void paint_text(const mark& own, int x, int y, rect patch, layer_cell& cell) const {
    const rect plate = own.text.plate;
    const cell_values ink = letters.covered(own.text, x, y, patch);
    const float contrast = brightness_of(own.colour) < 0.55F ? 1 : 0;
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      const float opacity = contains(size_of(plate), x + n % 2 - plate.x, y + n / 2 - plate.y) ? own.opacity : 0;
      const float share = own.text.is_filled ? ink[n] : 0;
      const auto mixed = make_pixel<channels<float, 3>>(
          [&](int c) { return multiply_add(add(contrast, -own.colour[c]), share, own.colour[c]); });
      cell.cover(n, mixed, own.text.is_filled ? opacity : multiply(opacity, ink[n]));
    }
  }
};

/// The figures of a list or, if that has no items, one figure on every canvas.
struct listed_figures {
  figure_points points;
  int point_count;
  slots_over<figure> figures;
  figure only;

  GPUIMG_DETAIL_INLINE int count(int) const { return figures.count(); }
  GPUIMG_DETAIL_INLINE figure_points points_of(int) const { return points; }

  /// One that is for another canvas draws nothing.
  GPUIMG_DETAIL_INLINE figure_parts at(int index, int image) const {
    figure own = only;
    if (figures.list.items != nullptr) own = figures.image_of(index) == image ? figures.list.items[index] : figure{};
    return own.parts;
  }
};

/// Each contour of each canvas, as a polygon.
template <memory_space Space>
struct contour_figures {
  basic_contour_table<Space> table;
  pen style;
  int point_count = table.point_capacity;

  GPUIMG_DETAIL_INLINE int count(int image) const { return table.of_image(image).size(); }
  GPUIMG_DETAIL_INLINE figure_points points_of(int image) const { return table.of_image(image).points; }

  GPUIMG_DETAIL_INLINE figure_parts at(int index, int image) const {
    const auto own = table.of_image(image);
    return figure::polygon(int(own[index].points - own.points), own[index].count, style).parts;
  }
};

template <memory_space Space, class Figures>
struct painted_figures : figure_painter<Space, true> {
  static constexpr int parts = 1;
  static constexpr int no_edge = 4 * max_side;

  Figures figures;

  GPUIMG_DETAIL_INLINE int count(int image) const { return figures.count(image); }

  GPUIMG_DETAIL_INLINE bool may_touch(int index, int image, extent, rect tile) const {
    const figure_parts given = figures.at(index, image);
    if (!is_place(given.first)) return false;
    if (given.kind == figure_kind::text) return this->letters.may_reach(corner_of(given), no_edge, tile);
    figure_mark trial;
    if (!this->start_mark(given.kind, given.style, trial) || !find_shape(given, image, trial)) return false;
    return given.kind == figure_kind::polygon || given.kind == figure_kind::polyline ? may_meet(trial.path, tile)
                                                                                     : this->touches(trial, tile);
  }

  GPUIMG_DETAIL_INLINE bool make(int index, int, int image, extent, rect tile, figure_mark& made) const {
    const figure_parts given = figures.at(index, image);
    if (!this->start_mark(given.kind, given.style, made)) return false;
    if (given.kind != figure_kind::text) return find_shape(given, image, made);
    made.text.is_filled = given.style.filled;
    return this->letters.lay_out(given.index, given.second.x, corner_of(given), no_edge, tile, made.text);
  }

 private:
  GPUIMG_DETAIL_INLINE static point corner_of(const figure_parts& text) {
    return {int(text.first.x), int(text.first.y)};
  }

  /// Returns whether the figure makes sense.
  GPUIMG_DETAIL_INLINE bool find_shape(const figure_parts& given, int image, figure_mark& made) const {
    const bool is_filled = given.style.filled && given.kind != figure_kind::line && given.kind != figure_kind::polyline;
    const float thickness = is_filled ? solid : given.style.thickness;
    if (!is_place(given.second) || !is_between(thickness, 0x1p-20F, solid)) return false;
    const float half = multiply(thickness, 0.5F);
    switch (given.kind) {
      case figure_kind::rectangle: {
        const box area{given.first.x, given.first.y, given.second.x, given.second.y};
        made.frame = frame_shape::of(area, given.along, thickness);
        return is_sound(area) && is_between(dot(given.along, given.along), 0.999F, 1.001F);
      }
      case figure_kind::line:
        made.band = {given.first, given.second, -half, half};
        return true;
      case figure_kind::circle: {
        const float radius = given.second.x;
        made.band = {given.first, given.first, thickness >= radius ? -radius : add(radius, -thickness), radius};
        return radius > 0;
      }
      case figure_kind::polygon:
      case figure_kind::polyline:
        if (given.index < 0 || given.count < 1 ||
            given.count > min_of(figures.point_count - given.index, max_polygon_points))
          return false;
        made.path = {figures.points_of(image) + given.index, given.count, given.kind == figure_kind::polygon,
                     is_filled ? 0 : half};
        return true;
      default:
        return false;
    }
  }

  /// Whether all its points are sound, and the box round them meets `tile`.
  GPUIMG_DETAIL_INLINE static bool may_meet(const path_shape& path, rect tile) {
    box bounds{path.points[0].x, path.points[0].y, path.points[0].x, path.points[0].y};
    bool is_sound = true;
    for (int i = 0; i < path.count; ++i) {
      const float2 at = path.points[i];
      is_sound &= is_place(at);
      bounds = {fminf(bounds.left, at.x), fminf(bounds.top, at.y), fmaxf(bounds.right, at.x),
                fmaxf(bounds.bottom, at.y)};
    }
    return is_sound && meets(bounds, add(path.half_width, 1.0F), tile);
  }
};

inline status check_pen(const pen& style) {
  if (!is_between(style.opacity, 0, 1))
    return failure(status_code::bad_value, "pen opacity is %g; it must be from 0 to 1", style.opacity);
  if (is_between(style.thickness, 0, float(max_side))) return {};
  return failure(status_code::bad_value, "pen thickness is %g; it must be from 0 to %d", style.thickness, max_side);
}

template <class Canvases, memory_space Space>
status check_labels(const Canvases& canvases, const basic_font<Space>* font,
                    const basic_view<const char, Space>& labels) {
  if (status result = check_read(canvases, "labels", labels); !result) return result;
  if (labels.size().width > max_label_bytes)
    return failure(status_code::bad_size, "labels has rows of %d bytes; the limit is %d", labels.size().width,
                   max_label_bytes);
  if (font == nullptr && !is_empty(labels.size()))
    return failure(status_code::null_pointer, "font is a null pointer, but there are labels");
  return {};
}

/// For a figure that the host has. One in a list cannot be refused, and is left out.
inline status check_figure(const figure& one, int point_count) {
  const figure_parts& own = one.parts;
  if (status result = check_pen(own.style); !result) return result;
  if (own.kind == figure_kind::polygon || own.kind == figure_kind::polyline) {
    if (own.index >= 0 && own.count >= 0 && own.count <= min_of(point_count - own.index, max_polygon_points)) return {};
    return failure(status_code::out_of_bounds,
                   "figure has %d points from number %d on; there are %d, and it may have %d", own.count, own.index,
                   point_count, max_polygon_points);
  }
  const float2 second = own.kind == figure_kind::text ? float2{} : own.second;
  const bool lacks_angle = own.kind == figure_kind::rectangle && own.along.x == 0 && own.along.y == 0;
  if (!is_place(own.first) || !is_place(second) || lacks_angle)
    return failure(status_code::bad_value, "figure has a number that is not finite, or is over 2^25 pixels away");
  if (own.kind == figure_kind::circle && second.x < 0)
    return failure(status_code::bad_value, "circle radius is %g; it must not be negative", second.x);
  if (own.kind == figure_kind::rectangle && (second.x < own.first.x || second.y < own.first.y))
    return failure(status_code::bad_value, "rectangle is {left=%g, top=%g, right=%g, bottom=%g}, which is reversed",
                   own.first.x, own.first.y, second.x, second.y);
  return {};
}

template <class Canvases, class Stream, memory_space Space = image_in<Canvases>::space>
status paint_figures(const Canvases& canvases, slot_list<figure> list, const figure& only, Stream& stream,
                     const basic_figure_data<image_in<Canvases>::space>& data = {}) {
  if (status result = check_labels(canvases, data.font, data.labels); !result) return result;
  if (data.point_count < 0)
    return failure(status_code::bad_size, "point_count is %d; it must not be negative", data.point_count);
  const auto check_points = [&](const auto* points) {
    return check_read(canvases, "points", points, data.point_count, stream_of(stream));
  };
  if (status result = data.points.with_pointer(check_points); !result) return result;
  const painted_figures<Space, listed_figures> items{{{font_access::view_of(data.font), data.labels}},
                                                     {data.points, data.point_count, {list, canvases.count()}, only}};
  return paint_on(stream, items, canvases);
}

}  // namespace detail

/// Draws a list of figures in place, with smooth edges, the later ones on top. The list is read when the work runs, and
/// a senseless figure draws nothing. The canvas is an image, a video frame or a batch, of grey or colours.
template <detail::any_image Canvas, class Data = basic_figure_data<detail::canvas_space<Canvas>>,
          detail::stream_like Stream = cudaStream_t>
status draw_figures(Canvas&& canvas, slot_list<figure> figures, Data&& data = {}, Stream&& stream = nullptr) {
  const auto canvases = detail::as_destinations(canvas);
  const auto paint = [&](auto& own_stream, const auto&... options) {
    if (status result = detail::check_slots(canvases, figures, detail::stream_of(own_stream)); !result) return result;
    return detail::paint_figures(canvases, figures, {}, own_stream, options...);
  };
  return detail::call_with_stream(paint, data, stream);
}

/// Draws one figure that the host has, on every image of a batch. Refuses one that makes no sense.
template <detail::any_image Canvas, std::same_as<figure> Figure,
          class Data = basic_figure_data<detail::canvas_space<Canvas>>, detail::stream_like Stream = cudaStream_t>
status draw_figures(Canvas&& canvas, const Figure& one, Data&& data = {}, Stream&& stream = nullptr) {
  const auto canvases = detail::as_destinations(canvas);
  if (status result = detail::check_canvases(canvases); !result) return result;
  const auto paint = [&](auto& own_stream, const auto&... options) {
    const int point_count = (0 + ... + detail::max_of(options.point_count, 0));
    if (status result = detail::check_figure(one, point_count); !result) return result;
    return detail::paint_figures(canvases, {nullptr, 1}, one, own_stream, options...);
  };
  return detail::call_with_stream(paint, data, stream);
}

/// Draws each contour of a table as a polygon, on the canvas of its own image. One of more than `max_polygon_points` is
/// left out. A pen that fills does so for each by itself, and so for holes too.
template <detail::any_image Canvas, detail::stream_like Stream = cudaStream_t>
status draw_figures(Canvas&& canvas, const basic_contour_table<detail::canvas_space<Canvas>>& table, pen style,
                    Stream&& stream = nullptr) {
  constexpr memory_space space = detail::canvas_space<Canvas>;
  const auto canvases = detail::as_destinations(canvas);
  status result = detail::check_canvases(canvases);
  if (result) result = detail::check_capacities(table);
  if (result) result = detail::check_pen(style);
  if (result && table.images != canvases.count())
    return detail::failure(status_code::size_mismatch, "canvas has %d images, but the contour table is for %d",
                           canvases.count(), table.images);
  for (const detail::result_array& array :
       detail::result_arrays{{"contour table count", table.count},
                             {"contour table starts", table.starts, std::size_t(table.capacity) + 1},
                             {"contour table points", table.points, std::size_t(table.point_capacity)}}) {
    if (result) result = array.check(space, detail::stream_of(stream));
    if (result) result = detail::check_array(array.of(table.images), canvases);
  }
  if (!result) return result;
  return detail::paint_on(stream, detail::painted_figures<space, detail::contour_figures<space>>{{}, {table, style}},
                          canvases);
}

}  // namespace gpuimg
