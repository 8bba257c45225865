// Holds the host backend to the OpenCV that is installed. The other tests hold the GPU to the host.
#include <opencv2/imgproc.hpp>

#include "support/resize_reference.cuh"

namespace {

template <class P, class Filter>
void require_like_opencv(int type, Filter filter, int interpolation, double tolerance) {
  const only_placings only({{0, 0, 0}});
  for (const size_pair& sizes : size_pairs(60)) {
    // Growing, OpenCV's INTER_AREA is not a mean on an axis that shrinks.
    const bool mixed = (sizes.from.width < sizes.to.width) != (sizes.from.height < sizes.to.height);
    if (interpolation == cv::INTER_AREA && mixed) continue;
    CAPTURE(type, interpolation, sizes.from.width, sizes.from.height, sizes.to.width, sizes.to.height);
    auto source = noise<P>(sizes.from);
    auto ours = resized(source, sizes.to, filter);
    cv::Mat theirs;
    cv::resize(cv::Mat(sizes.from.height, sizes.from.width, type, source.bytes.data()), theirs,
               {sizes.to.width, sizes.to.height}, 0, 0, interpolation);
    REQUIRE(cv::norm(cv::Mat(theirs.size(), type, ours.bytes.data()), theirs, cv::NORM_INF) <= tolerance);
  }
}

template <class P>
void require_all_filters(int type, double linear, double others) {
  require_like_opencv<P>(type, gi::filter::opencv_nearest, cv::INTER_NEAREST, 0);
  require_like_opencv<P>(type, gi::filter::linear, cv::INTER_LINEAR, linear);
  require_like_opencv<P>(type, gi::filter::area, cv::INTER_AREA, others);
  require_like_opencv<P>(type, gi::filter::cubic, cv::INTER_CUBIC, others);
  require_like_opencv<P>(type, gi::filter::lanczos4, cv::INTER_LANCZOS4, others);
}

}  // namespace

TEST_CASE("At 8 bits nearest and linear equal cv::resize, and the other filters are within 1") {
  require_all_filters<std::uint8_t>(CV_8UC1, 0, 1);
  require_all_filters<uchar3>(CV_8UC3, 0, 1);
}

TEST_CASE("At other depths every filter is close to cv::resize") {
  require_all_filters<std::uint16_t>(CV_16UC1, 1, 1);
  require_all_filters<float>(CV_32FC1, 1e-6, 1e-4);
}

TEST_CASE("Grey equals cv::cvtColor at 8 and 16 bits") {
  const auto compare = []<class Colour, class Grey>(Colour, Grey, int type) {
    auto source = noise<Colour>({256, 256});
    auto ours = source >> gi::views::convert<Grey>();
    cv::Mat theirs;
    cv::cvtColor(cv::Mat(256, 256, type, source.bytes.data()), theirs, cv::COLOR_RGB2GRAY);
    REQUIRE(cv::norm(cv::Mat(theirs.size(), theirs.type(), ours.bytes.data()), theirs, cv::NORM_INF) == 0);
  };
  compare(uchar3{}, std::uint8_t{}, CV_8UC3);
  compare(ushort3{}, std::uint16_t{}, CV_16UC3);
}
