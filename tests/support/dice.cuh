// Seeded parameters for the property tests.
#pragma once

#include <cstdlib>
#include <numeric>

#include "testing.cuh"

/// Those of the random tests. GPUIMG_RANDOM_CASES says how many there are, and GPUIMG_RANDOM_FIRST where they start.
inline std::vector<unsigned> random_seeds() {
  const auto setting = [](const char* name, unsigned otherwise) {
    const char* const text = std::getenv(name);
    return text != nullptr ? unsigned(std::stoul(text)) : otherwise;
  };
  std::vector<unsigned> seeds(setting("GPUIMG_RANDOM_CASES", 500));
  std::iota(seeds.begin(), seeds.end(), setting("GPUIMG_RANDOM_FIRST", 0));
  return seeds;
}

class dice {
 public:
  explicit dice(unsigned seed) : random_(seed) {}

  int from(int low, int high) { return low + int(random_() % unsigned(high - low + 1)); }
  double between(double low, double high) { return low + (high - low) * double(random_()) * 0x1p-32; }

  /// Often tiny, and now and then wider than any tile.
  int length(int longest) { return from(1, from(0, 3) == 0 ? 6 : from(0, 7) == 0 ? longest : longest / 8); }
  gi::extent size() { return {length(560), length(100)}; }
  gi::extent taps() {
    return from(0, 1) == 0 ? gi::extent{2 * from(1, 2) + 1, 2 * from(1, 2) + 1}
                           : gi::extent{2 * length(32) - 1, 2 * from(0, 3) + 1};
  }

  gi::affine matrix() {
    const double scale = std::exp2(between(-3, 2));
    return {scale * between(0.5, 1), between(-0.4, 0.4) * scale, between(-40, 40), between(-1, 1) * scale, scale,
            between(-20, 20)};
  }

  /// It keeps each edge half of the time, so that a crop does not always hide what the step before it made there.
  gi::rect part_of(gi::extent size) {
    const auto margin = [&](int length) { return length < 3 || from(0, 1) == 0 ? 0 : from(1, length / 3); };
    const gi::point corner{margin(size.width), margin(size.height)};
    return {corner.x, corner.y, size.width - corner.x - margin(size.width),
            size.height - corner.y - margin(size.height)};
  }

  placing layout() {
    return {std::size_t(from(0, 15)), std::size_t(from(0, 15)), std::size_t(from(0, 1) * from(0, 33))};
  }

 private:
  std::mt19937 random_;
};
