// OpenCV's cubic and Lanczos filters.
#pragma once

#include <gpuimg/core/filter.cuh>
#include <gpuimg/detail/sample/curve_resampler.cuh>
#include <gpuimg/detail/sample/sinc.cuh>

namespace gpuimg::detail {

/// The weights of the pixels from one before a place's floor to two after it. `t` is the place's fraction.
template <class Real>
GPUIMG_DETAIL_INLINE channels<Real, 4> cubic_weights(Real a, Real t) {
  const auto inner = [&](Real x) {
    return add(multiply(multiply(add(multiply(add(a, Real(2)), x), -add(a, Real(3))), x), x), Real(1));
  };
  const Real rest = add(Real(1), -t);
  const Real both = multiply(multiply(a, t), rest);
  return {multiply(both, rest), inner(t), inner(rest), multiply(both, t)};
}

template <class Channel, class Real = real_t<Channel>>
struct cubic_curve {
  static constexpr int taps = 4;

  cubic_filter filter;
  /// Where a pixel may be NaN, the weight a whole pixel away must be exactly zero. It is if a + 2 and a + 3 are exact.
  Real a = std::is_integral_v<Channel> ? Real(filter.a) : add(add(Real(filter.a), Real(3)), Real(-3));

  template <class Axis>
  GPUIMG_DETAIL_INLINE tap_window<channels<Real, taps>> operator()(const Axis& axis, int index) const {
    const auto [below, t] = split_position<Real>(axis, index);
    return {below - 1, cubic_weights(a, t)};
  }
};

template <class Real>
struct lanczos4_curve {
  static constexpr int taps = 8;

  template <class Axis>
  GPUIMG_DETAIL_INLINE tap_window<channels<Real, taps>> operator()(const Axis& axis, int index) const {
    const auto [below, t] = split_position<Real>(axis, index);
    return {below - 3, weights_at(t)};
  }

  // In sinc(x)·sinc(x/4), sin(πx) is the same for all taps but for its sign, so normalising cancels it.
  GPUIMG_DETAIL_INLINE static channels<Real, taps> weights_at(Real t) {
    channels<Real, taps> weights{};
    Real total = 0;
    GPUIMG_DETAIL_UNROLL
    for (int k = 0; k < taps; ++k) {
      const Real x = add(t, Real(3 - k));
      const Real size = divide(sinc(multiply(x, Real(0.25))), x);
      weights[k] = k % 2 == 0 ? -size : size;
      total = add(total, weights[k]);
    }
    const bool on_a_pixel = t == 0 || t == 1;
    return make_pixel<channels<Real, taps>>(
        [&](int k) { return on_a_pixel ? Real(Real(k - 3) == t) : divide(weights[k], total); });
  }
};

template <class P, class Axis>
GPUIMG_HOST_DEVICE auto make_resampler(cubic_filter filter, Axis horizontal, Axis vertical) {
  return curve_resampler<P, Axis, cubic_curve<channel_t<P>>>{horizontal, vertical, {filter}};
}

template <class P, class Axis>
GPUIMG_HOST_DEVICE auto make_resampler(lanczos4_filter, Axis horizontal, Axis vertical) {
  return curve_resampler<P, Axis, lanczos4_curve<real_t<channel_t<P>>>>{horizontal, vertical, {}};
}

}  // namespace gpuimg::detail
