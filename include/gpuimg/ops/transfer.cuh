// The transfer curves of video, to linear light and back.
#pragma once

#include <gpuimg/ops/gamma.cuh>

namespace gpuimg {

enum class transfer {
  srgb,
  bt709,  ///< As a display shows it: the power 2.4 of ITU-R BT.1886 and BT.2087.
  pq,     ///< Of BT.2100, where 1.0 is 10,000 cd/m².
  hlg,    ///< Of BT.2100, where linear values are the scene's light.
};

namespace detail {

struct pq_curve {
  static constexpr double m1 = 2610.0 / 16384;
  static constexpr double m2 = 2523.0 / 32;
  static constexpr double c1 = 3424.0 / 4096;
  static constexpr double c2 = 2413.0 / 128;
  static constexpr double c3 = 2392.0 / 128;

  /// The curve ends at 1, and has a pole not far past that.
  template <class Real>
  GPUIMG_DETAIL_INLINE static Real decode(Real level) {
    const Real root = power(min_of(level, Real(1)), Real(1 / m2));
    return power(divide(max_of(add(root, Real(-c1)), Real(0)), multiply_add(root, Real(-c3), Real(c2))), Real(1 / m1));
  }

  template <class Real>
  GPUIMG_DETAIL_INLINE static Real encode(Real light) {
    const Real root = power(min_of(light, Real(1)), Real(m1));
    return power(divide(multiply_add(root, Real(c2), Real(c1)), multiply_add(root, Real(c3), Real(1))), Real(m2));
  }
};

struct hlg_curve {
  static constexpr double a = 0.17883277;
  static constexpr double b = 0.28466892;
  static constexpr double c = 0.55991073;

  template <class Real>
  GPUIMG_DETAIL_INLINE static Real decode(Real level) {
    if (level <= Real(0.5)) return multiply(multiply(level, level), Real(1.0 / 3));
    return multiply(add(exponential(multiply(add(level, Real(-c)), Real(1 / a))), Real(b)), Real(1.0 / 12));
  }

  template <class Real>
  GPUIMG_DETAIL_INLINE static Real encode(Real light) {
    if (light <= Real(1.0 / 12)) return square_root(multiply(light, Real(3)));
    return multiply_add(natural_logarithm(multiply_add(light, Real(12), Real(-b))), Real(a), Real(c));
  }
};

template <bool Decodes>
struct transfer_curve {
  transfer which;

  template <class Real>
  GPUIMG_DETAIL_INLINE Real operator()(Real level) const {
    if (is_nan(level)) return level;
    if (which == transfer::pq) return Decodes ? pq_curve::decode(level) : pq_curve::encode(level);
    if (which == transfer::hlg) return Decodes ? hlg_curve::decode(level) : hlg_curve::encode(level);
    if (which == transfer::bt709) return power(level, Real(Decodes ? 2.4 : 1 / 2.4));
    return Decodes ? srgb_decoding{}(level) : srgb_encoding{}(level);
  }

  status check() const {
    if (which >= transfer::srgb && which <= transfer::hlg) return {};
    return failure(status_code::bad_value, "transfer is %d; it must be srgb, bt709, pq or hlg", int(which));
  }
};

}  // namespace detail

namespace views {

/// Colours that have that curve as linear light, in pixels of `P` if that is given. Alpha only changes depth.
template <class P = void>
auto to_linear(transfer curve) {
  return detail::through_curve<P>(detail::transfer_curve<true>{curve});
}

/// The way back.
template <class P = void>
auto from_linear(transfer curve) {
  return detail::through_curve<P>(detail::transfer_curve<false>{curve});
}

}  // namespace views

/// These two write what their views give, at the depth of `destination`.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status to_linear(const Source& source, Destination&& destination, transfer curve, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::to_linear<detail::pixel_of<Destination>>(curve), destination, stream);
}

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status from_linear(const Source& source, Destination&& destination, transfer curve, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::from_linear<detail::pixel_of<Destination>>(curve), destination, stream);
}

}  // namespace gpuimg
