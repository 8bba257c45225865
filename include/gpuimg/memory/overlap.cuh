// Whether two pitched images share a byte, and which of many may.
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

/// Plain memory, as an image of one row.
inline layout layout_of_array(const void* data, std::size_t bytes) {
  return {reinterpret_cast<std::uintptr_t>(data), {int(data != nullptr && bytes > 0), 1}, bytes, bytes, 1, {}};
}

/// A bounding box in memory: the addresses from `first` up to `end` and, of every `pitch` of those, only `width` from
/// `column` on. Tiles that lie side by side have interleaved addresses, and only their columns tell them apart.
struct byte_bounds {
  std::uintptr_t first = ~std::uintptr_t{0};
  std::uintptr_t end = 0;
  std::size_t pitch = 1;
  std::size_t column = 0;  ///< An address modulo `pitch`.
  std::size_t width = 1;   ///< From `pitch` on, every column.

  /// A plane that `check` would refuse has no bytes.
  static byte_bounds of(const layout& plane) {
    if (is_empty(plane.size) || plane.address == 0 || plane.pitch < plane.row_bytes()) return {};
    const std::size_t bytes = std::size_t(plane.size.height - 1) * plane.pitch + plane.row_bytes();
    return {plane.address, plane.address + bytes, plane.pitch, plane.address % plane.pitch, plane.row_bytes()};
  }

  bool meets(const byte_bounds& other) const {
    if (first >= other.end || other.first >= end) return false;
    if (width >= pitch || other.width >= other.pitch) return true;
    const std::size_t common = common_pitch(other);
    return columns_to(other, common) < width || other.columns_to(*this, common) < other.width;
  }

  byte_bounds joined_with(const byte_bounds& other) const {
    if (first >= end || other.first >= other.end) return first >= end ? other : *this;
    if (width >= pitch || other.width >= other.pitch) return {min_of(first, other.first), max_of(end, other.end)};
    const std::size_t common = common_pitch(other);
    // Columns wrap round, so the two can be spanned from either one.
    const std::size_t from_this = max_of(width, columns_to(other, common) + other.width);
    const std::size_t from_other = max_of(other.width, other.columns_to(*this, common) + width);
    return {min_of(first, other.first), max_of(end, other.end), common,
            (from_this <= from_other ? column : other.column) % common, min_of(from_this, from_other)};
  }

  /// Of this and the `count - 1` copies that follow it, each `stride` bytes after the one before.
  byte_bounds repeated(int count, std::size_t stride) const {
    if (first >= end || count <= 0) return {};
    const std::size_t right = stride % pitch;
    const std::size_t drift = min_of(right, pitch - right) * unsigned(count - 1);
    return {first, end + stride * unsigned(count - 1), pitch,
            right <= pitch - right ? column : (column + pitch - drift % pitch) % pitch, width + drift};
  }

 private:
  /// The greatest common divisor: both patterns of columns repeat modulo that.
  std::size_t common_pitch(const byte_bounds& other) const {
    std::size_t common = pitch;
    for (std::size_t rest = other.pitch; rest != 0;) common = std::exchange(rest, common % rest);
    return common;
  }

  std::size_t columns_to(const byte_bounds& other, std::size_t common) const {
    return (other.column % common + common - column % common) % common;
  }
};

/// The root of the implicit binary tree over the items from `first` up to `end`.
inline int middle_of(int first, int end) { return first + (end - first) / 2; }

/// Calls `visit(item)` for at least those of the items from `first` up to `end` that meet `wanted`, until one fails.
/// `bounds_of(first, end)` holds a subtree's items, so a search takes about log n steps where few meet.
template <class BoundsOf, class Visit>
status each_meeting(const byte_bounds& wanted, int first, int end, const BoundsOf& bounds_of, const Visit& visit) {
  while (first < end && bounds_of(first, end).meets(wanted)) {
    const int middle = middle_of(first, end);
    if (status result = each_meeting(wanted, first, middle, bounds_of, visit); !result) return result;
    if (status result = visit(middle); !result) return result;
    first = middle + 1;
  }
  return {};
}

}  // namespace gpuimg::detail
