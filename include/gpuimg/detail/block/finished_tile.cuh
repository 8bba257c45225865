// The last phase of an engine that leaves its results in shared memory, from where other threads store them.
#pragma once

#include <gpuimg/detail/block/fitted_tile.cuh>
#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/shared_stage.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
struct finished_tile {
  using core_pixel = pixel_t<core_t<Source>>;

  /// Runs of three-byte pixels must pass through the sink's own rows. Where no step follows, they go as plain bytes.
  static constexpr bool as_bytes = sizeof(core_pixel) == 3 && !packs_itself<core_pixel> && !run_step<Source> &&
                                   is_view<Destination, basic_view> && !reads_shared_stage<Source>;
  using shape = tuning::finished<as_bytes ? 1 : widest_pixel<Source>>;
  using sink = tile_sink<std::conditional_t<as_bytes, image_view<std::uint8_t>, Destination>, shape>;
  using storage = typename sink::storage;

  /// A pitch for `width` pixels that is an odd number of vectors, which spreads a column over the banks.
  GPUIMG_HOST_DEVICE static constexpr int pitch_for(int width) {
    return (divide_up(width * int(sizeof(core_pixel)), vector_bytes) | 1) * vector_bytes;
  }

  /// Writes `tile`, whose width is a multiple of 16. `rows` hold the core's pixels that it comes from, as `Held`.
  template <class Held = core_pixel, class Block>
  GPUIMG_DETAIL_INLINE static void write(Block block, storage& shared, const Source& source,
                                         const Destination& destination, rect tile, const unsigned char* rows,
                                         int pitch) {
    if constexpr (as_bytes) {
      const image_view<std::uint8_t> bytes(reinterpret_cast<std::uint8_t*>(destination.data()),
                                           {3 * destination.size().width, destination.size().height},
                                           destination.pitch());
      write_in_parts(block, shared, bytes, {3 * tile.x, tile.y, 3 * tile.width, tile.height}, [&](int x, int y) {
        return load_whole<pixel_run<std::uint8_t, shape::length>>(rows + (y - tile.y) * pitch + x - 3 * tile.x);
      });
    } else {
      const rect area = core_area(source, tile);
      write_in_parts(block, shared, destination, tile, [&](int x, int y) {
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

 private:
  template <class Block, class Image, class RunAt>
  GPUIMG_DETAIL_INLINE static void write_in_parts(Block block, storage& shared, const Image& image, rect tile,
                                                  RunAt run_at) {
    const int right = tile.x + tile.width;
    GPUIMG_DETAIL_NO_UNROLL
    for (int left = tile.x; left < right; left += sink::width) {
      // Spare lanes repeat the last run, which keeps them inside the rows.
      write_runs<sink>(block, shared, image, {left, tile.y, min_of(sink::width, right - left), tile.height},
                       [&](int x, int y) { return run_at(min_of(x, right - shape::length), y); });
    }
  }
};

}  // namespace gpuimg::detail
