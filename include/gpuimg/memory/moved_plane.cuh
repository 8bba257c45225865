// A chroma plane, read a fraction of a sample to the side.
#pragma once

#include <gpuimg/memory/stored.cuh>

namespace gpuimg::detail {

/// Its (x, y) lies `quarters` of a sample from that of `Plane`, which has two channels, and is interpolated linearly.
/// The edges repeat.
template <memory_view Plane>
struct moved_plane {
  static constexpr memory_space space = Plane::space;
  using pixel = pixel_t<Plane>;

  Plane plane;
  point quarters;
  extent area;

  GPUIMG_HOST_DEVICE extent size() const { return area; }
  GPUIMG_DETAIL_INLINE point corner() const { return {quarters.x >> 2, quarters.y >> 2}; }
  GPUIMG_DETAIL_INLINE point share() const { return {quarters.x & 3, quarters.y & 3}; }

  GPUIMG_DETAIL_INLINE pixel operator()(int x, int y) const {
    const auto row = [&](int j) {
      return make_run<pixel, 2>([&](int i) {
        return plane(clamp(corner().x + x + i, 0, plane.size().width - 1),
                     clamp(corner().y + y + j, 0, plane.size().height - 1));
      });
    };
    return mixed<1>(row(0), row(1))[0];
  }

  /// It has no branch for samples that lie in line, so that an engine can have many loads in flight.
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel, N> mixed(const pixel_run<pixel, N + 1>& upper,
                                                 const pixel_run<pixel, N + 1>& lower) const {
    // Two halves that add up to 256 over both rows, which leaves a result in byte 1.
    const auto across = word(4 - share().x | share().x << 16);
    const word weights[] = {across * word(16 * (4 - share().y)), across * word(16 * share().y)};
    if constexpr (has_byte_channels<pixel>) {
      return bytes_from<1, pixel, N>([&](int i, int c) {
        const auto add_row = [&](const pixel_run<pixel, N + 1>& row, word its_weights, word sum) {
          const int at = i % 2 * 2;
          const word pairs =
              permute_bytes(row.words[i / 2], row.words[(i + 1) / 2], byte_order(at, at + 2, at + 1, at + 3));
          return c == 0 ? dot_halves<0>(its_weights, pairs, sum) : dot_halves<1>(its_weights, pairs, sum);
        };
        return add_row(lower, weights[1], add_row(upper, weights[0], 128));
      });
    } else {
      return saturated_run<pixel, N>([&](int i, int c) {
        const auto weighed = [&](const pixel_run<pixel, N + 1>& row, word both) {
          return row[i][c] * int(both & 0xffff) + row[i + 1][c] * int(both >> 16);
        };
        return (weighed(upper, weights[0]) + weighed(lower, weights[1]) + 128) >> 8;
      });
    }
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
    const point more{int(image.share().x > 0), int(image.share().y > 0)};
    area = {area.x + image.corner().x, area.y + image.corner().y, area.width + more.x, area.height + more.y};
    return contains(image.plane.size(), area) && detail::can_load<N + 1, 4>(image.plane, area);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const view& image, int x, int y) {
    x += image.corner().x;
    y += image.corner().y;
    return image.template mixed<N>(load_run<N + 1, 4>(image.plane, x, y),
                                   load_run<N + 1, 4>(image.plane, x, y + int(image.share().y > 0)));
  }

  GPUIMG_HOST_DEVICE static view moved(view image, std::size_t bytes) {
    image.plane = stored<Plane>::moved(image.plane, bytes);
    return image;
  }
};

}  // namespace gpuimg::detail
