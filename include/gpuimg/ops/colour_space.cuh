// HSV and YCbCr, in OpenCV's ranges and arithmetic.
#pragma once

#include <gpuimg/ops/convert.cuh>

namespace gpuimg {
namespace detail {

template <class Number>
using triple = channels<Number, 3>;

/// Hue runs to 180 at 8 bits, and to 360 in floating point.
struct hsv_space {
  template <class Channel>
  static constexpr bool takes = std::is_same_v<Channel, std::uint8_t> || !std::is_integral_v<Channel>;

  template <class Channel, class Number>
  GPUIMG_DETAIL_INLINE static triple<Number> from_rgb(Number red, Number green, Number blue) {
    const Number value = max_of(red, max_of(green, blue));
    const Number range = value - min_of(red, min_of(green, blue));
    // In sixths of a turn, the hue is that of the strongest colour plus `lean / range`.
    const int strongest = value == red ? 0 : value == green ? 2 : 4;
    const Number lean = value == red ? green - blue : value == green ? blue - red : red - green;
    if constexpr (std::is_integral_v<Number>) {
      // OpenCV multiplies by a reciprocal that it has rounded to 12 bits.
      const auto ratio = [](int part, int all, word scale) {
        return (part * int(small_quotient((scale << 12) + all / 2, max_of(all, 1))) + 2048) >> 12;
      };
      const int hue = ratio(lean + strongest * range, range, 30);
      return {hue < 0 ? hue + 180 : hue, ratio(range, value, 255), value};
    } else {
      constexpr Number tiny = 0x1p-23;
      const Number hue = multiply_add(lean, divide(Number(60), add(range, tiny)), Number(60 * strongest));
      return {hue < 0 ? add(hue, Number(360)) : hue, divide(range, add(std::abs(value), tiny)), value};
    }
  }

  template <class Channel, class Number>
  GPUIMG_DETAIL_INLINE static auto to_rgb(Number hue, Number saturation, Number value) {
    using real = real_t<Channel>;
    constexpr bool bytes = std::is_integral_v<Number>;
    const real unwound = multiply(real(hue), real(bytes ? 1 / 30.0 : 1 / 60.0));
    const real sixths = multiply_add(std::floor(multiply(unwound, real(1 / 6.0))), real(-6), unwound);
    const real range = multiply(real(value), multiply(real(saturation), real(bytes ? 1 / 255.0 : 1)));
    // A colour is whole within a sixth of its own hue, and gone two sixths away.
    return make_pixel<triple<real>>([&](int c) {
      const real away = std::abs(add(sixths, real(c == 0 ? -3 : -2 * c)));
      const real gone = clamp(c == 0 ? add(real(2), -away) : add(away, real(-1)), real(0), real(1));
      return multiply_add(-range, gone, real(value));
    });
  }
};

/// BT.601 at full range, as in JPEG. Integers have OpenCV's 14-bit factors.
struct ycbcr_space {
  template <class Channel>
  static constexpr bool takes = among<Channel, std::uint8_t, std::uint16_t> || !std::is_integral_v<Channel>;

  template <class Channel, class Number>
  GPUIMG_DETAIL_INLINE static triple<Number> from_rgb(Number red, Number green, Number blue) {
    if constexpr (std::is_integral_v<Number>) {
      const int luma = descale(4899 * red + 9617 * green + 1868 * blue);
      constexpr int middle = largest<Channel> / 2 + 1;
      return {luma, middle + descale(9241 * (blue - luma)), middle + descale(11682 * (red - luma))};
    } else {
      const Number luma = grey_of<Number>(red, green, blue);
      return {luma, multiply_add(add(blue, -luma), Number(0.564), Number(0.5)),
              multiply_add(add(red, -luma), Number(0.713), Number(0.5))};
    }
  }

  template <class Channel, class Number>
  GPUIMG_DETAIL_INLINE static triple<Number> to_rgb(Number luma, Number blueness, Number redness) {
    if constexpr (std::is_integral_v<Number>) {
      const int u = blueness - largest<Channel> / 2 - 1;
      const int v = redness - largest<Channel> / 2 - 1;
      return {luma + descale(22987 * v), luma + descale(-5636 * u - 11698 * v), luma + descale(29049 * u)};
    } else {
      const Number u = add(blueness, Number(-0.5));
      const Number v = add(redness, Number(-0.5));
      return {multiply_add(v, Number(1.403), luma),
              multiply_add(v, Number(-0.714), multiply_add(u, Number(-0.344), luma)),
              multiply_add(u, Number(1.773), luma)};
    }
  }

  GPUIMG_DETAIL_INLINE static int descale(int value) { return (value + (1 << 13)) >> 14; }
};

/// Colours are in the order that the pixel type names, and the other space's values in that of the space's name.
template <class Space, bool ToRgb>
struct change_space : no_parameters {
  template <class P>
  GPUIMG_DETAIL_INLINE P operator()(const P& value) const {
    using channel = channel_t<P>;
    static_assert(colour_count<P> == 3 && Space::template takes<channel>,
                  "gpuimg: HSV and YCbCr need three colours, of 8 bits or floating point (YCbCr also of 16 bits)");
    using number = std::conditional_t<std::is_integral_v<channel>, int, real_t<channel>>;
    const auto from = detail::unpack(value);
    const auto in = [&](int c) { return to_real<number>(from[ToRgb ? c : colour_index<P>(c)]); };
    const auto with_alpha = [&](const auto& out) {
      return make_pixel<P>(
          [&](int c) { return c < 3 ? saturate<channel>(out[ToRgb ? colour_index<P>(c) : c]) : from[c]; });
    };
    if constexpr (ToRgb) {
      return with_alpha(Space::template to_rgb<channel>(in(0), in(1), in(2)));
    } else {
      return with_alpha(Space::template from_rgb<channel>(in(0), in(1), in(2)));
    }
  }
};

template <bool Back>
inline constexpr bool is_costly_operation<change_space<hsv_space, Back>> = true;

template <class Space, bool ToRgb>
inline constexpr content content_after<change_space<Space, ToRgb>> = ToRgb ? content::colours : content::coordinates;

}  // namespace detail

namespace views {

/// Hue, saturation and value in the same pixel type. Hue runs to 180 at 8 bits and to 360 in floats. Alpha is kept.
inline auto rgb_to_hsv() { return detail::each_pixel(detail::change_space<detail::hsv_space, false>{}); }
inline auto hsv_to_rgb() { return detail::each_pixel(detail::change_space<detail::hsv_space, true>{}); }

/// Y, Cb and Cr at full range in the same pixel type: OpenCV's YCrCb with the last two swapped. Alpha is kept.
inline auto rgb_to_ycbcr() { return detail::each_pixel(detail::change_space<detail::ycbcr_space, false>{}); }
inline auto ycbcr_to_rgb() { return detail::each_pixel(detail::change_space<detail::ycbcr_space, true>{}); }

}  // namespace views

/// These four write what their views give, and work in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status rgb_to_hsv(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::rgb_to_hsv(), destination, stream);
}

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status hsv_to_rgb(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::hsv_to_rgb(), destination, stream);
}

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status rgb_to_ycbcr(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::rgb_to_ycbcr(), destination, stream);
}

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status ycbcr_to_rgb(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::ycbcr_to_rgb(), destination, stream);
}

}  // namespace gpuimg
