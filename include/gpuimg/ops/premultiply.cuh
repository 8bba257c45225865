// Between straight and premultiplied alpha. Filtering premultiplied pixels keeps hidden colours from showing.
#pragma once

#include <gpuimg/ops/convert.cuh>

namespace gpuimg {
namespace detail {

template <bool Undo>
struct premultiply_pixel : no_parameters {
  template <class P>
  GPUIMG_DETAIL_INLINE P operator()(const P& value) const {
    static_assert(has_alpha<P>, "gpuimg: premultiply and unpremultiply need pixels with alpha, such as uchar4");
    const auto from = detail::unpack(value);
    if constexpr (!Undo && packs_bytes && has_byte_channels<P> && channel_count<P> == 4) {
      // `shift_by_255` on two values at once, each in half a word. Alpha is kept by scaling 255.
      const word bytes = as_run(from).words[0];
      const auto scaled_pair = [&](word pair) {
        const word products = pair * from[3] + 0x00800080;
        return products + permute_bytes(products, 0, byte_order(1, 4, 3, 4));
      };
      const word even = scaled_pair(bytes & 0x00ff00ff);
      const word odd = scaled_pair(permute_bytes(bytes, 0xff, byte_order(1, 5, 4, 5)));
      return pack<P>(pixel_run<channels_of<P>, 1>{permute_bytes(even, odd, byte_order(1, 5, 3, 7))}[0]);
    }
    return make_pixel<P>(
        [&](int c) { return c < colour_count<P> ? scaled(from[c], from[channel_count<P> - 1]) : from[c]; });
  }

  GPUIMG_DETAIL_INLINE static std::uint8_t scaled(std::uint8_t colour, std::uint8_t alpha) {
    if constexpr (Undo) {
      return alpha == 0 ? colour : std::uint8_t(min_of(small_quotient(255U * colour, alpha), 255U));
    } else {
      return std::uint8_t(shift_by_255(word(colour) * alpha + 128));
    }
  }

  template <class Channel>
  GPUIMG_DETAIL_INLINE static Channel scaled(Channel colour, Channel alpha) {
    using real = real_t<Channel>;
    const real share = convert_depth<real>(alpha);
    if constexpr (Undo) {
      return share == 0 ? colour : saturate<Channel>(divide(to_real<real>(colour), share));
    } else {
      return saturate<Channel>(multiply(to_real<real>(colour), share));
    }
  }
};

template <bool Undo>
inline constexpr content content_after<premultiply_pixel<Undo>> = Undo ? content::colours : content::premultiplied;

}  // namespace detail

namespace views {

/// Colours multiplied by alpha. At 8 bits it is Pillow's, in every value.
inline auto premultiply() { return detail::each_pixel(detail::premultiply_pixel<false>{}); }

/// Colours divided by alpha; where that is 0 they stay. At 8 bits it is Pillow's, in every value.
inline auto unpremultiply() { return detail::each_pixel(detail::premultiply_pixel<true>{}); }

}  // namespace views

/// Multiplies colours by alpha. It works in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status premultiply(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::premultiply(), destination, stream);
}

/// Divides colours by alpha. It works in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status unpremultiply(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::unpremultiply(), destination, stream);
}

}  // namespace gpuimg
