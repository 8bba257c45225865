// The step that puts an image on a canvas.
#pragma once

#include <gpuimg/detail/step/traits.cuh>

namespace gpuimg::detail {

/// `Source` with its top left at `corner` of a larger or smaller canvas that is otherwise `background`.
template <readable_image Source>
struct placed {
  static constexpr step_traits traits{.reads = reading::shifted, .has_background = true, .sets_size = true};
  using pixel_type = pixel_t<Source>;

  Source source;
  extent canvas;
  point corner;
  pixel_type background;

  GPUIMG_HOST_DEVICE extent size() const { return canvas; }

  GPUIMG_DETAIL_INLINE unwritable<pixel_type> operator()(int x, int y) const {
    if (!contains(source.size(), x - corner.x, y - corner.y)) return background;
    return source(x - corner.x, y - corner.y);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  GPUIMG_HOST_DEVICE rect footprint(rect part) const {
    return {part.x - corner.x, part.y - corner.y, part.width, part.height};
  }

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<pixel_type, N>& run, int x, int y) const {
    const rect from = footprint({x, y, N, 1});
    if (contains(source.size(), from)) return run;
    return make_run<pixel_type, N>(
        [&](int i) { return contains(source.size(), from.x + i, from.y) ? run.at(i) : as_run(background); });
  }

  template <class Other>
  placed<Other> with_inputs(const Other& other) const {
    return {other, canvas, corner, background};
  }

  status check() const { return check_size("pad", canvas); }
};

}  // namespace gpuimg::detail
