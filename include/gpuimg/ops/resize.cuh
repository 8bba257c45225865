// Resizing.
#pragma once

#include <gpuimg/engine/copy.cuh>
#include <gpuimg/sample/resize_area.cuh>
#include <gpuimg/sample/resize_cubic.cuh>
#include <gpuimg/sample/resize_linear.cuh>
#include <gpuimg/sample/resize_nearest.cuh>
#include <gpuimg/sample/resize_pillow.cuh>

namespace gpuimg {
namespace detail {

template <class P, class Filter>
GPUIMG_HOST_DEVICE auto kernel_between(const Filter& filter, extent from, extent to) {
  return resize_kernel<P>(filter, resize_axis(from.width, to.width), resize_axis(from.height, to.height));
}

template <readable_image Source, class Filter>
struct resized {
  static constexpr reading reads = reading::separably;
  using kernel_type = decltype(kernel_between<pixel_t<Source>>(std::declval<Filter>(), {}, {}));

  Source source;
  extent target;
  Filter filter;
  kernel_type kernel = kernel_between<pixel_t<Source>>(filter, source.size(), target);

  GPUIMG_HOST_DEVICE void refit() { kernel = kernel_between<pixel_t<Source>>(filter, source.size(), target); }

  GPUIMG_HOST_DEVICE extent size() const { return target; }

  GPUIMG_DETAIL_OUTLINE pixel_t<Source> operator()(int x, int y) const {
    if constexpr (short_kernel<kernel_type>) {
      return filter_pixel(source, kernel, x, y);
    } else {
      if constexpr (sometimes_short<kernel_type>) {
        if (kernel.most_taps() <= 2) return filter_pixel(source, kernel.two_taps, x, y);
        if (kernel.most_taps() <= 4) return filter_pixel(source, kernel.four_taps, x, y);
      }
      return kernel.pixel([&](int left, int row) { return gather_run<4>(source, left, row); }, x, y);
    }
  }

  status check() const {
    if (status result = check_size("resize", target); !result) return result;
    return check_parameters(kernel);
  }
};

/// Resized to the size of each image of a list.
template <class Resized, class List>
struct resized_for_list : Resized {
  static constexpr bool varies = true;

  List targets;

  GPUIMG_HOST_DEVICE int count() const { return targets.count(); }

  template <bool OnlySizes>
  GPUIMG_DETAIL_INLINE void turn_to(int index) {
    detail::turn_to<OnlySizes>(this->source, index);
    this->target = targets[index].size();
    this->refit();
  }
};

}  // namespace detail

namespace views {

/// The image stretched to `size`, outer edge to outer edge.
template <class Filter = detail::linear_filter>
auto resize(extent size, Filter filter = {}) {
  return detail::adaptor{
      [=]<class Source>(Source source) { return detail::resized<Source, Filter>{source, size, filter}; }};
}

}  // namespace views

/// Stretches `source` to the size of `destination`, or of each image of a `view_list`.
template <class Source, class Destination, class Filter = detail::linear_filter>
status resize(const Source& source, Destination&& destination, Filter filter = {}, cudaStream_t stream = nullptr) {
  if constexpr (requires { destination.size(); }) {
    return gpuimg::copy(source | views::resize(destination.size(), filter), destination, stream);
  } else {
    auto list = detail::as_destination(destination);
    auto first = source | views::resize(list[0].size(), filter);
    if (status result = detail::check_counts(first, "source", list.count(), "destination"); !result) return result;
    return gpuimg::copy(detail::resized_for_list<decltype(first), decltype(list)>{first, list}, list, stream);
  }
}

}  // namespace gpuimg
