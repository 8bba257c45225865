// Joining a value from each thread of a block, in one fixed order. CUB's scans have no twin on the host, and a sum of
// floats must have the same bits there.
#pragma once

#include <gpuimg/detail/block/blocks.cuh>
#include <gpuimg/detail/thread/pixel_run.cuh>

namespace gpuimg::detail {

template <class T, int Threads>
class block_scan {
  static constexpr int warps = Threads / 32;

 public:
  /// `values[thread]` is a thread's own.
  using per_thread = typename thread_group<Threads>::template per_thread<T>;

  /// Afterwards each thread has the join of the values before its own, and the first thread `T{}`.
  template <class Block, class Join>
  GPUIMG_DETAIL_INLINE void scan(Block block, per_thread& values, Join join) {
    scan_warps(block, values, join);
    if constexpr (warps > 8) {
      // One thread sums the many warps' totals for all.
      block.phase([&](unsigned thread) {
        if (thread != 0) return;
        T joined = totals_[0];
        GPUIMG_DETAIL_UNROLL
        for (int warp = 1; warp < warps; ++warp) before_[warp] = joined, joined = join(joined, totals_[warp]);
      });
    }
    per_thread earlier = from_lanes_below(values, 1);
    block.warp_phase([&](unsigned thread) {
      const T in_warp = thread % 32 == 0 ? T{} : earlier[thread];
      values[thread] =
          thread < 32 ? in_warp
                      : join(warps > 8 ? before_[thread / 32 % many_warps] : first_warps(thread / 32, join), in_warp);
    });
  }

  /// The first half of that, which is all that `total` needs. It may skip the threads from `busy` on, in whole warps,
  /// so their values must change nothing in a join.
  template <class Block, class Join>
  GPUIMG_DETAIL_INLINE void scan_warps(Block block, per_thread& values, Join join,
                                       [[maybe_unused]] unsigned busy = Threads) {
#ifdef __CUDA_ARCH__
    if (busy >= Threads || (threadIdx.x % Threads & ~31U) < busy)
#endif
    {
      GPUIMG_DETAIL_UNROLL
      for (unsigned distance = 1; distance < 32; distance *= 2) {
        per_thread earlier = from_lanes_below(values, distance);
        block.warp_phase([&](unsigned thread) {
          if (thread % 32 >= distance) values[thread] = join(earlier[thread], values[thread]);
        });
      }
    }
    block.phase([&](unsigned thread) {
      if (thread % 32 == 31) totals_[thread / 32] = values[thread];
    });
  }

  template <class Join>
  GPUIMG_DETAIL_INLINE T total(Join join, unsigned busy = Threads) const {
    return first_warps(min_of<unsigned>(divide_up(busy, 32U), warps), join);
  }

  /// The same after `scan`, which may have done most of the work.
  template <class Join>
  GPUIMG_DETAIL_INLINE T total_of_scan(Join join) const {
    return warps > 8 ? join(before_[many_warps - 1], totals_[warps - 1]) : total(join);
  }

  /// The total, for all threads. Where there are many warps, only one thread adds up theirs.
  template <class Block, class Join>
  GPUIMG_DETAIL_INLINE T join_all(Block block, per_thread& values, Join join) {
    scan_warps(block, values, join);
    if constexpr (warps <= 2) return total(join);
    block.phase([&](unsigned thread) {
      if (thread == 0) totals_[0] = total(join);
    });
    return totals_[0];
  }

 private:
  template <class Join>
  GPUIMG_DETAIL_INLINE T first_warps(unsigned count, Join join) const {
    T joined = totals_[0];
    for (unsigned warp = 1; warp < count; ++warp) joined = join(joined, totals_[warp]);
    return joined;
  }

  GPUIMG_DETAIL_INLINE static per_thread from_lanes_below(const per_thread& values, unsigned distance) {
    per_thread moved = values;
#ifdef __CUDA_ARCH__
    auto words = as_run(values.value);
    GPUIMG_DETAIL_UNROLL
    for (word& part : words.words) part = __shfl_up_sync(~0U, part, distance);
    moved.value = words[0];
#else
    for (unsigned thread = distance; thread < Threads; ++thread)
      moved.values[thread] = values.values[thread - distance];
#endif
    return moved;
  }

  static constexpr int many_warps = warps > 8 ? warps : 1;

  T totals_[warps];
  T before_[many_warps];
};

struct plus {
  template <class T>
  GPUIMG_DETAIL_INLINE T operator()(T a, T b) const {
    if constexpr (std::is_floating_point_v<T>) {
      return add(a, b);
    } else {
      return a + b;
    }
  }
};

}  // namespace gpuimg::detail
