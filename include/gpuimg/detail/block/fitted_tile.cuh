// The plan of an engine whose tile is fitted to the images.
#pragma once

#include <gpuimg/detail/block/engine.cuh>
#include <gpuimg/detail/block/shared_stage.cuh>
#include <gpuimg/detail/policy/fit_tile.cuh>

namespace gpuimg::detail {

/// Whether all the images of a launch have one size, and its sink takes rows of any width.
template <class Source, class Destination>
concept tiles_adapt = memory_view<Destination> && !size_varies<Source> && !is_fused<Source, Destination>;

template <class Source>
concept is_one_of_many = needs_index<Source> || facts_of<Source>.follows_block;

/// `tiles_adapt` for an engine that pays for adapting. One narrow image is also a small one, where idle lanes cost
/// nothing.
template <class Source, class Destination>
concept batch_tiles_adapt = tiles_adapt<Source, Destination> && is_one_of_many<Source>;

/// For a `Sink` whose threads make up to `Rounds` rows each. Unless its shape adapts, the tile is the largest.
template <class Sink, class Shape, int Rounds>
struct fitted_tile {
  static constexpr extent largest{Sink::width, Sink::rows_at_once* Rounds};
  extent size = largest;
  int block_threads = Shape::threads;

  GPUIMG_HOST_DEVICE constexpr extent tile() const {
    return Shape::adapts ? size : extent{largest.width, largest.height};
  }

  template <class Source>
  static fitted_tile of([[maybe_unused]] const Source& source, [[maybe_unused]] int images,
                        [[maybe_unused]] int least_lanes = 1, [[maybe_unused]] int tallest = max_side,
                        [[maybe_unused]] int rounds = Rounds) {
    if constexpr (Shape::adapts) {
      const tile_range range{
          Shape::threads, Shape::runs * Shape::length, max_of(least_lanes, Sink::least_lanes), Shape::lanes, rounds,
          tallest};
      const chip gpu = current_chip<Source>();
      const double pixels = double(source.size().width) * source.size().height;
      return {fit_tile(range, source.size(), images, gpu),
              Shape::may_halve ? fit_threads(Shape::threads, pixels, images, gpu) : Shape::threads};
    } else {
      return {};
    }
  }
};

/// `tile` without what lies past the destination, but with sides that are still multiples of those of `unit`.
template <class Block, class Destination>
GPUIMG_DETAIL_INLINE rect trimmed(Block block, const Destination& destination, rect tile, extent unit) {
  const extent size = block.writable(destination.size());
  return {tile.x, tile.y, min_of(tile.width, round_up(size.width - tile.x, unit.width)),
          min_of(tile.height, round_up(size.height - tile.y, unit.height))};
}

/// The shared memory of an engine whose plan says how much it needs.
template <class SinkStorage>
struct pooled_storage {
  static constexpr int pool_bytes = tuning::pooled_bytes - int(sizeof(SinkStorage));
  SinkStorage sink;
  alignas(32) unsigned char pool[pool_bytes];

  /// What a launch asks for, to use the first `used` bytes of the pool.
  static constexpr int bytes_for(int used) { return int(sizeof(pooled_storage)) - pool_bytes + used; }
};

}  // namespace gpuimg::detail
