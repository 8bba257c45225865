// A chain as an engine sees it: a core, and after it the run steps that turn the core's runs into the result's.
#pragma once

#include <gpuimg/detail/step/inputs.cuh>

namespace gpuimg::detail {

/// What is left of a chain without the run steps at its end: memory, or the last step that samples.
template <class Image>
GPUIMG_DETAIL_INLINE decltype(auto) core_of(const Image& image) {
  if constexpr (traits_of_step<Image>.follows_block) {
    return image.own();
  } else if constexpr (run_step<Image>) {
    return core_of(image.source);
  } else {
    return image;
  }
}

template <class Image>
using core_t = std::remove_cvref_t<decltype(core_of(std::declval<const Image&>()))>;

template <class Image>
concept has_wide_core = requires(core_t<Image> core) { core.resampler.horizontal.table; };

/// The part of the core that `area` comes from. It has the same size, and may reach outside the core.
template <class Image>
GPUIMG_DETAIL_INLINE rect core_area([[maybe_unused]] const Image& image, rect area) {
  if constexpr (run_step<Image>) {
    return core_area(image.source, footprint_of(image, area));
  } else {
    return area;
  }
}

/// The run at (x, y), from the run of the core that it comes from.
template <class Image, class P, int N>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Image>, N> finish_steps([[maybe_unused]] const Image& image,
                                                               const pixel_run<P, N>& core_run, [[maybe_unused]] int x,
                                                               [[maybe_unused]] int y) {
  if constexpr (run_step<Image>) {
    const rect from = footprint_of(image, {x, y, N, 1});
    return image.finish(finish_steps(image.source, core_run, from.x, from.y), x, y);
  } else {
    return core_run;
  }
}

/// Whether a run may come from wholly outside the core, as where the core is put on a larger canvas.
template <class Image>
inline constexpr bool may_miss_core = false;
template <run_step Image>
inline constexpr bool may_miss_core<Image> = Image::traits.has_background || may_miss_core<source_t<Image>>;

template <class... Input>
GPUIMG_HOST_DEVICE constexpr int count_images(type_list<Input...>) {
  return (0 + ... + int(!traits_of_step<Input>.is_parameter));
}

/// Whether the run steps down to the core are all inlined, and index no array of their own.
template <class Image>
inline constexpr bool is_plain = true;
template <run_step Image>
inline constexpr bool is_plain<Image> =
    count_images(inputs_of<Image>{}) == 1 && !Image::traits.calls_user && is_plain<source_t<Image>>;

template <class Image>
inline constexpr bool any_gathers = false;
template <run_step Image>
inline constexpr bool any_gathers<Image> = Image::traits.gathers || any_gathers<source_t<Image>>;

/// The size of the largest pixel that a run is held in, from the core on.
template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr int widest_pixel_of(type_list<Input...>) {
  int widest = sizeof(pixel_t<Image>);
  if constexpr (traits_of_step<Image>.reads_table) {
    widest = max_of(widest, widest_pixel_of<source_t<Image>>(inputs_of<source_t<Image>>{}));
  } else if constexpr (run_step<Image>) {
    ((widest = max_of(widest, traits_of_step<Input>.is_parameter ? 0 : widest_pixel_of<Input>(inputs_of<Input>{}))),
     ...);
  }
  return widest;
}

template <class Image>
inline constexpr int widest_pixel = widest_pixel_of<Image>(inputs_of<Image>{});

}  // namespace gpuimg::detail
