// Test images, with no code of the library under test in them.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>
#include <cstring>
#include <gpuimg/core/pixel_types.cuh>
#include <limits>
#include <random>
#include <vector>

namespace gi = gpuimg;

/// Tightly packed pixels of any type.
struct raw_picture {
  gi::extent size{};
  std::size_t pixel_bytes = 0;
  std::size_t alignment = 0;
  std::vector<std::uint8_t> bytes;

  std::size_t row_bytes() const { return pixel_bytes * std::size_t(size.width); }
  std::size_t offset(int x, int y) const { return std::size_t(y) * row_bytes() + std::size_t(x) * pixel_bytes; }
};

template <class P>
struct picture : raw_picture {
  explicit picture(gi::extent area)
      : raw_picture{area, sizeof(P), alignof(P),
                    std::vector<std::uint8_t>(sizeof(P) * std::size_t(area.width) * std::size_t(area.height), 0x5a)} {}

  /// One row of pixels.
  static picture of(std::initializer_list<P> pixels) {
    picture row({int(pixels.size()), 1});
    std::memcpy(row.bytes.data(), pixels.begin(), row.bytes.size());
    return row;
  }

  P operator()(int x, int y) const {
    P value;
    std::memcpy(static_cast<void*>(&value), &bytes.at(offset(x, y)), sizeof value);
    return value;
  }
  void set(int x, int y, const P& value) { std::memcpy(&bytes.at(offset(x, y)), &value, sizeof value); }
};

template <class Function>
auto draw(gi::extent size, Function pixel_at) {
  picture<std::remove_cvref_t<decltype(pixel_at(0, 0))>> result(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) result.set(x, y, pixel_at(x, y));
  }
  return result;
}

/// Random bytes or, for floating-point channels, random values from 0 to 1.
template <class P>
picture<P> noise(gi::extent size, unsigned seed = 1) {
  picture<P> result(size);
  std::mt19937 random(seed);
  std::ranges::generate(result.bytes, [&] { return std::uint8_t(random()); });
  if constexpr (gi::pixel<P>) {
    using channel = typename gi::pixel_traits<P>::channel_type;
    if constexpr (!std::is_integral_v<channel>) {
      for (std::size_t at = 0; at < result.bytes.size(); at += sizeof(channel)) {
        const auto value = channel(double(random()) * 0x1p-32);
        std::memcpy(&result.bytes[at], &value, sizeof value);
      }
    }
  }
  return result;
}

/// A picture's channels in double, which is what the references work on.
struct numbers {
  gi::extent size{};
  int count = 0;
  double full_scale = 1;
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  std::vector<double> step;  ///< For each channel, how far storing a value may move it.
  std::vector<double> values;

  template <class P>
  numbers(const picture<P>& from) : size(from.size), count(gi::pixel_traits<P>::channel_count) {
    using traits = gi::pixel_traits<P>;
    using channel = typename traits::channel_type;
    step.assign(count, sizeof(channel) == 2 ? 0x1p-8 : sizeof(channel) == 4 ? 1e-6 : 1e-12);
    if constexpr (std::is_integral_v<channel>) {
      lowest = double(std::numeric_limits<channel>::min());
      full_scale = highest = double(std::numeric_limits<channel>::max());
      step.assign(count, 0.5 + full_scale * 1e-6);
    }
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        gi::channels<channel, traits::channel_count> pixel{};
        if constexpr (requires { traits::unpack(from(x, y)); }) {
          pixel = traits::unpack(from(x, y));
          step.assign(std::begin(traits::lost_by_packing), std::end(traits::lost_by_packing));
        } else {
          std::memcpy(static_cast<void*>(&pixel), &from.bytes[from.offset(x, y)], sizeof pixel);
        }
        for (int c = 0; c < count; ++c) values.push_back(double(pixel[c]));
      }
    }
  }

  double operator()(int x, int y, int c) const { return values.at((std::size_t(y) * size.width + x) * count + c); }
  double clamped(int x, int y, int c) const {
    return (*this)(std::clamp(x, 0, size.width - 1), std::clamp(y, 0, size.height - 1), c);
  }
};
