// Batches of images of any sizes, at unrelated pointers.
#pragma once

#include <cstdlib>
#include <gpuimg/memory/batch_view.cuh>
#include <gpuimg/memory/image.cuh>

namespace gpuimg {
namespace detail {

/// A piece of one image of a list. A launch has blocks for each, so its work grows with the pixels.
struct patch {
  static constexpr int width = 256;
  static constexpr int height = 32;

  int index;
  point corner;
};

/// An image of a list, in the order of addresses.
struct listed_span {
  byte_span bytes;
  std::uintptr_t furthest_end;  ///< Of this image and those before it.
  int index;
};

/// An array that the host can read, and the GPU too if it is for the device.
template <class T>
struct mirrored_array {
  const T* on_host;
  const T* on_device;

  GPUIMG_DETAIL_INLINE const T& operator[](std::size_t index) const {
#ifdef __CUDA_ARCH__
    return on_device[index];
#else
    return on_host[index];
#endif
  }
};

/// What a chain or a launch holds of a `view_list`.
template <class View>
struct list_view {
  mirrored_array<View> views;
  mirrored_array<patch> patches;
  const listed_span* spans;
  int images;
  int patch_count;

  GPUIMG_HOST_DEVICE int count() const { return images; }
  GPUIMG_HOST_DEVICE View operator[](int index) const { return images > 0 ? views[index] : View(); }
};

template <class View>
struct batch_traits<list_view<View>> {
  static constexpr bool varies = true;

  static status check(const list_view<View>&, const char*) { return {}; }

  static byte_span span(const list_view<View>& list) {
    return list.images == 0 ? byte_span()
                            : byte_span{list.spans[0].bytes.first, list.spans[list.images - 1].furthest_end};
  }

  template <class Visit>
  static status each_near(const list_view<View>& list, byte_span wanted, Visit visit) {
    int first = 0;
    for (int step = max_batch; step > 0; step /= 2) {
      if (first + step <= list.images && list.spans[first + step - 1].furthest_end <= wanted.first) first += step;
    }
    for (int i = first; i < list.images && list.spans[i].bytes.first < wanted.end; ++i) {
      if (status result = visit(list.spans[i].index); !result) return result;
    }
    return {};
  }
};

}  // namespace detail

/// A batch of image, planar or YUV views of any sizes. It keeps a copy of the views, not of their pixels, and must
/// outlive the work that uses it. It is accepted wherever a `batch_view` is, but has no one `size()`.
template <class View>
class view_list {
 public:
  view_list() = default;

  /// For device views it allocates and uploads in the order of `stream`, which must outlive the list. Throws
  /// `gpuimg::error` for a bad count, or if there is not enough memory. The views are checked where they are used.
  view_list(const View* views, int count, cudaStream_t stream = nullptr) {
    detail::check_count("view list", count).check();
    if (views == nullptr && count > 0)
      detail::failure(status_code::null_pointer, "view list pointer is null, but its count is %d", count).check();
    std::int64_t patch_count = 0;
    for (int i = 0; i < count; ++i) patch_count += patches_in(views[i].size());
    if (patch_count > max_side)
      detail::failure(status_code::bad_size, "view list has more than 2^37 pixels, counting whole patches of 256x32")
          .check();

    views_ = host_image<View>({1, count});
    spans_ = host_image<detail::listed_span>({1, count});
    patches_ = host_image<detail::patch>({1, int(patch_count)});
    detail::patch* next = patches_.data();
    for (int i = 0; i < count; ++i) {
      views_(0, i) = views[i];
      spans_(0, i) = {detail::span_of(views[i]), 0, i};
      const extent size = patches_in(views[i].size()) > 0 ? views[i].size() : extent{};
      for (int y = 0; y < size.height; y += detail::patch::height) {
        for (int x = 0; x < size.width; x += detail::patch::width) *next++ = {i, {x, y}};
      }
    }
    if (count == 0) return;
    sort_spans();
    if constexpr (View::space == memory_space::device) {
      device_views_ = uploaded(views_, stream);
      device_patches_ = uploaded(patches_, stream);
    }
  }

  int count() const { return views_.size().height; }

  /// The view at `index`, unchecked.
  const View& operator[](int index) const { return views_(0, index); }

 private:
  template <class Owner>
  friend auto detail::view_of_owner(Owner&);

  detail::list_view<View> view() const {
    return {{views_.data(), device_views_.data()},
            {patches_.data(), device_patches_.data()},
            spans_.data(),
            count(),
            patches_.size().height};
  }

  static std::int64_t patches_in(extent size) {
    if (detail::is_empty(size) || detail::max(size.width, size.height) > max_side) return 0;
    return std::int64_t{detail::divide_up(size.width, detail::patch::width)} *
           detail::divide_up(size.height, detail::patch::height);
  }

  void sort_spans() {
    std::qsort(spans_.data(), std::size_t(count()), sizeof(detail::listed_span), [](const void* a, const void* b) {
      const auto first = [](const void* span) { return static_cast<const detail::listed_span*>(span)->bytes.first; };
      return int(first(a) > first(b)) - int(first(a) < first(b));
    });
    std::uintptr_t furthest = 0;
    for (int i = 0; i < count(); ++i)
      spans_(0, i).furthest_end = furthest = detail::max(furthest, spans_(0, i).bytes.end);
  }

  template <class T>
  static image<T> uploaded(const host_image<T>& column, cudaStream_t stream) {
    // Long rows, which have no padding between them, make one array.
    constexpr int row = 128;
    const int count = column.size().height;
    image<T> array({row, detail::divide_up(count, row)}, stream);
    detail::from_cuda(
        cudaMemcpyAsync(array.data(), column.data(), sizeof(T) * unsigned(count), cudaMemcpyHostToDevice, stream),
        "uploading a view list")
        .check();
    return array;
  }

  host_image<View> views_;
  host_image<detail::listed_span> spans_;
  host_image<detail::patch> patches_;
  image<View> device_views_;
  image<detail::patch> device_patches_;
};

template <class View>
inline constexpr bool detail::is_owner<view_list<View>> = true;

}  // namespace gpuimg
