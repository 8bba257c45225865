// How the Separable engine shares out its shared memory, for a filter of any width.
#pragma once

#include <gpuimg/engine/tuning.cuh>

namespace gpuimg::detail {

/// The bytes that a quad of values and a quad of weights take on one axis, and whether tensor cores may read them.
struct quad_sizes {
  std::int64_t values;
  std::int64_t weights;
  bool for_matrices;
};

/// One axis of a tile. Lengths in the source count quads.
struct axis_plan {
  int outputs;      ///< The tile's side.
  int output_bits;  ///< How many bits an output's number takes.
  int segment;      ///< How much of the source is held at once.
  int pitch;        ///< From one line of that to the next.
  int weights;      ///< How many quads of weights each output has room for.
  bool whole;       ///< Whether one segment always holds all that the tile reads.

  template <class Axis>
  GPUIMG_HOST_DEVICE static axis_plan of(const Axis& axis, int outputs, quad_sizes sizes, int most = max_side) {
    const auto quads = [&](int count) { return (axis.span(count) + 6) / 4; };
    int bits = 0;
    while (1 << bits < outputs) ++bits;
    const int segment = min_of(quads(outputs), most);
    // The lanes of a warp read the same place in every line, or with tensor cores in every other one. These pitches
    // keep that free of bank conflicts.
    const int pitch = sizes.for_matrices ? (segment + 1) / 4 * 4 + 2 : segment | 1;
    return {outputs, bits, segment, pitch, min_of(quads(1), segment), segment == quads(outputs)};
  }

  GPUIMG_HOST_DEVICE std::int64_t weight_count() const { return std::int64_t{outputs} * weights; }
};

/// The pool holds the weights across, the weights down, the sums, and then one band of the source. The band's place
/// also serves to work out weights, and to hand over results.
struct separable_plan {
  axis_plan across;
  axis_plan down;
  int down_weights_at;
  int sums_at;
  int band_at;

  GPUIMG_HOST_DEVICE extent tile() const { return {across.outputs, down.outputs}; }
  GPUIMG_HOST_DEVICE bool is_segmented() const { return !across.whole || !down.whole; }
};

/// What is to be written: `count` images of `size`, in tiles whose sides are a `multiple` of 1 or 2.
struct separable_work {
  extent size;
  int count;
  int multiple;
};

template <class Axis>
GPUIMG_HOST_DEVICE separable_plan plan_separable(const Axis& horizontal, const Axis& vertical, separable_work work,
                                                 int pool, quad_sizes x, quad_sizes y) {
  using shape = tuning::separable;
  const extent size = work.size;
  const auto halved = [&](const axis_plan& axis) { return round_up((axis.outputs + 1) / 2, work.multiple); };
  axis_plan across = axis_plan::of(horizontal, min_of(size.width, shape::lanes), x);
  axis_plan down = axis_plan::of(vertical, min_of(size.height, shape::tallest), y);

  // Tensor cores take outputs eight at a time, and read a little past a line.
  const auto eights = [](const axis_plan& axis) { return std::int64_t{round_up(axis.outputs, 8)}; };
  const auto scratch = [](const axis_plan& axis) { return axis.weight_count() * std::int64_t{4 * sizeof(double)}; };
  const auto band_bytes = [&] {
    return max_of((std::int64_t{shape::lanes} * across.pitch + 8) * x.values, scratch(across));
  };
  const auto sum_bytes = [&] { return round_up<std::int64_t>((eights(across) * down.pitch + 8) * y.values, 32); };
  const auto sums_at = [&] { return across.weight_count() * x.weights + down.weight_count() * y.weights; };
  const auto across_fits = [&] { return band_bytes() + across.weight_count() * x.weights <= pool * 5 / 8; };
  const auto all_fits = [&] {
    return sums_at() + sum_bytes() + max_of(band_bytes(), max_of(scratch(down), eights(down) * shape::lanes * 4)) <=
           pool;
  };

  while (across.outputs > shape::warps && !across_fits()) across = axis_plan::of(horizontal, halved(across), x);
  // Narrower tiles leave lanes idle, so that is the last resort.
  const axis_plan tallest = down;
  while (!all_fits() && max_of(across.outputs, down.outputs) > shape::warps) {
    if (down.outputs > shape::warps) {
      down = axis_plan::of(vertical, (down.outputs - 1) / shape::warps * shape::warps, y);
    } else {
      across = axis_plan::of(horizontal, halved(across), x);
      down = tallest;
    }
  }

  // A small result needs small tiles to fill the GPU. Halving a tile pays only while it also cuts what the tile reads.
  const auto pays = [](const axis_plan& less, const axis_plan& now, int least) {
    return now.segment > least && less.segment * 4 <= now.segment * 3;
  };
  while (std::int64_t{divide_up(size.width, across.outputs)} * divide_up(size.height, down.outputs) <
         divide_up(shape::enough_tiles, work.count)) {
    const axis_plan narrower = axis_plan::of(horizontal, halved(across), x);
    const axis_plan shorter = axis_plan::of(vertical, halved(down), y);
    const bool can_narrow = pays(narrower, across, shape::lanes);
    if (pays(shorter, down, shape::lanes / 4) && (down.segment * 4 >= across.segment || !can_narrow)) {
      down = shorter;
    } else if (can_narrow) {
      across = narrower;
    } else {
      break;
    }
  }

  // With a few tiles each, some multiprocessors get one more than the rest. Shorter tiles may share out better.
  const auto time_with = [&](const axis_plan& rows) {
    const double tiles =
        double(divide_up(size.width, across.outputs)) * divide_up(size.height, rows.outputs) * work.count;
    return std::ceil(tiles / shape::multiprocessors) *
           (divide_up(rows.segment, shape::lanes / 4) + shape::weights_in_bands);
  };
  if (down.outputs > shape::warps && work.count < shape::enough_tiles) {
    const axis_plan shorter = axis_plan::of(vertical, (down.outputs - 1) / shape::warps * shape::warps, y);
    if (time_with(shorter) < 0.9 * time_with(down)) down = shorter;
  }

  if (!across_fits() || !all_fits()) {
    across = axis_plan::of(horizontal, min_of(across.outputs, shape::warps), x);
    down = axis_plan::of(vertical, min_of(down.outputs, shape::warps), y);
    while (across.segment > 1 && !across_fits())
      across = axis_plan::of(horizontal, across.outputs, x, across.segment * 3 / 4);
    while (down.segment > 1 && !all_fits()) down = axis_plan::of(vertical, down.outputs, y, down.segment * 3 / 4);
  }
  return {across, down, int(across.weight_count() * x.weights), int(sums_at()), int(sums_at() + sum_bytes())};
}

/// Where an image shrinks across and grows down, many rows of the result come from the same few rows of the source. A
/// block that makes them all, part by part, filters those across only once.
struct segmented_plan : separable_plan {
  int parts;  ///< Of `down.outputs` rows each.

  GPUIMG_HOST_DEVICE extent tile() const { return {across.outputs, down.outputs * parts}; }
};

/// The longer it takes to filter across, the more parts are worth making in one block.
template <class Axis>
GPUIMG_HOST_DEVICE segmented_plan plan_parts(const separable_plan& one, const Axis& horizontal, const Axis& vertical,
                                             int height) {
  const int rows = one.down.outputs;
  int parts = 1;
  while (!one.across.whole && one.down.whole &&
         2 * parts * tuning::separable::taps_worth_a_part <= horizontal.span(1) && parts * rows < height &&
         vertical.span(2 * parts * rows) <= vertical.span(rows) + 4)
    parts *= 2;
  return {one, parts};
}

}  // namespace gpuimg::detail
