// The host's loop for short filters. It is several times as fast as running the GPU's threads one after another.
#pragma once

#include <gpuimg/detail/block/engine.cuh>
#include <gpuimg/detail/step/short_filter.cuh>

namespace gpuimg::detail {

/// Writes the first `count` pixels of a run, on the host.
template <class Destination, class P, int N>
void store_first(const Destination& destination, int x, int y, const pixel_run<P, N>& run, int count) {
  if constexpr (planar_memory<Destination>) {
    for (int i = 0; i < count; ++i) store_pixel(destination, x + i, y, run[i]);
  } else {
    memcpy(bytes_at(destination, x, y), &run, unsigned(count) * sizeof(P));
  }
}

/// It keeps a line of sums for each tap, and so filters each source row of a strip once.
template <class Source, class Destination, int Taps>
struct host_short_resample_engine {
  static constexpr engine_traits traits{.name = "host short resample", .threads = 1};
  using core_type = core_t<Source>;
  using resampler_type = short_resampler_t<core_type, Taps>;
  using sum_type = typename resampler_type::sum_type;
  static constexpr int length = 64;
  static constexpr int most_runs = clamp(24 * 1024 / int(sizeof(sum_type[Taps][length])), 1, 16);  // To fit L1.
  using plan = tile_plan<most_runs * length, 256>;

  struct storage {
    decltype(std::declval<resampler_type>().column(0)) columns[most_runs * length];
    pixel_run<sum_type, length> sums[most_runs][Taps];
  };

  static plan make_plan(const Source&, int) { return {}; }

  template <class Block>
  static void make_tile(Block, storage& lines, const Source& source, const Destination& destination, rect tile, plan) {
    tile = intersection(tile, whole(destination.size()));
    const core_type& core = core_of(source);
    const resampler_type& resampler = short_form_of<Taps>(core.resampler);
    const int runs = divide_up(tile.width, length);
    const auto run_area = [&](int run, int y) { return core_area(source, {tile.x + run * length, y, length, 1}); };
    for (int i = 0; i < runs * length; ++i)
      lines.columns[i] = resampler.column(clamp(run_area(i / length, 0).x + i % length, 0, core.size().width - 1));

    int held[Taps];
    for (int& y : held) y = -1;
    for (int y = tile.y; y < tile.y + tile.height; ++y) {
      const slotted_rows rows(resampler.row(clamp(run_area(0, y).y, 0, core.size().height - 1)),
                              core.source.size().height);
      for (int slot = 0; slot < Taps; ++slot) {
        if (held[slot] != rows.y[slot]) filter_across(lines, core.source, rows.y[slot], slot, runs);
        held[slot] = rows.y[slot];
      }
      for (int run = 0; run < runs; ++run) {
        const int x = tile.x + run * length;
        const auto made = finish_steps(source, resampler_type::down(lines.sums[run], rows.weights), x, y);
        store_first(destination, x, y, made, min_of(length, tile.x + tile.width - x));
      }
    }
  }

 private:
  static void filter_across(storage& lines, const source_t<core_type>& input, int y, int slot, int runs) {
    const auto filter_with = [&](auto read) {
      for (int run = 0; run < runs; ++run) {
        for (int i = 0; i < length; ++i) {
          const auto& column = lines.columns[run * length + i];
          lines.sums[run][slot].append(i, resampler_type::across(read(column.first), column.weights));
        }
      }
    };
    if constexpr (is_loadable<source_t<core_type>>) {
      if (can_load_windows<Taps>(input, y)) return filter_with([&](int x) { return load_chain<Taps, 4>(input, x, y); });
    }
    filter_with([&](int x) { return gather_run<Taps>(input, x, y); });
  }
};

}  // namespace gpuimg::detail
