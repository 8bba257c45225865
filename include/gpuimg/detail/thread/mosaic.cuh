// The colours of one pixel of a Bayer mosaic, from the samples round it.
#pragma once

#include <gpuimg/core/demosaic.cuh>
#include <gpuimg/detail/thread/pixel_run.cuh>

namespace gpuimg::detail {

template <demosaic Method>
inline constexpr int demosaic_radius = Method == demosaic::bilinear ? 1 : 2;

/// Where the nearest samples of a missing colour lie.
enum class found_at { sides, row, column, corners };

/// In sixteenths. The tables hold the lower right quarter of each filter.
GPUIMG_HOST_DEVICE constexpr int demosaic_weight(demosaic method, found_at where, int dx, int dy) {
  constexpr int bilinear[3][9] = {{0, 4, 0, 4}, {0, 8}, {0, 0, 0, 0, 4}};
  constexpr int malvar[3][9] = {{8, 4, -2, 4, 0, 0, -2}, {10, 8, -2, 0, -2, 0, 1}, {12, 0, -3, 0, 4, 0, -3}};
  const int table = where == found_at::sides ? 0 : where == found_at::corners ? 2 : 1;
  dx = max_of(dx, -dx);
  dy = max_of(dy, -dy);
  if (dx > 2) return 0;
  const int place = where == found_at::column ? 3 * dx + dy : 3 * dy + dx;
  return method == demosaic::bilinear ? bilinear[table][place] : malvar[table][place];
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
  /// Bytes are weighed four at a time, from an even place, so that two pixels share their words.
  static constexpr int at_once = sizeof(Sample) == 1 && packs_bytes ? 4 : 1;
  static constexpr int terms_a_row = divide_up(2 * radius + 1, at_once);

  template <found_at Where>
  GPUIMG_DETAIL_INLINE int filtered(int i) const {
    constexpr auto terms = std::make_integer_sequence<int, (2 * radius + 1) * terms_a_row>{};
    if (at_once > 1 && i % 2 == 1) return sum_of<Where, int(at_once > 1)>(i - 1, terms) >> 4;
    return sum_of<Where, 0>(i, terms) >> 4;
  }

  /// For the pixel that lies `Past` after pixel `first`.
  template <found_at Where, int Past, int... Term>
  GPUIMG_DETAIL_INLINE int sum_of(int first, std::integer_sequence<int, Term...>) const {
    int sum = 8;
    ((sum = with_term<Where, Term % terms_a_row * at_once - Past - radius, Term / terms_a_row - radius>(sum,
                                                                                                        first + Past)),
     ...);
    return sum;
  }

  /// Adds the samples from (`Dx`, `Dy`) of pixel `i` on.
  template <found_at Where, int Dx, int Dy>
  GPUIMG_DETAIL_INLINE int with_term(int sum, int i) const {
    constexpr int weights[] = {demosaic_weight(Method, Where, Dx, Dy), demosaic_weight(Method, Where, Dx + 1, Dy),
                               demosaic_weight(Method, Where, Dx + 2, Dy), demosaic_weight(Method, Where, Dx + 3, Dy)};
    constexpr word four =
        word(weights[0] & 0xff) | word(weights[1] & 0xff) << 8 | word(weights[2] & 0xff) << 16 | word(weights[3]) << 24;
    if constexpr (at_once == 1) {
      return sum + weights[0] * rows[radius + Dy][radius + i + Dx];
    } else {
      return four == 0 ? sum : int(dot_four<true>(four, rows[radius + Dy].word_at_byte(radius + i + Dx), word(sum)));
    }
  }
};

}  // namespace gpuimg::detail
