#include "support/drawing.cuh"
#include "support/splitting.cuh"

namespace {

using code = gi::status_code;

constexpr gi::extent scene_size{160, 90};

template <class P>
picture<P> redacted(const picture<P>& canvas, const std::vector<gi::box>& boxes, gi::redaction how, int blocks) {
  return run(
      canvas,
      [&](auto items, auto out) {
        return with_workspace(out,
                              [&](gi::workspace& work) { return gi::redact(out, slots_in(items), how, blocks, work); });
      },
      row_of(boxes));
}

double mean_of(const numbers& image, gi::rect area, int c) {
  double sum = 0;
  for (int n = 0; n < area.width * area.height; ++n) sum += image(area.x + n % area.width, area.y + n / area.width, c);
  return sum / (area.width * area.height);
}

}  // namespace

TEST_CASE("A detection is its outline and its label, which stays on the canvas") {
  const auto canvas = noise<uchar3>(scene_size);
  const std::vector<gi::box> boxes{{10.5F, 30, 90, 80}, {-20, 5, 30, 40},   {140, 66, 170, 99},
                                   {50, 50, 40, 60},    {200, 20, 240, 60}, {0, NAN, 9, 9}};
  const std::vector<uchar3> palette{{250, 0, 0}, {0, 250, 90}};
  const auto labels = label_rows({"cat", "horse"}, 5);
  const auto pen = [&](int index, bool filled = false) { return gi::pen{palette[index], 3, 0.75F, filled}; };
  // "horse 0.30" is 55 pixels and two margins wide. Class 2 has the first colour again, and no label.
  const auto expected =
      drawn(canvas,
            {gi::figure::rectangle(boxes[0], pen(0)), gi::figure::text({10, 18}, 0, pen(0, true), 0.9F),
             gi::figure::rectangle(boxes[1], pen(0)), gi::figure::text({0, 5}, 2, pen(0, true), 0.6F),
             gi::figure::rectangle(boxes[2], pen(1)), gi::figure::text({99, 54}, 1, pen(1, true), 0.3F)},
            {{}}, labels);
  require_same(
      run(
          canvas,
          [&]<class Out>(auto items, auto classes, auto scores, auto colours, auto texts, Out out) {
            return gi::draw_boxes(out, slots_in(items),
                                  {pen(0), classes.data(), scores.data(), colours, &block_font<Out::space>(), texts});
          },
          row_of(boxes), row_of<int>({0, 2, 1, 0, 0, 0}), row_of<float>({0.9F, 0.6F, 0.3F, 1, 1, 1}), row_of(palette),
          labels),
      expected);
}

TEST_CASE("A mask is stretched over its box, and its edge is one pixel wide") {
  // The first mask rises to the right through the level at 40% of its width. The second is set, but for NaN.
  const auto masks = draw({10, 12}, [](int x, int y) { return y < 6 ? float(x) - 2.5F : x < 5 ? 9 : NAN; });
  const std::vector<gi::box> boxes{{20.5F, 10, 150.5F, 70}, {0, 60, 100, 200}};
  const auto got = run(
      flat<uchar3>(scene_size, {0, 0, 100}),
      [](auto items, auto all, auto colours, auto out) {
        const gi::pen faint{.opacity = 0.5F};
        return gi::draw_masks(out, slots_in(items), stacked(all, 6), 1, {faint, nullptr, nullptr, colours});
      },
      row_of(boxes), masks, row_of<uchar3>({{200, 0, 0}, {0, 80, 0}}));
  require_near(
      got,
      [](int x, int y, int c) {
        const double first = y < 10 || y >= 70 || x < 72 || x > 150 ? 0 : x == 72 || x == 150 ? 0.25 : 0.5;
        const double second = y >= 60 && x < 45 ? 0.5 : 0;
        return c == 0 ? 200 * first : c == 1 ? 80 * second : 100 * (1 - first - second);
      },
      0.01);
}

TEST_CASE("A map of classes is stretched over a frame, and class 0 of its palette is clear") {
  const auto frame = noisy_frame<gi::nv12>(scene_size);
  const auto classes = draw({32, 10}, [](int x, int y) { return std::uint8_t((x / 3 + y) % 4); });
  const std::vector<uchar4> palette{{}, {255, 0, 0, 102}, {0, 51, 255, 255}};
  const auto got = run(
      frame,
      [](auto map, auto colours, auto out) {
        return gi::draw_classes(frame_in<gi::nv12>(out, scene_size), map, colours);
      },
      classes, row_of(palette));
  require_samples<gi::nv12>(
      got, scene_size,
      laid_over(frame, shape_of<gi::nv12>(scene_size), gi::yuv_space::bt709_limited, [&](int x, int y) {
        const uchar4 own = palette[std::min<int>(classes(x / 5, y / 9), 2)];
        return std::array{own.x / 255.0, own.y / 255.0, own.z / 255.0, own.w / 255.0};
      }));
}

TEST_CASE("Pixelating leaves the mean of each block, of what was there before any box") {
  const auto canvas = noise<uchar3>(scene_size);
  const numbers old = canvas;
  // They are rounded outwards and clipped: to 135×60 at (10, 20), and 30×45 at (130, 0).
  const auto got =
      redacted(canvas, {{10.7F, 20, 144.1F, 80}, {130, -50, 300, 45}, {9, 9, 9, 20}}, gi::redaction::pixelate, 3);
  require_near(
      got,
      [&](int x, int y, int c) {
        if (x >= 130 && y < 45) return mean_of(old, {x / 10 * 10, y / 15 * 15, 10, 15}, c);
        if (x >= 10 && x < 145 && y >= 20 && y < 80)
          return mean_of(old, {(x - 10) / 45 * 45 + 10, y / 20 * 20, 45, 20}, c);
        return old(x, y, c);
      },
      0.01);
}

TEST_CASE("Redaction fails closed") {
  const auto canvas = noise<uchar3>(scene_size);
  const auto hidden = [&](gi::box area) { return redacted(canvas, {area}, gi::redaction::pixelate, 3); };
  const auto part = hidden({10, 20, 160, 90});
  const auto all = hidden({0, 0, 160, 90});
  REQUIRE(part.bytes != canvas.bytes);
  require_same(hidden({160, 90, 10, 20}), part);
  require_same(hidden({10, INFINITY, 0x1p31F, 20}), part);
  require_same(hidden({-INFINITY, -3e38F, INFINITY, 3e38F}), all);
  require_same(hidden({5, 5, NAN, 9}), all);

  // With more images than slots, too.
  const auto three = draw({160, 270}, [&](int x, int y) { return canvas(x, y % 90); });
  for (const int count : {2, -1, 1 << 30}) {
    const auto hide = [&](auto items, auto numbers, auto out) {
      const gi::slots list{items.data(), 1, numbers.data(), numbers.data() + 1};
      return with_workspace(out, [&](gi::workspace& work) {
        return gi::redact(stacked(out, 90), list, gi::redaction::pixelate, 3, work);
      });
    };
    require_same(run(three, hide, row_of<gi::box>({{1, 1, 9, 9}}), row_of<int>({count, 0})),
                 draw(three.size, [&](int x, int y) { return all(x, y % 90); }));
  }
}

TEST_CASE("Blurring runs smoothly through those means, and nothing finer is left") {
  const auto smooth = [](int x, int y) { return float(x) + 2 * float(y); };
  const auto detailed =
      draw(scene_size, [&](int x, int y) { return smooth(x, y) + ((x / 5 + y / 3) % 2 == 0 ? 50.0F : -50.0F); });
  const numbers got = redacted(detailed, {{0, 0, 150, 90}}, gi::redaction::blur, 5);
  const numbers plain = redacted(draw(scene_size, smooth), {{0, 0, 150, 90}}, gi::redaction::blur, 5);
  // A B-spline keeps a slope as it is, away from the outer blocks.
  require_near(
      got,
      [&](int x, int y, int) {
        return x >= 150 ? detailed(x, y) : x >= 30 && x < 120 && y >= 18 && y < 72 ? smooth(x, y) : plain(x, y, 0);
      },
      1e-3);
}

TEST_CASE("Each frame of a batch has its own boxes redacted, and keeps its other bytes") {
  const gi::extent size{40, 20};
  const auto frame = frame_with<gi::nv12>(
      size, [](int which, int x, int y) { return which == 0 ? 100 + (x + y) % 2 * 40 : 120 + x % 2 * 20; });
  const auto got = run(
      draw({40, 60}, [&](int x, int y) { return frame(x, y % 30); }),
      [&](auto items, auto frames, auto out) {
        const gi::batch_view both(frame_in<gi::nv12>(out, size), 2, 30 * out.pitch());
        return with_workspace(out, [&](gi::workspace& work) {
          return gi::redact(both, {items.data(), 2, nullptr, frames.data()}, gi::redaction::blur, work);
        });
      },
      row_of<gi::box>({{4, 0, 24, 20}, {0, 0, 40, 20}}), row_of<int>({1, 2}));
  require_same(part_of(got, {0, 0, 40, 30}), frame);
  require_samples<gi::nv12>(part_of(got, {0, 30, 40, 30}), size, [&](int which, int x, int y) {
    const int left = which == 0 ? x : 2 * x;
    return left >= 4 && left < 24 ? (which == 0 ? 120 : 130) : shape_of<gi::nv12>(size).at(frame, which, x, y);
  });
}

TEST_CASE("Bad styles, masks and redactions are refused") {
  gi::host_image<float> canvas({16, 16});
  const gi::host_image<float> masks({4, 12});
  const gi::host_image<uchar3> colours({2, 2});
  const gi::box boxes[2] = {};
  const float scores[2] = {};
  const gi::slots list{boxes, 2};
  require_refusal(gi::draw_boxes(canvas, list, {.pen = {.opacity = 2}}), code::bad_value, {"opacity is 2"});
  require_refusal(gi::draw_boxes(canvas, list, {.pen = {.thickness = -1}}), code::bad_value, {"thickness is -1"});
  require_refusal(gi::draw_boxes(canvas, list, {.scores = scores}), code::null_pointer, {"font"});
  require_refusal(gi::draw_boxes(canvas, list, {.palette = colours}), code::bad_size, {"one row"});
  require_refusal(gi::draw_masks(canvas, list, stacked(masks.view(), 4), 0, {}), code::size_mismatch,
                  {"masks has 3 images"});
  require_refusal(gi::draw_masks(canvas, list, stacked(masks.view(), 6), NAN, {}), code::bad_value, {"level"});
  require_refusal(gi::draw_masks(canvas, list, stacked(std::as_const(canvas).view(), 8), 0, {}), code::overlap,
                  {"masks"});
  require_refusal(gi::redact(canvas, list, gi::redaction::blur, 33, gi::workspace()), code::bad_value,
                  {"blocks is 33"});
  require_refusal(gi::redact(canvas, list, gi::redaction(2), gi::workspace()), code::bad_value, {"redaction is 2"});
  char little[16];
  require_refusal(gi::redact(canvas, list, gi::redaction::blur, gi::workspace(little, 16)), code::out_of_memory,
                  {"16 bytes"});
}
