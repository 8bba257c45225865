// The colours of one pixel of a Bayer mosaic, from the samples round it.
#pragma once

#include <gpuimg/core/pixel_run.cuh>

namespace gpuimg {

enum class demosaic {
  bilinear,  ///< The mean of the nearest samples of each colour, as in OpenCV.
  malvar,    ///< Malvar, He and Cutler's 5×5 filter, which is sharper and has fewer false colours.
};

namespace detail {

template <demosaic Method>
inline constexpr int demosaic_radius = Method == demosaic::bilinear ? 1 : 2;

/// Where the nearest samples of a missing colour lie.
enum class found_at { sides, row, column, corners };

/// In sixteenths. The tables hold the lower right quarter of each filter.
template <demosaic Method, found_at Where>
GPUIMG_DETAIL_INLINE int demosaic_weight(int dx, int dy) {
  constexpr int bilinear[3][9] = {{0, 4, 0, 4}, {0, 8}, {0, 0, 0, 0, 4}};
  constexpr int malvar[3][9] = {{8, 4, -2, 4, 0, 0, -2}, {10, 8, -2, 0, -2, 0, 1}, {12, 0, -3, 0, 4, 0, -3}};
  constexpr int table = Where == found_at::sides ? 0 : Where == found_at::corners ? 2 : 1;
  dx = max_of(dx, -dx);
  dy = max_of(dy, -dy);
  if (dx > 2) return 0;
  const int place = Where == found_at::column ? 3 * dx + dy : 3 * dy + dx;
  return Method == demosaic::bilinear ? bilinear[table][place] : malvar[table][place];
}

/// The rows round a run, which start the filter's radius to its left.
template <demosaic Method, class Sample, int N>
struct mosaic_window {
  static constexpr int radius = demosaic_radius<Method>;

  pixel_run<Sample, N + 2 * radius> rows[2 * radius + 1];

  /// A row of the mosaic holds green and one of red and blue. This gives that colour, green, and the third one of pixel
  /// `i`, not yet clamped.
  GPUIMG_DETAIL_INLINE channels<int, 3> colours(int i, bool is_green) const {
    const int own = rows[radius][radius + i];
    if (is_green) return {filtered<found_at::row>(i), own, filtered<found_at::column>(i)};
    return {own, filtered<found_at::sides>(i), filtered<found_at::corners>(i)};
  }

 private:
  template <found_at Where>
  GPUIMG_DETAIL_INLINE int filtered(int i) const {
    // Bytes are weighed four at a time, from an even place, so that two pixels share their words.
    constexpr int at_once = sizeof(Sample) == 1 && packs_bytes ? 4 : 1;
    int sum = 8;
    GPUIMG_DETAIL_UNROLL
    for (int j = 0; j <= 2 * radius; ++j) {
      const auto weight = [&](int at) { return demosaic_weight<Method, Where>(at - i - radius, j - radius); };
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k <= 2 * radius; k += at_once) {
        if constexpr (at_once == 1) {
          sum += weight(i + k) * rows[j][i + k];
        } else {
          const int at = (i & ~1) + k;
          const auto byte = [&](int n) { return word(weight(at + n) & 0xff) << 8 * n; };
          if (const word four = byte(0) | byte(1) | byte(2) | byte(3); four != 0)
            sum = int(dot_four<true>(four, rows[j].word_at_byte(at), word(sum)));
        }
      }
    }
    return sum >> 4;
  }
};

}  // namespace detail
}  // namespace gpuimg
