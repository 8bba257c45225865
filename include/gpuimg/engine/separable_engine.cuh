// The Separable engine: wide filters, across into shared memory and then down, in one launch.
#pragma once

#include <gpuimg/engine/byte_matrix.cuh>
#include <gpuimg/engine/outside.cuh>
#include <gpuimg/engine/tile_weights.cuh>

namespace gpuimg::detail {

/// The source passes through shared memory in bands of 32 rows, laid out in quads. Across, a warp takes one column
/// and each lane one row; down, a warp takes one row and each lane one column. So all lanes share their weights,
/// and all are busy at any ratio.
///
/// The `Segmented` form sums a window that is too long for shared memory a part at a time. It carries its sums in
/// registers, so it makes at most one column and one row a warp at a time. A taller tile is made in parts.
template <class Source, class Destination, bool Segmented>
struct separable_engine {
  using core_type = core_t<Source>;
  using core_pixel = pixel_t<core_type>;
  using kernel_type = decltype(core_type::kernel);
  using middle_pixel = typename kernel_type::middle_pixel;
  using across_sum = typename kernel_type::across_sum;
  using down_sum = typename kernel_type::down_sum;
  using channel = channel_t<core_pixel>;
  using middle = channel_t<middle_pixel>;
  static constexpr int count = channel_count<core_pixel>;
  using source_quad = quad<channel, count>;
  using sum_quad = quad<middle, count>;
  using across_weights = tile_weights<decltype(kernel_type::horizontal), channel, Segmented>;
  using down_weights = tile_weights<decltype(kernel_type::vertical), middle, Segmented>;

  using shape = tuning::separable;
  using writer = tile_writer<Destination, shape>;
  using plan = std::conditional_t<Segmented, segmented_plan, separable_plan>;
  static constexpr int early_blocks = 0;
  static constexpr int threads = shape::threads;
  static constexpr bool bare = std::is_same_v<Source, core_type> && memory_view<source_t<core_type>> &&
                               memory_view<Destination> && !packs_itself<core_pixel>;
  static constexpr int registers = shape::registers(sizeof(across_sum), Segmented, bare);
  static constexpr int pool_bytes = shape::shared_bytes - sizeof(typename writer::storage);

  struct storage {
    alignas(32) unsigned char pool[pool_bytes];
    typename across_weights::storage across;
    typename down_weights::storage down;
    typename writer::storage output;
    point corner;  ///< The tile's. The sums across leave no register to hold it in.
  };

  GPUIMG_HOST_DEVICE static plan make_plan(const Source& source, int images) {
    const kernel_type& kernel = core_of(source).kernel;
    constexpr quad_sizes across{source_quad::bytes, sizeof(typename across_weights::weights),
                                fits_matrices<channel, count>};
    constexpr quad_sizes down{sum_quad::bytes, sizeof(typename down_weights::weights), fits_matrices<middle, count>};
    const separable_plan one_part = plan_separable(kernel.horizontal, kernel.vertical,
                                                   {source.size(), images, writer::multiple}, pool_bytes, across, down);
    if constexpr (Segmented) {
      return plan_parts(one_part, kernel.horizontal, kernel.vertical, source.size().height);
    } else {
      return one_part;
    }
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile,
                                           const plan& planned) {
    if (is_outside(source, tile)) return;
    const across_weights across = weights_across(shared, source, tile, planned);
    const down_weights down = weights_down(shared, source, tile, planned);
    block.phase([&](unsigned thread) {
      if (thread == 0) shared.corner = {tile.x, tile.y};
      across.find_taps(int(thread));
      if constexpr (!Segmented) down.find_taps(int(thread) - shape::lanes);
    });
    if constexpr (!Segmented) {
      across.turn_to(block, across.all(), true);
      down.turn_to(block, down.all(), true);
    }
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned) {
    if (write_if_outside<writer>(block, shared.output, source, destination, tile)) return;
    interval held{};
    if constexpr (Segmented) {
      const int bottom = min_of(tile.y + tile.height, destination.size().height);
      GPUIMG_DETAIL_NO_UNROLL
      for (rect part{tile.x, tile.y, tile.width, planned.down.outputs}; part.y < bottom; part.y += part.height) {
        block.phase([](unsigned) {});  // The part before may still be being written.
        block.phase([&](unsigned thread) {
          if (thread == 0) shared.corner = {part.x, part.y};
          weights_down(shared, source, part, planned).find_taps(int(thread));
        });
        make_part(block, shared, source, destination, part, planned, held);
      }
    } else {
      make_part(block, shared, source, destination, tile, planned, held);
    }
  }

 private:
  /// `held` is the source rows, in quads, whose sums across are in shared memory.
  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_part(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, const plan& planned,
                                             [[maybe_unused]] interval& held) {
    const core_type& core = core_of(source);
    unsigned char* const sums = shared.pool + planned.sums_at;
    unsigned char* const band = shared.pool + planned.band_at;
    const across_weights across = weights_across(shared, source, tile, planned);
    const down_weights down = weights_down(shared, source, tile, planned);

    const interval all_rows = down.all();
    const auto filter_across = [&](interval rows) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int top = rows.first; top < rows.end; top += shape::lanes / 4) {
        const band_job job{band,
                           {4 * top, min_of(4 * top + shape::lanes, 4 * rows.end)},
                           sums + (top - rows.first) * sum_quad::bytes,
                           planned.down.pitch};
        if constexpr (Segmented) {
          filter_band_in_segments(block, core.source, across, job, held.end == 0 && top == all_rows.first);
        } else {
          filter_band(block, core.source, across, job);
        }
      }
    };
    const auto own_tile = [&] { return rect{shared.corner.x, shared.corner.y, tile.width, tile.height}; };
    const auto output_of = [&](unsigned thread, int y) {
      const rect area = core_area(source, own_tile());
      const rect at = core_area(source, {own_tile().x + writer::column_of(thread), y, 1, 1});
      return point{clamp(at.x - area.x, 0, area.width - 1), clamp(at.y - area.y, 0, area.height - 1)};
    };
    const auto filter_down = [&](down_sum sum, interval rows, point at) {
      down.add_line(sum, sums + at.x * planned.down.pitch * sum_quad::bytes, rows, at.y);
      return sum;
    };
    const auto write_with = [&](auto core_pixel_at) {
      writer::write(block, shared.output, destination, own_tile(), [&](unsigned thread, int x, int y) {
        const auto run = as_run(core_pixel_at(thread, output_of(thread, y)));
        return writer::share_at(x, [&](int, int) { return finish_steps(source, run, x, y); });
      });
    };

    if constexpr (Segmented) {
      typename Block::template per_thread<down_sum> carried;
      GPUIMG_DETAIL_NO_UNROLL
      for (int first = all_rows.first; first < all_rows.end; first += planned.down.segment) {
        const interval rows = down.segment_from(first);
        down.turn_to(block, rows, first == all_rows.first);
        if (rows.first != held.first || rows.end != held.end) filter_across(rows);
        held = rows;
        block.phase([&](unsigned thread) {
          carried[thread] = filter_down(first == all_rows.first ? down_sum{} : carried[thread], rows,
                                        output_of(thread, tile.y + int(thread / shape::lanes)));
        });
      }
      write_with([&](unsigned thread, point) { return carried[thread].template finish<core_pixel>(); });
    } else {
      filter_across(all_rows);
      if constexpr (has_matrices && fits_matrices<middle, count>) {
        // The results change hands in the band's place.
        auto* const results = reinterpret_cast<middle_pixel*>(band);
        matrix_phase(block, [&](unsigned thread, auto& cores) {
          filter_as_matrices<count>(cores, down, sums, round_up(tile.width, 2), thread,
                                    [&](int column, int row, int c, auto left, auto right) {
                                      results[row * shape::lanes + column][c] = finish_sum<middle>(left);
                                      results[row * shape::lanes + column + 1][c] = finish_sum<middle>(right);
                                    });
        });
        write_with([&](unsigned, point at) { return pack<core_pixel>(results[at.y * shape::lanes + at.x]); });
      } else {
        write_with([&](unsigned, point at) { return filter_down({}, all_rows, at).template finish<core_pixel>(); });
      }
    }
  }

  GPUIMG_DETAIL_INLINE static across_weights weights_across(storage& shared, const Source& source, rect tile,
                                                            const plan& planned) {
    return {core_of(source).kernel.horizontal,
            planned.across,
            shared.across,
            shared.pool,
            reinterpret_cast<double*>(shared.pool + planned.band_at),
            core_area(source, tile).x,
            core_of(source).size().width};
  }

  GPUIMG_DETAIL_INLINE static down_weights weights_down(storage& shared, const Source& source, rect tile,
                                                        const plan& planned) {
    return {core_of(source).kernel.vertical,
            planned.down,
            shared.down,
            shared.pool + planned.down_weights_at,
            reinterpret_cast<double*>(shared.pool + planned.band_at),
            core_area(source, tile).y,
            core_of(source).size().height};
  }

  /// Some source rows to stage in `band`, and to filter across into `sums`, which has a line for each column.
  struct band_job {
    unsigned char* band;
    interval rows;
    unsigned char* sums;
    int sums_pitch;

    GPUIMG_DETAIL_INLINE middle* slot(int row, int column, int c) const {
      return reinterpret_cast<middle*>(sums) + ((column * sums_pitch + (row >> 2)) * count + c) * 4 + (row & 3);
    }

    GPUIMG_DETAIL_INLINE across_sum filter(const across_weights& across, across_sum sum, interval segment, int row,
                                           int column) const {
      across.add_line(sum, band + row * across.plan.pitch * source_quad::bytes, segment, column);
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < count; ++c) *slot(row, column, c) = finish_sum<middle>(sum.of[c]);
      return sum;
    }
  };

  template <class Block, class Input>
  GPUIMG_DETAIL_INLINE static void filter_band(Block block, const Input& input, const across_weights& across,
                                               const band_job& job) {
    const int rows = job.rows.end - job.rows.first;
    block.phase([&](unsigned thread) { stage(input, job.band, across.plan.pitch, across.all(), job.rows, thread); });
    if constexpr (has_matrices && fits_matrices<channel, count>) {
      matrix_phase(block, [&](unsigned thread, auto& cores) {
        filter_as_matrices<count>(
            cores, across, job.band, rows, thread, [&](int row, int column, int c, auto upper, auto lower) {
              const auto both = make_run<middle, 2>([&](int i) { return finish_sum<middle>(i == 0 ? upper : lower); });
              store_aligned<natural_width(both.bytes)>(reinterpret_cast<unsigned char*>(job.slot(row, column, c)),
                                                       both);
            });
      });
    } else {
      block.phase([&](unsigned thread) {
        const int row = int(thread % shape::lanes);
        if (row >= rows) return;
        GPUIMG_DETAIL_NO_UNROLL
        for (int column = int(thread / shape::lanes); column < across.plan.outputs; column += shape::warps)
          job.filter(across, {}, across.all(), row, column);
      });
    }
  }

  template <class Block, class Input>
  GPUIMG_DETAIL_INLINE static void filter_band_in_segments(Block block, const Input& input,
                                                           const across_weights& across, const band_job& job,
                                                           bool first_band) {
    typename Block::template per_thread<across_sum> carried;
    const interval all = across.all();
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = all.first; first < all.end; first += across.plan.segment) {
      const interval segment = across.segment_from(first);
      across.turn_to(block, segment, first_band && first == all.first);
      block.phase([&](unsigned thread) { stage(input, job.band, across.plan.pitch, segment, job.rows, thread); });
      block.phase([&](unsigned thread) {
        const int row = int(thread % shape::lanes);
        const int column = int(thread / shape::lanes);
        if (job.rows.first + row >= job.rows.end || column >= across.plan.outputs) return;
        carried[thread] = job.filter(across, first == all.first ? across_sum{} : carried[thread], segment, row, column);
      });
    }
  }

  /// Each warp stages a few rows, and has as many of their loads in flight as its registers hold.
  template <class Input>
  GPUIMG_DETAIL_INLINE static void stage(const Input& input, unsigned char* band, int pitch, interval segment,
                                         interval rows, unsigned thread) {
    constexpr int at_once = shape::lanes / shape::warps;
    const int row = int(thread / shape::lanes) * at_once;
    const int y = rows.first + row;
    if (y >= rows.end) return;
    GPUIMG_DETAIL_NO_UNROLL
    for (int q = segment.first + int(thread % shape::lanes); q < segment.end; q += shape::lanes) {
      const auto put = [&](int r, const pixel_run<pixel_t<Input>, 4>& run) {
        store_aligned<natural_width(source_quad::bytes)>(
            band + ((row + r) * pitch + q - segment.first) * source_quad::bytes, to_quad(run));
      };
      if constexpr (is_loadable<Input>()) {
        if (can_load_chain<4, 4>(input, {4 * q, y, 4, at_once})) {
          constexpr int in_flight = sizeof(pixel_t<Input>) > 12 ? at_once / 2 : at_once;
          GPUIMG_DETAIL_NO_UNROLL
          for (int first = 0; first < at_once; first += in_flight) {
            pixel_run<pixel_t<Input>, 4> runs[in_flight];
            GPUIMG_DETAIL_UNROLL
            for (int r = 0; r < in_flight; ++r) runs[r] = load_chain<4, 4>(input, 4 * q, y + first + r);
            GPUIMG_DETAIL_UNROLL
            for (int r = 0; r < in_flight; ++r) put(first + r, runs[r]);
          }
          continue;
        }
      }
      GPUIMG_DETAIL_NO_UNROLL
      for (int r = 0; r < at_once; ++r) put(r, gather_run<4>(input, 4 * q, y + r));
    }
  }
};

}  // namespace gpuimg::detail
