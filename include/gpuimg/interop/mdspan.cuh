// Views of libcu++'s mdspan.
#pragma once

#include <gpuimg/interop/strided_array.cuh>

#include <gpuimg/core/hide_macros.inc>

#include <cuda/std/mdspan>
#if __has_include(<cuda/mdspan>)
#include <cuda/mdspan>
#endif

#include <gpuimg/core/restore_macros.inc>

namespace gpuimg {

/// A span's memory, in place. `Wanted` is a pixel type, for device memory, or any image, planar or batch view. The
/// span holds channels, or whole pixels. If its type, shape, strides or memory do not fit, the view is invalid, and any
/// call that is given it says why.
template <class Wanted, class Element, class Extents, class Layout, class Accessor>
auto view_of(const cuda::std::mdspan<Element, Extents, Layout, Accessor>& span) {
  static_assert(std::is_same_v<typename Accessor::reference, Element&> &&
                    std::is_convertible_v<typename Accessor::data_handle_type, Element*>,
                "gpuimg: a span's accessor must give plain references into memory");
  using view = detail::view_for<Wanted, memory_space::device>;
  using element = std::remove_const_t<Element>;
  constexpr int rank = Extents::rank();
  constexpr int count = detail::array_pixel<element>::count;
  static_assert(!std::is_const_v<Element> || !detail::is_writable<view>,
                "gpuimg: a span of const needs a view of const pixels");
  static_assert(rank <= detail::strided_array::most_dimensions, "gpuimg: a span has at most four dimensions");
  detail::strided_array array{const_cast<element*>(span.data_handle()),
                              detail::number_type::of<typename detail::array_pixel<element>::number>(), rank};
#if CCCL_VERSION >= 3001000  // The first whose accessors say where memory is.
  array.for_host = !cuda::is_device_accessor_v<Accessor>;
  array.for_device = !cuda::is_host_accessor_v<Accessor>;
#endif
  for (int d = 0; d < rank; ++d) {
    array.shape[d] = std::int64_t(span.extent(d));
    array.strides[d] = std::int64_t(span.stride(d)) * count;
  }
  if (count > 1) array.add_channels(count);
  return detail::view_of_array<view>(array);
}

}  // namespace gpuimg
