// Comparing each channel with a level.
#pragma once

#include <gpuimg/launch/copy.cuh>
#include <gpuimg/step/per_pixel.cuh>

namespace gpuimg {

/// What a value above the level becomes, and what any other does. The numbers are OpenCV's.
enum class threshold_rule {
  binary,            ///< Full scale; 0.
  binary_inverted,   ///< 0; full scale.
  truncate,          ///< The level; itself.
  to_zero,           ///< Itself; 0.
  to_zero_inverted,  ///< 0; itself.
};

namespace detail {

template <class From, class To>
struct threshold_pixel {
  static_assert(channel_count<From> == channel_count<To>,
                "gpuimg: threshold keeps the channel count; use convert to change it");
  using channel = channel_t<To>;
  using real = real_t<channel_t<From>>;
  using enum threshold_rule;

  double given;
  threshold_rule rule;
  real level = real(std::is_integral_v<channel_t<From>> ? std::floor(given) : given);
  channel high = saturate<channel>(rule == binary ? full_scale<channel>() : rule == truncate ? double(level) : 0);
  channel low = saturate<channel>(rule == binary_inverted ? full_scale<channel>() : 0);

  GPUIMG_DETAIL_INLINE To operator()(const From& value) const {
    const auto from = detail::unpack(value);
    return make_pixel<To>([&](int c) {
      const bool above = to_real<real>(from[c]) > level;
      const bool stays = above ? rule == to_zero : rule == truncate || rule == to_zero_inverted;
      if constexpr (std::is_same_v<channel, channel_t<From>>) {
        return pick(stays, from[c], pick(above, high, low));
      } else {
        return pick(stays, saturate<channel>(to_real<real>(from[c])), pick(above, high, low));
      }
    });
  }

  status check() const {
    if (rule >= binary && rule <= to_zero_inverted) return check_finite("threshold level", given);
    return failure(status_code::bad_value, "threshold rule is %d; it must be from 0 to 4", int(rule));
  }
};

}  // namespace detail

namespace views {

/// Every channel held against `level`, which is in the source's numbers, as `cv::threshold`. It gives pixels of `P` if
/// that is given, so floats can make an 8-bit mask. Refuses a level that is not finite.
template <class P = void>
auto threshold(double level, threshold_rule rule = threshold_rule::binary) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using from = pixel_t<Source>;
    return detail::mapped{source, detail::threshold_pixel<from, detail::unless_void<P, from>>{level, rule}};
  }};
}

}  // namespace views

/// Thresholds `source` into the pixel type of `destination`. It works in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status threshold(const Source& source, Destination&& destination, double level,
                 threshold_rule rule = threshold_rule::binary, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::threshold<detail::pixel_of<Destination>>(level, rule), destination, stream);
}

}  // namespace gpuimg
