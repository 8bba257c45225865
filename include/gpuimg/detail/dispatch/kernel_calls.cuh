// The CUDA calls that take a kernel.
//
// The Python package compiles a program's host code and its kernels side by side, with two compilers. It defines
// GPUIMG_DETAIL_KERNELS_APART for the host's, which then only declares the kernels, and supplies these three calls.
#pragma once

#include <gpuimg/core/status.cuh>

#if defined(__CUDACC__) || defined(GPUIMG_DETAIL_KERNELS_APART)
#define GPUIMG_DETAIL_LAUNCHES

namespace gpuimg::detail {

#ifdef GPUIMG_DETAIL_KERNELS_APART
cudaError_t get_attributes(cudaFuncAttributes& attributes, const void* kernel);
cudaError_t allow_shared_bytes(const void* kernel, int bytes);
cudaError_t start_kernel(const cudaLaunchConfig_t& config, const void* kernel, void** arguments);
#else
inline cudaError_t get_attributes(cudaFuncAttributes& attributes, const void* kernel) {
  return cudaFuncGetAttributes(&attributes, kernel);
}
inline cudaError_t allow_shared_bytes(const void* kernel, int bytes) {
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}
inline cudaError_t start_kernel(const cudaLaunchConfig_t& config, const void* kernel, void** arguments) {
  return cudaLaunchKernelExC(&config, kernel, arguments);
}
#endif

template <class... Parameter>
status launch_kernel(const cudaLaunchConfig_t& config, void (*kernel)(Parameter...), const Parameter&... arguments) {
  void* addresses[] = {const_cast<Parameter*>(&arguments)...};
  return from_cuda(start_kernel(config, reinterpret_cast<const void*>(kernel), addresses), "launching the kernel");
}

/// What a launch must know of a kernel's code for one GPU.
struct compiled_kernel {
  const void* kernel = nullptr;
  int device = 0;
  int static_shared_bytes = 0;
  bool waits_by_itself = false;

  /// Asking CUDA takes a tenth of a launch's time, so this asks only about another kernel or GPU than last time.
  GPUIMG_DETAIL_NO_INLINE cudaError_t update(const void* wanted) {
    int current = 0;
    if (const cudaError_t error = cudaGetDevice(&current); error != cudaSuccess) return error;
    if (wanted == kernel && current == device) return cudaSuccess;
    cudaFuncAttributes attributes{};
    const cudaError_t error = get_attributes(attributes, wanted);
    if (error == cudaSuccess) *this = {wanted, current, int(attributes.sharedSizeBytes), attributes.ptxVersion >= 90};
    return error;
  }

  /// Raises the kernel's limit to the most that the GPU grants, since another thread may be about to launch it with
  /// more than this one. The limit is set for every launch, because a reset of the GPU would undo it.
  cudaError_t allow_all_shared_memory() const {
    int most = 0;
    const cudaError_t error = cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    if (error != cudaSuccess) return error;
    return allow_shared_bytes(kernel, most - static_shared_bytes);
  }
};

}  // namespace gpuimg::detail

#endif
