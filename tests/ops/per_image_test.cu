// A value for each image gives what that value gives once, and one that is out of range does what its step says.
#include "support/batches.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

constexpr gi::extent each{37, 37};

/// `once(image, value)` is what is expected for the first `sound` values. The others must change nothing.
template <class P = uchar3, class Value, class Step, class Once>
void require_each(std::initializer_list<Value> values, int sound, Step step, Once once, gi::extent size = each) {
  const int count = int(values.size());
  const auto source = noise<P>({size.width, size.height * count});
  const auto got = run<P>(
      source.size,
      [&](auto in, auto own, auto out) {
        return copy_with_workspace(stacked(in, size.height) | step(gi::per_image{own.data()}),
                                   stacked(out, size.height));
      },
      source, picture<Value>::of(values));
  for (int i = 0; i < count; ++i) {
    CAPTURE(i);
    const gi::rect area{0, i * size.height, size.width, size.height};
    const picture<P> image = part_of(source, area);
    require_same(part_of(got, area), i < sound ? once(image, values.begin()[i]) : image);
  }
}

/// The step with one value, on the host alone.
template <class Step>
auto given_once(Step step) {
  return [=]<class P>(const picture<P>& image, auto value) {
    picture<P> result = image;
    const gi::host_view<P> view(reinterpret_cast<P*>(result.bytes.data()), result.size);
    gi::copy(view | step(value), view, gi::workspace()).check();
    return result;
  };
}

template <class P = uchar3, class Value, class Step>
void require_each(std::initializer_list<Value> values, int sound, Step step) {
  require_each<P>(values, sound, step, given_once(step));
}

}  // namespace

TEST_CASE("Each image has its own factors, levels and flags") {
  require_each({0.0F, 1.6F, -1.0F, NAN, INFINITY}, 2, [](auto factor) {
    return views::adjust_sharpness(factor) | views::adjust_brightness(factor) | views::adjust_saturation(factor);
  });
  require_each({0.2, 1.6, -1.0}, 2, [](auto factor) { return views::adjust_contrast(factor); });
  // 255 times the first is just under 51.
  require_each(
      {0.19999999F, -0.5F, 0.51F, NAN}, 2, [](auto turn) { return views::adjust_hue(turn); },
      given_once([](double turn) { return views::adjust_hue(turn); }));
  require_each({0, 5, 8, 9, -1, 1 << 30}, 3, [](auto bits) { return views::posterize(bits); });
  require_each({0.0F, 99.5F, NAN, -INFINITY}, 2, [](auto level) { return views::solarize(level); });
  require_each({256, 0}, 1,
               [](auto flag) { return views::greyscale(flag) | views::pillow_equalize(flag) | views::invert(flag); });
  require_each({7, 100, 255}, 3, [](auto level) { return views::threshold(level, gi::threshold_rule::truncate); });
  require_each({0.1F, 0.0F, -1.0F, NAN}, 1, [](auto sigma) { return views::gaussian_noise(sigma, 5); });
  require_each({5, 6}, 2, [](auto seed) { return views::gaussian_noise(0.1, seed); });
}

TEST_CASE("A jitter leaves out what is out of range") {
  using enum gi::adjustment;
  const gi::jitter twice{1, 0.5, 1, 0, {contrast, none, contrast, gi::adjustment(200)}};
  require_each(
      {twice, gi::jitter{}, gi::jitter{NAN, -1, INFINITY, 0.7F}}, 1,
      [](auto values) { return views::colour_jitter(values); },
      given_once([](gi::jitter by) { return views::adjust_contrast(by.contrast); }));
}

TEST_CASE("Each image has its own mean and deviation, and bad ones count as 0 and 1") {
  const auto source = picture<float>::of({1, 1, 1, 1});
  const auto got = run<float>(
      source.size,
      [](auto in, auto means, auto deviations, auto out) {
        const auto each_pixel = [](auto row) { return gi::batch_view(row.subview({0, 0, 1, 1}), 4, sizeof(float)); };
        return gi::normalize(each_pixel(in), each_pixel(out), gi::per_image{means.data()},
                             gi::per_image{deviations.data()});
      },
      source, picture<float>::of({0.5, NAN, 3, 4}), picture<float>::of({4, 2, 0, INFINITY}));
  require_same(got, picture<float>::of({0.125, 0.5, -2, -3}));
}

TEST_CASE("Each image has its own weight or rectangle of another, as in MixUp and CutMix") {
  const auto other = views::constant(each, uchar3{200, 9, 77});
  require_each({0.3F, 1.0F, -2.5F, NAN, INFINITY}, 3, [&](auto t) { return views::blend(other, t); });
  constexpr int most = std::numeric_limits<int>::max();
  const auto areas = {gi::rect{3, 4, 20, 9}, gi::rect{-5, 30, most, most}, gi::rect{5, 5, -3, 9},
                      gi::rect{-most, 0, most, 9}, gi::rect{most, most, most, most}};
  const auto pasted = [](const picture<uchar3>& image, gi::rect area) {
    return draw(each, [&](int x, int y) {
      return x >= area.x && x - area.x < area.width && y >= area.y && y - area.y < area.height ? uchar3{200, 9, 77}
                                                                                               : image(x, y);
    });
  };
  require_each(areas, 2, [&](auto area) { return views::erase(area, other); }, pasted);
  require_each({uchar3{1, 2, 3}, uchar3{4, 5, 6}}, 2, [](auto value) { return views::erase({1, 1, 9, 9}, value); });
}

TEST_CASE("Each image has its own orientation") {
  const auto step = [](auto turns) { return views::orient(turns); };
  const auto once = given_once([](int turn) { return views::orient(gi::orientation(turn)); });
  require_each({1, 2, 3, 4, 5, 6, 7, 8, 0, 9, -2}, 8, step, once);

  gi::host_image<uchar3> wide({37, 20});
  const int turn = 6;
  require_refusal(gi::copy(wide | step(gi::per_image{&turn}), wide, gi::workspace()), gi::status_code::bad_size,
                  {"orient", "37x20", "resize"});
}

TEST_CASE("Images that are not square are turned where the next step gives them one size") {
  const auto source = noise<uchar3>({37, 20 * 9});
  const auto turns = picture<int>::of({1, 2, 3, 4, 5, 6, 7, 8, 0});
  const auto require_turned = [&](const auto& rest) {
    const auto write = [&](auto in, auto own, auto out) {
      return copy_with_workspace(stacked(in, 20) | views::orient(gi::per_image{own.data()}) | rest, stacked(out, 16));
    };
    const auto got = run<uchar3>({24, 16 * 9}, write, source, turns);
    for (int i = 0; i < 9; ++i) {
      CAPTURE(i);
      const auto upright = part_of(source, {0, 20 * i, 37, 20}) >> views::orient(gi::orientation(i % 8 + 1));
      require_same(part_of(got, {0, 16 * i, 24, 16}), upright >> rest);
    }
  };
  require_turned(views::brightness_contrast(0.1, 0.8) | views::resize({24, 16}));
  require_turned(views::letterbox({24, 16}, 114, gi::filter::pillow_bilinear));
}

TEST_CASE("Each image has its own exponent, matrix and opacity") {
  require_each({0.4F, 2.2F, 0.0F, NAN}, 2, [](auto exponent) { return views::gamma(exponent); });
  const auto sprite = views::constant({9, 30}, uchar4{200, 9, 77, 180});
  require_each({0.3, 1.0, 1.5, double(NAN)}, 2,
               [&](auto opacity) { return views::over(sprite, {3, 20}, gi::alpha::straight(opacity)); });

  const auto got = run<uchar2>(
      {1, 2},
      [](auto in, auto numbers, auto out) {
        const gi::per_image matrices{reinterpret_cast<const float(*)[2][3]>(numbers.data())};
        return gi::copy(stacked(in, 1) | views::colour_matrix(matrices), stacked(out, 1));
      },
      draw({1, 2}, [](int, int) { return uchar2{10, 20}; }), picture<float>::of({0, 1, 5, 2, 0, 0, 1, 1, 0, 0, 0, 7}));
  require_same(got, draw({1, 2}, [](int, int y) { return y == 0 ? uchar2{25, 20} : uchar2{30, 7}; }));
}

TEST_CASE("Each image has its own corner") {
  constexpr int most = std::numeric_limits<int>::max();
  const auto corners = {gi::point{3, 4}, gi::point{-5, 17}, gi::point{most, -most}};
  const auto sprite = views::constant({9, 30}, uchar4{200, 9, 77, 180});
  require_each(corners, 3, [&](auto corner) {
    return views::pad({50, 41}, corner, gi::border::reflect) | views::over(sprite, corner) |
           views::pad(each, corner, gi::border::constant(7));
  });
  require_each(
      corners, 3, [](auto corner) { return views::crop({20, 30}, corner) | views::pad(each, {}); },
      given_once([](gi::point at) {
        return views::crop({std::clamp(at.x, 0, 17), std::clamp(at.y, 0, 7), 20, 30}) | views::pad(each, {});
      }));
}

TEST_CASE("Each image has its own rotation or matrix") {
  const auto turns = {gi::rotation(gi::degrees(90)), gi::rotation(gi::degrees(-33), 0.6, {4, 9}),
                      gi::rotation(gi::degrees(NAN)), gi::rotation(gi::degrees(5), -1)};
  require_each(turns, 2, [](auto turn) { return views::rotate(turn, gi::filter::linear, gi::border::wrap); });
  const auto matrices = {gi::homography(1, 0.2, -3, 0.1, 0.9, 2, 0.004, 0, 1),
                         gi::homography(1, 1, 0, 1, 1, 0, 0, 0, 1)};
  const auto under = views::constant(each, uchar3{200, 9, 77});
  require_each(matrices, 1, [&](auto matrix) {
    return views::warp(each, matrix, gi::filter::nearest, gi::border::transparent(under));
  });
}

TEST_CASE("A random fill is standard normal, and stays in its rectangle") {
  const auto got = picture<float>({200, 201}) >> views::erase({0, 1, 200, 200}, gi::random_fill{7});
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < 200 * 200; ++i) {
    sum += got(i % 200, 1 + i / 200);
    squares += std::pow(got(i % 200, 1 + i / 200), 2);
  }
  CHECK(std::abs(sum / 40000) < 0.02);
  CHECK(std::abs(squares / 40000 - 1) < 0.03);
  require_same(part_of(got, {0, 0, 200, 1}), picture<float>({200, 1}));
}

TEST_CASE("An adjustment clamps floats at every factor") {
  const auto bright = picture<float>::of({4, -1, 0.3F});
  require_same(bright >> views::adjust_brightness(1.0), picture<float>::of({1, 0, 0.3F}));
  require_near(bright >> views::adjust_brightness(1.001), [](int x, int, int) { return x == 2 ? 0.3003 : 1 - x; });
}

TEST_CASE("Each image has its own sigma") {
  for (const gi::extent size : {gi::extent{3, 3}, {5, 9}, {23, 23}, {63, 1}}) {
    CAPTURE(size.width);
    const auto step = [=](auto sigma) { return views::gaussian_blur(size, sigma); };
    require_each({0.1F, 0.31F, 1.0F, 2.7F, 40.0F, 3e38F, 0.0F, -1.0F, NAN, INFINITY}, 6, step);
    require_each<float>({0.1, 1.3, 9.0, 0.0}, 3, step);
  }
}
