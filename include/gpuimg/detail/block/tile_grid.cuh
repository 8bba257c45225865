// Which tile of which image each block makes.
#pragma once

#include <gpuimg/detail/step/batch.cuh>
#include <gpuimg/memory/view_list.cuh>

namespace gpuimg::detail {

struct tile_place {
  int index;
  rect area;  ///< It is empty where a block has nothing to do.
};

/// Keeps a launch to the images that take one option of a `one_of`. The blocks of the others end at once.
struct image_gate {
  const int* taken = nullptr;  ///< The option of each image. If null, all images pass.
  int option = 0;

  GPUIMG_DETAIL_INLINE bool stops(int image) const { return taken != nullptr && taken[image] != option; }

  /// For a launch whose images are counted from `first`.
  image_gate from(int first) const { return {taken == nullptr ? nullptr : taken + first, option}; }
};

/// The tiles of a batch, in `groups` of equally many. A group is an image, or in a list the tiles that start in one
/// patch.
struct tile_grid {
  unsigned across = 0;  ///< How many tiles lie side by side in an image.
  std::uint64_t tiles;  ///< In a group.
  unsigned groups;
  std::uint64_t inverse = 0;  ///< Just under 2^64 / `across`. It spares each block a division.
  unsigned early_blocks = 0;  ///< How many of the first blocks may prefetch while the kernel before ends.
  unsigned last_blocks = 0;   ///< How many of the last blocks let the next kernel start.
  image_gate gate;

  template <class Destinations>
  tile_grid(const Destinations& destinations, extent tile) {
    if constexpr (batch_traits<Destinations>::varies) {
      tiles = unsigned(divide_up(patch::width, tile.width) * divide_up(patch::height, tile.height));
      groups = unsigned(destinations.patch_count);
    } else {
      across = unsigned(divide_up(destinations[0].size().width, tile.width));
      tiles = std::uint64_t{across} * unsigned(divide_up(destinations[0].size().height, tile.height));
      groups = unsigned(destinations.count());
      inverse = ~inverse / max_of(across, 1U);
    }
  }

  template <class Destinations>
  GPUIMG_DETAIL_INLINE tile_place locate(const Destinations& destinations, extent tile, unsigned number,
                                         unsigned group) const {
    const auto [width, height] = tile;
    if constexpr (batch_traits<Destinations>::varies) {
      group += unsigned(destinations.first_patch);
      const int index = destinations.image_of_patch(int(group));
      const word own = group - word(destinations.entries[index].first_patch);
      const auto patches_across = word(divide_up(destinations[index].size().width, patch::width));
      const word down = small_quotient(own, patches_across);
      const point corner{int(own - down * patches_across) * patch::width, int(down) * patch::height};
      const int in_a_row = divide_up(patch::width, width);
      const int x = round_up(corner.x, width) + int(number) % in_a_row * width;
      const int y = round_up(corner.y, height) + int(number) / in_a_row * height;
      const bool belongs =
          x < corner.x + patch::width && y < corner.y + patch::height && contains(destinations[index].size(), x, y);
      return {index, {x, y, belongs ? width : 0, height}};
    } else {
      const std::uint64_t next = number + 1;
      const auto line = unsigned((next * (inverse >> 32) + (next * word(inverse) >> 32)) >> 32);
      return {int(group), {int(number - line * across) * width, int(line) * height, width, height}};
    }
  }
};

}  // namespace gpuimg::detail
