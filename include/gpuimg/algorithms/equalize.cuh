// Spreading an image's values over their range, by a table that is made from its histogram.
#pragma once

#include <gpuimg/algorithms/levels.cuh>
#include <gpuimg/core/rounding.cuh>

namespace gpuimg {
namespace detail {

/// What some levels of a histogram hold.
struct level_mass {
  struct filled {
    int level;
    word count;
  };

  word count;
  filled lowest;
  filled highest;

  GPUIMG_DETAIL_INLINE level_mass operator+(const level_mass& other) const {
    if (count == 0 || other.count == 0) return pick(other.count == 0, *this, other);
    return {count + other.count, pick(lowest.level < other.lowest.level, lowest, other.lowest),
            pick(highest.level > other.highest.level, highest, other.highest)};
  }
};

// A rule gives what a level becomes, in an image that has more than one. `below` counts the pixels of lower levels.

/// The lowest value that occurs becomes 0.
struct opencv_equalization {
  template <class Channel>
  GPUIMG_DETAIL_INLINE static Channel of(int, word count, word below, const level_mass& all) {
    const float scale = divide(float(largest<Channel>), float(all.count - all.lowest.count));
    return saturate<Channel>(multiply(float(int(below + count - all.lowest.count)), scale));
  }
};

/// Each new level takes a whole number of pixels, so a small image stays as it is.
struct pillow_equalization {
  template <class Channel>
  GPUIMG_DETAIL_INLINE static Channel of(int level, word, word below, const level_mass& all) {
    const word step = (all.count - all.highest.count) / largest<Channel>;
    return Channel(step == 0 ? word(level) : min_of<word>((below + step / 2) / step, largest<Channel>));
  }
};

struct full_range {
  rounding how;

  template <class Channel>
  GPUIMG_DETAIL_INLINE Channel of(int level, word, word, const level_mass& all) const {
    const int range = all.highest.level - all.lowest.level;
    if (how != rounding::pillow_13_0)
      return Channel(word(clamp(level - all.lowest.level, 0, range)) * largest<Channel> / word(range));
    const double scale = divide(full_scale<Channel>(), double(range));
    return saturate<Channel>(std::floor(weigh(double(level), scale, double(-all.lowest.level), scale)));
  }
};

/// Makes the table of one channel.
template <class Channel, class Rule, class Flag, int Threads>
struct table_pass : level_pass<level_counts<Channel, has_many_levels<Channel>>, Threads> {
  static constexpr const char* name = "table";

  struct storage {
    block_scan<level_mass, Threads> masses;
    block_scan<word, Threads> counts;
  };

  level_tables<Channel, has_many_levels<Channel>> tables;
  int tables_an_image;
  Rule rule;
  Flag flag;
  int first_image;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    typename Block::template per_thread<level_mass> own;
    block.warp_phase([&](unsigned thread) {
      level_mass mass{};
      // A thread's levels rise, which spares the comparisons of a join.
      this->each_count(image, tile.x, thread, [&](int level, word count) {
        if (mass.count == 0) mass.lowest = {level, count};
        if (count > 0) mass.highest = {level, count};
        mass.count += count;
      });
      own[thread] = mass;
    });
    const level_mass all = shared.masses.join_all(block, own, plus{});
    const bool stays = all.count == all.lowest.count || !flag.of_image(first_image + image);
    this->fill(block, shared.counts, image, tile.x, ~0U,
               tables.after(std::size_t(image) * unsigned(tables_an_image) + unsigned(tile.x)),
               [&](int level, word count, word below) {
                 return stays ? Channel(level) : rule.template of<Channel>(level, count, below, all);
               });
  }
};

template <class P, class Rule>
struct relevelling : flagged_operation<P>, tabling_method<channel_t<P>, has_many_levels<channel_t<P>>> {
  using channel = channel_t<P>;

  Rule rule;

  template <class Passes, class Source, class Flag>
  auto survey(Passes& all, const Source& source, const Flag& flag) const {
    const auto fill = [&](Passes& some, const auto& part, auto tables) {
      const auto counts = count_levels<has_many_levels<channel>>(some, part);
      run_over_levels(some, counts, tone_count<P>, [&](auto threads) {
        return table_pass<channel, Rule, Flag, threads>{{counts}, tables, tone_count<P>, rule, flag, some.first};
      });
    };
    return with_level_tables<needs_index<Flag>>(
        all, source, *this, tone_count<P>, [](extent size) { return size; }, fill);
  }

  GPUIMG_HOST_DEVICE static void fit(extent) {}

  template <class Findings>
  GPUIMG_DETAIL_INLINE P apply(const P& value, int, int, const Findings& found) const {
    return with_tones(value, [tables = this->tables_in(found)](channel own, int c) { return tables.entry(c, own); });
  }
};

template <class Rule, class Flags>
auto relevel(Rule rule, Flags flags) {
  return adaptor{[=]<class Source>(Source source) {
    return surveying{source, relevelling<pixel_t<Source>, Rule>{{}, {}, rule}, held_as<bool>(flags)};
  }};
}

}  // namespace detail

// These take channels of 8 or 16 bits, treat each colour by itself, keep alpha, and need a workspace. They change every
// image, or those whose `per_image` flag is not zero.

namespace views {

/// Each colour through its own cumulative histogram, as `cv::equalizeHist`.
template <detail::flag_or_each Flags = bool>
auto equalize(Flags flags = true) {
  return detail::relevel(detail::opencv_equalization{}, flags);
}

/// The same as Pillow's `ImageOps.equalize` and torchvision do it.
template <detail::flag_or_each Flags = bool>
auto pillow_equalize(Flags flags = true) {
  return detail::relevel(detail::pillow_equalization{}, flags);
}

/// Each colour's least value brought to 0 and its largest to full scale, as `ImageOps.autocontrast` and torchvision.
template <detail::flag_or_each Flags = bool>
auto autocontrast(Flags flags = true, rounding how = rounding::pillow_13_1) {
  return detail::relevel(detail::full_range{how}, flags);
}

}  // namespace views

/// These three write what their views give. They work in place.
template <class Source, class Destination>
status equalize(const Source& source, Destination&& destination, detail::needed_workspace work) {
  return gpuimg::copy(source | views::equalize(), destination, *work);
}

template <class Source, class Destination>
status pillow_equalize(const Source& source, Destination&& destination, detail::needed_workspace work) {
  return gpuimg::copy(source | views::pillow_equalize(), destination, *work);
}

template <class Source, class Destination>
status autocontrast(const Source& source, Destination&& destination, detail::needed_workspace work) {
  return gpuimg::copy(source | views::autocontrast(), destination, *work);
}

}  // namespace gpuimg
