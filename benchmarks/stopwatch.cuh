// Times a call with a cold cache, and times the floor that it is held against.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <gpuimg/memory/image.cuh>
#include <limits>

#include "workload.cuh"

namespace bench {

inline void must(cudaError_t error) { gi::detail::from_cuda(error, "a CUDA call").check(); }

/// Every byte random or, with `as_floats`, every float and every half random in [0, 1).
static __global__ void randomize(std::uint32_t* words, bool as_floats) {
  const std::size_t index = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  const auto value = std::uint32_t(scrambled(index + 1) >> 32);
  words[index] = as_floats ? (value & 0x0bff0bff) | 0x30003000 : value;
}

/// Reads and writes so many 16-byte vectors, `Each` of them a thread, and does nothing else.
template <int Each>
__global__ void move_only(const uint4* __restrict__ in, unsigned reads, uint4* __restrict__ out, unsigned writes) {
  const unsigned threads = gridDim.x * blockDim.x;
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  uint4 mixed{thread, ~thread, thread * 3, thread * 5};
#pragma unroll
  for (unsigned i = 0; i < Each; ++i) {
    const uint4 value = thread + i * threads < reads ? in[thread + i * threads] : uint4{};
    mixed = {mixed.x + value.x, mixed.y + value.y, mixed.z + value.z, mixed.w + value.w};
  }
#pragma unroll
  for (unsigned i = 0; i < Each; ++i) {
    if (thread + i * threads < writes) out[thread + i * threads] = mixed;
  }
  // A thread with nothing to write must still read.
  if (thread >= writes && (mixed.x | mixed.y | mixed.z | mixed.w) == 0) out[0] = mixed;
}

class stopwatch {
 public:
  stopwatch() {
    must(cudaStreamCreate(&stream_));
    must(cudaEventCreate(&start_));
    must(cudaEventCreate(&stop_));
    for (const bool floats : {false, true})
      randomize<<<arena_bytes / 1024, 256, 0, stream_>>>(inputs_[floats].data(), floats);
    must(cudaStreamSynchronize(stream_));
  }

  /// Picks the input for what is timed next.
  void load(const workload& work) {
    input_ = reinterpret_cast<std::uint8_t*>(inputs_[work.pattern != nullptr ? 2 : int(work.floats)].data());
    if (work.pattern == nullptr) return;
    std::vector<std::uint8_t> drawn(stride_for(work.input_bytes()));
    for (int y = 0; y < work.source.size.height; ++y) {
      for (int x = 0; x < int(work.source.pitch); ++x)
        drawn[work.source.offset + y * work.source.pitch + x] = work.pattern(x, y);
    }
    must(cudaMemcpy(input_, drawn.data(), drawn.size(), cudaMemcpyHostToDevice));
    for (std::size_t at = drawn.size(); at + drawn.size() <= arena_bytes; at += drawn.size())
      must(cudaMemcpyAsync(input_ + at, input_, drawn.size(), cudaMemcpyDeviceToDevice, stream_));
  }

  buffers first_buffers() { return {input_, reinterpret_cast<std::uint8_t*>(output_.data()), stream_}; }

  /// Microseconds a call: the median of nine passes over 400 MB of buffers. If it `captures`, each replays one graph.
  double time(const call& work, std::size_t in_bytes, std::size_t out_bytes, bool captures = true) {
    in_bytes = stride_for(in_bytes);
    out_bytes = stride_for(out_bytes);
    const std::size_t calls = std::min(std::max<std::size_t>(400'000'000 / (in_bytes + out_bytes) + 1, 4),
                                       arena_bytes / std::max(in_bytes, out_bytes));
    const buffers first = first_buffers();
    const auto one_round = [&] {
      for (std::size_t i = 0; i < calls; ++i) work({first.in + i * in_bytes, first.out + i * out_bytes, stream_});
    };
    one_round();  // Loads the kernel.

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    must(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed));
    if (captures) one_round();
    must(cudaStreamEndCapture(stream_, &graph));
    must(cudaGraphInstantiate(&replay, graph));

    std::array<float, 9> milliseconds{};
    for (float& elapsed : milliseconds) {
      must(cudaEventRecord(start_, stream_));
      captures ? must(cudaGraphLaunch(replay, stream_)) : one_round();
      must(cudaEventRecord(stop_, stream_));
      must(cudaEventSynchronize(stop_));
      must(cudaEventElapsedTime(&elapsed, start_, stop_));
    }
    must(cudaGraphExecDestroy(replay));
    must(cudaGraphDestroy(graph));
    std::ranges::sort(milliseconds);
    return milliseconds[milliseconds.size() / 2] * 1000.0 / double(calls);
  }

  /// Microseconds that a call takes the host, with no graph: the median of nine rounds too short to fill the queue.
  double host_time(const call& work) {
    constexpr int calls = 200;
    std::array<double, 9> rounds{};
    for (double& elapsed : rounds) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < calls; ++i) work(first_buffers());
      elapsed = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
      must(cudaStreamSynchronize(stream_));
    }
    std::ranges::sort(rounds);
    return rounds[rounds.size() / 2] / calls;
  }

  /// The best of 1, 2, 4 and 8 accesses a thread, on random bytes.
  double floor(std::size_t bytes_read, std::size_t bytes_written) {
    std::uint8_t* const loaded = std::exchange(input_, reinterpret_cast<std::uint8_t*>(inputs_[0].data()));
    const auto reads = unsigned(bytes_read / sizeof(uint4));
    const auto writes = unsigned(bytes_written / sizeof(uint4));
    const auto with = [&](auto kernel, unsigned each) {
      const unsigned blocks = gi::detail::divide_up(std::max(reads, writes), each * 256);
      const auto move = [&](buffers at) {
        kernel<<<blocks, 256, 0, at.stream>>>(reinterpret_cast<const uint4*>(at.in), reads,
                                              reinterpret_cast<uint4*>(at.out), writes);
      };
      return time(move, bytes_read, bytes_written);
    };
    const double best =
        std::min({with(move_only<1>, 1), with(move_only<2>, 2), with(move_only<4>, 4), with(move_only<8>, 8)});
    input_ = loaded;
    return best;
  }

 private:
  static constexpr gi::extent arena{1 << 18, 1024};
  static constexpr std::size_t arena_bytes = std::size_t(arena.width) * arena.height * sizeof(std::uint32_t);

  static std::size_t stride_for(std::size_t bytes) { return gi::detail::round_up<std::size_t>(bytes, 4096); }

  using words = gi::image<std::uint32_t>;
  std::array<words, 3> inputs_{words(arena), words(arena), words(arena)};  ///< Random bytes, random floats, a pattern.
  std::uint8_t* input_ = nullptr;
  words output_{arena};
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace bench
