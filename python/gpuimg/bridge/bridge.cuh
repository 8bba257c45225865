// What every source that Python writes needs. `_compiler.py` adds the headers of the functions that one calls.
#pragma once

#include <gpuimg/ops/fit.cuh>

#include "results.cuh"
#include "steps.cuh"

// A library for the host has these in the place of CUDA's runtime. That would load the driver to ask where a pointer
// lies, and a process that forks after that cannot use a GPU in its children.
#ifndef GPUIMG_DETAIL_LAUNCHES
// NOLINTBEGIN(misc-definitions-in-headers): each library is one source
extern "C" {
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes*, const void*) { return cudaErrorNoDevice; }
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus*) { return cudaErrorNoDevice; }
cudaError_t cudaGetDevice(int*) { return cudaErrorNoDevice; }
cudaError_t cudaDeviceGetAttribute(int*, cudaDeviceAttr, int) { return cudaErrorNoDevice; }
cudaError_t cudaMalloc(void**, std::size_t) { return cudaErrorNoDevice; }
cudaError_t cudaMallocAsync(void**, std::size_t, cudaStream_t) { return cudaErrorNoDevice; }
cudaError_t cudaFree(void*) { return cudaErrorNoDevice; }
cudaError_t cudaFreeAsync(void*, cudaStream_t) { return cudaErrorNoDevice; }
const char* cudaGetErrorString(cudaError_t) { return "out of host memory"; }
}
// NOLINTEND(misc-definitions-in-headers)
#endif
