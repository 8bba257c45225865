// The Tile engine: steps that read their source in any direction, such as transposing and rotating.
#pragma once

#include <gpuimg/engine/read.cuh>
#include <gpuimg/engine/tuning.cuh>
#include <gpuimg/engine/write.cuh>

namespace gpuimg::detail {

/// What a step passes to its own `sample` to read straight from its source.
template <class Source>
GPUIMG_DETAIL_INLINE auto direct_reader(const Source& source) {
  return [&source](int x, int y) { return gather_run<1>(source, x, y); };
}

/// A block stages the part of the source that its tile needs in shared memory, with the earlier steps and the
/// border applied and each pixel in whole words. Sampling then needs no bounds and no byte loads.
template <class Source, class Destination>
struct tile_engine {
  using core_type = core_t<Source>;
  using staged_pixel = pixel_run<pixel_t<source_t<core_type>>, 1>;
  using shape = tuning::tile<max(widest_pixel<Source>(), widest_pixel<source_t<core_type>>())>;
  using writer = tile_writer<Destination, shape::threads, shape::lanes, shape::length>;
  static constexpr int threads = shape::threads;
  static constexpr int length = shape::length;
  static constexpr int load_length = shape::load_length;

  /// Room for the footprint at any angle. The worst is 45°, and loads start and end on multiples of their length.
  static constexpr int turned_side = (writer::width + shape::height) * 71 / 100 + 2;
  static constexpr int capacity = (round_up(turned_side + load_length - 1, load_length) + 1) * turned_side;

  struct storage {
    staged_pixel staged[capacity];
    typename writer::storage output;
  };

  struct plan {
    extent tile;
  };

  static plan make_plan(const Source&) { return {{writer::width, shape::height}}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    const core_type& core = core_of(source);
    // A run that hangs over the core's edge is sampled whole.
    const rect reachable{-length, 0, core.size().width + 2 * length, core.size().height};
    const rect area = intersection(core_area(source, tile), reachable);
    const rect needed = is_empty(size_of(area)) ? rect{} : core.footprint(area);
    const int left = needed.x & -load_length;
    const int runs_across = (needed.x + needed.width - left + load_length - 1) / unsigned(load_length);
    const int pitch = runs_across * load_length + 1;  // Odd, so that a column spreads over all banks.
    const bool fits = std::int64_t(pitch) * needed.height <= capacity;

    if (fits)
      block.phase([&](unsigned thread) {
        stage(shared, core.source, {left, needed.y, runs_across, needed.height}, pitch, int(thread));
      });

    const auto read_staged = [&, origin = unsigned(needed.y) * pitch + left](int x, int y) {
      return shared.staged[int(unsigned(y) * pitch + x - origin)];
    };
    writer::write(block, shared.output, destination, tile, [&](int x, int y) {
      const rect at = core_area(source, {x, y, length, 1});
      pixel_run<pixel_t<core_type>, length> run{};
      if (touches(core.size(), at)) {
        run = fits ? core.template sample<length>(read_staged, at.x, at.y)
                   : core.template sample<length>(direct_reader(core.source), at.x, at.y);
      }
      return finish_steps(source, run, x, y);
    });
  }

 private:
  /// One thread's share of staging `runs`, whose width counts runs.
  template <class Input>
  GPUIMG_DETAIL_INLINE static void stage(storage& shared, const Input& input, rect runs, int pitch, int thread) {
    constexpr int at_once = shape::loads_at_once;
    const int count = runs.width * runs.height;
    // Dividing by the width is a multiply: exact, as both numbers are far below 2^16.
    const word reciprocal = word(0x1p31F / float(max(runs.width, 1))) + 256;
    const auto stage_with = [&](auto batch, auto read) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int first = thread; first < count; first += threads * batch.value) {
        pixel_run<pixel_t<Input>, load_length> loaded[batch.value];
        int slots[batch.value];
        GPUIMG_DETAIL_UNROLL
        for (int b = 0; b < batch.value; ++b) {
          const int index = min(first + b * threads, count - 1);
          const int row = int(multiply_add_wide(2 * index, reciprocal, 0) >> 32);
          const int column = (index - row * runs.width) * load_length;
          loaded[b] = read(runs.x + column, runs.y + row);
          slots[b] = row * pitch + column;
        }
        GPUIMG_DETAIL_UNROLL
        for (int b = 0; b < batch.value; ++b) {
          if (first + b * threads >= count) break;
          GPUIMG_DETAIL_UNROLL
          for (int i = 0; i < load_length; ++i) shared.staged[slots[b] + i] = loaded[b].at(i);
        }
      }
    };
    if constexpr (is_loadable<Input>()) {
      const rect area{runs.x, runs.y, runs.width * load_length, runs.height};
      if (can_load_chain<load_length, shape::load_grain>(input, area)) {
        return stage_with(std::integral_constant<int, at_once>{},
                          [&](int x, int y) { return load_chain<load_length, shape::load_grain>(input, x, y); });
      }
    }
    stage_with(std::integral_constant<int, 1>{},
               [&](int x, int y) { return read_run<load_length, shape::load_grain>(input, x, y); });
  }
};

}  // namespace gpuimg::detail
