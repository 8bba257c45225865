// Runs a call on every backend and memory layout, and compares results.
#pragma once

#ifdef GPUIMG_CATCH2_V3
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <functional>
#include <gpuimg/gpuimg.cuh>

#include "own_pixels.cuh"
#include "picture.cuh"
#include "small_chip.cuh"

/// Whether this run was started with `--gpu`. Tests tagged [.gpu] run only then.
bool gpu_in_use();
/// Whether it was started with `--brief`.
bool is_brief();

struct raw_view {
  void* data;
  gi::extent size;
  std::size_t pitch;
};

/// The inputs come first and the destination last.
using raw_call = std::function<gi::status(const std::vector<raw_view>&)>;

/// Where images lie in memory: bytes past an aligned address, and bytes of padding after each row.
struct placing {
  std::size_t source_offset;
  std::size_t destination_offset;
  std::size_t padding;
};

/// As a `padding`, whatever makes each row start at a multiple of 32 bytes.
inline constexpr std::size_t aligned_rows = ~std::size_t{0};

/// Sets the layouts that `run` tries while it lives. By default they are one aligned, one tight and one padded.
class only_placings {
 public:
  explicit only_placings(std::vector<placing> placings);
  only_placings(const only_placings&) = delete;
  only_placings& operator=(const only_placings&) = delete;
  ~only_placings();

 private:
  std::vector<placing> before_;
};

/// On the GPU, `run` also captures each call in a graph and replays it. It does not while this lives, for calls that
/// make and free a list.
class without_graphs {
 public:
  without_graphs();
  without_graphs(const without_graphs&) = delete;
  without_graphs& operator=(const without_graphs&) = delete;
  ~without_graphs();
};

void run_everywhere(const std::vector<const raw_picture*>& inputs, raw_picture& destination, const raw_call& on_host,
                    const raw_call& on_device, bool uses_gpu);

template <gi::memory_space Space, class... P, class Call, std::size_t... I>
gi::status call_with_views(const Call& call, const std::vector<raw_view>& views, std::index_sequence<I...>) {
  return call(gi::basic_view<P, Space>(static_cast<P*>(views[I].data), views[I].size, views[I].pitch)...);
}

template <gi::memory_space Space, class... P, class Call>
raw_call typed_call(Call call) {
  using indices = std::index_sequence_for<P...>;
  return [call](const std::vector<raw_view>& views) { return call_with_views<Space, P...>(call, views, indices{}); };
}

/// What `call(inputs..., destination)` leaves in `destination`. It requires that the call succeeds, that the host
/// and the GPU give the same bits in every layout, and that the guard bytes round the destination are untouched.
/// Each input ends with its allocation, so a sanitizer sees any read past it. Unless it is `OnGpu`, only the host runs
/// it.
template <class Out, bool OnGpu = true, class Call, class... In>
picture<Out> run(picture<Out> destination, Call call, const picture<In>&... inputs) {
  // Instantiating a call is most of the compile time. nvcc's device pass skips the host call, which has no kernel.
  // clang-tidy skips the device call, which uses the same templates as the host call.
  raw_call on_host;
  raw_call on_device;
#ifndef __CUDA_ARCH__
  on_host = typed_call<gi::memory_space::host, const In..., Out>(call);
#endif
#if defined(__CUDACC__) && !defined(__clang_analyzer__)
  if constexpr (OnGpu) on_device = typed_call<gi::memory_space::device, const In..., Out>(call);
#endif
  run_everywhere({&inputs...}, destination, on_host, on_device, OnGpu && gpu_in_use());
  return destination;
}

template <class Out, class Call, class... In>
picture<Out> run(gi::extent size, Call call, const picture<In>&... inputs) {
  return run(picture<Out>(size), call, inputs...);
}

/// `input | steps`, written to an image of its own size and type.
template <class P, class Steps>
auto operator>>(const picture<P>& input, const Steps& steps) {
  const auto chain = gi::host_view<const P>(nullptr, input.size) | steps;
  return run<gi::pixel_t<decltype(chain)>>(
      chain.size(), [&](auto in, auto out) { return gi::copy(in | steps, out); }, input);
}

/// Device memory that is zero, padding and all. Whole words are read across the padding, which initcheck would report.
template <class P>
gi::image<P> zeroed(gi::extent size) {
  gi::image<P> image(size);
  gi::detail::from_cuda(cudaMemset(image.data(), 0, image.pitch() * size.height), "clearing an image").check();
  gi::detail::from_cuda(cudaDeviceSynchronize(), "clearing an image").check();
  return image;
}

/// The work that a call puts on a stream, as a CUDA graph.
class captured {
 public:
  explicit captured(const std::function<gi::status(cudaStream_t)>& call);
  captured(const captured&) = delete;
  captured& operator=(const captured&) = delete;
  ~captured();

  std::size_t node_count() const;
  /// Runs the graph and waits for it.
  void replay() const;

 private:
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t ready_ = nullptr;
};

void require_same(const raw_picture& got, const raw_picture& expected);

/// Requires each channel to be what storing `expected(x, y, c)` gives, give or take `slack`.
void require_near(const numbers& got, const std::function<double(int, int, int)>& expected, double slack = 0);

/// Requires a failure with this code, whose message holds each of `words`.
void require_refusal(const gi::status& result, gi::status_code code, std::initializer_list<const char*> words);

/// Sizes from one pixel to several tiles of every engine, most of them odd.
inline constexpr gi::extent test_sizes[] = {{1, 1}, {2, 3}, {1, 40}, {37, 1}, {64, 32}, {301, 77}};

/// Enough pixels for several runs, and a part of one.
inline constexpr gi::extent small_size{131, 23};
