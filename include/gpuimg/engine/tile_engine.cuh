// The Tile engine: steps that read their source in any direction, such as transposing and rotating.
#pragma once

#include <gpuimg/engine/read.cuh>
#include <gpuimg/engine/tuning.cuh>
#include <gpuimg/engine/write.cuh>

namespace gpuimg::detail {

/// A block stages the part of the source that its tile needs in shared memory, with the earlier steps and the
/// border applied and each pixel in whole words. Sampling then needs no bounds and no byte loads.
template <class Source, class Destination>
struct tile_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using staged_pixel = pixel_run<pixel_t<input_type>, 1>;
  using shape = tuning::tile<sizeof(pixel_t<input_type>), core_type::turns>;
  using writer = tile_writer<Destination, shape>;
  static constexpr int registers = 0;
  static constexpr int threads = shape::threads;
  static constexpr int length = shape::length;
  static constexpr int load_length = shape::load_length;

  struct storage {
    staged_pixel staged[shape::staged_pixels];
    typename writer::storage output;
  };

  struct plan {
    static constexpr extent tile{writer::width, shape::height};
    decltype(std::declval<core_type>().footprints(extent{})) footprint;
    int pitch;  ///< Of the staged pixels.
  };

  static plan make_plan(const Source& source, int) {
    const core_type& core = core_of(source);
    const auto footprint = core.footprints(plan::tile);
    const int width = footprint(core.size().width / 2, core.size().height / 2).width + int(core_type::turns);
    return {footprint, best_pitch(core, round_up(min(width, shape::staged_pixels), shape::staged_columns))};
  }

  /// For another image of a batch. The pitch stays; a footprint that is too wide for it is gathered.
  GPUIMG_DETAIL_INLINE static void replan(plan& planned, const Source& source) {
    planned.footprint = core_of(source).footprints({writer::width, shape::height});
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    const core_type& core = core_of(source);

    const auto write_with = [&](auto core_run) {
      writer::write(block, shared.output, destination, tile, [&](unsigned thread, int y) {
        row_share<pixel_t<Source>, shape> made;
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < shape::runs; ++r) {
          const int x = tile.x + writer::column_of(thread, r);
          const rect at = core_area(source, {x, y, length, 1});
          made[r] = finish_steps(source, core_run(at.x, at.y), x, y);
        }
        return made;
      });
    };

    const rect area = core_area(source, tile);
    const rect needed = touches(core.size(), area) ? planned.footprint(area.x, area.y) : rect{};
    if constexpr (has_constant_border<input_type>) {
      if (!touches(core.source.size(), needed)) {
        return write_with([&](int, int) { return repeated<length>(core.source.border.value); });
      }
    }
    const rect staged{needed.x, needed.y, int(round_up<word>(needed.width, shape::staged_columns)),
                      int(round_up<word>(needed.height, shape::staged_rows))};
    const int pitch = planned.pitch;
    if (staged.width == 0 ||
        (core_type::turns && (staged.width > pitch || std::int64_t(staged.height) * pitch > shape::staged_pixels))) {
      return write_with([&](int x, int y) { return read_run<length>(core, x, y); });
    }
    block.phase([&](unsigned thread) { stage(shared, core.source, staged, pitch, thread); });
    const word origin = word(staged.y) * pitch + staged.x;
    const auto read_staged = [&](int x, int y) { return shared.staged[int(word(y) * pitch + x - origin)]; };
    write_with([&](int x, int y) { return core.template sample<length>(read_staged, x, y); });
  }

 private:
  /// The pitch from `least` on at which the pixels that a warp samples together share the fewest banks. Which that
  /// is depends on the angle, and the worst costs several times the best.
  static int best_pitch(const core_type& core, int least) {
    const auto pixel = core.footprints({1, 1});
    rect places[32];
    for (unsigned lane = 0; lane < 32; ++lane)
      places[lane] = pixel(writer::column_of(lane, 0), int(lane) / shape::lanes);
    int best = least;
    int fewest = 32 * 32;
    for (int pitch = least; pitch < least + shape::pitches_tried; ++pitch) {
      unsigned char in_bank[32] = {};
      int clashes = load_length > 1 && pitch % 2 == 0 ? 4 : 0;  // Staging prefers an odd one.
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
    if constexpr (is_loadable<input_type>()) {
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
    GPUIMG_DETAIL_NO_UNROLL
    for (int top = int(thread / shape::load_lanes); top < area.height; top += Down * step_y) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int left = int(thread % shape::load_lanes) * load_length; left < area.width; left += Across * step_x) {
        pixel_run<pixel_t<input_type>, load_length> loaded[Across * Down];
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < Across * Down; ++n) {
          loaded[n] = read(area.x + left + n % Across * step_x, area.y + top + n / Across * step_y);
        }
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < Across * Down; ++n) {
          GPUIMG_DETAIL_UNROLL
          for (int i = 0; i < load_length; ++i)
            shared.staged[(top + n / Across * step_y) * pitch + left + n % Across * step_x + i] = loaded[n].at(i);
        }
      }
    }
  }
};

}  // namespace gpuimg::detail
