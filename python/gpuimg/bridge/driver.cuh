// The calls to CUDA's driver, which the array library has loaded. Linking to it would need a driver to build with.
#pragma once

#include <gpuimg/detail/dispatch/kernel_calls.cuh>

#ifdef GPUIMG_DETAIL_LAUNCHES
#include <cuda.h>
#include <dlfcn.h>

#define GPUIMG_FROM_DRIVER(name) reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), #name))

namespace gpuimg::python {

/// For `device_guard`.
struct cuda_calls {
  static void* context() {
    static const auto get = GPUIMG_FROM_DRIVER(cuCtxGetCurrent);
    CUcontext current = nullptr;
    get(&current);
    return current;
  }

  static void set_context(void* context) {
    static const auto set = GPUIMG_FROM_DRIVER(cuCtxSetCurrent);
    set(static_cast<CUcontext>(context));
  }

  static cudaError_t get_device(int& device) { return cudaGetDevice(&device); }
  static cudaError_t set_device(int device) { return cudaSetDevice(device); }
};

}  // namespace gpuimg::python
#endif

// The host's compiler only declares the kernels. At the address of each, `_compiler.py` links one of these records, and
// beside them the cubin that nvcc made meanwhile. The driver's error codes are the runtime's.
#ifdef GPUIMG_DETAIL_KERNELS_APART
// NOLINTBEGIN(misc-definitions-in-headers): each library is one source
extern "C" const unsigned char gpuimg_cubin[];

namespace gpuimg::detail {

struct kernel_record {
  const char* name;
  CUkernel loaded;
};

/// The kernel's code in the current context.
inline cudaError_t find_function(CUfunction& function, const void* kernel) {
  static const auto load = GPUIMG_FROM_DRIVER(cuLibraryLoadData);
  static const auto find = GPUIMG_FROM_DRIVER(cuLibraryGetKernel);
  static const auto in_context = GPUIMG_FROM_DRIVER(cuKernelGetFunction);
  static CUlibrary library = nullptr;
  static const CUresult loading = load(&library, gpuimg_cubin, nullptr, nullptr, 0, nullptr, nullptr, 0);
  if (loading != CUDA_SUCCESS) return cudaError_t(loading);
  auto& record = *static_cast<kernel_record*>(const_cast<void*>(kernel));
  CUkernel own = __atomic_load_n(&record.loaded, __ATOMIC_ACQUIRE);
  if (own == nullptr) {
    if (const CUresult error = find(&own, library, record.name); error != CUDA_SUCCESS) return cudaError_t(error);
    __atomic_store_n(&record.loaded, own, __ATOMIC_RELEASE);
  }
  return cudaError_t(in_context(&function, own));
}

cudaError_t get_attributes(cudaFuncAttributes& attributes, const void* kernel) {
  static const auto get = GPUIMG_FROM_DRIVER(cuFuncGetAttribute);
  CUfunction function = nullptr;
  int shared_bytes = 0;
  if (const cudaError_t error = find_function(function, kernel); error != cudaSuccess) return error;
  get(&shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  attributes.sharedSizeBytes = unsigned(shared_bytes);
  return cudaError_t(get(&attributes.ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION, function));
}

cudaError_t allow_shared_bytes(const void* kernel, int bytes) {
  static const auto set = GPUIMG_FROM_DRIVER(cuFuncSetAttribute);
  CUfunction function = nullptr;
  if (const cudaError_t error = find_function(function, kernel); error != cudaSuccess) return error;
  return cudaError_t(set(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
}

/// The only attribute that a launch may have is that of starting early.
cudaError_t start_kernel(const cudaLaunchConfig_t& config, const void* kernel, void** arguments) {
  static const auto launch = GPUIMG_FROM_DRIVER(cuLaunchKernelEx);
  CUfunction function = nullptr;
  if (const cudaError_t error = find_function(function, kernel); error != cudaSuccess) return error;
  CUlaunchAttribute early{};
  early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early.value.programmaticStreamSerializationAllowed = 1;
  const dim3 grid = config.gridDim;
  const CUlaunchConfig own{
      grid.x,        grid.y, grid.z,         config.blockDim.x, 1, 1, unsigned(config.dynamicSmemBytes),
      config.stream, &early, config.numAttrs};
  return cudaError_t(launch(&own, function, arguments, nullptr));
}

}  // namespace gpuimg::detail
// NOLINTEND(misc-definitions-in-headers)
#endif
