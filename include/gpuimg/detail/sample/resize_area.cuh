// Resizing to the mean over the area that each destination pixel covers.
#pragma once

#include <gpuimg/detail/sample/curve_resampler.cuh>
#include <gpuimg/detail/sample/resize_linear.cuh>
#include <gpuimg/detail/sample/wide_resampler.cuh>

namespace gpuimg::detail {

/// The source pixels that destination pixel `index` covers.
GPUIMG_DETAIL_INLINE interval pixels_covered(const resize_axis& axis, int index) {
  // An edge is a whole number or at least 2^-24 from one, and is computed to within 2^-27.
  return {int(add(axis.edge(index), 0x1p-26)), int(add(axis.edge(index + 1), 1 - 0x1p-26))};
}

GPUIMG_DETAIL_INLINE interval pixels_covered(const box_axis& axis, int index) {
  const coverage part = axis.covered(index);
  const int first = min_of(int(divide(part.start, double(axis.length))), axis.source_length - 1);
  return {first, max_of(int(std::ceil(divide(part.end, double(axis.length)))), first + 1)};
}

/// With `Bytes`, weights are whole multiples of 2^-22 that add up to exactly 1, however many there are.
template <class Axis, bool Bytes>
struct area_axis {
  static constexpr bool normalised = true;

  Axis axis;
  double inverse_width = divide(1.0, axis.width());
  weight_table table{};

  GPUIMG_DETAIL_INLINE interval tap_range(int index) const { return pixels_covered(axis, index); }

  /// How much of destination pixel `index` lies before source pixel `source`.
  GPUIMG_DETAIL_INLINE double share_before(int index, int source) const {
    const coverage part = axis.covered(index);
    const double overlap = multiply_add(double(source), double(axis.length), -part.start);
    const double inverse = Axis::is_whole ? inverse_width : divide(1.0, part.size);
    const double share = overlap >= part.size ? 1 : multiply(max_of(overlap, 0.0), inverse);
    return Bytes ? add(add(share, 0x1p30), -0x1p30) : share;
  }

  GPUIMG_DETAIL_INLINE double weight(int index, int source) const {
    return add(share_before(index, source + 1), -share_before(index, source));
  }

  GPUIMG_HOST_DEVICE int span(int count) const {
    return int(min_of(count * axis.step + 2.001, double(axis.source_length)));
  }
};

/// Where no pixel covers more than two an axis, the mean is a linear interpolation at another place.
struct area_places {
  template <class Real, class Axis>
  GPUIMG_DETAIL_INLINE static tap_window<Real> row(const Axis& axis, int index) {
    const int first = pixels_covered(axis, index).first;
    const coverage part = axis.covered(index);
    const double overlap = add(part.end, multiply(double(first + 1), -double(axis.length)));
    return {first, divide(std::fmax(Real(overlap), Real(0)), Real(part.size))};
  }

  template <class Real, class Axis>
  GPUIMG_DETAIL_INLINE static tap_window<Real> column(const Axis& axis, int index) {
    const tap_window<Real> pair = row<Real>(axis, index);
    return pair.first > 0 && pair.first == axis.source_length - 1 ? tap_window<Real>{pair.first - 1, 1} : pair;
  }
};

/// Where none covers more than four. For bytes, weights are whole multiples of 2^-11 that add up to exactly 1.
template <class Channel>
struct area_curve {
  static constexpr int taps = 4;
  using real = real_t<Channel>;

  template <class Axis>
  GPUIMG_DETAIL_INLINE tap_window<channels<real, taps>> operator()(const Axis& axis, int index) const {
    const int first = pixels_covered(axis, index).first;
    const coverage part = axis.covered(index);
    const auto in_first = real(add(multiply(double(first + 1), double(axis.length)), -part.start));
    const auto share_of_first = [&](int count) -> real {
      if (count == 0 || count == taps) return real(count == taps);
      const real share =
          std::fmin(divide(add(in_first, multiply(real(count - 1), real(axis.length))), real(part.size)), real(1));
      return std::is_same_v<Channel, std::uint8_t> ? add(add(share, real(0x1p12)), real(-0x1p12)) : share;
    };
    return {first,
            make_pixel<channels<real, taps>>([&](int k) { return add(share_of_first(k + 1), -share_of_first(k)); })};
  }
};

/// Up to a ratio of 3 this is a short filter, which is several times as fast. Halving rounds a half up, as OpenCV does.
template <class P, class Axis>
struct area_resampler : wide_resampler<P, area_axis<Axis, has_byte_channels<P>>, real_t<channel_t<P>>> {
  static constexpr bool has_short_forms = true;

  linear_resampler<P, Axis, area_places> two_taps;
  curve_resampler<P, Axis, area_curve<channel_t<P>>> four_taps;

  GPUIMG_HOST_DEVICE int most_taps() const {
    return max_of(two_taps.horizontal.most_covered(), two_taps.vertical.most_covered());
  }
};

template <class P, class Axis>
GPUIMG_HOST_DEVICE area_resampler<P, Axis> make_resampler(area_filter, Axis horizontal, Axis vertical) {
  return {{{horizontal}, {vertical}}, {horizontal, vertical}, {horizontal, vertical, {}}};
}

}  // namespace gpuimg::detail
