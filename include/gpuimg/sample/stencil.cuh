// Filters that treat every pixel's neighbourhood alike: blurs and morphology.
//
// A stencil works on cells, which hold one value or two. It filters down and then across, and gives
//   sides                       the neighbourhood's size; the pixel itself is at `sides / 2`;
//   nothing()                   the cell that a column's sum starts from;
//   down(sum, cell, tap, _)     that sum with one more cell;
//   start()                     the `total` that a row of such sums starts from;
//   across(total, sum, tap, _)  that total with one more sum;
//   finish(total)               a cell of the result.
// The last argument of `down` and `across` is a constant that may say that the sum is still as it started.
#pragma once

#include <gpuimg/core/pixel_run.cuh>
#include <gpuimg/core/status.cuh>

namespace gpuimg {

/// The longest side of a neighbourhood, in pixels: a radius of 31.
inline constexpr int max_taps = 63;

namespace detail {

/// Two 8-bit values, each in half a word, so that one instruction serves both.
struct byte_pair {
  word halves;
};

/// The values of `N` pixels of `P` as cells.
template <class Cell, class P, int N>
struct cell_run {
  static constexpr bool paired = std::is_same_v<Cell, byte_pair>;
  static constexpr int colours = channel_count<P>;
  static constexpr int count = paired ? divide_up(N * colours, 2) : N * colours;

  Cell cells[count];

  template <class Make>
  GPUIMG_DETAIL_INLINE static cell_run of(Make make) {
    cell_run run;
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) run.cells[i] = make(i);
    return run;
  }

  GPUIMG_DETAIL_INLINE static cell_run from_pixels(const pixel_run<P, N>& pixels) {
    const auto values = unpack_run(pixels);
    return of([&](int i) {
      if constexpr (paired) {
        return Cell{
            permute_bytes(values.words[i / 2], 0, i % 2 == 0 ? byte_order(0, 4, 1, 4) : byte_order(2, 4, 3, 4))};
      } else {
        return to_real<Cell>(values[i / colours][i % colours]);
      }
    });
  }

  GPUIMG_DETAIL_INLINE pixel_run<P, N> to_pixels() const {
    if constexpr (paired) {
      pixel_run<channels_of<P>, N> run;
      GPUIMG_DETAIL_UNROLL
      for (int w = 0; w < run.word_count; ++w)
        run.words[w] =
            permute_bytes(cells[2 * w].halves, cells[min_of(2 * w + 1, count - 1)].halves, byte_order(0, 2, 4, 6));
      return pack_run<P>(run);
    } else {
      return make_run<P, N>([&](int i) {
        return make_pixel<P>([&](int c) {
          if constexpr (std::is_integral_v<Cell>) {
            return channel_t<P>(cells[i * colours + c]);
          } else {
            return saturate<channel_t<P>>(cells[i * colours + c]);
          }
        });
      });
    }
  }

  /// Cell `index` of the run that starts at pixel `first`.
  GPUIMG_DETAIL_INLINE Cell from(int first, int index) const {
    if constexpr (paired) {
      const int at = first * colours / 2 + index;
      return first * colours % 2 == 0
                 ? cells[at]
                 : Cell{permute_bytes(cells[at].halves, cells[at + 1].halves, byte_order(2, 3, 4, 5))};
    } else {
      return cells[first * colours + index];
    }
  }
};

inline status check_taps(const char* name, extent sides) {
  if (min_of(sides.width, sides.height) >= 1 && max_of(sides.width, sides.height) <= max_taps) return {};
  return failure(status_code::bad_size, "%s size is %dx%d; each side must be from 1 to %d, a radius of %d", name,
                 sides.width, sides.height, max_taps, max_taps / 2);
}

/// The largest or the smallest value. NaN counts only where there is nothing else.
template <class Channel, bool Largest>
struct extreme_stencil {
  using whole = std::conditional_t<std::is_same_v<Channel, std::uint8_t>, byte_pair,
                                   std::conditional_t<(sizeof(Channel) < 4), int, Channel>>;
  using cell = std::conditional_t<std::is_integral_v<Channel>, whole, real_t<Channel>>;
  using total = cell;

  extent sides;

  GPUIMG_DETAIL_INLINE static cell nothing() {
    if constexpr (std::is_same_v<cell, byte_pair>) {
      return cell{Largest ? 0 : ~0U};
    } else if constexpr (std::is_integral_v<cell>) {
      return Largest ? smallest<cell> : largest<cell>;
    } else {
      return cell(not_a_number());
    }
  }

  GPUIMG_DETAIL_INLINE static cell down(cell best, cell value, int, bool fresh) {
    if (fresh) return value;
    if constexpr (std::is_same_v<cell, byte_pair>) {
      return cell{extreme_halves<Largest>(best.halves, value.halves)};
    } else if constexpr (std::is_integral_v<cell>) {
      return Largest ? max_of(best, value) : min_of(best, value);
    } else {
      return (Largest ? value > best : value < best) || is_nan(best) ? value : best;
    }
  }

  GPUIMG_DETAIL_INLINE static total start() { return nothing(); }
  GPUIMG_DETAIL_INLINE static total across(total best, cell value, int tap, bool fresh) {
    return down(best, value, tap, fresh);
  }
  GPUIMG_DETAIL_INLINE static cell finish(total best) { return best; }

  status check() const { return check_taps(Largest ? "dilate" : "erode", sides); }
};

/// The weighted mean of 8-bit values, summed exactly and rounded once, half up. Each axis's weights are whole and
/// add up to at most 256. Their two sums multiply to a power of two if `PowerOfTwo`, and else to less than 4096.
template <bool PowerOfTwo>
struct byte_mean_stencil {
  using cell = byte_pair;
  using total = channels<word, 2>;

  extent sides;
  std::uint16_t horizontal[max_taps];
  std::uint16_t vertical[max_taps];
  word half;
  word reciprocal;  ///< Of the weights' sum, rounded up: times 2^24 if `PowerOfTwo`, and else 2^32.

  /// Call it once the weights are set.
  void prepare() {
    word width = 0;
    word height = 0;
    for (int k = 0; k < max_taps; ++k) {
      width += horizontal[k];
      height += vertical[k];
    }
    // A weight across must fit a byte, and the reciprocal a word.
    if (horizontal[sides.width / 2] == width && (width == 256 || height == 1)) horizontal[sides.width / 2] = width = 2;
    half = width * height / 2;
    reciprocal = (PowerOfTwo ? 0xffffff : ~0U) / (width * height) + 1;
  }

  GPUIMG_DETAIL_INLINE static cell nothing() { return {}; }
  GPUIMG_DETAIL_INLINE cell down(cell sum, cell value, int tap, bool) const {
    return cell{sum.halves + value.halves * vertical[tap]};
  }

  GPUIMG_DETAIL_INLINE total start() const { return {half, half}; }

  GPUIMG_DETAIL_INLINE total across(total sums, cell value, int tap, bool) const {
    // The bytes are (weight, 0) and (0, weight), so each product weighs one half of the cell.
    const word weights = horizontal[tap] * 0x01000001U;
    return {dot_halves<0>(value.halves, weights, sums[0]), dot_halves<1>(value.halves, weights, sums[1])};
  }

  GPUIMG_DETAIL_INLINE cell finish(total sums) const {
    if (PowerOfTwo) return cell{permute_bytes(sums[0] * reciprocal, sums[1] * reciprocal, byte_order(3, 3, 7, 7))};
    const auto mean = [&](int i) { return word(std::uint64_t(sums[i]) * reciprocal >> 32); };
    return cell{permute_bytes(mean(0), mean(1), byte_order(0, 1, 4, 5))};
  }
};

/// A sum in floating point. Only with `AnyWeights` may one be zero, which costs a test for each tap.
template <class Channel, bool AnyWeights>
struct weighted_stencil {
  using real = real_t<Channel>;
  using cell = real;
  using total = real;

  extent sides;
  real horizontal[max_taps];
  real vertical[max_taps];

  GPUIMG_DETAIL_INLINE static cell nothing() { return 0; }
  GPUIMG_DETAIL_INLINE cell down(cell sum, cell value, int tap, bool) const {
    return AnyWeights ? add_weighted<Channel>(sum, value, vertical[tap]) : multiply_add(value, vertical[tap], sum);
  }
  GPUIMG_DETAIL_INLINE static total start() { return 0; }
  GPUIMG_DETAIL_INLINE total across(total sum, cell value, int tap, bool) const {
    return AnyWeights ? add_weighted<Channel>(sum, value, horizontal[tap]) : multiply_add(value, horizontal[tap], sum);
  }
  GPUIMG_DETAIL_INLINE static cell finish(total sum) { return sum; }
};

}  // namespace detail
}  // namespace gpuimg
