// DLPack tensors as views, and views and images as DLPack tensors.
#pragma once

// PyTorch and others ship this header under a name of their own, so theirs may be included first.
#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

#include <gpuimg/interop/strided_array.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {

/// A tensor's memory, in place. `Wanted` is a pixel type, for an HWC or HW tensor on the device, or any image, planar
/// or batch view. The strides decide between interleaved and planar; the shape may have its channels first or last. If
/// the tensor's type, shape, strides or device do not fit, the view is invalid, and any call that is given it says why.
template <class Wanted>
auto view_of(const DLTensor& tensor) {
  using detail::number_kind;
  const DLDeviceType device = tensor.device.device_type;
  const bool is_known = tensor.dtype.code <= kDLBfloat || tensor.dtype.code == int(number_kind::boolean);
  const auto kind = is_known ? number_kind(tensor.dtype.code) : number_kind::other;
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

template <class Managed, class Held>
struct exported_tensor {
  Held held;
  std::int64_t shape[4] = {};
  std::int64_t strides[4] = {};
  Managed managed{};
};

template <memory_space Space>
DLDevice device_of([[maybe_unused]] const void* data) {
  if constexpr (Space == memory_space::host) {
    return {kDLCPU, 0};
  } else {
    cudaPointerAttributes memory{};
    if (data != nullptr) from_cuda(cudaPointerGetAttributes(&memory, data), "finding the image's device").check();
    return {kDLCUDA, memory.device};
  }
}

/// What both of DLPack's managed tensors have.
template <class Managed, class Image>
Managed* export_tensor(Image&& image) {
  const auto view = as_view(image);
  using view_type = std::remove_const_t<decltype(view)>;
  using one_image = one_image_t<view_type>;
  using pixel = array_pixel<pixel_t<one_image>>;
  const auto batch = [&] {
    if constexpr (image_batch<view_type>)
      return view;
    else
      return batch_view(view, 1, 0);
  }();
  const auto first = batch[0];
  gpuimg::check(batch).check();
  const DLDevice device = device_of<one_image::space>(first.data());

  const auto numbers = [](std::size_t bytes) { return std::int64_t(bytes / sizeof(typename pixel::number)); };
  const auto [width, height] = first.size();
  using exported = exported_tensor<Managed, std::conditional_t<std::is_lvalue_reference_v<Image>, int, Image>>;
  auto* const made = new exported{{},
                                  {batch.count(), height, width, pixel::count},
                                  {numbers(batch.stride()), numbers(first.pitch()), pixel::count, 1}};
  if constexpr (!std::is_lvalue_reference_v<Image>) made->held = std::forward<Image>(image);
  if constexpr (planar_memory<one_image>) {
    const std::int64_t planar[2][3] = {{pixel::count, height, width},
                                       {numbers(first.plane_stride()), numbers(first.pitch()), 1}};
    memcpy(made->shape + 1, planar[0], sizeof planar[0]);
    memcpy(made->strides + 1, planar[1], sizeof planar[1]);
  }
  constexpr auto type = number_type::of<typename pixel::number>();
  constexpr int skipped = !image_batch<view_type>;
  made->managed.dl_tensor = {const_cast<void*>(static_cast<const void*>(first.data())),
                             device,
                             4 - skipped,
                             {std::uint8_t(type.kind), std::uint8_t(type.bits), 1},
                             made->shape + skipped,
                             made->strides + skipped,
                             0};
  made->managed.manager_ctx = made;
  made->managed.deleter = [](Managed* tensor) { delete static_cast<exported*>(tensor->manager_ctx); };
  return &made->managed;
}

}  // namespace detail

/// A view as a tensor of HWC, CHW, NHWC or NCHW. An image that is moved in is freed with the tensor; otherwise the
/// memory must outlive it. The receiver calls its `deleter`. Throws `gpuimg::error` for an invalid view.
template <class Image>
DLManagedTensor* to_dlpack(Image&& image) {
  static_assert(detail::is_writable<decltype(detail::as_view(image))>,
                "gpuimg: to_dlpack needs pixels that are not const; to_dlpack_versioned can mark them read-only");
  return detail::export_tensor<DLManagedTensor>(std::forward<Image>(image));
}

#ifdef DLPACK_MAJOR_VERSION
/// The same in the form of DLPack 1, which says whether the pixels may be written: they may unless they are const.
/// NumPy takes the older form as read-only.
template <class Image>
DLManagedTensorVersioned* to_dlpack_versioned(Image&& image) {
  constexpr bool writable = detail::is_writable<decltype(detail::as_view(image))>;
  auto* const tensor = detail::export_tensor<DLManagedTensorVersioned>(std::forward<Image>(image));
  tensor->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  tensor->flags = writable ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY;
  return tensor;
}
#endif

}  // namespace gpuimg
