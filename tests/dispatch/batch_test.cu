#include <cuda_bf16.h>

#include "support/batches.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;

// They cross patches, and need every form of every engine.
const std::vector<gi::rect> parts{{0, 0, 1, 1}, {3, 1, 530, 70}, {540, 0, 9, 90}, {1, 72, 40, 18}, {50, 75, 61, 15}};
constexpr gi::extent atlas{550, 90};

/// Requires `steps` of a list to give what they do of each image by itself.
template <class P, class Steps>
void require_each_alone(const picture<P>& source, const std::vector<gi::rect>& areas, gi::extent size,
                        const Steps& steps) {
  const without_graphs lists_are_freed;
  using result = decltype((part_of(source, areas[0]) >> steps)(0, 0));
  const auto all = run<result>(
      {size.width, size.height * int(areas.size())},
      [&](auto in, auto out) {
        const auto list = listed(in, areas);
        return gi::copy(list | steps, stacked(out, size.height));
      },
      source);
  for (int i = 0; i < std::ssize(areas); ++i) {
    CAPTURE(i);
    require_same(part_of(all, {0, i * size.height, size.width, size.height}), part_of(source, areas[i]) >> steps);
  }
}

}  // namespace

TEST_CASE("Equal images at a stride each get what they would alone, also as second inputs and in place") {
  const auto first = noise<uchar3>({70, 3 * 21}, 1);
  const auto second = noise<uchar3>(first.size, 2);
  const auto resized =
      run<uchar3>({33, 3 * 40}, [](auto in, auto out) { return gi::resize(stacked(in, 21), stacked(out, 40)); }, first);
  for (int i = 0; i < 3; ++i)
    require_same(part_of(resized, {0, 40 * i, 33, 40}), part_of(first, {0, 21 * i, 70, 21}) >> views::resize({33, 40}));
  require_same(
      run(
          first, [](auto in, auto out) { return gi::blend(stacked(out, 21), stacked(in, 21), stacked(out, 21), 0.25); },
          second),
      run(first, [](auto in, auto out) { return gi::blend(out, in, out, 0.25); }, second));
}

TEMPLATE_TEST_CASE("Many tiny images, which get smaller blocks, each get what they would alone", "", std::uint8_t,
                   uchar3, float) {
  const small_images count_as_small;
  const only_placings only({{0, 0, 0}, {1, 3, 0}});
  const gi::extent size{38, 33};
  constexpr int count = 9;
  const auto source = noise<TestType>({size.width, count * size.height});
  const auto require_each = [&](const auto& steps) {
    const auto alone = [&](int i) { return part_of(source, {0, i * size.height, size.width, size.height}) >> steps; };
    const gi::extent made = alone(0).size;
    const auto all = run<TestType>(
        {made.width, count * made.height},
        [&](auto in, auto out) { return gi::copy(stacked(in, size.height) | steps, stacked(out, made.height)); },
        source);
    for (const int i : {0, 4, count - 1})
      require_same(part_of(all, {0, i * made.height, made.width, made.height}), alone(i));
  };
  require_each(views::gaussian_blur({7, 9}));
  require_each(views::median_blur(3));
  require_each(views::resize({27, 61}, gi::filter::cubic));
  require_each(views::resize({7, 6}, gi::filter::area));
}

TEST_CASE("A batch of 70,000 is right at its far end, and one image fills a whole batch") {
  const only_placings only({{0, 0, 0}});
  const auto source = noise<std::uint8_t>({2, 70000});
  require_same(run<std::uint8_t>(
                   source.size,
                   [](auto in, auto out) { return gi::flip(stacked(in, 1), stacked(out, 1), gi::axis::both); }, source),
               draw(source.size, [&](int x, int y) { return source(1 - x, y); }));
  require_same(run<std::uint8_t>({3, 8}, [](auto out) { return gi::fill(stacked(out, 2), 7); }),
               draw({3, 8}, [](int, int) { return std::uint8_t(7); }));
}

TEST_CASE("Tensors are NCHW or NHWC, RGB or BGR, in half or quantized") {
  const only_placings tight({{0, 0, 0}, {1, 2, 0}});
  const gi::extent size{37, 5};
  const auto source = noise<uchar3>({37, 10});
  const numbers in = source;
  require_near(run<__half>(
                   {37, 30},
                   [&](auto from, auto to) {
                     return gi::convert(stacked(from, 5),
                                        gi::nchw<gi::bgr<__half>, decltype(to)::space>(to.data(), 2, size));
                   },
                   source),
               [&](int x, int y, int) { return in(x, y / 15 * 5 + y % 5, 2 - y / 5 % 3) / 255; });
  require_near(run<__nv_bfloat16>(
                   {3 * 37, 10},
                   [&](auto from, auto to) {
                     return gi::convert(stacked(from, 5),
                                        gi::nhwc<gi::rgb<__nv_bfloat16>, decltype(to)::space>(to.data(), 2, size));
                   },
                   source),
               [&](int x, int y, int) { return in(x / 3, y, x % 3) / 255; });
  require_near(run<std::int8_t>(
                   {3 * 37, 10},
                   [&](auto from, auto to) {
                     return gi::quantize(stacked(from, 5) | views::convert<float3>(),
                                         gi::nhwc<gi::bgr<std::int8_t>, decltype(to)::space>(to.data(), 2, size), 0.003,
                                         -100);
                   },
                   source),
               [&](int x, int y, int) { return in(x / 3, y, 2 - x % 3) / 255 / 0.003 - 100; });
  require_same(picture<float>::of({0.25F, 0.75F, NAN, INFINITY, -1e30F}) >> views::quantize<std::uint8_t>(0.5, 3),
               picture<std::uint8_t>::of({3, 5, 3, 255, 0}));
}

TEST_CASE("Images of any sizes go to one tensor, each as it would alone") {
  const auto source = noise<uchar3>(atlas);
  require_each_alone(source, parts, {40, 36}, views::letterbox({40, 36}, 114) | views::convert<float3>());
  require_each_alone(source, parts, {12, 10}, views::resize_centre_crop({12, 10}, 11));
  require_each_alone(noise<std::uint8_t>(atlas), parts, {35, 9}, views::resize({35, 9}, gi::filter::area));
  require_each_alone(source, parts, {40, 36},
                     views::rotate({40, 36}, gi::degrees(25), gi::filter::linear, gi::border::wrap));
}

// This lets racecheck see the barrier between those tiles.
TEST_CASE("In a list, a block of a strong shrink makes several tiles, one after another") {
  require_each_alone(noise<std::uint8_t>({600, 900}), {{0, 0, 600, 900}, {0, 0, 30, 1}}, {70, 64},
                     views::resize({70, 64}, gi::filter::area));
}

TEST_CASE("In a list, a window too long for shared memory is summed in segments") {
  require_each_alone(noise<uchar3>({5000, 4}), {{0, 0, 5000, 3}, {0, 3, 30, 1}}, {3, 2},
                     views::resize_centre_crop({3, 2}, 1));
  require_each_alone(noise<uchar3>({5000, 4}), {{0, 0, 5000, 3}, {0, 3, 30, 1}}, {3, 2},
                     views::resize({3, 2}, gi::filter::pillow_bilinear));
}

TEST_CASE("A list is a destination too, and nothing between its images is written") {
  const without_graphs lists_are_freed;
  const auto source = noise<uchar3>(atlas, 1);
  const auto canvas = noise<uchar3>(atlas, 2);
  const auto sprite = noise<uchar4>({300, 40}, 3);
  const auto require_parts = [&](const picture<uchar3>& got, auto expected_part) {
    auto expected = canvas;
    for (int i = 0; i < std::ssize(parts); ++i) {
      const auto part = expected_part(i);
      for (int at = 0; at < part.size.width * part.size.height; ++at)
        expected.set(parts[i].x + at % part.size.width, parts[i].y + at / part.size.width,
                     part(at % part.size.width, at / part.size.width));
    }
    require_same(got, expected);
  };
  require_parts(run(
                    canvas, [](auto in, auto out) { return gi::erode(listed(in, parts), listed(out, parts)); }, source),
                [&](int i) { return part_of(source, parts[i]) >> views::erode(); });
  const std::vector<gi::rect> reversed(parts.rbegin(), parts.rend());
  require_parts(
      run(
          canvas, [&](auto in, auto out) { return gi::resize(listed(in, reversed), listed(out, parts)); }, source),
      [&](int i) { return part_of(source, reversed[i]) >> views::resize({parts[i].width, parts[i].height}); });
  require_parts(run(
                    canvas,
                    [](auto in, auto out) {
                      const auto list = listed(out, parts);
                      return gi::copy(list | views::over(in, {2, 0}), list);
                    },
                    sprite),
                [&](int i) {
                  return run(
                      part_of(canvas, parts[i]), [](auto in, auto out) { return gi::over(in, out, {2, 0}); }, sprite);
                });

  // A sprite that samples picks the engine, and each canvas still gives the size.
  const auto grow = views::resize({11, 7});
  const auto draw_grown = [&](auto in, auto out) {
    const auto list = listed(out, parts);
    return gi::copy(list | views::over(in | grow), list);
  };
  require_parts(run(canvas, draw_grown, sprite), [&](int i) {
    return run(part_of(canvas, parts[i]), [](auto in, auto out) { return gi::over(in, out); }, sprite >> grow);
  });
}

TEST_CASE("Each block finds its image in a long list, past empty images and those of several patches") {
  const without_graphs lists_are_freed;
  const int count = GENERATE(32, 33, 1024, 1025);  // The search takes one more round after each power of 32.
  CAPTURE(count);
  std::vector<gi::rect> rows(count);
  for (int y = 0; y < count; ++y) rows[y] = {0, y, y % 7 == 0 ? 0 : y % 5 == 0 ? 260 : 3, 1};
  const auto source = noise<uchar3>({260, count}, 1);
  const auto canvas = noise<uchar3>(source.size, 2);
  require_same(run(
                   canvas, [&](auto in, auto out) { return gi::copy(listed(in, rows), listed(out, rows)); }, source),
               draw(source.size, [&](int x, int y) { return x < rows[y].width ? source(x, y) : canvas(x, y); }));
}

TEST_CASE("Batches refuse counts that differ, bad strides, overlaps and any one bad image") {
  gi::host_image<float> a({8, 8}), b({8, 8});
  const auto row = a.subview({0, 0, 8, 1});
  const auto batch = [](gi::host_view<float> first, int count, std::size_t stride) {
    return gi::batch_view(first, count, stride);
  };
  const auto rows_of_b = stacked(b.view(), 1);
  require_refusal(gi::copy(batch(row, 3, 32), rows_of_b), code::size_mismatch,
                  {"source has 3 images", "destination has 8"});
  require_refusal(gi::copy(batch(row, -1, 32), rows_of_b), code::bad_size, {"source count is -1"});
  require_refusal(gi::copy(rows_of_b, batch(row, 8, 30)), code::misaligned, {"destination stride 30"});
  require_refusal(gi::copy(rows_of_b, batch(row, 8, std::size_t(-32))), code::bad_pitch, {"stride is -32"});
  require_refusal(gi::copy(rows_of_b, batch(row, 8, 8)), code::overlap, {"images 0 and 1", "stride in bytes"});
  require_refusal(gi::copy(batch(row, 4, 32), batch(a.subview({0, 3, 8, 1}), 4, 32)), code::overlap, {"source"});
  require_refusal(gi::copy(row, batch(row, 4, 32)), code::overlap, {"source"});
  gi::copy(batch(row, 4, 64), batch(a.subview({0, 1, 8, 1}), 4, 64)).check();
  gi::copy(batch({}, 0, 0), batch({}, 0, 0)).check();

  const std::vector<gi::rect> apart{{0, 4, 4, 4}, {4, 0, 4, 4}};
  require_refusal(gi::copy(listed(a.view(), apart), listed(b.view(), {{0, 0, 4, 4}, {4, 0, 3, 4}})),
                  code::size_mismatch, {"image 1", "3x4"});
  require_refusal(gi::copy(listed(a.view(), apart), listed(b.view(), {{3, 3, 4, 4}, {0, 0, 4, 4}})), code::overlap,
                  {"images 0 and 1"});
  require_refusal(gi::copy(listed(a.view(), apart), listed(a.view(), {{0, 0, 4, 4}, {0, 4, 4, 4}})), code::overlap,
                  {"source"});
  require_refusal(gi::copy(listed(a.view(), {{0, 0, 4, 4}, {6, 0, 4, 4}}), stacked(b.subview({0, 0, 4, 8}), 4)),
                  code::out_of_bounds, {"image 1"});
  gi::copy(listed(a.view(), {}), listed(b.view(), {})).check();
  REQUIRE_THROWS_AS(gi::view_list<gi::host_view<float>>(nullptr, 2), gi::error);
  require_refusal(gi::quantize(a, gi::host_image<std::int8_t>({8, 8}), 0), code::bad_value, {"quantize scale is 0"});
  require_refusal(gi::quantize(a, gi::host_image<std::int8_t>({8, 8}), 1, 128), code::bad_value, {"zero point is 128"});
}
