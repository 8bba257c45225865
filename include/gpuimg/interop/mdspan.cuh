// Views of libcu++'s mdspan.
#pragma once

#include <cuda/std/mdspan>
#include <gpuimg/interop/strided_array.cuh>

namespace gpuimg {

/// A span's memory, in place. `Wanted` is a pixel type, for device memory, or any image, planar or batch view. The
/// span holds channels, or whole pixels. If its type, shape or strides do not fit, the view is invalid, and any call
/// that is given it says why.
template <class Wanted, class Element, class Extents, class Layout>
auto view_of(const cuda::std::mdspan<Element, Extents, Layout>& span) {
  using view = detail::view_for<Wanted, memory_space::device>;
  using element = std::remove_const_t<Element>;
  constexpr int rank = Extents::rank();
  constexpr int count = detail::channel_count<element>;
  static_assert(!std::is_const_v<Element> || !detail::is_writable<view>,
                "gpuimg: a span of const needs a view of const pixels");
  static_assert(rank <= detail::strided_array::most_dimensions && !detail::packs_itself<element>,
                "gpuimg: a span has at most four dimensions, of numbers or plain arrays of them");
  detail::strided_array array{const_cast<element*>(span.data_handle()),
                              detail::number_type::of<detail::channel_t<element>>(), rank};
  for (int d = 0; d < rank; ++d) {
    array.shape[d] = std::int64_t(span.extent(d));
    array.strides[d] = std::int64_t(span.stride(d)) * count;
  }
  if (count > 1) array.add_channels(count);
  return detail::view_of_array<view>(array);
}

}  // namespace gpuimg
