// Applying the user's own function to each pixel.
#pragma once

#include <gpuimg/engine/copy.cuh>
#include <gpuimg/engine/per_pixel.cuh>

namespace gpuimg {
namespace detail {

#ifdef __CUDACC__
// Here, and not in a __host__ __device__ function, nvcc makes calling a host function an error.
template <class Function, class... Argument>
__device__ __forceinline__ auto call_on_device(const Function& function, const Argument&... arguments) {
  return function(arguments...);
}
#pragma nv_exec_check_disable
#endif
/// Calls a function that need only exist where the chain's memory lives.
template <class Result, bool HostOnly, class Function, class... Argument>
GPUIMG_DETAIL_INLINE Result call_user(const Function& function, const Argument&... arguments) {
#ifdef __CUDA_ARCH__
  if constexpr (!HostOnly) return call_on_device(function, arguments...);
#endif
  // A copy, because what stands for a __device__ lambda on the host has no const call operator.
  return Function(function)(arguments...);
}

struct transform_names {
  static constexpr const char* source_name = "transform's first image";
  static constexpr const char* second_name = "transform's second image";
};

template <class Function, class P>
struct user_result : std::invoke_result<Function&, const P&> {};

template <class Function, class First, class Second>
struct user_result<Function, pixel_pair<First, Second>> : std::invoke_result<Function&, const First&, const Second&> {};

template <readable_image Source, class Function>
struct transformed {
  static constexpr reading reads = reading::in_order;
  static constexpr bool host_only = reads_from<Source, memory_space::host>();
  using pixel_type = std::remove_cvref_t<typename user_result<Function, pixel_t<Source>>::type>;
  static_assert(
      std::is_trivially_copy_constructible_v<Function>,
      "gpuimg: a transform's function is copied into a kernel, so it may hold only plain values and pointers");

  Source source;
  Function function;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE pixel_type operator()(int x, int y) const { return apply(source(x, y)); }

  GPUIMG_HOST_DEVICE static rect footprint(rect part) { return part; }

  // The function may index a table, so it never sees the meaningless pixels past an edge.
  template <class P, int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<P, N>& run, int x, int y) const {
    return make_run<pixel_type, N>(
        [&](int i) { return contains(size(), x + i, y) ? as_run(apply(run[i])) : pixel_run<pixel_type, 1>{}; });
  }

  template <class P>
  GPUIMG_DETAIL_INLINE pixel_type apply(const P& value) const {
    return call_user<pixel_type, host_only>(function, value);
  }

  template <class First, class Second>
  GPUIMG_DETAIL_INLINE pixel_type apply(const pixel_pair<First, Second>& pair) const {
    return call_user<pixel_type, host_only>(function, pair.first, pair.second);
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
  return detail::adaptor{[second = detail::as_held_source(static_cast<Other&&>(other)), function](auto source) {
    return detail::combine(source, second, detail::pair_up<detail::transform_names>{}) | transform(function);
  }};
}

}  // namespace views

/// Writes `function(pixel)` for each pixel of `source`. It works in place.
template <class Source, class Destination, class Function>
status transform(const Source& source, Destination&& destination, Function function, cudaStream_t stream = nullptr) {
  return gpuimg::copy(source | views::transform(function), destination, stream);
}

/// Writes `function(a's pixel, b's pixel)`. The destination may be `a` or `b`.
template <class First, class Second, detail::any_image Destination, class Function>
status transform(const First& a, const Second& b, Destination&& destination, Function function,
                 cudaStream_t stream = nullptr) {
  return gpuimg::copy(a | views::transform(b, function), destination, stream);
}

}  // namespace gpuimg
