// Views of what cudaMalloc3D gives.
#pragma once

#include <gpuimg/interop/strided_array.cuh>

namespace gpuimg {

/// The first `size` pixels of `memory`. The size is given because `xsize` counts bytes in some calls and elements in
/// others. If there are too few rows the view is invalid, and any call that is given it says why.
template <class P>
image_view<P> view_of(const cudaPitchedPtr& memory, extent size) {
  const int rows = int(detail::min_of<std::size_t>(memory.ysize, max_side));
  const image_view<P> all(static_cast<P*>(memory.ptr), {size.width, rows}, memory.pitch);
  return all.subview(detail::whole(size));
}

}  // namespace gpuimg
