// Fonts from TrueType and OpenType files, through stb_truetype. One file of the program must define
// STB_TRUETYPE_IMPLEMENTATION before it includes this header, or stb's.
#pragma once

#include <gpuimg/draw/labels.cuh>

// clang-format off
#include <gpuimg/core/hide_macros.inc>
#include <stb_truetype.h>
#include <algorithm>
#include <string_view>
#include <vector>
#include <gpuimg/core/restore_macros.inc>
// clang-format on

namespace gpuimg {
namespace detail {

/// stb_truetype trusts its input. This refuses a file of another kind, and one that is cut short.
inline stbtt_fontinfo opened_font(const unsigned char* file, std::size_t bytes) {
  if (file == nullptr) throw error(failure(status_code::null_pointer, "font file is a null pointer"));
  const auto number_at = [&](std::size_t at) {
    return std::size_t{file[at]} << 24 | std::size_t{file[at + 1]} << 16 | std::size_t{file[at + 2]} << 8 |
           file[at + 3];
  };
  const int start = bytes < 16 ? -1 : stbtt_GetFontOffsetForIndex(file, 0);
  if (start < 0) throw error(failure(status_code::bad_format, "font file is neither TrueType nor OpenType"));
  // A header of 12 bytes has the count of tables. An entry of 16 for each ends with its offset and its length.
  const std::size_t entries = std::size_t(start) + 12;
  const std::size_t end = entries > bytes ? entries : entries + 16 * (number_at(entries - 8) >> 16);
  std::size_t needed = end;
  for (std::size_t at = entries; at < end && end <= bytes; at += 16)
    needed = max_of(needed, number_at(at + 8) + number_at(at + 12));
  if (needed > bytes)
    throw error(failure(status_code::bad_format, "font file has %zu bytes, but its tables need %zu", bytes, needed));
  stbtt_fontinfo face;
  if (stbtt_InitFont(&face, file, start) == 0)
    throw error(failure(status_code::bad_format, "font file has no outlines, or no Unicode table"));
  return face;
}

/// In order. With no `characters`, all that there are.
inline std::vector<char32_t> code_points_for(std::string_view characters) {
  std::vector<char32_t> codes{0xa0};  // A no-break space looks like a plain one, and is easily forgotten.
  for (char32_t code = ' '; code < (characters.empty() ? 0x110000 : 0x7f); ++code) codes.push_back(code);
  const int end = int(min_of<std::size_t>(characters.size(), largest<int>));
  for (int at = 0; at < end;) {
    if (const char32_t code = next_code_point(characters.data(), at, end); code > 0x7f) codes.push_back(code);
  }
  std::ranges::sort(codes);
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
  return codes;
}

}  // namespace detail

/// The first font of a file's bytes, with lines of `line_height` pixels. It has every glyph of the file or, if
/// `characters` are given in UTF-8, those and ASCII. Throws `gpuimg::error` for a bad height, and for a file that is no
/// font or is cut short. Use only files that you trust: stb_truetype does not check the rest.
template <memory_space Space = memory_space::device>
basic_font<Space> font_from_truetype(const void* file, std::size_t bytes, int line_height,
                                     std::string_view characters = {}) {
  detail::check_line_height(line_height).check();
  const stbtt_fontinfo face = detail::opened_font(static_cast<const unsigned char*>(file), bytes);
  const float scale = stbtt_ScaleForPixelHeight(&face, float(line_height));
  int ascent = 0;
  stbtt_GetFontVMetrics(&face, &ascent, nullptr, nullptr);

  // The glyphs stand side by side.
  std::vector<glyph> glyphs;
  extent size{};
  for (const char32_t code : detail::code_points_for(characters)) {
    const int index = stbtt_FindGlyphIndex(&face, int(code));
    if (index == 0) continue;
    int advance = 0;
    point first{};
    point end{};
    stbtt_GetGlyphHMetrics(&face, index, &advance, nullptr);
    stbtt_GetGlyphBitmapBox(&face, index, scale, scale, &first.x, &first.y, &end.x, &end.y);
    const rect area{size.width, 0, end.x - first.x, end.y - first.y};
    glyphs.push_back(
        {code, float(advance) * scale, {first.x, first.y + int(std::lround(float(ascent) * scale))}, area});
    size = {area.x + area.width, detail::max_of(size.height, area.height)};
    if (size.width > max_side)
      throw error(
          detail::failure(status_code::bad_size, "font's glyphs are too many at this height; name the characters"));
  }
  host_image<std::uint8_t> atlas(size);
  if (!detail::is_empty(size)) std::memset(atlas.data(), 0, atlas.pitch() * unsigned(size.height));
  for (const glyph& own : glyphs) {
    if (detail::is_empty(detail::size_of(own.area))) continue;
    stbtt_MakeCodepointBitmap(&face, &atlas(own.area.x, 0), own.area.width, own.area.height, int(atlas.pitch()), scale,
                              scale, int(own.code_point));
  }
  return {atlas.view(), glyphs.data(), int(glyphs.size()), line_height};
}

}  // namespace gpuimg
