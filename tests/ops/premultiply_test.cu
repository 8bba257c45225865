#include "support/testing.cuh"

namespace views = gi::views;

TEST_CASE("At 8 bits premultiplying rounds and its inverse truncates, for every colour and alpha") {
  const auto all = draw({256, 256}, [](int x, int y) { return make_uchar2(x, y); });
  require_same(run<uchar2>(
                   all.size, [](auto in, auto out) { return gi::premultiply(in, out); }, all),
               draw(all.size, [](int x, int y) { return make_uchar2((2 * x * y + 255) / 510, y); }));
  require_same(run<uchar2>(
                   all.size, [](auto in, auto out) { return gi::unpremultiply(in, out); }, all),
               draw(all.size, [](int x, int y) { return make_uchar2(y == 0 ? x : std::min(255 * x / y, 255), y); }));
}

TEMPLATE_TEST_CASE("At other depths colours are multiplied and divided by alpha", "", float4, ushort4) {
  const auto source = noise<TestType>({101, 9});
  const numbers from = source;
  const auto multiplied = source >> views::premultiply();
  require_near(multiplied,
               [&](int x, int y, int c) { return from(x, y, c) * (c < 3 ? from(x, y, 3) / from.full_scale : 1); });
  require_near(multiplied >> views::unpremultiply(), [dimmed = numbers(multiplied)](int x, int y, int c) {
    return dimmed(x, y, c) / (c < 3 ? dimmed(x, y, 3) / dimmed.full_scale : 1);
  });
}

TEST_CASE("A red disc on a clear green ground has no green fringe when resized premultiplied") {
  const auto disc = draw({64, 64}, [](int x, int y) {
    return std::hypot(x - 31.5, y - 31.5) < 20 ? uchar4{255, 0, 0, 255} : uchar4{0, 255, 0, 0};
  });
  const auto fringe_in = [](const picture<uchar4>& image) {
    int pixels = 0;
    for (std::size_t at = 0; at < image.bytes.size(); at += 4)
      pixels += int(image.bytes[at + 1] > 0 && image.bytes[at + 3] > 0);
    return pixels;
  };
  for (const gi::extent size : {gi::extent{23, 23}, gi::extent{150, 150}}) {
    const auto resize = views::resize(size, gi::filter::pillow_lanczos);
    const auto result = disc >> (views::premultiply() | resize | views::unpremultiply());
    REQUIRE(fringe_in(disc >> resize) > 0);
    REQUIRE(fringe_in(result) == 0);
    REQUIRE(result(size.width / 2, size.height / 2).x == 255);
  }
}
