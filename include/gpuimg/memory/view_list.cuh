// Batches of images of any sizes, at unrelated pointers.
#pragma once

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

GPUIMG_HOST_DEVICE inline std::int64_t patches_in(extent size) {
  if (is_empty(size) || max_of(size.width, size.height) > max_side) return 0;
  return std::int64_t{divide_up(size.width, patch::width)} * divide_up(size.height, patch::height);
}

/// A list keeps its planes in the order of their addresses, as the implicit tree that `each_meeting` searches.
struct listed_plane {
  batch_plane own;
  byte_bounds subtree;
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
  const listed_plane* planes;
  int plane_count;
  int images;
  int patch_count;

  GPUIMG_HOST_DEVICE int count() const { return images; }
  GPUIMG_HOST_DEVICE View operator[](int index) const { return images > 0 ? views[index] : View(); }
};

template <class View>
struct batch_traits<list_view<View>> {
  static constexpr bool varies = true;

  static status check(const list_view<View>&, const char*) { return {}; }

  static byte_bounds bounds(const list_view<View>& list) {
    return list.plane_count == 0 ? byte_bounds() : list.planes[middle_of(0, list.plane_count)].subtree;
  }

  template <class Visit>
  static status each_near(const list_view<View>& list, const byte_bounds& wanted, Visit visit) {
    return each_meeting(
        wanted, 0, list.plane_count,
        [&](int first, int end) -> const byte_bounds& { return list.planes[middle_of(first, end)].subtree; },
        [&](int at) { return visit(list.planes[at].own); });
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
    for (int i = 0; i < count; ++i) patch_count += detail::patches_in(views[i].size());
    if (patch_count > max_side)
      detail::failure(status_code::bad_size, "view list has more than 2^37 pixels, counting whole patches of 256x32")
          .check();

    views_ = host_image<View>({1, count});

    patches_ = host_image<detail::patch>({1, int(patch_count)});
    detail::patch* next = patches_.data();
    for (int i = 0; i < count; ++i) {
      views_(0, i) = views[i];
      const extent size = detail::patches_in(views[i].size()) > 0 ? views[i].size() : extent{};
      for (int y = 0; y < size.height; y += detail::patch::height) {
        for (int x = 0; x < size.width; x += detail::patch::width) *next++ = {i, {x, y}};
      }
    }
    if (count == 0) return;
    index_planes();
    if constexpr (View::space == memory_space::device) {
      device_views_ = uploaded(views_, stream);
      device_patches_ = uploaded(patches_, stream);
    }
  }

  int count() const { return views_.size().height; }

  /// The view at `index`, unchecked.
  const View& operator[](int index) const { return views_(0, index); }

 private:
  template <class Image>
  friend auto detail::as_view(Image&&);

  detail::list_view<View> view() const {
    return {{views_.data(), device_views_.data()},
            {patches_.data(), device_patches_.data()},
            planes_.data(),
            plane_count(),
            count(),
            patches_.size().height};
  }

  int plane_count() const { return planes_.size().width * planes_.size().height; }

  void index_planes() {
    int planes_an_image = 0;
    detail::each_plane_of(views_(0, 0), 0, [&](const detail::batch_plane&) {
      return ++planes_an_image, status();
    }).check();
    planes_ = host_image<detail::listed_plane>({planes_an_image, count()});
    for (int i = 0; i < count(); ++i) {
      detail::each_plane_of(views_(0, i), i, [&](const detail::batch_plane& plane) {
        return planes_(plane.plane, i).own = plane, status();
      }).check();
    }
    std::qsort(planes_.data(), std::size_t(plane_count()), sizeof(detail::listed_plane),
               [](const void* a, const void* b) {
                 const auto address = [](const void* at) {
                   return static_cast<const detail::listed_plane*>(at)->own.bytes.address;
                 };
                 return int(address(a) > address(b)) - int(address(a) < address(b));
               });
    bound_subtree(0, plane_count());
  }

  detail::byte_bounds bound_subtree(int first, int end) {
    if (first == end) return {};
    const int middle = detail::middle_of(first, end);
    detail::listed_plane& root = planes_.data()[middle];
    return root.subtree = bound_subtree(first, middle)
                              .joined_with(detail::byte_bounds::of(root.own.bytes))
                              .joined_with(bound_subtree(middle + 1, end));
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
  host_image<detail::listed_plane> planes_;
  host_image<detail::patch> patches_;
  image<View> device_views_;
  image<detail::patch> device_patches_;
};

template <class View>
inline constexpr bool detail::is_owner<view_list<View>> = true;

}  // namespace gpuimg
