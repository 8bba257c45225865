// Raw camera frames, seen as RGB images.
#pragma once

#include <gpuimg/detail/thread/mosaic.cuh>
#include <gpuimg/memory/stored.cuh>

namespace gpuimg {

/// The top left 2×2 samples, row by row.
enum class bayer_pattern { rggb, grbg, gbrg, bggr };

namespace detail {

/// Samples that are not whole bytes come in groups: the top eight bits of each, and then one byte with the other bits
/// of all, the first sample's lowest.
template <int Bits>
struct raw_format {
  using sample = std::conditional_t<Bits == 8, std::uint8_t, std::uint16_t>;
  using element = std::conditional_t<Bits == 16, std::uint16_t, std::uint8_t>;
  static constexpr int bits = Bits;
  static constexpr int low_bits = Bits % 8;
  static constexpr int group = low_bits == 0 ? 0 : 8 / max_of(low_bits, 1);

  GPUIMG_HOST_DEVICE static constexpr int elements_in(int width) {
    return group == 0 || width < 0 || width > max_side ? width : divide_up(width, max_of(group, 1)) * (group + 1);
  }

  GPUIMG_DETAIL_INLINE static int sample_in(const element* row, int x) {
    if constexpr (group == 0) {
      return row[x];
    } else {
      const element* const first = row + unsigned(x) / group * (group + 1);
      const unsigned own = unsigned(x) % group;
      return first[own] << low_bits | (first[group] >> own * low_bits & ((1 << low_bits) - 1));
    }
  }
};

}  // namespace detail

// clang-format off
struct raw8 : detail::raw_format<8> {};     ///< A byte a sample.
struct raw16 : detail::raw_format<16> {};   ///< A `uint16_t` a sample. For fewer bits, give the white level.
struct mipi10 : detail::raw_format<10> {};  ///< MIPI CSI-2's RAW10: four samples in five bytes.
struct mipi12 : detail::raw_format<12> {};  ///< MIPI CSI-2's RAW12: two samples in three bytes.
// clang-format on

/// A sample becomes (sample − black) / (white − black) · gain of full scale, rounded and clamped, before demosaicing.
struct sensor_levels {
  int black = 0;
  int white = 0;               ///< 0 means the format's largest value.
  float gains[3] = {1, 1, 1};  ///< Of red, green and blue.
};

/// A read-only mosaic in `Format`. Its pixels are RGB: `uchar3` from `raw8`, and else `ushort3` up to 65535. Calls
/// refuse one with a side of 1 or 2.
template <class Format, memory_space Space, demosaic Method = demosaic::bilinear>
class basic_bayer_view {
  using element = typename Format::element;
  using sample = typename Format::sample;
  using pixel = std::conditional_t<Format::bits == 8, uchar3, ushort3>;

 public:
  static constexpr memory_space space = Space;

  basic_bayer_view() = default;

  /// `pitch` is the distance from one row to the next, in bytes.
  GPUIMG_HOST_DEVICE basic_bayer_view(const void* data, extent size, std::size_t pitch, bayer_pattern pattern,
                                      sensor_levels levels = {})
      : rows_(static_cast<const element*>(data), {Format::elements_in(size.width), size.height}, pitch),
        width_(size.width),
        pattern_(pattern),
        levels_(levels) {
    if (levels.white == 0) levels_.white = (1 << Format::bits) - 1;
    const double range = double(levels_.white) - levels.black;
    is_plain_ = levels.black == 0;
    for (int c = 0; c < 3; ++c) {
      scales_[c] = range > 0 ? float(levels.gains[c] * detail::full_scale<sample>() / range) : 0;
      is_plain_ = is_plain_ && scales_[c] == 1;
    }
  }

  /// Tightly packed rows.
  GPUIMG_HOST_DEVICE basic_bayer_view(const void* data, extent size, bayer_pattern pattern, sensor_levels levels = {})
      : basic_bayer_view(data, size, sizeof(element) * unsigned(Format::elements_in(size.width)), pattern, levels) {}

  GPUIMG_HOST_DEVICE extent size() const { return {width_, rows_.size().height}; }

  /// The pixel at (x, y), unchecked.
  GPUIMG_DETAIL_OUTLINE detail::unwritable<pixel> operator()(int x, int y) const {
    if constexpr (Method == demosaic::bilinear) x = detail::clamp(x, 1, width_ - 2);
    return detail::stored<basic_bayer_view>::template demosaiced<1, false>(*this, x, y)[0];
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

 private:
  friend struct detail::stored<basic_bayer_view>;

  // A pattern's number has the place of red in its two low bits.
  GPUIMG_DETAIL_INLINE bool has_red(int y) const { return ((y ^ int(pattern_) >> 1) & 1) == 0; }
  GPUIMG_DETAIL_INLINE bool is_green(int x, int y) const {
    return ((x ^ int(pattern_) ^ y ^ int(pattern_) >> 1) & 1) != 0;
  }

  GPUIMG_DETAIL_INLINE sample levelled(int raw, int x, int y) const {
    const float scale = detail::pick(is_green(x, y), scales_[1], detail::pick(has_red(y), scales_[0], scales_[2]));
    return detail::saturate<sample>(detail::multiply(float(raw - levels_.black), scale));
  }

  GPUIMG_DETAIL_INLINE channels<int, 3> in_order(const channels<int, 3>& colours, int y) const {
    return {detail::pick(has_red(y), colours[0], colours[2]), colours[1],
            detail::pick(has_red(y), colours[2], colours[0])};
  }

  basic_view<const element, Space> rows_;
  int width_ = 0;
  bayer_pattern pattern_{};
  sensor_levels levels_{};
  float scales_[3] = {};
  bool is_plain_ = true;  ///< Whether the levels change no sample.
};

/// A mosaic in device or managed memory.
template <class Format, demosaic Method = demosaic::bilinear>
using bayer_view = basic_bayer_view<Format, memory_space::device, Method>;

/// A mosaic in host memory.
template <class Format, demosaic Method = demosaic::bilinear>
using host_bayer_view = basic_bayer_view<Format, memory_space::host, Method>;

template <class Format, memory_space Space, demosaic Method>
inline constexpr bool detail::decodes_windows<basic_bayer_view<Format, Space, Method>> = Method == demosaic::bilinear;

template <class Format, memory_space Space, demosaic Method>
struct detail::stored<basic_bayer_view<Format, Space, Method>> {
  using view = basic_bayer_view<Format, Space, Method>;
  using pixel = typename view::pixel;
  static constexpr int radius = demosaic_radius<Method>;
  static constexpr bool always_loads = true;

  static status check(const view& raw, const char* name) {
    const extent size = raw.size();
    if (status result = check_size(name, size); !result || is_empty(size)) return result;
    if (min_of(size.width, size.height) < 3)
      return failure(status_code::bad_size, "%s is %dx%d; a Bayer mosaic must be at least 3x3", name, size.width,
                     size.height);
    if (unsigned(raw.pattern_) > unsigned(bayer_pattern::bggr))
      return failure(status_code::bad_value, "%s Bayer pattern is %d; it must be from 0 to 3", name, int(raw.pattern_));
    const sensor_levels& levels = raw.levels_;
    if (levels.black < 0 || levels.white <= levels.black || levels.white >= 1 << Format::bits) {
      return failure(status_code::bad_value, "%s black level is %d and white level %d; they must rise, from 0 to %d",
                     name, levels.black, levels.white, (1 << Format::bits) - 1);
    }
    for (const float gain : levels.gains) {
      if (!is_between(gain, 0, 1024))
        return failure(status_code::bad_value, "%s has a gain of %g; it must be from 0 to 1024", name, gain);
    }
    layout rows = layout_of(raw.rows_);
    if (rows.pitch < rows.row_bytes() && rows.address != 0) {
      return failure(status_code::bad_pitch, "%s pitch is %zu, but a row of %d samples takes %zu bytes", name,
                     rows.pitch, size.width, rows.row_bytes());
    }
    rows.size = size;  // Packed rows may have more bytes than a side may have pixels.
    return rows.check(name);
  }

  template <class Visit>
  static status each_plane(const view& raw, Visit visit) {
    return visit(layout_of(raw.rows_), false);
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static bool can_load(const view& raw, rect area) {
    return area.y >= 0 && area.y + area.height <= raw.size().height;
  }

  /// OpenCV's bilinear filter repeats the pixels next to the edges.
  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static pixel_run<pixel, N> load(const view& raw, int x, int y) {
    const int last = raw.width_ - 1;
    const auto run = demosaiced<N, true>(raw, x, y);
    if (Method != demosaic::bilinear || (x > 0 && x + N <= last)) return run;
    return make_run<pixel, N>([&](int i) {
      if ((i == N - 1 && x + i == 0) || (i == 0 && x == last)) return as_run(raw(x + i, y));
      return pick(x + i == 0, run.at(min_of(i + 1, N - 1)), pick(x + i == last, run.at(max_of(i - 1, 0)), run.at(i)));
    });
  }

  template <int N, bool MayLoadWords>
  GPUIMG_DETAIL_INLINE static pixel_run<pixel, N> demosaiced(const view& raw, int x, int y) {
    if constexpr (Method == demosaic::bilinear) y = clamp(y, 1, raw.size().height - 2);
    window<N> samples = read_window<N, MayLoadWords>(raw, x - radius, y - radius);
    if (!raw.is_plain_) {
      GPUIMG_DETAIL_UNROLL
      for (int j = 0; j < side; ++j) {
        samples.rows[j] = make_run<sample, N + 2 * radius>(
            [&](int i) { return raw.levelled(samples.rows[j][i], x - radius + i, y - radius + j); });
      }
    }
    const auto run_from = [&](bool starts_green) {
      const auto colours = make_run<channels<int, 3>, N>(
          [&](int i) { return raw.in_order(samples.colours(i, starts_green == (i % 2 == 0)), y); });
      return saturated_run<pixel, N>([&](int i, int c) { return colours[i][c]; });
    };
    if constexpr (N < 4) return run_from(raw.is_green(x, y));
    // Long runs start alike across a warp, and in each branch the weights are constants.
    if (!raw.is_green(x, y)) return run_from(false);
    keep_branch<0>();
    return run_from(true);
  }

  GPUIMG_HOST_DEVICE static view moved(view raw, std::size_t bytes) {
    raw.rows_ = detail::moved(raw.rows_, bytes);
    return raw;
  }

 private:
  using sample = typename Format::sample;
  static constexpr int side = 2 * radius + 1;

  template <int N>
  using window = mosaic_window<Method, sample, N>;

  /// Past the edges the mosaic is mirrored through its edge samples, which keeps its pattern.
  template <int N, bool MayLoadWords>
  GPUIMG_DETAIL_INLINE static window<N> read_window(const view& raw, int left, int top) {
    constexpr int count = N + 2 * radius;
    const auto mirrored = [](int index, int length) { return max_of(length - 1 - abs(length - 1 - abs(index)), 0); };
    const auto rows_by = [&](auto read) {
      window<N> samples;
      GPUIMG_DETAIL_UNROLL
      for (int j = 0; j < side; ++j)
        samples.rows[j] = read(radius == 1 ? top + j : mirrored(top + j, raw.size().height));
      return samples;
    };
    if constexpr (MayLoadWords && Format::group == 0) {
      const rect area =
          radius == 1 ? rect{left, top, count, side}
                      : rect::from_edges(left, max_of(top, 0), left + count, min_of(top + side, raw.size().height));
      if ((radius == 1 || contains(raw.size(), area)) && detail::can_load<count, 4>(raw.rows_, area))
        return rows_by([&](int y) { return load_run<count, 4>(raw.rows_, left, y); });
    }
    return rows_by([&](int y) {
      return make_run<sample, count>(
          [&](int i) { return sample(Format::sample_in(&raw.rows_(0, y), mirrored(left + i, raw.width_))); });
    });
  }
};

}  // namespace gpuimg
