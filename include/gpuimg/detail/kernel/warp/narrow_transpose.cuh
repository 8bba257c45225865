// The narrow transpose engine: transpositions of pixels of one or two bytes.
//
// The affine warp engine would stage each such pixel in a whole word.
#pragma once

#include <gpuimg/detail/block/finished_tile.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/policy/warp_shapes.cuh>

namespace gpuimg::detail {

template <class Core>
concept transposes_narrow_pixels =
    traits_of_step<Core>.may_swap && sizeof(pixel_t<Core>) <= 2 && is_loadable<source_t<Core>>;

/// A thread transposes squares of 4×4 pixels in registers, and leaves them in shared memory as whole words.
template <class Source, class Destination>
struct narrow_transpose_engine {
  using core_type = core_t<Source>;
  using pixel = pixel_t<core_type>;
  using shape = tuning::narrow_transpose<sizeof(pixel)>;
  using output = finished_tile<Source, Destination>;
  using plan = tile_plan<shape::width, shape::height>;
  static constexpr engine_traits traits{.name = "narrow transpose",
                                        .threads = output::shape::threads,
                                        .registers = shape::registers,
                                        .prepares = true,
                                        .early_blocks = shape::early_blocks};
  static constexpr int pitch = output::pitch_for(shape::width);

  struct storage {
    alignas(vector_bytes) unsigned char rows[shape::height * pitch];
    typename output::storage out;
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage&, const Source& source, rect tile, plan) {
    if (!block.is_early || !core_of(source).swaps) return;
    block.warp_phase([&](unsigned thread) { prefetch_chain<traits.threads, 2>(source, tile, thread); });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    const core_type& core = core_of(source);
    tile = output::trimmed(block, destination, tile, {16, 4});
    const rect from = core.reach(core_area(source, tile));
    block.phase([&](unsigned thread) {
      if (core.swaps && can_load_chain<4, 4>(core.source, from)) {
        stage<shape::squares>(shared, from, true, thread,
                              [&](int x, int y) { return load_chain<4, 4>(core.source, x, y); });
      } else {
        stage<1>(shared, from, core.swaps, thread, [&](int x, int y) { return read_run<4, 4>(core.source, x, y); });
      }
    });
    output::write(block, shared.out, source, destination, tile, shared.rows, pitch);
  }

 private:
  /// Eight lanes share a row of the source. A thread has the loads of `Squares` in flight.
  template <int Squares, class Read>
  GPUIMG_DETAIL_INLINE static void stage(storage& shared, rect from, bool swaps, unsigned thread, Read read) {
    constexpr int step = traits.threads / 8 * 4;
    GPUIMG_DETAIL_NO_UNROLL
    for (int x = int(thread % 8) * 4; x < from.width; x += 32) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int top = int(thread / 8) * 4; top < from.height; top += Squares * step) {
        pixel_run<pixel, 4> loaded[Squares][4];
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < 4 * Squares; ++n)
          loaded[n / 4][n % 4] = read(from.x + x, from.y + min_of(top + n / 4 * step, from.height - 4) + n % 4);
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < 4 * Squares; ++n) {
          const int y = top + n / 4 * step;
          if (y >= from.height) break;
          const auto column = make_run<pixel, 4>([&](int i) { return loaded[n / 4][i].at(n % 4); });
          const point to = swaps ? point{y, x + n % 4} : point{x, y + n % 4};
          store_aligned<4 * sizeof(pixel)>(shared.rows + to.y * pitch + to.x * int(sizeof(pixel)),
                                           pick(swaps, column, loaded[n / 4][n % 4]));
        }
      }
    }
  }
};

}  // namespace gpuimg::detail
