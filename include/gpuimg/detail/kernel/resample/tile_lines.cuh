// A tile's lines are its columns and then its rows. A block that works out their weights gives a thread to each.
#pragma once

#include <gpuimg/detail/sample/wide_resampler.cuh>
#include <gpuimg/detail/step/chain.cuh>

namespace gpuimg::detail {

/// The window of the chain's wide filter for one `line` of a tile with `Columns` columns. Past the core, the edge
/// repeats.
template <int Columns, class Source>
GPUIMG_DETAIL_INLINE auto window_of_line(const Source& source, rect tile, int line) {
  const auto& core = core_of(source);
  const bool is_column = line < Columns;
  const rect at = core_area(source, {tile.x + (is_column ? line : 0), tile.y + (is_column ? 0 : line - Columns), 1, 1});
  const auto& axis = is_column ? core.resampler.horizontal : core.resampler.vertical;
  const int index = is_column ? clamp(at.x, 0, core.size().width - 1) : clamp(at.y, 0, core.size().height - 1);
  return wide_window<std::remove_cvref_t<decltype(axis)>>{axis, index};
}

}  // namespace gpuimg::detail
