// Lenses for the tests, and the equations of OpenCV's manual in double.
#pragma once

#include <cmath>
#include <gpuimg/core/lens.cuh>

inline constexpr gpuimg::extent lens_size{201, 101};
inline constexpr gpuimg::homography test_camera{150, 0, 98.5, 0, 155, 52.25, 0, 0, 1};
inline constexpr gpuimg::homography test_rotation{0.96, 0, 0.28, 0, 1, 0, -0.28, 0, 0.96};
inline constexpr gpuimg::homography test_new_camera{120, 0, 60, 0, 120, 50, 0, 0, 1};

inline const gpuimg::lens test_lenses[] = {
    {test_camera, {-0.3, 0.1, 0.004, -0.007, 0.02}},
    {test_camera, {0.3, 0.1}},
    {test_camera,
     {-0.3, 0.1, 0.004, -0.007, 0.02, 0.1, -0.03, 0.01, 0.005, -0.004, 0.003, 0.006, 0.03, -0.05},
     gpuimg::lens_model::pinhole,
     test_rotation,
     test_new_camera},
    {test_camera, {0.05, -0.02, 0.01, -0.003}, gpuimg::lens_model::fisheye},
    {test_camera, {0.05, -0.02, 0.01, -0.003}, gpuimg::lens_model::fisheye, test_rotation, test_new_camera}};

inline gpuimg::position opencv_distorted(const gpuimg::lens& lens, gpuimg::position at) {
  const auto& [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y] = lens.coefficients;
  const auto [x, y] =
      lens.rotation.inverse()((lens.new_camera.rows[0][0] == 0 ? lens.camera : lens.new_camera).inverse()(at));
  const double r2 = x * x + y * y;
  if (lens.model == gpuimg::lens_model::fisheye) {
    const double theta = std::atan(std::sqrt(r2));
    double shown = theta;
    for (int i = 0; i < 4; ++i) shown += lens.coefficients[i] * std::pow(theta, 3 + 2 * i);
    return lens.camera(r2 == 0 ? gpuimg::position{}
                               : gpuimg::position{x * shown / std::sqrt(r2), y * shown / std::sqrt(r2)});
  }
  const double radial =
      (1 + k1 * r2 + k2 * r2 * r2 + k3 * r2 * r2 * r2) / (1 + k4 * r2 + k5 * r2 * r2 + k6 * r2 * r2 * r2);
  const gpuimg::homography turn =
      gpuimg::homography(std::cos(tau_y), 0, -std::sin(tau_y), 0, 1, 0, std::sin(tau_y), 0, std::cos(tau_y)) *
      gpuimg::homography(1, 0, 0, 0, std::cos(tau_x), std::sin(tau_x), 0, -std::sin(tau_x), std::cos(tau_x));
  const gpuimg::homography project(turn.rows[2][2], 0, -turn.rows[0][2], 0, turn.rows[2][2], -turn.rows[1][2], 0, 0, 1);
  return (lens.camera * project * turn)({x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + s1 * r2 + s2 * r2 * r2,
                                         y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y + s3 * r2 + s4 * r2 * r2});
}
