// The warp engine: transpositions, rotations, perspectives and lenses, which read their source in any direction.
//
// A block stages the box round the part of the source that its tile needs, with the earlier steps and the border
// applied. Sampling then needs no bounds, and a video frame is decoded once a pixel and not once a tap. An affine map
// gives that box exactly. Any other is so smooth that the tile's corners nearly do, and a run that leaves the box reads
// memory.
#pragma once

#include <gpuimg/detail/block/fitted_tile.cuh>
#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/block/tile_loader.cuh>
#include <gpuimg/detail/policy/warp_shapes.cuh>

namespace gpuimg::detail {

template <class Core>
concept warps_tiles =
    reads_as<Core, reading::by_tile> || (traits_of_step<Core>.is_smooth && is_loadable<source_t<Core>>);

template <class Source, class Destination>
class warp_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using pixel = pixel_t<input_type>;
  static constexpr bool is_affine = reads_as<core_type, reading::by_tile>;
  static constexpr auto kind = !is_affine                ? tuning::warp_kind::smooth
                               : core_type::traits.turns ? tuning::warp_kind::turning
                                                         : tuning::warp_kind::swapping;
  using shape = tuning::adapting<tuning::warp<sizeof(pixel), kind>, tiles_adapt<Source, Destination>>;
  using sink = tile_sink<Destination, shape>;
  using fitted = fitted_tile<sink, shape, shape::height / sink::rows_at_once>;
  static constexpr int threads = shape::threads;
  static constexpr int length = shape::length;
  static constexpr int staged_bytes = shape::staged_bytes;
  using staged_pixel = pixel_run<channels<unsigned char, staged_bytes>, 1>;

  struct no_footprint {};

  GPUIMG_HOST_DEVICE static auto footprints([[maybe_unused]] const Source& source, [[maybe_unused]] extent tile) {
    if constexpr (is_affine) {
      return core_of(source).footprints(tile);
    } else {
      return no_footprint{};
    }
  }

 public:
  static constexpr engine_traits traits{.name = "warp",
                                        .threads = threads,
                                        .registers = sizes_vary<Source> ? 0 : shape::registers,
                                        .prepares = true,
                                        .early_blocks = shape::early_blocks,
                                        .replans = true};

  struct storage {
    alignas(32) unsigned char staged[shape::room];
    rect corners[is_affine ? 1 : 4];
    typename sink::storage output;
  };

  struct plan : fitted {
    decltype(footprints(std::declval<Source>(), {})) footprint;
    int pitch = 0;  ///< In bytes. Where the map is not affine, each block has its own.
  };

  static plan make_plan(const Source& source, int images) {
    const fitted own = fitted::of(source, images, shape::least_lanes, shape::height);
    plan planned{own, footprints(source, own.tile())};
    if constexpr (is_affine)
      planned.pitch = best_pitch(core_of(source), whole(own.tile()), pitch_for(planned.footprint(0, 0)));
    return planned;
  }

  /// For any image of a batch. The pitch stays the first one's, unless that is too short.
  GPUIMG_DETAIL_INLINE static void replan(plan& planned, const Source& source) {
    planned.footprint = footprints(source, planned.tile());
    if constexpr (is_affine) planned.pitch = max_of(planned.pitch, pitch_for(planned.footprint(0, 0)));
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile,
                                           const plan& planned) {
    if (is_outside(source, tile)) return;
    const rect area = core_area(source, tile);
    if constexpr (!is_affine) {
      block.phase([&](unsigned thread) {
        if (thread < 4)
          shared.corners[thread] = core_of(source).read_for(area.x + int(thread % 2) * (area.width - 1),
                                                            area.y + int(thread / 2) * (area.height - 1));
      });
    }
    if (!block.is_early) return;
    const box held = box_for(shared, area, planned);
    block.warp_phase([&](unsigned thread) {
      if (held.fits) prefetch_chain<threads, shape::prefetch_lanes>(core_of(source).source, held.area, thread);
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const auto write_with = [&](auto core_run) {
      write_runs<sink>(block, shared.output, destination, tile, [&](int x, int y) {
        const rect at = core_area(source, {x, y, length, 1});
        return finish_steps(source, core_run(at.x, at.y), x, y);
      });
    };
    const box held = box_for(shared, core_area(source, tile), planned);
    if constexpr (is_affine) {
      if constexpr (has_constant_border<input_type>) {
        if (!touches(core.source.size(), held.area))
          return write_with([&](int, int) { return repeated<length>(core.source.border.value); });
      }
      if (!held.fits) return write_with([&](int x, int y) { return read_run<length>(core, x, y); });
    }
    const int left = held.area.x & -shape::load_length;
    block.phase([&](unsigned thread) {
      if (held.fits) stage(shared, core.source, held, left, thread);
    });
    const word origin = kept(0 - word(held.area.y) * word(held.pitch) - word(left) * staged_bytes);
    const auto staged_from = [&](point first) {
      const word offset = kept(word(first.y) * word(held.pitch) + (word(kept(first.x)) * staged_bytes + origin));
      return [&, offset](int i, int j) {
        const auto found =
            load_whole<staged_pixel>(shared.staged + (offset + word(j) * word(held.pitch)) + word(i) * staged_bytes);
        return from_bytes<pixel_run<pixel, 1>>(&found);
      };
    };
    write_with([&](int x, int y) {
      if constexpr (is_affine) {
        return core.template sample<length>(staged_from, x, y);
      } else {
        return core.template sample_within<length>(held.fits ? held.area : rect{}, staged_from, x, y);
      }
    });
  }

 private:
  /// What a block stages.
  struct box {
    rect area;
    int pitch;
    bool fits;
  };

  /// The least for a box of that width, wherever its first run starts. An odd number of steps spreads its rows over the
  /// banks.
  GPUIMG_HOST_DEVICE static int pitch_for(rect area) {
    const int pixels = round_up(min_of(area.width, shape::room) + shape::load_length - 1, shape::load_length);
    return (pixels * staged_bytes / shape::pitch_step | 1) * shape::pitch_step;
  }

  GPUIMG_DETAIL_INLINE static box box_for([[maybe_unused]] const storage& shared, [[maybe_unused]] rect tile,
                                          [[maybe_unused]] const plan& planned) {
    box held{};
    if constexpr (is_affine) {
      held = {planned.footprint(tile.x, tile.y), planned.pitch, !sizes_vary<Source>};
    } else {
      point low{shared.corners[0].x, shared.corners[0].y};
      point high = low;
      GPUIMG_DETAIL_UNROLL
      for (const rect& corner : shared.corners) {
        low = {min_of(low.x, corner.x), min_of(low.y, corner.y)};
        high = {max_of(high.x, corner.x + corner.width), max_of(high.y, corner.y + corner.height)};
      }
      held.area = with_halo(rect::from_edges(low.x, low.y, high.x, high.y), {3, 3});  // The sides may bulge.
      held.pitch = pitch_for(held.area);
    }
    held.fits = (held.fits || pitch_for(held.area) <= held.pitch) &&
                std::int64_t{held.area.height} * held.pitch <= shape::room && held.area.width > 0;
    return held;
  }

  /// The pitch from `least` on at which the pixels that a warp samples together share the fewest banks. Which that
  /// is depends on the angle, and the worst costs several times the best.
  static int best_pitch(const core_type& core, rect tile, int least) {
    const auto pixel_at = core.footprints({1, 1});
    rect places[32];
    for (unsigned lane = 0; lane < 32; ++lane)
      places[lane] = pixel_at(sink::column_of(lane, tile), sink::row_of(lane, tile));
    int best = least;
    int fewest = 32 * 32;
    for (int pitch = least; pitch < least + shape::pitches_tried * shape::pitch_step; pitch += shape::pitch_step) {
      unsigned char in_bank[32] = {};
      word last_in_bank[32] = {};
      int clashes = pitch / shape::pitch_step % 2 == 0 ? 4 : 0;  // At an even pitch, staging has conflicts too.
      for (const rect& place : places) {
        const word at = (word(place.y) * word(pitch) + word(place.x) * staged_bytes) / shape::pitch_step;
        if (std::exchange(last_in_bank[at % 32], at) != at) clashes += in_bank[at % 32]++;
      }
      if (clashes < fewest) {
        fewest = clashes;
        best = pitch;
      }
    }
    return best;
  }

  GPUIMG_DETAIL_INLINE static void stage(storage& shared, const input_type& input, const box& held, int left,
                                         unsigned thread) {
    tile_loader<input_type, shape::load_length, shape>::load(
        input, held.area, left, thread, [&]<int N>(int x, int y, const pixel_run<pixel, N>& run) {
          unsigned char* const to = shared.staged + y * held.pitch + x * staged_bytes;
          if constexpr (sizeof(pixel) <= 2) {
            store_aligned<min_of(natural_width(N * staged_bytes), shape::pitch_step)>(to, run);
          } else {
            GPUIMG_DETAIL_UNROLL
            for (int i = 0; i < N; ++i) {
              const auto one = run.at(i);
              store_aligned<natural_width(staged_bytes)>(to + i * staged_bytes, from_bytes<staged_pixel>(&one));
            }
          }
        });
  }
};

}  // namespace gpuimg::detail
