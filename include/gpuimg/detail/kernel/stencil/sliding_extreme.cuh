// The sliding extreme engine: large or shaped erosions and dilations, at a cost that grows slowly with their sides.
//
// A column filter runs down the source, straight from memory, and leaves its results transposed in shared memory. The
// same filter runs down those, which is across the image, and transposes them back. A cross or an ellipse is a union of
// rectangles, and takes both filters for each.
#pragma once

#include <gpuimg/detail/block/finished_tile.cuh>
#include <gpuimg/detail/kernel/stencil/extreme_filter.cuh>
#include <gpuimg/detail/step/stencilled.cuh>

namespace gpuimg::detail {

template <class Source, class Destination>
struct sliding_extreme_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<source_t<core_type>>;
  using core_pixel = pixel_t<core_type>;
  using stencil_type = decltype(core_type::stencil);
  using line = typename stencil_type::line;
  using columns_type = column_filter<line, core_pixel>;
  using output = finished_tile<Source, Destination>;
  static constexpr engine_traits traits{.name = "sliding extreme",
                                        .threads = columns_type::threads,
                                        .registers = sizeof(typename columns_type::packets) <= 8 ? 64 : 128,
                                        .sizes_storage = true,
                                        .is_long = !in_shared_memory<input_type>};
  static constexpr int length = columns_type::length;

  /// Its pool also keeps the transposed columns between the two filters.
  using storage = pooled_storage<typename output::storage>;
  using plan = column_plan;

  static plan make_plan(const Source& source, int) {
    const extent sides = core_of(source).stencil.sides;
    for (extent size{tuning::sliding_extreme::runs * length, tuning::sliding_extreme::height};;) {
      const int runs = divide_up(size.width + sides.width - 1, length) + int(in_shared_memory<input_type>);
      const int columns_at = size.height * output::pitch_for(size.width);
      const int scratch_at = columns_at + runs * length * output::pitch_for(size.height);
      const int end =
          scratch_at + max_of(columns_type{{{sides.height}}, runs, size.height}.scratch_bytes(),
                              columns_type{{{sides.width}}, size.height / length, size.width}.scratch_bytes());
      if (end <= storage::pool_bytes) return {size, columns_at, scratch_at, storage::bytes_for(end)};
      if (size.height > columns_type::block_rows && (size.height > 32 || size.width <= 2 * sides.width)) {
        size.height -= columns_type::block_rows;
      } else {
        size.width -= 16;
      }
    }
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    tile = trimmed(block, destination, tile, {16, columns_type::block_rows});
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    if (touches(core.size(), area)) {
      bool merges = false;
      core.stencil.each_rectangle([&](rect part) {
        filter_rectangle(block, shared.pool, planned, core.source.source,
                         {area.x + part.x, area.y + part.y, area.width, area.height}, size_of(part), merges);
        merges = true;
      });
    }
    output::write(block, shared.sink, source, destination, tile, shared.pool, output::pitch_for(planned.size.width));
  }

 private:
  /// `area` is the first tap of each output. With `merges`, the results of other rectangles are already there.
  template <class Block>
  GPUIMG_DETAIL_INLINE static void filter_rectangle(Block block, unsigned char* pool, const plan& planned,
                                                    const input_type& input, rect area, extent sides, bool merges) {
    // What lies outside the image repeats its edge, and so is never held.
    const int last = input.size().width - 1;
    const int left = first_column(input, clamp(area.x, 0, last));
    const int columns = clamp(area.x + area.width + sides.width - 2, 0, last) + 1 - left;
    const extreme_filter<stencil_type> down{.taps = sides.height,
                                            .size = {columns, area.height},
                                            .scratch_at = planned.scratch_at,
                                            .results_at = planned.kept_at,
                                            .results_pitch = output::pitch_for(planned.size.height)};
    const extreme_filter<stencil_type> across{.taps = sides.width,
                                              .size = {area.height, area.width},
                                              .scratch_at = planned.scratch_at,
                                              .results_at = 0,
                                              .results_pitch = output::pitch_for(planned.size.width),
                                              .merges = merges};
    filter_down(block, pool, down, input, {left, area.y});
    across.run(block, pool, held_columns{down.results_at, down.results_pitch, columns, area.x - left});
  }

  /// Where to start, to filter the columns from `x` on. A stage is read in aligned runs, which may take one run more.
  GPUIMG_DETAIL_INLINE static int first_column([[maybe_unused]] const input_type& input, int x) {
    if constexpr (in_shared_memory<input_type>) {
      while (!input.template is_aligned<length>(x)) --x;
    }
    return x;
  }

  /// `first` is the first tap of the first output.
  template <class Block>
  GPUIMG_DETAIL_INLINE static void filter_down(Block block, unsigned char* pool,
                                               const extreme_filter<stencil_type>& down, const input_type& input,
                                               point first) {
    if constexpr (in_shared_memory<input_type>) {
      const auto& buffer = input.buffer;
      down.run(block, pool,
               held_columns{int(buffer.bytes() - pool), buffer.pitch, input.size().height, first.y,
                            buffer.offset_of(buffer.held_origin(), first.x, 0), buffer.last});
    } else {
      down.run(block, pool, [&](int column, int row, int count, auto work) {
        const auto inside = [&](int i) { return clamp(first.y + row + i, 0, input.size().height - 1); };
        with_column_reader<length>(input, first.x + column, {inside(0), inside(count - 1) + 1},
                                   [&](auto read) { work([&](int i) { return read(inside(i)); }); });
      });
    }
  }
};

}  // namespace gpuimg::detail
