// Any bytes as a label, in any font. The text must keep to its line, and look the same wherever the tiles' edges fall.
#include <optional>

#include "fuzzed.cuh"

namespace {

struct measured_font {
  gi::host_font glyphs;
  int widest;  ///< Of the advances.
};

std::optional<measured_font> any_font(fuzzed& input) {
  const auto atlas = input.image<std::uint8_t>({24, 24});
  char32_t code = 0;
  const auto glyphs = input.several(input.from(1, 6), [&] {
    code += input.ConsumeBool() ? 1 : char32_t(input.any_int(1, 300));
    return gi::glyph{code,
                     input.any_float(0, 20),
                     {input.any_int(-40, 40), input.any_int(-9, 20)},
                     {input.any_int(0, 8), input.any_int(0, 8), input.any_int(0, 16), input.any_int(0, 16)}};
  });
  try {
    gi::host_font font(view_of(atlas), glyphs.data(), int(glyphs.size()), input.any_int(1, 30));
    const int widest =
        std::max(int(std::ranges::max(glyphs, {}, &gi::glyph::advance).advance), font.line_height() / 2 + 1);
    return measured_font{std::move(font), widest};
  } catch (const gi::error&) {
    return std::nullopt;
  }
}

}  // namespace

void try_input(fuzzed& input) {
  const auto font = any_font(input);
  if (!font) return;
  const gi::extent size = input.size({200, 40});
  const gi::point corner{input.from(0, size.width), input.from(-30, size.height)};
  const gi::point shift{input.from(0, 70), input.from(0, 20)};
  const gi::pen pen{{255, 200, 9}, 1, 1, input.ConsumeBool()};
  const float score = input.any_float(-1, 1);
  const std::string text = input.ConsumeBytesAsString(gi::max_label_bytes);
  const auto label = draw({int(text.size()), 1}, [&](int x, int) { return text[x]; });

  const auto written = [&](gi::point margin) {
    picture<std::uint8_t> canvas({size.width + margin.x, size.height + margin.y});
    const auto line = gi::figure::text({corner.x + margin.x, corner.y + margin.y}, 0, pen, score);
    gi::draw_figures(view_of(canvas), line, {&font->glyphs, view_of(label)}).check();
    return canvas;
  };
  const picture<std::uint8_t> blank(size);
  const auto plain = written({0, 0});
  for (int y = 0; y < size.height; ++y) {
    const gi::rect row{0, y, size.width, 1};
    require((y >= corner.y && y < corner.y + font->glyphs.line_height()) ||
                are_equal(view_of(plain).subview(row), view_of(blank).subview(row)),
            "text keeps to its line");
  }

  // A text that is wider than the canvas starts at its left edge, so with a margin there it would stand elsewhere.
  const bool fits = int(text.size() + 6) * (font->widest + 1) + 2 * font->glyphs.line_height() <= size.width;
  const gi::point margin{fits ? shift.x : 0, shift.y};
  const auto moved = written(margin);
  require(are_equal(view_of(plain), view_of(moved).subview({margin.x, margin.y, size.width, size.height})),
          "text looks the same wherever it stands");
}
