// Views of OpenCV's matrices.
#pragma once

#include <gpuimg/interop/strided_array.cuh>

#include <gpuimg/core/hide_macros.inc>

#include <opencv2/core/cuda.hpp>

#include <gpuimg/core/restore_macros.inc>

namespace gpuimg {
namespace detail {

inline number_kind kind_of_depth(int depth) {
  using enum number_kind;
  if (depth == CV_8U || depth == CV_16U) return unsigned_integer;
  if (depth == CV_8S || depth == CV_16S || depth == CV_32S) return signed_integer;
  if (depth == CV_16F || depth == CV_32F || depth == CV_64F) return floating;
#ifdef CV_64U  // OpenCV 5 added these.
  if (depth == CV_32U || depth == CV_64U) return unsigned_integer;
  if (depth == CV_64S) return signed_integer;
  if (depth == CV_16BF) return brain_float;
  if (depth == CV_Bool) return boolean;
#endif
  return other;
}

template <class View, class Matrix>
View view_of_matrix(const Matrix& matrix) {
  if (matrix.empty()) return {};
  const auto bytes = std::int64_t(matrix.elemSize1());
  // OpenCV 5 makes a vector a matrix of one dimension, whose step is that of a pixel.
  const auto step =
      std::int64_t(max_of(std::size_t(matrix.step), matrix.rows == 1 ? matrix.elemSize() * unsigned(matrix.cols) : 0));
  strided_array array{matrix.data,
                      {kind_of_depth(matrix.depth()), int(8 * bytes)},
                      2,
                      {matrix.rows, matrix.cols},
                      {step / bytes, matrix.channels()}};
  array.add_channels(matrix.channels());
  const View view = view_of_array<View>(array);
  // A step that splits a number must reach the checks as it is.
  return view.data() == nullptr ? view : View(view.data(), view.size(), std::size_t(step));
}

}  // namespace detail

/// The pixels of a matrix, or of a region of one, in place. If its type is not that of `P`, or it has more than two
/// dimensions, the view is invalid, and any call that is given it says why. OpenCV's colours are `bgr8`.
template <class P>
host_view<P> view_of(const cv::Mat& matrix) {
  if (matrix.dims > 2) return detail::refused<host_view<P>>({detail::view_fault::cause::dimensions, {matrix.dims, 2}});
  return detail::view_of_matrix<host_view<P>>(matrix);
}

/// The same for device memory.
template <class P>
image_view<P> view_of(const cv::cuda::GpuMat& matrix) {
  return detail::view_of_matrix<image_view<P>>(matrix);
}

}  // namespace gpuimg
