// Contrast-limited adaptive histogram equalization.
#pragma once

#include <gpuimg/algorithms/equalize.cuh>
#include <gpuimg/ops/pad.cuh>

namespace gpuimg {
namespace detail {

/// If either side does not divide evenly, OpenCV extends both.
GPUIMG_HOST_DEVICE inline extent clahe_tile(extent size, extent tiles) {
  const int more = int(size.width % tiles.width != 0 || size.height % tiles.height != 0);
  return {size.width / tiles.width + more, size.height / tiles.height + more};
}

/// Each tile of each image of the bordered `Source`, as an image of a batch.
template <readable_image Source>
struct cut_into_tiles : cropped<Source> {
  static constexpr step_traits traits{
      .reads = reading::shifted, .updates = updating::picks_image, .sizes_differ = sizes_vary<Source>};

  extent tiles;
  int images;

  int source_count() const { return images; }

  GPUIMG_DETAIL_INLINE void update(selection which) {
    const int row = which.index / tiles.width;
    select_image(this->source, {row / tiles.height, which.only_sizes});
    const auto [width, height] = is_empty(this->source.size()) ? extent{} : clahe_tile(this->source.size(), tiles);
    this->area = {which.index % tiles.width * width, row % tiles.height * height, width, height};
  }
};

/// Makes the table of one channel of one tile. What is clipped off its counts is dealt out over all levels.
template <class Channel>
struct clahe_pass : level_pass<Channel> {
  static constexpr const char* name = "clahe";
  using level_pass<Channel>::levels;
  using scan = block_scan<word, level_pass<Channel>::threads>;

  struct storage {
    scan counted;
    scan clipped;
  };

  image_arrays<Channel> tables;
  double clip_limit;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    typename scan::per_thread below;
    const auto add_up = [&](unsigned thread, word most) {
      below[thread] = 0;
      this->each_count(image, tile.x, thread, [&](int, word count) { below[thread] += min_of(count, most); });
    };
    block.warp_phase([&](unsigned thread) { add_up(thread, ~0U); });
    shared.counted.scan_warps(block, below, plus{});
    const word area = shared.counted.total(plus{});
    const double wanted = divide(multiply(min_of(clip_limit, double(levels)), double(area)), double(levels));
    const word most = clip_limit > 0 ? max_of(word(wanted), 1U) : area;
    block.warp_phase([&](unsigned thread) { add_up(thread, most); });
    shared.clipped.scan(block, below, plus{});
    block.warp_phase([&](unsigned thread) {
      const word excess = area - shared.clipped.total(plus{});
      const word odd_ones = excess % levels;
      const word spacing = levels / max_of(odd_ones, 1U);
      const float scale = divide(float(levels - 1), float(max_of(area, 1U)));
      this->each_count(image, tile.x, thread, [&](int level, word count) {
        below[thread] += min_of(count, most);
        const word dealt = excess / levels * word(level + 1) + min_of(word(level) / spacing + 1, odd_ones);
        tables[image][tile.x * levels + level] = saturate<Channel>(multiply(float(below[thread] + dealt), scale));
      });
    });
  }
};

template <class P>
struct clahe_method {
  using output = P;
  using channel = channel_t<P>;
  static constexpr int most_tiles = 64;  ///< On a side.
  static constexpr int table_length = level_count<channel> * colour_count<P>;

  double clip_limit;
  extent tiles;
  float2 inverse{};  ///< Of a tile's sides.

  template <class Passes, class Source>
  auto survey(Passes& all, const Source& source) const {
    const int count = tiles.width * tiles.height;
    const auto tables = all.template arrays<channel>(std::size_t{table_length} * unsigned(count));
    if (all.split.result && all.images > max_batch / count)
      all.split.result =
          failure(status_code::bad_size, "clahe has %d tiles in each of %d images; the most in all is %d", count,
                  all.images, max_batch);
    const extent bound{all.size.width / tiles.width + 1, all.size.height / tiles.height + 1};
    Passes each_tile{all.split, size_varies<Source> ? bound : clahe_tile(all.size, tiles),
                     min_of(all.images, max_batch / count) * count};
    all.read(source, [&](const auto& chain) {
      auto bordered = with_border(chain, border::reflect_101);
      cut_into_tiles<decltype(bordered)> cut{{bordered, whole(each_tile.size)}, tiles, all.images};
      each_tile.run(clahe_pass<channel>{{count_levels(each_tile, cut)}, {tables.all, table_length}, clip_limit},
                    {colour_count<P>, 1});
    });
    return with_findings(source, tables.all, tables.count, *this);
  }

  GPUIMG_HOST_DEVICE void fit(extent size) {
    const extent tile = clahe_tile(size, tiles);
    inverse = {divide(1.0F, float(max_of(tile.width, 1))), divide(1.0F, float(max_of(tile.height, 1)))};
  }

  /// Between the tables of the four nearest tiles.
  template <class Tables>
  GPUIMG_DETAIL_INLINE P apply(const P& value, int x, int y, const Tables& tables) const {
    const between across(x, inverse.x, tiles.width);
    const between down(y, inverse.y, tiles.height);
    return with_colours(value, [&](channel own, int c) {
      const auto along = [&](int row) {
        const auto entry = [&](int column) {
          return float(tables((row * tiles.width + column) * table_length + c * level_count<channel> + own));
        };
        return across.mix(entry(across.first), entry(across.second));
      };
      return channel(round_to_int(down.mix(along(down.first), along(down.second))));
    });
  }

  status check() const {
    if (min_of(tiles.width, tiles.height) < 1 || max_of(tiles.width, tiles.height) > most_tiles)
      return failure(status_code::bad_size, "clahe tiles is %dx%d; each must be from 1 to %d", tiles.width,
                     tiles.height, most_tiles);
    if (is_between(clip_limit, 0, 1e300)) return {};
    return failure(status_code::bad_value, "clahe clip_limit is %g; it must be finite and not negative", clip_limit);
  }

 private:
  /// The two tiles of an axis whose centres a pixel lies between.
  struct between {
    int first;
    int second;
    float share;  ///< Of the second.

    GPUIMG_DETAIL_INLINE between(int index, float inverse_side, int count) {
      const float place = add(multiply(float(index), inverse_side), -0.5F);
      const float before = std::floor(place);
      first = clamp(int(before), 0, count - 1);
      second = clamp(int(before) + 1, 0, count - 1);
      share = add(place, -before);
    }

    GPUIMG_DETAIL_INLINE float mix(float a, float b) const { return weigh(a, add(1.0F, -share), b, share); }
  };
};

}  // namespace detail

namespace views {

/// Each colour of 8 or 16 bits equalized in a grid of `tiles`, as `cv::createCLAHE`. No count may exceed `clip_limit`
/// times the mean count; 0 sets no limit. Alpha is kept. It needs a workspace, and refuses more than 64 tiles a side.
inline auto clahe(double clip_limit = 40, extent tiles = {8, 8}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::surveying{source, detail::clahe_method<pixel_t<Source>>{clip_limit, tiles}};
  }};
}

}  // namespace views

/// Writes what its view gives. It works in place.
template <class Source, class Destination, detail::is_workspace Workspace>
status clahe(const Source& source, Destination&& destination, double clip_limit, extent tiles, Workspace&& work) {
  return gpuimg::copy(source | views::clahe(clip_limit, tiles), destination, work);
}

}  // namespace gpuimg
