// How often each level occurs in an image, for the algorithms that start from that, and the tables that they make.
//
// Counts and tables have *slots*. As a rule there is one for each level. But 65,536 of them would dwarf a small image,
// so such an image has a slot for each pixel: its values are sorted, and the last slot with a level holds the count.
#pragma once

#include <gpuimg/algorithms/histogram.cuh>
#include <gpuimg/detail/step/survey.cuh>

namespace gpuimg::detail {

template <class Channel>
inline constexpr int most_sorted = min_of(level_count<Channel> / 4, 4096);

/// How many slots a channel of an image of `size` has. Unless it `MaySort`, that is one for each level.
template <class Channel, bool MaySort>
int slots_for(extent size) {
  const double pixels = double(size.width) * size.height;
  return MaySort && pixels <= most_sorted<Channel> ? max_of(int(pixels), 1) : level_count<Channel>;
}

/// How many values are at most `level`, in each of some sorted lists of `count`. The searches wait for memory together.
template <class Channel, int Lists>
GPUIMG_DETAIL_INLINE channels<int, Lists> count_up_to(const Channel* const (&sorted)[Lists], int count, int level) {
  channels<int, Lists> below{};
  GPUIMG_DETAIL_NO_UNROLL
  for (; count > 1; count -= count / 2)
    below = make_pixel<channels<int, Lists>>(
        [&](int n) { return below[n] + (sorted[n][below[n] + count / 2] <= level ? count / 2 : 0); });
  return make_pixel<channels<int, Lists>>([&](int n) { return below[n] + int(sorted[n][below[n]] <= level); });
}

/// The slots of each channel of each image.
template <class Channel, bool MaySort>
struct level_counts {
  using channel = Channel;
  static constexpr bool may_sort = MaySort;

  int slot_count;
  image_arrays<word> counts;
  image_arrays<Channel> levels;  ///< Only if they are sorted.

  GPUIMG_HOST_DEVICE bool is_sorted() const { return MaySort && slot_count < level_count<Channel>; }
};

/// A block sorts one channel of one image, by a bitonic network. Spare slots take the largest level, and do not count.
template <class Channel>
struct sort_pass : pass_defaults {
  static constexpr const char* name = "sort";
  static constexpr int room = most_sorted<Channel>;
  static constexpr int threads = min_of(room / 2, 128);

  struct storage {
    Channel values[room];
    int counted;
  };

  level_counts<Channel, true> found;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Source& source, int image, rect tile) const {
    const int length = found.slot_count > 1 ? 2 << highest_bit(word(found.slot_count - 1)) : 1;
    block.phase([&](unsigned thread) {
      if (thread == 0) shared.counted = 0;
    });
    block.phase([&](unsigned thread) { load(shared, source, tile.x, length, int(thread)); });
    for (int merged = 2; merged <= length; merged *= 2) {
      for (int apart = merged / 2; apart > 0; apart /= 2)
        block.phase([&](unsigned thread) { exchange(shared.values, length, merged, apart, int(thread)); });
    }
    block.warp_phase([&](unsigned thread) {
      for (int slot = int(thread); slot < found.slot_count; slot += threads) {
        const Channel level = shared.values[slot];
        const bool is_last = slot + 1 == found.slot_count || shared.values[slot + 1] != level;
        found.levels[image][tile.x * found.slot_count + slot] = level;
        found.counts[image][tile.x * found.slot_count + slot] =
            is_last ? min_of(slot + 1, shared.counted) - count_up_to<Channel>({shared.values}, length, level - 1)[0]
                    : 0;
      }
    });
  }

 private:
  template <class Source>
  GPUIMG_DETAIL_INLINE static void load(storage& shared, const Source& source, int channel, int length, int thread) {
    const auto [width, height] = source.size();
    int counted = 0;
    for (int slot = thread; slot < length; slot += threads) {
      shared.values[slot] = largest<Channel>;
      if (slot >= width * height) continue;
      const auto own = with_flag(source(slot % width, slot / width));
      if (own.counts) shared.values[slot] = detail::unpack(own.value)[channel], ++counted;
    }
    atomic_add(shared.counted, counted);
  }

  /// One step of the network. Stretches of `merged` values end up rising and falling in turn.
  GPUIMG_DETAIL_INLINE static void exchange(Channel* values, int length, int merged, int apart, int thread) {
    for (int pair = thread; pair < length / 2; pair += threads) {
      const int first = 2 * pair - (pair & (apart - 1));
      const Channel low = min_of(values[first], values[first + apart]);
      const Channel high = max_of(values[first], values[first + apart]);
      const bool rises = (first & merged) == 0;
      values[first] = rises ? low : high;
      values[first + apart] = rises ? high : low;
    }
  }
};

/// Counts the levels of each channel, in scratch.
template <bool MaySort, int Threads = tuning::counting::threads, class Passes, class Source>
auto count_levels(Passes& all, const Source& source) {
  using P = measured_t<Source>;
  using channel = channel_t<P>;
  const int slot_count = slots_for<channel, MaySort>(all.size);
  level_counts<channel, MaySort> found{
      slot_count, all.template arrays<word>(std::size_t(slot_count) * channel_count<P>), {}};
  if (!found.is_sorted()) count_into<Threads>(all, source, each_level<channel>{}, found.counts);
  if constexpr (MaySort) {
    if (found.is_sorted()) {
      found.levels = all.template arrays<channel>(found.counts.count);
      // No pass reads an empty image, so its slots must already say that.
      if (is_empty(all.size)) all.clear(found.counts);
      all.read(source,
               [&](const auto& chain) { all.run(sort_pass<channel>{{}, found}, {channel_count<P>, 1}, chain); });
    }
  }
  return found;
}

/// Bytes have so few levels that whole images need no sorting.
template <class Channel>
concept has_many_levels = sizeof(Channel) > 1;

/// Some tables, each with an entry for each slot. In a sorted one, the slots' levels follow the entries.
template <class Channel, bool MaySort>
struct level_tables {
  static constexpr bool may_sort = MaySort;

  Channel* first;
  int slot_count;

  GPUIMG_HOST_DEVICE bool is_sorted() const { return MaySort && slot_count < level_count<Channel>; }
  GPUIMG_HOST_DEVICE int length() const { return is_sorted() ? 2 * slot_count : level_count<Channel>; }
  GPUIMG_HOST_DEVICE level_tables after(std::size_t count) const {
    return {first + count * unsigned(length()), slot_count};
  }

  /// The entry of the last slot whose level is at most `level`, or 0 if there is none.
  GPUIMG_DETAIL_INLINE Channel entry(int table, Channel level) const {
    if (!is_sorted()) return first[table * level_count<Channel> + level];
    const Channel* const own = first + table * 2 * slot_count;
    const int reached = count_up_to<Channel>({own + slot_count}, slot_count, level)[0];
    return reached == 0 ? 0 : own[reached - 1];
  }
};

/// A pass in which a block takes the counts of one channel of one image. In each round, a thread takes a *stretch* of
/// neighbouring slots.
template <class Counts, int Threads>
struct level_pass {
  using channel = typename Counts::channel;
  static constexpr int threads = Threads;
  static constexpr int registers = 0;
  static constexpr int length = Threads > 256 ? 16 : 4;  ///< Of a stretch.

  /// Its slots past the last have no count.
  struct stretch {
    int first;
    pixel_run<word, length> counts;
    int levels[length];
  };

  Counts found;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  /// Calls `visit(level, count)` for a thread's slots, from the lowest up.
  template <class Visit>
  GPUIMG_DETAIL_INLINE void each_count(int image, int c, unsigned thread, Visit visit) const {
    for (int first = int(thread) * length; first < found.slot_count; first += threads * length) {
      const stretch own = stretch_at(image, c, first);
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < length; ++i) visit(own.levels[i], own.counts.words[i]);
    }
  }

  /// Calls `visit(thread, stretch, below)` for each stretch. `below` is the sum of `mass_of(level, count)` before it.
  template <class Block, class Mass, class MassOf, class Visit>
  GPUIMG_DETAIL_INLINE void in_order(Block block, block_scan<Mass, threads>& scan, int image, int c, MassOf mass_of,
                                     Visit visit) const {
    Mass earlier{};
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = 0; first < found.slot_count; first += threads * length) {
      typename Block::template per_thread<stretch> own;
      typename Block::template per_thread<Mass> below;
      block.phase([&](unsigned thread) {
        own[thread] = stretch_at(image, c, first + int(thread) * length);
        below[thread] = {};
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < length; ++i)
          below[thread] = below[thread] + mass_of(own[thread].levels[i], own[thread].counts.words[i]);
      });
      scan.scan(block, below, plus{});
      block.warp_phase([&](unsigned thread) {
        if (own[thread].first < found.slot_count) visit(thread, own[thread], earlier + below[thread]);
      });
      if (first + threads * length < found.slot_count) earlier = earlier + scan.total_of_scan(plus{});
    }
  }

  /// Fills a table with `entry_of(level, count, below)`, where `below` is the sum of the counts before, each cut to
  /// `most`.
  template <class Block, class Table, class EntryOf>
  GPUIMG_DETAIL_INLINE void fill(Block block, block_scan<word, threads>& scan, int image, int c, word most, Table table,
                                 EntryOf entry_of) const {
    const auto cut = [most](int, word count) { return min_of(count, most); };
    in_order(block, scan, image, c, cut, [&](unsigned, const stretch& own, word below) {
      const auto entries = make_run<channel, length>([&](int i) {
        const word count = cut(0, own.counts.words[i]);
        below += count;
        return entry_of(own.levels[i], count, below - count);
      });
      if (!is_sorted())
        return store_aligned<natural_width(entries.bytes)>(reinterpret_cast<unsigned char*>(table.first + own.first),
                                                           entries);
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < length; ++i) {
        if (own.first + i >= found.slot_count) break;
        table.first[own.first + i] = entries[i];
        table.first[found.slot_count + own.first + i] = channel(own.levels[i]);
      }
    });
  }

  /// Few threads are for few slots, which 16-bit levels have only when they are sorted.
  GPUIMG_DETAIL_INLINE bool is_sorted() const { return has_many_levels<channel> ? Threads <= 256 : found.is_sorted(); }

 private:
  GPUIMG_DETAIL_INLINE stretch stretch_at(int image, int c, int first) const {
    stretch own{first, {}, {}};
    const int at = c * found.slot_count + first;
    if (!is_sorted() && first < found.slot_count)
      own.counts =
          load_whole<pixel_run<word, length>>(reinterpret_cast<const unsigned char*>(found.counts[image] + at));
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < length; ++i) {
      own.levels[i] = first + i;
      if (!is_sorted() || first + i >= found.slot_count) continue;
      own.counts.words[i] = found.counts[image][at + i];
      own.levels[i] = found.levels[image][at + i];
    }
    return own;
  }
};

/// Runs the `level_pass` that `make(threads)` gives, for so many `channels`.
template <class Passes, class Counts, class Make>
void run_over_levels(Passes& all, const Counts& found, int channels, Make make) {
  if constexpr (has_many_levels<typename Counts::channel>) {
    if (!found.is_sorted()) return all.run(make(std::integral_constant<int, 1024>{}), {channels, 1});
  }
  all.run(make(std::integral_constant<int, 64>{}), {channels, 1});
}

/// Writes down where the tables of each image of a group are.
template <class Tables>
struct locate_tables : pass_defaults {
  static constexpr const char* name = "locate";
  static constexpr int threads = 32;

  Tables tables;
  int tables_an_image;
  Tables* places;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect) const {
    block.warp_phase([&](unsigned thread) {
      if (thread == 0) places[image] = tables.after(std::size_t(image) * unsigned(tables_an_image));
    });
  }
};

/// What a step holds of its tables. Equal images have theirs one after the other, and a list says where each has its
/// own.
template <class Channel, bool MaySort>
struct tabling_method {
  using tables_type = level_tables<Channel, MaySort>;

  int slot_count = 0;

  template <bool Follows>
  GPUIMG_DETAIL_INLINE tables_type tables_in(const findings<Channel, Follows>& found) const {
    return {const_cast<Channel*>(found.own), slot_count};
  }
  GPUIMG_DETAIL_INLINE static tables_type tables_in(const findings<tables_type, true>& found) { return found(); }
  GPUIMG_DETAIL_INLINE static auto tables_in(level_tables<Channel, false> unsorted) { return unsorted; }

  /// Calls `apply` with findings whose type says, if it is so, that the tables are not sorted. A test for each pixel
  /// would keep a run's lookups from being in flight together.
  static constexpr bool has_two_lookups = true;
  template <class Findings, class Apply>
  GPUIMG_DETAIL_INLINE auto with_lookup(const Findings& found, Apply apply) const {
    const tables_type tables = tables_in(found);
    if constexpr (MaySort) {
      if (tables.is_sorted()) return apply(found);
    }
    return apply(level_tables<Channel, false>{tables.first, tables.slot_count});
  }
};

/// Has `fill(passes, chain, tables)` make `count` tables for each image, and returns the step that reads them by
/// `method`. A table is for a part of its image, whose size `part_of(the image's)` bounds.
template <bool Differ, class Passes, class Source, class Method, class PartOf, class Fill>
auto with_level_tables(Passes& all, const Source& source, Method method, int count, PartOf part_of, Fill fill) {
  using tables_type = typename Method::tables_type;
  using channel = std::remove_pointer_t<decltype(tables_type::first)>;
  const auto tables_for = [&]<bool MaySort>(level_tables<channel, MaySort> at, extent size) {
    return tables_type{at.first, slots_for<channel, MaySort>(part_of(size))};
  };
  if constexpr (size_varies<Source>) {
    double entries = 0;
    each_group(source, all.images, [&](image_group group) {
      entries += double(tables_for(tables_type{}, group.size).length()) * count * group.images;
    });
    tables_type next{all.split.stack.template push<channel>(false, entries), 0};
    const auto places = all.template arrays<tables_type>(1);
    all.in_groups(source, [&](Passes& some, const auto& part) {
      next = tables_for(next, some.size);
      fill(some, part, next);
      // Past any gate, since a pass that has none may follow these addresses.
      Passes{some.split, {}, some.images}.run(locate_tables<tables_type>{{}, next, count, places.all + some.first},
                                              {1, 1});
      next = next.after(std::size_t(count) * unsigned(some.images));
    });
    return with_findings(source, places.all, 1, method);
  } else {
    tables_type tables = tables_for(tables_type{}, all.size);
    const auto entries = all.template arrays<channel>(std::size_t(tables.length()) * unsigned(count));
    tables.first = entries.all;
    fill(all, source, tables);
    method.slot_count = tables.slot_count;
    return with_findings<Differ>(source, entries.all, entries.count, method);
  }
}

}  // namespace gpuimg::detail
