// The steps of the chain property. An operation joins it by one line here.
#pragma once

#include <tuple>

#include "dice.cuh"

namespace chains {

namespace views = gi::views;

/// What a step is made from: the size of its source, dice for its parameters, and memory for a second input.
template <gi::memory_space Space>
struct setting {
  gi::extent size;
  gi::basic_view<const uchar4, Space> spare;
  dice roll;
  bool has_workspace;  ///< Whether the whole chain is run with one.
  int first_image;     ///< Where the source stands in its batch, when it is run by itself.

  /// From half to one and a half times the source's.
  gi::extent other_size() {
    return {roll.from((size.width + 1) / 2, size.width * 3 / 2), roll.from((size.height + 1) / 2, size.height * 3 / 2)};
  }
  gi::point offset() {
    return {roll.from(-size.width / 4, size.width / 4), roll.from(-size.height / 4, size.height / 4)};
  }
  gi::extent taps() {
    // The last two are too wide for one kernel.
    constexpr gi::extent for_each_form[] = {{3, 3}, {3, 3}, {5, 5}, {7, 3}, {15, 3}, {301, 3}, {3, 301}};
    return for_each_form[roll.from(0, has_workspace ? 6 : 4)];
  }
  gi::shape shape() { return roll.from(0, 2) > 0 ? gi::shape::rectangle : gi::shape(roll.from(1, 2)); }
  gi::affine matrix() {
    return {roll.between(0.7, 1.3), roll.between(-0.4, 0.4), roll.between(-4, 4), roll.between(-0.4, 0.4), 1, 2};
  }
  auto sprite() { return spare.subview({3, 2, size.width / 2 + 1, size.height / 2 + 1}); }
  auto second() { return spare.subview({1, 1, size.width, size.height}) | views::convert<uchar3>(); }
  auto flat() { return views::constant(size, uchar3{200, 9, 77}); }
  gi::box fractional_part() {
    const auto edge = [&](int length, double low) { return float(length * roll.between(low, low + 0.4)); };
    return {edge(size.width, -0.1), edge(size.height, -0.1), edge(size.width, 0.7), edge(size.height, 0.7)};
  }
  auto table() { return spare.subview({0, 0, 256, 1}) | views::pick_channels<0>(); }
  auto cube() { return spare.subview({2, 3, 5, 25}); }
  gi::footprint footprint() {
    return roll.from(0, 1) ? gi::footprint{{1, 0, 0}, {0, 1, 1}}
                           : gi::footprint{{1, 0, 0, 1, 0, 0, 1}, {0, 1, 0, 0, 0, 0, 0}};
  }
  /// From byte `first` of the spare memory on.
  auto values(int first) {
    return gi::per_image{reinterpret_cast<const std::uint8_t*>(spare.data()) + first + first_image};
  }
  auto corners() { return gi::per_image{reinterpret_cast<const gi::point*>(spare.data()) + 2 + first_image}; }
  auto flags() { return values(roll.from(0, 1)); }
};

/// `setting::spare` is no smaller than any image of a chain.
inline constexpr gi::extent spare_size{1100, 1100};

/// Noise, but for the first bytes, which as flags are set for one image of a batch and clear for the other, two
/// that are orientations, and two corners.
inline picture<uchar4> spare_picture() {
  auto spare = noise<uchar4>(spare_size);
  spare.bytes[0] = spare.bytes[2] = 0;
  spare.bytes[1] = 1;
  spare.bytes[8] = 2;
  spare.bytes[9] = 6;
  const gi::point corners[] = {{3, -2}, {-7, 5}};
  std::memcpy(&spare.bytes[16], corners, sizeof corners);
  return spare;
}

struct swap_channels {
  GPUIMG_HOST_DEVICE uchar3 operator()(uchar3 pixel) const { return {pixel.y, pixel.z, std::uint8_t(pixel.x + 1)}; }
};

struct add_to_green {
  GPUIMG_HOST_DEVICE uchar3 operator()(uchar3 pixel, std::uint8_t value) const {
    return {pixel.x, std::uint8_t(pixel.y + value), pixel.z};
  }
};

struct ramps {
  GPUIMG_HOST_DEVICE uchar3 operator()(int x, int y) const {
    return {std::uint8_t(7 * x), std::uint8_t(11 * y), std::uint8_t(x * y)};
  }
};

struct mix_corners {
  GPUIMG_HOST_DEVICE uchar3 operator()(gi::neighbourhood<uchar3, 3, 3> at) const {
    return {at(-1, -1).x, at(0, 0).y, at(1, 1).z};
  }
};

struct lean {
  GPUIMG_HOST_DEVICE float2 operator()(int x, int y) const { return {float(x) - float(y) / 4, float(y) + 0.25F}; }
};

// Each makes a step from `uchar3` to `uchar3`.

/// Steps that turn a run into a run. The first stands for none, and so makes pairs of the triples.
inline constexpr std::tuple run_steps{
    [](auto&) { return views::step([](auto source) { return source; }); },
    [](auto& s) { return views::crop(s.roll.part_of(s.size)); },
    [](auto& s) { return views::flip(gi::axis(s.roll.from(1, 3))); },
    [](auto& s) { return views::pad(s.other_size(), s.offset(), gi::border::constant(77)); },
    [](auto& s) { return views::pad(s.other_size(), s.offset(), gi::border::reflect); },
    [](auto& s) { return views::brightness_contrast(s.roll.between(-0.2, 0.2), 1.3) | views::gamma(0.8); },
    [](auto&) { return views::transform(swap_channels{}); },
    [](auto& s) { return views::blend(s.second(), 0.3); },
    [](auto& s) { return views::over(s.sprite(), s.offset()); },
    [](auto& s) { return views::lookup(s.table()); },
    [](auto& s) { return views::transform(s.values(4), add_to_green{}) | views::flip(gi::axis::both, s.flags()); },
    [](auto& s) { return views::blend(views::generate(s.size, ramps{}), 0.4) | views::blend(s.flat(), 0.2); },
};

/// Steps that pick an engine. After the first, memory does.
inline constexpr std::tuple cores{
    [](auto& s) { return views::crop(s.roll.part_of(s.size)) | views::flip(gi::axis::y); },
    [](auto& s) { return views::resize(s.other_size()); },
    [](auto& s) { return views::resize(s.other_size(), gi::filter::pillow_bilinear); },
    [](auto& s) { return views::resize(s.other_size(), gi::filter::pillow_nearest, s.fractional_part()); },
    [](auto&) { return views::transpose(); },
    [](auto& s) { return views::warp(s.other_size(), s.matrix()); },
    [](auto& s) { return views::remap(s.other_size(), lean{}); },
    [](auto& s) { return views::gaussian_blur(s.taps()); },
    [](auto& s) { return views::dilate(s.taps(), s.shape()); },
    [](auto&) { return views::window<3, 3>(mix_corners{}); },
};

/// Steps that are made of several cores, or that differ from one above only in their arithmetic. They are tried in
/// fewer chains.
inline constexpr std::tuple others{
    [](auto& s) { return views::box_blur(s.taps()); },
    [](auto& s) { return views::opening(s.taps(), s.shape()); },
    [](auto& s) { return views::closing(s.taps(), s.shape()); },
    [](auto& s) { return views::morphological_gradient(s.taps(), s.shape()); },
    [](auto& s) { return views::top_hat(s.taps(), s.shape()); },
    [](auto& s) { return views::black_hat(s.taps(), s.shape()); },
    [](auto& s) { return views::median_blur(2 * s.roll.from(1, 4) + 1); },
    [](auto& s) {
      return views::filter_2d(s.roll.from(0, 1) ? gi::filter_grid{{0.5, 0.7}, {-0.2, 0}}
                                                : gi::filter_grid{{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}});
    },
    [](auto& s) { return views::laplacian<short3>(2 * s.roll.from(0, 3) + 1) | views::cast<uchar3>(0.1, 128); },
    [](auto& s) { return views::bilateral_blur(s.roll.from(3, 7), 200, 2); },
    [](auto& s) { return views::adaptive_threshold(s.taps().width, 3); },
    [](auto& s) { return views::unsharp_mask(s.roll.between(0.4, 3)); },
    [](auto&) { return views::pyramid_down() | views::pyramid_up(); },
    [](auto&) {
      return views::in_range(30, 230) | views::gradients() | views::gradient_angle() | views::cast<std::uint8_t>(0.7) |
             views::convert<uchar3>();
    },
    [](auto& s) {
      return views::adjust_sharpness(1.8) | views::adjust_brightness(0.9) | views::adjust_saturation(1.2) |
             views::adjust_hue(0.1) | views::solarize(s.values(4)) | views::posterize(6) | views::invert(s.flags()) |
             views::greyscale(s.flags());
    },
    [](auto& s) {
      return views::gaussian_blur({2 * s.roll.from(1, 8) + 1, 5}, s.flags()) |
             views::erase(s.roll.part_of(s.size), s.second()) | views::blend(s.flat(), s.flags()) |
             views::gaussian_noise(0.1, s.values(4)) | views::threshold(s.values(4), gi::threshold_rule::to_zero);
    },
    [](auto& s) {
      return views::crop({(s.size.width + 1) / 2, s.size.height}, s.corners()) |
             views::pad(s.other_size(), s.corners(), gi::border::wrap) | views::over(s.sprite(), s.corners());
    },
    [](auto& s) {
      return views::orient(s.values(8)) | views::resize(s.other_size(), gi::filter::nearest) |
             views::unletterbox(gi::letterbox_placement(s.other_size(), {64, 64}), {64, 64});
    },
    [](auto& s) {
      return views::convert<float3>() | views::normalize(s.flags(), s.flags()) | views::cast<uchar3>(100, 120) |
             views::undistort({{90, 0, s.size.width / 2.0, 0, 90, 9, 0, 0, 1}, {s.roll.between(-0.3, 0.3)}});
    },
    [](auto& s) {
      return views::pad({s.size.width, s.size.height + s.size.height % 2}, {}) | views::pick_channels<1>() |
             views::best_class(2, gi::letterbox_placement(s.other_size(), {64, 64}), {64, 64}) |
             views::cast<std::uint8_t>(200) | views::convert<uchar3>();
    },
    [](auto& s) { return views::opening(s.footprint()); },
    [](auto& s) {
      return views::to_linear<float3>(gi::transfer::bt709) |
             views::change_primaries(gi::primaries::bt709, gi::primaries::bt2020) |
             views::from_linear<ushort3>(gi::transfer::hlg) |
             views::hdr_to_sdr<uchar3>(s.roll.from(0, 1) ? gi::transfer::pq : gi::transfer::hlg) |
             views::lookup_3d(s.cube());
    },
    [](auto& s) {
      return views::rgb_to_lab() | views::lab_to_rgb() | views::pick_channels<1>() |
             views::colour_map(gi::colour_scale(s.roll.from(0, 5)), {20, 240});
    },
};

/// Steps that need a workspace.
inline constexpr std::tuple surveys{
    [](auto&) { return views::equalize(); },
    [](auto& s) { return views::clahe(2, {s.roll.from(1, 4), 2}); },
    [](auto&) { return views::cast<uchar3>(0.4, 30) | views::stretch(); },
    [](auto& s) { return views::colour_jitter({1.2F, 0.7F, 1.3F, 0.1F}) | views::autocontrast(s.flags()); },
    [](auto& s) { return views::adjust_contrast(s.flags()) | views::pillow_equalize(); },
    [](auto& s) {
      return views::one_of(s.flags(), views::flip(gi::axis::y),
                           views::one_of(s.values(4), views::gamma(2), views::invert()));
    },
};

struct added {
  GPUIMG_HOST_DEVICE float operator()(float a, float b) const { return a + b; }
};

/// `out` as the address of any result, or as an image of `P`.
template <class Out>
struct room {
  Out out;

  template <class Result>
  operator Result*() const {
    return reinterpret_cast<Result*>(out.data());
  }
  template <class P>
  gi::basic_view<P, Out::space> image(gi::extent size) const {
    return {reinterpret_cast<P*>(&out(0, 1)), size, out.pitch()};
  }
};

template <class Out>
room(Out) -> room<Out>;

inline auto as_mask() { return views::in_range(20, 235); }

/// What can end a chain in the place of `copy`. Each writes to `out`, which is larger than `in`.
inline constexpr std::tuple endings{
    [](auto in, auto out, auto& work) { return gi::count_nonzero(in, room{out}, work); },
    [](auto in, auto out, auto& work) { return gi::histogram(in, room{out}, work); },
    [](auto in, auto out, auto& work) { return gi::sum(in | views::convert<float>(), room{out}, work); },
    [](auto in, auto out, auto& work) { return gi::otsu_level(in, room{out}, work); },
    [](auto in, auto out, auto& work) { return gi::min_max(in | views::convert<float>(), room{out}, work); },
    [](auto in, auto out, auto& work) {
      return gi::mean_deviation(in | views::masked(views::constant(in.size(), 1)), room{out}, work);
    },
    [](auto in, auto out, auto& work) {
      return gi::reduce(in | views::convert<float>(), static_cast<float*>(room{out}), 0, added{}, work);
    },
    [](auto in, auto out, auto& work) {
      return gi::label(in | as_mask(), room{out}.template image<int>(in.size()), {room{out}}, gi::neighbours::four,
                       work);
    },
    [](auto in, auto out, auto& work) {
      return gi::canny(in, room{out}.template image<std::uint8_t>(in.size()), 50, 150, work);
    },
    [](auto in, auto out, auto& work) {
      return gi::distance_transform(in | as_mask(), room{out}.template image<float>(in.size()), work);
    },
    [](auto in, auto out, auto& work) {
      return gi::integral(in | as_mask(), out.subview({0, 0, in.size().width + 1, in.size().height + 1}), work);
    },
};

}  // namespace chains
