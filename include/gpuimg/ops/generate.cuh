// Images that are made by the user's own function of (x, y).
#pragma once

#include <gpuimg/detail/step/user_function.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <class Function>
struct generated {
  static constexpr step_traits traits{
      .calls_user = true, .has_host_lambda = is_host_lambda<Function>(), .is_costly = true};
  using pixel_type = user_result_t<Function, int, int>;
  static_assert(!std::is_same_v<pixel_type, no_result>,
                "gpuimg: this function must take (int x, int y), and return a pixel");

  extent area;
  Function function;

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return area; }

  template <bool OnDevice = false>
  GPUIMG_DETAIL_INLINE unwritable<pixel_type> operator()(int x, int y) const {
    return call_user<pixel_type, OnDevice>(function, x, y);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;
};

}  // namespace detail

namespace views {

/// An image of `size` whose pixel at (x, y) is `function(x, y)`, of any type. It holds no memory, and starts a chain.
template <class Function>
auto generate(extent size, Function function) {
  return detail::generated<Function>{size, function};
}

}  // namespace views

/// Writes `function(x, y)` to each pixel of `destination`.
template <class Destination, class Function, detail::stream_like Stream = cudaStream_t>
status generate(Destination&& destination, Function function, Stream&& stream = nullptr) {
  return gpuimg::copy(views::generate(detail::size_to_fill(destination), function), destination, stream);
}

}  // namespace gpuimg
