#include <cmath>
#include <numeric>

#include "support/batches.cuh"
#include "support/dice.cuh"
#include "support/fusion.cuh"
#include "support/splitting.cuh"
#include "support/warp_reference.cuh"

namespace wide_filter_test {

namespace views = gi::views;
using code = gi::status_code;
using weights = std::vector<double>;

/// Requires the sum with these weights down and then across, in double.
void require_filtered(const numbers& got, const endless& source, const weights& across, const weights& down,
                      double slack) {
  CAPTURE(got.size.width, got.size.height, across.size(), down.size(), source.border);
  endless columns = source;
  auto value = columns.image.values.begin();
  for (int y = 0; y < got.size.height; ++y) {
    for (int i = 0; i < got.size.width * got.count; ++i, ++value) {
      const int x = i / got.count;
      *value = 0;
      for (int j = 0; j < std::ssize(down); ++j)
        *value += down[j] * source(x, y + j - int(down.size() / 2), i % got.count);
    }
  }
  require_near(
      got,
      [&](int x, int y, int c) {
        double sum = 0;
        for (int i = 0; i < std::ssize(across); ++i) sum += across[i] * columns(x + i - int(across.size() / 2), y, c);
        return sum;
      },
      slack);
}

weights flat(int count) { return weights(count, 1.0 / count); }

weights bell(int count, double sigma) {
  weights all;
  for (int k = -(count / 2); k <= count / 2; ++k) all.push_back(std::exp(-k * k / (2 * sigma * sigma)));
  const double sum = std::accumulate(all.begin(), all.end(), 0.0);
  for (double& weight : all) weight /= sum;
  return all;
}

/// Noise that a wide blur does not flatten.
template <class P>
picture<P> patchy(gi::extent size) {
  const auto fine = noise<P>(size);
  return draw(size, [&](int x, int y) { return (x + y) % 5 == 0 ? fine(x, y) : fine(x / 23 * 23, y / 17 * 17); });
}

template <class P, class Steps>
void require_plain_form(const picture<P>& got, const picture<P>& source, const Steps& steps, gi::point at) {
  const auto chain = gi::host_view<const P>(reinterpret_cast<const P*>(source.bytes.data()), source.size) | steps;
  require_same(picture<P>::of({chain(at.x, at.y)}), picture<P>::of({got(at.x, at.y)}));
}

TEMPLATE_TEST_CASE("An 8-bit box blur of up to 191 a side is the mean, in one kernel", "", std::uint8_t, uchar2, uchar3,
                   uchar4) {
  dice roll(sizeof(TestType));
  for (const gi::extent sides : {gi::extent{7, 7}, {33, 34}, {1, 66}, {191, 1}, {191, 191}, {64, 64}}) {
    const only_placings only({roll.layout()});
    const auto source = patchy<TestType>({roll.from(1, 290), roll.from(1, 75)});
    require_filtered(source >> views::box_blur(sides), {source, outside::reflect_101}, flat(sides.width),
                     flat(sides.height), 0);
  }
}

TEST_CASE("A large 8-bit blur has every border, and equals its steps and its pixel-by-pixel form") {
  const only_placings only({{1, 2, 3}});
  const auto source = patchy<uchar3>({101, 70});
  for_each_border([&](auto border, outside kind) {
    require_filtered(source >> views::box_blur({21, 37}, border), {source, kind}, flat(21), flat(37), 0);
  });
  require_fused_equals_steps(source, views::crop({2, 1, 97, 68}), views::gaussian_blur({15, 9}),
                             views::flip(gi::axis::both), views::pad({130, 110}, {9, 5}), views::convert<float>());
}

TEMPLATE_TEST_CASE("With a workspace a box blur reaches 4,095 a side", "", std::uint8_t, uchar3, float, ushort4) {
  dice roll(sizeof(TestType));
  const gi::extent cases[][2] = {
      {{560, 3}, {200, 2}}, {{5, 530}, {13, 270}}, {{31, 18}, {4095, 4095}}, {{1, 1}, {192, 1}}};
  for (const auto& [size, sides] : cases) {
    const only_placings only({roll.layout()});
    const auto source = patchy<TestType>(size);
    const auto got = split(source, views::box_blur(sides));
    const numbers values(source);
    require_filtered(got, {values, outside::reflect_101}, flat(sides.width), flat(sides.height),
                     values.full_scale == 255 ? 0 : values.full_scale * 4e-6);
    if (sides.width < 4095) require_plain_form(got, source, views::box_blur(sides), {size.width / 2, size.height - 1});
  }
}

TEST_CASE("The widest 8-bit box does not overflow") {
  const auto white = draw({3, 2}, [](int, int) { return std::uint8_t(255); });
  require_same(split(white, views::box_blur({4095, 4095})), white);
}

TEST_CASE("A wide box of the largest floats does not overflow") {
  const auto large = draw({3, 2}, [](int, int) { return 0x1p127F; });
  require_same(split(large, views::box_blur({65, 101})), large);
  require_same(split(large, views::box_blur({4095, 4095})), large);
}

TEST_CASE("A wide box of tiny floats keeps their bits") {
  const auto tiny = draw({3, 2}, [](int, int) { return 0x1.ffcp-118F; });
  require_same(split(tiny, views::box_blur({65, 101})), tiny);
}

TEST_CASE("A wide Gaussian of floats is the true one, with every border") {
  const only_placings only({{4, 8, 4}});
  const auto source = patchy<float>({150, 21});
  for_each_border([&](auto border, outside kind) {
    const auto blur = views::gaussian_blur({101, 5}, 14, border);
    const auto got = split(source, blur);
    require_filtered(got, {source, kind}, bell(101, 14), bell(5, 14), 1e-6);
    require_plain_form(got, source, blur, {140, 2});
  });
  const auto deep = patchy<depth>({20, 9});
  require_filtered(split(deep, views::gaussian_blur({}, 250)), {deep, outside::reflect_101}, bell(2001, 250),
                   bell(2001, 250), 0);
}

TEST_CASE("A wide 8-bit Gaussian is near the true one, and equals its steps and its pixel-by-pixel form") {
  const only_placings only({{1, 2, 3}});
  const auto source = patchy<uchar3>({140, 40});
  const auto blur = views::gaussian_blur({}, 45, gi::border::constant(200));
  const auto got = split(source, blur);
  // Weights in 256ths make the difference.
  require_filtered(got, {source, outside::constant, 200}, bell(271, 45), bell(271, 45), 2);
  require_plain_form(got, source, blur, {3, 37});
  const auto after = views::flip(gi::axis::x) | views::resize({50, 50});
  require_same(split(source, blur | after), got >> after);
}

struct is_nan {
  GPUIMG_HOST_DEVICE std::uint8_t operator()(float value) const { return std::uint8_t(std::isnan(value)); }
};

TEST_CASE("A NaN spoils only the wide windows that hold it") {
  const only_placings only({{0, 0, 0}});
  const auto source = draw({300, 2}, [](int x, int) { return x == 150 ? NAN : 1.0F; });
  // The GPU and the host make different NaNs, so only whether there is one is compared.
  const auto spoiled = draw(source.size, [](int x, int) { return std::uint8_t(std::abs(x - 150) <= 32); });
  require_same(split(source, views::box_blur({65, 1}) | views::transform(is_nan{})), spoiled);
  require_same(split(source, views::gaussian_blur({65, 1}) | views::transform(is_nan{})), spoiled);
}

TEST_CASE("Wide blurs serve batches and lists") {
  const without_graphs lists_are_freed;
  const only_placings only({{0, 0, 0}});
  const auto source = patchy<std::uint8_t>({300, 40});
  const std::vector<gi::rect> areas{{0, 0, 270, 35}, {270, 0, 1, 1}, {280, 2, 20, 38}};
  for (const auto& blur : {views::box_blur({201, 9}), views::box_blur({31, 9})}) {
    const auto batch = run<std::uint8_t>(
        source.size, [&](auto in, auto out) { return copy_with_workspace(stacked(in, 20) | blur, stacked(out, 20)); },
        source);
    require_same(part_of(batch, {0, 20, 300, 20}), split(part_of(source, {0, 20, 300, 20}), blur));
    const auto list = run<std::uint8_t>(
        source.size,
        [&](auto in, auto out) {
          const auto images = listed(in, areas);
          return copy_with_workspace(images | blur, listed(out, areas));
        },
        source);
    for (const gi::rect area : areas) require_same(part_of(list, area), split(part_of(source, area), blur));
  }
}

template <class Source>
struct own_copy {
  Source source;
  GPUIMG_HOST_DEVICE gi::extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE float operator()(int x, int y) const { return source(x, y); }
};

TEST_CASE("A filter that is too wide for one kernel asks for a workspace") {
  const gi::host_image<float> in({4, 4});
  gi::host_image<float> out({4, 4});
  gi::host_image<std::uint8_t> bytes({4, 4});
  gi::workspace work;
  require_refusal(gi::box_blur(in, out, {64, 3}), code::bad_size, {"box_blur size is 64x3", "63", "workspace"});
  require_refusal(gi::box_blur(bytes, bytes, {3, 192}), code::bad_size, {"3x192", "191", "workspace"});
  require_refusal(gi::box_blur(in, out, {4096, 3}, gi::border::wrap, work), code::bad_size, {"4096x3", "4095"});
  const auto wide = in | views::box_blur({64, 3});
  require_refusal(gi::copy(own_copy<std::remove_const_t<decltype(wide)>>{wide}, out, work), code::bad_size,
                  {"64x3", "struct of your own"});
}

}  // namespace wide_filter_test
