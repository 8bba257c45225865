#include "support/fusion.cuh"

namespace {

namespace views = gi::views;

/// With the edge repeated.
auto weighted_sum(const numbers& from, const gi::filter_grid& taps) {
  return [=](int x, int y, int c) {
    const auto [width, height] = taps.size();
    double sum = 0;
    for (int i = 0; i < width * height; ++i)
      sum += taps(i % width, i / width) * from.clamped(x + i % width - width / 2, y + i / width - height / 2, c);
    return sum;
  };
}

}  // namespace

TEMPLATE_TEST_CASE("filter_2d sums each pixel's neighbours times their taps", "", uchar3, float) {
  const auto weights = noise<float>({15, 15});
  for (const gi::extent sides : {gi::extent{1, 1}, {3, 3}, {5, 5}, {4, 3}, {15, 15}}) {
    std::vector<double> taps(std::size_t(sides.width) * sides.height);
    for (int i = 0; i < std::ssize(taps); ++i) taps[i] = (weights(i % 15, i / 15) - 0.3) * 5 / double(taps.size());
    const gi::filter_grid grid(taps.data(), sides);
    for (const gi::extent size : {gi::extent{1, 1}, {sides.width < 15 ? 270 : 40, 14}}) {
      CAPTURE(sides.width, sides.height, size.width);
      const auto source = noise<TestType>(size);
      require_near(source >> views::filter_2d(grid, gi::border::replicate), weighted_sum(source, grid),
                   std::is_same_v<TestType, float> ? 1e-6 : 1e-3);
    }
  }
}

TEST_CASE("A tap of zero does not spread NaN") {
  const auto got = picture<float>::of({1, NAN, 3}) >> views::filter_2d<int>({{1, 0, 1}}, gi::border::replicate);
  require_same(got, picture<int>::of({0, 4, 0}));
}

TEST_CASE("Derivatives of bytes are signed, and have the textbook's taps") {
  const auto source = noise<std::uint8_t>(small_size);
  const auto require_taps = [&](const auto& step, const gi::filter_grid& taps) {
    const picture<std::int16_t> got = source >> step;
    require_near(got, weighted_sum(source, taps));
  };
  const auto edge = gi::border::replicate;
  require_taps(views::sobel(gi::axis::x, 1, edge), {{-1, 0, 1}});
  require_taps(views::sobel(gi::axis::y, 3, edge), {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}});
  require_taps(views::sobel(gi::axis::x, 5, edge),
               {{-1, -2, 0, 2, 1}, {-4, -8, 0, 8, 4}, {-6, -12, 0, 12, 6}, {-4, -8, 0, 8, 4}, {-1, -2, 0, 2, 1}});
  require_taps(views::scharr(gi::axis::x, edge), {{-3, 0, 3}, {-10, 0, 10}, {-3, 0, 3}});
  require_taps(views::laplacian(1, edge), {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}});
  require_taps(views::laplacian(3, edge), {{2, 0, 2}, {0, -8, 0}, {2, 0, 2}});

  // A side of 7 can leave 16 bits: 64 · 10 · 255.
  const auto step = draw({8, 1}, [](int x, int) { return std::uint8_t(x < 4 ? 255 : 0); });
  REQUIRE((step >> views::sobel<int>(gi::axis::x, 7, edge))(3, 0) == -163200);
  const gi::host_view<const std::uint8_t> bytes(step.bytes.data(), step.size);
  require_refusal(gi::check(bytes | views::sobel(gi::axis::x, 7)), gi::status_code::bad_format, {"sobel<float>"});
}

TEMPLATE_TEST_CASE("gradients gives both Sobel derivatives", "", std::uint8_t, float) {
  for (const gi::extent size : test_sizes) {
    const auto source = noise<TestType>(size);
    const auto across = weighted_sum(source, {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}});
    const auto down = weighted_sum(source, {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}});
    require_near(source >> views::gradients(gi::border::replicate),
                 [&](int x, int y, int c) { return c == 0 ? across(x, y, 0) : down(x, y, 0); });
  }
}

TEST_CASE("A gradient's magnitude and angle are its polar form, in degrees") {
  const auto vectors = draw({41, 41}, [](int x, int y) { return short2{short(37 * (x - 20)), short(37 * (y - 20))}; });
  require_near(
      vectors >> views::gradient_magnitude(), [](int x, int y, int) { return 37 * std::hypot(x - 20, y - 20); }, 1e-4);
  require_near(
      vectors >> views::gradient_angle(),
      [](int x, int y, int) { return std::fmod(std::atan2(y - 20, x - 20) * 45 / std::atan(1) + 360, 360); }, 1e-4);
  REQUIRE((picture<float2>::of({{1, -1e-20F}}) >> views::gradient_angle())(0, 0) == 0);
}

TEST_CASE("2D filters and derivatives refuse what they cannot do") {
  gi::host_image<std::uint8_t> image({4, 4});
  const auto require_refused = [&](const auto& step, gi::status_code code, const char* words) {
    require_refusal(gi::check(image | step), code, {words});
  };
  const std::vector<float> many(256);
  require_refused(views::filter_2d({{1, 2}, {3}}), gi::status_code::bad_size, "different lengths");
  require_refused(views::filter_2d({many.data(), {16, 16}}), gi::status_code::bad_size, "16x16");
  require_refused(views::filter_2d({static_cast<float*>(nullptr), {3, 3}}), gi::status_code::bad_size, "0x0");
  require_refused(views::filter_2d({{1, NAN}}), gi::status_code::bad_value, "tap is nan");
  require_refused(views::sobel(gi::axis::both), gi::status_code::bad_value, "sobel axis");
  require_refused(views::sobel(gi::axis::x, 9), gi::status_code::bad_size, "sobel side is 9");
  require_refused(views::laplacian(2), gi::status_code::bad_size, "laplacian side is 2");
}
