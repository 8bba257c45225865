// The linker sends two of CUDA's calls here, so that the GPU seems to have no memory pools.
#include "support/batches.cuh"

extern "C" {

cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (attribute != cudaDevAttrMemoryPoolsSupported) return __real_cudaDeviceGetAttribute(value, attribute, device);
  *value = 0;
  return cudaSuccess;
}

cudaError_t __wrap_cudaMallocAsync(void**, std::size_t, cudaStream_t) { return cudaErrorNotSupported; }
}

TEST_CASE("Without memory pools, what allocates in stream order still works", "[.gpu]") {
  void* memory = nullptr;
  REQUIRE(cudaMallocAsync(&memory, 1, nullptr) == cudaErrorNotSupported);

  gi::image<float> image({8, 1}, nullptr);
  auto list = listed(image.view(), {{0, 0, 3, 1}, {3, 0, 5, 1}});
  gi::fill(list[0], 0).check();
  gi::fill(list[1], 1).check();
  gi::cast(list, list, 2, 1).check();
  gi::host_image<float> result(image.size());
  gi::copy(image, result).check();
  REQUIRE((result(2, 0) == 1 && result(3, 0) == 3));
}
