#include "support/fusion.cuh"

namespace {

namespace views = gi::views;

/// A sum in which every place of the window has its own weight, so that no two can be mixed up.
template <int Width, int Height>
struct weigh_places {
  template <class P>
  GPUIMG_HOST_DEVICE unsigned operator()(gi::neighbourhood<P, Width, Height> at) const {
    unsigned sum = 0;
    for (int dy = -(Height / 2); dy <= (Height - 1) / 2; ++dy) {
      for (int dx = -(Width / 2); dx <= (Width - 1) / 2; ++dx) sum = sum * 31 + ends_of(at(dx, dy));
    }
    return sum;
  }

  template <class P>
  GPUIMG_HOST_DEVICE static unsigned ends_of(const P& pixel) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(&pixel);
    return bytes[0] + 256U * bytes[sizeof pixel - 1];
  }
};

template <int Width, int Height, class P>
void require_window() {
  for (const gi::extent size : test_sizes) {
    CAPTURE(Width, Height, size.width, size.height);
    const auto source = noise<P>(size);
    require_same(source >> views::window<Width, Height>(weigh_places<Width, Height>{}, gi::border::replicate),
                 draw(size, [&](int x, int y) {
                   unsigned sum = 0;
                   for (int i = 0; i < Width * Height; ++i) {
                     const P pixel = source(std::clamp(x + i % Width - Width / 2, 0, size.width - 1),
                                            std::clamp(y + i / Width - Height / 2, 0, size.height - 1));
                     sum = sum * 31 + weigh_places<Width, Height>::ends_of(pixel);
                   }
                   return sum;
                 }));
  }
}

struct pixel_at {
  int dx;
  int dy;

  template <class At>
  GPUIMG_HOST_DEVICE auto operator()(At at) const {
    return at(dx, dy);
  }
};

}  // namespace

TEMPLATE_TEST_CASE("A window's function sees each neighbour of any pixel type in its place", "", std::uint8_t, uchar3,
                   float4, seven_bytes, record) {
  require_window<3, 3, TestType>();
}

TEST_CASE("A window may be even, flat, or as large as 15 by 15") {
  require_window<1, 1, std::uint8_t>();
  require_window<4, 2, std::uint16_t>();
  require_window<5, 5, uchar3>();
  require_window<15, 1, std::uint8_t>();
  require_window<15, 15, std::uint8_t>();
}

TEST_CASE("A window takes every border, and clamps offsets that leave it") {
  const auto row = picture<std::uint8_t>::of({1, 2, 3, 4});
  const auto require_shifted = [&](auto outside, std::initializer_list<std::uint8_t> expected) {
    require_same(row >> views::window<5, 1>(pixel_at{-2, 0}, outside), picture<std::uint8_t>::of(expected));
    require_same(row >> views::window<5, 1>(pixel_at{-9, 9}, outside), picture<std::uint8_t>::of(expected));
  };
  require_shifted(gi::border::constant(9), {9, 9, 1, 2});
  require_shifted(gi::border::wrap, {3, 4, 1, 2});
  require_same(row >> views::window<5, 1>(pixel_at{-2, 0}), picture<std::uint8_t>::of({3, 2, 1, 2}));
}

TEST_CASE("A window between other steps equals its steps and its pixel-by-pixel form") {
  require_fused_equals_steps(noise<std::uint8_t>({600, 41}), views::crop({3, 2, 590, 37}),
                             views::window<3, 3>(pixel_at{1, -1}), views::flip(gi::axis::both),
                             views::pad({900, 60}, {5, 7}));
}

TEST_CASE("On the host a window takes a plain lambda, which sees only values that the image has") {
  gi::host_image<std::uint8_t> image({70, 5});
  gi::host_image<float> result(image.size());
  gi::fill(image, 200).check();
  gi::window<3, 3>(image, result, [](auto at) {
    if (at(-1, -1) != 200 || at(1, 1) != 200) FAIL("it saw a stray value");
    return float(at(0, 0)) / 2;
  }).check();
  REQUIRE(result(69, 4) == 100);
  require_refusal(gi::window<3, 3>(image, image, pixel_at{}), gi::status_code::overlap, {"source"});
}

#ifdef __CUDACC__
namespace {

void apply_window_lambdas(gi::image_view<std::uint8_t> first, gi::image_view<std::uint8_t> second) {
  using seen = gi::neighbourhood<std::uint8_t, 3, 1>;
  gi::generate(first, [] __device__(int x, int) -> std::uint8_t { return std::uint8_t(x * x); }).check();
  gi::window<3, 1>(first, second, [] __host__ __device__(seen at) {
    return std::uint8_t(at(1, 0) - at(-1, 0));
  }).check();
  gi::window<3, 1>(second, first, [] __device__(seen at) -> std::uint8_t { return at(1, 0); }).check();
}

}  // namespace

TEST_CASE("On the device, window and generate take extended lambdas", "[.gpu]") {
  gi::managed_image<std::uint8_t> first({9, 2});
  gi::managed_image<std::uint8_t> second(first.size());
  apply_window_lambdas(first, second);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(first(3, 1) == 25 - 9);
}
#endif
