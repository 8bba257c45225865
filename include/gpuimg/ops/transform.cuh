// Applying the user's own function to each pixel.
#pragma once

#include <gpuimg/detail/step/per_image.cuh>
#include <gpuimg/detail/step/per_pixel.cuh>
#include <gpuimg/detail/step/user_function.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

struct transform_names {
  static constexpr const char* source_name = "transform's first image";
  static constexpr const char* second_name = "transform's second image";
};

template <class Function, class P, class Value>
struct transform_result : result_of_call<Function, P, pixel_t<Value>> {};

template <class Function, class P>
struct transform_result<Function, P, no_value> : result_of_call<Function, P> {};

template <class Function, class First, class Second>
struct transform_result<Function, pixel_pair<First, Second>, no_value> : result_of_call<Function, First, Second> {};

template <readable_image Source, class Function, class Value = no_value>
struct transformed {
  static constexpr step_traits traits{.reads = reading::per_pixel,
                                      .reads_table = true,
                                      .calls_user = true,
                                      .has_host_lambda = is_host_lambda<Function>(),
                                      .is_costly = true};
  static constexpr bool on_device = reads_from<Source, memory_space::device>;
  using pixel_type = typename transform_result<Function, pixel_t<Source>, Value>::type;
  static_assert(!std::is_same_v<pixel_type, no_result>,
                "gpuimg: transform's function must take the source's pixel, and then any other image's pixel or "
                "per_image value, and return a pixel");

  Source source;
  Function function;
  Value value{};
  using inputs = std::conditional_t<picks_value<Value>, gpuimg::inputs<&transformed::source, &transformed::value>,
                                    gpuimg::inputs<&transformed::source>>;

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }

  template <bool OnDevice = on_device>
  GPUIMG_DETAIL_INLINE unwritable<pixel_type> operator()(int x, int y) const {
    return apply<OnDevice>(source(x, y));
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <class Other, class... SameValue>
  transformed<Other, Function, Value> with_inputs(const Other& other, const SameValue&...) const {
    return {other, function, value};
  }

  // The function may index a table, so it never sees the meaningless pixels past an edge.
  template <class P, int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<P, N>& run, int x, int y) const {
    return make_run<pixel_type, N>([&](int i) {
      return contains(size(), x + i, y) ? as_run(apply<on_device>(run[i])) : pixel_run<pixel_type, 1>{};
    });
  }

  template <bool OnDevice, class P>
  GPUIMG_DETAIL_INLINE pixel_type apply(const P& own) const {
    if constexpr (picks_value<Value>) {
      return call_user<pixel_type, OnDevice>(function, own, value());
    } else {
      return call_user<pixel_type, OnDevice>(function, own);
    }
  }

  template <bool OnDevice, class First, class Second>
  GPUIMG_DETAIL_INLINE pixel_type apply(const pixel_pair<First, Second>& pair) const {
    return call_user<pixel_type, OnDevice>(function, pair.first, pair.second);
  }
};

}  // namespace detail

namespace views {

/// Each pixel replaced by `function(pixel)`, of any type. On device memory the function must be callable there.
/// It may be called more than once for a pixel, and in any order.
template <class Function>
auto transform(Function function) {
  return detail::adaptor{
      [=]<class Source>(Source source) { return detail::transformed<Source, Function>{source, function}; }};
}

/// The same with `function(pixel, other's pixel)`. Refuses images of two sizes.
template <class Other, class Function>
auto transform(Other&& other, Function function) {
  return detail::combined_with(std::forward<Other>(other), detail::pair_up<detail::transform_names>{}) |
         transform(function);
}

/// The same with `function(pixel, value)`, where each image of a batch has its own value.
template <class Value, class Function>
auto transform(per_image<Value> values, Function function) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::transformed<Source, Function, detail::image_value<Value>>{source, function, {values.values}};
  }};
}

}  // namespace views

/// Writes `function(pixel)` for each pixel of `source`. It works in place.
template <class Source, class Destination, class Function, detail::stream_like Stream = cudaStream_t>
status transform(const Source& source, Destination&& destination, Function function, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::transform(function), destination, stream);
}

/// Writes `function(a's pixel, b's pixel)`. The destination may be `a` or `b`.
template <class First, class Second, detail::any_image Destination, class Function,
          detail::stream_like Stream = cudaStream_t>
status transform(const First& a, const Second& b, Destination&& destination, Function function,
                 Stream&& stream = nullptr) {
  return gpuimg::copy(a | views::transform(b, function), destination, stream);
}

/// Writes `function(pixel, the image's value)`. It works in place.
template <class Source, class Destination, class Value, class Function, detail::stream_like Stream = cudaStream_t>
status transform(const Source& source, Destination&& destination, per_image<Value> values, Function function,
                 Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::transform(values, function), destination, stream);
}

}  // namespace gpuimg
