// The tensor cores' product of byte matrices, with a twin for the host.
//
// `add_product` adds 16 lines of 32 bytes, times 32 weights for each of 8 outputs, to sums. The whole warp takes part.
// Lane 4·group + member holds
//   bytes        word `member` of the lines `group` and `group` + 8, and then word `member` + 4 of them;
//   front, back  the words `member` and `member` + 4 of the weights of output `group`;
//   sums         the outputs 2·member and 2·member + 1 of line `group`, and then of line `group` + 8.
#pragma once

#include <gpuimg/detail/thread/intrinsics.cuh>

namespace gpuimg::detail {

/// Whether this compilation has the whole product as one instruction.
#ifdef __CUDA_ARCH__
inline constexpr bool has_matrices = __CUDA_ARCH__ >= 800;
#else
inline constexpr bool has_matrices = emulates_gpu;
#endif

struct tensor_cores {
  template <bool SignedWeights>
  GPUIMG_DETAIL_INLINE static void add_product([[maybe_unused]] word (&sums)[4],
                                               [[maybe_unused]] const word (&bytes)[4], [[maybe_unused]] word front,
                                               [[maybe_unused]] word back) {
#if __CUDA_ARCH__ >= 800
    // Naming the sums twice lets them start from a constant, with no register set to it.
#define GPUIMG_DETAIL_MMA(weight_type)                                                                            \
  asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8." weight_type                                            \
               ".s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"                         \
               : "=r"(sums[0]), "=r"(sums[1]), "=r"(sums[2]), "=r"(sums[3])                                       \
               : "r"(bytes[0]), "r"(bytes[1]), "r"(bytes[2]), "r"(bytes[3]), "r"(front), "r"(back), "r"(sums[0]), \
                 "r"(sums[1]), "r"(sums[2]), "r"(sums[3]))
    if constexpr (SignedWeights) {
      GPUIMG_DETAIL_MMA("s8");
    } else {
      GPUIMG_DETAIL_MMA("u8");
    }
#undef GPUIMG_DETAIL_MMA
#elif __CUDA_ARCH__ >= 750
    // Code built for sm_75 may run on a later chip. It has an instruction for a quarter of the product.
    static_assert(!SignedWeights);
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < 4; ++i) {
      asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                   : "+r"(sums[i % 2 * 2]), "+r"(sums[i % 2 * 2 + 1])
                   : "r"(bytes[i]), "r"(i < 2 ? front : back));
    }
#endif
  }
};

/// Of 32 `rows` of 16 bytes in shared memory, word `member` of the rows `group`, `group` + 8, + 16 and + 24. The whole
/// warp takes part.
GPUIMG_DETAIL_INLINE void load_quarters(word (&words)[4], const unsigned char* rows, int pitch, unsigned thread) {
#if __CUDA_ARCH__ >= 750
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(word(__cvta_generic_to_shared(rows + thread % 32 * pitch)))
               : "memory");
#else
  for (unsigned i = 0; i < 4; ++i) memcpy(words + i, rows + (thread % 32 / 4 + 8 * i) * pitch + thread % 4 * 4, 4);
#endif
}

/// The instruction needs all 32 lanes at once, and the host runs one after another. So it runs a warp twice: first to
/// record every lane's operands, and then to work out the sums.
class recorded_warp {
 public:
  recorded_warp() = default;
  recorded_warp(const recorded_warp&) = delete;
  recorded_warp& operator=(const recorded_warp&) = delete;
  ~recorded_warp() { delete[] products_; }

  /// Calls `work(thread, *this)` for each thread of the warp that starts at `first`.
  template <class Work>
  void run(unsigned first, Work work) {
    // One more run, of one lane, counts the products.
    work(first, *this);
    products_ = new product[next_];
    for (const bool replaying : {false, true}) {
      replaying_ = replaying;
      for (lane_ = 0; lane_ < 32; ++lane_) {
        next_ = 0;
        work(first + lane_, *this);
      }
    }
  }

  template <bool SignedWeights>
  GPUIMG_HOST_DEVICE void add_product(word (&sums)[4], const word (&bytes)[4], word front, word back) {
    const int index = next_++;
    if (products_ == nullptr) return;
    auto& [lines, weights] = products_[index];
    const unsigned group = lane_ / 4;
    const unsigned member = lane_ % 4;
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned line = group + i / 2 * 8;
      if (replaying_) {
        const word* const by = weights[2 * member + i % 2];
        for (int k = 0; k < 8; ++k) {
          if (by[k] != 0) sums[i] = dot_four<SignedWeights>(by[k], lines[line][k], sums[i]);
        }
      } else {
        lines[line][member + i % 2 * 4] = bytes[i / 2 + i % 2 * 2];
        weights[group][member + i % 2 * 4] = i % 2 == 0 ? front : back;
      }
    }
  }

 private:
  struct product {
    word lines[16][8];
    word weights[8][8];
  };

  product* products_ = nullptr;
  int next_ = 0;
  unsigned lane_ = 0;
  bool replaying_ = false;
};

/// Calls `work(thread, cores)`, which may call `cores.add_product`. On the host it runs more than once for each thread,
/// with wrong sums but for the last time, so what it writes must not change what it reads.
template <class Work>
GPUIMG_DETAIL_INLINE void with_tensor_cores(unsigned thread, Work work) {
#ifdef __CUDA_ARCH__
  tensor_cores cores;
  work(thread, cores);
#else
  if (thread % 32 == 0) recorded_warp().run(thread, work);
#endif
}

template <class Block, class Work>
GPUIMG_DETAIL_INLINE void matrix_phase(Block block, Work work) {
  block.phase([&](unsigned thread) { with_tensor_cores(thread, work); });
}

}  // namespace gpuimg::detail
