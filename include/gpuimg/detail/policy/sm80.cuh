// The policy for Ampere and Ada chips. None has been timed, so it overrides nothing.
#pragma once

#include <gpuimg/detail/policy/sm90.cuh>

namespace gpuimg::detail {

inline constexpr policy sm80_policy = sm90_policy;

}  // namespace gpuimg::detail
