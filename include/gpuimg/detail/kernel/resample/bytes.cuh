// The byte resample engine: an antialiasing filter of up to 12 taps that rounds to bytes between the two axes.
//
// Each thread walks down its own columns. It filters a source row across, straight from memory, and shifts the
// resulting byte into words that hold the last few rows of each channel. A result row is a byte dot product with those
// words. So one loop serves growing and shrinking, and threads exchange nothing.
#pragma once

#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/kernel/resample/tile_lines.cuh>
#include <gpuimg/detail/policy/resample_shapes.cuh>

namespace gpuimg::detail {

template <class Core, class Resampler = typename Core::resampler_type>
concept resamples_bytes =
    has_byte_channels<typename Resampler::middle_pixel> && Resampler::count <= 4 && is_loadable<source_t<Core>, true>;

/// A thread has `Runs` columns.
template <class Source, class Destination, int Runs>
class byte_resample_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using core_pixel = pixel_t<core_type>;
  using shape = tuning::byte_resample<Runs>;
  using sink = tile_sink<Destination, shape>;
  static constexpr int count = channel_count<core_pixel>;

  /// Four weights of a column or a row, and the source index one past that line's last weight.
  struct alignas(vector_bytes) entry {
    split_weights weights;
    int end;
  };

 public:
  static constexpr int most_quads = tuning::byte_resample_quads(count, sizes_vary<Source>);
  static constexpr engine_traits traits{.name = "byte resample",
                                        .threads = shape::threads,
                                        .registers = shape::most_registers,
                                        .prepares = true,
                                        .heights = {sink::rows_at_once * sink::multiple, shape::most_rows}};

  struct storage {
    entry lines[most_quads][sink::width + shape::most_rows];  ///< The tile's columns, and then its rows.
    int starts[sink::width + shape::most_rows];
    typename sink::storage output;
  };

  /// How many quads hold any pixel's taps.
  GPUIMG_HOST_DEVICE static int quads_for(const Source& source) {
    const auto& resampler = core_of(source).resampler;
    return divide_up(max_of(resampler.horizontal.most_taps(), resampler.vertical.most_taps()), 4);
  }

  struct plan : tile_plan<sink::width, 0> {
    int quads;
  };

  /// A tall tile spreads the cost of its weights over more rows, so tiles are as tall as still fill the GPU.
  static int rows_for(extent size, int images) {
    const chip gpu = current_chip<Source>();
    const double waves = Runs == 1 ? gpu.tuned.byte_resample_waves : gpu.tuned.paired_byte_resample_waves;
    const double columns = double(divide_up(size.width, sink::width)) * images;
    const int wanted = int(min_of(std::floor(gpu.blocks(waves, shape::threads)) / columns, 1e6)) + 1;
    const int in_a_column = max_of(wanted, divide_up(size.height, shape::most_rows));
    return max_of(round_up(divide_up(size.height, in_a_column), 2 * shape::warps), 32);
  }

  static plan make_plan(const Source& source, int images) {
    return {{rows_for(source.size(), images)}, quads_for(source)};
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile,
                                           plan planned) {
    if (is_outside(source, tile)) return;
    block.phase([&](unsigned thread) {
      prefetch_reach<shape::threads, 8, 64>(source, tile, thread);
      if (int(thread) < sink::width + tile.height)
        find_weights(shared, source, tile, planned.quads, direction_of(source), int(thread));
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan planned) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    const int upwards = direction_of(source);
    const int quads = planned.quads;
    static_assert(most_quads <= 3 && sink::width + shape::most_rows <= shape::threads);
    if (quads == 1) return walk<1>(block, shared, source, destination, tile, upwards);
    if (quads == 2 || most_quads == 2) return walk<2>(block, shared, source, destination, tile, upwards);
    if constexpr (most_quads == 3) walk<3>(block, shared, source, destination, tile, upwards);
  }

 private:
  /// Under a flip the walk goes up the source. It then numbers row y as ~y, so that the numbers still rise.
  GPUIMG_DETAIL_INLINE static int direction_of(const Source& source) {
    return core_area(source, {0, 1, 1, 1}).y < core_area(source, {0, 0, 1, 1}).y ? ~0 : 0;
  }

  GPUIMG_DETAIL_INLINE static void find_weights(storage& shared, const Source& source, rect tile, int quads,
                                                int upwards, int line) {
    const bool is_column = line < sink::width;
    const auto window = window_of_line<sink::width>(source, tile, line);

    // The taps are padded to whole quads with zero weights. A column pads on the side where the source has pixels to
    // load. A row pads with the source rows before its first tap, which the thread has already read.
    const interval taps{window.taps.first, min_of(window.taps.end, window.taps.first + 4 * quads)};
    const int mirror = is_column ? 0 : upwards;
    const int end = is_column ? max_of(min_of(taps.first + 4 * quads, core_of(source).source.size().width), 4 * quads)
                    : mirror == 0 ? taps.end
                                  : -taps.first;
    shared.starts[line] = mirror == 0 ? taps.first : -taps.end;
    GPUIMG_DETAIL_NO_UNROLL
    for (int q = 0; q < quads; ++q) {
      const int first = end - 4 * (quads - q);
      shared.lines[q][line] = {split_weights::of([&](int k) { return window.weight((first + k) ^ mirror); }), end};
    }
  }

  template <int Quads>
  using byte_lines = channels<quad<std::uint8_t, count>, Quads>;

  template <int Quads>
  GPUIMG_DETAIL_INLINE static int filtered(const byte_lines<Quads>& values, int c, const entry (&by)[Quads]) {
    split_sum sum;
    GPUIMG_DETAIL_UNROLL
    for (int q = 0; q < Quads; ++q) sum.add(values[q].words[c], by[q].weights);
    return sum.rounded();
  }

  template <int Quads>
  struct column_walker {
    entry column[Quads];
    byte_lines<Quads> last_rows;

    GPUIMG_DETAIL_INLINE int left() const { return column[0].end - 4 * Quads; }

    GPUIMG_DETAIL_INLINE void take_row(const pixel_run<core_pixel, 4 * Quads>& run) {
      byte_lines<Quads> values;
      GPUIMG_DETAIL_UNROLL
      for (int q = 0; q < Quads; ++q)
        values[q] = to_quad(from_bytes<pixel_run<core_pixel, 4>>(run.words + q * sizeof(core_pixel)));
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < count * Quads; ++n) {
        const int c = n / Quads;
        const int q = n % Quads;
        const word later = q + 1 < Quads ? last_rows[(q + 1) % Quads].words[c] : word(filtered(values, c, column));
        last_rows[q].words[c] = permute_bytes(last_rows[q].words[c], later, byte_order(1, 2, 3, 4));
      }
    }
  };

  template <int Quads>
  struct walker {
    column_walker<Quads> columns[Runs];
    int next;
    int first_safe;  ///< Of the rows that can be loaded as words.
    word safe_rows;
  };

  template <int N>
  GPUIMG_DETAIL_OUTLINE static pixel_run<core_pixel, N> read_carefully(const input_type& input, int x, int y) {
    return can_load_chain<N, 4>(input, {x, y, N, 1}) ? load_chain<N, 4>(input, x, y) : gather_run<N>(input, x, y);
  }

  template <int Quads, class Block>
  GPUIMG_DETAIL_INLINE static void walk(Block block, storage& shared, const Source& source,
                                        const Destination& destination, rect tile, int upwards) {
    // A copy stays in registers, where the block's own chain would be read from shared memory for each row.
    const std::conditional_t<is_plain<Source> && is_plain<input_type>, Source, const Source&> chain = source;
    const input_type& input = core_of(chain).source;
    const int rows = divide_up(tile.height, sink::rows_at_once);

    typename Block::template per_thread<walker<Quads>> walkers;
    block.warp_phase([&](unsigned thread) {
      walker<Quads>& self = walkers[thread] = {};
      const int first_line = sink::width + int(thread / shape::lanes) * rows;
      const int end = shared.lines[0][first_line + rows - 1].end;
      self.next = shared.starts[first_line];
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Runs * Quads; ++n)
        self.columns[n / Quads].column[n % Quads] =
            shared.lines[n % Quads][thread % shape::lanes + n / Quads * shape::lanes];
      // Where word loads would pass the ends of memory, leaving out the first and the last row usually makes them safe.
      const int left = min_of(self.columns[0].left(), self.columns[Runs - 1].left());
      const int right = max_of(self.columns[0].left(), self.columns[Runs - 1].left()) + 4 * Quads;
      const auto can_load = [&](int margin) {
        return can_load_chain<4 * Quads, 4>(
            input, {left, (upwards == 0 ? self.next : -end) + margin, right - left, end - self.next - 2 * margin});
      };
      const int margin = int(!can_load(0));
      self.first_safe = self.next + margin;
      self.safe_rows = margin == 0 || can_load(1) ? max_of(end - self.next - 2 * margin, 0) : 0;
    });

    sink::template write<true>(block, shared.output, destination, tile, [&](unsigned thread, int x, int y) {
      walker<Quads>& self = walkers[thread];
      entry row[Quads];
      const int line = sink::width + y - tile.y;
      GPUIMG_DETAIL_NO_UNROLL
      for (const int end = shared.lines[0][line].end; self.next < end; ++self.next) {
        const auto windows = [&](auto read) {
          return sink::share_at(0, [&](int r, int) { return read(self.columns[r].left(), self.next ^ upwards); });
        };
        const auto loaded =
            word(self.next - self.first_safe) < self.safe_rows
                ? windows([&](int left, int from) { return load_chain<4 * Quads, 4>(input, left, from); })
                : windows([&](int left, int from) {
                    return read_carefully<4 * Quads>(core_of(source).source, left, from);
                  });
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < Runs; ++r) self.columns[r].take_row(loaded[r]);
      }
      GPUIMG_DETAIL_UNROLL
      for (int q = 0; q < Quads; ++q) row[q] = shared.lines[q][line];
      return sink::share_at(x, [&](int r, int left) {
        const auto made =
            make_pixel<core_pixel>([&](int c) { return std::uint8_t(filtered(self.columns[r].last_rows, c, row)); });
        return finish_steps(chain, as_run(made), left, y);
      });
    });
  }
};

}  // namespace gpuimg::detail
