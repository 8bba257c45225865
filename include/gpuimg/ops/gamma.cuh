// Tone curves: a plain power, and sRGB's curve to linear light and back.
#pragma once

#include <gpuimg/detail/step/steered.cuh>
#include <gpuimg/detail/thread/power.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {
namespace detail {

/// Passes colours through `Curve`, which counts full scale as 1 and is mirrored below 0. Alpha only changes depth.
template <class From, class To, class Curve>
struct apply_curve {
  static_assert(channel_count<From> == channel_count<To>,
                "gpuimg: a tone curve keeps the channel count; use convert to change it");
  using real = real_t<channel_t<From>, channel_t<To>>;

  Curve curve;

  GPUIMG_DETAIL_INLINE To operator()(const From& value) const {
    return apply(value, [&](channel_t<From> colour) { return level(colour); });
  }

  GPUIMG_DETAIL_INLINE channel_t<To> level(channel_t<From> colour) const {
    const real share = convert_depth<real>(colour);
    return convert_depth<channel_t<To>>(std::copysign(curve(std::abs(share)), share));
  }

  template <class Level>
  GPUIMG_DETAIL_INLINE static To apply(const From& value, Level level_of) {
    const auto from = detail::unpack(value);
    constexpr bool reorders = colour_count<To> == 3 && has_colours<From> && has_colours<To>;
    constexpr bool ends_in_alpha = has_alpha<From> && has_alpha<To> && (declares_alpha<From> || declares_alpha<To>);
    return make_pixel<To>([&](int c) {
      if (ends_in_alpha && c == colour_count<To>) return convert_depth<channel_t<To>>(from[c]);
      return level_of(from[reorders && c < 3 ? colour_index<From>(colour_index<To>(c)) : c]);
    });
  }

  GPUIMG_DETAIL_INLINE void take(double value) { curve.take(value); }
  status check() const { return curve.check(); }
};

template <class From, class To, class Curve>
inline constexpr bool is_costly_operation<apply_curve<From, To, Curve>> = true;

template <class From, class To, class Curve>
inline constexpr bool is_byte_curve<apply_curve<From, To, Curve>> = has_byte_channels<From>;

/// `To` may be `void`, for the source's own type.
template <class To, class Curve>
auto through_curve(Curve curve) {
  return adaptor{[=]<class Source>(Source source) {
    using to = unless_void<To, pixel_t<Source>>;
    const auto input = ready_for<to>(source);
    return mapped{input, apply_curve<pixel_of<decltype(input)>, to, Curve>{curve}};
  }};
}

struct gamma_curve {
  double exponent;

  template <class Real>
  GPUIMG_DETAIL_INLINE Real operator()(Real level) const {
    return power(level, Real(exponent));
  }

  GPUIMG_HOST_DEVICE static bool is_sound(double value) { return is_between(value, 1.0 / 64, 64); }
  GPUIMG_DETAIL_INLINE void take(double own) { exponent = is_sound(own) ? own : 1; }

  status check() const {
    if (is_sound(exponent)) return {};
    return failure(status_code::bad_value, "gamma exponent is %g; it must be from 1/64 to 64", exponent);
  }
};

struct srgb_decoding : no_parameters {
  template <class Real>
  GPUIMG_DETAIL_INLINE Real operator()(Real level) const {
    if (level <= Real(0.04045)) return multiply(level, Real(1 / 12.92));
    return power(multiply_add(add(level, Real(-1)), Real(1 / 1.055), Real(1)), Real(2.4));
  }
};

struct srgb_encoding : no_parameters {
  template <class Real>
  GPUIMG_DETAIL_INLINE Real operator()(Real level) const {
    if (level <= Real(0.0031308)) return multiply(level, Real(12.92));
    return multiply_add(add(power(level, Real(1 / 2.4)), Real(-1)), Real(1.055), Real(1));
  }
};

}  // namespace detail

namespace views {

/// Colours raised to `exponent`, counting full scale as 1. Alpha is kept. Refuses one outside 1/64 to 64.
inline auto gamma(double exponent) { return detail::through_curve<void>(detail::gamma_curve{exponent}); }

/// The same with an exponent for each image. One that is out of range counts as 1.
template <class Number>
auto gamma(per_image<Number> exponents) {
  return detail::adaptor{[=](auto source) { return detail::steer(source | gamma(1), exponents); }};
}

/// sRGB colours as linear light, in pixels of `P` if that is given. Eight bits are too few for linear light.
template <class P = void>
auto srgb_to_linear() {
  return detail::through_curve<P>(detail::srgb_decoding{});
}

/// Linear light as sRGB colours, in pixels of `P` if that is given.
template <class P = void>
auto linear_to_srgb() {
  return detail::through_curve<P>(detail::srgb_encoding{});
}

}  // namespace views

/// Raises colours to `exponent`. It works in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t, class Exponent = double>
status gamma(const Source& source, Destination&& destination, Exponent exponent, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::gamma(exponent), destination, stream);
}

/// Decodes sRGB to linear light, at the depth of `destination`.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status srgb_to_linear(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::srgb_to_linear<detail::pixel_of<Destination>>(), destination, stream);
}

/// Encodes linear light as sRGB, at the depth of `destination`.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status linear_to_srgb(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::linear_to_srgb<detail::pixel_of<Destination>>(), destination, stream);
}

}  // namespace gpuimg
