// The weights of a tile's columns and rows, for the down-first resample engine.
#pragma once

#include <gpuimg/detail/policy/resample_shapes.cuh>
#include <gpuimg/detail/sample/wide_resampler.cuh>

namespace gpuimg::detail {

/// How many quads of weights each column and each row has room for. With none, they are worked out as they are used.
struct weight_room {
  int column;
  int row;

  GPUIMG_HOST_DEVICE std::int64_t quads(extent tile) const {
    return std::int64_t{tile.width} * column + std::int64_t{tile.height} * row;
  }
};

/// A *line* is a column of `area`, or after those a row. A column's first quad starts at a multiple of 4 in the source,
/// and the rows of each `Group` all start at the first tap of its first.
template <class Core, int Threads, int Group, bool MayLackRoom>
struct down_first_weights {
  using axis_type = decltype(Core::resampler_type::horizontal);
  using sum = tap_sum<channel_t<pixel_t<Core>>>;
  using four = channels<typename sum::number, 4>;
  static constexpr int scratch_bytes = axis_type::normalised ? 0 : 4 * sizeof(double);  ///< For each quad.

  struct storage {
    interval taps[tuning::most_down_first_lines];
    weight_total totals[tuning::most_down_first_lines];
  };

  const Core& core;
  rect area;
  weight_room room;
  storage& shared;
  unsigned char* table;

  /// Pillow adds a line's weights in order, so they wait in `scratch` for their sum.
  template <class Block>
  GPUIMG_DETAIL_INLINE void fill(Block block, unsigned char* scratch) const {
    const int lines = area.width + area.height;
    auto* const raw = reinterpret_cast<channels<double, 4>*>(scratch);
    block.phase([&](unsigned thread) {
      if (int(thread) < lines) shared.taps[thread] = axis_of(int(thread)).tap_range(index_of(int(thread)));
    });
    if (!is_ready()) {
      each_quad(block, [&](int slot, int line, int q) { raw[slot] = raw_weights(line, q); });
      block.phase([&](unsigned thread) {
        const int line = int(thread);
        if (line >= lines) return;
        double total = 0;
        GPUIMG_DETAIL_NO_UNROLL
        for (int q = 0; q < quads_of(line); ++q) {
          const auto next = !MayLackRoom || room.row > 0 ? raw[slot_of(line) + q] : raw_rarely(*this, line, q);
          total = add(add(add(add(total, next[0]), next[1]), next[2]), next[3]);
        }
        shared.totals[line] = weight_total::of(total);
      });
    }
    each_quad(block, [&](int slot, int line, int q) {
      store_aligned<vector_bytes>(table + slot * int(sizeof(four)),
                                  as_run(finished(line, is_ready() ? raw_weights(line, q) : raw[slot])));
    });
  }

  /// Where a line's first quad starts in the source.
  GPUIMG_DETAIL_INLINE int start_of(int line) const {
    return line < area.width ? shared.taps[line].first & -4 : shared.taps[line - (line - area.width) % Group].first;
  }

  GPUIMG_DETAIL_INLINE int slot_of(int line) const {
    return line < area.width ? line * room.column : area.width * room.column + (line - area.width) * room.row;
  }

  GPUIMG_DETAIL_INLINE four tabled(int slot) const {
    return load_whole<pixel_run<four, 1>>(table + slot * int(sizeof(four)))[0];
  }
  GPUIMG_DETAIL_INLINE four worked_out(int line, int q) const { return finished(line, raw_rarely(*this, line, q)); }

 private:
  /// Both axes have a table, or neither.
  GPUIMG_DETAIL_INLINE bool is_ready() const { return is_normalised(core.resampler.horizontal); }

  GPUIMG_DETAIL_INLINE const axis_type& axis_of(int line) const {
    return line < area.width ? core.resampler.horizontal : core.resampler.vertical;
  }

  /// Past the core, the edge repeats.
  GPUIMG_DETAIL_INLINE int index_of(int line) const {
    return line < area.width ? clamp(area.x + line, 0, core.size().width - 1)
                             : clamp(area.y + line - area.width, 0, core.size().height - 1);
  }

  GPUIMG_DETAIL_INLINE int quads_of(int line) const {
    const int last = line < area.width ? line : area.width + ((line - area.width) | (Group - 1));
    return (shared.taps[last].end - start_of(line) + 3) >> 2;
  }

  GPUIMG_DETAIL_INLINE channels<double, 4> raw_weights(int line, int q) const {
    const axis_type axis = axis_of(line);
    const int index = index_of(line);
    const interval taps = shared.taps[line];
    const int first = start_of(line) + 4 * q;
    return make_pixel<channels<double, 4>>([&](int k) { return weight_or_zero(axis, index, taps, first + k); });
  }

  GPUIMG_DETAIL_OUTLINE static channels<double, 4> raw_rarely(down_first_weights own, int line, int q) {
    return own.raw_weights(line, q);
  }

  GPUIMG_DETAIL_INLINE four finished(int line, const channels<double, 4>& raw) const {
    return make_pixel<four>(
        [&](int k) { return sum::weight_of(is_ready() ? raw[k] : shared.totals[line].share_of(raw[k])); });
  }

  /// A phase that calls `work(slot, line, quad)` for each quad of the table that is in use.
  template <class Block, class Work>
  GPUIMG_DETAIL_INLINE void each_quad(Block block, Work work) const {
    const int of_columns = area.width * room.column;
    block.phase([&](unsigned thread) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int slot = int(thread); slot < of_columns + area.height * room.row; slot += Threads) {
        const bool is_row = slot >= of_columns;
        const int line = (is_row ? area.width : 0) +
                         int(small_quotient(is_row ? slot - of_columns : slot, is_row ? room.row : room.column));
        if (const int q = slot - slot_of(line); q < quads_of(line)) work(slot, line, q);
      }
    });
  }
};

}  // namespace gpuimg::detail
