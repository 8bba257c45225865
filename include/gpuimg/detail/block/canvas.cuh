// Laying 2×2 pixels of translucent colour over an image or a video frame, in place.
#pragma once

#include <gpuimg/detail/block/frame_rows.cuh>
#include <gpuimg/detail/block/prefetch.cuh>

namespace gpuimg::detail {

/// A value for each of 2×2 pixels, row by row.
using cell_values = channels<float, 4>;

/// BT.601 luma.
template <int Count>
GPUIMG_DETAIL_INLINE float brightness_of(const channels<float, Count>& rgb) {
  return multiply_add(rgb[0], 0.299F, multiply_add(rgb[1], 0.587F, multiply(rgb[2], 0.114F)));
}

/// What has been painted on 2×2 pixels.
struct layer_cell {
  layer_pixel pixels[4];

  /// Lays a colour, from 0 to 1, over pixel `n`.
  GPUIMG_DETAIL_INLINE void cover(int n, const channels<float, 3>& colour, float alpha) {
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < 4; ++c)
      pixels[n][c] = multiply_add(pixels[n][c], add(1.0F, -alpha), c < 3 ? multiply(colour[c], alpha) : alpha);
  }
};

/// The part of a canvas that may be drawn on. Items count from its top left.
template <class Canvas>
GPUIMG_DETAIL_INLINE rect drawn_area(const Canvas& canvas) {
  if constexpr (part_of_frame<Canvas>) {
    return canvas.own;
  } else {
    return whole(canvas.size());
  }
}

/// Brings a tile to L2, while the block works out what to paint on it.
template <int Threads, class Canvas>
GPUIMG_DETAIL_INLINE void prefetch_canvas(const Canvas& canvas, rect tile, unsigned thread) {
  if constexpr (yuv_image<Canvas>) {
    using frame = stored<frame_t<Canvas>>;
    const point first = frame::cell_of(tile.x, tile.y);
    const point count = frame::cell_of(tile.width, tile.height);
    prefetch_chain<Threads, 2>(frame::chroma_plane(frame_under(canvas)), {first.x, first.y, count.x, count.y}, thread);
    if constexpr (layout_t<Canvas>::planes > 1)
      prefetch_chain<Threads, 2>(frame_under(canvas).template plane<0>(), tile, thread);
  } else {
    prefetch_chain<Threads, 4>(canvas, tile, thread);
  }
}

/// Porter and Duff's "over". A pixel's own alpha is straight.
template <class P>
GPUIMG_DETAIL_INLINE P under_layer(const P& value, const layer_pixel& top) {
  using channel = channel_t<P>;
  using real = real_t<channel>;
  constexpr auto white = real(full_scale<channel>());
  const auto under = detail::unpack(value);
  real shows = add(real(1), -real(top[3]));
  if constexpr (has_alpha<P>) shows = weighted<channel>(divide(to_real<real>(under[colour_count<P>]), white), shows);
  const real covered = add(real(top[3]), shows);
  return make_pixel<P>([&](int c) {
    if (c == colour_count<P>) return saturate<channel>(multiply(covered, white));
    const float colour = colour_count<P> == 1 ? brightness_of(top) : top[is_bgr<P> ? 2 - c : c];
    const real sum = add_weighted<channel>(multiply(real(colour), white), to_real<real>(under[c]), shows);
    return saturate<channel>(has_alpha<P> ? divide(sum, covered) : sum);
  });
}

/// (x, y) is even. A pixel on which nothing was painted stays as it is.
template <class Canvas>
GPUIMG_DETAIL_INLINE void lay_cell(const Canvas& canvas, layer_cell cell, int x, int y) {
  const rect own = drawn_area(canvas);
  if (!contains(size_of(own), {x - own.x, y - own.y, 2, 2})) {
    // A frame's odd last row counts twice in its chroma.
    const bool repeats = yuv_image<Canvas> && y + 1 == canvas.size().height;
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (!contains(size_of(own), x + n % 2 - own.x, y + n / 2 - own.y))
        cell.pixels[n] = pick(repeats && n >= 2, cell.pixels[n % 2], {});
    }
  }
  if (add(add(cell.pixels[0][3], cell.pixels[1][3]), add(cell.pixels[2][3], cell.pixels[3][3])) == 0) return;
  if constexpr (yuv_image<Canvas>) {
    const auto row = [&](int first) { return make_run<layer_pixel, 2>([&](int i) { return cell.pixels[first + i]; }); };
    lay_rows(frame_under(canvas), row(0), row(2), x, y, 2);
  } else {
    const extent last{canvas.size().width - 1, canvas.size().height - 1};
    const auto old = make_run<pixel_t<Canvas>, 4>(
        [&](int n) { return canvas(min_of(x + n % 2, last.width), min_of(y + n / 2, last.height)); });
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (cell.pixels[n][3] > 0) store_pixel(canvas, x + n % 2, y + n / 2, under_layer(old[n], cell.pixels[n]));
    }
  }
}

}  // namespace gpuimg::detail
