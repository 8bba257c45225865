// Video frames for the tests: their equations, and their samples laid out as each layout's description says.
#pragma once

#include <array>
#include <cmath>

#include "testing.cuh"

/// A standard's equations, for colours from 0 to 1.
struct standard {
  double red, blue, black, luma_steps, middle, chroma_steps;

  standard(gi::yuv_space space, int bits) {
    using enum gi::yuv_space;
    const bool limited = space == bt601_limited || space == bt709_limited || space == bt2020_limited;
    const double unit = 1 << (bits - 8);
    red = space <= bt601_full ? 0.299 : space <= bt709_full ? 0.2126 : 0.2627;
    blue = space <= bt601_full ? 0.114 : space <= bt709_full ? 0.0722 : 0.0593;
    black = limited ? 16 * unit : 0;
    middle = 128 * unit;
    luma_steps = limited ? 219 * unit : 256 * unit - 1;
    chroma_steps = limited ? 224 * unit : 256 * unit - 1;
  }

  std::array<double, 3> rgb(double y, double u, double v) const {
    const double luma = std::max(y - black, 0.0) / luma_steps;
    const double r = luma + 2 * (1 - red) * (v - middle) / chroma_steps;
    const double b = luma + 2 * (1 - blue) * (u - middle) / chroma_steps;
    return {r, (luma - red * r - blue * b) / (1 - red - blue), b};
  }

  std::array<double, 3> yuv(double r, double g, double b) const {
    const double luma = red * r + (1 - red - blue) * g + blue * b;
    return {black + luma * luma_steps, middle + (b - luma) / (2 - 2 * blue) * chroma_steps,
            middle + (r - luma) / (2 - 2 * red) * chroma_steps};
  }
};

/// A frame whose planes follow each other, as one picture of samples. `which` is 0 for Y, 1 for U and 2 for V.
struct frame_plan {
  int planes;
  bool swapped;
  gi::extent cell;
  int bits;
  int spare_bits;
  gi::extent size;

  gi::extent size_of(int which) const {
    return which == 0
               ? size
               : gi::extent{(size.width + cell.width - 1) / cell.width, (size.height + cell.height - 1) / cell.height};
  }

  int pitch() const { return size_of(1).width * (planes == 1 ? 4 : cell.width); }
  int chroma_pitch() const { return size_of(1).width * (planes == 2 ? 2 : 1); }
  gi::extent memory() const { return {pitch(), size.height + (planes - 1) * size_of(1).height}; }

  /// Where a sample lies in the picture.
  gi::point place(int which, int x, int y) const {
    const int second = int(which == 2) ^ int(swapped);
    if (planes == 1) return {which == 0 ? 2 * x + swapped : 4 * x + 2 * which - 1 - swapped, y};
    if (which == 0) return {x, y};
    return planes == 2 ? gi::point{2 * x + second, size.height + y}
                       : gi::point{x, size.height + second * size_of(1).height + y};
  }

  template <class Sample>
  int at(const picture<Sample>& frame, int which, int x, int y) const {
    const gi::point own =
        place(which, std::clamp(x, 0, size_of(which).width - 1), std::clamp(y, 0, size_of(which).height - 1));
    return frame(own.x, own.y) >> spare_bits;
  }
};

template <class Layout>
frame_plan shape_of(gi::extent size) {
  const auto is = []<class... Any>(Any...) { return (std::is_same_v<Layout, Any> || ...); };
  return {is(gi::yuyv{}, gi::uyvy{})                           ? 1
          : is(gi::nv12{}, gi::nv21{}, gi::nv16{}, gi::p010{}) ? 2
                                                               : 3,
          is(gi::nv21{}, gi::yv12{}, gi::uyvy{}),
          {is(gi::i444{}) ? 1 : 2, is(gi::i444{}, gi::i422{}, gi::nv16{}, gi::yuyv{}, gi::uyvy{}) ? 1 : 2},
          is(gi::p010{}, gi::i010{}) ? 10 : 8,
          is(gi::p010{}) ? 6 : 0,
          size};
}

template <class Layout>
using samples = picture<typename Layout::sample>;

/// The frame whose samples are `value(which, x, y)`.
template <class Layout, class Value>
samples<Layout> frame_with(gi::extent size, Value value) {
  const frame_plan shape = shape_of<Layout>(size);
  samples<Layout> frame(shape.memory());
  for (int which = 0; which < 3; ++which) {
    for (int y = 0; y < shape.size_of(which).height; ++y) {
      for (int x = 0; x < shape.size_of(which).width; ++x)
        frame.set(shape.place(which, x, y).x, shape.place(which, x, y).y,
                  typename Layout::sample(int(value(which, x, y)) << shape.spare_bits));
    }
  }
  return frame;
}

template <class Layout>
samples<Layout> noisy_frame(gi::extent size, unsigned seed = 1) {
  std::mt19937 random(seed);
  return frame_with<Layout>(size, [&](int, int, int) { return random() >> (32 - shape_of<Layout>(size).bits); });
}

/// The view of a frame that lies in `memory` as `frame_plan` says.
template <class Layout, class Sample, gi::memory_space Space>
auto frame_in(gi::basic_view<Sample, Space> memory, gi::extent size,
              gi::yuv_space space = gi::yuv_space::bt709_limited) {
  using view = gi::basic_yuv_view<std::conditional_t<std::is_const_v<Sample>, const Layout, Layout>, Space>;
  typename view::plane_memory planes[Layout::planes];
  for (int p = 0; p < Layout::planes; ++p)
    planes[p] = {&memory(0, p == 0 ? 0 : size.height + (p - 1) * shape_of<Layout>(size).size_of(1).height),
                 memory.pitch()};
  return view(planes, size, space);
}

/// Requires each sample to be what storing `expected(which, x, y)` gives, give or take `slack`.
template <class Layout, class Expected>
void require_samples(const samples<Layout>& got, gi::extent size, Expected expected, double slack = 0.01) {
  const frame_plan shape = shape_of<Layout>(size);
  for (int which = 0; which < 3; ++which) {
    INFO("plane " << "YUV"[which]);
    const auto plane = draw(shape.size_of(which), [&](int x, int y) {
      return float(got(shape.place(which, x, y).x, shape.place(which, x, y).y)) / float(1 << shape.spare_bits);
    });
    require_same(draw(plane.size, [&](int x, int y) { return std::floor(plane(x, y)); }), plane);
    require_near(
        plane, [&](int x, int y, int) { return std::clamp<double>(expected(which, x, y), 0, (1 << shape.bits) - 1); },
        0.5 + slack);
  }
}

/// What a sample becomes when `layer(x, y)`, a colour from 0 to 1 and its straight alpha, is laid over a frame.
template <class Sample, class Layer>
auto laid_over(const picture<Sample>& before, frame_plan shape, gi::yuv_space space, Layer layer) {
  return [=, of = standard(space, shape.bits)](int which, int x, int y) {
    const gi::extent cell = which == 0 ? gi::extent{1, 1} : shape.cell;
    const double old = shape.at(before, which, x, y);
    double sum = 0;
    for (int n = 0; n < 4; ++n) {
      const std::array<double, 4> top = layer(std::min(x * cell.width + n % 2 % cell.width, shape.size.width - 1),
                                              std::min(y * cell.height + n / 2 % cell.height, shape.size.height - 1));
      sum += old + (of.yuv(top[0], top[1], top[2])[which] - old) * top[3];
    }
    return sum / 4;
  };
}
