// Borders and interpolation, plainly and in double.
#pragma once

#include "testing.cuh"

enum class outside { constant, replicate, reflect, reflect_101, wrap };

/// An image continued past its edges.
struct endless {
  numbers image;
  outside border = outside::constant;
  double constant = 0;

  double operator()(double x, double y, int c) const;
  double linear(gi::position at, int c) const;
  double cubic(gi::position at, int c, double a) const;
};

/// Calls `work(tag, kind)` for each border. The constant one is zero.
template <class Work>
void for_each_border(Work work) {
  work(gi::border::constant(), outside::constant);
  work(gi::border::replicate, outside::replicate);
  work(gi::border::reflect, outside::reflect);
  work(gi::border::reflect_101, outside::reflect_101);
  work(gi::border::wrap, outside::wrap);
}

/// How far a linear warp may be from the true value, besides its rounding.
inline double warp_slack(const numbers& image) { return image.full_scale == 255 ? 0.125 : image.full_scale * 1e-6; }
