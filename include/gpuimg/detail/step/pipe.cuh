// The `|` that builds a chain.
#pragma once

#include <gpuimg/detail/step/batch.cuh>
#include <gpuimg/memory/image.cuh>

namespace gpuimg::detail {

/// What a chain holds of an argument: a read-only view of memory, or a copy of anything else.
template <class Image>
auto as_source(const Image& image) {
  if constexpr (is_owner<Image>) {
    return as_source(as_view(image));
  } else if constexpr (image_batch<Image>) {
    return batched<Image>{image};
  } else if constexpr (memory_view<Image>) {
    return read_only(image);
  } else {
    static_assert(readable_image<Image>,
                  "gpuimg: this source does not satisfy gpuimg::readable_image. It needs size() and operator()(x, y), "
                  "and must be trivially copyable; wrap a pointer in an image_view or a host_view");
    return image;
  }
}

/// The same, for a chain that may outlive the expression that builds it.
template <class Image>
auto as_held_source(Image&& image) {
  static_assert(
      std::is_lvalue_reference_v<Image> || !is_owner<std::remove_cvref_t<Image>>,
      "gpuimg: a chain does not own its images, and this temporary one would be freed; keep it in a variable");
  return as_source(image);
}

/// An owner, a view, a batch or a chain.
template <class T>
concept any_image =
    is_owner<std::remove_cvref_t<T>> || image_batch<std::remove_cvref_t<T>> || readable_image<std::remove_cvref_t<T>>;

/// The pixel type of any of those.
template <class Image>
using pixel_of = pixel_t<decltype(as_source(std::declval<Image&>()))>;

/// A step that waits for its source. `apply` wraps a source in it.
template <class Apply>
struct adaptor {
  Apply apply;
};

template <class Apply>
adaptor(Apply) -> adaptor<Apply>;

/// `image | step` is an image; `step | step` is a step.
template <class Left, class Apply>
auto operator|(Left&& left, const adaptor<Apply>& right) {
  if constexpr (instance_of<std::remove_cvref_t<Left>, adaptor>) {
    return adaptor{[left, right](auto source) { return right.apply(left.apply(source)); }};
  } else {
    return right.apply(as_held_source(std::forward<Left>(left)));
  }
}

/// The step `wrap(source, others...)`, which holds each of the `others` as a source.
template <class Wrap, class... Others>
auto step_over(Wrap wrap, Others&&... others) {
  // Not one lambda with a pack of init-captures: nvcc cannot compile that for an empty pack.
  const auto holding = [wrap](auto... held) {
    return adaptor{[=](auto source) { return as_source(wrap(source, held...)); }};
  };
  return holding(as_held_source(std::forward<Others>(others))...);
}

}  // namespace gpuimg::detail
