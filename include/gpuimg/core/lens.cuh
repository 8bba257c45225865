// A calibrated camera, as OpenCV describes one.
#pragma once

#include <gpuimg/core/matrix.cuh>

namespace gpuimg {

enum class lens_model {
  pinhole,  ///< That of `cv::calibrateCamera`: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, τx and τy.
  fisheye,  ///< That of `cv::fisheye::calibrate`: k1, k2, k3 and k4.
};

/// The arguments of `cv::initUndistortRectifyMap`. Each matrix is written row by row.
struct lens {
  homography camera;             ///< {fx, 0, cx, 0, fy, cy, 0, 0, 1}. As in OpenCV, a skew is not used.
  double coefficients[14] = {};  ///< In the model's order. Those that are left out are 0.
  lens_model model = lens_model::pinhole;
  homography rotation{};                             ///< A rectifying one, as from `cv::stereoRectify`.
  homography new_camera{0, 0, 0, 0, 0, 0, 0, 0, 0};  ///< That of the result. All zeros means `camera`.
};

}  // namespace gpuimg
