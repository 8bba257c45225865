// Resizing as the definitions have it, one value at a time.
#pragma once

#include <cmath>

#include "testing.cuh"

struct size_pair {
  gi::extent from;
  gi::extent to;
};

/// Edge cases, then seeded sizes that grow and shrink each axis by up to a hundred times.
std::vector<size_pair> size_pairs(int random_ones);

struct tap {
  int index;  ///< Outside the source, the edge repeats.
  double weight;
};

/// The taps of destination index `d`, from `n` pixels to `m`.
using tap_rule = std::function<std::vector<tap>(int d, int n, int m)>;

std::vector<tap> linear_taps(int d, int n, int m);
std::vector<tap> lanczos4_taps(int d, int n, int m);
std::vector<tap> area_taps(int d, int n, int m);
std::vector<tap> pillow_box_taps(int d, int n, int m);
std::vector<tap> pillow_bilinear_taps(int d, int n, int m);
std::vector<tap> pillow_bicubic_taps(int d, int n, int m);
std::vector<tap> pillow_lanczos_taps(int d, int n, int m);
tap_rule cubic_taps(double a);

using expectation = std::function<double(int x, int y, int c)>;

/// In double, with nothing rounded.
expectation filtered(const numbers& source, gi::extent size, const tap_rule& taps);

/// The two libraries' integer arithmetic for 8 bits.
expectation opencv_linear(const numbers& source, gi::extent size);
expectation pillow_bytes(const numbers& source, gi::extent size, const tap_rule& taps, bool is_pillow_12 = false);

template <class P, class Filter>
picture<P> resized(const picture<P>& source, gi::extent size, Filter filter) {
  return run<P>(size, [=](auto in, auto out) { return gi::resize(in, out, filter); }, source);
}

/// Holds `filter` to `reference(source, size)` on noise of many sizes. `byte_slack` applies to 8-bit channels.
template <class P, class Filter, class Reference>
void require_filter(Filter filter, int random_sizes, double byte_slack, Reference reference) {
  for (const size_pair& sizes : size_pairs(random_sizes)) {
    CAPTURE(sizes.from.width, sizes.from.height, sizes.to.width, sizes.to.height);
    const auto source = noise<P>(sizes.from);
    const numbers values = source;
    // Weights are floats whatever the channel is.
    const double slack = values.full_scale == 255 ? byte_slack : values.full_scale * 1e-6;
    require_near(resized(source, sizes.to, filter), reference(values, sizes.to), slack);
  }
}
