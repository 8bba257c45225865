// Posterizing, solarizing and inverting.
#pragma once

#include <gpuimg/detail/step/adjusted.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <class Channel>
GPUIMG_DETAIL_INLINE Channel inverted(Channel value) {
  if constexpr (std::is_integral_v<Channel>) {
    return Channel(largest<Channel> - max_of(value, Channel{0}));
  } else {
    return Channel(add(real_t<Channel>(1), -to_real<real_t<Channel>>(value)));
  }
}

template <class P>
struct inverting : flagged_operation<P> {
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site, bool is_on) const {
    if (!is_on) return run;
    return each_of(
        run, [](const P& value) { return with_tones(value, [](channel_t<P> own, int) { return inverted(own); }); });
  }
};

template <class P>
struct solarizing {
  using output = P;
  using parameter = real_t<channel_t<P>>;

  template <int N, class Number>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site, Number given) const {
    const auto level = parameter(given);
    if (!is_finite(level)) return run;
    return each_of(run, [&](const P& value) {
      return with_tones(
          value, [&](channel_t<P> own, int) { return pick(to_real<parameter>(own) >= level, inverted(own), own); });
    });
  }

  static status check(parameter level) { return check_finite("solarize level", level); }
};

template <class P>
struct posterizing {
  using channel = channel_t<P>;
  static_assert(std::is_unsigned_v<channel>, "gpuimg: posterize needs channels of an unsigned integer type");
  using output = P;
  using parameter = float;
  static constexpr int depth = 8 * sizeof(channel);

  template <int N, class Number>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site, Number bits) const {
    if (!is_between(float(bits), 0, depth - 1)) return run;
    const auto kept_bits = channel(~(largest<channel> >> int(bits)));
    return each_of(run, [&](const P& value) {
      return with_tones(value, [&](channel own, int) { return channel(own & kept_bits); });
    });
  }

  static status check(float bits) {
    if (is_between(bits, 0, depth) && bits == std::floor(bits)) return {};
    return failure(status_code::bad_value, "posterize bits is %g; it must be a whole number from 0 to %d", bits, depth);
  }
};

}  // namespace detail

// At 8 bits these equal torchvision's on Pillow images. Alpha is kept.

namespace views {

/// Full scale less each colour: for every image, or for those whose `per_image` flag is not zero.
template <detail::flag_or_each Flags = bool>
auto invert(Flags flags = true) {
  return detail::adjust_by<detail::inverting>(flags);
}

/// Inverts the colours from `level` up, which is in the pixels' own numbers. Refuses a level that is not finite,
/// which as a `per_image` value leaves its image as it is.
template <detail::number_or_each Level>
auto solarize(Level level) {
  return detail::adjust_by<detail::solarizing>(level);
}

/// Keeps the highest `bits` of each colour. Refuses more than it has; as a `per_image` value, that or a negative number
/// leaves its image as it is.
template <detail::number_or_each Bits>
auto posterize(Bits bits) {
  return detail::adjust_by<detail::posterizing>(bits);
}

}  // namespace views

/// These three write what their views give. They work in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status invert(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::invert(), destination, stream);
}

template <class Source, class Destination, detail::number_or_each Level, detail::stream_like Stream = cudaStream_t>
status solarize(const Source& source, Destination&& destination, Level level, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::solarize(level), destination, stream);
}

template <class Source, class Destination, detail::number_or_each Bits, detail::stream_like Stream = cudaStream_t>
status posterize(const Source& source, Destination&& destination, Bits bits, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::posterize(bits), destination, stream);
}

}  // namespace gpuimg
