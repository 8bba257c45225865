// Picking, splitting and merging channels, which count in the order they are stored.
#pragma once

#include <gpuimg/detail/step/per_pixel.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <class Wanted, int... Index>
struct pick_from_pixel : no_parameters {
  template <class From>
  GPUIMG_DETAIL_INLINE auto operator()(const From& value) const {
    using to = unless_void<Wanted, pixel_like<From, channel_t<From>, sizeof...(Index)>>;
    static_assert(((Index >= 0 && Index < channel_count<From>) && ...), "gpuimg: the source has no such channel");
    static_assert(std::is_same_v<channels_of<to>, channels<channel_t<From>, sizeof...(Index)>>,
                  "gpuimg: the result must have as many channels as are picked or merged, of the same type");
    const auto from = detail::unpack(value);
    return pack<to>({from[Index]...});
  }
};

template <class Wanted, int... Index>
inline constexpr content content_after<pick_from_pixel<Wanted, Index...>> = content::unknown;

template <class Wanted, int... Index>
auto pick_as() {
  return each_pixel(pick_from_pixel<Wanted, Index...>{});
}

template <class To, int... Index>
auto relabel(std::integer_sequence<int, Index...>) {
  return pick_as<To, Index...>();
}

struct join_pixels : no_parameters {
  static constexpr const char* source_name = "merge's first image";
  static constexpr const char* second_name = "a later image of merge";

  template <class First, class Second>
  GPUIMG_DETAIL_INLINE auto operator()(const First& first, const Second& second) const {
    static_assert(std::is_same_v<channel_t<First>, channel_t<Second>>, "gpuimg: merge needs channels of one type");
    constexpr int count = channel_count<First>;
    return make_pixel<channels<channel_t<First>, count + channel_count<Second>>>(
        [&](int c) { return c < count ? detail::unpack(first)[c] : detail::unpack(second)[c - count]; });
  }
};

/// Where work on an owner, a view or a chain runs.
template <class Image>
inline constexpr memory_space space_of =
    reads_from<decltype(as_source(std::declval<const std::remove_cvref_t<Image>&>())), memory_space::host>
        ? memory_space::host
        : memory_space::device;

/// A view for each channel of `Image`. nvcc 13.5 copies the bound, as it is spelled, to where the alias is used.
template <class Image, class Like = int>
using plane_list = basic_view<same_const_t<Like, channel_t<pixel_of<Image>>>,
                              space_of<Image>>[detail::channel_count<detail::pixel_of<Image>>];

}  // namespace detail

namespace views {

/// The channels at `Index...`, in that order. One gives a plain number, and a full set keeps the source's type.
template <int... Index>
auto pick_channels() {
  return detail::pick_as<void, Index...>();
}

/// Pixels of `P` that hold the image's channels and then those of each of `others`: colours and a mask, say.
template <class P, class... Others>
auto merge(Others&&... others) {
  return (detail::combined_with(std::forward<Others>(others), detail::join_pixels{}) | ... |
          detail::relabel<P>(std::make_integer_sequence<int, detail::channel_count<P>>{}));
}

}  // namespace views

/// Writes the channels at `Index...`. It works in place between pixels of one size.
template <int... Index, class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status pick_channels(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | detail::pick_as<detail::pixel_of<Destination>, Index...>(), destination, stream);
}

/// Writes each channel to an image of its own, in one launch: `split(photo, {red, green, blue})`. Refuses images of
/// two sizes, and ones that overlap.
template <class Source, detail::stream_like Stream = cudaStream_t>
status split(const Source& source, const detail::plane_list<Source>& planes, Stream&& stream = nullptr) {
  using destination = detail::separate_planes<detail::pixel_of<Source>, detail::space_of<Source>>;
  return gpuimg::copy(source, detail::from_bytes<destination>(planes), stream);
}

/// Makes each pixel from one image a channel: `merge({red, green, blue}, photo)`. Refuses images of two sizes.
template <class Destination, detail::stream_like Stream = cudaStream_t>
status merge(const detail::plane_list<Destination, const int>& planes, Destination&& destination,
             Stream&& stream = nullptr) {
  using source = detail::separate_planes<const detail::pixel_of<Destination>, detail::space_of<Destination>>;
  return gpuimg::copy(detail::from_bytes<source>(planes), destination, stream);
}

}  // namespace gpuimg
