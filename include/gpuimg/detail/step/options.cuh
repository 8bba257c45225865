// The options of a `one_of`: chains that are built over a stand-in, so that the source's type is not repeated in each.
#pragma once

#include <gpuimg/detail/step/content.cuh>
#include <gpuimg/detail/step/stages.cuh>

namespace gpuimg::detail {

/// Has the size, the count and the traits of a `one_of`'s source, but no pixels.
template <class P, content Holds, bool OnHost, bool OnDevice, bool IsBatch, bool SizeVaries>
struct stand_in {
  static constexpr step_traits traits{.updates = IsBatch ? updating::picks_image : updating::never,
                                      .gives = Holds,
                                      .sizes_differ = SizeVaries,
                                      .stands_in = true};
  static constexpr bool on_host = OnHost;
  static constexpr bool on_device = OnDevice;

  extent own;
  int images;

  GPUIMG_HOST_DEVICE int count() const { return images; }
  int source_count() const { return images; }
  GPUIMG_DETAIL_INLINE static void update(selection) {}

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return own; }
  /// It is never run, but steps name it.
  GPUIMG_HOST_DEVICE unwritable<P> operator()(int, int) const { return pixel_run<P, 1>{}[0]; }
};

template <class Source>
auto stand_in_for(const Source& source) {
  constexpr chain_facts facts = facts_of<Source>;
  return stand_in<pixel_t<Source>, content_of<Source>, facts.on_host, facts.on_device, facts.is_batch,
                  size_varies<Source>>{source.size(), count_of(source)};
}

template <class Image>
concept is_stand_in = traits_of_step<Image>.stands_in;

/// Ends a list of options.
struct no_option : no_parameters {
  static constexpr step_traits traits{.is_parameter = true};

  GPUIMG_HOST_DEVICE static extent size() { return {1, 1}; }
  GPUIMG_HOST_DEVICE int operator()(int, int) const { return 0; }
};

/// A list of options. If all are plain it counts as a parameter, so that the `one_of` is plain too.
template <readable_image First, class Rest>
struct option_list {
  static constexpr step_traits traits{
      .reads = reading::per_pixel, .is_attached = true, .is_parameter = is_plain<First> && Rest::traits.is_parameter};
  static constexpr bool is_last = std::is_same_v<Rest, no_option>;

  First source;
  Rest rest;
  using inputs = gpuimg::inputs<&option_list::source, &option_list::rest>;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE pixel_t<First> operator()(int x, int y) const { return source(x, y); }

  /// Applies option `number` to a run of the source. A number past the list takes the last option.
  template <class Number, class Run>
  GPUIMG_DETAIL_INLINE auto finish_option([[maybe_unused]] Number number, const Run& run, int x, int y) const {
    if constexpr (!is_last) {
      if (number != 0) return rest.finish_option(number - 1, run, x, y);
    }
    return finish_steps(source, run, x, y);
  }

  /// Calls `visit(option, its number)` for each.
  template <class Visit>
  void each(Visit visit, int number = 0) const {
    visit(source, number);
    if constexpr (!is_last) rest.each(visit, number + 1);
  }

  template <class Other, class OtherRest>
  option_list<Other, OtherRest> with_inputs(const Other& other, const OtherRest& other_rest) const {
    return {other, other_rest};
  }

  status check() const {
    if (is_last || size() == rest.size()) return {};
    return failure(status_code::size_mismatch, "one_of has a step that gives %dx%d, and another that gives %dx%d",
                   size().width, size().height, rest.size().width, rest.size().height);
  }
};

inline no_option list_of_options() { return {}; }

template <class First, class... Rest>
auto list_of_options(const First& first, const Rest&... rest) {
  static_assert((std::is_same_v<pixel_t<First>, pixel_t<Rest>> && ...),
                "gpuimg: all steps of one_of must give one pixel type; end those that differ with convert");
  static_assert(((content_of<First> == content_of<Rest>) && ...),
                "gpuimg: all steps of one_of must end in one colour space, and all be premultiplied or none");
  return option_list<First, decltype(list_of_options(rest...))>{first, list_of_options(rest...)};
}

template <readable_image Source, class Choice, class Options>
struct chosen;

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr int count_stand_ins(type_list<Input...>) {
  if constexpr (instance_of<Image, chosen>) {
    return count_stand_ins<source_t<Image>>(inputs_of<source_t<Image>>{});
  } else {
    return (int(is_stand_in<Image>) + ... + count_stand_ins<Input>(inputs_of<Input>{}));
  }
}

/// How often an option reads its source. The options of a `one_of` within it have another.
template <class Image>
inline constexpr int stand_in_count = count_stand_ins<Image>(inputs_of<Image>{});

/// Gives an option's stand-ins the size of another image.
template <class Image>
GPUIMG_DETAIL_INLINE void resize_stand_ins(Image& image, extent size) {
  if constexpr (is_stand_in<Image>) {
    image.own = size;
  } else if constexpr (instance_of<Image, chosen>) {
    resize_stand_ins(image.source, size);
  } else {
    each_input(image, [&](auto& input, int) { resize_stand_ins(input, size); });
  }
}

/// The option over `source`, in the place of its stand-in.
template <class Image, class Source>
auto over_real_source([[maybe_unused]] const Image& image, [[maybe_unused]] const Source& source) {
  if constexpr (is_stand_in<Image>) {
    return source;
  } else if constexpr (stand_in_count<Image> == 0) {
    return image;
  } else {
    static_assert(!user_step<Image>,
                  "gpuimg: one_of cannot hold a struct of your own as a step; use transform, window or remap there");
    return with_each_input(image, [&](const auto& input, auto position) {
      if constexpr (instance_of<Image, chosen> && position > 0) {
        return input;
      } else {
        return over_real_source(input, source);
      }
    });
  }
}

}  // namespace gpuimg::detail
