// The matrix stencil engine: large blurs of bytes, as exact matrix products on the tensor cores.
//
// A block moves down its tile in bands of 32 rows. It stages a band in shared memory, and sums it across. Each thread
// keeps those sums in a ring buffer, for as many bands as the taps span, and sums the ring down. The bands are aligned
// to the tile's bottom, so only the first is partial.
#pragma once

#include <gpuimg/detail/block/finished_tile.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/kernel/map/plain.cuh>
#include <gpuimg/detail/kernel/stencil/toeplitz_products.cuh>
#include <gpuimg/detail/policy/stencil_shapes.cuh>
#include <gpuimg/detail/step/stencilled.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
struct matrix_stencil_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using core_pixel = pixel_t<core_type>;
  using shape = tuning::matrix_stencil;
  using output = finished_tile<Source, Destination>;
  static constexpr engine_traits traits{.name = "matrix stencil",
                                        .threads = shape::threads,
                                        .registers = shape::registers(channel_count<core_pixel>),
                                        .prepares = true,
                                        .early_blocks = shape::early_blocks,
                                        .sizes_storage = true,
                                        .is_long = true};

  static constexpr int threads = shape::threads;
  static constexpr int count = channel_count<core_pixel>;
  using products = toeplitz_products<count, widest_in_one_kernel<core_pixel>, typename output::storage>;
  using storage = typename products::storage;
  static constexpr int rows = products::rows;
  static constexpr int width = products::width;
  static constexpr int load_length = count == 3 ? 8 : 16 / count;

  struct plan : tile_plan<width, 0> {
    int storage_bytes;
  };

  static int storage_bytes(const Source& source) {
    return int(sizeof(storage) - sizeof(storage::pool)) + products::pool_bytes(core_of(source).stencil.sides);
  }

  static bool holds(const Source& source, const chip& gpu) {
    return storage_bytes(source) + tuning::reserved_bytes + table_bytes<Source> + int(sizeof source) <=
           gpu.shared_bytes;
  }

  /// A tall tile spends less on the bands above its first row, so tiles are as few as still fill the GPU.
  static plan make_plan(const Source& source, int images) {
    const chip gpu = current_chip<Source>();
    const int at_once = gpu.multiprocessors * clamp(gpu.shared_bytes / (storage_bytes(source) + tuning::reserved_bytes),
                                                    1, tuning::blocks_for(traits.registers, threads));
    const extent size = source.size();
    const int in_a_column =
        max_of(int(at_once / (double(divide_up(size.width, width)) * images)), divide_up(size.height, shape::tallest));
    const int height = size_varies<Source> ? 2 * rows : divide_up(size.height, in_a_column);
    // A partial band costs as much as a full one, so the height grows until the tile, or the tile with its halo, is a
    // whole number of bands. That leaves fewer tiles.
    const int halo = round_up(core_of(source).stencil.sides.height - 1, 2);
    return {{min_of(round_up(height, rows), round_up(height + halo, rows) - halo)}, storage_bytes(source)};
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile, const plan&) {
    const auto& stencil = core_of(source).stencil;
    block.warp_phase([&](unsigned thread) {
      if (block.is_early) prefetch_reach<threads, 4, 128, shape::prefetched_bands * rows>(source, tile, thread);
      products::template fill_table<false>(shared.across, stencil.sides.width, thread,
                                           [&](int tap) { return stencil.weight_across(tap, stencil.sides.width); });
      const int spare = unweighted_rows(stencil.sides.height);
      products::template fill_table<true>(
          shared.down, spare + stencil.sides.height, threads - 1 - thread,
          [&](int tap) { return tap < spare ? 0 : stencil.weight_down(tap - spare, stencil.sides.height); });
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan&) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750  // Such code has no product of bytes, on any chip.
    return plain_engine<Source, Destination>::template write<threads>(block, source, destination, tile);
#endif
    tile = trimmed(block, destination, tile, {16, 2});
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    const rect read = core.reach(area);
    const bool is_upside_down = core_area(source, {tile.x, tile.y, 1, 1}).y != area.y;
    const int earlier_bands = products::steps_for(core.stencil.sides.height, 1) - 1;
    const int pitch = products::staged_pitch(core.stencil.sides.width);
    const int bytes = tile.width * count;
    unsigned char* const kept = shared.pool + rows * pitch;
    typename Block::template per_thread<typename products::part_sums[2]> newest;

    GPUIMG_DETAIL_NO_UNROLL
    for (int end = (read.height - 1) % rows + 1, oldest = 0; end <= read.height; end += rows) {
      const int staged = min_of(end, rows);
      const int done = end - (read.height - area.height);  // The rows of the tile that are complete with this band.
      stage(block, shared.pool + (rows - staged) * pitch, pitch, core.source,
            {read.x, read.y + end - staged, read.width, staged});
      block.warp_phase([&](unsigned thread) {
        if (int(thread / 32 * 32) >= bytes) return;
        with_tensor_cores(thread, [&](unsigned lane, auto& cores) {
          products::filter_across(cores, newest[lane], shared, pitch,
                                  products::steps_for(core.stencil.sides.width, count), lane);
        });
        if (done <= 0) return;
        with_tensor_cores(thread, [&](unsigned lane, auto& cores) {
          products::filter_down(cores, shared, core.stencil, {kept, oldest, earlier_bands}, newest[lane], lane);
        });
      });
      block.phase([&](unsigned thread) {
        if (int(thread / 32 * 32) < bytes)
          products::keep(kept + oldest * products::kept_band_bytes, newest[thread], thread);
      });
      oldest = oldest + 1 < earlier_bands ? oldest + 1 : 0;
      if (done <= 0) continue;
      const auto write = [&](int made) {
        const rect band{tile.x, tile.y + (is_upside_down ? tile.height - done : done - made), tile.width, made};
        output::template write<channels_of<core_pixel>>(block, shared.sink, source, destination, band,
                                                        shared.results + (rows - made) * products::result_pitch,
                                                        products::result_pitch);
      };
      if (shape::knows_full_bands(count, Block::is_team) && done >= rows) {
        write(rows);
      } else {
        write(min_of(done, rows));
      }
    }
  }

 private:
  /// How many rows at the top of the ring no tap reaches.
  GPUIMG_DETAIL_INLINE static int unweighted_rows(int taps) {
    return (products::steps_for(taps, 1) - 1) * rows - (taps - 1);
  }

  /// Whole runs first, whatever they hold past the image's sides, and then the border there. A warp has four rows.
  template <class Block>
  GPUIMG_DETAIL_INLINE static void stage(Block block, unsigned char* band, int pitch, const input_type& input,
                                         rect area) {
    const interval inside{clamp(-area.x, 0, area.width), clamp(input.size().width - area.x, 0, area.width)};
    block.warp_phase([&](unsigned thread) {
      if (const int row = int(thread / 8); row < area.height)
        stage_row(band + row * pitch, input, {area.x, area.y + row}, inside, int(thread % 8));
    });
    block.phase([&](unsigned thread) {
      const int top = int(thread / 32) * 4;
      GPUIMG_DETAIL_NO_UNROLL
      for (int i = int(thread % 32); i < area.width - (inside.end - inside.first); i += 32) {
        add_border(band + top * pitch, pitch, input, {area.x, area.y + top, area.width, min_of(area.height - top, 4)},
                   i < inside.first ? i : i + inside.end - inside.first);
      }
    });
  }

  /// Fills column `x` of the staged `area` from the border. The column that the border repeats is usually staged
  /// already.
  GPUIMG_DETAIL_INLINE static void add_border(unsigned char* staged, int pitch, const input_type& input, rect area,
                                              int x) {
    using one = pixel_run<channels_of<core_pixel>, 1>;
    int shown = -1;
    if constexpr (!has_constant_border<input_type>)
      shown = input.border.inside(area.x + x, input.size().width) - area.x;
    GPUIMG_DETAIL_NO_UNROLL
    for (int row = 0; row < area.height; ++row, staged += pitch) {
      store_aligned<natural_width(count)>(
          staged + x * count, word(shown) < word(area.width) ? load_whole<one>(staged + shown * count)
                                                             : unpack_run(as_run(input(area.x + x, area.y + row))));
    }
  }

  /// Eight lanes share a row.
  GPUIMG_DETAIL_INLINE static void stage_row(unsigned char* row, const input_type& input, point from, interval columns,
                                             int lane) {
    constexpr int grain = 8;
    constexpr int loads = count == 3 ? 2 : 3;  // In flight, which is a whole row unless it has many taps.
    constexpr int stride = 8 * load_length;
    const auto put = [&](int x, const pixel_run<core_pixel, load_length>& run) {
      store_aligned<natural_width(load_length * count)>(row + x * count, unpack_run(run));
    };
    int x = (columns.first / load_length + lane) * load_length;
    if (x >= columns.end) return;
    if constexpr (has_constant_border<input_type>) {
      if (word(from.y) >= word(input.size().height)) {
        for (; x < columns.end; x += stride) put(x, repeated<load_length>(input.border.value));
        return;
      }
    } else {
      from.y = input.border.inside(from.y, input.size().height);
    }
    if (!can_load_chain<load_length, grain>(input.source, {from.x + x, from.y, columns.end + load_length - x, 1})) {
      GPUIMG_DETAIL_NO_UNROLL
      for (; x < columns.end; x += stride) put(x, gather_rarely<load_length>(input.source, from.x + x, from.y));
      return;
    }
    GPUIMG_DETAIL_NO_UNROLL
    for (; x < columns.end; x += loads * stride) {
      pixel_run<core_pixel, load_length> loaded[loads];
      const auto place = [&](int n) { return x + n * stride < columns.end ? x + n * stride : x; };
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < loads; ++n)
        loaded[n] = load_chain<load_length, grain>(input.source, from.x + place(n), from.y);
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < loads; ++n) put(place(n), loaded[n]);
    }
  }
};

}  // namespace gpuimg::detail
