// The policy for Hopper and later chips, measured on an H100.
#pragma once

#include <gpuimg/detail/policy/policy.cuh>

namespace gpuimg::detail {

inline constexpr policy sm90_policy{
    .tall_thread_waves = 3,
    .reusing_step = 1.2,
    .reusing_byte_step = 1.35,
    .direct_step = 4,
    .wide_resample_waves = 0.243,
    .byte_resample_waves = 2.841,
    .paired_byte_resample_waves = 0.474,
    .tabled_weight_waves = unreached,
    .tile_waves = 0.4,
    .streaming_stencil_waves = 14.8,
    .direct_shape_side = 13,
    .direct_extreme_side = 11,
    .matrix_taps = 26,
    .matrix_waves = 3,
    .wide_image = 128,
    .tiny_image = 2000,
    .axis_by_axis_taps = 90,
    .fused_stencil_waves = 14.8,
    .fused_measure_waves = 0.242,
    // Fitted to 36 resizes at about a hundred tile sizes each.
    .wide = {.per_tile = 28, .per_band = 6, .per_row_round = 12, .throughput = 4, .latency = 15},
    // Fitted to 25 chains at up to two hundred tile sizes each.
    .fused = {.per_tile = 50000, .per_weights = 40000, .latency = 2, .drain = 3},
};

}  // namespace gpuimg::detail
