// A mask of the pixels that lie between two others.
#pragma once

#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <class P>
struct within_bounds {
  using real = real_t<channel_t<P>>;
  using reals = channels<real, channel_count<P>>;

  reals low;
  reals high;

  /// A number is not clamped to the channel's range, so bounds that lie past it hold no pixel.
  template <class Bound>
  GPUIMG_HOST_DEVICE static reals reals_of(const Bound& bound) {
    if constexpr (std::is_arithmetic_v<Bound>) {
      return make_pixel<reals>([&](int) { return real(bound); });
    } else {
      static_assert(channel_count<Bound> == channel_count<P>,
                    "gpuimg: a bound of in_range is a pixel of as many channels as the source, or one number for all");
      return make_pixel<reals>([&](int c) { return to_real<real>(detail::unpack(bound)[c]); });
    }
  }

  GPUIMG_DETAIL_INLINE std::uint8_t operator()(const P& value) const {
    bool is_inside = true;
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < channel_count<P>; ++c) {
      const real own = to_real<real>(detail::unpack(value)[c]);
      is_inside &= !(fast_math && is_nan(own)) && own >= low[c] && own <= high[c];
    }
    return is_inside ? 255 : 0;
  }

  status check() const {
    for (int c = 0; c < channel_count<P>; ++c) {
      if (is_nan(low[c]) || is_nan(high[c]))
        return failure(status_code::bad_value, "in_range %s is NaN in channel %d", is_nan(low[c]) ? "low" : "high", c);
    }
    return {};
  }
};

}  // namespace detail

namespace views {

/// An 8-bit image that is 255 where every channel is from `low` to `high`, both included, and else 0, as `cv::inRange`.
/// A bound is a pixel, or one number for all channels. NaN is in no range. Refuses a bound that is NaN.
template <class Low, class High>
auto in_range(Low low, High high) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using operation = detail::within_bounds<pixel_t<Source>>;
    return detail::mapped{source, operation{operation::reals_of(low), operation::reals_of(high)}};
  }};
}

}  // namespace views

/// Writes that mask.
template <class Source, class Destination, class Low, class High, detail::stream_like Stream = cudaStream_t>
status in_range(const Source& source, Destination&& destination, Low low, High high, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::in_range(low, high), destination, stream);
}

}  // namespace gpuimg
