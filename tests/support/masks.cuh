// Masks that are hard on the algorithms that find regions and distances.
#pragma once

#include <cmath>

#include "picture.cuh"

/// Each pixel is set with a chance of `percent` in 100.
inline picture<std::uint8_t> random_mask(gi::extent size, unsigned percent, unsigned seed = 1) {
  std::mt19937 random(seed);
  return draw(size, [&](int, int) { return std::uint8_t(random() % 100 < percent ? 1 + random() % 255 : 0); });
}

inline picture<std::uint8_t> blobs(gi::extent size) {
  return draw(size, [](int x, int y) {
    return std::uint8_t(std::sin(x / 23.0) + std::sin(y / 17.0) + std::sin((x + y) / 41.0) > 1 ? 255 : 0);
  });
}

/// One line that winds inwards, a pixel from itself.
inline picture<std::uint8_t> spiral(gi::extent size) {
  return draw(size, [&](int x, int y) {
    const int ring = std::min({x, y, size.width - 1 - x, size.height - 1 - y});
    return std::uint8_t((ring % 2 == 0) != (x == ring && y == ring + 1) ? 255 : 0);
  });
}

/// All those, a chessboard, a full mask, an empty one, and one with a single zero.
inline std::vector<picture<std::uint8_t>> hard_masks(gi::extent size) {
  return {blobs(size),
          spiral(size),
          random_mask(size, 42),
          random_mask(size, 60),
          random_mask(size, 97),
          random_mask(size, 100),
          random_mask(size, 0),
          draw(size, [](int x, int y) { return std::uint8_t((x + y) % 2); }),
          draw(size, [&](int x, int y) { return std::uint8_t(x != size.width / 3 || y != size.height - 1); })};
}
