// Glyph atlases, and the labels that are written with them.
#pragma once

#include <gpuimg/launch/copy.cuh>

namespace gpuimg {

/// The most bytes that a row of labels may have.
inline constexpr int max_label_bytes = 1024;

/// The tallest line that a font may have, in pixels. A glyph's sides, offsets and advance may be eight times that.
inline constexpr int max_line_height = 1024;

struct alignas(16) glyph {
  char32_t code_point;
  float advance;  ///< How far it moves the pen to the right.
  point offset;   ///< Of its top left, from the pen at the top of the line.
  rect area;      ///< In the atlas.
};

namespace detail {

inline status check_line_height(int height) {
  if (height >= 1 && height <= max_line_height) return {};
  return failure(status_code::bad_value, "font line height is %d; it must be from 1 to %d", height, max_line_height);
}

template <class P, memory_space Space>
using image_of = std::conditional_t<Space == memory_space::device, image<P>, host_image<P>>;

/// A copy in `Space` that any stream may read next.
template <memory_space Space, class P>
image_of<P, Space> kept_in(host_view<const P> given) {
  image_of<P, Space> kept(given.size());
  if constexpr (Space == memory_space::host) {
    for (int y = 0; y < given.size().height && given.size().width > 0; ++y)
      std::memcpy(&kept(0, y), &given(0, y), sizeof(P) * unsigned(given.size().width));
  } else {
    gpuimg::copy(given, kept).check();
    // From pageable memory the copy may return before it lands.
    from_cuda(cudaStreamSynchronize(nullptr), "the upload").check();
  }
  return kept;
}

/// What a kernel holds of a font.
template <memory_space Space>
struct font_view {
  basic_view<const std::uint8_t, Space> atlas;
  const glyph* glyphs = nullptr;
  int count = 0;
  char32_t first_code = 0;
  int dense = 0;  ///< How many of the first glyphs have code points that follow each other.
  int line_height = 0;
  float widest = 0;  ///< Of the advances.
};

struct font_access {
  template <class Font>
  static auto view_of(const Font* font) {
    return font != nullptr && font->glyphs_.data() != nullptr ? font->view_ : decltype(font->view_){};
  }
};

}  // namespace detail

/// Glyphs of one size, as coverage from 0 to 255. It is move-only, may be used from any thread and stream, and must
/// outlive the work that uses it. interop/truetype.cuh makes one from a font file.
template <memory_space Space>
class basic_font {
 public:
  /// Copies the atlas and the glyphs, which are in the order of their code points. For the device it allocates, and
  /// waits for the upload. Throws `gpuimg::error` if they are not sound, or if there is not enough memory.
  basic_font(host_view<const std::uint8_t> atlas, const glyph* glyphs, int count, int line_height) {
    check(atlas, glyphs, count, line_height).check();
    atlas_ = detail::kept_in<Space>(atlas);
    glyphs_ = detail::kept_in<Space>(host_view<const glyph>(glyphs, {count, 1}));
    view_ = {atlas_.view(), glyphs_.data(), count, glyphs[0].code_point, 0, line_height, float(line_height)};
    for (int i = 0; i < count; ++i) {
      view_.dense += int(glyphs[i].code_point == view_.first_code + unsigned(i));
      view_.widest = detail::max_of(view_.widest, glyphs[i].advance);
    }
  }

  int line_height() const { return view_.line_height; }

 private:
  friend struct detail::font_access;

  static status check(host_view<const std::uint8_t> atlas, const glyph* glyphs, int count, int line_height) {
    using detail::failure;
    if (status result = detail::layout_of(atlas).check("font atlas"); !result) return result;
    if (status result = detail::check_line_height(line_height); !result) return result;
    if (count < 1 || count > max_side)
      return failure(status_code::bad_size, "font has %d glyphs; it must have from 1 to %d", count, max_side);
    if (glyphs == nullptr) return failure(status_code::null_pointer, "font glyphs is a null pointer");
    constexpr int most = 8 * max_line_height;
    for (int i = 0; i < count; ++i) {
      const glyph& own = glyphs[i];
      if (i > 0 && own.code_point <= glyphs[i - 1].code_point)
        return failure(status_code::bad_value, "font glyph %d has a code point that is not past the one before", i);
      if (!detail::contains(atlas.size(), own.area))
        return detail::rectangle_outside("font glyph", "area", own.area, atlas.size());
      if (!detail::is_between(own.advance, 0, most) || !detail::is_within(double(own.offset.x), most) ||
          !detail::is_within(double(own.offset.y), most) || detail::max_of(own.area.width, own.area.height) > most)
        return failure(status_code::bad_value, "font glyph %d has a negative advance, or a measure past %d pixels", i,
                       most);
    }
    return {};
  }

  detail::image_of<std::uint8_t, Space> atlas_;
  detail::image_of<glyph, Space> glyphs_;
  detail::font_view<Space> view_;
};

using font = basic_font<memory_space::device>;
using host_font = basic_font<memory_space::host>;

/// Labels as the drawing calls take them: an image with a row of UTF-8 for each, filled up with zeros. For the device
/// it allocates, and waits for the upload. Throws `gpuimg::error` for a null pointer or a text past `max_label_bytes`.
template <memory_space Space = memory_space::device>
detail::image_of<char, Space> make_labels(const char* const* texts, int count) {
  detail::check_count("labels", count).check();
  std::size_t longest = 1;
  for (int i = 0; i < count; ++i) {
    if (texts == nullptr || texts[i] == nullptr)
      throw error(detail::failure(status_code::null_pointer, "label %d is a null pointer", i));
    longest = detail::max_of(longest, std::strlen(texts[i]));
    if (longest > max_label_bytes)
      throw error(detail::failure(status_code::bad_size, "label %d has %zu bytes; the limit is %d", i, longest,
                                  max_label_bytes));
  }
  host_image<char> rows({int(longest), count});
  for (int i = 0; i < count; ++i) std::strncpy(&rows(0, i), texts[i], longest);
  return detail::kept_in<Space, char>(rows.view());
}

template <memory_space Space = memory_space::device>
detail::image_of<char, Space> make_labels(std::initializer_list<const char*> texts) {
  return make_labels<Space>(texts.begin(), int(texts.size()));
}

}  // namespace gpuimg
