// Setting every pixel to one value.
#pragma once

#include <gpuimg/ops/generate.cuh>

namespace gpuimg {
namespace detail {

template <class P>
struct same_everywhere {
  P value;

  GPUIMG_HOST_DEVICE unwritable<P> operator()(int, int) const { return value; }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;
};

}  // namespace detail

namespace views {

/// An image of `size` whose every pixel is `value`. It holds no memory, and starts a chain.
template <movable_pixel P>
auto constant(extent size, const P& value) {
  return views::generate(size, detail::same_everywhere<P>{value});
}

}  // namespace views

/// Sets every pixel of `destination` to `value`: a pixel, or one number for all its channels.
template <class Destination, class Value = detail::pixel_of<Destination>, detail::stream_like Stream = cudaStream_t>
status fill(Destination&& destination, const Value& value, Stream&& stream = nullptr) {
  using P = detail::pixel_of<Destination>;
  return gpuimg::copy(views::constant(detail::size_to_fill(destination), detail::as_pixel<P>(value)), destination,
                      stream);
}

}  // namespace gpuimg
