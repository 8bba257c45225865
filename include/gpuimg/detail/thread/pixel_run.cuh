// Neighbouring pixels, held in registers as they lie in memory.
#pragma once

#include <gpuimg/core/pixel.cuh>
#include <gpuimg/detail/thread/intrinsics.cuh>

namespace gpuimg::detail {

/// `N` pixels packed into whole words; bytes past the last pixel hold anything. On the GPU every index must be
/// a constant once loops are unrolled. A run of one moves a pixel without taking it apart into channels.
template <class P, int N>
struct pixel_run {
  using pixel_type = P;
  static constexpr int pixel_bytes = sizeof(P);
  static constexpr int bytes = N * pixel_bytes;
  static constexpr int word_count = divide_up(bytes, 4);

  word words[word_count];

  GPUIMG_DETAIL_INLINE P operator[](int index) const {
    return from_bytes<P>(reinterpret_cast<const unsigned char*>(words) + index * pixel_bytes);
  }

  /// One channel of a pixel that is a plain array of them.
  template <class Plain = P>
  GPUIMG_DETAIL_INLINE channel_t<Plain> value(int index, int c) const {
    const auto* const pixel = reinterpret_cast<const unsigned char*>(words) + index * pixel_bytes;
    return from_bytes<channel_t<Plain>>(pixel + c * sizeof(channel_t<Plain>));
  }

  GPUIMG_DETAIL_INLINE word word_at_byte(int offset) const {
    if (offset % 4 == 0) return words[offset / 4];
    if constexpr (!packs_bytes)
      return shift_bytes(words[offset / 4], words[min_of(offset / 4 + 1, word_count - 1)], word(offset));
    return permute_bytes(words[offset / 4], words[min_of(offset / 4 + 1, word_count - 1)],
                         byte_order(0, 1, 2, 3) + offset % 4 * byte_order(1, 1, 1, 1));
  }

  GPUIMG_DETAIL_INLINE pixel_run<P, 1> at(int index) const {
    pixel_run<P, 1> one;
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < one.word_count; ++w) one.words[w] = word_at_byte(index * pixel_bytes + 4 * w);
    return one;
  }

  /// Pixel `2·pair + which` of up to three bytes, where `which` need not be a constant.
  GPUIMG_DETAIL_INLINE pixel_run<P, 1> of_pair(int pair, int which) const {
    const int first = 2 * pair * pixel_bytes;
    const word selector = byte_order(0, 1, 2, 0) + word(first % 4 + which * pixel_bytes) * byte_order(1, 1, 1, 0);
    return pixel_run<P, 1>{permute_bytes(words[first / 4], words[min_of(first / 4 + 1, word_count - 1)], selector)};
  }

  /// Sets pixel `index` and spoils those after it, so pixels are set in order.
  GPUIMG_DETAIL_INLINE void append(int index, const pixel_run<P, 1>& one) {
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < one.word_count; ++w) {
      const int offset = index * pixel_bytes + 4 * w;
      const int kept = offset % 4;
      word& first = words[offset / 4];
      const auto byte = [&](int at) { return at < kept ? at : 4 + at - kept; };
      first = kept == 0 ? one.words[w] : permute_bytes(first, one.words[w], byte_order(0, byte(1), byte(2), byte(3)));
      if (kept + min_of(pixel_bytes - 4 * w, 4) > 4) words[offset / 4 + 1] = one.words[w] >> (32 - 8 * kept);
    }
  }
};

/// The run whose pixel `i` is `make(i)`, which returns a `P` or a run of one.
template <class P, int N, class Make>
GPUIMG_DETAIL_INLINE pixel_run<P, N> make_run(Make make) {
  pixel_run<P, N> run{};
  GPUIMG_DETAIL_UNROLL
  for (int i = 0; i < N; ++i) {
    if constexpr (std::is_same_v<decltype(make(i)), pixel_run<P, 1>>) {
      run.append(i, make(i));
    } else {
      const P value = make(i);
      memcpy(reinterpret_cast<unsigned char*>(run.words) + i * sizeof(P), &value, sizeof(P));
    }
  }
  return run;
}

template <class P>
GPUIMG_DETAIL_INLINE pixel_run<P, 1> as_run(const P& value) {
  return make_run<P, 1>([&](int) { return value; });
}

template <int N, class P>
GPUIMG_DETAIL_INLINE pixel_run<P, N> repeated(const P& value) {
  return make_run<P, N>([&](int) { return as_run(value); });
}

/// Plain arrays of channels as pixels of `P`.
template <class P, int N>
GPUIMG_DETAIL_INLINE pixel_run<P, N> pack_run(const pixel_run<channels_of<P>, N>& run) {
  if constexpr (packs_itself<P>) {
    return make_run<P, N>([&](int i) { return pack<P>(run[i]); });
  } else {
    return from_bytes<pixel_run<P, N>>(&run);
  }
}

/// The run of 8-bit pixels whose channel `c` of pixel `i` is byte `Byte` of the word `make(i, c)`.
template <int Byte, class P, int N, class Make>
GPUIMG_DETAIL_INLINE pixel_run<P, N> bytes_from(Make make) {
  constexpr int count = channel_count<P>;
  pixel_run<channels_of<P>, N> run{};
  if constexpr (packs_bytes) {
    const auto two = [&](int byte) -> word {
      const word first = make(byte / count, byte % count);
      return permute_bytes(first, byte + 1 < run.bytes ? make((byte + 1) / count, (byte + 1) % count) : first,
                           byte_order(Byte, 4 + Byte, 0, 0));
    };
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < run.word_count; ++w) {
      const int left = run.bytes - 4 * w;
      run.words[w] = left <= 2   ? two(4 * w)
                     : left == 3 ? permute_bytes(two(4 * w), make(N - 1, count - 1), byte_order(0, 1, 4 + Byte, 0))
                                 : permute_bytes(two(4 * w), two(4 * w + 2), byte_order(0, 1, 4, 5));
    }
  } else {
    auto* const bytes = reinterpret_cast<std::uint8_t*>(run.words);
    for (int i = 0; i < N; ++i) {
      for (int c = 0; c < count; ++c) bytes[i * count + c] = std::uint8_t(make(i, c) >> 8 * Byte);
    }
  }
  return pack_run<P>(run);
}

/// The run of 8-bit pixels whose channel `c` of pixel `i` is a quarter of `make(i, c)`, which is below 1024.
template <class P, int N, class Make>
GPUIMG_DETAIL_INLINE pixel_run<P, N> quarters_of(Make make) {
  constexpr int count = channel_count<P>;
  if constexpr (packs_bytes) {
    // One shift serves both halves of a word.
    const auto two = [&](int byte) -> word {
      const auto value = [&](int at) -> word { return at < N * count ? make(at / count, at % count) : 0; };
      return (value(byte) + (value(byte + 1) << 16)) >> 2;
    };
    pixel_run<channels_of<P>, N> run;
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < run.word_count; ++w)
      run.words[w] =
          run.bytes == 4 * w + 1 ? two(4 * w) : permute_bytes(two(4 * w), two(4 * w + 2), byte_order(0, 2, 4, 6));
    return pack_run<P>(run);
  } else {
    return bytes_from<0, P, N>([&](int i, int c) { return make(i, c) >> 2; });
  }
}

/// The run whose channel `c` of pixel `i` is `make(i, c)`, saturated. For bytes that must be an `int`.
template <class P, int N, class Make>
GPUIMG_DETAIL_INLINE pixel_run<P, N> saturated_run(Make make) {
  if constexpr (has_byte_channels<P>) {
    constexpr int count = channel_count<P>;
    const auto byte = [&](int at) { return at < N * count ? make(at / count, at % count) : 0; };
    pixel_run<channels_of<P>, N> run;
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < run.word_count; ++w)
      run.words[w] = saturate_bytes(byte(4 * w), byte(4 * w + 1), byte(4 * w + 2), byte(4 * w + 3));
    return pack_run<P>(run);
  } else {
    return make_run<P, N>(
        [&](int i) { return make_pixel<P>([&](int c) { return saturate<channel_t<P>>(make(i, c)); }); });
  }
}

/// A run's pixels as plain arrays of channels, which costs nothing unless `P` packs itself.
template <class P, int N>
GPUIMG_DETAIL_INLINE pixel_run<channels_of<P>, N> unpack_run(const pixel_run<P, N>& run) {
  if constexpr (packs_itself<P>) {
    return make_run<channels_of<P>, N>([&](int i) { return detail::unpack(run[i]); });
  } else {
    return from_bytes<pixel_run<channels_of<P>, N>>(&run);
  }
}

/// Channel `c` of a run.
template <class P, int N>
GPUIMG_DETAIL_INLINE pixel_run<channel_t<P>, N> channel_of(const pixel_run<P, N>& run, int c) {
  if constexpr (std::is_same_v<P, channel_t<P>>) {
    return run;
  } else {
    return make_run<channel_t<P>, N>([&](int i) { return detail::unpack(run[i])[c]; });
  }
}

/// The run whose channel `c` is `planes[c]`.
template <class P, class Channel, int N, int Count>
GPUIMG_DETAIL_INLINE pixel_run<P, N> interleaved(const pixel_run<Channel, N> (&planes)[Count]) {
  if constexpr (std::is_same_v<P, Channel>) {
    return planes[0];
  } else {
    return make_run<P, N>([&](int i) { return make_pixel<P>([&](int c) { return planes[c][i]; }); });
  }
}

}  // namespace gpuimg::detail
