#include <cuda_bf16.h>

#include "support/testing.cuh"

namespace {

struct wrong_size {
  float values[3];
};

template <class P, class Channel, int Count>
constexpr bool has_channels = gi::pixel<P> && std::is_same_v<typename gi::pixel_traits<P>::channel_type, Channel> &&
                              gi::pixel_traits<P>::channel_count == Count;

}  // namespace

template <>
struct gpuimg::pixel_traits<wrong_size> : gpuimg::packed_channels<float, 2> {};

TEST_CASE("Built-in types and users' own have the channels they should") {
  STATIC_REQUIRE(has_channels<std::uint16_t, std::uint16_t, 1>);
  STATIC_REQUIRE(has_channels<__half, __half, 1>);
  STATIC_REQUIRE(has_channels<__nv_bfloat16, __nv_bfloat16, 1>);
  STATIC_REQUIRE(has_channels<char3, signed char, 3>);
  STATIC_REQUIRE(has_channels<ushort4, unsigned short, 4>);
  STATIC_REQUIRE(has_channels<int2, int, 2>);
  STATIC_REQUIRE(has_channels<double3, double, 3>);
  STATIC_REQUIRE(has_channels<gi::bgra32f, float, 4>);
  STATIC_REQUIRE(has_channels<gi::channels<__half, 3>, __half, 3>);
  STATIC_REQUIRE(has_channels<spectrum, std::uint16_t, 6>);
  STATIC_REQUIRE(has_channels<rgb565, std::uint8_t, 3>);
}

TEST_CASE("A type with no traits, or with traits that do not add up, can only be moved") {
  STATIC_REQUIRE((gi::movable_pixel<seven_bytes> && !gi::pixel<seven_bytes>));
  STATIC_REQUIRE((gi::movable_pixel<wrong_size> && !gi::pixel<wrong_size>));
  STATIC_REQUIRE(!gi::movable_pixel<std::string>);
}

TEST_CASE("A status is true on success, and check() throws its failure") {
  const gi::status fine;
  REQUIRE(fine);
  REQUIRE(fine.code() == gi::status_code::success);
  REQUIRE_NOTHROW(fine.check());

  const gi::status bad = gi::fill(gi::host_view<float>(nullptr, {2, 2}), 0);
  REQUIRE(bad.cuda_error() == cudaSuccess);
  try {
    bad.check();
    FAIL("nothing was thrown");
  } catch (const gi::error& thrown) {
    REQUIRE(thrown.what() == std::string(bad.message()));
    REQUIRE(thrown.status().code() == gi::status_code::null_pointer);
  }
}
