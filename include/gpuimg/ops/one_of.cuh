// Each image of a batch through a step of its own choice.
#pragma once

#include <gpuimg/detail/step/options.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

template <class Image>
inline constexpr bool is_only_per_pixel = is_stand_in<Image>;
template <per_pixel_step Image>
inline constexpr bool is_only_per_pixel<Image> = is_only_per_pixel<source_t<Image>>;

/// Whether every option makes a run from the same run of the source.
template <class Options>
inline constexpr bool all_per_pixel = true;
template <class First, class Rest>
inline constexpr bool all_per_pixel<option_list<First, Rest>> =
    is_only_per_pixel<First> && stand_in_count<First> == 1 && sampler_count<First> == 0 && all_per_pixel<Rest>;

template <class Options>
inline constexpr int option_count = 0;
template <class First, class Rest>
inline constexpr int option_count<option_list<First, Rest>> = 1 + option_count<Rest>;

/// Whether a step's launches may number their images in another way than its last does.
template <class Image, class... Input>
constexpr bool has_slots(type_list<Input...>) {
  return traits_of_step<Image>.reads_arrays || (has_slots<Input>(inputs_of<Input>{}) || ...);
}

/// Writes the option of each image for an `image_gate`, or -1 where that of an outer `one_of` stops it.
template <class Choice>
struct choice_pass : pass_defaults {
  static constexpr const char* name = "choices";

  const Choice* choices;
  int images;
  int last;
  image_gate outer;
  int* taken;

  GPUIMG_HOST_DEVICE static extent tile() { return {threads, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      if (const int image = tile.x + int(thread); image < images)
        taken[image] = outer.stops(image) ? -1 : int(min_of(std::uint64_t(choices[image]), std::uint64_t(last)));
    });
  }
};

/// A list in scratch, whose entries the host cannot read. It asks `Sized` for their sizes.
template <class Written, class Sized>
struct sized_like {
  static constexpr step_traits traits{
      .reads = reading::per_pixel, .updates = updating::picks_image, .sizes_differ = true};

  Written source;
  Sized sized;
  extent own = source.size();

  GPUIMG_HOST_DEVICE int count() const { return source.count(); }
  int source_count() const { return source.count(); }

  GPUIMG_DETAIL_INLINE void update(selection which) {
    which.only_sizes ? select_image(sized, which) : select_image(source, which);
    own = which.only_sizes ? sized.size() : source.size();
  }

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return own; }
  GPUIMG_DETAIL_INLINE pixel_t<Written> operator()(int x, int y) const { return source(x, y); }

  template <class Run>
  GPUIMG_DETAIL_INLINE static Run finish(const Run& run, int, int) {
    return run;
  }
};

/// Where all options work pixel by pixel, so does this step, and a block branches to its image's. Otherwise it is a
/// survey, in which each option is a chain of its own that is written only for the images that take it.
template <readable_image Source, class Choice, class Options>
struct chosen {
  static constexpr bool is_fused = all_per_pixel<Options> && !facts_of<Options>.surveys;
  static constexpr step_traits traits{.reads = is_fused ? reading::per_pixel : reading::anywhere,
                                      .updates = updating::with_sizes,
                                      .gives = content_of<Options>,
                                      .reads_table = true,
                                      .sets_size = !size_varies<Options>,
                                      .is_costly = true,
                                      .surveys = !is_fused};
  using pixel_type = pixel_t<Options>;

  Source source;
  image_value<Choice> choice;
  Options options;
  using inputs = gpuimg::inputs<&chosen::source, &chosen::choice, &chosen::options>;

  GPUIMG_DETAIL_INLINE void update([[maybe_unused]] selection which) {
    if constexpr (size_varies<Source>) {
      resize_stand_ins(options, source.size());
      select_image(options, which);
    }
  }

  GPUIMG_HOST_DEVICE extent size() const { return options.size(); }

  GPUIMG_DETAIL_INLINE unwritable<pixel_type> operator()(int x, int y) const {
    static_assert(is_fused,
                  "gpuimg: a one_of whose steps do not all work pixel by pixel takes several launches, so no struct or "
                  "kernel of your own may read it; write it to an image first");
    return finish(as_run(source(x, y)), x, y)[0];
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <class P, int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<P, N>& run, int x, int y) const {
    return options.finish_option(word(min_of(std::uint64_t(choice()), std::uint64_t{option_count<Options>})), run, x,
                                 y);
  }

  template <class Other, class OtherOptions>
  chosen<Other, Choice, OtherOptions> with_inputs(const Other& other, const image_value<Choice>&,
                                                  const OtherOptions& other_options) const {
    return {other, choice, other_options};
  }

  /// `input` has the pixels of `source`.
  template <class Passes, class Input>
  auto survey(Passes& all, const Input& input) const {
    auto& split = all.split;
    int* const taken = all.template arrays<int>(1).all;
    Passes{split, {}, 1}.run(
        choice_pass<Choice>{{}, choice.all, all.images, option_count<Options> - 1, all.gate, taken}, {all.images, 1});
    const auto written = split.allocate(*this, all.images, false);
    const image_gate outer = split.gate;
    options.each([&]<class Option>(const Option& option, int number) {
      const std::size_t before = split.stack.used[false];
      split.gate = has_slots<Option>(inputs_of<Option>{}) ? image_gate{} : image_gate{taken, number};
      split.write_stages(split.after_surveys(over_real_source(option, input), all.images), all.images, false,
                         [&](const auto& last) {
                           split.gate = {taken, number};
                           split.launch(last, written.destination);
                         });
      split.stack.used[false] = before;
    });
    split.gate = outer;
    if constexpr (size_varies<chosen>) {
      return sized_like<decltype(written.source()), Input>{written.source(), input};
    } else {
      return written.source();
    }
  }

  status check() const {
    if (!size_varies<Options> || size() == source.size()) return {};
    return failure(status_code::size_mismatch,
                   "one_of makes %dx%d of %dx%d; in a list, its steps must keep each size, or all give one size",
                   size().width, size().height, source.size().width, source.size().height);
  }
};

}  // namespace detail

namespace views {

/// Each image through the step that its number names, counting from 0. Any other number names the last. An image pays
/// only for its own step. All must give one pixel type and one size. Unless they all work pixel by pixel, it needs a
/// workspace.
template <std::integral Choice, class... Apply>
  requires(sizeof...(Apply) > 0)
auto one_of(per_image<Choice> choices, const detail::adaptor<Apply>&... steps) {
  return detail::adaptor{[=]<class Source>(Source source) {
    const auto options = detail::list_of_options((detail::stand_in_for(source) | steps)...);
    return detail::chosen<Source, Choice, std::remove_const_t<decltype(options)>>{source, {choices.values}, options};
  }};
}

}  // namespace views
}  // namespace gpuimg
