// Gives any step a `per_image` value, which it takes in once for each block, through `take_value(step, value)`.
//
// That suits a value that needs preparing, such as a matrix to invert, or that moves pixels. For a number that is only
// read, adjusted.cuh is cheaper.
#pragma once

#include <gpuimg/detail/step/per_image.cuh>
#include <gpuimg/detail/step/stages.cuh>

namespace gpuimg::detail {

constexpr step_traits with_update_by_values(step_traits traits) {
  traits.updates = updating::with_values;
  traits.steers = traits.steers || traits.reads == reading::shifted;
  return traits;
}

/// The inputs of a step, with `Value` after the first.
template <auto Value, auto First, auto... Rest>
gpuimg::inputs<First, Value, Rest...> with_second(gpuimg::inputs<First, Rest...>);
template <auto Value>
gpuimg::inputs<Value> with_second(gpuimg::inputs<>);

template <class Step>
using own_inputs = typename std::conditional_t<inputs_of<Step>::count == 0, std::type_identity<gpuimg::inputs<>>,
                                               members_of<Step>>::type;

template <class Step, class Value>
struct steered : Step {
  static constexpr step_traits traits = with_update_by_values(Step::traits);

  image_value<Value> steering;
  using inputs = decltype(detail::with_second<&steered::steering>(own_inputs<Step>{}));
  bool has_value = false;

  GPUIMG_DETAIL_INLINE void update(selection) {
    take_value(static_cast<Step&>(*this), steering());
    has_value = true;
  }

  /// No block updates a chain that the user reads pixel by pixel, so that takes in its value each time.
  GPUIMG_DETAIL_INLINE auto operator()(int x, int y) const -> decltype(std::declval<const Step&>()(x, y)) {
    return has_value ? Step::operator()(x, y) : read_with_value(*this, x, y);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <class First, class... Rest>
  auto with_inputs(const First& first, const image_value<Value>&, const Rest&... rest) const {
    const auto other = Step::with_inputs(first, rest...);
    return steered<std::remove_const_t<decltype(other)>, Value>{other, steering};
  }

 private:
  GPUIMG_DETAIL_OUTLINE static auto read_with_value(steered own, int x, int y)
      -> decltype(std::declval<const Step&>()(x, y)) {
    own.update({});
    return own.Step::operator()(x, y);
  }
};

/// `step`, which has been made with `first_of(given, ...)`, steered if `given` has a value for each image.
template <class Step, class Given>
auto steer(const Step& step, [[maybe_unused]] const Given& given) {
  if constexpr (instance_of<Given, per_image>) {
    return steered<Step, typename value_in<Given>::type>{step, {given.values}};
  } else {
    return step;
  }
}

/// The one value that was given, or one that stands for `per_image` values on the host, which cannot read them.
template <class Value, class Given>
Value first_of([[maybe_unused]] const Given& given, [[maybe_unused]] Value neutral) {
  if constexpr (instance_of<Given, per_image>) {
    return neutral;
  } else {
    return Value(given);
  }
}

/// A per-pixel step hands the value to its operation.
template <class Step, class Value>
  requires requires(Step step, Value value) { step.operation.take(value); }
GPUIMG_DETAIL_INLINE void take_value(Step& step, const Value& value) {
  step.operation.take(value);
}

}  // namespace gpuimg::detail
