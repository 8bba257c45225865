// Runs an engine over every tile of a batch: as one kernel, or on the calling thread.
//
// An engine's `make_tile` is a list of phases. A phase is a function of the thread's index, and what one phase
// writes to shared memory the next may read. So the host runs the very same code, one thread after another.
//
// An engine with `early_blocks` also has `prepare`, which comes first and must not read or write an image: it may run
// while the kernel before is still writing one.
#pragma once

#include <gpuimg/engine/tile_grid.cuh>
#include <gpuimg/engine/tuning.cuh>

namespace gpuimg::detail {

template <class Engine>
concept replans = requires { Engine::replan; };

template <class Engine>
concept prepares = requires { Engine::early_blocks; };

/// How many of an engine's first blocks count as early, and so may have time to prefetch.
template <class Engine>
inline constexpr unsigned early_blocks = 0;
template <prepares Engine>
inline constexpr unsigned early_blocks<Engine> = Engine::early_blocks;

/// Whether nothing takes the chain's address. A copy for one image of a batch then costs only its pointers' registers.
template <class Engine>
concept inlines = Engine::inlines;

/// What an engine needs to make one image of a batch.
template <class Engine, class Source>
struct job {
  Source source;
  typename Engine::plan plan;

  GPUIMG_DETAIL_INLINE void turn_to(int index) {
    detail::turn_to<false>(source, index);
    if constexpr (sizes_vary<Source> && replans<Engine>) Engine::replan(plan, source);
  }
};

template <int Threads>
struct host_block {
  static constexpr bool is_early = false;

  template <class T>
  using per_thread = T[Threads];

  template <class Phase>
  GPUIMG_HOST_DEVICE static void phase(Phase work) {
    for (unsigned thread = 0; thread < Threads; ++thread) work(thread);
  }
  template <class Phase>
  GPUIMG_HOST_DEVICE static void warp_phase(Phase work) {
    phase(work);
  }
};

template <class Engine, class Source, class Destinations>
void run_on_host(job<Engine, Source> work, const Destinations& destinations, const tile_grid& grid) {
  typename Engine::storage shared{};
  const extent tile = work.plan.tile();
  const host_block<Engine::threads> block;
  int current = -1;
  for (unsigned line = 0; line < grid.lines; ++line) {
    for (unsigned column = 0; column < grid.across; ++column) {
      const tile_place at = grid.locate(destinations, tile, column, line);
      if (at.area.width == 0) continue;
      if (at.index != current) work.turn_to(at.index);
      current = at.index;
      if constexpr (prepares<Engine>) Engine::prepare(block, shared, work.source, at.area, work.plan);
      Engine::make_tile(block, shared, work.source, destinations[at.index], at.area, work.plan);
    }
  }
}

#ifdef __CUDACC__

/// From sm_90 on, kernels overlap. The last blocks of one let the first blocks of the next be placed, and those prepare
/// until all that it wrote can be seen.
struct device_block {
  bool is_early;
  bool is_last;

  __device__ __forceinline__ void wait_for_kernel_before() const {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    if (is_last) asm volatile("griddepcontrol.launch_dependents;");
#endif
  }

  /// What a thread keeps from one phase to the next.
  template <class T>
  struct per_thread {
    T value;
    __device__ __forceinline__ T& operator[](unsigned) { return value; }
  };

  /// Every thread of the block finishes `work` before any goes on.
  template <class Phase>
  __device__ __forceinline__ static void phase(Phase work) {
    work(threadIdx.x);
    __syncthreads();
  }
  /// The same for each warp by itself.
  template <class Phase>
  __device__ __forceinline__ static void warp_phase(Phase work) {
    work(threadIdx.x);
    __syncwarp();
  }
};

template <class Engine, class Source, class Destinations>
__global__ void __launch_bounds__(Engine::threads, tuning::blocks_for(Engine::registers, Engine::threads))
    engine_kernel(const __grid_constant__ job<Engine, Source> first, const __grid_constant__ Destinations destinations,
                  const __grid_constant__ tile_grid grid) {
  __shared__ typename Engine::storage shared;
  const auto lines = unsigned(grid.lines);
  const unsigned line = blockIdx.z * gridDim.y + blockIdx.y;
  if (line >= lines) return;
  const device_block block{.is_early = line * gridDim.x + 1 <= early_blocks<Engine>,
                           .is_last = prepares<Engine> && (lines - 1 - line) * gridDim.x < tuning::last_blocks};
  // A batch reads its images' places, boxes or matrices before it can prepare.
  constexpr bool waits_first = is_batch<Source> || batch_traits<Destinations>::varies;
  if constexpr (waits_first) block.wait_for_kernel_before();
  // The last line goes first: with the first it is the slowest, and it would finish alone.
  const tile_place at = grid.locate(destinations, first.plan.tile(), blockIdx.x, (line == 0 ? lines : line) - 1);
  if (batch_traits<Destinations>::varies && at.area.width == 0) return;
  const auto make_tile = [&](const job<Engine, Source>& work) {
    if constexpr (prepares<Engine>) Engine::prepare(block, shared, work.source, at.area, work.plan);
    if constexpr (!waits_first) block.wait_for_kernel_before();
    Engine::make_tile(block, shared, work.source, destinations[at.index], at.area, work.plan);
  };
  if constexpr (is_batch<Source> && !sizes_vary<Source> && inlines<Engine>) {
    job<Engine, Source> work = first;
    work.turn_to(at.index);
    make_tile(work);
  } else if constexpr (is_batch<Source>) {
    alignas(vector_bytes) __shared__ unsigned char own[sizeof first];
    device_block::phase([&](unsigned thread) {
      if (thread != 0) return;
      job<Engine, Source> work = first;
      work.turn_to(at.index);
      ::new (own) job<Engine, Source>(work);
    });
    make_tile(*reinterpret_cast<const job<Engine, Source>*>(own));
  } else {
    make_tile(first);
  }
}

template <class Engine, class Source, class Destinations>
status launch(const job<Engine, Source>& first, const Destinations& destinations, const tile_grid& grid,
              cudaStream_t stream) {
  const auto kernel = engine_kernel<Engine, Source, Destinations>;
  cudaFuncAttributes compiled{};
  if (const cudaError_t error = cudaFuncGetAttributes(&compiled, kernel); error != cudaSuccess)
    return from_cuda(error, "loading the kernel");

  // A kernel that waits for the one before it by itself can be launched early, which hides the gap between them.
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;

  constexpr unsigned max_grid_height = 65535;
  const auto lines = unsigned(grid.lines);
  const unsigned layers = divide_up(lines, max_grid_height);
  const cudaLaunchConfig_t config{.gridDim = {grid.across, divide_up(lines, layers), layers},
                                  .blockDim = Engine::threads,
                                  .dynamicSmemBytes = 0,
                                  .stream = stream,
                                  .attrs = &early,
                                  .numAttrs = compiled.ptxVersion >= 90 ? 1U : 0U};
  return from_cuda(cudaLaunchKernelEx(&config, kernel, first, destinations, grid), "launching the kernel");
}

#endif

}  // namespace gpuimg::detail
