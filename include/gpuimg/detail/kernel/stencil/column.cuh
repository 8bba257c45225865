// The column filter engine: one axis of a stencil that is too wide for one kernel.
//
// It filters down the columns, and writes the result transposed. A second launch over that filters the other axis, and
// transposes the image back.
#pragma once

#include <gpuimg/detail/block/column_filter.cuh>
#include <gpuimg/detail/block/finished_tile.cuh>

namespace gpuimg::detail {

/// A tile is a few long rows, which come from as many columns. No later steps are fused into it.
template <class Source, class Destination>
struct column_filter_engine {
  using input_type = source_t<Source>;
  using columns_type = column_filter<decltype(Source::line), pixel_t<input_type>>;
  using output = finished_tile<Source, Destination>;
  static constexpr engine_traits traits{
      .name = "column filter", .threads = columns_type::threads, .registers = 128, .sizes_storage = true};

  /// Whether the smallest tile fits with the most taps.
  static constexpr bool fits = sizeof(packet_run<typename columns_type::packet, pixel_t<input_type>, 1>) <= 16 ||
                               (decltype(Source::line)::is_weighted && sizeof(pixel_t<input_type>) <= 16);

  /// It keeps the number of the row that each tap reads.
  using storage = pooled_storage<typename output::storage>;
  using plan = column_plan;

  static plan make_plan(const Source& source, int) {
    const int longest = tuning::column_filter::longest(decltype(Source::line)::is_weighted, source.line.taps);
    const int width = size_varies<Source> ? longest : source.size().width;
    extent size{round_up(divide_up(width, divide_up(width, longest)), 16),
                tuning::column_filter::runs * columns_type::length};
    for (;;) {
      const int rows_at = size.height * output::pitch_for(size.width);
      const int scratch_at = rows_at + round_up(size.width + source.line.taps, 4) * int(sizeof(int));
      const int end =
          scratch_at + columns_type{source.line, size.height / columns_type::length, size.width}.scratch_bytes();
      if (end <= storage::pool_bytes) return {size, rows_at, scratch_at, storage::bytes_for(end)};
      const bool is_narrow = size.height * sizeof(pixel_t<input_type>) <= 32 && size.width > 128;
      if (is_narrow || size.height <= max_of(columns_type::length, 2)) {
        size.width = round_up(size.width / 2, 16);
      } else {
        size.height /= 2;
      }
    }
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    tile = trimmed(block, destination, tile, {16, max_of(columns_type::length, 2)});
    const input_type& input = source.source;
    const int top = tile.x - source.line.before;
    int* const rows = reinterpret_cast<int*>(shared.pool + planned.kept_at);
    block.phase([&](unsigned thread) {
      for (int i = int(thread); i < tile.width + source.line.taps - 1; i += columns_type::threads)
        rows[i] = row_shown(input, top + i);
    });

    const auto open = [&](int column, int row, int count, auto work) {
      const int height = input.size().height;
      interval shown = shown_in<decltype(input.border)>({top + row, top + row + count}, height);
      if constexpr (has_constant_border<input_type>) shown = {min_of(shown.first, height - 1), max_of(shown.end, 1)};
      with_column_reader<columns_type::length>(
          input.source, min_of(tile.y + column, input.size().width - 1), shown, [&](auto read) {
            work([&](int i) {
              const int y = rows[row + i];
              if constexpr (has_constant_border<input_type>) {
                return pick(y < 0, repeated<columns_type::length>(input.border.value), read(y < 0 ? ~y : y));
              } else {
                return read(y);
              }
            });
          });
    };
    const int pitch = output::pitch_for(tile.width);
    columns_type{source.line, tile.height / columns_type::length, tile.width}.run(
        block, shared.pool + planned.scratch_at, open, [&]<class Run>(int column, int row, const Run& made) {
          store_aligned<natural_width(Run::bytes)>(shared.pool + column * pitch + row * Run::pixel_bytes, made);
        });
    output::write(block, shared.sink, source, destination, tile, shared.pool, pitch);
  }

 private:
  /// The row that the border shows at `y`. A constant border shows none, and gives the complement of the nearest.
  GPUIMG_DETAIL_INLINE static int row_shown(const input_type& input, int y) {
    if constexpr (has_constant_border<input_type>) {
      // Not `y == clamp(y, ...)`: for sm_90, the ptxas of CUDA 13.0 makes that one instruction, which gives the wrong
      // answer.
      const int height = input.size().height;
      return y < 0 ? ~0 : y < height ? y : ~(height - 1);
    } else {
      return input.border.inside(y, input.size().height);
    }
  }
};

}  // namespace gpuimg::detail
