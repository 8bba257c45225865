// The exact Euclidean distance transform.
//
// Each pixel first gets its *height*: the distance to the nearest zero in its own column. Its nearest zero of all then
// lies in the column where the offset squared plus the height squared, along its row, is least.
#pragma once

#include <gpuimg/algorithms/bit_mask.cuh>

namespace gpuimg {
namespace detail {

/// With these, heights and columns fit 16 bits, and the square of any distance a word.
inline constexpr int longest_distance_side = 32767;
inline constexpr int endless_height = 46341;

/// The mask by columns. A *band* is 32 rows, and so one word of each column.
struct zero_columns {
  /// The rows of the nearest zeros before a band and after it.
  struct alignas(8) gap {
    int above;
    int below;
  };

  extent size;  ///< In columns and bands.
  image_arrays<word> words;
  image_arrays<gap> gaps;

  GPUIMG_DETAIL_INLINE int height_at(int image, int x, int y) const {
    const int index = y / 32 * size.width + x;
    const word up = words[image][index] << (31 - y % 32);
    const word down = words[image][index] >> y % 32;
    const gap beyond = gaps[image][index];
    return min_of(
        min_of(up != 0 ? 31 - highest_bit(up) : y - beyond.above, down != 0 ? lowest_bit(down) : beyond.below - y),
        int{endless_height});
  }
};

struct band_pass : pass_defaults, zero_columns {
  GPUIMG_HOST_DEVICE static extent tile() { return {threads, 1}; }
};

struct turn_to_columns : band_pass {
  static constexpr const char* name = "columns";

  bit_masks zeros;

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      const int x = tile.x + int(thread);
      word column = 0;
      GPUIMG_DETAIL_UNROLL
      for (int row = 0; row < 32; ++row)
        column |= (zeros[image].at({x >> 5, 32 * tile.y + row}) >> (x & 31) & 1) << row;
      if (x < size.width) words[image][tile.y * size.width + x] = column;
    });
  }
};

struct find_gaps : band_pass {
  static constexpr const char* name = "gaps";

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    block.warp_phase([&](unsigned thread) {
      const int x = tile.x + int(thread);
      if (x >= size.width) return;
      const auto nearest = [&](int step) {
        for (int band = tile.y + step; band >= 0 && band < size.height; band += step) {
          if (const word bits = words[image][band * size.width + x]; bits != 0)
            return 32 * band + (step < 0 ? highest_bit(bits) : lowest_bit(bits));
        }
        return step * max_side;
      };
      gaps[image][tile.y * size.width + x] = {nearest(-1), nearest(1)};
    });
  }
};

struct nearest_zeros {
  int width;
  image_arrays<std::uint16_t> heights;
  image_arrays<std::uint16_t> columns;

  /// As a reader for `read_out`.
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<float, N> run(int image, int left, int y) const {
    return make_run<float, N>([&](int i) {
      const int x = min_of(left + i, width - 1);
      const int column = columns[image][y * width + x];
      const word height = heights[image][y * width + column];
      const float distance = square_root(float(word((x - column) * (x - column)) + height * height));
      return height == endless_height ? float(unbounded()) : distance;
    });
  }
};

/// A block takes a row, or several short ones. The best column never moves left as the pixel moves right. So the block
/// halves the row again and again, and searches for each middle pixel only between the answers at both ends.
struct search_rows : pass_defaults, nearest_zeros {
  static constexpr const char* name = "nearest";
  static constexpr int threads = 128;

  zero_columns zeros;
  int rows;
  int lanes = min_of(int(std::bit_ceil(word(width) / 8 + 1)), int{threads});  ///< How many threads share a row.

  GPUIMG_HOST_DEVICE extent tile() const { return {1, threads / lanes}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage&, no_source, int image, rect tile) const {
    const auto each_row = [&](auto visit) {
      block.phase([&](unsigned thread) {
        const int y = tile.y + int(thread >> lowest_bit(word(lanes)));
        if (y < rows) visit(int(thread) & (lanes - 1), y, heights[image] + y * width, columns[image] + y * width);
      });
    };
    each_row([&](int lane, int y, std::uint16_t* height, std::uint16_t*) {
      for (int x = lane; x < width; x += lanes) height[x] = std::uint16_t(zeros.height_at(image, x, y));
    });
    for (int step = 1 << highest_bit(word(width)); step > 0; step /= 2) {
      each_row([&](int lane, int, const std::uint16_t* height, std::uint16_t* best) {
        for (int x = step - 1 + 2 * step * lane; x < width; x += 2 * step * lanes) {
          // No column further away than the pixel's own height can be better than its own.
          const int first = max_of(x >= step ? int{best[x - step]} : 0, x - height[x]);
          const int last = min_of(x + step < width ? int{best[x + step]} : width - 1, x + height[x]);
          best[x] = std::uint16_t(best_between(height, x, first, last));
        }
      });
    }
  }

 private:
  GPUIMG_DETAIL_INLINE static int best_between(const std::uint16_t* height, int x, int first, int last) {
    int best = first;
    word least = ~0U;
    for (int column = first; first < last && column <= last; ++column) {
      const word squared = word((x - column) * (x - column)) + word{height[column]} * height[column];
      best = squared < least ? column : best;
      least = min_of(least, squared);
    }
    return best;
  }
};

template <class Passes, class Mask>
nearest_zeros find_nearest_zeros(Passes& all, const Mask& mask) {
  const auto [width, height] = all.size;
  if (all.split.result && max_of(width, height) > longest_distance_side)
    all.split.result = failure(status_code::bad_size, "mask is %dx%d; distance_transform takes sides of at most %d",
                               width, height, longest_distance_side);
  const bit_masks zeros = packed<true>(all, mask);
  const extent bands{width, divide_up(height, 32)};
  const std::size_t words = std::size_t(width) * unsigned(bands.height);
  const std::size_t pixels = std::size_t(width) * unsigned(height);
  const band_pass columns{{}, {bands, all.template arrays<word>(words), all.template arrays<zero_columns::gap>(words)}};
  const nearest_zeros nearest{width, all.template arrays<std::uint16_t>(pixels),
                              all.template arrays<std::uint16_t>(pixels)};
  all.run(turn_to_columns{columns, zeros}, bands);
  all.run(find_gaps{columns}, bands);
  all.run(search_rows{{}, nearest, columns, height}, {min_of(width, 1), height});
  return nearest;
}

}  // namespace detail

/// Writes each pixel's Euclidean distance to the nearest one that is zero, as a `float`: that of
/// `scipy.ndimage.distance_transform_edt`. With no zero in the mask it is infinite. Refuses a side past 32,767.
template <class Mask, class Destination>
status distance_transform(const Mask& mask, Destination&& destination, detail::needed_workspace work) {
  static_assert(std::is_same_v<detail::pixel_of<Destination>, float>, "gpuimg: distance_transform writes float");
  return detail::run_algorithm(*work, detail::as_source(mask), destination, {},
                               [&](auto& all, const auto& chain, const auto& destinations) {
                                 detail::write_out(all, detail::find_nearest_zeros(all, chain), destinations);
                               });
}

}  // namespace gpuimg
