// Where a lens shows each pixel of an ideal camera. It is worked out in floats, so no table lies in memory.
#pragma once

#include <gpuimg/core/lens.cuh>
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

class lens_map {
 public:
  explicit lens_map(const lens& given)
      : focal_{float(given.camera.rows[0][0]), float(given.camera.rows[1][1])},
        centre_{float(given.camera.rows[0][2]), float(given.camera.rows[1][2])} {
    const homography back = ray_matrix(given);
    // OpenCV's model of a tilted sensor: turns by τx and τy, and a projection along the optical axis.
    const position x = unit_vector(radians(is_finite(given.coefficients[12]) ? given.coefficients[12] : 0));
    const position y = unit_vector(radians(is_finite(given.coefficients[13]) ? given.coefficients[13] : 0));
    const homography tilt(x.x, 0, 0, -x.y * y.y, y.x, 0, y.y, -y.x * x.y, y.x * x.x);
    bool is_simple = back.rows[2][0] == 0 && back.rows[2][1] == 0 && back.rows[2][2] > 0;
    for (int i = 0; i < 14; ++i) is_simple = is_simple && (i < 5 || given.coefficients[i] == 0);
    for (int i = 0; i < 12; ++i) k_[i] = float(given.coefficients[i]);
    for (int i = 0; i < 9; ++i) {
      to_ray_[i / 3][i % 3] = float(back.rows[i / 3][i % 3] / (is_simple ? back.rows[2][2] : 1));
      tilt_[i / 3][i % 3] = float(tilt.rows[i / 3][i % 3]);
    }
    form_ = given.model == lens_model::fisheye ? form::fisheye : is_simple ? form::simple : form::pinhole;
  }

  /// Takes a pixel of the result to the direction that it looks in.
  static homography ray_matrix(const lens& given) {
    bool has_new_camera = false;
    for (int i = 0; i < 9; ++i) has_new_camera = has_new_camera || given.new_camera.rows[i / 3][i % 3] != 0;
    return ((has_new_camera ? given.new_camera : given.camera) * given.rotation).inverse();
  }

  GPUIMG_DETAIL_OUTLINE fixed_point operator()(int x, int y) const { return run<1>(x, y)[0]; }

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<fixed_point, N> run(int x, int y) const {
    const auto places = [&](auto distorted) {
      return make_run<fixed_point, N>([&](int i) {
        const float2 at = distorted(float2{add(float(x), float(i)), float(y)});
        return fixed_point{in_reach(multiply_add(at.x, focal_.x, centre_.x)),
                           in_reach(multiply_add(at.y, focal_.y, centre_.y))};
      });
    };
    if (form_ == form::simple)
      return places([&](float2 at) { return simple({times(to_ray_[0], at), times(to_ray_[1], at)}); });
    return places([&](float2 at) {
      const float depth = times(to_ray_[2], at);
      // What lies behind the camera is far outside the image.
      if (!is_between(depth, 0x1p-60F, 0x1p60F)) return float2{-0x1p40F, -0x1p40F};
      const float2 ideal = projected(to_ray_, at, depth);
      return form_ == form::fisheye ? fisheye(ideal) : pinhole(ideal);
    });
  }

 private:
  /// A `simple` lens is a pinhole with five coefficients, which is not turned. It needs no division.
  enum class form { simple, pinhole, fisheye };

  GPUIMG_DETAIL_INLINE static fixed in_reach(float place) {
    return fixed::of(fast_math && is_nan(place) ? -float(max_reach)
                                                : fminf(fmaxf(place, -float(max_reach)), float(max_reach)));
  }

  GPUIMG_DETAIL_INLINE static float times(const float (&row)[3], float2 at) {
    return multiply_add(row[0], at.x, multiply_add(row[1], at.y, row[2]));
  }

  GPUIMG_DETAIL_INLINE static float2 projected(const float (&rows)[3][3], float2 at, float depth) {
    const float scale = divide(1.0F, depth);
    return {multiply(times(rows[0], at), scale), multiply(times(rows[1], at), scale)};
  }

  GPUIMG_DETAIL_INLINE static float squared_radius(float2 at) { return multiply_add(at.x, at.x, multiply(at.y, at.y)); }

  /// Scales by `radial`, and adds the tangential terms. Those of x and of y have 2·(p1·y + p2·x) in common.
  GPUIMG_DETAIL_INLINE float2 bent(float2 at, float squared, float radial) const {
    const float scale = multiply_add(multiply_add(k_[2], at.y, multiply(k_[3], at.x)), 2.0F, radial);
    return {multiply_add(at.x, scale, multiply(k_[3], squared)), multiply_add(at.y, scale, multiply(k_[2], squared))};
  }

  GPUIMG_DETAIL_INLINE float2 simple(float2 at) const {
    const float squared = squared_radius(at);
    return bent(at, squared, polynomial(squared, k_[4], k_[1], k_[0], 1));
  }

  GPUIMG_DETAIL_INLINE float2 pinhole(float2 at) const {
    const float squared = squared_radius(at);
    at = bent(at, squared,
              divide(polynomial(squared, k_[4], k_[1], k_[0], 1), polynomial(squared, k_[7], k_[6], k_[5], 1)));
    at = {polynomial(squared, k_[9], k_[8], at.x), polynomial(squared, k_[11], k_[10], at.y)};
    return projected(tilt_, at, times(tilt_[2], at));
  }

  GPUIMG_DETAIL_INLINE float2 fisheye(float2 at) const {
    const float radius = square_root(squared_radius(at));
    const float angle = arc_tangent(radius);
    const float shown = multiply(angle, polynomial(multiply(angle, angle), k_[3], k_[2], k_[1], k_[0], 1));
    const float scale = radius == 0 ? 1 : divide(shown, radius);
    return {multiply(at.x, scale), multiply(at.y, scale)};
  }

  float2 focal_;
  float2 centre_;
  float to_ray_[3][3];
  float k_[12];
  float tilt_[3][3];
  form form_;
};

}  // namespace gpuimg::detail
