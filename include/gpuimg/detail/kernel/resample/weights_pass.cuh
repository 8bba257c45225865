// Works out a wide filter's weights once for all its tiles and images.
#pragma once

#include <gpuimg/detail/kernel/pass/pass.cuh>
#include <gpuimg/detail/sample/wide_resampler.cuh>

namespace gpuimg::detail {

/// Fills the tables that both axes point at. A *line* is a column of the result, or after those a row.
template <class Axis>
struct weights_pass : pass_defaults {
  static constexpr const char* name = "weights";
  static constexpr int threads = 64;
  static constexpr int lanes = 4;  ///< How many threads share a line.

  Axis horizontal;
  Axis vertical;
  extent size;

  GPUIMG_HOST_DEVICE static extent tile() { return {threads / lanes, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int, rect tile) const {
    const auto each_line = [&](auto visit) {
      block.warp_phase([&](unsigned thread) {
        const int line = tile.x + int(thread / lanes);
        if (line >= size.width + size.height) return;
        const Axis& axis = line < size.width ? horizontal : vertical;
        const int index = line < size.width ? line : line - size.width;
        visit(thread, axis, index, const_cast<double*>(axis.table.weights) + std::int64_t{index} * axis.table.pitch);
      });
    };
    typename Block::template per_thread<int> counts;
    each_line([&](unsigned thread, const Axis& axis, int index, double* weights) {
      const interval taps = axis.tap_range(index);
      counts[thread] = taps.end - taps.first;
      for (int tap = int(thread % lanes); tap < counts[thread]; tap += lanes)
        weights[tap] = axis.weight(index, taps.first + tap);
    });
    if constexpr (!Axis::normalised) {
      typename Block::template per_thread<weight_total> totals;
      each_line([&](unsigned thread, const Axis&, int, const double* weights) {
        double sum = 0;
        for (int tap = 0; tap < counts[thread]; ++tap) sum = add(sum, weights[tap]);
        totals[thread] = weight_total::of(sum);
      });
      each_line([&](unsigned thread, const Axis&, int, double* weights) {
        for (int tap = int(thread % lanes); tap < counts[thread]; tap += lanes)
          weights[tap] = totals[thread].share_of(weights[tap]);
      });
    }
  }
};

}  // namespace gpuimg::detail
