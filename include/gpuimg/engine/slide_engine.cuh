// The Slide engine: the largest or smallest value under any shape, at a cost that grows slowly with its sides.
#pragma once

#include <gpuimg/engine/column_pass.cuh>
#include <gpuimg/engine/finished_tile.cuh>
#include <gpuimg/step/stencilled.cuh>

namespace gpuimg::detail {

/// One pass goes down the source, straight from memory, and leaves its columns as rows in shared memory. The same pass
/// down those is the one across, and turns them back. A shape takes both for each of its rectangles.
template <class Source, class Destination>
struct slide_engine {
  using core_type = core_t<Source>;
  using core_pixel = pixel_t<core_type>;
  using stencil_type = decltype(core_type::stencil);
  using line = typename stencil_type::line;
  using pass = column_pass<line, core_pixel>;
  using output = finished_tile<Source, Destination>;
  static constexpr engine_traits traits{.name = "slide",
                                        .threads = pass::threads,
                                        .registers = sizeof(typename pass::cells) <= 8 ? 64 : 128,
                                        .sizes_storage = true,
                                        .is_long = true};
  static constexpr int length = pass::length;

  /// It keeps the columns between the passes.
  using storage = pass_storage<typename output::storage>;
  using plan = pass_plan;

  static plan make_plan(const Source& source, int) {
    const extent sides = core_of(source).stencil.sides;
    for (extent size{tuning::slide::runs * length, tuning::slide::height};;) {
      const int runs = divide_up(size.width + sides.width - 1, length);
      const int columns_at = size.height * output::pitch_for(size.width);
      const int scratch_at = columns_at + runs * length * output::pitch_for(size.height);
      const int end = scratch_at + max_of(pass{{{sides.height}}, runs, size.height}.scratch_bytes(),
                                          pass{{{sides.width}}, size.height / length, size.width}.scratch_bytes());
      if (end <= storage::pool_bytes) return {size, columns_at, scratch_at, storage::bytes_for(end)};
      if (size.height > pass::block_rows && (size.height > 32 || size.width <= 2 * sides.width)) {
        size.height -= pass::block_rows;
      } else {
        size.width -= 16;
      }
    }
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    tile = output::trimmed(block, destination, tile, {16, pass::block_rows});
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    if (touches(core.size(), area)) {
      bool merges = false;
      core.stencil.each_rectangle([&](rect part) {
        // What lies outside the image repeats its edge, and so is never held.
        const int last = core.size().width - 1;
        const int left = area.x + part.x;
        const interval held{clamp(left, 0, last), clamp(left + area.width + part.width - 2, 0, last) + 1};
        filter_down(block, shared, planned, core.source.source,
                    {held.first, area.y + part.y, held.end - held.first, area.height}, line{{part.height}});
        filter_across(block, shared, planned, {left - held.first, 0, area.width, area.height}, held.end - held.first,
                      line{{part.width}}, merges);
        merges = true;
      });
    }
    output::write(block, shared.sink, source, destination, tile, shared.pool, output::pitch_for(planned.size.width));
  }

 private:
  /// `area` is the first tap of each output.
  template <class Block, class Input>
  GPUIMG_DETAIL_INLINE static void filter_down(Block block, storage& shared, const plan& planned, const Input& input,
                                               rect area, const line& down) {
    const auto open = [&](int column, int row, int count, auto work) {
      const auto inside = [&](int i) { return clamp(area.y + row + i, 0, input.size().height - 1); };
      with_column_reader<length>(input, area.x + column, {inside(0), inside(count - 1) + 1},
                                 [&](auto read) { work([&](int i) { return read(inside(i)); }); });
    };
    unsigned char* const columns = shared.pool + planned.kept_at;
    const int pitch = output::pitch_for(planned.size.height);
    pass{down, divide_up(area.width, length), area.height}.run(
        block, shared.pool + planned.scratch_at, open, [&]<class Run>(int column, int row, const Run& made) {
          store_aligned<natural_width(Run::bytes)>(columns + column * pitch + row * Run::pixel_bytes, made);
        });
  }

  /// `area` is the first tap of each output, among the `held` columns.
  template <class Block>
  GPUIMG_DETAIL_INLINE static void filter_across(Block block, storage& shared, const plan& planned, rect area, int held,
                                                 const line& across, bool merges) {
    const int column_pitch = output::pitch_for(planned.size.height);
    const auto open = [&](int y, int x, int, auto work) {
      const unsigned char* const first = shared.pool + planned.kept_at + y * int(sizeof(core_pixel));
      work([&](int i) {
        return load_whole<pixel_run<core_pixel, length>>(first + clamp(area.x + x + i, 0, held - 1) * column_pitch);
      });
    };
    const int pitch = output::pitch_for(planned.size.width);
    pass{across, area.height / length, area.width}.run(
        block, shared.pool + planned.scratch_at, open, [&]<class Run>(int y, int x, Run made) {
          unsigned char* const to = shared.pool + y * pitch + x * Run::pixel_bytes;
          if (merges) made = stencil_type::merge(load_whole<Run>(to), made);
          store_aligned<natural_width(Run::bytes)>(to, made);
        });
  }
};

}  // namespace gpuimg::detail
