// Whose rounding the adjustments have.
#pragma once

#include <gpuimg/core/config.cuh>

namespace gpuimg {

/// Pillow 13.1 rounds an adjusted byte to the nearest level, and works `autocontrast` out in integers. The releases up
/// to 13.0 cut the fraction off, and work in `double`, so some of their values are one lower.
enum class rounding : std::uint8_t { pillow_13_1, pillow_13_0 };

}  // namespace gpuimg
