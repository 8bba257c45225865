// Laying out a line of text, and how much of a pixel its letters cover.
#pragma once

#include <gpuimg/detail/kernel/pass/painter.cuh>
#include <gpuimg/draw/labels.cuh>

namespace gpuimg::detail {

/// A place in a text: its next byte, and the pen in `pen_steps` of a pixel.
struct text_cursor {
  int at;
  int pen;
};

/// A label and a score, on a plate that is a line tall and has a margin on either side. Letters are cut off at its
/// edges.
struct text_shape {
  static constexpr int columns = tuning::painter::tile.width / tuning::painter::patch.width;

  const char* label;    ///< It is null if there is none.
  std::uint64_t score;  ///< Its characters, from the lowest byte on.
  rect plate;
  int tile_left;
  text_cursor starts[columns];  ///< The first letter that may reach each column of the tile's patches.
  bool is_filled;
};

template <memory_space Space>
struct lettering {
  font_view font;
  basic_view<const char, Space> labels;

  /// The plate of so many pixels at `corner`, moved left if it would end past `right`.
  GPUIMG_DETAIL_INLINE rect plate_at(point corner, int width, int right) const {
    return {min_of(corner.x, max_of(right - width, 0)), corner.y, width, font.line_height};
  }

  GPUIMG_DETAIL_INLINE int widest_plate() const { return width_for((labels.size().width + 5) * font.widest); }

  /// Whether any text at `corner` could meet `tile`.
  GPUIMG_DETAIL_INLINE bool may_reach(point corner, int right, rect tile) const {
    return !is_empty(size_of(intersection(plate_at(corner, widest_plate(), right), tile)));
  }

  /// Returns whether there is anything to write. A label that does not exist is left out, and so is a score that is
  /// negative or NaN.
  GPUIMG_DETAIL_INLINE bool lay_out(int label, float score, point corner, int right, rect tile,
                                    text_shape& text) const {
    if (font.count == 0) return false;
    text.label = contains(labels.size(), 0, label) && labels(0, label) != 0 ? &labels(0, label) : nullptr;
    text.score = 0;
    if (!is_nan(score) && score >= 0) {
      const auto percent = word(round_to_int(multiply(min_of(score, 1.0F), 100.0F)));
      text.score = ('0' + percent / 100) | '.' << 8 | ('0' + percent / 10 % 10) << 16 | ('0' + percent % 10) << 24;
      if (text.label != nullptr) text.score = text.score << 8 | ' ';
    }
    text.tile_left = tile.x;
    // Where the plate has to move, the starts are found again.
    GPUIMG_DETAIL_NO_UNROLL
    for (text.plate.x = corner.x;;) {
      const int left = text.plate.x;
      const int length = find_starts(text);
      text.plate = plate_at(corner, width_for(length), right);
      if (text.plate.x == left) return length > 0;
    }
  }

  /// Of the 2×2 pixels at (x, y), which lie in `patch`.
  GPUIMG_DETAIL_INLINE cell_values covered(const text_shape& text, int x, int y, rect patch) const {
    const int origin = text.plate.x + margin();
    const int end = patch.x + patch.width - origin + font.overhang;
    text_cursor cursor = text.starts[unsigned(patch.x - text.tile_left) / tuning::painter::patch.width];
    channels<int, 4> sums{};
    GPUIMG_DETAIL_NO_UNROLL
    while (pixel_at(cursor.pen) < end) {
      const char32_t code = next_code(text, cursor.at);
      if (code == 0) break;
      const packed_glyph letter = font.glyph_for(code);
      const point in{x - origin - pixel_at(cursor.pen) - letter.left, y - text.plate.y - letter.top};
      if (contains({letter.width - 1, letter.height - 1}, in.x, in.y)) {
        const std::uint8_t* const ink = font.ink + (letter.first + word(in.y * letter.width + in.x));
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < 4; ++n) sums[n] += ink[n / 2 * letter.width + n % 2];
      }
      cursor.pen += letter.advance;
    }
    return make_pixel<cell_values>([&](int n) { return multiply(float(min_of(sums[n], 255)), 1.0F / 255); });
  }

 private:
  static constexpr int score_at = max_label_bytes;  ///< Where a cursor finds the score's first character.

  GPUIMG_DETAIL_INLINE int margin() const { return font.line_height / 6 + 1; }
  GPUIMG_DETAIL_INLINE int width_for(int pen) const { return pixel_at(pen) + 2 * margin(); }

  /// Letters stand on whole pixels.
  GPUIMG_DETAIL_INLINE static int pixel_at(int pen) { return int((word(pen) + pen_steps / 2) / pen_steps); }

  /// It is 0 at the end.
  GPUIMG_DETAIL_INLINE char32_t next_code(const text_shape& text, int& at) const {
    if (at < labels.size().width) {
      if (const char32_t code = next_code_point(text.label, at, labels.size().width); code != 0) return code;
    }
    at = max_of(at, score_at) + 1;
    return char32_t(text.score >> 8 * (at - 1 - score_at) & 0xff);
  }

  /// Returns where the pen ends.
  GPUIMG_DETAIL_INLINE int find_starts(text_shape& text) const {
    const int first_edge = text.tile_left - text.plate.x - margin() - font.overhang;
    text_cursor cursor{text.label != nullptr ? 0 : score_at, 0};
    int column = 0;
    GPUIMG_DETAIL_NO_UNROLL
    for (bool is_over = false; !is_over;) {
      const text_cursor before = cursor;
      const char32_t code = next_code(text, cursor.at);
      is_over = code == 0;
      if (!is_over) cursor.pen += font.glyph_for(code).advance;
      for (; column < text.columns &&
             (is_over || pixel_at(cursor.pen) > first_edge + column * tuning::painter::patch.width);
           ++column)
        text.starts[column] = before;
    }
    return cursor.pen;
  }
};

}  // namespace gpuimg::detail
