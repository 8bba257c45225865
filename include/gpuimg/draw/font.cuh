// Glyph atlases.
#pragma once

#include <gpuimg/ops/copy.cuh>

namespace gpuimg {

/// The most bytes that a row of labels may have.
inline constexpr int max_label_bytes = 1024;

/// The tallest line that a font may have, in pixels. A glyph's sides, offsets and advance may be eight times that.
inline constexpr int max_line_height = 1024;

struct glyph {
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

/// The pen moves in such parts of a pixel.
inline constexpr int pen_steps = 64;

/// A glyph as one load. Its ink is tight rows with a clear pixel all round, so 2×2 pixels need one test of bounds.
struct alignas(16) packed_glyph {
  word first;  ///< In the font's ink.
  int advance;
  std::int16_t left;
  std::int16_t top;
  std::int16_t width;
  std::int16_t height;
};

/// What a kernel holds of a font.
struct font_view {
  const std::uint8_t* ink = nullptr;
  const packed_glyph* glyphs = nullptr;  ///< After the last comes the box for a missing one.
  const char32_t* codes = nullptr;
  int count = 0;
  char32_t first_code = 0;
  int dense = 0;  ///< How many of the first glyphs have code points that follow each other.
  int line_height = 0;
  int widest = 0;    ///< Of the advances.
  int overhang = 0;  ///< How far any ink lies before its pen or past its advance, in pixels.

  GPUIMG_DETAIL_INLINE packed_glyph glyph_for(char32_t code) const {
    word index = code - first_code;
    if (index >= word(dense)) {
      index = 0;
      GPUIMG_DETAIL_NO_UNROLL
      for (int left = count; left > 1; left -= left / 2) index += codes[index + left / 2] <= code ? left / 2 : 0;
      if (codes[index] != code) index = count;
    }
    return load_whole<pixel_run<packed_glyph, 1>>(reinterpret_cast<const unsigned char*>(glyphs + index))[0];
  }
};

struct font_access {
  template <class Font>
  static font_view view_of(const Font* font) {
    return font != nullptr && (font->is_borrowed_ || font->glyphs_.data() != nullptr) ? font->view_ : font_view{};
  }

  /// From glyphs that have been checked, where `picture_of(index)` is the coverage of each.
  template <class Font, class PictureOf>
  static Font made_of(const glyph* glyphs, int count, int line_height, PictureOf picture_of) {
    Font font;
    font.pack(glyphs, count, line_height, picture_of);
    return font;
  }

  /// A font that owns nothing. `place(values, count)` puts each array of `packed` where the work can read it.
  template <class Font, class HostFont, class Place>
  static Font borrowed(const HostFont& packed, Place place) {
    Font font;
    const font_view& own = packed.view_;
    const packed_glyph& last = own.glyphs[own.count];
    font.is_borrowed_ = true;
    font.view_ = own;
    font.view_.ink = place(own.ink, last.first + std::size_t(last.width) * unsigned(last.height));
    font.view_.glyphs = place(own.glyphs, std::size_t(own.count) + 1);
    font.view_.codes = place(own.codes, std::size_t(own.count));
    return font;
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
    pack(glyphs, count, line_height, [&](int index) { return atlas.subview(glyphs[index].area); });
  }

  int line_height() const { return view_.line_height; }

 private:
  friend struct detail::font_access;

  basic_font() = default;

  template <class PictureOf>
  void pack(const glyph* glyphs, int count, int line_height, PictureOf picture_of) {
    // The box for a missing glyph comes last.
    const int advance = line_height / 2 + 1;
    const glyph missing{0,
                        float(advance),
                        {line_height / 16, line_height / 5},
                        {0, 0, line_height / 2 - line_height / 8, line_height * 3 / 5}};
    host_image<detail::packed_glyph> packed({count + 1, 1});
    host_image<char32_t> codes({count, 1});
    // One by one, since nvcc 13.5 drops the designators of a list that is assigned.
    view_.count = count;
    view_.first_code = glyphs[0].code_point;
    view_.line_height = line_height;
    std::size_t bytes = 0;
    for (int i = 0; i <= count; ++i) packed(i, 0) = measure(i < count ? glyphs[i] : missing, bytes);
    if (bytes > max_pitch)
      throw error(
          detail::failure(status_code::bad_size, "font glyphs have %zu pixels; the limit is %zu", bytes, max_pitch));

    // Long rows, which have no padding between them, make one array.
    constexpr int row = 4096;
    host_image<std::uint8_t> ink({row, int(detail::divide_up<std::size_t>(bytes, row))});
    std::memset(ink.data(), 0, detail::round_up<std::size_t>(bytes, row));
    for (int i = 0; i < count; ++i) {
      codes(i, 0) = glyphs[i].code_point;
      view_.dense += int(codes(i, 0) == view_.first_code + unsigned(i));
      fill(packed(i, 0), ink.data(), picture_of(i));
    }
    fill(packed(count, 0), ink.data(), [&, size = detail::size_of(missing.area)](int x, int y) {
      const int from_edge =
          detail::min_of(detail::min_of(x, size.width - 1 - x), detail::min_of(y, size.height - 1 - y));
      return std::uint8_t(from_edge <= line_height / 24 ? 255 : 0);
    });
    view_.ink = (ink_ = detail::kept_in<Space, std::uint8_t>(ink)).data();
    view_.glyphs = (glyphs_ = detail::kept_in<Space, detail::packed_glyph>(packed)).data();
    view_.codes = (codes_ = detail::kept_in<Space, char32_t>(codes)).data();
  }

  /// Gives a glyph room at `bytes`, and moves that past it.
  detail::packed_glyph measure(const glyph& given, std::size_t& bytes) {
    const detail::packed_glyph made{detail::word(bytes),
                                    int(std::lround(given.advance * detail::pen_steps)),
                                    std::int16_t(given.offset.x - 1),
                                    std::int16_t(given.offset.y - 1),
                                    std::int16_t(given.area.width + 2),
                                    std::int16_t(given.area.height + 2)};
    bytes += std::size_t(made.width) * unsigned(made.height);
    view_.widest = detail::max_of(view_.widest, made.advance);
    view_.overhang = detail::max_of(
        view_.overhang,
        detail::max_of(-given.offset.x, given.offset.x + given.area.width - made.advance / detail::pen_steps));
    return made;
  }

  template <class Coverage>
  static void fill(const detail::packed_glyph& own, std::uint8_t* ink, Coverage coverage) {
    for (int y = 1; y + 1 < own.height; ++y) {
      for (int x = 1; x + 1 < own.width; ++x) ink[own.first + y * own.width + x] = coverage(x - 1, y - 1);
    }
  }

  static status check(host_view<const std::uint8_t> atlas, const glyph* glyphs, int count, int line_height) {
    using detail::failure;
    if (status result = detail::layout_of(atlas).check("font atlas"); !result) return result;
    if (status result = detail::check_line_height(line_height); !result) return result;
    if (count < 1 || count >= max_side)
      return failure(status_code::bad_size, "font has %d glyphs; it must have from 1 to %d", count, max_side - 1);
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

  detail::image_of<std::uint8_t, Space> ink_;
  detail::image_of<detail::packed_glyph, Space> glyphs_;
  detail::image_of<char32_t, Space> codes_;
  detail::font_view view_;
  bool is_borrowed_ = false;
};

using font = basic_font<memory_space::device>;
using host_font = basic_font<memory_space::host>;

}  // namespace gpuimg
