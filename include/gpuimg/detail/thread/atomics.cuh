// Relaxed atomic operations. The host runs a block's threads one after another, so its twins are plain.
#pragma once

#include <gpuimg/core/geometry.cuh>
#include <gpuimg/detail/thread/intrinsics.cuh>

namespace gpuimg::detail {

/// CUDA's atomics take no `std::uint64_t`.
using long_word = unsigned long long;

/// Packs the two so that one maximum finds the largest key and, in a tie, the lowest number.
GPUIMG_DETAIL_INLINE long_word key_and_number(word key, int number) { return long_word{key} << 32 | ~word(number); }
GPUIMG_DETAIL_INLINE int number_in_pair(long_word pair) { return int(~word(pair)); }

template <class T>
GPUIMG_DETAIL_INLINE T atomic_add(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&target, value);
#else
  return std::exchange(target, target + value);
#endif
}

template <class T>
GPUIMG_DETAIL_INLINE T atomic_min(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicMin(&target, value);
#else
  return std::exchange(target, min_of(target, value));
#endif
}

template <class T>
GPUIMG_DETAIL_INLINE T atomic_max(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicMax(&target, value);
#else
  return std::exchange(target, max_of(target, value));
#endif
}

template <class T>
GPUIMG_DETAIL_INLINE T atomic_or(T& target, std::type_identity_t<T> bits) {
#ifdef __CUDA_ARCH__
  return atomicOr(&target, bits);
#else
  return std::exchange(target, target | bits);
#endif
}

template <class T>
GPUIMG_DETAIL_INLINE T atomic_and(T& target, std::type_identity_t<T> bits) {
#ifdef __CUDA_ARCH__
  return atomicAnd(&target, bits);
#else
  return std::exchange(target, target & bits);
#endif
}

/// Sets `target` to `value` if it is `expected`, and returns what it was.
template <class T>
GPUIMG_DETAIL_INLINE T compare_and_swap(T& target, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&target, expected, value);
#else
  return std::exchange(target, target == expected ? value : target);
#endif
}

/// Reads past L1, and so sees what other blocks have written.
template <class T>
GPUIMG_DETAIL_INLINE T atomic_load(const T& target) {
  return static_cast<const volatile T&>(target);
}

/// Writes past L1, for another block's `atomic_load`.
template <class T>
GPUIMG_DETAIL_INLINE void atomic_store(T& target, std::type_identity_t<T> value) {
  static_cast<volatile T&>(target) = value;
}

}  // namespace gpuimg::detail
