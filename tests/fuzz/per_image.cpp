// Values for each image. One that the step takes when it is given once must give that step's pixels, and one that it
// refuses must leave its image as it is.
#include "fuzzed.cuh"

namespace {

namespace views = gi::views;

constexpr int image_count = 2;
constexpr gi::extent size{21, 21};  // A square takes every orientation.

/// `for_each` makes a step from `per_image` values, and `for_one` from one of them.
template <class Make, class ForEach, class ForOne>
void try_values(fuzzed& input, Make make, ForEach for_each, ForOne for_one) {
  const auto values = input.several(image_count, make);
  const auto sources = input.image<uchar3>({size.width, size.height * image_count});
  picture<uchar3> results(sources.size);
  gi::workspace work;
  const auto chain = batch_of(sources, image_count) | for_each(gi::per_image{values.data()});
  gi::copy(chain, batch_of(results, image_count), work).check();
  for (int i = 0; i < image_count; ++i) {
    const auto source = batch_of(sources, image_count)[i];
    const auto got = batch_of(results, image_count)[i];
    picture<uchar3> alone(size);
    if (gi::copy(source | for_one(values[i]), view_of(alone), work)) {
      require(are_equal(got, view_of(alone)), "an image's own value does what it does when it is given once");
    } else {
      require(are_equal(got, source), "a senseless value changes nothing");
    }
  }
}

template <class Make, class Step>
void try_values(fuzzed& input, Make make, Step step) {
  try_values(input, make, step, step);
}

/// A jitter's senseless members are left out one by one.
gi::jitter made_sound(gi::jitter values) {
  for (float* factor : {&values.brightness, &values.contrast, &values.saturation}) {
    if (!(*factor >= 0 && *factor <= 1e6F)) *factor = 1;
  }
  if (!(std::abs(values.hue) <= 0.5F)) values.hue = 0;
  bool has_contrast = false;
  for (gi::adjustment& next : values.order) {
    if (next > gi::adjustment::none || (next == gi::adjustment::contrast && std::exchange(has_contrast, true)))
      next = gi::adjustment::none;
  }
  return values;
}

}  // namespace

void try_input(fuzzed& input) {
  const auto factor = [&] { return input.any_float(-1, 3); };
  const auto level = [&] { return input.any_float(-9, 300); };
  const auto number = [&] { return input.any_int(-1, 9); };
  const auto area = [&] { return gi::rect{number(), number(), number(), number()}; };
  const auto jitter = [&] {
    const auto next = [&] { return gi::adjustment(input.any_int(0, 4)); };
    return gi::jitter{factor(), factor(), factor(), input.any_float(-1, 1), {next(), next(), next(), next()}};
  };
  static constexpr int seeds[image_count] = {7, 7};
  switch (input.from(0, 12)) {
    case 0:
      return try_values(input, factor, [](auto by) { return views::adjust_brightness(by); });
    case 1:
      return try_values(input, factor, [](auto by) { return views::adjust_saturation(by); });
    case 2:
      return try_values(input, factor, [](auto by) { return views::adjust_contrast(by); });
    case 3:
      return try_values(input, factor, [](auto by) { return views::adjust_sharpness(by); });
    case 4:
      return try_values(input, factor, [](auto turn) { return views::adjust_hue(turn); });
    case 5:
      return try_values(input, level, [](auto from) { return views::solarize(from); });
    case 6:
      return try_values(input, number, [](auto bits) { return views::posterize(bits); });
    case 7:
      return try_values(input, factor, [](auto sigma) { return views::gaussian_noise(sigma, gi::per_image{seeds}); });
    case 8:
      return try_values(input, factor, [](auto t) { return views::blend(views::constant(size, uchar3{1, 2, 3}), t); });
    case 9:
      return try_values(input, area, [](auto areas) { return views::erase(areas, 77); });
    case 10:
      return try_values(
          input, number, [](auto turns) { return views::orient(turns); },
          [](int turn) { return views::orient(gi::orientation(turn)); });
    case 11:
      return try_values(
          input, factor, [](auto sigmas) { return views::gaussian_blur({7, 5}, sigmas); },
          // Given once, a sigma that is not positive stands for one that follows from the size.
          [](float sigma) { return views::gaussian_blur({7, 5}, sigma > 0 ? sigma : NAN); });
    default:
      return try_values(
          input, jitter, [](auto values) { return views::colour_jitter(values); },
          [](const gi::jitter& values) { return views::colour_jitter(made_sound(values)); });
  }
}
