// A chain over a batch is a chain over its first image, which each block then turns to its own.
//
// `select_image` does that. It calls the one hook `update(which)` of the steps whose traits ask for it.
#pragma once

#include <gpuimg/detail/step/chain.cuh>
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

/// Which image a chain is to stand for. A step that is being built works out its sizes with the default.
struct selection {
  int index = 0;
  bool only_sizes = true;  ///< As for the host's checks. A step must then read no device memory.
  bool is_read = true;     ///< If not, a step may leave what only its pixels need as it was.

  static constexpr selection to_check(int image) { return {image, true, false}; }
};

template <class Image>
concept picks_images = traits_of_step<Image>.updates == updating::picks_image;

/// Makes a chain stand for another image of its batch.
template <class Image>
GPUIMG_DETAIL_INLINE void select_image([[maybe_unused]] Image& image, [[maybe_unused]] selection which) {
  constexpr updating updates = traits_of_step<std::remove_const_t<Image>>.updates;
  if constexpr (updates >= updating::picks_image) {
    image.update(which);
  } else if constexpr (needs_index<Image>) {
    each_input(image, [&](auto& input, int) { select_image(input, which); });
    if constexpr (updates == updating::with_sizes && sizes_vary<Image>) image.update(which);
    if constexpr (updates == updating::with_values) {
      if (!which.only_sizes) image.update(which);
    }
  }
}

template <class Image, class... Input>
constexpr bool find_known_difference(type_list<Input...>) {
  constexpr step_traits traits = traits_of_step<Image>;
  return !traits.reads_arrays && (traits.sizes_differ || (find_known_difference<Input>(inputs_of<Input>{}) || ...));
}

/// Whether the host can tell the images of a batch apart by their sizes. It does not see boxes that a kernel reads.
template <class Image>
inline constexpr bool sizes_vary_on_host = find_known_difference<Image>(inputs_of<Image>{});

/// How many images the longest batch in a chain has, or -1 if there is none.
template <class Image>
int count_of(const Image& image) {
  if constexpr (picks_images<Image>) {
    return image.count();
  } else {
    int count = -1;
    each_input(image, [&](const auto& input, int) { count = max_of(count, count_of(input)); });
    return count;
  }
}

/// One image of a batch at a time.
template <image_batch Batch>
struct batched {
  static constexpr step_traits traits{
      .reads = reading::per_pixel, .updates = updating::picks_image, .sizes_differ = batch_traits<Batch>::varies};

  Batch batch;
  image_in<Batch> source = batch[0];

  GPUIMG_HOST_DEVICE int count() const { return batch.count(); }
  GPUIMG_DETAIL_INLINE void update(selection which) { source = batch[which.index]; }

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE unwritable<pixel_t<image_in<Batch>>> operator()(int x, int y) const { return source(x, y); }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <class Run>
  GPUIMG_DETAIL_INLINE static Run finish(const Run& run, int, int) {
    return run;
  }
};

}  // namespace gpuimg::detail
