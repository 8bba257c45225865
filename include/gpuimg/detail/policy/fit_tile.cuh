// Fitting a tile to the images: few idle lanes in a narrow one, and enough blocks in a small one.
#pragma once

#include <gpuimg/detail/policy/policy.cuh>

namespace gpuimg::detail {

/// The tiles that an engine can make.
struct tile_range {
  int threads;
  int share;  ///< How many pixels of a row a thread makes.
  int least_lanes;
  int most_lanes;
  int most_rounds;
  int tallest = max_side;  ///< At least one round of `least_lanes`.
};

/// `waves` scales how many tiles are wanted.
inline extent fit_tile(const tile_range& range, extent size, int images, const chip& gpu, double waves = 1) {
  size = {max_of(size.width, 1), max_of(size.height, 1)};
  const int shares = divide_up(size.width, range.share);
  int lanes = range.most_lanes;
  // Short rows waste memory's bandwidth, so only an image that is as narrow gets them.
  while (lanes > range.least_lanes && 4 * round_up(shares, lanes) > 5 * shares &&
         (lanes * range.share > 32 || lanes >= 2 * shares))
    lanes /= 2;
  const int at_once = range.threads / lanes;
  const int rounds_in_all = divide_up(size.height, at_once);
  const double blocks_of_one_round = double(divide_up(shares, lanes)) * rounds_in_all * images;
  const int most = min_of(range.most_rounds, range.tallest / at_once);
  const int rounds =
      int(clamp(blocks_of_one_round / gpu.blocks(waves * gpu.tuned.tile_waves, range.threads), 1.0, 1.0 * most));
  return {lanes * range.share, divide_up(rounds_in_all, divide_up(rounds_in_all, rounds)) * at_once};
}

/// For a shape that `may_halve` its `threads`, where each image has `pixels` to work on.
inline int fit_threads(int threads, double pixels, int images, const chip& gpu) {
  const bool is_tiny = pixels <= gpu.tuned.tiny_image && images >= gpu.blocks(gpu.tuned.tile_waves, threads);
  return is_tiny ? threads / 2 : threads;
}

}  // namespace gpuimg::detail
