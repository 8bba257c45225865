// Writes a chain with a workspace: a launch for each stage, unless one launch for several is faster.
#pragma once

#include <gpuimg/launch/one_launch.cuh>
#include <gpuimg/launch/scratch.cuh>
#include <gpuimg/memory/workspace.cuh>
#include <gpuimg/step/per_pixel.cuh>

namespace gpuimg::detail {

/// Whether a chain is only blurs and morphology over an image of one byte a pixel.
template <class Image>
inline constexpr bool only_byte_stencils = memory_view<Image> && sizeof(pixel_t<Image>) == 1;
template <class Source, class Border, class Stencil>
inline constexpr bool only_byte_stencils<stencilled<bordered<Source, Border>, Stencil>> =
    only_byte_stencils<Source> && std::is_same_v<typename Stencil::cell, byte_pair> && !wrapping_kind<Border>;

/// Two or three such steps in a row are faster fused than one by one, if each is 3×3 or 5×5.
template <class Image>
bool has_small_stencils([[maybe_unused]] const Image& image) {
  if constexpr (memory_view<Image>) {
    return true;
  } else {
    return (image.stencil.sides == extent{3, 3} || image.stencil.sides == extent{5, 5}) &&
           is_rectangle(image.stencil) && has_small_stencils(image.source.source);
  }
}

template <memory_space Space, class Runner>
struct splitter {
  Runner runner;
  scratch_stack stack{};
  status result{};  ///< The first failure. Nothing is launched after it.

  template <class Source, class Destinations>
  void write(const Source& source, const Destinations& destinations) {
    write_stages(source, destinations.count(), false, [&](const auto& last, auto launch) {
      // Every stage has been written by now, so only the last launch can read what the call writes.
      if (check_overlap(last, destinations)) return launch(destinations);
      const auto aside = allocate(source, destinations.count(), true);
      launch(aside.destination);
      if (result) result = write_directly(aside.source(), destinations, runner);
    });
  }

 private:
  /// Writes the stages under `source` at one `end` of the stack, and calls `finish(last, launch)`. `last` is the chain
  /// that reads them, and `launch(destinations)` writes that.
  template <class Source, class Finish>
  void write_stages(const Source& source, int images, bool end, Finish finish) {
    const auto finish_directly = [&](const auto& last) {
      finish(last, [&](const auto& destinations) {
        if (result) result = write_directly(last, destinations, runner);
      });
    };
    if constexpr (may_go_whole<Source>) {
      if (goes_whole(source)) return finish_directly(source);
    }
    if constexpr (only_byte_stencils<Source> && sampler_count<Source> <= 3 && can_fuse<Source, Space>) {
      // The smallest tile of these always fits.
      const auto fuse = [&](const auto& destinations) {
        if (result) try_fused<small_stencil_chooser>(source, destinations, runner, result);
      };
      if (has_small_stencils(source)) return finish(source, fuse);
    }
    const std::size_t before = stack.used[end];
    if (!is_wide(core_of(source))) {
      finish_directly(staged(source, images, end));
    } else if constexpr (may_be_wide<core_t<Source>>) {
      const core_t<Source>& core = core_of(source);
      if (std::is_same_v<Source, core_t<Source>> && is_rectangle(core.stencil)) {
        if constexpr (std::is_same_v<Source, core_t<Source>>) finish_directly(staged(core.in_passes(), images, end));
      } else {
        finish_directly(staged(with_core(source, write_wide(core, images, end)), images, end));
      }
    }
    stack.used[end] = before;
  }

  /// Writes a wide stencil to scratch, and returns what reads it. A shape takes two passes for each of its rectangles.
  template <class Core>
  auto write_wide(const Core& core, int images, bool end) {
    if constexpr (decltype(Core::stencil)::kind != stencil_kind::extreme) {
      return write_stage(core.in_passes(), images, end);
    } else {
      const std::size_t before = stack.used[!end];
      const auto stored_core = over_written_stages(core, images, !end);
      const auto merged = allocate(core, images, end);
      bool is_first = true;
      core.stencil.each_rectangle([&](rect part) {
        const std::size_t held = stack.used[end];
        if (std::exchange(is_first, false)) {
          write_stages(stored_core.in_passes(part), images, end,
                       [&](const auto&, auto launch) { launch(merged.destination); });
        } else {
          const auto both = combined{merged.source(), write_stage(stored_core.in_passes(part), images, end),
                                     merge_rectangles<decltype(Core::stencil)>{}};
          if (result) result = write_directly(both, merged.destination, runner);
        }
        stack.used[end] = held;
      });
      stack.used[!end] = before;
      return merged.source();
    }
  }

  /// So that the rectangles of a shape share their input. A list in scratch is the exception: later stages would need
  /// its sizes, which the host cannot read there.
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
    write_stages(stage, needs_index<Stage> ? images : 1, !end, [&](const auto&, auto launch) {
      written = allocate(stage, images, end);
      launch(written.destination);
    });
    return written.source();
  }

  template <class Image>
  scratch_images<Image, Space> allocate(const Image& image, int images, bool end) {
    scratch_images<Image, Space> room;
    if (result) result = room.allocate(image, images, stack, end, runner);
    return room;
  }
};

/// Refuses scratch that a call also reads or writes as an image.
template <class Source, class Destinations>
status check_scratch(const Source& source, const Destinations& destinations, const void* scratch, std::size_t bytes) {
  if (status result = check_array({"workspace", layout_of_array(scratch, bytes)}, destinations); !result) return result;
  return check_not_read(source, "source", "workspace", scratch, bytes, destinations.count());
}

template <class Source, class Destinations>
status write_with(workspace& work, const Source& source, const Destinations& destinations) {
  constexpr memory_space space = image_in<Destinations>::space;
  splitter<space, rehearsal> trial{};
  trial.write(source, destinations);
  if (!trial.result) return trial.result;
  void* scratch = nullptr;
  const std::size_t bytes = trial.stack.bytes_needed();
  if (bytes > 0) {
    if (status result = workspace_access::take(work, bytes, space, scratch); !result) return result;
    if (status result = check_scratch(source, destinations, scratch, bytes); !result) return result;
  }
  splitter<space, performance> real{{work.stream()}, {scratch, bytes}};
  real.write(source, destinations);
  return real.result;
}

}  // namespace gpuimg::detail
