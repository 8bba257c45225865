// Subtracting a mean and dividing by a deviation, as a neural network's input wants.
#pragma once

#include <gpuimg/ops/convert.cuh>

namespace gpuimg {
namespace detail {

template <class P>
struct normalize_pixel {
  static_assert(!std::is_integral_v<channel_t<P>>,
                "gpuimg: normalize needs floating-point pixels; put convert<float3>() or the like before it");
  using real = real_t<channel_t<P>>;
  using values = channels<real, channel_count<P>>;

  values mean;
  values deviation;

  /// One number for all channels, or one for each.
  template <class Value>
  GPUIMG_HOST_DEVICE static values for_each_channel(const Value& value) {
    constexpr int count = channel_count<Value>;
    static_assert(count == 1 || count == channel_count<P>,
                  "gpuimg: normalize needs one mean and deviation, or one for each channel");
    return make_pixel<values>([&](int c) { return to_real<real>(detail::unpack(value)[c % count]); });
  }

  GPUIMG_DETAIL_INLINE P operator()(const P& value) const {
    const auto from = detail::unpack(value);
    return make_pixel<P>(
        [&](int c) { return saturate<channel_t<P>>(divide(add(to_real<real>(from[c]), -mean[c]), deviation[c])); });
  }

  status check() const {
    for (int c = 0; c < channel_count<P>; ++c) {
      if (!std::isfinite(mean[c]))
        return failure(status_code::bad_value, "normalize mean of channel %d is %g; it must be finite", c,
                       double(mean[c]));
      if (!std::isfinite(deviation[c]) || deviation[c] == 0) {
        return failure(status_code::bad_value, "normalize deviation of channel %d is %g; it must be finite and not 0",
                       c, double(deviation[c]));
      }
    }
    return {};
  }
};

}  // namespace detail

namespace views {

/// Each channel of a floating-point pixel as `(value - mean) / deviation`. Either is one number, or a pixel such as
/// a `float3` in the image's channel order. Refuses values that are not finite, and a deviation of 0.
template <class Mean = float3, class Deviation = float3>
auto normalize(Mean mean, Deviation deviation) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using operation = detail::normalize_pixel<pixel_t<Source>>;
    return detail::mapped{source, operation{operation::for_each_channel(mean), operation::for_each_channel(deviation)}};
  }};
}

}  // namespace views

/// Converts `source` to the floating-point pixels of `destination`, so that 255 becomes 1.0, and normalizes them.
template <class Source, class Destination, class Mean = float3, class Deviation = float3>
status normalize(const Source& source, Destination&& destination, Mean mean, Deviation deviation,
                 cudaStream_t stream = nullptr) {
  return gpuimg::copy(source | views::convert<detail::pixel_of<Destination>>() | views::normalize(mean, deviation),
                      destination, stream);
}

}  // namespace gpuimg
