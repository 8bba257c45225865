// Morphology's shapes of the user's own.
#pragma once

#include <gpuimg/detail/sample/extreme.cuh>
#include <gpuimg/detail/step/filtered.cuh>
#include <gpuimg/detail/step/pipe.cuh>

namespace gpuimg {

/// The longest side of a `footprint`.
inline constexpr int max_footprint = 31;

/// Which pixels round one count, row by row: `footprint{{0, 1, 0}, {1, 1, 1}}`, or a pointer and a size. Those that are
/// not zero do, and the one at `size / 2` is the pixel itself. They are copied at once.
class footprint {
 public:
  /// Rows of different lengths give a width of -1, which every call refuses.
  explicit footprint(std::initializer_list<std::initializer_list<int>> rows) {
    for (const auto& row : rows) {
      size_.width = size_.height == 0 || size_.width == int(row.size()) ? int(row.size()) : -1;
      set_row(size_.height++, row.begin());
    }
  }

  template <class Number>
  explicit footprint(const Number* values, extent size) : size_(values == nullptr ? extent{} : size) {
    for (int y = 0; y < size_.height && fits(y); ++y) set_row(y, values + y * size_.width);
  }

  /// The size that was given.
  extent size() const { return size_; }
  /// Whether the pixel in column `x` of row `y` counts.
  bool operator()(int x, int y) const { return fits(y) && detail::contains(size_, x, y) && (rows_[y] >> x & 1) != 0; }

 private:
  bool fits(int y) const { return y < max_footprint && size_.width > 0 && size_.width <= max_footprint; }

  template <class Number>
  void set_row(int y, const Number* row) {
    for (int x = 0; fits(y) && x < size_.width; ++x) rows_[y] |= std::uint32_t(row[x] != Number{}) << x;
  }

  extent size_{};
  std::uint32_t rows_[max_footprint] = {};
};

namespace detail {

template <class P, bool Largest>
struct footprint_filter {
  using output = P;
  using channel = channel_t<P>;
  using number = std::conditional_t<std::is_integral_v<channel>,
                                    std::conditional_t<(sizeof(channel) < 4), int, channel>, real_t<channel>>;
  static constexpr window_traits window{window_work::unknown, {max_footprint, max_footprint}, {3, 5}};

  const char* name;
  extent given;
  extent sides;  ///< They are odd, so that a mirrored footprint has the same middle.
  word rows[max_footprint] = {};

  footprint_filter(const char* its_name, const footprint& own, bool is_mirrored)
      : name(its_name),
        given(own.size()),
        sides{clamp(given.width | 1, 1, max_footprint), clamp(given.height | 1, 1, max_footprint)} {
    for (int y = 0; y < sides.height; ++y) {
      for (int x = 0; x < sides.width; ++x)
        rows[y] |= word(is_mirrored ? own(sides.width - 1 - x, sides.height - 1 - y) : own(x, y)) << x;
    }
  }

  /// The value that changes no result, which stands for what lies outside the image.
  GPUIMG_DETAIL_INLINE static number nothing() {
    if constexpr (std::is_integral_v<channel>) {
      return Largest ? smallest<channel> : largest<channel>;
    } else {
      return canonical_nan<number>();
    }
  }

  GPUIMG_DETAIL_INLINE static P outside() {
    return make_pixel<P>([](int) { return channel(nothing()); });
  }

  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> apply(const At& at) const {
    using numbers = channels<number, channel_count<P>>;
    const extent size = sides_of(at, sides);
    numbers best[N];
    GPUIMG_DETAIL_UNROLL
    for (numbers& own : best) own = make_pixel<numbers>([](int) { return nothing(); });
    const auto take = [&](int x, int y) {
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < N; ++i) {
        const auto values = detail::unpack(at(i + x - size.width / 2, y - size.height / 2));
        best[i] = make_pixel<numbers>([&](int c) { return join(best[i][c], values[c]); });
      }
    };
    if constexpr (At::width > 0) {
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < At::width * At::height; ++i) {
        if ((rows[i / At::width] >> i % At::width & 1) != 0) take(i % At::width, i / At::width);
      }
    } else {
      for (int y = 0; y < size.height; ++y) {
        for (word rest = rows[y]; rest != 0; rest &= rest - 1) take(lowest_bit(rest), y);
      }
    }
    return make_run<P, N>([&](int i) { return make_pixel<P>([&](int c) { return channel(best[i][c]); }); });
  }

  status check() const {
    if (given.width < 0) return failure(status_code::bad_size, "%s footprint has rows of different lengths", name);
    if (status result = check_taps(name, given, max_footprint); !result) return result;
    for (const word row : rows) {
      if (row != 0) return {};
    }
    return failure(status_code::bad_value, "%s footprint is all zeros", name);
  }

 private:
  GPUIMG_DETAIL_INLINE static number join(number best, channel value) {
    if constexpr (std::is_integral_v<channel>) {
      return extreme_key<Largest>(best, number(value));
    } else {
      return extreme_real<Largest>(best, to_real<number>(value));
    }
  }
};

}  // namespace detail
}  // namespace gpuimg
