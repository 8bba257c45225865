// A struct of your own as a step of a chain.
#pragma once

#include <gpuimg/detail/step/pipe.cuh>

namespace gpuimg::views {

/// Makes `wrap(source, others...)`, which returns an image, a step that can follow a `|`. The source and the `others`
/// may be owners, views, batches or chains: `wrap` gets each as an image that a struct can hold.
template <class Wrap, class... Others>
auto step(Wrap wrap, Others&&... others) {
  return detail::step_over(wrap, std::forward<Others>(others)...);
}

/// The step that does nothing, such as for an option of `one_of`.
inline auto unchanged() {
  return detail::adaptor{[](auto source) { return source; }};
}

}  // namespace gpuimg::views
