// The user's own function of the pixels round each pixel.
#pragma once

#include <gpuimg/core/neighbourhood.cuh>
#include <gpuimg/detail/step/user_function.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

/// The bordered `Source` through `Function`.
template <readable_image Source, class Function, int Width, int Height>
struct windowed {
  static constexpr step_traits traits{.reads = reading::by_window,
                                      .calls_user = true,
                                      .has_host_lambda = is_host_lambda<Function>(),
                                      .knows_reach = true};
  static constexpr bool on_device = reads_from<Source, memory_space::device>;
  static constexpr window_traits window{window_work::unknown, {Width, Height}};
  using neighbourhood_type = neighbourhood<pixel_t<Source>, Width, Height>;
  using pixel_type = user_result_t<Function, neighbourhood_type>;
  static_assert(!std::is_same_v<pixel_type, no_result>,
                "gpuimg: window's function must take a gpuimg::neighbourhood<the source's pixel, Width, Height>, and "
                "return a pixel");

  Source source;
  Function function;

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE static extent sides() { return {Width, Height}; }
  GPUIMG_HOST_DEVICE static rect reach(rect area) { return with_halo(area, sides()); }

  template <class Other>
  windowed<Other, Function, Width, Height> with_inputs(const Other& other) const {
    return {other, function};
  }

  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> apply(const At& at) const {
    return make_run<pixel_type, N>([&](int i) { return call({at.centre() + i * sizeof(pixel_t<Source>), at.pitch}); });
  }

  template <bool OnDevice = on_device>
  GPUIMG_DETAIL_INLINE pixel_type call(const neighbourhood_type& at) const {
    return call_user<pixel_type, OnDevice>(function, at);
  }

  template <bool OnDevice = on_device>
  GPUIMG_DETAIL_OUTLINE unwritable<pixel_type> operator()(int x, int y) const {
    constexpr int bytes = sizeof(pixel_t<Source>);
    alignas(pixel_t<Source>) unsigned char gathered[Height][Width][bytes];
    GPUIMG_DETAIL_NO_UNROLL
    for (int i = 0; i < Width * Height; ++i) {
      const pixel_t<Source> value = source(x + i % Width - Width / 2, y + i / Width - Height / 2);
      memcpy(gathered[i / Width][i % Width], &value, bytes);
    }
    return call<OnDevice>(
        {reinterpret_cast<unsigned char*>(gathered) + (Height / 2 * Width + Width / 2) * bytes, Width * bytes});
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;
};

}  // namespace detail

namespace views {

/// Each pixel replaced by `function(at)`, of any type, where `at(dx, dy)` is a pixel of the `Width` by `Height` round
/// it and `at(0, 0)` the pixel itself. The function may be called more than once for a pixel, in any order, and for
/// neighbourhoods past the image's edge whose result is dropped.
template <int Width, int Height, class Function, class Border = detail::mirror_border>
auto window(Function function, Border outside = {}) {
  static_assert(Width >= 1 && Height >= 1 && Width <= max_window && Height <= max_window,
                "gpuimg: each side of a window must be from 1 to 15");
  return detail::adaptor{[=](auto source) {
    auto bordered = detail::with_border(source, outside);
    return detail::windowed<decltype(bordered), Function, Width, Height>{bordered, function};
  }};
}

}  // namespace views

/// Writes `function(at)` for each pixel of `source`. In place it needs a workspace.
template <int Width, int Height, class Source, class Destination, class Function, class Border = detail::mirror_border,
          detail::stream_like Stream = cudaStream_t>
status window(const Source& source, Destination&& destination, Function function, Border&& outside = {},
              Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) { return views::window<Width, Height>(function, options...); };
  return detail::write_step(source, destination, step, outside, stream);
}

}  // namespace gpuimg
