// The least and the largest value, and where they are.
#pragma once

#include <gpuimg/algorithms/reduce.cuh>

namespace gpuimg {

/// Of one channel. Where no value counts, both values are 0 and both places (-1, -1).
template <class Channel>
struct extremes {
  Channel min;
  Channel max;
  point min_at;
  point max_at;
};

namespace detail {

template <class Channel>
struct extremes_measure {
  using number = std::conditional_t<!std::is_integral_v<Channel>, real_t<Channel>,
                                    std::conditional_t<(sizeof(Channel) < 4), int, Channel>>;
  static constexpr word nowhere = ~0U;

  struct found {
    number value;
    word place;
  };
  struct running {
    found low;
    found high;
  };
  using partial = running;
  using result = extremes<Channel>;

  GPUIMG_DETAIL_INLINE static running start() {
    if constexpr (std::is_integral_v<number>) {
      return {{largest<number>, nowhere}, {smallest<number>, nowhere}};
    } else {
      return {{number(unbounded()), nowhere}, {number(-unbounded()), nowhere}};
    }
  }

  /// Places fall, so of equal values the first in row order wins.
  GPUIMG_DETAIL_INLINE static void add(running& state, Channel given, int place) {
    const auto value = to_real<number>(given);
    if (fast_math && is_missing(given)) return;
    state.low = pick(value <= state.low.value, found{value, word(place)}, state.low);
    state.high = pick(value >= state.high.value, found{value, word(place)}, state.high);
  }

  GPUIMG_DETAIL_INLINE static partial close(const running& state) { return state; }

  GPUIMG_DETAIL_INLINE static partial join(const partial& a, const partial& b) {
    const auto better = [](bool is_beyond, found first, found second) {
      return pick(is_beyond || (first.value == second.value && first.place < second.place), first, second);
    };
    return {better(a.low.value < b.low.value, a.low, b.low), better(a.high.value > b.high.value, a.high, b.high)};
  }

  GPUIMG_DETAIL_INLINE static result finish(const partial& total, int width) {
    if (total.low.place == nowhere) return {Channel(number(0)), Channel(number(0)), {-1, -1}, {-1, -1}};
    const auto at = [&](word place) { return point{int(place) % width, int(place) / width}; };
    return {Channel(total.low.value), Channel(total.high.value), at(total.low.place), at(total.high.place)};
  }
};

template <class Image>
using extremes_of = each_channel<extremes_measure, measured_of<Image>>;

}  // namespace detail

/// Each channel's `extremes`, as `cv::minMaxLoc`. Ties go to the first place in row order, and NaN does not count.
template <class Source>
status min_max(const Source& source, typename detail::extremes_of<Source>::result* results,
               detail::needed_workspace work) {
  return detail::tally_into(*work, source, detail::extremes_of<Source>{}, results);
}

template <class Source>
auto min_max(const Source& source, cudaStream_t stream = nullptr) {
  return detail::tally_and_wait(stream, source, detail::extremes_of<Source>{});
}

}  // namespace gpuimg
