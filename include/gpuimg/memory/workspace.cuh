// Scratch memory that the caller owns, for calls that take several launches.
#pragma once

#include <gpuimg/memory/image.cuh>

namespace gpuimg {

class workspace;

namespace detail {

inline bool is_captured(cudaStream_t stream) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &capture) == cudaSuccess && capture != cudaStreamCaptureStatusNone;
}

/// Whether the GPU can read what `malloc` gives, as on Grace Hopper.
inline bool reads_pageable_memory() {
  int device = 0;
  int reads = 0;
  return cudaGetDevice(&device) == cudaSuccess &&
         cudaDeviceGetAttribute(&reads, cudaDevAttrPageableMemoryAccess, device) == cudaSuccess && reads != 0;
}

/// Whether CUDA knows that work in `space`, on `stream`, could not read `pointer`. A plain pointer's type does not say.
/// Without a GPU all memory is the host's.
inline bool lies_outside(memory_space space, const void* pointer, cudaStream_t stream) {
  cudaPointerAttributes memory{};
  if (cudaPointerGetAttributes(&memory, pointer) != cudaSuccess) return false;
  if (space == memory_space::host) return memory.type == cudaMemoryTypeDevice;
  // What `cudaMallocAsync` gives during a capture is unknown to CUDA until the graph runs.
  return memory.type == cudaMemoryTypeUnregistered && !is_captured(stream) && !reads_pageable_memory();
}

constexpr memory_space other_than(memory_space space) {
  return space == memory_space::device ? memory_space::host : memory_space::device;
}

constexpr const char* name_of(memory_space space) { return space == memory_space::device ? "device" : "host"; }

/// A block of memory that can be swapped for a larger one.
template <class Allocator>
class growing_block {
 public:
  growing_block() = default;
  growing_block(growing_block&& other) noexcept { swap(other); }
  growing_block& operator=(growing_block&& other) noexcept {
    growing_block(std::move(other)).swap(*this);
    return *this;
  }
  ~growing_block() {
    if (data_ != nullptr) allocator_.free(data_);
    delete kept_;
  }

  void* data() const { return data_; }
  std::size_t size() const { return size_; }

  /// From now on this memory outlives any growth, since a graph may use it.
  void pin() { is_pinned_ = true; }

  /// After a failure the block is as it was.
  cudaError_t grow_to(std::size_t bytes, Allocator allocator) {
    growing_block larger;
    larger.allocator_ = allocator;
    if (const cudaError_t error = larger.allocator_.allocate(&larger.data_, bytes); error != cudaSuccess) {
      larger.data_ = nullptr;
      return error;
    }
    larger.size_ = bytes;
    larger.kept_ = is_pinned_ ? new (std::nothrow) growing_block(std::move(*this)) : std::exchange(kept_, nullptr);
    if (is_pinned_) return cudaErrorMemoryAllocation;  // It was not moved, so `new` failed.
    swap(larger);
    return cudaSuccess;
  }

 private:
  void swap(growing_block& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(allocator_, other.allocator_);
    std::swap(is_pinned_, other.is_pinned_);
    std::swap(kept_, other.kept_);
  }

  void* data_ = nullptr;
  std::size_t size_ = 0;
  Allocator allocator_{};
  bool is_pinned_ = false;
  growing_block* kept_ = nullptr;  ///< The pinned block before this one.
};

/// Another library's allocator. What `lend(owner, bytes)` returns stays valid for the work that is enqueued next.
struct lender {
  void* (*lend)(void* owner, std::size_t bytes) = nullptr;
  void* owner = nullptr;
};

struct workspace_access;

}  // namespace detail

/// A stream, and scratch memory for the work on it. It goes wherever a stream does, and lets `copy` take several
/// launches. It is move-only, serves one thread at a time, and must outlive any graph that was captured with it.
class workspace {
 public:
  /// For the default stream, and for host images.
  workspace() = default;

  /// It grows when a call needs more, in the order of `stream`, and keeps what it has. `stream` must outlive it.
  explicit workspace(cudaStream_t stream) : stream_(stream) {}

  /// Over `count` bytes of the caller's, at any alignment, in the memory space of the images. It never allocates.
  workspace(void* bytes, std::size_t count, cudaStream_t stream = nullptr)
      : stream_(stream), is_fixed_(true), fixed_(bytes), fixed_size_(bytes == nullptr ? 0 : count) {}

  cudaStream_t stream() const { return stream_; }

  /// How many bytes it has for images in `space`.
  std::size_t capacity(memory_space space = memory_space::device) const {
    return is_fixed_ ? fixed_size_ : space == memory_space::device ? on_device_.size() : on_host_.size();
  }

  /// Grows to at least `bytes`, as `scratch_bytes` gives them. Refuses to grow while its stream is being captured, or
  /// if it is over the caller's bytes.
  status reserve(std::size_t bytes, memory_space space = memory_space::device) {
    if (bytes <= capacity(space)) return {};
    if (is_fixed_) {
      return detail::failure(status_code::out_of_memory, "workspace is over %zu bytes of yours, but %zu are needed",
                             fixed_size_, bytes);
    }
    if (space == memory_space::host) {
      if (on_host_.grow_to(bytes, {}) == cudaSuccess) return {};
      return detail::failure(status_code::out_of_memory,
                             "growing the workspace to %zu bytes failed: out of host memory", bytes);
    }
    if (detail::is_captured(stream_)) {
      return detail::failure(status_code::out_of_memory,
                             "workspace has %zu bytes, and cannot grow during a graph capture; call reserve(%zu) first",
                             capacity(), bytes);
    }
    const cudaError_t error = on_device_.grow_to(bytes, {true, stream_});
    if (error == cudaSuccess) return {};
    char action[64];
    std::snprintf(action, sizeof action, "growing the workspace to %zu bytes", bytes);
    return detail::from_cuda(error, action);
  }

 private:
  friend struct detail::workspace_access;

  cudaStream_t stream_ = nullptr;
  bool is_fixed_ = false;
  void* fixed_ = nullptr;
  std::size_t fixed_size_ = 0;
  std::size_t* most_needed_ = nullptr;  ///< If set, calls only raise this to their need, and do no work.
  detail::lender lender_;               ///< If set, it gives all the memory.
  detail::growing_block<detail::device_allocator> on_device_;
  detail::growing_block<detail::host_allocator> on_host_;
};

namespace detail {

struct workspace_access {
  static workspace counting_into(std::size_t& most_needed) {
    workspace work;
    work.most_needed_ = &most_needed;
    return work;
  }

  /// Whether `work` is such a one. If so, it takes note of `bytes`.
  static bool only_counts(workspace& work, std::size_t bytes) {
    if (work.most_needed_ != nullptr) *work.most_needed_ = max_of(*work.most_needed_, bytes);
    return work.most_needed_ != nullptr;
  }

  static workspace borrowing_from(lender other, cudaStream_t stream) {
    workspace work(stream);
    work.lender_ = other;
    return work;
  }

  /// Points `scratch` at `bytes` for work that is about to be enqueued.
  static status take(workspace& work, std::size_t bytes, memory_space space, void*& scratch) {
    if (work.lender_.lend != nullptr) {
      scratch = work.lender_.lend(work.lender_.owner, bytes);
      return {};
    }
    if (status result = work.reserve(bytes, space); !result) return result;
    if (work.is_fixed_) {
      scratch = work.fixed_;
      if (!lies_outside(space, scratch, work.stream_)) return {};
      return failure(status_code::bad_format, "workspace at %p is not in %s memory, as the images are", scratch,
                     name_of(space));
    }
    scratch = space == memory_space::host ? work.on_host_.data() : work.on_device_.data();
    if (space == memory_space::device && is_captured(work.stream_)) work.on_device_.pin();
    return {};
  }
};

template <class T>
concept is_workspace = std::is_same_v<std::remove_reference_t<T>, workspace>;

/// What the last argument of a call may be. A literal 0 or NULL reaches a template as an integer.
template <class T>
concept stream_like =
    is_workspace<T> || std::is_convertible_v<T&, cudaStream_t> || among<std::remove_cvref_t<T>, int, long>;

/// The last parameter of a call that needs scratch memory. It takes a stream only to say what to write instead.
class needed_workspace {
 public:
  template <stream_like Given>
  needed_workspace(
      [[maybe_unused]] Given&& given) {  // NOLINT(bugprone-forwarding-reference-overload): it is constrained
    static_assert(is_workspace<Given>,
                  "gpuimg: this call needs scratch memory. Write gpuimg::workspace work(stream); and pass work in the "
                  "place of the stream");
    if constexpr (is_workspace<Given>) work_ = &given;
  }

  workspace& operator*() const { return *work_; }
  workspace* operator->() const { return work_; }

 private:
  workspace* work_ = nullptr;
};

/// For a call that needs no scratch: whether it was given a workspace that only counts, and so must do no work.
template <stream_like Stream>
bool only_counts_scratch([[maybe_unused]] Stream& given) {
  if constexpr (is_workspace<Stream>) {
    return workspace_access::only_counts(given, 0);
  } else {
    return false;
  }
}

template <stream_like Stream>
cudaStream_t stream_of(Stream& given) {
  if constexpr (is_workspace<Stream>) {
    return given.stream();
  } else if constexpr (std::is_integral_v<Stream>) {
    return nullptr;
  } else {
    return given;
  }
}

}  // namespace detail
}  // namespace gpuimg
