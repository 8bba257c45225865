// The policy of gpuimg_tune, which changes while it runs.
#pragma once

#include <gpuimg/detail/policy/policy.cuh>

namespace gpuimg::detail {

inline policy trial_policy{};

inline chip with_own_policy(chip found) {
  found.tuned = trial_policy;
  return found;
}

}  // namespace gpuimg::detail
