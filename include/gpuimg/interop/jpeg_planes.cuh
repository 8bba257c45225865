// The decoded planes of a JPEG file, as the upright RGB image that libjpeg and Pillow make of them.
#pragma once

#include <gpuimg/interop/jpeg_header.cuh>

namespace gpuimg::detail {

/// One type serves every subsampling and orientation, so that one launch converts any mix of files.
template <memory_space Space>
struct jpeg_planes {
  static constexpr memory_space space = Space;

  unsigned char* data = nullptr;  ///< If null, the image is black.
  extent full{};                  ///< As it is stored.
  extent chroma{};                ///< It is empty in a grey file.
  point shift{};                  ///< From a pixel to its chroma sample.
  bool holds_rgb = false;
  orientation turn = orientation::identity;

  static jpeg_planes of(const jpeg_header& header) {
    const extent chroma{divide_up(header.size.width, header.cell.width),
                        divide_up(header.size.height, header.cell.height)};
    return {nullptr,
            header.size,
            header.components == 3 ? chroma : extent{},
            {header.cell.width / 2, header.cell.height / 2},
            header.holds_rgb,
            header.turn};
  }

  GPUIMG_HOST_DEVICE extent size() const { return oriented_size(full, turn); }

  // The planes follow each other. The hardware decoder writes straight to rows that are aligned like this.
  GPUIMG_HOST_DEVICE int pitch(int plane) const { return round_up((plane == 0 ? full : chroma).width, 256); }
  GPUIMG_HOST_DEVICE std::size_t start(int plane) const {
    return plane == 0 ? 0
                      : std::size_t(pitch(0)) * unsigned(full.height) +
                            std::size_t(pitch(1)) * unsigned(chroma.height * (plane - 1));
  }
  std::size_t bytes() const { return start(3); }

  GPUIMG_DETAIL_INLINE uchar3 operator()(int x, int y) const { return row<1>(x, y)[0]; }

  /// Past the ends of a row, the end repeats.
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<uchar3, N> row(int x, int y) const {
    if (data == nullptr) return {};
    const int flips = int(flips_of(turn));
    if ((flips & int(axis::y)) != 0) y = size().height - 1 - y;
    channels<int, 3> colours[N];
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < N; ++i) {
      const int inside = clamp(x + i, 0, size().width - 1);
      const int column = (flips & int(axis::x)) != 0 ? size().width - 1 - inside : inside;
      colours[i] = colour_at(turn >= orientation::transpose ? point{y, column} : point{column, y});
    }
    return saturated_run<uchar3, N>([&](int i, int c) { return colours[i][c]; });
  }

 private:
  /// The pixel's RGB before clamping, by libjpeg's 16-bit fixed-point factors.
  GPUIMG_DETAIL_INLINE channels<int, 3> colour_at(point at) const {
    const int luma = data[std::size_t(at.y) * unsigned(pitch(0)) + unsigned(at.x)];
    if (chroma.width == 0) return {luma, luma, luma};
    const channels<int, 2> both = chroma_at(at);
    if (holds_rgb) return {luma, both[0], both[1]};
    const auto tinted = [&](int by_u, int by_v) {
      return luma + ((by_u * (both[0] - 128) + by_v * (both[1] - 128) + 32768) >> 16);
    };
    return {tinted(0, 91881), tinted(-22554, -46802), tinted(116130, 0)};
  }

  /// libjpeg's "fancy" upsampling weighs the nearer sample 3 and the further 1, on each axis that is halved. It repeats
  /// samples where they are a quarter as many, or only two across.
  GPUIMG_DETAIL_INLINE channels<int, 2> chroma_at(point at) const {
    const bool across = shift.x == 1 && chroma.width > 2;
    const bool down = shift.y == 1 && (across || shift.x == 0);
    const point odd{at.x & 1, at.y & 1};
    const point nearer{at.x >> shift.x, at.y >> shift.y};
    const point further{across ? clamp(nearer.x + 2 * odd.x - 1, 0, chroma.width - 1) : nearer.x,
                        down ? clamp(nearer.y + 2 * odd.y - 1, 0, chroma.height - 1) : nearer.y};
    // Ties round up and down in turn.
    const int bias = across && down ? 8 - odd.x : 4 + 4 * (across ? odd.x : odd.y);
    return make_pixel<channels<int, 2>>([&](int which) {
      const auto in_row = [&](int y) {
        const unsigned char* const samples = data + start(1 + which) + std::size_t(y) * unsigned(pitch(1));
        return 3 * samples[nearer.x] + samples[further.x];
      };
      return (3 * in_row(nearer.y) + in_row(further.y) + bias) >> 4;
    });
  }
};

template <memory_space Space>
struct stored<jpeg_planes<Space>> {
  using view = jpeg_planes<Space>;
  static constexpr bool always_loads = true;

  static status check(const view&, const char*) { return {}; }

  template <class Visit>
  static status each_plane(const view& image, Visit visit) {
    return visit(layout_of_array(image.data, image.bytes()), false);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const view& image, rect area) {
    return area.y >= 0 && area.y + area.height <= image.size().height;
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static pixel_run<uchar3, N> load(const view& image, int x, int y) {
    return image.template row<N>(x, y);
  }
};

}  // namespace gpuimg::detail
