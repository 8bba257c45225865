// An image's value between its pixels. `read(x, y)` gives any pixel as a run of one.
#pragma once

#include <gpuimg/sample/affine_map.cuh>
#include <gpuimg/sample/byte_dot.cuh>
#include <gpuimg/sample/filter.cuh>

namespace gpuimg::detail {

/// A filter reads from `radius - 1` pixels before a coordinate's floor to `radius` after it.
GPUIMG_HOST_DEVICE constexpr int radius_of(nearest_filter) { return 1; }
GPUIMG_HOST_DEVICE constexpr int radius_of(linear_filter) { return 1; }

template <class P, class Read>
GPUIMG_DETAIL_INLINE pixel_run<P, 1> interpolate(nearest_filter, Read read, fixed_point at) {
  return read(at.x.round(), at.y.round());
}

/// Two 8-bit pixels, each in whole words of its own, weighted by `weights`.
template <class P>
GPUIMG_DETAIL_INLINE channels<int, channel_count<P>> weigh_bytes(const pixel_run<P, 1>& left,
                                                                 const pixel_run<P, 1>& right, word weights) {
  constexpr int words = divide_up(channel_count<P>, 4);
  pixel_run<channels<word, words>, 2> pair;
  GPUIMG_DETAIL_UNROLL
  for (int w = 0; w < words; ++w) {
    pair.words[w] = unpack_run(left).words[w];
    pair.words[words + w] = unpack_run(right).words[w];
  }
  channels<int, channel_count<P>> sums{};
  add_weighted_bytes(pair, &weights, sums);
  return sums;
}

template <class P, class Read>
GPUIMG_DETAIL_INLINE pixel_run<P, 1> interpolate(linear_filter, Read read, fixed_point at) {
  const int x = at.x.floor();
  const int y = at.y.floor();
  const pixel_run<P, 1> corners[] = {read(x, y), read(x + 1, y), read(x, y + 1), read(x + 1, y + 1)};
  if constexpr (has_byte_channels<P>) {
    // Twelve bits a weight keep the error under an eighth of a level, and leave the result in the top byte.
    const word right = at.x.fraction() >> 20;
    const word lower = at.y.fraction() >> 20;
    const word weights = right * 0xffff + 4096;  // weight_pair(4096 - right, right)
    const auto top = weigh_bytes(corners[0], corners[1], weights);
    const auto bottom = weigh_bytes(corners[2], corners[3], weights);
    return top_bytes<P, 1>([&](int, int c) { return top[c] * (4096 - lower) + bottom[c] * lower + (1U << 23); });
  } else {
    using real = real_t<channel_t<P>>;
    // Where nothing is interpolated nothing is computed: flat stays flat, and an infinity does not spread.
    const auto mix = [](real a, real b, fixed coordinate) {
      const real share = multiply(real(coordinate.fraction()), real(0x1p-32));
      return share == 0 || a == b ? a : weigh(a, add(real(1), -share), b, share);
    };
    return as_run(make_pixel<P>([&](int c) {
      const auto value = [&](int corner) { return to_real<real>(detail::unpack(corners[corner][0])[c]); };
      return saturate<channel_t<P>>(mix(mix(value(0), value(1), at.x), mix(value(2), value(3), at.x), at.y));
    }));
  }
}

}  // namespace gpuimg::detail
