// The list of a mask's non-zero points. It needs CUB, so gpuimg.cuh does not include it.
#pragma once

#include <gpuimg/ops/boundary.cuh>

#include <gpuimg/core/hide_macros.inc>

#ifdef __CUDACC__
#include <cub/block/block_scan.cuh>
#endif

#include <gpuimg/core/restore_macros.inc>

namespace gpuimg {

/// The caller's memory for a list of points, in the mask's own memory space.
struct point_list {
  point* points;
  std::size_t capacity;  ///< How many `points` has room for. It may be 0, to count only.
  std::size_t* count;    ///< Gets how many the mask has, even if that is more.
};

namespace detail {

/// A mask's rows are cut into pieces, each of which is read once and kept as one bit a pixel.
struct mask_pieces {
  using bits = std::uint16_t;
  static constexpr int length = 16;

  std::int64_t across;
  std::int64_t count;

  explicit mask_pieces(extent size) : across(divide_up(size.width, length)), count(across * size.height) {}

  GPUIMG_DETAIL_INLINE point corner(std::int64_t piece) const {
    return {int(piece % across) * length, int(piece / across)};
  }

  template <class Mask>
  GPUIMG_DETAIL_INLINE word read(const Mask& mask, std::int64_t piece) const {
    static_assert(!needs_index<Mask>,
                  "gpuimg: nonzero_points takes one mask, with no per_image values; index the batch");
    const point at = corner(piece);
    return set_bits<length>(mask, at.x, at.y);
  }

  /// Lists the pixels that are `set` in one piece, from `index` on, as far as the list has room.
  GPUIMG_DETAIL_INLINE void write(const point_list& list, std::size_t index, std::int64_t piece, word set) const {
    if (set == 0) return;
    const point at = corner(piece);
    for (; set != 0 && index < list.capacity; set &= set - 1) list.points[index++] = {at.x + lowest_bit(set), at.y};
  }
};

template <class Mask>
status check_points(const Mask& mask, const point_list& list) {
  if (status result = check_chain(mask, "mask", !is_empty(mask.size())); !result) return result;
  if (list.count == nullptr) return failure(status_code::null_pointer, "point list count is a null pointer");
  if (list.points == nullptr && list.capacity > 0) {
    return failure(status_code::null_pointer, "point list points is a null pointer, but its capacity is %zu",
                   list.capacity);
  }
  const std::size_t most = min_of(list.capacity, std::size_t(mask.size().width) * unsigned(mask.size().height));
  if (status result = check_not_read(mask, "mask", "point list count", list.count, sizeof *list.count); !result)
    return result;
  return check_not_read(mask, "mask", "point list points", list.points, most * sizeof(point));
}

#ifdef __CUDACC__
/// Each block takes a stretch of pieces. One kernel reads and counts them. In the next, a block adds up the counts of
/// the blocks before it, which tells it where its points go. CUB's device-wide scan would do, but it takes an older
/// CUDA error for its own, and clears it.
struct point_blocks {
  static constexpr int threads = 256;
  static constexpr int most = 1024;  ///< So that adding up their counts is cheap.
  using scan = cub::BlockScan<std::size_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;

  mask_pieces pieces;
  std::int64_t stretch;
  std::size_t* counts;
  mask_pieces::bits* set;

  point_blocks(extent size, void* scratch)
      : pieces(size),
        stretch(round_up<std::int64_t>(divide_up<std::int64_t>(pieces.count, most), threads)),
        counts(moved(static_cast<std::size_t*>(scratch), -reinterpret_cast<std::uintptr_t>(scratch) % sizeof *counts)),
        set(reinterpret_cast<mask_pieces::bits*>(counts + most)) {}

  /// With room to align the counts.
  static std::size_t scratch_bytes(extent size) {
    return (most + 1) * sizeof *counts + std::size_t(mask_pieces(size).count) * sizeof *set;
  }

  __device__ std::int64_t first() const { return blockIdx.x * stretch; }
  __device__ std::int64_t end() const { return min_of(first() + stretch, pieces.count); }

  /// The sum of `value` over the threads before this one. `total` grows by that over the whole block.
  __device__ static std::size_t sum_before(std::size_t value, std::size_t& total) {
    __shared__ scan::TempStorage storage;
    std::size_t before = 0;
    std::size_t all = 0;
    scan(storage).ExclusiveSum(value, before, all);
    __syncthreads();
    total += all;
    return before;
  }
};

template <class Mask>
__global__ void __launch_bounds__(point_blocks::threads)
    count_points(const __grid_constant__ Mask mask, point_blocks blocks) {
  std::size_t own = 0;
  for (std::int64_t piece = blocks.first() + threadIdx.x; piece < blocks.end(); piece += blocks.threads) {
    const word set = blocks.pieces.read(mask, piece);
    blocks.set[piece] = mask_pieces::bits(set);
    own += count_bits(set);
  }
  std::size_t total = 0;
  blocks.sum_before(own, total);
  if (threadIdx.x == 0) blocks.counts[blockIdx.x] = total;
}

template <class Blocks>  // A template, because a header cannot define a plain kernel.
__global__ void __launch_bounds__(Blocks::threads) write_points(point_list list, Blocks blocks) {
  std::size_t earlier = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += blocks.threads) earlier += blocks.counts[block];
  std::size_t listed = 0;
  blocks.sum_before(earlier, listed);
  for (std::int64_t first = blocks.first(); first < blocks.end(); first += blocks.threads) {
    const std::int64_t piece = first + threadIdx.x;
    const word set = piece < blocks.end() ? blocks.set[piece] : 0;
    const std::size_t start = listed;
    blocks.pieces.write(list, start + blocks.sum_before(count_bits(set), listed), piece, set);
  }
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) *list.count = listed;
}

template <class Mask>
cudaError_t list_points(const Mask& mask, point_list list, void* scratch, cudaStream_t stream) {
  static_assert(!reads_from<Mask, memory_space::host>, "gpuimg: a mask in host memory takes no scratch and no stream");
  const point_blocks blocks(mask.size(), scratch);
  cudaLaunchConfig_t config{};
  config.gridDim = unsigned(divide_up(blocks.pieces.count, blocks.stretch));
  config.blockDim = blocks.threads;
  config.stream = stream;
  if (const cudaError_t error = cudaLaunchKernelEx(&config, count_points<Mask>, mask, blocks); error != cudaSuccess)
    return error;
  return cudaLaunchKernelEx(&config, write_points<point_blocks>, list, blocks);
}
#endif

}  // namespace detail

/// Lists the pixels of a mask in host memory that are not zero, in row order.
template <class Mask>
status nonzero_points(const Mask& mask, point_list list) {
  const auto source = detail::as_source(mask);
  using source_type = std::remove_const_t<decltype(source)>;
  static_assert(!detail::reads_from<source_type, memory_space::device>,
                "gpuimg: a mask in device memory needs scratch memory");
  if (status result = detail::check_points(source, list); !result) return result;
  const detail::mask_pieces pieces(source.size());
  *list.count = 0;
  for (std::int64_t piece = 0; piece < pieces.count; ++piece) {
    const detail::word set = pieces.read(source, piece);
    pieces.write(list, *list.count, piece, set);
    *list.count += detail::count_bits(set);
  }
  return {};
}

#ifdef __CUDACC__

/// How many bytes of scratch memory `nonzero_points` needs for this mask: one for every eight pixels, and 8 KiB.
template <class Mask>
std::size_t nonzero_points_scratch(const Mask& mask) {
  // A bad size is refused by the call that this is for, which says why.
  return detail::check_size("mask", mask.size()) ? detail::point_blocks::scratch_bytes(mask.size()) : 0;
}

/// Lists the pixels of a mask or a chain that are not zero, in row order, on `stream`. It neither allocates nor
/// synchronizes. Refuses less scratch than `nonzero_points_scratch` asks for.
template <class Mask>
status nonzero_points(const Mask& mask, point_list list, void* scratch, std::size_t scratch_bytes,
                      cudaStream_t stream = nullptr) {
  const auto source = detail::as_source(mask);
  if (status result = detail::check_points(source, list); !result) return result;
  if (detail::is_empty(source.size()))
    return detail::from_cuda(cudaMemsetAsync(list.count, 0, sizeof *list.count, stream), "clearing the count");
  const std::size_t needed = nonzero_points_scratch(source);
  if (scratch == nullptr || scratch_bytes < needed) {
    return detail::failure(scratch == nullptr ? status_code::null_pointer : status_code::bad_size,
                           "scratch at %p has %zu bytes, but this mask needs %zu", scratch, scratch_bytes, needed);
  }
  if (status result = detail::check_not_read(source, "mask", "scratch", scratch, needed); !result) return result;
  return detail::from_cuda(detail::list_points(source, list, scratch, stream), "listing points");
}

#endif

}  // namespace gpuimg
