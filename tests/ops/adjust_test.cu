// Normalize, brightness and contrast, and transform.
#include "support/testing.cuh"

namespace {

template <class P>
struct first_byte_doubled {
  GPUIMG_HOST_DEVICE int operator()(const P& value) const {
    return 2 * *reinterpret_cast<const unsigned char*>(&value);
  }
};

/// Counts the pixels that it is shown which are not 1.
struct insists_on_ones {
  int* strangers;

  GPUIMG_HOST_DEVICE std::uint8_t operator()(std::uint8_t value) const {
    if (value != 1) ++*strangers;
    return value;
  }
};

#ifdef __CUDACC__
void apply_extended_lambdas(gi::image_view<float> image) {
  gi::transform(image, image, [] __host__ __device__(float value) { return 3 * value; }).check();
  gi::transform(image, image, [] __device__(float value) -> float { return value + 1; }).check();
}
#endif

}  // namespace

TEMPLATE_TEST_CASE("normalize converts, subtracts the mean and divides by the deviation", "", MAIN_PIXELS) {
  using to = gi::channels<float, gi::pixel_traits<TestType>::channel_count>;
  const auto source = noise<TestType>({301, 19});
  require_near(run<to>(
                   source.size, [](auto in, auto out) { return gi::normalize(in, out, 0.4, 0.5); }, source),
               [from = numbers(source)](int x, int y, int c) { return (from(x, y, c) / from.full_scale - 0.4) / 0.5; });
}

TEST_CASE("normalize takes a mean and a deviation for each channel") {
  require_same(picture<float3>::of({{5, 5, 5}}) >> gi::views::normalize(float3{1, 2, 3}, {2, 4, -8}),
               picture<float3>::of({{2, 0.75F, -0.25F}}));
}

TEMPLATE_TEST_CASE("Contrast pivots on mid grey, brightness is a share of full scale, and alpha stays", "", MAIN_PIXELS,
                   OWN_PIXELS) {
  const auto source = noise<TestType>({301, 19});
  const numbers from = source;
  const auto adjusted = [&](double brightness, double contrast) {
    return run<TestType>(
        source.size, [=](auto in, auto out) { return gi::brightness_contrast(in, out, brightness, contrast); }, source);
  };
  require_near(adjusted(-0.1, 1.4), [&](int x, int y, int c) {
    return from.count == 4 && c == 3 ? from(x, y, c)
                                     : (from(x, y, c) - from.full_scale / 2) * 1.4 + from.full_scale * 0.4;
  });
  require_same(adjusted(0, 1), source);
}

TEMPLATE_TEST_CASE("transform applies the user's function, to any type", "", MAIN_PIXELS, seven_bytes) {
  const auto source = noise<TestType>({301, 19});
  require_same(run<int>(
                   source.size,
                   [](auto in, auto out) { return gi::transform(in, out, first_byte_doubled<TestType>{}); }, source),
               draw(source.size, [&](int x, int y) { return 2 * source.bytes[source.offset(x, y)]; }));
}

#ifdef __CUDACC__
TEST_CASE("transform on device memory takes both kinds of extended lambda", "[.gpu]") {
  gi::managed_image<float> image({3, 2});
  gi::fill(image, 2).check();
  apply_extended_lambdas(image);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(image(2, 1) == 7);
}
#endif

TEST_CASE("transform on host memory takes a plain lambda") {
  gi::host_image<float> image({3, 2});
  const std::vector<float> table{10, 20, 30};
  gi::fill(image, 2).check();
  gi::transform(image, image, [&table](float index) { return table.at(std::size_t(index)); }).check();
  REQUIRE(image(2, 1) == 30);
}

TEST_CASE("transform never shows its function a pixel from outside its source") {
  gi::host_image<std::uint8_t> whole({100, 30});
  gi::host_image<std::uint8_t> result({21, 10});
  const gi::rect area{40, 10, 21, 10};
  int strangers = 0;
  gi::fill(whole, 0).check();
  gi::fill(whole.subview(area), 1).check();
  const auto watched = whole | gi::views::crop(area) | gi::views::transform(insists_on_ones{&strangers});
  gi::copy(watched, result).check();
  gi::resize(watched, result).check();
  gi::rotate(watched, result, gi::degrees(30)).check();
  REQUIRE(strangers == 0);
}
