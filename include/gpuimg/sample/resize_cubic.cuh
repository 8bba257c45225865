// OpenCV's cubic and Lanczos filters.
#pragma once

#include <gpuimg/sample/curve_kernel.cuh>
#include <gpuimg/sample/filter.cuh>
#include <gpuimg/sample/sinc.cuh>

namespace gpuimg::detail {

/// The weights of the pixels from one before a place's floor to two after it. `t` is the place's fraction.
GPUIMG_DETAIL_INLINE channels<float, 4> cubic_weights(float a, float t) {
  const auto inner = [&](float x) {
    return add(multiply(multiply(add(multiply(add(a, 2.0F), x), -add(a, 3.0F)), x), x), 1.0F);
  };
  const float rest = add(1.0F, -t);
  const float both = multiply(multiply(a, t), rest);
  return {multiply(both, rest), inner(t), inner(rest), multiply(both, t)};
}

struct cubic_curve {
  static constexpr int taps = 4;

  cubic_filter filter;
  float a = float(filter.a);

  GPUIMG_DETAIL_INLINE window<channels<float, taps>> operator()(const resize_axis& axis, int index) const {
    const auto [below, t] = axis.split(index);
    return {below - 1, cubic_weights(a, t)};
  }

  status check() const { return filter.check(); }
};

struct lanczos4_curve {
  static constexpr int taps = 8;

  GPUIMG_DETAIL_INLINE window<channels<float, taps>> operator()(const resize_axis& axis, int index) const {
    const auto [below, t] = axis.split(index);
    return {below - 3, weights_at(t)};
  }

  // In sinc(x)·sinc(x/4), sin(πx) is the same for all taps but for its sign, so normalising cancels it.
  GPUIMG_DETAIL_INLINE static channels<float, taps> weights_at(float t) {
    channels<float, taps> weights{};
    float total = 0;
    GPUIMG_DETAIL_UNROLL
    for (int k = 0; k < taps; ++k) {
      const float x = add(t, float(3 - k));
      const float size = divide(sinc(multiply(x, 0.25F)), x);
      weights[k] = k % 2 == 0 ? -size : size;
      total = add(total, weights[k]);
    }
    const bool on_a_pixel = t == 0 || t == 1;
    return make_pixel<channels<float, taps>>(
        [&](int k) { return on_a_pixel ? float(float(k - 3) == t) : divide(weights[k], total); });
  }
};

template <class P>
GPUIMG_HOST_DEVICE curve_kernel<P, cubic_curve> resize_kernel(cubic_filter filter, resize_axis horizontal,
                                                              resize_axis vertical) {
  return {horizontal, vertical, {filter}};
}

template <class P>
GPUIMG_HOST_DEVICE curve_kernel<P, lanczos4_curve> resize_kernel(lanczos4_filter, resize_axis horizontal,
                                                                 resize_axis vertical) {
  return {horizontal, vertical, {}};
}

}  // namespace gpuimg::detail
