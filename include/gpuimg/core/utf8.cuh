// Reading UTF-8.
#pragma once

#include <gpuimg/core/geometry.cuh>

namespace gpuimg::detail {

inline constexpr char32_t replacement_character = 0xfffd;

/// The code point that starts at `text[at]`, and moves `at` past it. A sequence that is broken, or that `end` cuts
/// short, gives the replacement character.
GPUIMG_DETAIL_INLINE char32_t next_code_point(const char* text, int& at, int end) {
  const auto byte = [&] { return char32_t(static_cast<unsigned char>(text[at])); };
  char32_t code = byte();
  ++at;
  if (code < 0x80) return code;
  if (code < 0xc2 || code > 0xf4) return replacement_character;
  const int following = code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
  code &= 0x3f >> following;
  GPUIMG_DETAIL_NO_UNROLL
  for (int left = following; left > 0; --left, ++at) {
    if (at >= end || byte() >> 6 != 2) return replacement_character;
    code = code << 6 | (byte() & 0x3f);
  }
  const bool is_shortest = following == 1 || code >= (following == 2 ? 0x800 : 0x10000);
  return is_shortest && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? code : replacement_character;
}

}  // namespace gpuimg::detail
