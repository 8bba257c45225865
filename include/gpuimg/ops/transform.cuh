// Applying the user's own function to each pixel.
#pragma once

#include <gpuimg/engine/copy.cuh>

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

template <readable_image Source, class Function>
struct transformed {
  static constexpr reading reads = reading::in_order;
  using pixel_type = std::remove_cvref_t<std::invoke_result_t<Function&, const pixel_t<Source>&>>;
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

  GPUIMG_DETAIL_INLINE pixel_type apply(const pixel_t<Source>& value) const {
    return call_user<pixel_type, reads_from<Source, memory_space::host>()>(function, value);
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

}  // namespace views

/// Writes `function(pixel)` for each pixel of `source`. It works in place.
template <class Source, class Destination, class Function>
status transform(const Source& source, Destination&& destination, Function function, cudaStream_t stream = nullptr) {
  return gpuimg::copy(source | views::transform(function), destination, stream);
}

}  // namespace gpuimg
