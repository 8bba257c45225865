// Turns libFuzzer's bytes into values and images.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <bit>
#include <climits>
#include <gpuimg/gpuimg.cuh>
#include <stdexcept>

#include "support/layouts.cuh"

/// Ends the run with `rule` as its message, unless that holds.
inline void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

/// A picture has exactly its pixels' bytes, so ASan sees any access past them.
template <class P>
gi::host_view<P> view_of(picture<P>& image) {
  return {reinterpret_cast<P*>(image.bytes.data()), image.size};
}

template <class P>
gi::host_view<const P> view_of(const picture<P>& image) {
  return {reinterpret_cast<const P*>(image.bytes.data()), image.size};
}

/// `count` images that lie one below the other.
template <class Picture>
auto batch_of(Picture& images, int count) {
  return stacked(view_of(images), images.size.height / count);
}

template <class Left, class Right>
bool are_equal(const Left& left, const Right& right) {
  const auto pixels = [](const auto& image) { return draw(image.size(), image).bytes; };
  return left.size() == right.size() && pixels(left) == pixels(right);
}

/// The functions that start with `any_` mostly keep to their range, and otherwise give whatever a kernel could write.
class fuzzed : public FuzzedDataProvider {
 public:
  using FuzzedDataProvider::FuzzedDataProvider;

  int from(int low, int high) { return ConsumeIntegralInRange(low, high); }
  gi::extent size(gi::extent most) { return {from(1, most.width), from(1, most.height)}; }

  int any_int(int low, int high) {
    const int kind = from(0, 15);
    if (kind == 15) return PickValueInArray({INT_MIN, -1, 1 << 16, 1 << 24, 1 << 25, INT_MAX});
    return kind == 14 ? ConsumeIntegral<int>() : from(low, high);
  }

  float any_float(int low, int high) {
    const int kind = from(0, 15);
    if (kind == 15) return PickValueInArray({NAN, INFINITY, -INFINITY, 3e38F, -0x1p25F, 0x1p25F, 0x1p24F, 1e-40F});
    return kind == 14 ? std::bit_cast<float>(ConsumeIntegral<unsigned>()) : float(from(16 * low, 16 * high)) / 16;
  }

  float2 any_place(gi::extent near) { return {any_float(-9, near.width + 9), any_float(-9, near.height + 9)}; }

  gi::box any_box(gi::extent near) {
    const float2 corner = any_place(near);
    const float2 other = any_place(near);
    return {corner.x, corner.y, other.x, other.y};
  }

  template <class P>
  picture<P> image(gi::extent size) {
    return noise<P>(size, ConsumeIntegral<std::uint8_t>());
  }

  template <class Make>
  auto several(int count, Make make) {
    std::vector<decltype(make())> items(count);
    std::ranges::generate(items, make);
    return items;
  }
};

/// What `slots` points to, with any count and any number of an image for each item.
template <class Item>
struct fuzzed_list {
  std::vector<Item> items;
  std::vector<int> images;
  int count;

  template <class Make>
  fuzzed_list(fuzzed& input, int capacity, int image_count, Make make)
      : items(input.several(capacity, make)),
        images(input.several(capacity, [&] { return input.any_int(0, image_count - 1); })),
        count(input.any_int(0, capacity)) {}

  int capacity() const { return int(items.size()); }
  gi::slots<Item> slots() const { return {items.data(), capacity(), &count, images.data()}; }
  bool is_for(int slot, int image) const { return slot < count && images[slot] == image; }

  /// Of an array with a value for each slot, those that are in use for `image`.
  template <class T>
  std::vector<T> used(const std::vector<T>& values, int image) const {
    std::vector<T> kept;
    for (int slot = 0; slot < capacity(); ++slot) {
      if (is_for(slot, image)) kept.push_back(values[slot]);
    }
    return kept;
  }
};

template <class Item>
gi::slots<Item> all_of(const std::vector<Item>& items) {
  return {items.data(), int(items.size())};
}

/// Each target defines this.
void try_input(fuzzed& input);

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzzed input(data, size);
  try_input(input);
  return 0;
}
