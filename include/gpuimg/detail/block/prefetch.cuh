// Bringing the memory under a chain into the caches before it is read. None of this changes a result.
#pragma once

#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

/// Calls `touch(pixel)` for a pixel in every `Bytes` under `area`, up to `Lanes` in a row. A block shares the work.
template <int Threads, int Lanes, int Bytes, class Image, class Touch>
GPUIMG_DETAIL_INLINE void touch_chain([[maybe_unused]] const Image& image, [[maybe_unused]] rect area,
                                      [[maybe_unused]] unsigned thread, [[maybe_unused]] Touch touch) {
  if constexpr (run_step<Image>) {
    touch_chain<Threads, Lanes, Bytes>(source_of(image), footprint_of(image, area), thread, touch);
  } else if constexpr (is_bordered<Image>) {
    touch_chain<Threads, Lanes, Bytes>(image.source, area, thread, touch);
  } else if constexpr (traits_of_step<Image>.may_swap) {
    touch_chain<Threads, Lanes, Bytes>(image.source, image.reach(area), thread, touch);
  } else if constexpr (planar_memory<Image>) {
    GPUIMG_DETAIL_UNROLL
    for (int p = 0; p < plane_count<Image>; ++p)
      touch_chain<Threads, Lanes, Bytes>(image.plane(p), area, thread, touch);
  } else if constexpr (memory_view<Image>) {
    constexpr int step = max_of(Bytes / int(sizeof(pixel_t<Image>)), 1);
    const int x = area.x + min_of(int(thread % Lanes) * step, area.width - 1);
    if (int(thread % Lanes) * step >= area.width + step) return;
    GPUIMG_DETAIL_NO_UNROLL
    for (int y = area.y + int(thread / Lanes); y < area.y + area.height; y += Threads / Lanes) {
      if (contains(image.size(), x, y)) touch(reinterpret_cast<const pixel_t<Image>*>(bytes_at(image, x, y)));
    }
  }
}

/// To L2. It is safe while an earlier kernel still writes there, because every write goes through L2.
template <int Threads, int Lanes, int Bytes = 64, class Image>
GPUIMG_DETAIL_INLINE void prefetch_chain(const Image& image, rect area, unsigned thread) {
  touch_chain<Threads, Lanes, Bytes>(image, area, thread, []([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(address)));
#endif
  });
}

/// The same for what the core of `chain` reads to make `tile`. With `MostRows`, only for the first rows of that.
template <int Threads, int Lanes, int Bytes = 128, int MostRows = 0, class Chain>
GPUIMG_DETAIL_INLINE void prefetch_reach(const Chain& chain, rect tile, unsigned thread) {
  const auto& input = core_of(chain).source;
  rect read = core_of(chain).reach(core_area(chain, tile));
  // From a column in the border, the lanes' steps could skip a row's first line.
  if constexpr (is_bordered<source_t<core_t<Chain>>>) read = intersection(read, whole(input.size()));
  if constexpr (MostRows > 0) read.height = min_of(read.height, MostRows);
  prefetch_chain<Threads, Lanes, Bytes>(input, read, thread);
}

/// To L1, for pixels of whole words, and as many rows as `unused` has room for. A prefetch stops at L2, so this copies
/// a word of each sector to `unused`, in shared memory, and does not wait. `finish_warming` must follow.
template <int Threads, class Image, int Room>
GPUIMG_DETAIL_INLINE void warm_chain(const Image& image, rect area, unsigned thread, word (&unused)[Room]) {
  constexpr int lanes = 16;
  area.height = min_of(area.height, Room / lanes);
  [[maybe_unused]] word* next = unused + thread;
  touch_chain<Threads, lanes, 32>(image, area, thread, [&]<class P>([[maybe_unused]] const P* address) {
    if constexpr (alignof(P) >= sizeof(word) && !planar_memory<core_t<Image>>) {
#if __CUDA_ARCH__ >= 800
      asm volatile("cp.async.ca.shared.global [%0], [%1], 4;"
                   :
                   : "r"(word(__cvta_generic_to_shared(next))), "l"(__cvta_generic_to_global(address)));
#elif !defined(__CUDA_ARCH__)
      *next = from_bytes<word>(address);
#endif
      next += Threads;
    }
  });
}

GPUIMG_DETAIL_INLINE void finish_warming() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;");
#endif
}

}  // namespace gpuimg::detail
