// Runs an engine over every tile of a batch, on the calling thread.
#pragma once

#include <gpuimg/detail/block/blocks.cuh>
#include <gpuimg/detail/block/engine.cuh>
#include <gpuimg/detail/block/tile_grid.cuh>
#include <gpuimg/detail/step/block_image.cuh>
#include <gpuimg/memory/image.cuh>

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
    // A user's function may itself call the library.
    const unsigned before = std::exchange(emulated_threads, unsigned(block_threads_of<Engine>(work.plan)));
    if constexpr (Engine::traits.prepares) Engine::prepare(block, shared, work.source, tile, work.plan);
    Engine::make_tile(block, shared, work.source, destination, tile, work.plan);
    emulated_threads = before;
  }
}

template <class Engine, class Source, class Destinations, class Storage>
void make_tiles_on_host(job<Engine, Source>& work, const Destinations& destinations, const tile_grid& grid,
                        Storage storage_for_tile) {
  const extent tile = work.plan.tile();
  fill_tables(work.source, 0, 1);
  int current = -1;
  for (unsigned group = 0; group < grid.groups; ++group) {
    if constexpr (emulates_gpu) emulated_group = group;
    for (unsigned number = 0; number < grid.tiles; ++number) {
      const tile_place at = grid.locate(destinations, tile, number, group);
      if (at.area.width == 0 || grid.gate.stops(at.index)) continue;
      if (at.index != current) work.select(at.index);
      current = at.index;
      make_tile_on_host(work, *storage_for_tile(), destinations[at.index], at.area);
    }
  }
  if constexpr (emulates_gpu) emulated_group = 0;
}

template <class Engine, class Source, class Destinations>
void run_on_host(job<Engine, Source> work, const Destinations& destinations, const tile_grid& grid) {
  using storage = typename Engine::storage;
  if constexpr (emulates_gpu && Engine::traits.sizes_storage) {
    // Just the bytes that a launch gets, so that ASan finds a plan that asks for too few.
    const int bytes = storage_bytes_of<Engine>(work.plan);
    owner<unsigned char, host_allocator> memory({bytes, 1});
    emulated_shared_memory = memory.data();
    // What an engine reads there before writing it must not matter, so it is NaN.
    make_tiles_on_host(work, destinations, grid,
                       [&] { return static_cast<storage*>(std::memset(memory.data(), 0xff, std::size_t(bytes))); });
  } else {
    storage shared{};
    make_tiles_on_host(work, destinations, grid, [&] { return &shared; });
  }
}

}  // namespace gpuimg::detail
