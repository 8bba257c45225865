// Resizing.
#pragma once

#include <gpuimg/detail/sample/resize_area.cuh>
#include <gpuimg/detail/sample/resize_cubic.cuh>
#include <gpuimg/detail/sample/resize_linear.cuh>
#include <gpuimg/detail/sample/resize_nearest.cuh>
#include <gpuimg/detail/sample/resize_pillow.cuh>
#include <gpuimg/ops/resize_alpha.cuh>

namespace gpuimg {
namespace detail {

template <class Given>
concept filter_or_stream = is_stream<Given> || requires { std::remove_cvref_t<Given>::weighs_by_alpha; };

/// Stands where a resize may have a box.
struct whole_image {};

template <class P, class Filter>
GPUIMG_HOST_DEVICE auto resampler_between(const Filter& filter, extent from, whole_image, extent to) {
  return make_resampler<P>(filter, resize_axis(from.width, to.width), resize_axis(from.height, to.height));
}

template <class P, class Filter>
GPUIMG_HOST_DEVICE auto resampler_between(const Filter& filter, extent from, box part, extent to) {
  return make_resampler<P>(filter, box_axis(from.width, to.width, part.left, part.right),
                           box_axis(from.height, to.height, part.top, part.bottom));
}

inline status check_part(whole_image) { return {}; }

inline status check_part(box part) {
  if (is_box_side(part.left, part.right) && is_box_side(part.top, part.bottom)) return {};
  return failure(status_code::bad_value,
                 "resize box is {left=%g, top=%g, right=%g, bottom=%g}; each edge must be from -%d to %d, and each "
                 "side at least %g pixels",
                 part.left, part.top, part.right, part.bottom, max_side, max_side, shortest_box_side);
}

template <readable_image Source, class Filter, class Part = whole_image>
struct resized {
  static constexpr step_traits traits{
      .reads = reading::separably, .updates = updating::with_sizes, .knows_reach = true, .sets_size = true};
  using resampler_type = decltype(resampler_between<pixel_t<Source>>(std::declval<Filter>(), {}, Part{}, {}));

  Source source;
  extent target;
  Filter filter;
  Part part;
  resampler_type resampler = resampler_between<pixel_t<Source>>(filter, source.size(), part, target);

  GPUIMG_HOST_DEVICE void update(selection which) {
    if (which.is_read) resampler = resampler_for<pixel_t<Source>>();
  }

  GPUIMG_HOST_DEVICE extent size() const { return target; }
  GPUIMG_HOST_DEVICE void set_size(extent size) { target = size; }

  GPUIMG_DETAIL_OUTLINE unwritable<pixel_t<Source>> operator()(int x, int y) const {
    if constexpr (short_resampler<resampler_type>) {
      return filter_pixel(source, resampler, x, y);
    } else {
      if constexpr (sometimes_short<resampler_type>) {
        if (resampler.most_taps() <= 2) return filter_pixel(source, resampler.two_taps, x, y);
        if (resampler.most_taps() <= 4) return filter_pixel(source, resampler.four_taps, x, y);
      }
      return resampler.pixel([&](int left, int row) { return gather_run<4>(source, left, row); }, x, y);
    }
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  GPUIMG_HOST_DEVICE rect reach(rect area) const {
    const int x = clamp(area.x, 0, target.width - 1);
    const int y = clamp(area.y, 0, target.height - 1);
    const extent count{min_of(area.width, target.width), min_of(area.height, target.height)};
    if constexpr (short_resampler<resampler_type>) {
      // Rounding can move a window by a pixel.
      const auto span = [](double step, int outputs) {
        return int(min_of((outputs - 1) * step + 2.001, double(max_side))) + resampler_type::taps - 1;
      };
      return {resampler.column(x).first, clamp(resampler.row(y).first, 0, source.size().height - 1),
              span(resampler.horizontal.step, count.width), span(resampler.vertical.step, count.height)};
    } else {
      return {resampler.horizontal.tap_range(x).first, resampler.vertical.tap_range(y).first,
              resampler.horizontal.span(count.width), resampler.vertical.span(count.height)};
    }
  }

  GPUIMG_HOST_DEVICE bool only_copies() const {
    if constexpr (std::is_same_v<Part, box>) {
      if (part.left != 0 || part.top != 0 || part.right != float(target.width) || part.bottom != float(target.height))
        return false;
    }
    return source.size() == target;
  }

  /// Whether its engine loads each source pixel about once, or less.
  bool reads_pixels_once() const {
    if constexpr (short_resampler<resampler_type>) {
      return min_of(resampler.horizontal.step, resampler.vertical.step) >= resampler_type::taps;
    } else if constexpr (sometimes_short<resampler_type>) {
      return resampler.most_taps() > 4 && !resampler.goes_down_first();
    } else {
      if (resampler.goes_down_first()) return false;
      return resampler.horizontal.span(9) - resampler.horizontal.span(1) >= 2 * 8;  // It shrinks by 2 or more.
    }
  }

  template <class Other>
  resized<Other, Filter, Part> with_inputs(const Other& other) const {
    return {other, target, filter, part, resampler};
  }

  /// The same resize of an image of the same size.
  template <class Other>
  resized<Other, Filter, Part> over_other_pixels(const Other& other) const {
    return {other, target, filter, part, resampler_for<pixel_t<Other>>()};
  }

  template <class P>
  GPUIMG_HOST_DEVICE auto resampler_for() const {
    auto made = resampler_between<P>(filter, source.size(), part, target);
    if constexpr (!short_resampler<resampler_type> && !sizes_vary<Source>) made.take_tables(resampler);
    return made;
  }

  status check() const {
    if (status result = check_size("resize", target); !result) return result;
    if (status result = check_part(part); !result) return result;
    return filter.check(source.size());
  }
};

/// A `Step` that sets its own size, at the size of each image of a list.
template <class Step, class List>
struct sized_for_list : Step {
  static constexpr step_traits traits{.reads = Step::traits.reads,
                                      .updates = updating::picks_image,
                                      .sizes_differ = true,
                                      .has_background = Step::traits.has_background,
                                      .follows_list = true};

  List targets;

  GPUIMG_HOST_DEVICE int count() const { return targets.count(); }
  int source_count() const { return count(); }

  GPUIMG_DETAIL_INLINE void update(selection which) {
    select_image(this->source, which);
    this->set_size(targets[which.index].size());
    Step::update(which);
  }

  template <class Other>
  auto with_inputs(const Other& other) const {
    return sized_for_list<decltype(Step::with_inputs(other)), List>{Step::with_inputs(other), targets};
  }
};

template <class Image>
inline constexpr bool would_turn = traits_of_step<Image>.keeps_sides;
template <class Source, class Operation>
inline constexpr bool would_turn<mapped<Source, Operation>> = would_turn<Source>;

/// `source`, for a step that takes images of any size and gives one size. It may then swap its sides as it is read.
template <class Source>
auto free_to_turn(const Source& source) {
  if constexpr (traits_of_step<Source>.keeps_sides) {
    return source.free_to_turn();
  } else if constexpr (would_turn<Source>) {
    // Only the turn itself can do without a size, so a per-pixel step after it moves before it.
    const auto turned = free_to_turn(source.source);
    return turned.with_inputs(source.with_inputs(turned.source), turned.turn);
  } else {
    return source;
  }
}

template <class Filter, class Source>
concept is_weighed_by_alpha = pixel<pixel_t<Source>> && Filter::weighs_by_alpha && declares_alpha<pixel_t<Source>> &&
                              content_of<Source> != content::premultiplied;

/// The resize that `make(input)` returns, over `source` and with alpha as `Filter` has it.
template <class Filter, class Source, class Make>
auto resize_by(const Source& source, Make make) {
  if constexpr (is_weighed_by_alpha<Filter, Source>) {
    straightened<decltype(make(weighed_by_alpha<Source>{{source}}))> step{{make(weighed_by_alpha<Source>{{source}})}};
    step.update({});
    return step;
  } else {
    return make(source);
  }
}

/// For a size that is right only for the source's present one, or a filter that is.
template <class Source, class Filter, class Part = whole_image>
auto resize_as_it_lies(const Source& source, extent size, Filter filter, Part part = {}) {
  return resize_by<Filter>(
      source, [&]<class Input>(const Input& input) { return resized<Input, Filter, Part>{input, size, filter, part}; });
}

template <class Filter, class Part>
auto resize_step(extent size, Filter filter, Part part) {
  return adaptor{[=](auto source) { return resize_as_it_lies(free_to_turn(source), size, filter, part); }};
}

template <class List, class Filter, class Part>
  requires image_batch<List>
auto resize_step(const List& list, Filter filter, Part part) {
  return adaptor{[=](auto source) {
    return resize_by<Filter>(free_to_turn(source), [&]<class Input>(const Input& input) {
      return sized_for_list<resized<Input, Filter, Part>, List>{{input, list[0].size(), filter, part}, list};
    });
  }};
}

/// The size of a destination or, for a list, the list that has a size for each image.
template <class Destination>
auto sizes_of(const Destination& destination) {
  if constexpr (is_list<Destination>) {
    return as_view(destination);
  } else {
    return destination.size();
  }
}

template <class Source, class Destination, class Part, class Stream, class Filter = linear_filter>
status write_resized(const Source& source, Destination& destination, Part part, Stream& stream, Filter filter = {}) {
  return gpuimg::copy(source | resize_step(sizes_of(destination), filter, part), destination, stream);
}

}  // namespace detail

namespace views {

/// The image stretched to `size`, outer edge to outer edge.
template <class Filter = detail::linear_filter>
auto resize(extent size, Filter filter = {}) {
  return detail::resize_step(size, filter, detail::whole_image{});
}

/// Each image stretched to the size of its fellow in `list`, which as a rule is the chain's destination.
template <class View, class Filter = detail::linear_filter>
auto resize(const view_list<View>& list, Filter filter = {}) {
  return detail::resize_step(detail::as_view(list), filter, detail::whole_image{});
}

/// The box `part` of the image stretched to `size`, as Pillow's `resize(size, filter, box)`. Its edges may be
/// fractional, the filter sees past them, and it may reach past the image. Refuses a box that is empty or not finite.
template <class Filter>
auto resize(extent size, Filter filter, box part) {
  return detail::resize_step(size, filter, part);
}

}  // namespace views

/// Stretches `source` to the size of `destination`, or of each image of a `view_list`.
template <class Source, class Destination, detail::filter_or_stream Filter = detail::linear_filter,
          detail::stream_like Stream = cudaStream_t>
status resize(const Source& source, Destination&& destination, Filter&& filter = {}, Stream&& stream = nullptr) {
  const auto write = [&](auto&... rest) {
    return detail::write_resized(source, destination, detail::whole_image{}, rest...);
  };
  return detail::call_with_stream(write, filter, stream);
}

/// The same for the box `part` of `source`.
template <class Source, class Destination, class Filter, detail::stream_like Stream = cudaStream_t>
status resize(const Source& source, Destination&& destination, Filter filter, box part, Stream&& stream = nullptr) {
  return detail::write_resized(source, destination, part, stream, filter);
}

}  // namespace gpuimg
