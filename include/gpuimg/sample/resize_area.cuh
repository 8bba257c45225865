// Resizing to the mean over the area that each destination pixel covers.
#pragma once

#include <gpuimg/sample/curve_kernel.cuh>
#include <gpuimg/sample/resize_linear.cuh>
#include <gpuimg/sample/wide_kernel.cuh>

namespace gpuimg::detail {

/// With `Bytes`, weights are whole multiples of 2^-22 that add up to exactly 1, however many there are.
template <bool Bytes>
struct area_axis {
  static constexpr bool normalised = true;

  resize_axis axis;
  double inverse_length = divide(1.0, double(axis.source_length));

  // An edge is a whole number or at least 2^-24 from one, and is computed to within 2^-27.
  GPUIMG_DETAIL_INLINE interval taps(int index) const {
    return {int(add(axis.edge(index), 0x1p-26)), int(add(axis.edge(index + 1), 1 - 0x1p-26))};
  }

  /// How much of destination pixel `index` lies before source pixel `source`.
  GPUIMG_DETAIL_INLINE double share_before(int index, int source) const {
    const double overlap =
        std::fma(double(source), double(axis.length), -multiply(double(index), double(axis.source_length)));
    const double share = overlap >= axis.source_length ? 1 : multiply(max(overlap, 0.0), inverse_length);
    return Bytes ? add(add(share, 0x1p30), -0x1p30) : share;
  }

  GPUIMG_DETAIL_INLINE double weight(int index, int source, int) const {
    return add(share_before(index, source + 1), -share_before(index, source));
  }

  GPUIMG_HOST_DEVICE int span(int count) const {
    return int(min(count * axis.step + 2.001, double(axis.source_length)));
  }

  /// A bound on the number of taps.
  GPUIMG_HOST_DEVICE int most_taps() const {
    return divide_up(axis.source_length, axis.length) + int(axis.source_length % axis.length != 0);
  }
};

/// Where no pixel covers more than two an axis, the mean is a linear interpolation at another place.
struct area_places {
  GPUIMG_DETAIL_INLINE static window<float> row(const resize_axis& axis, int index) {
    const int first = int(add(axis.edge(index), 0x1p-26));
    const double overlap =
        weigh(double(index + 1), double(axis.source_length), double(first + 1), -double(axis.length));
    return {first, divide(fmaxf(float(overlap), 0.0F), float(axis.source_length))};
  }

  GPUIMG_DETAIL_INLINE static window<float> column(const resize_axis& axis, int index) {
    const window<float> pair = row(axis, index);
    return pair.first > 0 && pair.first == axis.source_length - 1 ? window<float>{pair.first - 1, 1} : pair;
  }
};

/// Where none covers more than four. With `Bytes`, weights are whole multiples of 2^-11 that add up to exactly 1.
template <bool Bytes>
struct area_curve {
  static constexpr int taps = 4;

  GPUIMG_DETAIL_INLINE window<channels<float, taps>> operator()(const resize_axis& axis, int index) const {
    const int first = int(add(axis.edge(index), 0x1p-26));
    const auto covered =
        float(weigh(double(first + 1), double(axis.length), double(index), -double(axis.source_length)));
    const auto share_of_first = [&](int count) {
      const float share =
          fminf(divide(add(covered, multiply(float(count - 1), float(axis.length))), float(axis.source_length)), 1.0F);
      return count == 0 ? 0 : count == taps ? 1 : Bytes ? add(add(share, 0x1p12F), -0x1p12F) : share;
    };
    return {first,
            make_pixel<channels<float, taps>>([&](int k) { return add(share_of_first(k + 1), -share_of_first(k)); })};
  }
};

/// Up to a ratio of 3 this is a short filter, which is several times as fast. Halving rounds a half up, as OpenCV does.
template <class P>
struct area_kernel : wide_kernel<P, area_axis<has_byte_channels<P>>, real_t<channel_t<P>>> {
  linear_kernel<P, area_places> two_taps;
  curve_kernel<P, area_curve<has_byte_channels<P>>> four_taps;

  GPUIMG_HOST_DEVICE int most_taps() const { return max(this->horizontal.most_taps(), this->vertical.most_taps()); }
};

template <class P>
GPUIMG_HOST_DEVICE area_kernel<P> resize_kernel(area_filter, resize_axis horizontal, resize_axis vertical) {
  return {{{horizontal}, {vertical}}, {horizontal, vertical}, {horizontal, vertical, {}}};
}

}  // namespace gpuimg::detail
