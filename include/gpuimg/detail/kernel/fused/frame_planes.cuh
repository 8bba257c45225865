// The frame planes engine: a frame's luma and its chroma in one kernel, each by the engine that it would have alone.
#pragma once

#include <gpuimg/detail/kernel/pass/pass.cuh>

namespace gpuimg::detail {

/// The chains of a frame's two parts.
template <class Luma, class Chroma>
struct plane_chains {
  static constexpr step_traits traits{};

  Luma luma;
  Chroma chroma;

  using inputs = gpuimg::inputs<&plane_chains::luma, &plane_chains::chroma>;
};

/// How one part is written: the batch of its planes, its engine, and how many tiles it has across and down.
template <class Choice, class Planes>
struct plane_plan {
  Choice engine;
  Planes planes;
  extent tiles;
};

/// What a block needs to run any of the forms that have `Threads` threads. A long form is rare, and may spill.
struct block_needs {
  int registers = 0;
  std::size_t bytes = 1;
  bool inlines = true;
};

template <int Threads, class... Form>
constexpr block_needs needs_of(std::type_identity<engine_choice<Form...>>, block_needs needs = {}) {
  const auto add = [&](engine_traits traits, std::size_t bytes) {
    if (traits.threads == Threads)
      needs = {max_of(needs.registers, traits.is_long ? 0 : traits.registers), max_of(needs.bytes, bytes),
               needs.inlines && traits.inlines};
  };
  (add(Form::traits, sizeof(typename Form::storage)), ...);
  return needs;
}

/// The grid has as many lines as the tiles of chroma fill, which take longest, and then a block for each tile of luma.
/// It holds the forms whose blocks have `Threads` threads.
template <int Threads, class LumaPlan, class ChromaPlan>
struct frame_planes_engine {
  static constexpr block_needs needs =
      needs_of<Threads>(std::type_identity<decltype(LumaPlan::engine)>{},
                        needs_of<Threads>(std::type_identity<decltype(ChromaPlan::engine)>{}));
  static constexpr engine_traits traits{.name = "frame planes",
                                        .threads = Threads,
                                        .registers = needs.registers,
                                        .prepares = true,
                                        .early_blocks = tuning::early_plane_blocks,
                                        .inlines = needs.inlines};

  struct storage {
    alignas(32) unsigned char bytes[needs.bytes];
  };

  struct plan : tile_plan<1, 1> {
    LumaPlan luma;
    ChromaPlan chroma;

    int across = max_of(luma.tiles.width, chroma.tiles.width);
    int chroma_lines = int(divide_up<std::int64_t>(std::int64_t{chroma.tiles.width} * chroma.tiles.height, across));

    extent blocks() const { return {across, chroma_lines + luma.tiles.height}; }
  };

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect place,
                                           const plan& planned) {
    with_tile(shared, source, place, planned,
              [&]<class Form>(Form, auto& own, const auto& chain, const auto&, rect tile, const auto& its_plan) {
                if constexpr (Form::traits.prepares) Form::prepare(block, own, chain, tile, its_plan);
              });
  }

  template <class Block, class Source, memory_space Space>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source, pass_area<Space> where,
                                             rect place, const plan& planned) {
    with_tile(shared, source, place, planned,
              [&]<class Form>(Form, auto& own, const auto& chain, const auto& planes, rect tile, const auto& its_plan) {
                Form::make_tile(block, own, chain, planes[where.image], tile, its_plan);
              });
  }

 private:
  /// Calls `work(form, storage, chain, planes, tile, plan)` for the tile of the block at `place`, if it has one.
  template <class Source, class Work>
  GPUIMG_DETAIL_INLINE static void with_tile(storage& shared, const Source& source, rect place, const plan& planned,
                                             Work work) {
    const auto run = [&](const auto& chain, const auto& part, point at) {
      if (!contains(part.tiles, at.x, at.y)) return;
      part.engine.visit([&]<class Form>(Form form, [[maybe_unused]] const auto& its_plan) {
        if constexpr (Form::traits.threads == Threads) {
          const extent size = its_plan.tile();
          work(form, *reinterpret_cast<typename Form::storage*>(shared.bytes), chain, part.planes,
               rect{at.x * size.width, at.y * size.height, size.width, size.height}, its_plan);
        }
      });
    };
    if (place.y >= planned.chroma_lines)
      return run(source.luma, planned.luma, {place.x, place.y - planned.chroma_lines});
    const auto number = word(place.y) * word(planned.across) + word(place.x);
    const word line = number / word(planned.chroma.tiles.width);
    run(source.chroma, planned.chroma, {int(number - line * word(planned.chroma.tiles.width)), int(line)});
  }
};

}  // namespace gpuimg::detail
