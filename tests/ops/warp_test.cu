#include <cmath>

#include "support/fusion.cuh"
#include "support/warp_reference.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;

constexpr gi::affine sheared(1.21, 0.33, -20.5, -0.4, 0.87, 31.25);
constexpr gi::homography tilted(1.1, 0.2, -9, -0.1, 0.9, 4, 0.002, -0.001, 1);
// The destination's line x + y/2 = 61.3 comes from infinity.
const gi::homography horizon = gi::homography(1, 0.1, 3, 0, 1, -5, -1 / 61.3, -0.5 / 61.3, 1).inverse();

template <class P, class Matrix, class Border>
void require_linear(const picture<P>& source, gi::extent size, const Matrix& matrix, Border border, outside kind,
                    double more_slack = 0) {
  const endless reference{source, kind};
  const Matrix back = matrix.inverse();
  CAPTURE(kind, source.size.width, matrix.rows[0][2]);
  require_near(
      run<P>(
          size, [&](auto in, auto out) { return gi::warp(in, out, matrix, gi::filter::linear, border); }, source),
      [&](int x, int y, int c) { return reference.linear(back({double(x), double(y)}), c); },
      warp_slack(reference.image) + more_slack);
}

struct ripple {
  GPUIMG_HOST_DEVICE float2 operator()(int x, int y) const {
    return {float(x) + float(y % 7) * 0.375F - 2, float(y - x % 5) * 1.25F};
  }
};

}  // namespace

TEST_CASE("An affine warp is bilinear with every border, even after a move by 6e9 pixels") {
  for_each_border([](auto border, outside kind) {
    for (const gi::extent size : {gi::extent{1, 1}, gi::extent{2, 3}, gi::extent{97, 70}}) {
      for (const gi::affine matrix : {sheared, gi::affine::scale(0.11, 0.2) * sheared, gi::affine::translate(6e9, 0.5),
                                      gi::affine::translate(-3.25, -6e9 - 0.5)})
        require_linear(noise<uchar3>(size), {90, 50}, matrix, border, kind);
    }
  });
}

TEST_CASE("A perspective warp is bilinear with every border, even where its horizon crosses the destination") {
  const auto source = noise<float>({97, 70});
  for_each_border([&](auto border, outside kind) {
    require_linear(source, {90, 50}, tilted, border, kind);
    require_linear(source, {90, 50}, horizon, border, kind, 1e-3);
    require_linear(source, {40, 9}, gi::homography(gi::affine::translate(6e9, 0.5)), border, kind);
  });
}

TEMPLATE_TEST_CASE("A perspective warp serves any pixel", "", std::uint8_t, uchar3, spectrum) {
  require_linear(noise<TestType>({97, 70}), {90, 50}, tilted, gi::border::constant(), outside::constant);
}

TEST_CASE("A destination pixel exactly on the horizon takes the border") {
  const auto result = noise<float>({9, 9}) >> views::warp({9, 3}, gi::homography(1, 0, 0, 0, 1, 0, 0.25, 0, 1));
  for (int y = 0; y < 3; ++y) REQUIRE(result(4, y) == 0);
}

TEST_CASE("Coordinates are accurate at the far corner of a 30,000-pixel image") {
  // A repeating source stands for a large one, and the crop leaves all but the corner unmade.
  const auto source = noise<float>({61, 47});
  const endless reference{source, outside::wrap};
  const auto require_accurate = [&](auto matrix) {
    const auto back = matrix.inverse();
    require_near(
        source >> (views::warp({30000, 30000}, matrix, gi::filter::linear, gi::border::wrap) |
                   views::crop({29950, 29970, 50, 30})),
        [&](int x, int y, int c) { return reference.linear(back({x + 29950.0, y + 29970.0}), c); }, 2e-5);
  };
  require_accurate(gi::affine::rotate(gi::degrees(1), {15000, 15000}));
  require_accurate(gi::homography(1.1, 0.02, -9, -0.01, 0.9, 4, 2e-6, -1e-6, 1));
}

TEMPLATE_TEST_CASE("A cubic warp has Keys' weights, and keeps a flat image flat", "", uchar3, float) {
  const auto source = noise<TestType>({97, 70});
  const endless reference{source, outside::replicate};
  const auto step = [](const gi::affine& matrix, double a) {
    return views::warp({90, 50}, matrix, gi::filter::cubic(a), gi::border::replicate);
  };
  for (const auto& [matrix, a] : {std::pair{sheared, -0.75}, std::pair{gi::affine::scale(0.3, 0.2), -1.0}}) {
    require_near(
        source >> step(matrix, a),
        [&, back = matrix.inverse(), parameter = a](int x, int y, int c) {
          return reference.cubic(back({double(x), double(y)}), c, parameter);
        },
        warp_slack(reference.image));
  }
  const auto flat = [&](int, int) { return source(0, 0); };
  require_same(draw({9, 5}, flat) >> step(sheared, -0.75), draw({90, 50}, flat));
  require_same(source >> step({}, -0.75), draw({90, 50}, source));
}

TEST_CASE("A remap samples where its table or its function says") {
  const auto source = noise<uchar4>({80, 60});
  const endless reference{source};
  const auto table = draw({77, 41}, ripple{});
  const auto by_table =
      run<uchar4>(table.size, [](auto in, auto map, auto out) { return gi::remap(in, out, map); }, source, table);
  require_near(
      by_table, [&](int x, int y, int c) { return reference.linear({table(x, y).x, table(x, y).y}, c); }, 0.125);
  require_same(
      run<uchar4>(table.size, [](auto in, auto out) { return gi::remap(in, out, ripple{}); }, source), by_table);
}

TEST_CASE("NaN, infinity and huge places in a remap table give border pixels") {
  const auto source = noise<std::uint8_t>({7, 5});
  const auto table =
      picture<float2>::of({{NAN, 1}, {2, NAN}, {INFINITY, 1}, {2, -INFINITY}, {3e38F, -3e38F}, {0x1p33F, 1}, {3, 2}});
  const auto with = [&](auto border) {
    return run<std::uint8_t>(
        table.size, [&](auto in, auto map, auto out) { return gi::remap(in, out, map, gi::filter::linear, border); },
        source, table);
  };
  using row = picture<std::uint8_t>;
  require_same(with(gi::border::constant(9)), row::of({9, 9, 9, 9, 9, 9, source(3, 2)}));
  require_same(with(gi::border::replicate), row::of({source(0, 1), source(2, 0), source(6, 1), source(2, 0),
                                                     source(6, 0), source(6, 1), source(3, 2)}));
  REQUIRE(with(gi::border::wrap)(5, 0) == source((1LL << 33) % 7, 1));
}

TEST_CASE("A transparent border leaves the destination, which shows through a smooth edge") {
  const auto sprite = noise<uchar3>({40, 25}, 1);
  const auto canvas = noise<uchar3>({150, 100}, 2);
  const numbers under = canvas;
  const auto require_drawn = [&](auto matrix) {
    const auto back = matrix.inverse();
    const auto drawn = run(
        canvas,
        [&](auto in, auto out) { return gi::warp(in, out, matrix, gi::filter::linear, gi::border::transparent); },
        sprite);
    endless reference{sprite};
    require_near(
        drawn,
        [&](int x, int y, int c) {
          reference.constant = under(x, y, c);
          return reference.linear(back({double(x), double(y)}), c);
        },
        0.5);
  };
  const gi::affine turn = gi::affine::rotate(gi::degrees(33));
  for (const double x : {50.0, -20.0, 140.0, 6e9}) require_drawn(gi::affine::translate(x, 45) * turn);
  require_drawn(tilted);
  require_drawn(gi::homography(1, 0, 0, 0, 1, 0, -0.0301, 0, 1));
}

TEST_CASE("With nearest, a transparent border moves whole pixels of any type") {
  const auto sprite = noise<seven_bytes>({20, 10}, 1);
  const auto canvas = noise<seven_bytes>({50, 40}, 2);
  require_same(run(
                   canvas,
                   [](auto in, auto out) {
                     return gi::rotate(in, out, gi::degrees(90), gi::filter::nearest, gi::border::transparent);
                   },
                   sprite),
               draw(canvas.size, [&](int x, int y) {
                 return x >= 20 && x < 30 && y >= 10 && y < 30 ? sprite(29 - y, x - 20) : canvas(x, y);
               }));
}

TEST_CASE("A perspective between other steps equals its steps") {
  require_fused_equals_steps(noise<uchar3>({97, 70}), views::flip(gi::axis::x), views::warp({90, 50}, tilted),
                             views::crop({3, 1, 81, 45}));
}

TEST_CASE("A warp refuses a matrix that it cannot invert, and a remap a table of another size") {
  const gi::host_image<float> source({4, 4});
  gi::host_image<float> result({4, 4});
  require_refusal(gi::warp(source, result, gi::affine(1, 0, NAN, 0, 1, 0)), code::bad_value,
                  {"warp matrix", "nan", "column 2"});
  require_refusal(gi::warp(source, result, gi::affine(1, 2, 0, 2, 4, 0)), code::bad_value, {"singular"});
  require_refusal(gi::warp(source, result, gi::affine::scale(1e-9, 1)), code::bad_value, {"warp matrix shrinks"});
  require_refusal(gi::warp(source, result, gi::homography(1, 0, 0, 0, 1, 0, 0, 0, 0)), code::bad_value, {"singular"});
  require_refusal(gi::warp(source, result, gi::homography(1, 0, 0, 0, 1, 0, INFINITY, 0, 1)), code::bad_value,
                  {"inf", "row 2"});
  require_refusal(gi::warp(source, result, gi::affine(), gi::filter::cubic(1), gi::border::replicate), code::bad_value,
                  {"cubic parameter"});
  require_refusal(gi::warp(result, result, gi::affine()), code::overlap, {"source"});
  require_refusal(gi::remap(source, result, gi::host_image<float2>({5, 4})), code::size_mismatch, {"4x4", "5x4"});
  require_refusal(gi::remap(source, result, gi::host_view<float2>(nullptr, {4, 4})), code::null_pointer, {"map"});
}
