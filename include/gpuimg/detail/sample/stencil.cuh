// Filters that treat every pixel's neighbourhood alike: blurs and morphology.
//
// A stencil works on packets, which hold one value or two. It filters down and then across, and gives
//   sides                       the neighbourhood's size; the pixel itself is at `anchor_of(stencil)`;
//   nothing()                   the packet that a column's sum starts from;
//   down(sum, packet, place)    that sum with one more packet;
//   start()                     the `total` that a row of such sums starts from;
//   across(total, sum, place)   that total with one more sum;
//   finish(total)               a packet of the result.
//
// A stencil also has a `kind`, a `name`, and says whether it `may_be_wide`: too large for one kernel. If so,
// `down_line()` and `across_line()` give the two line filters that then stand for it. See line_filter.cuh.
#pragma once

#include <gpuimg/core/neighbourhood.cuh>
#include <gpuimg/core/status.cuh>
#include <gpuimg/detail/sample/packets.cuh>

namespace gpuimg::detail {

/// The longest side that a filter over pixels of `P` can have in one kernel.
template <class P>
inline constexpr int widest_in_one_kernel = has_byte_channels<P> && channel_count<P> <= 4 ? 191 : max_taps;

inline status check_taps(const char* name, extent sides, int most = max_neighbourhood) {
  if (min_of(sides.width, sides.height) >= 1 && max_of(sides.width, sides.height) <= most) return {};
  return failure(status_code::bad_size, "%s size is %dx%d; each side must be from 1 to %d, a radius of %d", name,
                 sides.width, sides.height, most, most / 2);
}

/// Which of how many taps is being added. The engine gives constants where it can.
struct tap_place {
  int tap;
  int taps;
  bool is_fresh = false;  ///< It may say that the sum is still as it started.
};

enum class stencil_kind {
  extreme,    ///< The largest or the smallest value. It has a `shape`.
  byte_mean,  ///< Whole weights of a byte each, by `weight_across` and `weight_down`.
  weighted,
};

template <class Stencil>
GPUIMG_HOST_DEVICE point anchor_of(const Stencil& stencil) {
  if constexpr (Stencil::kind == stencil_kind::extreme) {
    return stencil.anchor();
  } else {
    return {stencil.sides.width / 2, stencil.sides.height / 2};
  }
}

/// The weighted mean of 8-bit values, summed exactly and rounded once, half up. Each axis's weights are whole,
/// symmetric, and add up to at most 256. Their two sums multiply to a power of two if `PowerOfTwo`.
template <bool PowerOfTwo>
struct byte_mean_stencil {
  static constexpr stencil_kind kind = stencil_kind::byte_mean;
  static constexpr int room = PowerOfTwo ? 128 : 1;  ///< Otherwise all of an axis's weights are the same.
  using packet = byte_pair;
  using total = channels<word, 2>;

  extent sides;
  std::uint16_t horizontal[room];  ///< From the middle outwards.
  std::uint16_t vertical[room];
  word half;
  word reciprocal;  ///< Of the weights' sum, times 2^32 or 2^40 and rounded up, unless `PowerOfTwo`.
  word mean_bytes;  ///< Which bytes of two sums, or of the upper words of their products with that, hold the means.

  /// Call it once the weights are set.
  GPUIMG_HOST_DEVICE void prepare() {
    // A weight must fit a byte, and the reciprocal a word.
    if (sides.height == 1) vertical[0] = 1;
    if (sides.width == 1) horizontal[0] = PowerOfTwo ? 1 : 2;
    const auto sum_of = [](int taps, word first) { return taps == 1 ? first : PowerOfTwo ? 256 : word(taps); };
    const word sum = sum_of(sides.width, horizontal[0]) * sum_of(sides.height, vertical[0]);
    const int byte = PowerOfTwo ? lowest_bit(sum) / 8 : int(sum >= 4096);
    half = sum / 2;
    if constexpr (!PowerOfTwo) reciprocal = word(((std::uint64_t{1} << (32 + 8 * byte)) - 1) / sum + 1);
    mean_bytes = byte_order(byte, 3, 4 + byte, 7);
  }

  GPUIMG_DETAIL_INLINE word weight_across(int tap, int taps) const {
    return horizontal[PowerOfTwo ? max_of(tap - taps / 2, taps / 2 - tap) : 0];
  }
  GPUIMG_DETAIL_INLINE word weight_down(int tap, int taps) const {
    return PowerOfTwo ? vertical[max_of(tap - taps / 2, taps / 2 - tap)] : 1;
  }

  GPUIMG_DETAIL_INLINE static packet nothing() { return {}; }
  GPUIMG_DETAIL_INLINE packet down(packet sum, packet value, tap_place at) const {
    return packet{sum.halves + value.halves * weight_down(at.tap, at.taps)};
  }

  GPUIMG_DETAIL_INLINE total start() const { return {half, half}; }

  GPUIMG_DETAIL_INLINE total across(total sums, packet value, tap_place at) const {
    // The bytes are (weight, 0) and (0, weight), so each product weighs one half of the packet.
    const word weights = weight_across(at.tap, at.taps) * 0x01000001U;
    return {dot_halves<0>(value.halves, weights, sums[0]), dot_halves<1>(value.halves, weights, sums[1])};
  }

  GPUIMG_DETAIL_INLINE packet finish(total sums) const {
    const auto mean = [&](int i) { return PowerOfTwo ? sums[i] : word(std::uint64_t(sums[i]) * reciprocal >> 32); };
    return packet{permute_bytes(mean(0), mean(1), mean_bytes)};
  }
};

/// A sum in floating point. Only with `AnyWeights` may one be zero, which costs a test for each tap.
template <class Channel, bool AnyWeights>
struct weighted_stencil {
  static constexpr stencil_kind kind = stencil_kind::weighted;
  static constexpr bool any_weights = AnyWeights;
  using real = real_t<Channel>;
  using packet = real;
  using total = real;

  extent sides;
  real horizontal[max_taps];
  real vertical[max_taps];

  GPUIMG_DETAIL_INLINE static packet nothing() { return 0; }
  GPUIMG_DETAIL_INLINE packet down(packet sum, packet value, tap_place at) const {
    return AnyWeights ? add_weighted<Channel>(sum, value, vertical[at.tap])
                      : multiply_add(value, vertical[at.tap], sum);
  }
  GPUIMG_DETAIL_INLINE static total start() { return 0; }
  GPUIMG_DETAIL_INLINE total across(total sum, packet value, tap_place at) const {
    return AnyWeights ? add_weighted<Channel>(sum, value, horizontal[at.tap])
                      : multiply_add(value, horizontal[at.tap], sum);
  }
  GPUIMG_DETAIL_INLINE static packet finish(total sum) { return sum; }
};

}  // namespace gpuimg::detail
