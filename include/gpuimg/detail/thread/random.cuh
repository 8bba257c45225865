// Random numbers that are a function of a seed and a place, with the same bits on the GPU and the host.
#pragma once

#include <gpuimg/detail/thread/power.cuh>

namespace gpuimg::detail {

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
GPUIMG_DETAIL_INLINE channels<word, 4> random_words(channels<word, 4> counter, std::uint64_t seed) {
  GPUIMG_DETAIL_UNROLL
  for (word round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57} * counter[2];
    counter = {word(second >> 32) ^ counter[1] ^ (word(seed) + round * 0x9e3779b9), word(second),
               word(first >> 32) ^ counter[3] ^ (word(seed >> 32) + round * 0xbb67ae85), word(first)};
  }
  return counter;
}

/// Two independent values of the standard normal distribution, by Box and Muller's method. None is past 5.8.
GPUIMG_DETAIL_INLINE channels<float, 2> normal_pair(word for_radius, word for_angle) {
  const auto [whole, part] = logarithm_of(multiply(float((for_radius >> 8) + 1), 0x1p-24F));
  const float radius = square_root(multiply(add(whole, part), -2 * 0.69314718F));
  // An angle within the first eighth of the circle. Three more bits mirror it into any other.
  const float x = multiply(float(for_angle >> 8), 0x1p-24F * 0.78539816F);
  const float xx = multiply(x, x);
  const float sine = multiply(x, polynomial(xx, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1));
  const float cosine = polynomial(xx, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1);
  const bool swaps = (for_angle & 1) != 0;
  return {multiply((for_angle & 2) != 0 ? -radius : radius, swaps ? sine : cosine),
          multiply((for_angle & 4) != 0 ? -radius : radius, swaps ? cosine : sine)};
}

}  // namespace gpuimg::detail
