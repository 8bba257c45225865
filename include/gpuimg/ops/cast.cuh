// Changing a pixel's depth while keeping its numbers.
#pragma once

#include <gpuimg/detail/step/per_pixel.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <class From, class To>
struct cast_pixel {
  static_assert(channel_count<From> == channel_count<To>,
                "gpuimg: cast keeps the channel count; use convert to change it");
  using real = real_t<channel_t<From>, channel_t<To>>;

  real scale;
  real offset;

  GPUIMG_DETAIL_INLINE To operator()(const From& value) const {
    const auto from = detail::unpack(value);
    return make_pixel<To>(
        [&](int c) { return saturate<channel_t<To>>(add(multiply(to_real<real>(from[c]), scale), offset)); });
  }

  status check() const {
    if (status result = check_finite("cast scale", scale); !result) return result;
    return check_finite("cast offset", offset);
  }
};

}  // namespace detail

namespace views {

/// Each channel as `value·scale + offset` in a pixel of `P`, rounded half to even and clamped; NaN becomes 0 in an
/// integer. Channels keep their places. Refuses a scale or offset that is not finite.
template <class P>
auto cast(double scale = 1, double offset = 0) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using operation = detail::cast_pixel<pixel_t<Source>, P>;
    using real = typename operation::real;
    return detail::mapped{source, operation{real(scale), real(offset)}};
  }};
}

}  // namespace views

/// Casts `source` to the pixel type of `destination`.
template <class Source, class Destination, detail::or_stream<double> Scale = double,
          detail::or_stream<double> Offset = detail::left_out<double>, detail::stream_like Stream = cudaStream_t>
status cast(const Source& source, Destination&& destination, Scale&& scale = 1, Offset&& offset = {0},
            Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::cast<detail::pixel_of<Destination>>(options...); };
  return detail::write_step(source, destination, step, scale, offset, stream);
}

}  // namespace gpuimg
