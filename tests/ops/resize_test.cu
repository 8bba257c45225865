#include <cmath>

#include "support/testing.cuh"

namespace {

struct size_pair {
  gi::extent from;
  gi::extent to;
};

/// Edge cases, then seeded sizes that grow and shrink each axis by up to a hundred times.
std::vector<size_pair> size_pairs(int random_ones) {
  std::vector<size_pair> pairs{{{1, 1}, {5, 4}},     {{2, 3}, {131, 70}},    {{9, 7}, {1, 1}},
                               {{3, 200}, {7, 31}},  {{300, 90}, {200, 60}}, {{100, 50}, {200, 100}},
                               {{64, 64}, {64, 64}}, {{8000, 2}, {3, 3}}};
  std::mt19937 random(3);
  const auto side = [&] { return int(std::exp2(double(random() % 8000) / 1000)); };
  for (int i = 0; i < random_ones; ++i) pairs.push_back({{side(), side()}, {side(), side()}});
  return pairs;
}

template <class P, class Filter>
picture<P> resized(const picture<P>& source, gi::extent size, Filter filter) {
  return run<P>(size, [=](auto in, auto out) { return gi::resize(in, out, filter); }, source);
}

struct linear_tap {
  int index;
  float share;

  linear_tap(int d, int n, int m) {
    const auto position = float((d + 0.5) * (1 / (double(m) / n)) - 0.5);
    index = int(std::floor(position));
    share = position - float(index);
  }
};

/// OpenCV's 8-bit INTER_LINEAR, one value at a time.
int opencv_linear(const numbers& source, gi::extent size, int x, int y, int c) {
  linear_tap column(x, source.size.width, size.width);
  const linear_tap row(y, source.size.height, size.height);
  if (column.index < 0 || column.index >= source.size.width - 1) {
    column.index = std::clamp(column.index, 0, source.size.width - 1);
    column.share = 0;
  }
  const auto fixed = [](float weight) { return int(std::lrint(weight * 2048)); };
  const auto across = [&](int at) {
    return int(source.clamped(column.index, at, c)) * fixed(1 - column.share) +
           int(source.clamped(column.index + 1, at, c)) * fixed(column.share);
  };
  return (((fixed(1 - row.share) * (across(row.index) >> 4)) >> 16) +
          ((fixed(row.share) * (across(row.index + 1) >> 4)) >> 16) + 2) >>
         2;
}

double plain_linear(const numbers& source, gi::extent size, int x, int y, int c) {
  const linear_tap column(x, source.size.width, size.width);
  const linear_tap row(y, source.size.height, size.height);
  const auto across = [&](int at) {
    return std::lerp(source.clamped(column.index, at, c), source.clamped(column.index + 1, at, c),
                     double(column.share));
  };
  return std::lerp(across(row.index), across(row.index + 1), double(row.share));
}

}  // namespace

TEMPLATE_TEST_CASE("nearest picks the pixel under each centre", "", MAIN_PIXELS, OWN_PIXELS, seven_bytes, record) {
  for (const size_pair& sizes : size_pairs(10)) {
    const auto source = noise<TestType>(sizes.from);
    require_same(resized(source, sizes.to, gi::filter::nearest), draw(sizes.to, [&](int x, int y) {
                   return source((2 * x + 1) * sizes.from.width / (2 * sizes.to.width),
                                 (2 * y + 1) * sizes.from.height / (2 * sizes.to.height));
                 }));
  }
}

TEST_CASE("nearest equals its integer formula up to the longest side") {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 200'000; ++trial) {
    const auto m = std::int64_t(random() % (gi::max_side >> trial % 20)) + 1;
    // Every other source is a multiple of the destination, where centres fall on whole numbers.
    const auto n = trial % 2 == 0 ? std::int64_t(random() % gi::max_side) + 1
                                  : std::min<std::int64_t>(m * (trial % 14 + 1), gi::max_side);
    const auto d = std::int64_t(random() % m);
    const auto kernel = gi::detail::resize_kernel<int>(gi::filter::nearest, {int(n), int(m)}, {1, 1});
    if (kernel.column(int(d)).first != (2 * d + 1) * n / (2 * m)) FAIL(d << " of " << n << " to " << m);
  }
  SUCCEED();
}

TEMPLATE_TEST_CASE("linear is OpenCV's at 8 bits and bilinear at other depths", "", MAIN_PIXELS, OWN_PIXELS, __half,
                   uchar2) {
  for (const size_pair& sizes : size_pairs(20)) {
    CAPTURE(sizes.from.width, sizes.from.height, sizes.to.width, sizes.to.height);
    const auto source = noise<TestType>(sizes.from);
    const numbers values = source;
    require_near(resized(source, sizes.to, gi::filter::linear), [&](int x, int y, int c) {
      return values.full_scale == 255 ? opencv_linear(values, sizes.to, x, y, c)
                                      : plain_linear(values, sizes.to, x, y, c);
    });
  }
}
