#include <cmath>
#include <numeric>
#include <thread>

#include "support/fusion.cuh"
#include "support/warp_reference.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;
using weights = std::vector<double>;

/// Pairs of an image's size and a neighbourhood's. The wide ones take several tiles.
constexpr gi::extent cases[][2] = {{{1, 1}, {3, 3}},    {{2, 3}, {63, 7}},   {{530, 11}, {3, 3}}, {{270, 9}, {9, 1}},
                                   {{470, 3}, {63, 1}}, {{21, 70}, {1, 63}}, {{64, 20}, {4, 6}},  {{19, 5}, {1, 1}}};

void require_filtered(const numbers& got, const endless& source, const weights& across, const weights& down,
                      double slack) {
  CAPTURE(got.size.width, across.size(), down.size(), source.border);
  require_near(
      got,
      [&](int x, int y, int c) {
        double sum = 0;
        for (int j = 0; j < std::ssize(down); ++j) {
          for (int i = 0; i < std::ssize(across); ++i)
            sum += across[i] * down[j] * source(x + i - int(across.size() / 2), y + j - int(down.size() / 2), c);
        }
        return sum;
      },
      slack);
}

void require_extreme(const numbers& got, const numbers& source, gi::extent taps, double sign) {
  CAPTURE(got.size.width, taps.width, taps.height);
  require_near(got, [&](int x, int y, int c) {
    double best = -double(INFINITY);
    for (int j = std::max(y - taps.height / 2, 0); j <= y + (taps.height - 1) / 2 && j < source.size.height; ++j) {
      for (int i = std::max(x - taps.width / 2, 0); i <= x + (taps.width - 1) / 2 && i < source.size.width; ++i)
        best = std::max(best, sign * source(i, j, c));
    }
    return sign * best;
  });
}

weights gaussian(int count, double sigma) {
  weights all;
  for (int k = -(count / 2); k <= count / 2; ++k) all.push_back(std::exp(-k * k / (2 * sigma * sigma)));
  const double sum = std::accumulate(all.begin(), all.end(), 0.0);
  for (double& weight : all) weight /= sum;
  return all;
}

}  // namespace

TEMPLATE_TEST_CASE("Erosion takes the least value in the rectangle, and ignores the outside", "", std::uint8_t, uchar3,
                   float, spectrum) {
  for (const auto& [size, taps] : cases) {
    const auto source = noise<TestType>(size);
    require_extreme(run<TestType>(
                        size, [area = taps](auto in, auto out) { return gi::erode(in, out, area); }, source),
                    source, taps, -1);
  }
}

TEMPLATE_TEST_CASE("Dilation takes the largest", "", uchar4, std::int16_t, __half) {
  for (const auto& [size, taps] : cases) {
    const auto source = noise<TestType>(size);
    require_extreme(run<TestType>(
                        size, [area = taps](auto in, auto out) { return gi::dilate(in, out, area); }, source),
                    source, taps, 1);
  }
}

TEST_CASE("Erosion passes over NaN") {
  require_same(picture<float>::of({NAN, 2, NAN, 1, 3}) >> views::erode(), picture<float>::of({2, 2, 1, 1, 1}));
}

TEMPLATE_TEST_CASE("A box blur is the rectangle's mean, rounded once", "", std::uint8_t, uchar3, float4, rgb565,
                   depth) {
  for (const auto& [size, taps] : cases) {
    const auto source = noise<TestType>(size);
    require_filtered(run<TestType>(
                         size, [area = taps](auto in, auto out) { return gi::box_blur(in, out, area); }, source),
                     {source, outside::reflect_101}, weights(taps.width, 1.0 / taps.width),
                     weights(taps.height, 1.0 / taps.height), 0);
  }
}

TEST_CASE("The widest blurs of white stay white") {
  const auto white = draw({70, 5}, [](int, int) { return std::uint8_t(255); });
  require_same(white >> views::box_blur({63, 63}), white);
  for (const double sigma : {1e-300, 0.3, 9.0, 1e300})
    require_same(white >> views::gaussian_blur({63, 63}, sigma), white);
}

TEST_CASE("A small 8-bit Gaussian has binomial taps, with every border") {
  for_each_border([](auto border, outside kind) {
    const weights five{1 / 16., 4 / 16., 6 / 16., 4 / 16., 1 / 16.};
    for (const gi::extent size : {gi::extent{1, 2}, gi::extent{250, 12}}) {
      const auto source = noise<uchar3>(size);
      require_filtered(
          run<uchar3>(
              size, [&](auto in, auto out) { return gi::gaussian_blur(in, out, {3, 5}, 0, border); }, source),
          {source, kind}, {0.25, 0.5, 0.25}, five, 0);
    }
  });
}

TEST_CASE("A Gaussian's size follows from its sigma, or its sigma from its size") {
  const auto source = noise<float>({40, 25});
  const endless reference{source, outside::reflect_101};
  require_filtered(source >> views::gaussian_blur({}, 1.5), reference, gaussian(13, 1.5), gaussian(13, 1.5), 0);
  require_filtered(source >> views::gaussian_blur({11, 1}), reference, gaussian(11, 2), {1}, 0);
}

TEMPLATE_TEST_CASE("A separable filter takes the user's taps as they are", "", uchar3, float) {
  const auto source = noise<TestType>({140, 13});
  const weights across{-1, 0.25, 0, 1.5};
  require_filtered(run<TestType>(
                       source.size,
                       [&](auto in, auto out) {
                         return gi::separable_filter(in, out, {across.data(), 4}, {0.5, 1, -0.25},
                                                     gi::border::constant(1));
                       },
                       source),
                   {source, outside::constant, 1}, across, {0.5, 1, -0.25}, 0);
}

TEST_CASE("A neighbourhood between other steps equals its steps") {
  const auto source = noise<uchar3>({300, 23});
  require_fused_equals_steps(source, views::flip(gi::axis::both), views::gaussian_blur({7, 5}),
                             views::flip(gi::axis::both), views::crop({5, 1, 280, 21}), views::convert<float>());
  require_fused_equals_steps(noise<std::uint8_t>({70, 23}), views::erode({4, 3}), views::dilate());
}

TEST_CASE("Neighbourhoods refuse sizes past the limit, bad values and working in place") {
  const gi::host_image<float> in({4, 4});
  gi::host_image<float> out({4, 4});
  require_refusal(gi::erode(in, out, {64, 3}), code::bad_size, {"erode size is 64x3", "63"});
  require_refusal(gi::box_blur(in, out, {3, 0}), code::bad_size, {"box_blur size is 3x0"});
  require_refusal(gi::gaussian_blur(in, out, {4, 3}), code::bad_size, {"4x3", "odd"});
  require_refusal(gi::gaussian_blur(in, out, {}, 10), code::bad_size, {"gaussian_blur size is 81x81"});
  require_refusal(gi::gaussian_blur(in, out, {3, 3}, NAN), code::bad_value, {"sigma is nan"});
  require_refusal(gi::separable_filter(in, out, {weights(64).data(), 64}, {1}), code::bad_size, {"64x1"});
  require_refusal(gi::separable_filter(in, out, {1}, {1, INFINITY}), code::bad_value, {"vertical tap is inf"});
  require_refusal(gi::erode(out, out), code::overlap, {"source"});
}

TEST_CASE("Eight threads, each blurring with its own sigma on its own stream, each get what they would alone") {
  const auto source = noise<std::uint8_t>({200, 40});
  const auto blur = [](int index) { return views::gaussian_blur({}, 0.5 + 0.4 * index); };
  std::vector results(8, picture<std::uint8_t>(source.size));
  std::vector<std::jthread> threads;
  for (int index = 0; index < 8; ++index) {
    threads.emplace_back([&, index] {
      const gi::host_view<const std::uint8_t> in(source.bytes.data(), source.size);
      const gi::host_view<std::uint8_t> out(results[index].bytes.data(), source.size);
      if (!gpu_in_use()) return gi::copy(in | blur(index), out).check();
#ifdef __CUDACC__
      auto from = zeroed<std::uint8_t>(source.size), to = zeroed<std::uint8_t>(source.size);
      gi::copy(in, from, cudaStreamPerThread).check();
      for (int round = 0; round < 50; ++round) gi::copy(from | blur(index), to, cudaStreamPerThread).check();
      gi::copy(to, out, cudaStreamPerThread).check();
      cudaStreamSynchronize(cudaStreamPerThread);
#endif
    });
  }
  threads.clear();
  for (int index = 0; index < 8; ++index) require_same(results[index], source >> blur(index));
}
