// The host's loop for antialiasing filters.
#pragma once

#include <gpuimg/detail/host/short_resample.cuh>
#include <gpuimg/detail/kernel/map/plain.cuh>
#include <gpuimg/detail/sample/wide_resampler.cuh>

namespace gpuimg::detail {

/// What `quad_sum` gives, in a form that suits the host's compilers. The order of a floating-point sum matters, so it
/// too takes its taps in fours.
template <class Value>
struct line_sum {
  using weight = real_t<Value>;
  static constexpr int taps = 4;

  quad_sum<Value> all;

  /// Adds the value `at` in each of `lines`. A NaN or an infinity spoils the sum even where its weight is zero.
  void add(const weight* by, const Value* const (&lines)[taps], int at) {
    weight part = 0;
    for (int k = 0; k < taps; ++k) part = multiply_add(to_real<weight>(lines[k][at]), by[k], part);
    all.add_part(part);
  }

  /// With no branch, so that a row of them is vectorized.
  weight total() const {
    const weight lost = all.lost;
    return detail::add(all.sum, is_finite(all.sum) ? lost : 0);
  }

  /// Without the FMA instructions, each `multiply_add` is a call. They would also fuse a `multiply`, or a user's
  /// function, so only the loops that sum get them.
  template <class Loop>
  static void run(Loop loop) {
#if defined(__x86_64__) && !defined(_WIN32)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_fma(loop);
#endif
    loop();
  }

#if defined(__x86_64__) && !defined(_WIN32)
  template <class Loop>
  [[gnu::flatten, gnu::noinline, gnu::target("avx2,fma")]] static void with_fma(Loop loop) {
    loop();
  }
#endif
};

/// Sums of bytes are exact, so a plain loop gives the bits of the GPU's dot products.
template <>
struct line_sum<std::uint8_t> {
  using weight = int;
  static constexpr int taps = 1;

  int all;

  void add(const int* by, const std::uint8_t* const (&lines)[taps], int at) { all += *by * lines[0][at]; }
  int total() const { return (all + (1 << 21)) >> 22; }

  template <class Loop>
  static void run(Loop loop) {
    loop();
  }
};

/// It cuts a tile into bands and those into strips, as large as their weights allow. Down a strip it filters each
/// source row once, into a ring.
template <class Source, class Destination>
struct host_wide_resample_engine {
  static constexpr engine_traits traits{.name = "host wide resample", .threads = 1};
  using core_type = core_t<Source>;
  using values = channels_of<pixel_t<core_type>>;
  using value = channel_t<values>;
  using middle = channel_t<typename core_type::resampler_type::middle_pixel>;
  using across_sum = line_sum<value>;
  using down_sum = line_sum<middle>;
  static constexpr int count = channel_count<values>;
  static constexpr int group = across_sum::taps;
  static constexpr int widest = 64;
  static constexpr int tallest = 256;
  static constexpr int loaded = 32;  ///< Pixels at a time.
  static constexpr int room = 8192;  ///< For the weights of either axis.
  static constexpr int pixel_room = 4 * room / max_of(count * int(sizeof(middle)), 4);
  using plan = tile_plan<16 * widest, tallest>;

  /// At most how many taps `length` columns or rows have, once those are widened to whole groups.
  template <class Axis>
  static int span(const Axis& axis, int length) {
    return axis.span(length) + 2 * (group - 1);
  }

  /// The taps of some neighbouring columns or rows.
  struct weight_table {
    int stride;
    interval taps[tallest];
    typename across_sum::weight weights[room];

    template <class Axis>
    void fill(const Axis& axis, int first, int length, int axis_length) {
      stride = span(axis, 1);
      for (int i = 0; i < length; ++i) {
        const wide_window<Axis> window{axis, clamp(first + i, 0, axis_length - 1)};
        taps[i] = {window.taps.first / group * group, round_up(window.taps.end, group)};
        for (int at = taps[i].first; at < taps[i].end; ++at)
          weights[i * stride + at - taps[i].first] = quad_sum<value>::quantise(window.weight(at));
      }
    }
  };

  struct storage {
    weight_table columns;
    weight_table rows;
    value line[(pixel_room + loaded) * count];
    middle ring[pixel_room * count];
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
           (width * span(across, 1) > room || max_of(span(across, width), width * span(down, 1)) > pixel_room))
      width /= 2;
    if (width == 0) return plain_engine<Source, Destination>::template write<1>(block, source, destination, tile);

    const int height = min_of(room / span(down, 1), tallest);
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
  /// What a tap with no weight reads.
  template <class Value>
  static inline const Value zeros[widest * count] = {};

  static void make_strip(storage& own, const Source& source, const Destination& destination, rect strip) {
    const rect in_core = core_area(source, strip);
    const int length = strip.width * count;
    for (int slot = 0; slot < own.rows.stride; ++slot) own.held[slot] = -1;
    for (int y = strip.y; y < strip.y + strip.height; ++y) {
      const rect run = core_area(source, {strip.x, y, widest, 1});
      const int row = run.y - in_core.y;
      const interval taps = own.rows.taps[row];
      down_sum sums[widest * count] = {};
      for (int at = taps.first; at < taps.end; at += group) {
        const auto weights = from_bytes<channels<typename down_sum::weight, group>>(
            own.rows.weights + row * own.rows.stride + at - taps.first);
        const middle* lines[group];
        for (int k = 0; k < group; ++k)
          lines[k] = weights[k] == 0 ? zeros<middle> : filtered_row(own, core_of(source).source, at + k, strip.width);
        down_sum::run([&sums, lines, weights, length] {
          for (int i = 0; i < length; ++i) sums[i].add(weights.values, lines, i);
        });
      }
      // Under a flip, a narrow strip is the end of its run.
      value made[widest * count] = {};
      for (int i = 0; i < length; ++i) made[(in_core.x - run.x) * count + i] = saturate<value>(sums[i].total());
      const auto pixels = pack_run<pixel_t<core_type>>(from_bytes<pixel_run<values, widest>>(made));
      store_first(destination, strip.x, y, finish_steps(source, pixels, strip.x, y), strip.width);
    }
  }

  /// The ring's row for source row `y`, which is filtered across if it is not there yet.
  static const middle* filtered_row(storage& own, const source_t<core_type>& input, int y, int width) {
    const int slot = y % own.rows.stride;
    middle* const filtered = own.ring + slot * width * count;
    if (std::exchange(own.held[slot], y) == y) return filtered;

    const int first = own.columns.taps[0].first;
    for (int x = first; x < own.columns.taps[width - 1].end; x += loaded) {
      const auto run = unpack_run(read_run<loaded, 4>(input, x, y));
      memcpy(own.line + (x - first) * count, &run, loaded * sizeof(values));
    }
    across_sum::run([&own, width, filtered] {
      for (int i = 0; i < width; ++i) {
        if (!sum_across<false>(own, i, filtered + i * count)) sum_across<true>(own, i, filtered + i * count);
      }
    });
    return filtered;
  }

  /// Returns whether no sum is NaN. Unless `IsCareful`, one may be so through a tap with no weight.
  template <bool IsCareful>
  static bool sum_across(const storage& own, int column, middle* filtered) {
    const interval taps = own.columns.taps[column];
    const auto* const weights = own.columns.weights + column * own.columns.stride;
    const value* const first = own.line + (taps.first - own.columns.taps[0].first) * count;
    across_sum sums[count] = {};
    for (int at = 0; at < taps.end - taps.first; at += group) {
      const value* pixels[group];
      for (int k = 0; k < group; ++k)
        pixels[k] = IsCareful && weights[at + k] == 0 ? zeros<value> : first + (at + k) * count;
      for (int c = 0; c < count; ++c) sums[c].add(weights + at, pixels, c);
    }
    bool are_numbers = true;
    for (int c = 0; c < count; ++c) {
      filtered[c] = saturate<middle>(sums[c].total());
      if constexpr (!std::is_integral_v<value>) are_numbers &= !is_nan(filtered[c]);
    }
    return are_numbers;
  }
};

}  // namespace gpuimg::detail
