#include <array>
#include <cmath>

#include "support/testing.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;

double linear_light(double level) { return level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4); }

}  // namespace

TEST_CASE("Known colours have their HSV and YCbCr values, in any channel order, and alpha stays") {
  using row = picture<gi::bgra8>;
  const auto colours = row::of({{0, 0, 255, 1}, {0, 255, 0, 2}, {255, 0, 0, 3}, {128, 128, 128, 4}, {255, 0, 255, 5}});
  const auto hsv =
      row::of({{0, 255, 255, 1}, {60, 255, 255, 2}, {120, 255, 255, 3}, {0, 0, 128, 4}, {150, 255, 255, 5}});
  require_same(run<gi::bgra8>(colours.size, [](auto in, auto out) { return gi::rgb_to_hsv(in, out); }, colours), hsv);
  require_same(run<gi::bgra8>(colours.size, [](auto in, auto out) { return gi::hsv_to_rgb(in, out); }, hsv), colours);
  require_same(
      run<gi::bgra8>(
          colours.size, [](auto in, auto out) { return gi::rgb_to_ycbcr(in, out); }, colours),
      row::of({{76, 85, 255, 1}, {150, 43, 21, 2}, {29, 255, 107, 3}, {128, 128, 128, 4}, {105, 213, 235, 5}}));
}

TEST_CASE("HSV and YCbCr keep their order in a destination of another colour order") {
  const auto blue = picture<gi::bgr8>::of({{255, 0, 0}});
  const auto hsv = picture<uchar3>::of({{120, 255, 255}});
  require_same(
      run<uchar3>(blue.size, [](auto in, auto out) { return gi::convert(in | views::rgb_to_hsv(), out); }, blue), hsv);
  require_same(
      blue >> (views::rgb_to_hsv() | views::flip(gi::axis::x) | views::resize({1, 1}) | views::convert<uchar3>()), hsv);
  require_near(blue >> (views::rgb_to_ycbcr() | views::convert<float3>()),
               [](int, int, int c) { return std::array{29, 255, 107}[c] / 255.0; });
  require_same(blue >> (views::rgb_to_hsv() | views::hsv_to_rgb() | views::convert<uchar3>()),
               picture<uchar3>::of({{0, 0, 255}}));
}

TEMPLATE_TEST_CASE("HSV and YCbCr come back to the colour they came from", "", gi::bgra8, float3) {
  const auto source = noise<TestType>(small_size);
  const numbers original = source;
  const bool bytes = original.full_scale == 255;
  // An 8-bit hue has steps of two degrees, which are 8.5 levels.
  require_near(source >> views::rgb_to_hsv() >> views::hsv_to_rgb(), original, bytes ? 5 : 1e-5);
  require_near(
      run<TestType>(
          small_size, [](auto in, auto out) { return gi::ycbcr_to_rgb(in, out); }, source >> views::rgb_to_ycbcr()),
      original, bytes ? 1 : 1e-3);
}

TEST_CASE("sRGB decodes to linear light at any depth, and every 8-bit value comes back") {
  const auto ramp =
      draw({256, 1}, [](int x, int) { return gi::bgra8{std::uint8_t(x), std::uint8_t(255 - x), 7, std::uint8_t(x)}; });
  const auto light = run<float4>(ramp.size, [](auto in, auto out) { return gi::srgb_to_linear(in, out); }, ramp);
  const numbers levels = ramp;
  require_near(light,
               [&](int x, int y, int c) { return c == 3 ? x / 255.0 : linear_light(levels(x, y, 2 - c) / 255); });
  REQUIRE(light(255, 0).z == 1);
  require_same(run<gi::bgra8>(ramp.size, [](auto in, auto out) { return gi::linear_to_srgb(in, out); }, light), ramp);
}

TEST_CASE("Gamma is a power of any float, mirrored below zero") {
  const auto source =
      draw({2000, 1}, [](int x, int) { return std::exp2(float(x - 1490) / 10.03F) * (x % 5 == 0 ? -1 : 1); });
  for (const double exponent : {1 / 64.0, 0.5, 1.0, 2.25}) {
    const auto result =
        run<float>(source.size, [&](auto in, auto out) { return gi::gamma(in, out, exponent); }, source);
    double worst = 0;
    for (int x = 0; x < 2000; ++x) {
      const double wanted = std::copysign(std::pow(std::abs(double(source(x, 0))), exponent), source(x, 0));
      worst = std::max(worst, (std::abs(result(x, 0) - wanted) - 0x1p-149) / std::max(std::abs(wanted), 0x1p-149));
    }
    REQUIRE(worst < 2e-7 * std::max(exponent, 1.0));
  }
  require_same(picture<float>::of({0, 1, INFINITY, 1e30F}) >> views::gamma(64),
               picture<float>::of({0, 1, INFINITY, INFINITY}));
  const numbers bytes = noise<uchar4>(small_size);
  require_near(noise<uchar4>(small_size) >> views::gamma(2.2), [&](int x, int y, int c) {
    return c == 3 ? bytes(x, y, c) : 255 * std::pow(bytes(x, y, c) / 255, 2.2);
  });
}

TEST_CASE("A colour matrix weighs channels and adds an offset") {
  const auto source = noise<uchar3>(small_size);
  const numbers in = source;
  const double sepia[3][4] = {{0.393, 0.769, 0.189, 5}, {0.349, 0.686, 0.168, -20}, {0.272, -0.534, 0.131, 0}};
  require_near(source >> views::colour_matrix(sepia), [&](int x, int y, int c) {
    return sepia[c][0] * in(x, y, 0) + sepia[c][1] * in(x, y, 1) + sepia[c][2] * in(x, y, 2) + sepia[c][3];
  });
  require_near(run<float2>(
                   small_size,
                   [](auto from, auto to) { return gi::colour_matrix(from, to, {{1, -1, 0}, {0, 0, 0.5}}); }, source),
               [&](int x, int y, int c) { return c == 0 ? in(x, y, 0) - in(x, y, 1) : in(x, y, 2) / 2; });
}

TEST_CASE("Grey takes weights for red, green and blue, and can be Pillow's") {
  const auto source = noise<gi::bgr8>(small_size);
  require_same(
      run<std::uint8_t>(
          small_size, [](auto in, auto out) { return gi::grey(in, out, {0.299, 0.587, 0.114}); }, source),
      draw(small_size, [&](int x, int y) {
        return std::uint8_t((19595 * source(x, y).r + 38470 * source(x, y).g + 7471 * source(x, y).b + 32768) >> 16);
      }));
  require_same(picture<gi::bgr8>::of({{0, 0, 200}, {200, 0, 0}}) >> views::grey({32, 0, -32}),
               picture<std::uint8_t>::of({255, 0}));
  require_same(picture<float4>::of({{1, 2, 4, 8}}) >> views::grey({1, 0.5, -1}), picture<float>::of({-2}));
}

TEST_CASE("A table is a palette for one channel and a curve for several, and its ends take what lies beyond") {
  const auto look_up = [](auto in, auto table, auto out) { return gi::lookup(in, out, table); };
  const auto palette = noise<uchar3>({256, 1}, 2);
  require_same(run<uchar3>({5, 1}, look_up, picture<int>::of({3, 255, 0, -7, 1 << 30}), palette),
               picture<uchar3>::of({palette(3, 0), palette(255, 0), palette(0, 0), palette(0, 0), palette(255, 0)}));

  const auto source = noise<uchar3>(small_size);
  const auto curve = noise<float>({200, 1}, 3);
  const numbers in = source, shared = curve, own = palette;
  require_near(run<float3>(small_size, look_up, source, curve),
               [&](int x, int y, int c) { return shared.clamped(int(in(x, y, c)), 0, 0); });
  require_near(run(
                   source, [](auto table, auto out) { return gi::copy(out | views::lookup(table), out); }, palette),
               [&](int x, int y, int c) { return own(int(in(x, y, c)), 0, c); });
}

TEST_CASE("A threshold has OpenCV's five rules, and may change the depth") {
  using enum gi::threshold_rule;
  using row = picture<std::uint8_t>;
  const auto with = [](double level, gi::threshold_rule rule) {
    return row::of({0, 100, 101, 255}) >> views::threshold(level, rule);
  };
  require_same(with(100.9, binary), row::of({0, 0, 255, 255}));
  require_same(with(100, binary_inverted), row::of({255, 255, 0, 0}));
  require_same(with(100.9, truncate), row::of({0, 100, 100, 100}));
  require_same(with(100, to_zero), row::of({0, 0, 101, 255}));
  require_same(with(100, to_zero_inverted), row::of({0, 100, 0, 0}));
  require_same(with(-0.5, binary), row::of({255, 255, 255, 255}));
  require_same(run<std::uint8_t>(
                   {3, 1}, [](auto in, auto out) { return gi::threshold(in, out, 0.5); },
                   picture<float>::of({0.5F, 0.51F, NAN})),
               row::of({0, 255, 0}));
}

TEST_CASE("Channels are picked, split and merged in the order they are stored") {
  const auto source = noise<uchar3>(small_size);
  const auto channel = [&](int c) {
    return draw(small_size, [&](int x, int y) { return source.bytes[source.offset(x, y) + c]; });
  };
  require_same(source >> views::pick_channels<1>(), channel(1));
  require_same(run<uchar4>(
                   small_size, [](auto in, auto out) { return gi::pick_channels<2, 0, 0, 1>(in, out); }, source),
               draw(small_size, [&](int x, int y) {
                 return uchar4{source(x, y).z, source(x, y).x, source(x, y).x, source(x, y).y};
               }));

  const auto side_by_side = run<std::uint8_t>(
      {3 * small_size.width, small_size.height},
      [](auto in, auto out) {
        const auto part = [&](int index) {
          return out.subview({index * small_size.width, 0, small_size.width, small_size.height});
        };
        return gi::split(in, {part(2), part(0), part(1)});
      },
      source);
  const std::array planes{channel(1), channel(2), channel(0)};
  require_same(side_by_side, draw(side_by_side.size,
                                  [&](int x, int y) { return planes[x / small_size.width](x % small_size.width, y); }));

  require_same(run<uchar3>(
                   small_size, [](auto a, auto b, auto c, auto out) { return gi::merge({a, b, c}, out); }, channel(0),
                   channel(1), channel(2)),
               source);
  require_same(
      run<uchar4>(
          small_size, [](auto in, auto mask, auto out) { return gi::copy(in | views::merge<uchar4>(mask), out); },
          source, channel(0)),
      draw(small_size,
           [&](int x, int y) { return uchar4{source(x, y).x, source(x, y).y, source(x, y).z, source(x, y).x}; }));
}

TEST_CASE("Colour steps refuse bad values, tables and planes") {
  gi::host_image<uchar3> colour({4, 2});
  gi::host_image<std::uint8_t> a({4, 2}), b({4, 2}), small({3, 2});
  require_refusal(gi::copy(colour | views::colour_matrix({{1, NAN, 0}}), a), code::bad_value, {"colour matrix", "nan"});
  require_refusal(gi::grey(colour, a, {1, 33, 0}), code::bad_value, {"grey weights", "33"});
  require_refusal(gi::gamma(a, a, 0), code::bad_value, {"gamma exponent is 0"});
  require_refusal(gi::threshold(a, a, NAN), code::bad_value, {"threshold level"});
  require_refusal(gi::threshold(a, a, 1, gi::threshold_rule(5)), code::bad_value, {"threshold rule is 5"});
  require_refusal(gi::lookup(a, a, b), code::bad_size, {"table is 4x2"});
  require_refusal(gi::lookup(a, a, b.subview({0, 0, 0, 1})), code::bad_size, {"table is empty"});
  require_refusal(gi::lookup(a, a, a.subview({0, 0, 4, 1})), code::overlap, {"table"});
  require_refusal(gi::split(colour, {a, b, small}), code::size_mismatch, {"plane 2 is 3x2", "4x2"});
  require_refusal(gi::split(colour, {a, b, b}), code::overlap, {"planes 1 and 2"});
  require_refusal(gi::merge({a, small, b}, colour), code::size_mismatch, {"plane 1 is 3x2"});
}
