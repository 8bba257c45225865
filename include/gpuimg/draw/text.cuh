// Laying out a line of text, and how much of a pixel its letters cover.
#pragma once

#include <gpuimg/core/utf8.cuh>
#include <gpuimg/draw/font.cuh>
#include <gpuimg/engine/painter.cuh>

namespace gpuimg::detail {

/// A label and a score.
struct caption {
  int label;    ///< Its row. One that the labels do not have is empty.
  int percent;  ///< From 0 to 100, or negative for no score.

  /// A score that is negative or NaN is left out.
  GPUIMG_DETAIL_INLINE static caption of(int label, float score) {
    return {label, !is_nan(score) && score >= 0 ? round_to_int(multiply(min_of(score, 1.0F), 100.0F)) : -1};
  }
};

/// A caption stands on a plate that is a line tall, and has a margin on either side. Letters are cut off at its edges.
template <memory_space Space>
struct lettering {
  font_view<Space> font;
  basic_view<const char, Space> labels;

  GPUIMG_DETAIL_INLINE int margin() const { return font.line_height / 6 + 1; }

  /// No plate is wider.
  GPUIMG_DETAIL_INLINE int widest_plate() const {
    return int(multiply(float(labels.size().width + 5), font.widest)) + 2 * margin() + 1;
  }

  /// It is 0 where there is nothing to write.
  GPUIMG_DETAIL_INLINE int plate_width(caption text) const {
    const int width = each_glyph(text, [](const glyph&, int) { return true; });
    return width > 0 ? width + 2 * margin() : 0;
  }

  /// Of the 2×2 pixels at `at`, which counts from the plate's top left. Letters that start past `right` are not needed.
  GPUIMG_DETAIL_INLINE cell_values covered(caption text, point at, int right) const {
    channels<int, 4> sums{};
    each_glyph(text, [&](const glyph& letter, int pen) {
      const point in{at.x - margin() - pen - letter.offset.x, at.y - letter.offset.y};
      if (touches(size_of(letter.area), {in.x, in.y, 2, 2})) {
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < 4; ++n) sums[n] += ink_at(letter.area, in.x + n % 2, in.y + n / 2);
      }
      return pen < right;
    });
    return make_pixel<cell_values>([&](int n) { return multiply(float(min_of(sums[n], 255)), 1.0F / 255); });
  }

 private:
  static constexpr int missing = -1;  ///< As the `x` of a glyph's area.

  GPUIMG_DETAIL_INLINE int ink_at(rect area, int x, int y) const {
    if (!contains(size_of(area), x, y)) return 0;
    if (area.x != missing) return font.atlas(area.x + x, area.y + y);
    const int from_edge = min_of(min_of(x, area.width - 1 - x), min_of(y, area.height - 1 - y));
    return from_edge <= font.line_height / 24 ? 255 : 0;
  }

  GPUIMG_DETAIL_INLINE glyph glyph_for(char32_t code) const {
    if (code - font.first_code < unsigned(font.dense)) return font.glyphs[code - font.first_code];
    int first = 0;
    GPUIMG_DETAIL_NO_UNROLL
    for (int left = font.count; left > 1; left -= left / 2) {
      if (font.glyphs[first + left / 2].code_point <= code) first += left / 2;
    }
    if (font.glyphs[first].code_point == code) return font.glyphs[first];
    const int line = font.line_height;
    return {code, float(line / 2 + 1), {line / 16, line / 5}, {missing, 0, line / 2 - line / 8, line * 3 / 5}};
  }

  /// Calls `visit(glyph, pen)` until it returns false, and returns where the pen ends. Letters stand on whole pixels.
  template <class Visit>
  GPUIMG_DETAIL_INLINE int each_glyph(caption text, Visit visit) const {
    if (font.count == 0) return 0;
    const bool has_label = contains(labels.size(), 0, text.label);
    const char* const row = has_label ? &labels(0, text.label) : nullptr;
    const int end = has_label ? labels.size().width : 0;
    // A space and "0.00", as bytes from the lowest on.
    const auto percent = word(text.percent);
    std::uint64_t score =
        text.percent < 0 ? 0 : 0x30302e30 + (percent / 100 | percent / 10 % 10 << 16 | percent % 10 << 24);
    if (score != 0 && end > 0 && row[0] != 0) score = score << 8 | ' ';
    float pen = 0;
    GPUIMG_DETAIL_NO_UNROLL
    for (int at = 0;;) {
      char32_t code = at < end ? next_code_point(row, at, end) : 0;
      if (code == 0) {
        at = end;
        code = score & 0xff;
        score >>= 8;
      }
      if (code == 0) break;
      const glyph letter = glyph_for(code);
      if (!visit(letter, saturate<int>(pen))) break;
      pen = add(pen, letter.advance);
    }
    return saturate<int>(pen);
  }
};

}  // namespace gpuimg::detail
