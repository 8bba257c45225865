#include <set>

#include "support/testing.cuh"

TEST_CASE("A view addresses pixels by its pitch, and a subview shares them") {
  STATIC_REQUIRE(std::is_trivially_copyable_v<gi::image_view<const uchar3>>);
  STATIC_REQUIRE(std::is_convertible_v<gi::image_view<float>, gi::image_view<const float>>);
  STATIC_REQUIRE(!std::is_convertible_v<gi::image_view<const float>, gi::image_view<float>>);
  STATIC_REQUIRE(!std::is_convertible_v<gi::host_view<float>, gi::image_view<float>>);

  float values[4][5] = {};
  const gi::host_view<float> view(values[0], {3, 4}, sizeof values[0]);
  REQUIRE(&view(2, 3) == &values[3][2]);
  REQUIRE(gi::host_view<float>(values[0], {3, 4}).pitch() == 12);
  const auto part = view.subview({1, 2, 2, 2});
  REQUIRE(part.size() == gi::extent{2, 2});
  REQUIRE(&part(1, 1) == &values[3][2]);
}

TEST_CASE("as<>() relabels the same bytes") {
  const uchar3 pixel{1, 2, 3};
  const gi::host_view<const gi::bgr8> view = gi::host_view<const uchar3>(&pixel, {1, 1}).as<gi::bgr8>();
  REQUIRE(view(0, 0).r == 3);
}

TEST_CASE("A subview that leaves its image reaches no memory, and calls say why") {
  gi::host_image<float> image({8, 6});
  const auto outside = image.subview({5, 1, 4, 2});
  REQUIRE(outside.data() == nullptr);
  REQUIRE(outside.size() == gi::extent{0, 0});
  const auto code = gi::status_code::out_of_bounds;
  require_refusal(gi::fill(outside, 1), code, {"destination", "x=5", "width=4", "8x6"});
  require_refusal(gi::copy(outside, image), code, {"source", "x=5"});
  require_refusal(gi::fill(outside.subview({0, 0, 0, 0}).as<int>(), 1), code, {"x=5"});
  require_refusal(gi::over(gi::host_image<float2>({1, 1}), outside), code, {"canvas", "x=5"});
  require_refusal(gi::fill(gi::host_planar_view<float2>(image.data(), {8, 3}).subview({-1, 0, 1, 1}), 1), code,
                  {"x=-1"});
}

TEST_CASE("A subview does not hide what is wrong with its parent") {
  float values[64];
  require_refusal(gi::fill(gi::host_view<float>(nullptr, {8, 8}).subview({2, 2, 1, 1}), 0),
                  gi::status_code::null_pointer, {"null"});
  require_refusal(gi::fill(gi::host_view<float>(values, {8, 8}, 8).subview({0, 0, 1, 1}), 0),
                  gi::status_code::bad_pitch, {"pitch is 8"});
}

TEST_CASE("Two images overlap exactly when they share a byte") {
  std::mt19937 random(7);
  const auto any_layout = [&] {
    const gi::extent size{int(random() % 6) + 1, int(random() % 4) + 1};
    return gi::detail::layout{100 + random() % 30, size, size.width + random() % 8, 1, 1, {}};
  };
  int apart = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    const gi::detail::layout both[] = {any_layout(), any_layout()};
    std::set<std::size_t> bytes;
    bool shared = false;
    for (const auto& image : both) {
      for (int i = 0; i < image.size.width * image.size.height; ++i) {
        shared |= !bytes.insert(image.address + i / image.size.width * image.pitch + i % image.size.width).second;
      }
    }
    apart += int(!shared);
    REQUIRE(gi::detail::share_bytes(both[0], both[1]) == shared);
  }
  REQUIRE((apart > 500 && apart < 4500));
}

TEMPLATE_TEST_CASE("A planar view keeps each channel in its own plane", "", uchar3, float3) {
  using channel = decltype(TestType::x);
  for (const gi::extent size : test_sizes) {
    const auto planes_of = [=]<class C, gi::memory_space Space>(gi::basic_view<C, Space> stacked) {
      using P = std::conditional_t<std::is_const_v<C>, const TestType, TestType>;
      return gi::basic_planar_view<P, Space>(stacked.data(), size, stacked.pitch());
    };
    const auto source = noise<TestType>(size);
    const auto stacked = run<channel>(
        {size.width, 3 * size.height}, [&](auto in, auto out) { return gi::copy(in, planes_of(out)); }, source);
    const numbers values = source;
    require_near(stacked, [&](int x, int y, int) { return values(x, y % size.height, y / size.height); });
    require_same(run<TestType>(size, [&](auto in, auto out) { return gi::copy(planes_of(in), out); }, stacked), source);
  }
}
