// The tags that name a filter. A program compiles only those that it names.
#pragma once

namespace gpuimg {
namespace detail {

struct nearest_filter {};
struct linear_filter {};

}  // namespace detail

namespace filter {

/// The pixel under the destination pixel's centre. It only moves pixels, so it needs no traits.
inline constexpr detail::nearest_filter nearest;

/// Two taps an axis. An 8-bit resize equals OpenCV's `INTER_LINEAR` in every value.
inline constexpr detail::linear_filter linear;

}  // namespace filter
}  // namespace gpuimg
