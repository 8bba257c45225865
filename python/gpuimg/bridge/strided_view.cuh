// An array with any strides, such as `photo[::2, ::-1]`, as a source.
#pragma once

#include <gpuimg/memory/overlap.cuh>
#include <gpuimg/memory/stored.cuh>

namespace gpuimg::python {

/// It is read a value at a time. Steps are in bytes, and may be zero or negative.
template <class P, memory_space Space>
struct strided_view {
  using channel = detail::channel_t<P>;
  static constexpr memory_space space = Space;

  const unsigned char* data = nullptr;
  extent area{};
  std::int64_t row_step = 0;
  std::int64_t pixel_step = 0;
  std::int64_t channel_step = 0;

  GPUIMG_HOST_DEVICE extent size() const { return area; }

  GPUIMG_DETAIL_INLINE P operator()(int x, int y) const {
    const unsigned char* const pixel = data + y * row_step + x * pixel_step;
    return detail::make_pixel<P>([&](int c) { return *reinterpret_cast<const channel*>(pixel + c * channel_step); });
  }

  /// All from its lowest byte to its highest.
  detail::layout span() const {
    if (detail::is_empty(area)) return {};
    std::int64_t lowest = 0;
    std::int64_t end = sizeof(channel);
    for (const std::int64_t reach :
         {(area.height - 1) * row_step, (area.width - 1) * pixel_step, (detail::channel_count<P> - 1) * channel_step})
      (reach < 0 ? lowest : end) += reach;
    return detail::layout_of_array(data + lowest, std::size_t(end - lowest));
  }
};

}  // namespace gpuimg::python

template <class P, gpuimg::memory_space Space>
struct gpuimg::detail::stored<gpuimg::python::strided_view<P, Space>> {
  using view = python::strided_view<P, Space>;
  static constexpr bool always_loads = true;

  static status check(const view& image, const char* name) {
    if (reinterpret_cast<std::uintptr_t>(image.data) % alignof(typename view::channel) == 0)
      return check_size(name, image.area);
    return failure(status_code::misaligned, "%s does not start at a multiple of its dtype's size", name);
  }

  template <class Visit>
  static status each_plane(const view& image, Visit visit) {
    return visit(image.span(), false);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const view& image, rect area) {
    return area.y >= 0 && area.y + area.height <= image.area.height;
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> load(const view& image, int x, int y) {
    return make_run<P, N>([&](int i) { return image(clamp(x + i, 0, image.area.width - 1), y); });
  }

  GPUIMG_HOST_DEVICE static view moved(view image, std::size_t bytes) {
    image.data = detail::moved(image.data, bytes);
    return image;
  }
};
