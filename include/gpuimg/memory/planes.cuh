// Lets the engines treat every kind of memory alike: an interleaved image is a single plane.
#pragma once

#include <gpuimg/memory/planar_view.cuh>

namespace gpuimg::detail {

/// Zero for an image that is not memory.
template <class Image>
inline constexpr int plane_count = 0;

template <class P, memory_space Space>
inline constexpr int plane_count<basic_view<P, Space>> = 1;

template <class P, memory_space Space>
inline constexpr int plane_count<basic_planar_view<P, Space>> = channel_count<std::remove_const_t<P>>;

template <class Image>
concept memory_view = plane_count<Image> > 0;

template <class Image>
concept planar_memory = memory_view<Image> && requires(Image image) { image.plane_stride(); };

template <memory_view View>
GPUIMG_DETAIL_INLINE auto plane_of(const View& view, [[maybe_unused]] int index) {
  if constexpr (planar_memory<View>) {
    return view.plane(index);
  } else {
    return view;
  }
}

/// What a plane holds: a pixel, or one channel of it.
template <memory_view View>
using element_t = std::remove_cvref_t<decltype(*std::declval<View>().data())>;

template <class View>
concept writable_memory =
    memory_view<View> && !std::is_const_v<std::remove_pointer_t<decltype(std::declval<View>().data())>>;

template <class P, memory_space Space>
GPUIMG_HOST_DEVICE basic_view<const P, Space> read_only(const basic_view<P, Space>& view) {
  return view;
}

template <class P, memory_space Space>
GPUIMG_HOST_DEVICE basic_planar_view<const P, Space> read_only(const basic_planar_view<P, Space>& view) {
  return view;
}

}  // namespace gpuimg::detail
