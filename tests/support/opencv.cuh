// Test pictures as OpenCV's matrices.
#pragma once

#include <opencv2/imgproc.hpp>

#include "picture.cuh"

inline cv::Mat mat_of(const raw_picture& image, int type) {
  return {image.size.height, image.size.width, type, const_cast<std::uint8_t*>(image.bytes.data())};
}

inline double distance(const raw_picture& ours, const cv::Mat& theirs) {
  return cv::norm(mat_of(ours, theirs.type()), theirs, cv::NORM_INF);
}
