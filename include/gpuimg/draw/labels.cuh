// The labels of boxes and figures: plain text for a font, or pictures that a text engine has laid out.
#pragma once

#include <gpuimg/core/utf8.cuh>
#include <gpuimg/draw/font.cuh>

namespace gpuimg {
namespace detail {

/// Whether a character cannot just stand to the right of the one before it. These are Unicode's blocks of combining
/// marks, of scripts that join, stack or run from right to left, and of the controls and modifiers that go with those.
inline bool needs_shaping(char32_t code) {
  constexpr char32_t blocks[][2] = {
      {0x300, 0x36f},   {0x483, 0x489},     {0x590, 0x109f},    {0x1100, 0x11ff},   {0x135d, 0x135f},
      {0x1700, 0x18af}, {0x1900, 0x1c4f},   {0x1cd0, 0x1cff},   {0x1dc0, 0x1dff},   {0x200c, 0x200f},
      {0x202a, 0x202e}, {0x2066, 0x2069},   {0x20d0, 0x20ff},   {0x2de0, 0x2dff},   {0x302a, 0x302f},
      {0x3099, 0x309a}, {0xa800, 0xab2f},   {0xabc0, 0xabff},   {0xfb1d, 0xfe0f},   {0xfe20, 0xfe2f},
      {0xfe70, 0xfefe}, {0x10800, 0x11fff}, {0x1e800, 0x1efff}, {0x1f1e6, 0x1f1ff}, {0x1f3fb, 0x1f3ff}};
  for (const auto& [first, last] : blocks) {
    if (code >= first && code <= last) return true;
  }
  return false;
}

inline void require_texts(const char* const* texts, int count) {
  check_count("labels", count).check();
  for (int i = 0; i < count; ++i) {
    if (texts == nullptr || texts[i] == nullptr)
      throw error(failure(status_code::null_pointer, "label %d is a null pointer", i));
  }
}

/// Returns its length in bytes.
inline int require_plain_text(const char* text, int index) {
  const std::size_t bytes = std::strlen(text);
  if (bytes > max_label_bytes)
    throw error(
        failure(status_code::bad_size, "label %d has %zu bytes; the limit is %d", index, bytes, max_label_bytes));
  for (int at = 0; at < int(bytes);) {
    if (const char32_t code = next_code_point(text, at, int(bytes)); needs_shaping(code))
      throw error(failure(status_code::bad_value,
                          "label %d has U+%04X, which needs shaping; draw it with a text engine, for lay_out_labels",
                          index, unsigned(code)));
  }
  return int(bytes);
}

}  // namespace detail

/// Labels as the drawing calls take them: an image with a row of UTF-8 for each, filled up with zeros. For the device
/// it allocates, and waits for the upload. Throws `gpuimg::error` for a null pointer, a text past `max_label_bytes`,
/// and one that needs shaping, such as Arabic or a combining accent.
template <memory_space Space = memory_space::device>
detail::image_of<char, Space> make_labels(const char* const* texts, int count) {
  detail::require_texts(texts, count);
  int longest = 1;
  for (int i = 0; i < count; ++i) longest = detail::max_of(longest, detail::require_plain_text(texts[i], i));
  host_image<char> rows({longest, count});
  for (int i = 0; i < count; ++i) std::strncpy(&rows(0, i), texts[i], std::size_t(longest));
  return detail::kept_in<Space, char>(rows.view());
}

template <memory_space Space = memory_space::device>
detail::image_of<char, Space> make_labels(std::initializer_list<const char*> texts) {
  return make_labels<Space>(texts.begin(), int(texts.size()));
}

/// A font whose glyphs are whole labels, and the rows that name them. The drawing calls take the two together.
template <memory_space Space>
struct laid_out_labels {
  basic_font<Space> font;
  detail::image_of<char, Space> labels;
};

namespace detail {

/// What a score is written with, in the order of their code points.
inline constexpr char score_characters[] = " .0123456789";
inline constexpr int score_character_count = sizeof score_characters - 1;

/// `pictures` has one for each of the `score_characters`, and then one for each of `count` labels.
template <memory_space Space>
laid_out_labels<Space> from_pictures(const host_view<const std::uint8_t>* pictures, int count) {
  // A long label takes several glyphs. Their code points start where UTF-8 takes four bytes.
  constexpr int slice = 4096;
  constexpr char32_t first_code = 0x10000;
  const int total = score_character_count + count;
  int line_height = 1;
  int most_slices = 1;
  std::int64_t slices = 0;
  for (int i = 0; i < total; ++i) {
    layout_of(pictures[i]).check("a label's picture").check();
    const int own = max_of(divide_up(pictures[i].size().width, slice), 1);
    line_height = max_of(line_height, pictures[i].size().height);
    most_slices = max_of(most_slices, own);
    slices += own;
  }
  check_line_height(line_height).check();
  if (most_slices > max_label_bytes / 4 || slices > 1 << 20)
    throw error(failure(status_code::bad_size, "there may be 2^20 labels, and each may be 2^20 pixels long"));

  host_image<glyph> glyphs({int(slices), 1});
  host_image<int> owners({int(slices), 1});
  host_image<char> rows({4 * most_slices, count});
  int made = 0;
  for (int i = 0; i < total; ++i) {
    const int width = pictures[i].size().width;
    const int height = pictures[i].size().height;
    const auto add_glyph = [&](char32_t code, int left) {
      const int length = min_of(width - left, slice);
      owners(made, 0) = i;
      glyphs(made++, 0) = {code, float(length), {}, {left, 0, length, height}};
    };
    if (i < score_character_count) {
      add_glyph(char32_t(score_characters[i]), 0);
      continue;
    }
    char* next = &rows(0, i - score_character_count);
    std::memset(next, 0, std::size_t(rows.size().width));
    for (int left = 0; left < width; left += slice) {
      const char32_t code = first_code + char32_t(made - score_character_count);
      add_glyph(code, left);
      for (int shift = 18; shift >= 0; shift -= 6) *next++ = char((shift == 18 ? 0xf0 : 0x80) | (code >> shift & 0x3f));
    }
  }
  const auto picture_of = [&](int index) { return pictures[owners(index, 0)].subview(glyphs(index, 0).area); };
  return {font_access::made_of<basic_font<Space>>(glyphs.data(), made, line_height, picture_of),
          kept_in<Space, char>(rows.view())};
}

}  // namespace detail

/// Labels in any script. `draw(text)` is your text engine: it returns a `host_image<std::uint8_t>` with the coverage of
/// one line, whose top is that of the line. It is called for each text, and for each character of a score. For the
/// device it allocates, and waits for the upload. Throws `gpuimg::error` for a null pointer or a line past
/// `max_line_height`.
template <memory_space Space = memory_space::device, class Draw>
laid_out_labels<Space> lay_out_labels(const char* const* texts, int count, Draw draw) {
  detail::require_texts(texts, count);
  const int total = detail::score_character_count + count;
  struct drawn_lines {
    host_image<std::uint8_t>* all;
    ~drawn_lines() { delete[] all; }
  };
  const drawn_lines lines{new host_image<std::uint8_t>[std::size_t(total)]};
  host_image<host_view<const std::uint8_t>> pictures({total, 1});
  for (int i = 0; i < total; ++i) {
    const int label = i - detail::score_character_count;
    const char character[] = {label < 0 ? detail::score_characters[i] : '\0', '\0'};
    lines.all[i] = draw(label < 0 ? character : texts[label]);
    pictures(i, 0) = lines.all[i].view();
  }
  return detail::from_pictures<Space>(pictures.data(), count);
}

}  // namespace gpuimg
