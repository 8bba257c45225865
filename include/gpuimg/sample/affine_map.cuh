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
};

/// From destination pixels to source coordinates.
struct affine_map {
  affine_axis source_x;
  affine_axis source_y;

  GPUIMG_DETAIL_INLINE fixed_point operator()(int x, int y) const { return {source_x(x, y), source_y(x, y)}; }

  GPUIMG_DETAIL_INLINE fixed_point one_to_the_right(fixed_point at) const {
    return {{at.x.bits + source_x.per_x}, {at.y.bits + source_y.per_x}};
  }
};

/// The source pixels that a filter of some radius reads for a tile of one size, wherever the tile lies.
class affine_footprint {
 public:
  affine_footprint(const affine_map& map, extent tile, int radius)
      : map_(map), horizontal_(map.source_x, tile, radius), vertical_(map.source_y, tile, radius) {}

  GPUIMG_DETAIL_INLINE rect operator()(int x, int y) const {
    const fixed_point corner = map_(x, y);
    const int left = fixed{corner.x.bits + horizontal_.first}.floor();
    const int top = fixed{corner.y.bits + vertical_.first}.floor();
    return {left, top, fixed{corner.x.bits + horizontal_.end}.floor() - left,
            fixed{corner.y.bits + vertical_.end}.floor() - top};
  }

 private:
  /// Counted from where the tile's top left pixel comes from.
  struct spread {
    std::int64_t first;
    std::int64_t end;

    spread(const affine_axis& axis, extent tile, std::int64_t radius)
        : first((1 - radius) << 32), end((1 + radius) << 32) {
      (axis.per_x < 0 ? first : end) += axis.per_x * (tile.width - 1);
      (axis.per_y < 0 ? first : end) += axis.per_y * (tile.height - 1);
    }
  };

  affine_map map_;
  spread horizontal_;
  spread vertical_;
};

}  // namespace gpuimg::detail
