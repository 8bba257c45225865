// What a JPEG file's header says. nvJPEG has a parser too, but it does not tell RGB from YCbCr, and it passes files
// that its hardware decoder then gets wrong.
#pragma once

#include <gpuimg/ops/orient.cuh>
#include <span>
#include <string_view>

namespace gpuimg::detail {

using file_bytes = std::span<const unsigned char>;

/// The number in `count` bytes from `at` on. Past the end, bytes count as 0.
inline word number_at(file_bytes bytes, std::size_t at, int count, bool is_big_endian = true) {
  word number = 0;
  for (int i = 0; i < count; ++i) {
    const std::size_t place = at + unsigned(is_big_endian ? i : count - 1 - i);
    number = number << 8 | (place < bytes.size() ? bytes[place] : 0);
  }
  return number;
}

inline std::string_view as_text(file_bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The orientation in the first directory of a TIFF structure, or 0.
inline int exif_orientation(file_bytes tiff) {
  const auto read = [&](std::size_t at, int count) {
    return number_at(tiff, at, count, as_text(tiff).starts_with("MM"));
  };
  const std::size_t directory = read(4, 4);
  for (word entry = 0; entry < read(directory, 2); ++entry) {
    const std::size_t at = directory + 2 + std::size_t{12} * entry;
    constexpr word long_type = 4;
    if (read(at, 2) == 0x112) return int(min_of(read(at + 8, read(at + 2, 2) == long_type ? 4 : 2), 9U));
  }
  return 0;
}

/// The same in XMP, where Pillow looks next.
inline int xmp_orientation(std::string_view text) {
  for (const std::string_view key : {"tiff:Orientation=\"", "tiff:Orientation>"}) {
    const std::size_t at = text.find(key);
    if (at != std::string_view::npos && at + key.size() < text.size()) return text[at + key.size()] - '0';
  }
  return 0;
}

struct jpeg_header {
  extent size{};
  int components = 0;
  extent cell{1, 1};  ///< The pixels that share a chroma sample.
  bool holds_rgb = false;
  bool is_progressive = false;
  /// The hardware decoder takes one scan of 8-bit tables, with the usual sampling factors.
  bool suits_hardware = true;
  orientation turn = orientation::identity;

  /// Refuses a file that is damaged, that nvJPEG cannot decode to RGB, or that has more than `most_pixels`.
  status read(file_bytes file, std::int64_t most_pixels) {
    if (number_at(file, 0, 3) != 0xffd8ff) return failure(status_code::bad_format, "it is no JPEG file");
    notes found;
    std::size_t at = 2;
    for (int marker = 0; marker != start_of_scan;) {
      // As libjpeg does, pass over stray bytes, padding and markers that have no segment.
      while (at + 1 < file.size() && (file[at] != 0xff || file[at + 1] < 0xc0 || file[at + 1] == 0xff ||
                                      (file[at + 1] >= 0xd0 && file[at + 1] <= 0xd8)))
        ++at;
      marker = int(number_at(file, at + 1, 1));
      const std::size_t length = number_at(file, at + 2, 2);
      if (length < 2 || at + 2 + length > file.size())
        return failure(status_code::bad_value, "its header is cut short");
      if (status result = take(marker, file.subspan(at + 4, length - 2), found); !result) return result;
      at += 2 + length;
    }
    holds_rgb =
        components == 3 && !found.is_jfif && (found.adobe_transform < 0 ? found.names_rgb : found.adobe_transform == 0);
    if (const auto tag = orientation(found.exif != 0 ? found.exif : found.xmp); is_orientation(tag)) turn = tag;
    return check_against(file.subspan(at), most_pixels);
  }

 private:
  static constexpr int start_of_scan = 0xda;

  struct notes {
    bool is_jfif = false;
    bool names_rgb = false;
    int adobe_transform = -1;
    int exif = 0;
    int xmp = 0;
  };

  status take(int marker, file_bytes segment, notes& found) {
    const std::string_view text = as_text(segment);
    if (marker == 0xe0 && text.starts_with("JFIF")) found.is_jfif = true;
    if (marker == 0xee && text.starts_with("Adobe")) found.adobe_transform = int(number_at(segment, 11, 1));
    if (marker == 0xe1 && text.starts_with("Exif") && text.size() > 6 && found.exif == 0)
      found.exif = exif_orientation(segment.subspan(6));
    if (marker == 0xe1 && text.starts_with("http://ns.adobe.com/xap/1.0/")) found.xmp = xmp_orientation(text);
    for (std::size_t table = 0; marker == 0xdb && table < segment.size(); table += 65)
      suits_hardware &= segment[table] < 16;
    if (marker == start_of_scan) suits_hardware &= int(number_at(segment, 0, 1)) == components;
    const bool starts_frame = marker >> 4 == 0xc && marker != 0xc4 && marker != 0xc8 && marker != 0xcc;
    return starts_frame ? take_frame(marker, segment, found) : status();
  }

  status take_frame(int marker, file_bytes segment, notes& found) {
    if (components != 0) return failure(status_code::bad_value, "its header has two frames");
    if (marker > 0xc2 || number_at(segment, 0, 1) != 8)
      return failure(status_code::bad_format, "it is lossless, arithmetic-coded or deeper than 8 bits");
    size = {int(number_at(segment, 3, 2)), int(number_at(segment, 1, 2))};
    components = int(number_at(segment, 5, 1));
    if (components != 1 && components != 3)
      return failure(status_code::bad_format, "it has %d components; CMYK is not supported", components);
    const auto factors = [&](int c) {
      const word both = number_at(segment, 7 + 3 * unsigned(c), 1);
      return extent{int(both >> 4), int(both & 15)};
    };
    const extent luma = factors(0);
    const extent chroma = components == 3 ? factors(1) : luma;
    if (is_empty(luma) || is_empty(chroma)) return failure(status_code::bad_value, "a sampling factor is 0");
    cell = {luma.width / chroma.width, luma.height / chroma.height};
    if (extent{cell.width * chroma.width, cell.height * chroma.height} != luma || cell.width == 3 || cell.width > 4 ||
        cell.height > 2 || (components == 3 && factors(2) != chroma))
      return failure(status_code::bad_format, "its chroma subsampling is not supported");
    found.names_rgb =
        number_at(segment, 6, 1) == 'R' && number_at(segment, 9, 1) == 'G' && number_at(segment, 12, 1) == 'B';
    is_progressive = marker == 0xc2;
    suits_hardware &=
        marker == 0xc0 && chroma == extent{1, 1} && cell.width <= 2 && max_of(size.width, size.height) <= 16384;
    return {};
  }

  /// Refuses a file that has too many pixels or is cut short. nvJPEG would invent the missing part.
  status check_against(file_bytes scans, std::int64_t most_pixels) const {
    const std::int64_t pixels = std::int64_t{size.width} * size.height;
    if (pixels == 0) return failure(status_code::bad_value, "its header gives no size");
    if (pixels > most_pixels) {
      return failure(status_code::bad_size, "it has %dx%d pixels, but the limit is %lld", size.width, size.height,
                     static_cast<long long>(most_pixels));
    }
    // Each block of 8×8 takes at least one bit.
    if (as_text(scans).rfind("\xff\xd9") == std::string_view::npos || std::size_t(pixels / 512) > scans.size())
      return failure(status_code::bad_value, "it is cut short");
    return {};
  }
};

}  // namespace gpuimg::detail
