// The last phase of an engine whose results lie in shared memory, because other threads made them than will store them.
#pragma once

#include <gpuimg/engine/outside.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
struct finished_tile {
  using shape = tuning::finished<widest_pixel<Source>>;
  using sink = tile_sink<Destination, shape>;
  using storage = typename sink::storage;
  using core_pixel = pixel_t<core_t<Source>>;

  /// A pitch for `width` pixels that is an odd number of vectors, which spreads a column over the banks.
  GPUIMG_HOST_DEVICE static constexpr int pitch_for(int width) {
    return (divide_up(width * int(sizeof(core_pixel)), vector_bytes) | 1) * vector_bytes;
  }

  /// `tile` without what lies past the destination, but with sides that are still multiples of those of `unit`.
  template <class Block>
  GPUIMG_DETAIL_INLINE static rect trimmed(Block block, const Destination& destination, rect tile, extent unit) {
    const extent size = block.writable(destination.size());
    return {tile.x, tile.y, min_of(tile.width, round_up(size.width - tile.x, unit.width)),
            min_of(tile.height, round_up(size.height - tile.y, unit.height))};
  }

  /// Writes `tile`, whose width is a multiple of 16. `rows` hold the core's pixels that it comes from, as `Held`.
  template <class Held = core_pixel, class Block>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage& shared, const Source& source,
                                         const Destination& destination, rect tile, const unsigned char* rows, int pitch) {
    const rect area = core_area(source, tile);
    const int right = tile.x + tile.width;
    GPUIMG_DETAIL_NO_UNROLL
    for (int left = tile.x; left < right; left += sink::width) {
      const rect part{left, tile.y, min_of(sink::width, right - left), tile.height};
      write_runs<sink>(block, shared, destination, part, [&](int column, int y) {
        // Spare lanes repeat the last run, which keeps them inside the rows.
        const int x = min_of(column, right - shape::length);
        const rect at = core_area(source, {x, y, shape::length, 1});
        const auto held = load_whole<pixel_run<Held, shape::length>>(rows + (at.y - area.y) * pitch +
                                                                      (at.x - area.x) * int(sizeof(Held)));
        if constexpr (std::is_same_v<Held, core_pixel>) {
          return finish_steps(source, held, x, y);
        } else {
          return finish_steps(source, pack_run<core_pixel>(held), x, y);
        }
      });
    }
  }
};

}  // namespace gpuimg::detail
