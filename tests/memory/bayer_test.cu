#include <string_view>

#include "support/batches.cuh"

namespace {

using code = gi::status_code;
using enum gi::demosaic;

constexpr std::string_view pattern_names[] = {"RGGB", "GRBG", "GBRG", "BGGR"};
constexpr gi::extent mosaic_sizes[] = {{3, 3}, {4, 9}, {64, 8}, {301, 13}};

int colour_at(int pattern, int x, int y) {
  return int(std::string_view("RGB").find(pattern_names[pattern][(y & 1) * 2 + (x & 1)]));
}

template <class Format, gi::demosaic Method, class Memory>
auto raw_in(Memory memory, gi::extent size, int pattern, gi::sensor_levels levels = {}) {
  return gi::basic_bayer_view<Format, Memory::space, Method>(memory.data(), size, memory.pitch(),
                                                             gi::bayer_pattern(pattern), levels);
}

template <class P, class Format, gi::demosaic Method, class Element>
picture<P> demosaiced(const picture<Element>& memory, gi::extent size, int pattern, gi::sensor_levels levels = {}) {
  return run<P>(
      size, [&](auto in, auto out) { return gi::copy(raw_in<Format, Method>(in, size, pattern, levels), out); },
      memory);
}

/// The mean of the nearest samples of a colour. The edge repeats the pixels next to it.
double bilinear_at(const numbers& raw, int pattern, int x, int y, int c) {
  x = std::clamp(x, 1, raw.size.width - 2);
  y = std::clamp(y, 1, raw.size.height - 2);
  if (colour_at(pattern, x, y) == c) return raw(x, y, 0);
  double sum = 0;
  int count = 0;
  for (int n = 0; n < 9; ++n) {
    if (colour_at(pattern, x + n % 3 - 1, y + n / 3 - 1) == c) sum += raw(x + n % 3 - 1, y + n / 3 - 1, 0), ++count;
  }
  return std::floor(sum / count + 0.5);
}

/// Figure 2 of Malvar, He and Cutler's paper: the lower right quarter of each filter, in eighths.
double malvar_at(const numbers& raw, int pattern, int x, int y, int c) {
  constexpr double green[3][3] = {{4, 2, -1}, {2}, {-1}};
  constexpr double in_row[3][3] = {{5, 4, -1}, {0, -1}, {0.5}};
  constexpr double opposite[3][3] = {{6, 0, -1.5}, {0, 2}, {-1.5}};
  const int own = colour_at(pattern, x, y);
  if (own == c) return raw(x, y, 0);
  const auto mirrored = [](int at, int length) { return at < 0 ? -at : at >= length ? 2 * length - 2 - at : at; };
  double sum = 0;
  for (int n = 0; n < 25; ++n) {
    const int i = std::abs(n % 5 - 2);
    const int j = std::abs(n / 5 - 2);
    const double weight = c == 1                              ? green[j][i]
                          : own != 1                          ? opposite[j][i]
                          : colour_at(pattern, x + 1, y) == c ? in_row[j][i]
                                                              : in_row[i][j];
    sum += weight * raw(mirrored(x + n % 5 - 2, raw.size.width), mirrored(y + n / 5 - 2, raw.size.height), 0);
  }
  return std::floor(sum / 8 + 0.5);
}

/// As Video4Linux describes SRGGB10P and SRGGB12P.
picture<std::uint8_t> packed(const picture<std::uint16_t>& raw, int low_bits) {
  const int group = 8 / low_bits;
  const auto sample = [&](int x, int y) { return x < raw.size.width ? raw(x, y) : 0; };
  return draw({(raw.size.width + group - 1) / group * (group + 1), raw.size.height}, [&](int at, int y) {
    const int first = at / (group + 1) * group;
    if (at % (group + 1) < group) return std::uint8_t(sample(first + at % (group + 1), y) >> low_bits);
    int low = 0;
    for (int k = 0; k < group; ++k) low += sample(first + k, y) % (1 << low_bits) << k * low_bits;
    return std::uint8_t(low);
  });
}

}  // namespace

TEST_CASE("Both filters equal their definitions, in each pattern and to the edges") {
  for (const gi::extent size : mosaic_sizes) {
    const auto bytes = noise<std::uint8_t>(size);
    const auto words = noise<std::uint16_t>(size);
    for (int pattern = 0; pattern < 4; ++pattern) {
      CAPTURE(size.width, pattern);
      const auto by = [&](auto filter, const numbers& raw) {
        return [=](int x, int y, int c) { return filter(raw, pattern, x, y, c); };
      };
      require_near(demosaiced<uchar3, gi::raw8, bilinear>(bytes, size, pattern), by(bilinear_at, bytes));
      require_near(demosaiced<uchar3, gi::raw8, malvar>(bytes, size, pattern), by(malvar_at, bytes));
      require_near(demosaiced<ushort3, gi::raw16, bilinear>(words, size, pattern), by(bilinear_at, words));
    }
  }
}

TEST_CASE("Levels and gains are applied to the samples, however those are packed") {
  for (int pattern = 0; const gi::extent size : mosaic_sizes) {
    CAPTURE(size.width);
    const auto of_bits = [&, all = noise<std::uint16_t>(size)](int bits) {
      return draw(size, [&](int x, int y) { return std::uint16_t(all(x, y) >> (16 - bits)); });
    };
    const auto expected = [&](const numbers& raw, gi::sensor_levels levels) {
      const numbers levelled = draw(size, [&](int x, int y) {
        return std::clamp((raw(x, y, 0) - levels.black) / (levels.white - levels.black) *
                              levels.gains[colour_at(pattern, x, y)],
                          0.0, 1.0) *
               raw.full_scale;
      });
      return [=](int x, int y, int c) { return bilinear_at(levelled, pattern, x, y, c); };
    };
    const gi::sensor_levels levels{64, 1000, {1.9F, 1, 0.6F}};
    const auto ten = demosaiced<ushort3, gi::mipi10, bilinear>(packed(of_bits(10), 2), size, pattern, levels);
    require_near(ten, expected(of_bits(10), levels), 0.6);
    require_same(demosaiced<ushort3, gi::raw16, bilinear>(of_bits(10), size, pattern, levels), ten);
    require_near(demosaiced<ushort3, gi::mipi12, bilinear>(packed(of_bits(12), 4), size, pattern),
                 expected(of_bits(12), {0, 4095}), 0.6);
    const auto bytes = noise<std::uint8_t>(size);
    require_near(demosaiced<uchar3, gi::raw8, bilinear>(bytes, size, pattern, {16, 240, {2, 1, 1.5F}}),
                 expected(bytes, {16, 240, {2, 1, 1.5F}}), 0.6);
    ++pattern;
  }
}

TEST_CASE("A mosaic is an RGB image to other steps, and in a batch") {
  const gi::extent size{150, 37};
  const auto two = noise<std::uint8_t>({150, 74});
  const auto require_alike = [&](auto steps) {
    const auto second = demosaiced<uchar3, gi::raw8, bilinear>(part_of(two, {0, 37, 150, 37}), size, 1) >> steps;
    const auto got = run<uchar3>(
        {second.size.width, 2 * second.size.height},
        [&](auto in, auto out) {
          return gi::copy(gi::batch_view(raw_in<gi::raw8, bilinear>(in, size, 1), 2, 37 * in.pitch()) | steps,
                          stacked(out, second.size.height));
        },
        two);
    require_same(part_of(got, {0, second.size.height, second.size.width, second.size.height}), second);
  };
  require_alike(gi::views::crop({1, 1, 149, 30}) | gi::views::resize({70, 50}));
  require_alike(gi::views::pad({170, 40}, {7, 1}) | gi::views::transpose());
}

TEST_CASE("A mosaic that is too small, or whose levels make no sense, is refused") {
  const std::uint16_t memory[64] = {};
  using view = gi::host_bayer_view<gi::mipi10>;
  constexpr auto rggb = gi::bayer_pattern::rggb;
  gi::check(view(memory, {5, 3}, 10, rggb)).check();
  require_refusal(gi::check(view(memory, {5, 3}, 9, rggb)), code::bad_pitch, {"5 samples takes 10 bytes"});
  require_refusal(gi::check(view(memory, {2, 8}, rggb)), code::bad_size, {"2x8", "3x3"});
  require_refusal(gi::check(view(nullptr, {4, 4}, rggb)), code::null_pointer, {"null"});
  require_refusal(gi::check(view(memory, {4, 4}, gi::bayer_pattern(4))), code::bad_value, {"pattern is 4"});
  require_refusal(gi::check(view(memory, {4, 4}, rggb, {64, 4095})), code::bad_value, {"white level 4095", "1023"});
  require_refusal(gi::check(view(memory, {4, 4}, rggb, {.black = 1023})), code::bad_value, {"black level is 1023"});
  require_refusal(gi::check(view(memory, {4, 4}, rggb, {.gains = {1, -1, 1}})), code::bad_value, {"gain of -1"});
}
