// Blend and over.
#include <climits>

#include "support/testing.cuh"

namespace {

template <class Canvas, class Sprite>
picture<Canvas> drawn(const picture<Sprite>& sprite, const picture<Canvas>& canvas, gi::point corner) {
  auto in_place = run(canvas, [=](auto top, auto out) { return gi::over(top, out, corner); }, sprite);
  const auto as_view = [=](auto top, auto under, auto out) {
    return gi::copy(under | gi::views::over(top, corner), out);
  };
  require_same(run<Canvas>(canvas.size, as_view, sprite, canvas), in_place);
  return in_place;
}

/// Porter and Duff in double, for a sprite with the canvas's colours and depth.
double plain_over(const numbers& sprite, const numbers& canvas, gi::point corner, int x, int y, int c) {
  const std::int64_t column = std::int64_t(x) - corner.x;
  const std::int64_t row = std::int64_t(y) - corner.y;
  if (column < 0 || row < 0 || column >= sprite.size.width || row >= sprite.size.height) return canvas(x, y, c);
  const int last = sprite.count - 1;
  const double top = sprite(int(column), int(row), last) / sprite.full_scale;
  const double under = (1 - top) * (canvas.count > last ? canvas(x, y, last) / canvas.full_scale : 1);
  if (top == 0) return canvas(x, y, c);
  return c == last ? (top + under) * canvas.full_scale
                   : (sprite(int(column), int(row), c) * top + canvas(x, y, c) * under) / (top + under);
}

}  // namespace

TEMPLATE_TEST_CASE("blend is a(1 - t) + b t", "", MAIN_PIXELS, OWN_PIXELS) {
  for (const gi::extent size : test_sizes) {
    const auto a = noise<TestType>(size, 1);
    const auto b = noise<TestType>(size, 2);
    const auto blended = [&](double t) {
      return run<TestType>(
          size, [=](auto first, auto second, auto out) { return gi::blend(first, second, out, t); }, a, b);
    };
    for (const double t : {0.3, 1.5}) {
      require_near(blended(t), [t, first = numbers(a), second = numbers(b)](int x, int y, int c) {
        return first(x, y, c) * (1 - t) + second(x, y, c) * t;
      });
    }
    require_same(blended(0), a);
    require_same(blended(1), b);
  }
}

TEMPLATE_TEST_CASE("over composes a sprite at any position, clipped", "", (std::pair<uchar2, std::uint8_t>),
                   (std::pair<uchar4, uchar3>), (std::pair<uchar4, uchar4>), (std::pair<float2, float>),
                   (std::pair<float4, float3>), (std::pair<float4, float4>), (std::pair<uchar4, rgb565>),
                   (std::pair<ushort4, ushort4>)) {
  const auto sprite = noise<typename TestType::first_type>({53, 21}, 1);
  const auto canvas = noise<typename TestType::second_type>({90, 40}, 2);
  const numbers top = sprite;
  const numbers under = canvas;
  for (const gi::point corner :
       {gi::point{0, 0}, {19, 7}, {-30, -5}, {70, 33}, {-52, 39}, {90, 0}, {INT_MAX, INT_MAX}, {INT_MIN, 3}}) {
    CAPTURE(corner.x, corner.y);
    const double pillows_own_rounding = top.full_scale == 255 ? 0.02 : 0;
    require_near(
        drawn(sprite, canvas, corner), [&](int x, int y, int c) { return plain_over(top, under, corner, x, y, c); },
        pillows_own_rounding);
  }
}

TEST_CASE("over at 8 bits is Pillow's for every pair of alphas") {
  const auto colours = noise<uchar2>({256, 256});
  const auto sprite = draw(colours.size, [&](int x, int y) { return make_uchar2(colours(x, y).x, x); });
  const auto canvas = draw(colours.size, [&](int x, int y) { return make_uchar2(colours(x, y).y, y); });
  require_same(drawn(sprite, canvas, {}), draw(colours.size, [&](int a, int b) {
                 if (a == 0) return canvas(a, b);
                 const auto shift = [](int value) { return ((value >> 8) + value) >> 8; };
                 const int covered = 255 * a + b * (255 - a);
                 const int share = a * 255 * 255 * 128 / covered;
                 return make_uchar2(
                     shift(sprite(a, b).x * share + canvas(a, b).x * (255 * 128 - share) + (1 << 14)) >> 7,
                     shift(covered + 128));
               }));
}

TEST_CASE("over leaves the canvas as it was under a clear pixel, even a clear canvas") {
  const auto canvas = draw({256, 256}, [](int x, int y) { return make_uchar4(x, 255 - x, 77, y); });
  require_same(drawn(draw(canvas.size, [](int, int) { return uchar4{9, 200, 255, 0}; }), canvas, {}), canvas);
}

TEST_CASE("over gives a sprite the canvas's channel order and depth") {
  const auto red = picture<uchar4>::of({{255, 0, 0, 255}});
  require_same(drawn(red, picture<gi::bgr8>({1, 1}), {}), picture<gi::bgr8>::of({{.b = 0, .g = 0, .r = 255}}));
  require_same(drawn(red, noise<float3>({1, 1}), {}), picture<float3>::of({{1, 0, 0}}));
}
