// How much of each of the 2×2 pixels at a place a shape covers, from 0 to 1. Places count from pixel centres.
//
// Each shape also says whether it `is_near` a patch of pixels, given as its centre and its `reach`, which is half its
// sides and a pixel more. Where it is not, it covers none of them.
#pragma once

#include <gpuimg/detail/block/canvas.cuh>
#include <gpuimg/draw/figure.cuh>

namespace gpuimg::detail {

/// A thickness that fills any shape.
inline constexpr float solid = 4.0F * max_side;

/// Of a pixel at `place` on a line, the share that lies from `first` to `end`.
GPUIMG_DETAIL_INLINE float overlap(float place, float first, float end) {
  return fmaxf(add(fminf(add(end, -place), 0.5F), -fmaxf(add(first, -place), -0.5F)), 0.0F);
}

GPUIMG_DETAIL_INLINE float2 minus(float2 a, float2 b) { return {add(a.x, -b.x), add(a.y, -b.y)}; }
GPUIMG_DETAIL_INLINE float dot(float2 a, float2 b) { return multiply_add(a.x, b.x, multiply(a.y, b.y)); }
GPUIMG_DETAIL_INLINE float cross(float2 a, float2 b) { return multiply_add(a.x, b.y, -multiply(a.y, b.x)); }

/// `share(place)` for each of the 2×2 pixels at `corner`.
template <class Share>
GPUIMG_DETAIL_INLINE cell_values for_cell(float2 corner, Share share) {
  return make_pixel<cell_values>([&](int n) {
    return share(float2{n % 2 == 0 ? corner.x : add(corner.x, 1.0F), n < 2 ? corner.y : add(corner.y, 1.0F)});
  });
}

/// A rectangle in axes that turn about `origin`, without what lies more than `thickness` inside it.
struct frame_shape {
  float2 origin;
  float2 along;  ///< The unit vector of its x axis.
  box edges;
  float thickness;

  /// An upright box keeps its own edges, which stay exact however far away the others are.
  GPUIMG_DETAIL_INLINE static frame_shape of(box area, float2 along, float thickness) {
    float2 middle{};
    if (along.x != 1 || along.y != 0)
      middle = {multiply(add(area.left, area.right), 0.5F), multiply(add(area.top, area.bottom), 0.5F)};
    return {
        minus(middle, {0.5F, 0.5F}),
        along,
        {add(area.left, -middle.x), add(area.top, -middle.y), add(area.right, -middle.x), add(area.bottom, -middle.y)},
        thickness};
  }

  GPUIMG_DETAIL_INLINE cell_values covers(float2 corner) const {
    const auto share = [&](float2 at) {
      const auto within = [&](const box& sides) {
        return multiply(overlap(at.x, sides.left, sides.right), overlap(at.y, sides.top, sides.bottom));
      };
      return add(within(edges), -within({add(edges.left, thickness), add(edges.top, thickness),
                                         add(edges.right, -thickness), add(edges.bottom, -thickness)}));
    };
    // Upright, the pixels of a row or a column share their overlaps.
    if (along.x == 1 && along.y == 0) return for_cell(minus(corner, origin), share);
    return for_cell(corner, [&](float2 at) { return share(in_own_axes(at)); });
  }

  GPUIMG_DETAIL_INLINE bool is_near(float2 at, float2 reach) const {
    at = in_own_axes(at);
    const float2 turned{dot(reach, {fabsf(along.x), fabsf(along.y)}), dot(reach, {fabsf(along.y), fabsf(along.x)})};
    const float2 inside{fminf(add(at.x, -edges.left), add(edges.right, -at.x)),
                        fminf(add(at.y, -edges.top), add(edges.bottom, -at.y))};
    return inside.x > -turned.x && inside.y > -turned.y &&
           fminf(add(inside.x, -turned.x), add(inside.y, -turned.y)) < thickness;
  }

 private:
  GPUIMG_DETAIL_INLINE float2 in_own_axes(float2 at) const {
    return {dot(along, minus(at, origin)), cross(along, minus(at, origin))};
  }
};

/// The square of the distance to the line from `from` to `to`.
GPUIMG_DETAIL_INLINE float squared_distance(float2 at, float2 from, float2 to) {
  const float2 line = minus(to, from);
  const float2 away = minus(at, from);
  const float along = dot(away, line);
  if (along <= 0) return dot(away, away);
  if (along >= dot(line, line)) return dot(minus(at, to), minus(at, to));
  return multiply(cross(line, away), divide(cross(line, away), dot(line, line)));
}

/// What lies from `inner` to `outer` away from a line: a stroke with round ends, a disc or a ring. `inner` may be
/// negative.
struct stroke_shape {
  float2 from;
  float2 to;
  float inner;
  float outer;

  GPUIMG_DETAIL_INLINE cell_values covers(float2 corner) const {
    return for_cell(corner,
                    [&](float2 at) { return overlap(square_root(squared_distance(at, from, to)), inner, outer); });
  }

  GPUIMG_DETAIL_INLINE bool is_near(float2 at, float2 reach) const {
    const float distance = square_root(squared_distance(at, from, to));
    const float radius = square_root(dot(reach, reach));
    return distance < add(outer, radius) && distance > add(inner, -radius);
  }
};

/// Lines through `count` points. With no `half_width` they are the edge of what the even-odd rule fills.
struct path_shape {
  figure_points points;
  int count;
  bool is_closed;
  float half_width;

  GPUIMG_DETAIL_INLINE cell_values covers(float2 corner) const {
    return for_cell(corner, [&](float2 at) {
      const float distance = signed_distance(at, add(half_width, 0.5F));
      return half_width > 0 ? overlap(fabsf(distance), -half_width, half_width) : add(0.5F, -distance);
    });
  }

  GPUIMG_DETAIL_INLINE bool is_near(float2 at, float2 reach) const {
    const float radius = add(square_root(dot(reach, reach)), half_width);
    const float distance = signed_distance(at, radius);
    return (half_width > 0 ? fabsf(distance) : distance) < radius;
  }

 private:
  /// It is negative inside, and its size is at most `limit`.
  GPUIMG_DETAIL_INLINE float signed_distance(float2 at, float limit) const {
    const float beyond = multiply(limit, limit);
    float least = beyond;
    bool is_inside = false;
    float2 from = points[is_closed ? count - 1 : 0];
    GPUIMG_DETAIL_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      const float2 to = points[i];
      if (fminf(from.y, to.y) < add(at.y, limit) && fmaxf(from.y, to.y) > add(at.y, -limit)) {
        least = fminf(least, squared_distance(at, from, to));
        is_inside ^=
            (from.y > at.y) != (to.y > at.y) && (cross(minus(to, from), minus(at, from)) > 0) == (to.y > from.y);
      }
      from = to;
    }
    const float distance = least < beyond ? square_root(least) : limit;
    return is_inside ? -distance : distance;
  }
};

}  // namespace gpuimg::detail
