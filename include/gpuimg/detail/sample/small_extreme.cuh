// Erosion and dilation of bytes by 3×3 and 5×5, on pixels that stay packed in words.
#pragma once

#include <gpuimg/detail/thread/pixel_run.cuh>

namespace gpuimg::detail {

/// The GPU compares halves of words, and a half's high byte decides which is larger. So a word as it is serves for its
/// odd bytes, and shifted by a byte for its even ones. What the low bytes hold does not matter.
template <int Side, bool Largest>
struct small_extreme {
  static_assert(Side == 3 || Side == 5);

  /// Over the rows from `first` on.
  template <class Run>
  GPUIMG_DETAIL_INLINE static Run down(const Run* rows, int first) {
    return each_byte<Run>([&](int byte) {
      return best_of([&](int tap) { return as_high_bytes(rows[first + tap], byte); }, 2 - first % 2);
    });
  }

  /// The `N` results whose first taps are the first pixels of `row`.
  template <int N, class P, int Length>
  GPUIMG_DETAIL_INLINE static pixel_run<P, N> across(const pixel_run<P, Length>& row) {
    return each_byte<pixel_run<P, N>>([&](int byte) {
      return best_of([&](int tap) { return as_high_bytes(row, byte + tap * row.pixel_bytes); }, 1 - byte % 2);
    });
  }

 private:
  /// A word whose halves have `byte` and `byte + 2` of a run as their high bytes.
  template <class Run>
  GPUIMG_DETAIL_INLINE static word as_high_bytes(const Run& run, int byte) {
    return byte % 4 == 0 ? run.words[byte / 4] << 8 : run.word_at_byte(byte - 1);
  }

  /// The three taps from `shared` on are joined first. A neighbour has the same three, and the compiler finds that.
  template <class Value>
  GPUIMG_DETAIL_INLINE static word best_of(Value value, int shared) {
    const auto at = [&](int k) { return value((shared + k) % Side); };
    const word three = extreme_halves<Largest>(at(0), at(1), at(2));
    return Side == 3 ? three : extreme_halves<Largest>(three, at(3), at(4));
  }

  /// The run whose bytes `byte` and `byte + 2` are the high bytes of `make(byte)`.
  template <class Run, class Make>
  GPUIMG_DETAIL_INLINE static Run each_byte(Make make) {
    Run run;
    GPUIMG_DETAIL_UNROLL
    for (int w = 0; w < Run::word_count; ++w)
      run.words[w] = permute_bytes(make(4 * w), make(4 * w + 1), byte_order(1, 5, 3, 7));
    return run;
  }
};

}  // namespace gpuimg::detail
