// How the wide resample engine shares out its shared memory, for a filter of any width.
#pragma once

#include <gpuimg/detail/policy/resample_shapes.cuh>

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
    const int segment = min_of(quads(outputs), most);
    // The lanes of a warp read the same place in every line, or with tensor cores in every other one. These pitches
    // keep that free of bank conflicts.
    const int pitch = sizes.for_matrices ? (segment + 1) / 4 * 4 + 2 : segment | 1;
    return {outputs, bits_for(outputs), segment, pitch, min_of(quads(1), segment), segment == quads(outputs)};
  }

  GPUIMG_HOST_DEVICE std::int64_t weight_count() const { return std::int64_t{outputs} * weights; }

  /// Shares `length` evenly among the fewest tiles of up to `most` outputs.
  void share(int length, int most, int multiple) {
    length = max_of(length, 1);
    outputs = min_of(round_up(divide_up(length, divide_up(length, most)), multiple), most);
    output_bits = bits_for(outputs);
  }

 private:
  GPUIMG_HOST_DEVICE static int bits_for(int outputs) {
    int bits = 0;
    while (1 << bits < outputs) ++bits;
    return bits;
  }
};

/// The pool holds the weights across, the weights down, the sums, and then one band of the source. The band's place
/// also serves to work out weights, and to hand over results.
struct wide_plan {
  axis_plan across;
  axis_plan down;
  int down_weights_at;
  int sums_at;
  int band_at;
  extent room;  ///< The tile that the pool is laid out for. A fused kernel may make smaller ones.

  GPUIMG_HOST_DEVICE extent tile() const { return {across.outputs, down.outputs}; }
  GPUIMG_HOST_DEVICE bool is_segmented() const { return !across.whole || !down.whole; }
};

/// What is to be written: images of `size`, in tiles whose sides are a `multiple` of 1 or 2.
struct wide_work {
  extent size;
  int multiple;
};

/// The shared memory that a tile's plan must fit, and what a quad takes of it across (`x`) and down (`y`).
struct wide_pool {
  int bytes;
  quad_sizes x;
  quad_sizes y;

  /// Whether filtering across leaves a fair share of the pool to filtering down.
  GPUIMG_HOST_DEVICE bool leaves_room(const axis_plan& across) const {
    return band_bytes(across) + across.weight_count() * x.weights <= bytes * 5 / 8;
  }

  GPUIMG_HOST_DEVICE bool holds(const axis_plan& across, const axis_plan& down) const {
    const std::int64_t results = eights(down) * tuning::wide_resample::lanes * 4;
    return band_at(across, down) + max_of(band_bytes(across), max_of(scratch_bytes(down), results)) <= bytes;
  }

  GPUIMG_HOST_DEVICE wide_plan lay_out(const axis_plan& across, const axis_plan& down) const {
    return {across,
            down,
            int(across.weight_count() * x.weights),
            int(sums_at(across, down)),
            int(band_at(across, down)),
            {across.outputs, down.outputs}};
  }

 private:
  // Tensor cores take outputs eight at a time, and read a little past a line.
  GPUIMG_HOST_DEVICE static std::int64_t eights(const axis_plan& axis) { return round_up(axis.outputs, 8); }

  GPUIMG_HOST_DEVICE static std::int64_t scratch_bytes(const axis_plan& axis) {
    return axis.weight_count() * std::int64_t{4 * sizeof(double)};
  }

  GPUIMG_HOST_DEVICE std::int64_t band_bytes(const axis_plan& across) const {
    return max_of((std::int64_t{tuning::wide_resample::lanes} * across.pitch + 8) * x.values, scratch_bytes(across));
  }

  GPUIMG_HOST_DEVICE std::int64_t sums_at(const axis_plan& across, const axis_plan& down) const {
    return across.weight_count() * x.weights + down.weight_count() * y.weights;
  }

  GPUIMG_HOST_DEVICE std::int64_t band_at(const axis_plan& across, const axis_plan& down) const {
    return sums_at(across, down) + round_up<std::int64_t>((eights(across) * down.pitch + 8) * y.values, 32);
  }
};

/// A large tile that fits the pool, in segments if need be. It is quick enough for a block to find for its own image.
template <class Axis>
GPUIMG_HOST_DEVICE wide_plan plan_wide(const Axis& horizontal, const Axis& vertical, wide_work work, int least_tiles,
                                       const wide_pool& pool) {
  using shape = tuning::wide_resample;
  const extent size = work.size;
  const auto halved = [&](const axis_plan& axis) { return round_up((axis.outputs + 1) / 2, work.multiple); };
  const auto narrower = [&](const axis_plan& axis) { return axis_plan::of(horizontal, halved(axis), pool.x); };
  axis_plan across = axis_plan::of(horizontal, min_of(size.width, shape::lanes), pool.x);
  axis_plan down = axis_plan::of(vertical, min_of(size.height, shape::tallest), pool.y);

  while (across.outputs > shape::warps && !pool.leaves_room(across)) across = narrower(across);
  // Narrower tiles leave lanes idle, so that is the last resort.
  const axis_plan tallest = down;
  while (!pool.holds(across, down) && max_of(across.outputs, down.outputs) > shape::warps) {
    if (down.outputs > shape::warps) {
      down = axis_plan::of(vertical, (down.outputs - 1) / shape::warps * shape::warps, pool.y);
    } else {
      across = narrower(across);
      down = tallest;
    }
  }

  // A small result needs small tiles to fill the GPU. Halving a tile pays only while it also cuts what the tile reads.
  const auto pays = [](const axis_plan& less, const axis_plan& now, int least) {
    return now.segment > least && less.segment * 4 <= now.segment * 3;
  };
  while (std::int64_t{divide_up(size.width, across.outputs)} * divide_up(size.height, down.outputs) < least_tiles) {
    const axis_plan shorter = axis_plan::of(vertical, halved(down), pool.y);
    const bool can_narrow = pays(narrower(across), across, shape::lanes);
    if (pays(shorter, down, shape::lanes / 4) && (down.segment * 4 >= across.segment || !can_narrow)) {
      down = shorter;
    } else if (can_narrow) {
      across = narrower(across);
    } else {
      break;
    }
  }

  // Segments do without the tensor cores, and cost more than even very narrow tiles do with them.
  const int columns = min_of(across.outputs, shape::warps);
  while (pool.x.for_matrices && across.outputs > shape::narrowest && !pool.holds(across, down))
    across = narrower(across);

  if (!pool.holds(across, down)) {
    across = axis_plan::of(horizontal, columns, pool.x);
    while (across.segment > 1 && !pool.leaves_room(across))
      across = axis_plan::of(horizontal, columns, pool.x, across.segment * 3 / 4);
    while (down.segment > 1 && !pool.holds(across, down))
      down = axis_plan::of(vertical, down.outputs, pool.y, down.segment * 3 / 4);
  }
  return pool.lay_out(across, down);
}

/// Where an image shrinks across and grows down, many rows of the result come from the same few rows of the source. A
/// block that makes them all, part by part, filters those across only once.
struct segmented_plan : wide_plan {
  int parts;  ///< Of `down.outputs` rows each.

  GPUIMG_HOST_DEVICE extent tile() const { return {across.outputs, down.outputs * parts}; }
};

/// The longer it takes to filter across, the more parts are worth making in one block.
template <class Axis>
GPUIMG_HOST_DEVICE segmented_plan plan_parts(const wide_plan& one, const Axis& horizontal, const Axis& vertical,
                                             int height) {
  const int rows = one.down.outputs;
  int parts = 1;
  while (!one.across.whole && one.down.whole &&
         2 * parts * tuning::wide_resample::taps_worth_a_part <= horizontal.span(1) && parts * rows < height &&
         vertical.span(2 * parts * rows) <= vertical.span(rows) + 4)
    parts *= 2;
  return {one, parts};
}

}  // namespace gpuimg::detail
