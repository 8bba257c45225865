// What an image holds outside its edges.
#pragma once

#include <gpuimg/core/pixel.cuh>

namespace gpuimg {
namespace detail {

// A border's `period(length)` says after how many pixels the image repeats, or is 0 if it never does. All but the
// constant one name a pixel of the image, by `inside(index, length)`.

template <class Value>
struct constant_border {
  Value value;

  GPUIMG_HOST_DEVICE static constexpr int period(int) { return 0; }
};

template <class Border>
concept constant_kind = instance_of<Border, constant_border>;

struct replicate_border {
  GPUIMG_HOST_DEVICE static constexpr int period(int) { return 0; }
  GPUIMG_DETAIL_INLINE static int inside(int index, int length) { return clamp(index, 0, length - 1); }
};

enum class repeating { wrap, reflect, reflect_101 };

template <repeating How>
struct repeating_border {
  GPUIMG_HOST_DEVICE static constexpr int period(int length) {
    return max_of(How == repeating::wrap ? length : How == repeating::reflect ? 2 * length : 2 * length - 2, 1);
  }

  GPUIMG_DETAIL_INLINE static int inside(int index, int length) {
    return unsigned(index) < unsigned(length) ? index : folded(index, length);
  }

  GPUIMG_DETAIL_OUTLINE static int folded(int index, int length) {
    const bool is_near = index > -period(length) && index < period(length);
    const int rest = is_near ? index : index % period(length);
    const int phase = rest < 0 ? rest + period(length) : rest;
    return phase < length ? phase : period(length) - phase - int(How == repeating::reflect);
  }
};

/// Every border but the constant one: it brings an index from outside the image back inside.
template <class Border>
concept folding_kind = requires(int index) { Border::inside(index, index); };

template <class Border>
concept wrapping_kind = std::is_same_v<Border, repeating_border<repeating::wrap>>;

/// The shortest stretch of an axis of `length` that holds all that a border shows in `wanted`.
template <class Border>
GPUIMG_DETAIL_INLINE interval shown_in(interval wanted, int length) {
  if (constant_kind<Border> || (wanted.first >= 0 && wanted.end <= length))
    return {clamp(wanted.first, 0, length), clamp(wanted.end, 0, length)};
  if constexpr (folding_kind<Border>) {
    const int count = wanted.end - wanted.first;
    const int first = Border::inside(wanted.first, length);
    const int last = Border::inside(wanted.end - 1, length);
    // A mirror turns back at an edge if that is near enough to both ends.
    if (count < length && !wrapping_kind<Border>)
      return {first + last < count ? 0 : min_of(first, last),
              2 * (length - 1) - first - last < count ? length : max_of(first, last) + 1};
  }
  return {0, length};
}

template <class Border>
GPUIMG_HOST_DEVICE extent periods_of(const Border&, extent size) {
  return {Border::period(clamp(size.width, 1, max_side)), Border::period(clamp(size.height, 1, max_side))};
}

/// A coordinate within `limit` where the border shows what it does at `place`. NaN counts as far to the left or above.
GPUIMG_HOST_DEVICE inline double brought_near(double place, int period, double limit) {
  if (is_within(place, limit)) return place;
  const double folded =
      period > 0 && is_finite(place) ? multiply_add(-std::trunc(place / period), double(period), place) : place;
  return is_nan(folded) ? -limit : clamp(folded, -limit, limit);
}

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

using zero_border = constant_border<zero_pixel>;
using mirror_border = repeating_border<repeating::reflect_101>;

}  // namespace detail

namespace border {

/// Everything outside is `value`: a pixel, or one number for all channels. It takes part in interpolation.
template <class Value = detail::zero_pixel>
GPUIMG_HOST_DEVICE constexpr detail::constant_border<Value> constant(Value value = {}) {
  return {value};
}

/// The nearest edge pixel: `aaa|abcd|ddd`.
inline constexpr detail::replicate_border replicate;

/// A mirror at the outer edge: `cba|abcd|dcb`.
inline constexpr detail::repeating_border<detail::repeating::reflect> reflect;

/// A mirror through the edge pixel: `dcb|abcd|cba`.
inline constexpr detail::mirror_border reflect_101;

/// The image again: `bcd|abcd|abc`.
inline constexpr detail::repeating_border<detail::repeating::wrap> wrap;

}  // namespace border
}  // namespace gpuimg
