// Holds the host backend to the OpenCV that is installed. The other tests hold the GPU to the host.
#include "support/opencv.cuh"
#include "support/resize_reference.cuh"
#include "support/splitting.cuh"

namespace {

// OpenCV's ARM builds round an 8-bit linear resize in their own way.
#if defined(__x86_64__) || defined(_M_X64)
constexpr double linear_slack = 0;
#else
constexpr double linear_slack = 4;
#endif

cv::Mat converted(const raw_picture& source, int type, cv::ColorConversionCodes code) {
  cv::Mat result;
  cv::cvtColor(mat_of(source, type), result, code);
  return result;
}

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
    cv::resize(mat_of(source, type), theirs, {sizes.to.width, sizes.to.height}, 0, 0, interpolation);
    REQUIRE(distance(ours, theirs) <= tolerance);
  }
}

template <class P>
void require_all_filters(int type, double linear, double others) {
  require_like_opencv<P>(type, gi::filter::opencv_nearest, cv::INTER_NEAREST, 0);
  require_like_opencv<P>(type, gi::filter::linear, cv::INTER_LINEAR, linear == 0 ? linear_slack : linear);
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
    const auto source = noise<Colour>({256, 256});
    REQUIRE(distance(source >> gi::views::convert<Grey>(), converted(source, type, cv::COLOR_RGB2GRAY)) == 0);
  };
  compare(uchar3{}, std::uint8_t{}, CV_8UC3);
  compare(ushort3{}, std::uint16_t{}, CV_16UC3);
}

TEST_CASE("Over every 8-bit red and green with 16 blues, HSV and YCbCr equal cv::cvtColor; from HSV it is within 1") {
  const only_placings only({{0, 0, 0}});
  const auto colours = draw({1024, 1024}, [](int x, int y) {
    return uchar3{std::uint8_t(x), std::uint8_t(y), std::uint8_t(17 * (x >> 8 << 2 | y >> 8))};
  });
  const auto swap = gi::views::pick_channels<0, 2, 1>();
  REQUIRE(distance(colours >> gi::views::rgb_to_hsv(), converted(colours, CV_8UC3, cv::COLOR_RGB2HSV)) == 0);
  REQUIRE(distance(colours >> gi::views::hsv_to_rgb(), converted(colours, CV_8UC3, cv::COLOR_HSV2RGB)) <= 1);
  REQUIRE(distance(colours >> (gi::views::rgb_to_ycbcr() | swap), converted(colours, CV_8UC3, cv::COLOR_RGB2YCrCb)) ==
          0);
  REQUIRE(distance(colours >> (swap | gi::views::ycbcr_to_rgb()), converted(colours, CV_8UC3, cv::COLOR_YCrCb2RGB)) ==
          0);
}

TEST_CASE("At other depths HSV and YCbCr are close to cv::cvtColor") {
  const auto swap = gi::views::pick_channels<0, 2, 1>();
  const auto deep = noise<ushort3>({256, 256});
  REQUIRE(distance(deep >> (gi::views::rgb_to_ycbcr() | swap), converted(deep, CV_16UC3, cv::COLOR_RGB2YCrCb)) == 0);
  REQUIRE(distance(deep >> (swap | gi::views::ycbcr_to_rgb()), converted(deep, CV_16UC3, cv::COLOR_YCrCb2RGB)) == 0);
  const auto real = noise<float3>({256, 256});
  const auto hsv = real >> gi::views::rgb_to_hsv();
  REQUIRE(distance(hsv, converted(real, CV_32FC3, cv::COLOR_RGB2HSV)) < 1e-4);
  REQUIRE(distance(hsv >> gi::views::hsv_to_rgb(), converted(hsv, CV_32FC3, cv::COLOR_HSV2RGB)) < 1e-6);
  REQUIRE(distance(real >> (gi::views::rgb_to_ycbcr() | swap), converted(real, CV_32FC3, cv::COLOR_RGB2YCrCb)) < 1e-6);
  REQUIRE(distance(real >> (swap | gi::views::ycbcr_to_rgb()), converted(real, CV_32FC3, cv::COLOR_YCrCb2RGB)) < 1e-6);
}

TEST_CASE("An 8-bit Gaussian blur of any size and sigma equals cv::GaussianBlur, and a box blur is within 1") {
  const only_placings only({{0, 0, 0}});
  const auto source = noise<uchar3>({40, 34});
  cv::Mat theirs;
  for (int side = 1; side <= gi::max_taps; side += 2) {
    for (const double sigma : {0.0, 0.2, 1.7, side / 5.0, 50.0}) {
      CAPTURE(side, sigma);
      cv::GaussianBlur(mat_of(source, CV_8UC3), theirs, {side, 64 - side}, sigma);
      REQUIRE(distance(source >> gi::views::gaussian_blur({side, 64 - side}, sigma), theirs) == 0);
    }
    cv::GaussianBlur(mat_of(source, CV_8UC3), theirs, {}, side / 6.3);
    REQUIRE(distance(source >> gi::views::gaussian_blur({}, side / 6.3), theirs) == 0);
    cv::blur(mat_of(source, CV_8UC3), theirs, {side, 4});
    REQUIRE(distance(source >> gi::views::box_blur({side, 4}), theirs) <= 1);
  }
}

TEST_CASE("Rectangles and taps of even length lie as in OpenCV") {
  const auto source = noise<float>({50, 30});
  cv::Mat theirs;
  cv::erode(mat_of(source, CV_32FC1), theirs, cv::Mat::ones(2, 4, CV_8UC1));
  REQUIRE(distance(source >> gi::views::erode({4, 2}), theirs) == 0);
  cv::dilate(mat_of(source, CV_32FC1), theirs, cv::Mat::ones(2, 4, CV_8UC1));
  REQUIRE(distance(source >> gi::views::dilate({4, 2}), theirs) == 0);
  cv::sepFilter2D(mat_of(source, CV_32FC1), theirs, -1, std::vector{1.F, -2.F}, std::vector{.5F, 0.F, 1.F, .25F});
  REQUIRE(distance(source >> gi::views::separable_filter({1, -2}, {0.5, 0, 1, 0.25}), theirs) < 1e-6);
}

TEST_CASE("BT.601 at limited range equals cv::cvtColor both ways, where chroma is flat over each 2x2 pixels") {
  const gi::extent size{256, 128};
  const auto frame = [&](auto memory) {
    return gi::basic_yuv_view<const gi::nv12, decltype(memory)::space>(memory.data(), size, memory.pitch(),
                                                                       gi::yuv_space::bt601_limited);
  };
  const auto memory = noise<std::uint8_t>({256, 192});
  REQUIRE(distance(run<uchar3>(
                       size, [&](auto in, auto out) { return gi::copy(frame(in), out); }, memory),
                   converted(memory, CV_8UC1, cv::COLOR_YUV2RGB_NV12)) == 0);

  const auto blocks = noise<uchar3>({128, 64}) >> gi::views::resize(size, gi::filter::nearest);
  picture<std::uint8_t> ours(memory.size);
  gi::copy(gi::host_view<const uchar3>(reinterpret_cast<const uchar3*>(blocks.bytes.data()), size),
           gi::host_yuv_view<gi::i420>(ours.bytes.data(), size, gi::yuv_space::bt601_limited))
      .check();
  REQUIRE(distance(ours, converted(blocks, CV_8UC3, cv::COLOR_RGB2YUV_I420)) == 0);
}

TEST_CASE("A box of the destination's size over the scale is cv::resize with fx and fy") {
  const auto source = noise<uchar3>({205, 77});
  const auto require_scales = [&](auto filter, int interpolation, double tolerance) {
    for (const double scale : {0.3, 0.7, 1.0 / 3, 2.3}) {
      if (interpolation == cv::INTER_AREA && scale > 1) continue;
      CAPTURE(interpolation, scale);
      cv::Mat theirs;
      cv::resize(mat_of(source, CV_8UC3), theirs, {}, scale, scale, interpolation);
      const gi::box part{0, 0, float(theirs.cols / scale), float(theirs.rows / scale)};
      REQUIRE(distance(source >> gi::views::resize({theirs.cols, theirs.rows}, filter, part), theirs) <= tolerance);
    }
  };
  require_scales(gi::filter::opencv_nearest, cv::INTER_NEAREST, 0);
  require_scales(gi::filter::linear, cv::INTER_LINEAR, linear_slack);
  require_scales(gi::filter::area, cv::INTER_AREA, 1);
  require_scales(gi::filter::cubic, cv::INTER_CUBIC, 1);
  require_scales(gi::filter::lanczos4, cv::INTER_LANCZOS4, 1);
}

TEST_CASE("Wide 8-bit Gaussians equal cv::GaussianBlur, and wide box blurs are within 1") {
  const only_placings only({{0, 0, 0}});
  const auto source = noise<uchar3>({9, 7}) >> gi::views::resize({150, 21}, gi::filter::nearest);
  cv::Mat theirs;
  for (const double sigma : {11.0, 25.0, 31.6, 33.0, 60.0, 101.0, 104.0, 250.0, 682.0}) {
    CAPTURE(sigma);
    cv::GaussianBlur(mat_of(source, CV_8UC3), theirs, {}, sigma);
    REQUIRE(distance(split(source, gi::views::gaussian_blur({}, sigma)), theirs) == 0);
  }
  for (const gi::extent size : {gi::extent{151, 151}, {4095, 5}, {1, 701}}) {
    CAPTURE(size.width, size.height);
    cv::GaussianBlur(mat_of(source, CV_8UC3), theirs, {size.width, size.height}, 0);
    REQUIRE(distance(split(source, gi::views::gaussian_blur(size)), theirs) == 0);
    cv::blur(mat_of(source, CV_8UC3), theirs, {size.width, size.height});
    REQUIRE(distance(split(source, gi::views::box_blur(size)), theirs) <= 1);
  }
}

TEST_CASE("Shapes are those of cv::getStructuringElement, and the operations those of cv::morphologyEx") {
  const only_placings only({{0, 0, 0}});
  const std::pair<gi::shape, int> shapes[] = {{gi::shape::rectangle, cv::MORPH_RECT},
                                              {gi::shape::cross, cv::MORPH_CROSS},
                                              {gi::shape::ellipse, cv::MORPH_ELLIPSE}};
  const auto require_like = [](const picture<std::uint8_t>& source, const auto& step, int operation,
                               const cv::Mat& element) {
    CAPTURE(operation, element.cols, element.rows);
    cv::Mat theirs;
    cv::morphologyEx(mat_of(source, CV_8UC1), theirs, operation, element);
    REQUIRE(distance(split(source, step), theirs) == 0);
  };
  for (const auto& [outline, kind] : shapes) {
    // One bright pixel dilates to the shape itself.
    for (int n = 0; n < 150; ++n) {
      const gi::extent size =
          n < 144 ? gi::extent{1 + n % 12, 1 + n / 12} : gi::extent{37 * (n - 143), 250 - n % 6 * 41};
      require_like(
          draw({size.width + 2, size.height + 2},
               [&](int x, int y) { return std::uint8_t(x == size.width / 2 + 1 && y == size.height / 2 + 1); }),
          gi::views::dilate(size, outline), cv::MORPH_DILATE,
          cv::getStructuringElement(kind, {size.width, size.height}));
    }
    const auto source = noise<std::uint8_t>({50, 30});
    const cv::Mat element = cv::getStructuringElement(kind, {7, 5});
    require_like(source, gi::views::opening({7, 5}, outline), cv::MORPH_OPEN, element);
    require_like(source, gi::views::closing({7, 5}, outline), cv::MORPH_CLOSE, element);
    require_like(source, gi::views::morphological_gradient({7, 5}, outline), cv::MORPH_GRADIENT, element);
    require_like(source, gi::views::top_hat({7, 5}, outline), cv::MORPH_TOPHAT, element);
    require_like(source, gi::views::black_hat({7, 5}, outline), cv::MORPH_BLACKHAT, element);
  }
}

TEST_CASE("Bilinear demosaicing equals OpenCV's, whose patterns are named from the second row and column") {
  const std::pair<gi::bayer_pattern, int> patterns[] = {{gi::bayer_pattern::rggb, cv::COLOR_BayerBG2RGB},
                                                        {gi::bayer_pattern::grbg, cv::COLOR_BayerGB2RGB},
                                                        {gi::bayer_pattern::gbrg, cv::COLOR_BayerGR2RGB},
                                                        {gi::bayer_pattern::bggr, cv::COLOR_BayerRG2RGB}};
  const auto require_like = [&]<class Format, class P>(Format, P, int depth) {
    for (const gi::extent size : {gi::extent{3, 3}, gi::extent{64, 10}, gi::extent{77, 9}}) {
      const auto raw = noise<typename Format::sample>(size);
      for (const auto& [pattern, conversion] : patterns) {
        cv::Mat theirs;
        cv::cvtColor(mat_of(raw, depth), theirs, conversion);
        const auto demosaic = [size, order = pattern](auto in, auto out) {
          return gi::copy(gi::basic_bayer_view<Format, decltype(in)::space>(in.data(), size, in.pitch(), order), out);
        };
        REQUIRE(distance(run<P>(size, demosaic, raw), theirs) == 0);
      }
    }
  };
  require_like(gi::raw8{}, uchar3{}, CV_8U);
  require_like(gi::raw16{}, ushort3{}, CV_16U);
}
