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
  const word spacing = small_quotient(levels, max_of(odd_ones, 1U));
  const word dealt = excess / levels * word(level + 1) + min_of(small_quotient(word(level), spacing) + 1, odd_ones);
  return saturate<Channel>(multiply(float(below + dealt), divide(float(levels - 1), float(max_of(area, 1U)))));
}

/// Makes the table of one channel of one tile. A neighbour's pixel may have a level that a sorted table lacks, so such
/// a table holds only the clipped counts.
template <class Channel, int Threads>
struct clahe_pass : level_pass<level_counts<Channel, true>, Threads> {
  static constexpr const char* name = "clahe";
  static constexpr int levels = level_count<Channel>;
  using scan = block_scan<word, Threads>;

  struct storage {
    scan counted;
    scan clipped;
    scan below;
  };

  level_tables<Channel, true> tables;
  int tables_a_tile;
  double clip_limit;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const auto add_up = [&](scan& sums, word most) {
      typename scan::per_thread own;
      block.warp_phase([&](unsigned thread) {
        own[thread] = 0;
        this->each_count(image, tile.x, thread, [&](int, word count) { own[thread] += min_of(count, most); });
      });
      return sums.join_all(block, own, plus{});
    };
    const word area = add_up(shared.counted, ~0U);
    const double wanted = multiply(multiply(min_of(clip_limit, double(levels)), double(area)), 1.0 / levels);
    const word most = clip_limit > 0 ? max_of(word(wanted), 1U) : area;
    const word excess = area - add_up(shared.clipped, most);
    this->fill(block, shared.below, image, tile.x, most,
               tables.after(std::size_t(image) * unsigned(tables_a_tile) + unsigned(tile.x)),
               [&](int level, word count, word below) {
                 return this->is_sorted() ? Channel(below + count)
                                          : clahe_level<Channel>(level, below + count, area, excess);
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
        const auto counts = count_levels<true, tuning::counting::tile_threads>(each_tile, cut);
        run_over_levels(each_tile, counts, tone_count<P>, [&](auto threads) {
          return clahe_pass<channel, threads>{{counts}, tables, tone_count<P>, clip_limit};
        });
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
    return with_tones(value, [&](channel own, int c) {
      const auto nearest = make_pixel<channels<int, 4>>([&](int n) {
        return ((n < 2 ? down.first : down.second) * tiles.width + (n % 2 == 0 ? across.first : across.second)) *
                   tone_count<P> +
               c;
      });
      const auto at = entries_of(tables, nearest, own);
      return channel(round_to_int(down.mix(across.mix(at[0], at[1]), across.mix(at[2], at[3]))));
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
  template <class Tables>
  GPUIMG_DETAIL_INLINE channels<float, 4> entries_of(Tables tables, channels<int, 4> which, channel level) const {
    if constexpr (Tables::may_sort) {
      if (tables.is_sorted()) return from_sorted(tables, which, level, area);
    }
    return make_pixel<channels<float, 4>>([&](int n) { return float(tables.entry(which[n], level)); });
  }

  GPUIMG_DETAIL_OUTLINE static channels<float, 4> from_sorted(level_tables<channel, true> tables,
                                                              channels<int, 4> which, channel level, word pixels) {
    const int slot_count = tables.slot_count;
    const auto levels_of = [&](int n) -> const channel* {
      return tables.first + which[n] * 2 * slot_count + slot_count;
    };
    const auto reached =
        count_up_to<channel>({levels_of(0), levels_of(1), levels_of(2), levels_of(3)}, slot_count, level);
    return make_pixel<channels<float, 4>>([&](int n) {
      const channel* const below = levels_of(n) - slot_count;
      return float(clahe_level<channel>(level, reached[n] == 0 ? 0 : below[reached[n] - 1], pixels,
                                        pixels - below[slot_count - 1]));
    });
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
template <class Source, class Destination>
status clahe(const Source& source, Destination&& destination, double clip_limit, extent tiles,
             detail::needed_workspace work) {
  return gpuimg::copy(source | views::clahe(clip_limit, tiles), destination, *work);
}

}  // namespace gpuimg
