// Resizing by picking pixels.
#pragma once

#include <gpuimg/core/filter.cuh>
#include <gpuimg/detail/sample/resize_axis.cuh>

namespace gpuimg::detail {

/// The largest power of two that is at most `value`, which is positive.
GPUIMG_DETAIL_INLINE double power_of_two_in(double value) {
  return __builtin_bit_cast(double, bits_without_sign(value) & infinity_bits);
}

/// What `count` additions of `step` make of `sum`, each of them rounded. Both are positive.
///
/// Between two powers of two all sums round to one grid, so every addition there but the first adds the same amount,
/// and one multiplication stands for them all. The first may differ because a tie rounds to even.
GPUIMG_DETAIL_OUTLINE inline double add_repeatedly(double sum, double step, int count) {
  while (count > 0) {
    const double next_power = multiply(power_of_two_in(sum), 2.0);
    sum = add(sum, step);
    if (--count == 0 || sum >= next_power) continue;
    const double amount = add(add(sum, step), -sum);
    if (const double last = multiply_add(double(count), amount, sum); last < next_power) return last;
    const int alike = int(min_of(std::ceil(divide(add(next_power, -sum), amount)), double(count))) - 1;
    sum = add(multiply_add(double(alike), amount, sum), step);
    count -= alike + 1;
  }
  return sum;
}

/// Pillow starts at half a step and adds the step pixel by pixel. Where a centre falls between two source pixels, the
/// rounding errors of all those additions decide which one it takes.
class pillow_nearest_axis {
 public:
  static constexpr bool is_whole = false;

  int source_length;
  double origin;
  double step;

  template <class Axis>
  GPUIMG_HOST_DEVICE explicit pillow_nearest_axis(const Axis& axis)
      : source_length(axis.source_length), origin(axis.origin), step(divide(axis.width(), double(axis.length))) {
    centres_[0] = add(origin, multiply(step, 0.5));
    // Short fractions add up exactly. Pillow takes no box that starts outside the image, so nothing must match there.
    const auto is_short = [](double value) { return multiply(value, 0x1p27) == std::floor(multiply(value, 0x1p27)); };
    drifts_ = origin >= 0 && !(is_short(centres_[0]) && is_short(step));
    if (!drifts_) return;
    const double highest = power_of_two_in(add(origin, axis.width()));
    GPUIMG_DETAIL_UNROLL
    for (int k = 1; k < marks; ++k) {
      const double power = multiply(highest, 1.0 / (1 << (marks - 1 - k)));
      indices_[k] = int(clamp(std::ceil(divide(add(power, -centres_[0]), step)), 0.0, double(axis.length)));
      centres_[k] = add_repeatedly(centres_[k - 1], step, indices_[k] - indices_[k - 1]);
    }
  }

  /// Near enough to Pillow's to lie in the same source pixel.
  GPUIMG_DETAIL_INLINE double centre(int index) const {
    const double plain = multiply_add(double(index), step, centres_[0]);
    const double most_drift = multiply(plain, multiply(double(index + 1), 0x1p-52));
    if (!drifts_ || std::abs(add(plain, -std::rint(plain))) > most_drift) return plain;
    int from = 0;
    double known = centres_[0];
    GPUIMG_DETAIL_UNROLL
    for (int k = 1; k < marks; ++k) {
      known = pick(indices_[k] <= index, centres_[k], known);
      from = pick(indices_[k] <= index, indices_[k], from);
    }
    return add_repeatedly(known, step, index - from);
  }

 private:
  /// The first centre is kept, and the one that follows each of the highest powers of two. From the nearest of those,
  /// most pixels are one multiplication away.
  static constexpr int marks = 7;

  bool drifts_;
  int indices_[marks] = {};
  double centres_[marks] = {};
};

template <class P, class Filter, class Axis>
struct nearest_resampler {
  static constexpr int taps = 1;
  using sum_type = P;

  Axis horizontal;
  Axis vertical;

  GPUIMG_DETAIL_INLINE tap_window<no_weights> column(int x) const { return {index_of(horizontal, x), {}}; }
  GPUIMG_DETAIL_INLINE tap_window<channels<no_weights, 1>> row(int y) const { return {index_of(vertical, y), {}}; }

  GPUIMG_DETAIL_INLINE static pixel_run<P, 1> across(const pixel_run<P, 1>& run, no_weights) { return run; }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> down(const pixel_run<P, N> (&rows)[1], channels<no_weights, 1>) {
    return rows[0];
  }

 private:
  GPUIMG_DETAIL_INLINE static int index_of(const Axis& axis, int index) {
    if constexpr (std::is_same_v<Filter, nearest_filter>) {
      // Without a box this equals (2·index + 1)·n / (2·m) in integers: a centre is a whole number or at least 2^-25
      // from one, and is computed to within 2^-27.
      const int found = int(add(axis.centre(index), 0x1p-26));
      return Axis::is_whole ? found : clamp(found, 0, axis.source_length - 1);
    } else if constexpr (std::is_same_v<Filter, opencv_nearest_filter>) {
      const int found = min_of(int(axis.edge(index)), axis.source_length - 1);
      return Axis::is_whole ? found : max_of(found, 0);
    } else {
      return clamp(int(axis.centre(index)), 0, axis.source_length - 1);
    }
  }
};

template <class P, among<nearest_filter, opencv_nearest_filter> Filter, class Axis>
GPUIMG_HOST_DEVICE nearest_resampler<P, Filter, Axis> make_resampler(Filter, Axis horizontal, Axis vertical) {
  return {horizontal, vertical};
}

template <class P, class Axis>
GPUIMG_HOST_DEVICE nearest_resampler<P, pillow_nearest_filter, pillow_nearest_axis> make_resampler(
    pillow_nearest_filter, Axis horizontal, Axis vertical) {
  return {pillow_nearest_axis(horizontal), pillow_nearest_axis(vertical)};
}

}  // namespace gpuimg::detail
