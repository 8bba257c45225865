// Loading squares of pixels from a chain that may swap rows and columns, so that a transposition needs no stage.
#pragma once

#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

/// Run steps over a step whose `may_swap` trait is set, over what is loadable.
template <class Image>
concept loads_squares = traits_of_step<core_t<Image>>.may_swap && is_loadable<source_t<core_t<Image>>>;

/// Calls `take(row, run)` for each row of the `N` by `N` pixels at (x, y), in any order. Returns false, and calls
/// nothing, where they cannot be loaded as words.
template <int N, loads_squares Image, class Take>
GPUIMG_DETAIL_INLINE bool load_square(const Image& image, int x, int y, Take take) {
  const core_t<Image>& core = core_of(image);
  using P = pixel_t<core_t<Image>>;
  const rect area = core_area(image, {x, y, N, N});
  const rect from = core.reach(area);
  if (!can_load_chain<N, 4>(core.source, from)) return false;
  pixel_run<P, N> loaded[N];
  GPUIMG_DETAIL_UNROLL
  for (int j = 0; j < N; ++j) loaded[j] = load_chain<N, 4>(core.source, from.x, from.y + j);
  const bool is_upside_down = core_area(image, {x, y, N, 1}).y != area.y;
  GPUIMG_DETAIL_UNROLL
  for (int j = 0; j < N; ++j) {
    const int row = is_upside_down ? N - 1 - j : j;
    const auto run = core.swaps ? make_run<P, N>([&](int i) { return loaded[i].at(j); }) : loaded[j];
    take(row, finish_steps(image, run, x, y + row));
  }
  return true;
}

}  // namespace gpuimg::detail
