// Which engine runs a resize.
#pragma once

#include <gpuimg/detail/dispatch/form_table.cuh>
#include <gpuimg/detail/host/wide_resample.cuh>
#include <gpuimg/detail/kernel/resample/direct.cuh>
#include <gpuimg/detail/kernel/resample/down_first.cuh>
#include <gpuimg/detail/kernel/resample/mixed.cuh>
#include <gpuimg/detail/kernel/resample/short.cuh>

namespace gpuimg::detail {

/// What the table below asks about a call.
///
/// A *short* filter has a fixed number of taps. A *wide* one has more the further it shrinks, and at a ratio near 1 it
/// may run as a short one. If it is `sometimes_short`, it has other arithmetic there, and must.
template <class Source, class Destination>
struct resample_call {
  using core = core_t<Source>;
  using input = source_t<core>;
  using pixel = pixel_t<core>;
  using resampler = typename core::resampler_type;

  static constexpr bool is_short = short_resampler<resampler>;
  static constexpr bool changes_arithmetic = sometimes_short<resampler>;
  /// A shrinking form hides the latency of memory, so it gains nothing where the input is a stage.
  static constexpr bool reads_stage = in_shared_memory<input> || is_nested<input>;
  /// The taps of the shortest form.
  static constexpr int few = [] {
    if constexpr (is_short) return resampler::taps;
    return 2;
  }();
  /// A filter that only moves pixels takes any type, with or without channels.
  static constexpr int channels = [] {
    if constexpr (!is_short) return channel_count<pixel>;
    return 0;
  }();
  static constexpr bool of_bytes = [] {
    if constexpr (!is_short) return has_byte_channels<pixel>;
    return false;
  }();
  /// Whether the last rows of the table can be reached. The questions for them would otherwise cost compile time.
  static constexpr bool has_one_wide_plan =
      !is_short && !sizes_vary<Source> && (changes_arithmetic || !written_by_rows<Destination>);

  const Source& source;
  int images;
  const resampler& filter = core_of(source).resampler;
  chip gpu = current_chip<Source>();
  /// Whether the forms whose tiles do not adapt have enough to do.
  bool is_large = gpu.is_filled(gpu.tuned.tall_thread_waves, source.size(), images) &&
                  (sizes_vary<Source> || source.size().width >= gpu.tuned.wide_image);

  auto has_few_taps() const {
    if constexpr (changes_arithmetic) {
      return filter.most_taps() <= few;
    } else {
      return when<is_short>;
    }
  }

  auto has_four_taps() const {
    if constexpr (is_short) {  // NOLINT(bugprone-branch-clone): such a filter lacks the members asked for below
      return when<false>;
    } else if constexpr (changes_arithmetic) {
      return filter.most_taps() <= 4;
    } else if constexpr (resampler::has_four_taps && is_loadable<input>) {
      return filter.fits_four_taps();
    } else {
      return when<false>;
    }
  }

  /// Whether neighbouring result rows share enough source rows for the growing form of `few` taps.
  auto reuses_few_rows() const {
    return when<reads_stage> || (is_large && step_down() < (few == 1 ? 1 : gpu.tuned.reusing_step));
  }

  /// The same for four taps. A fused kernel has few warps, so over bytes it needs the growing form's loads in flight.
  auto reuses_four_rows() const {
    constexpr bool must = reads_stage || (of_bytes && is_fused<Source, Destination>);
    const double most = !of_bytes ? gpu.tuned.reusing_step : channels == 1 ? unreached : gpu.tuned.reusing_byte_step;
    return !when<changes_arithmetic> && (when<must> || (is_large && step_down() < most));
  }

  auto shares_loads() const {
    if constexpr (is_short && few == 2 && can_share_loads<Source, Destination>) {
      return is_large && max_of(step_down(), filter.horizontal.step) <= tuning::most_step_with_shared_loads;
    } else {
      return when<false>;
    }
  }

  auto goes_down_first() const {
    if constexpr (!has_one_wide_plan) {
      return when<false>;
    } else {
      return when<!resampler::may_go_across_first> || (when<resampler::may_go_down_first> && filter.pillow_goes_down);
    }
  }

  /// Bytes seldom go down first, and a fused kernel is slow to compile, so those have only the general form.
  auto has_whole_plan() const {
    if constexpr (!has_one_wide_plan || of_bytes || is_fused<Source, Destination>) {
      return when<false>;
    } else {
      return !filter.is_long() && down_first_engine<Source, Destination, false>::make_plan(source, images).is_whole;
    }
  }

  template <class Engine>
  auto has_few_byte_taps() const {
    if constexpr (has_one_wide_plan && resamples_bytes<core>) {
      return Engine::quads_for(source) <= Engine::most_quads;
    } else {
      return when<false>;
    }
  }

  auto has_separate_windows() const {
    if constexpr (changes_arithmetic && of_bytes && channels <= 4 && is_loadable<input, true>) {
      return filter.most_taps() <= 4 * tuning::direct_resample::most_quads &&
             (channels > 2 || step_down() > gpu.tuned.direct_step);
    } else {
      return when<false>;
    }
  }

  /// Windows that are too long for shared memory would hardly fit a stage, so the fusion planner gives up on those.
  auto needs_segments() const {
    if constexpr (!has_one_wide_plan || !of_bytes || in_shared_memory<input>) {
      return when<false>;
    } else {
      return wide_resample_engine<Source, Destination, false>::first_plan(source, images, gpu).is_segmented();
    }
  }

 private:
  /// Source rows for each result row. Where ratios vary, the growing form loses less on the images that shrink than it
  /// gains on the others, so the first image's step counts half.
  double step_down() const {
    if constexpr (changes_arithmetic) {
      return filter.vertical.axis.step;
    } else if constexpr (requires { filter.vertical.step; }) {
      return filter.vertical.step / (sizes_vary<Source> && few > 1 ? 2 : 1);
    } else {
      return unreached;
    }
  }
};

template <class Destination, class Source>
auto choose_resample_form(const Source& source, int images) {
  using call_type = resample_call<Source, Destination>;
  using S = Source;
  using D = Destination;
  constexpr int few = call_type::few;
  constexpr int byte_runs = tuning::byte_resample_runs(call_type::channels, is_fused<S, D>);
  using byte_engine = byte_resample_engine<S, D, byte_runs>;

  const call_type call{source, images};
  const auto on_host = when<written_by_rows<D>>;
  const auto is_wide = when<!call_type::is_short>;
  const auto few_taps = call.has_few_taps();
  const auto four_taps = call.has_four_taps();
  const auto grows = call.reuses_few_rows();
  const auto grows_with_four = call.reuses_four_rows();
  // clang-format off
  return detail::first_that_applies<D>(source, images,
      form<host_wide_resample_engine<S, D>>(            on_host && is_wide && when<!call_type::changes_arithmetic>),
      form<mixed_resample_engine<S, D>>(                is_wide && when<sizes_vary<S>>),
      form<host_short_resample_engine<S, D, few>>(      on_host && few_taps),
      form<host_short_resample_engine<S, D, 4>>(        on_host && four_taps),
      form<short_resample_engine<S, D, few, true>>(     !on_host && few_taps && grows),
      form<short_resample_engine<S, D, 2, true, true>>( !on_host && call.shares_loads()),
      form<short_resample_engine<S, D, few, false>>(    !on_host && few_taps && when<!call_type::reads_stage>),
      form<short_resample_engine<S, D, 4, true>>(       !on_host && four_taps && grows_with_four),
      form<short_resample_engine<S, D, 4, false>>(      !on_host && four_taps && !grows_with_four),
      form<down_first_engine<S, D, false>>(             call.has_whole_plan()),
      form<down_first_engine<S, D, true>>(              call.goes_down_first()),
      form<byte_engine>(                                call.template has_few_byte_taps<byte_engine>()),
      form<direct_resample_engine<S, D>>(               call.has_separate_windows()),
      form<wide_resample_engine<S, D, true>>(           call.needs_segments()),
      form<wide_resample_engine<S, D, false>>(          otherwise));
  // clang-format on
}

}  // namespace gpuimg::detail
