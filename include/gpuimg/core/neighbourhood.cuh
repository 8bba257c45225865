// The pixels round a pixel: their shapes and limits, and what the function of a `views::window` sees.
#pragma once

#include <gpuimg/core/geometry.cuh>
#include <gpuimg/core/readable_image.cuh>

namespace gpuimg {

/// The most taps that a filter of your own has on an axis: a radius of 31.
inline constexpr int max_taps = 63;

/// The longest side of a blur, an erosion or a dilation, in pixels.
inline constexpr int max_neighbourhood = 4095;

/// Which pixels of its rectangle a neighbourhood has, as in `cv::getStructuringElement`.
enum class shape { rectangle, cross, ellipse };

/// Which pixels touch: those that share a side, or those that share a corner too.
enum class neighbours { four = 4, eight = 8 };

/// The longest side of a `views::window`.
inline constexpr int max_window = 15;

/// The `Width` by `Height` pixels round one. It is valid only during the call that it is passed to.
template <class P, int Width, int Height>
class neighbourhood {
 public:
  static constexpr int width = Width;
  static constexpr int height = Height;

  /// From the address of the pixel itself, and the bytes from one row to the next.
  GPUIMG_HOST_DEVICE neighbourhood(const void* centre, int pitch)
      : centre_(static_cast<const unsigned char*>(centre)), pitch_(pitch) {}

  /// The pixel `dx` to the right and `dy` down. Each is clamped to between `-(side / 2)` and `(side - 1) / 2`.
  GPUIMG_DETAIL_INLINE detail::unwritable<P> operator()(int dx, int dy) const {
    const int offset = detail::clamp(dy, -(Height / 2), (Height - 1) / 2) * pitch_ +
                       detail::clamp(dx, -(Width / 2), (Width - 1) / 2) * int(sizeof(P));
    return detail::from_bytes<P>(reinterpret_cast<const P*>(centre_ + offset));
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

 private:
  const unsigned char* centre_;
  int pitch_;
};

}  // namespace gpuimg
