#include "resize_reference.cuh"

#include <numbers>

namespace {

/// OpenCV's sampling place, which it rounds to float.
double opencv_position(int d, int n, int m) { return float((d + 0.5) * (1 / (double(m) / n)) - 0.5); }

double sinc(double x) { return x == 0 ? 1 : std::sin(x * std::numbers::pi) / (x * std::numbers::pi); }

double keys(double a, double x) {
  x = std::abs(x);
  return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
}

std::vector<tap> normalised(std::vector<tap> taps) {
  double total = 0;
  for (const tap& one : taps) total += one.weight;
  for (tap& one : taps) one.weight /= total;
  return taps;
}

std::vector<tap> opencv_taps(int d, int n, int m, int radius, const std::function<double(double)>& curve) {
  const double position = opencv_position(d, n, m);
  std::vector<tap> taps;
  for (int k = 1 - radius; k <= radius; ++k)
    taps.push_back({int(std::floor(position)) + k, curve(std::floor(position) + k - position)});
  return normalised(taps);
}

std::vector<tap> pillow_taps(int d, int n, int m, double radius, const std::function<double(double)>& curve) {
  if (n == m) return {{d, 1}};
  const double scale = double(n) / m;
  const double widen = std::max(scale, 1.0);
  const double centre = (d + 0.5) * scale;
  std::vector<tap> taps;
  for (int s = std::max(int(std::floor(centre - radius * widen + 0.5)), 0);
       s < std::min(int(std::floor(centre + radius * widen + 0.5)), n); ++s) {
    taps.push_back({s, curve((s - centre + 0.5) * (1 / widen))});
  }
  return normalised(taps);
}

using finish = std::function<double(double)>;

/// One axis and then the other, with `each` applied to every weight and `after` to every sum.
expectation two_passes(const numbers& source, gi::extent size, const tap_rule& taps, const finish& each,
                       const finish& after, bool down_first = false) {
  numbers result = source;
  for (const bool across : {!down_first, down_first}) {
    const numbers from = result;
    (across ? result.size.width : result.size.height) = across ? size.width : size.height;
    result.values.resize(std::size_t(result.size.width) * result.size.height * result.count);
    for (int d = 0; d < (across ? size.width : size.height); ++d) {
      auto window = across ? taps(d, from.size.width, size.width) : taps(d, from.size.height, size.height);
      for (tap& one : window) one.weight = each(one.weight);
      for (int i = 0; i < (across ? from.size.height : from.size.width) * from.count; ++i) {
        const int line = i / from.count;
        const int c = i % from.count;
        double sum = 0;
        for (const tap& one : window)
          sum += one.weight * (across ? from.clamped(one.index, line, c) : from.clamped(line, one.index, c));
        result.values[std::size_t(across ? line * size.width + d : d * result.size.width + line) * from.count + c] =
            after(sum);
      }
    }
  }
  return result;
}

}  // namespace

std::vector<size_pair> size_pairs(int random_ones) {
  std::vector<size_pair> pairs{{{1, 1}, {5, 4}},     {{2, 3}, {131, 70}},    {{9, 7}, {1, 1}},
                               {{3, 200}, {7, 31}},  {{300, 90}, {200, 60}}, {{70, 50}, {140, 100}},
                               {{64, 40}, {64, 40}}, {{8000, 2}, {3, 3}},    {{2, 8000}, {3, 3}}};
  std::mt19937 random(3);
  const auto side = [&] { return int(std::exp2(double(random() % 8000) / 1000)); };
  for (int i = 0; i < random_ones; ++i) pairs.push_back({{side(), side()}, {side(), side()}});
  return pairs;
}

std::vector<tap> linear_taps(int d, int n, int m) {
  return opencv_taps(d, n, m, 1, [](double x) { return 1 - std::abs(x); });
}

tap_rule cubic_taps(double a) {
  return [a](int d, int n, int m) { return opencv_taps(d, n, m, 2, [a](double x) { return keys(a, x); }); };
}

std::vector<tap> lanczos4_taps(int d, int n, int m) {
  return opencv_taps(d, n, m, 4, [](double x) { return sinc(x) * sinc(x / 4); });
}

std::vector<tap> area_taps(int d, int n, int m) {
  const double from = double(d) * n / m;
  const double to = double(d + 1) * n / m;
  std::vector<tap> taps;
  for (int s = int(from); s < to; ++s) taps.push_back({s, std::min(s + 1.0, to) - std::max(double(s), from)});
  return normalised(taps);
}

std::vector<tap> pillow_box_taps(int d, int n, int m) {
  return pillow_taps(d, n, m, 0.5, [](double x) { return double(x > -0.5 && x <= 0.5); });
}

std::vector<tap> pillow_bilinear_taps(int d, int n, int m) {
  return pillow_taps(d, n, m, 1, [](double x) { return std::max(1 - std::abs(x), 0.0); });
}

std::vector<tap> pillow_bicubic_taps(int d, int n, int m) {
  return pillow_taps(d, n, m, 2, [](double x) { return keys(-0.5, x); });
}

std::vector<tap> pillow_lanczos_taps(int d, int n, int m) {
  return pillow_taps(d, n, m, 3, [](double x) { return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0; });
}

expectation filtered(const numbers& source, gi::extent size, const tap_rule& taps) {
  return two_passes(source, size, taps, std::identity(), std::identity());
}

expectation pillow_bytes(const numbers& source, gi::extent size, const tap_rule& taps, bool is_pillow_12) {
  const auto [width, height] = source.size;
  const bool is_tall = is_pillow_12 ? height > 100 * width : height - size.height > 2 * (width - size.width);
  return two_passes(
      source, size, taps, [](double weight) { return std::round(weight * 0x1p22); },
      [](double sum) { return std::clamp(std::floor(sum * 0x1p-22 + 0.5), 0.0, 255.0); },
      is_tall && height > size.height);
}

expectation opencv_linear(const numbers& source, gi::extent size) {
  return [=](int x, int y, int c) {
    const auto column =
        float(std::clamp(opencv_position(x, source.size.width, size.width), 0.0, source.size.width - 1.0));
    const auto row = float(opencv_position(y, source.size.height, size.height));
    const auto weight = [](float position, bool second) {
      const float share = position - std::floor(position);
      return int(std::lrint((second ? share : 1 - share) * 2048));
    };
    const auto term = [&](bool lower) {
      const auto value = [&](bool right) {
        return int(source.clamped(int(column) + int(right), int(std::floor(row)) + int(lower), c)) *
               weight(column, right);
      };
      return (weight(row, lower) * ((value(false) + value(true)) >> 4)) >> 16;
    };
    return (term(false) + term(true) + 2) >> 2;
  };
}
