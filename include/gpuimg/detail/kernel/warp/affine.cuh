// The affine warp engine: rotations, affine warps and transpositions, which read their source in any direction.
#pragma once

#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/policy/warp_shapes.cuh>

namespace gpuimg::detail {

/// A block stages the part of the source that its tile needs in shared memory, with the earlier steps and the
/// border applied and each pixel in whole words. Sampling then needs no bounds and no byte loads.
template <class Source, class Destination>
struct affine_warp_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using staged_pixel = pixel_run<pixel_t<input_type>, 1>;
  static constexpr bool turns = core_type::traits.turns;
  using shape = tuning::affine_warp<sizeof(pixel_t<input_type>), turns>;
  using sink = tile_sink<Destination, shape>;
  static constexpr engine_traits traits{.name = "affine warp",
                                        .threads = shape::threads,
                                        .registers = sizes_vary<Source> ? 0 : shape::registers,
                                        .prepares = true,
                                        .early_blocks = shape::early_blocks,
                                        .replans = true};
  static constexpr int threads = shape::threads;
  static constexpr int length = shape::length;
  static constexpr int load_length = shape::load_length;

  struct storage {
    alignas(vector_bytes) staged_pixel staged[shape::staged_pixels];
    typename sink::storage output;
  };

  struct plan : tile_plan<sink::width, shape::height> {
    decltype(std::declval<core_type>().footprints(extent{})) footprint;
    int pitch;      ///< Of the staged pixels.
    extent staged;  ///< Empty if a footprint does not fit, and is gathered from memory.
  };

  static plan make_plan(const Source& source, int) {
    const auto footprint = core_of(source).footprints({sink::width, shape::height});
    const int width = round_up(min_of(footprint(0, 0).width, shape::staged_pixels), shape::staged_columns);
    plan planned{{}, footprint, best_pitch(core_of(source), width), {}};
    replan(planned, source);
    return planned;
  }

  /// For any image of a batch. The pitch stays the first one's.
  GPUIMG_DETAIL_INLINE static void replan(plan& planned, const Source& source) {
    planned.footprint = core_of(source).footprints(planned.tile());
    const rect needed = planned.footprint(0, 0);
    const extent staged{round_up(needed.width, shape::staged_columns), round_up(needed.height, shape::staged_rows)};
    const bool fits =
        staged.width <= planned.pitch && std::int64_t{staged.height} * planned.pitch <= shape::staged_pixels;
    planned.staged = fits ? staged : extent{};
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage&, const Source& source, rect tile,
                                           const plan& planned) {
    if (!block.is_early || planned.staged.width == 0 || is_outside(source, tile)) return;
    const rect area = core_area(source, tile);
    block.warp_phase([&](unsigned thread) {
      prefetch_chain<threads, shape::prefetch_lanes>(core_of(source).source, planned.footprint(area.x, area.y), thread);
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

    const rect area = core_area(source, tile);
    const rect needed = planned.footprint(area.x, area.y);
    if constexpr (has_constant_border<input_type>) {
      if (!touches(core.source.size(), needed)) {
        return write_with([&](int, int) { return repeated<length>(core.source.border.value); });
      }
    }
    if (planned.staged.width == 0) return write_with([&](int x, int y) { return read_run<length>(core, x, y); });

    // A tile that does not turn has one size, which the compiler should know.
    const extent size = turns ? planned.staged : extent{shape::height, sink::width};
    block.phase([&](unsigned thread) {
      stage(shared, core.source, {needed.x, needed.y, size.width, size.height}, planned.pitch, thread);
    });
    constexpr word pixel_bytes = sizeof(staged_pixel);
    const word row_bytes = word(planned.pitch) * pixel_bytes;
    const word origin = kept(0 - word(needed.y) * row_bytes - word(needed.x) * pixel_bytes);
    const auto staged_from = [&](point first) {
      const word offset = kept(word(first.y) * row_bytes + (word(kept(first.x)) * pixel_bytes + origin));
      return [&, offset](int i, int j) {
        const auto* const bytes = reinterpret_cast<const unsigned char*>(shared.staged);
        return load_whole<pixel_run<staged_pixel, 1>>(bytes + (offset + word(j) * row_bytes) +
                                                      word(i) * pixel_bytes)[0];
      };
    };
    write_with([&](int x, int y) { return core.template sample<length>(staged_from, x, y); });
  }

 private:
  /// The pitch from `least` on at which the pixels that a warp samples together share the fewest banks. Which that
  /// is depends on the angle, and the worst costs several times the best.
  static int best_pitch(const core_type& core, int least) {
    const auto pixel = core.footprints({1, 1});
    rect places[32];
    for (unsigned lane = 0; lane < 32; ++lane) places[lane] = pixel(sink::column_of(lane), int(lane) / shape::lanes);
    int best = least;
    int fewest = 32 * 32;
    for (int pitch = least; pitch < least + shape::pitches_tried; ++pitch) {
      unsigned char in_bank[32] = {};
      int clashes = load_length > 1 && pitch % 2 == 0 ? 4 : 0;  // At an even pitch, staging has conflicts too.
      for (const rect& place : places) clashes += in_bank[(word(place.y) * pitch + place.x) % 32]++;
      if (clashes < fewest) {
        fewest = clashes;
        best = pitch;
      }
    }
    return best;
  }

  GPUIMG_DETAIL_INLINE static void stage(storage& shared, const input_type& input, rect area, int pitch,
                                         unsigned thread) {
    if constexpr (is_loadable<input_type>) {
      if (can_load_chain<load_length, 4>(input, area)) {
        return stage_with<shape::loads_across, shape::loads_down>(
            shared, area, pitch, thread, [&](int x, int y) { return load_chain<load_length, 4>(input, x, y); });
      }
    }
    stage_with<1, shape::gathers_down>(shared, area, pitch, thread,
                                       [&](int x, int y) { return gather_run<load_length>(input, x, y); });
  }

  /// A thread has `Across` by `Down` loads in flight at once. The area is a whole number of such rounds.
  template <int Across, int Down, class Read>
  GPUIMG_DETAIL_INLINE static void stage_with(storage& shared, rect area, int pitch, unsigned thread, Read read) {
    constexpr int step_x = shape::load_lanes * load_length;
    constexpr int step_y = threads / shape::load_lanes;
    // Storing a row of over 32 words would hit each bank twice. To avoid that conflict, the later lanes store each pair
    // of pixels in the other order, and a warp's second row is two further down, not one. At an odd pitch each quarter
    // of the warp then has banks of its own.
    constexpr bool skews = shape::fits_a_word && step_x > 32;
    const int team = int(thread / shape::load_lanes);
    const int swap = int(thread / 8 % 2);
    GPUIMG_DETAIL_NO_UNROLL
    for (int top = skews ? (team & ~3) + team % 2 * 2 + team / 2 % 2 : team; top < area.height; top += Down * step_y) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int left = int(thread % shape::load_lanes) * load_length; left < area.width; left += Across * step_x) {
        pixel_run<pixel_t<input_type>, load_length> loaded[Across * Down];
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < Across * Down; ++n) {
          loaded[n] = read(area.x + left + n % Across * step_x, area.y + top + n / Across * step_y);
        }
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < Across * Down; ++n) {
          staged_pixel* const to = shared.staged + (top + n / Across * step_y) * pitch + left + n % Across * step_x;
          GPUIMG_DETAIL_UNROLL
          for (int i = 0; i < load_length; ++i) {
            if constexpr (skews) {
              to[i + (i % 2 == 0 ? swap : -swap)] = loaded[n].of_pair(i / 2, i % 2 ^ swap);
            } else {
              to[i] = loaded[n].at(i);
            }
          }
        }
      }
    }
  }
};

}  // namespace gpuimg::detail
