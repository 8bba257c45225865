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
};

GPUIMG_HOST_DEVICE inline std::int64_t patches_in(extent size) {
  if (is_empty(size) || max_of(size.width, size.height) > max_side) return 0;
  return std::int64_t{divide_up(size.width, patch::width)} * divide_up(size.height, patch::height);
}

template <class View>
struct list_entry {
  View view;
  int first_patch;  ///< How many the images before it have.
};

/// A list keeps its planes as the implicit tree that `each_meeting` searches. They lie in the order of their addresses.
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
  mirrored_array<list_entry<View>> entries;
  const listed_plane* planes;
  int plane_count;
  int images;
  int patch_count;
  int first_patch = 0;  ///< That of its first entry.

  /// So many of its images from `first` on, as a destination that has been checked. The host must be able to read it.
  list_view part(int first, int count) const {
    const int end = first + count < images ? entries[first + count].first_patch : first_patch + patch_count;
    const mirrored_array<list_entry<View>> later{entries.on_host + first,
                                                 moved(entries.on_device, sizeof(list_entry<View>) * unsigned(first))};
    return {later, nullptr, 0, count, end - later[0].first_patch, later[0].first_patch};
  }

  GPUIMG_HOST_DEVICE int count() const { return images; }
  GPUIMG_HOST_DEVICE View operator[](int index) const { return images > 0 ? entries[index].view : View(); }

  /// A block waits for each round of the search, so the lanes of each warp together cut the range in 32.
  GPUIMG_DETAIL_INLINE int image_of_patch(int number) const {
    int index = 0;
    GPUIMG_DETAIL_NO_UNROLL
    for (int stride = images; stride > 1;) {
      stride = divide_up(stride, 32);
      const word reached = lane_bits([&](int lane) {
        const int at = index + lane * stride;
        return at < images && entries[at].first_patch <= number;
      });
      index += (count_bits(reached) - 1) * stride;
    }
    return index;
  }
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

struct list_access;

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
    check(views, count).check();
    *this = with_capacity(count, stream);
    assign(views, count, stream).check();
  }

  /// An empty list with room for `capacity` views. It allocates and throws as the constructor does.
  static view_list with_capacity(int capacity, cudaStream_t stream = nullptr) {
    detail::check_count("view list", capacity).check();
    if (capacity == 0) return {};
    view_list list = with_room_on_host(capacity);
    // Long rows, which have no padding between them, make one array.
    constexpr int row = 128;
    if constexpr (View::space == memory_space::device)
      list.on_device_ = image<entry>({row, detail::divide_up(capacity, row)}, stream);
    return list;
  }

  /// Replaces the views, and allocates nothing. It uploads them in the order of `stream`, so work that is already
  /// queued there keeps the old ones. Chains that were built before must be built again. Refuses more than
  /// `capacity()`.
  status assign(const View* views, int count, cudaStream_t stream = nullptr) {
    if (status result = check(views, count); !result) return result;
    if (count > capacity())
      return detail::failure(status_code::bad_size, "view list count is %d, but its capacity is %d", count, capacity());
    fill_on_host(views, count);
    if (View::space == memory_space::host || count == 0) return {};
    return detail::from_cuda(cudaMemcpyAsync(on_device_.data(), entries_.data(), sizeof(entry) * unsigned(count),
                                             cudaMemcpyHostToDevice, stream),
                             "uploading a view list");
  }

  int count() const { return detail::min_of(count_, capacity()); }
  int capacity() const { return entries_.size().height; }

  /// The view at `index`, unchecked.
  const View& operator[](int index) const { return entries_(0, index).view; }

 private:
  using entry = detail::list_entry<View>;
  /// Only a destination is searched. Of another list, one node with the bounds of all is enough.
  static constexpr bool is_searched = detail::writable_memory<View> || !detail::memory_view<View>;

  template <class Image>
  friend auto detail::as_view(Image&&);
  friend struct detail::list_access;

  static view_list with_room_on_host(int capacity) {
    view_list list;
    list.entries_ = host_image<entry>({1, capacity});
    list.planes_ = host_image<detail::listed_plane>(is_searched ? extent{planes_an_image(), capacity} : extent{1, 1});
    return list;
  }

  void fill_on_host(const View* views, int count) {
    count_ = count;
    patch_count_ = 0;
    for (int i = 0; i < count; ++i) {
      entries_(0, i) = {views[i], patch_count_};
      patch_count_ += int(detail::patches_in(views[i].size()));
    }
    if (count > 0) index_planes();
  }

  detail::list_view<View> view() const {
    return {{entries_.data(), on_device_.data()}, planes_.data(), plane_count(), count(), patch_count_};
  }

  static status check(const View* views, int count) {
    if (status result = detail::check_count("view list", count); !result) return result;
    if (views == nullptr && count > 0)
      return detail::failure(status_code::null_pointer, "view list pointer is null, but its count is %d", count);
    std::int64_t patches = 0;
    for (int i = 0; i < count; ++i) patches += detail::patches_in(views[i].size());
    if (patches <= max_side) return {};
    return detail::failure(status_code::bad_size,
                           "view list has more than 2^37 pixels, counting whole patches of 256x32");
  }

  static int planes_an_image() {
    int count = 0;
    detail::each_plane_of(View(), 0, [&](const detail::batch_plane&) { return ++count, status(); }).check();
    return count;
  }

  int plane_count() const { return is_searched ? planes_.size().width * count() : int(count() > 0); }

  void index_planes() {
    if constexpr (is_searched) {
      for (int i = 0; i < count_; ++i) {
        detail::each_plane_of((*this)[i], i, [&](const detail::batch_plane& plane) {
          return planes_(plane.plane, i).own = plane, status();
        }).check();
      }
      sort_planes();
      bound_subtree(0, plane_count());
    } else {
      detail::byte_bounds all;
      for (int i = 0; i < count_; ++i) all = all.joined_with(detail::bounds_of((*this)[i]));
      planes_(0, 0).subtree = all;
    }
  }

  /// Shell's sort, because `qsort` allocates and <algorithm> is slow to compile.
  void sort_planes() {
    detail::listed_plane* const all = planes_.data();
    for (int gap = plane_count(); gap > 1;) {
      gap = gap < 5 ? 1 : gap / 3;
      for (int i = gap, count = plane_count(); i < count; ++i) {
        const detail::batch_plane own = all[i].own;
        int to = i;
        for (; to >= gap && all[to - gap].own.bytes.address > own.bytes.address; to -= gap)
          all[to].own = all[to - gap].own;
        if (to != i) all[to].own = own;
      }
    }
  }

  detail::byte_bounds bound_subtree(int first, int end) {
    if (first == end) return {};
    const int middle = detail::middle_of(first, end);
    detail::listed_plane& root = planes_.data()[middle];
    return root.subtree = bound_subtree(first, middle)
                              .joined_with(detail::byte_bounds::of(root.own.bytes))
                              .joined_with(bound_subtree(middle + 1, end));
  }

  host_image<entry> entries_;
  host_image<detail::listed_plane> planes_;
  image<entry> on_device_;
  int count_ = 0;
  int patch_count_ = 0;
};

struct detail::list_access {
  /// A list that takes no device memory. Whoever uses its view there first points it at a copy of the entries.
  template <class View>
  static view_list<View> only_on_host(const View* views, int count) {
    view_list<View>::check(views, count).check();
    auto list = view_list<View>::with_room_on_host(count);
    list.fill_on_host(views, count);
    return list;
  }
};

template <class View>
inline constexpr bool detail::is_owner<view_list<View>> = true;

}  // namespace gpuimg
