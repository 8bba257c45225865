// Comparing each channel with a level.
#pragma once

#include <gpuimg/detail/step/adjusted.cuh>
#include <gpuimg/ops/copy.cuh>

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

template <class From, class To, class Level = double>
struct threshold_pixel {
  static_assert(channel_count<From> == channel_count<To>,
                "gpuimg: threshold keeps the channel count; use convert to change it");
  using channel = channel_t<To>;
  using real = real_t<channel_t<From>>;
  using enum threshold_rule;

  Level given;
  threshold_rule rule;
  real level = real(std::is_integral_v<channel_t<From>> ? std::floor(given) : given);
  channel high = rule == truncate ? saturate<channel>(level) : full_if(rule == binary);
  channel low = full_if(rule == binary_inverted);

  GPUIMG_DETAIL_INLINE static channel full_if(bool is_on) {
    return pick(is_on, saturate<channel>(full_scale<channel>()), saturate<channel>(0.0));
  }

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

template <class From, class To>
struct thresholding {
  using output = To;
  using real = real_t<channel_t<From>>;

  template <int N, class Number>
  GPUIMG_DETAIL_INLINE pixel_run<To, N> operator()(const pixel_run<From, N>& run, site, threshold_rule rule,
                                                   Number level) const {
    return each_of(run, threshold_pixel<From, To, real>{real(level), rule});
  }

  static status check(threshold_rule rule) { return threshold_pixel<From, To>{0, rule}.check(); }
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

/// The same with a level for each image, such as `otsu_level` writes. No value is above one that is NaN.
template <class P = void, detail::number_or_each Number>
auto threshold(per_image<Number> levels, threshold_rule rule = threshold_rule::binary) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using from = pixel_t<Source>;
    return detail::adjust(source, detail::thresholding<from, detail::unless_void<P, from>>{},
                          detail::held_as<threshold_rule>(rule), detail::held_as<Number>(levels));
  }};
}

}  // namespace views

/// Thresholds `source` into the pixel type of `destination`. It works in place.
template <class Source, class Destination, detail::or_stream<threshold_rule> Rule = threshold_rule,
          detail::stream_like Stream = cudaStream_t>
status threshold(const Source& source, Destination&& destination, double level, Rule&& rule = threshold_rule::binary,
                 Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::threshold<detail::pixel_of<Destination>>(level, options...);
  };
  return detail::write_step(source, destination, step, rule, stream);
}

template <class Source, class Destination, class Number, detail::or_stream<threshold_rule> Rule = threshold_rule,
          detail::stream_like Stream = cudaStream_t>
status threshold(const Source& source, Destination&& destination, per_image<Number> levels,
                 Rule&& rule = threshold_rule::binary, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::threshold<detail::pixel_of<Destination>>(levels, options...);
  };
  return detail::write_step(source, destination, step, rule, stream);
}

}  // namespace gpuimg
