#include <cmath>

#include "support/dice.cuh"
#include "support/fusion.cuh"
#include "support/peers.cuh"
#include "support/splitting.cuh"

namespace morphology_test {

namespace views = gi::views;
using gi::shape;

/// How far row `down` of a shape reaches to either side, as `cv::getStructuringElement` is documented.
int half_width(shape outline, gi::extent sides, int down) {
  const int a = sides.width / 2;
  const int b = sides.height / 2;
  if (outline == shape::ellipse) return b == 0 ? 0 : int(std::lround(a * std::sqrt(1 - double(down * down) / (b * b))));
  return outline == shape::rectangle || down == 0 ? a : 0;
}

/// `sign` is 1 for the largest value and -1 for the smallest.
void require_extreme(const numbers& got, const numbers& source, gi::extent sides, shape outline, double sign) {
  CAPTURE(got.size.width, got.size.height, sides.width, sides.height, outline);
  require_near(got, [&](int x, int y, int c) {
    double best = -double(INFINITY);
    for (int j = std::max(y - sides.height / 2, 0); j <= y + (sides.height - 1) / 2 && j < source.size.height; ++j) {
      const int reach = half_width(outline, sides, j - y);
      const int last = std::min({x + reach, x + (sides.width - 1) / 2, source.size.width - 1});
      for (int i = std::max(x - reach, 0); i <= last; ++i) best = std::max(best, sign * source(i, j, c));
    }
    return sign * best;
  });
}

/// A few of the pixels of noise on zeros, so that a large dilation is not flat.
template <class P>
picture<P> specks(gi::extent size, int one_in) {
  const auto all = noise<P>(size);
  dice roll(5);
  return draw(size, [&](int x, int y) { return roll.from(1, one_in) == 1 ? all(x, y) : P{}; });
}

TEMPLATE_TEST_CASE("Dilation takes the largest value under each shape, at any size", "", std::uint8_t, uchar3, float,
                   spectrum) {
  dice roll(sizeof(TestType));
  const gi::extent cases[][2] = {{{300, 9}, {15, 3}}, {{20, 80}, {2, 16}},  {{45, 40}, {33, 47}}, {{270, 4}, {63, 1}},
                                 {{30, 30}, {5, 5}},  {{560, 2}, {200, 4}}, {{3, 540}, {6, 301}}, {{9, 7}, {4095, 20}}};
  for (const auto& [size, sides] : cases) {
    for (const shape outline : {shape::rectangle, shape::cross, shape::ellipse}) {
      const only_placings only({roll.layout()});
      const auto source = specks<TestType>(size, std::min(sides.width * sides.height, 200) / 4);
      require_extreme(split(source, views::dilate(sides, outline)), source, sides, outline, 1);
    }
  }
}

TEST_CASE("Bytes are eroded by up to 191 a side in one kernel") {
  const only_placings only({{3, 1, 5}});
  const auto source = specks<uchar4>({210, 20}, 300) >> views::brightness_contrast(0, -1);
  for (const gi::extent sides : {gi::extent{191, 191}, {100, 3}}) {
    for (const shape outline : {shape::rectangle, shape::ellipse})
      require_extreme(source >> views::erode(sides, outline), source, sides, outline, -1);
  }
}

TEST_CASE("A shape between other steps equals its steps and its pixel-by-pixel form, for NaN and signed zeros too") {
  const only_placings only({{4, 8, 4}});
  dice roll(1);
  const auto source = draw({90, 40}, [&](int x, int) { return x < 30 ? -NAN : roll.from(0, 1) == 0 ? 0.0F : -0.0F; });
  for (const shape outline : {shape::rectangle, shape::ellipse}) {
    require_fused_equals_steps(source, views::flip(gi::axis::y), views::erode({15, 16}, outline),
                               views::flip(gi::axis::both), views::pad({100, 50}, {-3, 7}));
  }
}

TEST_CASE("Opening, closing, the gradient and the hats are what they are made of") {
  const only_placings only({{1, 2, 3}});
  const auto source = noise<std::uint8_t>({70, 30});
  const gi::extent sides{5, 3};
  const auto eroded = source >> views::erode(sides, shape::cross);
  const auto dilated = source >> views::dilate(sides, shape::cross);
  const auto opened = eroded >> views::dilate(sides, shape::cross);
  const auto closed = dilated >> views::erode(sides, shape::cross);
  const auto less = [](const auto& a, const auto& b) {
    return draw(a.size, [&](int x, int y) { return std::uint8_t(std::max(a(x, y) - b(x, y), 0)); });
  };
  const auto require_call = [&](const auto& expected, auto call) {
    require_same(run<std::uint8_t>(source.size, call, source), expected);
  };
  require_call(opened, [&](auto in, auto out) { return gi::opening(in, out, sides, shape::cross); });
  require_call(closed, [&](auto in, auto out) { return gi::closing(in, out, sides, shape::cross); });
  require_call(less(dilated, eroded),
               [&](auto in, auto out) { return gi::morphological_gradient(in, out, sides, shape::cross); });
  require_call(less(source, opened), [&](auto in, auto out) { return gi::top_hat(in, out, sides, shape::cross); });
  require_same(split(source, views::black_hat(sides, shape::cross)), less(closed, source));
}

TEST_CASE("With an even side, opening and closing are SciPy's") {
  const auto mask_of = [values = noise<std::uint8_t>({60, 40})](int share) {
    return draw({76, 56}, [&](int x, int y) {
      return std::uint8_t(x >= 8 && x < 68 && y >= 8 && y < 48 && values(x - 8, y - 8) < share ? 255 : 0);
    });
  };
  for (const gi::extent sides : {gi::extent{2, 2}, {4, 4}, {5, 2}, {6, 3}}) {
    const std::string name = std::to_string(sides.width) + "x" + std::to_string(sides.height);
    require_as_peer("opening " + name, mask_of(230) >> views::opening(sides));
    require_as_peer("closing " + name, split(mask_of(20), views::closing(sides)));
  }
}

TEST_CASE("At any size an opening never brightens, a closing never darkens, and a second one changes nothing") {
  const only_placings only({{1, 2, 3}});
  const auto source = noise<std::uint8_t>({70, 40});
  for (const shape outline : {shape::rectangle, shape::cross, shape::ellipse}) {
    for (const gi::extent sides : {gi::extent{2, 1}, {4, 6}, {18, 3}, {2, 40}}) {
      CAPTURE(outline, sides.width, sides.height);
      const auto opened = split(source, views::opening(sides, outline));
      const auto closed = split(source, views::closing(sides, outline));
      require_near(split(source, views::top_hat(sides, outline)),
                   [&](int x, int y, int) { return source(x, y) - opened(x, y); });
      REQUIRE(std::ranges::equal(opened.bytes, source.bytes, std::less_equal{}));
      REQUIRE(std::ranges::equal(closed.bytes, source.bytes, std::greater_equal{}));
      require_same(split(opened, views::opening(sides, outline)), opened);
      require_same(split(closed, views::closing(sides, outline)), closed);
    }
  }
}

TEST_CASE("A shape that does not exist is refused") {
  const gi::host_image<float> in({4, 4});
  gi::host_image<float> out({4, 4});
  require_refusal(gi::erode(in, out, {3, 3}, shape(7)), gi::status_code::bad_value, {"erode shape is 7"});
}

}  // namespace morphology_test
