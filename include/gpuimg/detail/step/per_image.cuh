// How a step holds a parameter that is one value for all images, or `per_image`.
#pragma once

#include <gpuimg/core/per_image.cuh>
#include <gpuimg/detail/step/batch.cuh>

namespace gpuimg::detail {

/// A step holds its `per_image` values as this input: an image of one pixel, which is the current image's value.
template <class Value>
struct image_value {
  static_assert(movable_pixel<Value>, "gpuimg: per_image needs values that are trivially copyable, and no arrays");
  static constexpr step_traits traits{.updates = updating::picks_value, .is_parameter = true};

  const Value* all;
  const Value* own = all;

  GPUIMG_DETAIL_INLINE void update(selection which) { own = moved(all, sizeof(Value) * unsigned(which.index)); }

  GPUIMG_HOST_DEVICE static extent size() { return {1, 1}; }
  GPUIMG_DETAIL_INLINE const Value& operator()(int = 0, int = 0) const { return *own; }
  GPUIMG_DETAIL_INLINE const Value& of_image(int index) const { return all[index]; }

  status check() const {
    if (all == nullptr) return failure(status_code::null_pointer, "per_image values is a null pointer");
    if (reinterpret_cast<std::uintptr_t>(all) % alignof(Value) == 0) return {};
    return failure(status_code::misaligned, "per_image values at %p is not a multiple of %zu, their type's alignment",
                   static_cast<const void*>(all), alignof(Value));
  }
};

/// The same for a value that all images share.
template <class Value>
struct fixed_value {
  static constexpr step_traits traits{.is_parameter = true};

  Value own;

  GPUIMG_HOST_DEVICE static extent size() { return {1, 1}; }
  GPUIMG_DETAIL_INLINE const Value& operator()(int = 0, int = 0) const { return own; }
  GPUIMG_DETAIL_INLINE const Value& of_image(int) const { return own; }
  static status check() { return {}; }
};

/// Stands where a step may have a value.
struct no_value {};

/// The input that holds what the user gave. One value is converted to a `Parameter` at once.
template <class Parameter, class Given>
auto held_as(const Given& given) {
  if constexpr (instance_of<Given, per_image>) {
    return image_value<std::remove_cvref_t<decltype(*given.values)>>{given.values};
  } else {
    return fixed_value<Parameter>{Parameter(given)};
  }
}

template <class Given>
struct value_in : std::type_identity<Given> {};
template <class Value>
struct value_in<per_image<Value>> : std::type_identity<Value> {};

template <class Given, class Value>
concept one_or_each = std::is_same_v<typename value_in<Given>::type, Value>;

template <class Given>
concept number_or_each = std::is_arithmetic_v<typename value_in<Given>::type>;

template <class Given>
concept flag_or_each = std::is_integral_v<typename value_in<Given>::type>;

template <class Image>
concept picks_value = traits_of_step<Image>.updates == updating::picks_value;

}  // namespace gpuimg::detail
