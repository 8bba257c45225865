// A view of interleaved pixels in memory that somebody else owns.
#pragma once

#include <gpuimg/core/pixel_types.cuh>
#include <gpuimg/core/readable_image.cuh>
#include <gpuimg/memory/view_fault.cuh>

namespace gpuimg {

/// The longest distance from one row to the next, in bytes.
inline constexpr std::size_t max_pitch = 0x7fffffff;

/// Where pixels live, and so where work on them runs. Managed memory counts as `device`, pinned as `host`.
enum class memory_space { device, host };

template <class P, memory_space Space>
class basic_view;

namespace detail {

inline status check_size(const char* name, extent size) {
  if (size.width >= 0 && size.height >= 0 && size.width <= max_side && size.height <= max_side) return {};
  return failure(status_code::bad_size, "%s size is %dx%d; each side must be from 0 to %d", name, size.width,
                 size.height, max_side);
}

/// A view without its pixel type. The checks work on this, so they are compiled once.
struct layout {
  std::uintptr_t address;
  extent size;
  std::size_t pitch;
  std::size_t pixel_bytes;
  std::size_t pixel_alignment;
  view_fault fault;

  GPUIMG_HOST_DEVICE std::size_t row_bytes() const { return std::size_t(size.width) * pixel_bytes; }

  /// Whether `check` can find nothing that makes arithmetic on the address unsafe.
  GPUIMG_HOST_DEVICE bool is_addressable() const {
    return !fault && address != 0 && size.width <= max_side && size.height <= max_side && pitch >= row_bytes() &&
           pitch <= max_pitch && (address | pitch) % pixel_alignment == 0;
  }

  status check(const char* name) const {
    if (fault) return fault.describe(name);
    if (status result = check_size(name, size); !result || is_empty(size)) return result;
    if (address == 0) {
      return failure(status_code::null_pointer, "%s pointer is null, but its size is %dx%d", name, size.width,
                     size.height);
    }
    if (pitch < row_bytes()) {
      return failure(status_code::bad_pitch,
                     "%s pitch is %zu, but a row of %d pixels takes %zu bytes; give the pitch in bytes", name, pitch,
                     size.width, row_bytes());
    }
    if (std::ptrdiff_t(pitch) < 0) {
      return failure(status_code::bad_pitch,
                     "%s pitch is %td; for rows that run upwards, give the row at the lowest address and a positive "
                     "pitch, and add views::flip(axis::y)",
                     name, std::ptrdiff_t(pitch));
    }
    if (pitch > max_pitch) {
      return failure(status_code::bad_pitch, "%s pitch is %td; it must be from %zu to %zu bytes", name,
                     std::ptrdiff_t(pitch), row_bytes(), max_pitch);
    }
    if (address % pixel_alignment != 0) {
      return failure(status_code::misaligned, "%s pointer 0x%zx is not a multiple of %zu, the pixel type's alignment",
                     name, std::size_t(address), pixel_alignment);
    }
    if (pitch % pixel_alignment != 0) {
      return failure(status_code::misaligned, "%s pitch %zu is not a multiple of %zu, the pixel type's alignment", name,
                     pitch, pixel_alignment);
    }
    return {};
  }
};

template <class P, memory_space Space>
GPUIMG_HOST_DEVICE layout layout_of(const basic_view<P, Space>& view) {
  return {reinterpret_cast<std::uintptr_t>(view.data_), view.size_, view.pitch_, sizeof(P), alignof(P), view.fault_};
}

template <class P, memory_space Space>
GPUIMG_HOST_DEVICE basic_view<P, Space> with_fault(basic_view<P, Space> view, view_fault fault) {
  view.fault_ = fault;
  return view;
}

/// A pointer or a view so many bytes further on. Null stays null, so that a check can find it.
template <class T>
GPUIMG_HOST_DEVICE T* moved(T* pointer, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  return reinterpret_cast<T*>(address == 0 ? 0 : address + bytes);  // NOLINT(performance-no-int-to-ptr)
}

template <class P, memory_space Space>
GPUIMG_HOST_DEVICE basic_view<P, Space> moved(basic_view<P, Space> view, std::size_t bytes) {
  view.data_ = detail::moved(view.data_, bytes);
  return view;
}

}  // namespace detail

/// Rows of `P` at a pitch. A view checks nothing when it is made; the calls that it is given to do.
template <class P, memory_space Space>
class basic_view {
  static_assert(movable_pixel<P>,
                "gpuimg: this type does not satisfy gpuimg::movable_pixel: it must be trivially copyable");

 public:
  static constexpr memory_space space = Space;

  basic_view() = default;

  /// `pitch` is the distance from one row to the next, in bytes.
  GPUIMG_HOST_DEVICE basic_view(P* data, extent size, std::size_t pitch) : data_(data), size_(size), pitch_(pitch) {}

  /// Tightly packed rows.
  GPUIMG_HOST_DEVICE basic_view(P* data, extent size) : basic_view(data, size, std::size_t(size.width) * sizeof(P)) {}

  /// A writable view converts to a read-only one.
  template <class Writable>
    requires(std::is_same_v<const Writable, P> && !std::is_const_v<Writable>)
  GPUIMG_HOST_DEVICE basic_view(const basic_view<Writable, Space>& other)
      : data_(other.data_), size_(other.size_), pitch_(other.pitch_), fault_(other.fault_) {}

  GPUIMG_HOST_DEVICE P* data() const { return data_; }
  GPUIMG_HOST_DEVICE extent size() const { return size_; }
  GPUIMG_HOST_DEVICE std::size_t pitch() const { return pitch_; }

  /// The pixel at (x, y), unchecked.
  GPUIMG_HOST_DEVICE P& operator()(int x, int y) const { return *reinterpret_cast<P*>(address(x, y)); }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  /// Writes the pixel at (x, y), unchecked.
  template <std::integral X, std::integral Y>
  GPUIMG_HOST_DEVICE void store(X x, Y y, const P& value) const
    requires(!std::is_const_v<P>)
  {
    (*this)(int(x), int(y)) = value;
  }

  /// The pixels of `area`, in place. If `area` leaves the image the result is invalid: it has no pointer and no
  /// size, and any call that is given it says why.
  GPUIMG_HOST_DEVICE basic_view subview(rect area) const {
    if (fault_) return *this;
    if (!detail::contains(size_, area)) {
      return detail::with_fault(basic_view(), {detail::view_fault::cause::outside,
                                               {area.x, area.y, area.width, area.height, size_.width, size_.height}});
    }
    if (detail::is_empty(detail::size_of(area))) return {data_, detail::size_of(area), pitch_};
    if (!detail::layout_of(*this).is_addressable()) return *this;  // A smaller size could hide what is wrong with it.
    return {reinterpret_cast<P*>(address(area.x, area.y)), detail::size_of(area), pitch_};
  }

  /// The same bytes under another pixel type of the same size: `uchar3` as `bgr8`, say.
  template <class Other>
  GPUIMG_HOST_DEVICE basic_view<detail::same_const_t<P, Other>, Space> as() const {
    static_assert(sizeof(Other) == sizeof(P),
                  "gpuimg: as<>() needs a pixel type of the same size; use convert to change it");
    using other_pixel = detail::same_const_t<P, Other>;
    return detail::with_fault(basic_view<other_pixel, Space>(reinterpret_cast<other_pixel*>(data_), size_, pitch_),
                              fault_);
  }

 private:
  template <class, memory_space>
  friend class basic_view;

  template <class Other, memory_space Where>
  friend GPUIMG_HOST_DEVICE detail::layout detail::layout_of(const basic_view<Other, Where>&);

  template <class Other, memory_space Where>
  friend GPUIMG_HOST_DEVICE basic_view<Other, Where> detail::moved(basic_view<Other, Where>, std::size_t);

  template <class Other, memory_space Where>
  friend GPUIMG_HOST_DEVICE basic_view<Other, Where> detail::with_fault(basic_view<Other, Where>, detail::view_fault);

  // A pitch fits 32 bits, so a row costs one widening multiply.
  GPUIMG_HOST_DEVICE auto* address(int x, int y) const {
    return reinterpret_cast<detail::same_const_t<P, unsigned char>*>(data_) +
           std::ptrdiff_t(x) * std::ptrdiff_t(sizeof(P)) + std::size_t(unsigned(y)) * unsigned(pitch_);
  }

  P* data_ = nullptr;
  extent size_{};
  std::size_t pitch_ = 0;
  detail::view_fault fault_;
};

/// Device or managed memory. Work on it runs on the GPU.
template <class P>
using image_view = basic_view<P, memory_space::device>;

/// Host memory, pinned or not. Work on it runs on the calling thread.
template <class P>
using host_view = basic_view<P, memory_space::host>;

}  // namespace gpuimg
