// Arithmetic on one channel that gives the same bits on the GPU and the host.
#pragma once

#include <cmath>
#include <cstdint>
#include <gpuimg/core/geometry.cuh>
#include <type_traits>

// Declared and not included: their headers would add a second to the compile time of every user.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace gpuimg::detail {

template <class T, class... Candidate>
concept one_of = (std::is_same_v<T, Candidate> || ...);

template <class T>
concept short_float = one_of<T, __half, __nv_bfloat16>;

template <class T>
concept channel_number = short_float<T> || std::is_same_v<T, float> || std::is_same_v<T, double> ||
                         (std::is_integral_v<T> && !std::is_same_v<T, bool>);

/// The type that arithmetic on these channels is done in: `float`, unless that would drop bits of one.
template <class... Channel>
using real_t = std::conditional_t<((sizeof(Channel) <= 2 || std::is_same_v<Channel, float>) && ...), float, double>;

template <class Integer>
inline constexpr Integer largest = Integer(~0ULL >> (64 - 8 * sizeof(Integer) + std::is_signed_v<Integer>));

template <class Integer>
inline constexpr Integer smallest = std::is_signed_v<Integer> ? Integer(-largest<Integer> - 1) : Integer(0);

/// The value that means white, or opaque.
template <class Channel>
GPUIMG_HOST_DEVICE constexpr double full_scale() {
  if constexpr (std::is_integral_v<Channel>) {
    return double(largest<Channel>);
  } else {
    return 1;
  }
}

// multiply, add and divide each round once. Compilers would fuse the operators, and not all in the same places.
#ifdef __CUDA_ARCH__
GPUIMG_DETAIL_INLINE float multiply(float a, float b) { return __fmul_rn(a, b); }
GPUIMG_DETAIL_INLINE double multiply(double a, double b) { return __dmul_rn(a, b); }
GPUIMG_DETAIL_INLINE float add(float a, float b) { return __fadd_rn(a, b); }
GPUIMG_DETAIL_INLINE double add(double a, double b) { return __dadd_rn(a, b); }
GPUIMG_DETAIL_INLINE float divide(float a, float b) { return __fdiv_rn(a, b); }
GPUIMG_DETAIL_INLINE double divide(double a, double b) { return __ddiv_rn(a, b); }

#else

template <class Real>
GPUIMG_DETAIL_INLINE Real multiply(Real a, Real b) {
#if defined(__x86_64__) && !defined(__FMA__) && !defined(__FMA4__) && !defined(__AVX512F__)
  return a * b;
#else
  const volatile Real product = a * b;
  return product;
#endif
}
template <class Real>
GPUIMG_DETAIL_INLINE Real add(Real a, Real b) {
  return a + b;
}
template <class Real>
GPUIMG_DETAIL_INLINE Real divide(Real a, Real b) {
  return a / b;
}
#endif

GPUIMG_DETAIL_INLINE int multiply(int a, int b) { return a * b; }
GPUIMG_DETAIL_INLINE int add(int a, int b) { return a + b; }

/// a·wa + b·wb
template <class Real>
GPUIMG_DETAIL_INLINE Real weigh(Real a, Real wa, Real b, Real wb) {
  return add(multiply(a, wa), multiply(b, wb));
}

template <class Real, class Channel>
GPUIMG_DETAIL_INLINE Real to_real(Channel value) {
  if constexpr (short_float<Channel>) {
    return static_cast<float>(value);
  } else {
    return static_cast<Real>(value);
  }
}

/// The nearest integer, ties to even, for a value below 2^22 in size. Adding 1.5·2^23 rounds and leaves it in the
/// low bits, which on the GPU is four times as fast as a conversion.
GPUIMG_DETAIL_INLINE int round_to_int(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_int(add(value, 0x1.8p23F)) - 0x4b400000;
#else
  return int(add(value, 0x1.8p23F)) - 0xc00000;
#endif
}

/// `value / 255`, rounded, for a `value` that already has half of 255 added. Pillow's form.
GPUIMG_DETAIL_INLINE std::uint32_t shift_by_255(std::uint32_t value) { return ((value >> 8) + value) >> 8; }

/// The nearest `Channel`, ties to even. For an integer type it clamps to the range, and NaN becomes 0.
template <class Channel, class Real>
GPUIMG_DETAIL_INLINE Channel saturate(Real value) {
  if constexpr (!std::is_integral_v<Channel>) {
    return static_cast<Channel>(value);
  } else if constexpr (std::is_same_v<Real, int>) {
    return Channel(clamp<int>(value, smallest<Channel>, largest<Channel>));
  } else if constexpr (sizeof(Channel) <= 2 && std::is_unsigned_v<Channel> && std::is_same_v<Real, float>) {
    const float positive = value > 0 ? value : 0.0F;
    return Channel(round_to_int(positive < float(largest<Channel>) ? positive : float(largest<Channel>)));
  } else {
    if (value >= Real(largest<Channel>)) return largest<Channel>;
    if (value <= Real(smallest<Channel>)) return smallest<Channel>;
    return std::isnan(value) ? Channel(0) : Channel(std::rint(value));
  }
}

}  // namespace gpuimg::detail
