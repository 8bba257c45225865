// HDR, primaries, Lab, grades and colour maps at values that the standards publish, and on noise with the same bits
// everywhere. python/tests/test_grading.py holds them to the formulas, FFmpeg and OpenCV over their whole range.
#include "support/testing.cuh"

namespace {

namespace views = gi::views;
using enum gi::transfer;

}  // namespace

TEST_CASE("HDR's reference white has the levels of ITU-R BT.2408") {
  require_near(picture<float>::of({0.0203F}) >> views::from_linear(pq), [](int, int, int) { return 0.5807; }, 1e-4);
  require_near(picture<float>::of({0.75F}) >> views::to_linear(hlg), [](int, int, int) { return 0.26496; }, 1e-4);
  const auto levels = noise<float>(small_size);
  for (const gi::transfer curve : {srgb, bt709, pq, hlg})
    require_near(levels >> views::to_linear(curve) >> views::from_linear(curve), numbers(levels), 1e-4);
}

TEST_CASE("BT.709's primaries lie in BT.2020 where BT.2087 says") {
  constexpr double columns[3][3] = {{0.6274, 0.0691, 0.0164}, {0.3293, 0.9195, 0.0880}, {0.0433, 0.0114, 0.8956}};
  require_near(
      picture<float3>::of({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}) >>
          views::change_primaries(gi::primaries::bt709, gi::primaries::bt2020),
      [&](int x, int, int c) { return columns[x][c]; }, 5e-5);
}

TEST_CASE("Tone mapping keeps the shadows, and brings the peak to white") {
  // 10 and 1,000 cd/m², and more.
  const auto greys =
      picture<ushort3>::of({{0, 0, 0}, {19641, 19641, 19641}, {49271, 49271, 49271}, {65535, 65535, 65535}});
  require_near(greys >> views::hdr_to_sdr<uchar3>(pq, 1000), [](int x, int, int) {
    return x == 0 ? 0 : x == 1 ? 255 * std::pow(0.1, 1 / 2.4) : 255;
  });
  for (const gi::transfer curve : {pq, hlg})
    CHECK(std::ranges::max((noise<ushort3>(small_size) >> views::hdr_to_sdr<uchar3>(curve, 4000)).bytes) == 255);
}

TEST_CASE("A BT.2020 frame goes to a BT.709 one only through a step that may change its colours") {
  std::uint8_t bytes[12] = {};
  const gi::host_yuv_view<gi::nv12> wide(bytes, {2, 2}, gi::yuv_space::bt2020_limited);
  const gi::host_yuv_view<gi::nv12> usual(bytes + 6, {2, 2}, gi::yuv_space::bt709_limited);
  require_refusal(gi::invert(wide, usual), gi::status_code::bad_format, {"BT.2020", "hdr_to_sdr"});
  require_refusal(gi::copy(usual, wide), gi::status_code::bad_format, {"BT.2020", "change_primaries"});
  CHECK(gi::hdr_to_sdr(wide, usual, hlg, 1000));
}

TEST_CASE("Lab has OpenCV's ranges, and leads back to its colours") {
  require_same(picture<gi::bgr<std::uint8_t>>::of({{0, 0, 255}}) >> views::rgb_to_lab(),
               picture<uchar3>::of({{136, 208, 195}}));
  const auto colours = noise<float4>(small_size);
  require_near(colours >> (views::rgb_to_lab() | views::lab_to_rgb()), numbers(colours), 2e-4);
}

TEST_CASE("A cube that is linear grades as its matrix does") {
  const auto cube = draw({5, 25}, [](int x, int y) {
    return float3{std::floor(float(y) / 5) / 4, float(x + y % 5) / 8, 1 - float(x) / 4};
  });
  const auto image = noise<uchar3>(small_size);
  const numbers in(image);
  require_near(
      run<uchar3>(
          small_size, [](auto source, auto table, auto out) { return gi::lookup_3d(source, out, table); }, image, cube),
      [&](int x, int y, int c) {
        return c == 0 ? in(x, y, 2) : c == 1 ? (in(x, y, 0) + in(x, y, 1)) / 2 : 255 - in(x, y, 0);
      },
      1e-3);
}

TEST_CASE("A colour map has its ends, and a colour for gaps") {
  require_same(
      picture<float>::of({-9, 5, NAN, 0}) >> views::colour_map(gi::colour_scale::viridis, {1, 5}, {{9, 8, 7}, {0}}),
      picture<uchar3>::of({{68, 1, 84}, {253, 231, 37}, {9, 8, 7}, {9, 8, 7}}));
}
