// Between RGB and the Y, U and V of video.
#pragma once

#include <gpuimg/core/pixel.cuh>
#include <gpuimg/core/status.cuh>

namespace gpuimg {

/// A standard's matrix, and whether black and white are 16 and 235 (at 8 bits) or the ends of the range.
enum class yuv_space { bt601_limited, bt601_full, bt709_limited, bt709_full, bt2020_limited, bt2020_full };

/// Where a chroma sample lies among the pixels that share it.
enum class chroma_siting {
  jpeg,      ///< Midway both ways, as in JPEG, WebP and MPEG-1. FFmpeg calls it "center".
  mpeg,      ///< On the left column and midway down, as in MPEG-2, H.264 and H.265. FFmpeg calls it "left".
  top_left,  ///< On the top left pixel, as in BT.2020 and BT.2100. FFmpeg calls it "topleft".
};

namespace detail {

inline status check_siting(const char* name, chroma_siting siting) {
  if (siting >= chroma_siting::jpeg && siting <= chroma_siting::top_left) return {};
  return failure(status_code::bad_value, "%s chroma siting is %d; it must be jpeg, mpeg or top_left", name,
                 int(siting));
}

/// What a standard's red and blue add to luma, and how many steps of `bits` its luma and chroma take.
struct yuv_standard {
  double red;
  double blue;
  double green;
  int black;
  double luma_steps;
  double chroma_steps;

  GPUIMG_HOST_DEVICE constexpr yuv_standard(yuv_space space, int bits)
      : red(int(space) < 2   ? 0.299
            : int(space) < 4 ? 0.2126
                             : 0.2627),
        blue(int(space) < 2   ? 0.114
             : int(space) < 4 ? 0.0722
                              : 0.0593),
        green(1 - red - blue),
        black(int(space) % 2 == 0 ? 16 << (bits - 8) : 0),
        luma_steps(black > 0 ? 219 << (bits - 8) : (1 << bits) - 1),
        chroma_steps(black > 0 ? 224 << (bits - 8) : (1 << bits) - 1) {}
};

GPUIMG_HOST_DEVICE inline int scaled_to_int(double value, double scale) { return int(std::rint(value * scale)); }

/// Decodes 8 bits to 8, or 10 bits to 16, in fixed point.
template <int Bits>
struct yuv_decoder {
  static constexpr int point = Bits == 8 ? 20 : 13;  ///< The most that leaves a sum in 32 bits.

  int black = 0;
  int luma = 0;
  int red_by_v = 0;
  int green_by_u = 0;
  int green_by_v = 0;
  int blue_by_u = 0;
  int offsets[3] = {};

  yuv_decoder() = default;

  GPUIMG_HOST_DEVICE explicit yuv_decoder(yuv_space space) {
    const yuv_standard of(space, Bits);
    const double white = (Bits == 8 ? 255.0 : 65535.0) * (1 << point);
    const double chroma = 2 * white / of.chroma_steps;
    black = of.black;
    // OpenCV has this one's factors to three decimals.
    const bool opencv = Bits == 8 && space == yuv_space::bt601_limited;
    luma = opencv ? 1220542 : scaled_to_int(1 / of.luma_steps, white);
    red_by_v = opencv ? 1673527 : scaled_to_int(1 - of.red, chroma);
    green_by_u = opencv ? -409993 : scaled_to_int((of.blue - 1) * of.blue / of.green, chroma);
    green_by_v = opencv ? -852492 : scaled_to_int((of.red - 1) * of.red / of.green, chroma);
    blue_by_u = opencv ? 2116026 : scaled_to_int(1 - of.blue, chroma);

    constexpr int middle = 1 << (Bits - 1);
    const int half = (1 << (point - 1)) - black * luma;
    offsets[0] = half - red_by_v * middle;
    offsets[1] = half - (green_by_u + green_by_v) * middle;
    offsets[2] = half - blue_by_u * middle;
  }

  /// The part of red, green and blue that neighbouring pixels share.
  GPUIMG_DETAIL_INLINE channels<int, 3> tint(int u, int v) const {
    return {red_by_v * v + offsets[0], green_by_u * u + (green_by_v * v + offsets[1]), blue_by_u * u + offsets[2]};
  }

  /// One colour, not yet clamped.
  GPUIMG_DETAIL_INLINE int colour(int y, int tint) const { return (max_of(y, black) * luma + tint) >> point; }
};

/// Encodes 8 bits to 8, or 16 bits to 10, in fixed point.
template <int Bits>
struct yuv_encoder {
  using sum = std::conditional_t<Bits == 8, int, std::int64_t>;
  static constexpr int point = Bits == 8 ? 20 : 28;
  static constexpr int white = Bits == 8 ? 255 : 65535;
  static constexpr int middle = 1 << (Bits - 1);

  int rows[3][3] = {};
  int black = 0;

  yuv_encoder() = default;

  GPUIMG_HOST_DEVICE explicit yuv_encoder(yuv_space space) {
    const yuv_standard of(space, Bits);
    const double share[] = {of.red, of.green, of.blue};
    const double chroma = (1 << (point - 1)) * of.chroma_steps / white;
    const int opencv[3][3] = {{269484, 528482, 102760}, {-155188, -305135, 460324}, {460324, -385875, -74448}};
    black = of.black;
    for (int c = 0; c < 3; ++c) {
      rows[0][c] = scaled_to_int(share[c], (1 << point) * of.luma_steps / white);
      rows[1][c] = scaled_to_int((int(c == 2) - share[c]) / (1 - of.blue), chroma);
      rows[2][c] = scaled_to_int((int(c == 0) - share[c]) / (1 - of.red), chroma);
      for (int r = 0; r < 3 && Bits == 8 && space == yuv_space::bt601_limited; ++r) rows[r][c] = opencv[r][c];
    }
  }

  GPUIMG_DETAIL_INLINE int luma(const channels<int, 3>& rgb) const {
    return int(weigh(0, rgb, sum(2 * black + 1) << (point - 1)) >> point);
  }

  /// U (0) or V (1) of four pixels, not yet clamped. `rgb` is the sum of their colours, but for `kept` of them, whose
  /// chroma is known and adds up to `known`.
  GPUIMG_DETAIL_INLINE int chroma(int which, const channels<int, 3>& rgb, int kept = 0, int known = 0) const {
    return int(weigh(1 + which, rgb, sum((4 - kept) * middle + 2 + known) << point) >> (point + 2));
  }

  /// Y (0), U (1) or V (2), not rounded, after a colour has been laid over `old`. The colour runs from 0 to 1, and is
  /// multiplied by its alpha.
  GPUIMG_DETAIL_INLINE float laid_over(int row, int old, const channels<float, 4>& colour) const {
    float weighed = multiply(float(rows[row][0]), colour[0]);
    weighed = multiply_add(float(rows[row][1]), colour[1], weighed);
    weighed = multiply_add(float(rows[row][2]), colour[2], weighed);
    const float faded = multiply_add(float((row == 0 ? black : middle) - old), colour[3], float(old));
    return multiply_add(weighed, float(white) / (1 << point), faded);
  }

 private:
  GPUIMG_DETAIL_INLINE sum weigh(int row, const channels<int, 3>& rgb, sum offset) const {
    return sum(rows[row][0]) * rgb[0] + sum(rows[row][1]) * rgb[1] + sum(rows[row][2]) * rgb[2] + offset;
  }
};

}  // namespace detail
}  // namespace gpuimg
