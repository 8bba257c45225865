// An image's pixel between its pixels, for kernels of your own.
#pragma once

#include <gpuimg/detail/sample/interpolate.cuh>
#include <gpuimg/detail/step/pipe.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg {
namespace detail {

/// Whether a row of taps takes fewer loads as whole words than pixel by pixel.
template <class Image, int Taps>
concept samples_words = packs_bytes && is_view<Image, basic_view> && Taps > 1 &&
                        alignof(pixel_t<Image>) < 4 && Taps * sizeof(pixel_t<Image>) > 4 * alignof(pixel_t<Image>);

/// Reads the square of taps from `first` on, unless that needs a border. Its pointers stay generic, since a view in the
/// user's kernel may be over shared memory.
template <class Image, class P, int Taps>
GPUIMG_DETAIL_INLINE bool read_inside(const Image& image, point first, pixel_run<P, 1> (&taps)[Taps][Taps]) {
  const extent size = image.size();
  if constexpr (samples_words<Image, Taps>) {
    constexpr int grain = sizeof(word);
    // Words reach past the taps, so this keeps clear of the ends of a row.
    constexpr int slack = divide_up(2 * grain, int(sizeof(P)));
    if (!contains({max_of(size.width - Taps + 1 - 2 * slack, 0), max_of(size.height - Taps + 1, 0)}, first.x - slack,
                  first.y))
      return false;
    GPUIMG_DETAIL_UNROLL
    for (int j = 0; j < Taps; ++j) {
      const auto* const address = reinterpret_cast<const unsigned char*>(&image(first.x, first.y + j));
      const word offset = word(reinterpret_cast<std::uintptr_t>(address)) % grain;
      const auto row = load_shifted<P, Taps, grain>(address - offset, offset);
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < Taps; ++i) taps[j][i] = row.at(i);
    }
  } else {
    if (!contains({max_of(size.width - Taps + 1, 0), max_of(size.height - Taps + 1, 0)}, first.x, first.y))
      return false;
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < Taps * Taps; ++n)
      taps[n / Taps][n % Taps] = as_run(image(first.x + n % Taps, first.y + n / Taps));
  }
  return true;
}

/// The same numbers in the channels of `To`.
template <class To, class From>
GPUIMG_DETAIL_INLINE pixel_run<To, 1> numbers_as(const pixel_run<From, 1>& one) {
  if constexpr (std::is_same_v<To, From>) {
    return one;
  } else {
    static_assert(channel_count<To> == channel_count<From>, "gpuimg: sample keeps the channel count");
    using real = real_t<channel_t<From>, channel_t<To>>;
    return as_run(
        make_pixel<To>([&](int c) { return saturate<channel_t<To>>(to_real<real>(detail::unpack(one[0])[c])); }));
  }
}

/// A constant border's value as a `Result`. It may have been given as a pixel of the image, `P`.
template <class Result, class P, class Value>
GPUIMG_DETAIL_INLINE pixel_run<Result, 1> border_value(const Value& value) {
  if constexpr (std::is_same_v<Value, P>) {
    return numbers_as<Result>(as_run(value));
  } else {
    return as_run(as_pixel<Result>(value));
  }
}

template <class Result, class Image, class Filter, class Border>
GPUIMG_DETAIL_INLINE Result sample_at(const Image& image, fixed_point at, Filter filter, const Border& outside) {
  using P = pixel_t<Image>;
  constexpr int taps = taps_of<Filter>;
  const point first = first_tap<taps>(at);
  pixel_run<Result, 1> values[taps][taps];
  if (pixel_run<P, 1> inside[taps][taps]; read_inside(image, first, inside)) {
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < taps * taps; ++n) values[n / taps][n % taps] = numbers_as<Result>(inside[n / taps][n % taps]);
  } else {
    if constexpr (constant_kind<Border>) {
      if (!touches(image.size(), {first.x, first.y, taps, taps})) return border_value<Result, P>(outside.value)[0];
    }
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < taps * taps; ++n) {
      const point tap{first.x + n % taps, first.y + n / taps};
      pixel_run<Result, 1>& value = values[n / taps][n % taps];
      if constexpr (constant_kind<Border>) {
        value = contains(image.size(), tap.x, tap.y) ? numbers_as<Result>(as_run(image(tap.x, tap.y)))
                                                     : border_value<Result, P>(outside.value);
      } else {
        value = numbers_as<Result>(as_run(with_border(image, outside)(tap.x, tap.y)));
      }
    }
  }
  return interpolate<Result>(filter, [&](int i, int j) { return values[j][i]; }, at)[0];
}

}  // namespace detail

/// The pixel of any view or chain at `place`, a `float2` or a `position`, with the bits that `remap` gives. Whole
/// numbers are pixel centres, and any place is safe. The image is not checked, and must have pixels.
///
/// With a `Result` such as `float3` it keeps the image's own numbers, and does not round them to the image's type.
template <class Result = void, readable_image Image, class Place = float2, class Filter = detail::linear_filter,
          class Border = detail::zero_border>
GPUIMG_DETAIL_INLINE detail::unless_void<Result, pixel_t<Image>> sample(const Image& image, const Place& place,
                                                                        Filter filter = {}, Border outside = {}) {
  static_assert(!detail::needs_index<Image>,
                "gpuimg: sample reads one image. Index the batch first, and leave out per_image values");
  static_assert(detail::constant_kind<Border> || detail::folding_kind<Border>,
                "gpuimg: a border is one of gpuimg::border, but not transparent; a value needs border::constant");
  const detail::fixed_point at = detail::fixed_place(place, detail::periods_of(outside, image.size()));
  return detail::sample_at<detail::unless_void<Result, pixel_t<Image>>>(image, at, detail::interpolating(filter),
                                                                        outside);
}

/// The same on the host, for an image that owns its memory.
template <class Result = void, class Owner, class Place = float2, class... Options>
  requires detail::is_owner<Owner>
auto sample(const Owner& image, const Place& place, Options... options) {
  static_assert(
      readable_image<decltype(image.view())> && requires { image(0, 0); },
      "gpuimg: the host cannot read device memory; pass image.view() to a kernel, and sample it there");
  return gpuimg::sample<Result>(image.view(), place, options...);
}

}  // namespace gpuimg
