// Runs one pass of a whole-image algorithm as an engine, which gives it batches, both backends and overlapping kernels.
//
// A pass has `name`, `threads`, `registers`, `storage`, `tile()`, and
//   operator()(block, shared, source, image, tile), a list of phases. It holds what it writes.
// If it has `storage_bytes`, it gets only so much of its storage.
#pragma once

#include <gpuimg/detail/block/blocks.cuh>
#include <gpuimg/detail/block/engine_choice.cuh>
#include <gpuimg/detail/block/prefetch.cuh>

namespace gpuimg::detail {

/// What a pass has unless it says otherwise.
struct pass_defaults {
  static constexpr int threads = 256;
  static constexpr int registers = 0;
  struct storage {};
};

/// The source of a pass that reads only what earlier passes wrote.
struct no_source {
  static constexpr step_traits traits{};
};

/// Stands for the destination of a pass: an area to cover with tiles.
template <memory_space Space>
struct pass_area {
  static constexpr memory_space space = Space;

  extent area;
  int image;

  GPUIMG_HOST_DEVICE extent size() const { return area; }
};

template <memory_space Space>
struct pass_areas {
  extent area;
  int images;

  GPUIMG_HOST_DEVICE int count() const { return images; }
  GPUIMG_HOST_DEVICE pass_area<Space> operator[](int index) const { return {area, index}; }
};

template <memory_space Space>
struct batch_traits<pass_areas<Space>> {
  static constexpr bool varies = false;
};

template <class Pass>
concept sizes_its_storage = requires(Pass pass) { pass.storage_bytes; };

template <class Pass>
struct pass_engine {
  static constexpr engine_traits traits{.name = Pass::name,
                                        .threads = Pass::threads,
                                        .registers = Pass::registers,
                                        .prepares = true,
                                        .early_blocks = tuning::early_pass_blocks,
                                        .sizes_storage = sizes_its_storage<Pass>};
  using storage = typename Pass::storage;
  using plan = Pass;

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage&, const Source& source, rect tile, const Pass&) {
    if (!block.is_early) return;
    block.warp_phase([&](unsigned thread) { prefetch_chain<Pass::threads, 4, 128>(source, tile, thread); });
  }

  template <class Block, class Source, memory_space Space>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source, pass_area<Space> where,
                                             rect tile, const Pass& pass) {
    pass(block, shared, source, where.image, tile);
  }
};

/// Makes a pass the outermost engine of a fused kernel.
template <class Pass>
struct pass_chooser {
  template <class Destination, class Source>
  static engine_choice<pass_engine<Pass>> choose(const Source&, int);
};

/// `count` values for each image of a batch, one image after the other.
template <class T>
struct image_arrays {
  T* all;
  std::size_t count;

  GPUIMG_HOST_DEVICE T* operator[](int image) const { return all + count * unsigned(image); }
};

/// Sets words to zero.
struct clear_pass : pass_defaults {
  static constexpr const char* name = "clear";
  static constexpr int rows = 4;

  word* words;
  std::size_t count;

  extent area() const { return {threads, int(divide_up<std::size_t>(count, threads))}; }
  GPUIMG_HOST_DEVICE static extent tile() { return {threads, rows}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      for (int y = tile.y; y < tile.y + rows; ++y) {
        if (const std::size_t index = std::size_t(y) * threads + thread; index < count) words[index] = 0;
      }
    });
  }
};

}  // namespace gpuimg::detail
