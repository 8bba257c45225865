// Mirroring.
#pragma once

#include <gpuimg/engine/copy.cuh>

namespace gpuimg {

/// The coordinate to reverse: `x` swaps left and right, `y` top and bottom, and `both` is a half turn.
enum class axis { x = 1, y = 2, both = 3 };

namespace detail {

template <readable_image Source>
struct flipped {
  static constexpr reading reads = reading::reordered;

  Source source;
  axis reversed;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }

  GPUIMG_HOST_DEVICE bool reverses(axis one) const { return (int(reversed) & int(one)) != 0; }

  GPUIMG_HOST_DEVICE pixel_t<Source> operator()(int x, int y) const {
    const rect from = footprint({x, y, 1, 1});
    return source(from.x, from.y);
  }

  GPUIMG_HOST_DEVICE rect footprint(rect part) const {
    if (reverses(axis::x)) part.x = size().width - part.x - part.width;
    if (reverses(axis::y)) part.y = size().height - part.y - part.height;
    return part;
  }

  template <class P, int N>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> finish(const pixel_run<P, N>& run, int, int) const {
    if (!reverses(axis::x)) return run;
    return make_run<P, N>([&](int i) { return run.at(N - 1 - i); });
  }

  status check() const {
    if (reversed == axis::x || reversed == axis::y || reversed == axis::both) return {};
    return failure(status_code::bad_value, "flip axis is %d; it must be axis::x, axis::y or axis::both", int(reversed));
  }
};

}  // namespace detail

namespace views {

/// The image with one coordinate, or both, reversed.
inline auto flip(axis reversed) {
  return detail::adaptor{[=]<class Source>(Source source) { return detail::flipped<Source>{source, reversed}; }};
}

}  // namespace views

/// Mirrors `source` into a destination of the same size. It does not work in place.
template <class Source, class Destination>
status flip(const Source& source, Destination&& destination, axis reversed, cudaStream_t stream = nullptr) {
  return gpuimg::copy(source | views::flip(reversed), destination, stream);
}

}  // namespace gpuimg
