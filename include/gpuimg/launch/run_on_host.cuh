// Runs an engine over every tile of a batch, on the calling thread.
#pragma once

#include <gpuimg/engine/blocks.cuh>
#include <gpuimg/engine/traits.cuh>
#include <gpuimg/launch/tile_grid.cuh>

namespace gpuimg::detail {

/// It copies the chain and the destination, since the compiler must assume that a store of bytes changes the caller's.
template <class Engine, class Source, class Destination>
void loop_over_tile(const job<Engine, Source> work, typename Engine::storage& lines, const Destination destination,
                    rect tile) {
  Engine::make_tile(whole_block<1>(), lines, work.source, destination, tile, work.plan);
}

// SSE2 cannot take three-byte pixels apart, so the loops are compiled for AVX2 too. MSVC cannot build one function for
// another instruction set, and MinGW misaligns the stack for AVX2.
#if defined(__x86_64__) && !defined(_WIN32)
template <class... Argument>
[[gnu::flatten, gnu::target("avx2")]] void loop_with_avx2(Argument&&... arguments) {
  loop_over_tile(arguments...);
}
#endif

template <class Engine, class Source, class Destination>
void make_tile_on_host(const job<Engine, Source>& work, typename Engine::storage& shared,
                       const Destination& destination, rect tile) {
  if constexpr (Engine::traits.threads == 1) {
#if defined(__x86_64__) && !defined(_WIN32)
    if (__builtin_cpu_supports("avx2")) return loop_with_avx2(work, shared, destination, tile);
#endif
    loop_over_tile(work, shared, destination, tile);
  } else {
    const whole_block<Engine::traits.threads> block{};
    if constexpr (Engine::traits.prepares) Engine::prepare(block, shared, work.source, tile, work.plan);
    Engine::make_tile(block, shared, work.source, destination, tile, work.plan);
  }
}

template <class Engine, class Source, class Destinations>
void run_on_host(job<Engine, Source> work, const Destinations& destinations, const tile_grid& grid) {
  typename Engine::storage shared{};
  const extent tile = work.plan.tile();
  fill_tables(work.source, 0, 1);
  int current = -1;
  for (unsigned line = 0; line < grid.lines; ++line) {
    for (unsigned column = 0; column < grid.across; ++column) {
      const tile_place at = grid.locate(destinations, tile, column, line);
      if (at.area.width == 0) continue;
      if (at.index != current) work.select(at.index);
      current = at.index;
      // What an engine reads there before writing it must not matter, so it is NaN.
      if constexpr (emulates_gpu && Engine::traits.sizes_storage)
        std::memset(dynamic_shared_memory(), 0xff, std::size_t(work.plan.storage_bytes));
      make_tile_on_host(work, shared, destinations[at.index], at.area);
    }
  }
}

}  // namespace gpuimg::detail
