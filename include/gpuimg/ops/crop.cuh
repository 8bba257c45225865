// Cutting a rectangle out of an image.
#pragma once

#include <gpuimg/detail/step/steered.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <readable_image Source>
struct cropped {
  static constexpr step_traits traits{.reads = reading::shifted, .sets_size = true};

  Source source;
  rect area;

  GPUIMG_HOST_DEVICE extent size() const { return size_of(area); }
  GPUIMG_HOST_DEVICE unwritable<pixel_t<Source>> operator()(int x, int y) const {
    return source(area.x + x, area.y + y);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  GPUIMG_HOST_DEVICE rect footprint(rect part) const {
    return {area.x + part.x, area.y + part.y, part.width, part.height};
  }

  template <class Run>
  GPUIMG_DETAIL_INLINE Run finish(const Run& run, int, int) const {
    return run;
  }

  template <class Other>
  cropped<Other> with_inputs(const Other& other) const {
    return {other, area};
  }

  status check() const {
    return contains(source.size(), area) ? status() : rectangle_outside("crop", "rectangle", area, source.size());
  }
};

template <class Source>
GPUIMG_DETAIL_INLINE void take_value(cropped<Source>& step, point corner) {
  step.area.x = clamp(corner.x, 0, step.source.size().width - step.area.width);
  step.area.y = clamp(corner.y, 0, step.source.size().height - step.area.height);
}

}  // namespace detail

namespace views {

/// The pixels of `area`. Refuses a rectangle that leaves the image.
inline auto crop(rect area) {
  return detail::adaptor{[=]<class Source>(Source source) { return detail::cropped<Source>{source, area}; }};
}

/// A rectangle of `size` at each image's own corner. One that would leave its image is moved back inside. Refuses a
/// size that does not fit.
inline auto crop(extent size, per_image<point> corners) {
  return detail::adaptor{[=](auto source) { return detail::steer(source | crop(detail::whole(size)), corners); }};
}

}  // namespace views

/// Copies `area` of `source` to a destination of that size.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status crop(const Source& source, Destination&& destination, rect area, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::crop(area), destination, stream);
}

}  // namespace gpuimg
