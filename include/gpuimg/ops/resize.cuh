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

template <readable_image Source, class Kernel>
struct resized {
  static constexpr reading reads = reading::separably;

  Source source;
  extent target;
  Kernel kernel;

  GPUIMG_HOST_DEVICE extent size() const { return target; }

  GPUIMG_DETAIL_OUTLINE pixel_t<Source> operator()(int x, int y) const {
    if constexpr (short_kernel<Kernel>) {
      return filter_pixel(source, kernel, x, y);
    } else {
      if constexpr (sometimes_short<Kernel>) {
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

}  // namespace detail

namespace views {

/// The image stretched to `size`, outer edge to outer edge.
template <class Filter = detail::linear_filter>
auto resize(extent size, Filter filter = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    const extent from = source.size();
    auto kernel = detail::resize_kernel<pixel_t<Source>>(filter, {from.width, size.width}, {from.height, size.height});
    return detail::resized<Source, decltype(kernel)>{source, size, kernel};
  }};
}

}  // namespace views

/// Stretches `source` to the size of `destination`.
template <class Source, class Destination, class Filter = detail::linear_filter>
status resize(const Source& source, Destination&& destination, Filter filter = {}, cudaStream_t stream = nullptr) {
  return gpuimg::copy(source | views::resize(destination.size(), filter), destination, stream);
}

}  // namespace gpuimg
