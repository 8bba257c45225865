// The Band engine: weighted means of bytes as two products with banded matrices, which the tensor cores work out
// exactly.
#pragma once

#include <gpuimg/core/tensor_cores.cuh>
#include <gpuimg/engine/finished_tile.cuh>
#include <gpuimg/engine/plain_engine.cuh>
#include <gpuimg/step/stencilled.cuh>

namespace gpuimg::detail {

/// A block moves down its tile in bands of 32 rows. It stages a band's bytes as they lie in memory, channels and all:
/// the matrix across has zeros between a channel's weights. Each warp has 32 bytes of a row. The sums across come out
/// in just the threads that must feed them to the product down, so each thread keeps its own, for as many bands as the
/// taps span. They have 16 bits, and go in as a low and a high byte.
template <class Source, class Destination>
struct band_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using core_pixel = pixel_t<core_type>;
  using shape = tuning::band;
  using output = finished_tile<Source, Destination>;
  static constexpr engine_traits traits{.name = "band",
                                        .threads = shape::threads,
                                        .registers = shape::registers,
                                        .prepares = true,
                                        .sizes_storage = true,
                                        .is_long = true};

  static constexpr int threads = shape::threads;
  static constexpr int count = channel_count<core_pixel>;
  static constexpr int rows = 32;
  static constexpr int width = threads / count / 16 * 16;
  static constexpr int result_pitch = threads + vector_bytes;
  static constexpr int load_length = count == 3 ? 8 : 16 / count;
  static constexpr int widest = widest_in_one_kernel<core_pixel>;
  static constexpr int zero_weights = 32;  ///< Before each table.

  /// One thread's share of a band's sums across, for 16 bytes of each row.
  struct band_sums {
    word halves[2][2][2];  ///< For the two halves of those, the low and the high bytes, of the upper and lower rows.
  };
  using kept_half = pixel_run<word, 4>;
  static constexpr int kept_band_bytes = width * count * rows * 2;

  /// How many products of 32 bytes or rows make one sum.
  GPUIMG_HOST_DEVICE static constexpr int steps_for(int taps, int stride) {
    return divide_up(max_of(taps - 1, 1) * stride, 32) + 1;
  }

  /// An odd number of vectors, so that eight rows lie in different banks.
  GPUIMG_HOST_DEVICE static constexpr int staged_pitch(int taps) {
    return threads + 32 * steps_for(taps, count) - vector_bytes;
  }

  struct storage {
    /// Word `i` holds four weights from `i` on, so that a lane finds its part of any row of a matrix in one.
    word across[zero_weights + 32 * steps_for(widest, count)];
    word down[zero_weights + 32 * steps_for(widest, 1)];
    alignas(vector_bytes) unsigned char results[rows * result_pitch];
    typename output::storage sink;
    /// The staged band, and then the earlier bands' sums.
    alignas(32) unsigned char pool[rows * staged_pitch(widest) + (steps_for(widest, 1) - 1) * kept_band_bytes];
  };

  struct plan : tile_plan<width, 0> {
    int storage_bytes;
  };

  static int storage_bytes(const Source& source) {
    const extent sides = core_of(source).stencil.sides;
    return int(sizeof(storage) - sizeof(storage::pool)) + rows * staged_pitch(sides.width) +
           (steps_for(sides.height, 1) - 1) * kept_band_bytes;
  }

  static bool can_run(const Source& source) {
    const tuning::chip chip = current_chip<Source>();
    return chip.generation >= 8 &&
           storage_bytes(source) + tuning::reserved_bytes + table_bytes<Source> + int(sizeof source) <=
               chip.shared_bytes;
  }

  /// A tall tile spends less on the bands above its first row, so tiles are as few as still fill the GPU.
  static plan make_plan(const Source& source, int images) {
    const tuning::chip chip = current_chip<Source>();
    const int at_once =
        chip.multiprocessors * clamp(chip.shared_bytes / (storage_bytes(source) + tuning::reserved_bytes), 1,
                                     tuning::blocks_for(shape::registers, threads));
    const extent size = source.size();
    const int in_a_column =
        max_of(int(at_once / (double(divide_up(size.width, width)) * images)), divide_up(size.height, shape::tallest));
    const int height = size_varies<Source> ? 2 * rows : divide_up(size.height, in_a_column);
    return {{round_up(height, rows)}, storage_bytes(source)};
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect, const plan&) {
    const auto& stencil = core_of(source).stencil;
    block.warp_phase([&](unsigned thread) {
      fill_table<count, false>(shared.across, stencil.sides.width, thread,
                               [&](int tap) { return stencil.weight_across(tap, stencil.sides.width); });
      fill_table<1, true>(shared.down, stencil.sides.height, threads - 1 - thread,
                          [&](int tap) { return stencil.weight_down(tap, stencil.sides.height); });
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan&) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750  // Such code has no product of bytes, on any chip.
    return plain_engine<Source, Destination>::template write<threads>(block, source, destination, tile);
#endif
    tile = output::trimmed(block, destination, tile, {16, rows});
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    const rect read = core.reach(area);
    const bool is_upside_down = core_area(source, {tile.x, tile.y, 1, 1}).y != area.y;
    const int earlier_bands = steps_for(core.stencil.sides.height, 1) - 1;
    const int pitch = staged_pitch(core.stencil.sides.width);
    const int bytes = tile.width * count;
    unsigned char* const kept = shared.pool + rows * pitch;
    typename Block::template per_thread<band_sums[2]> newest;

    GPUIMG_DETAIL_NO_UNROLL
    for (int top = -earlier_bands * rows, oldest = 0; top < tile.height; top += rows) {
      const int y = read.y + top + earlier_bands * rows;
      stage(block, shared.pool, pitch, core.source, {read.x, y, read.width, min_of(rows, read.y + read.height - y)});
      block.warp_phase([&](unsigned thread) {
        if (int(thread / 32 * 32) >= bytes) return;
        with_tensor_cores(thread, [&](unsigned lane, auto& cores) {
          filter_across(cores, newest[lane], shared, pitch, steps_for(core.stencil.sides.width, count), lane);
        });
        if (top < 0) return;
        with_tensor_cores(thread, [&](unsigned lane, auto& cores) {
          filter_down(cores, shared, core.stencil, kept, {oldest, earlier_bands}, newest[lane], lane);
        });
      });
      block.phase([&](unsigned thread) {
        if (int(thread / 32 * 32) < bytes) keep(kept + oldest * kept_band_bytes, newest[thread], thread);
      });
      oldest = oldest + 1 < earlier_bands ? oldest + 1 : 0;
      if (top < 0) continue;
      const rect band{tile.x, tile.y + (is_upside_down ? tile.height - rows - top : top), tile.width, rows};
      output::template write<channels_of<core_pixel>>(block, shared.sink, source, destination, band, shared.results,
                                                      result_pitch);
    }
  }

 private:
  /// The earlier bands' sums, as a ring.
  struct ring {
    int oldest;
    int count;
  };

  /// Across, a word holds four bytes of a row. Down, it holds two pairs of rows that are eight apart.
  template <int Stride, bool IsDown, class Weight>
  GPUIMG_DETAIL_INLINE static void fill_table(word* table, int taps, unsigned thread, Weight weight) {
    GPUIMG_DETAIL_NO_UNROLL
    for (int i = int(thread); i < zero_weights + 32 * steps_for(taps, Stride); i += threads) {
      word four = 0;
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < 4; ++k) {
        const auto at = word(i - zero_weights + (IsDown ? k / 2 * 8 + k % 2 : k));
        if (at % Stride == 0 && at / Stride < word(taps)) four |= weight(int(at / Stride)) << 8 * k;
      }
      table[i] = four;
    }
  }

  /// Whole runs first, whatever they hold past the image's sides, and then the border there. A warp has four rows.
  template <class Block>
  GPUIMG_DETAIL_INLINE static void stage(Block block, unsigned char* band, int pitch, const input_type& input,
                                         rect area) {
    const interval inside{clamp(-area.x, 0, area.width), clamp(input.size().width - area.x, 0, area.width)};
    block.warp_phase([&](unsigned thread) {
      if (const int row = int(thread / 8); row < area.height)
        stage_row(band + row * pitch, input, {area.x, area.y + row}, inside, int(thread % 8));
    });
    block.phase([&](unsigned thread) {
      const int top = int(thread / 32) * 4;
      GPUIMG_DETAIL_NO_UNROLL
      for (int i = int(thread % 32); i < area.width - (inside.end - inside.first); i += 32) {
        add_border(band + top * pitch, pitch, input, {area.x, area.y + top, area.width, min_of(area.height - top, 4)},
                   i < inside.first ? i : i + inside.end - inside.first);
      }
    });
  }

  /// For column `x` of the staged `area`. What the border shows there has as a rule been staged too.
  GPUIMG_DETAIL_INLINE static void add_border(unsigned char* staged, int pitch, const input_type& input, rect area,
                                              int x) {
    using one = pixel_run<channels_of<core_pixel>, 1>;
    int shown = -1;
    if constexpr (!has_constant_border<input_type>)
      shown = input.border.inside(area.x + x, input.size().width) - area.x;
    GPUIMG_DETAIL_NO_UNROLL
    for (int row = 0; row < area.height; ++row, staged += pitch) {
      store_aligned<natural_width(count)>(
          staged + x * count, word(shown) < word(area.width) ? load_whole<one>(staged + shown * count)
                                                             : unpack_run(as_run(input(area.x + x, area.y + row))));
    }
  }

  /// Eight lanes share a row.
  GPUIMG_DETAIL_INLINE static void stage_row(unsigned char* row, const input_type& input, point from, interval columns,
                                             int lane) {
    constexpr int grain = 8;
    constexpr int loads = count == 3 ? 2 : 3;  // In flight, which is a whole row unless it has many taps.
    constexpr int stride = 8 * load_length;
    const auto put = [&](int x, const pixel_run<core_pixel, load_length>& run) {
      store_aligned<natural_width(load_length * count)>(row + x * count, unpack_run(run));
    };
    int x = (columns.first / load_length + lane) * load_length;
    if (x >= columns.end) return;
    if constexpr (has_constant_border<input_type>) {
      if (word(from.y) >= word(input.size().height)) {
        for (; x < columns.end; x += stride) put(x, repeated<load_length>(input.border.value));
        return;
      }
    } else {
      from.y = input.border.inside(from.y, input.size().height);
    }
    if (!can_load_chain<load_length, grain>(input.source, {from.x + x, from.y, columns.end + load_length - x, 1})) {
      GPUIMG_DETAIL_NO_UNROLL
      for (; x < columns.end; x += stride) put(x, gather_rarely<load_length>(input.source, from.x + x, from.y));
      return;
    }
    GPUIMG_DETAIL_NO_UNROLL
    for (; x < columns.end; x += loads * stride) {
      pixel_run<core_pixel, load_length> loaded[loads];
      const auto place = [&](int n) { return x + n * stride < columns.end ? x + n * stride : x; };
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < loads; ++n)
        loaded[n] = load_chain<load_length, grain>(input.source, from.x + place(n), from.y);
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < loads; ++n) put(place(n), loaded[n]);
    }
  }

  /// The product's rows and columns may stand for anything, and are chosen so that no value changes thread or needs
  /// more than a byte permutation. A lane ends with four rows of a column in a word, and after the product down with
  /// four neighbouring bytes of a row.
  template <class Cores>
  GPUIMG_DETAIL_INLINE static void filter_across(Cores& cores, band_sums (&made)[2], const storage& shared, int pitch,
                                                 int steps, unsigned thread) {
    const int group = int(thread % 32 / 4);
    const int member = int(thread % 4);
    const word* weights = shared.across + zero_weights + 4 * member - (group / 2 * 4 + group % 2);
    const unsigned char* bytes = shared.pool + thread / 32 * 32;
    word sums[2][4][4] = {};
    word before[] = {weights[-16], weights[-18]};
    const auto add_step = [&] {
      word front[4];
      word back[4];
      load_quarters(front, bytes, pitch, thread);
      load_quarters(back, bytes + 16, pitch, thread);
      // The matrix for the next 16 bytes is the same one, 16 bytes on.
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
      const auto pair = [&](int eighth) {
        const word* const two = sums[part][2 * lower + eighth] + 2 * half;
        return permute_bytes(two[0], two[1], byte_order(0, 4, 1, 5));
      };
      made[part].halves[half][0][lower] = permute_bytes(pair(0), pair(1), byte_order(0, 1, 4, 5));
      made[part].halves[half][1][lower] = permute_bytes(pair(0), pair(1), byte_order(2, 3, 6, 7));
    }
  }

  /// A row of three-byte pixels ends in the middle of the last warp.
  GPUIMG_DETAIL_INLINE static bool has_part(unsigned thread, int part) {
    return width * count == threads || part == 0 || thread < threads - 32;
  }

  GPUIMG_DETAIL_INLINE static word kept_at(unsigned thread, int part, int half) {
    return (((thread / 32 * 2 + part) * 2 + half) * 32 + thread % 32) * vector_bytes;
  }

  GPUIMG_DETAIL_INLINE static void keep(unsigned char* band, const band_sums (&sums)[2], unsigned thread) {
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (has_part(thread, n / 2))
        store_aligned<vector_bytes>(band + kept_at(thread, n / 2, n % 2),
                                    from_bytes<kept_half>(sums[n / 2].halves[n % 2]));
    }
  }

  template <class Cores, class Stencil>
  GPUIMG_DETAIL_INLINE static void filter_down(Cores& cores, storage& shared, const Stencil& stencil,
                                               const unsigned char* kept, ring earlier, const band_sums (&newest)[2],
                                               unsigned thread) {
    const int group = int(thread % 32 / 4);
    const int member = int(thread % 4);
    GPUIMG_DETAIL_UNROLL
    for (int part = 0; part < 2 && has_part(thread, part); ++part) {
      word sums[2][2][2][4] = {};  // For the upper and lower rows, and then as `band_sums`.
      const auto add_band = [&](const band_sums& band, int step) {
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
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < 16; ++n) sums[n / 8][n / 4 % 2][0][n % 4] = stencil.half;
      add_band(newest[part], earlier.count);
      int step = 0;
      int at = earlier.oldest;
      GPUIMG_DETAIL_NO_UNROLL
      do {
        const auto half = [&](int which) {
          return load_whole<kept_half>(kept + at * kept_band_bytes + kept_at(thread, part, which));
        };
        const kept_half both[] = {half(0), half(1)};
        add_band(from_bytes<band_sums>(both), step);
        at = at + 1 < earlier.count ? at + 1 : 0;
      } while (++step < earlier.count);

      GPUIMG_DETAIL_UNROLL
      for (int eighth = 0; eighth < 4; ++eighth) {
        const auto pair = [&](int half) {
          const auto& planes = sums[eighth / 2][half];
          const auto total = [&](int i) { return planes[0][i] + (planes[1][i] << 8); };
          return stencil.finish({total(eighth % 2 * 2), total(eighth % 2 * 2 + 1)}).halves;
        };
        store_aligned<4>(
            shared.results + (8 * eighth + group) * result_pitch + thread / 32 * 32 + 16 * part + 4 * member,
            pixel_run<word, 1>{permute_bytes(pair(0), pair(1), byte_order(0, 2, 4, 6))});
      }
    }
  }
};

}  // namespace gpuimg::detail
