// torchvision's adjustments, and noise.
#include "support/batches.cuh"
#include "support/peers.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;

}  // namespace

TEST_CASE("At 8 bits the adjustments equal torchvision's on Pillow images") {
  const auto photo = noise<uchar3>({131, 67});
  const auto dull = draw(photo.size, [&](int x, int y) {
    const auto [red, green, blue] = photo(x, y);
    return uchar3{std::uint8_t(red / 3 + 20), std::uint8_t(green / 3 + 40), std::uint8_t(blue / 3 + 90)};
  });
  // In a range of 187, Pillow 13.0 brings the largest value only to 254.
  const auto narrow = draw(photo.size, [&](int x, int y) {
    const auto [red, green, blue] = photo(x, y);
    return uchar3{std::uint8_t(red % 188 + 20), std::uint8_t(green % 188 + 20), std::uint8_t(blue % 188 + 20)};
  });
  for (const gi::rounding how : {gi::rounding::pillow_13_1, gi::rounding::pillow_13_0}) {
    const std::string release = how == gi::rounding::pillow_13_1 ? " 13.1" : " 13.0";
    for (const std::string factor : {"0.3", "1.7"}) {
      const std::string suffix = factor + release;
      require_as_peer("brightness " + suffix, photo >> views::adjust_brightness(std::stod(factor), how));
      require_as_peer("contrast " + suffix, split(dull, views::adjust_contrast(std::stod(factor), how)));
      require_as_peer("saturation " + suffix, photo >> views::adjust_saturation(std::stod(factor), how));
      require_as_peer("sharpness " + suffix, photo >> views::adjust_sharpness(std::stod(factor), how));
    }
    require_as_peer("autocontrast" + release, split(narrow, views::autocontrast(true, how)));
    for (const auto& [name, source, by] : {std::tuple{"brightness 0.3", photo, gi::jitter{.brightness = 0.3F}},
                                           {"contrast 0.3", dull, {.contrast = 0.3F}},
                                           {"saturation 0.3", photo, {.saturation = 0.3F}}})
      require_as_peer(name + release, split(source, views::colour_jitter(by, how)));
  }
  for (const std::string turn : {"-0.37", "0", "0.2"})
    require_as_peer("hue " + turn, photo >> views::adjust_hue(std::stod(turn)));
  require_as_peer("greyscale", photo >> views::greyscale());
  require_as_peer("invert", photo >> views::invert());
  require_as_peer("posterize", photo >> views::posterize(3));
  require_as_peer("solarize", photo >> views::solarize(100));
  require_as_peer("equalize", split(dull, views::pillow_equalize()));
  require_as_peer("equalize small", split(noise<uchar3>({9, 7}), views::pillow_equalize()));
  require_as_peer("erase", photo >> views::erase({100, 50, 40, 30}, 9));
}

TEST_CASE("A list, cropped, flipped, jittered and normalized, equals torchvision's for the same draws") {
  using enum gi::adjustment;
  const std::vector<gi::rect> parts{{0, 0, 70, 50}, {70, 0, 190, 90}, {0, 50, 260, 100}};
  const auto boxes = picture<gi::box>::of({{3, 4, 23, 21}, {10, 0, 160, 90}, {0, 5, 250, 45}});
  const auto draws = picture<gi::jitter>::of({{0.75, 1.25, 0.5, 0.125},
                                              {1.375, 0.625, 1.25, -0.0625, {hue, saturation, brightness, contrast}},
                                              {1.125, 1.5, 0.875, 0.25, {contrast, hue, brightness, saturation}}});
  const auto augment = [&](auto in, auto wanted, auto flips, auto jitters, auto out) {
    const auto photos = listed(in, parts);
    const auto chain = photos | views::crop_resize({40, 24}, {wanted.data(), 3}, gi::filter::pillow_bilinear) |
                       views::flip(gi::axis::x, gi::per_image{flips.data()}) |
                       views::colour_jitter(gi::per_image{jitters.data()});
    return with_workspace(in, [&](gi::workspace& work) {
      return gi::normalize(chain, gi::nchw<gi::rgb<__half>, decltype(out)::space>(out.data(), 3, {40, 24}),
                           {0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}, work);
    });
  };
  const without_graphs lists_are_freed;
  require_as_peer("augmentation", run<__half>({40 * 24 * 9, 1}, augment, noise<uchar3>({260, 150}), boxes,
                                              picture<int>::of({0, 1, 1}), draws));
}

TEST_CASE("Floats are adjusted without rounding, in their own order of colours, and keep their alpha") {
  const auto source = noise<gi::bgra32f>({37, 9});
  const numbers from(source);
  const auto grey = [&](int x, int y) { return 0.114 * from(x, y, 0) + 0.587 * from(x, y, 1) + 0.299 * from(x, y, 2); };
  double mean = 0;
  for (int i = 0; i < 37 * 9; ++i) mean += grey(i % 37, i / 37) / (37 * 9);
  const auto require_colours = [&](const numbers& got, auto colour) {
    require_near(
        got, [&](int x, int y, int c) { return c == 3 ? from(x, y, c) : std::clamp(colour(x, y, c), 0.0, 1.0); }, 2e-6);
  };
  const auto jittered = [&](gi::jitter by) { return ::split(source, views::colour_jitter(by)); };
  require_colours(jittered({.brightness = 1.5}), [&](int x, int y, int c) { return 1.5 * from(x, y, c); });
  require_colours(jittered({.contrast = 1.5}),
                  [&](int x, int y, int c) { return std::lerp(mean, from(x, y, c), 1.5); });
  require_colours(jittered({.saturation = 0.25}),
                  [&](int x, int y, int c) { return std::lerp(grey(x, y), from(x, y, c), 0.25); });
  // A third of a turn makes red green, and half a turn gives the complement.
  require_colours(jittered({.hue = 1.0F / 3}), [&](int x, int y, int c) { return from(x, y, (c + 1) % 3); });
  require_colours(jittered({.hue = -0.5}), [&](int x, int y, int c) {
    const auto [low, high] = std::minmax({from(x, y, 0), from(x, y, 1), from(x, y, 2)});
    return low + high - from(x, y, c);
  });
  require_colours(source >> (views::solarize(0.75) | views::invert()),
                  [&](int x, int y, int c) { return from(x, y, c) >= 0.75 ? from(x, y, c) : 1 - from(x, y, c); });
  require_colours(source >> views::adjust_sharpness(0), [&](int x, int y, int c) {
    double sum = 4 * from(x, y, c);
    for (int i = 0; i < 9; ++i) sum += from.clamped(x + i % 3 - 1, y + i / 3 - 1, c);
    return x % 36 == 0 || y % 8 == 0 ? from(x, y, c) : sum / 13;
  });
}

TEST_CASE("Noise is Philox's words through Box and Muller's method") {
  // The known answers of the Random123 library.
  using words = gi::channels<std::uint32_t, 4>;
  require_same(picture<words>::of(
                   {gi::detail::random_words({}, 0),
                    gi::detail::random_words({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822)}),
               picture<words>::of({{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                   {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}));

  const auto black = draw({100, 200}, [](int, int) { return float3{}; });
  const auto noisy = [&](std::uint64_t seed) {
    return numbers(
               run<float3>(
                   black.size,
                   [=](auto in, auto out) { return gi::gaussian_noise(stacked(in, 100), stacked(out, 100), 2, seed); },
                   black))
        .values;
  };
  const std::vector<double> values = noisy(7);
  const auto mean_of = [&](auto term) {
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) sum += term(i);
    return sum / double(values.size());
  };
  // Each bound is about four standard errors.
  for (const double level : {-5.0, -2.0, 0.0, 0.7, 3.0})
    CHECK(std::abs(mean_of([&](std::size_t i) { return values[i] < level; }) - std::erfc(-level / std::sqrt(8)) / 2) <
          0.008);
  CHECK(std::abs(mean_of([&](std::size_t i) { return values[i] * values[i]; }) - 4) < 0.1);
  // The next channel, pixel, row and image, and the next seed.
  for (const std::size_t lag : {1, 2, 3, 300, 30000})
    CHECK(std::abs(mean_of([&](std::size_t i) { return values[i] * values[(i + lag) % values.size()]; })) < 0.1);
  CHECK(std::abs(mean_of([&, other = noisy(8)](std::size_t i) { return values[i] * other[i]; })) < 0.07);
}

TEST_CASE("The adjustments refuse a value that is given once and is out of range") {
  const gi::host_image<uchar3> image({4, 4});
  require_refusal(gi::check(image | views::adjust_brightness(-1)), code::bad_value, {"adjust_brightness", "-1"});
  require_refusal(gi::check(image | views::adjust_contrast(NAN)), code::bad_value, {"adjust_contrast", "nan"});
  require_refusal(gi::check(image | views::adjust_saturation(1e9)), code::bad_value, {"adjust_saturation"});
  require_refusal(gi::check(image | views::adjust_sharpness(-0.5)), code::bad_value, {"adjust_sharpness"});
  require_refusal(gi::check(image | views::adjust_hue(0.6)), code::bad_value, {"adjust_hue", "0.6"});
  require_refusal(gi::check(image | views::colour_jitter({.hue = 2})), code::bad_value, {"colour_jitter", "hue"});
  require_refusal(gi::check(image | views::posterize(9)), code::bad_value, {"posterize", "9"});
  require_refusal(gi::check(image | views::solarize(NAN)), code::bad_value, {"solarize"});
  require_refusal(gi::check(image | views::erase({0, 0, -1, 2})), code::bad_size, {"erase", "-1x2"});
  require_refusal(gi::check(image | views::gaussian_noise(-1, 0)), code::bad_value, {"gaussian_noise"});
  const float sigma = 1;
  require_refusal(gi::check(image | views::gaussian_blur({65, 3}, gi::per_image{&sigma})), code::bad_size,
                  {"gaussian_blur", "63"});
  require_refusal(gi::check(image | views::gaussian_blur({4, 3}, gi::per_image{&sigma})), code::bad_size, {"odd"});
}
