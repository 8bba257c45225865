// A chroma plane, read a fraction of a sample to the side.
#pragma once

#include <gpuimg/memory/stored.cuh>

namespace gpuimg::detail {

/// Its (x, y) lies `quarters` of a sample from that of `Plane`, and is interpolated linearly. The edges repeat.
template <memory_view Plane>
struct moved_plane {
  static constexpr memory_space space = Plane::space;
  using pixel = pixel_t<Plane>;

  Plane plane;
  point quarters;
  extent area;

  GPUIMG_HOST_DEVICE extent size() const { return area; }
  GPUIMG_DETAIL_INLINE point corner() const { return {quarters.x >> 2, quarters.y >> 2}; }
  GPUIMG_DETAIL_INLINE bool is_between_samples() const { return ((quarters.x | quarters.y) & 3) != 0; }

  GPUIMG_DETAIL_INLINE pixel operator()(int x, int y) const {
    const auto at = [&](int i, int j) {
      return plane(clamp(corner().x + x + i, 0, plane.size().width - 1),
                   clamp(corner().y + y + j, 0, plane.size().height - 1));
    };
    return is_between_samples() ? mixed<1>(at)[0] : at(0, 0);
  }

  /// The run from `at(i, j)`, which has `N + 1` samples of two rows.
  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<pixel, N> mixed(At at) const {
    const point share{quarters.x & 3, quarters.y & 3};
    return saturated_run<pixel, N>([&](int i, int c) {
      const auto down = [&](int k) { return (4 - share.y) * at(k, 0)[c] + share.y * at(k, 1)[c]; };
      return ((4 - share.x) * down(i) + share.x * down(i + 1) + 8) >> 4;
    });
  }
};

template <class Plane>
struct stored<moved_plane<Plane>> {
  using view = moved_plane<Plane>;
  static constexpr bool always_loads = false;

  template <class Visit>
  static status each_plane(const view& image, Visit visit) {
    return stored<Plane>::each_plane(image.plane, [&](const layout& bytes, bool) { return visit(bytes, false); });
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const view& image, rect area) {
    const int more = int(image.is_between_samples());
    area = {area.x + image.corner().x, area.y + image.corner().y, area.width + more, area.height + more};
    return contains(image.plane.size(), area) && detail::can_load<N + 1, Grain>(image.plane, area);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const view& image, int x, int y) {
    x += image.corner().x;
    y += image.corner().y;
    if (!image.is_between_samples()) return load_run<N, Grain>(image.plane, x, y);
    const auto upper = load_run<N + 1, Grain>(image.plane, x, y);
    const auto lower = load_run<N + 1, Grain>(image.plane, x, y + 1);
    return image.template mixed<N>([&](int i, int j) { return j == 0 ? upper[i] : lower[i]; });
  }

  GPUIMG_HOST_DEVICE static view moved(view image, std::size_t bytes) {
    image.plane = stored<Plane>::moved(image.plane, bytes);
    return image;
  }
};

}  // namespace gpuimg::detail
