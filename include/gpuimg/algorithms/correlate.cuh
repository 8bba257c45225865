// The sum of products of a template with each window of an image, channel by channel.
//
// A block takes the template a part at a time, and stages that with the pixels under it.
#pragma once

#include <gpuimg/detail/dispatch/whole_image.cuh>
#include <gpuimg/detail/thread/tensor_cores.cuh>

namespace gpuimg::detail {

/// A plane for each channel of each image, in scratch.
template <class T>
struct scratch_planes {
  image_arrays<T> values;
  extent size;

  template <class Passes>
  static scratch_planes in(Passes& all, extent size, int channels) {
    return {all.template arrays<T>(std::size_t(size.width) * unsigned(size.height) * unsigned(channels)), size};
  }

  GPUIMG_DETAIL_INLINE T& operator()(int image, int c, int x, int y) const {
    return values[image][(std::size_t(c) * unsigned(size.height) + unsigned(y)) * unsigned(size.width) + unsigned(x)];
  }
};

/// Bytes have exact sums in a word: 256 × 256 × 255² is just under 2^32.
template <class Channel>
using product_sum = std::conditional_t<std::is_same_v<Channel, std::uint8_t>, word, double>;

template <class Channel>
GPUIMG_DETAIL_INLINE product_sum<Channel> as_factor(Channel value) {
  if constexpr (std::is_integral_v<Channel>) {
    return product_sum<Channel>(value);
  } else {
    return double(to_real<real_t<Channel>>(value));
  }
}

/// Channel `c`, by selects: indexing with a variable would move the pixel from registers to local memory.
template <class P>
GPUIMG_DETAIL_INLINE channel_t<P> picked_channel(const P& value, int c) {
  const auto all = detail::unpack(value);
  channel_t<P> own = all[0];
  GPUIMG_DETAIL_UNROLL
  for (int i = 1; i < channel_count<P>; ++i) own = pick(i == c, all[i], own);
  return own;
}

template <class Sum>
GPUIMG_DETAIL_INLINE Sum with_product(Sum sum, Sum a, Sum b) {
  if constexpr (std::is_same_v<Sum, word>) {
    return sum + a * b;
  } else {
    return multiply_add(a, b, sum);
  }
}

/// The base of the two passes below. The tiles of one channel lie below those of the channel before.
template <class P, int Width, int Height>
struct correlation_pass : pass_defaults {
  static constexpr const char* name = "correlate";
  using sum = product_sum<channel_t<P>>;

  scratch_planes<sum> pattern;
  scratch_planes<sum> results;

  GPUIMG_HOST_DEVICE static extent tile() { return {Width, Height}; }
  GPUIMG_HOST_DEVICE int rows_a_channel() const { return round_up(results.size.height, Height); }
  extent area() const { return {results.size.width, rows_a_channel() * channel_count<P>}; }
};

/// A thread makes a few results, one below the other, which share their loads.
template <class P>
struct correlate_plainly : correlation_pass<P, 32, 64> {
  using sum = product_sum<channel_t<P>>;
  static constexpr int threads = 256;
  static constexpr int results_a_thread = 8;
  static constexpr int part_width = 32;
  static constexpr int part_height = 16;

  struct storage {
    sum pixels[64 + part_height][32 + part_width];
    sum weights[part_height][part_width];
  };

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Source& source, int image, rect tile) const {
    const int c = tile.y / this->rows_a_channel();
    tile.y %= this->rows_a_channel();
    const extent sides = this->pattern.size;
    typename Block::template per_thread<channels<sum, results_a_thread>> sums{};
    for (int top = 0; top < sides.height; top += part_height) {
      for (int left = 0; left < sides.width; left += part_width) {
        const extent part{min_of(part_width, sides.width - left), min_of(part_height, sides.height - top)};
        block.phase([&](unsigned thread) {
          for (int i = int(thread); i < (64 + part_height) * 64; i += threads) {
            const point at{tile.x + left + i % 64, tile.y + top + i / 64};
            shared.pixels[i / 64][i % 64] =
                contains(source.size(), at.x, at.y) ? as_factor(picked_channel(P(source(at.x, at.y)), c)) : 0;
          }
          for (int i = int(thread); i < part_width * part.height; i += threads) {
            if (i % part_width < part.width)
              shared.weights[i / part_width][i % part_width] =
                  this->pattern(image, c, left + i % part_width, top + i / part_width);
          }
        });
        block.phase([&](unsigned thread) { add_part(shared, part, thread, sums[thread]); });
      }
    }
    block.warp_phase([&](unsigned thread) {
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < results_a_thread; ++i) {
        const point at{tile.x + int(thread % 32), tile.y + int(thread / 32) * results_a_thread + i};
        if (contains(this->results.size, at.x, at.y)) this->results(image, c, at.x, at.y) = sums[thread][i];
      }
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static void add_part(const storage& shared, extent part, unsigned thread,
                                            channels<sum, results_a_thread>& sums) {
    for (int x = 0; x < part.width; ++x) {
      sum column[results_a_thread + part_height - 1];
      GPUIMG_DETAIL_UNROLL
      for (unsigned y = 0; y < results_a_thread + part_height - 1; ++y)
        column[y] = shared.pixels[thread / 32 * results_a_thread + y][int(thread % 32) + x];
      GPUIMG_DETAIL_UNROLL
      for (int y = 0; y < part_height; ++y) {
        if (y >= part.height) break;
        GPUIMG_DETAIL_UNROLL
        for (int i = 0; i < results_a_thread; ++i) sums[i] = with_product(sums[i], column[y + i], shared.weights[y][x]);
      }
    }
  }
};

/// Each row of the template is a Toeplitz matrix, by which the tensor cores multiply rows of the image. A warp makes
/// 64 × 32 results, as 8 × 2 products' worth.
template <class P>
struct correlate_bytes : correlation_pass<P, 128, 64> {
  static constexpr int threads = 128;
  static constexpr int part_width = 64;
  static constexpr int part_height = 32;
  static constexpr int staged_width = 128 + part_width;
  static constexpr int pitch = staged_width + 16;  ///< Eight rows then fall in different banks.
  static constexpr int margin = 16;                ///< Of zeros, on either side of a row of weights.
  static constexpr int length = channel_count<P> == 1 ? 16 : 4;

  struct storage {
    alignas(16) unsigned char pixels[64 + part_height][pitch];
    word weights[part_height][(part_width + 2 * margin) / 4 + 1];  ///< The last is loaded, and shifted out.
  };

  struct warp_sums {
    word values[2][8][4];
  };

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Source& source, int image, rect tile) const {
    const int c = tile.y / this->rows_a_channel();
    tile.y %= this->rows_a_channel();
    const extent sides = this->pattern.size;
    // The host runs a warp's products more than once, so they must not change the sums that they start from.
    typename Block::template per_thread<warp_sums> sums{};
    for (int top = 0; top < sides.height; top += part_height) {
      for (int left = 0; left < sides.width; left += part_width) {
        block.phase([&](unsigned thread) {
          stage_pixels(shared, source, {tile.x + left, tile.y + top}, c, thread);
          stage_weights(shared, image, {left, top}, c, thread);
        });
        auto before = sums;
        matrix_phase(block, [&](unsigned thread, auto& cores) {
          sums[thread] = before[thread];
          for (int row = 0; row < min_of(part_height, sides.height - top); ++row)
            add_row(shared, row, thread, cores, sums[thread]);
        });
      }
    }
    block.warp_phase([&](unsigned thread) {
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < 64; ++i) {
        const point at{tile.x + corner_of(thread).x + i / 4 % 8 * 8 + int(thread % 4) * 2 + i % 2,
                       tile.y + corner_of(thread).y + i / 32 * 16 + i / 2 % 2 * 8 + int(thread % 32 / 4)};
        if (contains(this->results.size, at.x, at.y))
          this->results(image, c, at.x, at.y) = sums[thread].values[i / 32][i / 4 % 8][i % 4];
      }
    });
  }

 private:
  /// Of a warp's results, in the tile.
  GPUIMG_DETAIL_INLINE static point corner_of(unsigned thread) {
    return {int(thread / 32 % 2) * 64, int(thread / 64) * 32};
  }

  /// What lies past the image's edges meets only zeros, or results that are dropped.
  template <class Source>
  GPUIMG_DETAIL_INLINE static void stage_pixels(storage& shared, const Source& source, point corner, int c,
                                                unsigned thread) {
    constexpr int across = staged_width / length;
    for (int i = int(thread); i < (64 + part_height) * across; i += threads) {
      const auto run = read_run<length>(source, corner.x + i % across * length, corner.y + i / across);
      store_aligned<length>(&shared.pixels[i / across][i % across * length],
                            make_run<std::uint8_t, length>([&](int n) { return picked_channel(run[n], c); }));
    }
  }

  GPUIMG_DETAIL_INLINE void stage_weights(storage& shared, int image, point corner, int c, unsigned thread) const {
    constexpr int across = (part_width + 2 * margin) / 4;
    for (int i = int(thread); i < part_height * across; i += threads) {
      word four = 0;
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < 4; ++n) {
        const int x = i % across * 4 + n - margin;
        if (word(x) < part_width && contains(this->pattern.size, corner.x + x, corner.y + i / across))
          four |= this->pattern(image, c, corner.x + x, corner.y + i / across) << 8 * n;
      }
      shared.weights[i / across][i % across] = four;
    }
  }

  template <class Cores>
  GPUIMG_DETAIL_INLINE static void add_row(const storage& shared, int row, unsigned thread, Cores& cores,
                                           warp_sums& sums) {
    // Result `group` weighs the pixels of word `member` by the template from 4·member - group on. Here is that word of
    // the template for every eighth column, from -24 on.
    const unsigned first = margin + thread % 4 * 4 - thread % 32 / 4;
    word weights[14] = {};
    GPUIMG_DETAIL_UNROLL
    for (int i = 2; i < 12; ++i) {
      const word* const at = shared.weights[row] + int(first / 4) + 2 * (i - 3);
      weights[i] = shift_bytes(at[0], at[1], first);
    }
    GPUIMG_DETAIL_UNROLL
    for (int column = 0; column < 128; column += 32) {
      word halves[2][4];
      GPUIMG_DETAIL_UNROLL
      for (int half = 0; half < 2; ++half)
        load_quarters(halves[half], &shared.pixels[corner_of(thread).y + row][corner_of(thread).x + column + 16 * half],
                      pitch, thread);
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < 16; ++i) {
        const int lines = i / 8 * 2;
        const int from = column / 8 - i % 8 + 3;
        if (from < 0 || from >= 12) continue;
        const word bytes[] = {halves[0][lines], halves[0][lines + 1], halves[1][lines], halves[1][lines + 1]};
        cores.template add_product<false>(sums.values[i / 8][i % 8], bytes, weights[from], weights[from + 2]);
      }
    }
  }
};

template <class P, memory_space Space>
using correlate_pass = std::conditional_t<has_byte_channels<P> && (emulates_gpu || Space == memory_space::device),
                                          correlate_bytes<P>, correlate_plainly<P>>;

}  // namespace gpuimg::detail
