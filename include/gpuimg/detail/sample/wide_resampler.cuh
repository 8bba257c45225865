// What every wide filter is made of: one whose number of taps is known only at run time.
//
// Each of its two axes gives
//   tap_range(index)                 the source pixels that one destination index reads; neither end falls as it rises;
//   weight(index, source, tap)  the weight of one of them, given both as a pixel and counted from the first;
//   normalised                  whether those add up to 1, or must be divided by their sum taken in order;
//   span(count)                 at most how many source pixels `count` destination indices in a row read.
#pragma once

#include <gpuimg/detail/sample/quad_dot.cuh>

namespace gpuimg::detail {

/// The quads that hold `pixels`.
GPUIMG_DETAIL_INLINE interval quads_of(interval pixels) { return {pixels.first >> 2, (pixels.end + 3) >> 2}; }

template <class Axis>
GPUIMG_DETAIL_INLINE double weight_or_zero(const Axis& axis, int index, interval taps, int source) {
  return source >= taps.first && source < taps.end ? axis.weight(index, source, source - taps.first) : 0;
}

/// The sum of one destination index's weights.
struct weight_total {
  double sum;
  double reciprocal;

  GPUIMG_DETAIL_INLINE static weight_total of(double sum) { return {sum, sum == 0 ? 0 : divide(1.0, sum)}; }

  GPUIMG_DETAIL_INLINE double share_of(double weight) const { return quotient_by(weight, sum, reciprocal); }
};

/// One destination index's normalised weights, worked out as they are asked for.
template <class Axis>
struct wide_window {
  const Axis& axis;
  int index;
  interval taps = axis.tap_range(index);
  weight_total total = weight_total::of(sum());

  GPUIMG_DETAIL_INLINE double sum() const {
    if constexpr (Axis::normalised) return 1;
    double so_far = 0;
    GPUIMG_DETAIL_NO_UNROLL
    for (int source = taps.first; source < taps.end; ++source)
      so_far = add(so_far, axis.weight(index, source, source - taps.first));
    return so_far;
  }

  GPUIMG_DETAIL_INLINE double weight(int source) const {
    return total.share_of(weight_or_zero(axis, index, taps, source));
  }

  template <class Value>
  GPUIMG_DETAIL_INLINE auto quad_weights(int quad_index) const {
    typename quad_sum<Value>::weights four{};
    GPUIMG_DETAIL_UNROLL
    for (int k = 0; k < 4; ++k) quad_sum<Value>::set_weight(four, k, weight(4 * quad_index + k));
    return as_run(four);
  }
};

/// Filters across to values of `Middle`, and those down.
template <class P, class Axis, class Middle>
struct wide_resampler {
  static constexpr int taps = 0;
  /// Whether it gives way to a member `two_taps` or `four_taps` where its `most_taps()` allows.
  static constexpr bool has_short_forms = false;
  /// Whether it is itself also a short filter of four taps, with the same results, where `fits_four_taps()`.
  static constexpr bool has_four_taps = false;
  static constexpr int count = channel_count<P>;
  using middle_pixel = channels<Middle, count>;
  using across_sum = pixel_sum<channel_t<P>, count>;
  using down_sum = pixel_sum<Middle, count>;

  Axis horizontal;
  Axis vertical;

  /// One pixel, with nothing shared between pixels. `read(x, y)` gives the run of four there.
  template <class Read>
  GPUIMG_DETAIL_INLINE P pixel(Read read, int x, int y) const {
    const wide_window<Axis> columns{horizontal, x};
    const wide_window<Axis> rows{vertical, y};
    down_sum down{};
    GPUIMG_DETAIL_NO_UNROLL
    for (int row = quads_of(rows.taps).first; row < quads_of(rows.taps).end; ++row) {
      across_sum across[4] = {};
      GPUIMG_DETAIL_NO_UNROLL
      for (int column = quads_of(columns.taps).first; column < quads_of(columns.taps).end; ++column) {
        const auto weights = columns.template quad_weights<channel_t<P>>(column);
        GPUIMG_DETAIL_UNROLL
        for (int k = 0; k < 4; ++k) across[k].add_quad(to_quad(read(4 * column, 4 * row + k)), weights);
      }
      const auto middle = make_run<middle_pixel, 4>([&](int k) { return across[k].template finish<middle_pixel>(); });
      down.add_quad(to_quad(middle), rows.template quad_weights<Middle>(row));
    }
    return down.template finish<P>();
  }
};

}  // namespace gpuimg::detail
