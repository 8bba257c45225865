// What the engines and the checks know of the images at the ends of a chain: memory, textures and video frames.
#pragma once

#include <gpuimg/memory/word_access.cuh>

namespace gpuimg::detail {

/// A specialization gives
///   always_loads                  whether `can_load` fails only at the first and last bytes of memory;
///   check(image, name)            why the image cannot be used, if it cannot;
///   each_plane(image, visit)      `visit(plane, one_to_one)` for each view of its bytes, until one fails;
///   can_load<N, Grain>(image, area), load<N, Grain>(image, x, y)   as in word_access.cuh;
///   moved(image, bytes)           the image so many bytes further on, if it can be one of a batch.
/// A plane is `one_to_one` if its element at (x, y) belongs to the pixel there.
template <class Image>
struct stored {};

template <class Image>
concept stored_image = requires { stored<Image>::always_loads; };

/// Whether it is a stage of a chain that a block holds for itself. Such an image is never checked.
template <class Image>
inline constexpr bool in_shared_memory = false;

/// Whether a pixel is made from the 3×3 samples round it.
template <class Image>
inline constexpr bool decodes_windows = false;

/// Whether its `gather_pairs` fetches 2×2 pixels at once, where `can_gather` allows.
template <class Image>
inline constexpr bool gathers_pairs = false;

template <memory_view View>
struct stored<View> {
  static constexpr bool always_loads = true;

  static status check(const View& view, const char* name) {
    if (status result = layout_of(plane_of(view, 0)).check(name); !result) return result;
    if constexpr (is_view<View, separate_planes>) {
      for (const auto& plane : view.planes) {
        if (status result = layout_of(plane).check(name); !result) return result;
        if (plane.size() == view.size()) continue;
        return failure(status_code::size_mismatch, "%s plane %td is %dx%d, but plane 0 is %dx%d", name,
                       &plane - view.planes, plane.size().width, plane.size().height, view.size().width,
                       view.size().height);
      }
    } else if constexpr (planar_memory<View>) {
      if (view.plane_stride() % alignof(element_t<View>) != 0) {
        return failure(status_code::misaligned,
                       "%s plane stride %zu is not a multiple of %zu, the channel type's alignment", name,
                       view.plane_stride(), alignof(element_t<View>));
      }
    }
    return {};
  }

  template <class Visit>
  static status each_plane(const View& view, Visit visit) {
    for (int p = 0; p < plane_count<View>; ++p) {
      if (status result = visit(layout_of(plane_of(view, p)), true); !result) return result;
    }
    return {};
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const View& view, rect area) {
    return detail::can_load<N, Grain>(view, area);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const View& view, int x, int y) {
    return load_run<N, Grain>(view, x, y);
  }

  GPUIMG_HOST_DEVICE static View moved(View view, std::size_t bytes) {
    if constexpr (is_view<View, separate_planes>) {
      for (auto& plane : view.planes) plane = detail::moved(plane, bytes);
      return view;
    } else {
      return detail::moved(view, bytes);
    }
  }
};

}  // namespace gpuimg::detail
