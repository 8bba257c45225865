// Cutting a chain into stages.
//
// An engine makes a core and the run steps after it, and reads the core's inputs many times over. That is fast only
// where they are stored. So an input that is work of its own becomes a *stage*: it is written first, to scratch or to
// shared memory, and what was written takes its place in the chain.
#pragma once

#include <gpuimg/detail/step/batch.cuh>
#include <gpuimg/detail/step/turned.cuh>

namespace gpuimg::detail {

/// Where stages are kept.
enum class staging {
  /// As whole images, which any step can read.
  whole,
  /// As the part that one tile reads, so every step on the way must know its reach.
  by_tiles,
};

/// What becomes of an image's pixels.
enum class usage { written, read_once, read_often, unknown };

/// Whether the engine for this core loads a source pixel anew for each tap that it falls under.
template <class Core>
GPUIMG_HOST_DEVICE constexpr bool rereads_source() {
  if constexpr (reads_as<Core, reading::separably>) {
    return Core::resampler_type::taps > 1;
  } else {
    return reads_as<Core, reading::by_stencil> || reads_as<Core, reading::by_columns> ||
           reads_as<Core, reading::scattered>;
  }
}

/// Whether the part of input `position` that a tile reads can be told, and is no larger in any image of a batch.
template <class Step>
GPUIMG_HOST_DEVICE constexpr bool has_bounded_reach(int position) {
  constexpr step_traits traits = traits_of_step<Step>;
  if (position > 0) return !traits.reads_table;
  if (traits.steers || (traits.updates == updating::picks_image && sizes_vary<Step>)) return false;
  // A resize's or a rotation's reach follows from the size of its source.
  if constexpr (sampling_step<Step> && traits.updates == updating::with_sizes) {
    if (size_varies<source_t<Step>>) return false;
  }
  return run_step<Step> || traits.knows_reach;
}

template <staging How, class Step>
GPUIMG_HOST_DEVICE constexpr usage usage_of_input(usage of_step, int position) {
  // A user's struct cannot be rebuilt over other inputs.
  if (of_step == usage::unknown || user_step<Step>) return usage::unknown;
  if (How == staging::by_tiles && !has_bounded_reach<Step>(position)) return usage::unknown;
  if (run_step<Step> && position == 0) return of_step;
  if (run_step<Step> || is_bordered<Step>) return max_of(of_step, usage::read_once);
  return position == 0 && rereads_source<Step>() ? usage::read_often : usage::read_once;
}

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr bool has_costly_step(type_list<Input...>) {
  return traits_of_step<Image>.is_costly || (user_step<Image> && sizeof...(Input) == 0) ||
         ((run_step<Image> || is_bordered<Image>) && (has_costly_step<Input>(inputs_of<Input>{}) || ...));
}

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr int count_samplers(type_list<Input...>) {
  constexpr bool samples = count_images(type_list<Input...>{}) > 0 && !run_step<Image> && !is_bordered<Image>;
  return in_shared_memory<Image> ? 0 : (int(samples) + ... + count_samplers<Input>(inputs_of<Input>{}));
}

/// How many steps of a chain sample others. Those of a stage in shared memory do not count.
template <class Image>
inline constexpr int sampler_count = count_samplers<Image>(inputs_of<Image>{});

/// Whether an image's core samples other images.
template <class Image>
concept samples_inputs = !is_loadable<Image> && count_images(inputs_of<core_t<Image>>{}) > 0;

/// Whether an engine that reads this input calls another sampling step for each pixel.
template <class Input>
concept is_nested = samples_inputs<Input> && !loads_squares<Input>;

/// Costly steps are a stage where they would be redone, and over a second input that is one: a user's function must not
/// see what lies round the part of that which is held.
template <class Image, usage Usage>
concept is_stage = Usage != usage::written && Usage != usage::unknown && !traits_of_step<Image>.is_attached &&
                   (samples_inputs<Image> || (has_costly_step<Image>(inputs_of<Image>{}) &&
                                              (Usage == usage::read_often || sampler_count<Image> > 0)));

template <staging How, class Image, usage Usage, class... Input, int... Position>
GPUIMG_HOST_DEVICE constexpr bool find_stage(type_list<Input...>, std::integer_sequence<int, Position...>);

template <class Image>
using input_positions = std::make_integer_sequence<int, inputs_of<Image>::count>;

/// Whether `Image` is a stage or has one under it.
template <staging How, class Image, usage Usage = usage::written>
inline constexpr bool has_stage =
    is_stage<Image, Usage> || find_stage<How, Image, Usage>(inputs_of<Image>{}, input_positions<Image>{});

template <staging How, class Image, usage Usage, class... Input, int... Position>
GPUIMG_HOST_DEVICE constexpr bool find_stage(type_list<Input...>, std::integer_sequence<int, Position...>) {
  return (has_stage<How, Input, usage_of_input<How, Image>(Usage, Position)> || ...);
}

template <class Step>
struct members_of : std::type_identity<gpuimg::inputs<&Step::source>> {};
template <declares_inputs Step>
struct members_of<Step> : std::type_identity<typename Step::inputs> {};

/// `step` over `change(input, position)` for each of its inputs. The position is an `std::integral_constant`.
template <class Step, class Change>
auto with_each_input(const Step& step, Change change) {
  return [&]<auto... Member, int... Position>(gpuimg::inputs<Member...>, std::integer_sequence<int, Position...>) {
    return step.with_inputs(change(step.*Member, std::integral_constant<int, Position>{})...);
  }(typename members_of<Step>::type{}, input_positions<Step>{});
}

/// The chain with `core` in the place of its own.
template <class Image, class Core>
auto with_core([[maybe_unused]] const Image& image, const Core& core) {
  if constexpr (run_step<Image>) {
    return with_each_input(image, [&](const auto& input, auto position) {
      if constexpr (position == 0) {
        return with_core(input, core);
      } else {
        return input;
      }
    });
  } else {
    return core;
  }
}

/// The chain with `replace(stage, images)` in the place of each of its outermost stages. `images` is how many images
/// the stage is read for.
template <staging How, usage Usage = usage::written, class Image, class Replace>
auto replace_stages(const Image& image, [[maybe_unused]] int images, [[maybe_unused]] Replace replace) {
  if constexpr (is_stage<Image, Usage>) {
    return replace(image, images);
  } else if constexpr (!has_stage<How, Image, Usage>) {
    return image;
  } else {
    if constexpr (picks_images<Image>) images = image.source_count();
    return with_each_input(image, [&]<int Position>(const auto& input, std::integral_constant<int, Position>) {
      return replace_stages<How, usage_of_input<How, Image>(Usage, Position)>(input, images, replace);
    });
  }
}

/// Whether a chain ends in a resize that can read its only stage as it goes: costly per-pixel steps under a short
/// filter, or a transposition under a wide one.
template <class Image, class Core = core_t<Image>>
concept may_go_whole = reads_as<Core, reading::separably> && has_stage<staging::whole, Image> &&
                       (Core::resampler_type::taps > 0 ? sampler_count<Image> == 1
                                                       : sampler_count<Image> == 2 && loads_squares<source_t<Core>>);

/// Whether that resize shrinks so much that it reads each pixel about once. The chain is then better off whole.
template <class Image>
bool goes_whole([[maybe_unused]] const Image& image) {
  if constexpr (may_go_whole<Image>) {
    return core_of(image).reads_pixels_once();
  } else {
    return false;
  }
}

}  // namespace gpuimg::detail
