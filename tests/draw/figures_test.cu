#include <numeric>

#include "support/dice.cuh"
#include "support/drawing.cuh"

namespace {

using code = gi::status_code;
using gi::figure;

constexpr gi::extent sheet{150, 80};
constexpr uchar3 white{255, 255, 255};
const auto black_sheet = flat<std::uint8_t>(sheet, 0);

/// The share of each pixel for which `is_inside(x, y)` holds, from 8×8 samples. An edge's coverage is taken from its
/// distance, so single pixels differ at corners and on slopes. The sum must be right.
template <class Inside>
void require_covers(const figure& shape, Inside is_inside, const std::vector<float2>& points = {{}},
                    double slack = 0.16) {
  const numbers got = drawn(black_sheet, {shape}, points);
  const numbers wanted = draw(sheet, [&](int x, int y) {
    int count = 0;
    for (int down = 0; down < 8; ++down) {
      for (int across = 0; across < 8; ++across) count += int(is_inside(x + (across - 3.5) / 8, y + (down - 3.5) / 8));
    }
    return float(count) * 255 / 64;
  });
  require_near(got, [&](int x, int y, int) { return wanted(x, y, 0); }, 255 * slack);
  const double area = std::reduce(wanted.values.begin(), wanted.values.end());
  REQUIRE(area > 0);
  REQUIRE(std::abs(std::reduce(got.values.begin(), got.values.end()) / area - 1) < 0.015);
}

double distance_to(double x, double y, float2 from, float2 to) {
  const double along = ((x - from.x) * (to.x - from.x) + (y - from.y) * (to.y - from.y)) /
                       (std::pow(to.x - from.x, 2) + std::pow(to.y - from.y, 2));
  const double share = std::clamp(along, 0.0, 1.0);
  return std::hypot(x - std::lerp(from.x, to.x, share), y - std::lerp(from.y, to.y, share));
}

/// Places are eighths of a pixel, so that moving them by whole pixels is exact.
std::vector<figure> random_figures(int count, unsigned seed, gi::point by = {}) {
  dice roll(seed);
  std::vector<figure> all;
  for (int i = 0; i < count; ++i) {
    const float2 at{float(by.x) + float(roll.from(-80, 1280)) / 8, float(by.y) + float(roll.from(-80, 720)) / 8};
    const float2 end{at.x + float(roll.from(1, 300)) / 8, at.y + float(roll.from(1, 200)) / 8};
    const gi::pen style{
        {std::uint8_t(roll.from(0, 255)), std::uint8_t(roll.from(0, 255)), std::uint8_t(roll.from(0, 255))},
        float(roll.from(1, 30)) / 8,
        std::min(float(roll.from(1, 15)) / 10, 1.0F),
        roll.from(0, 3) == 0};
    const figure kinds[] = {figure::rectangle({at.x, at.y, end.x, end.y}, style),
                            figure::rectangle({at.x, at.y, end.x, end.y}, gi::degrees(roll.from(0, 359)), style),
                            figure::line(at, end, style), figure::circle(at, end.y - at.y, style),
                            figure::text({int(std::floor(at.x)), int(std::floor(at.y))}, 0, style, 0.5F)};
    all.push_back(kinds[i % 5]);
  }
  return all;
}

/// What `text` gives in `block_font` with its plate's top left at `corner`, as coverage. '?' stands for a missing
/// glyph.
picture<std::uint8_t> lettered(gi::point corner, std::u32string_view text) {
  auto ink = black_sheet;
  for (int i = 0; i < std::ssize(text); ++i) {
    const bool is_missing = text[i] == '?';
    const int left =
        corner.x + 3 + int(std::lround(5.5 * i + 1.5 * double(std::ranges::count(text.substr(0, i), '?'))));
    const gi::rect area = is_missing ? gi::rect{left, corner.y + 2, 5, 7} : gi::rect{left + 1, corner.y + 3, 4, 6};
    for (int n = 0; n < area.width * area.height; ++n) {
      const gi::point at{n % area.width, n / area.width};
      if (!is_missing || at.x % 4 == 0 || at.y % 6 == 0)
        ink.set(area.x + at.x, area.y + at.y, is_missing ? 255 : std::uint8_t(text[i]));
    }
  }
  return ink;
}

}  // namespace

TEST_CASE("An upright rectangle covers exactly its share of each pixel") {
  for (const gi::box area : {gi::box{3, 4, 140, 70}, gi::box{10.25F, -5, 131.5F, 66.75F},
                             gi::box{-1e7F, 7.5F, 20.125F, 1e7F}, gi::box{9.25F, 9, 9.75F, 30}}) {
    const auto is_within = [&](double x, double y, double inset) {
      return x + 0.5 > area.left + inset && x + 0.5 < area.right - inset && y + 0.5 > area.top + inset &&
             y + 0.5 < area.bottom - inset;
    };
    require_covers(
        figure::rectangle(area, {.colour = white, .filled = true}),
        [&](double x, double y) { return is_within(x, y, 0); }, {{}}, 0);
    require_covers(
        figure::rectangle(area, {white, 2}),
        [&](double x, double y) { return is_within(x, y, 0) && !is_within(x, y, 2); }, {{}}, 0);
  }
}

TEST_CASE("Turned rectangles, lines and circles have their shapes and their areas") {
  // Counter-clockwise, so the right end rises.
  const auto inset_in_turned = [](double x, double y) {
    const double cosine = std::sqrt(3) / 2;
    return std::min(45 - std::abs((x - 99.5) * cosine - (y - 44.5) / 2),
                    15 - std::abs((x - 99.5) / 2 + (y - 44.5) * cosine));
  };
  require_covers(figure::rectangle({55, 30, 145, 60}, gi::degrees(30), {white, 3}),
                 [&](double x, double y) { return std::abs(inset_in_turned(x, y) - 1.5) < 1.5; });
  for (const float thickness : {0.5F, 1.0F, 9.0F}) {
    require_covers(figure::line({-20, 75}, {140.3F, 8}, {white, thickness}),
                   [&](double x, double y) { return distance_to(x, y, {-20, 75}, {140.3F, 8}) < thickness / 2; });
  }
  const auto from_centre = [](double x, double y) { return std::hypot(x - 120.4, y - 50); };
  require_covers(figure::circle({120.4F, 50}, 40, {.colour = white, .filled = true}),
                 [&](double x, double y) { return from_centre(x, y) < 40; });
  require_covers(figure::circle({120.4F, 50}, 40, {white, 2.5F}),
                 [&](double x, double y) { return std::abs(from_centre(x, y) - 38.75) < 1.25; });
}

TEST_CASE("A polygon is filled by the even-odd rule, and its outline may be left open") {
  const std::vector<float2> points{{0, 0}, {10, 5}, {140, 70}, {135, 8}, {60, 30}, {20, 76}};
  const auto is_inside = [&](double x, double y) {
    int crossings = 0;
    for (int i = 1; i < 6; ++i) {
      const float2 from = points[i];
      const float2 to = points[i % 5 + 1];
      crossings += int((from.y > y) != (to.y > y) && x < std::lerp(from.x, to.x, (y - from.y) / (to.y - from.y)));
    }
    return crossings % 2 == 1;
  };
  const auto along = [&](int edges) {
    return [&, edges](double x, double y) {
      double least = 1e9;
      for (int i = 1; i <= edges; ++i) least = std::min(least, distance_to(x, y, points[i], points[i % 5 + 1]));
      return least < 2;
    };
  };
  // Where two edges share a pixel, as at a sharp corner, only the nearer counts.
  require_covers(figure::polygon(1, 5, {.colour = white, .filled = true}), is_inside, points, 0.45);
  require_covers(figure::polygon(1, 5, {white, 4}), along(5), points, 0.45);
  require_covers(figure::polyline(1, 5, {white, 4, 1, true}), along(4), points, 0.45);
}

TEST_CASE("Text is read as UTF-8, ends in its score, and shows a box for what the font lacks") {
  const auto labels = label_rows({"Ab é🙂", "a\u4e2db",
                                  "\xff"
                                  "c\xe2\x82",
                                  "twelve bytes", "", "\xc0\xaf\xed\xa0\x80"},
                                 12);
  const auto require_text = [&](int label, float score, std::u32string_view text) {
    CAPTURE(label, score);
    require_same(drawn(black_sheet, {figure::text({51, 57}, label, {white}, score)}, {{}}, labels),
                 lettered({51, 57}, text));
  };
  require_text(0, -1, U"Ab é🙂");
  require_text(0, 0.874F, U"Ab é🙂 0.87");
  require_text(1, NAN, U"a?b");
  require_text(2, -1, U"?c?");
  require_text(3, 7, U"twelve bytes 1.00");
  require_text(4, 0.05F, U"0.05");
  require_text(5, -1, U"???");
  require_text(6, -1, U"");
  require_text(-1, 0, U"0.00");

  // The plate has margins of 3, and the letters are white on a dark one and black on a light one.
  const auto ink = lettered({4, 5}, U"a?b");
  for (const std::uint8_t grey : {100, 200}) {
    require_near(
        drawn(black_sheet, {figure::text({4, 5}, 1, {.colour = {grey, grey, grey}, .filled = true})}, {{}}, labels),
        [&](int x, int y, int) {
          return x >= 4 && x < 28 && y >= 5 && y < 17 ? std::lerp(grey, grey < 140 ? 255 : 0, ink(x, y) / 255.0) : 0;
        });
  }
}

TEST_CASE("Later figures cover earlier ones, however many there are and wherever the tiles fall") {
  const only_placings one({{0, 0, 0}});
  const auto canvas = noise<float3>(sheet);
  const auto figures = random_figures(600, 1);
  auto in_turn = canvas;
  for (int first = 0; first < 600; first += 30)
    in_turn = drawn(in_turn, {figures.begin() + first, figures.begin() + first + 30});
  const auto at_once = drawn(canvas, figures);
  require_near(at_once, [wanted = numbers(in_turn)](int x, int y, int c) { return wanted(x, y, c); }, 1e-5);

  const auto larger = draw({sheet.width + 37, sheet.height + 21},
                           [&](int x, int y) { return canvas(std::max(x - 37, 0), std::max(y - 21, 0)); });
  require_near(
      part_of(drawn(larger, random_figures(600, 1, {37, 21})), {37, 21, sheet.width, sheet.height}),
      [wanted = numbers(in_turn)](int x, int y, int c) { return wanted(x, y, c); }, 1e-5);

  const auto filled = [](float right, uchar3 colour, float opacity) {
    return figure::rectangle({0, 0, right, 1}, {colour, 0, opacity, true});
  };
  require_same(drawn(flat<uchar3>({3, 1}, {0, 0, 200}), {filled(2, {100, 0, 0}, 1), filled(1, {0, 40, 0}, 0.25F)}),
               picture<uchar3>::of({{75, 10, 0}, {100, 0, 0}, {0, 0, 200}}));
}

TEST_CASE("Each kind of canvas takes the same paint") {
  const gi::extent size{149, 79};
  const auto figures = random_figures(30, 2);
  // On a clear canvas, the paint is all that there is.
  const numbers paint = drawn(flat<float4>(size, {}), figures);
  const auto layer = [&](int x, int y) {
    return std::array{paint(x, y, 0), paint(x, y, 1), paint(x, y, 2), paint(x, y, 3)};
  };

  const auto under = noise<gi::bgra8>(size);
  require_near(
      drawn(under, figures),
      [&, old = numbers(under)](int x, int y, int c) {
        const double shows = old(x, y, 3) / 255 * (1 - paint(x, y, 3));
        if (paint(x, y, 3) == 0) return old(x, y, c);
        return c == 3 ? 255 * (paint(x, y, 3) + shows)
                      : (255 * paint(x, y, 2 - c) * paint(x, y, 3) + old(x, y, c) * shows) / (paint(x, y, 3) + shows);
      },
      0.01);
  const auto grey = noise<std::uint8_t>(size);
  require_near(
      drawn(grey, figures),
      [&](int x, int y, int) {
        return std::lerp(grey(x, y), 255 * (0.299 * paint(x, y, 0) + 0.587 * paint(x, y, 1) + 0.114 * paint(x, y, 2)),
                         paint(x, y, 3));
      },
      0.01);

  const picture<char> no_labels({1, 1});
  const auto frame = noisy_frame<gi::nv12>(size);
  require_samples<gi::nv12>(
      drawn(frame, figures, {{}}, no_labels, [&](auto out) { return frame_in<gi::nv12>(out, size); }), size,
      laid_over(frame, shape_of<gi::nv12>(size), gi::yuv_space::bt709_limited, layer));
  const auto deep = noisy_frame<gi::p010>(size);
  require_samples<gi::p010>(
      drawn(deep, figures, {{}}, no_labels,
            [&](auto out) { return frame_in<gi::p010>(out, size).subview({3, 5, 130, 60}); }),
      size, laid_over(deep, shape_of<gi::p010>(size), gi::yuv_space::bt709_limited, [&](int x, int y) {
        return x >= 3 && x < 133 && y >= 5 && y < 65 ? layer(x - 3, y - 5) : std::array<double, 4>{};
      }));
}

TEST_CASE("A figure goes on the image that it names, if it is within the count") {
  const auto figures = random_figures(10, 3);
  const auto canvas = noise<uchar3>({150, 160});
  const auto alone = [&](int top, std::initializer_list<int> chosen) {
    std::vector<figure> own;
    for (const int index : chosen) own.push_back(figures[index]);
    return drawn(part_of(canvas, {0, top, 150, 80}), own);
  };
  const auto with = [&](int count) {
    return run(
        canvas,
        [](auto items, auto whole, auto out) {
          return gi::draw_figures(stacked(out, 80), {items.data(), 10, whole.data() + 10, whole.data()});
        },
        row_of(figures), row_of<int>({1, 0, 1, 2, -1, 1, 0, 0, 1, 1, count}));
  };
  require_same(part_of(with(7), {0, 0, 150, 80}), alone(0, {1, 6}));
  require_same(part_of(with(7), {0, 80, 150, 80}), alone(80, {0, 2, 5}));
  require_same(with(1 << 30), with(10));
  require_same(with(-3), canvas);
  require_same(run(part_of(canvas, {0, 0, 150, 80}), [&](auto out) { return gi::draw_figures(out, figures[2]); }),
               alone(0, {2}));
}

TEST_CASE("Senseless figures draw nothing") {
  const gi::pen pen{white, 2};
  const std::vector<float2> points{{1, 1}, {90, 9}, {9, 70}, {NAN, 5}};
  require_same(drawn(black_sheet,
                     {figure{}, figure::rectangle({50, 9, 40, 60}, pen), figure::rectangle({0, 0, INFINITY, 9}, pen),
                      figure::rectangle({1, 1, 50, 50}, gi::degrees(NAN), pen), figure::line({0, 0}, {1e9F, 9}, pen),
                      figure::line({0, 0}, {9, 9}, {white, -1}), figure::line({0, 0}, {9, 9}, {white, NAN}),
                      figure::line({0, 0}, {9, 9}, {white, 1, NAN}), figure::circle({9, 9}, -4, pen),
                      figure::circle({9, NAN}, 4, pen), figure::polygon(-1, 3, pen), figure::polygon(2, 3, pen),
                      figure::polygon(0, 0, pen), figure::polygon(1, 3, pen),
                      figure::polygon(0x7fffffff, 0x7fffffff, pen), figure::text({0x7fffffff, 0}, 0, pen, 1)},
                     points),
               black_sheet);

  // Nor does any pattern of bits read or write where it must not.
  auto wild = random_figures(500, 4);
  std::mt19937 random(5);
  for (figure& one : wild) {
    one.parts.kind = gi::detail::figure_kind(random() % 8);
    const auto bits = std::uint32_t(random() % 3 == 0 ? random() % 6 : random());
    std::memcpy(reinterpret_cast<char*>(&one.parts.first) + random() % 8 * 4, &bits, 4);
  }
  const only_placings one({{0, 0, 0}});
  REQUIRE(drawn(black_sheet, wild, points, noise<char>({7, 3})).bytes != black_sheet.bytes);
}

TEST_CASE("A senseless figure that the host has is refused") {
  gi::host_image<uchar3> canvas({16, 16});
  const gi::pen pen{white, 2};
  require_refusal(gi::draw_figures(canvas, figure::rectangle({9, 1, 4, 6}, pen)), code::bad_value, {"reversed"});
  require_refusal(gi::draw_figures(canvas, figure::circle({9, NAN}, 4, pen)), code::bad_value, {"not finite"});
  require_refusal(gi::draw_figures(canvas, figure::line({}, {9, 9}, {white, -1})), code::bad_value,
                  {"thickness is -1"});
  require_refusal(gi::draw_figures(canvas, figure::polygon(0, 3, pen)), code::out_of_bounds, {"3 points"});
}

TEST_CASE("make_labels refuses text that needs shaping") {
  for (const char* text : {"שלום", "سلام", "สวัสดี", "e\u0301", "नमस्ते"})
    REQUIRE_THROWS_AS(gi::make_labels<gi::memory_space::host>({"cat", text}), gi::error);
  REQUIRE(gi::make_labels<gi::memory_space::host>({"é\u00a0ж猫"}).size().width == 9);
}

TEST_CASE("Labels that are already laid out are drawn as their pictures, however long") {
  const auto ink = [](int length, int x, int y) { return std::uint8_t(length > 1 ? x * 7 + y * 31 + length : 0); };
  const auto engine = [&](const char* text) {
    const int length = int(std::strlen(text));
    gi::host_image<std::uint8_t> line({length * 550, 5});
    for (int n = 0; n < line.size().width * 5; ++n) line(n / 5, n % 5) = ink(length, n / 5, n % 5);
    return line;
  };
  const char* const texts[] = {"ab", "שלום"};
  const auto made = gi::lay_out_labels<gi::memory_space::host>(texts, 2, engine);
  gi::host_image<std::uint8_t> canvas({4500, 9});
  REQUIRE(gi::fill(canvas, 0));
  REQUIRE(gi::draw_figures(canvas, figure::text({3, 2}, 1, {white}), {&made.font, made.labels}));
  // The text starts after a margin of one pixel.
  require_near(draw(canvas.size(), canvas.view()),
               [&](int x, int y, int) { return x >= 4 && x < 4404 && y >= 2 && y < 7 ? ink(8, x - 4, y - 2) : 0; });
}

TEST_CASE("A list or a font that cannot be read is refused") {
  gi::host_image<uchar4> canvas({16, 16});
  const figure figures[2];
  const gi::slots list{figures, 2};
  require_refusal(gi::draw_figures(canvas, gi::slots<figure>{nullptr, 2}), code::null_pointer, {"items"});
  require_refusal(gi::draw_figures(canvas, {figures, -1}), code::bad_size, {"-1"});
  require_refusal(gi::draw_figures(canvas, {figures, 2, reinterpret_cast<int*>(canvas.data())}), code::overlap,
                  {"count"});
  require_refusal(gi::draw_figures(stacked(canvas.view(), 4), list), code::size_mismatch, {"4 images", "2 slots"});
  require_refusal(gi::draw_figures(canvas.subview({9, 9, 9, 9}), list), code::out_of_bounds, {"canvas"});
  require_refusal(gi::draw_figures(canvas, list, {.point_count = 3}), code::null_pointer, {"points"});
  const auto labels = gi::make_labels<gi::memory_space::host>({"cat", "", "horse"});
  REQUIRE((labels.size() == gi::extent{5, 3} && std::memcmp(labels.data(), "cat\0\0\0\0\0\0\0horse", 15) == 0));
  require_refusal(gi::draw_figures(canvas, list, {.labels = labels}), code::null_pointer, {"font"});

  const gi::host_image<std::uint8_t> atlas({4, 4});
  const auto font_of = [&](std::vector<gi::glyph> glyphs, int height) {
    return gi::host_font(atlas, glyphs.data(), int(glyphs.size()), height);
  };
  REQUIRE_THROWS_WITH(font_of({{'a', 1, {}, {1, 1, 4, 4}}}, 9),
                      "font glyph area {x=1, y=1, width=4, height=4} does not lie inside its 4x4 image");
  REQUIRE_THROWS_AS(font_of({{'b', 1, {}, {}}, {'a', 1, {}, {}}}, 9), gi::error);
  REQUIRE_THROWS_AS(font_of({{'a', NAN, {}, {}}}, 9), gi::error);
  REQUIRE_THROWS_AS(font_of({{'a', 1, {}, {}}}, 0), gi::error);
  REQUIRE_THROWS_AS(gi::make_labels<gi::memory_space::host>({std::string(1025, 'a').c_str()}), gi::error);
}
