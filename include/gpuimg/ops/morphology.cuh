// Erosion and dilation, and what is made of the two.
#pragma once

#include <gpuimg/ops/blend.cuh>
#include <gpuimg/ops/footprint.cuh>

namespace gpuimg {
namespace detail {

// Repeating the edge adds no new value, so it is the same as ignoring what lies outside.
template <bool Largest>
auto extreme_of(const char* name, bool is_mirrored, extent size, shape outline) {
  return adaptor{[=]<class Source>(Source source) {
    return stencilled{with_border(source, border::replicate),
                      extreme_stencil<pixel_t<Source>, Largest>{size, outline, is_mirrored, name}};
  }};
}

template <bool Largest>
auto extreme_of(const char* name, bool is_mirrored, const footprint& own) {
  return adaptor{[=]<class Source>(Source source) {
    using filter = footprint_filter<pixel_t<Source>, Largest>;
    return filtered{with_border(source, border::constant(filter::outside())), filter(name, own, is_mirrored)};
  }};
}

// The dilation takes the mirrored shape, as in SciPy. With the same shape twice, as OpenCV has it, an even side would
// move the image by a pixel. A `Shape` is a size and an outline, or a footprint.

template <class... Shape>
auto opening_for(const char* name, const Shape&... under) {
  return extreme_of<false>(name, false, under...) | extreme_of<true>(name, true, under...);
}

template <class... Shape>
auto closing_for(const char* name, const Shape&... under) {
  return extreme_of<true>(name, true, under...) | extreme_of<false>(name, false, under...);
}

/// The first pixel less the second, saturated.
struct subtract_pixels : no_parameters {
  static constexpr const char* source_name = "source";
  static constexpr const char* second_name = "source";

  template <class P>
  GPUIMG_DETAIL_INLINE P operator()(const P& first, const P& second) const {
    using channel = channel_t<P>;
    return mix_channels(first, second, [](channel a, channel b) {
      if constexpr (std::is_unsigned_v<channel>) {
        return channel(a - min_of(a, b));
      } else {
        return saturate<channel>(add(to_real<real_t<channel>>(a), -to_real<real_t<channel>>(b)));
      }
    });
  }
};

/// The step `source | first` less `source | second`.
template <class First, class Second>
auto difference_of(First first, Second second) {
  return adaptor{[=](auto source) { return combine(source | first, source | second, subtract_pixels{}); }};
}

template <class... Shape>
auto gradient_for(const Shape&... under) {
  constexpr const char* name = "morphological_gradient";
  return difference_of(extreme_of<true>(name, false, under...), extreme_of<false>(name, false, under...));
}

template <class Given>
concept size_or_footprint = or_stream<Given, extent> || std::is_same_v<std::remove_cvref_t<Given>, footprint>;

/// A footprint has no outline.
template <class Source, class Destination, class Step, class Size, class Shape, class Stream>
status write_morphology(const Source& source, Destination& destination, Step step, Size& size, Shape& outline,
                        Stream& stream) {
  if constexpr (!std::is_same_v<std::remove_const_t<Size>, footprint> || is_stream<Shape>) {
    return write_step(source, destination, step, size, outline, stream);
  } else {
    static_assert(instance_of<Shape, left_out>, "gpuimg: a footprint takes no shape");
    return write_step(source, destination, step, size, stream);
  }
}

}  // namespace detail

namespace views {

/// Each channel's smallest value under a shape of `size` round the pixel, as `cv::erode`. What lies outside the image
/// is ignored, and so is NaN. Refuses a side that is not from 1 to `max_neighbourhood`.
inline auto erode(extent size = {3, 3}, shape outline = shape::rectangle) {
  return detail::extreme_of<false>("erode", false, size, outline);
}

/// The same with the largest value, as `cv::dilate`.
inline auto dilate(extent size = {3, 3}, shape outline = shape::rectangle) {
  return detail::extreme_of<true>("dilate", false, size, outline);
}

// These five are those of `cv::morphologyEx`. With an even side, all but the gradient are SciPy's.

/// Eroded and then dilated, which removes bright specks.
inline auto opening(extent size = {3, 3}, shape outline = shape::rectangle) {
  return detail::opening_for("opening", size, outline);
}

/// Dilated and then eroded, which fills dark holes.
inline auto closing(extent size = {3, 3}, shape outline = shape::rectangle) {
  return detail::closing_for("closing", size, outline);
}

/// The dilation less the erosion.
inline auto morphological_gradient(extent size = {3, 3}, shape outline = shape::rectangle) {
  return detail::gradient_for(size, outline);
}

/// The image less its opening: what is bright and smaller than the shape.
inline auto top_hat(extent size = {3, 3}, shape outline = shape::rectangle) {
  return detail::difference_of(unchanged(), detail::opening_for("top_hat", size, outline));
}

/// The closing less the image: what is dark and smaller than the shape.
inline auto black_hat(extent size = {3, 3}, shape outline = shape::rectangle) {
  return detail::difference_of(detail::closing_for("black_hat", size, outline), unchanged());
}

// The same under a footprint, with the results of `scipy.ndimage`, but that `dilate` and the gradient do not mirror it,
// as in OpenCV. They refuse a footprint of zeros, and a side past `max_footprint`.

inline auto erode(const footprint& own) { return detail::extreme_of<false>("erode", false, own); }
inline auto dilate(const footprint& own) { return detail::extreme_of<true>("dilate", false, own); }
inline auto opening(const footprint& own) { return detail::opening_for("opening", own); }
inline auto closing(const footprint& own) { return detail::closing_for("closing", own); }
inline auto morphological_gradient(const footprint& own) { return detail::gradient_for(own); }
inline auto top_hat(const footprint& own) {
  return detail::difference_of(unchanged(), detail::opening_for("top_hat", own));
}
inline auto black_hat(const footprint& own) {
  return detail::difference_of(detail::closing_for("black_hat", own), unchanged());
}

}  // namespace views

// Each of these writes what its view gives, to a destination of the same size. A footprint may stand in the place of
// the size. Only with a workspace does it work in place.

template <class Source, class Destination, detail::size_or_footprint Size = extent,
          detail::stream_like Stream = cudaStream_t>
status erode(const Source& source, Destination&& destination, Size&& size = {3, 3}, Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::erode(options...); };
  return detail::write_step(source, destination, step, size, stream);
}

template <class Source, class Destination, detail::among<shape> Shape, detail::stream_like Stream = cudaStream_t>
status erode(const Source& source, Destination&& destination, extent size, Shape outline, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::erode(size, outline), destination, stream);
}

template <class Source, class Destination, detail::size_or_footprint Size = extent,
          detail::stream_like Stream = cudaStream_t>
status dilate(const Source& source, Destination&& destination, Size&& size = {3, 3}, Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::dilate(options...); };
  return detail::write_step(source, destination, step, size, stream);
}

template <class Source, class Destination, detail::among<shape> Shape, detail::stream_like Stream = cudaStream_t>
status dilate(const Source& source, Destination&& destination, extent size, Shape outline, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::dilate(size, outline), destination, stream);
}

template <class Source, class Destination, detail::size_or_footprint Size = extent,
          detail::or_stream<shape> Shape = detail::left_out<shape>, detail::stream_like Stream = cudaStream_t>
status opening(const Source& source, Destination&& destination, Size&& size = {3, 3},
               Shape&& outline = {shape::rectangle}, Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::opening(options...); };
  return detail::write_morphology(source, destination, step, size, outline, stream);
}

template <class Source, class Destination, detail::size_or_footprint Size = extent,
          detail::or_stream<shape> Shape = detail::left_out<shape>, detail::stream_like Stream = cudaStream_t>
status closing(const Source& source, Destination&& destination, Size&& size = {3, 3},
               Shape&& outline = {shape::rectangle}, Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::closing(options...); };
  return detail::write_morphology(source, destination, step, size, outline, stream);
}

template <class Source, class Destination, detail::size_or_footprint Size = extent,
          detail::or_stream<shape> Shape = detail::left_out<shape>, detail::stream_like Stream = cudaStream_t>
status morphological_gradient(const Source& source, Destination&& destination, Size&& size = {3, 3},
                              Shape&& outline = {shape::rectangle}, Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::morphological_gradient(options...); };
  return detail::write_morphology(source, destination, step, size, outline, stream);
}

template <class Source, class Destination, detail::size_or_footprint Size = extent,
          detail::or_stream<shape> Shape = detail::left_out<shape>, detail::stream_like Stream = cudaStream_t>
status top_hat(const Source& source, Destination&& destination, Size&& size = {3, 3},
               Shape&& outline = {shape::rectangle}, Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::top_hat(options...); };
  return detail::write_morphology(source, destination, step, size, outline, stream);
}

template <class Source, class Destination, detail::size_or_footprint Size = extent,
          detail::or_stream<shape> Shape = detail::left_out<shape>, detail::stream_like Stream = cudaStream_t>
status black_hat(const Source& source, Destination&& destination, Size&& size = {3, 3},
                 Shape&& outline = {shape::rectangle}, Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::black_hat(options...); };
  return detail::write_morphology(source, destination, step, size, outline, stream);
}

}  // namespace gpuimg
