// Byte-wise GPU instructions, each with a portable twin for the host.
#pragma once

#include <gpuimg/core/config.cuh>

namespace gpuimg::detail {

using word = std::uint32_t;

/// Takes values, because `?:` on two array elements picks an address, which moves the array out of registers.
template <class T>
GPUIMG_DETAIL_INLINE T pick(bool first, T a, T b) {
  return first ? a : b;
}

/// `value`, held in a register from here on. The compiler would else work it out again in every turn of a loop.
template <class T>
GPUIMG_DETAIL_INLINE T kept(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(word)) {
    asm volatile("" : "+r"(value));
  } else {
    asm volatile("" : "+l"(value));
  }
#endif
  return value;
}

/// Makes a branch unlike the others, so that the compiler does not merge them and then select every result.
template <int Which>
GPUIMG_DETAIL_INLINE void keep_branch() {
#ifdef __CUDA_ARCH__
  asm volatile("// %0" : : "n"(Which));
#endif
}

/// `value`, which a whole warp has. Once the compiler knows that, branches on it are cheaper.
GPUIMG_DETAIL_INLINE int same_in_warp(int value) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(~0U, value, 0);
#else
  return value;
#endif
}

/// A bit for each lane of the warp that passes `test(lane)`. The whole warp must call it.
template <class Test>
GPUIMG_DETAIL_INLINE word lane_bits(Test test) {
#ifdef __CUDA_ARCH__
  return __ballot_sync(~0U, test(int(threadIdx.x % 32)));
#else
  word bits = 0;
  for (int lane = 0; lane < 32; ++lane) bits |= word(test(lane)) << lane;
  return bits;
#endif
}

/// The selector for `permute_bytes` that takes these bytes, lowest first.
GPUIMG_HOST_DEVICE constexpr word byte_order(int a, int b, int c, int d) { return word(a | b << 4 | c << 8 | d << 12); }

/// Four of the eight bytes of two words. Those of `low` are numbered from 0 to 3, and those of `high` from 4 to 7.
GPUIMG_DETAIL_INLINE word permute_bytes(word low, word high, word selector) {
#ifdef __CUDA_ARCH__
  return __byte_perm(low, high, selector);
#else
  const std::uint64_t both = std::uint64_t(high) << 32 | low;
  const auto byte = [&](int i) { return word(both >> (selector >> 4 * i & 7) * 8 & 0xff) << 8 * i; };
  return byte(0) | byte(1) | byte(2) | byte(3);
#endif
}

/// The same for a `selector` that is no constant, and whose digits are under 8. The compiler then need not mask it.
GPUIMG_DETAIL_INLINE word pick_bytes(word low, word high, word selector) {
#ifdef __CUDA_ARCH__
  asm("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(selector));
  return low;
#else
  return permute_bytes(low, high, selector);
#endif
}

/// The word that starts `bytes % 4` bytes into `high:low`.
GPUIMG_DETAIL_INLINE word shift_bytes(word low, word high, word bytes) {
#ifdef __CUDA_ARCH__
  asm("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(bytes));
  return low;
#else
  return word((std::uint64_t(high) << 32 | low) >> bytes % 4 * 8);
#endif
}

/// `sum`, plus the two signed halves of `weights` times bytes 0 and 1 (`Pair` 0) or 2 and 3 (`Pair` 1).
template <int Pair>
GPUIMG_DETAIL_INLINE int dot_pair(word weights, word bytes, int sum) {
#ifdef __CUDA_ARCH__
  // CUDA has no function for the form that mixes signed and unsigned operands.
  if constexpr (Pair == 0) {
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  } else {
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  }
  return sum;
#else
  bytes >>= 16 * Pair;
  return sum + std::int16_t(weights) * int(bytes & 0xff) + std::int16_t(weights >> 16) * int(bytes >> 8 & 0xff);
#endif
}

/// `sum`, plus the two unsigned halves of `halves` times bytes 0 and 1 (`Pair` 0) or 2 and 3 (`Pair` 1).
template <int Pair>
GPUIMG_DETAIL_INLINE word dot_halves(word halves, word bytes, word sum) {
#ifdef __CUDA_ARCH__
  return Pair == 0 ? __dp2a_lo(halves, bytes, sum) : __dp2a_hi(halves, bytes, sum);
#else
  bytes >>= 16 * Pair;
  return sum + (halves & 0xffff) * (bytes & 0xff) + (halves >> 16) * (bytes >> 8 & 0xff);
#endif
}

/// The larger, or the smaller, of each pair of unsigned halves.
template <bool Larger>
GPUIMG_DETAIL_INLINE word extreme_halves(word a, word b) {
#ifdef __CUDA_ARCH__
  return Larger ? __vmaxu2(a, b) : __vminu2(a, b);
#else
  const auto half = [&](word mask) { return (((a & mask) < (b & mask)) == Larger ? b : a) & mask; };
  return half(0xffff) | half(0xffff0000);
#endif
}

/// The same of three, which is one instruction from sm_90 on.
template <bool Larger>
GPUIMG_DETAIL_INLINE word extreme_halves(word a, word b, word c) {
#ifdef __CUDA_ARCH__
  return Larger ? __vimax3_u16x2(a, b, c) : __vimin3_u16x2(a, b, c);
#else
  return extreme_halves<Larger>(extreme_halves<Larger>(a, b), c);
#endif
}

/// A whole number of 65,536ths. The GPU and the host hold it differently, so it must not pass between them.
class short_fraction {
 public:
  short_fraction() = default;

#ifdef __CUDA_ARCH__
  GPUIMG_DETAIL_INLINE explicit short_fraction(int parts) : bits_(__float_as_uint(float(parts) * 0x1p-16F)) {}

  /// `sum`, plus this much of `value` rounded down. Both are below 2^16. Read as floats they are subnormal, and a
  /// subnormal sum is rounded to a whole number, so one instruction does it all.
  GPUIMG_DETAIL_INLINE word add_share(word sum, word value) const {
    asm("fma.rz.f32 %0, %1, %2, %0;" : "+r"(sum) : "r"(value), "r"(bits_));
    return sum;
  }
#else
  GPUIMG_DETAIL_INLINE explicit short_fraction(int parts) : bits_(word(parts)) {}

  GPUIMG_DETAIL_INLINE word add_share(word sum, word value) const { return sum + (value * bits_ >> 16); }
#endif

 private:
  word bits_;
};

#ifdef __CUDA_ARCH__
GPUIMG_DETAIL_INLINE float rough_reciprocal(float value) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}
#endif

/// `1 / value` for a size from 2^-100 to 2^100. It is the GPU's own division, without its branch for the rest.
GPUIMG_DETAIL_INLINE float reciprocal(float value) {
#ifdef __CUDA_ARCH__
  const float rough = rough_reciprocal(value);
  return fmaf(rough, -fmaf(value, rough, -1), rough);
#else
  return 1 / value;
#endif
}

/// Clamped from 0 to 1, with 0 for NaN. On the GPU that is free after a sum or a product.
GPUIMG_DETAIL_INLINE float within_unit(float value) {
#ifdef __CUDA_ARCH__
  return __saturatef(value);
#else
  return value > 0 ? fminf(value, 1) : 0;
#endif
}

/// `a / b`, rounded down, where that is below 2^20 and `b` below 2^30. The GPU's own division is twice as long.
GPUIMG_DETAIL_INLINE word small_quotient(word a, word b) {
#ifdef __CUDA_ARCH__
  const word nearest = __float_as_uint(fmaf(float(a), rough_reciprocal(float(b)), 0x1p23F)) - 0x4b000000;
  return nearest - ((a - nearest * b) >> 31);
#else
  return a / b;
#endif
}

/// `sum`, plus the four bytes of `weights` times those of `bytes`. It wraps round.
template <bool SignedWeights>
GPUIMG_DETAIL_INLINE word dot_four(word weights, word bytes, word sum) {
#ifdef __CUDA_ARCH__
  if constexpr (!SignedWeights) return __dp4a(weights, bytes, sum);
  asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
#else
  using weight = std::conditional_t<SignedWeights, std::int8_t, std::uint8_t>;
  for (int shift = 0; shift < 32; shift += 8) sum += word(weight(weights >> shift) * int(bytes >> shift & 0xff));
#endif
  return sum;
}

/// Four numbers, each clamped to a byte.
GPUIMG_DETAIL_INLINE word saturate_bytes(int first, int second, int third, int fourth) {
#if __CUDA_ARCH__ >= 720
  word bytes;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(bytes) : "r"(fourth), "r"(third));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(bytes) : "r"(second), "r"(first));
  return bytes;
#else
  const auto byte = [](int value) { return word(value < 0 ? 0 : value > 255 ? 255 : value); };
  return byte(first) | byte(second) << 8 | byte(third) << 16 | byte(fourth) << 24;
#endif
}

GPUIMG_DETAIL_INLINE int count_bits(word bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

/// The places of the lowest and the highest bit that is set. One must be.
GPUIMG_DETAIL_INLINE int lowest_bit(word bits) {
#ifdef __CUDA_ARCH__
  return __ffs(int(bits)) - 1;
#else
  return std::countr_zero(bits);
#endif
}

GPUIMG_DETAIL_INLINE int highest_bit(word bits) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(int(bits));
#else
  return 31 - std::countl_zero(bits);
#endif
}

/// a·b + c in one instruction, which the compiler does not find by itself.
GPUIMG_DETAIL_INLINE std::uint64_t multiply_add_wide(int a, int b, std::uint64_t c) {
#ifdef __CUDA_ARCH__
  // ptxas splits mad.wide into three instructions, but joins this pair into one.
  word low = word(c);
  word high = word(c >> 32);
  asm("mad.lo.cc.s32 %0, %2, %3, %0; madc.hi.s32 %1, %2, %3, %1;" : "+r"(low), "+r"(high) : "r"(a), "r"(b));
  return std::uint64_t(high) << 32 | low;
#else
  return std::uint64_t(std::int64_t(a) * b) + c;
#endif
}

}  // namespace gpuimg::detail
