// A weighted mean of bytes as two products with Toeplitz matrices, which the tensor cores work out exactly.
#pragma once

#include <gpuimg/detail/policy/stencil_shapes.cuh>
#include <gpuimg/detail/thread/pixel_run.cuh>
#include <gpuimg/detail/thread/tensor_cores.cuh>
#include <gpuimg/memory/word_access.cuh>

namespace gpuimg::detail {

/// Filters bands of 32 rows of `Count` interleaved channels. The matrix across has zeros between a channel's weights,
/// so the bytes stay as they lie in memory. A warp makes 32 bytes of each row, as two *parts* of 16.
///
/// The instruction fixes which of a product's lines and outputs a lane holds (see detail/thread/tensor_cores.cuh), but
/// not which bytes and rows those stand for. They are chosen so that each lane gets the very sums across that it must
/// feed to the product down, and then four neighbouring results. For lane 4·group + member, in each part:
///
///   across   Lines are bytes of the result. Line `group` is byte `byte_of(group)`, and line `group` + 8 is two bytes
///            further on. Those are the part's two *halves*. Outputs are rows, eight to a product, so the lane gets the
///            rows 2·member and 2·member + 1 of every eight.
///   down     Lines are rows of the result, and output `group` is that same byte of a half. The lane gets the outputs
///            2·member and 2·member + 1 of both halves, which are the four bytes from 4·member on.
///
/// A sum across has 16 bits, so it goes into the product down twice: as its low byte and as its high byte.
template <int Count, int MostTaps, class SinkStorage>
struct toeplitz_products {
  static constexpr int threads = tuning::matrix_stencil::threads;
  static constexpr int rows = 32;
  static constexpr int width = threads / Count / 16 * 16;  ///< In pixels.
  static constexpr int result_pitch = threads + vector_bytes;
  static constexpr int kept_band_bytes = width * Count * rows * 2;
  static constexpr int zero_weights = 32;  ///< Before each table.

  /// A lane's sums across for one part of a band.
  struct part_sums {
    word halves[2][2][2];  ///< By half, by low or high byte, and by upper or lower 16 rows. A word holds four rows.
  };

  /// Where the earlier bands' sums are kept.
  struct ring {
    const unsigned char* bands;
    int oldest;
    int count;
  };

  /// How many products of 32 bytes or rows make one sum.
  GPUIMG_HOST_DEVICE static constexpr int steps_for(int taps, int stride) {
    return divide_up(max_of(taps - 1, 1) * stride, 32) + 1;
  }

  GPUIMG_HOST_DEVICE static constexpr int table_words(int taps, int stride) {
    return zero_weights + 32 * steps_for(taps, stride);
  }

  /// An odd number of vectors, so that eight rows lie in different banks.
  GPUIMG_HOST_DEVICE static constexpr int staged_pitch(int taps) {
    return threads + 32 * steps_for(taps, Count) - vector_bytes;
  }

  GPUIMG_HOST_DEVICE static constexpr int pool_bytes(extent sides) {
    return rows * staged_pitch(sides.width) + (steps_for(sides.height, 1) - 1) * kept_band_bytes;
  }

  struct storage {
    word across[table_words(MostTaps, Count)];
    word down[table_words(MostTaps, 1)];
    alignas(vector_bytes) unsigned char results[rows * result_pitch];
    SinkStorage sink;
    alignas(32) unsigned char pool[pool_bytes({MostTaps, MostTaps})];  ///< The staged band, and then the ring.
  };

  /// Each line of a Toeplitz matrix is the line before it, shifted. So a table whose word `i` holds four weights from
  /// `i` on serves for all lines. Across, those weigh four neighbouring bytes. Down, they weigh two pairs of rows that
  /// are eight apart, as a word of `part_sums` holds them.
  template <bool IsDown, class Weight>
  GPUIMG_DETAIL_INLINE static void fill_table(word* table, int taps, unsigned thread, Weight weight) {
    constexpr int stride = IsDown ? 1 : Count;
    GPUIMG_DETAIL_NO_UNROLL
    for (int i = int(thread); i < table_words(taps, stride); i += threads) {
      word four = 0;
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < 4; ++k) {
        const auto at = word(i - zero_weights + (IsDown ? k / 2 * 8 + k % 2 : k));
        if (at % stride == 0 && at / stride < word(taps)) four |= weight(int(at / stride)) << 8 * k;
      }
      table[i] = four;
    }
  }

  /// Sums the staged band across, in `steps` of 32 bytes.
  template <class Cores>
  GPUIMG_DETAIL_INLINE static void filter_across(Cores& cores, part_sums (&made)[2], const storage& shared, int pitch,
                                                 int steps, unsigned thread) {
    const int group = int(thread % 32 / 4);
    const int member = int(thread % 4);
    // A result that lies n bytes further on finds its weights n words earlier.
    const word* weights = shared.across + zero_weights + 4 * member - byte_of(group);
    const unsigned char* bytes = shared.pool + thread / 32 * 32;
    word sums[2][4][4] = {};  // By part, and by eight rows.
    word before[] = {weights[-16], weights[-18]};
    const auto add_step = [&] {
      word front[4];
      word back[4];
      load_quarters(front, bytes, pitch, thread);
      load_quarters(back, bytes + 16, pitch, thread);
      // The second part's matrix is the first's, 16 bytes on, so all its words have been loaded.
      const word matrices[2][4] = {{weights[0], weights[-2], weights[16], weights[14]},
                                   {before[0], before[1], weights[0], weights[-2]}};
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < 8; ++n)
        cores.template add_product<false>(sums[n / 4][n % 4], matrices[n / 4], front[n % 4], back[n % 4]);
      before[0] = matrices[0][2];
      before[1] = matrices[0][3];
      weights += 32;
      bytes += 32;
    };
    add_step();  // Outside the loop, it needs no registers set to zero.
    GPUIMG_DETAIL_NO_UNROLL
    do {
      add_step();
    } while (--steps > 1);

    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 8; ++n) {
      const int part = n / 4, half = n / 2 % 2, lower = n % 2;
      // The low bytes of two rows' sums, and then their high bytes.
      const auto two_rows = [&](int eight) {
        const word* const two = sums[part][2 * lower + eight] + 2 * half;
        return permute_bytes(two[0], two[1], byte_order(0, 4, 1, 5));
      };
      made[part].halves[half][0][lower] = permute_bytes(two_rows(0), two_rows(1), byte_order(0, 1, 4, 5));
      made[part].halves[half][1][lower] = permute_bytes(two_rows(0), two_rows(1), byte_order(2, 3, 6, 7));
    }
  }

  /// Stores a lane's sums as one `band` of the ring. Only that lane reads them again.
  GPUIMG_DETAIL_INLINE static void keep(unsigned char* band, const part_sums (&sums)[2], unsigned thread) {
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (has_part(thread, n / 2))
        store_aligned<vector_bytes>(band + kept_at(thread, n / 2, n % 2),
                                    from_bytes<kept_half>(sums[n / 2].halves[n % 2]));
    }
  }

  /// Sums the `earlier` bands and the `newest` down, and writes 32 rows of means to the results.
  template <class Cores, class Stencil>
  GPUIMG_DETAIL_INLINE static void filter_down(Cores& cores, storage& shared, const Stencil& stencil, ring earlier,
                                               const part_sums (&newest)[2], unsigned thread) {
    const int group = int(thread % 32 / 4);
    const int member = int(thread % 4);
    GPUIMG_DETAIL_UNROLL
    for (int part = 0; part < 2 && has_part(thread, part); ++part) {
      word sums[2][2][2][4] = {};  // By upper or lower 16 rows of the result, by half, and by low or high byte.
      const auto add_band = [&](const part_sums& band, int step) {
        GPUIMG_DETAIL_UNROLL
        for (int lower = 0; lower < 2; ++lower) {
          const word* const own = shared.down + zero_weights + 32 * step + 2 * member - group - 16 * lower;
          const word matrix[] = {own[0], own[-8], own[16], own[8]};
          GPUIMG_DETAIL_UNROLL
          for (int n = 0; n < 4; ++n) {
            const word* const values = band.halves[n / 2][n % 2];
            cores.template add_product<false>(sums[lower][n / 2][n % 2], matrix, values[0], values[1]);
          }
        }
      };
      // The sums of the low bytes start from what rounds the mean.
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < 16; ++n) sums[n / 8][n / 4 % 2][0][n % 4] = stencil.half;
      add_band(newest[part], earlier.count);
      int step = 0;
      int at = earlier.oldest;
      GPUIMG_DETAIL_NO_UNROLL
      do {
        const auto half = [&](int which) {
          return load_whole<kept_half>(earlier.bands + at * kept_band_bytes + kept_at(thread, part, which));
        };
        const kept_half both[] = {half(0), half(1)};
        add_band(from_bytes<part_sums>(both), step);
        at = at + 1 < earlier.count ? at + 1 : 0;
      } while (++step < earlier.count);

      GPUIMG_DETAIL_UNROLL
      for (int eight = 0; eight < 4; ++eight) {
        const auto two_means = [&](int which) {
          const auto& planes = sums[eight / 2][which];
          const auto total = [&](int i) { return planes[0][i] + (planes[1][i] << 8); };
          return stencil.finish({total(eight % 2 * 2), total(eight % 2 * 2 + 1)}).halves;
        };
        store_aligned<4>(
            shared.results + (8 * eight + group) * result_pitch + thread / 32 * 32 + 16 * part + 4 * member,
            pixel_run<word, 1>{permute_bytes(two_means(0), two_means(1), byte_order(0, 2, 4, 6))});
      }
    }
  }

 private:
  using kept_half = pixel_run<word, 4>;

  /// 0, 1, 4, 5, 8, 9, 12, 13.
  GPUIMG_DETAIL_INLINE static int byte_of(int group) { return group / 2 * 4 + group % 2; }

  /// A row of three-byte pixels ends in the middle of the last warp.
  GPUIMG_DETAIL_INLINE static bool has_part(unsigned thread, int part) {
    return width * Count == threads || part == 0 || thread < threads - 32;
  }

  /// Neighbouring lanes keep neighbouring vectors, which is free of bank conflicts.
  GPUIMG_DETAIL_INLINE static word kept_at(unsigned thread, int part, int half) {
    return (((thread / 32 * 2 + part) * 2 + half) * 32 + thread % 32) * vector_bytes;
  }
};

}  // namespace gpuimg::detail
