// Running a chain with a workspace.
#pragma once

#include "testing.cuh"

/// It starts out full of NaN, as the host's does. Whole words are read across the padding of a stage's rows, which
/// initcheck would otherwise report.
inline gi::workspace& device_workspace() {
  static auto& work = *[] {
    constexpr std::size_t bytes = 64 << 20;
    auto* const made = new gi::workspace(cudaStreamPerThread);  // It would outlive CUDA, so it is never freed.
    void* scratch = nullptr;
    gi::detail::workspace_access::take(*made, bytes, gi::memory_space::device, scratch).check();
    gi::detail::from_cuda(cudaMemsetAsync(scratch, 0xff, bytes, made->stream()), "filling the workspace").check();
    return made;
  }();
  return work;
}

/// `gi::copy` with a workspace. On the host that is exactly as large as `scratch_bytes` says, misaligned, and full of
/// NaN. On the GPU it has grown by the time that `run` captures the call.
template <class Source, class Destination>
gi::status copy_with_workspace(const Source& source, const Destination& destination) {
  if constexpr (gi::detail::image_in<decltype(gi::detail::as_destinations(destination))>::space ==
                gi::memory_space::host) {
    std::vector<std::uint8_t> bytes(gi::scratch_bytes(source, destination) + 1, 0xff);
    return gi::copy(source, destination, gi::workspace(bytes.data() + 1, bytes.size() - 1));
  } else {
    return gi::copy(source, destination, device_workspace());
  }
}

/// The same for `call(workspace)`, where `image` says which memory it works on.
template <class Image, class Call>
gi::status with_workspace(const Image&, Call call) {
  if constexpr (Image::space == gi::memory_space::host) {
    std::vector<std::uint8_t> bytes(gi::scratch_bytes(call) + 1, 0xff);
    gi::workspace work(bytes.data() + 1, bytes.size() - 1);
    return call(work);
  } else {
    return call(device_workspace());
  }
}

/// As `input >> steps`, with a workspace.
template <class P, class Steps>
auto split(const picture<P>& input, const Steps& steps) {
  const auto chain = gi::host_view<const P>(nullptr, input.size) | steps;
  return run<gi::pixel_t<decltype(chain)>>(
      chain.size(), [&](auto in, auto out) { return copy_with_workspace(in | steps, out); }, input);
}
