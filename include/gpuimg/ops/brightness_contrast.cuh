// Brightness and contrast.
#pragma once

#include <gpuimg/detail/step/per_pixel.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <class P>
struct adjust_pixel {
  using real = real_t<channel_t<P>>;

  double brightness;
  double contrast;
  real gain = real(contrast);
  real offset = real(multiply(brightness + (1 - contrast) / 2, full_scale<channel_t<P>>()));

  GPUIMG_DETAIL_INLINE P operator()(const P& value) const {
    const auto from = detail::unpack(value);
    return make_pixel<P>([&](int c) {
      return c < tone_count<P> ? saturate<channel_t<P>>(add(multiply(to_real<real>(from[c]), gain), offset)) : from[c];
    });
  }

  status check() const {
    if (status result = check_finite("brightness", brightness); !result) return result;
    return check_finite("contrast", contrast);
  }
};

}  // namespace detail

namespace views {

/// Stretches colours about mid grey by `contrast`, then adds `brightness` as a share of full scale: (0, 1) changes
/// nothing, at any depth. Alpha is kept. Refuses values that are not finite.
inline auto brightness_contrast(double brightness, double contrast) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::mapped{source, detail::adjust_pixel<pixel_t<Source>>{brightness, contrast}};
  }};
}

}  // namespace views

/// Adjusts brightness and contrast. It works in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status brightness_contrast(const Source& source, Destination&& destination, double brightness, double contrast,
                           Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::brightness_contrast(brightness, contrast), destination, stream);
}

}  // namespace gpuimg
