// Whether two pitched images share a byte.
#pragma once

#include <gpuimg/memory/view.cuh>

namespace gpuimg::detail {

/// Exact, so that subviews side by side, or the even and odd rows of one image, do not count.
inline bool share_bytes(const layout& a, const layout& b) {
  if (is_empty(a.size) || is_empty(b.size)) return false;
  if (b.address < a.address) return share_bytes(b, a);
  const std::size_t a_bytes = std::size_t(a.size.height - 1) * a.pitch + a.row_bytes();
  // With equal pitches every row of `b` lies among `a`'s as its first does.
  const int rows = a.pitch == b.pitch ? 1 : b.size.height;
  std::size_t start = b.address - a.address;
  for (int y = 0; y < rows && start < a_bytes; ++y, start += b.pitch) {
    const std::size_t column = start % a.pitch;
    if (column < a.row_bytes() || column + b.row_bytes() > a.pitch) return true;
  }
  return false;
}

}  // namespace gpuimg::detail
