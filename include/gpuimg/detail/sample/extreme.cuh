// The largest or the smallest value under a shape: dilation and erosion.
#pragma once

#include <gpuimg/core/neighbourhood.cuh>
#include <gpuimg/detail/sample/line_filter.cuh>
#include <gpuimg/detail/sample/sorting_network.cuh>
#include <gpuimg/detail/sample/stencil.cuh>

namespace gpuimg::detail {

/// The NaN that a GPU's minimum of two NaNs is.
template <class Real>
GPUIMG_DETAIL_INLINE Real canonical_nan() {
  using bits = std::conditional_t<sizeof(Real) == 4, word, std::uint64_t>;
  return __builtin_bit_cast(Real, opaque(bits(~bits{} >> 1)));
}

/// The larger or the smaller, where -0 is below 0. The order in which several are joined so changes no bit.
template <bool Largest, class Real>
GPUIMG_DETAIL_INLINE Real extreme_real(Real a, Real b) {
#ifdef __CUDA_ARCH__
  // Under --use_fast_math, fminf would flush subnormal values.
  if constexpr (std::is_same_v<Real, float>) {
    if constexpr (Largest) {
      asm("max.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    } else {
      asm("min.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    }
    return a;
  } else
#endif
  {
    if (is_nan(a) || is_nan(b)) return !is_nan(a) ? a : !is_nan(b) ? b : canonical_nan<Real>();
    return (ordering<Real>::key_of(a) < ordering<Real>::key_of(b)) == Largest ? b : a;
  }
}

/// NaN counts only where there is nothing else.
template <class P, bool Largest>
struct extreme_line : line_taps {
  static constexpr bool is_weighted = false;
  static constexpr bool is_extreme = true;
  using output = P;
  using channel = channel_t<P>;
  using whole =
      std::conditional_t<has_byte_channels<P>, byte_pair, std::conditional_t<(sizeof(channel) < 4), int, channel>>;
  using packet = std::conditional_t<std::is_integral_v<channel>, whole, real_t<channel>>;

  GPUIMG_DETAIL_INLINE static packet nothing() {
    if constexpr (std::is_same_v<packet, byte_pair>) {
      return packet{Largest ? 0 : ~0U};
    } else if constexpr (std::is_integral_v<packet>) {
      return Largest ? smallest<packet> : largest<packet>;
    } else {
      return canonical_nan<packet>();
    }
  }

  GPUIMG_DETAIL_INLINE static packet join(packet best, packet value) {
    if constexpr (std::is_same_v<packet, byte_pair>) {
      return packet{extreme_halves<Largest>(best.halves, value.halves)};
    } else if constexpr (std::is_integral_v<packet>) {
      return Largest ? max_of(best, value) : min_of(best, value);
    } else {
      return extreme_real<Largest>(best, value);
    }
  }

  GPUIMG_DETAIL_INLINE static packet finish(packet best) { return best; }
};

template <class P, bool Largest>
struct extreme_stencil {
  static constexpr stencil_kind kind = stencil_kind::extreme;
  static constexpr bool may_be_wide = true;
  static constexpr bool takes_largest = Largest;
  using line = extreme_line<P, Largest>;
  using of_one_channel = extreme_stencil<channel_t<P>, Largest>;
  using packet = typename line::packet;
  using total = packet;

  extent sides;
  gpuimg::shape shape;
  bool is_mirrored;  ///< If so, an even side reaches one further down or right, and not up or left.
  const char* name;  ///< Of the operation that it is part of.

  /// The pixel's own place in the neighbourhood.
  GPUIMG_HOST_DEVICE point anchor() const {
    return {(sides.width - int(is_mirrored)) / 2, (sides.height - int(is_mirrored)) / 2};
  }

  GPUIMG_DETAIL_INLINE static packet nothing() { return line::nothing(); }
  GPUIMG_DETAIL_INLINE static packet down(packet best, packet value, tap_place at) {
    return at.is_fresh && !std::is_floating_point_v<packet> ? value : line::join(best, value);
  }
  GPUIMG_DETAIL_INLINE static total start() { return nothing(); }
  GPUIMG_DETAIL_INLINE static total across(total best, packet value, tap_place at) { return down(best, value, at); }
  GPUIMG_DETAIL_INLINE static packet finish(total best) { return best; }

  GPUIMG_HOST_DEVICE line down_line() const { return {{sides.height, anchor().y}}; }
  GPUIMG_HOST_DEVICE line across_line() const { return {{sides.width, anchor().x}}; }

  /// Calls `visit(part)` for each of the rectangles that together are the shape, counted from the pixel, which each
  /// of them holds. They run from the widest to the tallest.
  GPUIMG_DETAIL_ANY_SPACE
  template <class Visit>
  GPUIMG_DETAIL_INLINE void each_rectangle(Visit visit) const {
    const int most_down = sides.height / 2;
    GPUIMG_DETAIL_NO_UNROLL
    for (int across = sides.width / 2, down = -1; down < most_down; --across) {
      const int before = down;
      if (shape == gpuimg::shape::rectangle || across == 0) down = most_down;
      while (down < most_down && covers(across, down + 1)) ++down;
      // An even side has one pixel less at one end.
      if (down > before)
        visit(rect{-min_of(across, anchor().x), -min_of(down, anchor().y), min_of(2 * across + 1, sides.width),
                   min_of(2 * down + 1, sides.height)});
    }
  }

  /// The result over two rectangles, from those over each.
  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> merge(const pixel_run<P, N>& earlier, const pixel_run<P, N>& later) {
    using sums = line_sums<line, P, N>;
    return sums::join(sums::packets::from_pixels(earlier), sums::packets::from_pixels(later)).to_pixels();
  }

  status check() const {
    if (shape == gpuimg::shape::rectangle || shape == gpuimg::shape::cross || shape == gpuimg::shape::ellipse)
      return check_taps(name, sides);
    return failure(status_code::bad_value,
                   "%s shape is %d; it must be shape::rectangle, shape::cross or shape::ellipse", name, int(shape));
  }

 private:
  /// For a pixel off the middle column. OpenCV rounds each row's half width to the nearest pixel.
  GPUIMG_DETAIL_INLINE bool covers(std::int64_t across, std::int64_t down) const {
    if (shape == gpuimg::shape::cross) return down == 0;
    const std::int64_t a = sides.width / 2;
    const std::int64_t b = sides.height / 2;
    return b > 0 && (2 * across - 1) * (2 * across - 1) * b * b <= 4 * a * a * (b * b - down * down);
  }
};

}  // namespace gpuimg::detail
