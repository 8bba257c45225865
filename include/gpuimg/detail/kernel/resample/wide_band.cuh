// The wide resample engine's first half: a band of source rows is staged in shared memory, and filtered across.
#pragma once

#include <gpuimg/detail/kernel/resample/byte_matrix.cuh>
#include <gpuimg/detail/step/batch.cuh>
#include <gpuimg/detail/step/turned.cuh>

namespace gpuimg::detail {

/// Up to 32 source `rows` to stage in `band`, and to filter across into `sums`, which has a line for each column.
template <class P, class Resampler, class AcrossWeights>
struct wide_band {
  using shape = tuning::wide_resample;

  using across_sum = typename Resampler::across_sum;
  using channel = channel_t<P>;
  using middle = channel_t<typename Resampler::middle_pixel>;
  static constexpr int count = channel_count<P>;
  using source_quad = quad<channel, count>;

  /// If a quad in memory is one vector, it is loaded as one: each of its words would fetch all the warp's lines again.
  template <class Input>
  static constexpr int grain =
      memory_view<core_t<Input>> && !planar_memory<core_t<Input>> && sizeof(pixel_t<core_t<Input>>) == 4 ? 16 : 4;

  unsigned char* band;
  interval rows;
  unsigned char* sums;
  int sums_pitch;

  template <class Block, class Input>
  GPUIMG_DETAIL_INLINE void filter(Block block, const Input& input, const AcrossWeights& across) const {
    const int row_count = rows.end - rows.first;
    block.phase([&](unsigned thread) { stage(input, across.plan.pitch, across.all(), thread); });
    if constexpr (has_matrices && fits_matrices<channel, count>) {
      matrix_phase(block, [&](unsigned thread, auto& cores) {
        filter_as_matrices<count>(
            cores, across, band, row_count, thread, [&](int row, int column, int c, auto upper, auto lower) {
              const auto both = make_run<middle, 2>([&](int i) { return finish_sum<middle>(i == 0 ? upper : lower); });
              store_aligned<natural_width(both.bytes)>(reinterpret_cast<unsigned char*>(slot(row, column, c)), both);
            });
      });
    } else {
      block.phase([&](unsigned thread) {
        const int row = int(thread % shape::lanes);
        if (row >= row_count) return;
        GPUIMG_DETAIL_NO_UNROLL
        for (int column = int(thread / shape::lanes); column < across.plan.outputs; column += shape::warps)
          filter_row(across, {}, across.all(), row, column);
      });
    }
  }

  template <class Block, class Input>
  GPUIMG_DETAIL_INLINE void filter_in_segments(Block block, const Input& input, const AcrossWeights& across,
                                               bool first_band) const {
    typename Block::template per_thread<across_sum> carried;
    const interval all = across.all();
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = all.first; first < all.end; first += across.plan.segment) {
      const interval segment = across.segment_from(first);
      across.load_weights(block, segment, first_band && first == all.first);
      block.phase([&](unsigned thread) { stage(input, across.plan.pitch, segment, thread); });
      block.phase([&](unsigned thread) {
        const int row = int(thread % shape::lanes);
        const int column = int(thread / shape::lanes);
        if (rows.first + row >= rows.end || column >= across.plan.outputs) return;
        carried[thread] = filter_row(across, first == all.first ? across_sum{} : carried[thread], segment, row, column);
      });
    }
  }

 private:
  GPUIMG_DETAIL_INLINE middle* slot(int row, int column, int c) const {
    return reinterpret_cast<middle*>(sums) + ((column * sums_pitch + (row >> 2)) * count + c) * 4 + (row & 3);
  }

  GPUIMG_DETAIL_INLINE unsigned char* line_of(int row, int pitch) const {
    return band + row * pitch * source_quad::bytes;
  }

  GPUIMG_DETAIL_INLINE across_sum filter_row(const AcrossWeights& across, across_sum sum, interval segment, int row,
                                             int column) const {
    sum = across.with_line(sum, line_of(row, across.plan.pitch), segment, column);
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < count; ++c) *slot(row, column, c) = finish_sum<middle>(sum.of[c]);
    return sum;
  }

  template <class Input>
  GPUIMG_DETAIL_INLINE static bool swaps([[maybe_unused]] const Input& input) {
    if constexpr (loads_squares<Input>) {
      return core_of(input).swaps;
    } else {
      return false;
    }
  }

  /// Planes hold quads as they are.
  template <class Input>
  GPUIMG_DETAIL_INLINE static source_quad load_quad(const Input& input, int x, int y) {
    if constexpr (instance_of<Input, batched> || traits_of_step<Input>.follows_block) {
      return load_quad(source_of(input), x, y);
    } else if constexpr (planar_memory<Input> && !packs_itself<P>) {
      return make_run<channels<channel, 4>, count>([&](int c) {
        return from_bytes<pixel_run<channels<channel, 4>, 1>>(load_run<4, 4>(input.plane(c), x, y).words);
      });
    } else {
      return to_quad(load_chain<4, grain<Input>>(input, x, y));
    }
  }

  static constexpr int at_once = shape::lanes / shape::warps;

  /// Each warp stages a few rows, and has as many of their loads in flight as its registers hold.
  template <class Input>
  GPUIMG_DETAIL_INLINE void stage(const Input& input, int pitch, interval segment, unsigned thread) const {
    if constexpr (decodes_pixels<Input>) {
      // Decoding a pixel takes long, so no lane may idle where a row does not fill a warp.
      const auto quads = word(segment.end - segment.first);
      GPUIMG_DETAIL_NO_UNROLL
      for (word item = thread; item < quads * word(rows.end - rows.first) / at_once; item += shape::threads) {
        const word group = small_quotient(item, quads);
        stage_square(input, pitch, segment.first, int(item - group * quads), int(group) * at_once);
      }
    } else {
      // A warp's lanes lie along the rows in memory, which are the band's columns if the source swaps its axes.
      const bool is_turned = swaps(input);
      const int row = int(is_turned ? thread % shape::warps : thread / shape::lanes) * at_once;
      if (rows.first + row >= rows.end) return;
      GPUIMG_DETAIL_NO_UNROLL
      for (int q = int(is_turned ? thread / shape::warps : thread % shape::lanes); q < segment.end - segment.first;
           q += shape::lanes)
        stage_square(input, pitch, segment.first, q, row);
    }
  }

  /// Quad `place` of a segment that starts at quad `first_quad`, in a few rows of the band.
  template <class Input>
  GPUIMG_DETAIL_INLINE void stage_square(const Input& input, int pitch, int first_quad, int place, int row) const {
    const int q = first_quad + place;
    const int y = rows.first + row;
    const auto put = [&](int r, const source_quad& values) {
      store_aligned<natural_width(source_quad::bytes)>(line_of(row + r, pitch) + place * source_quad::bytes, values);
    };
    const auto put_rows = [&](auto load) {
      constexpr int in_flight = sizeof(pixel_t<Input>) > 12 ? at_once / 2 : at_once;
      GPUIMG_DETAIL_NO_UNROLL
      for (int first = 0; first < at_once; first += in_flight) {
        source_quad quads[in_flight];
        const int top = (y + first) & -in_flight;  // Seeing that it is even, the compiler shares chroma between rows.
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < in_flight; ++r) quads[r] = load(top | r);
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < in_flight; ++r) put(first + r, quads[r]);
      }
    };
    if constexpr (loads_squares<Input>) {
      if (load_square<at_once>(input, 4 * q, y, [&](int r, const auto& run) { put(r, to_quad(run)); })) return;
    } else if constexpr (is_loadable<Input>) {
      if (can_load_chain<4, grain<Input>>(input, {4 * q, y, 4, at_once})) {
        if constexpr (grain<Input> == vector_bytes) {
          if (has_aligned_runs<4>(input, {4 * q, y, 4, at_once}))
            return put_rows([&](int from) { return to_quad(load_aligned_run<4>(input, 4 * q, from)); });
        }
        return put_rows([&](int from) { return load_quad(input, 4 * q, from); });
      }
    }
    GPUIMG_DETAIL_NO_UNROLL
    for (int r = 0; r < at_once; ++r) put(r, to_quad(gather_run<4>(input, 4 * q, y + r)));
  }
};

}  // namespace gpuimg::detail
