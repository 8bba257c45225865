// Batches of equal images at a stride, tensors among them.
#pragma once

#include <gpuimg/memory/yuv_view.cuh>

namespace gpuimg {

/// The most images that a batch may have.
inline constexpr int max_batch = 1 << 24;

namespace detail {

inline status check_count(const char* name, int count) {
  if (count >= 0 && count <= max_batch) return {};
  return failure(status_code::bad_size, "%s count is %d; it must be from 0 to %d", name, count, max_batch);
}

/// The addresses from an image's first byte up to the one after its last.
struct byte_span {
  std::uintptr_t first = ~std::uintptr_t{0};
  std::uintptr_t end = 0;

  void take_in(const layout& plane) {
    if (is_empty(plane.size)) return;
    first = min(first, plane.address);
    end = max(end, plane.address + std::size_t(plane.size.height - 1) * plane.pitch + plane.row_bytes());
  }

  bool meets(byte_span other) const { return first < other.end && other.first < end; }
};

template <class View>
byte_span span_of(const View& view) {
  byte_span span;
  static_cast<void>(
      stored<View>::each_plane(view, [&](const layout& plane, bool) { return span.take_in(plane), status(); }));
  return span;
}

/// What the checks and the engines know of a batch. A specialization gives
///   varies                      whether its images may differ in size;
///   check(batch, name)          why the batch itself cannot be used, if it cannot;
///   span(batch)                 the bytes from its first to its last;
///   each_near(batch, span, f)   `f(index)` for at least the images that meet `span`, until one fails.
template <class Batch>
struct batch_traits {};

template <class Batch>
concept image_batch = requires { batch_traits<Batch>::varies; };

template <class Batch>
using image_in = std::remove_cvref_t<decltype(std::declval<const Batch&>()[0])>;

}  // namespace detail

/// `count` images like `first`, each `stride` bytes after the one before. `View` is an image, planar or YUV view. A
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
  GPUIMG_HOST_DEVICE View operator[](int index) const { return detail::moved(first_, unsigned(index) * stride_); }

  /// The same rectangle of each image.
  GPUIMG_HOST_DEVICE batch_view subview(rect area) const { return {first_.subview(area), count_, stride_}; }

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

  static byte_span span(const batch_view<View>& batch) {
    return {span_of(batch[0]).first, span_of(batch[max(batch.count() - 1, 0)]).end};
  }

  template <class Visit>
  static status each_near(const batch_view<View>& batch, byte_span wanted, Visit visit) {
    const byte_span first = span_of(batch[0]);
    const std::size_t stride = batch.stride();
    std::size_t index = wanted.first < first.end || stride == 0 ? 0 : (wanted.first - first.end) / stride + 1;
    for (; index < unsigned(batch.count()) && first.first + index * stride < wanted.end; ++index) {
      if (status result = visit(int(index)); !result) return result;
    }
    return {};
  }
};

}  // namespace gpuimg
