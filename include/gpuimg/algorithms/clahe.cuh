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

/// What a level becomes in a tile of `area` pixels. `below` is the clipped count of all levels up to it, and `excess`
/// what was clipped off all counts, which is dealt out over all levels.
template <class Channel>
GPUIMG_DETAIL_INLINE Channel clahe_level(int level, word below, word area, word excess) {
  constexpr int levels = level_count<Channel>;
  const word odd_ones = excess % levels;
  const word spacing = levels / max_of(odd_ones, 1U);
  const word dealt = excess / levels * word(level + 1) + min_of(word(level) / spacing + 1, odd_ones);
  return saturate<Channel>(multiply(float(below + dealt), divide(float(levels - 1), float(max_of(area, 1U)))));
}

/// Makes the table of one channel of one tile. A neighbour's pixel may have a level that a sorted table lacks, so such
/// a table holds only the clipped counts.
template <class Channel>
struct clahe_pass : level_pass<level_counts<Channel, true>> {
  static constexpr const char* name = "clahe";
  static constexpr int levels = level_count<Channel>;
  using scan = block_scan<word, clahe_pass::threads>;

  struct storage {
    scan counted;
    scan clipped;
  };

  level_tables<Channel, true> tables;
  int tables_a_tile;
  double clip_limit;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    typename scan::per_thread below;
    const auto add_up = [&](unsigned thread, word most) {
      below[thread] = 0;
      this->each_count(image, tile.x, thread, [&](int, int, word count) { below[thread] += min_of(count, most); });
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
      const auto table = tables.after(std::size_t(image) * unsigned(tables_a_tile) + unsigned(tile.x));
      this->each_count(image, tile.x, thread, [&](int slot, int level, word count) {
        below[thread] += min_of(count, most);
        table.set(
            slot, level,
            table.is_sorted() ? Channel(below[thread]) : clahe_level<Channel>(level, below[thread], area, excess));
      });
    });
  }
};

template <class P>
struct clahe_method : tabling_method<channel_t<P>, true> {
  using output = P;
  using channel = channel_t<P>;
  static constexpr int most_tiles = 64;  ///< On a side.

  double clip_limit;
  extent tiles;
  float2 inverse{};  ///< Of a tile's sides.
  word area = 0;     ///< Of a tile.

  template <class Passes, class Source>
  auto survey(Passes& all, const Source& source) const {
    const int count = tiles.width * tiles.height;
    if (all.split.result && all.images > max_batch / count)
      all.split.result =
          failure(status_code::bad_size, "clahe has %d tiles in each of %d images; the most in all is %d", count,
                  all.images, max_batch);
    const auto largest_tile = [&](extent size) {
      return size_varies<Source> ? extent{size.width / tiles.width + 1, size.height / tiles.height + 1}
                                 : clahe_tile(size, tiles);
    };
    const auto fill = [&](Passes& some, const auto& part, auto tables) {
      Passes each_tile{some.split, largest_tile(some.size), min_of(some.images, max_batch / count) * count};
      some.read(part, [&](const auto& chain) {
        auto bordered = with_border(chain, border::reflect_101);
        cut_into_tiles<decltype(bordered)> cut{{bordered, whole(each_tile.size)}, tiles, some.images};
        each_tile.run(clahe_pass<channel>{{count_levels<true>(each_tile, cut)}, tables, tone_count<P>, clip_limit},
                      {tone_count<P>, 1});
      });
    };
    return with_level_tables<false>(all, source, *this, count * tone_count<P>, largest_tile, fill);
  }

  GPUIMG_HOST_DEVICE void fit(extent size) {
    const extent tile = clahe_tile(size, tiles);
    inverse = {divide(1.0F, float(max_of(tile.width, 1))), divide(1.0F, float(max_of(tile.height, 1)))};
    area = word(tile.width) * word(tile.height);
  }

  /// Between the tables of the four nearest tiles.
  template <class Findings>
  GPUIMG_DETAIL_INLINE P apply(const P& value, int x, int y, const Findings& found) const {
    const auto tables = this->tables_in(found);
    const between across(x, inverse.x, tiles.width);
    const between down(y, inverse.y, tiles.height);
    const auto mixed = [&](auto entry) {
      return with_tones(value, [&](channel own, int c) {
        const auto along = [&](int row) {
          const auto at = [&](int column) {
            return float(entry((row * tiles.width + column) * tone_count<P> + c, own));
          };
          return across.mix(at(across.first), at(across.second));
        };
        return channel(round_to_int(down.mix(along(down.first), along(down.second))));
      });
    };
    if constexpr (decltype(tables)::may_sort) {
      if (tables.is_sorted())
        return mixed([&](int table, channel own) { return from_sorted(tables, table, own, area); });
    }
    return mixed([&](int table, channel own) { return tables.entry(table, own); });
  }

  status check() const {
    if (min_of(tiles.width, tiles.height) < 1 || max_of(tiles.width, tiles.height) > most_tiles)
      return failure(status_code::bad_size, "clahe tiles is %dx%d; each must be from 1 to %d", tiles.width,
                     tiles.height, most_tiles);
    if (is_between(clip_limit, 0, 1e300)) return {};
    return failure(status_code::bad_value, "clahe clip_limit is %g; it must be finite and not negative", clip_limit);
  }

 private:
  GPUIMG_DETAIL_OUTLINE static channel from_sorted(level_tables<channel, true> tables, int table, channel level,
                                                   word pixels) {
    const word kept = tables.after(unsigned(table)).first[tables.slot_count - 1];
    return clahe_level<channel>(level, tables.entry(table, level), pixels, pixels - kept);
  }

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
    return detail::surveying{source, detail::clahe_method<pixel_t<Source>>{{}, clip_limit, tiles}};
  }};
}

}  // namespace views

/// Writes what its view gives. It works in place.
template <class Source, class Destination, detail::is_workspace Workspace>
status clahe(const Source& source, Destination&& destination, double clip_limit, extent tiles, Workspace&& work) {
  return gpuimg::copy(source | views::clahe(clip_limit, tiles), destination, work);
}

}  // namespace gpuimg
