// Sharing the pixels of an area among a block's threads, for a pass that reads each once.
#pragma once

#include <gpuimg/detail/policy/shapes.cuh>
#include <gpuimg/detail/step/masked.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

/// The runs of an area are numbered row by row, and the threads take turns. So no lane idles, however narrow it is.
template <class P, int Threads>
class pixel_walk {
 public:
  using shape = tuning::measure<sizeof(P)>;
  static constexpr int length = shape::length;

  /// Over the part of `tile` that lies in an image of `size`.
  GPUIMG_DETAIL_INLINE pixel_walk(rect tile, extent size)
      : area_(intersection(tile, whole(size))),
        across_(word(area_.width + length - 1) / length),
        runs_(is_empty(size_of(area_)) ? 0 : across_ * word(area_.height)) {}

  /// How many threads get pixels. A small area is left to few warps, which then have few results to join.
  GPUIMG_DETAIL_INLINE unsigned busy() const {
    return min_of<word>(round_up<word>(divide_up<word>(runs_, shape::runs), 32), Threads);
  }

  /// Calls `visit(pixel, x, y)` for those of a thread's pixels that count, from the last to the first.
  template <class Source, class Visit>
  GPUIMG_DETAIL_INLINE void each_pixel(const Source& source, unsigned thread, Visit visit) const {
    // Where that takes few registers and little code, several of a thread's loads are in flight together.
    constexpr int batch = is_loadable<Source, true> && is_plain<Source> && widest_pixel<Source> * length <= 64 &&
                                  !in_shared_memory<core_t<Source>>
                              ? shape::loads
                              : 1;
    // A row's last run ends with the row, and skips what it shares with the run before.
    const int last_left = max_of(area_.width - length, 0);
    const int step = int(busy());
    if (int(thread) >= step) return;
    GPUIMG_DETAIL_NO_UNROLL
    for (int last = int(runs_ - 1 - thread); last >= 0; last -= batch * step) {
      // A run before the first is read as the first, which spares a branch between the loads.
      const auto places = make_run<point, batch>([&](int n) {
        const auto number = word(max_of(last - n * step, 0));
        const word row = small_quotient(number, across_);
        return point{area_.x + min_of(int(number - row * across_) * length, last_left), area_.y + int(row)};
      });
      const auto runs = read<batch>(source, places);
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < batch; ++n) {
        if (last - n * step < 0) break;
        const int left = places[n].x - area_.x;
        if (left % length == 0 && area_.width >= length) {
          visit_run(runs[n], places[n], visit);
        } else {
          visit_part(runs[n], places[n], {-left & (length - 1), min_of(area_.width, length)}, visit);
        }
      }
    }
  }

 private:
  template <int Count, class Source>
  GPUIMG_DETAIL_INLINE auto read(const Source& source, const pixel_run<point, Count>& places) const {
    channels<pixel_run<pixel_t<Source>, length>, Count> runs{};
    if constexpr (Count == 1) {
      runs[0] = read_run<length>(source, places[0].x, places[0].y);
    } else {
      if constexpr (memory_view<core_t<Source>>) {
        if (area_.width % length == 0 && has_aligned_runs<length>(source, area_)) {
          GPUIMG_DETAIL_UNROLL
          for (int n = 0; n < Count; ++n) runs[n] = load_aligned_run<length>(source, places[n].x, places[n].y);
          return runs;
        }
      }
      // A call waits for the loads before it, so the few runs that need one come last.
      bool are_loaded[Count];
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Count; ++n) {
        are_loaded[n] = can_load_chain<length, 4>(source, {places[n].x, places[n].y, length, 1});
        if (are_loaded[n]) runs[n] = load_chain<length, 4>(source, places[n].x, places[n].y);
      }
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Count; ++n) {
        if (!are_loaded[n]) runs[n] = read_rarely(source, places[n].x, places[n].y);
      }
    }
    return runs;
  }

  template <class Source>
  GPUIMG_DETAIL_OUTLINE static pixel_run<pixel_t<Source>, length> read_rarely(const Source& source, int x, int y) {
    return read_run<length>(source, x, y);
  }

  template <class Run, class Visit>
  GPUIMG_DETAIL_INLINE static void visit_run(const Run& run, point first, Visit& visit) {
    GPUIMG_DETAIL_UNROLL
    for (int i = length - 1; i >= 0; --i) {
      if (const auto own = with_flag(run[i]); own.counts) visit(own.value, first.x + i, first.y);
    }
  }

  /// The same for `some` of a run's pixels.
  template <class Run, class Visit>
  GPUIMG_DETAIL_INLINE static void visit_part(const Run& run, point first, interval some, Visit& visit) {
    GPUIMG_DETAIL_UNROLL
    for (int i = length - 1; i >= 0; --i) {
      if (const auto own = with_flag(run[i]); i >= some.first && i < some.end && own.counts)
        visit(own.value, first.x + i, first.y);
    }
  }

  rect area_;
  word across_;
  word runs_;
};

}  // namespace gpuimg::detail
