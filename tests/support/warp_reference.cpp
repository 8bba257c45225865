#include "warp_reference.cuh"

#include <cmath>

namespace {

int index_inside(double index, int length, outside border) {
  const auto modulo = [&](int period) { return int(index - period * std::floor(index / period)); };
  if (length == 1) return 0;
  switch (border) {
    case outside::wrap:
      return modulo(length);
    case outside::reflect:
      return std::min(modulo(2 * length), 2 * length - 1 - modulo(2 * length));
    case outside::reflect_101:
      return length - 1 - std::abs(length - 1 - modulo(2 * length - 2));
    default:
      return int(std::clamp(index, 0.0, length - 1.0));
  }
}

double keys(double x, double a) {
  x = std::abs(x);
  return x < 1 ? (a + 2) * x * x * x - (a + 3) * x * x + 1 : a * (x * x * x - 5 * x * x + 8 * x - 4);
}

}  // namespace

double endless::operator()(double x, double y, int c) const {
  const auto [width, height] = image.size;
  if (border == outside::constant && !(x >= 0 && y >= 0 && x < width && y < height)) return constant;
  return image(index_inside(x, width, border), index_inside(y, height, border), c);
}

double endless::linear(gi::position at, int c) const {
  const double x = std::floor(at.x);
  const double y = std::floor(at.y);
  const auto row = [&](double line) { return std::lerp((*this)(x, line, c), (*this)(x + 1, line, c), at.x - x); };
  return std::lerp(row(y), row(y + 1), at.y - y);
}

double endless::cubic(gi::position at, int c, double a) const {
  double sum = 0;
  for (int j = -1; j <= 2; ++j) {
    for (int i = -1; i <= 2; ++i) {
      const double x = std::floor(at.x) + i;
      const double y = std::floor(at.y) + j;
      sum += (*this)(x, y, c) * keys(at.x - x, a) * keys(at.y - y, a);
    }
  }
  return sum;
}
