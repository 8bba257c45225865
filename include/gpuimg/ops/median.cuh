// The median filter.
#pragma once

#include <gpuimg/core/no_data.cuh>
#include <gpuimg/detail/sample/sorting_network.cuh>
#include <gpuimg/detail/step/filtered.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {

namespace detail {

template <class P, bool HasGaps>
struct median_filter {
  using output = P;
  using channel = channel_t<P>;
  using order = ordering<channel>;
  using key = typename order::key;
  using of_one_channel = median_filter<channel, HasGaps>;
  static constexpr bool has_gaps = HasGaps;
  static constexpr int longest = has_byte_channels<P> && channel_count<P> <= 4 ? 63 : 15;
  static constexpr window_traits window{window_work::sorts, {longest, longest}, {3, 5, 7}};

  extent sides;
  double given_gap = 0;
  channel gap = saturate<channel>(given_gap);
  word one = 1;  ///< See `medians_of_nine`.

  GPUIMG_DETAIL_INLINE channel none() const { return gap; }
  GPUIMG_DETAIL_INLINE bool counts([[maybe_unused]] channel value) const {
    if constexpr (!HasGaps) {
      return true;
    } else if constexpr (std::is_integral_v<channel>) {
      return value != gap;
    } else {
      const auto real = to_real<real_t<channel>>(value);
      return !is_nan(real) && real != to_real<real_t<channel>>(gap);
    }
  }

  /// Gaps sort last.
  GPUIMG_DETAIL_INLINE key key_of(channel value) const { return counts(value) ? order::key_of(value) : order::largest; }

  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> apply(const At& at) const {
    constexpr int count = channel_count<P>;
    if constexpr (At::width == 0) {
      return as_run(make_pixel<P>([&](int c) { return bisect(at, c); }));
    } else if constexpr (!HasGaps && holds_channels<At> && among<channel, std::uint8_t, std::uint16_t> && N % 2 == 0 &&
                         N * sizeof(P) % 8 == 0) {
      return apply_in_pairs<N>(at);
    } else {
      channels<key, N> middles[count];
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < count; ++c)
        middles[c] = network<At::width, N>([&](int dx, int dy) { return key_of(detail::unpack(at(dx, dy))[c]); },
                                           [&](int dx, int dy) { return counts(detail::unpack(at(dx, dy))[c]); });
      return make_run<P, N>(
          [&](int i) { return make_pixel<P>([&](int c) { return order::value_of(middles[c][i]); }); });
    }
  }

  status check() const {
    if (sides.width < 1 || sides.width > longest || sides.width % 2 == 0)
      return failure(status_code::bad_size, "median_blur side is %d; for these pixels it must be odd, from 1 to %d",
                     sides.width, longest);
    return check_gap<channel>("median_blur", given_gap);
  }

 private:
  /// A register holds pixels `i` and `i + N / 2`, so a step sideways is just the next register. A byte fills its half
  /// twice, which orders as the byte does and needs no mask.
  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> apply_in_pairs(const At& at) const {
    constexpr int half = N / 2;
    constexpr int last = sizeof(channel) - 1;
    channels<key_pair, half> middles[channel_count<P>];
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < channel_count<P>; ++c) {
      const auto pair_at = [&](int dx, int dy) {
        const int low = at.byte_of(dx, c);
        const int high = 4 + at.byte_of(dx + half, c);
        return key_pair{permute_bytes(at.word_of(dx, dy, c), at.word_of(dx + half, dy, c),
                                      byte_order(low, low + last, high, high + last))};
      };
      if constexpr (At::width == 3) {
        middles[c] = medians_of_nine<half>(pair_at, one);
      } else {
        middles[c] = network<At::width, half>(pair_at, [](int, int) { return true; });
      }
    }
    const auto pair = [&](int index) { return word(middles[index % channel_count<P>][index / channel_count<P>]); };
    constexpr int words = half * sizeof(P) / 4;  // Of each half of the run.
    pixel_run<P, N> run;
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < words; ++w) {
      // Each has half a word of both halves.
      word front = pair(2 * w);
      word back = pair(2 * w + 1);
      if constexpr (has_byte_channels<P>) {
        front = permute_bytes(pair(4 * w), pair(4 * w + 1), byte_order(0, 4, 2, 6));
        back = permute_bytes(pair(4 * w + 2), pair(4 * w + 3), byte_order(0, 4, 2, 6));
      }
      run.words[w] = permute_bytes(front, back, byte_order(0, 1, 4, 5));
      run.words[words + w] = permute_bytes(front, back, byte_order(2, 3, 6, 7));
    }
    return run;
  }

  /// The medians of `N` neighbouring windows. Each column is sorted once. Two neighbours share all columns but one,
  /// and so share the merging of those, as in Adams's separable sorting networks.
  template <int Side, int N, class KeyAt, class CountsAt>
  GPUIMG_DETAIL_INLINE auto network(KeyAt key_at, [[maybe_unused]] CountsAt counts_at) const {
    using own_key = decltype(key_at(0, 0));
    channels<own_key, Side> columns[N + Side - 1];
    GPUIMG_DETAIL_UNROLL
    for (int x = 0; x < N + Side - 1; ++x) {
      GPUIMG_DETAIL_UNROLL
      for (int y = 0; y < Side; ++y) columns[x][y] = key_at(x - Side / 2, y - Side / 2);
      columns[x] = sorted(columns[x]);
    }
    channels<own_key, N> middles;
    GPUIMG_DETAIL_UNROLL
    for (int first = 0; first < N; first += 2) {
      const auto common = merged_columns<Side - 1>(columns + first + 1);
      GPUIMG_DETAIL_UNROLL
      for (int i = first; i < min_of(first + 2, N); ++i) {
        const auto& own = columns[i == first ? i : i + Side - 1];
        if constexpr (HasGaps) {
          middles[i] = middle_of_some<Side>(merged(common, own), [&](int dx, int dy) { return counts_at(i + dx, dy); });
        } else {
          middles[i] = key_at_rank<Side * Side / 2>(common, own);
        }
      }
    }
    return middles;
  }

  template <int Count, class Column>
  GPUIMG_DETAIL_INLINE static auto merged_columns(const Column* columns) {
    if constexpr (Count == 2) {
      return merged(columns[0], columns[1]);
    } else {
      return merged(merged_columns<Count - 2>(columns), merged_columns<2>(columns + Count - 2));
    }
  }

  template <int Side, class Keys, class CountsAt>
  GPUIMG_DETAIL_INLINE key middle_of_some(const Keys& rising, CountsAt counts_at) const {
    int total = 0;
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < Side * Side; ++i) total += int(counts_at(i / Side - Side / 2, i % Side - Side / 2));
    key middle = order::key_of(gap);
    GPUIMG_DETAIL_UNROLL
    for (int rank = 0; rank <= Side * Side / 2; ++rank) middle = pick(total > 2 * rank, rising[rank], middle);
    return middle;
  }

  /// For any side: finds the median's key a bit at a time, by counting the keys below each guess.
  template <class At>
  GPUIMG_DETAIL_INLINE channel bisect(const At& at, int c) const {
    const auto how_many = [&, radius = sides.width / 2](auto holds) {
      int count = 0;
      GPUIMG_DETAIL_NO_UNROLL
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) count += int(holds(detail::unpack(at(dx, dy))[c]));
      }
      return count;
    };
    const int total = HasGaps ? how_many([&](channel value) { return counts(value); }) : sides.width * sides.width;
    key found = 0;
    GPUIMG_DETAIL_NO_UNROLL
    for (key bit = order::sign; bit != 0; bit /= 2) {
      if (how_many([&](channel value) { return key_of(value) < found + bit; }) <= (total - 1) / 2) found += bit;
    }
    return total > 0 ? order::value_of(found) : gap;
  }
};

template <bool HasGaps>
auto median_of(int side, double gap) {
  return adaptor{[=]<class Source>(Source source) {
    return filtered{with_border(source, border::replicate), median_filter<pixel_t<Source>, HasGaps>{{side, side}, gap}};
  }};
}

}  // namespace detail

namespace views {

/// Each channel's median over a square, as `cv::medianBlur`: the edge repeats. NaN counts as the largest value. Refuses
/// a side that is even, or past 63 for up to four 8-bit channels and past 15 for other pixels.
inline auto median_blur(int side) { return detail::median_of<false>(side, 0); }

/// The same of the values that are neither `gap` nor NaN; of an even count, the lower middle one. That fills a gap,
/// unless the whole square is one. Refuses a `gap` that integer channels cannot hold.
inline auto median_blur(int side, no_data gap) { return detail::median_of<true>(side, gap.value); }

}  // namespace views

/// These two write what their views give. In place they need a workspace.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status median_blur(const Source& source, Destination&& destination, int side, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::median_blur(side), destination, stream);
}

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status median_blur(const Source& source, Destination&& destination, int side, no_data gap, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::median_blur(side, gap), destination, stream);
}

}  // namespace gpuimg
