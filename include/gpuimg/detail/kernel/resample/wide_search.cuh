// The host's search for the wide resample engine's best tile.
#pragma once

#include <gpuimg/detail/kernel/resample/wide_plan.cuh>
#include <gpuimg/detail/policy/policy.cuh>
#include <gpuimg/detail/sample/wide_resampler.cuh>

namespace gpuimg::detail {

/// How many bands of the source a tile of `rows` reads, away from the top of an axis of `length`. At a whole ratio all
/// such tiles read equally many, which is often one fewer than the worst case that a plan makes room for.
template <class Axis>
int bands_read(const Axis& vertical, int length, int rows) {
  const int last = min_of(2 * rows, length) - 1;
  const interval quads = quads_of({vertical.tap_range(max_of(last + 1 - rows, 0)).first, vertical.tap_range(last).end});
  return divide_up(quads.end - quads.first, tuning::wide_resample::lanes / 4);
}

/// The plan without segments that makes `work` soonest, or `start` if no tile that is tried fits. The largest tile is
/// seldom the fastest: a smaller one may end on a full band, or fill the GPU a whole number of times. A multiprocessor
/// holds `blocks` tiles at once.
template <class Core>
wide_plan fastest_plan(const Core& core, wide_work work, int images, const wide_pool& pool, const wide_plan& start,
                       const chip& gpu, int blocks) {
  using shape = tuning::wide_resample;
  struct tile_height {
    axis_plan down;
    int bands;
    double tiles;  ///< For each multiprocessor, of one column of tiles in every image.
  };
  tile_height heights[std::extent_v<decltype(shape::heights)>];
  for (int i = 0; auto& height : heights) {
    const int rows = min_of(shape::heights[i++], work.size.height);
    height = {axis_plan::of(core.resampler.vertical, rows, pool.y),
              bands_read(core.resampler.vertical, core.size().height, rows),
              double(divide_up(work.size.height, rows)) * images / gpu.multiprocessors};
  }

  wide_plan best = start;
  double least = unreached;
  for (const int width : shape::widths) {
    if (width > work.size.width || width % work.multiple != 0) continue;
    const axis_plan across = axis_plan::of(core.resampler.horizontal, width, pool.x);
    const int columns = divide_up(work.size.width, width);
    double least_at_width = unreached;
    for (const auto& [down, bands, tiles] : heights) {
      if (!pool.holds(across, down)) break;
      const double time =
          gpu.tuned.wide(across.segment, bands, divide_up(down.outputs, shape::warps), columns * tiles, blocks);
      least_at_width = min_of(least_at_width, time);
      if (time < least) least = time, best = pool.lay_out(across, down);
    }
    // Trying every tile would take the host as long as a launch.
    if (least_at_width > shape::hopeless * least) break;
  }
  return best;
}

/// The widest plan that holds `least_fused_rows` without segments, made as tall as fits, or `start` if there is none.
template <class Core>
wide_plan largest_plan(const Core& core, const wide_pool& pool, const wide_plan& start) {
  using shape = tuning::wide_resample;
  const auto down = [&](int rows) { return axis_plan::of(core.resampler.vertical, rows, pool.y); };
  for (int width = shape::lanes; width > 0; width -= 2) {
    const axis_plan across = axis_plan::of(core.resampler.horizontal, width, pool.x);
    int rows = shape::least_fused_rows;
    if (!pool.holds(across, down(rows))) continue;
    while (rows < shape::tallest && pool.holds(across, down(rows + 2))) rows += 2;
    return pool.lay_out(across, down(rows));
  }
  return start;
}

}  // namespace gpuimg::detail
