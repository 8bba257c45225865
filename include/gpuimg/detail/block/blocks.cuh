// The groups of threads that run an engine's phases. On the host their threads take turns.
#pragma once

#include <gpuimg/detail/policy/shapes.cuh>
#include <gpuimg/memory/word_access.cuh>

namespace gpuimg::detail {

/// What stands in for the block's size while a host runs an engine.
inline thread_local unsigned emulated_threads = 1024;

/// How many threads the block has. See `tuning::defaults::may_halve`.
template <class Shape>
GPUIMG_DETAIL_INLINE unsigned threads_of() {
  if constexpr (requires { requires Shape::may_halve && Shape::adapts; }) {
#ifdef __CUDA_ARCH__
    return blockDim.x;
#else
    return emulated_threads;
#endif
  } else {
    return Shape::threads;
  }
}

/// `Threads` threads that make a tile together: a whole block, or one of several teams in it.
template <int Threads, int BlockThreads = Threads>
struct thread_group {
  /// What a thread keeps from one phase to the next.
  template <class T>
  struct per_thread {
#ifdef __CUDA_ARCH__
    T value;
    GPUIMG_DETAIL_INLINE T& operator[](unsigned) { return value; }
#else
    T values[Threads];
    GPUIMG_DETAIL_INLINE T& operator[](unsigned thread) { return values[thread]; }
#endif
  };

  /// Every thread of the group finishes `work` before any goes on.
  template <class Phase>
  GPUIMG_DETAIL_INLINE static void phase(Phase work) {
    run(work);
#ifdef __CUDA_ARCH__
    if constexpr (Threads == BlockThreads) {
      __syncthreads();
    } else {
      asm volatile("bar.sync %0, %1;" : : "r"(1 + threadIdx.x / Threads), "n"(Threads) : "memory");
    }
#endif
  }

  /// The same for each warp by itself.
  template <class Phase>
  GPUIMG_DETAIL_INLINE static void warp_phase(Phase work) {
    run(work);
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
  }

 private:
  template <class Phase>
  GPUIMG_DETAIL_INLINE static void run(Phase& work) {
#ifdef __CUDA_ARCH__
    work(Threads == BlockThreads ? threadIdx.x : threadIdx.x % Threads);
#else
    const unsigned count = Threads == 1 ? 1 : min_of<unsigned>(Threads, emulated_threads);
    for (unsigned thread = 0; thread < count; ++thread) work(thread);
#endif
  }
};

/// A block that makes one tile.
template <int Threads>
struct whole_block : thread_group<Threads> {
  static constexpr bool is_team = false;

  bool is_early = false;  ///< It is likely to start while the kernel before still runs.

  /// The part of a destination of `size` that the group may write, counted from (0, 0).
  GPUIMG_DETAIL_INLINE static extent writable(extent size) { return size; }
};

/// Some of a block's threads, which make their share of the tiles of an area.
template <int Threads, int BlockThreads>
struct team : thread_group<Threads, BlockThreads> {
  static constexpr bool is_team = true;
  static constexpr bool is_early = false;
  static constexpr int count = BlockThreads / Threads;

  point end;           ///< The first column and row past the area. Tiles are cut off there.
  int* barriers;       ///< How many the team has passed. Only tests count them.
  point last{-1, -1};  ///< The corner of the tile that it made before in this area, if it made one.

  template <class Phase>
  GPUIMG_DETAIL_INLINE void phase(Phase work) const {
    thread_group<Threads, BlockThreads>::phase(work);
    if constexpr (emulates_gpu) ++*barriers;
  }

  GPUIMG_DETAIL_INLINE extent writable(extent size) const {
    return {min_of(size.width, end.x), min_of(size.height, end.y)};
  }

  /// Calls `work(team, index)` as each team of an area that has this `end`. The whole block then waits for them all.
  template <class Work>
  GPUIMG_DETAIL_INLINE static void each(point end, Work work) {
    int passed = 0;
#ifdef __CUDA_ARCH__
    work(team{{}, end, &passed}, count == 1 ? 0 : same_in_warp(int(threadIdx.x / Threads)));
    if constexpr (emulates_gpu && count > 1) {
      // Once teams have passed different numbers of barriers, racecheck sees hazards even across __syncthreads. So
      // under test those that are behind catch up.
      for (int level = 0; __syncthreads_or(passed > level); ++level) {
        if (passed <= level) thread_group<Threads, BlockThreads>::phase([](unsigned){});
      }
    }
    __syncthreads();
#else
    for (int index = 0; index < count; ++index) work(team{{}, end, &passed}, index);
#endif
  }
};

/// An array in shared memory, aligned to a vector, whose first item has the index `first`. Its address stays in a
/// register: from sm_90 on it takes four instructions, which the compiler would repeat in every turn of a loop.
template <class T>
class kept_array {
 public:
#ifdef __CUDA_ARCH__
  GPUIMG_DETAIL_INLINE kept_array(const T* items, int first)
      : origin_(kept(word(__cvta_generic_to_shared(items)) - word(first) * word(sizeof(T)))) {}

  GPUIMG_DETAIL_INLINE T operator[](int index) const {
    const void* const item = __cvta_shared_to_generic(origin_ + word(index) * word(sizeof(T)));
    return *static_cast<const T*>(__builtin_assume_aligned(item, natural_width(sizeof(T))));
  }

 private:
  word origin_;
#else
  GPUIMG_DETAIL_INLINE kept_array(const T* items, int first) : items_(items), first_(first) {}

  GPUIMG_DETAIL_INLINE T operator[](int index) const { return items_[index - first_]; }

 private:
  const T* items_;
  int first_;
#endif
};

/// What stands in for `dynamic_shared_memory` while a host emulates a launch.
inline thread_local unsigned char* emulated_shared_memory = nullptr;

/// The shared memory whose size a launch sets.
template <class = void>
GPUIMG_DETAIL_INLINE unsigned char* dynamic_shared_memory() {
#ifdef __CUDA_ARCH__
  extern __shared__ __align__(128) unsigned char gpuimg_dynamic_shared[];
  return gpuimg_dynamic_shared;
#else
  return emulated_shared_memory;
#endif
}

}  // namespace gpuimg::detail
