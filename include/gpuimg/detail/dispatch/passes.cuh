// Runs the passes of a whole-image algorithm in a workspace.
#pragma once

#include <gpuimg/detail/dispatch/groups.cuh>
#include <gpuimg/detail/dispatch/one_launch.cuh>
#include <gpuimg/detail/dispatch/scratch.cuh>
#include <gpuimg/detail/kernel/pass/pass.cuh>

namespace gpuimg::detail {

/// The longest sides among `count` images of a chain.
template <class Image>
extent largest_size(Image image, [[maybe_unused]] int count) {
  extent largest = image.size();
  if constexpr (size_varies<Image>) {
    for (int index = 1; index < count; ++index) {
      select_image(image, selection::to_check(index));
      largest = {max_of(largest.width, image.size().width), max_of(largest.height, image.size().height)};
    }
  }
  return largest;
}

inline status check_pixel_count(const char* name, extent size) {
  if (std::int64_t{size.width} * size.height <= max_measured) return {};
  return failure(status_code::bad_size, "%s is %dx%d; a whole-image call takes at most %d pixels", name, size.width,
                 size.height, max_measured);
}

/// For `images` images, none larger than `size`. Like the `Splitter` under it, it may only be counting scratch bytes.
template <class Splitter>
struct passes {
  static constexpr memory_space space = Splitter::space;

  Splitter& split;
  extent size;
  int images;
  int first = 0;  ///< The number of the first among all the images of the call.
  image_gate gate{};

  /// Scratch that lasts to the end of the call, or of the `read` that it is taken in.
  template <class T>
  image_arrays<T> arrays(std::size_t count) {
    return {split.stack.template push<T>(false, double(count) * images), count};
  }

  template <class Pass, class Source = no_source>
  void run(const Pass& pass, extent area, const Source& source = {}) {
    if constexpr (Splitter::plans) {
      const auto chain = following_blocks<pass_areas<space>>(source);
      if (split.result && !is_empty(area))
        split.result = run_job(job<pass_engine<Pass>, std::remove_const_t<decltype(chain)>>{chain, pass},
                               pass_areas<space>{area, images}, split.runner_for(gate));
    }
  }

  template <class T>
  void clear(image_arrays<T> zeroed) {
    const clear_pass pass{{}, reinterpret_cast<word*>(zeroed.all), zeroed.count * unsigned(images) * sizeof(T) / 4};
    passes{split, size, 1}.run(pass, pass.area());
  }

  /// Calls `use(chain)` with a chain that has `source`'s pixels and no sampling step.
  template <class Source, class Use>
  void read(const Source& source, Use use) {
    read_unless(source, [](const auto&) { return false; }, use);
  }

  /// Calls `use(passes, chain)` for each group of a list, or once for any other source. Each group's scratch is let go
  /// before the next. Unless it `may_cut`, a list is one group.
  template <class Source, class Use>
  void in_groups(const Source& source, Use use, [[maybe_unused]] bool may_cut = true) {
    if constexpr (size_varies<Source>) {
      const auto use_groups = [&]<class Chain>(const Chain& chain) {
        const auto use_one = [&](image_group group) {
          const std::size_t before = split.stack.used[false];
          passes some{split, group.size, group.images, group.first, gate.from(group.first)};
          use(some, grouped<Chain>{chain, group});
          split.stack.used[false] = before;
        };
        may_cut ? each_group(source, images, use_one) : use_one({size, images, 0});
      };
      split.write_stages(source, images, false, [&](const auto& last) {
        read_last(source, last, [](const auto&) { return false; }, use_groups);
      });
    } else {
      use(*this, source);
    }
  }

  /// Runs a pass that reads each pixel once. The last sampling step of a chain writes each tile to shared memory for
  /// it. A small result is stored instead, because its few tiles would leave most of the GPU idle.
  template <class Pass, class Source>
  void measure(const Pass& pass, const Source& source) {
    const auto in_one_kernel = [&]<class Chain>(const Chain& chain) {
      if constexpr ((emulates_gpu || space == memory_space::device) && !has_stage<staging::whole, Chain>) {
        const extent tile = pass.tile();
        const double tiles = double(divide_up(size.width, tile.width)) * divide_up(size.height, tile.height) * images;
        const chip gpu = current_chip<Chain>();
        return tiles >= gpu.blocks(gpu.tuned.fused_measure_waves, Pass::threads) &&
               try_fused(pass, following_blocks<pass_areas<space>>(chain));
      } else {
        return false;
      }
    };
    read_unless(source, in_one_kernel, [&](const auto& chain) { run(pass, size, chain); });
  }

 private:
  /// Where the chain's last launch samples, `instead(chain)` may take it over, and then returns true.
  template <class Source, class Instead, class Use>
  void read_unless(const Source& source, Instead instead, Use use) {
    if (is_empty(size)) return;
    split.write_stages(source, needs_index<Source> ? images : 1, false,
                       [&](const auto& last) { read_last(source, last, instead, use); });
  }

  template <class Source, class Last, class Instead, class Use>
  void read_last([[maybe_unused]] const Source& source, const Last& last, [[maybe_unused]] Instead instead, Use use) {
    if constexpr (!samples_inputs<Last>) {
      use(last);
    } else if (!instead(last)) {
      const std::size_t before = split.stack.used[true];
      const auto stored = split.allocate(source, images, true);
      split.launch(last, stored.destination);
      use(stored.source());
      split.stack.used[true] = before;
    }
  }

  /// Returns false if the tile and the chain's engine do not fit shared memory together.
  template <class Pass, class Chain>
  bool try_fused(const Pass& pass, const Chain& chain) {
    using stage = shared_stage<Chain, any_chooser>;
    job<fused_engine<stage, pass_area<space>, pass_chooser<Pass>>, stage> work{
        {chain, choose_engine<stage_destination<pixel_t<Chain>>>(chain, images)}, {{pass_engine<Pass>{}, pass}}};
    if (!plan_fusion_at(work, pass.tile(), current_chip<Chain>())) return false;
    if constexpr (Splitter::plans) {
      if (split.result) split.result = run_job(work, pass_areas<space>{size, images}, split.runner_for(gate));
    }
    return true;
  }
};

}  // namespace gpuimg::detail
