// A filter with the user's own grid of taps.
#pragma once

#include <gpuimg/core/neighbourhood.cuh>
#include <gpuimg/detail/step/filtered.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {

/// The weights of a 2D filter, row by row: `{{0, 1, 0}, {1, -4, 1}, {0, 1, 0}}`, or a pointer and a size. They are
/// copied at once.
class filter_grid {
 public:
  /// Rows of different lengths give a width of -1, which every call refuses.
  filter_grid(std::initializer_list<std::initializer_list<double>> rows) {
    for (const auto& row : rows) {
      size_.width = size_.height == 0 || size_.width == int(row.size()) ? int(row.size()) : -1;
      set_row(size_.height++, row.begin());
    }
  }

  template <class Number>
  filter_grid(const Number* weights, extent size) : size_(weights == nullptr ? extent{} : size) {
    for (int y = 0; y < size_.height && fits(y); ++y) set_row(y, weights + y * size_.width);
  }

  /// The size that was given.
  extent size() const { return size_; }
  /// The weight in column `x` of row `y`, unchecked.
  double operator()(int x, int y) const { return weights_[y][x]; }

 private:
  bool fits(int y) const { return y < max_window && size_.width > 0 && size_.width <= max_window; }

  template <class Number>
  void set_row(int y, const Number* row) {
    for (int x = 0; fits(y) && x < size_.width; ++x) weights_[y][x] = double(row[x]);
  }

  extent size_{};
  double weights_[max_window][max_window] = {};
};

namespace detail {

/// Sums in row order, with one rounding for each tap, as OpenCV does.
template <class From, class To, int Longest = max_window>
struct grid_filter {
  static_assert(channel_count<From> == channel_count<To>, "gpuimg: a filter keeps the channel count");
  using output = To;
  using of_one_channel = grid_filter<channel_t<From>, channel_t<To>, Longest>;
  using real = real_t<channel_t<From>>;
  using reals = channels<real, channel_count<From>>;
  static constexpr window_traits window{window_work::sums, {Longest, Longest}, {3, 5}};

  extent sides;
  real taps[Longest][Longest] = {};

  explicit grid_filter(const filter_grid& grid) : sides(grid.size()) {
    for (int i = 0; i < Longest * Longest; ++i) taps[i / Longest][i % Longest] = real(grid(i % Longest, i / Longest));
  }

  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<To, N> apply(const At& at) const {
    const extent size = sides_of(at, sides);
    reals sums[N] = {};
    GPUIMG_DETAIL_UNROLL
    for (int y = 0; y < size.height; ++y) {
      // The pixels under one tap. Moving on to the next tap takes one load for the whole run.
      reals under[N];
      const auto pixel = [&](int x) { return reals_at<real>(at, x - size.width / 2, y - size.height / 2); };
      GPUIMG_DETAIL_UNROLL
      for (int i = 1; i < N; ++i) under[i] = pixel(i - 1);
      GPUIMG_DETAIL_UNROLL
      for (int x = 0; x < size.width; ++x) {
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < N; ++i) {
          under[i] = i + 1 < N ? under[(i + 1) % N] : pixel(x + N - 1);
          sums[i] = make_pixel<reals>(
              [&](int c) { return add_weighted<channel_t<From>>(sums[i][c], under[i][c], taps[y][x]); });
        }
      }
    }
    return make_run<To, N>(
        [&](int i) { return make_pixel<To>([&](int c) { return saturate<channel_t<To>>(sums[i][c]); }); });
  }

  status check() const {
    if (sides.width < 0) return failure(status_code::bad_size, "filter_2d taps have rows of different lengths");
    if (status result = check_taps("filter_2d", sides, Longest); !result) return result;
    for (int i = 0; i < Longest * Longest; ++i) {
      if (status result = check_finite("a filter_2d tap", taps[i / Longest][i % Longest]); !result) return result;
    }
    return {};
  }
};

}  // namespace detail

namespace views {

/// The sum of each pixel's neighbours times their taps, as `cv::filter2D`: the tap at `size / 2` is the pixel's own,
/// and the taps are neither mirrored nor normalised. It gives pixels of `P` if that is given, with the numbers kept.
/// Refuses a side past `max_window`, and taps that are not finite.
template <class P = void, class Border = detail::mirror_border>
auto filter_2d(const filter_grid& taps, Border outside = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using from = pixel_t<Source>;
    return detail::filtered{detail::with_border(source, outside),
                            detail::grid_filter<from, detail::unless_void<P, from>>(taps)};
  }};
}

}  // namespace views

/// Filters `source` into the pixel type of `destination`. In place it needs a workspace.
template <class Source, class Destination, class Border = detail::mirror_border,
          detail::stream_like Stream = cudaStream_t>
status filter_2d(const Source& source, Destination&& destination, const filter_grid& taps, Border&& outside = {},
                 Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) {
    return views::filter_2d<detail::pixel_of<Destination>>(taps, options...);
  };
  return detail::write_step(source, destination, step, outside, stream);
}

}  // namespace gpuimg
