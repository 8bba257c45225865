// The tags that name a filter. A program compiles only those that it names.
#pragma once

#include <gpuimg/core/arithmetic.cuh>
#include <gpuimg/core/status.cuh>

namespace gpuimg {
namespace detail {

/// A filter's `check(source size)` refuses its parameters. Most have none.
struct plain_filter {
  static constexpr bool weighs_by_alpha = false;

  static status check(extent) { return {}; }
};

struct nearest_filter : plain_filter {};
struct opencv_nearest_filter : plain_filter {};
struct pillow_nearest_filter : plain_filter {};
struct linear_filter : plain_filter {};
struct area_filter : plain_filter {};
struct lanczos4_filter : plain_filter {};

struct cubic_filter {
  static constexpr bool weighs_by_alpha = false;

  double a = -0.75;

  /// The same filter with another parameter, from -1 to 0.
  GPUIMG_HOST_DEVICE constexpr cubic_filter operator()(double parameter) const { return {parameter}; }

  status check(extent) const {
    if (is_between(a, -1, 0)) return {};
    return failure(status_code::bad_value, "cubic parameter is %g; it must be from -1 to 0", a);
  }
};

enum class pillow_curve { box, bilinear, bicubic, lanczos };

/// The base of the filters that have one of those as their `curve`.
struct antialiasing_filter : plain_filter {
  bool is_pillow_12 = false;

  /// Which axis Pillow filters first. It rounds to bytes in between, so the order shows in the result.
  GPUIMG_HOST_DEVICE constexpr bool goes_down_first(extent from, extent to) const {
    if (to.height >= from.height) return false;
    return is_pillow_12 ? from.height > 100 * from.width : from.height - to.height > 2 * (from.width - to.width);
  }
};

template <pillow_curve Curve, bool WeighsByAlpha = true>
struct pillow_filter : antialiasing_filter {
  static constexpr pillow_curve curve = Curve;
  static constexpr bool weighs_by_alpha = WeighsByAlpha;

  /// The same filter for four channels that are already premultiplied, or are not RGBA. It treats them all alike.
  constexpr pillow_filter<Curve, false> ignoring_alpha() const { return {*this}; }

  /// The same filter with the pixels of Pillow 12, which goes down first only in a very tall, thin image.
  constexpr pillow_filter across_first() const { return {{{}, true}}; }
};

/// A curve that is chosen at run time, so that one kernel serves all four.
struct any_pillow_filter : antialiasing_filter {
  static constexpr bool weighs_by_alpha = true;

  pillow_curve curve;
  bool ignores_alpha = false;
};

}  // namespace detail

namespace filter {

/// The pixel under the destination pixel's centre. It only moves pixels, so it needs no traits.
inline constexpr detail::nearest_filter nearest;

/// OpenCV's `INTER_NEAREST`, which takes the pixel under the top left corner. It needs no traits either.
inline constexpr detail::opencv_nearest_filter opencv_nearest;

/// Pillow's `NEAREST`. It differs from `nearest` where a centre falls between two pixels, and needs no traits.
inline constexpr detail::pillow_nearest_filter pillow_nearest;

/// Two taps an axis. An 8-bit resize equals `INTER_LINEAR` of OpenCV on x86 in every value.
inline constexpr detail::linear_filter linear;

/// The mean over the area that a destination pixel covers, as OpenCV's `INTER_AREA` when shrinking.
inline constexpr detail::area_filter area;

/// Keys' cubic with a = -0.75, as OpenCV's `INTER_CUBIC`. `cubic(-0.5)` is Catmull-Rom.
inline constexpr detail::cubic_filter cubic{};

/// Eight taps an axis, as OpenCV's `INTER_LANCZOS4`.
inline constexpr detail::lanczos4_filter lanczos4;

/// Pillow's filters, which widen when shrinking and so do not alias. At 8 bits they equal Pillow 13 in every value.
/// Like Pillow, they premultiply pixels that have alpha, unless the chain has done that itself.
inline constexpr detail::pillow_filter<detail::pillow_curve::box> pillow_box;
inline constexpr detail::pillow_filter<detail::pillow_curve::bilinear> pillow_bilinear;
inline constexpr detail::pillow_filter<detail::pillow_curve::bicubic> pillow_bicubic;
inline constexpr detail::pillow_filter<detail::pillow_curve::lanczos> pillow_lanczos;

}  // namespace filter
}  // namespace gpuimg
