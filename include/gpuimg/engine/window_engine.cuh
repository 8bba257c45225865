// The Window engine: any function of the rectangle round each pixel.
#pragma once

#include <gpuimg/engine/outside.cuh>
#include <gpuimg/engine/prefetch.cuh>
#include <gpuimg/sample/neighbourhood.cuh>

namespace gpuimg::detail {

/// A block stages its tile and the halo round it in shared memory, with the border and the earlier steps applied. For a
/// small window a thread then makes a run from rows that it holds in registers, so neighbours share their loads and
/// whatever else the compiler finds in common. A large window is read from shared memory, one pixel a thread.
template <class Source, class Destination>
struct window_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using input_pixel = pixel_t<input_type>;
  using seen = typename core_type::neighbourhood_type;
  static constexpr int pixel_bytes = sizeof(input_pixel);
  using shape = tuning::window<pixel_bytes, widest_pixel<Source>, seen::width * seen::height>;
  using sink = tile_sink<Destination, shape>;
  using plan = tile_plan<sink::width, shape::height>;
  static constexpr engine_traits traits{.name = "window",
                                        .threads = shape::threads,
                                        .registers = is_loadable<input_type> ? 0 : tuning::nested_registers,
                                        .prepares = true};

  static constexpr int left = seen::width / 2;
  static constexpr int above = seen::height / 2;
  static constexpr int rows = shape::height + seen::height - 1;
  /// On each side of a staged row. It holds the halo, and keeps the tile's own columns aligned.
  static constexpr int margin_bytes = round_up(left * pixel_bytes, max_of<int>(vector_bytes, alignof(input_pixel)));
  static constexpr int pitch = 2 * margin_bytes + sink::width * pixel_bytes;

  struct storage {
    alignas(max_of<int>(vector_bytes, alignof(input_pixel))) unsigned char staged[rows * pitch];
    typename sink::storage output;

    /// Counted from the tile's top left pixel.
    GPUIMG_DETAIL_INLINE unsigned char* at(int x, int y) {
      return staged + (y + above) * pitch + margin_bytes + x * pixel_bytes;
    }
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage&, const Source& source, rect tile, plan) {
    // A thread stages its runs one after another, so it should find the later ones in L2.
    const rect area = core_area(source, tile);
    block.warp_phase([&](unsigned thread) {
      prefetch_chain<shape::threads, 8>(core_of(source).source, {area.x, area.y - above, area.width, rows}, thread);
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    block.phase([&](unsigned thread) {
      stage_columns(shared, core.source, area, int(thread));
      stage_halo_columns(shared, core.source, area, int(thread));
    });
    write_runs<sink>(block, shared.output, destination, tile, [&](int x, int y) {
      const rect at = core_area(source, {x, y, shape::length, 1});
      return finish_steps(source, make_run_at(core, shared.at(at.x - area.x, at.y - area.y)), x, y);
    });
  }

 private:
  /// The tile's own columns, in runs, from the top of the halo to its bottom.
  GPUIMG_DETAIL_INLINE static void stage_columns(storage& shared, const input_type& input, rect area, int thread) {
    constexpr int length = tuning::run<pixel_bytes>::length;
    constexpr int across = sink::width / length;
    GPUIMG_DETAIL_NO_UNROLL
    for (int i = thread; i < across * rows; i += shape::threads) {
      const point at{i % across * length, i / across - above};
      store_aligned<natural_width(length * pixel_bytes)>(shared.at(at.x, at.y),
                                                         read_or_gather<length>(input, area.x + at.x, area.y + at.y));
    }
  }

  /// The few columns to the left and right, a pixel at a time.
  GPUIMG_DETAIL_INLINE static void stage_halo_columns(storage& shared, const input_type& input, rect area, int thread) {
    if constexpr (constexpr int across = seen::width - 1; across > 0) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int i = shape::threads - 1 - thread; i < across * rows; i += shape::threads) {
        const point at{i % across - left + (i % across < left ? 0 : sink::width), i / across - above};
        store_aligned<natural_width(pixel_bytes)>(shared.at(at.x, at.y),
                                                  gather_run<1>(input, area.x + at.x, area.y + at.y));
      }
    }
  }

  template <int N>
  GPUIMG_DETAIL_INLINE static pixel_run<input_pixel, N> read_or_gather(const input_type& input, int x, int y) {
    if constexpr (!has_constant_border<input_type>) y = input.border.inside(y, input.size().height);
    if constexpr (is_loadable<input_type>) {
      if (can_load_chain<N, vector_bytes>(input, {x, y, N, 1})) return load_chain<N, vector_bytes>(input, x, y);
    }
    return gather<N>(input, x, y);
  }

  /// Even a run that no pixel of the result needs gets values that the image has: the function may index a table.
  template <int N>
  GPUIMG_DETAIL_OUTLINE static pixel_run<input_pixel, N> gather(const input_type& input, int x, int y) {
    if constexpr (has_constant_border<input_type>) {
      return gather_run<N>(input, x, y);
    } else {
      const int width = input.size().width;
      if (x >= width + left || x + N + left <= 0) return repeated<N>(gather_run<1>(input.source, x, y)[0]);
      // Folding a column is a call, which waits for the loads before it. So all are folded first.
      const auto columns = make_pixel<channels<int, N>>([&](int i) { return input.border.inside(x + i, width); });
      return make_run<input_pixel, N>([&](int i) { return gather_run<1>(input.source, columns[i], y); });
    }
  }

  GPUIMG_DETAIL_INLINE static pixel_run<pixel_t<core_type>, shape::length> make_run_at(const core_type& core,
                                                                                       const unsigned char* first) {
    if constexpr (shape::length == 1) {
      return as_run(core.apply(seen(first, pitch)));
    } else {
      constexpr int run_bytes = shape::length * pixel_bytes;
      constexpr int side_bytes = round_up(left * pixel_bytes, 4);
      alignas(input_pixel) alignas(word) word held[seen::height][(run_bytes + 2 * side_bytes) / 4];
      GPUIMG_DETAIL_UNROLL
      for (int j = 0; j < seen::height; ++j) {
        const unsigned char* const row = first + (j - above) * pitch;
        load_aligned<side_bytes, 4>(row - side_bytes, held[j]);
        load_aligned<run_bytes, natural_width(run_bytes)>(row, held[j] + side_bytes / 4);
        load_aligned<side_bytes, 4>(row + run_bytes, held[j] + (side_bytes + run_bytes) / 4);
      }
      const auto* const centre = reinterpret_cast<const unsigned char*>(held) + above * sizeof held[0] + side_bytes;
      return make_run<pixel_t<core_type>, shape::length>(
          [&](int i) { return core.apply(seen(centre + i * pixel_bytes, sizeof held[0])); });
    }
  }
};

}  // namespace gpuimg::detail
