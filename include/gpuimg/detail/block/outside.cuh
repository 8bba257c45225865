// Tiles that lie wholly outside a chain's core, as on a wide margin, where an engine would filter in vain.
#pragma once

#include <gpuimg/detail/block/yuv_sink.cuh>
#include <gpuimg/detail/policy/shapes.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

template <class Source>
GPUIMG_DETAIL_INLINE bool is_outside(const Source& source, rect tile) {
  return may_miss_core<Source> && !touches(core_of(source).size(), core_area(source, tile));
}

/// The run at (x, y), where that comes from outside the core.
template <int N, class Image>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Image>, N> run_outside([[maybe_unused]] const Image& image,
                                                              [[maybe_unused]] int x, [[maybe_unused]] int y) {
  if constexpr (!run_step<Image>) {
    return {};
  } else if constexpr (Image::traits.has_background && !run_step<source_t<Image>>) {
    return repeated<N>(image.background);
  } else {
    const rect from = footprint_of(image, {x, y, N, 1});
    return image.finish(run_outside<N>(image.source, from.x, from.y), x, y);
  }
}

/// Writes a tile if it is outside, and says whether it did.
template <class Sink, class Block, class Source, class Destination>
GPUIMG_DETAIL_INLINE bool write_if_outside([[maybe_unused]] Block block,
                                           [[maybe_unused]] typename Sink::storage& shared, const Source& source,
                                           [[maybe_unused]] const Destination& destination, rect tile) {
  if (!is_outside(source, tile)) return false;
  if constexpr (may_miss_core<Source>)
    write_runs<Sink>(block, shared, destination, tile,
                     [&](int x, int y) { return run_outside<Sink::length>(source, x, y); });
  return true;
}

}  // namespace gpuimg::detail
