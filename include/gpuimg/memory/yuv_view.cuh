// Video frames, as decoders and cameras give them, seen as RGB images.
#pragma once

#include <gpuimg/core/yuv.cuh>
#include <gpuimg/memory/frame_part.cuh>

namespace gpuimg {
namespace detail {

enum class subsampling { to_420, to_422, none };
enum class packing { bytes, top_ten_bits, low_ten_bits };

/// `Swapped` means V before U or, with one plane, chroma before luma.
template <int Planes, bool Swapped, subsampling Chroma = subsampling::to_420, packing Packing = packing::bytes>
struct yuv_layout {
  using sample = std::conditional_t<Packing == packing::bytes, std::uint8_t, std::uint16_t>;
  using pixel = std::conditional_t<Packing == packing::bytes, uchar3, ushort3>;
  using format = yuv_layout;
  static constexpr bool is_decoded = true;  ///< See detail/dispatch/kept_samples.cuh.
  static constexpr int planes = Planes;
  static constexpr bool swapped = Swapped;
  static constexpr int bits = Packing == packing::bytes ? 8 : 10;
  static constexpr int spare_low_bits = Packing == packing::top_ten_bits ? 6 : 0;
  /// A pixel's x and y, shifted right by these, are its chroma's.
  static constexpr int x_shift = Chroma != subsampling::none;
  static constexpr int y_shift = Chroma == subsampling::to_420;

  GPUIMG_DETAIL_INLINE static int value_of(sample stored) {
    return Packing == packing::low_ten_bits ? min_of<int>(stored, 1023) : stored >> spare_low_bits;
  }
};

// The ways to read `Count` elements of a plane.

struct one_element {
  template <int Count, class Plane>
  GPUIMG_DETAIL_INLINE static auto read(const Plane& plane, int x, int y) {
    return as_run(*reinterpret_cast<const pixel_t<Plane>*>(bytes_at(plane, x, y)));
  }
};

/// Past the ends of a row, the end repeats.
struct nearest_elements {
  template <int Count, class Plane>
  GPUIMG_DETAIL_INLINE static auto read(const Plane& plane, int x, int y) {
    return make_run<pixel_t<Plane>, Count>([&](int k) { return plane(clamp(x + k, 0, plane.size().width - 1), y); });
  }
};

struct whole_words {
  static constexpr int grain = 4;  ///< A plane has too few bytes of a run for wider loads to pay.

  template <int Count, class Plane>
  GPUIMG_DETAIL_INLINE static auto read(const Plane& plane, int x, int y) {
    return load_run<Count, grain>(plane, x, y);
  }
};

}  // namespace detail

/// Y, and a plane of U and V for each 2×2 pixels.
struct nv12 : detail::yuv_layout<2, false> {};
/// The same with V first.
struct nv21 : detail::yuv_layout<2, true> {};
/// Y, and a plane of U and V for each two pixels of a row.
struct nv16 : detail::yuv_layout<2, false, detail::subsampling::to_422> {};
/// NV12 with ten bits at the top of each 16.
struct p010 : detail::yuv_layout<2, false, detail::subsampling::to_420, detail::packing::top_ten_bits> {};
/// Y, and planes of U and of V for each 2×2 pixels.
struct i420 : detail::yuv_layout<3, false> {};
/// The same with V first.
struct yv12 : detail::yuv_layout<3, true> {};
/// Y, and planes of U and of V for each two pixels of a row.
struct i422 : detail::yuv_layout<3, false, detail::subsampling::to_422> {};
/// Y, U and V, each a plane of the full size.
struct i444 : detail::yuv_layout<3, false, detail::subsampling::none> {};
/// I420 with ten bits at the bottom of each 16.
struct i010 : detail::yuv_layout<3, false, detail::subsampling::to_420, detail::packing::low_ten_bits> {};
/// Y, U, Y, V for each two pixels.
struct yuyv : detail::yuv_layout<1, false, detail::subsampling::to_422> {};
/// U, Y, V, Y for each two pixels.
struct uyvy : detail::yuv_layout<1, true, detail::subsampling::to_422> {};

/// A frame in `Layout`, which may be const. Its pixels are `uchar3`, or `ushort3` from ten bits, in RGB order, with
/// chroma repeated and not interpolated. Chroma covers an odd last row or column.
template <class Layout, memory_space Space>
class basic_yuv_view {
  using sample = typename Layout::sample;
  using pointer = detail::same_const_t<Layout, void>*;
  static constexpr int planes = Layout::planes;

  template <int Count>
  using plane_of =
      basic_view<detail::same_const_t<Layout, std::conditional_t<Count == 1, sample, channels<sample, Count>>>, Space>;

 public:
  static constexpr memory_space space = Space;

  /// A plane's first byte, and the distance from one of its rows to the next in bytes.
  struct plane_memory {
    pointer data;
    std::size_t pitch;
  };

  basic_yuv_view() = default;

  /// Planes anywhere, in the order that the layout has them: `{{y, y_pitch}, {uv, uv_pitch}}`.
  GPUIMG_HOST_DEVICE basic_yuv_view(const plane_memory (&memory)[planes], extent size, yuv_space colours)
      : size_(size), colours_(colours), decoder_(colours), encoder_(colours) {
    const extent cells = cells_in(size);
    first_ = {static_cast<decltype(first_.data())>(memory[0].data), planes == 1 ? cells : size, memory[0].pitch};
    for (int p = 1; p < planes; ++p)
      chroma_[p - 1] = {static_cast<decltype(chroma_[0].data())>(memory[p].data), cells, memory[p].pitch};
  }

  /// Planes that follow each other. Chroma has the same `pitch`, or half of it where a row of U has half the bytes.
  GPUIMG_HOST_DEVICE basic_yuv_view(pointer data, extent size, std::size_t pitch, yuv_space colours)
      : basic_yuv_view(in_a_row(data, size, pitch, chroma_pitch_for(pitch)).values, size, colours) {}

  /// Tightly packed planes that follow each other.
  GPUIMG_HOST_DEVICE basic_yuv_view(pointer data, extent size, yuv_space colours)
      : basic_yuv_view(
            in_a_row(data, size, sizeof(*first_.data()) * unsigned(planes == 1 ? cells_in(size).width : size.width),
                     sizeof(*chroma_[0].data()) * unsigned(cells_in(size).width))
                .values,
            size, colours) {}

  /// A writable view converts to a read-only one.
  template <class Writable>
    requires(std::is_same_v<const Writable, Layout> && !std::is_const_v<Writable>)
  GPUIMG_HOST_DEVICE basic_yuv_view(const basic_yuv_view<Writable, Space>& other)
      : basic_yuv_view(detail::from_bytes<basic_yuv_view>(&other)) {}

  GPUIMG_HOST_DEVICE extent size() const { return size_; }
  GPUIMG_HOST_DEVICE yuv_space colour_space() const { return colours_; }

  /// A plane as an image of its own samples, to upload or to work on as it is.
  template <int Index>
    requires(Index >= 0 && Index < planes)
  GPUIMG_HOST_DEVICE const auto& plane() const {
    if constexpr (Index == 0) {
      return first_;
    } else {
      return chroma_[Index - 1];
    }
  }

  /// The pixels of `area`, in place, as a source or a destination. Its edges may be odd. If `area` leaves the frame the
  /// result is invalid, and any call that is given it says why.
  GPUIMG_HOST_DEVICE auto subview(rect area) const {
    return detail::frame_part<basic_yuv_view>{*this, detail::whole(size_)}.subview(area);
  }

  /// The pixel at (x, y), unchecked.
  GPUIMG_DETAIL_INLINE detail::unwritable<typename Layout::pixel> operator()(int x, int y) const {
    return detail::stored<basic_yuv_view>::template decode<1, detail::one_element>(*this, x, y)[0];
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

 private:
  friend struct detail::stored<basic_yuv_view>;

  GPUIMG_HOST_DEVICE static extent cells_in(extent size) {
    return {size.width - Layout::x_shift * (size.width / 2), size.height - Layout::y_shift * (size.height / 2)};
  }

  GPUIMG_HOST_DEVICE static std::size_t chroma_pitch_for(std::size_t pitch) {
    return planes == 3 && Layout::x_shift == 1 ? (pitch / sizeof(sample) + 1) / 2 * sizeof(sample) : pitch;
  }

  GPUIMG_HOST_DEVICE static channels<plane_memory, planes> in_a_row(pointer data, extent size, std::size_t pitch,
                                                                    std::size_t chroma_pitch) {
    channels<plane_memory, planes> all{{{data, pitch}}};
    for (int p = 1; p < planes; ++p) {
      const std::size_t offset =
          pitch * unsigned(size.height) + chroma_pitch * unsigned(cells_in(size).height) * unsigned(p - 1);
      all[p] = {detail::moved(data, offset), chroma_pitch};
    }
    return all;
  }

  plane_of<planes == 1 ? 4 : 1> first_;
  plane_of<planes == 2 ? 2 : 1> chroma_[planes == 3 ? 2 : 1];
  extent size_{};
  yuv_space colours_{};
  detail::yuv_decoder<Layout::bits> decoder_;
  detail::yuv_encoder<Layout::bits> encoder_;
};

/// A frame in device or managed memory.
template <class Layout>
using yuv_view = basic_yuv_view<Layout, memory_space::device>;

/// A frame in host memory.
template <class Layout>
using host_yuv_view = basic_yuv_view<Layout, memory_space::host>;

namespace detail {

template <class Layout, memory_space Space>
struct stored<basic_yuv_view<Layout, Space>> {
  using view = basic_yuv_view<Layout, Space>;
  using layout_type = Layout;
  using pixel = typename Layout::pixel;
  static constexpr bool always_loads = true;

  static status check(const view& frame, const char* name) {
    if (status result = check_size(name, frame.size()); !result) return result;
    if (frame.colours_ < yuv_space::bt601_limited || frame.colours_ > yuv_space::bt2020_full)
      return failure(status_code::bad_value, "%s colour space is %d; it must be from 0 to 5", name,
                     int(frame.colours_));
    int index = 0;
    return each_plane(frame, [&](const layout& plane, bool) {
      if (plane.is_addressable()) return ++index, status();
      char plane_name[64];
      std::snprintf(plane_name, sizeof plane_name, "%s plane %d", name, index++);
      return plane.check(plane_name);
    });
  }

  template <class Visit>
  static status each_plane(const view& frame, Visit visit) {
    status result = visit(layout_of(frame.first_), false);
    for (int p = 1; p < Layout::planes && result; ++p) result = visit(layout_of(frame.chroma_[p - 1]), false);
    return result;
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const view& frame, rect area) {
    const point first = cell_of(area.x, area.y);
    const int columns = cell_of(area.x + area.width, 0).x + Layout::x_shift - first.x;
    const int rows = cell_of(0, area.y + area.height - 1).y + 1 - first.y;
    return (Layout::planes == 1 || detail::can_load<N, whole_words::grain>(frame.first_, area)) &&
           detail::can_load<cells_under<N>, whole_words::grain>(chroma_plane(frame), {first.x, first.y, columns, rows});
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const view& frame, int x, int y) {
    return decode<N, whole_words>(frame, x, y);
  }

  template <int N, class Reader>
  GPUIMG_DETAIL_INLINE static pixel_run<pixel, N> decode(const view& frame, int x, int y) {
    if constexpr (N == 2 && Layout::x_shift == 1) {
      // Two pixels share their chroma only half of the time, and apart they need no shifts.
      const channels<int, 3> pair[] = {unclamped<1, Reader>(frame, x, y)[0], unclamped<1, Reader>(frame, x + 1, y)[0]};
      return saturated_run<pixel, N>([&](int i, int c) { return pair[i][c]; });
    } else {
      return saturated_run<pixel, N>([run = unclamped<N, Reader>(frame, x, y)](int i, int c) { return run[i][c]; });
    }
  }

  template <int N, class Reader>
  GPUIMG_DETAIL_INLINE static channels<int, N> lumas(const view& frame, int x, int y) {
    if constexpr (Layout::planes == 1) {
      const auto fours = Reader::template read<cells_under<N>>(frame.first_, x >> 1, y);
      const auto luma = [&](int i) -> int { return fours[i / 2][i % 2 * 2 + Layout::swapped]; };
      return make_pixel<channels<int, N>>([&](int i) { return pick((x & 1) != 0, luma(i + 1), luma(i)); });
    } else {
      const auto run = Reader::template read<N>(frame.first_, x, y);
      return make_pixel<channels<int, N>>([&](int i) { return Layout::value_of(run[i]); });
    }
  }

  /// U and V of `Count` cells in a row.
  template <int Count, class Reader>
  GPUIMG_DETAIL_INLINE static pixel_run<channels<int, 2>, Count> chromas(const view& frame, point cell) {
    const auto one = Reader::template read<Count>(chroma_plane(frame), cell.x, cell.y);
    auto other = one;
    if constexpr (Layout::planes == 3) other = Reader::template read<Count>(frame.chroma_[1], cell.x, cell.y);
    return make_run<channels<int, 2>, Count>([&](int k) {
      return make_pixel<channels<int, 2>>([&](int which) {
        [[maybe_unused]] const int place = which ^ int(Layout::swapped);
        if constexpr (Layout::planes == 1) return int{one[k][2 * which + 1 - Layout::swapped]};
        if constexpr (Layout::planes == 2) return Layout::value_of(one[k][place]);
        if constexpr (Layout::planes == 3) return Layout::value_of(place == 0 ? one[k] : other[k]);
      });
    });
  }

  GPUIMG_DETAIL_INLINE static point cell_of(int x, int y) { return {x >> Layout::x_shift, y >> Layout::y_shift}; }

  /// The first plane that holds chroma. It has an element for each cell.
  GPUIMG_DETAIL_INLINE static const auto& chroma_plane(const view& frame) {
    return frame.template plane<min_of(Layout::planes - 1, 1)>();
  }

  /// Those of `yuv_decoder`. For a layout that is not decoded, a pixel's channels are Y, U and V.
  GPUIMG_DETAIL_INLINE static channels<int, 3> tint(const view& frame, channels<int, 2> chroma) {
    return Layout::is_decoded ? frame.decoder_.tint(chroma[0], chroma[1]) : channels<int, 3>{0, chroma[0], chroma[1]};
  }
  GPUIMG_DETAIL_INLINE static int colour(const view& frame, int c, int luma, int its_tint) {
    return Layout::is_decoded ? frame.decoder_.colour(luma, its_tint) : c == 0 ? luma : its_tint;
  }

  GPUIMG_HOST_DEVICE static const auto& encoder(const view& frame) { return frame.encoder_; }

  /// `area` as a frame of its own. It starts where a cell does, and ends where a cell or the frame does.
  GPUIMG_HOST_DEVICE static view narrowed(view frame, rect area) {
    const point first = cell_of(area.x, area.y);
    const extent count = view::cells_in(size_of(area));
    const rect cells{first.x, first.y, count.width, count.height};
    frame.size_ = size_of(area);
    frame.first_ = frame.first_.subview(Layout::planes == 1 ? cells : area);
    for (int p = 1; p < Layout::planes; ++p) frame.chroma_[p - 1] = frame.chroma_[p - 1].subview(cells);
    return frame;
  }

  GPUIMG_HOST_DEVICE static view moved(view frame, std::size_t bytes) {
    frame.first_ = detail::moved(frame.first_, bytes);
    for (auto& plane : frame.chroma_) plane = detail::moved(plane, bytes);
    return frame;
  }

 private:
  /// How many cells a run of `N` touches at the most.
  template <int N>
  static constexpr int cells_under = Layout::x_shift == 1 ? N / 2 + 1 : N;

  template <int N, class Reader>
  GPUIMG_DETAIL_INLINE static auto unclamped(const view& frame, int x, int y) {
    constexpr int shift = Layout::x_shift;
    const auto luma = lumas<N, Reader>(frame, x, y);
    const auto chroma = chromas<cells_under<N>, Reader>(frame, cell_of(x, y));
    const auto tints = make_run<channels<int, 3>, cells_under<N>>([&](int k) { return tint(frame, chroma[k]); });
    return make_run<channels<int, 3>, N>([&](int i) {
      return make_pixel<channels<int, 3>>([&](int c) {
        return colour(frame, c, luma[i], pick((x & 1) != 0, tints[(i + shift) >> shift][c], tints[i >> shift][c]));
      });
    });
  }
};

}  // namespace detail
}  // namespace gpuimg
