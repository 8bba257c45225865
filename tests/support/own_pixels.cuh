// Pixel types such as users bring.
#pragma once

#include <gpuimg/core/pixel_types.cuh>

struct spectrum {
  std::uint16_t band[6];
};
template <>
struct gpuimg::pixel_traits<spectrum> : gpuimg::packed_channels<std::uint16_t, 6> {};

struct depth {
  double metres;
};
template <>
struct gpuimg::pixel_traits<depth> : gpuimg::packed_channels<double, 1> {};

struct rgb565 {
  std::uint16_t bits;
};
template <>
struct gpuimg::pixel_traits<rgb565> {
  using channel_type = std::uint8_t;
  static constexpr int channel_count = 3;
  static constexpr double lost_by_packing[] = {7.501, 3.501, 7.501};  // For the tests' tolerances.

  GPUIMG_HOST_DEVICE static channels<std::uint8_t, 3> unpack(rgb565 pixel) {
    const unsigned red = pixel.bits >> 11;
    const unsigned green = pixel.bits >> 5 & 63;
    const unsigned blue = pixel.bits & 31;
    return {std::uint8_t(red << 3 | red >> 2), std::uint8_t(green << 2 | green >> 4),
            std::uint8_t(blue << 3 | blue >> 2)};
  }
  GPUIMG_HOST_DEVICE static rgb565 pack(channels<std::uint8_t, 3> rgb) {
    return {std::uint16_t(rgb[0] >> 3 << 11 | rgb[1] >> 2 << 5 | rgb[2] >> 3)};
  }
};

/// A user's own function of this name must not be mistaken for the library's.
void unpack(const rgb565&) = delete;

/// It has no traits, so it can only be moved.
struct seven_bytes {
  unsigned char bytes[7];
};

/// Too large for the tuned engines.
struct record {
  int fields[25];
};

#define MAIN_PIXELS std::uint8_t, float, uchar3, uchar4, float3, float4
#define OWN_PIXELS spectrum, rgb565, depth
