// Turning the hue, as torchvision does for Pillow images.
#pragma once

#include <gpuimg/detail/step/adjusted.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {
namespace detail {

/// 255 times a `share` from 0 to 1, rounded down. A rounded product could be the next whole number.
GPUIMG_DETAIL_INLINE int whole_255ths(float share) {
  const int nearest = round_to_int(multiply(share, 255.0F));
  return nearest - int(multiply_add(share, 255.0F, -float(nearest)) < 0);
}

/// A share of the colour wheel.
struct hue_turn {
  float given;
  int steps = 0;  ///< For a hue of 8 bits.

  GPUIMG_DETAIL_INLINE hue_turn(float share) : given(share) {
    if (is_sound()) steps = share < 0 ? -whole_255ths(-share) : whole_255ths(share);
  }
  GPUIMG_DETAIL_INLINE hue_turn(double share) : given(float(share)) {
    if (is_sound()) steps = int(multiply(share, 255.0));
  }
  template <std::integral Number>
  GPUIMG_DETAIL_INLINE hue_turn(Number share) : hue_turn(float(share)) {}

  GPUIMG_DETAIL_INLINE bool is_sound() const { return is_within(given, 0.5F); }
};

/// A colour's largest and least values, and its hue from -1 to 5.
template <class Real>
struct wheel_place {
  Real high;
  Real low;
  Real sixths;

  GPUIMG_DETAIL_INLINE wheel_place(Real red, Real green, Real blue)
      : high(max_of(max_of(red, green), blue)), low(min_of(min_of(red, green), blue)) {
    // The colours that come before and after the largest on the wheel.
    const Real before = red == high ? blue : green == high ? red : green;
    const Real after = red == high ? green : green == high ? blue : red;
    const Real middle = red == high ? 0 : green == high ? 2 : 4;
    const Real share = divide(add(high, -max_of(before, after)), high > low ? add(high, -low) : Real(1));
    sixths = high == low ? 0 : before == low ? add(middle + 1, -share) : add(middle - 1, share);
  }
};

/// `a`·`b` + `c`, rounded to a whole number, which is also the low byte of `bits`.
struct whole_float {
  float bits;

  GPUIMG_DETAIL_INLINE whole_float(float a, float b, float c = 0) : bits(multiply_add(a, b, add(c, rounding_shift))) {}
  GPUIMG_DETAIL_INLINE float value() const { return add(bits, -rounding_shift); }
  GPUIMG_DETAIL_INLINE word low_byte() const { return __builtin_bit_cast(word, bits); }
};

/// There and back through Pillow's HSV of three bytes. Its rounding in float decides hues that lie on a step. Whole
/// numbers are held as floats, which a GPU works on twice as fast. Rounding them is safe, since no quotient here lies
/// within a float's error of a half.
GPUIMG_DETAIL_INLINE channels<std::uint8_t, 3> turned_colour(const channels<std::uint8_t, 3>& rgb, hue_turn by) {
  const int red = rgb[0], green = rgb[1], blue = rgb[2];
  const int most = max_of(max_of(red, green), blue);
  const int least = min_of(min_of(red, green), blue);
  const auto high = float(most);
  const auto range = float(most - least);
  const float divisor = std::fmax(range, 1.0F);
  const float share = quotient_by(float(2 * most + least - red - green - blue), divisor, reciprocal(divisor));
  // Whether the colour that comes before the largest on the wheel is the least.
  const bool is_past = (red == most ? blue : green == most ? red : green) == least;
  const float side = is_past ? 1 : -1;
  const float sixths = multiply_add(share, -side, add(red == most ? 0.0F : green == most ? 2.0F : 4.0F, side));
  const int hue = whole_255ths(add(quotient_by(sixths, 6, 1.0F / 6), sixths < 0 ? 1.0F : 0.0F));
  const float saturation =
      whole_float(multiply_add(add(high, multiply(range, -510.0F)), -0.5F, 0.5F), reciprocal(std::fmax(high, 1.0F)))
          .value();

  const auto place = float(6 * ((hue + by.steps) & 0xff));
  // Every second sector has a pure colour at its start, from which the middle value falls on either hand.
  const whole_float pure(add(place, 0.5F), 1.0F / 510);
  const float away = multiply_add(pure.value(), -510.0F, place);
  const float fall = multiply(high, saturation);
  const whole_float low(fall, -1.0F / 255, high);
  const whole_float middle(multiply(fall, add(255.0F, -std::abs(away))), -1.0F / (255 * 255), high);
  const word values = permute_bytes(
      permute_bytes(middle.low_byte(), low.low_byte(), away < 0 ? byte_order(0, 4, 0, 0) : byte_order(0, 0, 4, 0)),
      word(most), byte_order(4, 1, 2, 0));
  const word picked = pick_bytes(values, 0, 0x210210U >> 4 * (3 - (pure.low_byte() & 3)) & 0xfff);
  return from_bytes<channels<std::uint8_t, 3>>(&picked);
}

template <class Channel>
GPUIMG_DETAIL_INLINE channels<Channel, 3> turned_colour(const channels<Channel, 3>& rgb, hue_turn by) {
  using real = real_t<Channel>;
  const wheel_place<real> at(to_real<real>(rgb[0]), to_real<real>(rgb[1]), to_real<real>(rgb[2]));
  const real sixths = multiply_add(real(by.given), real(6), at.sixths);
  return make_pixel<channels<Channel, 3>>([&](int c) {
    // A colour is at its largest within a sixth of its own place, and at its least from two sixths away.
    const real ahead = add(sixths, real(-2 * c));
    const real away = std::abs(multiply_add(std::rint(multiply(ahead, real(1.0 / 6))), real(-6), ahead));
    return saturate<Channel>(
        multiply_add(clamp(add(away, real(-1)), real(0), real(1)), add(at.low, -at.high), at.high));
  });
}

template <class P>
struct turning_hue {
  static_assert(has_colours<P>, "gpuimg: this adjustment needs grey or colour pixels, with or without alpha");
  using output = P;
  using parameter = hue_turn;

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site, hue_turn by) const {
    if (colour_count<P> == 1 || !by.is_sound()) return run;
    return each_of(run, [&](const P& value) {
      const auto rgb =
          make_pixel<channels<channel_t<P>, 3>>([&](int c) { return detail::unpack(value)[colour_index<P>(c)]; });
      return with_first<colour_count<P>>(
          value, [made = turned_colour(rgb, by)](channel_t<P>, int c) { return made[colour_index<P>(c)]; });
    });
  }

  static status check(hue_turn by) {
    if (by.is_sound()) return {};
    return failure(status_code::bad_value, "adjust_hue turn is %g; it must be from -0.5 to 0.5", by.given);
  }
};

template <class P>
inline constexpr bool is_costly_operation<turning_hue<P>> = true;

}  // namespace detail

namespace views {

/// The hue turned by a share of the wheel, from -0.5 to 0.5. Any other `per_image` value leaves its image as it is. At
/// 8 bits it equals torchvision's on Pillow images, where even a turn of 0 rounds the colours. Alpha is kept.
template <detail::number_or_each Turn>
auto adjust_hue(Turn turn) {
  return detail::adjust_by<detail::turning_hue>(turn);
}

}  // namespace views

/// Writes what its view gives. It works in place.
template <class Source, class Destination, detail::number_or_each Turn, detail::stream_like Stream = cudaStream_t>
status adjust_hue(const Source& source, Destination&& destination, Turn turn, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::adjust_hue(turn), destination, stream);
}

}  // namespace gpuimg
