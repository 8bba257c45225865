#include "support/batches.cuh"
#include "support/peers.cuh"
#include "support/splitting.cuh"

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
    REQUIRE(fringe_in(disc >> views::resize(size, gi::filter::pillow_lanczos.ignoring_alpha())) > 0);
    require_same(disc >> resize, result);
    REQUIRE(fringe_in(result) == 0);
    REQUIRE(result(size.width / 2, size.height / 2).x == 255);
  }
}

TEST_CASE("Pillow's filters weigh colours by alpha as Pillow does, and copy an image that keeps its size") {
  const auto source = noise<uchar4>({67, 41});
  const auto bilinear = gi::filter::pillow_bilinear;
  for (const gi::extent size : {gi::extent{23, 19}, {90, 41}, {67, 41}}) {
    const std::string name = std::to_string(size.width) + "x" + std::to_string(size.height);
    require_as_peer("rgba bilinear " + name, source >> views::resize(size, bilinear));
    require_as_peer("rgba lanczos " + name, split(source, views::resize(size, gi::filter::pillow_lanczos)));
  }
  require_as_peer("rgba from a box", source >> views::resize({23, 19}, bilinear, {3.5F, 2, 60, 40.25F}));
  require_as_peer("grey and alpha", noise<gi::grey_alpha<std::uint8_t>>({67, 41}) >> views::resize({23, 19}, bilinear));
  require_as_peer("four bands", noise<gi::channels<std::uint8_t, 4>>({67, 41}) >> views::resize({23, 19}, bilinear));

  const auto edge = picture<float4>::of({{1, 1, 1, 1}, {0, 0, 0, 0}}) >> views::resize({1, 1}, bilinear);
  require_same(edge, picture<float4>::of({{1, 1, 1, 0.5F}}));
}

TEST_CASE("So do the steps that are made of a resize") {
  const auto source = noise<uchar4>({67, 41});
  const auto bilinear = gi::filter::pillow_bilinear;
  const auto boxed = source >> views::letterbox({31, 19}, 0, bilinear);
  require_same(boxed, source >> views::resize({31, 19}, bilinear));
  require_same(source >> views::letterbox({67, 41}, 0, bilinear), source);

  const auto cut = [&](auto in, auto boxes, auto out) {
    return gi::crop_resize(in, stacked(out, 19), {boxes.data(), 2}, bilinear);
  };
  const auto cuts = run<uchar4>({23, 38}, cut, source, picture<gi::box>::of({{5, 7, 45, 37}, {1, 2, 24, 21}}));
  require_as_peer("rgba cut", part_of(cuts, {0, 0, 23, 19}));
  require_same(part_of(cuts, {0, 19, 23, 19}), part_of(source, {1, 2, 23, 19}));

  const without_graphs plain;
  const std::vector<gi::rect> areas{{0, 0, 23, 19}, {23, 0, 67, 41}};
  const auto to_list = [&](auto in, auto out) { return gi::resize(in, listed(out, areas), bilinear); };
  const auto both = run<uchar4>({90, 41}, to_list, source);
  require_as_peer("rgba bilinear 23x19", part_of(both, areas[0]));
  require_same(part_of(both, areas[1]), source);
}
