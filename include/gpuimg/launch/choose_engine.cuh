// Which engine runs a chain.
#pragma once

#include <gpuimg/engine/band_engine.cuh>
#include <gpuimg/engine/bent_engine.cuh>
#include <gpuimg/engine/bin_engine.cuh>
#include <gpuimg/engine/choice.cuh>
#include <gpuimg/engine/column_engine.cuh>
#include <gpuimg/engine/plain_engine.cuh>
#include <gpuimg/engine/rank_engine.cuh>
#include <gpuimg/engine/run_engine.cuh>
#include <gpuimg/engine/slide_engine.cuh>
#include <gpuimg/engine/spread_engine.cuh>
#include <gpuimg/engine/stencil_engine.cuh>
#include <gpuimg/engine/tile_engine.cuh>
#include <gpuimg/engine/turn_engine.cuh>
#include <gpuimg/engine/varying_engine.cuh>
#include <gpuimg/engine/walk_engine.cuh>
#include <gpuimg/engine/window_engine.cuh>
#include <gpuimg/launch/strip_engine.cuh>
#include <gpuimg/launch/two_pass_engine.cuh>
#include <gpuimg/step/stages.cuh>

namespace gpuimg::detail {

/// Whether a block can hold the engine's storage and, for a batch, its own copy of the job. An engine that sizes its
/// storage sees to that itself, and the host's loops, which have one thread, keep theirs on the stack.
template <class Engine, class Source>
inline constexpr bool fits_shared_memory =
    Engine::traits.sizes_storage || Engine::traits.threads == 1 ||
    sizeof(typename Engine::storage) + table_bytes<Source> +
            (needs_index<Source> ? sizeof(job<Engine, Source>) + vector_bytes : 0) <=
        tuning::shared_bytes;

template <class Source, class Destination, int Taps, bool Growing>
using short_engine = std::conditional_t<written_by_rows<Destination>, strip_engine<Source, Destination, Taps>,
                                        walk_engine<Source, Destination, Taps, Growing>>;

/// Whether the core reads a stage, from shared memory or by working it out anew. A shrinking walk hides the latency of
/// memory, and gains nothing there, so only the growing one is compiled.
template <class Source, class Input = source_t<core_t<Source>>>
concept reads_stage = in_shared_memory<Input> || is_nested<Input>;

/// Plans the form at `index`. If any of the forms is too large for a block, the Plain engine stands in for all.
template <class Destination, class... Form, class Source>
auto plan_form(const Source& source, int images, [[maybe_unused]] int index = 0) {
  if constexpr (!(fits_shared_memory<Form, Source> && ...)) {
    return plan_form<Destination, plain_engine<Source, Destination>>(source, images);
  } else {
    using choice = engine_choice<Form...>;
    constexpr choice (*planners[])(const Source&, int) = {
        [](const Source& chain, int count) { return choice(Form{}, Form::make_plan(chain, count)); }...};
    return planners[index](source, images);
  }
}

/// As `plan_form`, unless the image is small enough for the Spread engine.
template <class Destination, class... Form, class Source>
auto plan_form_or_spread(const Source& source, int images, int index) {
  if constexpr (can_spread<Source, Destination>) {
    using spread = spread_engine<Source, Destination>;
    if constexpr ((fits_shared_memory<spread, Source> && ... && fits_shared_memory<Form, Source>)) {
      if (const auto plan = spread::make_plan(source, images); plan.tile().height > 0)
        return engine_choice<Form..., spread>(spread{}, plan);
    }
    return plan_form<Destination, Form..., spread>(source, images, index);
  } else {
    return plan_form<Destination, Form...>(source, images, index);
  }
}

/// `Large` is the form for large sides, if there is one. `is_large` says whether they are.
template <class Destination, class... Large, class Source>
auto choose_stencil_form(const Source& source, int images, bool is_large) {
  using core = core_t<Source>;
  using any_sides = stencil_engine<Source, Destination, 0>;
  // Only bytes gain from unrolled loops. Wider values wait on memory whatever the loops cost.
  constexpr bool keeps_sides = core::traits.updates != updating::with_values;
  if constexpr (has_byte_channels<pixel_t<core>> && is_loadable<source_t<core>> && keeps_sides) {
    const extent sides = core_of(source).stencil.sides;
    const int form = is_large ? 3 : sides == extent{3, 3} ? 1 : sides == extent{5, 5} ? 2 : 0;
    return plan_form_or_spread<Destination, any_sides, stencil_engine<Source, Destination, 3>,
                               stencil_engine<Source, Destination, 5>, Large...>(source, images, form);
  } else {
    return plan_form_or_spread<Destination, any_sides, Large...>(source, images, int(is_large));
  }
}

template <class Destination, class Source>
auto choose_for_stencil(const Source& source, int images) {
  using pixel = pixel_t<core_t<Source>>;
  const auto& stencil = core_of(source).stencil;
  constexpr stencil_kind kind = decltype(core_t<Source>::stencil)::kind;
  if constexpr (kind == stencil_kind::extreme) {
    constexpr bool can_slide = sizeof(pixel) <= tuning::slide::largest_pixel && is_loadable<source_t<core_t<Source>>>;
    using large = std::conditional_t<can_slide, slide_engine<Source, Destination>, plain_engine<Source, Destination>>;
    using sums = line_sums<typename std::remove_cvref_t<decltype(stencil)>::line, pixel, 1>;
    const bool slides = can_slide && sums::can_slide_half(max_of(stencil.sides.width, stencil.sides.height));
    return choose_stencil_form<Destination, large>(source, images, slides || stencil.shape != shape::rectangle);
  } else if constexpr (kind == stencil_kind::byte_mean && channel_count<pixel> <= 4 &&
                       is_loadable<source_t<core_t<Source>>> &&
                       (emulates_gpu || reads_from<Source, memory_space::device>)) {
    using large = band_engine<Source, Destination>;
    const int taps = stencil.sides.width + stencil.sides.height;
    return choose_stencil_form<Destination, large>(source, images,
                                                   taps >= tuning::band::least_taps && large::can_run(source));
  } else {
    return choose_stencil_form<Destination>(source, images, false);
  }
}

/// For a stencil that is known to be 3×3 or 5×5, with no other form compiled.
struct small_stencil_chooser {
  template <class Destination, class Source>
  static auto choose(const Source& source, int images) {
    return plan_form<Destination, stencil_engine<Source, Destination, 3>, stencil_engine<Source, Destination, 5>>(
        source, images, int(core_of(source).stencil.sides.width == 5));
  }
};

/// The unrolled form for the window's sides, or else the one that takes any.
template <class Destination, int... Side, class Source>
auto choose_for_window(const Source& source, int images) {
  using core = core_t<Source>;
  constexpr window_traits window = core::window;
  constexpr int found = sizeof...(Side);
  if constexpr (window.unrolled[0] == 0) {
    using only = window_engine<Source, Destination, window.largest.width, window.largest.height>;
    return plan_form<Destination, only>(source, images);
  } else if constexpr (window.unrolled[found] > 0) {
    return choose_for_window<Destination, Side..., window.unrolled[found]>(source, images);
  } else {
    const extent sides = core_of(source).sides();
    int form = 0;
    while (form < found && sides != extent{window.unrolled[form], window.unrolled[form]}) ++form;
    if constexpr (window.work == window_work::sorts && has_byte_channels<pixel_t<core>> &&
                  channel_count<pixel_t<core>> <= 4) {
      using for_short_sides = rank_engine<Source, Destination, 4>;
      return plan_form<Destination, window_engine<Source, Destination, Side, Side>..., for_short_sides,
                       rank_engine<Source, Destination, 2>>(source, images,
                                                            form + int(sides.width > for_short_sides::longest));
    } else {
      return plan_form<Destination, window_engine<Source, Destination, Side, Side>...,
                       window_engine<Source, Destination, 0, 0>>(source, images, form);
    }
  }
}

template <class Destination, int Taps, class Source>
auto choose_for_short_filter(const Source& source, int images) {
  using growing = short_engine<Source, Destination, Taps, true>;
  if constexpr (written_by_rows<Destination> || reads_stage<Source>) {
    return plan_form<Destination, growing>(source, images);
  } else {
    // Where ratios vary, the growing form loses less on the images that shrink than it gains on the others.
    const double step = core_of(source).resampler.vertical.step / (sizes_vary<Source> && Taps > 1 ? 2 : 1);
    const bool grows = tuning::is_growing(Taps, step, source.size(), images);
    using shrinking = short_engine<Source, Destination, Taps, false>;
    if constexpr (Taps == 2 && can_share_loads<Source, Destination>) {
      const bool shares =
          !grows && tuning::has_many_pixels(source.size(), images) &&
          max_of(step, core_of(source).resampler.horizontal.step) <= tuning::most_step_with_shared_loads;
      return plan_form<Destination, shrinking, growing, walk_engine<Source, Destination, 2, true, true>>(
          source, images, shares ? 2 : int(grows));
    } else {
      return plan_form<Destination, shrinking, growing>(source, images, int(grows));
    }
  }
}

/// As `plan_form`, but with an `index` of -1 the Separable engine's plan picks among its forms.
template <class Destination, class... Form, class Source>
auto plan_wide_form(const Source& source, int images, int index) {
  using whole = separable_engine<Source, Destination, false>;
  using segmented = separable_engine<Source, Destination, true>;
  using choice = engine_choice<Form...>;
  if (index >= 0) return plan_form<Destination, Form...>(source, images, index);
  const segmented_plan plan = segmented::make_plan(source, images);
  if (!plan.is_segmented()) return choice(whole{}, whole::refine(plan, source, images, current_chip<Source>()));
  // Without a segmented form, the plan is kept only for `fusion_estimate` to refuse.
  return choice(std::conditional_t<(std::is_same_v<Form, segmented> || ...), segmented, whole>{}, plan);
}

/// `short_form` is the index of the `ShortForm` that serves, or -1.
template <class Destination, class... ShortForm, class Source>
auto choose_for_wide_filter(const Source& source, int images, [[maybe_unused]] int short_form = -1) {
  using whole = separable_engine<Source, Destination, false>;
  using segmented = separable_engine<Source, Destination, true>;
  if constexpr (!fits_shared_memory<segmented, Source> || !(fits_shared_memory<ShortForm, Source> && ...)) {
    return plan_form<Destination, plain_engine<Source, Destination>>(source, images);
  } else if constexpr (in_shared_memory<source_t<core_t<Source>>>) {
    // Windows that need segments would hardly fit a stage, so the fusion planner gives up on them.
    return plan_wide_form<Destination, ShortForm..., whole>(source, images, short_form);
  } else {
    return plan_wide_form<Destination, ShortForm..., whole, segmented>(source, images, short_form);
  }
}

/// A walk over bytes serves where no `ShortForm` does, if the taps are few.
template <class Destination, class... ShortForm, class Source>
auto choose_for_pillow(const Source& source, int images, int short_form = -1) {
  if constexpr (can_walk_bytes<core_t<Source>>) {
    using walk =
        byte_walk<Source, Destination,
                  tuning::byte_walk_runs(channel_count<pixel_t<core_t<Source>>>, is_fused<Source, Destination>)>;
    const bool walks = short_form < 0 && walk::quads_for(source) <= walk::most_quads;
    return choose_for_wide_filter<Destination, ShortForm..., walk>(source, images,
                                                                   walks ? int(sizeof...(ShortForm)) : short_form);
  } else {
    return choose_for_wide_filter<Destination, ShortForm...>(source, images, short_form);
  }
}

/// `TwoTaps` are the forms for two taps, and `two_tap_form` is the one of them that would serve.
template <class Destination, class... TwoTaps, class Source>
auto choose_area_form(const Source& source, int images, int two_tap_form) {
  using pixel = pixel_t<core_t<Source>>;
  using four_taps = short_engine<Source, Destination, 4, false>;
  constexpr int four_tap_form = sizeof...(TwoTaps);
  const auto& resampler = core_of(source).resampler;
  const int taps = resampler.most_taps();
  const int form = taps > 4 ? -1 : taps > 2 ? four_tap_form : two_tap_form;
  if constexpr (has_byte_channels<pixel> && channel_count<pixel> <= 4 && is_loadable<source_t<core_t<Source>>, true>) {
    const bool has_bins = form < 0 && tuning::bin::suits(channel_count<pixel>, taps, resampler.vertical.axis.step);
    return choose_for_wide_filter<Destination, TwoTaps..., four_taps, bin_engine<Source, Destination>>(
        source, images, has_bins ? four_tap_form + 1 : form);
  } else {
    return choose_for_wide_filter<Destination, TwoTaps..., four_taps>(source, images, form);
  }
}

template <class Destination, class Source>
auto choose_for_area(const Source& source, int images) {
  using growing = short_engine<Source, Destination, 2, true>;
  if constexpr (reads_stage<Source>) {
    return choose_area_form<Destination, growing>(source, images, 0);
  } else {
    const bool grows = tuning::is_growing(2, core_of(source).resampler.vertical.axis.step, source.size(), images);
    return choose_area_form<Destination, short_engine<Source, Destination, 2, false>, growing>(source, images,
                                                                                               int(grows));
  }
}

/// For one of Pillow's filters that is a short filter at some ratios.
template <class Destination, class Source>
auto choose_for_four_taps_or_more(const Source& source, int images) {
  using pixel = pixel_t<core_t<Source>>;
  using growing = short_engine<Source, Destination, 4, true>;
  const auto& resampler = core_of(source).resampler;
  const bool fits = resampler.fits_four_taps();
  // A fused kernel has few warps, so over bytes each needs the growing form's many loads in flight.
  if constexpr (reads_stage<Source> || (is_fused<Source, Destination> && has_byte_channels<pixel>)) {
    return choose_for_pillow<Destination, growing>(source, images, fits ? 0 : -1);
  } else {
    const double step = resampler.vertical.step;
    const bool grows = has_byte_channels<pixel>
                           ? tuning::is_growing_bytes(channel_count<pixel>, step, source.size(), images)
                           : tuning::is_growing(4, step, source.size(), images);
    return choose_for_pillow<Destination, short_engine<Source, Destination, 4, false>, growing>(source, images,
                                                                                                fits ? int(grows) : -1);
  }
}

/// Plans the writing of `images` of `source`. The core's traits pick the engine at compile time, and its parameters
/// pick that engine's form at run time.
template <class Destination, class Source>
auto choose_engine(const Source& source, int images) {
  using core = core_t<Source>;
  if constexpr (widest_pixel<Source> > tuning::largest_pixel || (written_by_rows<Destination> && is_loadable<core>)) {
    return plan_form<Destination, plain_engine<Source, Destination>>(source, images);
  } else if constexpr (turns_small_pixels<core>) {
    return plan_form<Destination, turn_engine<Source, Destination>>(source, images);
  } else if constexpr (reads_as<core, reading::by_tile>) {
    return plan_form<Destination, tile_engine<Source, Destination>>(source, images);
  } else if constexpr (stages_bent_tiles<core>) {
    return plan_form<Destination, bent_engine<Source, Destination>>(source, images);
  } else if constexpr (reads_as<core, reading::by_window>) {
    return choose_for_window<Destination>(source, images);
  } else if constexpr (reads_as<core, reading::by_stencil>) {
    return choose_for_stencil<Destination>(source, images);
  } else if constexpr (reads_as<core, reading::by_columns>) {
    return plan_form<Destination,
                     std::conditional_t<column_engine<Source, Destination>::fits, column_engine<Source, Destination>,
                                        plain_engine<Source, Destination>>>(source, images);
  } else if constexpr (!reads_as<core, reading::separably>) {
    return plan_form<Destination, run_engine<Source, Destination>>(source, images);
  } else if constexpr (short_resampler<typename core::resampler_type>) {
    return choose_for_short_filter<Destination, core::resampler_type::taps>(source, images);
  } else if constexpr (written_by_rows<Destination> && !sometimes_short<typename core::resampler_type>) {
    return plan_form<Destination, two_pass_engine<Source, Destination>>(source, images);
  } else if constexpr (sizes_vary<Source>) {
    return plan_form<Destination, varying_engine<Source, Destination>>(source, images);
  } else if constexpr (sometimes_short<typename core::resampler_type>) {
    return choose_for_area<Destination>(source, images);
  } else if constexpr (core::resampler_type::has_four_taps && is_loadable<source_t<core>>) {
    return choose_for_four_taps_or_more<Destination>(source, images);
  } else {
    return choose_for_pillow<Destination>(source, images);
  }
}

struct any_chooser {
  template <class Destination, class Source>
  static auto choose(const Source& source, int images) {
    return choose_engine<Destination>(source, images);
  }
};

}  // namespace gpuimg::detail
