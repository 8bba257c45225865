// The host's loop for antialiasing filters.
#pragma once

#include <gpuimg/detail/host/short_resample.cuh>
#include <gpuimg/detail/kernel/map/plain.cuh>
#include <gpuimg/detail/sample/wide_resampler.cuh>

namespace gpuimg::detail {

/// Without the FMA instructions, each `multiply_add` is a call. They would also fuse a `multiply`, or a user's
/// function, so only the loops that sum get them.
#if defined(__x86_64__) && !defined(_WIN32)
template <class Loop>
[[gnu::flatten, gnu::noinline, gnu::target("avx2,fma")]] void loop_with_fma(Loop loop) {
  loop();
}
#endif

template <class Loop>
void run_sums(Loop loop) {
#if defined(__x86_64__) && !defined(_WIN32)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return loop_with_fma(loop);
#endif
  loop();
}

/// It cuts a tile into bands and those into strips, as large as their weights allow. Across first, it filters each
/// source row of a strip once, into a ring. Down first, it sums the source rows of each result row into one line.
template <class Source, class Destination>
struct host_wide_resample_engine {
  static constexpr engine_traits traits{.name = "host wide resample", .threads = 1};
  using core_type = core_t<Source>;
  using values = channels_of<pixel_t<core_type>>;
  using value = channel_t<values>;
  using sum = tap_sum<value>;
  using number = typename sum::number;
  static constexpr bool may_go_across_first = core_type::resampler_type::may_go_across_first;
  static constexpr int count = channel_count<values>;
  static constexpr int widest = 64;
  static constexpr int tallest = 256;
  static constexpr int loaded = 32;  ///< Pixels at a time.
  static constexpr int room = 8192;  ///< For the weights of either axis.
  static constexpr int pixel_room = 4 * room / max_of(count * int(sizeof(value)), 4);
  using plan = tile_plan<16 * widest, tallest>;

  /// The taps of some neighbouring columns or rows.
  struct weight_table {
    int stride;
    interval taps[tallest];
    number weights[room];

    template <class Axis>
    void fill(const Axis& axis, int first, int length, int axis_length) {
      stride = axis.span(1);
      for (int i = 0; i < length; ++i) {
        const wide_window<Axis> window{axis, clamp(first + i, 0, axis_length - 1)};
        taps[i] = window.taps;
        for (int at = taps[i].first; at < taps[i].end; ++at)
          weights[i * stride + at - taps[i].first] = sum::weight_of(window.weight(at));
      }
    }
  };

  struct storage {
    weight_table columns;
    weight_table rows;
    number summed_down[(pixel_room + loaded) * count];
    value line[may_go_across_first ? (pixel_room + loaded) * count : 1];
    value ring[may_go_across_first ? pixel_room * count : 1];
    int held[may_go_across_first ? room : 1];  ///< Which source row each row of the ring has.
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  static void make_tile(Block block, storage& own, const Source& source, const Destination& destination, rect tile,
                        plan) {
    tile = intersection(tile, whole(destination.size()));
    const core_type& core = core_of(source);
    const auto& across = core.resampler.horizontal;
    const auto& down = core.resampler.vertical;
    const int ring_rows = core.resampler.goes_down_first() ? 0 : down.span(1);
    int width = down.span(1) > room ? 0 : widest;
    while (width > 0 && (width * across.span(1) > room || max_of(across.span(width), width * ring_rows) > pixel_room))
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
  static void make_strip(storage& own, const Source& source, const Destination& destination, rect strip) {
    const core_type& core = core_of(source);
    const rect in_core = core_area(source, strip);
    for (int slot = 0; may_go_across_first && slot < own.rows.stride; ++slot) own.held[slot] = -1;
    for (int y = strip.y; y < strip.y + strip.height; ++y) {
      const rect run = core_area(source, {strip.x, y, widest, 1});
      // Under a flip, a narrow strip is the end of its run.
      value made[widest * count] = {};
      value* const first = made + (in_core.x - run.x) * count;
      if (core.resampler.goes_down_first()) {
        down_then_across(own, core, run.y - in_core.y, strip.width, first);
      } else if constexpr (may_go_across_first) {
        across_then_down(own, core.source, run.y - in_core.y, strip.width, first);
      }
      const auto pixels = pack_run<pixel_t<core_type>>(from_bytes<pixel_run<values, widest>>(made));
      store_first(destination, strip.x, y, finish_steps(source, pixels, strip.x, y), strip.width);
    }
  }

  static void down_then_across(storage& own, const core_type& core, int row, int width, value* made) {
    const bool is_long = core.resampler.is_long();
    const interval taps = own.rows.taps[row];
    const int first = own.columns.taps[0].first;
    for (int x = first; x < own.columns.taps[width - 1].end; x += loaded) {
      // Apart, the parts are a plain array, which the compiler vectorizes.
      number parts[loaded * count] = {};
      sum sums[loaded * count] = {};
      for (int y = taps.first; y < taps.end; ++y) {
        const number weight = own.rows.weights[row * own.rows.stride + y - taps.first];
        const auto run = unpack_run(read_run<loaded, 4>(core.source, x, y));
        const auto line = from_bytes<channels<value, loaded * count>>(&run);
        if (weight != 0)
          run_sums([&parts, &line, weight] {
            for (int i = 0; i < loaded * count; ++i)
              parts[i] = sum::with_tap(parts[i], to_real<number>(line[i]), weight);
          });
        if (!is_long || ((y - taps.first) % 4 != 3 && y + 1 != taps.end)) continue;
        for (int i = 0; i < loaded * count; ++i) {
          sums[i].part = parts[i];
          sums[i].end_quad();
          parts[i] = sums[i].part;
        }
      }
      for (int i = 0; i < loaded * count; ++i) {
        sums[i].part = parts[i];
        own.summed_down[(x - first) * count + i] = sums[i].total(is_long);
      }
    }
    filter_across(own, own.summed_down, width, is_long, made);
  }

  static void across_then_down(storage& own, const source_t<core_type>& input, int row, int width, value* made) {
    const interval taps = own.rows.taps[row];
    sum sums[widest * count] = {};
    for (int y = taps.first; y < taps.end; ++y) {
      const number weight = own.rows.weights[row * own.rows.stride + y - taps.first];
      const value* const line = filtered_row(own, input, y, width);
      for (int i = 0; i < width * count; ++i) sums[i].add(line[i], weight);
    }
    for (int i = 0; i < width * count; ++i) made[i] = value(sums[i].total(false));
  }

  /// The ring's row for source row `y`, which is filtered across if it is not there yet.
  static const value* filtered_row(storage& own, const source_t<core_type>& input, int y, int width) {
    const int slot = y % own.rows.stride;
    value* const filtered = own.ring + slot * width * count;
    if (std::exchange(own.held[slot], y) == y) return filtered;

    const int first = own.columns.taps[0].first;
    for (int x = first; x < own.columns.taps[width - 1].end; x += loaded) {
      const auto run = unpack_run(read_run<loaded, 4>(input, x, y));
      memcpy(own.line + (x - first) * count, &run, loaded * sizeof(values));
    }
    filter_across(own, own.line, width, false, filtered);
    return filtered;
  }

  /// `line` starts at the first tap of the strip.
  template <class Number>
  static void filter_across(const storage& own, const Number* line, int width, bool is_long, value* made) {
    run_sums([&own, line, width, is_long, made] {
      for (int column = 0; column < width; ++column) {
        const interval taps = own.columns.taps[column];
        const number* const weights = own.columns.weights + column * own.columns.stride;
        const Number* const first = line + (taps.first - own.columns.taps[0].first) * count;
        sum sums[count] = {};
        for (int tap = 0; tap < taps.end - taps.first; ++tap) {
          for (int c = 0; c < count; ++c) sums[c].add(number(first[tap * count + c]), weights[tap]);
          if (!is_long || ((taps.first + tap) % 4 != 3 && taps.first + tap + 1 != taps.end)) continue;
          for (sum& one : sums) one.end_quad();
        }
        for (int c = 0; c < count; ++c) made[column * count + c] = saturate<value>(sums[c].total(is_long));
      }
    });
  }
};

}  // namespace gpuimg::detail
