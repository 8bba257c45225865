// How the Separable engine shares out its shared memory, for a filter of any width.
#pragma once

#include <gpuimg/engine/tuning.cuh>

namespace gpuimg::detail {

/// One axis of a tile. Lengths in the source count quads.
struct axis_plan {
  int outputs;  ///< The tile's side.
  int segment;  ///< How much of the source is held at once.
  int weights;  ///< How many quads of weights each output has room for.
  bool whole;   ///< Whether one segment always holds all that the tile reads.

  int output_bits;  ///< How many bits an output's number takes.

  /// Odd, so that a warp's lines lie in different banks.
  GPUIMG_HOST_DEVICE int pitch() const { return segment | 1; }
  GPUIMG_HOST_DEVICE int weight_count() const { return outputs * weights; }
};

/// The pool holds the weights across, the weights down, the sums, and then one band of the source. Weights are
/// worked out in the band's place.
struct separable_plan {
  extent tile;
  axis_plan across;
  axis_plan down;
  int down_weights_at;
  int sums_at;
  int band_at;
};

/// The bytes that one quad of each thing takes, and the pool's.
struct separable_sizes {
  int pool;
  int source;
  int sum;
  int across_weights;
  int down_weights;
};

template <class Axis>
separable_plan plan_separable(const Axis& horizontal, const Axis& vertical, extent size, separable_sizes bytes) {
  using shape = tuning::separable;
  constexpr int exact_weights = 4 * sizeof(double);
  const auto whole_axis = [](const Axis& axis, int outputs) {
    const auto quads = [&](int count) { return (axis.span(count) + 6) / 4; };
    int bits = 0;
    while (1 << bits < outputs) ++bits;
    return axis_plan{outputs, quads(outputs), quads(1), true, bits};
  };
  const auto cut = [](axis_plan& axis) {
    axis.segment = axis.segment * 3 / 4;
    axis.weights = min(axis.weights, axis.segment);
    axis.whole = false;
  };
  axis_plan across = whole_axis(horizontal, min(size.width, shape::lanes));
  axis_plan down = whole_axis(vertical, min(size.height, shape::tallest));

  const auto band_bytes = [&] {
    return max(std::int64_t{shape::lanes} * across.pitch() * bytes.source,
               std::int64_t{exact_weights} * across.weight_count());
  };
  const auto across_bytes = [&] { return std::int64_t{bytes.across_weights} * across.weight_count(); };
  const auto down_bytes = [&] { return std::int64_t{bytes.down_weights} * down.weight_count(); };
  const auto sum_bytes = [&] {
    return round_up<std::int64_t>(std::int64_t{bytes.sum} * across.outputs * down.pitch(), 32);
  };
  const auto across_fits = [&] { return band_bytes() + across_bytes() <= bytes.pool * 5 / 8; };
  const auto all_fits = [&] {
    return across_bytes() + down_bytes() + sum_bytes() +
               max(band_bytes(), std::int64_t{exact_weights} * down.weight_count()) <=
           bytes.pool;
  };

  // An axis that is cut into segments keeps its running sums in registers, which allows one output a warp.
  while (across.outputs > shape::warps && !across_fits()) across = whole_axis(horizontal, (across.outputs + 1) / 2);
  while (down.outputs > shape::warps && !all_fits())
    down = whole_axis(vertical, (down.outputs - 1) / shape::warps * shape::warps);

  // A small result from a large source needs small tiles to fill the GPU, as long as they share little.
  while (std::int64_t{divide_up(size.width, across.outputs)} * divide_up(size.height, down.outputs) <
         shape::enough_tiles) {
    const axis_plan narrower = whole_axis(horizontal, (across.outputs + 1) / 2);
    const axis_plan shorter = whole_axis(vertical, (down.outputs + 1) / 2);
    const auto pays = [](const axis_plan& less, const axis_plan& now) { return less.segment * 4 <= now.segment * 3; };
    if (down.segment > 8 && pays(shorter, down) && (down.segment * 4 >= across.segment || !pays(narrower, across))) {
      down = shorter;
    } else if (across.segment > 32 && pays(narrower, across)) {
      across = narrower;
    } else {
      break;
    }
  }

  while (across.segment > 1 && !across_fits()) cut(across);
  while (down.segment > 1 && !all_fits()) cut(down);
  const int sums_at = int(across_bytes() + down_bytes());
  return {{across.outputs, down.outputs}, across, down, int(across_bytes()), sums_at, sums_at + int(sum_bytes())};
}

}  // namespace gpuimg::detail
