// Sums, means, deviations and counts.
//
// Floats are summed as doubles, though those are slow on most chips: in `float` a sum of squares can overflow, and a
// small deviation from a large mean is lost.
#pragma once

#include <gpuimg/algorithms/reduce.cuh>

namespace gpuimg {

/// Of one channel. The deviation is that of the values themselves, with their count as the divisor. Where no value
/// counts, both are 0.
struct moments {
  double mean;
  double deviation;
};

namespace detail {

template <class Channel>
concept short_integer = std::is_integral_v<Channel> && sizeof(Channel) <= 2;

/// GPUs and CPUs make NaNs of different signs.
GPUIMG_DETAIL_INLINE double with_one_nan(double value) { return is_nan(value) ? not_a_number() : value; }

template <class Channel>
struct sum_measure {
  using result = std::conditional_t<std::is_integral_v<Channel> && sizeof(Channel) <= 4, std::int64_t, double>;
  using partial = result;
  using running = std::conditional_t<short_integer<Channel>, int, result>;  ///< A thread has at most 128 pixels.

  GPUIMG_DETAIL_INLINE static running start() { return 0; }
  GPUIMG_DETAIL_INLINE static void add(running& state, Channel value, int) {
    if (!is_missing(value)) state = plus{}(state, to_real<running>(value));
  }
  GPUIMG_DETAIL_INLINE static partial close(running state) { return state; }
  GPUIMG_DETAIL_INLINE static partial join(partial a, partial b) { return plus{}(a, b); }
  GPUIMG_DETAIL_INLINE static result finish(partial total, int) {
    if constexpr (std::is_same_v<result, double>) return with_one_nan(total);
    return total;
  }
};

template <class Channel>
struct nonzero_measure {
  using running = int;
  using partial = int;
  using result = int;

  GPUIMG_DETAIL_INLINE static int start() { return 0; }
  GPUIMG_DETAIL_INLINE static void add(int& count, Channel value, int) { count += int(is_set(value)); }
  GPUIMG_DETAIL_INLINE static int close(int count) { return count; }
  GPUIMG_DETAIL_INLINE static int join(int a, int b) { return a + b; }
  GPUIMG_DETAIL_INLINE static int finish(int count, int) { return count; }
};

/// The sums are of differences from a `pivot` among the values, so that they cancel little.
GPUIMG_DETAIL_INLINE moments moments_from(double count, double pivot, double sum, double squares) {
  const double offset = divide(sum, count);
  const double variance = divide(multiply_add(-offset, sum, squares), count);
  return {with_one_nan(add(pivot, offset)),
          with_one_nan(is_nan(variance) ? variance : square_root(max_of(variance, 0.0)))};
}

template <class Channel>
struct moments_measure {
  struct running {
    int count;
    double pivot;
    double sum;
    double squares;
  };
  using partial = running;
  using result = moments;

  GPUIMG_DETAIL_INLINE static running start() { return {}; }
  GPUIMG_DETAIL_INLINE static void add(running& state, Channel given, int) {
    if (is_missing(given)) return;
    const auto value = to_real<double>(given);
    if (state.count++ == 0) state.pivot = is_finite(value) ? value : 0;
    const double away = detail::add(value, -state.pivot);
    state.sum = detail::add(state.sum, away);
    state.squares = multiply_add(away, away, state.squares);
  }
  GPUIMG_DETAIL_INLINE static partial close(const running& state) { return state; }

  /// Moves `b` to the pivot of `a`.
  GPUIMG_DETAIL_INLINE static partial join(const partial& a, const partial& b) {
    if (a.count == 0 || b.count == 0) return pick(b.count == 0, a, b);
    const double shift = detail::add(b.pivot, -a.pivot);
    const double sum = multiply_add(shift, double(b.count), b.sum);
    const double squares = multiply_add(shift, detail::add(sum, b.sum), b.squares);
    return {a.count + b.count, a.pivot, detail::add(a.sum, sum), detail::add(a.squares, squares)};
  }

  GPUIMG_DETAIL_INLINE static moments finish(const partial& total, int) {
    return total.count == 0 ? moments{} : moments_from(total.count, total.pivot, total.sum, total.squares);
  }
};

/// The sums of these are exact.
template <short_integer Channel>
struct moments_measure<Channel> {
  struct running {
    int count;
    int sum;
    std::conditional_t<sizeof(Channel) == 1, word, std::uint64_t> squares;
  };
  struct partial {
    int count;
    std::int64_t sum;
    std::uint64_t squares;
  };
  using result = moments;

  GPUIMG_DETAIL_INLINE static running start() { return {}; }
  GPUIMG_DETAIL_INLINE static void add(running& state, Channel value, int) {
    state = {state.count + 1, state.sum + value, state.squares + word(value) * word(value)};
  }
  GPUIMG_DETAIL_INLINE static partial close(const running& state) { return {state.count, state.sum, state.squares}; }
  GPUIMG_DETAIL_INLINE static partial join(const partial& a, const partial& b) {
    return {a.count + b.count, a.sum + b.sum, a.squares + b.squares};
  }

  GPUIMG_DETAIL_INLINE static moments finish(const partial& total, int) {
    if (total.count == 0) return {};
    const auto pivot = std::int64_t(std::rint(divide(double(total.sum), double(total.count))));
    const std::int64_t sum = total.sum - pivot * total.count;
    const std::uint64_t squares = total.squares - std::uint64_t(pivot) * std::uint64_t(total.sum + sum);
    return moments_from(total.count, double(pivot), double(sum), double(squares));
  }
};

template <class Image>
using sums_of = each_channel<sum_measure, measured_of<Image>>;
template <class Image>
using moments_of = each_channel<moments_measure, measured_of<Image>>;
template <class Image>
using nonzeros_of = each_channel<nonzero_measure, measured_of<Image>>;

}  // namespace detail

/// Each channel's sum: an exact `std::int64_t` for integers of up to 32 bits, and else a `double`. NaN does not count.
template <class Source>
status sum(const Source& source, typename detail::sums_of<Source>::result* results, detail::needed_workspace work) {
  return detail::tally_into(*work, source, detail::sums_of<Source>{}, results);
}

template <class Source>
auto sum(const Source& source, cudaStream_t stream = nullptr) {
  return detail::tally_and_wait(stream, source, detail::sums_of<Source>{});
}

/// Each channel's `moments`, as `cv::meanStdDev`. NaN does not count.
template <class Source>
status mean_deviation(const Source& source, typename detail::moments_of<Source>::result* results,
                      detail::needed_workspace work) {
  return detail::tally_into(*work, source, detail::moments_of<Source>{}, results);
}

template <class Source>
auto mean_deviation(const Source& source, cudaStream_t stream = nullptr) {
  return detail::tally_and_wait(stream, source, detail::moments_of<Source>{});
}

/// How many values of each channel are not zero, as an `int`. NaN is not zero.
template <class Source>
status count_nonzero(const Source& source, typename detail::nonzeros_of<Source>::result* results,
                     detail::needed_workspace work) {
  return detail::tally_into(*work, source, detail::nonzeros_of<Source>{}, results);
}

template <class Source>
auto count_nonzero(const Source& source, cudaStream_t stream = nullptr) {
  return detail::tally_and_wait(stream, source, detail::nonzeros_of<Source>{});
}

}  // namespace gpuimg
