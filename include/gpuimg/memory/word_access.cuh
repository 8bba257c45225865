// Loads and stores of runs as whole, aligned words, wherever the run starts.
#pragma once

#include <gpuimg/detail/thread/pixel_run.cuh>
#include <gpuimg/memory/planes.cuh>

namespace gpuimg::detail {

/// The widest access that a thread can make, in bytes.
inline constexpr int vector_bytes = 16;

/// The widest access that divides `bytes`.
GPUIMG_HOST_DEVICE constexpr int natural_width(int bytes) { return min_of(bytes & -bytes, vector_bytes); }

/// What one access of `Width` bytes moves.
template <int Width>
struct alignas(Width) GPUIMG_DETAIL_MAY_ALIAS chunk {
  using part = std::conditional_t<Width == 1, std::uint8_t, std::conditional_t<Width == 2, std::uint16_t, word>>;
  part parts[Width / sizeof(part)];
};

/// Reads `Bytes` into `words`. `Width` divides both `Bytes` and the address.
template <int Bytes, int Width>
GPUIMG_DETAIL_INLINE void load_aligned(const unsigned char* address, word* words) {
  GPUIMG_DETAIL_UNROLL
  for (int offset = 0; offset < Bytes; offset += Width) {
    const chunk<Width> value = *reinterpret_cast<const chunk<Width>*>(address + offset);
    if constexpr (Width < 4) {
      words[offset / 4] =
          offset % 4 == 0 ? value.parts[0] : words[offset / 4] + (word(value.parts[0]) << offset % 4 * 8);
    } else {
      GPUIMG_DETAIL_UNROLL
      for (int w = 0; w < Width / 4; ++w) words[offset / 4 + w] = value.parts[w];
    }
  }
}

/// The run at an address that is as aligned as the run's size allows.
template <class Run>
GPUIMG_DETAIL_INLINE Run load_whole(const unsigned char* address) {
  Run run;
  load_aligned<Run::bytes, natural_width(Run::bytes)>(address, run.words);
  return run;
}

/// Writes a run to an address that is a multiple of `Width`.
template <int Width, class Run>
GPUIMG_DETAIL_INLINE void store_aligned(unsigned char* address, const Run& run) {
  GPUIMG_DETAIL_UNROLL
  for (int offset = 0; offset < Run::bytes; offset += Width) {
    chunk<Width> value;
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < divide_up(Width, 4); ++w) {
      // `kept` hides that a word was a float. Seeing that, the compiler may split the vector store into four.
      const word part = Width > 4 ? kept(run.words[offset / 4 + w]) : run.words[offset / 4] >> offset % 4 * 8;
      value.parts[w] = typename chunk<Width>::part(part);
    }
    *reinterpret_cast<chunk<Width>*>(address + offset) = value;
  }
}

/// Addresses are worked out as integers, which takes a third of the instructions. This makes one a pointer again.
template <class T>
GPUIMG_DETAIL_INLINE T* global_pointer(std::uintptr_t address) {
#ifdef __CUDA_ARCH__
  return static_cast<T*>(__cvta_global_to_generic(address));
#else
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
#endif
}

/// The `Grain` of a run that is known to be as aligned as its size allows.
inline constexpr int aligned_grain = 0;

/// Whether `load_run` reads only the run's own bytes. If not, it touches up to `2·Grain` bytes on either side.
template <class P, int N, int Grain>
inline constexpr bool loads_exactly =
    alignof(P) >= Grain || N * sizeof(P) <= 2 || (N == 2 && sizeof(P) == 2 && alignof(P) == 2);

/// The run that starts `offset % Grain` bytes after `aligned`. `Grain` is the width of a load: 4, 8 or 16. With
/// `Frugal`, no load is made that holds none of the run.
template <class P, int N, int Grain, bool Frugal = Grain != 4>
GPUIMG_DETAIL_INLINE pixel_run<P, N> load_shifted(const unsigned char* aligned, word offset) {
  pixel_run<P, N> run;
  constexpr int always = round_up(run.bytes, Grain);
  constexpr int count = (always + Grain) / 4;
  word words[count] = {};
  load_aligned<always, Grain>(aligned, words);
  if constexpr (run.bytes + Grain - alignof(P) > always) {
    // The last load may hold none of the run. For one word, loading it anyway is cheaper than testing for that.
    if (!Frugal || offset % Grain + run.bytes > always)
      load_aligned<Grain, Grain>(aligned + always, words + always / 4);
  }
  if constexpr (Grain == vector_bytes) {
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w + 2 < count; ++w) words[w] = pick((offset & 8) != 0, words[w + 2], words[w]);
  }
  if constexpr (Grain > 4) {
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w + 1 < count; ++w) words[w] = pick((offset & 4) != 0, words[w + 1], words[w]);
  }
  GPUIMG_DETAIL_UNROLL
  for (int w = 0; w < run.word_count; ++w)
    run.words[w] = alignof(P) >= 4 ? words[w] : shift_bytes(words[w], words[w + 1], offset);
  return run;
}

/// The run at any address in an image.
template <class P, int N, int Grain>
GPUIMG_DETAIL_INLINE pixel_run<P, N> load_run(const unsigned char* address) {
  if constexpr (Grain == aligned_grain) {
    return load_whole<pixel_run<P, N>>(address);
  } else if constexpr (loads_exactly<P, N, Grain>) {
    pixel_run<P, N> run;
    load_aligned<run.bytes, natural_width(alignof(P))>(address, run.words);
    return run;
  } else if constexpr (!packs_bytes) {
    return from_bytes<pixel_run<P, N>>(address);
  } else {
    const auto bits = reinterpret_cast<std::uintptr_t>(address);
    const auto* aligned = global_pointer<const unsigned char>(bits & ~std::uintptr_t(Grain - 1));
    return load_shifted<P, N, Grain>(aligned, word(bits));
  }
}

template <class P, memory_space Space>
GPUIMG_DETAIL_INLINE auto* bytes_at(const basic_view<P, Space>& view, int x, int y) {
  // One multiply-add gives a 64-bit address. If the compiler knew that the factor is 1 it would use two additions
  // instead, so for bytes the 1 is disguised.
  const int pixel_bytes = sizeof(P) > 1 ? int(sizeof(P)) : min_of(view.size().height, 1);
  const auto row = multiply_add_wide(y, int(view.pitch()), reinterpret_cast<std::uintptr_t>(view.data()));
  return global_pointer<same_const_t<P, unsigned char>>(multiply_add_wide(x, pixel_bytes, row));
}

/// Whether the runs of `N` that start in column `x` are as aligned as their size allows.
template <int N, memory_view View>
GPUIMG_DETAIL_INLINE bool is_aligned_at(const View& view, int x) {
  word bits = 0;
  GPUIMG_DETAIL_UNROLL
  for (int p = 0; p < plane_count<View>; ++p) {
    const auto plane = plane_of(view, p);
    bits |= (word(reinterpret_cast<std::uintptr_t>(plane.data())) + word(x) * word(sizeof(element_t<View>))) |
            word(plane.pitch());
  }
  return bits % natural_width(N * sizeof(element_t<View>)) == 0;
}

/// Memory whose pixels are several vectors each, which the compiler would move a channel at a time.
template <class View>
concept has_long_pixels = is_view<View, basic_view> && sizeof(element_t<View>) > 32 &&
                          sizeof(element_t<View>) % vector_bytes == 0;

/// How many rows of other images may be read before an image's first row and after its last.
struct spare_rows {
  int above = 0;
  int below = 0;
};

/// Whether loading runs of `N` from anywhere in `area` stays between the image's first byte and its last.
/// `area` may hang over the end of a row; the pixels there are then meaningless.
template <int N, int Grain, memory_view View>
GPUIMG_DETAIL_INLINE bool can_load(const View& view, rect area, spare_rows spare = {}) {
  constexpr int slack =
      loads_exactly<element_t<View>, N, Grain> ? 0 : divide_up(2 * Grain, int(sizeof(element_t<View>)));
  const auto [width, height] = view.size();
  const int rows_below = height - area.y - area.height;
  // Unsigned, because the product may wrap round for rows far outside the image, where it does not count.
  const auto one_row_if_any = [length = word(width)](int rows) { return word(min_of(rows, 1)) * length; };
  const auto pixels_before = int(one_row_if_any(area.y + spare.above) + word(area.x));
  const auto pixels_after = int(one_row_if_any(rows_below + spare.below) + word(width - area.x - area.width));
  return min_of(area.y, rows_below) >= 0 && min_of(pixels_before, pixels_after) >= slack;
}

/// The run at (x, y), which `can_load` has allowed.
template <int N, int Grain, memory_view View>
GPUIMG_DETAIL_INLINE pixel_run<pixel_t<View>, N> load_run(const View& view, int x, int y) {
  using P = pixel_t<View>;
  if constexpr (planar_memory<View>) {
    pixel_run<element_t<View>, N> planes[plane_count<View>];
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < plane_count<View>; ++c) planes[c] = load_run<N, Grain>(view.plane(c), x, y);
    return interleaved<P>(planes);
  } else {
    return load_run<P, N, Grain>(bytes_at(view, x, y));
  }
}

}  // namespace gpuimg::detail
