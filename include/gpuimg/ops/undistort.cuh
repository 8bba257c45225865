// Undoing a lens's distortion.
#pragma once

#include <gpuimg/detail/sample/lens_map.cuh>
#include <gpuimg/ops/warped.cuh>

namespace gpuimg {
namespace detail {

enum class lens_fault { none, model, not_finite, focal_length, extra_coefficient, singular };

inline lens_fault fault_of(const lens& given) {
  if (given.model != lens_model::pinhole && given.model != lens_model::fisheye) return lens_fault::model;
  const auto is_sound = [](double value) { return is_within(value, 1e30); };
  for (int i = 0; i < 14; ++i) {
    if (!is_sound(given.coefficients[i])) return lens_fault::not_finite;
    if (given.model == lens_model::fisheye && i >= 4 && given.coefficients[i] != 0)
      return lens_fault::extra_coefficient;
  }
  for (const homography& matrix : {given.camera, given.rotation, given.new_camera}) {
    for (int i = 0; i < 9; ++i) {
      if (!is_sound(matrix.rows[i / 3][i % 3])) return lens_fault::not_finite;
    }
  }
  if (!(given.camera.rows[0][0] > 0 && given.camera.rows[1][1] > 0)) return lens_fault::focal_length;
  const homography back = ideal_camera(given).inverse();
  for (int i = 0; i < 9; ++i) {
    if (!is_sound(back.rows[i / 3][i % 3])) return lens_fault::singular;
  }
  return lens_fault::none;
}

/// Without `HasSize`, it takes the size of its source.
template <bool HasSize>
struct undistortion_map : lens_map {
  static constexpr step_traits traits{.makes_runs = true, .is_smooth = true, .sets_size = HasSize};

  extent target;
  lens_fault fault;

  undistortion_map(extent size, const lens& given)
      : lens_map{lens_equations<float2>(fault_of(given) == lens_fault::none ? given : lens{})},
        target(size),
        fault(fault_of(given)) {}

  GPUIMG_HOST_DEVICE extent size() const { return target; }

  GPUIMG_HOST_DEVICE void set_source([[maybe_unused]] extent source, extent) {
    if constexpr (!HasSize) target = source;
  }

  status check() const {
    constexpr const char* causes[] = {
        "",
        "model is neither pinhole nor fisheye",
        "has a coefficient or a matrix entry that is not finite, or is past 1e30",
        "camera has a focal length that is not positive; the matrix is {fx, 0, cx, 0, fy, cy, 0, 0, 1}",
        "is a fisheye, which has four coefficients, but a later one is not 0",
        "has a camera, a new_camera or a rotation that is singular"};
    if (fault != lens_fault::none) return failure(status_code::bad_value, "lens %s", causes[int(fault)]);
    return check_size("undistort", target);
  }
};

}  // namespace detail

namespace views {

/// What a camera with no distortion would have seen, at the source's size. It is `cv::initUndistortRectifyMap` and
/// `cv::remap`, with no table. Refuses a lens that is not finite or is singular.
template <class Filter = detail::linear_filter, class Border = detail::zero_border>
auto undistort(const lens& given, Filter filter = {}, Border outside = {}) {
  return detail::warp_step(detail::undistortion_map<false>({}, given), filter, outside);
}

/// The same on a canvas of `size`. Give it a `new_camera` to match.
template <class Filter = detail::linear_filter, class Border = detail::zero_border>
auto undistort(extent size, const lens& given, Filter filter = {}, Border outside = {}) {
  return detail::warp_step(detail::undistortion_map<true>(size, given), filter, outside);
}

}  // namespace views

/// Undistorts `source` into a destination of any size.
template <class Source, class Destination, class Filter = detail::linear_filter,
          class Border = detail::left_out<detail::zero_border>, detail::stream_like Stream = cudaStream_t>
status undistort(const Source& source, Destination&& destination, const lens& given, Filter&& filter = {},
                 Border&& outside = {}, Stream&& stream = nullptr) {
  const extent size = detail::size_to_fill(destination);
  const auto step = [&](auto... options) { return views::undistort(size, given, options...); };
  return detail::write_warped(source, destination, step, detail::whole(size), filter, outside, stream);
}

}  // namespace gpuimg
