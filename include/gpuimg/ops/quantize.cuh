// Real values as the small integers that a quantized network takes.
#pragma once

#include <gpuimg/ops/convert.cuh>

namespace gpuimg {
namespace detail {

template <class To>
struct quantize_pixel {
  using channel = channel_t<To>;
  static_assert(std::is_integral_v<channel> && sizeof(channel) <= 2, "gpuimg: quantize gives integers of 8 or 16 bits");

  float scale;
  int zero_point;

  template <class From>
  GPUIMG_DETAIL_INLINE To operator()(const From& value) const {
    static_assert(!std::is_integral_v<channel_t<From>>,
                  "gpuimg: quantize needs floating-point pixels; put convert<float3>() or the like before it");
    const auto real = convert_pixel<channels<float, channel_count<To>>>{}(value);
    return make_pixel<To>([&](int c) {
      const float steps = divide(real[is_bgr<To> && c < 3 ? colour_index<To>(c) : c], scale);
      return saturate<channel>(round_to_int(is_nan(steps) ? 0 : clamp(steps, -0x1p20F, 0x1p20F)) + zero_point);
    });
  }

  status check() const {
    if (!(scale > 0 && is_finite(scale)))
      return failure(status_code::bad_value, "quantize scale is %g; it must be finite and above 0", scale);
    if (zero_point == channel(zero_point)) return {};
    return failure(status_code::bad_value, "quantize zero point is %d; it must be from %d to %d", zero_point,
                   int(smallest<channel>), int(largest<channel>));
  }
};

}  // namespace detail

namespace views {

/// Each channel as `round(value / scale) + zero_point`, clamped, as ONNX's `QuantizeLinear`. NaN becomes the zero
/// point. Colours take the order of `P`. Refuses a scale that is not above 0, and a zero point that `P` cannot hold.
template <class P>
auto quantize(double scale, int zero_point = 0) {
  return detail::adaptor{[=](auto source) {
    return detail::mapped{detail::ready_for<P>(source), detail::quantize_pixel<P>{float(scale), zero_point}};
  }};
}

}  // namespace views

/// Quantizes `source` to the pixel type of `destination`.
template <class Source, class Destination, detail::or_stream<int> ZeroPoint = int,
          detail::stream_like Stream = cudaStream_t>
status quantize(const Source& source, Destination&& destination, double scale, ZeroPoint&& zero_point = 0,
                Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::quantize<detail::pixel_of<Destination>>(scale, options...);
  };
  return detail::write_step(source, destination, step, zero_point, stream);
}

}  // namespace gpuimg
