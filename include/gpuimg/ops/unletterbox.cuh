// The way back from a network's mask or class scores to the frame that it saw.
#pragma once

#include <gpuimg/ops/fit.cuh>

namespace gpuimg {
namespace detail {

/// Where a frame lies in a map of `size` that covers the whole `canvas`.
struct frame_in_map {
  placement where;
  extent canvas;
  rect pixels;  ///< Those that the frame touches. The rest is padding, which no filter should see.
  box part;     ///< Counted from their corner.

  frame_in_map(placement given, extent whole_canvas, extent size)
      : where(given), canvas(whole_canvas), pixels(), part() {
    const auto fit = [](double first, int length, int room, int map, int& start, int& count, float& low, float& high) {
      const auto in_map = [&](double edge) { return edge * map / max_of(room, 1); };
      start = int(clamp(std::floor(in_map(first)), 0.0, max_of(map - 1.0, 0.0)));
      count = int(clamp(std::ceil(in_map(first + length)), start + 1.0, double(max_of(map, 1)))) - start;
      low = float(in_map(first) - start);
      high = float(in_map(first + length) - start);
    };
    fit(where.area.x, where.area.width, canvas.width, size.width, pixels.x, pixels.width, part.left, part.right);
    fit(where.area.y, where.area.height, canvas.height, size.height, pixels.y, pixels.height, part.top, part.bottom);
  }

  status check(const char* step) const {
    if (status result = check_size("the placement's source", where.source); !result) return result;
    if (!is_empty(canvas) && !is_empty(size_of(where.area)) && check_part(part)) return {};
    return failure(
        status_code::bad_size,
        "%s has a frame of %dx%d at (%d, %d) on a canvas of %dx%d; neither may be empty or far from the other", step,
        where.area.width, where.area.height, where.area.x, where.area.y, canvas.width, canvas.height);
  }
};

template <readable_image Source>
struct frame_cut : cropped<Source> {
  static_assert(!size_varies<Source>, "gpuimg: unletterbox needs images of one size, not a list");

  frame_in_map frame;

  template <class Other>
  frame_cut<Other> with_inputs(const Other& other) const {
    return {{other, this->area}, frame};
  }

  status check() const {
    if (status result = frame.check("unletterbox"); !result) return result;
    return cropped<Source>::check();
  }
};

/// `Source` holds a map for each class, one below the other.
template <readable_image Source, class Class>
struct best_of_classes {
  static_assert(channel_count<pixel_t<Source>> == 1 && std::is_integral_v<Class> && !size_varies<Source>,
                "gpuimg: best_class needs scores of one channel and one size, and gives an integer type");
  static constexpr step_traits traits{.reads = reading::scattered, .sets_size = true};
  using score = pixel_t<Source>;
  using real = real_t<channel_t<score>>;

  Source source;
  int classes;
  int rows;  ///< Of each class.
  frame_in_map frame;
  linear_resampler<score, box_axis> resampler =
      resampler_between<score>(linear_filter{}, size_of(frame.pixels), frame.part, frame.where.source);

  GPUIMG_HOST_DEVICE extent size() const { return frame.where.source; }

  GPUIMG_DETAIL_INLINE Class operator()(int x, int y) const {
    const auto column = resampler.column(x);
    const slotted_rows window(resampler.row(y), frame.pixels.height);
    const int lefts[] = {frame.pixels.x + column.first,
                         frame.pixels.x + min_of(column.first + 1, frame.pixels.width - 1)};
    int best = 0;
    real highest = -real(unbounded());
    for (int index = 0; index < classes; ++index) {
      const auto across = [&](int slot) {
        const int row = index * rows + frame.pixels.y + window.y[slot];
        return resampler.across(make_run<score, 2>([&](int i) { return source(lefts[i], row); }), column.weights);
      };
      const real own = to_real<real>(detail::unpack(resampler.down({across(0), across(1)}, window.weights)[0])[0]);
      if (own > highest && !(fast_math && is_nan(own))) best = index, highest = own;
    }
    return Class(best);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <class Other>
  best_of_classes<Other, Class> with_inputs(const Other& other) const {
    return {other, classes, rows, frame};
  }

  status check() const {
    if (classes < 1 || std::uint64_t(classes - 1) > std::uint64_t(largest<Class>))
      return failure(status_code::bad_value,
                     "best_class has %d classes; there must be from 1 to %g, which its pixels can number", classes,
                     full_scale<Class>() + 1);
    if (source.size().height % classes == 0) return frame.check("best_class");
    return failure(status_code::size_mismatch, "best_class scores have %d rows, which is no multiple of the %d classes",
                   source.size().height, classes);
  }
};

}  // namespace detail

namespace views {

/// A map that covers a network's whole input `canvas`, at any resolution, brought to the size of the frame that lay
/// there. The padding takes no part.
template <class Filter = detail::linear_filter>
auto unletterbox(placement where, extent canvas, Filter filter = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    const detail::frame_in_map frame(where, canvas, source.size());
    return detail::frame_cut<Source>{{source, frame.pixels}, frame} | resize(where.source, filter, frame.part);
  }};
}

/// The number of the class whose score is highest after `unletterbox`. The source is the maps of all `classes`, one
/// below the other, as a CHW tensor has them. Ties go to the first, and NaN never wins.
template <class Class = std::uint8_t>
auto best_class(int classes, placement where, extent canvas) {
  return detail::adaptor{[=]<class Source>(Source source) {
    const int rows = source.size().height / detail::max_of(classes, 1);
    return detail::best_of_classes<Source, Class>{source, classes, rows, {where, canvas, {source.size().width, rows}}};
  }};
}

}  // namespace views

/// These two write what their views give, to a destination of the frame's size.
template <class Source, class Destination, class Filter = detail::linear_filter,
          detail::stream_like Stream = cudaStream_t>
status unletterbox(const Source& source, Destination&& destination, placement where, extent canvas,
                   Filter&& filter = {}, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) { return views::unletterbox(where, canvas, options...); };
  return detail::write_step(source, destination, step, filter, stream);
}

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status best_class(const Source& scores, Destination&& destination, int classes, placement where, extent canvas,
                  Stream&& stream = nullptr) {
  return gpuimg::copy(scores | views::best_class<detail::pixel_of<Destination>>(classes, where, canvas), destination,
                      stream);
}

}  // namespace gpuimg
