// Raw camera frames, seen as RGB images.
#pragma once

#include <gpuimg/core/demosaic.cuh>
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
  static constexpr int radius = detail::demosaic_radius<Method>;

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
  GPUIMG_DETAIL_OUTLINE pixel operator()(int x, int y) const {
    // OpenCV repeats the pixels next to the edge. A mirror through the edge keeps the pattern for the other filter.
    const auto [width, height] = size();
    if constexpr (Method == demosaic::bilinear) {
      x = detail::clamp(x, 1, width - 2);
      y = detail::clamp(y, 1, height - 2);
    }
    const auto mirrored = [](int index, int length) { return length - 1 - abs(length - 1 - abs(index)); };
    detail::mosaic_window<Method, sample, 1> window;
    GPUIMG_DETAIL_UNROLL
    for (int j = 0; j <= 2 * radius; ++j) {
      window.rows[j] = detail::make_run<sample, 2 * radius + 1>([&](int i) {
        const point at{mirrored(x - radius + i, width), mirrored(y - radius + j, height)};
        const int raw = Format::sample_in(&rows_(0, at.y), at.x);
        return is_plain_ ? sample(raw) : levelled(raw, at.x, at.y);
      });
    }
    const auto colours = in_order(window.colours(0, is_green(x, y)), y);
    return detail::saturated_run<pixel, 1>([&](int, int c) { return colours[c]; })[0];
  }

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
struct detail::stored<basic_bayer_view<Format, Space, Method>> {
  using view = basic_bayer_view<Format, Space, Method>;
  using pixel = typename view::pixel;
  static constexpr int radius = view::radius;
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
    area = with_halo(area, {2 * radius + 1, 2 * radius + 1});
    if constexpr (Format::group == 0) return detail::can_load<N + 2 * radius, grain>(raw.rows_, area);
    return area.y >= 0 && area.y + area.height <= raw.size().height;
  }

  template <int N, int Grain>
  GPUIMG_DETAIL_INLINE static pixel_run<pixel, N> load(const view& raw, int x, int y) {
    mosaic_window<Method, typename Format::sample, N> window;
    auto& rows = window.rows;
    GPUIMG_DETAIL_UNROLL
    for (int j = 0; j <= 2 * radius; ++j) rows[j] = load_samples<N + 2 * radius>(raw, x - radius, y - radius + j);
    if (!raw.is_plain_) {
      GPUIMG_DETAIL_UNROLL
      for (int j = 0; j <= 2 * radius; ++j) {
        rows[j] = make_run<typename Format::sample, N + 2 * radius>(
            [&](int i) { return raw.levelled(rows[j][i], x - radius + i, y - radius + j); });
      }
    }
    const auto demosaiced = [&](bool starts_green) {
      const auto colours = make_run<channels<int, 3>, N>(
          [&](int i) { return raw.in_order(window.colours(i, starts_green == (i % 2 == 0)), y); });
      return saturated_run<pixel, N>([&](int i, int c) { return colours[i][c]; });
    };
    pixel_run<pixel, N> run;
    if constexpr (N < 4) {
      run = demosaiced(raw.is_green(x, y));
    } else if (raw.is_green(x, y)) {
      // Long runs start alike across a warp, and in each branch the weights are constants.
      keep_branch<0>();
      run = demosaiced(true);
    } else {
      run = demosaiced(false);
    }
    const auto is_inner = [&](int column) {
      return unsigned(column - radius) < unsigned(max_of(raw.width_ - 2 * radius, 0));
    };
    if (is_inner(x) && is_inner(x + N - 1)) return run;
    return make_run<pixel, N>([&](int i) {
      return is_inner(x + i) || unsigned(x + i) >= unsigned(raw.width_) ? run.at(i) : as_run(raw(x + i, y));
    });
  }

  GPUIMG_HOST_DEVICE static view moved(view raw, std::size_t bytes) {
    raw.rows_ = detail::moved(raw.rows_, bytes);
    return raw;
  }

 private:
  static constexpr int grain = 4;

  template <int Count>
  GPUIMG_DETAIL_INLINE static auto load_samples(const view& raw, int x, int y) {
    using sample = typename Format::sample;
    if constexpr (Format::group == 0) {
      return load_run<Count, grain>(raw.rows_, x, y);
    } else {
      return make_run<sample, Count>(
          [&](int i) { return sample(Format::sample_in(&raw.rows_(0, y), clamp(x + i, 0, raw.width_ - 1))); });
    }
  }
};

}  // namespace gpuimg
