#include <climits>

#include "support/fusion.cuh"
#include "support/warp_reference.cuh"

namespace views = gi::views;

TEST_CASE("Padding continues the image with each border, from a corner anywhere") {
  for_each_border([](auto border, outside kind) {
    for (const gi::extent size : {gi::extent{1, 1}, gi::extent{3, 2}, gi::extent{70, 21}}) {
      const auto source = noise<uchar3>(size);
      const endless reference{source, kind};
      for (const gi::point corner : {gi::point{11, 7}, gi::point{-5, -1}, gi::point{INT_MAX, INT_MIN}}) {
        require_near(run<uchar3>(
                         {101, 33}, [&](auto in, auto out) { return gi::pad(in, out, corner, border); }, source),
                     [&](int x, int y, int c) { return reference(double(x) - corner.x, double(y) - corner.y, c); });
      }
    }
  });
}

TEST_CASE("Padding after a resize, a rotation or a blur equals its steps") {
  const auto source = noise<uchar3>({90, 70});
  const auto pad = views::pad({700, 150}, {301, 70}, gi::border::constant(114));
  require_fused_equals_steps(source, views::resize({61, 33}), pad);
  require_fused_equals_steps(source, views::resize({61, 33}, gi::filter::pillow_bilinear), pad);
  require_fused_equals_steps(source, views::rotate(gi::degrees(20)), pad);
  require_fused_equals_steps(source, pad, views::box_blur({3, 3}), views::pad({1300, 170}, {550, 9}));
}

TEMPLATE_TEST_CASE("Each EXIF orientation is put upright", "", uchar3, seven_bytes) {
  for (const gi::extent size : test_sizes) {
    const auto source = noise<TestType>(size);
    for (int tag = 1; tag <= 8; ++tag) {
      const auto turn = gi::orientation(tag);
      // The EXIF standard gives the side where the stored row 0, and the stored column 0, belong.
      const char row = "TTBBLRRL"[tag - 1];
      const char column = "LRRLTTBB"[tag - 1];
      const gi::extent upright = tag > 4 ? gi::extent{size.height, size.width} : size;
      CAPTURE(tag, size.width);
      REQUIRE(gi::oriented_size(size, turn) == upright);
      require_same(
          run<TestType>(
              upright, [&](auto in, auto out) { return gi::orient(in, out, turn); }, source),
          draw(upright, [&](int x, int y) {
            const auto from = [&](char side) {
              return side == 'T' ? y : side == 'B' ? upright.height - 1 - y : side == 'L' ? x : upright.width - 1 - x;
            };
            return source(from(column), from(row));
          }));
    }
  }
}

TEST_CASE("Quarter turns equal rotations, and other orientations are refused") {
  const auto source = noise<uchar3>({70, 33});
  for (const int count : {-5, 0, 1, 2, 3, 4}) {
    const gi::angle turn = gi::degrees(90 * count);
    require_same(source >> views::orient(gi::quarter_turns(count)),
                 source >> views::rotate(gi::rotated_size(source.size, turn), turn));
  }
  require_fused_equals_steps(source, views::orient(gi::orientation::transverse));
  gi::host_image<uchar3> image({2, 2});
  require_refusal(gi::orient(gi::host_image<uchar3>({2, 2}), image, gi::orientation(9)), gi::status_code::bad_value,
                  {"orientation is 9"});
  require_refusal(gi::copy(image | views::pad({-1, 2}, {}), image), gi::status_code::bad_size, {"pad size is -1x2"});
}
