// What a benchmark case is: the same work for gpuimg on the GPU, gpuimg on the host, NPP and the floor.
#pragma once

#include <cstdint>
#include <functional>
#include <gpuimg/core/matrix.cuh>
#include <gpuimg/memory/view.cuh>
#include <string>
#include <vector>

namespace bench {

namespace gi = gpuimg;

/// The perspective of a 4K page that leans back.
inline constexpr gi::homography keystone(1, 0.2, 0, 0, 1.25, 0, 0, 0.0001, 1);

/// The taps of `filter5x5_rgb8`, row by row. They are not separable.
inline constexpr float taps_5x5[25] = {0.01F,  -0.02F, 0.05F, 0.03F,  0.01F, 0.02F, 0.07F, 0.1F,  -0.04F,
                                       0.03F,  0.05F,  0.11F, 0.2F,   0.09F, 0.04F, 0.02F, 0.06F, 0.08F,
                                       -0.03F, 0.02F,  0.01F, -0.01F, 0.04F, 0.05F, 0.01F};

/// A hash whose high bits serve as noise.
GPUIMG_HOST_DEVICE inline std::uint64_t scrambled(std::uint64_t seed) {
  const std::uint64_t bits = seed * 0x9e3779b97f4a7c15;
  return (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
}

inline std::uint64_t scrambled(int x, int y) { return scrambled(std::uint64_t(y) << 32 | unsigned(x)); }

/// 256 boxes in a 1080p frame, with sides from 32 to 640.
std::vector<gi::rect> mixed_boxes();

/// Where an image lies in its buffer.
struct placement {
  gi::extent size{};
  std::size_t pitch = 0;
  std::size_t offset = 0;

  std::size_t end() const { return offset + pitch * std::size_t(size.height); }
};

/// The buffers of one call.
struct buffers {
  const std::uint8_t* in;
  std::uint8_t* out;
  cudaStream_t stream;
};

using call = std::function<void(buffers)>;

struct workload {
  std::string name;
  placement source;
  placement second;  ///< In the same buffer as `source`, after it.
  placement destination;
  std::size_t bytes_read = 0;  ///< What the floor reads.
  std::size_t bytes_written = 0;
  bool floats = false;
  bool is_in_place = false;  ///< It also reads its destination, so each call changes that further.
  std::uint8_t (*pattern)(int x, int y) = nullptr;  ///< If set, it gives the source's bytes, in the place of noise.
  bool times_host = false;                          ///< Whether what a call costs the host is wanted too.
  bool captures_npp = true;                         ///< False where NPP's call fails inside a graph.
  call before_host_call;                            ///< If set, it counts as a part of that cost.
  call on_device;
  call on_host;

  std::size_t input_bytes() const { return std::max(source.end(), second.end()); }
};

/// Every case, and most again as `<name>_odd`: a pixel narrower, tightly packed, and a pixel off alignment.
std::vector<workload> workloads();

/// NPP's call for the case, or nothing if it has none or was not built in.
call npp_call(const workload& work);

}  // namespace bench
