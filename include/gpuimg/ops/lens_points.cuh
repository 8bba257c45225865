// Moving single points through a lens, on the host or in a kernel of your own.
#pragma once

#include <gpuimg/detail/sample/lens_map.cuh>

namespace gpuimg {
namespace detail {

/// The direction that the lens shows at `wanted`, or NaN if there is none. This is Newton's method, from the optical
/// axis outwards. Far out the polynomials fold back and have false roots, so a step that passes a fold is halved.
GPUIMG_HOST_DEVICE inline position direction_shown_at(const lens_equations<position>& equations, position wanted) {
  position direction{};
  position step{};
  double least_error = unbounded();
  for (int trial = 0; trial < 200 && least_error > 1e-10; ++trial) {
    const position at{direction.x + step.x, direction.y + step.y};
    const position got = equations.shown(at);
    const double nudge = multiply(1e-7, 1 + std::abs(at.x) + std::abs(at.y));
    const position right = equations.shown({at.x + nudge, at.y});
    const position below = equations.shown({at.x, at.y + nudge});
    const affine slopes((right.x - got.x) / nudge, (below.x - got.x) / nudge, got.x,  //
                        (right.y - got.y) / nudge, (below.y - got.y) / nudge, got.y);
    const auto& [across, down] = slopes.rows;
    const bool is_unfolded = across[0] + down[1] > 0 && multiply(across[0], down[1]) > multiply(across[1], down[0]);
    const double error = square_root(weigh(got.x - wanted.x, got.x - wanted.x, got.y - wanted.y, got.y - wanted.y));
    if (is_unfolded && error < least_error) {
      direction = at;
      least_error = error;
      step = slopes.inverse()(wanted);
    } else {
      step = {step.x / 2, step.y / 2};
    }
  }
  return is_within(least_error, 1e-6) ? direction : position{not_a_number(), not_a_number()};
}

}  // namespace detail

/// Where a place of the undistorted picture lies in the camera's own. A `position` is worked out in double. A `float2`
/// is worked out in floats, and gives the very place that `undistort` reads. What lies behind the camera gives NaN.
template <detail::among<position, float2> Place = position>
GPUIMG_HOST_DEVICE Place distorted(const lens& given, Place at) {
  return detail::lens_equations<Place>(given).with_distortion([&](auto moved) { return moved(at); });
}

/// Where a place of the camera's picture lies in the undistorted one, as `cv::undistortPoints` run to convergence, with
/// the lens's rotation and new camera. It is NaN where the lens's model shows nothing, or the new camera looks away.
template <detail::among<position, float2> Place = position>
GPUIMG_HOST_DEVICE Place undistorted(const lens& given, Place at) {
  const detail::lens_equations<position> equations(given);
  const position direction = detail::direction_shown_at(equations, position{at.x, at.y});
  const homography ideal = detail::ideal_camera(given);
  const double depth = detail::weigh(ideal.rows[2][0], direction.x, ideal.rows[2][1], direction.y) + ideal.rows[2][2];
  const position found = depth > 0 ? ideal(direction) : position{detail::not_a_number(), detail::not_a_number()};
  using real = detail::channel_t<Place>;
  return Place{real(found.x), real(found.y)};
}

}  // namespace gpuimg
