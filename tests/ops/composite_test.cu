#include <cmath>

#include "support/testing.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;

struct brighter {
  GPUIMG_HOST_DEVICE float operator()(uchar3 colour, float level) const {
    return colour.y > level * 255 ? colour.y : level;
  }
};

}  // namespace

TEMPLATE_TEST_CASE("A premultiplied sprite adds to what it leaves of the canvas, and fades as a whole", "", uchar4,
                   float4) {
  const auto sprite = noise<TestType>(small_size, 1) >> views::premultiply();
  const auto canvas = noise<TestType>(small_size, 2);
  const numbers top = sprite;
  const numbers under = canvas;
  for (const double opacity : {1.0, 0.4, 0.0}) {
    require_near(
        run(
            canvas, [&](auto in, auto out) { return gi::over(in, out, {}, gi::alpha::premultiplied(opacity)); },
            sprite),
        [&](int x, int y, int c) {
          return top(x, y, c) * opacity + under(x, y, c) * (1 - top(x, y, 3) * opacity / top.full_scale);
        },
        top.full_scale == 255 && opacity == 0.4 ? 1 : 1e-6);
  }
}

TEST_CASE("Opacity scales a straight alpha, and must be from 0 to 1") {
  const auto sprite = noise<uchar4>(small_size, 1);
  const auto canvas = noise<uchar3>({150, 30}, 2);
  const auto faded = draw(small_size, [&](int x, int y) {
    uchar4 value = sprite(x, y);
    value.w = std::uint8_t(std::rint(value.w * 0.25));
    return value;
  });
  require_same(
      run(
          canvas, [](auto in, auto out) { return gi::over(in, out, {9, 3}, gi::alpha::straight(0.25)); }, sprite),
      run(canvas, [](auto in, auto out) { return gi::over(in, out, {9, 3}); }, faded));
  gi::host_image<uchar3> image({2, 2});
  require_refusal(gi::over(gi::host_image<uchar4>({2, 2}), image, {50, 50}, gi::alpha::straight(1.5)), code::bad_value,
                  {"opacity is 1.5"});
}

TEST_CASE("A sprite may be resized and turned on its way to the canvas") {
  const auto sprite = noise<uchar4>({30, 20}, 1);
  const auto canvas = noise<uchar3>({150, 90}, 2);
  const auto grow = views::resize({50, 41});
  const auto turn = views::rotate({66, 61}, gi::degrees(30));
  for (const gi::point corner : {gi::point{40, 11}, gi::point{-33, 60}}) {
    require_same(run(
                     canvas, [&](auto in, auto out) { return gi::over(in | grow | turn, out, corner); }, sprite),
                 run(canvas, [&](auto in, auto out) { return gi::over(in, out, corner); }, sprite >> grow >> turn));
  }
}

TEMPLATE_TEST_CASE("A mask gives each pixel its own share of the second image", "", (std::pair<uchar3, std::uint8_t>),
                   (std::pair<uchar4, float>), (std::pair<spectrum, std::uint8_t>)) {
  using P = typename TestType::first_type;
  const auto first = noise<P>(small_size, 1);
  const auto second = noise<P>(small_size, 2);
  const auto mask = noise<typename TestType::second_type>(small_size, 3);
  const numbers a = first, b = second, t = mask;
  require_near(
      run(
          first, [](auto other, auto shares, auto out) { return gi::blend(out, other, out, shares); }, second, mask),
      [&](int x, int y, int c) { return std::lerp(a(x, y, c), b(x, y, c), t(x, y, 0) / t.full_scale); });
}

TEST_CASE("A mask hides NaN, and must have the images' size") {
  using row = picture<float>;
  require_same(run<float>(
                   {2, 1}, [](auto a, auto b, auto mask, auto out) { return gi::blend(a, b, out, mask); },
                   row::of({1, NAN}), row::of({NAN, 2}), row::of({0, 1})),
               row::of({1, 2}));
  gi::host_image<float> image({2, 2});
  require_refusal(gi::blend(image, image, image, gi::host_image<float>({3, 2})), code::size_mismatch,
                  {"mask is 3x2", "2x2"});
}

TEMPLATE_TEST_CASE("The modes add, multiply, screen and take the difference", "", std::uint8_t, float3) {
  const auto first = noise<TestType>(small_size, 1);
  const auto second = noise<TestType>(small_size, 2);
  const numbers a = first, b = second;
  const double one = a.full_scale;
  const auto require_mode = [&](auto mode, auto expected) {
    require_near(run<TestType>(
                     small_size, [&](auto p, auto q, auto out) { return gi::blend(p, q, out, mode); }, first, second),
                 [&](int x, int y, int c) { return expected(a(x, y, c), b(x, y, c)); });
  };
  const auto product = [&](double p, double q) { return one == 1 ? p * q : std::floor(p * q / one); };  // As Pillow.
  require_mode(gi::mode::add, std::plus{});
  require_mode(gi::mode::multiply, product);
  require_mode(gi::mode::screen, [&](double p, double q) { return one - product(one - p, one - q); });
  require_mode(gi::mode::difference, [](double p, double q) { return std::abs(p - q); });
}

TEST_CASE("A transform takes two images of any types") {
  const auto first = noise<uchar3>(small_size, 1);
  const auto second = noise<float>(small_size, 2);
  require_same(
      run<float>(
          small_size, [](auto a, auto b, auto out) { return gi::transform(a, b, out, brighter{}); }, first, second),
      draw(small_size, [&](int x, int y) { return brighter{}(first(x, y), second(x, y)); }));
}
