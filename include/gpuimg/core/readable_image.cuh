// The one idea of the library: an image is anything that can give its pixel at (x, y).
#pragma once

#include <gpuimg/core/pixel.cuh>

/// Stands beside an image's `operator()(x, y)`, which would otherwise cut the fraction off a float in silence.
#define GPUIMG_DETAIL_WHOLE_PLACES_ONLY                                  \
  template <class X, class Y>                                            \
    requires(std::is_floating_point_v<X> || std::is_floating_point_v<Y>) \
  void operator()(X, Y) const = delete

namespace gpuimg {
namespace detail {

/// What an image returns for a pixel that it works out. Assigning to that would write nothing, so it must not compile.
template <class P>
using unwritable = std::conditional_t<std::is_scalar_v<P>, P, const P>;

}  // namespace detail

/// The type of an image's pixels.
template <class Image>
using pixel_t = std::remove_cvref_t<decltype(std::declval<const Image&>()(0, 0))>;

/// Memory, a chain, or a step of the user's own. It is passed to kernels by value. A step that keeps its input
/// in a public member named `source` has that input checked by `copy`; `gpuimg::inputs` names any others.
template <class Image>
concept readable_image = std::is_trivially_copy_constructible_v<Image> && requires(const Image& image) {
  requires std::is_same_v<std::remove_cvref_t<decltype(image.size())>, extent>;
  requires movable_pixel<pixel_t<Image>>;
};

/// Names all the images that a step of your own reads: `using inputs = gpuimg::inputs<&step::source, &step::guide>;`.
/// `copy` checks each of them, and each follows the batch. A step that reads only `source` need not say so.
template <auto... Members>
struct inputs {};

}  // namespace gpuimg
