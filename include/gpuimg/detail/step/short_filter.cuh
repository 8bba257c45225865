// How a short filter is recognised, and its plain form, which the engines equal bit for bit.
#pragma once

#include <gpuimg/detail/sample/short_resampler.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

template <class Resampler>
concept short_resampler = Resampler::taps > 0;

template <class Resampler>
concept sometimes_short = !short_resampler<Resampler> && Resampler::has_short_forms;

template <int Taps, class Resampler>
GPUIMG_DETAIL_INLINE const auto& short_form_of(const Resampler& resampler) {
  if constexpr (!sometimes_short<Resampler>) {
    return resampler;
  } else if constexpr (Taps == 2) {
    return resampler.two_taps;
  } else {
    return resampler.four_taps;
  }
}

/// It names the member by its class to avoid the g++ 12 bug that `measured_t` describes.
template <class Core, int Taps>
using short_resampler_t = std::remove_cvref_t<decltype(short_form_of<Taps>(std::declval<decltype(Core::resampler)>()))>;

/// Whether `load_chain` may read every window of source row `y`.
template <int Taps, class Input>
GPUIMG_DETAIL_INLINE bool can_load_windows(const Input& input, int y) {
  return input.size().width >= Taps && can_load_chain<Taps, 4>(input, {0, y, input.size().width, 1});
}

/// A destination row's source rows and their weights. Source row `y` has slot `y % Taps`, so that a row which two
/// windows share never has to move from one register to another.
template <class Weight, int Taps>
struct slotted_rows {
  int y[Taps];
  channels<Weight, Taps> weights;

  slotted_rows() = default;

  GPUIMG_DETAIL_INLINE slotted_rows(const tap_window<channels<Weight, Taps>>& rows, int height)
      : weights(rows.weights) {
    static_assert((Taps & (Taps - 1)) == 0);
    GPUIMG_DETAIL_UNROLL
    for (int slot = 0; slot < Taps; ++slot)
      y[slot] = clamp(rows.first + ((slot - rows.first) & (Taps - 1)), 0, height - 1);
    GPUIMG_DETAIL_UNROLL
    for (int bit = 1; bit < Taps; bit *= 2) {
      const auto before = weights;
      GPUIMG_DETAIL_UNROLL
      for (int slot = 0; slot < Taps; ++slot)
        weights[slot] = pick((rows.first & bit) != 0, before[(slot - bit) & (Taps - 1)], before[slot]);
    }
  }
};

/// One pixel of a short filter, with nothing shared between pixels.
template <class Source, class Resampler>
GPUIMG_DETAIL_INLINE pixel_t<Source> filter_pixel(const Source& source, const Resampler& resampler, int x, int y) {
  const auto column = resampler.column(x);
  const slotted_rows rows(resampler.row(y), source.size().height);
  pixel_run<typename Resampler::sum_type, 1> sums[Resampler::taps];
  GPUIMG_DETAIL_UNROLL
  for (int slot = 0; slot < Resampler::taps; ++slot) {
    sums[slot] = resampler.across(gather_run<Resampler::taps>(source, column.first, rows.y[slot]), column.weights);
  }
  return resampler.down(sums, rows.weights)[0];
}

}  // namespace gpuimg::detail
