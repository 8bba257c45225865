// How a short filter is recognised, and its plain form, which the engines equal bit for bit.
#pragma once

#include <gpuimg/engine/read.cuh>
#include <gpuimg/sample/window.cuh>

namespace gpuimg::detail {

template <class Kernel>
concept short_kernel = Kernel::taps > 0;

/// A wide kernel that gives way to its member `two_taps` or `four_taps` where `most_taps()` allows.
template <class Kernel>
concept sometimes_short = short_kernel<decltype(Kernel::two_taps)>;

template <int Taps, class Kernel>
GPUIMG_DETAIL_INLINE const auto& short_form_of(const Kernel& kernel) {
  if constexpr (!sometimes_short<Kernel>) {
    return kernel;
  } else if constexpr (Taps == 2) {
    return kernel.two_taps;
  } else {
    return kernel.four_taps;
  }
}

template <class Core, int Taps>
using short_kernel_t = std::remove_cvref_t<decltype(short_form_of<Taps>(std::declval<Core>().kernel))>;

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

  GPUIMG_DETAIL_INLINE slotted_rows(const window<channels<Weight, Taps>>& rows, int height) : weights(rows.weights) {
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
template <class Source, class Kernel>
GPUIMG_DETAIL_INLINE pixel_t<Source> filter_pixel(const Source& source, const Kernel& kernel, int x, int y) {
  const auto column = kernel.column(x);
  const slotted_rows rows(kernel.row(y), source.size().height);
  pixel_run<typename Kernel::sum_type, 1> sums[Kernel::taps];
  GPUIMG_DETAIL_UNROLL
  for (int slot = 0; slot < Kernel::taps; ++slot) {
    sums[slot] = kernel.across(gather_run<Kernel::taps>(source, column.first, rows.y[slot]), column.weights);
  }
  return kernel.down(sums, rows.weights)[0];
}

}  // namespace gpuimg::detail
