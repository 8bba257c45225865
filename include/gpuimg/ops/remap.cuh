// Sampling at places that the user gives: lens correction, optical flow, any distortion.
#pragma once

#include <gpuimg/ops/generate.cuh>
#include <gpuimg/ops/transform.cuh>
#include <gpuimg/ops/warped.cuh>

namespace gpuimg {
namespace detail {

struct place_of_pixel : no_parameters {
  extent periods;

  template <class P>
  GPUIMG_DETAIL_INLINE fixed_point operator()(const P& value) const {
    return fixed_place(value, periods);
  }
};

template <class Places>
struct table_map : mapped<Places, place_of_pixel> {
  static constexpr step_traits traits{.reads = reading::per_pixel, .is_attached = true};

  GPUIMG_HOST_DEVICE void set_source(extent, extent periods) { this->operation.periods = periods; }

  template <class Other>
  table_map<Other> with_inputs(const Other& other) const {
    return {{other, this->operation}};
  }
};

}  // namespace detail

namespace views {

/// Each pixel from the place that `map` holds for it. The map is an image of x and y, such as `float2`, and gives the
/// size. A place that is not finite counts as far outside.
template <detail::any_image Map, class Filter = detail::linear_filter, class Border = detail::zero_border>
auto remap(Map&& map, Filter filter = {}, Border outside = {}) {
  const auto sample = [=, known = detail::interpolating(filter)]<class Places>(auto source, Places places) {
    return detail::warp_by(source, detail::table_map<Places>{{places, {}}}, known, outside);
  };
  return views::step(sample, std::forward<Map>(map));
}

/// The same, from the `float2` or `position` that `function(x, y)` returns for each pixel of an image of `size`.
template <class Function, class Filter = detail::linear_filter, class Border = detail::zero_border>
auto remap(extent size, Function function, Filter filter = {}, Border outside = {}) {
  return remap(generate(size, function), filter, outside);
}

}  // namespace views

/// Samples `source` at the places of `map`: an image of the destination's size, or a function of (x, y).
template <class Source, class Destination, class Map, class Filter = detail::linear_filter,
          class Border = detail::left_out<detail::zero_border>, detail::stream_like Stream = cudaStream_t>
status remap(const Source& source, Destination&& destination, const Map& map, Filter&& filter = {},
             Border&& outside = {}, Stream&& stream = nullptr) {
  const extent size = detail::size_to_fill(destination);
  const auto step = [&](auto... options) {
    if constexpr (detail::any_image<Map>) {
      return views::remap(map, options...);
    } else {
      return views::remap(size, map, options...);
    }
  };
  return detail::write_warped(source, destination, step, detail::whole(size), filter, outside, stream);
}

}  // namespace gpuimg
