// Adding Gaussian noise.
#pragma once

#include <gpuimg/detail/step/adjusted.cuh>
#include <gpuimg/detail/thread/random.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

struct noise_key {
  std::uint64_t seed;
  word image = 0;

  GPUIMG_DETAIL_INLINE noise_key(std::uint64_t given) : seed(given) {}
};

/// One seed for a whole batch, whose images differ by their numbers.
struct shared_seed : fixed_value<noise_key> {
  static constexpr step_traits traits{.updates = updating::counts, .is_parameter = true};

  GPUIMG_DETAIL_INLINE void update(selection which) { own.image = word(which.index); }
};

inline shared_seed held_seed(std::uint64_t seed) { return {{seed}}; }

template <std::integral Seed>
image_value<Seed> held_seed(per_image<Seed> seeds) {
  return {seeds.values};
}

/// A value of the standard normal distribution for one channel of one pixel. The compiler shares most of the work
/// among four channels.
GPUIMG_DETAIL_INLINE float normal_noise(int x, int y, int c, noise_key key) {
  const auto bits = random_words({word(x), word(y), key.image, word(c / 4)}, key.seed);
  return normal_pair(bits[c & 2], bits[(c & 2) + 1])[c % 2];
}

template <class P>
struct adding_noise {
  using output = P;
  using real = real_t<channel_t<P>>;
  static constexpr float most = 1e6;

  template <int N, class Number>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site at, Number sigma,
                                                  noise_key key) const {
    if (!is_between(float(sigma), 0, most) || sigma == 0) return run;
    const real scale = multiply(real(float(sigma)), real(full_scale<channel_t<P>>()));
    return make_run<P, N>([&](int i) {
      return with_tones(run[i], [&](channel_t<P> own, int c) {
        return saturate<channel_t<P>>(
            multiply_add(real(normal_noise(at.x + i, at.y, c, key)), scale, to_real<real>(own)));
      });
    });
  }

  static status check(float sigma) {
    if (is_between(sigma, 0, most)) return {};
    return failure(status_code::bad_value, "gaussian_noise sigma is %g; it must be from 0 to %g", sigma, most);
  }
};

template <class P>
inline constexpr bool is_costly_operation<adding_noise<P>> = true;

}  // namespace detail

namespace views {

/// Each colour plus noise of its own, whose deviation is `sigma` times full scale. Floats are not clamped, and alpha is
/// kept. The noise follows from the seed, the pixel's place and the image's number in its batch; with `per_image` seeds
/// that number takes no part. Refuses a sigma that is not from 0 to a million, which as a `per_image` value adds
/// nothing.
template <detail::number_or_each Sigma, class Seed>
auto gaussian_noise(Sigma sigma, Seed seed) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::adjust(source, detail::adding_noise<pixel_t<Source>>{}, detail::held_as<float>(sigma),
                          detail::held_seed(seed));
  }};
}

}  // namespace views

/// Writes what its view gives. It works in place.
template <class Source, class Destination, detail::number_or_each Sigma, class Seed,
          detail::stream_like Stream = cudaStream_t>
status gaussian_noise(const Source& source, Destination&& destination, Sigma sigma, Seed seed,
                      Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::gaussian_noise(sigma, seed), destination, stream);
}

}  // namespace gpuimg
