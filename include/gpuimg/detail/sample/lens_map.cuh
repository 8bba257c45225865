// Where a lens shows each pixel of an ideal camera. A warp works that out in floats, so no table lies in memory.
#pragma once

#include <gpuimg/core/lens.cuh>
#include <gpuimg/core/pixel_types.cuh>
#include <gpuimg/core/status.cuh>
#include <gpuimg/detail/sample/affine_map.cuh>

namespace gpuimg::detail {

/// The arc tangent of a value that is not negative, by Abramowitz and Stegun's 4.4.49, which is within 2e-8. The GPU's
/// and the host's own differ in their last bits.
GPUIMG_DETAIL_INLINE float arc_tangent(float value) {
  const float slope = value > 1 ? divide(1.0F, value) : value;
  const float angle =
      multiply(slope, polynomial(multiply(slope, slope), 0.0028662257F, -0.0161657367F, 0.0429096138F, -0.0752896400F,
                                 0.1065626393F, -0.1420889944F, 0.1999355085F, -0.3333314528F, 1.0F));
  return value > 1 ? add(1.57079632679F, -angle) : angle;
}

/// The same in double. Halving the angle three times leaves a slope under 0.2, where the series is short.
GPUIMG_DETAIL_INLINE double arc_tangent(double value) {
  for (int halving = 0; halving < 3; ++halving) value /= 1 + square_root(multiply_add(value, value, 1.0));
  double series = 0;
  for (int odd = 23; odd > 0; odd -= 2) series = multiply_add(-multiply(value, value), series, 1.0 / odd);
  return multiply(8 * value, series);
}

/// Takes a direction of the real camera to its pixel in the undistorted picture.
GPUIMG_HOST_DEVICE inline homography ideal_camera(const lens& given) {
  bool has_new_camera = false;
  for (int i = 0; i < 9; ++i) has_new_camera = has_new_camera || given.new_camera.rows[i / 3][i % 3] != 0;
  return (has_new_camera ? given.new_camera : given.camera) * given.rotation;
}

/// OpenCV's equations, with `Place` as `float2` or `position`.
template <class Place>
class lens_equations {
  using real = channel_t<Place>;

 public:
  GPUIMG_HOST_DEVICE explicit lens_equations(const lens& given)
      : focal_{real(given.camera.rows[0][0]), real(given.camera.rows[1][1])},
        centre_{real(given.camera.rows[0][2]), real(given.camera.rows[1][2])} {
    const homography back = ideal_camera(given).inverse();
    // OpenCV's model of a tilted sensor: turns by τx and τy, and a projection along the optical axis.
    const auto turn = [](double tau) {
      return tau != 0 && is_finite(tau) ? unit_vector(radians(tau)) : position{1, 0};
    };
    const position x = turn(given.coefficients[12]);
    const position y = turn(given.coefficients[13]);
    const homography tilt(x.x, 0, 0, -x.y * y.y, y.x, 0, y.y, -y.x * x.y, y.x * x.x);
    bool is_simple = back.rows[2][0] == 0 && back.rows[2][1] == 0 && back.rows[2][2] > 0;
    for (int i = 5; i < 14; ++i) is_simple = is_simple && given.coefficients[i] == 0;
    for (int i = 0; i < 12; ++i) k_[i] = real(given.coefficients[i]);
    for (int i = 0; i < 9; ++i) {
      to_ray_[i / 3][i % 3] = real(back.rows[i / 3][i % 3] / (is_simple ? back.rows[2][2] : 1));
      tilt_[i / 3][i % 3] = real(tilt.rows[i / 3][i % 3]);
    }
    form_ = given.model == lens_model::fisheye ? form::fisheye : is_simple ? form::simple : form::pinhole;
  }

  /// Returns `work(distorted)`, where `distorted(at)` takes a pixel of the undistorted picture to the camera's. Many
  /// places then share one branch. What lies behind the camera is NaN.
  template <class Work>
  GPUIMG_DETAIL_INLINE auto with_distortion(Work work) const {
    if (form_ == form::simple)
      return work([&](Place at) { return in_pixels(simple({times(to_ray_[0], at), times(to_ray_[1], at)})); });
    return work([&](Place at) {
      const real depth = times(to_ray_[2], at);
      if (!is_between(depth, real(0x1p-60), real(0x1p60))) return Place{real(not_a_number()), real(not_a_number())};
      return shown(projected(to_ray_, at, depth));
    });
  }

  /// The camera's pixel for the direction (x, y, 1).
  GPUIMG_DETAIL_INLINE Place shown(Place direction) const {
    return in_pixels(form_ == form::fisheye ? fisheye(direction) : pinhole(direction));
  }

 private:
  /// A `simple` lens is a pinhole with five coefficients, which is not turned. It needs no division.
  enum class form { simple, pinhole, fisheye };

  GPUIMG_DETAIL_INLINE Place in_pixels(Place at) const {
    return {multiply_add(at.x, focal_.x, centre_.x), multiply_add(at.y, focal_.y, centre_.y)};
  }

  GPUIMG_DETAIL_INLINE static real times(const real (&row)[3], Place at) {
    return multiply_add(row[0], at.x, multiply_add(row[1], at.y, row[2]));
  }

  GPUIMG_DETAIL_INLINE static Place projected(const real (&rows)[3][3], Place at, real depth) {
    const real scale = divide(real(1), depth);
    return {multiply(times(rows[0], at), scale), multiply(times(rows[1], at), scale)};
  }

  GPUIMG_DETAIL_INLINE static real squared_radius(Place at) { return multiply_add(at.x, at.x, multiply(at.y, at.y)); }

  /// Scales by `radial`, and adds the tangential terms. Those of x and of y have 2·(p1·y + p2·x) in common.
  GPUIMG_DETAIL_INLINE Place bent(Place at, real squared, real radial) const {
    const real scale = multiply_add(multiply_add(k_[2], at.y, multiply(k_[3], at.x)), real(2), radial);
    return {multiply_add(at.x, scale, multiply(k_[3], squared)), multiply_add(at.y, scale, multiply(k_[2], squared))};
  }

  GPUIMG_DETAIL_INLINE Place simple(Place at) const {
    const real squared = squared_radius(at);
    return bent(at, squared, polynomial(squared, k_[4], k_[1], k_[0], 1));
  }

  GPUIMG_DETAIL_INLINE Place pinhole(Place at) const {
    const real squared = squared_radius(at);
    at = bent(at, squared,
              divide(polynomial(squared, k_[4], k_[1], k_[0], 1), polynomial(squared, k_[7], k_[6], k_[5], 1)));
    at = {polynomial(squared, k_[9], k_[8], at.x), polynomial(squared, k_[11], k_[10], at.y)};
    return projected(tilt_, at, times(tilt_[2], at));
  }

  GPUIMG_DETAIL_INLINE Place fisheye(Place at) const {
    const real radius = square_root(squared_radius(at));
    const real angle = arc_tangent(radius);
    const real shown = multiply(angle, polynomial(multiply(angle, angle), k_[3], k_[2], k_[1], k_[0], 1));
    const real scale = radius == 0 ? 1 : divide(shown, radius);
    return {multiply(at.x, scale), multiply(at.y, scale)};
  }

  Place focal_;
  Place centre_;
  real to_ray_[3][3];
  real k_[12];
  real tilt_[3][3];
  form form_;
};

/// The image of the places that `undistort` reads.
struct lens_map {
  lens_equations<float2> equations;

  GPUIMG_DETAIL_OUTLINE fixed_point operator()(int x, int y) const { return run<1>(x, y)[0]; }

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<fixed_point, N> run(int x, int y) const {
    return equations.with_distortion([&](auto distorted) {
      return make_run<fixed_point, N>([&](int i) {
        const float2 at = distorted(float2{add(float(x), float(i)), float(y)});
        return fixed_point{in_reach(at.x), in_reach(at.y)};
      });
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static fixed in_reach(float place) {
    return fixed::of(fast_math && is_nan(place) ? -float(max_reach)
                                                : fminf(fmaxf(place, -float(max_reach)), float(max_reach)));
  }
};

}  // namespace gpuimg::detail
