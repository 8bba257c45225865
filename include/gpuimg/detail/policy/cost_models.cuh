// Estimates of a kernel's time, by which two engines pick the size of their tiles. Only their ratios matter.
//
// Both take the `tiles` that one multiprocessor must make, and how many `blocks` it holds at once.
#pragma once

#include <gpuimg/core/geometry.cuh>

namespace gpuimg::detail {

/// The cost of a tile that does not fit, or a threshold that is never reached.
inline constexpr double unreached = 1e300;

/// For the wide resample engine. The unit is filtering one quad of a band across.
struct wide_resample_cost {
  double per_tile;       ///< Working out its weights.
  double per_band;       ///< Staging 32 source rows, apart from their quads.
  double per_row_round;  ///< Each warp filtering one row down, and storing it.
  double throughput;     ///< The weight of the number of tiles, against that number rounded up.
  double latency;        ///< The weight of the number of times that the multiprocessor is refilled.

  /// A tile reads `bands` that are `quads` wide, and stores its rows in `row_rounds`.
  double operator()(int quads, int bands, int row_rounds, double tiles, int blocks) const {
    const double one_tile = per_tile + bands * (per_band + quads) + per_row_round * row_rounds;
    return one_tile * (throughput * tiles + std::ceil(tiles) + latency * std::ceil(tiles / blocks));
  }
};

/// For the fused engine. The unit is one byte that a stage reads or makes.
struct fused_cost {
  double per_tile;     ///< A block's start and its barriers.
  double per_weights;  ///< The teams working out the weights of one round of a resize's tiles.
  double latency;      ///< How many tiles' time each refill of the multiprocessor costs.
  double drain;        ///< How many tiles' time the kernel's start and end cost.

  /// A tile's stages read and make so many `bytes`.
  double operator()(double bytes, double tiles, int blocks) const {
    const double refills = tiles / blocks;
    // If all blocks start at once, the kernel lasts as long as the multiprocessor that got one more.
    const double most = refills <= 1 ? std::ceil(tiles) : tiles;
    return (bytes + per_tile) * (most + latency * std::ceil(refills) + drain);
  }
};

}  // namespace gpuimg::detail
