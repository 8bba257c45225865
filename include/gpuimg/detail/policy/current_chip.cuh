// Which GPU a call runs on, and so which policy it takes.
#pragma once

#include <gpuimg/detail/policy/sm75.cuh>

// A program's own policy. That header defines `chip gpuimg::detail::with_own_policy(chip found)`.
#ifdef GPUIMG_POLICY
#include GPUIMG_POLICY
#endif

namespace gpuimg::detail {

/// What the host plans for when it runs the engines itself.
inline constexpr chip host_chip{2, 2048, 164 * 1024, sm80_policy};

/// The current GPU. Without one it is the host, and the launch will say what is wrong.
GPUIMG_DETAIL_NO_INLINE inline const chip& current_gpu() {
  thread_local chip found = host_chip;
  thread_local int found_device = -1;
  if (int device = 0; cudaGetDevice(&device) == cudaSuccess && std::exchange(found_device, device) != device) {
    int generation = 0;
    int revision = 0;
    cudaDeviceGetAttribute(&generation, cudaDevAttrComputeCapabilityMajor, device);
    cudaDeviceGetAttribute(&revision, cudaDevAttrComputeCapabilityMinor, device);
    cudaDeviceGetAttribute(&found.multiprocessors, cudaDevAttrMultiProcessorCount, device);
    cudaDeviceGetAttribute(&found.threads, cudaDevAttrMaxThreadsPerMultiProcessor, device);
    cudaDeviceGetAttribute(&found.shared_bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device);
    found.tuned = generation >= 9 ? sm90_policy : generation == 8 ? sm80_policy : sm75_policy;
    // Only sm_80, sm_90 and sm_100 are fast in `double`.
    if (revision != 0 || generation > 10) found.tuned.tabled_weight_waves = 1;
  }
  return found;
}

template <bool OnHost>
chip chip_for() {
  chip found = host_chip;
  if constexpr (!OnHost) found = current_gpu();
#ifdef GPUIMG_POLICY
  return with_own_policy(found);
#else
  return found;
#endif
}

}  // namespace gpuimg::detail
