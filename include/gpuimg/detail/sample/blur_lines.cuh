// The two line filters of a wide blur.
#pragma once

#include <gpuimg/detail/sample/line_filter.cuh>
#include <gpuimg/detail/sample/stencil.cuh>

namespace gpuimg::detail {

/// A plain sum, which the filter that `Divides` turns into the mean. Whole sums are rounded half up.
template <class Output, class Packet, bool Divides>
struct sum_line : line_taps {
  static constexpr bool is_weighted = false;
  using output = Output;
  using packet = Packet;

  packet scale;  ///< Of each value.
  packet area;   ///< Times the scales of both axes.

  GPUIMG_DETAIL_INLINE static packet nothing() { return 0; }
  GPUIMG_DETAIL_INLINE packet enter(packet value) const {
    if constexpr (std::is_integral_v<packet>) {
      return value;
    } else {
      return multiply(value, scale);
    }
  }
  GPUIMG_DETAIL_INLINE static packet join(packet earlier, packet later) {
    if constexpr (std::is_integral_v<packet>) {
      return earlier + later;
    } else {
      return add(earlier, later);
    }
  }

  GPUIMG_DETAIL_INLINE packet finish(packet sum) const {
    if constexpr (!Divides) {
      return sum;
    } else if constexpr (std::is_integral_v<packet>) {
      return small_quotient(sum + area / 2, area);
    } else {
      return divide(sum, area);
    }
  }
};

/// What keeps a sum of `taps` floats finite: the largest power of two that does, since that changes no rounding.
template <class Packet>
GPUIMG_DETAIL_INLINE Packet sum_scale(int taps) {
  return std::is_integral_v<Packet> ? 1 : Packet(1) / Packet(1 << highest_bit(word(2 * taps - 1)));
}

/// Symmetric weights in 256ths. However many taps there are, only 256 can have any weight.
struct byte_weights {
  static constexpr int count = 128;

  /// How far from the middle each pair of 256ths lies, in rising order.
  std::uint16_t distances[count];

  /// Up to the last that has weight.
  int taps() const { return 2 * distances[count - 1] + 1; }

  GPUIMG_DETAIL_INLINE int operator()(int away) const {
    return (nearer_than(away + 1) - nearer_than(away)) * (away == 0 ? 2 : 1);
  }

  /// Writes the `distances` or else, to zeros, the weights from the middle outwards.
  void write_to(std::uint16_t (&to)[count], bool as_distances) const {
    for (int i = 0; i < count; ++i) {
      if (as_distances) {
        to[i] = distances[i];
      } else {
        to[distances[i]] += distances[i] == 0 ? 2 : 1;
      }
    }
  }

 private:
  GPUIMG_DETAIL_INLINE int nearer_than(int away) const {
    int found = 0;
    for (int step = count / 2; step > 0; step /= 2) found += distances[found + step - 1] < away ? step : 0;
    return found + int(distances[found] < away);
  }
};

/// Sums stay below 2^24, so floats hold them exactly. The first axis keeps 16 bits, and the second rounds half up.
template <class Output>
struct byte_gaussian_line : line_taps {
  static constexpr bool is_weighted = true;
  using output = Output;
  using packet = float;

  byte_weights weights;

  GPUIMG_DETAIL_INLINE static packet nothing() { return 0; }
  GPUIMG_DETAIL_INLINE packet weight(int tap) const { return float(weights(std::abs(tap - before))); }
  GPUIMG_DETAIL_INLINE static packet finish(packet sum) {
    return has_byte_channels<Output> ? std::floor(multiply_add(sum, 0x1p-16F, 0.5F)) : sum;
  }
};

/// `scale`·exp(`falloff`·x²), with the same bits on the GPU and the host, which their own `exp`s do not have.
struct bell_curve {
  double falloff;
  double scale;

  GPUIMG_DETAIL_INLINE double operator()(int x) const {
    constexpr double log_2 = 0.6931471805599453;
    const double exponent = max_of(multiply(falloff, double(x * x)), -800.0);
    const double octaves = std::rint(divide(exponent, log_2));
    const double rest = multiply_add(-octaves, log_2, exponent);
    double series = 1;
    GPUIMG_DETAIL_UNROLL
    for (int term = 13; term > 0; --term) series = multiply_add(multiply(rest, 1.0 / term), series, 1.0);
    return std::ldexp(multiply(series, scale), int(octaves));
  }
};

template <class Output, class Real>
struct gaussian_line : line_taps {
  static constexpr bool is_weighted = true;
  using output = Output;
  using packet = Real;

  channels<Real, max_taps> listed;  ///< If there are no more taps than that.
  bell_curve curve;

  GPUIMG_DETAIL_INLINE static packet nothing() { return 0; }
  GPUIMG_DETAIL_INLINE packet weight(int tap) const {
    return taps <= max_taps ? listed[tap] : Real(curve(tap - before));
  }
  GPUIMG_DETAIL_INLINE static packet finish(packet sum) { return sum; }
};

}  // namespace gpuimg::detail
