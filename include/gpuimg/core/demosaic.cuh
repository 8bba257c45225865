// The colours of one pixel of a Bayer mosaic, from the samples round it.
#pragma once

#include <gpuimg/core/pixel.cuh>

namespace gpuimg {

enum class demosaic {
  bilinear,  ///< The mean of the nearest samples of each colour, as in OpenCV.
  malvar,    ///< Malvar, He and Cutler's 5×5 filter, which is sharper and has fewer false colours.
};

namespace detail {

template <demosaic Method>
inline constexpr int demosaic_radius = Method == demosaic::bilinear ? 1 : 2;

/// A row of the mosaic holds green and one of red and blue. This gives that colour, green, and the third one, not yet
/// clamped. `at(dx, dy)` is a sample.
template <demosaic Method, class At>
GPUIMG_DETAIL_INLINE channels<int, 3> demosaic_pixel(At at, bool is_green) {
  const auto column = [&](int dx) { return at(dx, -1) + at(dx, 1); };
  const int centre = at(0, 0);
  const int beside = at(-1, 0) + at(1, 0);
  const int corners = column(-1) + column(1);
  if constexpr (Method == demosaic::bilinear) {
    if (is_green) return {(beside + 1) >> 1, centre, (column(0) + 1) >> 1};
    return {centre, (beside + column(0) + 2) >> 2, (corners + 2) >> 2};
  } else {
    // The paper's weights, in sixteenths.
    const int far_beside = at(-2, 0) + at(2, 0);
    const int far_column = at(0, -2) + at(0, 2);
    if (is_green) {
      const int shared = 10 * centre - 2 * corners + 8;
      return {(shared + 8 * beside - 2 * far_beside + far_column) >> 4, centre,
              (shared + 8 * column(0) - 2 * far_column + far_beside) >> 4};
    }
    return {centre, (8 * centre + 4 * (beside + column(0)) - 2 * (far_beside + far_column) + 8) >> 4,
            (12 * centre + 4 * corners - 3 * (far_beside + far_column) + 8) >> 4};
  }
}

}  // namespace detail
}  // namespace gpuimg
