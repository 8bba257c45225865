// The two passes that reduce an image to one result.
//
// The tiles, and the order in which their values are joined, depend only on the image's size and pixel type. So a sum
// of floats has the same bits on every chip and on the host, whatever chain gives the pixels.
//
// A measure has the types `running`, `partial` and `result`, and
//   start()                      a thread's `running` state before its first pixel;
//   add(running, pixel, place)   takes one more. Places count in row order, and come to a thread from last to first;
//   close(running)               that state as a `partial`;
//   join(partial, partial)
//   finish(partial, width)       the `result`, where a row has `width` places.
#pragma once

#include <gpuimg/detail/block/block_scan.cuh>
#include <gpuimg/detail/block/pixel_walk.cuh>
#include <gpuimg/detail/kernel/pass/pass.cuh>
#include <gpuimg/detail/step/masked.cuh>

namespace gpuimg::detail {

template <class Measure>
struct joiner {
  const Measure& measure;

  template <class Partial>
  GPUIMG_DETAIL_INLINE Partial operator()(const Partial& a, const Partial& b) const {
    return measure.join(a, b);
  }
};

/// Reduces each tile to a partial result, or an image of one tile to its result.
template <class P, class Measure>
struct tally_pass : pass_defaults {
  static constexpr const char* name = "tally";
  using shape = tuning::measure<sizeof(P)>;
  static constexpr int threads = shape::threads;
  using partial = typename Measure::partial;
  using storage = block_scan<partial, threads>;

  Measure measure;
  extent largest;  ///< Of the batch's images.
  image_arrays<partial> partials;
  typename Measure::result* results;

  GPUIMG_HOST_DEVICE static constexpr extent tile() { return {shape::width, shape::height}; }

  GPUIMG_HOST_DEVICE static extent tiles_in(extent size) {
    return {divide_up(size.width, shape::width), divide_up(size.height, shape::height)};
  }

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Source& source, int image, rect tile) const {
    const pixel_walk<P, threads> walk(tile, source.size());
    typename storage::per_thread own;
    block.warp_phase([&](unsigned thread) {
      auto running = measure.start();
      walk.each_pixel(source, thread,
                      [&](const P& value, int x, int y) { measure.add(running, value, y * largest.width + x); });
      own[thread] = measure.close(running);
    });
    shared.scan_warps(block, own, joiner<Measure>{measure}, walk.busy());
    block.warp_phase([&](unsigned thread) {
      if (thread != 0) return;
      const partial total = shared.total(joiner<Measure>{measure}, walk.busy());
      if (partials.count == 1) {
        ::new (results + image) typename Measure::result(measure.finish(total, largest.width));
      } else {
        partials[image][slot_of(tile, source.size())] = total;
      }
    });
  }

 private:
  /// An image of a list has its own tiles first, as it would by itself, and then those that miss it.
  GPUIMG_DETAIL_INLINE int slot_of(rect tile, extent size) const {
    const auto [x, y] = tiles_in({tile.x, tile.y});
    const extent own = tiles_in(size);
    const int across = tiles_in(largest).width;
    if (y >= own.height) return y * across + x;
    return x < own.width ? y * own.width + x : own.width * own.height + y * (across - own.width) + x - own.width;
  }
};

/// A block joins the partial results of one image.
template <class Measure>
struct total_pass {
  static constexpr const char* name = "total";
  static constexpr int threads = sizeof(typename Measure::partial) <= 96 ? 512 : 256;
  static constexpr int registers = 0;
  using partial = typename Measure::partial;
  using storage = block_scan<partial, threads>;

  Measure measure;
  int width;
  image_arrays<partial> partials;
  typename Measure::result* results;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect) const {
    typename storage::per_thread own;
    block.warp_phase([&](unsigned thread) {
      partial joined = measure.close(measure.start());
      const auto count = unsigned(partials.count);
      // Each load is in flight while the one before is joined.
      partial next = thread < count ? partials[image][thread] : joined;
      for (unsigned i = thread; i < count; i += threads) {
        const partial loaded = next;
        if (i + threads < count) next = partials[image][i + threads];
        joined = measure.join(joined, loaded);
      }
      own[thread] = joined;
    });
    const auto busy = unsigned(min_of<std::size_t>(partials.count, threads));
    shared.scan_warps(block, own, joiner<Measure>{measure}, busy);
    block.warp_phase([&](unsigned thread) {
      if (thread != 0) return;
      ::new (results + image)
          typename Measure::result(measure.finish(shared.total(joiner<Measure>{measure}, busy), width));
    });
  }
};

}  // namespace gpuimg::detail
