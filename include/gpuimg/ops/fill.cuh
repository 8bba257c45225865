// Setting every pixel to one value.
#pragma once

#include <gpuimg/launch/copy.cuh>

namespace gpuimg {
namespace detail {

template <class P>
struct solid {
  static constexpr step_traits traits{};

  extent area;
  P value;

  GPUIMG_HOST_DEVICE extent size() const { return area; }
  GPUIMG_HOST_DEVICE P operator()(int, int) const { return value; }
};

}  // namespace detail

namespace views {

/// An image of `size` whose every pixel is `value`. It holds no memory, and starts a chain.
template <movable_pixel P>
auto constant(extent size, const P& value) {
  return detail::solid<P>{size, value};
}

}  // namespace views

/// Sets every pixel of `destination` to `value`: a pixel, or one number for all its channels.
template <class Destination, class Value = detail::pixel_of<Destination>>
status fill(Destination&& destination, const Value& value, cudaStream_t stream = nullptr) {
  using P = detail::pixel_of<Destination>;
  return gpuimg::copy(views::constant(destination.size(), detail::as_pixel<P>(value)), destination, stream);
}

}  // namespace gpuimg
