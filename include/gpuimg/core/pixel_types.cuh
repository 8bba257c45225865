// The pixel types that are built in: CUDA's vectors, and colours that name their channel order.
#pragma once

#include <gpuimg/core/pixel.cuh>

namespace gpuimg {

// clang-format off
struct rgb8 { std::uint8_t r, g, b; };
struct bgr8 { std::uint8_t b, g, r; };
struct alignas(4) rgba8 { std::uint8_t r, g, b, a; };
struct alignas(4) bgra8 { std::uint8_t b, g, r, a; };
struct rgb32f { float r, g, b; };
struct bgr32f { float b, g, r; };
struct alignas(16) rgba32f { float r, g, b, a; };
struct alignas(16) bgra32f { float b, g, r, a; };

/// Colours of any depth, for tensors: `rgb<__half>`, `bgr<std::int8_t>`.
template <class Channel> struct rgb { Channel r, g, b; };
template <class Channel> struct bgr { Channel b, g, r; };
template <class Channel> struct rgba { Channel r, g, b, a; };
template <class Channel> struct bgra { Channel b, g, r, a; };
template <class Channel> struct grey_alpha { Channel grey, a; };

template <class Channel> struct pixel_traits<rgb<Channel>> : packed_channels<Channel, 3> {};
template <class Channel> struct pixel_traits<bgr<Channel>> : packed_channels<Channel, 3, channel_order::bgr> {};
template <class Channel> struct pixel_traits<rgba<Channel>> : packed_channels<Channel, 4> {};
template <class Channel> struct pixel_traits<bgra<Channel>> : packed_channels<Channel, 4, channel_order::bgr> {};
template <class Channel> struct pixel_traits<grey_alpha<Channel>> : packed_channels<Channel, 2, channel_order::grey_alpha> {};
template <> struct pixel_traits<rgb8> : packed_channels<std::uint8_t, 3> {};
template <> struct pixel_traits<bgr8> : packed_channels<std::uint8_t, 3, channel_order::bgr> {};
template <> struct pixel_traits<rgba8> : packed_channels<std::uint8_t, 4> {};
template <> struct pixel_traits<bgra8> : packed_channels<std::uint8_t, 4, channel_order::bgr> {};
template <> struct pixel_traits<rgb32f> : packed_channels<float, 3> {};
template <> struct pixel_traits<bgr32f> : packed_channels<float, 3, channel_order::bgr> {};
template <> struct pixel_traits<rgba32f> : packed_channels<float, 4> {};
template <> struct pixel_traits<bgra32f> : packed_channels<float, 4, channel_order::bgr> {};
// clang-format on

namespace detail {

// CUDA 13 deprecates the four 64-bit vectors of length 4 for twins that name their alignment.
#if CUDART_VERSION >= 13000
__NV_SILENCE_DEPRECATION_BEGIN
template <class P>
concept long_cuda_vector =
    among<P, long4, ulong4, longlong4, ulonglong4, double4, long4_16a, ulong4_16a, longlong4_16a, ulonglong4_16a,
          double4_16a, long4_32a, ulong4_32a, longlong4_32a, ulonglong4_32a, double4_32a>;
__NV_SILENCE_DEPRECATION_END
#else
template <class P>
concept long_cuda_vector = among<P, long4, ulong4, longlong4, ulonglong4, double4>;
#endif

template <class P>
concept cuda_vector =
    long_cuda_vector<P> ||
    among<P, char1, char2, char3, char4, uchar1, uchar2, uchar3, uchar4, short1, short2, short3, short4, ushort1,
          ushort2, ushort3, ushort4, int1, int2, int3, int4, uint1, uint2, uint3, uint4, long1, long2, long3, ulong1,
          ulong2, ulong3, longlong1, longlong2, longlong3, ulonglong1, ulonglong2, ulonglong3, float1, float2, float3,
          float4, double1, double2, double3>;

}  // namespace detail

template <detail::cuda_vector P>
struct pixel_traits<P> : packed_channels<decltype(P::x), sizeof(P) / sizeof(P::x)> {};

namespace detail {

/// The channels of `P` in `Order`, at the depth of `Channel`.
template <class P, class Channel, channel_order Order>
struct reshaped_pixel {
  Channel values[channel_count<P>];
};

}  // namespace detail

template <class P, class Channel, channel_order Order>
struct pixel_traits<detail::reshaped_pixel<P, Channel, Order>>
    : packed_channels<Channel, detail::channel_count<P>, Order> {};

}  // namespace gpuimg
