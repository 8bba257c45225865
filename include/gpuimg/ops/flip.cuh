// Mirroring.
#pragma once

#include <gpuimg/detail/step/per_image.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {

/// The coordinate to reverse: `x` swaps left and right, `y` top and bottom, and `both` is a half turn.
enum class axis { x = 1, y = 2, both = 3 };

namespace detail {

/// Stands where a flip may have a flag for each image.
struct always {
  GPUIMG_HOST_DEVICE constexpr int operator()() const { return 1; }
};

template <readable_image Source, class Flag = always>
struct flipped {
  static constexpr step_traits traits{.reads = reading::reordered, .reads_table = true};

  Source source;
  axis reversed;
  Flag flag{};
  using inputs = std::conditional_t<picks_value<Flag>, gpuimg::inputs<&flipped::source, &flipped::flag>,
                                    gpuimg::inputs<&flipped::source>>;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }

  GPUIMG_HOST_DEVICE bool reverses(axis one) const { return (int(reversed) & int(one)) != 0 && flag() != 0; }

  GPUIMG_HOST_DEVICE unwritable<pixel_t<Source>> operator()(int x, int y) const {
    const rect from = footprint({x, y, 1, 1});
    return source(from.x, from.y);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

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

  template <class Other, class... SameFlag>
  flipped<Other, Flag> with_inputs(const Other& other, const SameFlag&...) const {
    return {other, reversed, flag};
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

/// The same for only those images of a batch whose flag is not zero.
template <class Flag>
auto flip(axis reversed, per_image<Flag> flags) {
  static_assert(std::is_integral_v<Flag>, "gpuimg: flip needs flags of bool or of an integer type");
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::flipped<Source, detail::image_value<Flag>>{source, reversed, {flags.values}};
  }};
}

}  // namespace views

/// Mirrors `source` into a destination of the same size. In place it needs a workspace.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status flip(const Source& source, Destination&& destination, axis reversed, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::flip(reversed), destination, stream);
}

/// Mirrors the images whose flag is not zero, and copies the others.
template <class Source, class Destination, class Flag, detail::stream_like Stream = cudaStream_t>
status flip(const Source& source, Destination&& destination, axis reversed, per_image<Flag> flags,
            Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::flip(reversed, flags), destination, stream);
}

}  // namespace gpuimg
