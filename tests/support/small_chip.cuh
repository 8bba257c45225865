// The policy of gpuimg_tests: a chip so small that images of a few hundred pixels reach every form.
#pragma once

#include <gpuimg/detail/policy/policy.cuh>

/// The tests' images would all go to the tiled stencil engine, and never reach the others. So they count as small only
/// while one of these lives with `true`.
class small_images {
 public:
  static inline bool count = false;

  explicit small_images(bool wanted = true) : before_(std::exchange(count, count || wanted)) {}
  small_images(const small_images&) = delete;
  small_images& operator=(const small_images&) = delete;
  ~small_images() { count = before_; }

 private:
  bool before_;
};

/// While one lives, a workspace holds the weights of wide filters, as on a chip that is slow in `double`.
struct slow_doubles {
  static inline bool are_on = false;

  slow_doubles() { are_on = true; }
  slow_doubles(const slow_doubles&) = delete;
  slow_doubles& operator=(const slow_doubles&) = delete;
  ~slow_doubles() { are_on = false; }
};

namespace gpuimg::detail {

inline chip with_own_policy(chip found) {
  found.multiprocessors = 2;
  found.threads = 2048;
  constexpr double one_thread = 1.0 / 4096;
  constexpr double one_block = 256 * one_thread;
  found.tuned.tall_thread_waves = found.tuned.fused_stencil_waves = 200 * one_thread;
  found.tuned.byte_resample_waves = found.tuned.paired_byte_resample_waves = 4 * one_block;
  found.tuned.wide_resample_waves = 256 * one_block;
  found.tuned.fused_measure_waves = 2 * one_block;
  found.tuned.tile_waves = 2 * one_block;
  found.tuned.wide_image = 0;
  found.tuned.tabled_weight_waves = slow_doubles::are_on ? 0 : unreached;
  found.tuned.streaming_stencil_waves = found.tuned.matrix_waves = small_images::count ? unreached : 0;
  if (!small_images::count) found.tuned.direct_shape_side = found.tuned.direct_extreme_side = 0;
  found.tuned.matrix_taps = 18;
  return found;
}

}  // namespace gpuimg::detail
