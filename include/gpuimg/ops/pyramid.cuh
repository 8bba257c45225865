// The steps of a Gaussian pyramid.
#pragma once

#include <gpuimg/ops/resize.cuh>

namespace gpuimg {
namespace detail {

struct pyramid_axis {
  int source_length;
  double step;
  int repeated;  ///< Going up to twice the length and one more, OpenCV ends with a copy of this row or column.
  static constexpr double origin = 0;
};

/// The binomial filter (1, 4, 6, 4, 1), over every other pixel of the finer level.
template <class Real, bool Up>
struct binomial_curve {
  static constexpr int taps = Up ? 4 : 8;
  using weights = channels<Real, taps>;

  GPUIMG_DETAIL_INLINE tap_window<weights> operator()(const pyramid_axis& axis, int index) const {
    if constexpr (Up) {
      if (index == 2 * axis.source_length) index = axis.repeated;
      // OpenCV mirrors the finer level, which on the coarser one repeats the last pixel but not the first.
      if (index % 2 == 1) return {index / 2 - 1, {0, 0.5, 0.5, 0}};
      return {index / 2 - 1, index == 0 ? weights{0, 0.75, 0.25, 0} : weights{0.125, 0.75, 0.125, 0}};
    } else {
      const int first = 2 * index - 2;
      weights folded{};
      GPUIMG_DETAIL_UNROLL
      for (int k = 0; k < 5; ++k) {
        const int tap = mirror_border::inside(first + k, axis.source_length) - first;
        const Real weight = k == 2 ? 0.375 : k % 2 == 1 ? 0.25 : 0.0625;
        folded = make_pixel<weights>([&](int i) { return i == tap ? folded[i] + weight : folded[i]; });
      }
      return {first, folded};
    }
  }
};

template <bool Up>
struct pyramid_filter {};

template <class P, bool Up>
GPUIMG_HOST_DEVICE auto make_resampler(pyramid_filter<Up>, const resize_axis& horizontal, const resize_axis& vertical) {
  constexpr double step = Up ? 0.5 : 2;
  using curve = binomial_curve<real_t<channel_t<P>>, Up>;
  return curve_resampler<P, pyramid_axis, curve>{{horizontal.source_length, step, 2 * horizontal.source_length - 1},
                                                 {vertical.source_length, step, 2 * vertical.source_length - 2},
                                                 {}};
}

template <readable_image Source, bool Up>
struct pyramid_level : resized<Source, pyramid_filter<Up>> {
  using base = resized<Source, pyramid_filter<Up>>;
  static constexpr step_traits traits{
      .reads = reading::separably, .updates = updating::with_sizes, .knows_reach = true};

  extent wanted;  ///< If empty, the size follows from the source's.

  GPUIMG_HOST_DEVICE static extent size_from(extent from, extent given) {
    const auto next = [](int length) { return Up ? 2 * clamp(length, 0, max_side) : length - length / 2; };
    return given == extent{} ? extent{next(from.width), next(from.height)} : given;
  }

  GPUIMG_HOST_DEVICE void update(selection which) {
    this->target = size_from(this->source.size(), wanted);
    base::update(which);
  }

  template <class Other>
  pyramid_level<Other, Up> with_inputs(const Other& other) const {
    return {base::with_inputs(other), wanted};
  }

  status check() const {
    const extent from = this->source.size();
    const extent to = this->target;
    if (status result = check_size(Up ? "pyramid_up" : "pyramid_down", to); !result) return result;
    if (!Up || max_of(std::abs(to.width - 2 * from.width), std::abs(to.height - 2 * from.height)) <= 1) return {};
    return failure(
        status_code::size_mismatch,
        "pyramid_up size is %dx%d, but source is %dx%d; each side must be twice the source's, give or take one",
        to.width, to.height, from.width, from.height);
  }
};

template <bool Up>
auto pyramid_step(extent wanted) {
  return adaptor{[=]<class Source>(Source source) {
    using level = pyramid_level<Source, Up>;
    return level{{source, level::size_from(source.size(), wanted), {}, {}}, wanted};
  }};
}

}  // namespace detail

namespace views {

/// Blurred and halved, as `cv::pyrDown`. An odd side rounds up.
inline auto pyramid_down() { return detail::pyramid_step<false>({}); }

/// Doubled and blurred, as `cv::pyrUp`. To return to a level with an odd side, give its `size`. Refuses a side that is
/// more than one away from twice the source's.
inline auto pyramid_up(extent size = {}) { return detail::pyramid_step<true>(size); }

}  // namespace views

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status pyramid_down(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::pyramid_down(), destination, stream);
}

/// The destination gives the size.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status pyramid_up(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::pyramid_up(detail::size_to_fill(destination)), destination, stream);
}

}  // namespace gpuimg
