#include "support/resize_reference.cuh"

TEMPLATE_TEST_CASE("nearest picks the pixel under each centre", "", MAIN_PIXELS, OWN_PIXELS, seven_bytes, record) {
  for (const size_pair& sizes : size_pairs(10)) {
    const auto source = noise<TestType>(sizes.from);
    require_same(resized(source, sizes.to, gi::filter::nearest), draw(sizes.to, [&](int x, int y) {
                   return source((2 * x + 1) * sizes.from.width / (2 * sizes.to.width),
                                 (2 * y + 1) * sizes.from.height / (2 * sizes.to.height));
                 }));
  }
}

TEST_CASE("nearest and area find whole-number places exactly, up to the longest side") {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 200'000; ++trial) {
    const auto m = std::int64_t(random() % (gi::max_side >> trial % 20)) + 1;
    // Every other source is a multiple of the destination, where centres fall on whole numbers.
    const auto n = trial % 2 == 0 ? std::int64_t(random() % gi::max_side) + 1
                                  : std::min<std::int64_t>(m * (trial % 14 + 1), gi::max_side);
    const auto d = std::int64_t(random() % m);
    const gi::detail::resize_axis axis{int(n), int(m)};
    const int nearest = gi::detail::make_resampler<int>(gi::filter::nearest, axis, axis).column(int(d)).first;
    const auto [first, end] = gi::detail::pixels_covered(axis, int(d));
    if (nearest != (2 * d + 1) * n / (2 * m) || first != d * n / m || end != ((d + 1) * n + m - 1) / m)
      FAIL(d << " of " << n << " to " << m);
  }
  SUCCEED();
}

TEMPLATE_TEST_CASE("opencv_nearest takes OpenCV's index, even a hair under a whole number", "", std::uint8_t, float3,
                   seven_bytes) {
  auto pairs = size_pairs(10);
  for (const auto& [n, m] : {std::pair{500, 480}, {480, 500}, {24, 74}, {49, 63}, {81, 63}})
    pairs.push_back({{n, 9}, {m, 5}});
  int under_a_whole_number = 0;
  const auto index = [&](int d, int n, int m) {
    const int found = std::min(int(d * (1 / (double(m) / n))), n - 1);
    under_a_whole_number += int(found != d * n / m);
    return found;
  };
  for (const size_pair& sizes : pairs) {
    const auto source = noise<TestType>(sizes.from);
    require_same(resized(source, sizes.to, gi::filter::opencv_nearest), draw(sizes.to, [&](int x, int y) {
                   return source(index(x, sizes.from.width, sizes.to.width),
                                 index(y, sizes.from.height, sizes.to.height));
                 }));
  }
  REQUIRE(under_a_whole_number > 0);
}

TEMPLATE_TEST_CASE("linear is OpenCV's at 8 bits and bilinear at other depths", "", MAIN_PIXELS, OWN_PIXELS, __half,
                   uchar2) {
  require_filter<TestType>(gi::filter::linear, 20, 0, [](const numbers& source, gi::extent size) {
    return source.full_scale == 255 ? opencv_linear(source, size) : filtered(source, size, linear_taps);
  });
}
