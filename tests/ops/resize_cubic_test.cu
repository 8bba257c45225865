#include "support/resize_reference.cuh"

namespace {

/// What 11-bit weights may cost.
constexpr double byte_slack = 0.49;

}  // namespace

TEMPLATE_TEST_CASE("cubic is Keys' kernel, with the edge repeated", "", MAIN_PIXELS, OWN_PIXELS) {
  for (const double a : {-0.75, -0.5, -1.0}) {
    require_filter<TestType>(
        a == -0.75 ? gi::filter::cubic : gi::filter::cubic(a), 5, byte_slack,
        [=](const numbers& source, gi::extent size) { return filtered(source, size, cubic_taps(a)); });
  }
}

TEMPLATE_TEST_CASE("lanczos4 has eight normalised taps", "", std::uint8_t, uchar3, float4, spectrum, rgb565) {
  require_filter<TestType>(gi::filter::lanczos4, 10, 2 * byte_slack, [](const numbers& source, gi::extent size) {
    return filtered(source, size, lanczos4_taps);
  });
}

TEST_CASE("A flat image stays flat under cubic and lanczos4, however narrow it is") {
  for (const int width : {1, 2, 3, 50}) {
    const auto flat = [](gi::extent size) { return draw(size, [](int, int) { return uchar3{254, 128, 1}; }); };
    require_same(resized(flat({width, width}), {331, 67}, gi::filter::cubic), flat({331, 67}));
    require_same(resized(flat({width, width}), {331, 67}, gi::filter::lanczos4), flat({331, 67}));
  }
}

TEST_CASE("Overshoot beside a step from 0 to 255 is clamped, never wrapped") {
  const auto corner = draw({12, 12}, [](int x, int y) { return std::uint8_t((x < 6) == (y < 6) ? 255 : 0); });
  const auto result = resized(corner, {120, 120}, gi::filter::cubic(-1));
  REQUIRE(result(50, 50) == 255);
  REQUIRE(result(70, 50) == 0);
  require_near(result, filtered(corner, result.size, cubic_taps(-1)), byte_slack);
  require_near(resized(corner, result.size, gi::filter::lanczos4), filtered(corner, result.size, lanczos4_taps),
               2 * byte_slack);
}

TEST_CASE("A cubic parameter outside -1 to 0 is refused") {
  gi::host_image<float> source({4, 4});
  gi::host_image<float> destination({5, 5});
  require_refusal(gi::resize(source, destination, gi::filter::cubic(0.5)), gi::status_code::bad_value,
                  {"cubic parameter is 0.5"});
  require_refusal(gi::resize(source, destination, gi::filter::cubic(NAN)), gi::status_code::bad_value,
                  {"cubic parameter"});
}
