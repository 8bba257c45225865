// The smooth warp engine: warps that are not affine, but so smooth that a tile's corners bound what it reads.
#pragma once

#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/policy/warp_shapes.cuh>

namespace gpuimg::detail {

template <class Core>
concept stages_smooth_tiles = traits_of_step<Core>.is_smooth && is_loadable<source_t<Core>>;

/// A block stages the box round its tile's corners in shared memory, as the affine warp engine stages a footprint. So a
/// video frame is decoded once a pixel and not once a tap. A run that reads anything else goes to memory for it.
template <class Source, class Destination>
struct smooth_warp_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using staged_pixel = pixel_run<pixel_t<input_type>, 1>;
  using shape = tuning::smooth_warp<sizeof(staged_pixel)>;
  using sink = tile_sink<Destination, shape>;
  using plan = tile_plan<sink::width, shape::height>;
  static constexpr engine_traits traits{
      .name = "smooth warp", .threads = shape::threads, .registers = shape::registers, .prepares = true};
  static constexpr int length = shape::length;
  static constexpr int load_length = shape::load_length;

  struct storage {
    alignas(vector_bytes) staged_pixel staged[shape::staged_pixels];
    rect corners[4];
    rect held;  ///< It is empty if the box does not fit.
    typename sink::storage output;
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile, plan) {
    const rect area = core_area(source, tile);
    block.warp_phase([&](unsigned thread) {
      if (thread < 4) {
        shared.corners[thread] = core_of(source).read_for(area.x + int(thread % 2) * (area.width - 1),
                                                          area.y + int(thread / 2) * (area.height - 1));
      }
    });
    block.phase([&](unsigned thread) {
      if (thread == 0) shared.held = box_round(shared.corners);
    });
    block.warp_phase(
        [&](unsigned thread) { prefetch_chain<shape::threads, 4>(core_of(source).source, shared.held, thread); });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const rect held = shared.held;
    block.phase([&](unsigned thread) {
      if (can_load_chain<load_length, 4>(core.source, held)) {
        stage<shape::loads>(shared, held, thread,
                            [&](int x, int y) { return load_chain<load_length, 4>(core.source, x, y); });
      } else {
        stage<1>(shared, held, thread, [&](int x, int y) { return read_near_edge(core.source, x, y); });
      }
    });

    const int pitch = pitch_for(held);
    const auto staged_from = [&](point first) {
      const staged_pixel* const corner = shared.staged + (first.y - held.y) * pitch + (first.x - held.x);
      return [corner, pitch](int i, int j) { return corner[j * pitch + i]; };
    };
    write_runs<sink>(block, shared.output, destination, tile, [&](int x, int y) {
      const rect at = core_area(source, {x, y, length, 1});
      return finish_steps(source, core.template sample_within<length>(held, staged_from, at.x, at.y), x, y);
    });
  }

 private:
  /// An odd pitch spreads a warp's rows over the banks.
  GPUIMG_DETAIL_INLINE static int pitch_for(rect held) { return held.width + 1; }

  /// Its rows are whole loads. The margin allows for sides that bulge.
  GPUIMG_DETAIL_INLINE static rect box_round(const rect (&corners)[4]) {
    point low{corners[0].x, corners[0].y};
    point high = low;
    GPUIMG_DETAIL_UNROLL
    for (const rect& corner : corners) {
      low = {min_of(low.x, corner.x), min_of(low.y, corner.y)};
      high = {max_of(high.x, corner.x + corner.width), max_of(high.y, corner.y + corner.height)};
    }
    const int left = (low.x - shape::margin) & -shape::column_multiple;
    const rect box{left, low.y - shape::margin, round_up(high.x + shape::margin - left, shape::column_multiple),
                   high.y - low.y + 2 * shape::margin};
    return std::int64_t{pitch_for(box)} * box.height <= shape::staged_pixels ? box : rect{};
  }

  GPUIMG_DETAIL_INLINE static auto read_near_edge(const input_type& input, int x, int y) {
    if (can_load_chain<load_length, 4>(input, {x, y, load_length, 1})) return load_chain<load_length, 4>(input, x, y);
    return gather_rarely<load_length>(input, x, y);
  }

  /// The block takes the runs of `area` in turn, and a thread has `Loads` of them in flight.
  template <int Loads, class Read>
  GPUIMG_DETAIL_INLINE static void stage(storage& shared, rect area, unsigned thread, Read read) {
    const word across = word(area.width) / load_length;
    const word count = across * word(area.height);
    GPUIMG_DETAIL_NO_UNROLL
    for (word first = thread; first < count; first += Loads * shape::threads) {
      pixel_run<pixel_t<input_type>, load_length> loaded[Loads];
      word places[Loads];
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Loads; ++n) {
        const word number = first + n * shape::threads;
        if (n > 0 && number >= count) break;
        const word row = small_quotient(number, across);
        places[n] = number * load_length + row;
        loaded[n] = read(area.x + int(number - row * across) * load_length, area.y + int(row));
      }
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Loads; ++n) {
        if (n > 0 && first + n * shape::threads >= count) break;
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < load_length; ++i) shared.staged[places[n] + i] = loaded[n].at(i);
      }
    }
  }
};

}  // namespace gpuimg::detail
