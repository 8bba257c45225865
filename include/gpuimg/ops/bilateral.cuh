// A blur that keeps edges.
#pragma once

#include <gpuimg/detail/block/blocks.cuh>
#include <gpuimg/detail/step/filtered.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

/// 2 to an `exponent` from -125 to 0, within 3e-7 of itself, and with the same bits on the GPU and the host. The series
/// is a least-squares fit.
GPUIMG_DETAIL_INLINE float two_to_the(float exponent) {
  const float shifted = add(exponent, rounding_shift);
  const float rest = add(exponent, -add(shifted, -rounding_shift));
  const float part = polynomial(rest, 0.00132186749F, 0.00967170258F, 0.05550893F, 0.240222379F, 0.693146856F, 1.0F);
  const word bits = from_bytes<word>(&part) + (from_bytes<word>(&shifted) << 23);
  return from_bytes<float>(&bits);
}

template <class P>
struct bilateral_filter {
  using output = P;
  using channel = channel_t<P>;
  using real = real_t<channel>;
  using reals = channels<real, channel_count<P>>;
  static constexpr int longest = 31;
  /// Grey bytes have few enough differences to look each weight up: for so many distances, a row of 256.
  static constexpr int tabled_rings = has_byte_channels<P> && channel_count<P> == 1 ? 16 : 0;
  static constexpr window_traits window{window_work::curves, {longest, longest}, {5}, tabled_rings * 256 * 4};

  int diameter;
  double sigma_colour;
  double sigma_space;
  extent sides = square_for(diameter > 0 ? diameter >> 1 : std::rint(1.5 * sigma_space));
  float colour_falloff = falloff_for(sigma_colour);
  float space_falloff = falloff_for(sigma_space);
  bool sigma_is_zero = min_of(sigma_colour, sigma_space) < 1e-15;
  /// How far the disc reaches sideways in each row, from the middle one on.
  channels<int, longest / 2 + 1> reaches = reaches_for(min_of(sides.width, longest) / 2);

  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> apply(const At& at) const {
    if (sigma_is_zero) return make_run<P, N>([&](int i) { return at(i, 0); });
    const int radius = sides_of(at, sides).width / 2;
    running means[N];
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < N; ++i) means[i] = {reals_at<real>(at, i, 0), {}, 1};
    GPUIMG_DETAIL_UNROLL_BY(At::width > 0 ? At::width : 1)
    for (int dy = -radius; dy <= radius; ++dy) {
      const int reach = At::width > 0 ? radius : reaches[std::abs(dy)];
      // The pixels under one tap. Moving on to the next tap takes one load for the whole run.
      reals under[N];
      GPUIMG_DETAIL_UNROLL
      for (int i = 1; i < N; ++i) under[i] = reals_at<real>(at, i - 1 - reach, dy);
      GPUIMG_DETAIL_UNROLL_BY(At::width > 0 ? At::width : 1)
      for (int dx = -reach; dx <= reach; ++dx) {
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < N; ++i) under[i] = i + 1 < N ? under[(i + 1) % N] : reals_at<real>(at, dx + N - 1, dy);
        const int away = dx * dx + dy * dy;
        if (away > 0 && (At::width == 0 || away <= radius * radius)) add_tap(means, under, at, dx, dy);
      }
    }
    return make_run<P, N>([&](int i) {
      const real share = inverse_of(means[i].total);
      return make_pixel<P>(
          [&](int c) { return saturate<channel>(multiply_add(means[i].sums[c], share, means[i].own[c])); });
    });
  }

  GPUIMG_DETAIL_INLINE void fill_table(unsigned char* table, int thread, int threads) const {
    GPUIMG_DETAIL_NO_UNROLL
    for (int further = 1; further <= sides.width / 2; ++further) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int nearer = 0; nearer <= min_of<int>(further, reaches[further]) && ring_of(further, nearer) < tabled_rings;
           ++nearer) {
        for (int distance = thread; distance < 256; distance += threads)
          reinterpret_cast<float*>(table)[ring_of(further, nearer) * 256 + distance] =
              weight_of(float(distance), further * further + nearer * nearer);
      }
    }
  }

  status check() const {
    for (const auto& [name, sigma] : {std::pair{"sigma_colour", sigma_colour}, {"sigma_space", sigma_space}}) {
      if (!is_between(sigma, 0, 1e15))
        return failure(status_code::bad_value, "bilateral_blur %s is %g; it must be from 0 to 1e15", name, sigma);
    }
    if (diameter >= 0 && sides.width <= longest) return {};
    return failure(status_code::bad_size,
                   "bilateral_blur diameter is %d; it must be from 1 to %d, or 0 with a sigma_space of at most 10",
                   diameter, longest);
  }

 private:
  static extent square_for(double radius) {
    const int side = 2 * (is_finite(radius) ? int(clamp(radius, 1.0, 1e6)) : 1) + 1;
    return {side, side};
  }

  /// What the square of a distance is multiplied by, to give a Gaussian's exponent to base 2.
  static float falloff_for(double sigma) {
    return is_between(sigma, 1e-15, 1e15) ? float(-0.7213475204444817 / (sigma * sigma)) : 0;
  }

  GPUIMG_DETAIL_INLINE static real inverse_of(real total) {
    if constexpr (std::is_same_v<real, float>) {
      return reciprocal(total);
    } else {
      return divide(1.0, total);
    }
  }

  static auto reaches_for(int radius) {
    channels<int, longest / 2 + 1> all{};
    for (int dy = 0; dy <= radius; ++dy) all[dy] = int(std::sqrt(radius * radius - dy * dy + 0.5));
    return all;
  }

  /// Numbers the taps at one distance by the longer and the shorter of their offsets.
  GPUIMG_DETAIL_INLINE static int ring_of(int further, int nearer) { return further * (further + 1) / 2 + nearer; }

  /// `away` is the square of the distance in space.
  GPUIMG_DETAIL_INLINE float weight_of(float distance, int away) const {
    const float exponent =
        multiply_add(multiply(distance, distance), colour_falloff, multiply(float(away), space_falloff));
    return two_to_the(std::fmax(exponent, -125.0F));
  }

  /// One pixel's mean so far. It sums differences from the pixel's own value, so a flat area stays exactly as it
  /// is.
  struct running {
    reals own;
    reals sums;
    real total;

    template <class Weight>
    GPUIMG_DETAIL_INLINE void take(const reals& other, Weight weight_at) {
      const auto steps = make_pixel<reals>([&](int c) { return add(other[c], -own[c]); });
      real distance = std::abs(steps[0]);
      GPUIMG_DETAIL_UNROLL
      for (int c = 1; c < channel_count<P>; ++c) distance = add(distance, std::abs(steps[c]));
      const real weight = weight_at(float(distance));
      const bool counts = std::is_integral_v<channel> || is_within(distance, real(0x1p63));
      sums = make_pixel<reals>([&](int c) { return counts ? multiply_add(steps[c], weight, sums[c]) : sums[c]; });
      total = counts ? add(total, weight) : total;
    }
  };

  template <int N, class At>
  GPUIMG_DETAIL_INLINE void add_tap(running (&means)[N], const reals (&under)[N], [[maybe_unused]] const At& at, int dx,
                                    int dy) const {
    const auto add_to_all = [&](auto weight_at) {
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < N; ++i) means[i].take(under[i], weight_at);
    };
    if constexpr (requires { at.table; }) {
      const int ring = ring_of(max_of(std::abs(dx), std::abs(dy)), min_of(std::abs(dx), std::abs(dy)));
      // Adding 2^23 leaves a whole number in a float's low bits.
      const kept_array<float> rows(reinterpret_cast<const float*>(at.table), 0x4b000000 - ring * 256);
      if (ring < tabled_rings)
        return add_to_all([&](float distance) { return rows[__builtin_bit_cast(int, add(distance, 0x1p23F))]; });
    }
    add_to_all([&](float distance) { return weight_of(distance, dx * dx + dy * dy); });
  }
};

}  // namespace detail

namespace views {

/// The mean over a disc, in which a neighbour counts less the further it is in space and in colour, as
/// `cv::bilateralFilter`. The distance in colour is the sum over all channels, in the pixels' own numbers. A `diameter`
/// of 0 follows from `sigma_space`. NaN and infinities stay, and do not spread. A sigma of 0 changes nothing. Refuses
/// a diameter past 31, and a negative sigma.
template <class Border = detail::mirror_border>
auto bilateral_blur(int diameter, double sigma_colour, double sigma_space, Border outside = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::filtered{detail::with_border(source, outside),
                            detail::bilateral_filter<pixel_t<Source>>{diameter, sigma_colour, sigma_space}};
  }};
}

}  // namespace views

/// Writes what its view gives. In place it needs a workspace.
template <class Source, class Destination, class Border = detail::mirror_border,
          detail::stream_like Stream = cudaStream_t>
status bilateral_blur(const Source& source, Destination&& destination, int diameter, double sigma_colour,
                      double sigma_space, Border&& outside = {}, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::bilateral_blur(diameter, sigma_colour, sigma_space, options...);
  };
  return detail::write_step(source, destination, step, outside, stream);
}

}  // namespace gpuimg
