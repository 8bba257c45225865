// The two usual ways to fit an image to a network's input without stretching it.
#pragma once

#include <gpuimg/core/matrix.cuh>
#include <gpuimg/ops/pad.cuh>
#include <gpuimg/ops/resize.cuh>

namespace gpuimg {

/// Where the whole of an image lands in another. Its functions work in your own kernels.
struct placement {
  extent source;
  rect area;  ///< In the destination, which it may leave.

  /// Where a place in the destination lies in the source. Whole numbers are pixel centres.
  GPUIMG_HOST_DEVICE position to_source(position at) const {
    return {(at.x + 0.5 - area.x) * source.width / area.width - 0.5,
            (at.y + 0.5 - area.y) * source.height / area.height - 0.5};
  }

  /// The same for a box, which is not clipped.
  GPUIMG_HOST_DEVICE box to_source(box at) const {
    const auto x = [&](float edge) { return (edge - float(area.x)) * float(source.width) / float(area.width); };
    const auto y = [&](float edge) { return (edge - float(area.y)) * float(source.height) / float(area.height); };
    return {x(at.left), y(at.top), x(at.right), y(at.bottom)};
  }
};

/// As large as fits, and centred. An odd pixel of padding goes right or below.
GPUIMG_HOST_DEVICE inline placement letterbox_placement(extent from, extent to) {
  const auto side = [](int length) { return detail::clamp(length, 1, max_side); };
  const double ratio =
      detail::min_of(double(side(to.width)) / side(from.width), double(side(to.height)) / side(from.height));
  const int width = side(int(std::rint(side(from.width) * ratio)));
  const int height = side(int(std::rint(side(from.height) * ratio)));
  return {from, {(side(to.width) - width) / 2, (side(to.height) - height) / 2, width, height}};
}

/// With its short side at `side`, its long one rounded down, and centred as torchvision's `CenterCrop` does.
GPUIMG_HOST_DEVICE inline placement centre_crop_placement(extent from, extent to, int side) {
  const auto scaled = [&](int length) {
    const std::int64_t exact = std::int64_t{side} * length / detail::max_of(detail::min_of(from.width, from.height), 1);
    return int(detail::clamp<std::int64_t>(exact, 1, 2 * max_side));
  };
  const auto offset = [](int length, int room) {
    const int spare = length - detail::clamp(room, 0, max_side);
    return spare < 0 ? -spare / 2 : -int(std::rint(spare / 2.0));
  };
  const extent size{scaled(from.width), scaled(from.height)};
  return {from, {offset(size.width, to.width), offset(size.height, to.height), size.width, size.height}};
}

namespace detail {

struct letterbox_rule {
  GPUIMG_HOST_DEVICE static placement place(extent from, extent to) { return letterbox_placement(from, to); }
  static status check(extent to) { return check_size("letterbox", to); }
};

struct centre_crop_rule {
  int side;

  GPUIMG_HOST_DEVICE placement place(extent from, extent to) const { return centre_crop_placement(from, to, side); }

  status check(extent to) const {
    if (side >= 1) return check_size("centre crop", to);
    return failure(status_code::bad_value, "resize_centre_crop side is %d; it must be at least 1", side);
  }
};

/// `Resized`, at the size and in the place that `Rule` gives.
template <class Resized, class Rule>
struct fitted : placed<Resized> {
  static constexpr step_traits traits{
      .reads = reading::shifted, .updates = updating::with_sizes, .has_background = true, .sets_size = true};

  Rule rule;

  GPUIMG_HOST_DEVICE void update(selection which) {
    const rect area = rule.place(this->source.source.size(), this->canvas).area;
    this->corner = {area.x, area.y};
    this->source.target = size_of(area);
    this->source.update(which);
  }

  template <class Other>
  fitted<Other, Rule> with_inputs(const Other& other) const {
    return {placed<Resized>::with_inputs(other), rule};
  }

  status check() const { return rule.check(this->canvas); }
};

template <class Rule, class Fill, class Filter>
auto fit_by(Rule rule, extent size, Fill fill, Filter filter) {
  return adaptor{[=]<class Source>(Source source) {
    auto scaled = source | views::resize({}, filter);
    fitted<decltype(scaled), Rule> step{{scaled, size, {}, as_pixel<pixel_t<Source>>(fill)}, rule};
    step.update({});
    return step;
  }};
}

}  // namespace detail

namespace views {

/// The image resized to `letterbox_placement` on a canvas of `size` that is otherwise `fill`: a pixel, or one number
/// for all channels.
template <class Fill = detail::zero_pixel, class Filter = detail::linear_filter>
auto letterbox(extent size, Fill fill = {}, Filter filter = {}) {
  return detail::fit_by(detail::letterbox_rule{}, size, fill, filter);
}

/// The image resized so that its short side is `side`, and the middle `size` of that, as torchvision's `Resize(side)`
/// and `CenterCrop`. What the image does not cover is zero. Refuses a side below 1.
template <class Filter = detail::pillow_filter<detail::pillow_curve::bilinear>>
auto resize_centre_crop(extent size, int side, Filter filter = {}) {
  return detail::fit_by(detail::centre_crop_rule{side}, size, detail::zero_pixel{}, filter);
}

}  // namespace views

/// Letterboxes `source` into a destination of any size.
template <class Source, class Destination, class Fill = detail::pixel_of<Source>, class Filter = detail::linear_filter,
          detail::stream_like Stream = cudaStream_t>
status letterbox(const Source& source, Destination&& destination, const Fill& fill = {}, Filter filter = {},
                 Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::letterbox(destination.size(), fill, filter), destination, stream);
}

/// Resizes the short side of `source` to `side`, and writes the middle of that to a destination of any size.
template <class Source, class Destination, class Filter = detail::pillow_filter<detail::pillow_curve::bilinear>,
          detail::stream_like Stream = cudaStream_t>
status resize_centre_crop(const Source& source, Destination&& destination, int side, Filter filter = {},
                          Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::resize_centre_crop(destination.size(), side, filter), destination, stream);
}

}  // namespace gpuimg
