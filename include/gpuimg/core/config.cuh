// The few things that compilers spell differently.
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "gpuimg: this GPU architecture is too old. Give nvcc -arch=sm_75 or later, or set CMAKE_CUDA_ARCHITECTURES"
#endif

#include <gpuimg/core/standard.cuh>

/// Marks a function that runs on the GPU and on the host. It is empty under a plain C++ compiler.
#ifdef __CUDACC__
#define GPUIMG_HOST_DEVICE __host__ __device__
#else
#define GPUIMG_HOST_DEVICE
#endif

// Arrays stay in registers only while every index is a constant, so device code inlines and unrolls by force.
#ifdef __CUDA_ARCH__
#define GPUIMG_DETAIL_INLINE GPUIMG_HOST_DEVICE __forceinline__
#define GPUIMG_DETAIL_UNROLL _Pragma("unroll")
#define GPUIMG_DETAIL_NO_UNROLL _Pragma("unroll 1")
#define GPUIMG_DETAIL_PRAGMA(text) _Pragma(#text)
#define GPUIMG_DETAIL_UNROLL_BY(count) GPUIMG_DETAIL_PRAGMA(unroll(count))
#else
#define GPUIMG_DETAIL_INLINE GPUIMG_HOST_DEVICE inline
#define GPUIMG_DETAIL_UNROLL
#define GPUIMG_DETAIL_NO_UNROLL
#define GPUIMG_DETAIL_UNROLL_BY(count)
#endif

// For a template that calls what it is given, wherever that can run.
#ifdef __NVCC__
#define GPUIMG_DETAIL_ANY_SPACE _Pragma("nv_exec_check_disable")
#else
#define GPUIMG_DETAIL_ANY_SPACE
#endif

#ifdef _MSC_VER
#define GPUIMG_DETAIL_NO_INLINE __declspec(noinline)
#define GPUIMG_DETAIL_MAY_ALIAS  // MSVC never assumes that types do not alias.
#define GPUIMG_DETAIL_PRINTF(format_index)
#else
#define GPUIMG_DETAIL_NO_INLINE __attribute__((noinline))
#define GPUIMG_DETAIL_MAY_ALIAS [[gnu::may_alias]]
#ifdef __MINGW32__  // Its `printf` means Microsoft's old one, which has no %zu.
#define GPUIMG_DETAIL_PRINTF(format_index) [[gnu::format(gnu_printf, format_index, (format_index) + 1)]]
#else
#define GPUIMG_DETAIL_PRINTF(format_index) [[gnu::format(printf, format_index, (format_index) + 1)]]
#endif
#endif

#define GPUIMG_DETAIL_OUTLINE GPUIMG_HOST_DEVICE GPUIMG_DETAIL_NO_INLINE

// The tests build a second library, in which the host runs the GPU's very code even where it has a faster way. That
// lets a sanitizer see the kernels. It has a namespace of its own, so a program may hold both.
#ifdef GPUIMG_DETAIL_EMULATE_GPU
#define gpuimg gpuimg_emulated
#endif

namespace gpuimg::detail {

#ifdef GPUIMG_DETAIL_EMULATE_GPU
inline constexpr bool emulates_gpu = true;
#else
inline constexpr bool emulates_gpu = false;
#endif

/// Whether bytes are moved in whole words. A CPU's compiler does better with plain loops over them.
#ifdef __CUDA_ARCH__
inline constexpr bool packs_bytes = true;
#else
inline constexpr bool packs_bytes = emulates_gpu;
#endif

}  // namespace gpuimg::detail
