// Swapping rows and columns.
#pragma once

#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <readable_image Source>
struct transposed {
  static constexpr step_traits traits{.reads = reading::by_tile, .knows_reach = true, .may_swap = true};
  static constexpr bool swaps = true;

  Source source;

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return {source.size().height, source.size().width}; }
  GPUIMG_HOST_DEVICE unwritable<pixel_t<Source>> operator()(int x, int y) const { return source(y, x); }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  struct footprint {
    extent tile;
    GPUIMG_HOST_DEVICE rect operator()(int x, int y) const { return {y, x, tile.height, tile.width}; }
  };
  GPUIMG_HOST_DEVICE static footprint footprints(extent tile) { return {tile}; }
  GPUIMG_HOST_DEVICE static rect reach(rect area) { return {area.y, area.x, area.height, area.width}; }

  template <class Other>
  transposed<Other> with_inputs(const Other& other) const {
    return {other};
  }

  template <int N, class From>
  GPUIMG_DETAIL_INLINE static auto sample(From from, int x, int y) {
    return make_run<pixel_t<Source>, N>([read = from({y, x})](int i) { return read(0, i); });
  }
};

}  // namespace detail

namespace views {

/// The image with x and y swapped.
inline auto transpose() {
  return detail::adaptor{[]<class Source>(Source source) { return detail::transposed<Source>{source}; }};
}

}  // namespace views

/// Writes `source` with x and y swapped, to a destination whose sides are swapped too.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status transpose(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::transpose(), destination, stream);
}

}  // namespace gpuimg
