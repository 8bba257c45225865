// The outline of a mask.
#pragma once

#include <gpuimg/ops/convert.cuh>

namespace gpuimg {

/// Which pixels touch: those that share a side, or those that share a corner too.
enum class neighbours { four = 4, eight = 8 };

namespace detail {

/// Whether a mask's pixel is not zero, as NaN is not.
template <class P>
GPUIMG_DETAIL_INLINE bool is_set(const P& value) {
  if constexpr (std::is_integral_v<P>) {
    return value != 0;
  } else {
    static_assert(channel_count<P> == 1, "gpuimg: a mask has one channel");
    return to_real<real_t<channel_t<P>>>(detail::unpack(value)[0]) != 0;
  }
}

/// A product with this adds four copies of a number, each 7 bits further up. That turns the top bits of four bytes into
/// four neighbouring bits, or four neighbouring bits into the low bits of four bytes.
inline constexpr word bit_spreader = 1 | 1 << 7 | 1 << 14 | 1 << 21;

/// Bit `i` says whether pixel (x + i, y) lies in `mask` and is set.
template <int N, class Mask>
GPUIMG_DETAIL_INLINE word set_bits(const Mask& mask, int x, int y) {
  if (unsigned(y) >= unsigned(mask.size().height)) return 0;
  const auto run = read_run<N>(mask, x, y);
  word bits = 0;
  if constexpr (one_of<pixel_t<Mask>, std::uint8_t, bool>) {
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < run.word_count; ++w) {
      // Adding 0x7f carries into a byte's top bit unless its other seven are zero.
      const word top_bits = (((run.words[w] & 0x7f7f7f7f) + 0x7f7f7f7f) | run.words[w]) & 0x80808080;
      bits |= top_bits * bit_spreader >> 28 << 4 * w;
    }
  } else {
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < N; ++i) bits |= word(is_set(run[i])) << i;
  }
  return bits & ~0U << clamp(-x, 0, N) & ~(~0U << clamp(mask.size().width - x, 0, N));
}

template <readable_image Mask>
struct outlined {
  static constexpr step_traits traits{.makes_runs = true, .knows_reach = true, .names = {"mask"}};

  Mask source;
  neighbours touching;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_OUTLINE std::uint8_t operator()(int x, int y) const { return run<1>(x, y)[0]; }

  // One bit a pixel, so that a shift moves a whole run sideways.
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<std::uint8_t, N> run(int x, int y) const {
    const word middle = set_bits<N + 2>(source, x - 1, y);
    const word upright = set_bits<N + 2>(source, x - 1, y - 1) & set_bits<N + 2>(source, x - 1, y + 1);
    const word sides = touching == neighbours::eight ? middle & upright : middle;
    const word outline = (middle & ~(upright & sides << 1 & sides >> 1)) >> 1;
    pixel_run<std::uint8_t, N> result;
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < result.word_count; ++w)
      result.words[w] = ((outline >> 4 * w & 15) * bit_spreader & 0x01010101) * 255;
    return result;
  }

  GPUIMG_HOST_DEVICE static rect reach(rect area) { return with_halo(area, {3, 3}); }

  template <class Other>
  outlined<Other> with_inputs(const Other& other) const {
    return {other, touching};
  }

  status check() const {
    if (touching == neighbours::four || touching == neighbours::eight) return {};
    return failure(status_code::bad_value, "boundary neighbours is %d; it must be 4 or 8", int(touching));
  }
};

}  // namespace detail

namespace views {

/// An 8-bit image that is 255 where a pixel of the mask is not zero and touches one that is, and else 0. What lies
/// outside the mask counts as zero.
inline auto boundary(neighbours touching = neighbours::eight) {
  return detail::adaptor{[=]<class Mask>(Mask mask) { return detail::outlined<Mask>{mask, touching}; }};
}

}  // namespace views

/// Writes the outline of `mask`, converted to the pixel type of `destination`. In place it needs a workspace.
template <class Mask, class Destination, detail::stream_like Stream = cudaStream_t>
status boundary(const Mask& mask, Destination&& destination, neighbours touching = neighbours::eight,
                Stream&& stream = nullptr) {
  return gpuimg::convert(mask | views::boundary(touching), destination, stream);
}

}  // namespace gpuimg
