// Laying 2×2 pixels of translucent colour over an image or a video frame, in place.
#pragma once

#include <gpuimg/engine/frame_rows.cuh>

namespace gpuimg::detail {

/// A value for each of 2×2 pixels, row by row.
using cell_values = channels<float, 4>;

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
    const float colour = colour_count<P> == 1
                             ? multiply_add(top[0], 0.299F, multiply_add(top[1], 0.587F, multiply(top[2], 0.114F)))
                             : top[is_bgr<P> ? 2 - c : c];
    const real sum = add_weighted<channel>(multiply(real(colour), white), to_real<real>(under[c]), shows);
    return saturate<channel>(has_alpha<P> ? divide(sum, covered) : sum);
  });
}

/// (x, y) is even. A pixel on which nothing was painted stays as it is.
template <class Canvas>
GPUIMG_DETAIL_INLINE void lay_cell(const Canvas& canvas, layer_cell cell, int x, int y) {
  const rect own = drawn_area(canvas);
  bool is_painted[4];
  GPUIMG_DETAIL_UNROLL
  for (int n = 0; n < 4; ++n)
    is_painted[n] = cell.pixels[n][3] > 0 && contains(size_of(own), x + n % 2 - own.x, y + n / 2 - own.y);
  if (!(is_painted[0] || is_painted[1] || is_painted[2] || is_painted[3])) return;
  if constexpr (yuv_image<Canvas>) {
    const auto at = [&](int n) { return pick(is_painted[n], cell.pixels[n], layer_pixel{}); };
    const bool is_last_row = y + 1 == canvas.size().height;
    lay_rows(frame_under(canvas), make_run<layer_pixel, 2>(at),
             make_run<layer_pixel, 2>([&](int i) { return pick(is_last_row, at(i), at(2 + i)); }), x, y, 2);
  } else {
    const extent last{canvas.size().width - 1, canvas.size().height - 1};
    const auto old = make_run<pixel_t<Canvas>, 4>(
        [&](int n) { return canvas(min_of(x + n % 2, last.width), min_of(y + n / 2, last.height)); });
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (is_painted[n]) store_pixel(canvas, x + n % 2, y + n / 2, under_layer(old[n], cell.pixels[n]));
    }
  }
}

}  // namespace gpuimg::detail
