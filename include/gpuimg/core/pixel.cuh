// What a pixel is, and how a type says which channels it has.
#pragma once

#include <gpuimg/core/arithmetic.cuh>

namespace gpuimg {

/// The values of a pixel's channels. It is a pixel type itself: `channels<__half, 3>`, say.
template <class Channel, int Count>
struct channels {
  Channel values[Count];

  GPUIMG_HOST_DEVICE constexpr Channel& operator[](int index) { return values[index]; }
  GPUIMG_HOST_DEVICE constexpr const Channel& operator[](int index) const { return values[index]; }
};

/// The order of the colours in a pixel of three or four channels. Alpha is always last. With `none` the channels are
/// neither colours nor alpha, as in spectral bands. Two channels are data, such as flow, unless they are `grey_alpha`.
enum class channel_order { rgb, bgr, none, grey_alpha };

/// Specialize this to admit a pixel type. Derive from `packed_channels`, or give `channel_type`,
/// `channel_count`, and static `unpack` and `pack` functions to and from `channels`.
template <class P>
struct pixel_traits {};

/// The traits of a pixel whose bytes are `Count` values of `Channel`.
template <class Channel, int Count, channel_order Order = channel_order::rgb>
struct packed_channels {
  using channel_type = Channel;
  static constexpr int channel_count = Count;
  static constexpr channel_order order = Order;
};

namespace detail {

template <class P, class Traits = pixel_traits<P>>
concept packs_itself = requires(P pixel, channels<typename Traits::channel_type, Traits::channel_count> values) {
  values = Traits::unpack(pixel);
  pixel = Traits::pack(values);
};

template <class P, class Traits = pixel_traits<P>>
concept array_of_channels =
    !packs_itself<P> && sizeof(P) == sizeof(typename Traits::channel_type) * Traits::channel_count;

}  // namespace detail

/// A type that the steps which only move pixels accept.
template <class P>
concept movable_pixel = std::is_trivially_copyable_v<P> && !std::is_array_v<P>;

/// A type that every step accepts: `pixel_traits` gives its channels.
template <class P>
concept pixel = movable_pixel<P> && detail::channel_number<typename pixel_traits<P>::channel_type> &&
                (detail::packs_itself<P> || detail::array_of_channels<P>);

template <detail::channel_number Channel>
struct pixel_traits<Channel> : packed_channels<Channel, 1> {};

template <class Channel, int Count>
struct pixel_traits<channels<Channel, Count>> : packed_channels<Channel, Count> {};

namespace detail {

// Stands in for absent traits, so that the compiler says one thing and not twenty.
template <class P>
struct missing_traits : packed_channels<std::uint8_t, sizeof(P)> {
  static_assert(pixel<P>,
                "gpuimg: this type does not satisfy gpuimg::pixel. Specialize gpuimg::pixel_traits for it, with "
                "packed_channels<Channel, Count> that add up to its size, or with unpack and pack");
};

template <class P>
using traits_of = std::conditional_t<pixel<P>, pixel_traits<P>, missing_traits<P>>;

template <class P>
using channel_t = typename traits_of<P>::channel_type;

template <class P>
inline constexpr int channel_count = traits_of<P>::channel_count;

template <class P>
using channels_of = channels<channel_t<P>, channel_count<P>>;

template <class P>
concept has_byte_channels = std::is_same_v<channel_t<P>, std::uint8_t>;

template <class P>
concept is_bgr = traits_of<P>::order == channel_order::bgr && (channel_count<P> == 3 || channel_count<P> == 4);

template <class P>
concept denies_colours = traits_of<P>::order == channel_order::none;

/// Unless the traits deny it, one to four channels mean grey, grey and alpha, colour, and colour and alpha.
template <class P>
concept has_colours = channel_count<P> <= 4 && !denies_colours<P>;

/// Whether a step that needs alpha, such as `over`, may take the last channel for it.
template <class P>
concept has_alpha = has_colours<P> && channel_count<P> % 2 == 0;

template <class P>
inline constexpr int colour_count = channel_count<P> - int(has_alpha<P>);

/// Whether the type says that its last channel is alpha. Only then does a step that would suit any data, such as
/// `gamma`, treat that channel differently.
template <class P>
concept declares_alpha = has_alpha<P> && !std::is_same_v<P, channels_of<P>> &&
                         (channel_count<P> == 4 || traits_of<P>::order == channel_order::grey_alpha);

/// How many channels such a step changes.
template <class P>
inline constexpr int tone_count = channel_count<P> - int(declares_alpha<P>);

/// A pixel of `Count` values of `Channel`: `P` if it is one, else a plain number or `channels`.
template <class P, class Channel, int Count>
using pixel_like = std::conditional_t<std::is_same_v<channels_of<P>, channels<Channel, Count>>, P,
                                      std::conditional_t<Count == 1, Channel, channels<Channel, Count>>>;

/// The `To` whose bytes start at `bytes`. `To` needs no default constructor.
template <class To>
GPUIMG_DETAIL_INLINE To from_bytes(const void* bytes) {
  struct raw {
    unsigned char bytes[sizeof(To)];
  } copy;
  if constexpr (std::is_trivially_default_constructible_v<To>) {
    To value;
    memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
  } else {
    memcpy(&copy, bytes, sizeof copy);
    return __builtin_bit_cast(To, copy);
  }
}

template <class P>
GPUIMG_DETAIL_INLINE channels_of<P> unpack(const P& value) {
  if constexpr (packs_itself<P>) {
    return pixel_traits<P>::unpack(value);
  } else if constexpr (packs_bytes) {
    return from_bytes<channels_of<P>>(&value);
  } else {
    channels_of<P> values;
    for (int c = 0; c < channel_count<P>; ++c)
      values[c] = from_bytes<channel_t<P>>(reinterpret_cast<const unsigned char*>(&value) + c * sizeof(channel_t<P>));
    return values;
  }
}

template <class P>
GPUIMG_DETAIL_INLINE P pack(const channels_of<P>& values) {
  if constexpr (packs_itself<P>) {
    return pixel_traits<P>::pack(values);
  } else {
    return from_bytes<P>(&values);
  }
}

/// The pixel whose channel `c` is `channel(c)`.
template <class P, class Function>
GPUIMG_DETAIL_INLINE P make_pixel(Function channel) {
  channels_of<P> values;
  GPUIMG_DETAIL_UNROLL
  for (int c = 0; c < channel_count<P>; ++c) values[c] = channel(c);
  return pack<P>(values);
}

}  // namespace detail
}  // namespace gpuimg
