// Affine coordinates in fixed point: exact on any chip, and no `double` for each pixel.
#pragma once

#include <gpuimg/core/arithmetic.cuh>

namespace gpuimg::detail {

/// A coordinate with 32 bits on each side of the point. Whole numbers are pixel centres.
struct fixed {
  std::int64_t bits;

  GPUIMG_DETAIL_INLINE int floor() const { return int(bits >> 32); }
  GPUIMG_DETAIL_INLINE int round() const { return int((bits + 0x80000000LL) >> 32); }
  GPUIMG_DETAIL_INLINE std::uint32_t fraction() const { return std::uint32_t(bits); }
};

struct fixed_point {
  fixed x;
  fixed y;
};

/// How far from the source's origin a map may reach, in pixels. Differences of coordinates then fit an `int`.
inline constexpr double max_reach = 0x1p29;

/// The source coordinate `per_x·x + per_y·y + offset` on one axis. At `max_side` it is off by at most 2^-8.
struct affine_axis {
  std::int64_t per_x = 0;
  std::int64_t per_y = 0;
  std::int64_t offset = 0;

  affine_axis() = default;

  /// The largest magnitude that the coefficients give in `area`.
  static double reach(double per_x, double per_y, double offset, rect area) {
    const double half_width = area.width / 2.0;
    const double half_height = area.height / 2.0;
    return std::abs(per_x * (area.x + half_width) + per_y * (area.y + half_height) + offset) +
           std::abs(per_x) * half_width + std::abs(per_y) * half_height;
  }

  /// The coefficients must stay within `max_reach`.
  affine_axis(double x_factor, double y_factor, double constant)
      : per_x(std::llrint(x_factor * 0x1p32)),
        per_y(std::llrint(y_factor * 0x1p32)),
        offset(std::llrint(constant * 0x1p32)) {}

  GPUIMG_DETAIL_INLINE fixed operator()(int x, int y) const { return {per_x * x + per_y * y + offset}; }
  GPUIMG_DETAIL_INLINE fixed lowest(rect area) const {
    return (*this)(per_x < 0 ? area.x + area.width - 1 : area.x, per_y < 0 ? area.y + area.height - 1 : area.y);
  }
  GPUIMG_DETAIL_INLINE fixed highest(rect area) const {
    return (*this)(per_x < 0 ? area.x : area.x + area.width - 1, per_y < 0 ? area.y : area.y + area.height - 1);
  }
};

/// From destination pixels to source coordinates.
struct affine_map {
  affine_axis source_x;
  affine_axis source_y;

  /// Where the pixel `i` to the right of (x, y) comes from. A run shares all but the last addition.
  GPUIMG_DETAIL_INLINE fixed_point operator()(int x, int y, int i) const {
    return {{source_x(x, y).bits + i * source_x.per_x}, {source_y(x, y).bits + i * source_y.per_x}};
  }

  /// Holds the floor of every coordinate that `area` maps to.
  GPUIMG_DETAIL_INLINE rect bounds(rect area) const {
    const int left = source_x.lowest(area).floor();
    const int top = source_y.lowest(area).floor();
    return {left, top, source_x.highest(area).floor() - left + 1, source_y.highest(area).floor() - top + 1};
  }
};

}  // namespace gpuimg::detail
