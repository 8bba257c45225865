// A batch of equal images, of which each block reads its own.
//
// As a rule a block turns a copy of the chain to its image, as batch.cuh describes. Where only an address differs, the
// block's index gives that. The chain then stays in constant memory, and a batch costs what one image does.
#pragma once

#include <gpuimg/detail/step/batch.cuh>
#include <gpuimg/detail/step/read.cuh>
#include <gpuimg/detail/step/stages.cuh>

namespace gpuimg::detail {

/// What stands in for the block's index while a host emulates a launch.
inline thread_local unsigned emulated_group = 0;

/// Which group of a `tile_grid` the block is in. For equal images that is the image's number.
template <class = void>
GPUIMG_DETAIL_INLINE unsigned group_of_block() {
#ifdef __CUDA_ARCH__
  return blockIdx.z * gridDim.y + blockIdx.y;
#else
  return emulated_group;
#endif
}

/// Whether each image of a batch, and each of its planes, starts where the one before ends.
template <class Batch>
bool is_packed(const Batch& batch) {
  const auto first = batch[0];
  const std::size_t row = sizeof(element_t<image_in<Batch>>) * unsigned(first.size().width);
  const auto is_at = [&](const auto& plane, int planes) {
    return reinterpret_cast<std::uintptr_t>(plane.data()) - reinterpret_cast<std::uintptr_t>(first.data()) ==
           row * unsigned(first.size().height) * unsigned(planes);
  };
  constexpr int planes = plane_count<image_in<Batch>>;
  if (batch.count() < 2 || first.pitch() != row || !is_at(plane_of(first, planes - 1), planes - 1)) return false;
  return is_at(batch[1], planes) && is_at(batch[batch.count() - 1], planes * (batch.count() - 1));
}

template <class Batch>
struct block_image {
  static constexpr step_traits traits{.reads = reading::per_pixel, .follows_block = true};
  Batch batch;
  image_in<Batch> source = batch[0];
  bool has_neighbours = is_packed(batch);

  GPUIMG_DETAIL_INLINE image_in<Batch> own() const { return batch[int(group_of_block())]; }

  /// A load that passes the ends of one image in a packed batch still lies in the batch.
  GPUIMG_DETAIL_INLINE spare_rows rows_to_spare() const {
    const auto index = int(group_of_block());
    return {int(has_neighbours && index > 0), int(has_neighbours && index + 1 < batch.count())};
  }

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE pixel_t<image_in<Batch>> operator()(int x, int y) const { return own()(x, y); }

  template <class Run>
  GPUIMG_DETAIL_INLINE static Run finish(const Run& run, int, int) {
    return run;
  }
};

template <class Image, class... Input>
constexpr bool differs_only_in_address(type_list<Input...>) {
  if constexpr (instance_of<Image, batched>) {
    return !sizes_vary<Image> && (is_view<source_t<Image>, basic_view> || is_view<source_t<Image>, basic_planar_view>);
  } else {
    return !needs_index<Image> || (declared_step<Image> && traits_of_step<Image>.updates <= updating::with_sizes &&
                                   (differs_only_in_address<Input>(inputs_of<Input>{}) && ...));
  }
}

/// A launch over a list numbers its groups by patch, and not by image.
template <class Image, class Destinations>
concept can_follow_blocks =
    is_batch<Image> && !batch_traits<Destinations>::varies &&
    (emulates_gpu || reads_from<Image, memory_space::device>) && differs_only_in_address<Image>(inputs_of<Image>{});

/// The chain with a `block_image` for each of its batches, if it can have that. Only a launch over such
/// `Destinations` may read it.
template <class Destinations, class Image>
auto following_blocks(const Image& image) {
  if constexpr (!can_follow_blocks<Image, Destinations>) {
    return image;
  } else if constexpr (instance_of<Image, batched>) {
    return block_image<decltype(image.batch)>{image.batch};
  } else {
    return with_each_input(image, [](const auto& input, auto) { return following_blocks<Destinations>(input); });
  }
}

}  // namespace gpuimg::detail
