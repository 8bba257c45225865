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

#include <gpuimg/core/geometry.cuh>

namespace gpuimg::detail {

struct engine_traits {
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
  /// Nothing takes the chain's address, so a copy of it for one image of a batch can stay in registers.
  bool inlines = false;
};

// The simplest plans say only how large a tile is. A side that the compiler knows saves it many instructions.

template <int Width, int Height>
struct fixed_tile {
  GPUIMG_HOST_DEVICE static constexpr extent tile() { return {Width, Height}; }
};

template <int Width>
struct fixed_width {
  int height;
  GPUIMG_HOST_DEVICE extent tile() const { return {Width, height}; }
};

template <int Height>
struct fixed_height {
  int width;
  GPUIMG_HOST_DEVICE extent tile() const { return {width, Height}; }
};

}  // namespace gpuimg::detail
