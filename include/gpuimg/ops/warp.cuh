// Affine and perspective warps.
#pragma once

#include <gpuimg/detail/sample/perspective_map.cuh>
#include <gpuimg/ops/warped.cuh>

namespace gpuimg {
namespace detail {

template <class Matrix>
using map_for = coordinate_map<std::conditional_t<std::is_same_v<Matrix, affine>, affine_map, perspective_map>>;

/// A map that remembers the matrix that it inverts, to say what is wrong with it.
template <class Matrix, class Map = map_for<Matrix>>
struct inverse_map : Map {
  Matrix forward;

  inverse_map(extent size, const Matrix& matrix) : Map(size, matrix.inverse(), {}), forward(matrix) {}

  GPUIMG_HOST_DEVICE void set_source(extent, extent repeats) {
    if constexpr (std::is_same_v<Matrix, affine>) {
      static_cast<Map&>(*this) = Map(this->size(), forward.inverse(), repeats);
    } else {
      this->periods = repeats;
    }
  }

  status check() const {
    if (status result = check_size("warp", this->size()); !result) return result;
    for (int i = 0; i < int(sizeof forward.rows / sizeof(double)); ++i) {
      if (is_finite(forward.rows[i / 3][i % 3])) continue;
      return failure(status_code::bad_value, "warp matrix holds %g in row %d, column %d; it must be finite",
                     forward.rows[i / 3][i % 3], i / 3, i % 3);
    }
    if (is_nan(forward.inverse().rows[0][0]))
      return failure(status_code::bad_value, "warp matrix is singular: it flattens the image to a line or a point");
    if constexpr (std::is_same_v<Matrix, affine>) {
      if (!this->in_reach) {
        return failure(status_code::bad_value, "warp matrix shrinks more than %.0f pixels into the destination",
                       max_reach / 2);
      }
    }
    return {};
  }
};

}  // namespace detail

namespace views {

/// The image moved by an `affine` or a `homography`, from source to destination, on a canvas of `size`. Refuses a
/// matrix that is singular or not finite.
template <detail::one_of<affine, homography> Matrix, class Filter = detail::linear_filter,
          class Border = detail::zero_border>
auto warp(extent size, const Matrix& matrix, Filter filter = {}, Border outside = {}) {
  return detail::warp_step(detail::inverse_map<Matrix>(size, matrix), filter, outside);
}

}  // namespace views

/// Moves `source` by `matrix` into a destination of any size.
template <class Source, class Destination, detail::one_of<affine, homography> Matrix,
          class Filter = detail::linear_filter, class Border = detail::left_out<detail::zero_border>,
          detail::stream_like Stream = cudaStream_t>
status warp(const Source& source, Destination&& destination, const Matrix& matrix, Filter&& filter = {},
            Border&& outside = {}, Stream&& stream = nullptr) {
  const extent size = detail::size_to_fill(destination);
  const auto step = [&](auto... options) { return views::warp(size, matrix, options...); };
  return detail::write_warped(source, destination, step, detail::covered_by(source.size(), matrix, size), filter,
                              outside, stream);
}

}  // namespace gpuimg
