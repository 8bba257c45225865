// The Two-pass engine, for Pillow's filters over bytes on the host. Their sums are exact, so plain loops give the bits
// of the GPU's dot products.
#pragma once

#include <gpuimg/engine/plain_engine.cuh>
#include <gpuimg/launch/strip_engine.cuh>
#include <gpuimg/sample/wide_resampler.cuh>

namespace gpuimg::detail {

/// Whether a core is a wide filter that takes bytes, and rounds to bytes between its passes.
template <class Core>
concept sums_bytes_twice = has_byte_channels<pixel_t<Core>> &&
                           std::is_same_v<typename Core::resampler_type::middle_pixel, channels_of<pixel_t<Core>>>;

/// It cuts a tile into bands and those into strips, as large as their weights allow. Down a strip it filters each
/// source row once, into a ring.
template <class Source, class Destination>
struct two_pass_engine {
  static constexpr engine_traits traits{.name = "two-pass", .threads = 1};
  using core_type = core_t<Source>;
  using values = channels_of<pixel_t<core_type>>;
  static constexpr int count = channel_count<values>;
  static constexpr int widest = 64;
  static constexpr int tallest = 256;
  static constexpr int loaded = 32;  ///< Pixels at a time.
  static constexpr int room = 8192;  ///< For the weights of either axis.
  static constexpr int pixel_room = 4 * room / max_of(count, 4);
  using plan = tile_plan<16 * widest, tallest>;

  /// The taps of some neighbouring columns or rows.
  struct weight_table {
    int stride;
    interval taps[tallest];
    int weights[room];

    template <class Axis>
    void fill(const Axis& axis, int first, int length, int axis_length) {
      stride = axis.span(1);
      for (int i = 0; i < length; ++i) {
        const wide_window<Axis> window{axis, clamp(first + i, 0, axis_length - 1)};
        taps[i] = window.taps;
        for (int at = taps[i].first; at < taps[i].end; ++at)
          weights[i * stride + at - taps[i].first] = quad_sum<std::uint8_t>::quantise(window.weight(at));
      }
    }
  };

  struct storage {
    weight_table columns;
    weight_table rows;
    values line[pixel_room + loaded];
    std::uint8_t ring[pixel_room * count];
    int held[room];  ///< Which source row each row of the ring has.
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  static void make_tile(Block block, storage& own, const Source& source, const Destination& destination, rect tile,
                        plan) {
    tile = intersection(tile, whole(destination.size()));
    const core_type& core = core_of(source);
    const auto& across = core.resampler.horizontal;
    const auto& down = core.resampler.vertical;
    int width = widest;
    while (width > 0 &&
           (width * across.span(1) > room || max_of(across.span(width), width * down.span(1)) > pixel_room))
      width /= 2;
    if (width == 0) return plain_engine<Source, Destination>::template write<1>(block, source, destination, tile);

    const int height = min_of(room / down.span(1), tallest);
    for (int y = tile.y; y < tile.y + tile.height; y += height) {
      const rect band = intersection(tile, {tile.x, y, tile.width, height});
      own.rows.fill(down, core_area(source, band).y, band.height, core.size().height);
      for (int x = band.x; x < band.x + band.width; x += width) {
        const rect strip = intersection(band, {x, y, width, height});
        own.columns.fill(across, core_area(source, strip).x, strip.width, core.size().width);
        make_strip(own, source, destination, strip);
      }
    }
  }

 private:
  static std::uint8_t rounded(int sum) { return std::uint8_t(clamp((sum + (1 << 21)) >> 22, 0, 255)); }

  static void make_strip(storage& own, const Source& source, const Destination& destination, rect strip) {
    const rect in_core = core_area(source, strip);
    const int row_bytes = strip.width * count;
    for (int slot = 0; slot < own.rows.stride; ++slot) own.held[slot] = -1;
    for (int y = strip.y; y < strip.y + strip.height; ++y) {
      const rect run = core_area(source, {strip.x, y, widest, 1});
      const int row = run.y - in_core.y;
      const interval taps = own.rows.taps[row];
      int sums[widest * count] = {};
      for (int at = taps.first; at < taps.end; ++at) {
        const int slot = at % own.rows.stride;
        std::uint8_t* const middle = own.ring + slot * row_bytes;
        if (std::exchange(own.held[slot], at) != at)
          filter_across(own, core_of(source).source, at, strip.width, middle);
        const int weight = own.rows.weights[row * own.rows.stride + at - taps.first];
        for (int i = 0; i < row_bytes; ++i) sums[i] += weight * middle[i];
      }
      // Under a flip, a narrow strip is the end of its run.
      pixel_run<values, widest> made{};
      auto* const bytes = reinterpret_cast<std::uint8_t*>(made.words) + (in_core.x - run.x) * count;
      for (int i = 0; i < row_bytes; ++i) bytes[i] = rounded(sums[i]);
      store_first(destination, strip.x, y, finish_steps(source, pack_run<pixel_t<core_type>>(made), strip.x, y),
                  strip.width);
    }
  }

  static void filter_across(storage& own, const source_t<core_type>& input, int y, int width, std::uint8_t* middle) {
    const int first = own.columns.taps[0].first;
    for (int x = first; x < own.columns.taps[width - 1].end; x += loaded) {
      const auto run = unpack_run(read_run<loaded, 4>(input, x, y));
      memcpy(own.line + (x - first), &run, loaded * count);
    }
    for (int i = 0; i < width; ++i) {
      const interval taps = own.columns.taps[i];
      const int* const weights = own.columns.weights + i * own.columns.stride;
      const values* const pixels = own.line + (taps.first - first);
      int sums[count] = {};
      for (int k = 0; k < taps.end - taps.first; ++k) {
        for (int c = 0; c < count; ++c) sums[c] += weights[k] * pixels[k][c];
      }
      for (int c = 0; c < count; ++c) middle[i * count + c] = rounded(sums[c]);
    }
  }
};

}  // namespace gpuimg::detail
