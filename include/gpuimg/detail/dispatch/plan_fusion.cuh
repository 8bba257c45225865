// Plans a chain for the fused engine: an engine for each stage, a tile's size, and the layout of shared memory.
#pragma once

#include <gpuimg/detail/dispatch/forms.cuh>
#include <gpuimg/detail/kernel/fused/fused.cuh>
#include <gpuimg/detail/step/stages.cuh>

namespace gpuimg::detail {

/// The chain with each stage read from shared memory.
template <class Chooser, class Image>
auto with_shared_stages(const Image& image, int images) {
  return replace_stages<staging::by_tiles>(image, images, []<class Stage>(const Stage& stage, int count) {
    auto inner = with_shared_stages<Chooser>(stage, count);
    return shared_stage<decltype(inner), Chooser>{
        inner, Chooser::template choose<stage_destination<pixel_t<Stage>>>(inner, count)};
  });
}

/// What one tile of a fused chain takes.
struct fusion_estimate {
  std::int64_t bytes;  ///< Of shared memory so far.
  double per_weights;  ///< As in `fused_cost`.
  int team_bytes = 0;
  double work = 0;      ///< In bytes that the engines read or make, idle lanes included.
  bool can_run = true;  ///< False if a filter needs segments, and has no form for them.

  /// Counts the making of `size` pixels of `chain`, fits its engine's tiles to that, and lays out the buffers of its
  /// stages.
  template <class Chain, class Choice>
  void add(Chain& chain, Choice& choice, extent size) {
    choice.change([&]<class Engine>(Engine, auto& plan) {
      constexpr int teams = tuning::fused::threads / Engine::traits.threads;
      if constexpr (Engine::traits.heights.most > 0) plan.side = fitted_height(Engine::traits, size, plan.tile().width);
      constexpr bool is_wide = std::is_same_v<typename Engine::plan, wide_plan>;
      if constexpr (is_wide) {
        can_run = can_run && !plan.is_segmented();
        Engine::fit(plan, size);
      }
      const extent tile = plan.tile();
      const int across = divide_up(size.width, tile.width);
      const double tiles = double(across) * divide_up(size.height, tile.height);
      const double turns = std::ceil(tiles / teams);
      // In a partial tile some warps are idle. Other blocks can use about half of that time, hence the mean below. But
      // a warp engine stages a partial tile in full, and the wide resample engine filters one in full.
      const double busy =
          reads_as<core_t<Chain>, reading::by_tile> || is_wide ? tiles : double(across) * size.height / tile.height;
      work += (busy + turns * teams) / 2 * work_of_tile(core_of(chain), tile);
      if constexpr (reads_as<core_t<Chain>, reading::separably>) work += turns * per_weights;
      team_bytes = max_of(team_bytes, teams * storage_bytes_of<Engine>(plan));
      size = size_to_feed<Chain>(size, tile);
    });
    add_inputs(chain, size);
  }

 private:
  /// A tile pays for its weights before its first row, so tiles are as few as give each team and each warp an equal
  /// share.
  static int fitted_height(const engine_traits& engine, extent area, int width) {
    const int teams = tuning::fused::threads / engine.threads;
    int down = max_of(divide_up(area.height, engine.heights.most), 1);
    if (divide_up(area.width, width) % teams != 0) down = round_up(down, teams);
    return round_up(max_of(divide_up(area.height, down), 1), engine.heights.step);
  }

  template <class Core>
  static double work_of_tile([[maybe_unused]] const Core& core, extent tile) {
    extent read = tile;
    if constexpr (sampling_step<Core> && traits_of_step<Core>.knows_reach) read = size_of(core.reach(whole(tile)));
    return (double(tile.width) * tile.height + double(read.width) * read.height) * sizeof(pixel_t<Core>);
  }

  /// As `each_stage_read`, for the tile that reads the most.
  template <class Image>
  void add_inputs([[maybe_unused]] Image& image, [[maybe_unused]] extent size) {
    if constexpr (in_shared_memory<Image>) {
      const extent most = size_varies<decltype(image.source)> ? extent{max_side, max_side} : image.size();
      size = {min_of(size.width, most.width), min_of(size.height, most.height)};
      image.buffer.place(bytes, size);
      add(image.source, image.engine, size);
    } else if constexpr (reads_shared_stage<Image>) {
      each_input(image,
                 [&](auto& input, int position) { add_inputs(input, position == 0 ? most_read(image, size) : size); });
    }
  }

  template <class Step>
  static extent most_read([[maybe_unused]] const Step& step, extent size) {
    if constexpr (is_bordered<Step>) {
      return wrapping_kind<decltype(step.border)> ? extent{max_side, max_side} : size;
    } else if constexpr (Step::traits.knows_reach) {
      const rect read = step.reach(whole(size));
      return {min_of(read.width, max_side), min_of(read.height, max_side)};
    } else {
      return size;
    }
  }
};

/// The shared memory that the teams of a fused kernel take for their engines.
template <class Engine, class Source>
int team_bytes_of(job<Engine, Source>& work) {
  fusion_estimate probe{0, 0};
  probe.add(work.source, work.plan.engine, {1, 1});
  return probe.team_bytes;
}

/// Lays out shared memory for one size of tile.
template <class Engine, class Source>
fusion_estimate lay_out(job<Engine, Source>& work, extent tile, int team_bytes, const chip& gpu) {
  fusion_estimate estimate{team_bytes, gpu.tuned.fused.per_weights};
  estimate.add(work.source, work.plan.engine, tile);
  work.plan.size = tile;
  work.plan.storage_bytes = int(estimate.bytes);
  return estimate;
}

/// How many blocks of a fused kernel a multiprocessor holds.
template <class Engine, class Source>
int blocks_held(const job<Engine, Source>& work, const fusion_estimate& estimate, const chip& gpu) {
  constexpr int block_bytes =
      tuning::reserved_bytes + table_bytes<Source> + (needs_index<Source> ? int(sizeof work) : 0);
  if (!estimate.can_run) return 0;
  return int(min_of<std::int64_t>(gpu.shared_bytes / (estimate.bytes + block_bytes),
                                  65536 / tuning::fused::threads / Engine::traits.registers));
}

/// Plans for a tile of a given size. Returns false if it does not fit.
template <class Engine, class Source>
bool plan_fusion_at(job<Engine, Source>& work, extent tile, const chip& gpu) {
  return blocks_held(work, lay_out(work, tile, team_bytes_of(work), gpu), gpu) > 0;
}

/// Picks the tile that makes all the images soonest, and lays out shared memory for it. A large tile spends less on
/// its halos, and a small one lets more blocks share a multiprocessor. Returns false if no tile fits.
template <class Engine, class Source>
bool plan_fusion(job<Engine, Source>& work, int images, const chip& gpu) {
  using shape = tuning::fused;
  const extent size = work.source.size();
  const int team_bytes = team_bytes_of(work);

  const auto time_with = [&](extent tile) {
    const fusion_estimate estimate = lay_out(work, tile, team_bytes, gpu);
    const int blocks = blocks_held(work, estimate, gpu);
    if (blocks == 0) return unreached;
    const double tiles = double(divide_up(size.width, tile.width)) * divide_up(size.height, tile.height) * images;
    return gpu.tuned.fused(estimate.work, tiles / gpu.multiprocessors, blocks);
  };

  struct timed_tile {
    extent size;
    double time = unreached;
  };
  timed_tile best{shape::step, time_with(shape::step)};
  if (best.time == unreached) return false;
  // Returns the best tile that differs from `tile` in only one side.
  const auto seek = [&](extent tile, int extent::* side) {
    const int most = min_of(shape::largest.*side, size_varies<Source> ? max_side : size.*side + shape::step.*side - 1);
    timed_tile found{tile};
    for (tile.*side = shape::step.*side; tile.*side <= most; tile.*side += shape::step.*side) {
      const double time = time_with(tile);
      if (time == unreached) break;
      if (time < found.time) found = {tile, time};
    }
    return found;
  };
  // Trying every tile would take the host longer than a small launch.
  for (int width = 0; const int height : {shape::step.height, 12, 28, 60}) {
    const extent wide = seek({0, height}, &extent::width).size;
    if (wide.width == 0 || std::exchange(width, wide.width) == wide.width) continue;
    if (const timed_tile found = seek(wide, &extent::height); found.time < best.time) best = found;
  }
  time_with(best.size);
  return true;
}

}  // namespace gpuimg::detail
