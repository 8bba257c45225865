// Subtracting a mean and dividing by a deviation, as a neural network's input wants.
#pragma once

#include <gpuimg/detail/step/adjusted.cuh>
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
      if (!is_finite(mean[c]))
        return failure(status_code::bad_value, "normalize mean of channel %d is %g; it must be finite", c,
                       double(mean[c]));
      if (!is_finite(deviation[c]) || deviation[c] == 0) {
        return failure(status_code::bad_value, "normalize deviation of channel %d is %g; it must be finite and not 0",
                       c, double(deviation[c]));
      }
    }
    return {};
  }
};

template <class P>
struct normalizing {
  using output = P;
  using one = normalize_pixel<P>;

  template <int N, class Mean, class Deviation>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site, const Mean& mean,
                                                  const Deviation& deviation) const {
    one by{one::for_each_channel(mean), one::for_each_channel(deviation)};
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < channel_count<P>; ++c) {
      if (!is_finite(by.mean[c])) by.mean[c] = 0;
      if (!is_finite(by.deviation[c]) || by.deviation[c] == 0) by.deviation[c] = 1;
    }
    return each_of(run, by);
  }
};

/// A pixel with the channels of `P`, in their order, as floats.
template <class P>
using widened_pixel = reshaped_pixel<P, float,
                                     denies_colours<P> ? channel_order::none
                                     : is_bgr<P>       ? channel_order::bgr
                                                       : channel_order::rgb>;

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

/// The same with values for each image. A mean that is not finite counts as 0, and such a deviation, or 0, as 1.
template <class Mean, class Deviation>
auto normalize(per_image<Mean> means, per_image<Deviation> deviations) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::adjust(source, detail::normalizing<pixel_t<Source>>{}, detail::held_as<Mean>(means),
                          detail::held_as<Deviation>(deviations));
  }};
}

}  // namespace views

/// Converts `source` to the floating-point pixels of `destination`, so that 255 becomes 1.0, and normalizes them.
/// For channels of 16 bits it works in float, and rounds once.
template <class Source, class Destination, class Mean = float3, class Deviation = float3,
          detail::stream_like Stream = cudaStream_t>
status normalize(const Source& source, Destination&& destination, Mean mean, Deviation deviation,
                 Stream&& stream = nullptr) {
  using P = detail::pixel_of<Destination>;
  using working = std::conditional_t<detail::short_float<detail::channel_t<P>>, detail::widened_pixel<P>, P>;
  return gpuimg::convert(source | views::convert<working>() | views::normalize(mean, deviation), destination, stream);
}

}  // namespace gpuimg
