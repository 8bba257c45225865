// Batches of equal images at a stride, tensors among them.
#pragma once

#include <gpuimg/memory/overlap.cuh>
#include <gpuimg/memory/yuv_view.cuh>

namespace gpuimg {

/// The most images that a batch may have.
inline constexpr int max_batch = 1 << 24;

namespace detail {

inline status check_count(const char* name, int count) {
  if (count >= 0 && count <= max_batch) return {};
  return failure(status_code::bad_size, "%s count is %d; it must be from 0 to %d", name, count, max_batch);
}

/// One plane of one image of a batch.
struct batch_plane {
  layout bytes;
  bool one_to_one;  ///< As stored.cuh describes.
  int image;
  int plane;
};

/// Calls `visit(batch_plane)` for each plane of `view`, which is image `index` of its batch, until one fails.
template <class View, class Visit>
status each_plane_of(const View& view, int index, Visit visit) {
  int plane = 0;
  return stored<View>::each_plane(view, [&](const layout& bytes, bool one_to_one) {
    return visit(batch_plane{bytes, one_to_one, index, plane++});
  });
}

template <class View>
byte_bounds bounds_of(const View& view) {
  byte_bounds all;
  static_cast<void>(stored<View>::each_plane(
      view, [&](const layout& plane, bool) { return all = all.joined_with(byte_bounds::of(plane)), status(); }));
  return all;
}

/// What the checks and the engines know of a batch. A specialization gives
///   varies                      whether its images may differ in size;
///   check(batch, name)          why the batch itself cannot be used, if it cannot;
///   bounds(batch)               bounds that hold all its bytes;
///   each_near(batch, bounds, f) `f(batch_plane)` for at least the planes that meet `bounds`, until one fails.
template <class Batch>
struct batch_traits {};

template <class Batch>
concept image_batch = requires { batch_traits<Batch>::varies; };

template <class Batch>
using image_in = std::remove_cvref_t<decltype(std::declval<const Batch&>()[0])>;

}  // namespace detail

/// `count` images like `first`, each `stride` bytes after the one before. `View` is any view of memory. A
/// batch is accepted wherever an image is, and each step then applies to every image, all in one launch.
template <class View>
class batch_view {
 public:
  batch_view() = default;
  GPUIMG_HOST_DEVICE batch_view(const View& first, int count, std::size_t stride)
      : first_(first), count_(count), stride_(stride) {}

  GPUIMG_HOST_DEVICE int count() const { return count_; }
  /// Of each image.
  GPUIMG_HOST_DEVICE extent size() const { return first_.size(); }
  GPUIMG_HOST_DEVICE std::size_t stride() const { return stride_; }

  /// The image at `index`, unchecked.
  GPUIMG_HOST_DEVICE View operator[](int index) const {
    return detail::stored<View>::moved(first_, unsigned(index) * stride_);
  }

  /// The same rectangle of each image.
  GPUIMG_HOST_DEVICE auto subview(rect area) const {
    return batch_view<decltype(first_.subview(area))>(first_.subview(area), count_, stride_);
  }

 private:
  View first_;
  int count_ = 0;
  std::size_t stride_ = 0;
};

/// A tightly packed NCHW tensor in device memory. `P` names its channels, their type and their order.
template <class P, memory_space Space = memory_space::device>
batch_view<basic_planar_view<P, Space>> nchw(detail::same_const_t<P, detail::channel_t<std::remove_const_t<P>>>* data,
                                             int count, extent size) {
  const basic_planar_view<P, Space> first(data, size);
  return {first, count, first.plane_stride() * detail::channel_count<std::remove_const_t<P>>};
}

/// A tightly packed NHWC tensor in device memory.
template <class P, memory_space Space = memory_space::device>
batch_view<basic_view<P, Space>> nhwc(detail::same_const_t<P, detail::channel_t<std::remove_const_t<P>>>* data,
                                      int count, extent size) {
  const basic_view<P, Space> first(reinterpret_cast<P*>(data), size);
  return {first, count, first.pitch() * unsigned(size.height)};
}

/// The same from a pointer to whole pixels.
template <class P, memory_space Space = memory_space::device, class Given>
  requires(std::is_same_v<std::remove_const_t<Given>, std::remove_const_t<P>> && std::is_class_v<Given> &&
           !detail::short_float<std::remove_const_t<Given>>)
batch_view<basic_view<P, Space>> nhwc(Given* data, int count, extent size) {
  const basic_view<P, Space> first(data, size);
  return {first, count, first.pitch() * unsigned(size.height)};
}

template <class View>
struct detail::batch_traits<batch_view<View>> {
  static constexpr bool varies = false;

  static status check(const batch_view<View>& batch, const char* name) {
    if (status result = check_count(name, batch.count()); !result || batch.count() == 0) return result;
    // A batch that could not be made has one image, which says why.
    if (batch.count() == 1) return stored<View>::check(batch[0], name);
    constexpr std::size_t longest = std::size_t{1} << 56;
    if (batch.stride() > longest / unsigned(batch.count()))
      return failure(status_code::bad_pitch, "%s stride is %td; it must be from 0 to %zu bytes", name,
                     std::ptrdiff_t(batch.stride()), longest / unsigned(batch.count()));
    return stored<View>::each_plane(batch[0], [&](const layout& plane, bool) {
      if (batch.stride() % plane.pixel_alignment == 0) return status();
      return failure(status_code::misaligned, "%s stride %zu is not a multiple of %zu, the pixel type's alignment",
                     name, batch.stride(), plane.pixel_alignment);
    });
  }

  static byte_bounds bounds(const batch_view<View>& batch) {
    return bounds_of(batch[0]).repeated(batch.count(), batch.stride());
  }

  template <class Visit>
  static status each_near(const batch_view<View>& batch, const byte_bounds& wanted, Visit visit) {
    return each_plane_of(batch[0], 0, [&](const batch_plane& of_first) {
      const auto plane_at = [&](int index) {
        batch_plane found = of_first;
        found.bytes.address += unsigned(index) * batch.stride();
        found.image = index;
        return found;
      };
      const auto bounds_of_images = [&](int first, int end) {
        return byte_bounds::of(plane_at(first).bytes).repeated(end - first, batch.stride());
      };
      return each_meeting(wanted, 0, batch.count(), bounds_of_images,
                          [&](int index) { return visit(plane_at(index)); });
    });
  }
};

}  // namespace gpuimg
