// Running sums over a long array, in two passes: within each stretch, and then over the stretches.
#pragma once

#include <gpuimg/detail/block/block_scan.cuh>
#include <gpuimg/detail/dispatch/whole_image.cuh>

namespace gpuimg::detail {

inline constexpr int summed_stretch = pass_defaults::threads;

/// Turns each stretch's sum into that of those before it, and calls `finish(image, the total)`. A block takes an image.
template <class T, class Finish>
struct sum_stretches : pass_defaults {
  static constexpr const char* name = "count";
  using storage = block_scan<T, threads>;

  image_arrays<T> before;
  Finish finish;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect) const {
    typename storage::per_thread earlier;
    const auto each_own = [&](unsigned thread, auto visit) {
      const unsigned share = divide_up<unsigned>(unsigned(before.count), threads);
      for (unsigned i = thread * share; i < min_of((thread + 1) * share, unsigned(before.count)); ++i)
        visit(before[image][i]);
    };
    block.warp_phase([&](unsigned thread) {
      earlier[thread] = {};
      each_own(thread, [&](T own) { earlier[thread] = earlier[thread] + own; });
    });
    shared.scan(block, earlier, plus{});
    block.warp_phase([&](unsigned thread) {
      each_own(thread, [&](T& own) {
        const T sum = earlier[thread] + own;
        own = earlier[thread];
        earlier[thread] = sum;
      });
      if (thread == 0) finish(image, shared.total(plus{}));
    });
  }
};

template <class T>
struct prefix_sums {
  image_arrays<T> within;  ///< For each value, the sum of those before it in its stretch.
  image_arrays<T> before;  ///< For each stretch, the sum of the stretches before it.

  /// The sum of the values before `index`.
  GPUIMG_DETAIL_INLINE T operator()(int image, int index) const {
    return before[image][index / summed_stretch] + within[image][index];
  }
};

template <class T, class Values>
struct sum_within : pass_defaults {
  static constexpr const char* name = "sums";
  using storage = block_scan<T, threads>;

  prefix_sums<T> sums;
  Values values;

  GPUIMG_HOST_DEVICE static extent tile() { return {summed_stretch, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    typename storage::per_thread own;
    const auto has_value = [&](unsigned thread) { return unsigned(tile.x) + thread < sums.within.count; };
    block.warp_phase(
        [&](unsigned thread) { own[thread] = has_value(thread) ? values.at(image, tile.x + int(thread)) : T{}; });
    shared.scan(block, own, plus{});
    block.warp_phase([&](unsigned thread) {
      if (has_value(thread)) sums.within[image][unsigned(tile.x) + thread] = own[thread];
      if (thread == 0) sums.before[image][tile.x / summed_stretch] = shared.total(plus{});
    });
  }
};

/// Of `count` values for each image, which `values.at(image, index)` gives. It then calls `values(image, their total)`.
template <class Passes, class Values, class T = decltype(std::declval<Values>().at(0, 0))>
prefix_sums<T> summed(Passes& all, int count, const Values& values) {
  const prefix_sums<T> sums{all.template arrays<T>(unsigned(count)),
                            all.template arrays<T>(unsigned(divide_up(count, summed_stretch)))};
  all.run(sum_within<T, Values>{{}, sums, values}, {count, 1});
  all.run(sum_stretches<T, Values>{{}, sums.before, values}, {1, 1});
  return sums;
}

}  // namespace gpuimg::detail
