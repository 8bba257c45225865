// Changing a pixel's channels and depth while keeping its meaning.
#pragma once

#include <gpuimg/detail/step/per_pixel.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

/// Full scale stays full scale: 255 becomes 1.0, or 65535.
template <class To, class From>
GPUIMG_DETAIL_INLINE To convert_depth(From value) {
  using real = real_t<From, To>;
  if constexpr (std::is_same_v<From, To>) {
    return value;
  } else if constexpr (!std::is_integral_v<To> && std::is_same_v<From, std::uint8_t> && std::is_same_v<real, float>) {
    // 1/255 in two parts, which for each of the 256 values gives what the division below does.
    constexpr float upper = 1.0F / 255;
    constexpr auto lower = float(1.0 / 255 - upper);
    return saturate<To>(multiply_add(float(value), upper, multiply(float(value), lower)));
  } else if constexpr (!std::is_integral_v<To> && std::is_integral_v<From>) {
    // A true division, as NumPy and torchvision do it. Multiplying by 1/255 differs in the last bit.
    return saturate<To>(divide(to_real<real>(value), real(full_scale<From>())));
  } else {
    return saturate<To>(multiply(to_real<real>(value), real(full_scale<To>() / full_scale<From>())));
  }
}

/// BT.601 luma, with OpenCV's weights.
template <class To, class From>
GPUIMG_DETAIL_INLINE To grey_of(From red, From green, From blue) {
  if constexpr (std::is_same_v<From, To> && among<To, std::uint8_t, std::uint16_t>) {
    return To((9798U * red + 19235U * green + 3735U * blue + (1U << 14)) >> 15);
  } else {
    using real = real_t<From, To>;
    const real red_green = weigh(convert_depth<real>(red), real(0.299), convert_depth<real>(green), real(0.587));
    return convert_depth<To>(add(red_green, multiply(convert_depth<real>(blue), real(0.114))));
  }
}

/// Where `P` keeps red (0), green (1) or blue (2), and which of them it keeps at an index.
template <class P>
GPUIMG_HOST_DEVICE constexpr int colour_index(int colour) {
  return colour_count<P> == 1 ? 0 : is_bgr<P> ? 2 - colour : colour;
}

template <class To>
struct convert_pixel : no_parameters {
  template <class From>
  GPUIMG_DETAIL_INLINE To operator()(const From& value) const {
    using channel = channel_t<To>;
    constexpr bool by_meaning = has_colours<From> && has_colours<To>;
    static_assert(
        by_meaning || channel_count<From> == channel_count<To>,
        "gpuimg: convert changes the channel count only among grey, colours and alpha; use transform for others");
    const auto from = detail::unpack(value);
    const auto colour = [&](int index) { return from[colour_index<From>(index)]; };
    return make_pixel<To>([&](int c) -> channel {
      if constexpr (!by_meaning) {
        return convert_depth<channel>(from[c]);
      } else if (c == colour_count<To>) {
        return has_alpha<From> ? convert_depth<channel>(from[channel_count<From> - 1])
                               : saturate<channel>(real_t<channel>(full_scale<channel>()));
      } else if constexpr (colour_count<To> == 1 && colour_count<From> == 3) {
        return grey_of<channel>(colour(0), colour(1), colour(2));
      } else {
        return convert_depth<channel>(colour(colour_index<To>(c)));
      }
    });
  }
};

/// The numbers of red, green and blue.
template <class Real, class P>
GPUIMG_DETAIL_INLINE channels<Real, 3> stored_colours(const P& value) {
  static_assert(has_colours<P> && colour_count<P> == 3, "gpuimg: this step needs three colours, with or without alpha");
  return make_pixel<channels<Real, 3>>(
      [own = detail::unpack(value)](int c) { return to_real<Real>(own[colour_index<P>(c)]); });
}

/// Those with full scale as 1.
template <class Real, class P>
GPUIMG_DETAIL_INLINE channels<Real, 3> colours_of(const P& value) {
  auto colours = stored_colours<Real>(value);
  if constexpr (std::is_integral_v<channel_t<P>>) {
    GPUIMG_DETAIL_UNROLL
    for (Real& own : colours.values) own = multiply(own, Real(1 / full_scale<channel_t<P>>()));
  }
  return colours;
}

/// The pixel with such `colours`, and with the alpha of `value`.
template <class To, class Real, class From>
GPUIMG_DETAIL_INLINE To with_colours(const From& value, const channels<Real, 3>& colours) {
  static_assert(has_colours<To> && colour_count<To> == 3,
                "gpuimg: this step gives three colours, with or without alpha");
  return make_pixel<To>([&](int c) {
    if (c == 3) return detail::unpack(convert_pixel<To>{}(value))[c];
    using channel = channel_t<To>;
    const Real own = colours[colour_index<To>(c)];
    if constexpr (std::is_unsigned_v<channel> && sizeof(channel) <= 2 && std::is_same_v<Real, float>) {
      const float rounded = multiply_add(within_unit(own), float(full_scale<channel>()), 0x1p23F);
      return channel(from_bytes<word>(&rounded));
    } else {
      return saturate<channel>(std::is_integral_v<channel> ? multiply(own, Real(full_scale<channel>())) : own);
    }
  });
}

/// The same channels, in the same places, under another type.
template <class To>
struct relabel_pixel : no_parameters {
  template <class From>
  GPUIMG_DETAIL_INLINE To operator()(const From& value) const {
    return pack<To>(detail::unpack(value));
  }
};

/// `source`, for a step that puts colours in the order of `To`. Coordinates such as HSV are no colours, so they are
/// given that order beforehand, and stay in their places.
template <class To, class Source>
auto ready_for(const Source& source) {
  using from = pixel_t<Source>;
  if constexpr (content_of<Source> == content::coordinates) {
    static_assert(channel_count<To> >= 3, "gpuimg: HSV and YCbCr have no grey; pick a channel, or convert back first");
    if constexpr (is_bgr<from> != is_bgr<To>) {
      constexpr channel_order order = is_bgr<To> ? channel_order::bgr : channel_order::rgb;
      return mapped{source, relabel_pixel<reshaped_pixel<from, channel_t<from>, order>>{}};
    } else {
      return source;
    }
  } else {
    return source;
  }
}

}  // namespace detail

namespace views {

/// The same picture in pixels of `P`: grey, RGB or BGR, with or without alpha, at any depth. Full scale stays full
/// scale, so 255 becomes 1.0. Alpha is dropped, or added as opaque. The HSV or YCbCr of an earlier step keeps its
/// order.
template <class P>
auto convert() {
  return detail::adaptor{[]<class Source>(Source source) {
    if constexpr (std::is_same_v<pixel_t<Source>, P>) {
      return source;
    } else {
      return detail::mapped{detail::ready_for<P>(source), detail::convert_pixel<P>{}};
    }
  }};
}

}  // namespace views

/// Converts `source` to the pixel type of `destination`.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status convert(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::convert<detail::pixel_of<Destination>>(), destination, stream);
}

}  // namespace gpuimg
