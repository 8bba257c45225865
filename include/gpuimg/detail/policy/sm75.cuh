// The policy for Turing chips. None has been timed.
#pragma once

#include <gpuimg/detail/policy/sm80.cuh>

namespace gpuimg::detail {

inline constexpr policy sm75_policy = [] {
  policy own = sm80_policy;
  own.matrix_taps = unreached;  // The GTX 16 series has no tensor cores, and the rest have only the 8×8×16 product.
  return own;
}();

}  // namespace gpuimg::detail
