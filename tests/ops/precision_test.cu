// What rounding, NaN and infinity may do to a result.
#include <cuda_bf16.h>

#include "support/resize_reference.cuh"

namespace {

namespace views = gi::views;

picture<float> with_one(gi::extent size, gi::point at, float odd) {
  return draw(size, [&](int x, int y) { return gi::point{x, y} == at ? odd : 0.5F; });
}

struct nan_to_infinity {
  GPUIMG_HOST_DEVICE float operator()(float value) const { return std::isnan(value) ? INFINITY : value; }
};

int count_not_finite(const picture<float>& image) {
  return int(std::ranges::count_if(numbers(image).values, [](double value) { return !std::isfinite(value); }));
}

}  // namespace

TEST_CASE("A tap of weight zero adds nothing, even if it is infinite") {
  for (const float odd : {INFINITY, -INFINITY}) {
    const auto image = with_one({5, 5}, {2, 2}, odd);
    const auto require_unchanged = [&](const auto& step) { require_same(image >> step, image); };
    require_unchanged(views::resize({5, 5}));
    require_unchanged(views::resize({5, 5}, gi::filter::cubic));
    require_unchanged(views::resize({5, 5}, gi::filter::lanczos4));
    require_unchanged(views::resize({5, 5}, gi::filter::pillow_lanczos));
    require_unchanged(views::warp({5, 5}, gi::affine::translate(0, 0)));
    require_unchanged(views::warp({5, 5}, gi::affine::translate(0, 0), gi::filter::cubic));
    require_unchanged(views::separable_filter({0, 1, 0}, {0, 1, 0}));
    require_unchanged(views::gaussian_blur({5, 5}, 0.01));
    require_unchanged(views::colour_matrix({{1.0}}));
    require_same(
        run<float>(
            {5, 5}, [](auto a, auto b, auto out) { return gi::blend(a, b, out, 1); }, image, with_one({5, 5}, {}, 1)),
        with_one({5, 5}, {}, 1));
    REQUIRE(count_not_finite(with_one({12, 12}, {3, 3}, odd) >> views::resize({8, 8}, gi::filter::area)) == 1);
    REQUIRE(count_not_finite(with_one({60, 60}, {19, 20}, odd) >> views::resize({6, 6}, gi::filter::area)) == 1);
  }
}

TEST_CASE("One NaN stays one where pixels fall on pixels") {
  // The GPU's arithmetic gives another NaN than the host's, so each is replaced.
  const auto count = [](gi::extent size, gi::point at, const auto& step) {
    return count_not_finite(with_one(size, at, NAN) >> (step | views::transform(nan_to_infinity{})));
  };
  REQUIRE(count({5, 5}, {2, 2}, views::resize({5, 5})) == 1);
  REQUIRE(count({5, 5}, {2, 2}, views::resize({5, 5}, gi::filter::cubic)) == 1);
  REQUIRE(count({12, 12}, {3, 3}, views::resize({8, 8}, gi::filter::area)) == 1);
}

TEMPLATE_TEST_CASE("normalize to 16-bit floats works in float and rounds once", "", __half, __nv_bfloat16) {
  const auto bytes = draw({256, 1}, [](int x, int) { return std::uint8_t(x); });
  const auto normalize = [](auto in, auto out) { return gi::normalize(in, out, 0.485F, 0.229F); };
  const auto floats = run<float>(bytes.size, normalize, bytes);
  require_near(floats, [](int x, int, int) { return (x / 255.0 - 0.485) / 0.229; });
  require_same(run<TestType>(bytes.size, normalize, bytes),
               draw(bytes.size, [&](int x, int) { return TestType(floats(x, 0)); }));
}

TEST_CASE("A flat image of 32-bit integers stays flat") {
  const auto flat = [](gi::extent size) { return draw(size, [](int, int) { return 2'000'000'000; }); };
  const auto require_flat = [&](auto filter) {
    for (const gi::extent size : {gi::extent{37, 23}, gi::extent{7, 5}, gi::extent{3, 2}})
      require_same(resized(flat({16, 12}), size, filter), flat(size));
  };
  require_flat(gi::filter::linear);
  require_flat(gi::filter::cubic);
  require_flat(gi::filter::lanczos4);
  require_flat(gi::filter::area);
  require_flat(gi::filter::pillow_lanczos);
  require_same(flat({16, 12}) >> views::rotate(gi::degrees(33), gi::filter::cubic, gi::border::replicate),
               flat({16, 12}));
  require_same(flat({16, 12}) >> views::gaussian_blur({7, 7}), flat({16, 12}));
}
