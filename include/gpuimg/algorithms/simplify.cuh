// Contours with fewer points, by Douglas and Peucker's method.
#pragma once

#include <gpuimg/algorithms/contour_measures.cuh>
#include <gpuimg/algorithms/thinned_contours.cuh>

namespace gpuimg {

/// For `simplify`: a tolerance that is a share of each contour's own length.
struct share_of_length {
  double share;
};

namespace detail {

template <memory_space Space>
struct simplify_contour {
  static constexpr const char* name = "simplify";

  kept_points<Space> kept;
  double tolerance;
  bool is_share;

  template <class Crew>
  GPUIMG_DETAIL_INLINE void operator()(const Crew& crew, int image, int number, contour outline) const {
    const int size = outline.count;
    const double length =
        is_share ? crew.joined(0, size, 0.0, [&](int index) { return length_of_side(outline, index); }, plus{}) : 1;
    const double squared = multiply(multiply(tolerance, length), multiply(tolerance, length));
    int first = 0;
    const auto at = [&](int index) { return point_of(outline, first + index - (first + index < size ? 0 : size)); };
    // As in OpenCV, three searches find the two points, far apart, at which the contour is cut open.
    farthest other{};
    for (int search = 0; search < 3; ++search) {
      first = (first + other.index) % size;
      other = find_farthest(crew, 0, size,
                            [&](int index) { return double(displacement::between(at(0), at(index)).squared()); });
    }
    // The room fills with the result from its front. At its back is a stack of the points that will also be kept.
    point* const room = kept.room_for(image, outline);
    int count = 0;
    int waiting = 0;
    for (int from = 0, to = other.distance > squared ? other.index : size; from < size;) {
      const displacement side = displacement::between(at(from), at(to));
      const farthest found = find_farthest(crew, from + 1, to, [&](int index) {
        return distance_from(side, displacement::between(at(from), at(index)));
      });
      if (found.distance > multiply(squared, double(side.squared())) && count + waiting + 1 < size) {
        waiting += int(to < size);
        crew.once([&] {
          if (to < size) room[size - waiting].x = to;
        });
        to = found.index;
      } else {
        crew.once([&] { room[count] = at(from); });
        ++count;
        from = to;
        to = waiting == 0 ? size
                          : clamp(crew.told([&] { return room[size - waiting].x; }), min_of(from + 1, size), size);
        waiting -= int(waiting > 0);
      }
    }
    crew.once([&] { kept.counts[image][number] = without_straight_corners(room, count, squared); });
  }

 private:
  struct farthest {
    double distance;
    int index;
  };

  /// The first of several.
  template <class Crew, class Distance>
  GPUIMG_DETAIL_INLINE static farthest find_farthest(const Crew& crew, int first, int end, Distance distance) {
    if (first >= end) return {};
    const auto farther = [](farthest a, farthest b) {
      return pick(b.distance > a.distance || (b.distance == a.distance && b.index < a.index), b, a);
    };
    return crew.joined(first, end, farthest{}, [&](int index) { return farthest{distance(index), index}; }, farther);
  }

  /// The square of a point's distance from a side, times that of the side's length. Both start at one place.
  GPUIMG_DETAIL_INLINE static double distance_from(displacement side, displacement own) {
    const std::int64_t along = side.dot(own);
    if (along >= 0 && along <= side.squared()) return multiply(double(side.cross(own)), double(side.cross(own)));
    const displacement from_end = along < 0 ? own : displacement{own.x - side.x, own.y - side.y};
    return multiply(double(from_end.squared()), double(side.squared()));
  }

  /// OpenCV ends by dropping the corners that lie nearly on a slanting line between their neighbours, but never two in
  /// a row. It works in place, so its last steps see the first corners that it has kept.
  GPUIMG_DETAIL_INLINE static int without_straight_corners(point* corners, int count, double squared) {
    const auto at = [&](int index) { return point_of({corners, count}, index % count); };
    int left = count;
    point before = at(count - 1);
    point own = at(0);
    for (int index = 0, written = 0; index < count && left > 2; ++index) {
      const point after = at(index + 1);
      const displacement across = displacement::between(before, after);
      const displacement in = displacement::between(before, own);
      const auto height = double(across.cross(in));
      const bool is_straight = multiply(height, height) <= multiply(multiply(0.5, squared), double(across.squared())) &&
                               across.x != 0 && across.y != 0 && in.dot(displacement::between(own, after)) >= 0;
      corners[written++] = before = is_straight ? after : own;
      own = is_straight ? at(++index + 1) : after;
      left -= int(is_straight);
    }
    return left;
  }
};

template <memory_space Space>
status simplify_by(workspace& work, const basic_contour_table<Space>& from, const basic_contour_table<Space>& to,
                   double tolerance, bool is_share) {
  if (!is_between(tolerance, 0, 1e30))
    return failure(status_code::bad_value, "simplify epsilon is %g; it must be from 0 to 10^30", tolerance);
  return thin_contours(work, from, to,
                       [&](const auto& kept) { return simplify_contour<Space>{kept, tolerance, is_share}; });
}

}  // namespace detail

/// Each contour with only the points that it needs to stay within about `epsilon` pixels of itself, as
/// `cv::approxPolyDP` of a closed curve. Refuses a result with another `capacity`, and a negative `epsilon`.
template <memory_space Space>
status simplify(const basic_contour_table<Space>& table, const basic_contour_table<Space>& result, double epsilon,
                detail::needed_workspace work) {
  return detail::simplify_by(*work, table, result, epsilon, false);
}

template <memory_space Space, std::same_as<share_of_length> Share>
status simplify(const basic_contour_table<Space>& table, const basic_contour_table<Space>& result, Share epsilon,
                detail::needed_workspace work) {
  return detail::simplify_by(*work, table, result, epsilon.share, true);
}

}  // namespace gpuimg
