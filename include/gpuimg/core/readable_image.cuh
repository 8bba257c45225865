// The one idea of the library: an image is anything that can give its pixel at (x, y).
#pragma once

#include <gpuimg/core/pixel.cuh>

namespace gpuimg {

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

}  // namespace gpuimg
