// Images that own their memory.
#pragma once

#include <gpuimg/memory/view.cuh>

namespace gpuimg {
namespace detail {

// Each allocator gives the space its memory counts as, and the multiple that its pitch is rounded up to.

struct device_allocator {
  static constexpr memory_space space = memory_space::device;
  static constexpr std::size_t row_alignment = 128;

  bool in_stream_order = false;
  cudaStream_t stream = nullptr;

  /// Some virtual GPUs, and Windows in TCC mode, have no memory pools. They get cudaMalloc's memory, which is safe on
  /// any stream because cudaFree waits for the device.
  cudaError_t allocate(void** data, std::size_t bytes) {
    if (in_stream_order) {
      int device = 0;
      int has_pools = 0;
      cudaError_t error = cudaGetDevice(&device);
      if (error == cudaSuccess) error = cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device);
      if (error != cudaSuccess) return error;
      in_stream_order = has_pools != 0;
    }
    return in_stream_order ? cudaMallocAsync(data, bytes, stream) : cudaMalloc(data, bytes);
  }
  void free(void* data) const { in_stream_order ? cudaFreeAsync(data, stream) : cudaFree(data); }
};

struct managed_allocator {
  static constexpr memory_space space = memory_space::device;
  static constexpr std::size_t row_alignment = 128;

  static cudaError_t allocate(void** data, std::size_t bytes) {
    return cudaMallocManaged(data, bytes, cudaMemAttachGlobal);
  }
  static void free(void* data) { cudaFree(data); }
};

struct pinned_allocator {
  static constexpr memory_space space = memory_space::host;
  static constexpr std::size_t row_alignment = 1;

  static cudaError_t allocate(void** data, std::size_t bytes) { return cudaMallocHost(data, bytes); }
  static void free(void* data) { cudaFreeHost(data); }
};

// Makes no CUDA call, so it works on a machine without a driver.
struct host_allocator {
  static constexpr memory_space space = memory_space::host;
  static constexpr std::size_t row_alignment = 1;
  static constexpr std::align_val_t alignment{256};

  static cudaError_t allocate(void** data, std::size_t bytes) {
    *data = ::operator new(bytes, alignment, std::nothrow);
    return *data != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
  }
  static void free(void* data) { ::operator delete(data, alignment); }
};

/// A move-only image that is accepted wherever a view is. Its pixels start out unset.
template <class P, class Allocator>
class owner {
  using view_type = basic_view<P, Allocator::space>;
  using const_view_type = basic_view<const P, Allocator::space>;

 public:
  owner() = default;

  /// Throws `gpuimg::error` for a bad size, or if there is not enough memory.
  explicit owner(extent size) { allocate(size); }

  /// Allocates, and later frees, in the order of `stream`, which must outlive the image. On a GPU without memory
  /// pools it is an ordinary image, whose destructor waits for the device.
  owner(extent size, cudaStream_t stream)
    requires std::is_same_v<Allocator, device_allocator>
      : allocator_{true, stream} {
    allocate(size);
  }

  owner(owner&& other) noexcept : view_(std::exchange(other.view_, {})), allocator_(other.allocator_) {}

  owner& operator=(owner&& other) noexcept {
    owner taken(std::move(other));
    std::swap(view_, taken.view_);
    std::swap(allocator_, taken.allocator_);
    return *this;
  }

  ~owner() {
    if (view_.data() != nullptr) allocator_.free(view_.data());
  }

  view_type view() { return view_; }
  const_view_type view() const { return view_; }
  operator view_type() { return view_; }
  operator const_view_type() const { return view_; }

  extent size() const { return view_.size(); }
  std::size_t pitch() const { return view_.pitch(); }
  P* data() { return view_.data(); }
  const P* data() const { return view_.data(); }

  view_type subview(rect area) { return view().subview(area); }
  const_view_type subview(rect area) const { return view().subview(area); }

  template <class Other>
  auto as() {
    return view().template as<Other>();
  }
  template <class Other>
  auto as() const {
    return view().template as<Other>();
  }

  /// The pixel at (x, y), unchecked, for memory that the host can reach.
  P& operator()(int x, int y)
    requires(!std::is_same_v<Allocator, device_allocator>)
  {
    return view_(x, y);
  }
  const P& operator()(int x, int y) const
    requires(!std::is_same_v<Allocator, device_allocator>)
  {
    return view_(x, y);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

 private:
  void allocate(extent size) {
    check_size("image", size).check();
    const std::size_t pitch = round_up(std::size_t(size.width) * sizeof(P), Allocator::row_alignment);
    if (pitch > max_pitch) {
      throw error(failure(status_code::bad_pitch, "image rows of %d pixels take %zu bytes; the limit is %zu",
                          size.width, pitch, max_pitch));
    }
    void* data = nullptr;
    if (const std::size_t bytes = pitch * unsigned(size.height); bytes > 0) {
      if (const cudaError_t error = allocator_.allocate(&data, bytes); error != cudaSuccess) {
        char action[80];
        std::snprintf(action, sizeof action, "allocating %zu bytes for a %dx%d image", bytes, size.width, size.height);
        if constexpr (std::is_same_v<Allocator, host_allocator>) {
          failure(status_code::out_of_memory, "%s failed: out of host memory", action).check();
        } else {
          from_cuda(error, action).check();
        }
      }
    }
    view_ = {static_cast<P*>(data), size, pitch};
  }

  view_type view_;
  Allocator allocator_;
};

template <class T>
inline constexpr bool is_owner = false;

template <class P, class Allocator>
inline constexpr bool is_owner<owner<P, Allocator>> = true;

/// The view of an image, a texture or a list. Anything else stays as it is.
template <class Image>
auto as_view(Image&& image) {
  if constexpr (is_owner<std::remove_cvref_t<Image>>) {
    return image.view();
  } else {
    return image;
  }
}

}  // namespace detail

/// Pitched device memory.
template <class P>
using image = detail::owner<P, detail::device_allocator>;

/// Pitched managed memory. Work on it runs on the GPU; the host may read its pixels after synchronizing. On Jetson,
/// Windows and WSL that means the whole device: the host may not touch it while any kernel runs.
template <class P>
using managed_image = detail::owner<P, detail::managed_allocator>;

/// Tightly packed host memory.
template <class P>
using host_image = detail::owner<P, detail::host_allocator>;

/// Tightly packed page-locked host memory, for uploads and downloads that are asynchronous.
template <class P>
using pinned_image = detail::owner<P, detail::pinned_allocator>;

}  // namespace gpuimg
