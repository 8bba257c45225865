// What an image holds outside its edges.
#pragma once

#include <gpuimg/core/pixel.cuh>

namespace gpuimg {
namespace detail {

template <class Value>
struct constant_border {
  Value value;
};

struct replicate_border {
  GPUIMG_DETAIL_INLINE static int inside(int index, int length) { return clamp(index, 0, length - 1); }
};

/// Stands for the pixel whose bytes are all zero, whatever its type.
struct zero_pixel {};

/// A pixel as it is, or a number for every channel of one.
template <class P, class Value>
GPUIMG_HOST_DEVICE P as_pixel(const Value& value) {
  if constexpr (std::is_same_v<Value, P>) {
    return value;
  } else if constexpr (std::is_same_v<Value, zero_pixel>) {
    const unsigned char zeros[sizeof(P)] = {};
    return from_bytes<P>(zeros);
  } else {
    static_assert(std::is_arithmetic_v<Value>,
                  "gpuimg: give a pixel of the image's own type, or one number for all its channels");
    return make_pixel<P>([&](int) { return saturate<channel_t<P>>(double(value)); });
  }
}

/// The border as an image of `P` stores it.
template <class P, class Value>
constant_border<P> border_for(constant_border<Value> border) {
  return {as_pixel<P>(border.value)};
}

template <class P, class Border>
  requires requires { Border::inside(0, 1); }
Border border_for(Border border) {
  return border;
}

template <class Border>
concept border_tag = requires(Border border) { border.value; } || requires { Border::inside(0, 1); };

}  // namespace detail

namespace border {

/// Everything outside is `value`: a pixel, or one number for all channels. It takes part in interpolation.
template <class Value = detail::zero_pixel>
constexpr detail::constant_border<Value> constant(Value value = {}) {
  return {value};
}

/// The nearest edge pixel: `aaa|abcd|ddd`.
inline constexpr detail::replicate_border replicate;

}  // namespace border
}  // namespace gpuimg
