// A video frame whose chroma is interpolated as it is read.
#pragma once

#include <gpuimg/memory/yuv_view.cuh>

namespace gpuimg {

/// `Frame`, which is a `yuv_view`, as a source whose chroma changes linearly from one sample to the next. With
/// `chroma_siting::jpeg` that is what libjpeg calls fancy upsampling.
template <detail::whole_frame Frame>
class interpolated_chroma {
 public:
  static constexpr memory_space space = Frame::space;

  interpolated_chroma() = default;
  GPUIMG_HOST_DEVICE interpolated_chroma(const Frame& frame, chroma_siting siting) : frame_(frame), siting_(siting) {}

  GPUIMG_HOST_DEVICE extent size() const { return frame_.size(); }

  GPUIMG_HOST_DEVICE yuv_space colour_space() const { return frame_.colour_space(); }

  /// The pixel at (x, y), unchecked.
  GPUIMG_DETAIL_INLINE detail::unwritable<pixel_t<Frame>> operator()(int x, int y) const {
    return detail::stored<interpolated_chroma>::template decode<1, detail::nearest_elements>(*this, x, y)[0];
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

 private:
  friend struct detail::stored<interpolated_chroma>;

  Frame frame_;
  chroma_siting siting_{};
};

namespace detail {

template <class Frame>
struct stored<interpolated_chroma<Frame>> {
  using view = interpolated_chroma<Frame>;
  using of_frame = stored<Frame>;
  using format = layout_t<Frame>;
  static constexpr bool always_loads = true;

  static status check(const view& image, const char* name) {
    if (status result = of_frame::check(image.frame_, name); !result) return result;
    return check_siting(name, image.siting_);
  }

  template <class Visit>
  static status each_plane(const view& image, Visit visit) {
    return of_frame::each_plane(image.frame_, visit);
  }

  /// The area grows by a cell all round.
  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const view& image, rect area) {
    constexpr int rows = format::y_shift;
    return of_frame::template can_load<N + 4, Grain>(
        image.frame_, {area.x - 2, area.y - rows, area.width + 4, area.height + 2 * rows});
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static auto load(const view& image, int x, int y) {
    return decode<N, whole_words>(image, x, y);
  }

  template <int N, class Reader>
  GPUIMG_DETAIL_INLINE static auto decode(const view& image, int x, int y) {
    if constexpr (format::x_shift == 0) {
      return of_frame::template decode<N, Reader>(image.frame_, x, y);
    } else {
      const auto luma = of_frame::template lumas<N, Reader>(image.frame_, x, y);
      const auto chroma = chroma_from_cell<N + 1, Reader>(image, x >> 1, y);
      const auto tints = make_run<channels<int, 3>, N>(
          [&](int i) { return of_frame::tint(image.frame_, pick((x & 1) != 0, chroma[i + 1], chroma[i])); });
      return saturated_run<pixel_t<Frame>, N>(
          [&](int i, int c) { return of_frame::colour(image.frame_, c, luma[i], tints[i][c]); });
    }
  }

  GPUIMG_HOST_DEVICE static view moved(const view& image, std::size_t bytes) {
    return {of_frame::moved(image.frame_, bytes), image.siting_};
  }

 private:
  /// U and V of `N` pixels of row `y`, from the left of a cell on. Weights count quarters, first down and then across.
  template <int N, class Reader>
  GPUIMG_DETAIL_INLINE static pixel_run<channels<int, 2>, N> chroma_from_cell(const view& image, int cell, int y) {
    constexpr int count = (N + 1) / 2 + 2;
    const extent cells = of_frame::chroma_plane(image.frame_).size();
    const int row = y >> format::y_shift;
    const int other_row = clamp(row + format::y_shift * ((y & 1) * 2 - 1), 0, cells.height - 1);
    const auto nearer = of_frame::template chromas<count, Reader>(image.frame_, {cell - 1, row});
    const auto further = of_frame::template chromas<count, Reader>(image.frame_, {cell - 1, other_row});
    const bool is_jpeg = image.siting_ == chroma_siting::jpeg;
    const int of_other_row = image.siting_ == chroma_siting::top_left ? (y & 1) * 2 : 1;
    return make_run<channels<int, 2>, N>([&](int i) {
      const int side = i % 2 * 2 - 1;
      const bool has_neighbour = unsigned(cell + i / 2 + side) < unsigned(cells.width);
      const int share = !has_neighbour ? 0 : is_jpeg ? 1 : i % 2 * 2;
      // libjpeg rounds ties up and down in alternate columns.
      const int bias = !is_jpeg ? 8 : format::y_shift == 1 ? 8 - i % 2 : 4 + i % 2 * 4;
      return make_pixel<channels<int, 2>>([&](int which) {
        const auto down = [&](int k) {
          return (4 - of_other_row) * nearer[k][which] + of_other_row * further[k][which];
        };
        return ((4 - share) * down(i / 2 + 1) + share * down(i / 2 + 1 + side) + bias) >> 4;
      });
    });
  }
};

}  // namespace detail
}  // namespace gpuimg
