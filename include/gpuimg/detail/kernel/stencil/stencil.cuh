// The stencil engine: separable filters whose weights are the same for every pixel, such as small blurs and erosions.
//
// Each warp makes a few rows by itself, so the block has no barrier. A lane filters a run down, straight from memory,
// into the warp's lines in shared memory. It then filters those lines across, a group of taps at a time, so that every
// shift is between registers. A tile is as wide as the lines, less the halo.
#pragma once

#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/block/shared_stage.cuh>
#include <gpuimg/detail/policy/stencil_shapes.cuh>
#include <gpuimg/detail/sample/small_extreme.cuh>
#include <gpuimg/detail/step/stencilled.cuh>

namespace gpuimg::detail {

/// `Side` is that of a square neighbourhood whose loops are to be unrolled, or 0 for any.
template <class Source, class Destination, int Side>
struct stencil_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using core_pixel = pixel_t<core_type>;
  using stencil_type = decltype(core_type::stencil);
  using packet = typename stencil_type::packet;
  template <int N>
  using packets = packet_run<packet, core_pixel, N>;

  static constexpr int sum_bytes = sizeof(packets<2>) / 2;  ///< For each pixel.
  using shape = tuning::stencil<sum_bytes, packets<1>::paired, Side, is_fused<Source, Destination>>;
  using sink = tile_sink<Destination, shape>;
  static constexpr engine_traits traits{
      .name = "stencil",
      .threads = shape::threads,
      .registers = is_loadable<input_type> ? shape::registers : tuning::nested_registers,
      .prepares = shape::early_blocks > 0,
      .early_blocks = shape::early_blocks};
  static constexpr int threads = shape::threads;
  static constexpr int lanes = shape::lanes;
  static constexpr int length = shape::length;
  static constexpr int rows = shape::rows;
  static constexpr int group = shape::group;

  /// The lines of a `small_extreme` hold pixels and not packets. That halves the traffic to shared memory.
  static constexpr bool holds_pixels = stencil_type::kind == stencil_kind::extreme && packets<1>::paired && Side > 0;
  static constexpr int held_bytes = holds_pixels ? sum_bytes / 2 : sum_bytes;  ///< For each pixel.
  using line = unsigned char[(sink::width + (holds_pixels ? 0 : group)) * held_bytes];

  struct storage {
    alignas(vector_bytes) line lines[threads / lanes][rows];
    typename sink::storage output;
  };

  GPUIMG_HOST_DEVICE static constexpr int width_for(int taps) {
    // A width of whole 32-byte sectors keeps two blocks from writing to one. Only wide tiles can spare the columns.
    constexpr int multiple =
        max_of(length, vector_bytes * (sink::width > 256 ? 2 : 1) / natural_width(sink::element_bytes));
    return (sink::width + 1 - taps) / multiple * multiple;
  }

  using plan = tile_plan<Side == 0 ? 0 : width_for(Side), threads / lanes * rows>;

  static plan make_plan(const Source& source, int) { return {width_for(core_of(source).stencil.sides.width)}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage&, const Source& source, rect tile, const plan&) {
    if (block.is_early) block.warp_phase([&](unsigned thread) { prefetch_reach<threads, 16>(source, tile, thread); });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan&) {
    const core_type& core = core_of(source);
    const auto area_of = [&](unsigned thread) {
      return core_area(source, {tile.x, tile.y + int(thread / lanes) * rows, tile.width, rows});
    };
    block.warp_phase([&](unsigned thread) {
      if (touches(core.size(), area_of(thread)))
        filter_down(shared.lines[thread / lanes], core, area_of(thread), int(thread % lanes));
    });
    block.warp_phase([&](unsigned thread) {
      if (touches(core.size(), area_of(thread)))
        add_border(shared.lines[thread / lanes], core, area_of(thread), int(thread % lanes));
    });
    sink::template write<true>(block, shared.output, destination, tile, [&](unsigned thread, int column, int y) {
      // Spare lanes repeat the last run, which keeps them inside the line.
      const int x = min_of(column, tile.x + tile.width - length);
      const rect at = core_area(source, {x, y, length, 1});
      const rect area = area_of(thread);
      const unsigned char* sums = shared.lines[thread / lanes][at.y - area.y] + (at.x - area.x) * held_bytes;
      return sink::share_at(x, [&](int, int) { return finish_steps(source, filter_across(sums, core.stencil), x, y); });
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static extent sides_of(const stencil_type& stencil) {
    return Side == 0 ? stencil.sides : extent{Side, Side};
  }

  GPUIMG_DETAIL_INLINE static point anchor_in(const stencil_type& stencil) {
    return Side == 0 ? anchor_of(stencil) : point{Side / 2, Side / 2};
  }

  /// Fills a lane's share of the lines. Columns outside the image get anything.
  GPUIMG_DETAIL_INLINE static void filter_down(line* lines, const core_type& core, rect area, int lane) {
    const input_type& input = core.source;
    const extent sides = sides_of(core.stencil);
    const point anchor = anchor_in(core.stencil);
    const rect read{area.x - anchor.x + lane * length, area.y - anchor.y, length, sides.height + rows - 1};
    const extent size = input.size();
    if (lane * length >= area.width + sides.width - 1 || read.x >= size.width || read.x + length <= 0) return;
    unsigned char* const to = lines[0] + lane * length * held_bytes;
    if constexpr (is_loadable<input_type>) {
      const auto load = [&](int y) { return load_chain<length, shape::grain>(input.source, read.x, y); };
      // Rows that an earlier step has cut off may well lie in memory, but they belong to the border.
      const bool rows_inside = read.y >= 0 && read.y + read.height <= size.height;
      if constexpr (in_shared_memory<source_t<input_type>> && Side > 0) {
        // A stage starts where its first reader does, unless the image's edge cuts it short.
        if (rows_inside && input.source.template is_aligned<length>(read.x))
          return sum_rows<shape::loads>(to, core.stencil, read,
                                        [&](int y) { return input.source.template load_aligned<length>(read.x, y); });
      }
      if (rows_inside && can_load_chain<length, shape::grain>(input.source, read))
        return sum_rows<shape::loads>(to, core.stencil, read, load);
      if constexpr (shape::loads_edge_at_once) {
        const auto runs = read_edge_rows(input, read.x, read.y);
        sum_rows<shape::loads>(to, core.stencil, read, [&](int y) { return runs[y - read.y]; });
      } else {
        sum_rows<1>(to, core.stencil, read, [&](int y) { return read_any_row(input, read.x, y); });
      }
    } else {
      sum_rows<1>(to, core.stencil, read, [&](int y) { return gather_run<length>(input, read.x, y); });
    }
  }

  GPUIMG_DETAIL_INLINE static bool can_load_row(const input_type& input, int x, int y) {
    return can_load_chain<length, shape::grain>(input.source, {x, y, length, 1});
  }

  /// A run in a row that may belong to the border, or lie at the ends of memory.
  GPUIMG_DETAIL_INLINE static pixel_run<core_pixel, length> read_any_row(const input_type& input, int x, int y) {
    const int height = input.size().height;
    if constexpr (has_constant_border<input_type>) {
      if (unsigned(y) >= unsigned(height)) return repeated<length>(input.border.value);
    } else {
      y = input.border.inside(y, height);
    }
    if (can_load_row(input, x, y)) return load_chain<length, shape::grain>(input.source, x, y);
    return gather_rarely<length>(input.source, x, y);
  }

  /// The same for all the rows from `top` on. In a small image the top and bottom tiles are the critical path, so their
  /// loads must overlap, which a branch for each row would prevent. So a row that cannot be loaded as words first loads
  /// the image's middle row instead, and is mended afterwards.
  GPUIMG_DETAIL_INLINE static auto read_edge_rows(const input_type& input, int x, int top) {
    const int height = input.size().height;
    // Mapping a row through the border is a function call, which would wait for earlier loads. So all rows are mapped
    // before the first load.
    const auto shown = make_pixel<channels<int, shape::loads>>([&](int n) {
      if constexpr (has_constant_border<input_type>) {
        return top + n;
      } else {
        return input.border.inside(top + n, height);
      }
    });
    channels<pixel_run<core_pixel, length>, shape::loads> runs{};
    word to_mend = (1U << shape::loads) - 1;
    if (can_load_row(input, x, height / 2)) {
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < shape::loads; ++n) {
        const bool is_safe = unsigned(shown[n]) < unsigned(height) && can_load_row(input, x, shown[n]);
        runs[n] = load_chain<length, shape::grain>(input.source, x, is_safe ? shown[n] : height / 2);
        to_mend ^= word(is_safe) << n;
      }
    }
    GPUIMG_DETAIL_NO_UNROLL
    for (; to_mend != 0; to_mend &= to_mend - 1) {
      const int next = lowest_bit(to_mend);
      const auto mended = read_any_row(input, x, top + next);
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < shape::loads; ++n) runs[n] = pick(n == next, mended, runs[n]);
    }
    return runs;
  }

  /// Reads each row of `area` once, `Loads` at a time, and adds it to every line that it belongs to.
  template <int Loads, class Read>
  GPUIMG_DETAIL_INLINE static void sum_rows(unsigned char* to, const stencil_type& stencil, rect area, Read read) {
    packets<length> sums[rows];
    GPUIMG_DETAIL_UNROLL
    for (auto& sum : sums) sum = packets<length>::of([&](int) { return stencil.nothing(); });
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = 0; first < area.height; first += Loads) {
      pixel_run<core_pixel, length> loaded[Loads];
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Loads; ++n) loaded[n] = read(area.y + min_of(first + n, area.height - 1));
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < Loads * rows; ++i) {
        const int n = i / rows;
        const int r = i % rows;
        const tap_place at{first + n - r, sides_of(stencil).height, Side > 0 && first + n == r};
        if (unsigned(at.tap) >= unsigned(at.taps)) continue;
        const auto values = packets<length>::from_pixels(loaded[n]);
        sums[r] = packets<length>::of([&](int k) { return stencil.down(sums[r].packets[k], values.packets[k], at); });
      }
    }
    GPUIMG_DETAIL_UNROLL
    for (int r = 0; r < rows; ++r) hold<length>(to + r * sizeof(line), sums[r]);
  }

  /// The same for a small extreme whose rows are all loaded at once.
  template <int Loads, class Read>
    requires(holds_pixels && Loads > 1)
  GPUIMG_DETAIL_INLINE static void sum_rows(unsigned char* to, const stencil_type&, rect area, Read read) {
    pixel_run<channels_of<core_pixel>, length> loaded[Loads];
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < Loads; ++n) loaded[n] = unpack_run(read(area.y + n));
    GPUIMG_DETAIL_UNROLL
    for (int r = 0; r < rows; ++r)
      store_aligned<natural_width(length * held_bytes)>(
          to + r * sizeof(line), small_extreme<Side, stencil_type::takes_largest>::down(loaded, r));
  }

  /// Writes sums to a line.
  template <int N>
  GPUIMG_DETAIL_INLINE static void hold(unsigned char* to, const packets<N>& sums) {
    constexpr int bytes = N * held_bytes;
    if constexpr (holds_pixels) {
      store_aligned<natural_width(bytes)>(to, unpack_run(sums.to_pixels()));
    } else {
      store_aligned<natural_width(bytes)>(to, from_bytes<pixel_run<unsigned char, bytes>>(&sums));
    }
  }

  /// Fills the columns that lie outside the image, a pixel at a time. The border usually repeats a column of the same
  /// line, whose sum is then copied.
  GPUIMG_DETAIL_INLINE static void add_border(line* lines, const core_type& core, rect area, int lane) {
    const int taps = sides_of(core.stencil).width;
    const point anchor = anchor_in(core.stencil);
    const int first = area.x - anchor.x;
    const auto columns = unsigned(area.width + taps - 1);
    const int width = core.size().width;
    if (first >= 0 && first + int(columns) <= width) return;
    GPUIMG_DETAIL_NO_UNROLL
    for (int i = lane; i < (taps - 1) * rows; i += lanes) {
      const int beyond = i / rows - anchor.x;
      const int x = beyond < 0 ? beyond : width + beyond;
      if (unsigned(x - first) >= columns) continue;
      unsigned char* const own = lines[i % rows];
      unsigned char* const to = own + (x - first) * held_bytes;
      int shown = -1;
      if constexpr (!has_constant_border<input_type>) shown = core.source.border.inside(x, width) - first;
      if (unsigned(shown) < columns) {
        store_aligned<natural_width(held_bytes)>(
            to, load_whole<pixel_run<unsigned char, held_bytes>>(own + shown * held_bytes));
      } else {
        hold<1>(to,
                filter_column(core.source, core.stencil, x, area.y + i % rows - anchor.y, core.stencil.sides.height));
      }
    }
  }

  /// From the line at the run's first tap. Of the two runs that are loaded, the compiler keeps what the taps need.
  GPUIMG_DETAIL_INLINE static pixel_run<core_pixel, length> filter_across(const unsigned char* pixels,
                                                                          const stencil_type&)
    requires holds_pixels
  {
    pixel_run<channels_of<core_pixel>, 2 * length> row;
    load_aligned<row.bytes, natural_width(length * held_bytes)>(pixels, row.words);
    return pack_run<core_pixel>(small_extreme<Side, stencil_type::takes_largest>::template across<length>(row));
  }

  GPUIMG_DETAIL_INLINE static pixel_run<core_pixel, length> filter_across(const unsigned char* sums,
                                                                          const stencil_type& stencil) {
    typename stencil_type::total totals[packets<length>::count];
    GPUIMG_DETAIL_UNROLL
    for (auto& total : totals) total = stencil.start();
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = 0; first < sides_of(stencil).width; first += group) {
      const auto window = load_whole<pixel_run<packets<length + group>, 1>>(sums + first * sum_bytes)[0];
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < group; ++k) {
        if (first + k >= sides_of(stencil).width) break;
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < packets<length>::count; ++i)
          totals[i] =
              stencil.across(totals[i], window.from(k, i), {first + k, sides_of(stencil).width, Side > 0 && k == 0});
      }
    }
    return packets<length>::of([&](int i) { return stencil.finish(totals[i]); }).to_pixels();
  }
};

}  // namespace gpuimg::detail
