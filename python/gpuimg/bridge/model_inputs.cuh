// Writing a batch or a list in the forms that models take: stacked, as patches or as tiles, with their masks and grids.
#pragma once

#include <gpuimg/memory/patch_view.cuh>
#include <gpuimg/ops/fill.cuh>

#include "recipes.cuh"
#include "results.cuh"

namespace gpuimg::python {

template <class Image>
std::span<extent> each_size(call& in, const Image& image) {
  return for_each_size(in, image, [](extent size) { return size; });
}

/// An array of `int64` with a row of `of(size)` for each image.
template <class Image, class Of>
void write_for_each_size(call& in, const Image& image, Of of) {
  const auto rows = for_each_size(in, image, of);
  constexpr int length = channel_count<typename decltype(rows)::value_type>;
  const int count = int(rows.size());
  const extent size{length, count};
  const auto* const given = reinterpret_cast<const std::int64_t*>(in.readable(rows.data(), rows.size()));
  auto* const result = in.result<std::int64_t>({count, length == 1 ? -1 : length});
  copy(basic_view<const std::int64_t, space>(given, size), basic_view<std::int64_t, space>(result, size), in.stream())
      .check();
}

/// Heights and widths, in units of `unit`.
template <class Image>
void write_sizes(call& in, const Image& image, extent unit = {1, 1}) {
  write_for_each_size(in, image, [&](extent size) {
    return channels<std::int64_t, 2>{size.height / unit.height, size.width / unit.width};
  });
}

/// The same after the number of frames.
template <class Image>
void write_grids(call& in, const Image& image, extent unit) {
  write_for_each_size(in, image, [&](extent size) {
    return channels<std::int64_t, 3>{1, size.height / unit.height, size.width / unit.width};
  });
}

/// 1 inside the size of each image, where the masks lie one below the other.
template <class Number>
struct inside_each {
  const extent* sizes;
  int height;

  GPUIMG_HOST_DEVICE Number operator()(int x, int y) const { return contains(sizes[y / height], x, y % height); }
};

template <class Number>
void write_masks(call& in, std::span<const extent> sizes, extent canvas, Number* result) {
  const basic_view<Number, space> all(result, {canvas.width, narrowed(std::int64_t(sizes.size()) * canvas.height)});
  generate(all, inside_each<Number>{in.readable(sizes.data(), sizes.size()), canvas.height}, in.stream()).check();
}

template <class Image>
void write_pixel_masks(call& in, const Image& image, extent canvas) {
  write_masks(in, each_size(in, image), canvas,
              in.result<std::int64_t>({batch_length(image), canvas.height, canvas.width}));
}

/// One NCHW array, for images that come out at one size.
template <class Image>
void write_stacked(call& in, const Image& image) {
  if constexpr (size_varies<held_t<Image>>) {
    for (const extent size : each_size(in, image)) {
      if (size != image.size())
        refuse("ValueError", "the processor makes one image %dx%d and another %dx%d, so they make no batch",
               image.size().width, image.size().height, size.width, size.height);
    }
    write_new<true>(in, image | views::pad(image.size(), {}));
  } else {
    write_new<true>(in, image);
  }
}

inline int patch_count(extent size, extent patch) { return size.width / patch.width * (size.height / patch.height); }

/// Writes each image as patches, from patch `start_of(index, count)` of `result` on. That is called in order.
template <class Image, class Number, class StartOf>
void write_patches(call& in, const Image& image, patch_layout layout, Number* result, StartOf start_of) {
  const std::span<const extent> sizes = each_size(in, image);
  const std::int64_t values =
      std::int64_t{channels_in<Image>} * layout.repeats * layout.patch.width * layout.patch.height;
  const auto patches = listed(in, int(sizes.size()), [&](int index) {
    Number* const first = result + start_of(index, patch_count(sizes[index], layout.patch)) * values;
    return basic_patch_view<pixel_of<const Image>, space>(first, sizes[index], layout);
  });
  copy(image, patches, in.stream()).check();
}

/// The sum and the largest of `of(count)`, over each image's count of patches.
template <class Image, class Of>
std::pair<std::int64_t, std::int64_t> total_and_most(call& in, const Image& image, extent patch, Of of) {
  std::pair<std::int64_t, std::int64_t> both{};
  for (const extent size : each_size(in, image)) {
    const std::int64_t count = of(patch_count(size, patch));
    both = {both.first + count, max_of(both.second, count)};
  }
  return both;
}

/// Zeros in `count` rows of `length` values.
template <class Number>
Number* cleared(call& in, Number* result, std::int64_t count, std::int64_t length) {
  fill(basic_view<Number, space>(result, {narrowed(length), narrowed(count)}), Number{}, in.stream()).check();
  return result;
}

/// Qwen2-VL's: a row for each patch of each image.
template <class Image>
void write_patch_rows(call& in, const Image& image, patch_layout layout) {
  const std::int64_t rows = total_and_most(in, image, layout.patch, [](int count) { return count; }).first;
  const int length = channels_in<Image> * layout.repeats * layout.patch.width * layout.patch.height;
  std::int64_t next = 0;
  write_patches(in, image, layout, in.result<number_in<Image>>({rows, length}),
                [&](int, int count) { return std::exchange(next, next + count); });
}

/// SigLIP2's: `room` rows for each image, and a mask of those that it fills.
template <class Image>
void write_padded_patches(call& in, const Image& image, extent patch, int room) {
  const auto used = for_each_size(in, image, [&](extent size) { return extent{patch_count(size, patch), 1}; });
  for (const extent own : used) {
    if (own.width > room) refuse("ValueError", "an image has %d patches, but max_num_patches is %d", own.width, room);
  }
  const auto images = std::int64_t(used.size());
  const int length = channels_in<Image> * patch.width * patch.height;
  auto* const result = cleared(in, in.result<number_in<Image>>({images, room, length}), images * room, length);
  write_patches(in, image, {patch, false}, result, [&](int index, int) { return std::int64_t{index} * room; });
  write_masks(in, used, {room, 1}, in.result<int>({images, room}));
}

/// LLaVA-NeXT's: for each image its thumbnail, its tiles, and zeros up to the most that any has.
template <class Image, class Thumbnail>
void write_padded_tiles(call& in, const Image& image, const Thumbnail& thumbnail) {
  const extent tile = thumbnail.size();
  const int images = batch_length(image);
  const auto [total, room] = total_and_most(in, image, tile, [](int count) { return count + 1; });
  auto* const result = in.result<number_in<Image>>({images, room, channels_in<Image>, tile.height, tile.width});
  if (total < images * room) cleared(in, result, images * room, channels_in<Image> * tile.width * tile.height);
  write_patches(in, thumbnail, {tile}, result, [step = room](int index, int) { return index * step; });
  write_patches(in, image, {tile}, result, [step = room](int index, int) { return index * step + 1; });
}

/// InternVL's: each image's tiles and then its thumbnail, and how many those are. A single tile is its own thumbnail.
template <class Image, class Thumbnail>
void write_tiles(call& in, const Image& image, const Thumbnail& thumbnail) {
  const extent tile = thumbnail.size();
  const auto with_thumbnail = [](int count) { return std::int64_t{count} + int(count > 1); };
  const std::int64_t total = total_and_most(in, image, tile, with_thumbnail).first;
  auto* const result = in.result<number_in<Image>>({total, channels_in<Image>, tile.height, tile.width});
  std::int64_t next = 0;
  const auto ends =
      for_each_size(in, image, [&](extent size) { return next += with_thumbnail(patch_count(size, tile)); });
  write_patches(in, image, {tile}, result, [&](int index, int count) { return ends[index] - with_thumbnail(count); });
  write_patches(in, thumbnail, {tile}, result, [&](int index, int) { return ends[index] - 1; });
  write_for_each_size(in, image, [&](extent size) { return with_thumbnail(patch_count(size, tile)); });
}

}  // namespace gpuimg::python
