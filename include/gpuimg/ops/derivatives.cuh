// Sobel's and Scharr's derivatives, and the Laplacian.
#pragma once

#include <gpuimg/ops/filter_2d.cuh>
#include <gpuimg/ops/flip.cuh>

namespace gpuimg {
namespace detail {

inline constexpr int longest_derivative = 7;

/// A channel that holds a derivative of `Channel`.
template <class Channel>
using slope_t = std::conditional_t<sizeof(Channel) == 1, std::int16_t, real_t<Channel>>;

enum class derivative { sobel, scharr, laplacian };

/// Coefficient `index` of (1 + t)^(taps - 1 - order) · (t - 1)^order.
constexpr double sobel_tap(int taps, int order, int index) {
  if (index < 0 || index >= taps) return 0;
  if (taps == 1) return 1;
  const int inner = max_of(order - 1, 0);
  return sobel_tap(taps - 1, inner, index - 1) + (order > 0 ? -1 : 1) * sobel_tap(taps - 1, inner, index);
}

inline filter_grid derivative_taps(derivative kind, axis along, int given_side) {
  const int side = clamp(given_side, 3, longest_derivative);
  const auto smoothing = [&](int index) {
    if (kind == derivative::scharr) return index == 1 ? 10.0 : 3.0;
    return given_side == 1 ? double(index == 1) : sobel_tap(side, 0, index);
  };
  double taps[longest_derivative * longest_derivative];
  for (int i = 0; i < side * side; ++i) {
    const int order = kind == derivative::laplacian ? 2 : 1;
    const double across = sobel_tap(side, order, i % side) * smoothing(i / side);
    const double down = sobel_tap(side, order, i / side) * smoothing(i % side);
    taps[i] = (along == axis::y ? 0 : across) + (along == axis::x ? 0 : down);
  }
  return {taps, {side, side}};
}

template <class From, class To>
struct derivative_filter : grid_filter<From, To, longest_derivative> {
  derivative kind;
  axis along;
  int side;
  bool has_default_type;

  status check() const {
    const char* const name = kind == derivative::sobel ? "sobel" : kind == derivative::scharr ? "scharr" : "laplacian";
    if (kind != derivative::laplacian && along != axis::x && along != axis::y)
      return failure(status_code::bad_value, "%s axis is %d; it must be axis::x or axis::y", name, int(along));
    if (has_default_type && side == 7 && std::is_integral_v<channel_t<To>>)
      return failure(status_code::bad_format,
                     "%s with a side of 7 overflows the default int16_t; name wider pixels, as in %s<float>", name,
                     name);
    if (side >= 1 && side <= longest_derivative && side % 2 == 1) return {};
    return failure(status_code::bad_size, "%s side is %d; it must be 1, 3, 5 or 7", name, side);
  }
};

template <class P, class Border>
auto derivative_of(derivative kind, axis along, int side, Border outside) {
  return adaptor{[=]<class Source>(Source source) {
    using from = pixel_t<Source>;
    using to = unless_void<P, pixel_like<from, slope_t<channel_t<from>>, channel_count<from>>>;
    const grid_filter<from, to, longest_derivative> sums(derivative_taps(kind, along, side));
    return filtered{with_border(source, outside),
                    derivative_filter<from, to>{sums, kind, along, side, std::is_void_v<P>}};
  }};
}

}  // namespace detail

namespace views {

// These three give `int16_t` channels for bytes and floating-point ones otherwise, or pixels of `P` if that is given.
// They refuse a side other than 1, 3, 5 and 7, and `axis::both`. Over bytes a side of 7 needs `P`, since `int16_t`
// cannot hold its results.

/// The first derivative, as `cv::Sobel`. A side of 1 takes three taps and does not smooth.
template <class P = void, class Border = detail::mirror_border>
auto sobel(axis along, int side = 3, Border outside = {}) {
  return detail::derivative_of<P>(detail::derivative::sobel, along, side, outside);
}

/// The same from 3×3 pixels, and nearer to equal in all directions, as `cv::Scharr`.
template <class P = void, class Border = detail::mirror_border>
auto scharr(axis along, Border outside = {}) {
  return detail::derivative_of<P>(detail::derivative::scharr, along, 3, outside);
}

/// The sum of the two second derivatives, as `cv::Laplacian`.
template <class P = void, class Border = detail::mirror_border>
auto laplacian(int side = 1, Border outside = {}) {
  return detail::derivative_of<P>(detail::derivative::laplacian, axis::both, side, outside);
}

}  // namespace views

// Each of these writes what its view gives, in the pixel type of `destination`.

template <class Source, class Destination, detail::or_stream<int> Side = int,
          class Border = detail::left_out<detail::mirror_border>, detail::stream_like Stream = cudaStream_t>
status sobel(const Source& source, Destination&& destination, axis along, Side&& side = 3, Border&& outside = {},
             Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::sobel<detail::pixel_of<Destination>>(along, options...);
  };
  return detail::write_step(source, destination, step, side, outside, stream);
}

template <class Source, class Destination, class Border = detail::mirror_border,
          detail::stream_like Stream = cudaStream_t>
status scharr(const Source& source, Destination&& destination, axis along, Border&& outside = {},
              Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::scharr<detail::pixel_of<Destination>>(along, options...);
  };
  return detail::write_step(source, destination, step, outside, stream);
}

template <class Source, class Destination, detail::or_stream<int> Side = int,
          class Border = detail::left_out<detail::mirror_border>, detail::stream_like Stream = cudaStream_t>
status laplacian(const Source& source, Destination&& destination, Side&& side = 1, Border&& outside = {},
                 Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::laplacian<detail::pixel_of<Destination>>(options...); };
  return detail::write_step(source, destination, step, side, outside, stream);
}

}  // namespace gpuimg
