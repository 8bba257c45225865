// Putting an image on a larger canvas.
#pragma once

#include <gpuimg/detail/step/placed.cuh>
#include <gpuimg/ops/crop.cuh>

namespace gpuimg {
namespace detail {

/// A corner that gives the same pixels on any canvas, and is near enough not to overflow a sum.
GPUIMG_HOST_DEVICE inline point within_reach(point corner, extent periods = {}) {
  return {int(brought_near(corner.x, periods.width, 2.0 * max_side)),
          int(brought_near(corner.y, periods.height, 2.0 * max_side))};
}

/// A rectangle of an image that has a border, and so no edge to leave.
template <readable_image Bordered>
struct padded : cropped<Bordered> {
  static constexpr step_traits traits{.reads = reading::shifted, .updates = updating::with_sizes, .sets_size = true};

  point corner;

  GPUIMG_HOST_DEVICE void update(selection) {
    const point at = within_reach(corner, periods_of(this->source.border, this->source.size()));
    this->area = {-at.x, -at.y, this->area.width, this->area.height};
  }

  template <class Other>
  padded<Other> with_inputs(const Other& other) const {
    return {{other, this->area}, corner};
  }

  status check() const { return check_size("pad", this->size()); }
};

template <class Bordered>
GPUIMG_DETAIL_INLINE void take_value(padded<Bordered>& step, point corner) {
  step.corner = corner;
  step.update({});
}

template <class Source>
GPUIMG_DETAIL_INLINE void take_value(placed<Source>& step, point corner) {
  step.corner = within_reach(corner);
}

}  // namespace detail

namespace views {

/// The image with its top left at `corner` of a canvas of `size`, and the border all round. What leaves the canvas
/// is cut off. The corner may be `per_image`.
template <class Border = detail::zero_border, detail::one_or_each<point> Corner = point>
auto pad(extent size, Corner corner, Border outside = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    const point first = detail::first_of(corner, point{});
    auto bordered = detail::with_border(source, outside);
    if constexpr (detail::constant_kind<Border>) {
      return detail::steer(detail::placed<Source>{source, size, detail::within_reach(first), bordered.border.value},
                           corner);
    } else {
      detail::padded<decltype(bordered)> step{{bordered, detail::whole(size)}, first};
      step.update({});
      return detail::steer(step, corner);
    }
  }};
}

}  // namespace views

/// Puts `source` at `corner` of `destination`, and fills the rest from the border.
template <class Source, class Destination, class Border = detail::zero_border,
          detail::stream_like Stream = cudaStream_t, detail::one_or_each<point> Corner = point>
status pad(const Source& source, Destination&& destination, Corner corner, Border&& outside = {},
           Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::pad(detail::size_to_fill(destination), corner, options...);
  };
  return detail::write_step(source, destination, step, outside, stream);
}

}  // namespace gpuimg
