// Writes a chain with a workspace: a launch for each stage, unless one launch for several is faster.
#pragma once

#include <gpuimg/detail/dispatch/tabled_weights.cuh>
#include <gpuimg/detail/step/per_pixel.cuh>
#include <gpuimg/memory/workspace.cuh>

namespace gpuimg::detail {

/// Whether a chain is only blurs and morphology over an image of one byte a pixel.
template <class Image>
inline constexpr bool only_byte_stencils = memory_view<Image> && sizeof(pixel_t<Image>) == 1;
template <class Source, class Border, class Stencil>
inline constexpr bool only_byte_stencils<stencilled<bordered<Source, Border>, Stencil>> =
    only_byte_stencils<Source> && std::is_same_v<typename Stencil::packet, byte_pair> && !wrapping_kind<Border> &&
    known_sides<Stencil>::least <= 5;

template <class Image, memory_space Space>
concept may_fuse_stencils = only_byte_stencils<Image> && sampler_count<Image> <= 3 && can_fuse<Image, Space>;

/// Two or three such steps in a row are faster fused than one by one, if each is 3×3 or 5×5 and the image is large.
template <class Image>
bool is_faster_fused([[maybe_unused]] const Image& image) {
  if constexpr (memory_view<Image>) {
    const chip gpu = current_chip<Image>();
    return gpu.is_filled(gpu.tuned.fused_stencil_waves, image.size());
  } else {
    return (image.stencil.sides == extent{3, 3} || image.stencil.sides == extent{5, 5}) &&
           is_rectangle(image.stencil) && is_faster_fused(image.source.source);
  }
}

/// Two launches give a weighted stencil over floats the bits that one does. No policy asks for them under 16 a side.
template <class Image>
concept may_prefer_axes = may_be_wide<Image> && decltype(std::declval<Image>().stencil.down_line())::is_weighted &&
                          !has_byte_channels<pixel_t<Image>> && known_sides_of<Image>::most >= 16;

template <class Image>
concept may_go_axis_by_axis =
    may_prefer_axes<Image> ||
    (may_be_wide<Image> && known_sides_of<Image>::most > widest_in_one_kernel<pixel_t<Image>>);

/// Whether a stencil must take a launch for each axis, or is faster so.
template <class Image>
bool goes_axis_by_axis([[maybe_unused]] const Image& step) {
  if constexpr (may_prefer_axes<Image>) {
    if (step.stencil.sides.width + step.stencil.sides.height >= current_chip<Image>().tuned.axis_by_axis_taps)
      return true;
  }
  return is_wide(step);
}

/// Only a call's last launch writes its destination, so that is untouched if any launch is refused. The functions here
/// call each other from many places, and inlining them would add a second to the host compiler's time.
template <memory_space Space, class Runner>
struct splitter {
  static constexpr memory_space space = Space;
  static constexpr bool plans = Runner::plans;

  Runner runner;
  scratch_stack stack{};
  bool may_table = true;  ///< Whether wide filters may take scratch that they can do without.
  status result{};        ///< The first failure. Nothing is launched after it.
  image_gate gate{};      ///< While an option of a `one_of` is written.

  Runner& runner_for([[maybe_unused]] image_gate own) {
    if constexpr (Runner::runs) runner.gate = own;
    return runner;
  }

  template <class Source, class Destinations>
  void write(const Source& chain, const Destinations& destinations) {
    const auto source = after_surveys(chain, destinations.count());
    write_stages(source, destinations.count(), false, [&](const auto& last) {
      // Every stage has been written by now, so only the last launch can read what the call writes.
      if (check_overlap(last, destinations)) return launch(last, destinations);
      const auto aside = allocate(source, destinations.count(), true);
      launch(last, aside.destination);
      launch(aside.source(), destinations);
    });
  }

  /// Runs the surveys of a chain, from the innermost out, and returns the chain that reads what they found.
  template <class Image>
  auto after_surveys(const Image& image, [[maybe_unused]] int images) {
    if constexpr (!facts_of<Image>.surveys || user_step<Image>) {
      return image;
    } else if constexpr (!Image::traits.surveys) {
      if constexpr (picks_images<Image>) images = image.source_count();
      return with_each_input(image, [&](const auto& input, auto) { return after_surveys(input, images); });
    } else {
      const auto source = stored_if_sampling(after_surveys(image.source, images), images);
      const int count = needs_index<Image> ? images : 1;
      passes<splitter> over_source{*this, largest_size(source, count), count, 0,
                                   needs_index<Image> ? gate : image_gate{}};
      if (result) result = check_pixel_count("source", over_source.size);
      if (sizes_vary<Image> && result) result = check_alone(source, "source", count);
      return image.survey(over_source, source);
    }
  }

  template <class Chain, class Destinations>
  GPUIMG_DETAIL_NO_INLINE void launch([[maybe_unused]] const Chain& chain,
                                      [[maybe_unused]] const Destinations& destinations) {
    if constexpr (may_table_weights<Chain, Space>) {
      const std::size_t before = stack.used[false];
      Chain tabled = chain;
      if (may_table && result && gains_from_tables(chain, destinations.count()))
        table_weights(passes<splitter>{*this, {}, 1}, const_cast<core_t<Chain>&>(core_of(tabled)));
      if constexpr (Runner::plans) {
        if (result) result = write_directly(tabled, destinations, runner_for(gate));
      }
      stack.used[false] = before;
    } else if constexpr (Runner::plans && may_fuse_stencils<Chain, Space>) {
      // Their smallest tile fits.
      if (result) try_fused<small_stencil_chooser>(chain, destinations, runner_for(gate), result);
    } else if constexpr (Runner::plans) {
      if (result) result = write_directly(chain, destinations, runner_for(gate));
    }
  }

  /// Writes the stages under `source` at one `end` of the stack, and calls `finish(last)` with the chain that reads
  /// them. That chain is one launch.
  template <class Source, class Finish>
  GPUIMG_DETAIL_NO_INLINE void write_stages(const Source& source, int images, bool end, Finish finish) {
    if constexpr (may_go_whole<Source>) {
      if (goes_whole(source)) return finish(source);
    } else if constexpr (may_fuse_stencils<Source, Space>) {
      if (is_faster_fused(source)) return finish(source);
    }
    if constexpr (may_go_axis_by_axis<Source>) {
      // No step follows the stencil, so its second axis can be the last launch.
      if (goes_axis_by_axis(source) && is_rectangle(source.stencil))
        return write_stages(source.axis_by_axis(), images, end, finish);
    }
    const std::size_t before = stack.used[end];
    if (!goes_axis_by_axis(core_of(source))) {
      finish(staged(source, images, end));
    } else if constexpr (may_go_axis_by_axis<core_t<Source>>) {
      finish(staged(with_core(source, write_wide(core_of(source), images, end)), images, end));
    }
    stack.used[end] = before;
  }

  template <class Image>
  GPUIMG_DETAIL_NO_INLINE scratch_images<Image, Space> allocate(const Image& image, int images, bool end) {
    scratch_images<Image, Space> room;
    if (result) result = room.allocate(image, images, stack, end, runner);
    return room;
  }

  /// A chain with the pixels of `image` that is cheap to read many times over. Its scratch lasts as a survey's does.
  template <class Image>
  auto loadable(const Image& image, [[maybe_unused]] int images) {
    if constexpr (is_loadable<Image> && !has_stage<staging::whole, Image, usage::read_often>) {
      return image;
    } else {
      return write_stage(image, images, false);
    }
  }

 private:
  /// A survey and the steps after it both read `image`, so a sampling chain is written to scratch once. A list is not,
  /// for the reason given at `over_written_stages`.
  template <class Image>
  auto stored_if_sampling(const Image& image, [[maybe_unused]] int images) {
    if constexpr (sampler_count<Image> > 0 && !size_varies<Image>) {
      return write_stage(image, images, false);
    } else {
      return image;
    }
  }

  /// Writes a wide stencil to scratch, and returns what reads it. A shape takes two launches for each of its
  /// rectangles.
  template <class Core>
  auto write_wide(const Core& core, int images, bool end) {
    if constexpr (decltype(Core::stencil)::kind != stencil_kind::extreme) {
      return write_stage(core.axis_by_axis(), images, end);
    } else {
      const std::size_t before = stack.used[!end];
      const auto stored_core = over_written_stages(core, images, !end);
      const auto merged = allocate(core, images, end);
      bool is_first = true;
      core.stencil.each_rectangle([&](rect part) {
        const std::size_t held = stack.used[end];
        const auto axes = stored_core.axis_by_axis(part);
        if (std::exchange(is_first, false)) {
          write_stages(axes, images, end, [&](const auto& last) { launch(last, merged.destination); });
        } else {
          const merge_rectangles<decltype(Core::stencil)> merge{};
          launch(combined{merged.source(), write_stage(axes, images, end), merge}, merged.destination);
        }
        stack.used[end] = held;
      });
      stack.used[!end] = before;
      return merged.source();
    }
  }

  /// All the rectangles of a shape read one input, so its stages are written once. Those of a list are not: the host
  /// could not read their sizes back from scratch, to plan the launches that follow.
  template <class Core>
  auto over_written_stages(const Core& core, [[maybe_unused]] int images, [[maybe_unused]] bool end) {
    if constexpr (size_varies<Core>) {
      return core;
    } else {
      return staged(core, images, end);
    }
  }

  /// Writes the outermost stages of a chain, and returns the chain that reads them.
  template <class Chain>
  auto staged(const Chain& chain, int images, bool end) {
    return replace_stages<staging::whole>(chain, images,
                                          [&](const auto& stage, int count) { return write_stage(stage, count, end); });
  }

  /// Returns what reads the stage.
  template <class Stage>
  auto write_stage(const Stage& stage, int images, bool end) {
    // In a list, an image whose result is empty has not been checked for steps that read an empty image.
    if (sizes_vary<Stage> && result) result = check_alone(stage, "source", images);
    scratch_images<Stage, Space> written;
    write_stages(stage, needs_index<Stage> ? images : 1, !end, [&](const auto& last) {
      written = allocate(stage, images, end);
      launch(last, written.destination);
    });
    return written.source();
  }
};

/// Refuses scratch that a call also reads or writes as an image.
template <class Source, class Destinations>
status check_scratch(const Source& source, const Destinations& destinations, const void* scratch, std::size_t bytes) {
  if (status result = check_array({"workspace", layout_of_array(scratch, bytes)}, destinations); !result) return result;
  return check_not_read(source, "source", "workspace", scratch, bytes, destinations.count());
}

/// Calls `plan(splitter)` twice: to count the scratch bytes, and then to launch. In between, `check(scratch, bytes)`
/// may refuse the memory.
template <memory_space Space, class Plan, class Check>
status run_in(workspace& work, Plan plan, Check check, bool may_table = true) {
  splitter<Space, sizing> trial{.runner = {}, .may_table = may_table};
  plan(trial);
  const std::size_t bytes = trial.stack.bytes_needed();
  if (!trial.result || workspace_access::only_counts(work, bytes)) return trial.result;
  void* scratch = nullptr;
  if (bytes > 0) {
    if (status result = workspace_access::take(work, bytes, Space, scratch); !result)
      return may_table ? run_in<Space>(work, plan, check, false) : result;
    if (status result = check(scratch, bytes); !result) return result;
  }
  splitter<Space, performance> real{{work.stream()}, {scratch, bytes}, may_table};
  plan(real);
  return real.result;
}

template <class Source, class Destinations>
status write_with(workspace& work, const Source& source, const Destinations& destinations) {
  return run_in<image_in<Destinations>::space>(
      work, [&](auto& split) { split.write(source, destinations); },
      [&](const void* scratch, std::size_t bytes) { return check_scratch(source, destinations, scratch, bytes); });
}

}  // namespace gpuimg::detail
