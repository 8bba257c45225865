// Per-pixel steps whose parameters are either given once, or `per_image`.
#pragma once

#include <gpuimg/detail/step/per_image.cuh>
#include <gpuimg/detail/step/per_pixel.cuh>

namespace gpuimg::detail {

/// Where a run starts, in an image of `size`.
struct site {
  int x;
  int y;
  extent size;
};

/// Each run through `operation(run, site, first value, second value)`. The values are held as per_image.cuh describes,
/// and one that is `no_value` is left out. `operation.check(first value)` may refuse one that is given once.
template <readable_image Source, class Operation, class First, class Second = fixed_value<no_value>>
struct adjusted {
  static constexpr step_traits traits{
      .reads = reading::per_pixel, .reads_table = true, .is_costly = is_costly_operation<Operation>};

  Source source;
  Operation operation;
  First first;
  Second second{};
  using inputs = gpuimg::inputs<&adjusted::source, &adjusted::first, &adjusted::second>;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE unwritable<typename Operation::output> operator()(int x, int y) const {
    return finish(as_run(source(x, y)), x, y)[0];
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <class P, int N>
  GPUIMG_DETAIL_INLINE pixel_run<typename Operation::output, N> finish(const pixel_run<P, N>& run, int x, int y) const {
    if constexpr (std::is_same_v<Second, fixed_value<no_value>>) {
      return operation(run, site{x, y, size()}, first());
    } else {
      return operation(run, site{x, y, size()}, first(), second());
    }
  }

  template <class Other>
  adjusted<Other, Operation, First, Second> with_inputs(const Other& other, const First&, const Second&) const {
    return {other, operation, first, second};
  }

  status check() const {
    if constexpr (picks_value<First>) {
      return {};
    } else {
      return operation.check(first());
    }
  }
};

template <class Source, class Operation, class... Held>
adjusted<Source, Operation, Held...> adjust(const Source& source, const Operation& operation, const Held&... values) {
  return {source, operation, values...};
}

/// The step that applies `Operation{settings...}` of the source's pixel type. A value given once is held as its
/// `parameter`.
template <template <class> class Operation, class Given, class... Settings>
auto adjust_by(Given given, Settings... settings) {
  return adaptor{[=]<class Source>(Source source) {
    using operation = Operation<pixel_t<Source>>;
    return detail::adjust(source, operation{settings...}, held_as<typename operation::parameter>(given));
  }};
}

/// The run of `change(pixel)`.
template <class P, int N, class Change>
GPUIMG_DETAIL_INLINE auto each_of(const pixel_run<P, N>& run, Change change) {
  return make_run<decltype(change(run[0])), N>([&](int i) { return change(run[i]); });
}

/// The pixel whose first `Count` channels are `change(value, c)`, and whose others are kept.
template <int Count, class P, class Change>
GPUIMG_DETAIL_INLINE P with_first(const P& value, Change change) {
  const auto own = detail::unpack(value);
  return make_pixel<P>([&](int c) -> channel_t<P> { return c < Count ? change(own[c], c) : own[c]; });
}

/// Changes all channels but a declared alpha.
template <class P, class Change>
GPUIMG_DETAIL_INLINE P with_tones(const P& value, Change change) {
  return with_first<tone_count<P>>(value, change);
}

/// What an operation that each image has or has not starts with.
template <class P>
struct flagged_operation {
  using output = P;
  using parameter = bool;

  static status check(bool) { return {}; }
};

}  // namespace gpuimg::detail
