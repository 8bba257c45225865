// The fused engine: a chain of several sampling steps as one kernel, in which each stage has its own engine.
#pragma once

#include <gpuimg/detail/block/engine_choice.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/block/shared_stage.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

/// Calls `visit(stage, part)` for each outermost stage of `image`, with the part of it that `area` reads. Where that is
/// nothing, the part is empty.
template <class Image, class Visit>
GPUIMG_DETAIL_INLINE void each_stage_read(const Image& image, [[maybe_unused]] rect area,
                                          [[maybe_unused]] Visit visit) {
  if constexpr (in_shared_memory<Image>) {
    visit(image, intersection(area, whole(image.size())));
  } else if constexpr (reads_shared_stage<Image>) {
    each_input(image, [&](const auto& input, int position) {
      rect read = area;
      if constexpr (run_step<Image>) {
        if (position == 0) read = footprint_of(image, area);
      } else if constexpr (Image::traits.knows_reach) {
        if (position == 0) read = image.reach(area);
      }
      const bool is_read = !is_empty(size_of(area)) && (!sampling_step<Image> || touches(image.size(), area));
      each_stage_read(input, is_read ? read : rect{}, visit);
    });
  }
}

/// What the stages under a chain must hold to make `size` pixels of it in tiles of `tile`. Lanes past the last column
/// work too, on whatever they read. A user's function must never see that, so under one the tiles are fed in full.
template <class Chain>
GPUIMG_HOST_DEVICE extent size_to_feed(extent size, [[maybe_unused]] extent tile) {
  return {facts_of<Chain>.calls_user ? round_up(size.width, tile.width) : size.width, size.height};
}

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr bool has_stencil(type_list<Input...>) {
  return reads_as<Image, reading::by_stencil> || (has_stencil<Input>(inputs_of<Input>{}) || ...);
}

/// A block makes a large tile. It first writes the part of each stage that the tile reads to shared memory, from the
/// innermost out. For each stage it splits into teams of the size that the stage's engine has, which share its tiles.
/// dispatch/plan_fusion.cuh makes the plan.
template <class Source, class Destination, class Chooser>
struct fused_engine {
  static constexpr int threads = tuning::fused::threads;
  static constexpr engine_traits traits{.name = "fused",
                                        .threads = threads,
                                        .registers = tuning::fused::registers(widest_pixel<Source>, sizes_vary<Source>,
                                                                              has_stencil<Source>(inputs_of<Source>{})),
                                        .prepares = true,
                                        .replans = true,
                                        .sizes_storage = true,
                                        .slow_lines = 2};

  /// The teams' storage comes first, and then the stages' buffers.
  struct storage {};

  struct plan {
    choice_by<Chooser, Source, Destination> engine;
    extent size{};
    int storage_bytes = 0;

    GPUIMG_HOST_DEVICE extent tile() const { return size; }
  };

  GPUIMG_DETAIL_INLINE static void replan(plan& planned, const Source& source) { planned.engine.replan(source); }

  /// The innermost engines go through their tiles one after another, so they should find the later ones in L2.
  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block, storage&, const Source& source, rect tile, const plan&) {
    prefetch_stages(source, intersection(tile, whole(source.size())));
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block, storage&, const Source& source, const Destination& destination,
                                             rect tile, const plan& planned) {
    make_area(source, planned.engine, destination, intersection(tile, whole(destination.size())));
  }

 private:
  template <class Chain>
  GPUIMG_DETAIL_INLINE static void prefetch_stages(const Chain& chain, rect area) {
    using core = core_t<Chain>;
    if constexpr (reads_shared_stage<Chain>) {
      each_stage_read(chain, area, [](const auto& stage, rect part) { prefetch_stages(stage.source, part); });
    } else if constexpr (traits_of_step<core>.knows_reach) {
      thread_group<threads>::warp_phase([&](unsigned thread) { prefetch_reach<threads, 8>(chain, area, thread); });
    }
  }

  template <class Chain, class Choice, class Target>
  GPUIMG_DETAIL_INLINE static void make_area(const Chain& chain, const Choice& engine, const Target& destination,
                                             rect area) {
    const extent fed = size_to_feed<Chain>(size_of(area), engine.tile());
    each_stage_read(chain, {area.x, area.y, fed.width, fed.height}, [](const auto& stage, rect part) {
      using pixel = pixel_t<std::remove_cvref_t<decltype(stage)>>;
      const word origin = stage.buffer.origin_for(part);
      thread_group<threads>::warp_phase([&](unsigned thread) {
        if (thread == 0) stage.buffer.held_origin() = origin;
      });
      make_area(stage.source, stage.engine, stage_destination<pixel>{stage.buffer, origin}, part);
    });
    engine.visit([&]<class Engine>(Engine, const auto& its_plan) {
      if constexpr (Engine::traits.is_long) {
        call_make_tiles<Engine>(chain, its_plan, destination, area);
      } else {
        make_tiles<Engine>(chain, its_plan, destination, area);
      }
    });
  }

  template <class Engine, class Chain, class Target>
  GPUIMG_DETAIL_OUTLINE static void call_make_tiles(const Chain& chain, const typename Engine::plan& planned,
                                                    const Target destination, rect area) {
    make_tiles<Engine>(chain, planned, destination, area);
  }

  template <class Engine, class Chain, class Target>
  GPUIMG_DETAIL_INLINE static void make_tiles(const Chain& chain, const typename Engine::plan& planned,
                                              const Target& destination, rect area) {
    using its_team = team<Engine::traits.threads, threads>;
    const extent size = planned.tile();
    its_team::each({area.x + area.width, area.y + area.height}, [&](its_team own, int index) {
      auto& shared = *reinterpret_cast<typename Engine::storage*>(dynamic_shared_memory() +
                                                                  index * storage_bytes_of<Engine>(planned));
      GPUIMG_DETAIL_NO_UNROLL
      for (int x = area.x; x < own.end.x; x += size.width) {
        // The teams take turns down each column of tiles, and on into the next.
        int y = area.y + index * size.height;
        GPUIMG_DETAIL_NO_UNROLL
        for (; y < own.end.y; y += its_team::count * size.height) {
          const rect tile{x, y, size.width, size.height};
          if constexpr (Engine::traits.prepares) Engine::prepare(own, shared, chain, tile, planned);
          Engine::make_tile(own, shared, chain, destination, tile, planned);
          own.phase([](unsigned) {});
          own.last = {x, y};
        }
        if constexpr (its_team::count > 1) index = (y - own.end.y) / size.height;
      }
    });
  }
};

}  // namespace gpuimg::detail
