// Resizing to the mean over the area that each destination pixel covers.
#pragma once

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

  int span(int count) const { return int(min(count * axis.step + 2.001, double(axis.source_length))); }

  GPUIMG_HOST_DEVICE bool has_two_taps() const {
    return axis.source_length <= axis.length || axis.source_length == 2 * axis.length;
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

/// A short filter when growing or halving, which is faster and rounds a half up as OpenCV does. Otherwise a wide one.
template <class P>
struct area_kernel : wide_kernel<P, area_axis<has_byte_channels<P>>, real_t<channel_t<P>>> {
  linear_kernel<P, area_places> short_form;

  GPUIMG_HOST_DEVICE bool is_short() const { return this->horizontal.has_two_taps() && this->vertical.has_two_taps(); }
};

template <class P>
area_kernel<P> resize_kernel(area_filter, resize_axis horizontal, resize_axis vertical) {
  return {{{horizontal}, {vertical}}, {horizontal, vertical}};
}

}  // namespace gpuimg::detail
