// The value that marks a gap in an image.
#pragma once

#include <gpuimg/core/arithmetic.cuh>
#include <gpuimg/core/status.cuh>

namespace gpuimg {

/// The value that stands for a missing one, as 0 does in many depth maps.
struct no_data {
  double value;
};

namespace detail {

template <class Channel>
status check_gap(const char* name, double gap) {
  if (!std::is_integral_v<Channel> || to_real<double>(saturate<Channel>(gap)) == gap) return {};
  return failure(status_code::bad_value, "%s no_data is %g, which these pixels cannot hold", name, gap);
}

}  // namespace detail
}  // namespace gpuimg
