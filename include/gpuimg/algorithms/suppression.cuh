// Greedy non-maximum suppression, in three passes: list the candidates, rank them by score, and suppress.
//
// The last pass is one launch for any number of boxes. Each block takes a chunk of the ranked boxes, and compares it
// with every earlier chunk. It needs only that chunk's bits of which boxes were kept, so it does its comparisons first
// and waits for those bits last. No matrix of all pairs is stored.
//
// An `Input` has `rows()` scores for each of its `count()` boxes, and gives `score(image, index, row)`,
// `box_at(image, index)` and `group_of(image, index, best row)`. Only boxes of one group suppress each other.
// An `Output` has `counts` and a `capacity`, and gives `keep(image, entry, ranked_box)` and `clear(image, entry)`.
#pragma once

#include <gpuimg/detail/dispatch/whole_image.cuh>
#include <gpuimg/detail/thread/atomics.cuh>

namespace gpuimg {

/// The most boxes, or anchors, that one image may have in `nms` and `detections`.
inline constexpr int max_boxes = 1 << 20;

namespace detail {

/// Keys order as their scores do. NaN gets the least, which is 0.
GPUIMG_DETAIL_INLINE word key_of_score(float score) {
  const auto bits = __builtin_bit_cast(word, score);
  return is_nan(score) ? 0 : bits << 1 == 0 ? 1U << 31 : bits >> 31 == 0 ? bits | 1U << 31 : ~bits;
}

struct alignas(vector_bytes) ranked_box {
  box edges;
  float area;
  int group;
  int index;
  int row;
};

struct suppression_scratch {
  static constexpr int chunk = 256;
  static constexpr int words = chunk / 32;

  image_arrays<long_word> zeroed;  ///< Two counters, and then the `kept_bits` of each chunk.
  image_arrays<long_word> candidates;
  image_arrays<int> best_rows;
  image_arrays<ranked_box> ranked;

  GPUIMG_HOST_DEVICE long_word& candidate_count(int image) const { return zeroed[image][0]; }
  GPUIMG_HOST_DEVICE long_word& chunks_begun(int image) const { return zeroed[image][1]; }
  /// A bit for each of 32 boxes that is kept. Bit 32 says that they are final, so one store publishes both, with no
  /// fence.
  GPUIMG_HOST_DEVICE long_word& kept_bits(int image, int number, int at) const {
    return zeroed[image][2 + number * words + at];
  }
};

/// A block takes 32 boxes, and each of its warps a share of the work on them.
struct shared_among_warps : pass_defaults {
  static constexpr int warps = threads / 32;

  struct storage {
    long_word parts[warps][32];
  };

  GPUIMG_HOST_DEVICE static extent tile() { return {32, 1}; }
};

template <class Input>
struct candidates_pass : shared_among_warps {
  static constexpr const char* name = "candidates";

  Input input;
  suppression_scratch scratch;
  word least_key;  ///< A candidate's is above it.

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    block.phase([&](unsigned thread) {
      const int index = min_of(tile.x + int(thread % 32), input.count() - 1);
      long_word best = 0;
      GPUIMG_DETAIL_UNROLL_BY(5)
      for (int row = int(thread / 32); row < input.rows(); row += warps)
        best = max_of(best, key_and_number(key_of_score(input.score(image, index, row)), row));
      shared.parts[thread / 32][thread % 32] = best;
    });
    block.warp_phase([&](unsigned thread) {
      const int index = tile.x + int(thread);
      if (thread >= 32 || index >= input.count()) return;
      long_word best = 0;
      for (const auto& part : shared.parts) best = max_of(best, part[thread]);
      const auto key = word(best >> 32);
      if (key <= least_key) return;
      scratch.candidates[image][atomic_add(scratch.candidate_count(image), 1)] = key_and_number(key, index);
      scratch.best_rows[image][index] = number_in_pair(best);
    });
  }
};

/// A candidate's rank is how many others beat it. Counting those costs far less than the comparisons of boxes after it.
template <class Input>
struct rank_pass : shared_among_warps {
  static constexpr const char* name = "rank";

  Input input;
  suppression_scratch scratch;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const int count = int(scratch.candidate_count(image));
    if (tile.x >= count) return;
    const long_word* const candidates = scratch.candidates[image];
    block.phase([&](unsigned thread) {
      const long_word own = candidates[min_of(tile.x + int(thread % 32), count - 1)];
      word better = 0;
      GPUIMG_DETAIL_UNROLL_BY(8)
      for (int other = int(thread / 32); other < count; other += warps) better += word(candidates[other] > own);
      shared.parts[thread / 32][thread % 32] = better;
    });
    block.warp_phase([&](unsigned thread) {
      if (thread >= 32 || tile.x + int(thread) >= count) return;
      long_word rank = 0;
      for (const auto& part : shared.parts) rank += part[thread];
      const int index = number_in_pair(candidates[tile.x + int(thread)]);
      const int row = scratch.best_rows[image][index];
      const box edges = input.box_at(image, index);
      const float area = multiply(add(edges.right, -edges.left), add(edges.bottom, -edges.top));
      scratch.ranked[image][rank] = {edges, area, input.group_of(image, index, row), index, row};
    });
  }
};

template <class Output>
struct suppress_pass : pass_defaults {
  static constexpr const char* name = "suppress";
  static constexpr int chunk = suppression_scratch::chunk;
  static constexpr int words = suppression_scratch::words;
  static constexpr int shares = 4;  ///< So many threads share the comparisons of one box.
  static constexpr int threads = chunk * shares;
  static constexpr int words_a_share = words / shares;

  enum class fate : std::uint8_t { open, kept, dropped };

  struct storage {
    ranked_box others[chunk];
    word overlaps[words][chunk];  ///< For each box, which better ones of its own chunk would suppress it.
    word earlier_kept[words];
    word kept[words];
    word open[words];
    bool is_suppressed[shares][chunk];
    fate fates[chunk];
    int number;
  };

  Output output;
  suppression_scratch scratch;
  float iou;

  GPUIMG_HOST_DEVICE static extent tile() { return {chunk, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const int count = int(scratch.candidate_count(image));
    if (tile.x >= max_of(count, 1)) return;
    // Blocks take chunks in the order that they start in, so none waits for a block that has not started.
    block.phase([&](unsigned thread) {
      if (thread == 0) shared.number = int(atomic_add(scratch.chunks_begun(image), 1));
    });
    const int number = shared.number;
    const int present = min_of(count - number * chunk, chunk);
    const int kept_before = compare(block, shared, image, number, present);
    settle(block, shared, present);
    block.warp_phase([&](unsigned thread) {
      if (thread < words) atomic_store(scratch.kept_bits(image, number, int(thread)), 1ULL << 32 | shared.kept[thread]);
      if (thread < chunk && shared.fates[thread] == fate::kept) {
        const int entry = kept_before + bits_before(shared.kept, int(thread));
        if (entry < output.capacity) output.keep(image, entry, scratch.ranked[image][number * chunk + int(thread)]);
      }
      if ((number + 1) * chunk < count) return;
      const int total = kept_before + bits_before(shared.kept, chunk);
      if (thread == 0) output.counts[image] = total;
      for (int entry = total + int(thread); entry < output.capacity; entry += threads) output.clear(image, entry);
    });
  }

 private:
  struct comparisons {
    ranked_box own;
    word overlaps[words_a_share];
    bool is_suppressed;
  };

  GPUIMG_DETAIL_INLINE static int bits_before(const word (&bits)[words], int end) {
    int count = 0;
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < words; ++w) count += count_bits(bits[w] & bits_below(end - 32 * w));
    return count;
  }

  GPUIMG_DETAIL_INLINE static word bits_below(int end) { return end >= 32 ? ~0U : (1U << max_of(end, 0)) - 1; }

  /// Which of 32 boxes overlap `own` too much. The arithmetic is torchvision's.
  GPUIMG_DETAIL_INLINE word overlaps_of(const ranked_box& own, const ranked_box* others) const {
    // A union is at least as large as either box, so most pairs need no division.
    const float too_little = multiply(multiply(own.area, iou), 0.99F);
    word bits = 0;
    GPUIMG_DETAIL_UNROLL_BY(8)
    for (int i = 0; i < 32; ++i) {
      const box other = others[i].edges;
      const float width = add(fminf(own.edges.right, other.right), -fmaxf(own.edges.left, other.left));
      const float height = add(fminf(own.edges.bottom, other.bottom), -fmaxf(own.edges.top, other.top));
      const float common = multiply(fmaxf(width, 0.0F), height);
      if (common > too_little && common > 0 && own.group == others[i].group)
        bits |= word(divide(common, add(add(own.area, others[i].area), -common)) > iou) << i;
    }
    return bits;
  }

  /// Fills `overlaps` and `is_suppressed` for the chunk `number`. Returns how many boxes the earlier chunks have kept.
  template <class Block>
  GPUIMG_DETAIL_INLINE int compare(Block block, storage& shared, int image, int number, int present) const {
    const ranked_box* const ranked = scratch.ranked[image];
    typename Block::template per_thread<comparisons> all;
    block.phase([&](unsigned thread) {
      const int place = int(thread % chunk);
      all[thread] = {place < present ? ranked[number * chunk + place] : ranked_box{}, {}, false};
      if (thread < chunk) shared.others[place] = all[thread].own;
    });
    block.phase([&](unsigned thread) {
      const int place = int(thread % chunk);
      for (int w = int(thread / chunk); w < words; w += shares) {
        const word better = place < present ? bits_below(place - 32 * w) : 0;
        shared.overlaps[w][place] = better == 0 ? 0 : better & overlaps_of(all[thread].own, shared.others + 32 * w);
      }
    });
    int kept_before = 0;
    for (int earlier = 0; earlier < number; ++earlier) {
      block.phase([&](unsigned thread) {
        if (thread < chunk) shared.others[thread] = ranked[earlier * chunk + int(thread)];
      });
      block.phase([&](unsigned thread) {
        comparisons& mine = all[thread];
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < words_a_share; ++n) {
          const int w = int(thread / chunk) + n * shares;
          if (int(thread % chunk) < present) mine.overlaps[n] = overlaps_of(mine.own, shared.others + 32 * w);
        }
        if (thread >= words) return;
        long_word bits = 0;
        while (bits == 0) bits = atomic_load(scratch.kept_bits(image, earlier, int(thread)));
        shared.earlier_kept[thread] = word(bits);
      });
      block.warp_phase([&](unsigned thread) {
        comparisons& mine = all[thread];
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < words_a_share; ++n)
          mine.is_suppressed |= (mine.overlaps[n] & shared.earlier_kept[int(thread / chunk) + n * shares]) != 0;
      });
      kept_before += bits_before(shared.earlier_kept, chunk);
    }
    block.phase(
        [&](unsigned thread) { shared.is_suppressed[thread / chunk][thread % chunk] = all[thread].is_suppressed; });
    return kept_before;
  }

  /// Decides the chunk's boxes in rounds. A box is kept once all the better boxes that overlap it have been dropped.
  template <class Block>
  GPUIMG_DETAIL_INLINE static void settle(Block block, storage& shared, int present) {
    block.phase([&](unsigned thread) {
      if (thread >= chunk) return;
      bool is_out = int(thread) >= present;
      for (const auto& share : shared.is_suppressed) is_out |= share[thread];
      shared.fates[thread] = is_out ? fate::dropped : fate::open;
    });
    for (;;) {
      block.phase([&](unsigned thread) {
        if (thread >= chunk) return;
        const fate* const fates = shared.fates + thread / 32 * 32;
        const word kept = lane_bits([&](int lane) { return fates[lane] == fate::kept; });
        const word open = lane_bits([&](int lane) { return fates[lane] == fate::open; });
        if (thread % 32 != 0) return;
        shared.kept[thread / 32] = kept;
        shared.open[thread / 32] = open;
      });
      if (bits_before(shared.open, chunk) == 0) return;
      block.phase([&](unsigned thread) {
        if (thread >= chunk || shared.fates[thread] != fate::open) return;
        word by_kept = 0;
        word by_open = 0;
        GPUIMG_DETAIL_UNROLL
        for (int w = 0; w < words; ++w) {
          by_kept |= shared.overlaps[w][thread] & shared.kept[w];
          by_open |= shared.overlaps[w][thread] & shared.open[w];
        }
        shared.fates[thread] = by_kept != 0 ? fate::dropped : by_open != 0 ? fate::open : fate::kept;
      });
    }
  }
};

inline status check_suppression(const char* name, int boxes, double iou, int capacity) {
  if (boxes < 0 || boxes > max_boxes)
    return failure(status_code::bad_size, "%s has %d boxes an image; it must have from 0 to %d", name, boxes,
                   max_boxes);
  if (capacity < 0 || capacity > max_boxes)
    return failure(status_code::bad_size, "%s capacity is %d; it must be from 0 to %d", name, capacity, max_boxes);
  if (is_between(iou, 0, 1)) return {};
  return failure(status_code::bad_value, "%s iou is %g; it must be from 0 to 1", name, iou);
}

template <class Passes, class Input, class Output>
void suppress(Passes& all, const Input& input, word least_key, double iou, const Output& output) {
  const int count = max_of(input.count(), 1);
  const int chunks = divide_up(count, suppression_scratch::chunk);
  const suppression_scratch scratch{all.template arrays<long_word>(2 + chunks * suppression_scratch::words),
                                    all.template arrays<long_word>(count), all.template arrays<int>(count),
                                    all.template arrays<ranked_box>(count)};
  all.clear(scratch.zeroed);
  all.run(candidates_pass<Input>{{}, input, scratch, least_key}, {input.count(), 1});
  all.run(rank_pass<Input>{{}, input, scratch}, {input.count(), 1});
  all.run(suppress_pass<Output>{{}, output, scratch, float(iou)}, {count, 1});
}

}  // namespace detail
}  // namespace gpuimg
