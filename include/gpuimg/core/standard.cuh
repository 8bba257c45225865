// The standard and CUDA headers that the library builds on. Each is quick to compile.
#pragma once

#include <gpuimg/core/hide_macros.inc>

#include <cuda_runtime_api.h>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#include <emmintrin.h>
#endif

#include <gpuimg/core/restore_macros.inc>
