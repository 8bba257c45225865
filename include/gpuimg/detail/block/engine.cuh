// What an engine is.
//
// An engine holds the threads and the memory traffic for one kind of step. It makes one tile of an image, and hands
// that to a sink. Its body is a list of phases: functions of the thread's index, with a barrier after each. So the host
// can run the very same code, one thread after another.
#pragma once

#include <gpuimg/detail/block/blocks.cuh>
#include <gpuimg/detail/policy/current_chip.cuh>
#include <gpuimg/detail/step/tables.cuh>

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
  /// How many blocks on each multiprocessor are likely to start that early, and so have time to prefetch.
  int early_blocks = 0;
  /// `replan(plan, source)` redoes the plan for each image of a batch whose sizes vary.
  bool replans = false;
  /// Each thread keeps its own copy of a batch's chain in registers, and points that copy at the block's image. It
  /// suits a chain whose address is never taken. Otherwise one thread prepares a copy in shared memory.
  bool inlines = false;
  /// The `storage` lies in dynamic shared memory, and `plan.storage_bytes` gives its size.
  bool sizes_storage = false;
  /// A fused kernel calls this engine and does not inline it, since nvcc's time grows faster than a function's length.
  bool is_long = false;
  /// The tile heights that a fused kernel may choose from, for `plan.side`. By default the height is fixed.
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

template <class Engine>
int block_threads_of([[maybe_unused]] const typename Engine::plan& plan) {
  if constexpr (requires { plan.block_threads; }) {
    return plan.block_threads;
  } else {
    return Engine::traits.threads;
  }
}

/// `storage` is the engine's shared memory. `plan` is what the host works out once for a launch, as a rule by
/// `make_plan(source, images)`.
template <class Engine, class Source, class Destination>
concept tile_engine = requires(typename Engine::storage& shared, const Source& source, const Destination& destination,
                               const typename Engine::plan& plan) {
  { Engine::traits } -> std::same_as<const engine_traits&>;
  { plan.tile() } -> std::same_as<extent>;
  Engine::make_tile(whole_block<Engine::traits.threads>{}, shared, source, destination, rect{}, plan);
};

/// The chip that a chain will run on.
template <class Source>
chip current_chip() {
  return chip_for<reads_from<Source, memory_space::host>>();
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

/// Where the host's own loops along rows, which are engines of one thread, replace the map and resample engines.
template <class Destination>
concept written_by_rows = !emulates_gpu && memory_view<Destination> && Destination::space == memory_space::host;

}  // namespace gpuimg::detail
