// A mask in scratch memory, at one bit a pixel.
#pragma once

#include <gpuimg/detail/dispatch/whole_image.cuh>
#include <gpuimg/detail/step/mask_bits.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg::detail {

/// Each row is whole words, and a word's lowest bit is its first pixel. Bits past an image's edges are zero.
struct bit_mask {
  extent size;  ///< In words and rows.
  word* words;

  GPUIMG_DETAIL_INLINE int index_of(point place) const { return place.y * size.width + place.x; }

  /// Outside, a word reads as zero and is not written.
  GPUIMG_DETAIL_INLINE word at(point place) const {
    return contains(size, place.x, place.y) ? words[index_of(place)] : 0;
  }
  GPUIMG_DETAIL_INLINE void set(point place, word bits) const {
    if (contains(size, place.x, place.y)) words[index_of(place)] = bits;
  }
};

/// One for each image of a batch.
struct bit_masks {
  extent size;
  image_arrays<word> words;

  template <class Passes>
  static bit_masks from(Passes& all) {
    const extent size{divide_up(all.size.width, 32), all.size.height};
    return {size, all.template arrays<word>(std::size_t(size.width) * unsigned(size.height))};
  }

  GPUIMG_DETAIL_INLINE bit_mask operator[](int image) const { return {size, words[image]}; }

  /// As a reader for `read_out`.
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<std::uint8_t, N> run(int image, int x, int y) const {
    return bytes_of_bits<N>((*this)[image].at({x >> 5, y}) >> (x & 31));
  }
};

/// Sets a bit for each pixel that is not zero or, with `Zeros`, for each that is.
template <bool Zeros>
struct pack_pass : pass_defaults {
  static constexpr const char* name = "pack";
  static constexpr int length = 16;

  bit_masks masks;
  int lanes = masks.size.width <= 2 ? 4 : 16;

  GPUIMG_HOST_DEVICE extent tile() const { return {lanes * length, threads / lanes}; }

  template <class Block, class Mask>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, const Mask& mask, int image, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      const int x = tile.x + (int(thread) & (lanes - 1)) * length;
      const int y = tile.y + int(thread >> lowest_bit(word(lanes)));
      if (!contains(masks.size, x / 32, y)) return;
      word bits = set_bits<length>(mask, x, y);
      if (Zeros && y < mask.size().height) bits ^= ~(~0U << clamp(mask.size().width - x, 0, length));
      reinterpret_cast<chunk<2>*>(masks.words[image] +
                                  masks[image].index_of({x / 32, y}))[x / length % 2] = {std::uint16_t(bits)};
    });
  }
};

template <bool Zeros, class Passes, class Mask>
bit_masks packed(Passes& all, const Mask& mask) {
  const auto masks = bit_masks::from(all);
  all.read(mask, [&](const auto& chain) { all.run(pack_pass<Zeros>{{}, masks}, all.size, chain); });
  return masks;
}

/// A pass with a thread for each word.
struct word_pass : pass_defaults {
  static constexpr int across = 8;
  static constexpr int down = threads / across;

  GPUIMG_HOST_DEVICE static extent tile() { return {across, down}; }
  GPUIMG_DETAIL_INLINE static point place_of(unsigned thread, rect tile) {
    return {tile.x + int(thread % across), tile.y + int(thread / across)};
  }
};

}  // namespace gpuimg::detail
