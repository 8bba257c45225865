// Video frames, as decoders and cameras give them, seen as RGB images.
#pragma once

#include <gpuimg/core/yuv.cuh>
#include <gpuimg/memory/stored.cuh>

namespace gpuimg {
namespace detail {

/// `Swapped` means V before U or, with one plane, chroma before luma.
template <int Planes, bool Swapped, class Sample = std::uint8_t>
struct yuv_layout {
  using sample = Sample;
  static constexpr int planes = Planes;
  static constexpr bool swapped = Swapped;
  static constexpr int bits = sizeof(Sample) == 1 ? 8 : 10;
};

}  // namespace detail

// clang-format off
struct nv12 : detail::yuv_layout<2, false> {};                 ///< Y, and a plane of U and V for each 2×2 pixels.
struct nv21 : detail::yuv_layout<2, true> {};                  ///< The same with V first.
struct p010 : detail::yuv_layout<2, false, std::uint16_t> {};  ///< NV12 with ten bits at the top of each 16.
struct i420 : detail::yuv_layout<3, false> {};                 ///< Y, and planes of U and of V for each 2×2 pixels.
struct yv12 : detail::yuv_layout<3, true> {};                  ///< The same with V first.
struct yuyv : detail::yuv_layout<1, false> {};                 ///< Y, U, Y, V for each two pixels.
struct uyvy : detail::yuv_layout<1, true> {};                  ///< U, Y, V, Y for each two pixels.
// clang-format on

/// A frame in `Layout`, which may be const. Its pixels are `uchar3`, or `ushort3` from `p010`, in RGB order, with
/// chroma repeated and not interpolated. Chroma covers an odd last row or column. The 8-bit layouts of two and three
/// planes are destinations too.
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
    const extent half{size.width - size.width / 2, size.height - size.height / 2};
    first_ = {static_cast<decltype(first_.data())>(memory[0].data),
              planes == 1 ? extent{half.width, size.height} : size, memory[0].pitch};
    for (int p = 1; p < planes; ++p)
      chroma_[p - 1] = {static_cast<decltype(chroma_[0].data())>(memory[p].data), half, memory[p].pitch};
  }

  /// Planes that follow each other. Chroma has the same `pitch`, or half of it where U and V have a plane each.
  GPUIMG_HOST_DEVICE basic_yuv_view(pointer data, extent size, std::size_t pitch, yuv_space colours)
      : basic_yuv_view(in_a_row(data, size, pitch, planes == 3 ? (pitch + 1) / 2 : pitch).values, size, colours) {}

  /// Tightly packed planes that follow each other.
  GPUIMG_HOST_DEVICE basic_yuv_view(pointer data, extent size, yuv_space colours)
      : basic_yuv_view(
            in_a_row(data, size, planes == 1 ? 4 * halved(size.width) : sizeof(sample) * unsigned(size.width),
                     sizeof(*chroma_[0].data()) * halved(size.width))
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

  /// The pixel at (x, y), unchecked.
  GPUIMG_DETAIL_INLINE auto operator()(int x, int y) const {
    return decode<1>([](auto, const auto& from, int column, int row) { return detail::as_run(from(column, row)); }, x,
                     y)[0];
  }

 private:
  friend struct detail::stored<basic_yuv_view>;

  GPUIMG_HOST_DEVICE static std::size_t halved(int length) { return (std::size_t(unsigned(length)) + 1) / 2; }

  GPUIMG_HOST_DEVICE static channels<plane_memory, planes> in_a_row(pointer data, extent size, std::size_t pitch,
                                                                    std::size_t chroma_pitch) {
    channels<plane_memory, planes> all{{{data, pitch}}};
    for (int p = 1; p < planes; ++p) {
      const std::size_t offset = pitch * unsigned(size.height) + chroma_pitch * halved(size.height) * unsigned(p - 1);
      all[p] = {detail::moved(data, offset), chroma_pitch};
    }
    return all;
  }

  /// The run at (x, y). `read(count, plane, x, y)` gives that many of a plane's elements.
  template <int N, class Read>
  GPUIMG_DETAIL_INLINE auto decode(Read read, int x, int y) const {
    using rgb = std::conditional_t<sizeof(sample) == 1, uchar3, ushort3>;
    if constexpr (N == 2) {
      // Two pixels share their chroma only half of the time, and apart they need no shifts.
      const channels<int, 3> pair[] = {unclamped<1>(read, x, y)[0], unclamped<1>(read, x + 1, y)[0]};
      return detail::saturated_run<rgb, N>([&](int i, int c) { return pair[i][c]; });
    } else {
      return detail::saturated_run<rgb, N>([run = unclamped<N>(read, x, y)](int i, int c) { return run[i][c]; });
    }
  }

  template <int N, class Read>
  GPUIMG_DETAIL_INLINE auto unclamped(Read read, int x, int y) const {
    using pairs = std::integral_constant<int, N / 2 + 1>;
    constexpr int first = Layout::swapped;
    constexpr int spare_bits = 8 * sizeof(sample) - Layout::bits;
    const bool odd = (x & 1) != 0;
    int lumas[N];
    channels<int, 3> tints[pairs::value];
    if constexpr (planes == 1) {
      const auto fours = read(pairs{}, first_, x >> 1, y);
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < pairs::value; ++k) tints[k] = decoder_.tint(fours[k][1 - first], fours[k][3 - first]);
      const auto luma = [&](int i) -> int { return fours[i / 2][i % 2 * 2 + first]; };
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < N; ++i) lumas[i] = detail::pick(odd, luma(i + 1), luma(i));
    } else {
      const auto run = read(std::integral_constant<int, N>{}, first_, x, y);
      const auto one = read(pairs{}, chroma_[0], x >> 1, y >> 1);
      const auto other = planes == 3 ? read(pairs{}, chroma_[planes - 2], x >> 1, y >> 1) : one;
      const auto chroma = [&](int k, int which) {
        return detail::unpack(which == 0 ? one[k] : other[k])[planes == 2 ? which : 0] >> spare_bits;
      };
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < pairs::value; ++k) tints[k] = decoder_.tint(chroma(k, first), chroma(k, 1 - first));
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < N; ++i) lumas[i] = run[i] >> spare_bits;
    }
    return detail::make_run<channels<int, 3>, N>([&](int i) {
      return detail::make_pixel<channels<int, 3>>(
          [&](int c) { return decoder_.colour(lumas[i], detail::pick(odd, tints[(i + 1) / 2][c], tints[i / 2][c])); });
    });
  }

  plane_of<planes == 1 ? 4 : 1> first_;
  plane_of<planes == 2 ? 2 : 1> chroma_[planes == 3 ? 2 : 1];
  extent size_{};
  yuv_space colours_{};
  detail::yuv_decoder<Layout::bits> decoder_;
  detail::yuv_encoder encoder_;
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
    const int left = area.x >> 1;
    [[maybe_unused]] const int pairs = ((area.x + area.width) >> 1) + 1 - left;
    if constexpr (Layout::planes == 1) {
      return detail::can_load<N / 2 + 1, grain>(frame.first_, {left, area.y, pairs, area.height});
    } else {
      const int top = area.y >> 1;
      return detail::can_load<N, grain>(frame.first_, area) &&
             detail::can_load<N / 2 + 1, grain>(frame.chroma_[0],
                                                {left, top, pairs, ((area.y + area.height + 1) >> 1) - top});
    }
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const view& frame, int x, int y) {
    const auto read = [](auto count, const auto& plane, int column, int row) {
      return load_run<decltype(count)::value, grain>(plane, column, row);
    };
    return frame.template decode<N>(read, x, y);
  }

  GPUIMG_HOST_DEVICE static const yuv_encoder& encoder(const view& frame) { return frame.encoder_; }

  GPUIMG_HOST_DEVICE static view moved(view frame, std::size_t bytes) {
    frame.first_ = detail::moved(frame.first_, bytes);
    for (auto& plane : frame.chroma_) plane = detail::moved(plane, bytes);
    return frame;
  }

 private:
  // A plane has too few bytes of a run for wider loads to pay.
  static constexpr int grain = 4;
};

template <class Layout, memory_space Space>
GPUIMG_HOST_DEVICE auto moved(const basic_yuv_view<Layout, Space>& frame, std::size_t bytes) {
  return stored<basic_yuv_view<Layout, Space>>::moved(frame, bytes);
}

template <class View>
inline constexpr bool writable_yuv = false;

template <class Layout, memory_space Space>
inline constexpr bool writable_yuv<basic_yuv_view<Layout, Space>> =
    !std::is_const_v<Layout> && Layout::planes > 1 && Layout::bits == 8;

}  // namespace detail
}  // namespace gpuimg
