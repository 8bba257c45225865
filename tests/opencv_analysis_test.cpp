// Holds the host backend's filters, measures and regions to the OpenCV that is installed.
#include <map>

#include "support/masks.cuh"
#include "support/opencv.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

/// Smooth shapes under some noise, as a photograph has.
template <class P>
picture<P> scene(gi::extent size, unsigned seed = 1) {
  const auto grain = noise<P>(size, seed);
  const auto shapes = noise<P>({size.width / 9 + 2, size.height / 9 + 2}, seed) >> views::resize(size);
  return run<P>(size, [](auto a, auto b, auto out) { return gi::blend(a, b, out, 0.1); }, shapes, grain);
}

template <class P>
gi::host_view<const P> view_of(const picture<P>& image) {
  return {reinterpret_cast<const P*>(image.bytes.data()), image.size};
}

template <class Out, class In, class Algorithm>
picture<Out> written(gi::extent size, const picture<In>& source, Algorithm algorithm) {
  return run<Out>(size, [&](auto in, auto out) { return algorithm(in, out, gi::workspace()); }, source);
}

struct one_layout {
  only_placings only{{{0, 0, 0}}};
  picture<std::uint8_t> grey = scene<std::uint8_t>({203, 77});
  picture<uchar3> colour = scene<uchar3>({203, 77});
  picture<std::uint16_t> deep = scene<std::uint16_t>({203, 77});
  cv::Mat grey_mat = mat_of(grey, CV_8UC1);
  cv::Mat colour_mat = mat_of(colour, CV_8UC3);
  cv::Mat deep_mat = mat_of(deep, CV_16UC1);
  cv::Mat theirs;
};

}  // namespace

TEST_CASE_METHOD(one_layout, "The median equals cv::medianBlur") {
  for (const int side : {3, 5, 7, 21, 63}) {
    cv::medianBlur(colour_mat, theirs, side);
    REQUIRE(distance(colour >> views::median_blur(side), theirs) == 0);
  }
  cv::medianBlur(deep_mat, theirs, 5);
  REQUIRE(distance(deep >> views::median_blur(5), theirs) == 0);
}

TEST_CASE_METHOD(one_layout, "filter_2d and the derivatives equal OpenCV's") {
  for (const gi::extent sides : {gi::extent{3, 3}, {5, 5}, {6, 4}}) {
    const cv::Mat taps = (mat_of(noise<float>(sides), CV_32FC1) - 0.2) * 3 / (sides.width * sides.height);
    cv::filter2D(colour_mat, theirs, -1, taps);
    // OpenCV fuses each product with its sum only where the CPU can.
    REQUIRE(distance(colour >> views::filter_2d({taps.ptr<float>(), sides}), theirs) <=
            int(!cv::checkHardwareSupport(CV_CPU_AVX2)));
  }
  for (const int side : {1, 3, 5, 7}) {
    CAPTURE(side);
    cv::Sobel(grey_mat, theirs, CV_16S, 1, 0, side);
    REQUIRE(distance(grey >> views::sobel<short>(gi::axis::x, side), theirs) == 0);
    cv::Sobel(grey_mat, theirs, CV_16S, 0, 1, side);
    REQUIRE(distance(grey >> views::sobel<short>(gi::axis::y, side), theirs) == 0);
    cv::Laplacian(grey_mat, theirs, CV_16S, side);
    REQUIRE(distance(grey >> views::laplacian<short>(side), theirs) == 0);
  }
  cv::Scharr(grey_mat, theirs, CV_16S, 0, 1);
  REQUIRE(distance(grey >> views::scharr(gi::axis::y), theirs) == 0);

  cv::Mat both[2];
  cv::spatialGradient(grey_mat, both[0], both[1]);
  cv::merge(both, 2, theirs);
  const auto slopes = grey >> views::gradients();
  REQUIRE(distance(slopes, theirs) == 0);
  cv::magnitude(cv::Mat_<float>(both[0]), cv::Mat_<float>(both[1]), theirs);
  REQUIRE(distance(slopes >> views::gradient_magnitude(), theirs) < 1e-4);
  cv::phase(cv::Mat_<float>(both[0]), cv::Mat_<float>(both[1]), theirs, true);
  REQUIRE(distance(slopes >> views::gradient_angle(), theirs) < 0.3);  // That is how exact OpenCV says it is.
}

TEST_CASE_METHOD(one_layout, "The bilateral blur is within 1 of cv::bilateralFilter, and nearly always equal") {
  for (const int diameter : {4, 5, 9, 0}) {
    cv::bilateralFilter(colour_mat, theirs, diameter, 50, 3);
    const auto ours = colour >> views::bilateral_blur(diameter, 50, 3);
    REQUIRE(distance(ours, theirs) <= 1);
    REQUIRE(cv::norm(mat_of(ours, CV_8UC3), theirs, cv::NORM_L1) <= 5);
  }
}

TEST_CASE_METHOD(one_layout, "adaptive_threshold, unsharp_mask and in_range equal OpenCV's calls") {
  for (const int side : {3, 7, 11, 15, 31}) {
    CAPTURE(side);
    cv::adaptiveThreshold(grey_mat, theirs, 255, cv::ADAPTIVE_THRESH_MEAN_C, cv::THRESH_BINARY, side, 1.5);
    REQUIRE(distance(grey >> views::adaptive_threshold(side, 1.5), theirs) == 0);
    cv::adaptiveThreshold(grey_mat, theirs, 255, cv::ADAPTIVE_THRESH_GAUSSIAN_C, cv::THRESH_BINARY, side, -2);
    REQUIRE(distance(grey >> views::adaptive_threshold(side, -2, gi::weights::gaussian), theirs) == 0);
  }
  cv::GaussianBlur(colour_mat, theirs, {}, 2);
  cv::addWeighted(colour_mat, 2.5, theirs, -1.5, 0, theirs);
  REQUIRE(distance(colour >> views::unsharp_mask(2, 1.5), theirs) == 0);
  cv::inRange(colour_mat, cv::Scalar(50, 60, 70), cv::Scalar(200, 150, 255), theirs);
  REQUIRE(distance(colour >> views::in_range(uchar3{50, 60, 70}, uchar3{200, 150, 255}), theirs) == 0);
}

TEST_CASE_METHOD(one_layout, "Pyramids equal cv::pyrDown and cv::pyrUp, at odd sizes too") {
  for (const gi::extent size : {gi::extent{1, 1}, {2, 3}, {5, 4}, {64, 32}, {203, 77}}) {
    CAPTURE(size.width, size.height);
    const auto source = noise<uchar3>(size);
    cv::pyrDown(mat_of(source, CV_8UC3), theirs);
    const auto halved = source >> views::pyramid_down();
    REQUIRE(distance(halved, theirs) == 0);
    // Given an odd height, OpenCV's vector code writes the row after the last over the last. So this crops instead.
    cv::pyrUp(mat_of(halved, CV_8UC3), theirs);
    REQUIRE(distance(halved >> views::pyramid_up(size), theirs({0, 0, size.width, size.height})) == 0);
    const gi::extent larger{2 * size.width + 1, 2 * size.height + 1};
    // OpenCV 4.6 gets the last column right only for one channel, and more than one column.
    const auto plain = noise<std::uint8_t>(size);
    cv::pyrUp(mat_of(plain, CV_8UC1), theirs, {larger.width, larger.height});
    if (size.width > 1) REQUIRE(distance(plain >> views::pyramid_up(larger), theirs) == 0);
  }
}

TEST_CASE_METHOD(one_layout, "equalize, clahe and stretch equal OpenCV's") {
  cv::equalizeHist(grey_mat, theirs);
  REQUIRE(distance(split(grey, views::equalize()), theirs) == 0);
  for (const gi::extent tiles : {gi::extent{8, 8}, {7, 11}, {7, 3}, {1, 1}}) {
    for (const double limit : {0.0, 0.01, 2.0, 40.0}) {
      CAPTURE(tiles.width, tiles.height, limit);
      cv::createCLAHE(limit, {tiles.width, tiles.height})->apply(grey_mat, theirs);
      REQUIRE(distance(split(grey, views::clahe(limit, tiles)), theirs) == 0);
    }
  }
  // Small tiles sort their values, where large ones count each level.
  for (const gi::extent tiles : {gi::extent{1, 1}, {3, 2}, {31, 17}}) {
    for (const double limit : {0.0, 2.0, 40.0, 3000.0}) {
      CAPTURE(tiles.width, tiles.height, limit);
      const auto large = noise<std::uint16_t>({203, 97});
      cv::createCLAHE(limit, {tiles.width, tiles.height})->apply(mat_of(large, CV_16UC1), theirs);
      REQUIRE(distance(split(large, views::clahe(limit, tiles)), theirs) == 0);
      cv::createCLAHE(limit, {tiles.width, tiles.height})->apply(grey_mat, theirs);
      REQUIRE(distance(split(grey, views::clahe(limit, tiles)), theirs) == 0);
    }
  }
  for (int high = 4; high < 256; high += 3) {
    CAPTURE(high);
    const auto ramp = draw({256, 1}, [&](int x, int) { return std::uint8_t(std::clamp(x, high / 3, high)); });
    cv::normalize(mat_of(ramp, CV_8UC1), theirs, 0, 255, cv::NORM_MINMAX);
    REQUIRE(distance(split(ramp, views::stretch()), theirs) <= int(!cv::checkHardwareSupport(CV_CPU_AVX2)));
  }
}

TEST_CASE_METHOD(one_layout, "The measures equal OpenCV's") {
  const auto mask = blobs(grey.size);
  const auto masked = view_of(grey) | views::masked(view_of(mask));
  double low = 0;
  double high = 0;
  cv::Point low_at;
  cv::Point high_at;
  cv::minMaxLoc(grey_mat, &low, &high, &low_at, &high_at, mat_of(mask, CV_8UC1));
  const auto found = gi::min_max(masked);
  REQUIRE((found.min == low && found.max == high));
  REQUIRE((found.min_at == gi::point{low_at.x, low_at.y} && found.max_at == gi::point{high_at.x, high_at.y}));

  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(grey_mat, mean, deviation, mat_of(mask, CV_8UC1));
  REQUIRE(std::abs(gi::mean_deviation(masked).mean - mean[0]) < 1e-10);
  REQUIRE(std::abs(gi::mean_deviation(masked).deviation - deviation[0]) < 1e-10);
  REQUIRE(double(gi::sum(view_of(colour))[2]) == cv::sum(colour_mat)[2]);
  REQUIRE(gi::count_nonzero(view_of(mask)) == cv::countNonZero(mat_of(mask, CV_8UC1)));

  for (const gi::bins range : {gi::bins{256, 0, 65536}, {100, 1000, 60000}, {7, 30000.5, 30100}}) {
    cv::calcHist(std::vector{deep_mat}, {0}, {}, theirs, {range.count}, {float(range.low), float(range.high)});
    const auto counts = gi::histogram(view_of(deep), range);
    for (int bin = 0; bin < range.count; ++bin) REQUIRE(float(counts(bin, 0)) == theirs.at<float>(bin));
  }
  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto image = scene<std::uint8_t>({60, 50}, seed);
    REQUIRE(gi::otsu_level(view_of(image)) == cv::threshold(mat_of(image, CV_8UC1), theirs, 0, 255, cv::THRESH_OTSU));
  }
  REQUIRE(gi::otsu_level(view_of(deep)) == cv::threshold(deep_mat, theirs, 0, 255, cv::THRESH_OTSU));
}

TEST_CASE_METHOD(one_layout, "canny equals cv::Canny") {
  const auto require_edges = [&](const auto& source, int type, double low, double high, bool squares) {
    CAPTURE(type, low, high, squares, source.size.width);
    cv::Canny(mat_of(source, type), theirs, low, high, 3, squares);
    const auto edges = [&](auto in, auto out, auto work) {
      return gi::canny(in, out, low, high, gi::gradient_norm(squares), work);
    };
    REQUIRE(distance(written<std::uint8_t>(source.size, source, edges), theirs) == 0);
  };
  for (const bool squares : {false, true}) {
    require_edges(grey, CV_8UC1, 40.5, 120, squares);
    require_edges(grey, CV_8UC1, 100, 0, squares);
    require_edges(colour, CV_8UC3, 60, 150, squares);
    for (const gi::extent size : {gi::extent{1, 1}, {3, 40}, {530, 67}}) {
      for (const auto& mask : hard_masks(size)) require_edges(mask, CV_8UC1, 100, 700, squares);
    }
  }
}

TEST_CASE_METHOD(one_layout, "label, distance_transform and integral equal OpenCV's") {
  for (const auto& mask : {blobs({530, 67}), spiral({530, 67}), random_mask({530, 67}, 45)}) {
    const cv::Mat mask_mat = mat_of(mask, CV_8UC1);
    for (const int touching : {4, 8}) {
      // Of OpenCV's algorithms, only Wu's numbers regions in row order.
      const int expected = cv::connectedComponents(mask_mat, theirs, touching, CV_32S, cv::CCL_WU) - 1;
      int count = 0;
      const auto labels = [&](auto in, auto out, auto work) {
        return gi::label(in, out, {&count}, gi::neighbours(touching), work);
      };
      REQUIRE(distance(written<int>(mask.size, mask, labels), theirs) == 0);
      REQUIRE(count == expected);
    }
    cv::distanceTransform(mask_mat, theirs, cv::DIST_L2, cv::DIST_MASK_PRECISE);
    const auto distances = [](auto in, auto out, auto work) { return gi::distance_transform(in, out, work); };
    REQUIRE(distance(written<float>(mask.size, mask, distances), theirs) < 1e-5);
  }
  cv::integral(colour_mat, theirs);
  const auto sums = [](auto in, auto out, auto work) { return gi::integral(in, out, work); };
  REQUIRE(distance(written<int3>({204, 78}, colour, sums), theirs) == 0);
}

TEST_CASE("Contours have the points and the parents of cv::findContours") {
  for (const auto& mask : hard_masks({203, 77})) {
    std::vector<std::vector<cv::Point>> theirs;
    std::vector<cv::Vec4i> tree;
    cv::findContours(mat_of(mask, CV_8UC1), theirs, tree, cv::RETR_TREE, cv::CHAIN_APPROX_NONE);
    int counts[2] = {};
    std::vector<int> starts(theirs.size() + 1);
    std::vector<int> parents(theirs.size());
    std::vector<gi::point> points(2 * mask.bytes.size());
    const gi::host_contour_table ours{counts,        counts + 1,    int(theirs.size()), int(points.size()),
                                      starts.data(), points.data(), parents.data()};
    REQUIRE(gi::contours(view_of(mask), ours, gi::workspace()));
    REQUIRE(counts[0] == std::ssize(theirs));
    std::map<std::pair<int, int>, int> by_start;
    for (int i = 0; i < counts[0]; ++i) by_start[{theirs[i][0].y, theirs[i][0].x}] = i;
    for (int number = 0; const auto& [start, own] : by_start) {
      REQUIRE(ours[number].count == std::ssize(theirs[own]));
      REQUIRE(std::memcmp(ours[number].points, theirs[own].data(), theirs[own].size() * sizeof(gi::point)) == 0);
      const int parent = parents[number++];
      REQUIRE((parent < 0 ? -1 : by_start[{ours[parent].points[0].y, ours[parent].points[0].x}]) == tree[own][3]);
    }
  }
}
