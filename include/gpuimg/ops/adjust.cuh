// Brightness, saturation and grey, as torchvision has them for Pillow images.
#pragma once

#include <gpuimg/core/rounding.cuh>
#include <gpuimg/detail/step/adjusted.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {
namespace detail {

/// How far an image is moved from a dull version of itself: 0 gives that, 1 the image, and more goes beyond it.
struct enhancement {
  static constexpr float most = 1e6;

  float given;

  template <class Number>
  GPUIMG_DETAIL_INLINE enhancement(Number factor) : given(float(factor)) {}

  GPUIMG_DETAIL_INLINE bool is_sound() const { return is_between(given, 0, most); }

  template <class Channel, class Dull>
  GPUIMG_DETAIL_INLINE Channel apply(Channel own, Dull dull, rounding how) const {
    using real = real_t<Channel>;
    const real from = to_real<real>(dull);
    const real made = add(from, multiply(real(is_sound() ? given : 1), add(to_real<real>(own), -from)));
    if constexpr (std::is_same_v<Channel, std::uint8_t>) {
      return saturate<Channel>(int(add(made, how == rounding::pillow_13_0 ? 0.0F : 0.5F)));
    } else {
      // At a factor of 1 the sum above could be off in its last place.
      const real exact = given == 1 ? to_real<real>(own) : made;
      return pick(is_sound(), saturate<Channel>(clamp(exact, real(0), real(full_scale<Channel>()))), own);
    }
  }

  status check(const char* step) const {
    if (is_sound()) return {};
    return failure(status_code::bad_value, "%s factor is %g; it must be from 0 to %g", step, given, most);
  }
};

/// Pillow's weights for bytes, which round differently from OpenCV's.
template <class P>
GPUIMG_DETAIL_INLINE channel_t<P> pillow_grey(const P& value) {
  static_assert(has_colours<P>, "gpuimg: this adjustment needs grey or colour pixels, with or without alpha");
  const auto colour = [own = detail::unpack(value)](int index) { return own[colour_index<P>(index)]; };
  if constexpr (colour_count<P> == 1) {
    return colour(0);
  } else if constexpr (has_byte_channels<P>) {
    return std::uint8_t((19595U * colour(0) + 38470U * colour(1) + 7471U * colour(2) + (1U << 15)) >> 16);
  } else {
    return grey_of<channel_t<P>>(colour(0), colour(1), colour(2));
  }
}

/// The first `Count` channels, each moved from one level.
template <int Count, class P, class Level>
GPUIMG_DETAIL_INLINE P enhanced(const P& value, Level dull, enhancement by, rounding how) {
  return with_first<Count>(value, [&](channel_t<P> own, int) { return by.apply(own, dull, how); });
}

template <class P>
struct brightening {
  using output = P;
  using parameter = enhancement;

  rounding how;

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site, enhancement by) const {
    return each_of(run, [&](const P& value) { return enhanced<tone_count<P>>(value, 0, by, how); });
  }

  static status check(enhancement by) { return by.check("adjust_brightness"); }
};

template <class P>
struct saturating {
  using output = P;
  using parameter = enhancement;

  rounding how;

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site, enhancement by) const {
    if constexpr (colour_count<P> == 1) return run;
    return each_of(run, [&](const P& value) { return enhanced<colour_count<P>>(value, pillow_grey(value), by, how); });
  }

  static status check(enhancement by) { return by.check("adjust_saturation"); }
};

template <class P>
struct greying : flagged_operation<P> {
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site, bool is_on) const {
    if (!is_on) return run;
    return each_of(run, [](const P& value) {
      return with_first<colour_count<P>>(value, [grey = pillow_grey(value)](channel_t<P>, int) { return grey; });
    });
  }
};

}  // namespace detail

// Each factor is a number from 0 to a million, or `per_image`. There, any other value leaves its image as it is. At 8
// bits the results equal torchvision's on Pillow images. Others are clamped to full scale. Alpha is kept.

namespace views {

/// Each colour times `factor`.
template <detail::number_or_each Factor>
auto adjust_brightness(Factor factor, rounding how = rounding::pillow_13_1) {
  return detail::adjust_by<detail::brightening>(factor, how);
}

/// Each colour's distance from the pixel's grey, times `factor`.
template <detail::number_or_each Factor>
auto adjust_saturation(Factor factor, rounding how = rounding::pillow_13_1) {
  return detail::adjust_by<detail::saturating>(factor, how);
}

/// The pixel's grey in each of its colours: for every image, or for those whose `per_image` flag is not zero.
template <detail::flag_or_each Flags = bool>
auto greyscale(Flags flags = true) {
  return detail::adjust_by<detail::greying>(flags);
}

}  // namespace views

/// These three write what their views give. They work in place.
template <class Source, class Destination, detail::number_or_each Factor, detail::stream_like Stream = cudaStream_t>
status adjust_brightness(const Source& source, Destination&& destination, Factor factor, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::adjust_brightness(factor), destination, stream);
}

template <class Source, class Destination, detail::number_or_each Factor, detail::stream_like Stream = cudaStream_t>
status adjust_saturation(const Source& source, Destination&& destination, Factor factor, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::adjust_saturation(factor), destination, stream);
}

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status greyscale(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::greyscale(), destination, stream);
}

}  // namespace gpuimg
