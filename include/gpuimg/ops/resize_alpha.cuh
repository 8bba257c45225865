// The steps on either side of a resize that weighs colours by alpha, so that those of clear pixels do not show.
//
// Premultiplying loses bits. Pillow copies an image that keeps its size, so for such an image both steps are off.
#pragma once

#include <gpuimg/core/filter.cuh>
#include <gpuimg/ops/premultiply.cuh>

namespace gpuimg::detail {

template <readable_image Source, bool Undo>
struct switched_alpha {
  using pixel_type = pixel_t<Source>;

  Source source;
  bool is_on = true;

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }

  GPUIMG_DETAIL_INLINE unwritable<pixel_type> operator()(int x, int y) const {
    return finish(as_run(source(x, y)), x, y)[0];
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<pixel_type, N>& run, int, int) const {
    if (!is_on) return run;
    return make_run<pixel_type, N>([&](int i) { return premultiply_pixel<Undo>{}(run[i]); });
  }
};

/// What such a resize reads.
template <readable_image Source>
struct weighed_by_alpha : switched_alpha<Source, false> {
  static constexpr step_traits traits{.reads = reading::per_pixel, .is_attached = true};

  template <class Other>
  weighed_by_alpha<Other> with_inputs(const Other& other) const {
    return {{other, this->is_on}};
  }
};

/// What it gives.
template <readable_image Resized>
struct straightened : switched_alpha<Resized, true> {
  static constexpr step_traits traits{.reads = reading::per_pixel, .updates = updating::with_sizes};

  GPUIMG_HOST_DEVICE void update(selection) {
    Resized& resize = this->source;
    this->is_on = resize.source.is_on = !resize.only_copies();
    if constexpr (std::is_same_v<decltype(resize.filter), any_pillow_filter>)
      this->is_on = resize.source.is_on = this->is_on && !resize.filter.ignores_alpha;
  }

  template <class Other>
  straightened<Other> with_inputs(const Other& other) const {
    return {{other, this->is_on}};
  }
};

// Steps that steer a resize, such as a letterbox, reach it through these three, with or without the steps above.

template <class Step>
GPUIMG_DETAIL_INLINE auto& resize_in(Step& step) {
  if constexpr (instance_of<std::remove_const_t<Step>, straightened>) {
    return step.source;
  } else {
    return step;
  }
}

/// The image that is resized.
template <class Step>
GPUIMG_DETAIL_INLINE auto& input_of_resize(Step& step) {
  if constexpr (instance_of<std::remove_const_t<Step>, straightened>) {
    return step.source.source.source;
  } else {
    return step.source;
  }
}

/// After its target, its box or the size of its input has changed.
template <class Step>
GPUIMG_DETAIL_INLINE void update_resize(Step& step, selection which) {
  resize_in(step).update(which);
  if constexpr (instance_of<Step, straightened>) step.update(which);
}

}  // namespace gpuimg::detail
