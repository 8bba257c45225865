// DLPack tensors as views, and views and images as DLPack tensors.
#pragma once

// PyTorch and others ship this header under a name of their own, so theirs may be included first.
#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

#include <gpuimg/engine/copy.cuh>
#include <gpuimg/interop/strided_array.cuh>
#include <utility>

namespace gpuimg {

/// A tensor's memory, in place. `Wanted` is a pixel type, for an HWC or HW tensor on the device, or any image, planar
/// or batch view. If the tensor's type, shape, strides or device do not fit, the view is invalid, and any call that is
/// given it says why.
template <class Wanted>
auto view_of(const DLTensor& tensor) {
  using detail::number_kind;
  const DLDeviceType device = tensor.device.device_type;
  const auto kind = tensor.dtype.code <= kDLBfloat ? number_kind(tensor.dtype.code) : number_kind::other;
  detail::strided_array array{detail::moved(tensor.data, tensor.byte_offset), {kind, tensor.dtype.bits}, tensor.ndim};
  array.for_host = device == kDLCPU || device == kDLCUDAHost || device == kDLCUDAManaged;
  array.for_device = device == kDLCUDA || device == kDLCUDAManaged;
  std::uint64_t tight = 1;
  for (int d = tensor.ndim <= array.most_dimensions ? tensor.ndim - 1 : -1; d >= 0; --d) {
    array.shape[d] = tensor.shape[d];
    array.strides[d] =
        std::int64_t((tensor.strides != nullptr ? std::uint64_t(tensor.strides[d]) : tight) * tensor.dtype.lanes);
    tight *= std::uint64_t(tensor.shape[d]);
  }
  if (tensor.dtype.lanes != 1) array.add_channels(tensor.dtype.lanes);
  return detail::view_of_array<detail::view_for<Wanted, memory_space::device>>(array);
}

namespace detail {

template <class Held>
struct exported_tensor {
  Held held;
  std::int64_t shape[4] = {};
  std::int64_t strides[4] = {};
  DLManagedTensor managed{};
};

}  // namespace detail

/// A view as a tensor of HWC, CHW, NHWC or NCHW. An image that is moved in is freed with the tensor; otherwise the
/// memory must outlive it. The receiver calls its `deleter`. Throws `gpuimg::error` for an invalid view.
template <class Image>
DLManagedTensor* to_dlpack(Image&& image) {
  const auto view = detail::as_destination(image);
  using layout = detail::array_layout<std::remove_const_t<decltype(view)>>;
  using P = pixel_t<typename layout::image>;
  static_assert(detail::writable_memory<typename layout::image> && !detail::packs_itself<P>,
                "gpuimg: to_dlpack needs pixels that are plain arrays of channels, and not const");
  const auto batch = [&] {
    if constexpr (layout::batched)
      return view;
    else
      return batch_view(view, 1, 0);
  }();
  const auto first = batch[0];
  gpuimg::check(batch).check();

  [[maybe_unused]] DLDevice device{kDLCPU, 0};
  if constexpr (layout::image::space == memory_space::device) {
    cudaPointerAttributes memory{};
    if (first.data() != nullptr)
      detail::from_cuda(cudaPointerGetAttributes(&memory, first.data()), "finding the image's device").check();
    device = {kDLCUDA, memory.device};
  }

  const auto numbers = [](std::size_t bytes) { return std::int64_t(bytes / sizeof(detail::channel_t<P>)); };
  constexpr int count = detail::channel_count<P>;
  const auto [width, height] = first.size();
  using held = std::conditional_t<std::is_lvalue_reference_v<Image>, int, Image>;
  auto* const made = new detail::exported_tensor<held>{
      {}, {batch.count(), height, width, count}, {numbers(batch.stride()), numbers(first.pitch()), count, 1}};
  if constexpr (!std::is_lvalue_reference_v<Image>) made->held = std::forward<Image>(image);
  if constexpr (detail::planar_memory<typename layout::image>) {
    const std::int64_t planar[2][3] = {{count, height, width},
                                       {numbers(first.plane_stride()), numbers(first.pitch()), 1}};
    memcpy(made->shape + 1, planar[0], sizeof planar[0]);
    memcpy(made->strides + 1, planar[1], sizeof planar[1]);
  }
  constexpr auto type = detail::number_type::of<detail::channel_t<P>>();
  constexpr int skipped = 1 - layout::batched;
  made->managed = {
      {first.data(),
       device,
       4 - skipped,
       {std::uint8_t(type.kind), std::uint8_t(type.bits), 1},
       made->shape + skipped,
       made->strides + skipped,
       0},
      made,
      [](DLManagedTensor* tensor) { delete static_cast<detail::exported_tensor<held>*>(tensor->manager_ctx); }};
  return &made->managed;
}

}  // namespace gpuimg
