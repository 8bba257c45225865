// Pixels that carry a flag for whether a measure counts them.
#pragma once

#include <gpuimg/core/readable_image.cuh>

namespace gpuimg::detail {

template <class P>
struct masked_pixel {
  using value_type = P;

  P value;
  bool counts;
};

template <class P>
GPUIMG_DETAIL_INLINE masked_pixel<P> with_flag(const P& value) {
  return {value, true};
}

template <class P>
GPUIMG_DETAIL_INLINE masked_pixel<P> with_flag(const masked_pixel<P>& value) {
  return value;
}

/// The type of the pixels that a measure of `Image` sees. `decltype(f(declval<T>()).value)` would be shorter, but
/// inside nested generic lambdas g++ 12 silently gives that the type of an earlier `T`.
template <class Image>
using measured_t = typename decltype(with_flag(std::declval<pixel_t<Image>>()))::value_type;

}  // namespace gpuimg::detail
