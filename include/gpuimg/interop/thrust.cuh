// Thrust's vectors as views, and any view or chain as a range for Thrust's algorithms.
#pragma once

#include <gpuimg/interop/strided_array.cuh>
#include <gpuimg/ops/copy.cuh>

#include <gpuimg/core/hide_macros.inc>

#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <gpuimg/core/restore_macros.inc>

namespace gpuimg {
namespace detail {

template <class P>
image_view<P> view_of_pixels(P* data, std::size_t count, extent size) {
  if (is_empty(size) || std::size_t(size.width) * std::size_t(size.height) <= count) return {data, size};
  return refused<image_view<P>>(
      {view_fault::cause::too_short, {size.width, size.height, narrowed(std::int64_t(count))}});
}

template <class Image>
struct pixel_at_index {
  using reference = decltype(std::declval<const Image&>()(0, 0));

  Image image;

  GPUIMG_HOST_DEVICE reference operator()(std::int64_t index) const {
    const int width = image.size().width;
    return image(int(index % width), int(index / width));
  }
};

template <class Iterator>
struct pixel_range {
  Iterator first;
  std::int64_t count;

  Iterator begin() const { return first; }
  Iterator end() const { return first + count; }
};

}  // namespace detail

/// A vector as tightly packed rows, in place. If it is too short, any call that is given the view says so.
template <class P, class Allocator>
image_view<P> view_of(thrust::device_vector<P, Allocator>& pixels, extent size) {
  return detail::view_of_pixels(thrust::raw_pointer_cast(pixels.data()), pixels.size(), size);
}

template <class P, class Allocator>
image_view<const P> view_of(const thrust::device_vector<P, Allocator>& pixels, extent size) {
  return detail::view_of_pixels(thrust::raw_pointer_cast(pixels.data()), pixels.size(), size);
}

template <class P, class Allocator>
void view_of(const thrust::device_vector<P, Allocator>&&, extent) = delete;

/// The pixels of a view or a chain in row order, with `begin()` and `end()`. Thrust runs where they live, and may
/// write to those of a writable interleaved view. Throws `gpuimg::error` where `copy` would refuse the image.
template <class Image>
auto pixels(Image&& image) {
  const auto source = detail::as_held_source(std::forward<Image>(image));
  gpuimg::check(source).check();
  auto held = detail::as_view(image);
  using chain = decltype(held);
  static_assert(!detail::is_batch<std::remove_const_t<decltype(source)>>,
                "gpuimg: pixels takes one image; index the batch");
  using system = std::conditional_t<detail::reads_from<chain, memory_space::host>, thrust::host_system_tag,
                                    thrust::device_system_tag>;
  using reader = detail::pixel_at_index<chain>;
  using iterator = thrust::transform_iterator<reader, thrust::counting_iterator<std::int64_t, system>,
                                              typename reader::reference, pixel_t<chain>>;
  return detail::pixel_range<iterator>{iterator(thrust::counting_iterator<std::int64_t, system>(0), reader{held}),
                                       std::int64_t{source.size().width} * source.size().height};
}

}  // namespace gpuimg
