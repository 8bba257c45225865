// What an array's values mean, which in C++ its pixel type says: whether it is a mask, and whether it has alpha.
#pragma once

#include <gpuimg/detail/dispatch/whole_image.cuh>
#include <gpuimg/ops/convert.cuh>

#include "images.cuh"

namespace gpuimg::python {

/// `True` for each byte that is not zero. Pillow's arrays of bool hold 255, and other libraries' 1.
template <int True>
struct truth_pixel : no_parameters {
  template <class P>
  GPUIMG_DETAIL_INLINE P operator()(const P& value) const {
    return make_pixel<P>([&](int c) { return std::uint8_t(detail::unpack(value)[c] != 0 ? True : 0); });
  }
};

/// To the steps, an array of bool is bytes of 0 and 255. The step that makes them so also marks the chain as a mask.
template <class Image>
auto as_mask(const Image& image) {
  return image | each_pixel(truth_pixel<255>{});
}

template <class Image>
inline constexpr bool is_mask = false;
template <class Source>
inline constexpr bool is_mask<mapped<Source, truth_pixel<255>>> = true;

/// For a step or a measure that takes values as numbers. True then counts as 1.
template <class Image>
auto as_numbers(const Image& image) {
  if constexpr (is_mask<Image>) {
    return mapped{image.source, truth_pixel<1>{}};
  } else {
    return image;
  }
}

/// A value that the user names, as the steps see it in `image`.
template <class Image>
double in_numbers_of(const Image&, double value) {
  return is_mask<Image> && value == 1 ? 255 : value;
}

/// A step that only moves or picks values, and so gives a mask for a mask.
template <class Step>
auto moving(Step step) {
  return adaptor{[=]<class Source>(Source source) {
    if constexpr (is_mask<Source>) {
      return as_mask(source | step);
    } else {
      return source | step;
    }
  }};
}

/// NumPy and PyTorch make such integers by default, whatever range their values have.
template <class Number>
concept wide_integer = std::is_integral_v<Number> && sizeof(Number) >= 4;

/// For a step that needs to know which value is white.
template <class Image>
const Image& with_full_scale(const Image& image) {
  static_assert(!wide_integer<channel_t<pixel_of<const Image>>>,
                "gpuimg: integers of 32 or 64 bits have no full scale; cast them first, as with cast('uint8')");
  return image;
}

/// Its result is no mask, even where it changes nothing.
template <class P>
auto convert_to() {
  return adaptor{[]<class Source>(Source source) {
    using from = channel_t<pixel_t<Source>>;
    static_assert(std::is_same_v<from, channel_t<P>> || !(wide_integer<from> || wide_integer<channel_t<P>>),
                  "gpuimg: integers of 32 or 64 bits have no full scale to convert by; cast keeps the numbers");
    if constexpr (is_mask<Source>) {
      return mapped{source, convert_pixel<P>{}};
    } else {
      return source | views::convert<P>();
    }
  }};
}

/// Whether the last channel is alpha.
enum class alpha_use { no, yes, if_fourth, unsaid };

/// For a step that leaves alpha alone, or weighs by it.
template <alpha_use Use, class Image>
auto with_alpha(const Image& image) {
  using P = pixel_of<const Image>;
  constexpr bool is_premultiplied = content_of<held_t<Image>> == content::premultiplied;
  static_assert(channel_count<P> != 4 || Use != alpha_use::unsaid || is_premultiplied,
                "gpuimg: four planes may be RGBA or four bands; say alpha=True or alpha=False");
  if constexpr (channel_count<P> == 4 && Use != alpha_use::no) {
    return image | each_pixel(relabel_pixel<rgba<channel_t<P>>>{});
  } else if constexpr (channel_count<P> == 2 && Use == alpha_use::yes) {
    return image | each_pixel(relabel_pixel<grey_alpha<channel_t<P>>>{});
  } else {
    return image;
  }
}

}  // namespace gpuimg::python
