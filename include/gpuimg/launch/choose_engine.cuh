// Which engine runs a chain.
#pragma once

#include <gpuimg/engine/plain_engine.cuh>
#include <gpuimg/engine/run_engine.cuh>
#include <gpuimg/engine/stencil_engine.cuh>
#include <gpuimg/engine/tile_engine.cuh>
#include <gpuimg/engine/varying_engine.cuh>
#include <gpuimg/engine/walk_engine.cuh>
#include <gpuimg/engine/window_engine.cuh>
#include <gpuimg/launch/strip_engine.cuh>

namespace gpuimg::detail {

/// Whether a block can hold the engine's storage and, for a batch, its own copy of the job.
template <class Engine, class Source>
inline constexpr bool fits_shared_memory =
    sizeof(typename Engine::storage) + (needs_index<Source> ? sizeof(job<Engine, Source>) + vector_bytes : 0) <=
    tuning::shared_bytes;

template <class Source, class Destination, int Taps, bool Growing>
using short_engine = std::conditional_t<written_by_rows<Destination>, strip_engine<Source, Destination, Taps>,
                                        walk_engine<Source, Destination, Taps, Growing>>;

/// Plans the writing of `images` of `source`, and returns `run(job)`. The core's traits pick the engine at compile
/// time, and its parameters pick that engine's form at run time.
template <class Destination, class Source, class Run>
status with_engine(const Source& source, int images, Run run) {
  using core = core_t<Source>;
  using plain = plain_engine<Source, Destination>;
  const auto use = [&]<class Wanted>(Wanted) {
    using engine = std::conditional_t<fits_shared_memory<Wanted, Source>, Wanted, plain>;
    return run(job<engine, Source>{source, engine::make_plan(source, images)});
  };

  if constexpr (widest_pixel<Source> > tuning::largest_pixel || (written_by_rows<Destination> && is_loadable<core>)) {
    return use(plain{});
  } else if constexpr (reads_as<core, reading::by_tile>) {
    return use(tile_engine<Source, Destination>{});
  } else if constexpr (reads_as<core, reading::by_window>) {
    return use(window_engine<Source, Destination>{});
  } else if constexpr (reads_as<core, reading::by_stencil>) {
    // Only bytes gain from unrolled loops. Wider values wait on memory whatever the loops cost.
    if constexpr (has_byte_channels<pixel_t<core>> && is_loadable<source_t<core>>) {
      if (core_of(source).stencil.sides == extent{3, 3}) return use(stencil_engine<Source, Destination, 3>{});
      if (core_of(source).stencil.sides == extent{5, 5}) return use(stencil_engine<Source, Destination, 5>{});
    }
    return use(stencil_engine<Source, Destination, 0>{});
  } else if constexpr (!reads_as<core, reading::separably>) {
    return use(run_engine<Source, Destination>{});
  } else if constexpr (constexpr int taps = core::resampler_type::taps; taps > 0) {
    if constexpr (taps <= 4) {
      if (!tuning::is_growing(taps, core_of(source).resampler.vertical.step, source.size(), images))
        return use(short_engine<Source, Destination, taps, false>{});
    }
    return use(short_engine<Source, Destination, taps, true>{});
  } else if constexpr (sizes_vary<Source>) {
    return use(varying_engine<Source, Destination>{});
  } else {
    if constexpr (sometimes_short<typename core::resampler_type>) {
      if (core_of(source).resampler.most_taps() <= 2) return use(short_engine<Source, Destination, 2, false>{});
      if (core_of(source).resampler.most_taps() <= 4) return use(short_engine<Source, Destination, 4, false>{});
    }
    using segmented = separable_engine<Source, Destination, true>;
    if constexpr (fits_shared_memory<segmented, Source>) {
      // Here the plan picks the form.
      const segmented_plan plan = segmented::make_plan(source, images);
      if (plan.is_segmented()) return run(job<segmented, Source>{source, plan});
      return run(job<separable_engine<Source, Destination, false>, Source>{source, plan});
    } else {
      return use(plain{});
    }
  }
}

}  // namespace gpuimg::detail
