// One channel as colours, for depth and heat.
#pragma once

#include <gpuimg/core/no_data.cuh>
#include <gpuimg/detail/sample/colour_scales.cuh>
#include <gpuimg/detail/step/steered.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {

/// Matplotlib's maps of these names.
enum class colour_scale { turbo, viridis, inferno, magma, plasma, cividis };

/// The values that take a map's first colour and its last. With `low` above `high` the map is reversed.
struct value_range {
  double low;
  double high;
};

/// What NaN, and `marker` if that is given, become in a colour map.
struct gap_colour {
  uchar3 colour{};
  no_data marker{detail::not_a_number()};
};

namespace detail {

template <class Channel>
struct mapping_colours {
  using real = real_t<Channel>;

  colour_scale scale;
  value_range range;
  gap_colour gaps;
  real marker =
      std::is_integral_v<Channel> ? real(gaps.marker.value) : to_real<real>(saturate<Channel>(gaps.marker.value));
  real low = 0;
  real levels_a_unit = 0;

  GPUIMG_DETAIL_INLINE static bool is_sound(value_range own) {
    return is_between(std::abs(add(own.high, -own.low)), 1e-30, 1e38) && is_within(own.low, 1e38);
  }

  GPUIMG_DETAIL_INLINE void take(value_range own) {
    low = is_sound(own) ? real(own.low) : 0;
    levels_a_unit = is_sound(own) ? real(divide(256.0, add(own.high, -own.low))) : 0;
  }

  template <class P>
  GPUIMG_DETAIL_INLINE uchar3 operator()(const P& value) const {
    static_assert(channel_count<P> == 1,
                  "gpuimg: colour_map needs one channel; put convert or pick_channels before it");
    const real own = to_real<real>(detail::unpack(value)[0]);
    const auto level = int(fminf(fmaxf(float(multiply(add(own, -low), levels_a_unit)), 0), 255));
    const word colour =
        pick(is_nan(own) || own == marker, as_run(gaps.colour).words[0], colour_of_scale(int(scale), level));
    return pixel_run<uchar3, 1>{{colour}}[0];
  }

  status check() const {
    if (unsigned(scale) > unsigned(colour_scale::cividis))
      return failure(status_code::bad_value, "colour_map scale is %d; it must be from 0 to 5", int(scale));
    if (!is_sound(range))
      return failure(status_code::bad_value,
                     "colour_map range is from %g to %g; its ends must be finite floats, and differ", range.low,
                     range.high);
    return is_nan(gaps.marker.value) ? status() : check_gap<Channel>("colour_map", gaps.marker.value);
  }
};

template <class Channel>
inline constexpr content content_after<mapping_colours<Channel>> = content::unknown;

}  // namespace detail

namespace views {

/// One channel as `uchar3`, by a map whose 256 colours share `range` evenly. Values outside it take the nearer end. The
/// range may be `per_image`. Refuses one whose ends are equal or not finite, which as a `per_image` value gives the
/// first colour.
template <detail::one_or_each<value_range> Range = value_range>
auto colour_map(colour_scale scale, Range range, gap_colour gaps = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    detail::mapping_colours<detail::channel_t<pixel_t<Source>>> operation{
        scale, detail::first_of(range, value_range{0, 1}), gaps};
    operation.take(operation.range);
    return detail::steer(detail::mapped{source, operation}, range);
  }};
}

/// The same from 0 to full scale. For bytes that is `cv::applyColorMap`, in RGB order.
inline auto colour_map(colour_scale scale) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return source | colour_map(scale, {0, detail::full_scale<detail::channel_t<pixel_t<Source>>>()});
  }};
}

}  // namespace views

/// Writes what its view gives, converted to the pixels of `destination`.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status colour_map(const Source& source, Destination&& destination, colour_scale scale, value_range range,
                  Stream&& stream = nullptr) {
  return gpuimg::convert(source | views::colour_map(scale, range), destination, stream);
}

}  // namespace gpuimg
