#include "support/testing.cuh"

TEST_CASE("An owner moves and does not copy") {
  STATIC_REQUIRE(!std::is_copy_constructible_v<gi::image<float>>);
  STATIC_REQUIRE(std::is_convertible_v<gi::image<float>&, gi::image_view<const float>>);
  STATIC_REQUIRE(!std::is_convertible_v<const gi::image<float>&, gi::image_view<float>>);

  gi::host_image<uchar3> first({5, 4});
  const uchar3* pixels = first.data();
  gi::host_image<uchar3> second({1, 1});
  second = std::move(first);
  const gi::host_image<uchar3> third(std::move(second));
  REQUIRE(third.data() == pixels);
  REQUIRE(third.size() == gi::extent{5, 4});
  REQUIRE(third.pitch() == 15);
}

TEST_CASE("An owner of a bad size throws, and an empty one holds nothing") {
  REQUIRE_THROWS_AS(gi::host_image<float>({-1, 4}), gi::error);
  REQUIRE_THROWS_AS(gi::image<float>({4, gi::max_side + 1}), gi::error);
  REQUIRE(gi::image<float>({0, 4}).data() == nullptr);
}

#ifdef __CUDACC__

namespace {

__global__ void number_pixels(gi::image_view<int> view) {
  view.subview({1, 1, 3, 2})(int(threadIdx.x), int(threadIdx.y)) = int(threadIdx.x + 10 * threadIdx.y);
}

}  // namespace

TEST_CASE("Pixels pass through every kind of memory unchanged", "[.gpu]") {
  const gi::extent size{45, 13};
  const auto source = noise<uchar3>(size);
  picture<uchar3> result(size);
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
  {
    gi::pinned_image<uchar3> pinned(size);
    auto plain = zeroed<uchar3>(size);
    gi::image<uchar3> ordered(size, stream);
    REQUIRE(cudaMemsetAsync(ordered.data(), 0, ordered.pitch() * size.height, stream) == cudaSuccess);
    gi::managed_image<uchar3> managed(size);
    gi::copy(gi::host_view<const uchar3>(reinterpret_cast<const uchar3*>(source.bytes.data()), size), pinned).check();
    gi::copy(pinned, plain, stream).check();
    gi::copy(plain, ordered, stream).check();
    gi::copy(ordered, managed, stream).check();
    gi::copy(managed, gi::host_view<uchar3>(reinterpret_cast<uchar3*>(result.bytes.data()), size), stream).check();
    REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
    REQUIRE(managed(44, 12).z == source(44, 12).z);
  }
  REQUIRE(cudaStreamDestroy(stream) == cudaSuccess);
  require_same(result, source);
}

TEST_CASE("Planar images upload and download plane by plane", "[.gpu]") {
  const std::vector<float> tensor{1, 2, 3, 4, 5, 6, 7, 8};
  std::vector<float> back(8);
  gi::image<float> memory({2, 4});
  const gi::planar_view<float2> planes(memory.data(), {2, 2}, memory.pitch());
  gi::copy(gi::host_planar_view<const float2>(tensor.data(), {2, 2}), planes).check();
  gi::copy(planes, gi::host_planar_view<float2>(back.data(), {2, 2})).check();
  REQUIRE(back == tensor);
}

TEST_CASE("A view works inside the user's own kernel", "[.gpu]") {
  gi::managed_image<int> image({5, 4});
  number_pixels<<<1, dim3(3, 2)>>>(image);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(image(3, 2) == 12);
}

TEST_CASE("An image that does not fit the device throws out_of_memory", "[.gpu][provokes-errors]") {
  try {
    const gi::image<float4> huge({1 << 20, 1 << 20});
    FAIL("16 TiB were allocated");
  } catch (const gi::error& thrown) {
    require_refusal(thrown.status(), gi::status_code::out_of_memory, {"1048576x1048576"});
    REQUIRE(thrown.status().cuda_error() == cudaGetLastError());
  }
}

TEST_CASE("On a full device each owner says so, and gives back what it had already taken",
          "[.gpu][provokes-errors][fills-device]") {
  const auto mebibytes = [](int count) { return gi::extent{1 << 13, count << 7}; };
  const gi::host_image<std::uint8_t> large(mebibytes(128));
  // The plan's first table fits the room, and its second does not.
  const std::vector<gi::image_view<const float>> views(5'000'000);
  const std::function<void()> attempts[] = {
      [&] { const gi::image<std::uint8_t> image(large.size()); },
      [&] { const gi::image<std::uint8_t> image(large.size(), nullptr); },
      [&] { const gi::texture<std::uint8_t> texture(large); },
      [&] { const gi::view_list<gi::image_view<const float>> list(views.data(), int(views.size())); },
      [&] { const gi::resize_plan plan({9, 9}, {300'000, 900'000}, gi::filter::pillow_box); },
  };

  gi::image<std::uint8_t> room(mebibytes(96));
  std::vector<gi::image<std::uint8_t>> rest;
  for (int count = 1 << 14; count >= 2;) {
    try {
      rest.emplace_back(mebibytes(count));
    } catch (const gi::error&) {
      count /= 2;
    }
  }
  for (const auto& attempt : attempts) {
    CAPTURE(&attempt - attempts);
    room = {};
    try {
      attempt();
      FAIL("it fitted");
    } catch (const gi::error& thrown) {
      require_refusal(thrown.status(), gi::status_code::out_of_memory, {"out of memory"});
    }
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    REQUIRE_NOTHROW(room = gi::image<std::uint8_t>(mebibytes(90)));
  }
  REQUIRE(cudaGetLastError() == cudaErrorMemoryAllocation);
}

#endif
