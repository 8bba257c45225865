// What `draw_figures` draws. A kernel may make figures too.
#pragma once

#include <gpuimg/core/matrix.cuh>
#include <gpuimg/core/pixel_types.cuh>

namespace gpuimg {

struct pen {
  uchar3 colour{};      ///< Red, green and blue, whatever the canvas's pixels are.
  float thickness = 1;  ///< Of a line or an outline, in pixels.
  float opacity = 1;
  bool filled = false;  ///< A shape is filled and not outlined. A text is black or white on a plate of the colour.
};

/// Points of either type, for figures to refer to.
class figure_points {
 public:
  figure_points() = default;
  GPUIMG_HOST_DEVICE figure_points(decltype(nullptr)) : fractional_(), whole_() {}
  GPUIMG_HOST_DEVICE figure_points(const float2* points) : fractional_(points), whole_() {}
  GPUIMG_HOST_DEVICE figure_points(const point* points) : fractional_(), whole_(points) {}

  GPUIMG_HOST_DEVICE float2 operator[](int index) const {
    return whole_ != nullptr ? float2{float(whole_[index].x), float(whole_[index].y)} : fractional_[index];
  }

  /// Those from `first` on.
  GPUIMG_HOST_DEVICE figure_points operator+(int first) const {
    return whole_ != nullptr ? figure_points(whole_ + first) : figure_points(fractional_ + first);
  }

  /// Returns `visit(pointer)`.
  template <class Visit>
  auto with_pointer(Visit visit) const {
    return whole_ != nullptr ? visit(whole_) : visit(fractional_);
  }

 private:
  const float2* fractional_;
  const point* whole_;
};

namespace detail {

enum class figure_kind { nothing, rectangle, line, circle, polygon, polyline, text };

/// Which members count depends on the kind.
struct figure_parts {
  figure_kind kind = figure_kind::nothing;
  pen style{};
  float2 first{};   ///< A corner, an end or a centre.
  float2 second{};  ///< The other corner or end, a radius, or a score.
  float2 along{1, 0};
  int index = 0;  ///< Of a label, or of the first point.
  int count = 0;
};

}  // namespace detail

/// A shape or a text. As everywhere, a `box` counts from the canvas's outer edge, and a point from pixel centres. One
/// that is made by default draws nothing.
struct figure {
  detail::figure_parts parts;

  /// An outline lies inside `area`.
  GPUIMG_HOST_DEVICE static figure rectangle(box area, pen style) {
    return {{detail::figure_kind::rectangle, style, {area.left, area.top}, {area.right, area.bottom}}};
  }

  /// The same, turned about its centre.
  GPUIMG_HOST_DEVICE static figure rectangle(box area, angle turn, pen style) {
    figure turned = rectangle(area, style);
    const position unit = detail::is_finite(turn.degrees()) ? detail::unit_vector(turn) : position{};
    turned.parts.along = {float(unit.x), float(-unit.y)};
    return turned;
  }

  /// Its ends are round.
  GPUIMG_HOST_DEVICE static figure line(float2 from, float2 to, pen style) {
    return {{detail::figure_kind::line, style, from, to}};
  }

  /// An outline lies inside `radius`.
  GPUIMG_HOST_DEVICE static figure circle(float2 centre, float radius, pen style) {
    return {{detail::figure_kind::circle, style, centre, {radius, 0}}};
  }

  /// Through `count` of the call's points, from `first` on, and back. It is filled by the even-odd rule.
  GPUIMG_HOST_DEVICE static figure polygon(int first, int count, pen style) {
    return {{detail::figure_kind::polygon, style, {}, {}, {}, first, count}};
  }

  /// The same, but open and never filled.
  GPUIMG_HOST_DEVICE static figure polyline(int first, int count, pen style) {
    return {{detail::figure_kind::polyline, style, {}, {}, {}, first, count}};
  }

  /// Row `label` of the call's labels, and then a score from 0 to 1 with two decimals, unless that is negative.
  /// `corner` is the top left pixel of its plate.
  GPUIMG_HOST_DEVICE static figure text(point corner, int label, pen style, float score = -1) {
    return {{detail::figure_kind::text, style, {float(corner.x), float(corner.y)}, {score, 0}, {}, label}};
  }
};

}  // namespace gpuimg
