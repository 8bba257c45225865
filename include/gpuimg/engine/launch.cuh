// Runs an engine over every tile of a batch: as one kernel, or on the calling thread.
//
// An engine's `make_tile` is a list of phases. A phase is a function of the thread's index, and what one phase
// writes to shared memory the next may read. So the host runs the very same code, one thread after another.
#pragma once

#include <gpuimg/engine/batch.cuh>
#include <gpuimg/engine/tuning.cuh>
#include <gpuimg/memory/view_list.cuh>

namespace gpuimg::detail {

template <class Engine>
concept replans = requires { Engine::replan; };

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

struct tile_place {
  int index;
  rect area;  ///< It is empty where a block has nothing to do.
};

/// The tiles of a batch, as lines of `across` tiles. Equal images have `lines_an_image` each. In a list, a line is the
/// tiles that start in one patch.
struct tile_grid {
  unsigned across;
  unsigned lines_an_image;
  std::uint64_t lines;

  template <class Destinations>
  tile_grid(const Destinations& destinations, extent tile) {
    if constexpr (batch_traits<Destinations>::varies) {
      across = unsigned(divide_up(patch::width, tile.width) * divide_up(patch::height, tile.height));
      lines_an_image = 0;
      lines = unsigned(destinations.patch_count);
    } else {
      across = unsigned(divide_up(destinations[0].size().width, tile.width));
      lines_an_image = unsigned(divide_up(destinations[0].size().height, tile.height));
      lines = std::uint64_t{lines_an_image} * unsigned(destinations.count());
    }
  }

  template <class Destinations>
  GPUIMG_DETAIL_INLINE tile_place locate(const Destinations& destinations, int width, int height, unsigned column,
                                         unsigned line) const {
    if constexpr (batch_traits<Destinations>::varies) {
      const auto [index, corner] = destinations.patches[line];
      const int in_a_row = divide_up(patch::width, width);
      const int x = round_up(corner.x, width) + int(column) % in_a_row * width;
      const int y = round_up(corner.y, height) + int(column) / in_a_row * height;
      const bool belongs =
          x < corner.x + patch::width && y < corner.y + patch::height && contains(destinations[index].size(), x, y);
      return {index, {x, y, belongs ? width : 0, height}};
    } else {
      const unsigned index = destinations.count() == 1 ? 0 : line / lines_an_image;
      return {int(index), {int(column) * width, int(line - index * lines_an_image) * height, width, height}};
    }
  }
};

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

template <class Engine, class Source, class Destinations>
void run_on_host(job<Engine, Source> work, const Destinations& destinations, const tile_grid& grid) {
  typename Engine::storage shared{};
  const extent tile = work.plan.tile;
  int current = -1;
  for (unsigned line = 0; line < grid.lines; ++line) {
    for (unsigned column = 0; column < grid.across; ++column) {
      const tile_place at = grid.locate(destinations, tile.width, tile.height, column, line);
      if (at.area.width == 0) continue;
      if (at.index != current) work.turn_to(at.index);
      current = at.index;
      Engine::make_tile(host_block<Engine::threads>{}, shared, work.source, destinations[at.index], at.area, work.plan);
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

template <class Engine, class Source, class Destinations>
__global__ void __launch_bounds__(Engine::threads, tuning::blocks_for(Engine::registers, Engine::threads))
    engine_kernel(const __grid_constant__ job<Engine, Source> first, const __grid_constant__ Destinations destinations,
                  const __grid_constant__ tile_grid grid) {
  __shared__ typename Engine::storage shared;
#if __CUDA_ARCH__ >= 900
  // The blocks may be placed while the kernel before is still running: see `launch`.
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  const auto lines = unsigned(grid.lines);
  const unsigned line = blockIdx.z * gridDim.y + blockIdx.y;
  if (line >= lines) return;
  // The last line goes first: with the first it is the slowest, and it would finish alone.
  const tile_place at =
      grid.locate(destinations, first.plan.tile.width, first.plan.tile.height, blockIdx.x, min(line - 1, lines - 1));
  if (batch_traits<Destinations>::varies && at.area.width == 0) return;
  const auto make_tile = [&](const job<Engine, Source>& work) {
    Engine::make_tile(device_block{}, shared, work.source, destinations[at.index], at.area, work.plan);
  };
  if constexpr (is_batch<Source>) {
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
