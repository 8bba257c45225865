// Views of OpenCV's matrices.
#pragma once

#include <gpuimg/interop/strided_array.cuh>
#include <opencv2/core/cuda.hpp>

namespace gpuimg {
namespace detail {

template <class View, class Matrix>
View view_of_matrix(const Matrix& matrix) {
  using enum number_kind;
  const int depth = matrix.depth();
  [[maybe_unused]] const number_kind kind = depth == CV_8U || depth == CV_16U                       ? unsigned_integer
                                            : depth == CV_8S || depth == CV_16S || depth == CV_32S  ? signed_integer
                                            : depth == CV_16F || depth == CV_32F || depth == CV_64F ? floating
                                                                                                    : other;
  if (matrix.empty()) return {};
  const auto bytes = std::int64_t(matrix.elemSize1());
  const auto step = std::int64_t(std::size_t(matrix.step));
  const View view = view_of_array<View>({matrix.data,
                                         {kind, int(8 * bytes)},
                                         3,
                                         {matrix.rows, matrix.cols, matrix.channels()},
                                         {step / bytes, matrix.channels(), 1}});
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
