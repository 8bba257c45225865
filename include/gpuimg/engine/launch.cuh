// Runs an engine over every tile of a batch: as one kernel, or on the calling thread.
//
// An engine's `make_tile` is a list of phases. A phase is a function of the thread's index, and what one phase
// writes to shared memory the next may read. So the host runs the very same code, one thread after another.
#pragma once

#include <gpuimg/core/status.cuh>
#include <gpuimg/engine/tuning.cuh>

namespace gpuimg::detail {

/// A batch gives its `count()` and each image by index. One image is a batch of one.
template <class Image>
struct single {
  Image image;

  GPUIMG_HOST_DEVICE static constexpr int count() { return 1; }
  GPUIMG_HOST_DEVICE const Image& operator[](int) const { return image; }
};

/// The tiles of a batch, as lines of tiles. Each image has the same number of lines.
template <class Engine>
struct tile_grid {
  typename Engine::plan plan;
  unsigned across;
  unsigned lines_an_image;
  unsigned lines;
};

template <class Engine, class Block, class Sources, class Destinations>
GPUIMG_DETAIL_INLINE void make_tile(Block block, typename Engine::storage& shared, const Sources& sources,
                                    const Destinations& destinations, const tile_grid<Engine>& grid, unsigned column,
                                    unsigned line) {
  const unsigned index = destinations.count() == 1 ? 0 : line / grid.lines_an_image;
  const unsigned row = line - index * grid.lines_an_image;
  const int width = grid.plan.tile.width;
  const int height = grid.plan.tile.height;
  const rect tile{int(column) * width, int(row) * height, width, height};
  Engine::make_tile(block, shared, sources[int(index)], destinations[int(index)], tile, grid.plan);
}

template <int Threads>
struct host_block {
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

template <class Engine, class Sources, class Destinations>
void run_on_host(const Sources& sources, const Destinations& destinations, const tile_grid<Engine>& grid) {
  typename Engine::storage shared{};
  for (unsigned line = 0; line < grid.lines; ++line) {
    for (unsigned column = 0; column < grid.across; ++column) {
      make_tile<Engine>(host_block<Engine::threads>{}, shared, sources, destinations, grid, column, line);
    }
  }
}

#ifdef __CUDACC__

struct device_block {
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

template <class Engine, class Sources, class Destinations>
__global__ void __launch_bounds__(Engine::threads, tuning::blocks_for(Engine::registers, Engine::threads))
    engine_kernel(const __grid_constant__ Sources sources, const __grid_constant__ Destinations destinations,
                  const __grid_constant__ tile_grid<Engine> grid) {
  __shared__ typename Engine::storage shared;
#if __CUDA_ARCH__ >= 900
  // The blocks may be placed while the kernel before is still running: see `launch`.
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  const unsigned line = blockIdx.z * gridDim.y + blockIdx.y;
  if (line >= grid.lines) return;
  // The last line goes first: with the first it is the slowest, and it would finish alone.
  make_tile<Engine>(device_block{}, shared, sources, destinations, grid, blockIdx.x, min(line - 1, grid.lines - 1));
}

template <class Engine, class Sources, class Destinations>
status launch(const Sources& sources, const Destinations& destinations, const tile_grid<Engine>& grid,
              cudaStream_t stream) {
  const auto kernel = engine_kernel<Engine, Sources, Destinations>;
  cudaFuncAttributes compiled{};
  if (const cudaError_t error = cudaFuncGetAttributes(&compiled, kernel); error != cudaSuccess)
    return from_cuda(error, "loading the kernel");

  // A kernel that waits for the one before it by itself can be launched early, which hides the gap between them.
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;

  constexpr unsigned max_grid_height = 65535;
  const unsigned layers = divide_up(grid.lines, max_grid_height);
  const cudaLaunchConfig_t config{.gridDim = {grid.across, divide_up(grid.lines, layers), layers},
                                  .blockDim = Engine::threads,
                                  .dynamicSmemBytes = 0,
                                  .stream = stream,
                                  .attrs = &early,
                                  .numAttrs = compiled.ptxVersion >= 90 ? 1U : 0U};
  return from_cuda(cudaLaunchKernelEx(&config, kernel, sources, destinations, grid), "launching the kernel");
}

#endif

}  // namespace gpuimg::detail
