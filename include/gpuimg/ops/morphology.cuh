// Erosion and dilation with a rectangle.
#pragma once

#include <gpuimg/launch/copy.cuh>

namespace gpuimg {
namespace detail {

// Repeating the edge adds no new value, so it is the same as ignoring what lies outside.
template <bool Largest>
auto extreme_of(extent size) {
  return adaptor{[=]<class Source>(Source source) {
    return stencilled{with_border(source, border::replicate),
                      extreme_stencil<channel_t<pixel_t<Source>>, Largest>{size}};
  }};
}

}  // namespace detail

namespace views {

/// Each channel's smallest value in a rectangle of `size` round the pixel, as `cv::erode`. What lies outside the image
/// is ignored, and so is NaN. Refuses a side that is not from 1 to `max_taps`.
inline auto erode(extent size = {3, 3}) { return detail::extreme_of<false>(size); }

/// The same with the largest value, as `cv::dilate`.
inline auto dilate(extent size = {3, 3}) { return detail::extreme_of<true>(size); }

}  // namespace views

/// Erodes `source` into a destination of the same size. It does not work in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status erode(const Source& source, Destination&& destination, extent size = {3, 3}, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::erode(size), destination, stream);
}

/// Dilates `source` into a destination of the same size. It does not work in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status dilate(const Source& source, Destination&& destination, extent size = {3, 3}, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::dilate(size), destination, stream);
}

}  // namespace gpuimg
