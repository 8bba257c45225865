// Each contour's area, length and moments.
#pragma once

#include <gpuimg/algorithms/each_contour.cuh>
#include <gpuimg/core/matrix.cuh>

namespace gpuimg {

/// Those of the polygon through a contour's points, which are the centres of pixels.
struct contour_measures {
  double area;         ///< As `cv::contourArea`.
  double length;       ///< As `cv::arcLength` of a closed curve.
  position centroid;   ///< Where there is no area, the mean of the points.
  double moments[10];  ///< As `cv::moments`: m00, m10, m01, m20, m11, m02, m30, m21, m12 and m03.
};

namespace detail {

GPUIMG_DETAIL_INLINE double length_of_side(contour outline, int index) {
  const point next = point_of(outline, index + 1 < outline.count ? index + 1 : 0);
  return std::sqrt(double(displacement::between(point_of(outline, index), next).squared()));
}

/// By Green's theorem, each moment is a sum over the polygon's sides.
struct measure_contour {
  static constexpr const char* name = "moments";

  /// The moments, each times a number of its own; the length; and the sums of the points' coordinates.
  using sums = channels<double, 13>;

  image_arrays<contour_measures> results;

  template <class Crew>
  GPUIMG_DETAIL_INLINE void operator()(const Crew& crew, int image, int number, contour outline) const {
    const auto join = [](const sums& a, const sums& b) {
      return make_pixel<sums>([&](int i) { return add(a[i], b[i]); });
    };
    const sums all = crew.joined(0, outline.count, sums{}, [&](int index) { return of_side(outline, index); }, join);
    crew.once([&] {
      contour_measures& own = results[image][number];
      const double divisors[] = {2, 6, 6, 12, 24, 12, 20, 60, 60, 20};
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < 10; ++i)
        own.moments[i] = all[0] == 0 ? 0 : divide(all[i], std::copysign(divisors[i], all[0]));
      own.area = own.moments[0];
      own.length = all[10];
      own.centroid = all[0] == 0
                         ? position{divide(all[11], double(outline.count)), divide(all[12], double(outline.count))}
                         : position{divide(own.moments[1], own.area), divide(own.moments[2], own.area)};
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static sums of_side(contour outline, int index) {
    const point from = point_of(outline, index);
    const point to = point_of(outline, index + 1 < outline.count ? index + 1 : 0);
    const std::int64_t x0 = from.x;
    const std::int64_t y0 = from.y;
    const std::int64_t x1 = to.x;
    const std::int64_t y1 = to.y;
    const auto twice_area = double(x0 * y1 - x1 * y0);
    const auto times = [&](auto factor) { return multiply(twice_area, double(factor)); };
    const auto cubes = [&](std::int64_t a, std::int64_t b) {
      return times(multiply(double(a + b), double(a * a + b * b)));
    };
    const auto mixed = [&](std::int64_t a, std::int64_t b, std::int64_t p, std::int64_t q) {
      return times(
          weigh(double(p), double(3 * a * a + 2 * a * b + b * b), double(q), double(a * a + 2 * a * b + 3 * b * b)));
    };
    return {twice_area,
            times(x0 + x1),
            times(y0 + y1),
            times(x0 * x0 + x0 * x1 + x1 * x1),
            times(x0 * (2 * y0 + y1) + x1 * (y0 + 2 * y1)),
            times(y0 * y0 + y0 * y1 + y1 * y1),
            cubes(x0, x1),
            mixed(x0, x1, y0, y1),
            mixed(y0, y1, x0, x1),
            cubes(y0, y1),
            length_of_side(outline, index),
            double(x0),
            double(y0)};
  }
};

}  // namespace detail

/// Writes `capacity` entries for each image. Those of empty contours, and past the count, are zero.
template <memory_space Space>
status measure_contours(const basic_contour_table<Space>& table, contour_measures* results,
                        detail::needed_workspace work) {
  const detail::measure_contour measure{{results, std::size_t(table.capacity)}};
  const auto plan = [&](auto& all) {
    all.clear(measure.results);
    detail::for_each_contour(all, table, measure);
  };
  return detail::run_on_contours(*work, table, plan, detail::result_array("results", results, measure.results.count));
}

}  // namespace gpuimg
