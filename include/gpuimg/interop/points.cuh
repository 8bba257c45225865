// The list of a mask's non-zero points. It needs Thrust and CUB, so gpuimg.cuh does not include it.
#pragma once

#include <gpuimg/ops/boundary.cuh>
#include <iterator>

#ifdef __CUDACC__
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // g++ takes an empty member of CUB's for an unset one.
#endif
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_scan.cuh>
#pragma GCC diagnostic pop
#endif

namespace gpuimg {

/// The caller's memory for a list of points, in the mask's own memory space.
struct point_list {
  point* points;
  std::size_t capacity;  ///< How many `points` has room for. It may be 0, to count only.
  std::size_t* count;    ///< Gets how many the mask has, even if that is more.
};

namespace detail {

/// A mask's rows are cut into pieces. A piece's tally has how many of its pixels are set and, in the low bits, which.
/// A running sum of tallies then tells each piece where its points go, so the mask is read once.
struct mask_pieces {
  static constexpr int length = 16;
  static constexpr std::uint64_t which = (1 << length) - 1;

  std::int64_t across;
  std::int64_t count;

  explicit mask_pieces(extent size) : across(divide_up(size.width, length)), count(across * size.height) {}

  GPUIMG_DETAIL_INLINE point corner(std::int64_t piece) const {
    return {int(piece % across) * length, int(piece / across)};
  }

  GPUIMG_DETAIL_INLINE std::uint64_t operator()(std::uint64_t before, std::uint64_t tally) const {
    return (before & ~which) + tally;
  }
};

template <class Mask>
struct tally_piece {
  static_assert(!is_batch<Mask>, "gpuimg: nonzero_points takes one mask; index the batch");

  Mask mask;
  mask_pieces pieces;

  GPUIMG_DETAIL_OUTLINE std::uint64_t operator()(std::int64_t piece) const {
    const point at = pieces.corner(piece);
    const word bits = set_bits<mask_pieces::length>(mask, at.x, at.y);
    return std::uint64_t(count_bits(bits)) << mask_pieces::length | bits;
  }
};

/// An output iterator that turns each piece's running sum into its points.
struct point_writer {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::uint64_t;
  using difference_type = std::int64_t;
  using pointer = void;
  using reference = point_writer;

  point_list list;
  mask_pieces pieces;
  std::int64_t piece = 0;

  GPUIMG_HOST_DEVICE point_writer operator+(std::int64_t step) const { return {list, pieces, piece + step}; }
  GPUIMG_HOST_DEVICE point_writer operator[](std::int64_t step) const { return *this + step; }
  GPUIMG_HOST_DEVICE point_writer operator*() const { return *this; }

  GPUIMG_DETAIL_INLINE const point_writer& operator=(std::uint64_t sum) const {
    const std::size_t end = sum >> mask_pieces::length;
    if (piece == pieces.count - 1) *list.count = end;
    auto bits = word(sum & mask_pieces::which);
    if (bits == 0) return *this;
    const point at = pieces.corner(piece);
    for (std::size_t index = end - count_bits(bits); bits != 0 && index < list.capacity; bits &= bits - 1)
      list.points[index++] = {at.x + count_bits(~bits & (bits - 1)), at.y};
    return *this;
  }
};

inline status check_list(const point_list& list) {
  if (list.count == nullptr) return failure(status_code::null_pointer, "point list count is a null pointer");
  if (list.points != nullptr || list.capacity == 0) return {};
  return failure(status_code::null_pointer, "point list points is a null pointer, but its capacity is %zu",
                 list.capacity);
}

#ifdef __CUDACC__
/// With no `scratch`, it only sets `scratch_bytes`.
template <class Mask>
cudaError_t scan_points(const Mask& mask, point_list list, void* scratch, std::size_t& scratch_bytes,
                        cudaStream_t stream) {
  static_assert(!reads_from<Mask, memory_space::host>(),
                "gpuimg: a mask in host memory takes no scratch and no stream");
  const mask_pieces pieces(mask.size());
  const auto tallies =
      thrust::make_transform_iterator(thrust::counting_iterator<std::int64_t>(0), tally_piece<Mask>{mask, pieces});
  return cub::DeviceScan::InclusiveScan(scratch, scratch_bytes, tallies, point_writer{list, pieces}, pieces,
                                        pieces.count, stream);
}
#endif

}  // namespace detail

/// Lists the pixels of a mask in host memory that are not zero, in row order.
template <class Mask>
status nonzero_points(const Mask& mask, point_list list) {
  const auto source = detail::as_source(mask);
  using source_type = std::remove_const_t<decltype(source)>;
  static_assert(!detail::reads_from<source_type, memory_space::device>(),
                "gpuimg: a mask in device memory needs scratch memory");
  if (status result = detail::check_chain(source, "mask", !detail::is_empty(source.size())); !result) return result;
  if (status result = detail::check_list(list); !result) return result;
  const detail::mask_pieces pieces(source.size());
  const detail::tally_piece<source_type> tally{source, pieces};
  *list.count = 0;
  std::uint64_t sum = 0;
  for (std::int64_t piece = 0; piece < pieces.count; ++piece)
    detail::point_writer{list, pieces, piece} = sum = pieces(sum, tally(piece));
  return {};
}

#ifdef __CUDACC__

/// How many bytes of scratch memory `nonzero_points` needs for this mask on the current device.
template <class Mask>
std::size_t nonzero_points_scratch(const Mask& mask) {
  std::size_t bytes = 0;
  // If this fails, so will the call that it is for, and that one says why.
  if (detail::check_size("mask", mask.size()))
    static_cast<void>(detail::scan_points(detail::as_source(mask), {}, nullptr, bytes, nullptr));
  return bytes;
}

/// Lists the pixels of a mask or a chain that are not zero, in row order, on `stream`. It neither allocates nor
/// synchronizes. Refuses less scratch than `nonzero_points_scratch` asks for.
template <class Mask>
status nonzero_points(const Mask& mask, point_list list, void* scratch, std::size_t scratch_bytes,
                      cudaStream_t stream = nullptr) {
  const auto source = detail::as_source(mask);
  if (status result = detail::check_chain(source, "mask", !detail::is_empty(source.size())); !result) return result;
  if (status result = detail::check_list(list); !result) return result;
  if (detail::is_empty(source.size()))
    return detail::from_cuda(cudaMemsetAsync(list.count, 0, sizeof *list.count, stream), "clearing the count");
  if (const std::size_t needed = nonzero_points_scratch(source); scratch == nullptr || scratch_bytes < needed) {
    return detail::failure(scratch == nullptr ? status_code::null_pointer : status_code::bad_size,
                           "scratch at %p has %zu bytes, but this mask needs %zu", scratch, scratch_bytes, needed);
  }
  return detail::from_cuda(detail::scan_points(source, list, scratch, scratch_bytes, stream), "listing points");
}

/// The same points in a vector of their own. It allocates, waits for `stream`, and throws `gpuimg::error` or what
/// Thrust does.
template <class Mask>
thrust::device_vector<point> nonzero_points(const Mask& mask, cudaStream_t stream = nullptr) {
  const std::size_t bytes = nonzero_points_scratch(mask);
  thrust::device_vector<unsigned char> scratch(bytes);
  thrust::device_vector<std::size_t> count(1);
  const auto list_into = [&](thrust::device_vector<point>& points) {
    // Thrust clears its vectors on the default stream, which `stream` need not wait for.
    detail::from_cuda(cudaStreamSynchronize(nullptr), "allocating points").check();
    nonzero_points(mask, {points.data().get(), points.size(), count.data().get()}, scratch.data().get(), bytes, stream)
        .check();
    detail::from_cuda(cudaStreamSynchronize(stream), "listing points").check();
  };
  thrust::device_vector<point> points;
  list_into(points);
  points.resize(count[0]);
  list_into(points);
  return points;
}

#endif

}  // namespace gpuimg
