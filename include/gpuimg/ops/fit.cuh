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

  /// As `to_source`, but what lies in the padding lands on the source's outermost pixel centres.
  GPUIMG_HOST_DEVICE position to_source_clipped(position at) const {
    at = to_source(at);
    return {detail::clamp(at.x, 0.0, source.width - 1.0), detail::clamp(at.y, 0.0, source.height - 1.0)};
  }

  /// The part of the box that lies in the source. It has no area if the box is all padding.
  GPUIMG_HOST_DEVICE box to_source_clipped(box at) const {
    at = to_source(at);
    const auto x = [&](float edge) { return detail::clamp(edge, 0.0F, float(source.width)); };
    const auto y = [&](float edge) { return detail::clamp(edge, 0.0F, float(source.height)); };
    return {x(at.left), y(at.top), x(at.right), y(at.bottom)};
  }

  /// Takes places and boxes from the source to the destination.
  GPUIMG_HOST_DEVICE affine matrix() const {
    return affine::between({0, 0, float(source.width), float(source.height)},
                           {float(area.x), float(area.y), float(area.x + area.width), float(area.y + area.height)});
  }
};

/// The first three are the settings of Ultralytics' `LetterBox`.
struct letterbox_options {
  bool grows = true;    ///< Its `scaleup`: whether a small image is enlarged.
  bool centred = true;  ///< Its `center`. If not, the image lies at the top left.
  int stride = 0;       ///< Its `auto`, if not 0: the canvas loses whole multiples of this from its padding.
  bool rounds_up =
      false;  ///< Whether the image's other side is rounded up, as LLaVA-NeXT does, and not to the nearest.
};

/// The settings of Hugging Face's Pillow processors.
struct centre_crop_options {
  int longest = 0;           ///< A cap on the long side, if not 0.
  bool rounds_down = false;  ///< Where a spare pixel is odd, torchvision rounds the offset to even and they round down.
  bool centred = true;       ///< If not, the image lies at the top left, as DETR pads it.
};

namespace detail {

GPUIMG_HOST_DEVICE inline int as_side(int length) { return clamp(length, 1, max_side); }

GPUIMG_HOST_DEVICE inline extent letterboxed_size(extent from, extent to, letterbox_options options) {
  const double fitting =
      min_of(double(as_side(to.width)) / as_side(from.width), double(as_side(to.height)) / as_side(from.height));
  const auto scaled = [&, ratio = options.grows ? fitting : min_of(fitting, 1.0)](int length, int room) {
    const double exact = as_side(length) * ratio;
    return as_side(min_of(int(options.rounds_up ? std::ceil(exact) : std::rint(exact)), room));
  };
  return {scaled(from.width, to.width), scaled(from.height, to.height)};
}

}  // namespace detail

/// The size of a letterbox's canvas, which without a `stride` is `to`.
GPUIMG_HOST_DEVICE inline extent letterbox_size(extent from, extent to, letterbox_options options) {
  if (options.stride <= 0 || to.width != detail::as_side(to.width) || to.height != detail::as_side(to.height))
    return to;
  const extent size = detail::letterboxed_size(from, to, options);
  return {size.width + (to.width - size.width) % options.stride,
          size.height + (to.height - size.height) % options.stride};
}

/// As large as fits, and centred. An odd pixel of padding goes right or below.
GPUIMG_HOST_DEVICE inline placement letterbox_placement(extent from, extent to, letterbox_options options = {}) {
  const extent size = detail::letterboxed_size(from, to, options);
  const extent canvas = letterbox_size(from, to, options);
  const auto offset = [&](int length, int room) { return options.centred ? (detail::as_side(room) - length) / 2 : 0; };
  return {from, {offset(size.width, canvas.width), offset(size.height, canvas.height), size.width, size.height}};
}

/// With its short side at `side` and its long one rounded down. If that would pass `longest`, both are smaller, as
/// Hugging Face's `shortest_edge` and `longest_edge` have it.
GPUIMG_HOST_DEVICE inline extent short_side_size(extent from, int side, int longest = 0) {
  const double shorter = detail::max_of(detail::min_of(from.width, from.height), 1);
  const double longer = detail::max_of(detail::max_of(from.width, from.height), 1);
  const bool is_capped = longest > 0 && detail::multiply(detail::divide(longer, shorter), double(side)) > longest;
  const double exact = is_capped ? detail::divide(detail::multiply(double(longest), shorter), longer) : side;
  const double made = std::rint(exact);
  const auto bounded = [](double length) { return int(detail::clamp(length, 1.0, 2.0 * max_side)); };
  const int other = bounded(made == shorter ? longer : detail::divide(detail::multiply(exact, longer), shorter));
  return from.width < from.height ? extent{bounded(made), other} : extent{other, bounded(made)};
}

/// At its `short_side_size`, and centred as torchvision's `CenterCrop` does.
GPUIMG_HOST_DEVICE inline placement centre_crop_placement(extent from, extent to, int side,
                                                          centre_crop_options options = {}) {
  const auto offset = [&](int length, int room) {
    const int spare = options.centred ? length - detail::clamp(room, 0, max_side) : 0;
    return options.rounds_down ? -(spare >> 1) : spare < 0 ? -spare / 2 : -int(std::rint(spare / 2.0));
  };
  const extent size = short_side_size(from, side, options.longest);
  return {from, {offset(size.width, to.width), offset(size.height, to.height), size.width, size.height}};
}

namespace detail {

struct letterbox_rule {
  extent wanted;
  letterbox_options options;

  GPUIMG_HOST_DEVICE placement place(extent from) const { return letterbox_placement(from, wanted, options); }
  extent canvas(extent from) const { return letterbox_size(from, wanted, options); }

  status check(extent from, extent to) const {
    if (options.stride < 0)
      return failure(status_code::bad_value, "letterbox stride is %d; it must not be negative", options.stride);
    if (const extent own = canvas(from); own != to) {
      return failure(status_code::size_mismatch, "letterbox with a stride makes this image %dx%d, but the first %dx%d",
                     own.width, own.height, to.width, to.height);
    }
    return check_size("letterbox", to);
  }
};

struct centre_crop_rule {
  extent wanted;
  int side;
  centre_crop_options options;

  GPUIMG_HOST_DEVICE placement place(extent from) const { return centre_crop_placement(from, wanted, side, options); }
  extent canvas(extent) const { return wanted; }

  status check(extent, extent to) const {
    if (options.longest < 0)
      return failure(status_code::bad_value, "resize_centre_crop longest is %d; it must not be negative",
                     options.longest);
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

  GPUIMG_HOST_DEVICE void set_size(extent size) { this->canvas = rule.wanted = size; }

  GPUIMG_HOST_DEVICE void update(selection which) {
    const rect area = rule.place(input_of_resize(this->source).size()).area;
    this->corner = {area.x, area.y};
    resize_in(this->source).target = size_of(area);
    update_resize(this->source, which);
  }

  template <class Other>
  fitted<Other, Rule> with_inputs(const Other& other) const {
    return {placed<Resized>::with_inputs(other), rule};
  }

  status check() const {
    const auto& input = input_of_resize(this->source);
    const extent size = input.size();
    // The host cannot tell whether such an input has swapped its sides.
    if constexpr (traits_of_step<std::remove_cvref_t<decltype(input)>>.is_attached) {
      if (status result = rule.check({size.height, size.width}, this->canvas); !result) return result;
    }
    return rule.check(size, this->canvas);
  }
};

template <class Rule, class Fill, class Filter>
auto fit_by(Rule rule, Fill fill, Filter filter) {
  return adaptor{[=]<class Source>(Source source) {
    auto scaled = source | views::resize({}, filter);
    fitted<decltype(scaled), Rule> step{{scaled, rule.canvas(source.size()), {}, as_pixel<pixel_t<Source>>(fill)},
                                        rule};
    step.update({});
    return step;
  }};
}

/// `make_step(size)` at a size, or at that of each image of a list.
template <class Sizes, class MakeStep>
auto fit_to(const Sizes& sizes, MakeStep make_step) {
  if constexpr (image_batch<Sizes>) {
    return adaptor{[=, step = make_step(sizes[0].size())](auto source) {
      return sized_for_list<decltype(source | step), Sizes>{source | step, sizes};
    }};
  } else {
    return make_step(sizes);
  }
}

}  // namespace detail

namespace views {

/// The image resized to `letterbox_placement` on a canvas of `size` that is otherwise `fill`: a pixel, or one number
/// for all channels. With a `stride` the canvas is `letterbox_size`, which the images of a list must agree on.
template <class Fill = detail::zero_pixel, class Filter = detail::linear_filter>
auto letterbox(extent size, Fill fill = {}, Filter filter = {}, letterbox_options options = {}) {
  return detail::fit_by(detail::letterbox_rule{size, options}, fill, filter);
}

/// The same on a canvas of the size of each image of `list`, which as a rule is the chain's destination.
template <class View, class Fill = detail::zero_pixel, class Filter = detail::linear_filter>
auto letterbox(const view_list<View>& list, Fill fill = {}, Filter filter = {}, letterbox_options options = {}) {
  return detail::fit_to(detail::as_view(list), [&](extent size) { return letterbox(size, fill, filter, options); });
}

/// The image resized so that its short side is `side`, and the middle `size` of that, as torchvision's `Resize(side)`
/// and `CenterCrop`. What the image does not cover is zero. Refuses a side below 1.
template <class Filter = detail::pillow_filter<detail::pillow_curve::bilinear>>
auto resize_centre_crop(extent size, int side, Filter filter = {}, centre_crop_options options = {}) {
  return detail::fit_by(detail::centre_crop_rule{size, side, options}, detail::zero_pixel{}, filter);
}

}  // namespace views

/// Letterboxes `source` into a destination of any size, or into each image of a `view_list`.
template <class Source, class Destination, class Fill = detail::pixel_of<Source>,
          class Filter = detail::left_out<detail::linear_filter>, detail::stream_like Stream = cudaStream_t>
status letterbox(const Source& source, Destination&& destination, Fill&& fill = {}, Filter&& filter = {},
                 Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return detail::fit_to(detail::sizes_of(destination),
                          [&](extent size) { return views::letterbox(size, options...); });
  };
  return detail::write_step(source, destination, step, fill, filter, stream);
}

/// Resizes the short side of `source` to `side`, and writes the middle of that to a destination of any size, or to each
/// image of a `view_list`.
template <class Source, class Destination, class Filter = detail::pillow_filter<detail::pillow_curve::bilinear>,
          detail::stream_like Stream = cudaStream_t>
status resize_centre_crop(const Source& source, Destination&& destination, int side, Filter&& filter = {},
                          Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return detail::fit_to(detail::sizes_of(destination),
                          [&](extent size) { return views::resize_centre_crop(size, side, options...); });
  };
  return detail::write_step(source, destination, step, filter, stream);
}

}  // namespace gpuimg
