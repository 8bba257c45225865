// Runs an engine over every tile of a batch, as one kernel.
#pragma once

#include <gpuimg/detail/block/blocks.cuh>
#include <gpuimg/detail/block/engine.cuh>
#include <gpuimg/detail/block/tile_grid.cuh>
#include <gpuimg/detail/dispatch/kernel_calls.cuh>
#include <gpuimg/detail/step/block_image.cuh>
#include <gpuimg/detail/step/user_function.cuh>

namespace gpuimg::detail {

#ifdef __CUDACC__

/// From sm_90 on, kernels overlap by programmatic dependent launch. The last blocks of one kernel let the next kernel
/// start. Its first blocks run their `prepare`, and then wait until all that the earlier one wrote can be seen.
__device__ __forceinline__ void wait_for_kernel_before([[maybe_unused]] bool is_last) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (is_last) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class Engine>
__device__ __forceinline__ typename Engine::storage& storage_of_block() {
  if constexpr (Engine::traits.sizes_storage) {
    return *reinterpret_cast<typename Engine::storage*>(dynamic_shared_memory());
  } else {
    __shared__ typename Engine::storage shared;
    return shared;
  }
}

template <class Engine, class Source, class Destinations>
__global__ void __launch_bounds__(Engine::traits.threads,
                                  tuning::blocks_for(Engine::traits.registers, Engine::traits.threads))
    engine_kernel(const __grid_constant__ job<Engine, Source> first, const __grid_constant__ Destinations destinations,
                  const __grid_constant__ tile_grid grid) {
  constexpr engine_traits traits = Engine::traits;
  static_assert(!batch_traits<Destinations>::varies || traits.threads % 32 == 0, "whole warps search a list");
  if constexpr (facts_of<Source>.calls_user) static_cast<void>(&name_user_functions<Source>);
  typename Engine::storage& shared = storage_of_block<Engine>();
  const unsigned group = instance_of<Destinations, single> ? 0 : group_of_block();
  if (!instance_of<Destinations, single> && group >= grid.groups) return;
  const unsigned before = group * gridDim.x + blockIdx.x;
  const whole_block<Engine::traits.threads> block{{}, traits.early_blocks > 0 && before < grid.early_blocks};
  const bool is_last = traits.prepares && grid.groups * gridDim.x - before <= grid.last_blocks;
  if constexpr (table_bytes<Source> > 0)
    block.phase([&](unsigned thread) { fill_tables(first.source, int(thread), int(blockDim.x)); });
  // Lists, boxes, matrices and per-image values lie in memory, and are read before a block can prepare.
  constexpr bool waits_first = sizes_vary<Source> || facts_of<Source>.has_values || batch_traits<Destinations>::varies;
  if constexpr (waits_first) {
    wait_for_kernel_before(is_last);
  } else if constexpr (has_wide_core<Source>) {
    if (core_of(first.source).resampler.horizontal.table) wait_for_kernel_before(false);  // That one may be filling it.
  }
  // The first and last lines of tiles are the slowest, because they gather at the ends of memory. So the last ones
  // start first, and the GPU does not idle while they finish.
  const unsigned slow = traits.slow_lines == 1 ? grid.across : min_of(traits.slow_lines * grid.across, gridDim.x);
  const tile_place at =
      grid.locate(destinations, first.plan.tile(), blockIdx.x - slow + (blockIdx.x < slow ? gridDim.x : 0), group);
  if (batch_traits<Destinations>::varies && at.area.width == 0) return;
  if (!instance_of<Destinations, single> && grid.gate.taken != nullptr) {
    wait_for_kernel_before(is_last);
    if (grid.gate.stops(at.index)) return;
  }
  const auto make_tile = [&](const job<Engine, Source>& work) {
    if constexpr (Engine::traits.prepares) Engine::prepare(block, shared, work.source, at.area, work.plan);
    if constexpr (!waits_first) wait_for_kernel_before(is_last);
    Engine::make_tile(block, shared, work.source, destinations[at.index], at.area, work.plan);
  };
  if constexpr (needs_index<Source> && traits.inlines) {
    job<Engine, Source> work = first;
    work.select(at.index);
    make_tile(work);
  } else if constexpr (needs_index<Source>) {
    alignas(vector_bytes) __shared__ unsigned char own[sizeof first];
    block.phase([&](unsigned thread) {
      if (thread != 0) return;
      job<Engine, Source> work = first;
      work.select(at.index);
      ::new (own) job<Engine, Source>(work);
    });
    make_tile(*reinterpret_cast<const job<Engine, Source>*>(own));
  } else {
    make_tile(first);
  }
}

#else

template <class Engine, class Source, class Destinations>
void engine_kernel(job<Engine, Source> first, Destinations destinations, tile_grid grid);

#endif

#ifdef GPUIMG_DETAIL_LAUNCHES

template <class Engine, class Source, class Destinations>
status launch(const job<Engine, Source>& first, const Destinations& destinations, tile_grid grid, cudaStream_t stream) {
  const auto kernel = engine_kernel<Engine, Source, Destinations>;
  thread_local compiled_kernel compiled;
  if (const cudaError_t error = compiled.update(reinterpret_cast<const void*>(kernel)); error != cudaSuccess)
    return from_cuda(error, "loading the kernel");

  const int dynamic_bytes = Engine::traits.sizes_storage ? storage_bytes_of<Engine>(first.plan) : 0;
  if (compiled.static_shared_bytes + dynamic_bytes > tuning::shared_bytes) {
    if (const cudaError_t error = compiled.allow_all_shared_memory(); error != cudaSuccess)
      return from_cuda(error, "giving the kernel shared memory");
  }

  // A kernel that waits for the one before it by itself can be launched early, which hides the gap between them.
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;

  const int multiprocessors = current_gpu().multiprocessors;
  grid.early_blocks = unsigned(Engine::traits.early_blocks * multiprocessors);
  grid.last_blocks = unsigned(tuning::last_blocks * multiprocessors);

  constexpr unsigned max_grid_height = 65535;
  const unsigned layers = divide_up(grid.groups, max_grid_height);
  const cudaLaunchConfig_t config{.gridDim = {unsigned(grid.tiles), divide_up(grid.groups, layers), layers},
                                  .blockDim = unsigned(block_threads_of<Engine>(first.plan)),
                                  .dynamicSmemBytes = std::size_t(dynamic_bytes),
                                  .stream = stream,
                                  .attrs = &early,
                                  .numAttrs = compiled.waits_by_itself ? 1U : 0U};
  return launch_kernel(config, kernel, first, destinations, grid);
}

#endif

}  // namespace gpuimg::detail
