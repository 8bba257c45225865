// Calling the user's own functions, which need only exist where the work runs.
#pragma once

#include <gpuimg/detail/step/inputs.cuh>

namespace gpuimg::detail {

/// Stands for the result of a function that cannot be used, so that the compiler says one thing and not twenty.
struct no_result {};

template <class Function, class... Argument>
struct result_of_call {
  using type = no_result;
};

template <class Function, class... Argument>
  requires movable_pixel<std::remove_cvref_t<std::invoke_result_t<Function&, const Argument&...>>>
struct result_of_call<Function, Argument...> {
  static_assert(std::is_trivially_copy_constructible_v<Function>,
                "gpuimg: your function is copied into a kernel, so it may hold only plain values and pointers");
  using type = std::remove_cvref_t<std::invoke_result_t<Function&, const Argument&...>>;
};

/// The pixel that `Function` returns for these arguments, or `no_result`.
template <class Function, class... Argument>
using user_result_t = typename result_of_call<Function, Argument...>::type;

/// Whether `Function` is a lambda that was not marked for the device. Only nvcc's name for a type shows a lambda.
template <class Function>
GPUIMG_HOST_DEVICE constexpr bool is_host_lambda() {
#if defined(__NVCC__) && defined(__CUDACC__) && !defined(_MSC_VER)
  const bool is_marked = __nv_is_extended_device_lambda_closure_type(Function) ||
                         __nv_is_extended_host_device_lambda_closure_type(Function);
  for (const char* name = __PRETTY_FUNCTION__; *name != '\0'; ++name) {
    const char* wanted = "= lambda [";
    for (const char* at = name; *wanted != '\0' && *wanted == *at; ++at) ++wanted;
    if (*wanted == '\0') return !is_marked;
  }
#endif
  return false;
}

/// Stops the compiler with one message, where launching the kernel would give several long ones.
template <bool HasHostLambda, memory_space Space>
constexpr bool can_call_functions() {
  constexpr bool can = !HasHostLambda || Space == memory_space::host;
  static_assert(can,
                "gpuimg: the GPU cannot call a plain lambda. Write [=] __host__ __device__ (...) { ... } and give nvcc "
                "--extended-lambda, or use a struct with a GPUIMG_HOST_DEVICE operator()");
  return can;
}

#ifdef __CUDACC__
// Here, and not in a __host__ __device__ function, nvcc makes calling a host function an error.
template <class Function, class... Argument>
__device__ __forceinline__ auto call_on_device(const Function& function, const Argument&... arguments) {
  return function(arguments...);
}
#endif

/// With `OnDevice`, it is a compile error if the GPU cannot call `function`.
GPUIMG_DETAIL_ANY_SPACE
template <class Result, bool OnDevice, class Function, class... Argument>
GPUIMG_DETAIL_INLINE Result call_user([[maybe_unused]] const Function& function,
                                      [[maybe_unused]] const Argument&... arguments) {
  if constexpr (std::is_same_v<Result, no_result>) {
    return {};
  } else {
#ifdef __CUDA_ARCH__
    if constexpr (OnDevice) return call_on_device(function, arguments...);
#endif
    // A copy, because what stands for a __device__ lambda on the host has no const call operator.
    return Function(function)(arguments...);
  }
}

/// A chain with no memory under it, such as a generated image, may still be written to either space. So a kernel names
/// this, without running it, to have the user's functions checked there too.
template <class Image>
GPUIMG_HOST_DEVICE void name_user_functions(const Image& image) {
  // `steered` hides this operator. Only Python steers such a step, and always over memory, where it is checked anyway.
  if constexpr (traits_of_step<Image>.calls_user && requires { image.template operator()<true>(0, 0); })
    static_cast<void>(image.template operator()<true>(0, 0));
  each_input(image, [](const auto& input, int) { name_user_functions(input); });
}

}  // namespace gpuimg::detail
