// What every wide filter is made of: one whose number of taps is known only at run time.
//
// Each of its two axes gives
//   tap_range(index)       the source pixels that one destination index reads; neither end falls as it rises;
//   weight(index, source)  the weight of one of them;
//   normalised             whether those add up to 1, or must be divided by their sum taken in order;
//   span(count)            at most how many source pixels `count` destination indices in a row read;
//   table                  a `weight_table`, which may be empty.
#pragma once

#include <gpuimg/detail/sample/quad_dot.cuh>

namespace gpuimg::detail {

/// The quads that hold `pixels`.
GPUIMG_DETAIL_INLINE interval quads_of(interval pixels) { return {pixels.first >> 2, (pixels.end + 3) >> 2}; }

/// An axis's normalised weights in memory, so that its tiles need not each work them out in `double`. Row `index` holds
/// them from the first tap on.
struct weight_table {
  const double* weights = nullptr;
  int pitch = 0;  ///< In weights.

  GPUIMG_HOST_DEVICE explicit operator bool() const { return weights != nullptr; }
};

/// Whether `weight_or_zero` needs no dividing.
template <class Axis>
GPUIMG_DETAIL_INLINE bool is_normalised(const Axis& axis) {
  return Axis::normalised || axis.table;
}

template <class Axis>
GPUIMG_DETAIL_INLINE double weight_or_zero(const Axis& axis, int index, interval taps, int source) {
  if (source < taps.first || source >= taps.end) return 0;
  if (axis.table) return axis.table.weights[std::int64_t{index} * axis.table.pitch + (source - taps.first)];
  return axis.weight(index, source);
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
  weight_total total = is_normalised(axis) ? weight_total{} : weight_total::of(sum());

  GPUIMG_DETAIL_INLINE double sum() const {
    double so_far = 0;
    GPUIMG_DETAIL_NO_UNROLL
    for (int source = taps.first; source < taps.end; ++source) so_far = add(so_far, axis.weight(index, source));
    return so_far;
  }

  GPUIMG_DETAIL_INLINE double weight(int source) const {
    const double raw = weight_or_zero(axis, index, taps, source);
    return is_normalised(axis) ? raw : total.share_of(raw);
  }

  template <class Value>
  GPUIMG_DETAIL_INLINE auto quad_weights(int quad_index) const {
    typename quad_sum<Value>::weights four{};
    GPUIMG_DETAIL_UNROLL
    for (int k = 0; k < 4; ++k) quad_sum<Value>::set_weight(four, k, weight(4 * quad_index + k));
    return as_run(four);
  }
};

/// One channel's sum where a filter goes down first: tap by tap, in order.
template <class Channel>
struct tap_sum {
  using number = real_t<Channel>;
  number part;
  quad_sum<Channel> earlier;

  GPUIMG_DETAIL_INLINE static number weight_of(double exact) { return quad_sum<Channel>::quantise(exact); }
  /// For a weight that is not zero.
  GPUIMG_DETAIL_INLINE static number with_tap(number sum, number value, number weight) {
    return multiply_add(value, weight, sum);
  }

  GPUIMG_DETAIL_INLINE void add(number value, number weight) { part = add_weighted<Channel>(part, value, weight); }

  /// A long sum calls this after every fourth tap, which keeps its rounding errors from growing.
  GPUIMG_DETAIL_INLINE void end_quad() {
    earlier.add_part(part);
    part = 0;
  }

  GPUIMG_DETAIL_INLINE number total(bool is_long) const { return is_long ? earlier.total() : part; }
};

/// Bytes are summed exactly, and rounded to a byte after each axis.
template <>
struct tap_sum<std::uint8_t> {
  using number = int;
  int part;

  GPUIMG_DETAIL_INLINE static int weight_of(double exact) { return quad_sum<std::uint8_t>::quantise(exact); }
  GPUIMG_DETAIL_INLINE static int with_tap(int sum, int value, int weight) { return sum + value * weight; }
  GPUIMG_DETAIL_INLINE void add(int value, int weight) { part = with_tap(part, value, weight); }
  GPUIMG_DETAIL_INLINE static void end_quad() {}
  GPUIMG_DETAIL_INLINE int total(bool) const { return clamp((part + (1 << 21)) >> 22, 0, 255); }
};

/// Bytes are filtered across to values of `Middle`, and those down, unless Pillow goes down first. All other channels
/// go down first, which reads whole rows and leaves few to filter across.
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
  bool pillow_goes_down = false;

  static constexpr bool may_go_across_first = has_byte_channels<P>;
  static constexpr bool may_go_down_first = !may_go_across_first || std::is_same_v<Middle, std::uint8_t>;

  GPUIMG_HOST_DEVICE bool goes_down_first() const {
    return !may_go_across_first || (may_go_down_first && pillow_goes_down);
  }

  /// Of a resampler between the same sizes.
  template <class Other>
  GPUIMG_HOST_DEVICE void take_tables(const Other& other) {
    if constexpr (std::is_same_v<decltype(other.horizontal), Axis>) {
      horizontal.table = other.horizontal.table;
      vertical.table = other.vertical.table;
    }
  }

  /// Whether a `tap_sum` has so many taps that it must end its quads.
  GPUIMG_HOST_DEVICE bool is_long() const { return max_of(horizontal.span(1), vertical.span(1)) > 128; }

  /// One pixel, with nothing shared between pixels. `read(x, y)` gives the run of four there.
  template <class Read>
  GPUIMG_DETAIL_INLINE P pixel(Read read, int x, int y) const {
    const wide_window<Axis> columns{horizontal, x};
    const wide_window<Axis> rows{vertical, y};
    if constexpr (!may_go_across_first) {
      return down_first(read, columns, rows);
    } else {
      if constexpr (may_go_down_first) {
        if (pillow_goes_down) return down_first(read, columns, rows);
      }
      return across_first(read, columns, rows);
    }
  }

  template <class Read>
  GPUIMG_DETAIL_INLINE P down_first(Read read, const wide_window<Axis>& columns, const wide_window<Axis>& rows) const {
    using sum = tap_sum<channel_t<P>>;
    const bool has_parts = is_long();
    sum across[count] = {};
    GPUIMG_DETAIL_NO_UNROLL
    for (int left = columns.taps.first & -4; left < columns.taps.end; left += 4) {
      sum down[4 * count] = {};
      GPUIMG_DETAIL_NO_UNROLL
      for (int row = rows.taps.first; row < rows.taps.end; ++row) {
        const auto weight = sum::weight_of(rows.weight(row));
        const auto values = unpack_run(read(left, row));
        const bool ends_quad = has_parts && ((row - rows.taps.first) % 4 == 3 || row + 1 == rows.taps.end);
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < 4 * count; ++n) {
          down[n].add(to_real<typename sum::number>(values.value(n / count, n % count)), weight);
          if (ends_quad) down[n].end_quad();
        }
      }
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < 4; ++k) {
        const auto weight = sum::weight_of(columns.weight(left + k));
        GPUIMG_DETAIL_UNROLL
        for (int c = 0; c < count; ++c) {
          across[c].add(down[k * count + c].total(has_parts), weight);
          if (has_parts && k == 3) across[c].end_quad();
        }
      }
    }
    return make_pixel<P>([&](int c) { return saturate<channel_t<P>>(across[c].total(has_parts)); });
  }

  template <class Read>
  GPUIMG_DETAIL_INLINE P across_first(Read read, const wide_window<Axis>& columns,
                                      const wide_window<Axis>& rows) const {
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
