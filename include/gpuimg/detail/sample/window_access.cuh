// How a filter sees the pixels round a run: in registers, in shared memory, or through the chain itself.
//
// Each gives `at(dx, dy)`, counted from the run's first pixel, and `width` and `height`, which are 0 unless the
// compiler knows the window's sides.
#pragma once

#include <gpuimg/core/readable_image.cuh>
#include <gpuimg/memory/word_access.cuh>

namespace gpuimg::detail {

enum class window_work {
  unknown,  ///< A user's function or footprint.
  sums,
  curves,  ///< Sums, with a curve for each tap's weight.
  sorts,
};

/// What a step that is read `by_window` declares about its window.
struct window_traits {
  window_work work;
  extent largest;
  /// The sides, of 3, 5 and 7, whose squares get unrolled code. With none, the sides are always `largest`.
  int unrolled[3] = {};
  /// Room for a table, which the filter's `fill_table(table, thread, threads)` fills for a `tabled_window`.
  int table_bytes = 0;

  constexpr bool has_fixed_sides() const { return unrolled[0] == 0; }
  constexpr bool unrolls(int side) const { return unrolled[0] == side || unrolled[1] == side || unrolled[2] == side; }
};

template <class Image>
struct chain_window {
  using pixel_type = pixel_t<Image>;
  static constexpr int width = 0;
  static constexpr int height = 0;

  const Image& image;
  point centre;

  GPUIMG_DETAIL_INLINE pixel_type operator()(int dx, int dy) const { return image(centre.x + dx, centre.y + dy); }
};

template <class P, int Width, int Height>
struct staged_window {
  using pixel_type = P;
  static constexpr int width = Width;
  static constexpr int height = Height;

  const unsigned char* first;
  int pitch;

  GPUIMG_DETAIL_INLINE const unsigned char* centre() const { return first; }
  GPUIMG_DETAIL_INLINE P operator()(int dx, int dy) const {
    return from_bytes<P>(reinterpret_cast<const P*>(first + dy * pitch) + dx);
  }
};

template <class P, int Width, int Height>
struct tabled_window : staged_window<P, Width, Height> {
  const unsigned char* table;
};

/// The windows of a run of `N`, as whole words in registers.
template <class P, int Width, int Height, int N>
struct held_window {
  using pixel_type = P;
  static constexpr int width = Width;
  static constexpr int height = Height;
  static constexpr int run_bytes = N * sizeof(P);
  static constexpr int side_bytes = round_up<int>(Width / 2 * sizeof(P), 4);
  static constexpr int pitch = run_bytes + 2 * side_bytes;

  alignas(P) alignas(word) word rows[Height][pitch / 4];

  /// `first` is as aligned as the run's size allows.
  GPUIMG_DETAIL_INLINE held_window(const unsigned char* first, int staged_pitch) {
    GPUIMG_DETAIL_UNROLL
    for (int j = 0; j < Height; ++j) {
      const unsigned char* const row = first + (j - Height / 2) * staged_pitch;
      load_aligned<side_bytes, 4>(row - side_bytes, rows[j]);
      load_aligned<run_bytes, natural_width(run_bytes)>(row, rows[j] + side_bytes / 4);
      load_aligned<side_bytes, 4>(row + run_bytes, rows[j] + (side_bytes + run_bytes) / 4);
    }
  }

  GPUIMG_DETAIL_INLINE const unsigned char* centre() const {
    return reinterpret_cast<const unsigned char*>(rows) + Height / 2 * pitch + side_bytes;
  }
  GPUIMG_DETAIL_INLINE P operator()(int dx, int dy) const {
    return from_bytes<P>(centre() + dy * pitch + dx * int(sizeof(P)));
  }

  /// The word that holds channel `c` of a pixel, and the channel's first byte in it.
  GPUIMG_DETAIL_INLINE word word_of(int dx, int dy, int c) const { return rows[dy + Height / 2][offset_of(dx, c) / 4]; }
  GPUIMG_DETAIL_INLINE static int byte_of(int dx, int c) { return offset_of(dx, c) % 4; }

 private:
  GPUIMG_DETAIL_INLINE static int offset_of(int dx, int c) {
    return side_bytes + dx * int(sizeof(P)) + c * int(sizeof(channel_t<P>));
  }
};

/// Whether a window's channels can be picked from its words.
template <class At>
inline constexpr bool holds_channels = false;
template <array_of_channels P, int Width, int Height, int N>
inline constexpr bool holds_channels<held_window<P, Width, Height, N>> = true;

template <class At>
GPUIMG_DETAIL_INLINE extent sides_of(const At&, [[maybe_unused]] extent at_run_time) {
  if constexpr (At::width > 0) {
    return {At::width, At::height};
  } else {
    return at_run_time;
  }
}

/// A pixel's channels as `Real`s. A byte goes into the low bits of 2^23, which is then subtracted: on the GPU that is
/// several times as fast as a conversion.
template <class Real, class At>
GPUIMG_DETAIL_INLINE auto reals_at(const At& at, int dx, int dy) {
  using P = typename At::pixel_type;
  return make_pixel<channels<Real, channel_count<P>>>([&](int c) {
    if constexpr (packs_bytes && has_byte_channels<P> && std::is_same_v<Real, float>) {
      word bits = 0x4b000000;
      if constexpr (holds_channels<At>) {
        bits = permute_bytes(at.word_of(dx, dy, c), bits, byte_order(at.byte_of(dx, c), 5, 6, 7));
      } else {
        bits |= detail::unpack(at(dx, dy))[c];
      }
      return add(from_bytes<float>(&bits), -0x1p23F);
    } else {
      return to_real<Real>(detail::unpack(at(dx, dy))[c]);
    }
  });
}

}  // namespace gpuimg::detail
