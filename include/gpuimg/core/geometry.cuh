// Sizes, places and rectangles, in whole pixels.
#pragma once

#include <gpuimg/core/config.cuh>

namespace gpuimg {

/// The longest side an image may have, in pixels.
inline constexpr int max_side = 1 << 24;

/// The most pixels that an image may have where it is measured, labelled or equalized. A list counts as its widest
/// image times its tallest.
inline constexpr int max_measured = 0x7fffffff;

struct extent {
  int width;
  int height;
  friend bool operator==(extent, extent) = default;
};

/// Pixel (0, 0) is at the top left.
struct point {
  int x;
  int y;
  friend bool operator==(point, point) = default;
};

struct rect {
  int x;
  int y;
  int width;
  int height;
  friend bool operator==(rect, rect) = default;

  /// `right` and `bottom` are the first column and row outside it. A side that no `int` holds becomes -1.
  GPUIMG_HOST_DEVICE static constexpr rect from_edges(int left, int top, int right, int bottom) {
    const auto side = [](long long length) { return length == int(length) ? int(length) : -1; };
    return {left, top, side(0LL + right - left), side(0LL + bottom - top)};
  }
};

/// A rectangle as detectors give it. It counts from the image's outer edge, so {0, 0, width, height} is all of it.
struct box {
  float left;
  float top;
  float right;
  float bottom;
};

namespace detail {

/// From `first` up to, and not including, `end`.
struct interval {
  int first;
  int end;
};

// std::min and its kin are host functions, and libcu++'s headers would double a user's compile time. The names
// keep clear of the macros of <windows.h>.
template <class T>
GPUIMG_HOST_DEVICE constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
GPUIMG_HOST_DEVICE constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

template <class T>
GPUIMG_HOST_DEVICE constexpr T clamp(T value, T low, T high) {
  return detail::max_of(detail::min_of(value, high), low);
}

template <class T>
GPUIMG_HOST_DEVICE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
GPUIMG_HOST_DEVICE constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

GPUIMG_HOST_DEVICE constexpr bool is_empty(extent size) { return size.width <= 0 || size.height <= 0; }

GPUIMG_HOST_DEVICE constexpr extent size_of(rect area) { return {area.width, area.height}; }

GPUIMG_HOST_DEVICE constexpr rect whole(extent size) { return {0, 0, size.width, size.height}; }

GPUIMG_HOST_DEVICE constexpr bool contains(extent size, int x, int y) {
  return unsigned(x) < unsigned(size.width) && unsigned(y) < unsigned(size.height);
}

/// Safe for any `area`: it never forms `x + width`.
GPUIMG_HOST_DEVICE constexpr bool contains(extent size, rect area) {
  return area.x >= 0 && area.y >= 0 && area.width >= 0 && area.height >= 0 && area.x <= size.width &&
         area.y <= size.height && area.width <= size.width - area.x && area.height <= size.height - area.y;
}

GPUIMG_HOST_DEVICE constexpr bool touches(extent size, rect area) {
  return area.x < size.width && area.y < size.height && area.x + area.width > 0 && area.y + area.height > 0;
}

/// The pixels that a neighbourhood of `sides` covers as it passes over `area`.
GPUIMG_HOST_DEVICE constexpr rect with_halo(rect area, extent sides) {
  return {area.x - sides.width / 2, area.y - sides.height / 2, area.width + sides.width - 1,
          area.height + sides.height - 1};
}

GPUIMG_HOST_DEVICE constexpr rect intersection(rect a, rect b) {
  const int x = max_of(a.x, b.x);
  const int y = max_of(a.y, b.y);
  return {x, y, max_of(min_of(a.x + a.width, b.x + b.width) - x, 0),
          max_of(min_of(a.y + a.height, b.y + b.height) - y, 0)};
}

}  // namespace detail
}  // namespace gpuimg
