// Perspective coordinates: a float division that whole numbers put right, so no `double` for each pixel.
#pragma once

#include <gpuimg/detail/sample/affine_map.cuh>

namespace gpuimg::detail {

/// The image of the places (X/W, Y/W) that a destination's pixels come from.
///
/// Floats give a whole number `q` near X/W. X − q·W is then small, so integers hold it even where X
/// and q·W wrap round, and floats can divide it by W with no loss. Places near the horizon or millions of pixels
/// away are worked out in `double`.
class perspective_map {
 public:
  extent periods;  ///< Of the source's border.

  GPUIMG_HOST_DEVICE perspective_map(extent size, const homography& back, extent repeats)
      : periods(repeats), target_(size) {
    const auto largest = [&](const double(&row)[3]) {
      return weigh(std::abs(row[0]), size.width + 16.0, std::abs(row[1]), double(size.height)) + std::abs(row[2]);
    };
    const double unit = largest(back.rows[2]);
    // Past this the floats' guess could be off by so much that the remainder overflows.
    const bool quick =
        is_within(largest(back.rows[0]) / unit, 0x1p22) && is_within(largest(back.rows[1]) / unit, 0x1p22);
    for (int r = 0; r < 3; ++r) {
      for (int c = 0; c < 3; ++c) {
        exact_[r][c] = back.rows[r][c];
        if (!quick) continue;
        const double scaled = back.rows[r][c] / unit * 0x1p28;
        rough_[r][c] = float(scaled);
        const double wrapped = multiply_add(std::rint(scaled * 0x1p-32), -0x1p32, scaled);
        whole_[r][c] = 2 * std::uint64_t(std::llrint(wrapped * 0x1p31));
      }
    }
  }

  GPUIMG_HOST_DEVICE extent size() const { return target_; }

  GPUIMG_DETAIL_OUTLINE fixed_point operator()(int x, int y) const {
    bool holds = true;
    const fixed_point at = quickly(x, y, 0, holds);
    return holds ? at : slowly(x, y);
  }

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<fixed_point, N> run(int x, int y) const {
    bool holds = true;
    const auto places = make_run<fixed_point, N>([&](int i) { return quickly(x, y, i, holds); });
    return holds ? places : make_run<fixed_point, N>([&](int i) { return (*this)(x + i, y); });
  }

 private:
  /// The place of pixel (x + i, y), unless it clears `holds`.
  GPUIMG_DETAIL_INLINE fixed_point quickly(int x, int y, int i, bool& holds) const {
    const auto whole = [&](int r) {
      return whole_[r][0] * std::uint64_t(x) + whole_[r][1] * std::uint64_t(y) + whole_[r][2] +
             whole_[r][0] * std::uint64_t(i);
    };
    const auto upper_half = [](std::uint64_t value) { return word(value >> 32); };
    const auto w_low = int(word(whole(2)));
    const word w_high = upper_half(whole(2) + 0x80000000);
    const auto divisor = float(int(w_high));
    const float inverse = reciprocal(divisor);
    holds &= fabsf(divisor) >= 0x1p16F;
    const auto coordinate = [&](int r) {
      const float guess = multiply(
          multiply_add(rough_[r][0], float(x + i), multiply_add(rough_[r][1], float(y), rough_[r][2])), inverse);
      holds &= is_within(guess, 0x1p21F);
#ifndef __CUDA_ARCH__
      if (!holds) return fixed{};  // The GPU need not branch: its conversions take any value.
#endif
      const int q = round_to_int(guess);
      const word rest = upper_half(whole(r)) - word(q) * w_high - upper_half(std::int64_t(q) * w_low);
      return fixed{(std::int64_t(q) << 32) + fixed::of(multiply(float(int(rest)), inverse)).bits};
    };
    return {coordinate(0), coordinate(1)};
  }

  GPUIMG_DETAIL_INLINE fixed_point slowly(int x, int y) const {
    const auto row = [&](int r) { return add(weigh(exact_[r][0], double(x), exact_[r][1], double(y)), exact_[r][2]); };
    return far_place(divide(row(0), row(2)), divide(row(1), row(2)), periods);
  }

  extent target_;
  std::uint64_t whole_[3][3] = {};  ///< In 32.32 fixed point, scaled so that W reaches 2^28. All 0 means "slowly".
  float rough_[3][3] = {};
  double exact_[3][3];
};

}  // namespace gpuimg::detail
