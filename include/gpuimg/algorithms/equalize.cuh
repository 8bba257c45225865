// Spreading an image's values evenly over their range.
#pragma once

#include <gpuimg/algorithms/histogram.cuh>
#include <gpuimg/step/survey.cuh>

namespace gpuimg {
namespace detail {

/// The pixel whose colour `c` is `change(value, c)`, and whose alpha is kept.
template <class P, class Change>
GPUIMG_DETAIL_INLINE P with_colours(const P& value, Change change) {
  const auto own = detail::unpack(value);
  return make_pixel<P>([&](int c) { return c < colour_count<P> ? change(own[c], c) : own[c]; });
}

/// Makes the table of one channel. The lowest value that occurs becomes 0.
template <class Channel>
struct equalize_pass : level_pass<Channel> {
  static constexpr const char* name = "equalize";

  struct mass {
    word count;
    word lowest;  ///< The count of the first level that has any.

    GPUIMG_DETAIL_INLINE mass operator+(mass later) const {
      return {count + later.count, count > 0 ? lowest : later.lowest};
    }
  };
  using storage = block_scan<mass, level_pass<Channel>::threads>;

  image_arrays<Channel> tables;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    typename storage::per_thread below;
    block.warp_phase([&](unsigned thread) {
      below[thread] = {};
      this->each_count(image, tile.x, thread,
                       [&](int, word count) { below[thread] = below[thread] + mass{count, count}; });
    });
    shared.scan(block, below, plus{});
    block.warp_phase([&](unsigned thread) {
      const mass all = shared.total(plus{});
      const bool is_flat = all.count == all.lowest;
      const float scale = divide(float(largest<Channel>), float(is_flat ? 1 : all.count - all.lowest));
      int above_lowest = int(below[thread].count) - int(all.lowest);
      this->each_count(image, tile.x, thread, [&](int level, word count) {
        above_lowest += int(count);
        tables[image][tile.x * this->levels + level] =
            is_flat ? Channel(level) : saturate<Channel>(multiply(float(above_lowest), scale));
      });
    });
  }
};

template <class P>
struct equalizing : no_parameters {
  using output = P;
  using channel = channel_t<P>;

  template <class Passes, class Source>
  auto survey(Passes& all, const Source& source) const {
    const auto tables = all.template arrays<channel>(std::size_t{level_count<channel>} * colour_count<P>);
    all.run(equalize_pass<channel>{{count_levels(all, source)}, tables}, {colour_count<P>, 1});
    return with_findings(source, tables.all, tables.count, *this);
  }

  GPUIMG_HOST_DEVICE static void fit(extent) {}

  template <class Tables>
  GPUIMG_DETAIL_INLINE static P apply(const P& value, int, int, const Tables& tables) {
    return with_colours(value, [&](channel own, int c) { return tables(c * level_count<channel> + own); });
  }
};

}  // namespace detail

namespace views {

/// Each colour of 8 or 16 bits through its own cumulative histogram, as `cv::equalizeHist`. Alpha is kept. It needs a
/// workspace.
inline auto equalize() {
  return detail::adaptor{
      []<class Source>(Source source) { return detail::surveying{source, detail::equalizing<pixel_t<Source>>{}}; }};
}

}  // namespace views

/// Writes what its view gives. It works in place.
template <class Source, class Destination, detail::is_workspace Workspace>
status equalize(const Source& source, Destination&& destination, Workspace&& work) {
  return gpuimg::copy(source | views::equalize(), destination, work);
}

}  // namespace gpuimg
