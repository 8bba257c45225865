// What an engine declares about itself.
//
// An engine makes one tile of an image, and hands it to a sink. It has
//   traits            the value below;
//   storage           its shared memory;
//   plan              what the host works out once, by `make_plan(source, images)`; `plan.tile()` is a tile's size;
//   make_tile(block, shared, source, destination, tile, plan), which is a list of phases.
// A phase is a function of the thread's index, and what one phase writes to shared memory the next may read. So the
// host can run the very same code, one thread after another.
#pragma once

#include <gpuimg/engine/tuning.cuh>
#include <gpuimg/step/tables.cuh>

namespace gpuimg::detail {

/// The multiples of `step` up to `most`.
struct tile_heights {
  int step;
  int most;
};

struct engine_traits {
  const char* name;
  int threads;
  /// How many a thread may use. 0 leaves it to the compiler, which saves registers by serializing loads.
  int registers = 0;
  /// `prepare(block, shared, source, tile, plan)` comes first. It must not read or write an image, because it may run
  /// while the kernel before is still writing one.
  bool prepares = false;
  /// How many of the first blocks are likely to start that early, and so have time to prefetch.
  int early_blocks = 0;
  /// `replan(plan, source)` redoes the plan for each image of a batch whose sizes vary.
  bool replans = false;
  /// Nothing takes the chain's address, and it is quickly turned to one image of a batch. So each thread does that to a
  /// copy in its registers.
  bool inlines = false;
  /// Its `storage` goes on past its end, to `plan.storage_bytes` of dynamic shared memory.
  bool sizes_storage = false;
  /// Its code is so long that a fused kernel calls it, since nvcc's time grows faster than a function does.
  bool is_long = false;
  /// If it has any, a fused kernel sets `plan.side`, a tile's height, to the one that suits its area.
  tile_heights heights{};
  /// How many of the last lines of tiles may read the image's last row.
  unsigned slow_lines = 1;
};

struct no_storage {};

template <class Engine>
GPUIMG_HOST_DEVICE int storage_bytes_of([[maybe_unused]] const typename Engine::plan& plan) {
  if constexpr (Engine::traits.sizes_storage) {
    return round_up(plan.storage_bytes, 32);
  } else {
    return round_up<int>(sizeof(typename Engine::storage), 32);
  }
}

/// The GPU that a chain will run on. Without one, a launch will say so.
template <class Source>
tuning::chip current_chip() {
  tuning::chip chip = tuning::usual_chip;
  if (int device = 0; !reads_from<Source, memory_space::host> && cudaGetDevice(&device) == cudaSuccess) {
    cudaDeviceGetAttribute(&chip.multiprocessors, cudaDevAttrMultiProcessorCount, device);
    cudaDeviceGetAttribute(&chip.shared_bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device);
    cudaDeviceGetAttribute(&chip.generation, cudaDevAttrComputeCapabilityMajor, device);
  }
  return chip;
}

/// What an engine needs to make one image of a batch.
template <class Engine, class Source>
struct job {
  Source source;
  typename Engine::plan plan;

  GPUIMG_DETAIL_INLINE void select(int index) {
    select_image(source, {index, false});
    if constexpr (sizes_vary<Source> && Engine::traits.replans) Engine::replan(plan, source);
  }
};

/// A plan that says only how large a tile is. A side that the compiler knows saves it many instructions.
template <int Width, int Height>
struct tile_plan {
  int side = 0;  ///< Stands for a `Width` or `Height` of 0.

  GPUIMG_HOST_DEVICE constexpr extent tile() const { return {Width > 0 ? Width : side, Height > 0 ? Height : side}; }
};

/// Where the host's own loops along rows, which are engines of one thread, replace the Run and Walk engines.
template <class Destination>
concept written_by_rows = !emulates_gpu && memory_view<Destination> && Destination::space == memory_space::host;

}  // namespace gpuimg::detail
