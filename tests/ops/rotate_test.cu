#include <cmath>
#include <numbers>

#include "support/warp_reference.cuh"

namespace {

/// Where destination pixel (x, y) comes from, in double.
gi::position origin(gi::rotation turn, gi::extent from, gi::extent to, int x, int y) {
  const double radians = turn.turn().degrees() * std::numbers::pi / 180;
  const gi::position centre = turn.centre_in(from);
  const double dx = (x - centre.x - (to.width - from.width) / 2.0) / turn.scale();
  const double dy = (y - centre.y - (to.height - from.height) / 2.0) / turn.scale();
  return {centre.x + dx * std::cos(radians) - dy * std::sin(radians),
          centre.y + dx * std::sin(radians) + dy * std::cos(radians)};
}

// The last two shrink so much that a tile's footprint does not fit in shared memory.
constexpr gi::rotation turns[] = {gi::degrees(30),        gi::degrees(-45),
                                  gi::degrees(0.7),       {gi::degrees(200), 2.5, {20.5, 31}},
                                  {gi::degrees(77), 0.3}, {gi::degrees(5), 0.001}};

template <class P, class Border>
void require_bilinear(Border border, outside kind, double constant = 0) {
  for (const gi::extent from : {gi::extent{1, 1}, gi::extent{3, 2}, gi::extent{210, 170}}) {
    const auto source = noise<P>(from);
    const endless values{source, kind, constant};
    const gi::extent to{from.width + 11, from.height + 4};
    const double slack = warp_slack(values.image);
    for (const gi::rotation turn : turns) {
      CAPTURE(from.width, turn.turn().degrees());
      require_near(
          run<P>(
              to, [&](auto in, auto out) { return gi::rotate(in, out, turn, gi::filter::linear, border); }, source),
          [&](int x, int y, int c) { return values.linear(origin(turn, from, to, x, y), c); }, slack);
    }
  }
}

}  // namespace

TEMPLATE_TEST_CASE("A linear rotation is bilinear, and its constant border takes part", "", MAIN_PIXELS, OWN_PIXELS) {
  require_bilinear<TestType>(gi::border::constant(), outside::constant);
}

TEST_CASE("A rotation takes a border of any colour, or repeats the edge") {
  require_bilinear<uchar3>(gi::border::constant(uchar3{200, 200, 200}), outside::constant, 200);
  require_bilinear<float>(gi::border::constant(0.25), outside::constant, 0.25);
  require_bilinear<uchar3>(gi::border::replicate, outside::replicate);
}

TEMPLATE_TEST_CASE("A nearest rotation moves whole pixels", "", uchar3, float, seven_bytes) {
  const auto source = noise<TestType>({150, 111});
  for (const gi::rotation turn : {turns[0], turns[3], turns[4]}) {
    require_same(source >> gi::views::rotate({140, 120}, turn, gi::filter::nearest),
                 draw({140, 120}, [&](int x, int y) {
                   const gi::position at = origin(turn, source.size, {140, 120}, x, y);
                   const auto column = int(std::floor(at.x + 0.5));
                   const auto row = int(std::floor(at.y + 0.5));
                   return column >= 0 && row >= 0 && column < 150 && row < 111 ? source(column, row) : TestType{};
                 }));
  }
}

TEMPLATE_TEST_CASE("Quarter turns give exactly the reoriented image, with no dark edge", "", MAIN_PIXELS) {
  for (const gi::extent size : {gi::extent{1, 1}, gi::extent{70, 33}, gi::extent{64, 64}}) {
    const auto source = noise<TestType>(size);
    const int right = size.width - 1;
    const int bottom = size.height - 1;
    const gi::extent turned{size.height, size.width};
    const auto by = [&](double degrees, gi::extent to) {
      return source >> gi::views::rotate(to, gi::degrees(degrees));
    };
    const auto clockwise = draw(turned, [&](int x, int y) { return source(y, bottom - x); });
    require_same(by(90, turned), draw(turned, [&](int x, int y) { return source(right - y, x); }));
    require_same(by(180, size), draw(size, [&](int x, int y) { return source(right - x, bottom - y); }));
    require_same(by(270, turned), clockwise);
    require_same(by(-450, turned), clockwise);
    require_same(by(360, size), source);
  }
}

TEST_CASE("A centre stays where it is, and radians are an angle too") {
  const auto source = noise<float>({40, 30});
  REQUIRE(std::abs((source >> gi::views::rotate({gi::radians(1), 1.7, {7, 21}}))(7, 21) - source(7, 21)) < 1e-6);
  REQUIRE(std::abs(gi::radians(std::numbers::pi).degrees() - 180) < 1e-12);
}
