// Fill, copy, crop, flip and transpose.
#include <climits>

#include "support/testing.cuh"

TEMPLATE_TEST_CASE("Steps that move pixels put each one in its place", "", MAIN_PIXELS, OWN_PIXELS, seven_bytes,
                   record) {
  for (const gi::extent size : test_sizes) {
    const auto source = noise<TestType>(size);
    const int right = size.width - 1;
    const int bottom = size.height - 1;

    const gi::rect area{size.width / 7, size.height / 3, size.width - size.width / 7, size.height - size.height / 2};
    const gi::extent cut{area.width, area.height};
    require_same(run<TestType>(
                     cut, [&](auto in, auto out) { return gi::crop(in, out, area); }, source),
                 draw(cut, [&](int x, int y) { return source(area.x + x, area.y + y); }));

    for (const gi::axis axis : {gi::axis::x, gi::axis::y, gi::axis::both}) {
      require_same(run<TestType>(
                       size, [&](auto in, auto out) { return gi::flip(in, out, axis); }, source),
                   draw(size, [&](int x, int y) {
                     return source(axis == gi::axis::y ? x : right - x, axis == gi::axis::x ? y : bottom - y);
                   }));
    }

    const gi::extent turned{size.height, size.width};
    require_same(run<TestType>(
                     turned, [](auto in, auto out) { return gi::transpose(in, out); }, source),
                 draw(turned, [&](int x, int y) { return source(y, x); }));

    const TestType value = source(0, 0);
    require_same(run<TestType>(size, [&](auto out) { return gi::fill(out, value); }),
                 draw(size, [&](int, int) { return value; }));
  }
}

TEST_CASE("fill takes braces, or one number for all channels") {
  require_same(run<uchar3>({1, 1}, [](auto out) { return gi::fill(out, {1, 2, 3}); }),
               picture<uchar3>::of({{1, 2, 3}}));
  require_same(run<uchar3>({1, 1}, [](auto out) { return gi::fill(out, 300); }),
               picture<uchar3>::of({{255, 255, 255}}));
}

TEST_CASE("A crop must fit both its image and its destination") {
  gi::host_image<std::uint8_t> source({700, 700});
  gi::host_image<std::uint8_t> destination({641, 641});
  gi::fill(source, 9).check();
  gi::fill(destination, 0).check();
  require_refusal(gi::crop(source, destination, {0, 0, 642, 642}), gi::status_code::size_mismatch,
                  {"642x642", "641x641"});
  for (const gi::rect area : {gi::rect{60, 59, 641, 641},
                              {59, 60, 641, 641},
                              {-1, 0, 641, 641},
                              {INT_MAX, 0, 641, 641},
                              {5, 0, INT_MAX, 641},
                              {0, INT_MIN, 641, 641},
                              {650, 0, -641, 641}}) {
    require_refusal(gi::crop(source, destination, area), gi::status_code::out_of_bounds, {"crop rectangle", "700x700"});
  }
  REQUIRE(destination(0, 0) == 0);
  REQUIRE(gi::crop(source, destination, {59, 59, 641, 641}));
  REQUIRE(destination(640, 640) == 9);
}
