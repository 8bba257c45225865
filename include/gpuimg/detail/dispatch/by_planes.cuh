// A resize from planes to planes, as a batch of images of one channel.
#pragma once

#include <gpuimg/detail/step/batch.cuh>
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

/// Whether a chain is a resize alone, which is faster plane by plane. Pillow's filters over bytes are not: their cost
/// lies in the weights, which the planes share.
template <class Source, class Destinations>
concept goes_by_planes = reads_as<Source, reading::separably> && !sizes_vary<Source> && planar_batch<Destinations> &&
                         planar_batch<decltype(images_of(std::declval<source_t<Source>>()))> &&
                         is_batch<Source> != instance_of<Destinations, single> && !packs_itself<pixel_t<Source>> &&
                         (short_resampler<typename Source::resampler_type> ||
                          sometimes_short<typename Source::resampler_type> || !has_byte_channels<pixel_t<Source>>);

template <class Resized>
auto plane_by_plane(const Resized& step) {
  const auto images = images_of(step.source);
  using planes = planes_of<std::remove_const_t<decltype(images)>>;
  return step.over_other_pixels(batched<planes>{{images}});
}

}  // namespace gpuimg::detail
