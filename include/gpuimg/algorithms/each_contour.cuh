// Work that a block does for one contour at a time: a warp for most, and a large block for the few long ones.
//
// A table is read when the work runs, and may hold anything. So its numbers are clamped, and every loop has a bound.
#pragma once

#include <gpuimg/algorithms/prefix_sums.cuh>
#include <gpuimg/memory/contour_table.cuh>

namespace gpuimg::detail {

struct table_arrays {
  result_array count;
  result_array point_count;
  result_array starts;
  result_array points;
  result_array parents;
};

template <memory_space Space>
table_arrays arrays_in_table(const basic_contour_table<Space>& table, bool is_result) {
  const auto capacity = std::size_t(table.capacity);
  return {{is_result ? "the result's count" : "contour table count", table.count},
          {is_result ? "the result's point_count" : "contour table point_count", table.point_count},
          {is_result ? "the result's starts" : "contour table starts", table.starts, capacity + 1},
          {is_result ? "the result's points" : "contour table points", table.points, std::size_t(table.point_capacity)},
          {is_result ? "the result's parents" : "contour table parents", table.parents,
           table.parents == nullptr ? 0 : capacity}};
}

/// Products of the differences of such points fit 64 bits.
GPUIMG_DETAIL_INLINE point point_of(contour outline, int index) {
  const point own = outline.points[index];
  return {clamp(own.x, -max_side, max_side), clamp(own.y, -max_side, max_side)};
}

/// The last index below `end` at which `holds`, by bisection. It must hold up to there, and is taken to hold at 0.
template <class Holds>
GPUIMG_DETAIL_INLINE int last_where(int end, Holds holds) {
  int last = 0;
  for (int step = 1 << highest_bit(word(end)); step > 0; step /= 2)
    last += last + step < end && holds(last + step) ? step : 0;
  return last;
}

/// From one point to another.
struct displacement {
  int x;
  int y;

  GPUIMG_DETAIL_INLINE static displacement between(point from, point to) { return {to.x - from.x, to.y - from.y}; }

  GPUIMG_DETAIL_INLINE std::int64_t dot(displacement other) const {
    return std::int64_t{x} * other.x + std::int64_t{y} * other.y;
  }
  /// It is positive if `other` lies clockwise of this, on screen.
  GPUIMG_DETAIL_INLINE std::int64_t cross(displacement other) const {
    return std::int64_t{x} * other.y - std::int64_t{y} * other.x;
  }
  GPUIMG_DETAIL_INLINE std::int64_t squared() const { return dot(*this); }
};

/// The threads that work on one contour. They all run the same code on the same values, and share out the work only
/// within these calls.
template <class Block, int Threads>
struct crew {
  /// Room for the largest value that they join.
  struct storage {
    alignas(8) unsigned char bytes[sizeof(block_scan<channels<double, 13>, Threads>)];
  };

  Block block;
  storage& shared;

  /// `join` over `none` and `value_at(index)`, for the indices from `first` up to `end`.
  template <class T, class ValueAt, class Join>
  GPUIMG_DETAIL_INLINE T joined(int first, int end, T none, ValueAt value_at, Join join) const {
    static_assert(sizeof(block_scan<T, Threads>) <= sizeof shared);
    typename block_scan<T, Threads>::per_thread own;
    block.phase([&](unsigned thread) {
      own[thread] = none;
      for (int index = first + int(thread); index < end; index += Threads)
        own[thread] = join(own[thread], value_at(index));
    });
    return (::new (shared.bytes) block_scan<T, Threads>)->join_all(block, own, join);
  }

  /// Has one thread do `work`.
  template <class Work>
  GPUIMG_DETAIL_INLINE void once(Work work) const {
    block.phase([&](unsigned thread) {
      if (thread == 0) work();
    });
  }

  /// Has one thread call `read`, and gives its result to all.
  template <class Read>
  GPUIMG_DETAIL_INLINE int told(Read read) const {
    block.phase([](unsigned) {});
    once([&] { ::new (shared.bytes) int(read()); });
    return from_bytes<int>(shared.bytes);
  }

  template <class Work>
  GPUIMG_DETAIL_INLINE void each(int count, Work work) const {
    block.phase([&](unsigned thread) {
      for (int index = int(thread); index < count; index += Threads) work(index);
    });
  }
};

/// Calls `work(crew, image, number, contour)` for each contour that has points and is, or is not, long.
template <memory_space Space, class Work, bool IsLong>
struct contour_pass {
  static constexpr const char* name = Work::name;
  static constexpr int threads = IsLong ? 512 : 32;
  static constexpr int registers = 0;
  static constexpr int most_short = emulates_gpu ? 256 : 2048;
  using storage = typename crew<whole_block<threads>, threads>::storage;

  basic_contour_table<Space> tables;
  Work work;
  int blocks;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect tile) const {
    const auto table = tables.of_image(image);
    const int size = table.size();
    const crew<Block, threads> own{block, shared};
    if constexpr (IsLong) {
      // A long contour holds a point whose number is a multiple of `most_short`. The block of the first such takes it.
      const int end = size == 0 ? 0 : min_of(table.starts[size], table.point_capacity);
      for (int mark = tile.x * most_short; mark < end; mark += blocks * most_short) {
        const int number = last_where(size, [&](int index) { return table.starts[index] <= mark; });
        const contour outline = table[number];
        if (outline.count > most_short && word(mark - int(outline.points - table.points)) < most_short)
          work(own, image, number, outline);
      }
    } else {
      for (int number = tile.x; number < size; number += blocks) {
        if (const contour outline = table[number]; word(outline.count - 1) < most_short)
          work(own, image, number, outline);
      }
    }
  }
};

template <class Passes, memory_space Space, class Work>
void for_each_contour(Passes& all, const basic_contour_table<Space>& table, const Work& work) {
  const int warps = min_of(table.capacity, max_of(4096 / all.images, 16));
  all.run(contour_pass<Space, Work, false>{table, work, warps}, {warps, 1});
  using for_long = contour_pass<Space, Work, true>;
  const int blocks = min_of(table.point_capacity / for_long::most_short, max_of(256 / all.images, 1));
  all.run(for_long{table, work, blocks}, {blocks, 1});
}

/// Checks a table that is read and the arrays that are written, and calls `plan(passes)`.
template <memory_space Space, class Plan, std::same_as<result_array>... Written>
status run_on_contours(workspace& work, const basic_contour_table<Space>& table, Plan plan, const Written&... written) {
  if (status result = check_capacities(table); !result) return result;
  const auto [count, point_count, starts, points, parents] = arrays_in_table(table, false);
  return run_passes<Space>(work, basic_view<const point, Space>(), table.images, single<layout>{},
                           {count, point_count, starts, points, parents, written...},
                           [&](auto& all, const auto&) { plan(all); });
}

}  // namespace gpuimg::detail
