// The two passes that reduce an image to one result.
//
// The tiles, and the order in which their values are joined, depend only on the image's size and pixel type. So a sum
// of floats has the same bits on every chip and on the host, whatever chain gives the pixels.
//
// A measure has the types `running`, `partial` and `result`, and
//   start()                      a thread's `running` state before its first pixel;
//   add(running, pixel, place)   takes one more. Places count in row order, and come to a thread from last to first;
//   close(running)               that state as a `partial`;
//   join(partial, partial)
//   finish(partial, width)       the `result`, where a row has `width` places.
#pragma once

#include <gpuimg/detail/block/block_scan.cuh>
#include <gpuimg/detail/kernel/pass/pass.cuh>
#include <gpuimg/detail/step/masked.cuh>

namespace gpuimg::detail {

/// What the passes that measure pixels of `P` share.
template <class P, int Threads = tuning::measure<sizeof(P)>::threads>
struct measuring_pass : pass_defaults {
  using shape = tuning::measure<sizeof(P)>;
  static constexpr int threads = Threads;
  static constexpr int length = shape::length;
  static constexpr int rows_at_once = threads / shape::lanes;

  GPUIMG_HOST_DEVICE static constexpr extent tile() { return {shape::lanes * length, rows_at_once * shape::rows}; }

  /// Calls `visit(pixel, x, y)` for those of a thread's pixels that count, from the last to the first.
  template <class Source, class Visit>
  GPUIMG_DETAIL_INLINE static void each_pixel(const Source& source, rect tile, unsigned thread, Visit visit) {
    // Where that takes few registers and little code, all of a thread's loads are in flight together.
    constexpr int batch = is_loadable<Source, true> && is_plain<Source> && widest_pixel<Source> * length <= 64 &&
                                  !in_shared_memory<core_t<Source>>
                              ? shape::rows
                              : 1;
    const int x = tile.x + int(thread % shape::lanes) * length;
    const int pixels = source.size().width - x;
    if (pixels <= 0) return;
    GPUIMG_DETAIL_NO_UNROLL
    for (int row = shape::rows - batch; row >= 0; row -= batch) {
      const int top = tile.y + int(thread / shape::lanes) + row * rows_at_once;
      const auto runs = read_rows<batch>(source, x, top);
      if (pixels >= length) {
        visit_rows(runs, x, top, length, source.size().height, visit);
      } else {
        visit_rows(runs, x, top, pixels, source.size().height, visit);
      }
    }
  }

 private:
  template <int Count, class Source>
  GPUIMG_DETAIL_INLINE static auto read_rows(const Source& source, int x, int top) {
    channels<pixel_run<pixel_t<Source>, length>, Count> runs{};
    if constexpr (Count == 1) {
      runs[0] = read_run<length>(source, x, top);
    } else {
      // A row past the last is read as the last, which spares a branch between the loads.
      const auto row = [&](int r) { return min_of(top + r * rows_at_once, source.size().height - 1); };
      if (source.size().height == 0) return runs;
      const auto can_load = [&](int r, int last) {
        return can_load_chain<length, vector_bytes>(source, {x, row(r), length, row(last) - row(r) + 1});
      };
      // An aligned run is safe to load even at the image's ends. Gathering there would be this short kernel's critical
      // path.
      if constexpr (is_view<core_t<Source>, basic_view> && !may_miss_core<Source>) {
        if (contains(core_of(source).size(), core_area(source, {x, row(0), length, 1})) &&
            has_aligned_runs<length>(source, x)) {
          GPUIMG_DETAIL_UNROLL
          for (int r = 0; r < Count; ++r) runs[r] = load_aligned_run<length>(source, x, row(r));
          return runs;
        }
      }
      if (can_load(0, Count - 1)) {
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < Count; ++r) runs[r] = load_chain<length, vector_bytes>(source, x, row(r));
      } else {
        // A call waits for the loads before it, so the few rows that need one come last.
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < Count; ++r) {
          if (can_load(r, r)) runs[r] = load_chain<length, vector_bytes>(source, x, row(r));
        }
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < Count; ++r) {
          if (!can_load(r, r) && top + r * rows_at_once < source.size().height)
            runs[r] = read_rarely(source, x, row(r));
        }
      }
    }
    return runs;
  }

  template <class Source>
  GPUIMG_DETAIL_OUTLINE static pixel_run<pixel_t<Source>, length> read_rarely(const Source& source, int x, int y) {
    return read_run<length>(source, x, y);
  }

  template <class Run, int Count, class Visit>
  GPUIMG_DETAIL_INLINE static void visit_rows(const channels<Run, Count>& runs, int x, int top, int pixels, int height,
                                              Visit& visit) {
    GPUIMG_DETAIL_UNROLL
    for (int r = Count - 1; r >= 0; --r) {
      const int y = top + r * rows_at_once;
      if (y >= height) continue;
      GPUIMG_DETAIL_UNROLL
      for (int i = length - 1; i >= 0; --i) {
        if (i >= pixels) continue;
        if (const auto own = with_flag(runs[r][i]); own.counts) visit(own.value, x + i, y);
      }
    }
  }
};

template <class Measure>
struct joiner {
  const Measure& measure;

  template <class Partial>
  GPUIMG_DETAIL_INLINE Partial operator()(const Partial& a, const Partial& b) const {
    return measure.join(a, b);
  }
};

/// Reduces each tile to a partial result.
template <class P, class Measure>
struct tally_pass : measuring_pass<P> {
  static constexpr const char* name = "tally";
  using partial = typename Measure::partial;
  using storage = block_scan<partial, measuring_pass<P>::threads>;

  Measure measure;
  extent largest;  ///< Of the batch's images.
  image_arrays<partial> partials;

  GPUIMG_HOST_DEVICE static extent tiles_in(extent size) {
    constexpr extent tile = measuring_pass<P>::tile();
    return {divide_up(size.width, tile.width), divide_up(size.height, tile.height)};
  }

  template <class Block, class Source>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, const Source& source, int image, rect tile) const {
    typename storage::per_thread own;
    block.warp_phase([&](unsigned thread) {
      auto running = measure.start();
      this->each_pixel(source, tile, thread,
                       [&](const P& value, int x, int y) { measure.add(running, value, y * largest.width + x); });
      own[thread] = measure.close(running);
    });
    shared.scan_warps(block, own, joiner<Measure>{measure});
    block.warp_phase([&](unsigned thread) {
      if (thread == 0) partials[image][slot_of(tile, source.size())] = shared.total(joiner<Measure>{measure});
    });
  }

 private:
  /// An image of a list has its own tiles first, as it would by itself, and then those that miss it.
  GPUIMG_DETAIL_INLINE int slot_of(rect tile, extent size) const {
    const auto [x, y] = tiles_in({tile.x, tile.y});
    const extent own = tiles_in(size);
    const int across = tiles_in(largest).width;
    if (y >= own.height) return y * across + x;
    return x < own.width ? y * own.width + x : own.width * own.height + y * (across - own.width) + x - own.width;
  }
};

/// A block joins the partial results of one image.
template <class Measure>
struct total_pass {
  static constexpr const char* name = "total";
  static constexpr int threads = 256;
  static constexpr int registers = 0;
  using partial = typename Measure::partial;
  using storage = block_scan<partial, threads>;

  Measure measure;
  int width;
  image_arrays<partial> partials;
  typename Measure::result* results;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int image, rect) const {
    typename storage::per_thread own;
    block.warp_phase([&](unsigned thread) {
      partial joined = measure.close(measure.start());
      for (unsigned i = thread; i < unsigned(partials.count); i += threads)
        joined = measure.join(joined, partials[image][i]);
      own[thread] = joined;
    });
    shared.scan_warps(block, own, joiner<Measure>{measure});
    block.warp_phase([&](unsigned thread) {
      if (thread != 0) return;
      ::new (results + image) typename Measure::result(measure.finish(shared.total(joiner<Measure>{measure}), width));
    });
  }
};

}  // namespace gpuimg::detail
