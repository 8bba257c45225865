// Whose rounding the adjustments have.
#pragma once

#include <gpuimg/core/config.cuh>

namespace gpuimg {

/// Pillow 13.1 rounds an adjusted byte to the nearest level, where Pillow 13.0 and earlier cut the fraction off. It
/// also computes `autocontrast` in integers and not in `double`. So many of the older values are one lower.
enum class rounding : std::uint8_t { pillow_13_1, pillow_13_0 };

}  // namespace gpuimg
