// Models' own ways to prepare an image, and the ways back.
#include "support/batches.cuh"
#include "support/dice.cuh"
#include "support/peers.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;

void require_close(gi::box got, gi::box expected) {
  CHECK(std::abs(got.left - expected.left) + std::abs(got.top - expected.top) + std::abs(got.right - expected.right) +
            std::abs(got.bottom - expected.bottom) <
        1e-3);
}

}  // namespace

TEST_CASE("The fits equal Hugging Face's processors and Ultralytics' letterbox") {
  for (const gi::extent size : {gi::extent{131, 67}, {50, 83}, {21, 20}}) {
    const auto photo = noise<uchar3>(size);
    const std::string name = " " + std::to_string(size.width) + "x" + std::to_string(size.height);
    const auto clip = [](auto in, auto out) {
      return gi::normalize(
          in | views::resize_centre_crop({31, 35}, 32, gi::filter::pillow_bicubic, {.rounds_down = true}),
          gi::nchw<float3, decltype(out)::space>(out.data(), 1, {31, 35}), {0.485F, 0.456F, 0.406F},
          {0.229F, 0.224F, 0.225F});
    };
    require_as_peer("clip" + name, run<float>({31 * 35 * 3, 1}, clip, photo));
    require_as_peer("detr" + name, photo >> views::resize_centre_crop({50, 50}, 32, gi::filter::pillow_bilinear,
                                                                      {.longest = 50, .centred = false}));
    const auto letterboxed = [&](gi::letterbox_options options) {
      return photo >> views::letterbox({96, 64}, 114, gi::filter::linear, options);
    };
    require_as_peer("auto" + name, letterboxed({.stride = 16}));
    require_as_peer("no scaleup" + name, letterboxed({.grows = false}));
    require_as_peer("top left" + name, letterboxed({.centred = false}));
  }
}

TEST_CASE("A letterbox with a stride refuses a list whose canvases differ") {
  gi::host_image<uchar3> image({64, 64});
  const auto list = listed(image.view(), {{0, 0, 64, 20}, {0, 0, 20, 64}});
  require_refusal(gi::check(list | views::letterbox({64, 64}, 0, gi::filter::linear, {.stride = 8})),
                  code::size_mismatch, {"image 1", "24x64", "64x24"});
  require_refusal(gi::check(image | views::letterbox({64, 64}, 0, gi::filter::linear, {.stride = -1})), code::bad_value,
                  {"stride"});
  require_refusal(gi::check(image | views::resize_centre_crop({9, 9}, 9, gi::filter::linear, {.longest = -1})),
                  code::bad_value, {"longest"});
}

TEST_CASE("Matrices take points and boxes where the pixels go") {
  const gi::extent size{9, 5};
  const auto numbered = draw(size, [](int x, int y) { return 16 * y + x; });
  for (int turn = 1; turn <= 8; ++turn) {
    const gi::position at = gi::orientation_matrix(size, gi::orientation(turn))({7, 1});
    CHECK((numbered >> views::orient(gi::orientation(turn)))(int(at.x), int(at.y)) == 16 + 7);
  }
  require_close(gi::orientation_matrix(size, gi::orientation::rotate_90)(gi::box{1, 0, 3, 4}), {0, 6, 4, 8});
  require_close(gi::affine::between({10, 20, 50, 40}, {0, 0, 80, 10})(gi::box{10, 30, 20, 44}), {0, 5, 20, 12});
  const gi::placement where = gi::letterbox_placement({200, 100}, {64, 64}, {.stride = 10});
  require_close(where.matrix()(gi::box{0, 0, 200, 100}), {0, 1, 64, 33});
  require_close(where.to_source(where.matrix()(gi::box{5, 6, 70, 80})), {5, 6, 70, 80});
}

TEST_CASE("unletterbox reads each frame pixel's own place in the map, and none of the padding") {
  const gi::extent canvas{64, 64};
  for (const gi::extent frame : {gi::extent{150, 70}, {33, 90}}) {
    const gi::placement where = gi::letterbox_placement(frame, canvas);
    // A map at a quarter of the size holds the x + 3y of its pixels' centres on the canvas, or NaN in the padding.
    const gi::rect area = where.area;
    const auto ramp = draw({16, 16}, [&](int x, int y) {
      const bool is_padding =
          4 * x + 4 <= area.x || 4 * x >= area.x + area.width || 4 * y + 4 <= area.y || 4 * y >= area.y + area.height;
      return is_padding ? NAN : float(4 * x + 12 * y + 6);
    });
    require_near(
        ramp >> views::unletterbox(where, canvas),
        [&](int x, int y, int) {
          const auto among_centres = [](double at, int first, int length) {
            return std::clamp(at, (first & ~3) + 1.5, ((first + length - 1) & ~3) + 1.5);
          };
          const gi::position at = where.matrix()({double(x), double(y)});
          return among_centres(at.x, area.x, area.width) + 3 * among_centres(at.y, area.y, area.height);
        },
        1e-3);
  }
}

TEST_CASE("best_class is the first of the highest scores after unletterbox") {
  constexpr int classes = 5;
  const gi::placement where = gi::letterbox_placement({150, 70}, {64, 64});
  auto scores = noise<float>({20, 16 * classes});
  for (int i = 0; i < 20 * 16; ++i) {
    scores.set(i % 20, 48 + i / 20, scores(i % 20, 16 + i / 20));
    if (i % 7 == 0) scores.set(i % 20, i / 20, NAN);
  }
  const auto expected = draw(where.source, [&, maps = std::vector<picture<float>>()](int x, int y) mutable {
    for (int c = int(maps.size()); c < classes; ++c) {
      const gi::host_view<const float> map(reinterpret_cast<const float*>(&scores.bytes[scores.offset(0, 16 * c)]),
                                           {20, 16});
      gi::unletterbox(
          map,
          gi::host_view<float>(reinterpret_cast<float*>(maps.emplace_back(where.source).bytes.data()), where.source),
          where, {64, 64})
          .check();
    }
    const auto score = [&](const picture<float>& map) { return std::isnan(map(x, y)) ? -1 : map(x, y); };
    return std::uint8_t(std::ranges::max_element(maps, {}, score) - maps.begin());
  });
  require_same(scores >> views::best_class(classes, where, {64, 64}), expected);

  const gi::host_image<float> few({20, 16});
  require_refusal(gi::check(few | views::best_class(3, where, {64, 64})), code::size_mismatch,
                  {"16 rows", "3 classes"});
  require_refusal(gi::check(few | views::best_class(257, where, {64, 64})), code::bad_value, {"257", "256"});
  require_refusal(gi::check(few | views::best_class(0, where, {64, 64})), code::bad_value, {"0 classes"});
  require_refusal(gi::check(few | views::unletterbox(where, {0, 64})), code::bad_size, {"unletterbox", "0x64"});
}

TEST_CASE("Fractional boxes, at any ratio and flipped, each equal a resize from that box") {
  const auto source = noise<uchar3>({170, 140});
  const auto require_boxes = [&](auto filter, gi::extent size, unsigned seed) {
    dice roll(seed);
    constexpr int count = 12;
    auto boxes = draw({count, 1}, [&](int, int) {
      const auto side = [&](int length) { return float(std::min(length * std::exp2(roll.between(-3, 3)), 300.0)); };
      const auto left = float(roll.between(-9, 60));
      const auto top = float(roll.between(-9, 60));
      return gi::box{left, top, left + side(size.width), top + side(size.height)};
    });
    boxes.set(count - 1, 0, {0, 0, NAN, 9});
    const auto axis = gi::axis(roll.from(1, 3));
    const auto got = run<uchar3>(
        {size.width, size.height * count},
        [&](auto in, auto wanted, auto out) {
          return gi::flip(in | views::crop_resize(size, gi::fractional{{wanted.data(), count}}, filter, 7),
                          stacked(out, size.height), axis);
        },
        source, boxes);
    const gi::host_view<const uchar3> frame(reinterpret_cast<const uchar3*>(source.bytes.data()), source.size);
    for (int i = 0; i < count; ++i) {
      CAPTURE(seed, i);
      const auto one = frame | views::resize(size, filter, boxes(i % (count - 1), 0)) | views::flip(axis);
      require_same(part_of(got, {0, i * size.height, size.width, size.height}),
                   i < count - 1 ? draw(size, one) : draw(size, [](int, int) { return uchar3{7, 7, 7}; }));
    }
  };
  for (unsigned seed = 0; seed < 4; ++seed) {
    require_boxes(gi::filter::pillow_bicubic, seed % 2 == 0 ? gi::extent{37, 19} : gi::extent{5, 70}, seed);
    require_boxes(gi::filter::linear, {21, 9}, seed);
  }
}
