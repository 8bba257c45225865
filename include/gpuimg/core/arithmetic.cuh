// Arithmetic on one channel that gives the same bits on the GPU and the host.
#pragma once

#include <gpuimg/core/geometry.cuh>
#include <gpuimg/core/types.cuh>

// Declared and not included: their headers would add a second to the compile time of every user.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace gpuimg::detail {

template <class T>
concept short_float = among<T, __half, __nv_bfloat16>;

template <class T>
concept channel_number =
    short_float<T> || among<T, float, double> || (std::is_integral_v<T> && !std::is_same_v<T, bool>);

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

/// Whether the host's compiler may reorder arithmetic, or take it that no value is NaN or infinite.
#if !defined(__CUDA_ARCH__) && (defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || \
                                defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__ || defined(_M_FP_FAST))
inline constexpr bool fast_math = true;
#else
inline constexpr bool fast_math = false;
#endif

/// `value`, passed through memory if `Hide`, so that the compiler knows nothing of where it came from.
template <bool Hide = fast_math, class Real>
GPUIMG_DETAIL_INLINE Real opaque(Real value) {
  if constexpr (Hide) {
    const volatile Real stored = value;
    return stored;
  } else {
    return value;
  }
}

// multiply, add, divide and multiply_add each round once. Compilers would fuse the operators, and not all in the same
// places. With -ffast-math they would also reorder them, and split a fused one.
#ifdef __CUDA_ARCH__
GPUIMG_DETAIL_INLINE float multiply(float a, float b) { return __fmul_rn(a, b); }
GPUIMG_DETAIL_INLINE double multiply(double a, double b) { return __dmul_rn(a, b); }
GPUIMG_DETAIL_INLINE float add(float a, float b) { return __fadd_rn(a, b); }
GPUIMG_DETAIL_INLINE double add(double a, double b) { return __dadd_rn(a, b); }
GPUIMG_DETAIL_INLINE float divide(float a, float b) { return __fdiv_rn(a, b); }
GPUIMG_DETAIL_INLINE double divide(double a, double b) { return __ddiv_rn(a, b); }
#else
#if defined(__x86_64__) && !defined(__FMA__) && !defined(__FMA4__) && !defined(__AVX512F__)
inline constexpr bool may_fuse = false;
#else
inline constexpr bool may_fuse = true;
#endif

template <class Real>
GPUIMG_DETAIL_INLINE Real multiply(Real a, Real b) {
  return opaque<(fast_math || may_fuse)>(opaque(a) * opaque(b));
}
template <class Real>
GPUIMG_DETAIL_INLINE Real add(Real a, Real b) {
  return opaque(opaque(a) + opaque(b));
}
template <class Real>
GPUIMG_DETAIL_INLINE Real divide(Real a, Real b) {
  return opaque(opaque(a) / opaque(b));
}
#endif

/// a·b + c
template <class Real>
GPUIMG_DETAIL_INLINE Real multiply_add(Real a, Real b, Real c) {
  // Through a pointer to the C library's function, because -ffast-math lets the compiler split an inlined one.
  if constexpr (fast_math && std::is_same_v<Real, float>) {
    return opaque<true, float (*)(float, float, float)>(::fmaf)(a, b, c);
  } else if constexpr (fast_math) {
    return opaque<true, Real (*)(Real, Real, Real)>(::fma)(a, b, c);
  } else {
    return std::fma(a, b, c);
  }
}

/// `a / b`, given `1 / b`. Far from the ends of the range, one correction makes the product round as a division does.
template <class Real>
GPUIMG_DETAIL_INLINE Real quotient_by(Real a, std::type_identity_t<Real> b, std::type_identity_t<Real> inverse) {
  const Real guess = multiply(a, inverse);
  return multiply_add(multiply_add(-guess, b, a), inverse, guess);
}

/// Rounded correctly, even under nvcc's --use_fast_math.
template <class Real>
GPUIMG_DETAIL_INLINE Real square_root(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) return __fsqrt_rn(value);
#endif
  return opaque(std::sqrt(opaque(value)));
}

/// By Horner's rule, from the coefficient of the highest power down.
template <class Real, class... Number>
GPUIMG_DETAIL_INLINE Real polynomial(Real x, std::type_identity_t<Real> highest, Number... lower) {
  ((highest = multiply_add(highest, x, Real(lower))), ...);
  return highest;
}

// With -ffast-math std::isfinite is always true, and a comparison with NaN may go either way. These ask the bits then.
inline constexpr std::uint64_t infinity_bits = 0x7ff0000000000000;

GPUIMG_DETAIL_INLINE std::uint64_t bits_without_sign(double value) {
  return opaque(__builtin_bit_cast(std::uint64_t, opaque(value))) & ~0ULL >> 1;
}

template <class Real>
GPUIMG_DETAIL_INLINE bool is_finite(Real value) {
  if constexpr (fast_math) {
    return bits_without_sign(value) < infinity_bits;
  } else {
    return std::isfinite(value);
  }
}

template <class Real>
GPUIMG_DETAIL_INLINE bool is_nan(Real value) {
  if constexpr (fast_math) {
    return bits_without_sign(value) > infinity_bits;
  } else {
    return std::isnan(value);
  }
}

/// Whether `value` is from `low` to `high`, which are finite. NaN is not.
template <class Real>
GPUIMG_DETAIL_INLINE bool is_between(Real value, std::type_identity_t<Real> low, std::type_identity_t<Real> high) {
  return (!fast_math || is_finite(value)) && value >= low && value <= high;
}

/// The same from `-limit` to `limit`, in one comparison.
template <class Real>
GPUIMG_DETAIL_INLINE bool is_within(Real value, std::type_identity_t<Real> limit) {
  return (!fast_math || is_finite(value)) && std::abs(value) <= limit;
}

GPUIMG_DETAIL_INLINE double not_a_number() { return __builtin_bit_cast(double, opaque(0x7ff8000000000000ULL)); }

/// Infinity. Under -ffast-math, clang warns of any function of that name.
GPUIMG_DETAIL_INLINE double unbounded() { return __builtin_bit_cast(double, opaque(std::uint64_t{infinity_bits})); }

GPUIMG_DETAIL_INLINE int multiply(int a, int b) { return a * b; }
GPUIMG_DETAIL_INLINE int add(int a, int b) { return a + b; }

/// a·wa + b·wb
template <class Real>
GPUIMG_DETAIL_INLINE Real weigh(Real a, Real wa, Real b, Real wb) {
  return add(multiply(a, wa), multiply(b, wb));
}

// A weight of zero adds nothing, though zero times NaN or an infinity is NaN. `Channel` is what `value` was made from:
// integers give neither, and are spared the test.

/// value·weight. For a weight of zero that is −0, which leaves every bit of a sum as it is.
template <class Channel, class Real>
GPUIMG_DETAIL_INLINE Real weighted(Real value, Real weight) {
  return std::is_integral_v<Channel> || weight != 0 ? multiply(value, weight) : -Real(0);
}

/// sum + value·weight, rounded once.
template <class Channel, class Real>
GPUIMG_DETAIL_INLINE Real add_weighted(Real sum, Real value, Real weight) {
  return std::is_integral_v<Channel> || weight != 0 ? multiply_add(value, weight, sum) : sum;
}

/// a·wa + b·wb
template <class Channel, class Real>
GPUIMG_DETAIL_INLINE Real weigh_values(Real a, Real wa, Real b, Real wb) {
  return add(weighted<Channel>(a, wa), weighted<Channel>(b, wb));
}

template <class Real, class Channel>
GPUIMG_DETAIL_INLINE Real to_real(Channel value) {
  if constexpr (short_float<Channel>) {
    return static_cast<float>(value);
#ifdef __CUDA_ARCH__
  } else if constexpr (std::is_same_v<Channel, std::uint16_t> && std::is_same_v<Real, float>) {
    // The conversion from 16 bits, which the compiler would pick, runs on a unit that is a quarter as fast.
    float real;
    asm("cvt.rn.f32.u32 %0, %1;" : "=f"(real) : "r"(std::uint32_t{value}));
    return real;
#endif
  } else {
    return static_cast<Real>(value);
  }
}

/// Whether a channel is NaN.
template <class Channel>
GPUIMG_DETAIL_INLINE bool is_missing(Channel value) {
  return !std::is_integral_v<Channel> && is_nan(to_real<real_t<Channel>>(value));
}

/// Adding 1.5·2^23 to a float below 2^22 in size rounds it to an integer, and leaves that in the low bits. On the GPU
/// this is four times as fast as a conversion.
inline constexpr float rounding_shift = 0x1.8p23F;
inline constexpr int rounding_shift_bits = 0x4b400000;

/// The nearest integer, ties to even, for a value below 2^22 in size.
GPUIMG_DETAIL_INLINE int round_to_int(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_int(add(value, rounding_shift)) - rounding_shift_bits;
#else
  return int(add(value, rounding_shift)) - int(rounding_shift);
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
  } else if constexpr (sizeof(Channel) <= 2 && std::is_same_v<Real, float>) {
    const float inside = std::fmin(std::fmax(value, float(smallest<Channel>)), float(largest<Channel>));
    return Channel(is_nan(value) ? 0 : round_to_int(inside));
  } else {
    if (value >= Real(largest<Channel>)) return largest<Channel>;
    if (value <= Real(smallest<Channel>)) return smallest<Channel>;
    return is_nan(value) ? Channel(0) : Channel(std::rint(value));
  }
}

}  // namespace gpuimg::detail
