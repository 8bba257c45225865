// The tiled stencil engine: blurs, morphology and 2D filters of any pixel type, on images of any size.
//
//   tile and halo --load--> a plane of packets --filter down, in place--> --filter across--> sink
//                           for each channel      (if it is separable)
//
// Values are converted once, as they are loaded. Both filters slide a window of registers, so one vector from shared
// memory feeds 16 products.
#pragma once

#include <gpuimg/detail/block/fitted_tile.cuh>
#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/block/tile_loader.cuh>
#include <gpuimg/detail/kernel/stencil/plane_taps.cuh>

namespace gpuimg::detail {

/// Whether a chain may have this engine. Its plan holds the weights, so they are the same for all images.
template <class Source, class Destination, class Core = core_t<Source>>
concept may_tile_planes =
    (emulates_gpu || reads_from<Source, memory_space::device>) && !is_fused<Source, Destination> &&
    is_loadable<source_t<Core>> && Core::traits.updates == updating::never &&
    channel_count<pixel_t<Core>> <= tuning::most_tiled_planes;

template <class Source, class Destination>
class tiled_stencil_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using channel = channel_t<pixel_t<input_type>>;
  using taps_type = plane_taps<core_type>;
  using packet = typename taps_type::packet;
  using bounds = known_sides_of<core_type>;
  static constexpr int length = taps_type::length;
  static constexpr int count = channel_count<pixel_t<input_type>>;
  static constexpr int packet_bytes = vector_bytes / length;  ///< For each pixel of a plane.
  /// That of a square, if the compiler knows it.
  static constexpr int side = bounds::least == bounds::most ? bounds::most : 0;
  using packets = packet_run<packet, channel, length>;
  using shape =
      tuning::adapting<tuning::tiled_stencil<length, count, sizeof(channel)>, tiles_adapt<Source, Destination>>;
  using sink = tile_sink<Destination, shape>;
  using fitted = fitted_tile<sink, shape, shape::height / sink::rows_at_once>;
  static constexpr int threads = shape::threads;
  static constexpr int rows_down = shape::rows_down;
  static constexpr bool is_stencil = reads_as<core_type, reading::by_stencil>;
  static constexpr bool is_extreme = std::is_void_v<typename taps_type::weight>;
  static constexpr bool may_be_shaped = is_extreme && bounds::may_be_shaped;
  /// Indexing constant memory is slow, so loops that are not unrolled read their weights from shared memory. Each row
  /// of those starts at the margin, and holds one for each packet.
  static constexpr bool has_table = side == 0 && !is_extreme;
  static constexpr int table_pitch = (is_stencil ? max_taps : max_window) / length + 3;  ///< In vectors.
  static constexpr int weights_bytes =
      has_table ? round_up((is_stencil ? 1 : max_window) * table_pitch * vector_bytes, 32) : 0;

  /// A row of the staged tile holds that row of each plane. The tile's own columns start on a vector.
  struct layout {
    extent sides;
    int margin;
    int skipped;  ///< The pixels of the margin that no tap reaches.
    int plane_bytes;
    int pitch;

    GPUIMG_HOST_DEVICE layout(const core_type& core, int width) {
      const rect read = side > 0 && side % 2 == 1 ? with_halo({0, 0, 1, 1}, {side, side}) : core.reach({0, 0, 1, 1});
      sides = side > 0 ? extent{side, side} : size_of(read);
      margin = (-read.x + length - 1) & -length;
      skipped = margin + read.x;
      plane_bytes = (width + ((skipped + sides.width - 1 + length - 1) & -length)) * packet_bytes;
      pitch = count * plane_bytes;
    }

    /// The last window of a row may load two vectors that no tap needs.
    int bytes(int height) const { return weights_bytes + (height + sides.height - 1) * pitch + 2 * vector_bytes; }
  };

 public:
  static constexpr engine_traits traits{.name = "tiled stencil",
                                        .threads = threads,
                                        .registers = shape::registers,
                                        .prepares = true,
                                        .early_blocks = tuning::early_tile_blocks,
                                        .sizes_storage = true};
  using storage = pooled_storage<typename sink::storage>;

  struct plan : fitted {
    taps_type taps;
    int storage_bytes;
  };

  /// Whether the tile that this engine falls back on fits shared memory.
  static bool holds(const Source& source) {
    const extent least = shape::adapts ? extent{sink::width / 2, 2 * sink::rows_at_once} : fitted{}.tile();
    const layout own(core_of(source), least.width);
    return max_of(own.sides.width, own.sides.height) <= max_taps && own.bytes(least.height) <= storage::pool_bytes;
  }

  static plan make_plan(const Source& source, int images) {
    fitted own = fitted::of(source, images, shape::least_lanes, shape::tallest);
    const auto bytes = [&] { return layout(core_of(source), own.size.width).bytes(own.size.height); };
    if (bytes() > storage::pool_bytes) own.size = {sink::width / 2, 2 * sink::rows_at_once};
    if (layout(core_of(source), 0).sides.height > shape::most_side_in_half) own.block_threads = threads;
    return {own, taps_type(core_of(source)), storage::bytes_for(bytes())};
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, [[maybe_unused]] storage& shared, const Source& source,
                                           rect tile, [[maybe_unused]] const plan& planned) {
    block.warp_phase([&](unsigned thread) {
      if (block.is_early) prefetch_reach<threads, 4>(source, tile, thread);
      if constexpr (has_table) fill_table(shared.pool, core_of(source), planned.taps, int(thread));
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    if (write_if_outside<sink>(block, shared.sink, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const layout staged(core, tile.width);
    const rect made = trimmed(block, destination, tile, {length, rows_down});
    const rect area = core_area(source, made);
    unsigned char* const planes = shared.pool + weights_bytes;
    block.phase([&](unsigned thread) { stage(planes, staged, core, area, thread); });
    if constexpr (is_stencil && bounds::may_be_rectangle) {
      if (!may_be_shaped || planned.taps.is_separable) filter_down(block, planes, staged, core.stencil, area.height);
    }
    sink::write(block, shared.sink, destination, tile, [&](unsigned, int column, int y) {
      // Spare lanes repeat the last run, which keeps them inside the rows.
      const auto lefts =
          sink::share_at(column, tile, [&](int, int x) { return min_of(x, made.x + made.width - length); });
      const auto lines = sink::share_at(0, [&](int r, int) {
        const rect at = core_area(source, {lefts[r], y, length, 1});
        return (at.y - area.y) * staged.pitch + (at.x - area.x) * packet_bytes;
      });
      typename taps_type::totals sums[shape::runs * count];
      filter_across(sums, shared.pool, lines, staged, core, planned.taps);
      return sink::share_at(0, [&](int r, int) {
        decltype(taps_type::finish(core, sums[0])) runs[count];
        GPUIMG_DETAIL_UNROLL
        for (int c = 0; c < count; ++c) runs[c] = taps_type::finish(core, sums[r * count + c]);
        return finish_steps(source, interleaved<pixel_t<core_type>>(runs), lefts[r], y);
      });
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static packets load(const unsigned char* from) {
    return load_whole<pixel_run<packets, 1>>(from)[0];
  }

  GPUIMG_DETAIL_INLINE static void stage(unsigned char* pool, const layout& staged, const core_type& core, rect area,
                                         unsigned thread) {
    // Where two pixels share a packet, the first must be a real one: its sums would carry into the second.
    const rect read = core.reach(area);
    const int extra = packets::paired ? staged.skipped % 2 : 0;
    tile_loader<input_type, length, shape>::load(
        core.source, {read.x - extra, read.y, read.width + extra, read.height}, area.x - staged.margin, thread,
        [&]<class P, int N>(int x, int y, const pixel_run<P, N>& run) {
          GPUIMG_DETAIL_UNROLL
          for (int c = 0; c < count; ++c) {
            auto values = packet_run<packet, channel, N>::from_pixels(channel_of(run, c));
            store_aligned<N * packet_bytes>(pool + y * staged.pitch + c * staged.plane_bytes + x * packet_bytes,
                                            from_bytes<pixel_run<unsigned char, N * packet_bytes>>(&values));
          }
        });
  }

  /// A thread filters a few rows of one vector. Their sums replace the first rows that it read, which only threads of
  /// the same or an earlier round need.
  template <class Block, class Stencil>
  GPUIMG_DETAIL_INLINE static void filter_down(Block block, unsigned char* pool, const layout& staged,
                                               const Stencil& stencil, int height) {
    const word vectors = word(staged.pitch) / vector_bytes;
    const word items = vectors * (word(height) / rows_down);
    struct item {
      int offset;
      packets sums[rows_down];
    };
    GPUIMG_DETAIL_NO_UNROLL
    for (word first = 0; first < items; first += threads_of<shape>()) {
      typename Block::template per_thread<item> own;
      block.phase([&](unsigned thread) {
        if (first + thread >= items) return;
        const word group = small_quotient(first + thread, vectors);
        own[thread].offset = int((first + thread + group * (rows_down - 1) * vectors) * vector_bytes);
        sum_down(own[thread].sums, pool + own[thread].offset, staged, stencil);
      });
      block.warp_phase([&](unsigned thread) {
        if (first + thread >= items) return;
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < rows_down; ++r)
          store_aligned<vector_bytes>(pool + own[thread].offset + r * staged.pitch, as_run(own[thread].sums[r]));
      });
    }
    block.phase([](unsigned) {});
  }

  template <class Stencil>
  GPUIMG_DETAIL_INLINE static void sum_down(packets (&sums)[rows_down], const unsigned char* from, const layout& staged,
                                            const Stencil& stencil) {
    const int taps = staged.sides.height;
    packets window[rows_down];  // A ring.
    GPUIMG_DETAIL_UNROLL
    for (int r = 0; r < rows_down; ++r) {
      sums[r] = packets::of([&](int) { return stencil.nothing(); });
      if (r > 0) window[r - 1] = load(from + (r - 1) * staged.pitch);
    }
    from += (rows_down - 1) * staged.pitch;
    GPUIMG_DETAIL_UNROLL_BY(side > 0 ? side : 1)
    for (int first = 0; first < taps; first += rows_down) {
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < rows_down; ++k, from += staged.pitch) {
        if (k > 0 && first + k >= taps) return;
        window[(k + rows_down - 1) % rows_down] = load(from);
        const tap_place at{first + k, taps, side > 0 && first + k == 0};
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < rows_down; ++r)
          sums[r] = packets::of(
              [&](int i) { return stencil.down(sums[r].packets[i], window[(k + r) % rows_down].packets[i], at); });
      }
    }
  }

  GPUIMG_DETAIL_INLINE static void fill_table(unsigned char* table, const core_type& core, const taps_type& taps,
                                              int thread) {
    using weight = typename taps_type::weight;
    constexpr int in_a_row = table_pitch * packets::count;
    const layout staged(core, 0);
    const interval span = taps.span(staged.sides.width, 0);
    GPUIMG_DETAIL_NO_UNROLL
    for (int i = thread; i < (is_stencil ? 1 : staged.sides.height) * in_a_row; i += int(threads_of<shape>())) {
      const int tap = i % in_a_row * (length / packets::count) - staged.skipped;
      reinterpret_cast<weight*>(table)[i] =
          tap >= span.first && tap < span.end ? taps.weight_at(core, tap, i / in_a_row) : 0;
    }
  }

  /// `sums` are those of each plane of each of a thread's runs. A run's margin starts at its offset in `lines`.
  template <class Sums, int Count, class Lines>
  GPUIMG_DETAIL_INLINE static void filter_across(Sums (&sums)[Count], const unsigned char* pool, const Lines& lines,
                                                 const layout& staged, const core_type& core, const taps_type& taps) {
    GPUIMG_DETAIL_UNROLL
    for (Sums& own : sums) {
      GPUIMG_DETAIL_UNROLL
      for (auto& total : own.values) total = taps_type::start(core);
    }
    const auto vector_at = [&](int n, int x, int row) {
      return load(pool + weights_bytes + lines[n / count] + row * staged.pitch + n % count * staged.plane_bytes +
                  x * packet_bytes);
    };
    const auto add_row = [&](int row, auto read) { slide(sums, pool, staged, core, taps, row, read); };
    if constexpr (may_be_shaped) {
      // Where an even side has no row on one hand, the other counts twice.
      const int anchor = taps.is_separable ? 0 : core.stencil.anchor().y;
      const int rows = taps.is_separable ? 1 : staged.sides.height;
      GPUIMG_DETAIL_NO_UNROLL
      for (int away = 0; away <= rows / 2; ++away) {
        const int upper = anchor - away >= 0 ? anchor - away : anchor + away;
        const int lower = anchor + away < rows ? anchor + away : upper;
        add_row(away, [&](int n, int x) {
          const packets first = vector_at(n, x, upper);
          return upper == lower ? first : taps.join(first, vector_at(n, x, lower));
        });
      }
    } else {
      GPUIMG_DETAIL_NO_UNROLL
      for (int row = 0; row < (is_stencil ? 1 : staged.sides.height); ++row)
        add_row(row, [&](int n, int x) { return vector_at(n, x, row); });
    }
  }

  /// Adds one row of taps, a vector at a time. `read(n, x)` is the vector `x` pixels from the start of a run's margin.
  template <class Sums, int Count, class Read>
  GPUIMG_DETAIL_INLINE static void slide(Sums (&sums)[Count], [[maybe_unused]] const unsigned char* table,
                                         const layout& staged, [[maybe_unused]] const core_type& core,
                                         const taps_type& taps, int row, Read read) {
    const interval span = taps.span(staged.sides.width, row);
    const int start = max_of(staged.skipped + span.first, 0) & -length;
    packets two[Count][2];
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < Count; ++n) two[n][1] = read(n, start);
    GPUIMG_DETAIL_UNROLL_BY(side > 0 && !may_be_shaped ? side : has_table ? 2 : 1)
    for (int x = start; x < staged.skipped + span.end; x += length) {
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Count; ++n) {
        two[n][0] = two[n][1];
        two[n][1] = read(n, x + length);
      }
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < length; ++k) {
        const int tap = x + k - staged.skipped;
        if (!has_table && word(tap - span.first) >= word(span.end - span.first)) continue;
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < Count; ++n) {
          const auto line = from_bytes<packet_run<packet, channel, 2 * length>>(two[n]);
          if constexpr (is_extreme) {
            taps.add(sums[n], line, k);
          } else if constexpr (has_table) {
            const auto weights = load_whole<pixel_run<typename taps_type::weight, packets::count>>(
                table + row * table_pitch * vector_bytes + x * packet_bytes);
            taps.template add<0>(sums[n], line, k, tap, weights[k * packets::count / length]);
          } else {
            taps.template add<side>(sums[n], line, k, tap, taps.weight_at(core, tap, row));
          }
        }
      }
    }
  }
};

}  // namespace gpuimg::detail
