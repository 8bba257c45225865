#include <cmath>
#include <gpuimg/interop/points.cuh>

#include "support/testing.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;
using points = std::vector<gi::point>;

/// Mostly set, so that some pixels are enclosed.
template <class P>
picture<P> blobs(gi::extent size) {
  const auto random = noise<std::uint8_t>(size);
  return draw(size, [&](int x, int y) { return random(x, y) < 30 ? P(0) : P(1 << random(x, y) % 8); });
}

template <class P>
picture<std::uint8_t> outline_of(const picture<P>& mask, int reach) {
  const auto set = [&](int x, int y) {
    return x >= 0 && y >= 0 && x < mask.size.width && y < mask.size.height && mask(x, y) != 0;
  };
  return draw(mask.size, [&](int x, int y) {
    bool touches_zero = false;
    for (int j = -1; j <= 1; ++j) {
      for (int i = -1; i <= 1; ++i) touches_zero |= std::abs(i) + std::abs(j) <= reach && !set(x + i, y + j);
    }
    return std::uint8_t(set(x, y) && touches_zero ? 255 : 0);
  });
}

points set_in(const picture<std::uint8_t>& mask) {
  points all;
  for (int y = 0; y < mask.size.height; ++y) {
    for (int x = 0; x < mask.size.width; ++x) {
      if (mask(x, y) != 0) all.push_back({x, y});
    }
  }
  return all;
}

gi::host_view<const std::uint8_t> view_of(const picture<std::uint8_t>& mask) { return {mask.bytes.data(), mask.size}; }

}  // namespace

TEMPLATE_TEST_CASE("A boundary is the set pixels that touch a zero or the image's edge", "", std::uint8_t, float) {
  for (const gi::extent size : test_sizes) {
    const auto mask = blobs<TestType>(size);
    require_same(
        run<std::uint8_t>(size, [](auto in, auto out) { return gi::boundary(in, out); }, mask), outline_of(mask, 2));
    require_same(mask >> views::boundary(gi::neighbours::four), outline_of(mask, 1));
  }
}

TEST_CASE("In a float mask NaN and the smallest number are set, and minus zero is not") {
  require_same(picture<float>::of({NAN, -0.0F, 0x1p-149F}) >> views::boundary(),
               picture<std::uint8_t>::of({255, 0, 255}));
}

TEST_CASE("On the host, points come in row order, and a short list gets the first and the full count") {
  for (const gi::extent size : test_sizes) {
    const auto mask = blobs<std::uint8_t>(size);
    const points expected = set_in(outline_of(mask, 2));
    for (const std::size_t capacity : {expected.size(), expected.size() / 2}) {
      points got(capacity);
      std::size_t count = 0;
      gi::nonzero_points(view_of(mask) | views::boundary(), {got.data(), capacity, &count}).check();
      REQUIRE(count == expected.size());
      REQUIRE(std::equal(got.begin(), got.end(), expected.begin()));
    }
  }
}

TEST_CASE("A list refuses null pointers, and a boundary any other number of neighbours") {
  gi::host_image<std::uint8_t> mask({3, 3});
  std::size_t count = 7;
  require_refusal(gi::nonzero_points(mask, {nullptr, 0, nullptr}), code::null_pointer, {"count"});
  require_refusal(gi::nonzero_points(mask, {nullptr, 5, &count}), code::null_pointer, {"capacity is 5"});
  require_refusal(gi::nonzero_points(mask | views::boundary(gi::neighbours(6)), {nullptr, 0, &count}), code::bad_value,
                  {"neighbours is 6"});
  require_refusal(gi::nonzero_points(mask, {reinterpret_cast<gi::point*>(mask.data()), 1, &count}), code::overlap,
                  {"point list points", "mask"});
  REQUIRE(count == 7);
  gi::nonzero_points(gi::host_view<std::uint8_t>(), {nullptr, 0, &count}).check();
  REQUIRE(count == 0);
}

#ifdef __CUDACC__

namespace {

gi::image<std::uint8_t> uploaded(const picture<std::uint8_t>& mask) {
  auto image = zeroed<std::uint8_t>(mask.size);
  gi::copy(view_of(mask), image).check();
  return image;
}

}  // namespace

TEST_CASE("On the device, a vector gets every point of a boundary in row order", "[.gpu]") {
  for (const gi::extent size :
       {gi::extent{0, 0}, gi::extent{1, 1}, gi::extent{37, 2}, gi::extent{1301, 777}, gi::extent{3, 600'000}}) {
    const auto mask = blobs<std::uint8_t>(size);
    const auto on_device = uploaded(mask);
    const auto listed = gi::nonzero_points(on_device | views::boundary());
    points got(listed.size());
    thrust::copy(listed.begin(), listed.end(), got.begin());
    REQUIRE(got == set_in(outline_of(mask, 2)));
  }
}

TEST_CASE("Listing points neither minds an older CUDA error nor swallows it", "[.gpu][provokes-errors]") {
  auto mask = zeroed<std::uint8_t>({64, 64});
  gi::fill(mask, 1).check();
  gi::managed_image<std::size_t> count({1, 1});
  const std::size_t bytes = gi::nonzero_points_scratch(mask);
  gi::image<std::uint8_t> scratch({int(bytes) + 1, 1});
  REQUIRE(cudaSetDevice(1'000'000) == cudaErrorInvalidDevice);
  REQUIRE(gi::nonzero_points_scratch(mask) == bytes);
  REQUIRE(gi::nonzero_points(mask, {nullptr, 0, count.data()}, scratch.data() + 1, bytes));
  REQUIRE(cudaGetLastError() == cudaErrorInvalidDevice);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(count(0, 0) == 64 * 64);
  require_refusal(gi::nonzero_points(mask, {nullptr, 0, count.data()}, mask.data(), bytes), code::overlap, {"scratch"});
}

TEST_CASE("On the device, a short list is filled from a graph, to its end and no further", "[.gpu]") {
  const auto mask = blobs<std::uint8_t>({301, 77});
  const points expected = set_in(mask);
  const auto on_device = uploaded(mask);
  gi::managed_image<gi::point> listed({1001, 1});
  gi::managed_image<std::size_t> count({1, 1});
  listed(1000, 0) = {-1, -1};
  const gi::point_list list{listed.data(), 1000, count.data()};
  const std::size_t bytes = gi::nonzero_points_scratch(on_device);
  gi::image<std::uint8_t> scratch({int(bytes), 1});

  require_refusal(gi::nonzero_points(on_device, list, scratch.data(), bytes - 1), code::bad_size, {"scratch"});
  const captured graph(
      [&](cudaStream_t stream) { return gi::nonzero_points(on_device, list, scratch.data(), bytes, stream); });
  graph.replay();
  REQUIRE(count(0, 0) == expected.size());
  REQUIRE(std::equal(listed.data(), listed.data() + 1000, expected.begin()));
  REQUIRE(listed(1000, 0) == gi::point{-1, -1});
}

#endif
