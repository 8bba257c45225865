// A view of an image that keeps each channel in a plane of its own, as neural networks do.
#pragma once

#include <gpuimg/memory/view.cuh>

namespace gpuimg {

template <class P, memory_space Space>
class basic_planar_view;

namespace detail {

template <class Planar, class Plane>
GPUIMG_HOST_DEVICE Planar with_first_plane(Planar view, const Plane& plane) {
  view.first_ = plane;
  return view;
}

template <class P, memory_space Space>
GPUIMG_HOST_DEVICE basic_planar_view<P, Space> moved(const basic_planar_view<P, Space>& view, std::size_t bytes) {
  return with_first_plane(view, detail::moved(view.plane(0), bytes));
}

}  // namespace detail

/// One plane for each channel of `P`, in `P`'s channel order. All planes have one pitch.
template <class P, memory_space Space>
class basic_planar_view {
  using value_type = std::remove_const_t<P>;
  using channel = detail::same_const_t<P, detail::channel_t<value_type>>;

 public:
  static constexpr memory_space space = Space;

  basic_planar_view() = default;

  /// `pitch` and `plane_stride` are the distances between rows and between planes, in bytes.
  GPUIMG_HOST_DEVICE basic_planar_view(channel* data, extent size, std::size_t pitch, std::size_t plane_stride)
      : first_(data, size, pitch), plane_stride_(plane_stride) {}

  /// Each plane starts where the last row of the one before ends, padding included.
  GPUIMG_HOST_DEVICE basic_planar_view(channel* data, extent size, std::size_t pitch)
      : basic_planar_view(data, size, pitch, pitch * std::size_t(size.height)) {}

  /// A tightly packed CHW tensor.
  GPUIMG_HOST_DEVICE basic_planar_view(channel* data, extent size)
      : basic_planar_view(data, size, std::size_t(size.width) * sizeof(channel)) {}

  /// A writable view converts to a read-only one.
  template <class Writable>
    requires(std::is_same_v<const Writable, P> && !std::is_const_v<Writable>)
  GPUIMG_HOST_DEVICE basic_planar_view(const basic_planar_view<Writable, Space>& other)
      : first_(other.first_), plane_stride_(other.plane_stride_) {}

  GPUIMG_HOST_DEVICE channel* data() const { return first_.data(); }
  GPUIMG_HOST_DEVICE extent size() const { return first_.size(); }
  GPUIMG_HOST_DEVICE std::size_t pitch() const { return first_.pitch(); }
  GPUIMG_HOST_DEVICE std::size_t plane_stride() const { return plane_stride_; }

  /// Channel `index` as an image of its own. The index is not checked.
  GPUIMG_HOST_DEVICE basic_view<channel, Space> plane(int index) const {
    if (index == 0 || data() == nullptr) return first_;
    auto* bytes = reinterpret_cast<detail::same_const_t<P, unsigned char>*>(data());
    return {reinterpret_cast<channel*>(bytes + std::size_t(index) * plane_stride_), size(), pitch()};
  }

  /// A copy of the pixel at (x, y), unchecked. To write one, use `store`.
  GPUIMG_HOST_DEVICE detail::unwritable<value_type> operator()(int x, int y) const {
    return detail::make_pixel<value_type>([&](int c) { return plane(c)(x, y); });
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  /// Writes each channel of the pixel at (x, y) to its plane, unchecked.
  template <std::integral X, std::integral Y>
  GPUIMG_HOST_DEVICE void store(X x, Y y, const P& value) const
    requires(!std::is_const_v<P>)
  {
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < detail::channel_count<P>; ++c) plane(c).store(x, y, detail::unpack(value)[c]);
  }

  /// As `basic_view::subview`.
  GPUIMG_HOST_DEVICE basic_planar_view subview(rect area) const {
    return detail::with_first_plane(*this, first_.subview(area));
  }

 private:
  template <class, memory_space>
  friend class basic_planar_view;

  template <class Planar, class Plane>
  friend GPUIMG_HOST_DEVICE Planar detail::with_first_plane(Planar, const Plane&);

  basic_view<channel, Space> first_;
  std::size_t plane_stride_ = 0;
};

template <class P>
using planar_view = basic_planar_view<P, memory_space::device>;

template <class P>
using host_planar_view = basic_planar_view<P, memory_space::host>;

}  // namespace gpuimg
