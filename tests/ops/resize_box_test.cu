#include "support/dice.cuh"
#include "support/resize_reference.cuh"

namespace {

namespace views = gi::views;
using row_of_bytes = picture<std::uint8_t>;

/// Pillow's own loop, for the stretch from `first` to `end`.
std::vector<int> pillow_indices(float first, float end, int count) {
  const double step = double(end - first) / count;
  std::vector<int> indices;
  for (double place = first + step * 0.5; std::ssize(indices) < count; place += step) indices.push_back(int(place));
  return indices;
}

}  // namespace

TEST_CASE("pillow_nearest takes the pixels that Pillow's running sum does") {
  const auto step = [](gi::extent size) { return views::resize(size, gi::filter::pillow_nearest); };
  require_same(row_of_bytes::of({0, 1, 2, 3, 4, 5, 6, 7}) >> step({6, 1}), row_of_bytes::of({0, 2, 3, 4, 5, 7}));
  auto pairs = size_pairs(10);
  pairs.push_back({{512, 96}, {384, 72}});
  pairs.push_back({{3840, 6}, {2880, 9}});
  for (const auto& sizes : pairs) {
    const auto source = noise<seven_bytes>(sizes.from);
    const auto columns = pillow_indices(0, float(sizes.from.width), sizes.to.width);
    const auto rows = pillow_indices(0, float(sizes.from.height), sizes.to.height);
    require_same(source >> step(sizes.to), draw(sizes.to, [&](int x, int y) { return source(columns[x], rows[y]); }));
  }
}

TEST_CASE("pillow_nearest follows that sum over long rows, and from any box") {
  dice roll(4);
  int off_centre = 0;
  for (int trial = 0; trial < 120; ++trial) {
    // Round ratios put many centres between two pixels.
    const int unit = roll.from(1, trial % 30 == 0 ? 100'000 : 1000);
    const int n = unit * roll.from(1, 12);
    const int m = unit * roll.from(1, 12);
    const float first = trial % 2 == 0 ? 0 : float(roll.from(0, 999)) / float(roll.from(1, 10));
    const gi::detail::box_axis axis(n + 1000, m, first, first + float(n));
    const auto kernel = gi::detail::make_resampler<int>(gi::filter::pillow_nearest, axis, axis);
    const auto expected = pillow_indices(first, first + float(n), m);
    for (int d = 0; d < m; ++d) {
      if (kernel.column(d).first != expected[d]) FAIL(d << " of " << n << " to " << m << " from " << first);
      off_centre += int(first == 0 && expected[d] != (2LL * d + 1) * n / (2 * m));
    }
  }
  REQUIRE(off_centre > 0);
}

TEST_CASE("A fractional box gives Pillow's values") {
  const auto row = row_of_bytes::of({0, 0, 0, 200, 200, 200, 40, 40, 250, 250, 0, 0});
  const auto column = row >> views::transpose();
  const auto require_values = [&](auto filter, std::initializer_list<std::uint8_t> from_pillow) {
    require_same(row >> views::resize({4, 1}, filter, {2.5F, 0, 9.5F, 1}), row_of_bytes::of(from_pillow));
    const auto down = [&](auto in, auto out) { return gi::resize(in, out, filter, {0, 2.5F, 1, 9.5F}); };
    require_same(run<std::uint8_t>({1, 4}, down, column) >> views::transpose(), row_of_bytes::of(from_pillow));
  };
  require_values(gi::filter::pillow_nearest, {200, 200, 40, 250});
  require_values(gi::filter::pillow_box, {200, 200, 40, 250});
  require_values(gi::filter::pillow_bilinear, {144, 180, 69, 208});
  require_values(gi::filter::pillow_bicubic, {146, 197, 48, 225});
  require_values(gi::filter::pillow_lanczos, {149, 205, 36, 238});
}

TEST_CASE(
    "The whole image as a box changes nothing, and any box gives the engines' and the plain form the same pixels") {
  dice roll(5);
  const auto require_boxes = [&](auto filter) {
    for (int trial = 0; trial < 12; ++trial) {
      const auto source = noise<uchar3>(roll.size(), trial);
      const gi::extent to = roll.size();
      const auto [width, height] = source.size;
      CAPTURE(trial, width, height, to.width, to.height);
      const gi::host_view<const uchar3> plain(reinterpret_cast<const uchar3*>(source.bytes.data()), source.size);
      require_same(source >> views::resize(to, filter, {0, 0, float(width), float(height)}),
                   draw(to, plain | views::resize(to, filter)));

      const auto place = [&](int side) { return float(roll.between(-0.5, 1.2) * side); };
      gi::box part{place(width), place(height), 0, 0};
      part.right = part.left + float(roll.between(0.01, 1.5) * width);
      part.bottom = part.top + float(roll.between(0.01, 1.5) * height);
      require_same(source >> views::resize(to, filter, part), draw(to, plain | views::resize(to, filter, part)));
    }
  };
  require_boxes(gi::filter::nearest);
  require_boxes(gi::filter::linear);
  require_boxes(gi::filter::area);
  require_boxes(gi::filter::pillow_bicubic);
}

TEST_CASE("Past the image a box sees its edge, and a senseless box is refused") {
  const auto row = row_of_bytes::of({10, 20, 30, 40});
  const auto require_edges = [&](auto filter) {
    require_same(row >> views::resize({8, 1}, filter, {-2, -5, 6, -4}),
                 row_of_bytes::of({10, 10, 10, 20, 30, 40, 40, 40}));
  };
  require_edges(gi::filter::pillow_nearest);
  require_edges(gi::filter::area);
  require_edges(gi::filter::pillow_bilinear);

  const gi::host_image<float> image({4, 4});
  for (const gi::box part : {gi::box{1, 0, 1, 2}, {0, 2, 2, 1}, {NAN, 0, 2, 2}, {0, 0, 2, INFINITY}, {0, 0, 2e7F, 2}})
    require_refusal(gi::check(image | views::resize({2, 2}, gi::filter::linear, part)), gi::status_code::bad_value,
                    {"resize box"});
}
