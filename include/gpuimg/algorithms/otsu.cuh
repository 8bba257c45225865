// Otsu's threshold.
#pragma once

#include <gpuimg/algorithms/levels.cuh>

namespace gpuimg {
namespace detail {

template <class Channel, int Threads>
struct otsu_pass : level_pass<level_counts<Channel, has_many_levels<Channel>>, Threads> {
  static constexpr const char* name = "otsu";

  /// Of the values up to some level.
  struct mass {
    std::int64_t count;
    std::int64_t sum;

    GPUIMG_DETAIL_INLINE mass operator+(mass other) const { return {count + other.count, sum + other.sum}; }
  };

  struct cut {
    double variance;  ///< Between the two classes, times a constant.
    int level;
  };

  struct storage {
    block_scan<mass, Threads> masses;
    block_scan<mass, Threads> below;
    block_scan<cut, Threads> cuts;
  };

  image_arrays<Channel> results;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const auto better = [](cut a, cut b) {
      return pick(b.variance > a.variance || (b.variance == a.variance && b.level < a.level), b, a);
    };
    typename Block::template per_thread<mass> own;
    typename Block::template per_thread<cut> best;
    block.warp_phase([&](unsigned thread) {
      own[thread] = {};
      best[thread] = {0, 0};
      this->each_count(image, tile.x, thread,
                       [&](int level, word count) { own[thread] = own[thread] + mass_of(level, count); });
    });
    const mass all = shared.masses.join_all(block, own, plus{});
    this->in_order(
        block, shared.below, image, tile.x, [](int level, word count) { return mass_of(level, count); },
        [&](unsigned thread, const typename otsu_pass::stretch& some, mass below) {
          GPUIMG_DETAIL_UNROLL
          for (int i = 0; i < otsu_pass::length; ++i) {
            below = below + mass_of(some.levels[i], some.counts.words[i]);
            if (some.counts.words[i] > 0)
              best[thread] = better(best[thread], {variance_between(below, all), some.levels[i]});
          }
        });
    shared.cuts.scan_warps(block, best, better);
    block.warp_phase([&](unsigned thread) {
      if (thread == 0) results[image][tile.x] = Channel(shared.cuts.total(better).level);
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static mass mass_of(int level, word count) { return {count, std::int64_t{count} * level}; }

  GPUIMG_DETAIL_INLINE static double variance_between(mass low, mass all) {
    const mass high{all.count - low.count, all.sum - low.sum};
    if (low.count == 0 || high.count == 0) return 0;
    const double gap = add(divide(double(high.sum), double(high.count)), -divide(double(low.sum), double(low.count)));
    return multiply(double(low.count * high.count), multiply(gap, gap));
  }
};

template <class Image>
using levels_of = per_channel<measured_channel<Image>, measured_of<Image>>;

}  // namespace detail

/// For each channel of 8 or 16 bits, the level that best parts its values in two, as `cv::THRESH_OTSU`: those above it,
/// and the rest. Of levels that do equally well it is the lowest. With fewer than two different values it is 0.
template <class Source>
status otsu_level(const Source& source, detail::levels_of<Source>* results, detail::needed_workspace work) {
  using channel = detail::measured_channel<Source>;
  static_assert(detail::level_channel<channel>,
                "gpuimg: otsu_level needs unsigned channels of 8 or 16 bits. Bring others there with stretch, and "
                "threshold that image");
  constexpr int count = detail::channel_count<detail::measured_of<Source>>;
  return detail::run_measure(*work, source, {{"results", results}}, [&](auto& all, const auto& chain) {
    all.in_groups(chain, [&](auto& some, const auto& part) {
      const auto counts = detail::count_levels<detail::has_many_levels<channel>>(some, part);
      detail::run_over_levels(some, counts, count, [&](auto threads) {
        return detail::otsu_pass<channel, threads>{{counts}, {reinterpret_cast<channel*>(results + some.first), count}};
      });
    });
  });
}

template <class Source>
auto otsu_level(const Source& source, cudaStream_t stream = nullptr) {
  const auto call = [&](auto* results, workspace work) { return gpuimg::otsu_level(source, results, work); };
  return detail::waited_for<detail::levels_of<Source>, Source>({1, 1}, stream, call)(0, 0);
}

}  // namespace gpuimg
