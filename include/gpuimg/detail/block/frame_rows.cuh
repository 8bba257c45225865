// Writing two runs to a video frame, one above the other: encoded, or laid over what is there.
//
// The runs start at an even (x, y), and `columns` from there may be written. Below the frame's last row, the lower run
// must repeat the upper.
#pragma once

#include <gpuimg/memory/yuv_view.cuh>

namespace gpuimg::detail {

/// Red, green and blue from 0 to 1, multiplied by the alpha that follows them.
using layer_pixel = channels<float, 4>;

/// Stores the first `count` of `N` elements, whose samples are `value(i, c)`, at (x, y) of a plane.
template <class Layout, int N, class Plane, class Value>
GPUIMG_DETAIL_INLINE void store_samples(const Plane& plane, int x, int y, int count, Value value) {
  using element = pixel_t<Plane>;
  using sample = typename Layout::sample;
  const auto run = saturated_run<element, N>([&](int i, int c) {
    return Layout::bits == 8 ? value(i, c) : clamp(value(i, c), 0, 1023) << Layout::spare_low_bits;
  });
  constexpr int width = natural_width(run.bytes);
  unsigned char* const to = bytes_at(plane, x, y);
  if (count >= N && reinterpret_cast<std::uintptr_t>(to) % width == 0) return store_aligned<width>(to, run);
  GPUIMG_DETAIL_UNROLL
  for (int at = 0; at < run.bytes; at += sizeof(sample)) {
    if (at / run.pixel_bytes < count) *reinterpret_cast<sample*>(to + at) = sample(run.words[at / 4] >> at % 4 * 8);
  }
}

/// The pixels of two rows that share a chroma sample. A smaller cell names its pixels several times, so each has four.
template <class Layout>
struct cell_pixels {
  int cell;
  int row;

  GPUIMG_DETAIL_INLINE point operator[](int which) const {
    return {(cell << Layout::x_shift) + (which & Layout::x_shift), row + (which / 2 & Layout::y_shift)};
  }
};

/// Stores `luma(i, row)` for each pixel, and `chroma(cell_pixels, which)` as U (0) and V (1) for each cell.
template <int N, class Layout, memory_space Space, class Luma, class Chroma>
GPUIMG_DETAIL_INLINE void store_rows(const basic_yuv_view<Layout, Space>& frame, int x, int y, int columns, Luma luma,
                                     Chroma chroma) {
  constexpr int cells = N >> Layout::x_shift;
  constexpr int swapped = Layout::swapped;
  columns = min_of(columns, frame.size().width - x);
  const int cells_left = (columns + Layout::x_shift) >> Layout::x_shift;
  // All is worked out before the first store, since the values may come from what is in the frame.
  int lumas[2][N];
  int chromas[2][cells][2];
  GPUIMG_DETAIL_UNROLL
  for (int n = 0; n < 2 * N; ++n) lumas[n / N][n % N] = luma(n % N, n / N);
  GPUIMG_DETAIL_UNROLL
  for (int n = 0; n < (4 >> Layout::y_shift) * cells; ++n)
    chromas[n / 2 / cells][n / 2 % cells][n % 2] = chroma(cell_pixels<Layout>{n / 2 % cells, n / 2 / cells}, n % 2);

  GPUIMG_DETAIL_UNROLL
  for (int row = 0; row < 2; ++row) {
    if (y + row >= frame.size().height) break;
    const auto store_cells = [&](const auto& plane, auto value) {
      store_samples<Layout, cells>(plane, x >> Layout::x_shift, (y + row) >> Layout::y_shift, cells_left, value);
    };
    if constexpr (Layout::planes == 1) {
      store_cells(frame.template plane<0>(),
                  [&](int k, int c) { return c % 2 == swapped ? lumas[row][2 * k + c / 2] : chromas[row][k][c / 2]; });
    } else {
      store_samples<Layout, N>(frame.template plane<0>(), x, y + row, columns,
                               [&](int i, int) { return lumas[row][i]; });
      if (row == 1 && Layout::y_shift == 1) break;
      store_cells(frame.template plane<1>(), [&](int k, int c) { return chromas[row][k][c ^ swapped]; });
      if constexpr (Layout::planes == 3)
        store_cells(frame.template plane<2>(), [&](int k, int) { return chromas[row][k][1 - swapped]; });
    }
  }
}

/// Reads elements one by one. Those past the plane's edges are zero.
struct guarded_elements {
  template <int Count, class Plane>
  GPUIMG_DETAIL_INLINE static auto read(const Plane& plane, int x, int y) {
    const auto* const first = reinterpret_cast<const pixel_t<Plane>*>(bytes_at(plane, x, y));
    return make_run<pixel_t<Plane>, Count>(
        [&](int k) { return x + k < plane.size().width && y < plane.size().height ? first[k] : pixel_t<Plane>{}; });
  }
};

/// What a frame holds under the two runs.
template <int N, class Frame>
struct samples_under {
  using format = layout_t<Frame>;

  channels<int, N> lumas[2];
  pixel_run<channels<int, 2>, (N >> format::x_shift)> chromas[2];

  GPUIMG_DETAIL_INLINE samples_under(const Frame& frame, int x, int y) {
    GPUIMG_DETAIL_UNROLL
    for (int row = 0; row < 2; ++row) {
      lumas[row] = stored<Frame>::template lumas<N, guarded_elements>(frame, x, y + row);
      chromas[row] = stored<Frame>::template chromas<(N >> format::x_shift), guarded_elements>(
          frame, stored<Frame>::cell_of(x, y + row));
    }
  }

  GPUIMG_DETAIL_INLINE int luma(point at) const { return lumas[at.y][at.x]; }
  GPUIMG_DETAIL_INLINE int chroma(point at, int which) const { return chromas[at.y][at.x >> format::x_shift][which]; }
};

/// Where the frame ends on an odd column, the pixel after it becomes a copy of it.
template <class P, int N>
GPUIMG_DETAIL_INLINE pixel_run<P, N> with_edge_repeated(const pixel_run<P, N>& run, int pixels_left) {
  if (pixels_left >= N) return run;
  return make_run<P, N>([&](int i) { return i % 2 == 1 && i == pixels_left ? run.at(i - 1) : run.at(i); });
}

/// Chroma is the mean of a cell's pixels. Those that are not the destination's own count with the chroma that was
/// there. A pixel with a fourth channel that is not zero is Y, U and V already.
template <writable_yuv Destination, class P, int N>
GPUIMG_DETAIL_INLINE void put_rows(const Destination& destination, const pixel_run<P, N>& upper,
                                   const pixel_run<P, N>& lower, int x, int y, int columns) {
  using frame_type = frame_t<Destination>;
  const frame_type& frame = frame_under(destination);
  if constexpr (part_of_frame<Destination>) {
    const rect own = destination.own;
    if (contains(size_of(own), {x - own.x, y - own.y, N, 2})) return put_rows(frame, upper, lower, x, y, columns);
  }
  const auto& encoder = stored<frame_type>::encoder(frame);
  const samples_under<N, frame_type> old(frame, x, y);
  const pixel_run<P, N> rows[] = {with_edge_repeated(upper, frame.size().width - x),
                                  with_edge_repeated(lower, frame.size().width - x)};
  const auto colour = [&](point at) {
    return channels<int, 3>{rows[at.y][at.x].x, rows[at.y][at.x].y, rows[at.y][at.x].z};
  };
  const auto is_own = [&]([[maybe_unused]] point at) {
    if constexpr (part_of_frame<Destination>) {
      const rect own = destination.own;
      return contains(size_of(own), min_of(x + at.x, frame.size().width - 1) - own.x,
                      min_of(y + at.y, frame.size().height - 1) - own.y);
    } else {
      return true;
    }
  };
  const auto is_encoded = [&]([[maybe_unused]] point at) {
    if constexpr (channel_count<P> == 4) {
      return rows[at.y][at.x].w != 0;
    } else {
      return false;
    }
  };
  store_rows<N>(
      frame, x, y, columns,
      [&](int i, int row) {
        const point at{i, row};
        return !is_own(at) ? old.luma(at) : is_encoded(at) ? colour(at)[0] : encoder.luma(colour(at));
      },
      [&](auto cell, int which) {
        channels<int, 3> sum{};
        int kept = 0;
        int known = 0;
        GPUIMG_DETAIL_UNROLL
        for (int n = 0; n < 4; ++n) {
          if (is_own(cell[n]) && !is_encoded(cell[n])) {
            sum = make_pixel<channels<int, 3>>([&](int c) { return sum[c] + colour(cell[n])[c]; });
          } else {
            known += is_own(cell[n]) ? colour(cell[n])[1 + which] : old.chroma(cell[0], which);
            ++kept;
          }
        }
        return encoder.chroma(which, sum, kept, known);
      });
}

/// Lays two runs over a frame's own samples, so nothing is lost to RGB. Chroma moves by the mean of its cell.
template <whole_frame Frame, int N>
GPUIMG_DETAIL_INLINE void lay_rows(const Frame& frame, const pixel_run<layer_pixel, N>& upper,
                                   const pixel_run<layer_pixel, N>& lower, int x, int y, int columns) {
  const auto& encoder = stored<Frame>::encoder(frame);
  const samples_under<N, Frame> old(frame, x, y);
  const pixel_run<layer_pixel, N> rows[] = {with_edge_repeated(upper, frame.size().width - x),
                                            with_edge_repeated(lower, frame.size().width - x)};
  const auto rounded = [](float value) {
    return round_to_int(is_nan(value) && fast_math ? 0 : fminf(fmaxf(value, 0.0F), 1024.0F));
  };
  store_rows<N>(
      frame, x, y, columns,
      [&](int i, int row) { return rounded(encoder.laid_over(0, old.luma({i, row}), rows[row][i])); },
      [&](auto cell, int which) {
        const auto mean = make_pixel<layer_pixel>([&](int c) {
          const auto at = [&](int n) { return rows[cell[n].y][cell[n].x][c]; };
          return multiply(add(add(at(0), at(1)), add(at(2), at(3))), 0.25F);
        });
        return rounded(encoder.laid_over(1 + which, old.chroma(cell[0], which), mean));
      });
}

template <class Part, class P, bool Premultiplied, int N>
GPUIMG_DETAIL_INLINE void put_rows(const frame_canvas<Part, P, Premultiplied>& canvas, const pixel_run<P, N>& upper,
                                   const pixel_run<P, N>& lower, int x, int y, int columns) {
  const auto as_layer = [](const pixel_run<P, N>& run) {
    return make_run<layer_pixel, N>([&](int i) {
      const auto value = [&](int c) { return multiply(float(run.value(i, c)), float(1 / full_scale<channel_t<P>>())); };
      return make_pixel<layer_pixel>(
          [&](int c) { return Premultiplied || c == 3 ? value(c) : weighted<channel_t<P>>(value(c), value(3)); });
    });
  };
  lay_rows(canvas.frame, as_layer(upper), as_layer(lower), x, y, columns);
}

}  // namespace gpuimg::detail
