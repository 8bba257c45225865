// The small-image stencil engine: a blur or morphology of one image that is too small to fill the GPU.
//
// Such a call lasts as long as one thread does, and the other engines give a thread many pixels. This one gives it a
// pixel or two. A block stages its tile and halo in shared memory, filters them down, and then across.
#pragma once

#include <gpuimg/detail/block/outside.cuh>
#include <gpuimg/detail/block/prefetch.cuh>
#include <gpuimg/detail/block/shared_stage.cuh>
#include <gpuimg/detail/policy/stencil_shapes.cuh>
#include <gpuimg/detail/step/stencilled.cuh>

namespace gpuimg::detail {

/// What one pixel of a stencil is summed as.
template <class Core>
using pixel_packets = packet_run<typename decltype(Core::stencil)::packet, pixel_t<Core>, 1>;

/// A batch and a fused kernel are left to the other engines, and need not compile this one.
template <class Source, class Destination>
concept may_be_small_image = (emulates_gpu || reads_from<Source, memory_space::device>) && !needs_index<Source> &&
                             !is_fused<Source, Destination> && is_loadable<source_t<core_t<Source>>> &&
                             sizeof(pixel_packets<core_t<Source>>) <= vector_bytes;

template <class Source, class Destination>
class small_image_stencil_engine {
  using core_type = core_t<Source>;
  using input_type = source_t<core_type>;
  using core_pixel = pixel_t<core_type>;
  using stencil_type = decltype(core_type::stencil);
  using packets = pixel_packets<core_type>;
  using shape = tuning::small_image_stencil<sizeof(packets)>;
  using sink = tile_sink<Destination, shape>;
  static constexpr int threads = shape::threads;

  /// Aligned, so that one access moves a pixel.
  struct alignas(natural_width(sizeof(packets))) held {
    packets values;
  };

  static constexpr int pool_pixels = [] {
    int most = 0;
    for (int taps = 1; taps <= shape::longest; ++taps)
      most = max_of(most, (sink::width + taps - 1) * (2 * shape::tallest(taps) + taps - 1));
    return most;
  }();

 public:
  static constexpr engine_traits traits{.name = "small-image stencil", .threads = threads, .prepares = true};

  struct storage {
    int columns[sink::width + shape::longest - 1];  ///< Which of the image's each staged column shows.
    int rows[shape::tallest(1) + shape::longest - 1];
    /// The tile and its halo, and after them its rows filtered down. All rows are as wide as the halo.
    held pool[pool_pixels];
    typename sink::storage output;
  };

  using plan = tile_plan<sink::width, 0>;

  /// The shortest tiles that are few enough. A height of 0 says that the image is not small, or the stencil too large.
  static plan make_plan(const Source& source, int images) {
    const stencil_type& stencil = core_of(source).stencil;
    const int taps = max_of(stencil.sides.width, stencil.sides.height);
    if (!is_rectangle(stencil) || taps > shape::longest) return {0};
    const chip gpu = current_chip<Source>();
    const double columns = double(divide_up(source.size().width, sink::width)) * images;
    for (int height = 4; height <= shape::tallest(taps); height += 2) {
      if (columns * divide_up(source.size().height, height) <= gpu.blocks(gpu.tuned.small_image_waves, threads))
        return {height};
    }
    return {0};
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void prepare(Block block, storage& shared, const Source& source, rect tile, plan) {
    const core_type& core = core_of(source);
    const rect read = core.reach(core_area(source, tile));
    block.phase([&](unsigned thread) {
      const int own = int(thread);
      const int from_end = threads - 1 - own;
      prefetch_reach<threads, 4>(source, tile, thread);
      if (own < read.width) shared.columns[own] = folded(read.x + own, core.size().width);
      if (from_end < read.height) shared.rows[from_end] = folded(read.y + from_end, core.size().height);
    });
  }

  template <class Block>
  GPUIMG_DETAIL_INLINE static void make_tile(Block block, storage& shared, const Source& source,
                                             const Destination& destination, rect tile, plan) {
    if (write_if_outside<sink>(block, shared.output, source, destination, tile)) return;
    const core_type& core = core_of(source);
    const rect area = core_area(source, tile);
    const extent read = size_of(core.reach(area));
    held* const sums = shared.pool + read.width * read.height;
    block.phase([&](unsigned thread) { stage(shared, core.source, read, int(thread)); });
    block.phase([&](unsigned thread) {
      GPUIMG_DETAIL_NO_UNROLL
      for (int i = int(thread); i < read.width * tile.height; i += threads)
        sums[i] = {filter_down(shared.pool + i, read.width, core.stencil)};
    });
    write_runs<sink>(block, shared.output, destination, tile, [&](int x, int y) {
      const rect at = core_area(source, {x, y, 1, 1});
      const held* const left = sums + (at.y - area.y) * read.width + at.x - area.x;
      return finish_steps(source, filter_across(left, core.stencil), x, y);
    });
  }

 private:
  GPUIMG_DETAIL_INLINE static int folded(int index, [[maybe_unused]] int length) {
    if constexpr (has_constant_border<input_type>) {
      return index;
    } else {
      return decltype(input_type::border)::inside(index, length);
    }
  }

  /// At a place that is already folded. It does not branch, so that a thread's loads are in flight together.
  GPUIMG_DETAIL_INLINE static pixel_run<core_pixel, 1> read_pixel(const input_type& input, int x, int y) {
    if constexpr (has_constant_border<input_type>) {
      return pick(contains(input.size(), x, y), gather_run<1>(input.source, x, y), as_run(input.border.value));
    } else {
      return as_run(input.source(x, y));
    }
  }

  GPUIMG_DETAIL_INLINE static void stage(storage& shared, const input_type& input, extent size, int thread) {
    const int count = size.width * size.height;
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = thread; first < count; first += shape::loads * threads) {
      pixel_run<core_pixel, 1> loaded[shape::loads];
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < shape::loads; ++n) {
        const int at = min_of(first + n * threads, count - 1);
        const int row = int(small_quotient(at, size.width));
        loaded[n] = read_pixel(input, shared.columns[at - row * size.width], shared.rows[row]);
      }
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < shape::loads; ++n) {
        if (first + n * threads < count) shared.pool[first + n * threads] = {packets::from_pixels(loaded[n])};
      }
    }
  }

  GPUIMG_DETAIL_INLINE static packets filter_down(const held* top, int pitch, const stencil_type& stencil) {
    const int taps = stencil.sides.height;
    packets sums = packets::of([&](int) { return stencil.nothing(); });
    for (int tap = 0; tap < taps; ++tap) {
      const held next = top[tap * pitch];
      sums = packets::of([&](int i) { return stencil.down(sums.packets[i], next.values.packets[i], {tap, taps}); });
    }
    return sums;
  }

  GPUIMG_DETAIL_INLINE static pixel_run<core_pixel, 1> filter_across(const held* left, const stencil_type& stencil) {
    const int taps = stencil.sides.width;
    typename stencil_type::total totals[packets::count];
    GPUIMG_DETAIL_UNROLL
    for (auto& total : totals) total = stencil.start();
    for (int tap = 0; tap < taps; ++tap) {
      const held next = left[tap];
      GPUIMG_DETAIL_UNROLL
      for (int i = 0; i < packets::count; ++i)
        totals[i] = stencil.across(totals[i], next.values.packets[i], {tap, taps});
    }
    return packets::of([&](int i) { return stencil.finish(totals[i]); }).to_pixels();
  }
};

}  // namespace gpuimg::detail
