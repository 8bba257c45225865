// One of the sliding extreme engine's two column filters.
#pragma once

#include <gpuimg/detail/block/blocks.cuh>
#include <gpuimg/detail/block/column_filter.cuh>

namespace gpuimg::detail {

/// An image in shared memory whose runs are aligned, and whose first and last rows repeat past its edges.
struct held_columns {
  int start;  ///< Of its memory, from the pool's.
  int pitch;
  int height;
  int first_tap;  ///< The row, for the first output.

  // Only for a stage, which holds a part of its rows.
  word origin = 0;      ///< The offset that row 0 would have.
  word last = ~word{};  ///< The last offset at which a run may be read.
};

/// Takes an extreme down columns, and leaves them as rows in the engine's pool. Its type knows nothing of the chain. So
/// a fused kernel compiles it once, for both axes of every stage that takes this extreme.
template <class Stencil>
struct extreme_filter {
  using line = typename Stencil::line;
  using pixel = typename line::output;
  using columns = column_filter<line, pixel>;

  int taps;
  extent size;  ///< Of what it makes, before rows and columns are swapped.
  int scratch_at;
  int results_at;
  int results_pitch;
  bool merges = false;  ///< With the results that are there.

  /// `open` is as for `column_filter::run`.
  template <class Block, class Open>
  GPUIMG_DETAIL_INLINE void run(Block block, unsigned char* pool, Open open) const {
    columns{{{taps}}, divide_up(size.width, columns::length), size.height}.run(
        block, pool + scratch_at, open, [&]<class Run>(int column, int row, Run made) {
          unsigned char* const to = pool + results_at + column * results_pitch + row * Run::pixel_bytes;
          if (merges) made = Stencil::merge(load_whole<Run>(to), made);
          store_aligned<natural_width(Run::bytes)>(to, made);
        });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE void run(Block block, unsigned char* pool, held_columns input) const {
    if constexpr (Block::is_team) {
      call_run_on(block, *this, int(pool - dynamic_shared_memory()), input);
    } else {
      run_on(block, pool, input);
    }
  }

 private:
  /// It takes an offset, since a pointer would hide from the compiler that the pool is shared memory.
  template <class Block>
  GPUIMG_DETAIL_OUTLINE static void call_run_on(Block block, extreme_filter pass, int pool_at, held_columns input) {
    pass.run_on(block, dynamic_shared_memory() + pool_at, input);
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE void run_on(Block block, unsigned char* pool, held_columns input) const {
    run(block, pool, [&](int column, int row, int, auto work) {
      const unsigned char* const start = pool + input.start;
      const int left = column * int(sizeof(pixel));
      work([&](int i) {
        using held_run = pixel_run<pixel, columns::length>;
        const int y = clamp(input.first_tap + row + i, 0, input.height - 1);
        if constexpr (Block::is_team) {
          return load_whole<held_run>(start +
                                      min_of(input.origin + word(left) + word(y) * word(input.pitch), input.last));
        } else {
          return load_whole<held_run>(start + left + y * input.pitch);
        }
      });
    });
  }
};

}  // namespace gpuimg::detail
