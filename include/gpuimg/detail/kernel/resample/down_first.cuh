// The down-first resample engine: a resize whose filter has any number of taps, down and then across in one launch.
//
//   source rows --filter down, straight from memory--> band --filter across--> sink
//                                           (a few result rows, as wide as the source)
//
// Down, a thread takes a run of source columns, so a warp reads whole vectors with no channels to take apart. Across,
// it takes one result pixel, and there are few rows left.
#pragma once

#include <gpuimg/detail/block/fitted_tile.cuh>
#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/kernel/resample/down_first_weights.cuh>

namespace gpuimg::detail {

struct down_first_plan {
  extent size;
  weight_room room;
  int band;     ///< How many result rows are held at once.
  int segment;  ///< How many source columns are.
  int band_at;  ///< In the pool, after the weights.
  int storage_bytes;
  bool is_whole;  ///< Whether the weights fit, and one segment holds all the columns that a tile reads.

  GPUIMG_HOST_DEVICE extent tile() const { return size; }
};

/// Only the form that is `General` takes a plan that is not whole, or sums that are long. It carries its sums across
/// from one segment to the next in registers, so a band is one round.
template <class Source, class Destination, bool General>
class down_first_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using pixel = pixel_t<core_type>;
  using shape = tuning::adapting<tuning::down_first<General>, !General && tiles_adapt<Source, Destination>>;
  using sink = tile_sink<Destination, shape>;
  using weights_type = down_first_weights<core_type, shape::threads, General>;
  using sum = typename weights_type::sum;
  using number = typename sum::number;
  using four = typename weights_type::four;
  static constexpr int threads = shape::threads;
  static constexpr int count = channel_count<pixel>;
  static constexpr int length = sizeof(pixel) <= 2 && !General ? 8 : 4;  ///< Of the runs that are filtered down.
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
    weight_room room{(resampler.horizontal.span(1) + 6) / 4 | 1, (resampler.vertical.span(1) + 3) / 4};
    const auto columns = [&] {
      return std::int64_t{round_up(resampler.horizontal.span(size.width) + length - 1, length)};
    };
    const auto bytes_with = [&](int rows) {
      return room.quads(size) * int(sizeof(four)) +
             max_of(room.quads(size) * weights_type::scratch_bytes, rows * columns() * column_bytes);
    };
    const auto halved = [](int side) { return round_up((side + 1) / 2, sink::multiple); };
    while (bytes_with(min_of(size.height, shape::least_band)) > pool_bytes) {
      const bool is_tall = std::int64_t{size.height} * room.row > std::int64_t{size.width} * room.column;
      if (size.height > 2 && (is_tall || size.width <= narrowest)) {
        size.height = halved(size.height);
      } else if (size.width > narrowest) {
        size.width /= 2;
      } else {
        break;
      }
    }
    if (bytes_with(0) > pool_bytes) room = {};
    const auto band_at = int(room.quads(size) * int(sizeof(four)));
    const int most_columns = (pool_bytes - band_at) / column_bytes;
    const int most_rows = General ? sink::rows_at_once : max_of(shape::band, sink::row_of(threads, whole(size)));
    const int rows =
        int(clamp<std::int64_t>(most_columns / columns(), min_of(size.height, 2), min_of(size.height, most_rows)));
    const int band = rows == size.height ? rows : rows & -2;
    const int segment = int(min_of<std::int64_t>(columns(), most_columns / band & -length));
    const auto used =
        max_of<std::int64_t>(room.quads(size) * weights_type::scratch_bytes, band * segment * column_bytes);
    return {size,
            room,
            band,
            segment,
            band_at,
            int(sizeof(storage)) - pool_bytes + band_at + int(used),
            room.row > 0 && segment == columns()};
  }

  static plan make_plan(const Source& source, int images) {
    const chip gpu = current_chip<Source>();
    const int least_lanes = shape::adapts ? narrowest / shape::runs : shape::lanes;
    const tile_range range{threads,       shape::runs, least_lanes, shape::lanes, shape::tallest / sink::rows_at_once,
                           shape::tallest};
    if (size_varies<Source> || is_fused<Source, Destination>)
      return fitting_plan(source, {sink::width, shape::tallest});
    extent size = fit_tile(range, source.size(), images, gpu);
    size.height = min_of(max_of(size.height, shape::shortest), round_up(source.size().height, 2));
    // A small result of a large image needs narrow tiles to fill the GPU.
    const auto tiles = [&] {
      return double(divide_up(source.size().width, size.width)) * divide_up(source.size().height, size.height) * images;
    };
    while (size.width > narrowest && core_of(source).resampler.horizontal.span(size.width) > 2 * threads &&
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
      const rect band{tile.x, top, tile.width, min_of(planned.band, bottom - top)};
      const rect in_core = core_area(source, band);
      const interval lines{area.width + in_core.y - area.y, area.width + in_core.y - area.y + band.height};
      // The tile's column, and the band's row, that a pixel comes from.
      const auto place_of = [&](int x, int y) {
        const rect at = core_area(source, {x, y, 1, 1});
        return point{clamp(at.x - area.x, 0, area.width - 1), clamp(at.y - in_core.y, 0, band.height - 1)};
      };
      if (top > tile.y) block.phase([](unsigned) {});  // Other warps may still be reading the band before.
      [[maybe_unused]] typename Block::template per_thread<channels<sum, General ? count : 1>> carried;
      GPUIMG_DETAIL_NO_UNROLL
      for (int first = columns.first; first < columns.end; first += planned.segment) {
        const interval segment{first, min_of(first + planned.segment, columns.end)};
        block.phase([&](unsigned thread) {
          if (top + planned.band < bottom && first == columns.first)
            prefetch_reach<threads, 8>(source, {tile.x, top + planned.band, tile.width, planned.band}, thread);
          job.filter_down(core_of(source).source, lines, segment, thread);
        });
        if constexpr (!General) {
          break;
        } else {
          block.phase([&](unsigned thread) {
            const point at = place_of(tile.x + sink::column_of(thread), top + sink::row_of(thread, tile));
            carried[thread] =
                job.filter_across(first == columns.first ? channels<sum, count>{} : carried[thread], segment, at);
          });
        }
      }
      sink::write(block, shared.output, destination, band, [&]([[maybe_unused]] unsigned thread, int column, int y) {
        return sink::share_at(column, tile, [&](int, int x) {
          if constexpr (General) {
            return finish_steps(source, job.finish(carried[thread]), x, y);
          } else {
            return finish_steps(source, job.finish(job.filter_across({}, columns, place_of(x, y))), x, y);
          }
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
                                         min_of(tile.height, source.size().height - tile.y)});
    return {core_of(source), area, planned.room, shared.lines, shared.pool};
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

    /// One thread's share of filling the band, for the rows of `lines`.
    GPUIMG_DETAIL_INLINE void filter_down(const input_type& input, interval lines, interval segment,
                                          unsigned thread) const {
      const word runs = word(segment.end - segment.first + length - 1) / length;
      GPUIMG_DETAIL_NO_UNROLL
      for (word item = thread; item < runs * word(lines.end - lines.first); item += threads) {
        const word row = small_quotient(item, runs);
        const int offset = int(item - row * runs) * length;
        const auto sums = sum_down(input, segment.first + offset, lines.first + int(row));
        GPUIMG_DETAIL_UNROLL
        for (int c = 0; c < count; ++c)
          store_aligned<vector_bytes>(at(int(row), c, offset), make_run<number, length>([&](int i) {
                                        return sums[i * count + c].total(is_long);
                                      }));
      }
    }

    GPUIMG_DETAIL_INLINE auto sum_down(const input_type& input, int x, int line) const {
      const interval taps = weights.shared.taps[line];
      [[maybe_unused]] const rect read{x, taps.first, length, taps.end - taps.first};
      if constexpr (memory_view<core_t<input_type>>) {
        if (has_aligned_runs<length>(input, read))
          return sum_rows<true>(line, taps, [&](int y) { return load_aligned_run<length>(input, x, y); });
      }
      if constexpr (is_loadable<input_type>) {
        if (in_shared_memory<input_type> || can_load_chain<length, 4>(input, read))
          return sum_rows<true>(line, taps, [&](int y) { return load_chain<length, 4>(input, x, y); });
      }
      return sum_rows<false>(line, taps, [&](int y) { return read_rarely(input, x, y); });
    }

    /// With `AtOnce`, the loads of a quad are in flight together. Past the last tap they repeat it, with no weight.
    template <bool AtOnce, class Read>
    GPUIMG_DETAIL_INLINE auto sum_rows(int line, interval taps, Read read) const {
      channels<sum, length * count> sums{};
      const int slot = weights.slot_of(line);
      GPUIMG_DETAIL_NO_UNROLL
      for (int q = 0; taps.first + 4 * q < taps.end; ++q) {
        const four by = weights_at(line, slot, q);
        GPUIMG_DETAIL_UNROLL_BY(AtOnce ? 4 : 1)
        for (int k = 0; k < 4; ++k) {
          const auto values = unpack_run(read(min_of(taps.first + 4 * q + k, taps.end - 1)));
          const number weight = pick(k < 2, pick(k == 0, by[0], by[1]), pick(k == 2, by[2], by[3]));
          GPUIMG_DETAIL_UNROLL
          for (int n = 0; n < length * count; ++n)
            sums[n].add(to_real<number>(values.value(n / count, n % count)), weight);
        }
        end_quads(sums);
      }
      return sums;
    }

    /// `sums`, plus the share of a pixel that lies in the segment.
    GPUIMG_DETAIL_INLINE auto filter_across(channels<sum, count> sums, interval segment, point place) const {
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
          for (int k = 0; k < 4; ++k) sums[c].add(values[k], by[k]);
        }
        end_quads(sums);
      }
      return sums;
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
