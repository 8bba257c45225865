// Writes a chain with one launch.
#pragma once

#include <gpuimg/detail/dispatch/by_planes.cuh>
#include <gpuimg/detail/dispatch/plan_fusion.cuh>
#include <gpuimg/detail/dispatch/runner.cuh>
#include <gpuimg/detail/step/block_image.cuh>

namespace gpuimg::detail {

template <class Engine, class Source, class Destinations, class Runner>
status run_job(const job<Engine, Source>& first, const Destinations& destinations, Runner& runner) {
  static_assert(tile_engine<Engine, Source, image_in<Destinations>>);
  const tile_grid grid(destinations, first.plan.tile());
  if (grid.tiles == 0 || grid.groups == 0) return {};
  if (grid.tiles < 1U << 31) return runner(first, destinations, grid);
  return failure(status_code::bad_size, "destination is %dx%d, which is more than one launch takes",
                 destinations[0].size().width, destinations[0].size().height);
}

/// By the engine of the chain's core. Any stage under it is worked out anew for each pixel that is read.
template <class Source, class Destinations, class Runner>
status write_directly(const Source& source, const Destinations& destinations, Runner& runner) {
  if constexpr (goes_by_planes<Source, Destinations>) {
    return write_directly(plane_by_plane(source), planes_of<Destinations>{destinations}, runner);
  } else if constexpr (can_follow_blocks<Source, Destinations>) {
    return write_directly(following_blocks<Destinations>(source), destinations, runner);
  } else {
    status result;
    choose_engine<image_in<Destinations>>(source, destinations.count())
        .visit([&]<class Engine>(Engine, const auto& plan) {
          result = run_job(job<Engine, Source>{source, plan}, destinations, runner);
        });
    return result;
  }
}

/// The host's own loops have no shared memory.
template <class Source, memory_space Space>
concept can_fuse = has_stage<staging::by_tiles, Source> && (emulates_gpu || Space == memory_space::device);

/// Writes the chain with its stages in shared memory, and sets `result`. Returns false if they do not fit there.
template <class Chooser, class Source, class Destinations, class Runner>
bool try_fused(const Source& source, const Destinations& destinations, Runner& runner, status& result) {
  using destination = image_in<Destinations>;
  auto chain = with_shared_stages<Chooser>(following_blocks<Destinations>(source), destinations.count());
  auto outermost = Chooser::template choose<destination>(chain, destinations.count());
  job<fused_engine<decltype(chain), destination, Chooser>, decltype(chain)> work{chain, {outermost}};
  if (!plan_fusion(work, destinations.count(), current_chip<Source>())) return false;
  result = run_job(work, destinations, runner);
  return true;
}

template <class Source, class Destinations, class Runner>
status write_in_one_launch(const Source& source, const Destinations& destinations, Runner& runner) {
  if constexpr (can_fuse<Source, image_in<Destinations>::space>) {
    if (status result; !goes_whole(source) && try_fused<any_chooser>(source, destinations, runner, result))
      return result;
  }
  return write_directly(source, destinations, runner);
}

}  // namespace gpuimg::detail
