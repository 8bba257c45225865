// The numbers by which the host picks an engine and its tile. None of them can change a result.
//
// Amounts of work are counted in *waves*. One wave is as many threads as the whole GPU holds at once, so a threshold
// in waves carries over to a GPU of another size.
#pragma once

#include <gpuimg/detail/policy/cost_models.cuh>

namespace gpuimg::detail {

/// Every number is a `double`, so that gpuimg_tune can vary them all alike.
struct policy {
  /// From so many waves of result pixels on, the GPU stays full even if each thread resamples several rows.
  double tall_thread_waves;
  /// A short filter keeps its source rows in registers while a result row advances by fewer source rows than this.
  double reusing_step;
  /// The same for four taps over several byte channels, whose sums are cheap to keep.
  double reusing_byte_step;
  /// Past this ratio, a mean over one or two byte channels is faster read directly than staged in shared memory.
  double direct_step;
  /// The wide resample engine shrinks its tiles until they make this many waves.
  double wide_resample_waves;
  /// The byte resample engine shortens its tiles until they make this many waves, at one column a thread.
  double byte_resample_waves;
  /// The same at two columns a thread.
  double paired_byte_resample_waves;
  /// From so many waves of source or result pixels on, a workspace holds a wide filter's weights.
  double tabled_weight_waves;
  /// A tile that adapts gets fewer rounds, until the tiles make this many waves.
  double tile_waves;
  /// From so many waves of values on, a 3×3 or 5×5 stencil over bytes is faster without a staged tile.
  double streaming_stencil_waves;
  /// Up to this side, a cross or an ellipse is faster tap by tap than as sliding rectangles.
  double direct_shape_side;
  /// The same for a rectangle.
  double direct_extreme_side;
  /// From so many taps on, width plus height, a blur of bytes runs on the tensor cores.
  double matrix_taps;
  /// Unless it has many more, only from so many waves of pixels on.
  double matrix_waves;
  /// In an image of fewer columns than this, tiles that do not adapt leave too many lanes idle.
  double wide_image;
  /// Up to so many pixels, each image of a large batch is faster in a smaller block.
  double tiny_image;
  /// From so many taps on, width plus height, a weighted blur of floats is faster as a launch for each axis.
  double axis_by_axis_taps;
  /// From so many waves of pixels on, 3×3 and 5×5 stencils in a row are faster fused than one by one.
  double fused_stencil_waves;
  /// A measure fuses with the sampling step before it if its tiles make this many waves.
  double fused_measure_waves;
  wide_resample_cost wide;
  fused_cost fused;
};

/// A GPU, and the policy for it.
struct chip {
  int multiprocessors;
  int threads;       ///< How many one multiprocessor holds.
  int shared_bytes;  ///< Of one multiprocessor.
  policy tuned;

  /// How many blocks of `block_threads` make so many `waves`.
  constexpr double blocks(double waves, int block_threads) const {
    return waves * multiprocessors * threads / block_threads;
  }

  /// Whether `images` of `size` have more pixels than so many `waves` have threads.
  constexpr bool is_filled(double waves, extent size, int images = 1) const {
    return double(size.width) * size.height * images > blocks(waves, 1);
  }
};

}  // namespace gpuimg::detail
