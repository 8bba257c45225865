// Sorting a few keys in registers, by Batcher's odd-even merge. The compiler drops each comparison that no result
// needs.
#pragma once

#include <gpuimg/core/pixel.cuh>
#include <gpuimg/detail/thread/intrinsics.cuh>

namespace gpuimg::detail {

/// Two 16-bit keys, which one instruction compares with two others.
enum class key_pair : word {};

template <bool Larger, class Key>
GPUIMG_DETAIL_INLINE Key extreme_key(Key a, Key b) {
  if constexpr (std::is_same_v<Key, key_pair>) {
    return key_pair{extreme_halves<Larger>(word(a), word(b))};
  } else {
    return Larger ? max_of(a, b) : min_of(a, b);
  }
}

/// `Count` keys, from `First` on, each `Stride` after the one before.
template <int First, int Count, int Stride = 1, class Key, int N>
GPUIMG_DETAIL_INLINE channels<Key, Count> keys_from(const channels<Key, N>& keys) {
  channels<Key, Count> some;
  GPUIMG_DETAIL_UNROLL
  for (int i = 0; i < Count; ++i) some[i] = keys[First + i * Stride];
  return some;
}

/// Two rising lists as one.
template <class Key, int A, int B>
GPUIMG_DETAIL_INLINE channels<Key, A + B> merged(const channels<Key, A>& a, const channels<Key, B>& b) {
  if constexpr (A < B) {
    return merged(b, a);
  } else if constexpr (A == 1) {
    return {extreme_key<false>(a[0], b[0]), extreme_key<true>(a[0], b[0])};
  } else {
    constexpr int odd_count = A / 2 + B / 2;
    constexpr int even_count = A + B - odd_count;
    const auto even = merged(keys_from<0, A - A / 2, 2>(a), keys_from<0, B - B / 2, 2>(b));
    channels<Key, odd_count> odd;
    if constexpr (B == 1) {
      odd = keys_from<1, A / 2, 2>(a);
    } else {
      odd = merged(keys_from<1, A / 2, 2>(a), keys_from<1, B / 2, 2>(b));
    }
    channels<Key, A + B> all;
    all[0] = even[0];
    all[A + B - 1] = even_count == odd_count ? odd[odd_count - 1] : even[even_count - 1];
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < min_of(odd_count, even_count - 1); ++i) {
      all[2 * i + 1] = extreme_key<false>(odd[i], even[i + 1]);
      all[2 * i + 2] = extreme_key<true>(odd[i], even[i + 1]);
    }
    return all;
  }
}

template <class Key, int N>
GPUIMG_DETAIL_INLINE channels<Key, N> sorted(const channels<Key, N>& keys) {
  if constexpr (N == 1) {
    return keys;
  } else {
    return merged(sorted(keys_from<0, N / 2>(keys)), sorted(keys_from<N / 2, N - N / 2>(keys)));
  }
}

/// The key at `Rank` of two rising lists together, where `B <= Rank < A`. Some `j` of the lowest `Rank + 1` come from
/// `b`, and any other `j` would give a larger key.
template <int Rank, class Key, int A, int B>
GPUIMG_DETAIL_INLINE Key key_at_rank(const channels<Key, A>& a, const channels<Key, B>& b) {
  Key least = a[Rank];
  GPUIMG_DETAIL_UNROLL
  for (int j = 1; j <= B; ++j) least = extreme_key<false>(least, extreme_key<true>(a[Rank - j], b[j - 1]));
  return least;
}

/// The medians of `N` neighbouring 3×3 windows, with the three-way minimum and maximum that sm_90 has. Of sorted
/// columns, it is the middle of the largest low, the middle middle and the least high.
///
/// The middle of three is their sum less the other two. Those additions go to the multiplier, which would else be idle
/// while the comparisons fill the integer unit. For that the compiler must not know that `one` is 1.
template <int N, class KeyAt>
GPUIMG_DETAIL_INLINE channels<key_pair, N> medians_of_nine(KeyAt key_at, word one) {
  const auto in_order = [&](key_pair a, key_pair b, key_pair c) {
    const key_pair low = extreme_key<false>(extreme_key<false>(a, b), c);
    const key_pair high = extreme_key<true>(extreme_key<true>(a, b), c);
    const word sum = word(a) * one + (word(b) * one + word(c));
    return channels<key_pair, 3>{low, key_pair{word(low) * -one + (word(high) * -one + sum)}, high};
  };
  channels<key_pair, 3> columns[N + 2];
  GPUIMG_DETAIL_UNROLL
  for (int x = 0; x < N + 2; ++x) columns[x] = in_order(key_at(x - 1, -1), key_at(x - 1, 0), key_at(x - 1, 1));
  channels<key_pair, N> middles;
  GPUIMG_DETAIL_UNROLL
  for (int x = 0; x < N; ++x) {
    const auto across = [&](int rank) {
      return in_order(columns[x][rank], columns[x + 1][rank], columns[x + 2][rank]);
    };
    middles[x] = in_order(across(0)[2], across(1)[1], across(2)[0])[1];
  }
  return middles;
}

/// Channel values as unsigned keys of the same width and order. NaN is the largest.
template <class Channel>
struct ordering {
  static constexpr int bits = 8 * sizeof(Channel);
  using key = std::conditional_t<bits <= 32, word, std::uint64_t>;
  static constexpr key sign = key{1} << (bits - 1);
  static constexpr key largest = sign - 1 + sign;

  GPUIMG_DETAIL_INLINE static key key_of(Channel value) {
    key own = 0;
    memcpy(&own, &value, sizeof value);
    if constexpr (std::is_integral_v<Channel>) {
      return std::is_signed_v<Channel> ? own ^ sign : own;
    } else {
      return is_missing(value) ? largest : own ^ (own >= sign ? largest : sign);
    }
  }

  GPUIMG_DETAIL_INLINE static Channel value_of(key own) {
    if constexpr (std::is_integral_v<Channel>) {
      return Channel(std::is_signed_v<Channel> ? own ^ sign : own);
    } else {
      own ^= own >= sign ? sign : largest;
      return from_bytes<Channel>(&own);
    }
  }
};

}  // namespace gpuimg::detail
