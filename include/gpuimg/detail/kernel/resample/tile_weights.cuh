// A wide filter's weights for one axis of one tile, worked out by the whole block into shared memory.
#pragma once

#include <gpuimg/detail/kernel/resample/wide_plan.cuh>
#include <gpuimg/detail/sample/wide_resampler.cuh>
#include <gpuimg/memory/word_access.cuh>

namespace gpuimg::detail {

/// An "output" is a column or row of the tile. Its weights are held for one segment of the source at a time.
template <class Axis, class Value, bool Segmented>
struct tile_weights {
  using weights = typename quad_sum<Value>::weights;

  struct storage {
    alignas(vector_bytes) unsigned char no_weights[vector_bytes];
    interval taps[tuning::wide_resample::tallest];
    interval quads[tuning::wide_resample::tallest];
    weight_total totals[tuning::wide_resample::tallest];
  };

  const Axis& axis;
  const axis_plan& plan;
  storage& shared;
  unsigned char* table;
  double* scratch;
  int first_index;  ///< Of the tile. Indices outside `length` repeat the edge.
  int length;

  GPUIMG_DETAIL_INLINE void find_taps(int output) const {
    if (output == 0) store_aligned<vector_bytes>(shared.no_weights, pixel_run<word, 4>{});
    if (output < 0 || output >= plan.outputs) return;
    const interval taps = axis.tap_range(index_of(output));
    shared.taps[output] = taps;
    shared.quads[output] = quads_of(taps);
    shared.totals[output] = {};
  }

  /// The quads that the tile reads.
  GPUIMG_DETAIL_INLINE interval all() const { return {shared.quads[0].first, shared.quads[plan.outputs - 1].end}; }
  GPUIMG_DETAIL_INLINE interval segment_from(int first) const {
    return {first, min_of(first + plan.segment, all().end)};
  }

  /// Fills the table for `wanted`. The first time, it first goes through every segment to total the weights.
  template <class Block>
  GPUIMG_DETAIL_INLINE void load_weights(Block block, interval wanted, bool first_time) const {
    const bool whole = !Segmented || plan.whole;
    if (whole && !first_time) return;
    bool totalling = first_time && !is_normalised(axis);
    GPUIMG_DETAIL_NO_UNROLL
    for (interval segment = wanted;;) {
      for_each_share<1>(block, segment, [&](double* slot, int output, int, int source) {
        *slot = weight_or_zero(axis, index_of(output), shared.taps[output], source);
      });
      if (!totalling) break;
      block.phase([&](unsigned thread) { add_to_total(segment, int(thread)); });
      if (whole) break;
      totalling = segment.end < all().end;
      segment = totalling ? segment_from(segment.end) : wanted;
    }
    for_each_share<4>(block, wanted, [&](const double* raw, int output, int tap, int) {
      const weight_total total = shared.totals[output];
      weights four{};
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < 4; ++k) {
        const double slot = raw[k * plan.outputs];
        quad_sum<Value>::set_weight(four, k, is_normalised(axis) ? slot : total.share_of(slot));
      }
      store_aligned<vector_bytes>(table + (output * plan.weights + tap / 4) * int(sizeof four), as_run(four));
    });
  }

  /// `sum`, plus one output's share of a line that holds the quads of `segment`.
  template <int Channels>
  GPUIMG_DETAIL_INLINE auto with_line(pixel_sum<Value, Channels> sum, const unsigned char* line, interval segment,
                                      int output) const {
    using values = quad<Value, Channels>;
    const interval part = part_of(segment, output);
    const unsigned char* by = table + output * plan.weights * int(sizeof(weights));
    line += (part.first - segment.first) * values::bytes;
    GPUIMG_DETAIL_NO_UNROLL
    for (int q = 0; q < part.end - part.first; ++q)
      sum.add_quad(load_whole<values>(line + q * values::bytes),
                   load_whole<pixel_run<weights, 1>>(by + q * int(sizeof(weights))));
    return sum;
  }

 private:
  GPUIMG_DETAIL_INLINE int index_of(int output) const { return clamp(first_index + output, 0, length - 1); }

  /// The quads of `segment` that one output reads.
  GPUIMG_DETAIL_INLINE interval part_of(interval segment, int output) const {
    if constexpr (!Segmented) return shared.quads[output];
    return {max_of(shared.quads[output].first, segment.first), min_of(shared.quads[output].end, segment.end)};
  }

  /// Calls `work(slot, output, tap, source)` for every `Taps` pixels of the quads that each output reads in `segment`.
  template <int Taps, class Block, class Work>
  GPUIMG_DETAIL_INLINE void for_each_share(Block block, interval segment, Work work) const {
    block.phase([&](unsigned thread) {
      const int output = int(thread) & ((1 << plan.output_bits) - 1);
      if (output >= plan.outputs) return;
      const interval part = part_of(segment, output);
      GPUIMG_DETAIL_NO_UNROLL
      for (int tap = Taps * int(thread >> plan.output_bits); tap < 4 * (part.end - part.first);
           tap += Taps * tuning::wide_resample::threads >> plan.output_bits) {
        work(scratch + tap * plan.outputs + output, output, tap, 4 * part.first + tap);
      }
    });
  }

  GPUIMG_DETAIL_INLINE void add_to_total(interval segment, int output) const {
    if (output >= plan.outputs) return;
    const interval part = part_of(segment, output);
    double total = shared.totals[output].sum;
    GPUIMG_DETAIL_NO_UNROLL
    for (int q = 0; q < part.end - part.first; ++q) {
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < 4; ++k) total = add(total, scratch[(4 * q + k) * plan.outputs + output]);
    }
    shared.totals[output] = weight_total::of(total);
  }
};

}  // namespace gpuimg::detail
