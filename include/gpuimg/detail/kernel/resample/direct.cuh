// The direct resample engine: a filter over bytes whose windows hardly overlap, such as a mean over areas.
//
// Such windows share too few pixels to be worth staging. So each thread sums its own window straight from memory, and
// only the weights lie in shared memory.
#pragma once

#include <gpuimg/detail/block/fitted_tile.cuh>
#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/kernel/resample/tile_lines.cuh>
#include <gpuimg/detail/policy/resample_shapes.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
class direct_resample_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using core_pixel = pixel_t<core_type>;
  using resampler_type = typename core_type::resampler_type;
  using shape = tuning::adapting<tuning::direct_resample, batch_tiles_adapt<Source, Destination>>;
  using sink = tile_sink<Destination, shape>;
  using byte_weights = quad_sum<std::uint8_t>::weights;
  static constexpr int lines = sink::width + shape::height;  ///< The tile's columns, and then its rows.

 public:
  static constexpr engine_traits traits{.name = "direct resample", .threads = shape::threads, .prepares = true};

  /// A line's weights start at its first tap, and end in zeros.
  struct storage {
    alignas(vector_bytes) byte_weights across[shape::most_quads][sink::width];
    float down[shape::height][4 * shape::most_quads];
    interval taps[lines];
    typename sink::storage output;
  };

  struct plan {
    extent size;
    int block_threads;
    int quads;  ///< That hold any line's taps.

    GPUIMG_HOST_DEVICE extent tile() const { return {shape::adapts ? size.width : sink::width, size.height}; }
  };

  static plan make_plan(const Source& source, int images) {
    int least_lanes = shape::lanes;
    if constexpr (shape::adapts) least_lanes = max_of(shape::threads / shape::height, sink::least_lanes);
    const chip gpu = current_chip<Source>();
    const double pixels = double(core_of(source).source.size().width) * core_of(source).source.size().height;
    const tile_range range{shape::threads, 1, least_lanes, shape::lanes, shape::height, shape::height};
    return {is_fused<Source, Destination> ? extent{sink::width, sink::rows_at_once}
                                          : fit_tile(range, source.size(), images, gpu),
            shape::adapts ? fit_threads(shape::threads, pixels, images, gpu) : shape::threads,
            divide_up(core_of(source).resampler.most_taps(), 4)};
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile,
                                           plan planned) {
    if (is_outside(source, tile)) return;
    block.phase([&](unsigned thread) {
      if (core_of(source).resampler.horizontal.axis.step * sizeof(core_pixel) < shape::most_prefetched_bytes)
        prefetch_reach<shape::threads, 8>(source, tile, thread);
      GPUIMG_DETAIL_NO_UNROLL
      for (int item = int(thread); item < lines * planned.quads; item += int(threads_of<shape>())) {
        const int line = item % lines;
        if (line < tile.width || word(line - sink::width) < word(tile.height))
          find_weights(shared, source, tile, line, item / lines);
      }
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    write_runs<sink>(block, shared.output, destination, tile, [&](int x, int y) {
      return finish_steps(source, as_run(mean_at(shared, core_of(source).source, x - tile.x, y - tile.y)), x, y);
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static void find_weights(storage& shared, const Source& source, rect tile, int line, int q) {
    const bool is_column = line < sink::width;
    const auto window = window_of_line<sink::width>(source, tile, line);
    if (q == 0) shared.taps[line] = window.taps;
    byte_weights four{};
    GPUIMG_DETAIL_UNROLL
    for (int k = 0; k < 4; ++k) {
      const double weight = window.weight(window.taps.first + 4 * q + k);
      quad_sum<std::uint8_t>::set_weight(four, k, weight);
      if (!is_column) shared.down[line - sink::width][4 * q + k] = quad_sum<float>::quantise(weight);
    }
    if (is_column) store_aligned<vector_bytes>(shared.across[q][line].values, as_run(four));
  }

  /// Sums across are exact, so their quads may start anywhere. Sums down are floats, and are grouped as in the plain
  /// form, by the source's quads of rows.
  GPUIMG_DETAIL_INLINE static core_pixel mean_at(const storage& shared, const input_type& input, int column, int row) {
    const interval columns = shared.taps[column];
    const interval rows = shared.taps[sink::width + row];
    const auto can_load = [&](int top, int end) {
      return can_load_chain<4, 4>(input, {columns.first, top, round_up(columns.end - columns.first, 4), end - top});
    };
    const bool loads_all = can_load(rows.first, rows.end);

    typename resampler_type::down_sum down{};
    typename resampler_type::middle_pixel part{};
    const auto end_quad = [&] {
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < resampler_type::count; ++c) down.of[c].add_part(part[c]);
      part = {};
    };
    GPUIMG_DETAIL_NO_UNROLL
    for (int top = rows.first; top < rows.end; top += shape::loads) {
      const interval some{top, min_of(top + shape::loads, rows.end)};
      const auto across =
          loads_all || can_load(some.first, some.end)
              ? sums_across(shared, column, some, [&](int x, int y) { return load_chain<4, 4>(input, x, y); })
              : sums_across(shared, column, some, [&](int x, int y) { return gather_rarely<4>(input, x, y); });
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < shape::loads; ++k) {
        const float weight = shared.down[row][top - rows.first + k];
        GPUIMG_DETAIL_UNROLL
        for (int c = 0; c < resampler_type::count; ++c)
          part[c] = multiply_add(across[k].of[c].total(), weight, part[c]);
        if (((top + k) & 3) == 3) end_quad();
      }
    }
    end_quad();
    return down.template finish<core_pixel>();
  }

  /// For a few `rows`, whose loads are in flight together. If they are too few, the last repeats.
  template <class Read>
  GPUIMG_DETAIL_INLINE static auto sums_across(const storage& shared, int column, interval rows, Read read) {
    const interval taps = shared.taps[column];
    channels<typename resampler_type::across_sum, shape::loads> sums{};
    GPUIMG_DETAIL_NO_UNROLL
    for (int x = taps.first, q = 0; x < taps.end; x += 4, ++q) {
      const auto weights = load_whole<pixel_run<byte_weights, 1>>(shared.across[q][column].values);
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < shape::loads; ++k)
        sums[k].add_quad(to_quad(read(x, min_of(rows.first + k, rows.end - 1))), weights);
    }
    return sums;
  }
};

}  // namespace gpuimg::detail
