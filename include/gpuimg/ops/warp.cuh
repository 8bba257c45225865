// Affine and perspective warps.
#pragma once

#include <gpuimg/detail/sample/perspective_map.cuh>
#include <gpuimg/detail/step/steered.cuh>
#include <gpuimg/ops/warped.cuh>

namespace gpuimg {
namespace detail {

template <class Matrix>
using map_for = coordinate_map<std::conditional_t<std::is_same_v<Matrix, affine>, affine_map, perspective_map>>;

/// Returns false if `back` is senseless.
template <class Matrix>
GPUIMG_HOST_DEVICE bool set_map(map_for<Matrix>& map, extent size, const Matrix& back, extent periods) {
  if (!all_finite(back)) return false;
  map = map_for<Matrix>(size, back, periods);
  if constexpr (std::is_same_v<Matrix, affine>) {
    return map.in_reach;
  } else {
    return true;
  }
}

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

/// The way back from a result of one size to a source of another.
template <class Value>
struct undoing {
  GPUIMG_HOST_DEVICE static Value of(const Value& forward, extent, extent) { return forward.inverse(); }
};

/// The map of one image of a batch. It leaves the image in place if its value is senseless.
template <class Matrix, class Value, bool KeepsSize>
struct own_map : map_for<Matrix> {
  static constexpr step_traits traits{.steers = true, .makes_runs = true, .is_smooth = true, .sets_size = !KeepsSize};

  Value wanted;
  extent from{-1, -1};
  extent repeats{};

  GPUIMG_HOST_DEVICE void set_source(extent size, extent own_periods) {
    if (size.width == from.width && size.height == from.height) return;
    from = size;
    repeats = own_periods;
    place();
  }

  GPUIMG_HOST_DEVICE void place() {
    const extent to = KeepsSize ? from : this->size();
    if (!set_map(static_cast<map_for<Matrix>&>(*this), to, undoing<Value>::of(wanted, from, to), repeats))
      set_map(static_cast<map_for<Matrix>&>(*this), to, Matrix{}, repeats);
  }

  status check() const { return check_size("warp", this->size()); }
};

template <class Matrix, class Value, bool KeepsSize>
GPUIMG_DETAIL_INLINE void take_value(own_map<Matrix, Value, KeepsSize>& map, const Value& value) {
  map.wanted = value;
  map.place();
}

template <class Matrix, bool KeepsSize, class Value, class Filter, class Border>
auto warp_each(extent size, per_image<Value> values, Value neutral, Filter filter, Border outside) {
  return warp_step(steer(own_map<Matrix, Value, KeepsSize>{{size, {}, {}}, neutral}, values), filter, outside);
}

}  // namespace detail

namespace views {

/// The image moved by an `affine` or a `homography`, from source to destination, on a canvas of `size`. Refuses a
/// matrix that is singular or not finite.
template <detail::among<affine, homography> Matrix, class Filter = detail::linear_filter,
          class Border = detail::zero_border>
auto warp(extent size, const Matrix& matrix, Filter filter = {}, Border outside = {}) {
  return detail::warp_step(detail::inverse_map<Matrix>(size, matrix), filter, outside);
}

/// The same with a matrix for each image. One that would be refused counts as the identity.
template <detail::among<affine, homography> Matrix, class Filter = detail::linear_filter,
          class Border = detail::zero_border>
auto warp(extent size, per_image<Matrix> matrices, Filter filter = {}, Border outside = {}) {
  return detail::warp_each<Matrix, false>(size, matrices, Matrix{}, filter, outside);
}

/// The same, on a canvas of each image's own size.
template <detail::among<affine, homography> Matrix, class Filter = detail::linear_filter,
          class Border = detail::zero_border>
auto warp(per_image<Matrix> matrices, Filter filter = {}, Border outside = {}) {
  return detail::warp_each<Matrix, true>({}, matrices, Matrix{}, filter, outside);
}

}  // namespace views

/// Moves `source` by `matrix` into a destination of any size.
template <class Source, class Destination, detail::among<affine, homography> Matrix,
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
