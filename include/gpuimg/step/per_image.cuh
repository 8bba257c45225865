// Parameters that differ from one image of a batch to the next.
#pragma once

#include <gpuimg/step/batch.cuh>

namespace gpuimg {

/// Points at one value for each image of a batch, or at one for a single image. The values lie in the images' memory
/// space, and are read when the work runs: a captured graph stays valid when they change.
template <class Value>
struct per_image {
  const Value* values;
};

template <class Value>
per_image(Value*) -> per_image<std::remove_const_t<Value>>;

namespace detail {

/// A step holds its `per_image` values as this input: an image of one pixel, which is the current image's value.
template <class Value>
struct image_value {
  static_assert(movable_pixel<Value>, "gpuimg: per_image needs values that are trivially copyable, and no arrays");
  static constexpr step_traits traits{.updates = updating::picks_value};

  const Value* all;
  const Value* own = all;

  GPUIMG_DETAIL_INLINE void update(selection which) { own = moved(all, sizeof(Value) * unsigned(which.index)); }

  GPUIMG_HOST_DEVICE static extent size() { return {1, 1}; }
  GPUIMG_DETAIL_INLINE const Value& operator()(int = 0, int = 0) const { return *own; }

  status check() const {
    if (all == nullptr) return failure(status_code::null_pointer, "per_image values is a null pointer");
    if (reinterpret_cast<std::uintptr_t>(all) % alignof(Value) == 0) return {};
    return failure(status_code::misaligned, "per_image values at %p is not a multiple of %zu, their type's alignment",
                   static_cast<const void*>(all), alignof(Value));
  }
};

template <class Image>
concept picks_value = traits_of_step<Image>.updates == updating::picks_value;

}  // namespace detail
}  // namespace gpuimg
