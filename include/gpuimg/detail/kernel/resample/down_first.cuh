// The down-first resample engine: a resize whose filter has any number of taps, down and then across in one launch.
//
//   source rows --filter down, straight from memory--> band --filter across--> sink
//                                           (a few result rows, as wide as the source)
//
// Down, a thread takes a run of source columns for a group of result rows, so a warp reads whole vectors with no
// channels to take apart. Across, it takes one result pixel, and there are few rows left.
#pragma once

#include <gpuimg/detail/block/fitted_tile.cuh>
#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/kernel/resample/down_first_weights.cuh>

namespace gpuimg::detail {

struct down_first_plan {
  extent size;
  weight_room room;
  int band;        ///< How many result rows are held at once.
  int segment;     ///< How many source columns are.
  int band_at;     ///< In the pool, after the weights.
  int carried_at;  ///< After the band: the sums across so far, where there are several segments.
  int storage_bytes;
  bool is_whole;  ///< Whether the weights fit, and one segment holds all the columns that a tile reads.

  GPUIMG_HOST_DEVICE extent tile() const { return size; }
};

/// Only the form that is `General` takes a plan that is not whole, or sums that are long.
template <class Source, class Destination, bool General>
class down_first_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using pixel = pixel_t<core_type>;
  using shape = tuning::adapting<tuning::down_first<General, is_one_of_many<Source>, channel_count<pixel>>,
                                 !General && tiles_adapt<Source, Destination>>;
  using sink = tile_sink<Destination, shape>;
  static constexpr int group = shape::group;
  static constexpr int unit = 2;  ///< Of the heights of tiles and bands.
  using weights_type = down_first_weights<core_type, shape::threads, group, General>;
  using sum = typename weights_type::sum;
  using number = typename sum::number;
  using four = typename weights_type::four;
  static constexpr int threads = shape::threads;
  static constexpr int count = channel_count<pixel>;
  static constexpr int length =
      sizeof(pixel) <= 2 && count == 1 && !General ? 8 : 4;  ///< Of the runs that are filtered down.
  /// How many source rows are loaded together. Where steps widen them, the rows that pad a quad would cost too much.
  static constexpr int in_flight = sizeof(pixel_t<core_t<input_type>>) < sizeof(pixel) ? 2 : 4;
  static constexpr int column_bytes = count * sizeof(number);
  static constexpr int pool_bytes =
      tuning::wide_resample::shared_bytes - sizeof(typename sink::storage) - sizeof(typename weights_type::storage);

 public:
  static constexpr engine_traits traits{
      .name = "down-first resample",
      .threads = threads,
      .registers = is_loadable<input_type> ? shape::registers(sizeof(pixel)) : tuning::nested_registers,
      .prepares = true,
      .sizes_storage = true,
      .is_long = true};
  using plan = down_first_plan;

  struct storage {
    typename weights_type::storage lines;
    typename sink::storage output;
    alignas(32) unsigned char pool[pool_bytes];
  };

  /// The largest tile up to `size` whose weights and band fit. A block can work it out by itself.
  GPUIMG_HOST_DEVICE static plan fitting_plan(const Source& source, extent size) {
    const auto& resampler = core_of(source).resampler;
    // An odd number of vectors keeps the lanes' weights in different banks.
    weight_room room{(resampler.horizontal.span(1) + 6) / 4 | 1, (resampler.vertical.span(group) + 3) / 4};
    const auto columns = [&] { return round_up(resampler.horizontal.span(size.width) + length - 1, length); };
    const auto bytes_with = [&](int rows) {
      return room.quads(size) * int(sizeof(four)) +
             max_of(room.quads(size) * weights_type::scratch_bytes, std::int64_t{columns()} * rows * column_bytes);
    };
    size.height = round_up(size.height, unit);
    while (bytes_with(min_of(size.height, shape::least_band)) > pool_bytes) {
      const bool is_tall = std::int64_t{size.height} * room.row > std::int64_t{size.width} * room.column;
      if (size.height > unit && (is_tall || size.width <= narrowest)) {
        size.height = round_up(size.height / 2, unit);
      } else if (size.width > narrowest) {
        size.width /= 2;
      } else {
        break;
      }
    }
    constexpr int carried_bytes = narrowest * unit * count * int(sizeof(sum));
    // Weights that leave the band too little are not kept.
    if (bytes_with(unit) > pool_bytes &&
        (bytes_with(0) > pool_bytes || room.quads(size) * int(sizeof(four)) > pool_bytes / 2))
      room = {};
    const int band_at = int(room.quads(size)) * int(sizeof(four));
    const bool is_one_segment = bytes_with(unit) <= pool_bytes;
    const int most_columns = (pool_bytes - band_at - (is_one_segment ? 0 : carried_bytes)) / column_bytes;
    const int wanted = max_of(shape::band_bytes / column_bytes / columns(), shape::least_band);
    const int bands = divide_up(size.height, max_of(min_of(most_columns / columns(), wanted) & -unit, unit));
    const int band = round_up(divide_up(size.height, bands), unit);
    const int segment = min_of(columns(), most_columns / band & -length);
    const int carried_at = band_at + band * segment * column_bytes;
    const int end = max_of(band_at + int(room.quads(size)) * weights_type::scratch_bytes,
                           carried_at + (is_one_segment ? 0 : carried_bytes));
    return {size,
            room,
            band,
            segment,
            band_at,
            carried_at,
            int(sizeof(storage)) - pool_bytes + end,
            room.row > 0 && is_one_segment};
  }

  static plan make_plan(const Source& source, int images) {
    const chip gpu = current_chip<Source>();
    const int least_lanes = shape::adapts ? narrowest / shape::runs : shape::lanes;
    const tile_range range{threads,       shape::runs, least_lanes, shape::lanes, shape::tallest / sink::rows_at_once,
                           shape::tallest};
    if (size_varies<Source> || is_fused<Source, Destination>)
      return fitting_plan(source, {sink::width, shape::tallest});
    extent size = fit_tile(range, source.size(), images, gpu, shape::waves);
    size.height = min_of(max_of(size.height, shape::shortest), source.size().height);
    // A small result of a large image needs narrow tiles to fill the GPU.
    const auto tiles = [&] {
      return double(divide_up(source.size().width, size.width)) * divide_up(source.size().height, size.height) * images;
    };
    while (size.width > narrowest &&
           core_of(source).resampler.horizontal.span(size.width) > (General ? 2 : 1) * threads &&
           tiles() < gpu.blocks(gpu.tuned.tile_waves, threads))
      size.width /= 2;
    return fitting_plan(source, size);
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile,
                                           const plan& planned) {
    if (is_outside(source, tile)) return;
    block.warp_phase([&](unsigned thread) {
      prefetch_reach<threads, 8>(source, {tile.x, tile.y, tile.width, planned.band}, thread);
    });
    weights_for(shared, source, tile, planned).fill(block, shared.pool + planned.band_at);
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    const band_job job{weights_for(shared, source, tile, planned), shared.pool + planned.band_at, planned.segment,
                       General && core_of(source).resampler.is_long()};
    const rect area = job.weights.area;
    const interval columns{shared.lines.taps[0].first & -length, shared.lines.taps[area.width - 1].end};
    const int bottom = min_of(tile.y + area.height, block.writable(destination.size()).height);
    GPUIMG_DETAIL_NO_UNROLL
    for (int top = tile.y; top < bottom; top += planned.band) {
      const rect band{tile.x, top, tile.width, min_of(planned.band, tile.y + area.height - top)};
      const rect in_core = core_area(source, band);
      const interval lines{area.width + in_core.y - area.y, area.width + in_core.y - area.y + band.height};
      auto* const carried = reinterpret_cast<channels<sum, count>*>(shared.pool + planned.carried_at);
      const auto sums_with = [&](interval segment, point at) {
        const bool is_first = !General || segment.first == columns.first;
        return job.filter_across(is_first ? channels<sum, count>{} : carried[at.y * area.width + at.x], segment, at);
      };
      if (top > tile.y) block.phase([](unsigned) {});  // Other warps may still be reading the band before.
      interval segment{columns.first, General ? min_of(columns.first + planned.segment, columns.end) : columns.end};
      GPUIMG_DETAIL_NO_UNROLL
      for (;; segment = {segment.end, min_of(segment.end + planned.segment, columns.end)}) {
        block.phase([&](unsigned thread) {
          if (top + planned.band < bottom && segment.first == columns.first)
            prefetch_rows(source, shared, columns,
                          {lines.end, min_of(lines.end + planned.band, area.width + area.height)}, thread);
          job.filter_down(core_of(source).source, lines, segment, thread);
        });
        if (!General || segment.end == columns.end) break;
        block.phase([&](unsigned thread) {
          if (int(thread) < area.width * band.height)
            carried[thread] = sums_with(segment, {int(thread) % area.width, int(thread) / area.width});
        });
      }
      sink::write(block, shared.output, destination, band, [&](unsigned, int column, int y) {
        return sink::share_at(column, tile, [&](int, int x) {
          const rect at = core_area(source, {x, y, 1, 1});
          return finish_steps(
              source, job.finish(sums_with(segment, {clamp(at.x - area.x, 0, area.width - 1), at.y - in_core.y})), x,
              y);
        });
      });
    }
  }

 private:
  static constexpr int narrowest = [] {
    if constexpr (shape::adapts) return max_of(sink::least_lanes, 4) * shape::runs;
    return 2;
  }();

  GPUIMG_DETAIL_INLINE static weights_type weights_for(storage& shared, const Source& source, rect tile,
                                                       const plan& planned) {
    const rect area = core_area(source, {tile.x, tile.y, min_of(tile.width, source.size().width - tile.x),
                                         min_of(tile.height, round_up(source.size().height - tile.y, unit))});
    return {core_of(source), area, planned.room, shared.lines, shared.pool};
  }

  /// The source of the rows of `lines`, if there are any.
  GPUIMG_DETAIL_INLINE static void prefetch_rows(const Source& source, const storage& shared, interval columns,
                                                 interval lines, unsigned thread) {
    if (lines.first >= lines.end) return;
    const int top = shared.lines.taps[lines.first - 1].end;
    prefetch_chain<threads, 8, 128>(
        core_of(source).source, rect::from_edges(columns.first, top, columns.end, shared.lines.taps[lines.end - 1].end),
        thread);
  }

  /// A row of the band holds a line of `pitch` sums for each channel.
  struct band_job {
    weights_type weights;
    unsigned char* band;
    int pitch;
    bool is_long;

    GPUIMG_DETAIL_INLINE unsigned char* at(int row, int c, int x) const {
      return band + ((row * count + c) * pitch + x) * int(sizeof(number));
    }

    GPUIMG_DETAIL_INLINE four weights_at(int line, int slot, int q) const {
      return !General || weights.room.row > 0 ? weights.tabled(slot + q) : weights.worked_out(line, q);
    }

    using group_sums = channels<sum, group * length * count>;

    /// One thread's share of filling the band, for the rows of `lines`.
    GPUIMG_DETAIL_INLINE void filter_down(const input_type& input, interval lines, interval segment,
                                          unsigned thread) const {
      const word runs = word(segment.end - segment.first + length - 1) / length;
      GPUIMG_DETAIL_NO_UNROLL
      for (word item = thread; item < runs * (word(lines.end - lines.first) / group); item += threads) {
        const word down = small_quotient(item, runs);
        const int offset = int(item - down * runs) * length;
        const group_sums sums = sum_down(input, segment.first + offset, lines.first + int(down) * group);
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < group * count; ++n) {
          const auto run = make_run<number, length>(
              [&](int i) { return sums[(n / count * length + i) * count + n % count].total(is_long); });
          store_aligned<vector_bytes>(at(int(down) * group + n / count, n % count, offset), run);
        }
      }
    }

    GPUIMG_DETAIL_INLINE group_sums sum_down(const input_type& input, int x, int line) const {
      const interval taps{weights.shared.taps[line].first, weights.shared.taps[line + group - 1].end};
      if constexpr (is_loadable<input_type>) {
        const rect read{x, taps.first, length, taps.end - taps.first};
        bool is_aligned = false;
        if constexpr (memory_view<core_t<input_type>> && !General) is_aligned = has_aligned_runs<length>(input, read);
        if (is_aligned || can_load_chain<length, 4>(input, read)) {
          const kept_memory<input_type> memory(input);
          const group_sums quick = sum_rows<false>(line, taps, [&](const channels<int, in_flight>& rows, auto& loaded) {
            const auto load = [&]<int Grain>(std::integral_constant<int, Grain>) {
              GPUIMG_DETAIL_UNROLL
              for (int k = 0; k < in_flight; ++k) loaded[k] = memory.template load<length, Grain>(input, x, rows[k]);
            };
            if constexpr (memory_view<core_t<input_type>> && !General) {
              if (is_aligned) return load(std::integral_constant<int, aligned_grain>{});
            }
            load(std::integral_constant<int, 4>{});
          });
          if (!has_nan(quick)) return quick;
        }
      }
      return sum_rows<true>(
          line, taps, [&](const channels<int, 1>& rows, auto& loaded) { loaded[0] = read_rarely(input, x, rows[0]); });
    }

    /// Testing each weight for zero matters only where a sum is NaN without. So sums are first made quickly, with
    /// several rows in flight, and those few again with `Care`. Past the last tap the loads repeat it, with no weight.
    template <bool Care, class Read>
    GPUIMG_DETAIL_INLINE group_sums sum_rows(int line, interval taps, Read read) const {
      constexpr int at_once = Care ? 1 : in_flight;
      group_sums sums{};
      const int slot = weights.slot_of(line);
      GPUIMG_DETAIL_NO_UNROLL
      for (int tap = 0; taps.first + tap < taps.end; tap += at_once) {
        pixel_run<pixel, length> loaded[at_once];
        read(make_pixel<channels<int, at_once>>([&](int k) { return min_of(taps.first + tap + k, taps.end - 1); }),
             loaded);
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < group; ++r) {
          const four by = weights_at(line + r, slot + r * weights.room.row, tap >> 2);
          GPUIMG_DETAIL_UNROLL
          for (int k = 0; k < at_once; ++k) {
            const int which = (tap & (4 - at_once)) + k;
            const number weight = pick(which < 2, pick(which == 0, by[0], by[1]), pick(which == 2, by[2], by[3]));
            const auto values = unpack_run(loaded[k]);
            GPUIMG_DETAIL_UNROLL
            for (int n = 0; n < length * count; ++n)
              add<Care>(sums[r * length * count + n], to_real<number>(values.value(n / count, n % count)), weight);
          }
        }
        if (((tap + at_once) & (4 - at_once)) == 0 || taps.first + tap + at_once >= taps.end) end_quads(sums);
      }
      return sums;
    }

    /// `sums`, plus the share of a pixel that lies in the segment.
    GPUIMG_DETAIL_INLINE auto filter_across(const channels<sum, count>& sums, interval segment, point place) const {
      const auto quick = sum_across<false>(sums, segment, place);
      return has_nan(quick) ? sum_across<true>(sums, segment, place) : quick;
    }

    template <bool Care>
    GPUIMG_DETAIL_INLINE auto sum_across(channels<sum, count> sums, interval segment, point place) const {
      const int start = weights.shared.taps[place.x].first & -4;
      const int end =
          General ? min_of(weights.shared.taps[place.x].end, segment.end) : weights.shared.taps[place.x].end;
      GPUIMG_DETAIL_NO_UNROLL
      for (int x = General ? max_of(start, segment.first) : start; x < end; x += 4) {
        const four by = weights_at(place.x, place.x * weights.room.column, (x - start) >> 2);
        GPUIMG_DETAIL_UNROLL
        for (int c = 0; c < count; ++c) {
          const four values = load_whole<pixel_run<four, 1>>(at(place.y, c, x - segment.first))[0];
          GPUIMG_DETAIL_UNROLL
          for (int k = 0; k < 4; ++k) add<Care>(sums[c], values[k], by[k]);
        }
        end_quads(sums);
      }
      return sums;
    }

    template <bool Care>
    GPUIMG_DETAIL_INLINE static void add(sum& so_far, number value, number weight) {
      if constexpr (Care) {
        so_far.add(value, weight);
      } else {
        so_far.part = sum::with_tap(so_far.part, value, weight);
      }
    }

    template <int Count>
    GPUIMG_DETAIL_INLINE bool has_nan([[maybe_unused]] const channels<sum, Count>& sums) const {
      bool found = false;
      if constexpr (!std::is_integral_v<channel_t<pixel>>) {
        GPUIMG_DETAIL_UNROLL
        for (const sum& one : sums.values) found |= is_nan(one.total(is_long));
      }
      return found;
    }

    template <class Sums>
    GPUIMG_DETAIL_INLINE void end_quads(Sums& sums) const {
      if (!is_long) return;
      GPUIMG_DETAIL_UNROLL
      for (sum& one : sums.values) one.end_quad();
    }

    GPUIMG_DETAIL_INLINE pixel_run<pixel, 1> finish(const channels<sum, count>& sums) const {
      return as_run(make_pixel<pixel>([&](int c) { return saturate<channel_t<pixel>>(sums[c].total(is_long)); }));
    }
  };

  GPUIMG_DETAIL_OUTLINE static pixel_run<pixel, length> read_rarely(const input_type& input, int x, int y) {
    return read_run<length, 4>(input, x, y);
  }
};

}  // namespace gpuimg::detail
