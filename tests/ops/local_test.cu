// The bilateral blur, the adaptive threshold, the unsharp mask, pyramids and ranges.
#include "support/batches.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

int mirrored(int index, int length) {
  while (length > 1 && (index < 0 || index >= length)) index = index < 0 ? -index : 2 * length - 2 - index;
  return length > 1 ? index : 0;
}

constexpr double binomial[] = {1.0 / 16, 4.0 / 16, 6.0 / 16, 4.0 / 16, 1.0 / 16};

}  // namespace

TEMPLATE_TEST_CASE("The bilateral blur weighs a disc by Gaussians of distance and of colour", "", uchar3, float) {
  const auto source = noise<TestType>({140, 14});
  const numbers from(source);
  const double sigma = 0.3 * from.full_scale;
  for (const int diameter : {3, 5, 0}) {
    const int radius = diameter > 0 ? diameter / 2 : 3;
    const auto expected = [&](int x, int y, int c) {
      double sum = 0;
      double total = 0;
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
          if (dx * dx + dy * dy > radius * radius) continue;
          double apart = 0;
          for (int k = 0; k < from.count; ++k) apart += std::abs(from.clamped(x + dx, y + dy, k) - from(x, y, k));
          const double weight = std::exp(-(std::pow(apart / sigma, 2) + (dx * dx + dy * dy) / 4.0) / 2);
          sum += weight * from.clamped(x + dx, y + dy, c);
          total += weight;
        }
      }
      return sum / total;
    };
    require_near(source >> views::bilateral_blur(diameter, sigma, 2, gi::border::replicate), expected);
  }
}

TEST_CASE("In a bilateral blur NaN and infinities do not spread") {
  const auto got = picture<float>::of({2, NAN, 2, INFINITY, 2}) >>
                   (views::bilateral_blur(3, 1, 1, gi::border::replicate) | views::in_range(2, 2));
  require_same(got, picture<std::uint8_t>::of({255, 0, 255, 0, 255}));
}

TEST_CASE("The adaptive threshold holds each pixel against the mean round it, less the offset") {
  const auto source = noise<std::uint8_t>(small_size);
  const numbers from(source);
  for (const int side : {3, 31}) {
    for (const double offset : {-3.5, 0.0, 7.0}) {
      require_near(source >> views::adaptive_threshold(side, offset), [&](int x, int y, int) {
        double sum = 0;
        for (int i = 0; i < side * side; ++i) sum += from.clamped(x + i % side - side / 2, y + i / side - side / 2, 0);
        return from(x, y, 0) > std::round(sum / (side * side)) - std::ceil(offset) ? 255 : 0;
      });
    }
  }
  require_near(source >> views::adaptive_threshold(5, 2, gi::weights::gaussian), [&](int x, int y, int) {
    double mean = 0;
    for (int i = 0; i < 25; ++i)
      mean += binomial[i % 5] * binomial[i / 5] * from.clamped(x + i % 5 - 2, y + i / 5 - 2, 0);
    return from(x, y, 0) > std::rint(mean) - 2 ? 255 : 0;
  });
}

TEST_CASE("The unsharp mask adds the difference from a blur, where that reaches the threshold") {
  const auto source = noise<std::uint8_t>(small_size);
  const auto blurred = source >> views::gaussian_blur({}, 1.5);
  require_near(source >> views::unsharp_mask(1.5, 0.7, 40), [&](int x, int y, int) {
    const int fine = source(x, y) - blurred(x, y);
    return source(x, y) + (std::abs(fine) >= 40 ? 0.7 * fine : 0);
  });
}

TEMPLATE_TEST_CASE("A pyramid's steps filter every other pixel of the finer level by 1, 4, 6, 4, 1", "", uchar3,
                   float) {
  for (const gi::extent size : test_sizes) {
    CAPTURE(size.width, size.height);
    const auto source = noise<TestType>(size);
    const numbers fine(source);
    const auto halved = source >> views::pyramid_down();
    REQUIRE(halved.size == gi::extent{(size.width + 1) / 2, (size.height + 1) / 2});
    require_near(halved, [&](int x, int y, int c) {
      double sum = 0;
      for (int i = 0; i < 25; ++i)
        sum += binomial[i % 5] * binomial[i / 5] *
               fine(mirrored(2 * x + i % 5 - 2, size.width), mirrored(2 * y + i / 5 - 2, size.height), c);
      return sum;
    });
    const numbers coarse(halved);
    require_near(halved >> views::pyramid_up(size), [&](int x, int y, int c) {
      double sum = 0;
      for (int i = 0; i < 25; ++i) {
        const gi::point at{mirrored(x + i % 5 - 2, 2 * halved.size.width),
                           mirrored(y + i / 5 - 2, 2 * halved.size.height)};
        if (at.x % 2 == 0 && at.y % 2 == 0)
          sum += 4 * binomial[i % 5] * binomial[i / 5] * coarse(at.x / 2, at.y / 2, c);
      }
      return sum;
    });
  }
}

TEST_CASE("Each image of a list has a pyramid of its own size") {
  const without_graphs plain;
  const auto source = noise<uchar3>({90, 30});
  const auto both = run<uchar3>(
      gi::extent{45, 15},
      [](auto in, auto out) {
        return gi::pyramid_down(listed(in, {{0, 0, 7, 5}, {8, 0, 81, 30}}),
                                listed(out, {{0, 0, 4, 3}, {4, 0, 41, 15}}));
      },
      source);
  require_same(part_of(both, {0, 0, 4, 3}), part_of(source, {0, 0, 7, 5}) >> views::pyramid_down());
  require_same(part_of(both, {4, 0, 41, 15}), part_of(source, {8, 0, 81, 30}) >> views::pyramid_down());
}

TEST_CASE("in_range includes both bounds, in every channel") {
  const auto colours = picture<uchar3>::of({{10, 20, 30}, {9, 20, 30}, {10, 25, 255}, {10, 26, 30}});
  require_same(colours >> views::in_range(uchar3{10, 20, 30}, uchar3{10, 25, 255}),
               picture<std::uint8_t>::of({255, 0, 255, 0}));
  require_same(picture<std::uint8_t>::of({255}) >> views::in_range(300, 400), picture<std::uint8_t>::of({0}));
}

TEST_CASE("Each of these steps refuses bad parameters by its own name") {
  gi::host_image<std::uint8_t> image({4, 4});
  const auto require_refused = [&](const auto& step, const char* words) {
    const gi::status result = gi::check(image | step);
    require_refusal(result, result.code(), {words});
  };
  require_refused(views::bilateral_blur(33, 1, 1), "bilateral_blur diameter is 33");
  require_refused(views::bilateral_blur(0, 1, 11), "sigma_space of at most 10");
  require_refused(views::bilateral_blur(5, -1, 1), "sigma_colour is -1");
  require_refused(views::bilateral_blur(0, 1, NAN), "sigma_space is nan");
  require_refused(views::adaptive_threshold(4, 0), "adaptive_threshold side is 4");
  require_refused(views::opening({0, 3}), "opening");
  require_refused(views::black_hat({0, 3}), "black_hat");
  require_refused(views::adaptive_threshold(3, NAN), "adaptive_threshold offset");
  require_refused(views::unsharp_mask(-1), "unsharp_mask sigma is -1");
  require_refused(views::unsharp_mask(1, INFINITY), "unsharp_mask amount");
  require_refused(views::pyramid_up({10, 8}), "pyramid_up size is 10x8");
  require_refused(views::in_range(0, NAN), "in_range high");

  gi::host_image<std::uint8_t> other({4, 4});
  for (const auto kind : {0, 1}) {
    const gi::status too_wide = kind == 0
                                    ? gi::copy(image | views::adaptive_threshold(301, 0), other)
                                    : gi::copy(image | views::adaptive_threshold(301, 0, gi::weights::gaussian), other);
    require_refusal(too_wide, too_wide.code(), {"adaptive_threshold", "workspace"});
  }
}

TEST_CASE("A bilateral blur with a sigma of 0 changes nothing") {
  const auto source = noise<uchar3>({37, 9});
  require_same(source >> views::bilateral_blur(5, 0, 3), source);
  require_same(source >> views::bilateral_blur(5, 30, 0), source);
}
