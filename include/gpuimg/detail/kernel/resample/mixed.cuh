// The mixed resample engine: a wide filter over a batch whose images differ in ratio, so that no one form suits all.
//
// Each block plans for its own image. With few taps it runs the byte resample engine on its area. Otherwise it runs the
// wide or the down-first resample engine on the tiles that start in its area.
#pragma once

#include <gpuimg/detail/kernel/resample/bytes.cuh>
#include <gpuimg/detail/kernel/resample/down_first.cuh>
#include <gpuimg/detail/kernel/resample/wide.cuh>
#include <gpuimg/detail/step/short_filter.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
struct mixed_resample_engine {
  using whole = wide_resample_engine<Source, Destination, false>;
  using segmented = wide_resample_engine<Source, Destination, true>;
  using walk = byte_resample_engine<Source, Destination, 1>;
  using down_first = down_first_engine<Source, Destination, true>;
  using resampler_type = typename whole::resampler_type;
  using sink = typename whole::sink;
  static constexpr bool may_walk = resamples_bytes<core_t<Source>>;
  static constexpr engine_traits traits{.name = "mixed resample",
                                        .threads = segmented::traits.threads,
                                        .registers = may_walk ? tuning::byte_resample<1>::most_registers
                                                     : resampler_type::may_go_across_first
                                                         ? segmented::traits.registers
                                                         : down_first::traits.registers,
                                        .replans = true};

  union storage {
    typename whole::storage of_whole;
    typename segmented::storage of_segments;
    typename walk::storage of_walk;
    typename down_first::storage of_down_first;
  };

  struct plan : tile_plan<sink::width, 0> {
    int quads = 0;  ///< For the byte resample engine.
    segmented_plan own{};
    down_first_plan going_down{};
  };

  static plan make_plan(const Source& source, int images) {
    if constexpr (may_walk && !size_varies<Source>) return {{walk::rows_for(source.size(), images)}};
    return {{tuning::wide_resample::tallest}};
  }

  GPUIMG_DETAIL_INLINE static void replan(plan& planned, const Source& source) {
    if constexpr (resampler_type::may_go_down_first) {
      if (core_of(source).resampler.goes_down_first()) {
        const int height = planned.side > tuning::down_first<true>::tallest ? planned.side / 2 : planned.side;
        planned.going_down = down_first::fitting_plan(source, {sink::width, height});
        return;
      }
    }
    if constexpr (may_walk) {
      planned.quads = walk::quads_for(source);
      if (planned.quads <= walk::most_quads) return;
    }
    if constexpr (resampler_type::may_go_across_first) planned.own = segmented::fitting_plan(source, 1);
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect area, const plan& planned) {
    if constexpr (sometimes_short<resampler_type>) {
      if (core_of(source).resampler.most_taps() <= 4) {
        return write_runs<sink>(block, shared.of_whole.output, destination, area,
                                [&](int x, int y) { return read_run<1>(source, x, y); });
      }
    }
    if constexpr (resampler_type::may_go_down_first) {
      if (core_of(source).resampler.goes_down_first())
        return make_tiles<down_first>(block, shared.of_down_first, source, destination, area, planned.going_down);
    }
    if constexpr (may_walk) {
      if (planned.quads <= walk::most_quads) {
        const typename walk::plan own{{area.height}, planned.quads};
        walk::prepare(block, shared.of_walk, source, area, own);
        return walk::make_tile(block, shared.of_walk, source, destination, area, own);
      }
    }
    if constexpr (resampler_type::may_go_across_first) {
      if (planned.own.is_segmented()) {
        make_tiles<segmented>(block, shared.of_segments, source, destination, area, planned.own);
      } else {
        make_tiles<whole>(block, shared.of_whole, source, destination, area, planned.own);
      }
    }
  }

 private:
  template <class Engine, class Block>
  GPUIMG_DETAIL_INLINE static void make_tiles(Block block, typename Engine::storage& shared, const Source& source,
                                              const Destination& destination, rect area,
                                              const typename Engine::plan& own) {
    const extent step = own.tile();
    const rect inside = intersection(area, detail::whole(block.writable(destination.size())));
    point first{round_up(area.x, step.width), round_up(area.y, step.height)};
    if constexpr (Block::is_team) {
      // A team's areas lie on no grid, so it makes exactly its own.
      first = {area.x, area.y};
      block.end = {area.x + inside.width, area.y + inside.height};
      block.last = {-1, -1};
    }
    GPUIMG_DETAIL_NO_UNROLL
    for (int y = first.y; y < area.y + inside.height; y += step.height) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int x = first.x; x < area.x + inside.width; x += step.width) {
        const rect tile{x, y, step.width, step.height};
        Engine::prepare(block, shared, source, tile, own);
        Engine::make_tile(block, shared, source, destination, tile, own);
        block.phase([](unsigned) {});
      }
    }
  }
};

}  // namespace gpuimg::detail
