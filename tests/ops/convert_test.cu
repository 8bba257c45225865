// Convert and cast.
#include <cuda_bf16.h>

#include "support/testing.cuh"

namespace {

template <class To, class From>
picture<To> converted(const picture<From>& source) {
  return run<To>(source.size, [](auto in, auto out) { return gi::convert(in, out); }, source);
}

/// For pixels in RGB order.
template <class To, class From>
void require_meaning_kept() {
  const auto source = noise<From>({301, 19});
  const numbers from = source;
  const numbers to = converted<To>(source);
  const auto expected = [&](int x, int y, int c) {
    if (to.count % 2 == 0 && c == to.count - 1)
      return from.count % 2 == 0 ? from(x, y, from.count - 1) : from.full_scale;
    if (from.count < 3) return from(x, y, 0);
    return to.count < 3 ? 0.299 * from(x, y, 0) + 0.587 * from(x, y, 1) + 0.114 * from(x, y, 2) : from(x, y, c);
  };
  const double fifteen_bit_weights =
      to.count < 3 && from.count >= 3 && to.full_scale == from.full_scale && to.full_scale > 1 ? to.full_scale * 3e-5
                                                                                               : 0;
  require_near(
      to, [&](int x, int y, int c) { return expected(x, y, c) / from.full_scale * to.full_scale; },
      fifteen_bit_weights);
}

}  // namespace

TEMPLATE_TEST_CASE("convert keeps the meaning between channel counts and depths", "", MAIN_PIXELS) {
  require_meaning_kept<std::uint8_t, TestType>();
  require_meaning_kept<uchar4, TestType>();
  require_meaning_kept<float3, TestType>();
}

TEST_CASE("convert takes other depths, and users' own types") {
  require_meaning_kept<float, uchar3>();
  require_meaning_kept<uchar3, ushort4>();
  require_meaning_kept<std::uint16_t, ushort3>();
  require_meaning_kept<ushort2, uchar4>();
  require_meaning_kept<gi::channels<__half, 3>, uchar3>();
  require_meaning_kept<std::uint8_t, __nv_bfloat16>();
  require_meaning_kept<__nv_bfloat16, float>();
  require_meaning_kept<depth, uchar3>();
  require_meaning_kept<rgb565, float4>();
  require_meaning_kept<uchar4, rgb565>();

  const auto bands = noise<spectrum>({40, 3});
  require_near(converted<gi::channels<float, 6>>(bands),
               [from = numbers(bands)](int x, int y, int c) { return from(x, y, c) / 65535; });
}

TEST_CASE("convert follows the channel order in the type") {
  const auto colour = picture<gi::bgr8>::of({{.b = 10, .g = 20, .r = 250}});
  require_same(converted<uchar4>(colour), picture<uchar4>::of({{250, 20, 10, 255}}));
  require_same(converted<gi::bgra32f>(picture<gi::rgba8>::of({{255, 51, 0, 0}})),
               picture<float4>::of({{0, 0.2F, 1, 0}}));
  REQUIRE(converted<std::uint8_t>(colour)(0, 0) == (9798 * 250 + 19235 * 20 + 3735 * 10 + 16384) >> 15);
}

TEST_CASE("Grey is OpenCV's in every value") {
  const auto source = noise<uchar3>({512, 256});
  require_same(
      converted<std::uint8_t>(source), draw(source.size, [&](int x, int y) {
        return std::uint8_t((9798 * source(x, y).x + 19235 * source(x, y).y + 3735 * source(x, y).z + 16384) >> 15);
      }));
}

TEST_CASE("An integer becomes exactly its quotient by full scale, and comes back") {
  const auto bytes = draw({256, 1}, [](int x, int) { return std::uint8_t(x); });
  require_same(converted<float>(bytes), draw(bytes.size, [](int x, int) { return float(x) / 255; }));
  require_same(converted<std::uint8_t>(converted<float>(bytes)), bytes);
  const auto words = draw({65536, 1}, [](int x, int) { return std::uint16_t(x); });
  require_same(converted<float>(words), draw(words.size, [](int x, int) { return float(x) / 65535; }));
}

TEST_CASE("NaN and the infinities become 0 and the ends of the range, and ties go to even") {
  const float infinity = std::numeric_limits<float>::infinity();
  const auto source = picture<float>::of({NAN, infinity, -infinity, 3e9F, -3e9F, 0.5F, 1.5F, 2.5F, -1.5F});
  require_same(converted<std::uint8_t>(source), picture<std::uint8_t>::of({0, 255, 0, 255, 0, 128, 255, 255, 0}));
  require_same(source >> gi::views::cast<std::uint8_t>(), picture<std::uint8_t>::of({0, 255, 0, 255, 0, 0, 2, 2, 0}));
  require_same(source >> gi::views::cast<short>(), picture<short>::of({0, 32767, -32768, 32767, -32768, 0, 2, 2, -2}));
  require_same(source >> gi::views::cast<unsigned>(), picture<unsigned>::of({0, ~0U, 0, 3'000'000'000, 0, 0, 2, 2, 0}));
}

TEMPLATE_TEST_CASE("cast scales and offsets the numbers", "", MAIN_PIXELS, OWN_PIXELS) {
  using to = gi::channels<short, gi::pixel_traits<TestType>::channel_count>;
  const auto source = noise<TestType>({301, 19});
  require_near(run<to>(
                   source.size, [](auto in, auto out) { return gi::cast(in, out, 190.25, -1000); }, source),
               [from = numbers(source)](int x, int y, int c) { return from(x, y, c) * 190.25 - 1000; });
}
