// An image's value between its pixels. `read(i, j)` gives a pixel as a run of one, counted from `first_tap`.
#pragma once

#include <gpuimg/detail/sample/affine_map.cuh>
#include <gpuimg/detail/sample/byte_dot.cuh>
#include <gpuimg/detail/sample/resize_cubic.cuh>

namespace gpuimg::detail {

/// The side of the square of pixels that a filter reads.
template <class Filter>
inline constexpr int taps_of = std::is_same_v<Filter, nearest_filter>  ? 1
                               : std::is_same_v<Filter, linear_filter> ? 2
                               : std::is_same_v<Filter, cubic_filter>  ? 4
                                                                       : 0;

/// Refuses any other filter. The stand-in that it then returns keeps the compiler from saying more.
template <class Filter>
GPUIMG_HOST_DEVICE auto interpolating([[maybe_unused]] Filter filter) {
  static_assert(taps_of<Filter> > 0,
                "gpuimg: warps and sample take filter::nearest, filter::linear or filter::cubic. To shrink smoothly, "
                "put views::resize(size, filter::area) first");
  if constexpr (taps_of<Filter> > 0) {
    return filter;
  } else {
    return nearest_filter{};
  }
}

/// The top left of that square.
template <int Taps>
GPUIMG_DETAIL_INLINE point first_tap(fixed_point at) {
  if constexpr (Taps == 1) {
    return {at.x.round(), at.y.round()};
  } else {
    return {at.x.floor() + 1 - Taps / 2, at.y.floor() + 1 - Taps / 2};
  }
}

template <class P, class Read>
GPUIMG_DETAIL_INLINE pixel_run<P, 1> interpolate(nearest_filter, Read read, fixed_point) {
  return read(0, 0);
}

/// It may also say no for values so large that their sum overflows.
template <class Real, int Count>
GPUIMG_DETAIL_INLINE bool are_finite(const channels<Real, Count>& values) {
  Real sum = values[0];
  GPUIMG_DETAIL_UNROLL
  for (int c = 1; c < Count; ++c) sum = add(sum, values[c]);
  return is_finite(sum);
}

/// Each channel of four `corners`, through `mix(a, b, the share of b)` across and then down.
template <class P, class Mix>
GPUIMG_DETAIL_INLINE auto mix_corners(const pixel_run<P, 1> (&corners)[4], fixed_point at, Mix mix) {
  using real = real_t<channel_t<P>>;
  const real right = multiply(real(at.x.fraction()), real(0x1p-32));
  const real lower = multiply(real(at.y.fraction()), real(0x1p-32));
  return make_pixel<channels<real, channel_count<P>>>([&](int c) {
    const auto value = [&](int corner) { return to_real<real>(detail::unpack(corners[corner][0])[c]); };
    return mix(mix(value(0), value(1), right), mix(value(2), value(3), right), lower);
  });
}

/// Two 8-bit pixels, each in whole words of its own, weighted by `weights` and added to `sums`.
template <class P>
GPUIMG_DETAIL_INLINE channels<int, channel_count<P>> weigh_bytes(const pixel_run<P, 1>& left,
                                                                 const pixel_run<P, 1>& right, word weights,
                                                                 channels<int, channel_count<P>> sums = {}) {
  constexpr int words = divide_up(channel_count<P>, 4);
  pixel_run<channels<word, words>, 2> pair;
  GPUIMG_DETAIL_UNROLL
  for (int w = 0; w < words; ++w) {
    pair.words[w] = unpack_run(left).words[w];
    pair.words[words + w] = unpack_run(right).words[w];
  }
  add_weighted_bytes(pair, &weights, sums);
  return sums;
}

template <class P, class Read>
GPUIMG_DETAIL_INLINE pixel_run<P, 1> interpolate(linear_filter, Read read, fixed_point at) {
  const pixel_run<P, 1> corners[] = {read(0, 0), read(1, 0), read(0, 1), read(1, 1)};
  if constexpr (has_byte_channels<P>) {
    // Twelve bits a weight keep the error under an eighth of a level, and leave the result in the top byte.
    const word right = at.x.fraction() >> 20;
    const word lower = at.y.fraction() >> 20;
    const word weights = right * 0xffff + 4096;  // weight_pair(4096 - right, right)
    const auto top = weigh_bytes(corners[0], corners[1], weights);
    const auto bottom = weigh_bytes(corners[2], corners[3], weights);
    return bytes_from<3, P, 1>([&](int, int c) { return top[c] * (4096 - lower) + bottom[c] * lower + (1U << 23); });
  } else {
    using real = real_t<channel_t<P>>;
    using reals = channels<real, channel_count<P>>;
    reals made = mix_corners(corners, at, [](real a, real b, real of_b) { return multiply_add(add(b, -a), of_b, a); });
    if (!std::is_integral_v<channel_t<P>> && !are_finite(made)) {
      // Where nothing is interpolated nothing is computed, so an infinity or a NaN does not spread.
      const reals careful = mix_corners(corners, at, [](real a, real b, real of_b) {
        return of_b == 0 || a == b ? a : weigh_values<channel_t<P>>(a, add(real(1), -of_b), b, of_b);
      });
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < channel_count<P>; ++c) made[c] = is_finite(made[c]) ? made[c] : careful[c];
    }
    return as_run(make_pixel<P>([&](int c) { return saturate<channel_t<P>>(made[c]); }));
  }
}

template <class P, class Read>
GPUIMG_DETAIL_INLINE pixel_run<P, 1> interpolate(cubic_filter filter, Read read, fixed_point at) {
  using real = real_t<channel_t<P>>;
  const auto weights_at = [&](fixed coordinate) {
    return cubic_weights(real(filter.a), multiply(real(coordinate.fraction()), real(0x1p-32)));
  };
  const auto across = weights_at(at.x);
  const auto down = weights_at(at.y);
  if constexpr (has_byte_channels<P>) {
    // Weights have 14 bits and a row's sum keeps 7, which leaves room for a = -1's overshoot.
    const auto quantise = [](float weight) { return round_to_int(multiply(weight, 0x1p14F)); };
    const word pairs[] = {weight_pair(quantise(across[0]), quantise(across[1])),
                          weight_pair(quantise(across[2]), quantise(across[3]))};
    channels<int, channel_count<P>> sums{};
    GPUIMG_DETAIL_UNROLL
    for (int j = 0; j < 4; ++j) {
      const auto row = weigh_bytes(read(2, j), read(3, j), pairs[1], weigh_bytes(read(0, j), read(1, j), pairs[0]));
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < channel_count<P>; ++c) sums[c] += (row[c] >> 7) * quantise(down[j]);
    }
    return saturated_run<P, 1>([&](int, int c) { return (sums[c] + (1 << 20)) >> 21; });
  } else {
    // As differences from the second tap, so that a flat image stays flat.
    const auto mix = [](const channels<real, 4>& weights, fixed coordinate, auto value) {
      const real base = value(1);
      real sum = weighted<channel_t<P>>(add(value(0), -base), weights[0]);
      sum = add_weighted<channel_t<P>>(sum, add(value(2), -base), weights[2]);
      sum = add_weighted<channel_t<P>>(sum, add(value(3), -base), weights[3]);
      return coordinate.fraction() == 0 ? base : add(base, sum);
    };
    return as_run(make_pixel<P>([&](int c) {
      return saturate<channel_t<P>>(mix(down, at.y, [&](int j) {
        return mix(across, at.x, [&](int i) { return to_real<real>(detail::unpack(read(i, j)[0])[c]); });
      }));
    }));
  }
}

}  // namespace gpuimg::detail
