// What an invalid view remembers, so that the call it reaches can say what was wrong.
#pragma once

#include <gpuimg/core/geometry.cuh>
#include <gpuimg/core/status.cuh>

namespace gpuimg::detail {

inline status rectangle_outside(const char* name, const char* kind, rect area, extent size) {
  return failure(status_code::out_of_bounds,
                 "%s %s {x=%d, y=%d, width=%d, height=%d} does not lie inside its %dx%d image", name, kind, area.x,
                 area.y, area.width, area.height, size.width, size.height);
}

/// In the order of DLPack's codes.
enum class number_kind { signed_integer, unsigned_integer, floating, other, brain_float, boolean = 6 };

struct view_fault {
  /// All but the first two come from another library's array. Each says what `values` holds.
  enum class cause {
    none,
    outside,     ///< The rectangle, and the image's size.
    type,        ///< The array's kind, bits and channels, and the pixel type's.
    dimensions,  ///< How many the array has, and how many the view.
    stride,      ///< A dimension, its stride, 1 if that had to be exactly the next value, and a `remedy`.
    space,       ///< 1 if the view is of device memory.
    too_short,   ///< The size, and how many pixels there are.
  };

  enum class remedy { contiguous, flip, planar, interleaved };

  cause what = cause::none;
  int values[6] = {};

  GPUIMG_HOST_DEVICE explicit operator bool() const { return what != cause::none; }

  status describe(const char* name) const {
    const auto& [a, b, c, d, e, f] = values;
    const char* const kinds[] = {"int", "uint", "float", "unknown", "bfloat", "unknown", "bool"};
    const char* const remedies[] = {"make it contiguous", "undo the reversal, and add views::flip",
                                    "its channels lie in planes, so ask for a planar view",
                                    "its channels are interleaved, so ask for a view that is not planar"};
    switch (what) {
      case cause::outside:
        return rectangle_outside(name, "subview", {a, b, c, d}, {e, f});
      case cause::type:
        return failure(status_code::bad_format, "%s has %d channels of %s%d, but the view's pixel type has %d of %s%d",
                       name, c, kinds[a], b, f, kinds[d], e);
      case cause::dimensions:
        return failure(status_code::bad_format, "%s has %d dimensions, but the view needs %d", name, a, b);
      case cause::stride:
        return failure(status_code::bad_pitch, "%s has a stride of %d in dimension %d, but the view needs %s %d; %s",
                       name, b, a, c == 1 ? "exactly" : "at least", d, remedies[e]);
      case cause::space:
        return failure(status_code::bad_format, "%s is not in %s memory, as the view's type says", name,
                       a == 1 ? "device" : "host");
      case cause::too_short:
        return failure(status_code::out_of_bounds, "%s is to be %dx%d, but its memory holds %d pixels", name, a, b, c);
      default:
        return {};
    }
  }
};

}  // namespace gpuimg::detail
