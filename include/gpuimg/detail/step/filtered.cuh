// The step that the library's own window filters share.
//
// A filter has `window`, which is its `window_traits`; `sides`; `check()`; and `apply<N>(at)`, which makes a run from
// one of the windows of detail/sample/window_access.cuh.
#pragma once

#include <gpuimg/detail/sample/window_access.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

/// The bordered `Source` through a filter.
template <readable_image Source, class Filter>
struct filtered {
  static constexpr step_traits traits{.reads = reading::by_window, .knows_reach = true};
  static constexpr window_traits window = Filter::window;

  Source source;
  Filter filter;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE extent sides() const { return filter.sides; }
  GPUIMG_HOST_DEVICE rect reach(rect area) const { return with_halo(area, sides()); }

  GPUIMG_DETAIL_OUTLINE unwritable<typename Filter::output> operator()(int x, int y) const {
    return apply<1>(chain_window<Source>{source, {x, y}})[0];
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<typename Filter::output, N> apply(const At& at) const {
    return filter.template apply<N>(at);
  }

  template <class Other>
  filtered<Other, Filter> with_inputs(const Other& other) const {
    return {other, filter};
  }

  status check() const { return filter.check(); }
};

template <class Source, class Filter>
filtered(Source, Filter) -> filtered<Source, Filter>;

}  // namespace gpuimg::detail
