// Lets the engines treat every kind of memory alike: an interleaved image is a single plane.
#pragma once

#include <gpuimg/memory/planar_view.cuh>

namespace gpuimg::detail {

/// Planes that have nothing in common but their size.
template <class P, memory_space Space>
struct separate_planes {
  using value_type = std::remove_const_t<P>;
  using plane_type = basic_view<same_const_t<P, channel_t<value_type>>, Space>;
  static constexpr memory_space space = Space;

  plane_type planes[channel_count<value_type>];

  GPUIMG_HOST_DEVICE auto* data() const { return planes[0].data(); }
  GPUIMG_HOST_DEVICE extent size() const { return planes[0].size(); }
  GPUIMG_HOST_DEVICE const plane_type& plane(int index) const { return planes[index]; }

  GPUIMG_HOST_DEVICE value_type operator()(int x, int y) const {
    return make_pixel<value_type>([&](int c) { return planes[c](x, y); });
  }
};

template <class Image, template <class, memory_space> class View>
inline constexpr bool is_view = false;
template <template <class, memory_space> class View, class P, memory_space Space>
inline constexpr bool is_view<View<P, Space>, View> = true;

template <class Image>
concept planar_memory = is_view<Image, basic_planar_view> || is_view<Image, separate_planes>;

template <class Image>
concept memory_view = is_view<Image, basic_view> || planar_memory<Image>;

/// Zero for an image that is not memory.
template <class Image>
inline constexpr int plane_count = memory_view<Image>;
template <planar_memory Image>
inline constexpr int plane_count<Image> = channel_count<pixel_t<Image>>;

template <memory_view View>
GPUIMG_DETAIL_INLINE auto plane_of(const View& view, [[maybe_unused]] int index) {
  if constexpr (planar_memory<View>) {
    return view.plane(index);
  } else {
    return view;
  }
}

template <memory_view View, class P>
GPUIMG_DETAIL_INLINE void store_pixel(const View& view, int x, int y, const P& value) {
  if constexpr (is_view<View, separate_planes>) {
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < plane_count<View>; ++c) view.plane(c).store(x, y, detail::unpack(value)[c]);
  } else {
    view.store(x, y, value);
  }
}

/// What a plane holds: a pixel, or one channel of it.
template <memory_view View>
using element_t = std::remove_cvref_t<decltype(*std::declval<View>().data())>;

template <class View>
concept writable_memory =
    memory_view<View> && !std::is_const_v<std::remove_pointer_t<decltype(std::declval<View>().data())>>;

template <template <class, memory_space> class View, class P, memory_space Space>
GPUIMG_HOST_DEVICE View<const P, Space> read_only(const View<P, Space>& view) {
  return view;
}

}  // namespace gpuimg::detail
