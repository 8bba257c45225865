// The wide resample engine: a resize of bytes whose filter has any number of taps, across and then down in one launch.
//
//   source rows --stage--> band --filter across--> sums --filter down--> sink
//                         (32 rows)          (a line a column)
//
// The band and the sums lie in shared memory, in quads. Across, a warp takes one column and each lane one row. Down, a
// warp takes one row and each lane one column. So all lanes share their weights, and all are busy at any ratio.
#pragma once

#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/shared_stage.cuh>
#include <gpuimg/detail/kernel/resample/tile_weights.cuh>
#include <gpuimg/detail/kernel/resample/wide_band.cuh>
#include <gpuimg/detail/kernel/resample/wide_search.cuh>

namespace gpuimg::detail {

/// The `Segmented` form sums a window that is too long for shared memory a part at a time. It carries its sums in
/// registers, so it makes at most one column and one row a warp at a time. A taller tile is made in parts.
template <class Source, class Destination, bool Segmented>
struct wide_resample_engine {
  using core_type = core_t<Source>;
  using core_pixel = pixel_t<core_type>;
  using resampler_type = decltype(core_type::resampler);
  using middle_pixel = typename resampler_type::middle_pixel;
  using across_sum = typename resampler_type::across_sum;
  using down_sum = typename resampler_type::down_sum;
  using channel = channel_t<core_pixel>;
  using middle = channel_t<middle_pixel>;
  static constexpr int count = channel_count<core_pixel>;
  using source_quad = quad<channel, count>;
  using sum_quad = quad<middle, count>;
  using across_weights = tile_weights<decltype(resampler_type::horizontal), channel, Segmented>;
  using down_weights = tile_weights<decltype(resampler_type::vertical), middle, Segmented>;

  using shape = tuning::wide_resample;
  using sink = tile_sink<Destination, shape>;
  using plan = std::conditional_t<Segmented, segmented_plan, wide_plan>;
  static constexpr bool bare = std::is_same_v<Source, core_type> && memory_view<source_t<core_type>> &&
                               memory_view<Destination> && !packs_itself<core_pixel>;
  static constexpr bool decodes = decodes_pixels<source_t<core_type>>;
  static constexpr bool by_halves = !Segmented && fits_matrices<channel, count> && channel_parts<count> == 2;
  static constexpr engine_traits traits{
      .name = "wide resample",
      .threads = shape::threads,
      .registers =
          by_halves ? shape::registers_for_halves : shape::registers(sizeof(across_sum), Segmented, bare || decodes),
      .prepares = true,
      .is_long = Segmented};
  static constexpr int pool_bytes = shape::shared_bytes - sizeof(typename sink::storage);

  struct storage {
    alignas(32) unsigned char pool[pool_bytes];
    typename across_weights::storage across;
    typename down_weights::storage down;
    typename sink::storage output;
    point corner;  ///< The tile's top left. Filtering across needs every register, so it is reloaded from here.
  };

  GPUIMG_HOST_DEVICE static constexpr wide_pool pool() {
    return {pool_bytes,
            {source_quad::bytes, sizeof(typename across_weights::weights), fits_matrices<channel, count>},
            {sum_quad::bytes, sizeof(typename down_weights::weights), fits_matrices<middle, count>}};
  }

  /// A plan that fits shared memory, and cuts an image into `least_tiles` if that pays. A block can make it by itself.
  GPUIMG_HOST_DEVICE static plan fitting_plan(const Source& source, int least_tiles) {
    const resampler_type& resampler = core_of(source).resampler;
    const wide_plan one_part =
        plan_wide(resampler.horizontal, resampler.vertical, {source.size(), sink::multiple}, least_tiles, pool());
    if constexpr (Segmented) {
      return plan_parts(one_part, resampler.horizontal, resampler.vertical, source.size().height);
    } else {
      return one_part;
    }
  }

  static plan first_plan(const Source& source, int images, const chip& gpu) {
    const auto tiles = int(gpu.blocks(gpu.tuned.wide_resample_waves, shape::threads));
    return fitting_plan(source, divide_up(tiles, images));
  }

  /// Without segments, the host searches for the best tile. A fused kernel gets the largest, and then calls `fit`.
  static plan make_plan(const Source& source, int images, const chip& gpu = current_chip<Source>()) {
    const plan start = first_plan(source, images, gpu);
    if constexpr (Segmented) {
      return start;
    } else if constexpr (is_fused<Source, Destination>) {
      return start.is_segmented() ? start : largest_plan(core_of(source), pool(), start);
    } else {
      const int blocks =
          clamp(gpu.shared_bytes / tuning::shared_bytes, 1, tuning::blocks_for(traits.registers, shape::threads));
      if (start.is_segmented()) return start;
      return fastest_plan(core_of(source), {source.size(), sink::multiple}, images, pool(), start, gpu, blocks);
    }
  }

  /// A partial tile costs as much as a full one, so the tiles of a fused kernel are sized to divide its `area` evenly.
  static void fit(wide_plan& planned, extent area) {
    planned.across.share(area.width, planned.room.width, sink::multiple);
    planned.down.share(area.height, planned.room.height, sink::multiple);
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile,
                                           const plan& planned) {
    if (is_outside(source, tile)) return;
    tile_job{shared, source, tile, planned}.start_tile(block);
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    if constexpr (Segmented) {
      const int bottom = min_of(tile.y + tile.height, block.writable(destination.size()).height);
      interval held{};
      GPUIMG_DETAIL_NO_UNROLL
      for (rect part{tile.x, tile.y, tile.width, planned.down.outputs}; part.y < bottom; part.y += part.height) {
        const tile_job job{shared, source, part, planned};
        job.start_part(block);
        job.make_in_segments(block, destination, held);
      }
    } else {
      tile_job{shared, source, tile, planned}.make_whole(block, destination);
    }
  }

 private:
  /// The phases that make one tile, or one part of a tall one.
  struct tile_job {
    storage& shared;
    const Source& source;
    const rect tile;
    const plan& planned;
    unsigned char* const sums = shared.pool + planned.sums_at;
    unsigned char* const band = shared.pool + planned.band_at;
    const across_weights across{core_of(source).resampler.horizontal,
                                planned.across,
                                shared.across,
                                shared.pool,
                                reinterpret_cast<double*>(band),
                                core_area(source, tile).x,
                                core_of(source).size().width};
    const down_weights down{core_of(source).resampler.vertical,
                            planned.down,
                            shared.down,
                            shared.pool + planned.down_weights_at,
                            reinterpret_cast<double*>(band),
                            core_area(source, tile).y,
                            core_of(source).size().height};

    template <class Block>
    GPUIMG_DETAIL_INLINE void start_tile(Block block) const {
      const bool has_columns = has_weights(block, &point::x);
      const bool has_rows = has_weights(block, &point::y);
      block.phase([&](unsigned thread) {
        if (thread == 0) shared.corner = {tile.x, tile.y};
        if (!has_columns) across.find_taps(int(thread));
        if (!Segmented && !has_rows) down.find_taps(int(thread) - shape::lanes);
      });
      if constexpr (!Segmented) {
        if (!has_columns) across.load_weights(block, across.all(), true);
        if (!has_rows) down.load_weights(block, down.all(), true);
      }
    }

    /// Whether a team's last tile has left the weights that this one needs along an axis.
    template <class Block>
    GPUIMG_DETAIL_INLINE bool has_weights([[maybe_unused]] Block block, [[maybe_unused]] int point::* axis) const {
      if constexpr (Block::is_team && !Segmented) {
        return block.last.*axis == point{tile.x, tile.y}.*axis &&
               !is_outside(source, {block.last.x, block.last.y, tile.width, tile.height});
      } else {
        return false;
      }
    }

    template <class Block>
    GPUIMG_DETAIL_INLINE void make_whole(Block block, const Destination& destination) const {
      const interval all_rows = down.all();
      filter_across(block, all_rows, false);
      if constexpr (has_matrices && fits_matrices<middle, count>) {
        // The tensor cores leave results in threads that do not store them, so they pass through the band's memory.
        auto* const results = reinterpret_cast<middle_pixel*>(band);
        matrix_phase(block, [&](unsigned thread, auto& cores) {
          filter_as_matrices<count>(cores, down, sums, round_up(tile.width, 2), thread,
                                    [&](int column, int row, int c, auto left, auto right) {
                                      results[row * shape::lanes + column][c] = finish_sum<middle>(left);
                                      results[row * shape::lanes + column + 1][c] = finish_sum<middle>(right);
                                    });
        });
        write(block, destination,
              [&](unsigned, point at) { return pack<core_pixel>(results[at.y * shape::lanes + at.x]); });
      } else {
        write(block, destination,
              [&](unsigned, point at) { return filter_down({}, all_rows, at).template finish<core_pixel>(); });
      }
    }

    template <class Block>
    GPUIMG_DETAIL_INLINE void start_part(Block block) const {
      block.phase([](unsigned) {});  // Other warps may still be writing the part before.
      block.phase([&](unsigned thread) {
        if (thread == 0) shared.corner = {tile.x, tile.y};
        down.find_taps(int(thread));
      });
    }

    /// `held` is the source rows, in quads, whose sums across are already in shared memory.
    template <class Block>
    GPUIMG_DETAIL_INLINE void make_in_segments(Block block, const Destination& destination, interval& held) const {
      const interval all_rows = down.all();
      typename Block::template per_thread<down_sum> carried;
      GPUIMG_DETAIL_NO_UNROLL
      for (int first = all_rows.first; first < all_rows.end; first += planned.down.segment) {
        const interval rows = down.segment_from(first);
        down.load_weights(block, rows, first == all_rows.first);
        if (rows.first != held.first || rows.end != held.end) filter_across(block, rows, held.end == 0);
        held = rows;
        block.phase([&](unsigned thread) {
          carried[thread] = filter_down(first == all_rows.first ? down_sum{} : carried[thread], rows,
                                        output_of(thread, tile.y + int(thread / shape::lanes)));
        });
      }
      write(block, destination, [&](unsigned thread, point) { return carried[thread].template finish<core_pixel>(); });
    }

    /// Fills `sums` for `rows`, which count quads, a band at a time.
    template <class Block>
    GPUIMG_DETAIL_INLINE void filter_across(Block block, interval rows, [[maybe_unused]] bool first_time) const {
      GPUIMG_DETAIL_NO_UNROLL
      for (int top = rows.first; top < rows.end; top += shape::lanes / 4) {
        const wide_band<core_pixel, resampler_type, across_weights> next{
            band,
            {4 * top, min_of(4 * top + shape::lanes, 4 * rows.end)},
            sums + (top - rows.first) * sum_quad::bytes,
            planned.down.pitch};
        if constexpr (Segmented) {
          next.filter_in_segments(block, core_of(source).source, across, first_time && top == rows.first);
        } else {
          next.filter(block, core_of(source).source, across);
        }
      }
    }

    GPUIMG_DETAIL_INLINE down_sum filter_down(down_sum sum, interval rows, point at) const {
      return down.with_line(sum, sums + at.x * planned.down.pitch * sum_quad::bytes, rows, at.y);
    }

    /// Stores `core_pixel_at(thread, output)` for each pixel, after the later steps.
    template <class Block, class Pixel>
    GPUIMG_DETAIL_INLINE void write(Block block, const Destination& destination, Pixel core_pixel_at) const {
      sink::write(block, shared.output, destination, reloaded_tile(), [&](unsigned thread, int x, int y) {
        const auto run = as_run(core_pixel_at(thread, output_of(thread, y)));
        return sink::share_at(x, [&](int, int) { return finish_steps(source, run, x, y); });
      });
    }

    GPUIMG_DETAIL_INLINE rect reloaded_tile() const {
      return {shared.corner.x, shared.corner.y, tile.width, tile.height};
    }

    /// The column and row of the tile's weights that a thread uses for destination row `y`.
    GPUIMG_DETAIL_INLINE point output_of(unsigned thread, int y) const {
      const rect area = core_area(source, reloaded_tile());
      const rect at = core_area(source, {reloaded_tile().x + sink::column_of(thread), y, 1, 1});
      return {clamp(at.x - area.x, 0, area.width - 1), clamp(at.y - area.y, 0, area.height - 1)};
    }
  };
};

}  // namespace gpuimg::detail
