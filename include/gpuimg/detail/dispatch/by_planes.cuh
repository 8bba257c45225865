// A chain from planes to planes that treats each channel alike, as a batch of images of one channel.
#pragma once

#include <gpuimg/detail/step/batch.cuh>
#include <gpuimg/detail/step/known_sides.cuh>
#include <gpuimg/detail/step/short_filter.cuh>

namespace gpuimg::detail {

/// Each plane of each image of `Batch`.
template <class Batch>
struct planes_of {
  static constexpr int planes = plane_count<image_in<Batch>>;

  Batch images;

  GPUIMG_HOST_DEVICE int count() const { return images.count() * planes; }
  GPUIMG_HOST_DEVICE auto operator[](int index) const {
    return images[int(unsigned(index) / planes)].plane(int(unsigned(index) % planes));
  }
};

template <class Batch>
struct batch_traits<planes_of<Batch>> {
  static constexpr bool varies = false;
};

/// The images of an input that is memory, as a batch.
template <class Image>
auto images_of(const Image& image) {
  if constexpr (instance_of<Image, batched>) {
    return image.batch;
  } else {
    return single<Image>{image};
  }
}

template <class Batch>
concept planar_batch = is_view<image_in<Batch>, basic_planar_view> && !batch_traits<Batch>::varies;

/// Whether a step gives each channel from that channel alone, and is faster plane by plane.
template <class Step>
constexpr bool splits_into_planes() {
  if constexpr (reads_as<Step, reading::separably>) {
    // Pillow's filters over bytes are not faster. Their cost lies in the weights, which the planes share.
    using resampler = typename Step::resampler_type;
    return short_resampler<resampler> || sometimes_short<resampler> || !has_byte_channels<pixel_t<Step>>;
  } else if constexpr (instance_of<Step, stencilled>) {
    // More than four bytes are stored differently where the stencil is wide.
    return !has_byte_channels<pixel_t<Step>> || channel_count<pixel_t<Step>> <= 4;
  } else if constexpr (instance_of<Step, filtered>) {
    return requires { typename one_channel_of<decltype(Step::filter)>::type; };
  } else if constexpr (is_bordered<Step>) {
    return !has_constant_border<Step>;
  } else {
    constexpr step_traits traits = traits_of_step<Step>;
    return (moving_step<Step> || traits.may_swap) && !traits.has_background;
  }
}

template <class Image>
constexpr bool has_only_planes() {
  if constexpr (memory_view<Image> || instance_of<Image, batched>) {
    return planar_batch<decltype(images_of(std::declval<Image>()))>;
  } else if constexpr (!declared_step<Image> || inputs_of<Image>::count != 1 ||
                       traits_of_step<Image>.updates > updating::with_sizes) {
    return false;
  } else {
    if constexpr (has_only_planes<source_t<Image>>()) return splits_into_planes<Image>();
    return false;
  }
}

template <class Source, class Destinations>
concept goes_by_planes = planar_batch<Destinations> && is_batch<Source> != instance_of<Destinations, single> &&
                         has_only_planes<Source>() && !packs_itself<pixel_t<Source>>;

template <class Image>
auto plane_by_plane(const Image& image) {
  if constexpr (memory_view<Image> || instance_of<Image, batched>) {
    return batched<planes_of<decltype(images_of(image))>>{{images_of(image)}};
  } else if constexpr (reads_as<Image, reading::separably>) {
    return image.over_other_pixels(plane_by_plane(image.source));
  } else if constexpr (instance_of<Image, stencilled>) {
    return stencilled{plane_by_plane(image.source),
                      from_bytes<typename one_channel_of<decltype(image.stencil)>::type>(&image.stencil)};
  } else if constexpr (instance_of<Image, filtered>) {
    return filtered{plane_by_plane(image.source),
                    from_bytes<typename one_channel_of<decltype(image.filter)>::type>(&image.filter)};
  } else {
    return image.with_inputs(plane_by_plane(image.source));
  }
}

}  // namespace gpuimg::detail
