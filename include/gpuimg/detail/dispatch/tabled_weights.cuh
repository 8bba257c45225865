// With a workspace, a wide filter gets its weights from a short launch before it, where that is faster.
#pragma once

#include <gpuimg/detail/dispatch/passes.cuh>
#include <gpuimg/detail/kernel/resample/weights_pass.cuh>

namespace gpuimg::detail {

/// Whether a launch is a wide filter that has the same weights for all its images.
template <class Chain, memory_space Space>
concept may_table_weights =
    (emulates_gpu || Space == memory_space::device) && has_wide_core<Chain> && !sizes_vary<Chain>;

template <class Chain>
bool gains_from_tables(const Chain& chain, int images) {
  const auto& core = core_of(chain);
  const auto& resampler = core.resampler;
  if constexpr (sometimes_short<std::remove_cvref_t<decltype(resampler)>>) {
    if (resampler.most_taps() <= 4) return false;
  }
  if (resampler.horizontal.table || is_empty(core.size()) || is_empty(core.source.size()) || core.only_copies() ||
      max_of(resampler.horizontal.span(1), resampler.vertical.span(1)) > tuning::most_tabled_taps)
    return false;
  const chip gpu = current_chip<Chain>();
  return gpu.is_filled(gpu.tuned.tabled_weight_waves, core.source.size(), images) ||
         gpu.is_filled(gpu.tuned.tabled_weight_waves, core.size(), images);
}

/// Fills tables in the scratch of `all`, and points `core` at them.
template <class Passes, class Core>
void table_weights(Passes all, Core& core) {
  auto& horizontal = core.resampler.horizontal;
  auto& vertical = core.resampler.vertical;
  const auto table_for = [&](int lines, int taps) {
    return weight_table{all.template arrays<double>(std::size_t(lines) * unsigned(taps)).all, taps};
  };
  const extent size = core.size();
  horizontal.table = table_for(size.width, horizontal.span(1));
  vertical.table = table_for(size.height, vertical.span(1));
  all.run(weights_pass<std::remove_cvref_t<decltype(horizontal)>>{{}, horizontal, vertical, size},
          {size.width + size.height, 1});
}

}  // namespace gpuimg::detail
