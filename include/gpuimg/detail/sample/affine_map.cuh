// Affine coordinates in fixed point: exact on any chip, and no `double` for each pixel.
#pragma once

#include <gpuimg/core/border.cuh>
#include <gpuimg/core/matrix.cuh>
#include <gpuimg/detail/thread/pixel_run.cuh>

namespace gpuimg::detail {

/// A coordinate with 32 bits on each side of the point. Whole numbers are pixel centres.
struct fixed {
  std::int64_t bits;

  /// `value` must be within `max_reach`.
  template <class Real>
  GPUIMG_DETAIL_INLINE static fixed of(Real value) {
    return {std::int64_t(std::llrint(value * Real(0x1p32)))};
  }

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
  std::uint64_t offset = 0;  ///< At (-margin, -margin). It may wrap round.
  static constexpr word margin = 1U << 30;

  /// Takes one row of a matrix, for use in `area`. An `area` that comes from too far away is moved to a place where
  /// a border of that `period` looks the same. It fails for one that is too long to fit, or for NaN.
  GPUIMG_HOST_DEVICE bool set(const double (&row)[3], rect area, int period) {
    const double middle = weigh(row[0], area.x + area.width / 2.0, row[1], area.y + area.height / 2.0);
    const double half_length = weigh(std::abs(row[0]), area.width / 2.0, std::abs(row[1]), area.height / 2.0);
    double constant = row[2];
    if (!is_within(std::abs(middle + constant) + half_length, max_reach)) {
      if (!is_within(half_length, max_reach / 4) || is_nan(constant)) return false;
      constant = brought_near(middle + constant, period, max_reach / 2) - middle;
    }
    per_x = fixed::of(row[0]).bits;
    per_y = fixed::of(row[1]).bits;
    offset = std::uint64_t(fixed::of(constant).bits) - (std::uint64_t(per_x) + std::uint64_t(per_y)) * margin;
    return true;
  }

  /// Counted from far to the left and above, `x` and `y` have no sign, which halves the multiplications.
  GPUIMG_DETAIL_INLINE fixed operator()(int x, int y) const {
    return {
        std::int64_t(std::uint64_t(per_x) * (word(x) + margin) + std::uint64_t(per_y) * (word(y) + margin) + offset)};
  }
};

/// `fixed::of` for a place that may be anywhere, or NaN, in an image whose border has these `periods`.
GPUIMG_DETAIL_OUTLINE inline fixed_point far_place(double x, double y, extent periods) {
  return {fixed::of(brought_near(x, periods.width, max_reach)), fixed::of(brought_near(y, periods.height, max_reach))};
}

/// The same for a `float2`, a `position` or any other pixel of two channels.
template <class Place>
GPUIMG_DETAIL_INLINE fixed_point fixed_place(const Place& place, extent periods) {
  static_assert(channel_count<Place> == 2, "gpuimg: a place needs two channels, x and y, as float2 has");
  using real = real_t<channel_t<Place>>;
  const auto x = to_real<real>(detail::unpack(place)[0]);
  const auto y = to_real<real>(detail::unpack(place)[1]);
  if (is_within(x, real(max_reach)) && is_within(y, real(max_reach))) return {fixed::of(x), fixed::of(y)};
  return far_place(x, y, periods);
}

/// The image of the places in the source that a destination's pixels come from.
struct affine_map {
  extent target;
  affine_axis source_x;
  affine_axis source_y;
  bool in_reach;

  GPUIMG_HOST_DEVICE affine_map(extent size, const affine& back, extent periods) : target(size) {
    // The margin covers the runs and tiles that hang over the destination's edges.
    const rect area{-128, -128, clamp(size.width, 0, max_side) + 256, clamp(size.height, 0, max_side) + 256};
    in_reach = source_x.set(back.rows[0], area, periods.width) && source_y.set(back.rows[1], area, periods.height);
  }

  GPUIMG_HOST_DEVICE extent size() const { return target; }
  GPUIMG_DETAIL_INLINE fixed_point operator()(int x, int y) const { return {source_x(x, y), source_y(x, y)}; }

  /// From the destination to the source.
  affine matrix() const {
    const auto real = [](std::int64_t bits) { return double(bits) * 0x1p-32; };
    return {real(source_x.per_x), real(source_x.per_y), real(source_x(0, 0).bits),
            real(source_y.per_x), real(source_y.per_y), real(source_y(0, 0).bits)};
  }

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<fixed_point, N> run(int x, int y) const {
    fixed_point at = (*this)(x, y);
    return make_run<fixed_point, N>([&](int i) {
      if (i > 0) at = {{at.x.bits + source_x.per_x}, {at.y.bits + source_y.per_x}};
      return at;
    });
  }
};

/// The source pixels that a filter of some radius reads for a tile of one size, wherever the tile lies.
class affine_footprint {
 public:
  GPUIMG_HOST_DEVICE affine_footprint(const affine_map& map, extent tile, int radius)
      : map_(map), horizontal_(map.source_x, tile, radius), vertical_(map.source_y, tile, radius) {}

  GPUIMG_DETAIL_INLINE rect operator()(int x, int y) const {
    const fixed_point corner = map_(x, y);
    return {fixed{corner.x.bits + horizontal_.first}.floor(), fixed{corner.y.bits + vertical_.first}.floor(),
            horizontal_.length, vertical_.length};
  }

 private:
  /// Counted from where the tile's top left pixel comes from.
  struct spread {
    std::int64_t first;
    int length;  ///< The most that it is for any tile.

    GPUIMG_HOST_DEVICE spread(const affine_axis& axis, extent tile, std::int64_t radius) : first((1 - radius) << 32) {
      std::int64_t end = (1 + radius) << 32;
      (axis.per_x < 0 ? first : end) += axis.per_x * (tile.width - 1);
      (axis.per_y < 0 ? first : end) += axis.per_y * (tile.height - 1);
      length = fixed{end - first + 0xffffffff}.floor();
    }
  };

  affine_map map_;
  spread horizontal_;
  spread vertical_;
};

}  // namespace gpuimg::detail
