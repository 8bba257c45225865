// Which tile of which image each block makes.
#pragma once

#include <gpuimg/detail/step/batch.cuh>
#include <gpuimg/memory/view_list.cuh>

namespace gpuimg::detail {

struct tile_place {
  int index;
  rect area;  ///< It is empty where a block has nothing to do.
};

/// The tiles of a batch, as lines of `across` tiles. Equal images have `lines_an_image` each. In a list, a line is the
/// tiles that start in one patch.
struct tile_grid {
  unsigned across;
  unsigned lines_an_image;
  std::uint64_t lines;
  std::uint64_t inverse = 0;  ///< Just under 2^64 / `lines_an_image`. It spares each block a division.
  unsigned early_blocks = 0;  ///< How many of the first blocks may prefetch while the kernel before ends.
  unsigned last_blocks = 0;   ///< How many of the last blocks let the next kernel start.

  template <class Destinations>
  tile_grid(const Destinations& destinations, extent tile) {
    if constexpr (batch_traits<Destinations>::varies) {
      across = unsigned(divide_up(patch::width, tile.width) * divide_up(patch::height, tile.height));
      lines_an_image = 0;
      lines = unsigned(destinations.patch_count);
    } else {
      across = unsigned(divide_up(destinations[0].size().width, tile.width));
      lines_an_image = unsigned(divide_up(destinations[0].size().height, tile.height));
      lines = std::uint64_t{lines_an_image} * unsigned(destinations.count());
      inverse = ~inverse / lines_an_image;
    }
  }

  template <class Destinations>
  GPUIMG_DETAIL_INLINE tile_place locate(const Destinations& destinations, extent tile, unsigned column,
                                         unsigned line) const {
    const auto [width, height] = tile;
    if constexpr (batch_traits<Destinations>::varies) {
      line += unsigned(destinations.first_patch);
      const int index = destinations.image_of_patch(int(line));
      const word own = line - word(destinations.entries[index].first_patch);
      const auto patches_across = word(divide_up(destinations[index].size().width, patch::width));
      const word down = small_quotient(own, patches_across);
      const point corner{int(own - down * patches_across) * patch::width, int(down) * patch::height};
      const int in_a_row = divide_up(patch::width, width);
      const int x = round_up(corner.x, width) + int(column) % in_a_row * width;
      const int y = round_up(corner.y, height) + int(column) / in_a_row * height;
      const bool belongs =
          x < corner.x + patch::width && y < corner.y + patch::height && contains(destinations[index].size(), x, y);
      return {index, {x, y, belongs ? width : 0, height}};
    } else {
      const std::uint64_t next = line + 1;
      const unsigned index =
          destinations.count() == 1 ? 0 : unsigned((next * (inverse >> 32) + (next * word(inverse) >> 32)) >> 32);
      return {int(index), {int(column) * width, int(line - index * lines_an_image) * height, width, height}};
    }
  }
};

}  // namespace gpuimg::detail
