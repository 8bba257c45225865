// A chain over a batch is a chain over its first image, which each block then turns to its own.
//
// A step that knows which image is which has `count()` and `turn_to<OnlySizes>(index)`, and `varies` if sizes may then
// change under it. A step that worked something out from its source's size has `refit()`.
#pragma once

#include <gpuimg/engine/step.cuh>
#include <gpuimg/memory/batch_view.cuh>

namespace gpuimg::detail {

/// One image is a batch of one.
template <class View>
struct single {
  View image;

  GPUIMG_HOST_DEVICE static constexpr int count() { return 1; }
  GPUIMG_HOST_DEVICE const View& operator[](int) const { return image; }
};

template <class View>
struct batch_traits<single<View>> {
  static constexpr bool varies = false;

  static status check(const single<View>&, const char*) { return {}; }
  static byte_bounds bounds(const single<View>& batch) { return bounds_of(batch.image); }

  template <class Visit>
  static status each_near(const single<View>& batch, const byte_bounds&, Visit visit) {
    return each_plane_of(batch.image, 0, visit);
  }
};

/// One image of a batch at a time.
template <image_batch Batch>
struct batched {
  static constexpr reading reads = reading::in_order;
  static constexpr bool varies = batch_traits<Batch>::varies;

  Batch batch;
  image_in<Batch> source = batch[0];

  GPUIMG_HOST_DEVICE int count() const { return batch.count(); }

  template <bool OnlySizes>
  GPUIMG_DETAIL_INLINE void turn_to(int index) {
    source = batch[index];
  }

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE pixel_t<image_in<Batch>> operator()(int x, int y) const { return source(x, y); }

  GPUIMG_HOST_DEVICE static rect footprint(rect part) { return part; }

  template <class Run>
  GPUIMG_DETAIL_INLINE static Run finish(const Run& run, int, int) {
    return run;
  }
};

template <class Image>
concept picks_images = requires(Image image) { image.template turn_to<true>(0); };

template <class Image>
concept picks_sizes = picks_images<Image> && Image::varies;

template <class Image>
using step_picks = std::bool_constant<picks_images<Image>>;

template <class Image>
using step_varies = std::bool_constant<picks_sizes<Image>>;

/// A step that holds a batch of memory, as against one that picks among the images of its source.
template <class Image>
concept holds_batch = picks_images<Image> && image_batch<decltype(Image::batch)>;

/// Whether `Image` stands for many images.
template <class Image>
inline constexpr bool is_batch = any_step<step_picks, Image>();

/// Whether those may differ in the size of any step.
template <class Image>
inline constexpr bool sizes_vary = any_step<step_varies, Image>();

/// A step that takes the size of the image that it is combined with.
template <class Image>
concept takes_any_size = requires(Image image) { image.cover(extent{}); };

/// Makes a chain stand for the image at `index`. With `OnlySizes` it reads nothing but what the host can.
template <bool OnlySizes, class Image>
GPUIMG_DETAIL_INLINE void turn_to([[maybe_unused]] Image& image, [[maybe_unused]] int index) {
  if constexpr (picks_images<Image>) {
    image.template turn_to<OnlySizes>(index);
  } else if constexpr (is_batch<Image>) {
    if constexpr (has_source<Image>) turn_to<OnlySizes>(image.source, index);
    if constexpr (has_second<Image>) turn_to<OnlySizes>(image.second, index);
    if constexpr (has_table<Image>) turn_to<OnlySizes>(image.table, index);
    if constexpr (sizes_vary<Image> && requires { Image::reads, image.refit(); }) image.refit();
  }
}

/// How many images the longest batch in a chain has, or -1 if there is none.
template <class Image>
int count_of(const Image& image) {
  if constexpr (picks_images<Image>) {
    return image.count();
  } else {
    int count = -1;
    static_cast<void>(each_input(image, "", [&](const auto& input, const char*, input_kind) {
      count = max_of(count, count_of(input));
      return status();
    }));
    return count;
  }
}

}  // namespace gpuimg::detail
