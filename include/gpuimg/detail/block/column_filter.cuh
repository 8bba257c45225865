// A line filter down the columns of an area, whose results go to shared memory with rows and columns swapped.
#pragma once

#include <gpuimg/detail/policy/stencil_shapes.cuh>
#include <gpuimg/detail/sample/line_filter.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

/// A thread takes a few neighbouring columns, so that a warp's loads coalesce, and a block of rows, so that it has
/// whole vectors to store once they are swapped.
template <class Line, class P>
struct column_filter {
  using packet = typename Line::packet;
  using output = typename Line::output;

  /// How many columns: about a word of pixels. Weights are worth sharing among more.
  static constexpr int length = [] {
    const auto suits = []<int N>(std::integral_constant<int, N>) {
      return Line::is_weighted ? sizeof(packet_run<packet, P, N>) <= 32
                               : sizeof(packet_run<packet, P, N>) <= 16 && N * sizeof(P) <= 6;
    };
    return suits(std::integral_constant<int, 4>{}) ? 4 : suits(std::integral_constant<int, 2>{}) ? 2 : 1;
  }();
  using sums = line_sums<Line, P, length>;
  using packets = typename sums::packets;
  static constexpr int block_rows = sums::block;
  static constexpr int threads = tuning::sliding_extreme::threads;
  static constexpr int zero_weights = 16;  ///< On either side of the table.

  const Line& line;
  int runs;  ///< Of `length` columns each.
  int rows;  ///< A multiple of `block_rows`.

  /// What `run` needs for the weights, or for the totals of blocks.
  GPUIMG_HOST_DEVICE int scratch_bytes() const {
    const int bytes = Line::is_weighted ? (line.taps + 2 * zero_weights) * int(sizeof(packet))
                                        : total_count() * runs * int(sizeof(packets));
    return round_up(bytes, vector_bytes);
  }

  /// `open(column, row, count, work)` calls `work(read)`, where `read(i)` is the run at `column` that is `i` rows below
  /// the first tap of output `row`, for `i` below `count`. `store(column, row, run)` takes outputs from `row` on.
  template <class Block, class Open, class Store>
  GPUIMG_DETAIL_INLINE void run(Block block, unsigned char* scratch, Open open, Store store) const {
    if constexpr (Line::is_weighted) {
      packet* const weights = reinterpret_cast<packet*>(scratch) + zero_weights;
      block.phase([&](unsigned thread) {
        for (int tap = int(thread) - zero_weights; tap < line.taps + zero_weights; tap += threads)
          weights[tap] = word(tap) < word(line.taps) ? line.weight(tap) : 0;
      });
      make_outputs<8>(block, open, store, [&](auto& made, auto read, int) {
        sums{line}.template weigh_each<4>(made, read, [&](int tap) { return weights[tap]; });
      });
    } else if (!sums::can_slide(line.taps)) {
      if constexpr (Line::is_extreme) {
        if (sums::can_slide_half(line.taps)) {
          // With so few taps, no whole block lies in the middle.
          return make_outputs<block_rows / 2>(block, open, store, [&](auto& made, auto read, int) {
            sums{line}.slide(made, read, [](int) { return sums::nothing(); });
          });
        }
      }
      make_outputs<4>(block, open, store, [&](auto& made, auto read, int) { sums{line}.join_each(made, read); });
    } else {
      using total = pixel_run<packets, 1>;
      if (total_count() > 0) {
        each_item<block_rows>(block, total_count(), [&](int column, int row, int item) {
          open(column, row + block_rows, block_rows, [&](auto read) {
            store_aligned<natural_width(total::bytes)>(scratch + item * total::bytes,
                                                       as_run(sums{line}.block_total(read)));
          });
        });
      }
      make_outputs<block_rows>(block, open, store, [&](auto& made, auto read, int item) {
        sums{line}.slide(made, read,
                         [&](int b) { return load_whole<total>(scratch + (item + (b - 1) * runs) * total::bytes)[0]; });
      });
    }
  }

 private:
  /// How many blocks of rows get a total: those, from the second on, that lie wholly inside some output's window.
  GPUIMG_HOST_DEVICE int total_count() const {
    return line.taps < 2 * block_rows ? 0 : (rows + line.taps) / block_rows - 2;
  }

  /// A phase that calls `work(column, row, item)` for each run of columns in each of `count` blocks of `Rows`.
  template <int Rows, class Block, class Work>
  GPUIMG_DETAIL_INLINE void each_item(Block block, int count, Work work) const {
    block.phase([&](unsigned thread) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int item = int(thread); item < count * runs; item += threads) {
        const auto down = int(small_quotient(word(item), word(runs)));
        work((item - down * runs) * length, down * Rows, item);
      }
    });
  }

  template <int Rows, class Block, class Open, class Store, class Filter>
  GPUIMG_DETAIL_INLINE void make_outputs(Block block, Open open, Store store, Filter filter) const {
    each_item<Rows>(block, rows / Rows, [&](int column, int row, int item) {
      packets made[Rows];
      open(column, row, line.taps + Rows - 1, [&](auto read) { filter(made, read, item); });
      pixel_run<output, length> finished[Rows];
      GPUIMG_DETAIL_UNROLL
      for (int r = 0; r < Rows; ++r) finished[r] = sums{line}.finish(made[r]);
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < length; ++i)
        store(column + i, row, make_run<output, Rows>([&](int r) { return finished[r].at(i); }));
    });
  }
};

/// For an engine made of such filters. Its pool holds the results first, then what the engine keeps between its phases,
/// and last a filter's scratch.
struct column_plan {
  extent size;
  int kept_at;  ///< In the pool.
  int scratch_at;
  int storage_bytes;

  GPUIMG_HOST_DEVICE extent tile() const { return size; }
};

/// Calls `work(read)`, where `read(y)` is the run at (x, y) of an image, for any of `rows`, which lie inside it. There
/// is no branch in `read`, so that many loads can be in flight.
template <int N, class Image, class Work>
GPUIMG_DETAIL_INLINE void with_column_reader(const Image& image, int x, [[maybe_unused]] interval rows, Work work) {
  if constexpr (is_loadable<Image>) {
    if (can_load_chain<N, 4>(image, {x, rows.first, N, rows.end - rows.first}))
      return work([&](int y) { return load_chain<N, 4>(image, x, y); });
  }
  if constexpr (!in_shared_memory<Image>) {
    work([&](int y) {
      return make_run<pixel_t<Image>, N>([&](int i) { return image(min_of(x + i, image.size().width - 1), y); });
    });
  }
}

}  // namespace gpuimg::detail
