// Logarithms and powers with the same bits on the GPU and the host, which their own functions do not have.
#pragma once

#include <gpuimg/core/pixel.cuh>
#include <gpuimg/detail/thread/intrinsics.cuh>

namespace gpuimg::detail {

/// A logarithm to base 2 as a whole number, and a part of at most a half.
struct logarithm {
  float whole;
  float part;
};

/// For a positive `value`. This series and the one below are least-squares fits.
GPUIMG_DETAIL_INLINE logarithm logarithm_of(float value) {
  // value = (1 + f)·2^octave, with 1 + f between √½ and √2.
  const bool tiny = value < 0x1p-126F;
  const float normal = tiny ? multiply(value, 0x1p24F) : value;
  const int bits = from_bytes<int>(&normal) & 0x7fffffff;
  const int octave = (bits - 0x3f3504f3) >> 23;
  const int near_one = bits - octave * (1 << 23);
  const float f = add(from_bytes<float>(&near_one), -1.0F);
  return {float(tiny ? octave - 24 : octave),
          multiply(f, polynomial(f, 0.126148466F, -0.207421035F, 0.215669859F, -0.23892034F, 0.287918324F,
                                 -0.360704828F, 0.48091061F, -0.721347333F, 1.442695F))};
}

/// `base` to the `exponent`, for a `base` that is not negative and an exponent from 1/64 to 64. Its relative error
/// is under 2e-7 times the exponent, or 2e-7 if that is more.
GPUIMG_DETAIL_INLINE float power(float base, float exponent) {
  const auto two_to = [](int whole) {
    const int bits = (whole + 127) << 23;
    return from_bytes<float>(&bits);
  };

  const auto [whole, part] = logarithm_of(base);
  const int n = round_to_int(multiply(exponent, add(whole, part)));
  const float rest = multiply_add(exponent, part, multiply_add(exponent, whole, -float(n)));
  const float result =
      polynomial(rest, 0.000154614475F, 0.00133908674F, 0.00961805667F, 0.055503571F, 0.240226509F, 0.693147188F, 1.0F);
  const int shift = clamp(n, -250, 250);
  return pick(base > 0 && base <= 0x1.fffffep127F,
              multiply(multiply(result, two_to(shift >> 1)), two_to(shift - (shift >> 1))), base);
}

/// This one may differ in its last bits between the GPU and the host.
GPUIMG_DETAIL_INLINE double power(double base, double exponent) { return std::pow(base, exponent); }

/// e to the `exponent`.
template <class Real>
GPUIMG_DETAIL_INLINE Real exponential(Real exponent) {
  return power(Real(2.718281828459045), clamp(exponent, Real(-64), Real(64)));
}

/// For a positive `value`.
GPUIMG_DETAIL_INLINE float natural_logarithm(float value) {
  const auto [whole, part] = logarithm_of(value);
  return multiply(add(whole, part), 0.69314718F);
}
GPUIMG_DETAIL_INLINE double natural_logarithm(double value) { return std::log(value); }

/// `value` to the -1/`N`, to within 4%, for one that is positive and normal. A float's bits are nearly its logarithm.
/// The result to the `N`, times `value`, is near 1, so a short polynomial of that makes any such power good.
template <int N>
GPUIMG_DETAIL_INLINE float rough_inverse_root(float value) {
  constexpr auto of_one = word(126.95 * 0x1p23 * (N + 1) / N);
  const word bits = of_one - word(std::uint64_t{from_bytes<word>(&value)} * (0x100000000 / N) >> 32);
  return from_bytes<float>(&bits);
}

}  // namespace gpuimg::detail
