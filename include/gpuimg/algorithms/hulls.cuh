// Each contour's convex hull, and the rectangle of least area round it.
#pragma once

#include <gpuimg/algorithms/thinned_contours.cuh>
#include <gpuimg/core/matrix.cuh>

namespace gpuimg {

/// A rectangle as `cv::minAreaRect` gives it. Its `width` runs along `degrees`, which are from -90 up to 0 and count
/// clockwise on screen. So it is drawn with the angle `degrees(-turned.degrees)`.
struct turned_box {
  float x;  ///< Of its centre.
  float y;
  float width;
  float height;
  float degrees;
};

namespace detail {

/// Jarvis's march: the next corner is the point that has all others on its right. It asks nothing of the points' order.
template <class Crew>
GPUIMG_DETAIL_INLINE int wrap_hull(const Crew& crew, contour outline, point* corners) {
  const auto point_at = [&](int index) { return point_of(outline, index); };
  const point first = crew.joined(0, outline.count, point_at(0), point_at,
                                  [](point a, point b) { return pick(b.y < a.y || (b.y == a.y && b.x < a.x), b, a); });
  int count = 0;
  for (point at = first; count == 0 || (count < outline.count && (at.x != first.x || at.y != first.y)); ++count) {
    crew.once([&] { corners[count] = at; });
    const displacement side = crew.joined(
        0, outline.count, displacement{}, [&](int index) { return displacement::between(at, point_at(index)); },
        [](displacement a, displacement b) {
          const std::int64_t turn = a.cross(b);
          return pick(turn < 0 || (turn == 0 && std::abs(b.x) + std::abs(b.y) > std::abs(a.x) + std::abs(a.y)), b, a);
        });
    at = {at.x + side.x, at.y + side.y};
  }
  return count;
}

template <memory_space Space>
struct hull_of_contour {
  static constexpr const char* name = "hulls";

  kept_points<Space> kept;

  template <class Crew>
  GPUIMG_DETAIL_INLINE void operator()(const Crew& crew, int image, int number, contour outline) const {
    const int count = wrap_hull(crew, outline, kept.room_for(image, outline));
    crew.once([&] { kept.counts[image][number] = count; });
  }
};

/// The least rectangle has a side along one of the hull's, so a thread tries each of those.
template <memory_space Space>
struct box_of_contour {
  static constexpr const char* name = "boxes";

  kept_points<Space> kept;
  image_arrays<turned_box> boxes;

  template <class Crew>
  GPUIMG_DETAIL_INLINE void operator()(const Crew& crew, int image, int number, contour outline) const {
    point* const corners = kept.room_for(image, outline);
    const contour hull{corners, wrap_hull(crew, outline, corners)};
    const trial best = crew.joined(
        0, hull.count, trial{unbounded(), 0}, [&](int side) { return trial{bounds(hull, side).area(), side}; },
        [](trial a, trial b) { return pick(b.area < a.area || (b.area == a.area && b.side < a.side), b, a); });
    crew.once([&] { boxes[image][number] = bounds(hull, best.side).as_box(); });
  }

 private:
  struct trial {
    double area;
    int side;
  };

  /// How far the hull reaches along `axis` and across it, times the length of that.
  struct bounds {
    displacement axis;
    std::int64_t least[2] = {largest<std::int64_t>, largest<std::int64_t>};
    std::int64_t most[2] = {smallest<std::int64_t>, smallest<std::int64_t>};

    GPUIMG_DETAIL_INLINE bounds(contour hull, int side)
        : axis(displacement::between(point_of(hull, side), point_of(hull, (side + 1) % hull.count))) {
      if (axis.x == 0 && axis.y == 0) axis = {0, -1};
      while (axis.x < 0 || axis.y >= 0) axis = {-axis.y, axis.x};
      for (int index = 0; index < hull.count; ++index) {
        const displacement own = displacement::between({}, point_of(hull, index));
        least[0] = min_of(least[0], axis.dot(own));
        most[0] = max_of(most[0], axis.dot(own));
        least[1] = min_of(least[1], axis.cross(own));
        most[1] = max_of(most[1], axis.cross(own));
      }
    }

    GPUIMG_DETAIL_INLINE double area() const {
      return divide(multiply(double(most[0] - least[0]), double(most[1] - least[1])), double(axis.squared()));
    }

    GPUIMG_DETAIL_INLINE turned_box as_box() const {
      const auto squared = double(axis.squared());
      const auto middle = [&](int along, int across) {
        return float(
            divide(weigh(double(least[0] + most[0]), double(along), double(least[1] + most[1]), double(across)),
                   multiply(2.0, squared)));
      };
      const auto side = [&](int i) { return float(divide(double(most[i] - least[i]), std::sqrt(squared))); };
      return {middle(axis.x, -axis.y), middle(axis.y, axis.x), side(0), side(1),
              float(degrees_towards({double(axis.x), double(axis.y)}))};
    }
  };
};

}  // namespace detail

/// The corners of each contour's convex hull, as `cv::convexHull` has them: clockwise on screen. They start at the
/// first in row order. Refuses a result with another `capacity`.
template <memory_space Space>
status convex_hulls(const basic_contour_table<Space>& table, const basic_contour_table<Space>& result,
                    detail::needed_workspace work) {
  return detail::thin_contours(*work, table, result,
                               [](const auto& kept) { return detail::hull_of_contour<Space>{kept}; });
}

/// Writes `capacity` boxes for each image. Those of empty contours, and past the count, are zero.
template <memory_space Space>
status min_area_boxes(const basic_contour_table<Space>& table, turned_box* boxes, detail::needed_workspace work) {
  const detail::image_arrays<turned_box> results{boxes, std::size_t(table.capacity)};
  const auto plan = [&](auto& all) {
    const detail::kept_points<Space> room{table, all.template arrays<point>(unsigned(table.point_capacity)), {}};
    all.clear(results);
    detail::for_each_contour(all, table, detail::box_of_contour<Space>{room, results});
  };
  return detail::run_on_contours(*work, table, plan, detail::result_array("boxes", boxes, results.count));
}

}  // namespace gpuimg
