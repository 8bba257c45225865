// A mask with its holes filled, or with only its largest region.
#pragma once

#include <gpuimg/algorithms/connect.cuh>

namespace gpuimg {
namespace detail {

/// Sets the bits of each image's outermost pixels.
struct mark_rim : word_pass {
  static constexpr const char* name = "rim";

  bit_masks rims;

  template <class Block, class Mask>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, const Mask& mask, int image, rect tile) const {
    const point last{mask.size().width - 1, mask.size().height - 1};
    block.warp_phase([&](unsigned thread) {
      const point place = place_of(thread, tile);
      const word ends = word(place.x == 0) | word(place.x == last.x >> 5) << (last.x & 31);
      rims[image].set(place, place.y == 0 || place.y == last.y ? ~0U : ends);
    });
  }
};

/// Gives `write_out` the bits inverted, as bytes.
struct inverse_bits {
  bit_masks masks;

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<std::uint8_t, N> run(int image, int x, int y) const {
    return bytes_of_bits<N>(~masks[image].at({x >> 5, y}) >> (x & 31));
  }
};

/// The root of each image's largest region.
struct largest_roots {
  image_arrays<long_word> best;  ///< `key_and_number` of its area and its root.

  GPUIMG_DETAIL_INLINE bool operator()(int image, const image_regions& regions, int head) const {
    return regions.trees.root_of(head) == number_in_pair(*best[image]);
  }
};

struct find_largest : word_pass {
  static constexpr const char* name = "largest";

  batch_regions all;
  largest_roots roots;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const image_regions regions = all[image];
    block.warp_phase([&](unsigned thread) {
      regions.each_head(thread, tile, [&](int, int head) {
        if (regions.trees.parents[head] != head) return;
        const long_word own = key_and_number(word(regions.weights[head]), head);
        if (own > atomic_load(*roots.best[image])) atomic_max(*roots.best[image], own);
      });
    });
  }
};

/// Writes the mask that `make(passes, chain)` returns.
template <class Mask, class Destination, class Make>
status write_mask(const char* name, workspace& work, const Mask& mask, Destination& destination, neighbours touching,
                  Make make) {
  static_assert(std::is_same_v<pixel_of<Destination>, std::uint8_t>, "gpuimg: the resulting mask must be std::uint8_t");
  if (status result = check_neighbours(name, touching); !result) return result;
  return run_algorithm(
      work, as_source(mask), destination, {},
      [&](auto& all, const auto& chain, const auto& destinations) { write_out(all, make(all, chain), destinations); });
}

}  // namespace detail

/// Writes 255 where `mask` is not zero or has a hole, and else 0, as `scipy.ndimage.binary_fill_holes`. A hole is a
/// region of zeros that does not reach the edge, where `touching` says which zeros touch. It works in place.
template <class Mask, class Destination>
status fill_holes(const Mask& mask, Destination&& destination, neighbours touching, detail::needed_workspace work) {
  return detail::write_mask("fill_holes", *work, mask, destination, touching, [&](auto& all, const auto& chain) {
    const auto zeros = detail::bit_masks::from(all);
    const auto outside = detail::bit_masks::from(all);
    all.read(chain, [&](const auto& pixels) {
      all.run(detail::pack_pass<true>{{}, zeros}, all.size, pixels);
      all.run(detail::mark_rim{{}, outside}, zeros.size, pixels);
    });
    all.run(
        detail::keep_regions<detail::has_weight>{{}, detail::connected(all, zeros, touching, outside, 1), outside, {}},
        zeros.size);
    return detail::inverse_bits{outside};
  });
}

/// The same where zeros touch by their sides, as in SciPy and in `contours`.
template <class Mask, class Destination>
status fill_holes(const Mask& mask, Destination&& destination, detail::needed_workspace work) {
  return gpuimg::fill_holes(mask, destination, neighbours::four, *work);
}

/// Writes 255 on the region of pixels that are not zero which has the most, or the first such, and else 0. It works in
/// place.
template <class Mask, class Destination>
status largest_region(const Mask& mask, Destination&& destination, neighbours touching, detail::needed_workspace work) {
  return detail::write_mask("largest_region", *work, mask, destination, touching, [&](auto& all, const auto& chain) {
    const detail::bit_masks masks = detail::packed<false>(all, chain);
    const detail::largest_roots roots{all.template arrays<detail::long_word>(1)};
    all.clear(roots.best);
    const detail::batch_regions regions = detail::connected(all, masks, touching, masks, max_measured);
    all.run(detail::find_largest{{}, regions, roots}, masks.size);
    all.run(detail::keep_regions<detail::largest_roots>{{}, regions, masks, roots}, masks.size);
    return masks;
  });
}

}  // namespace gpuimg
