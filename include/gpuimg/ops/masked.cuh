// Measuring only part of an image.
#pragma once

#include <gpuimg/detail/step/mask_bits.cuh>
#include <gpuimg/detail/step/masked.cuh>
#include <gpuimg/detail/step/per_pixel.cuh>

namespace gpuimg {
namespace detail {

struct apply_mask : no_parameters {
  static constexpr const char* source_name = "source";
  static constexpr const char* second_name = "mask";

  template <class P, class Mask>
  GPUIMG_DETAIL_INLINE auto operator()(const P& value, const Mask& mask) const {
    auto flagged = with_flag(value);
    flagged.counts = flagged.counts && is_set(mask);
    return flagged;
  }
};

}  // namespace detail

namespace views {

/// As the last step before a measure: only the pixels where `mask` is not zero count. The mask is any image or chain
/// of one channel. Refuses one of another size.
template <class Mask>
auto masked(Mask&& mask) {
  return detail::combined_with(std::forward<Mask>(mask), detail::apply_mask{});
}

}  // namespace views
}  // namespace gpuimg
