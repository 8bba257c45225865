// A Gaussian blur whose sigma differs from one image of a batch to the next.
#pragma once

#include <gpuimg/detail/step/per_image.cuh>
#include <gpuimg/ops/blur.cuh>

namespace gpuimg {
namespace detail {

/// The launch is planned for the full `size`. Each image then leaves out the taps that have no weight.
template <class P>
struct varying_gaussian : mean_stencil<P, true> {
  static constexpr bool may_be_wide = false;

  extent size;

  explicit varying_gaussian(extent given) : mean_stencil<P, true>{}, size(given) { this->sides = given; }

  GPUIMG_DETAIL_INLINE void set_sigma(double sigma) {
    const bool blurs = is_finite(sigma) && sigma >= 1e-3;
    sigma = min_of(sigma, 1e30);  // Its square must be finite.
    // Each height is the one before times a ratio, which itself falls by a constant factor.
    const double first = blurs ? bell_curve{divide(-0.5, multiply(sigma, sigma)), 1}(1) : 0;
    double heights[max_taps / 2 + 1];
    heights[0] = 1;
    double ratio = first;
    for (int away = 1; away <= max_of(size.width, size.height) / 2; ++away) {
      heights[away] = multiply(heights[away - 1], ratio);
      ratio = multiply(ratio, multiply(first, first));
    }
    this->sides = {set_axis(size.width / 2, heights, this->horizontal),
                   set_axis(size.height / 2, heights, this->vertical)};
    if constexpr (has_byte_channels<P>) this->prepare();
  }

  status check() const { return check_odd_taps("gaussian_blur", size, max_taps); }

 private:
  /// Returns how many taps have weight.
  template <class Weight>
  GPUIMG_DETAIL_INLINE static int set_axis(int radius, const double* heights, Weight* weights) {
    double sum = 1;
    for (int away = 1; away <= radius; ++away) sum = multiply_add(heights[away], 2.0, sum);
    const auto share = [heights, scale = divide(1.0, sum)](int away) { return multiply(heights[away], scale); };
    if constexpr (has_byte_channels<P>) {
      weights[0] = 256;
      round_to_256ths(radius, share, [&](int away, int units) {
        weights[away] = Weight(units);
        weights[0] = Weight(weights[0] - 2 * units);
      });
      while (radius > 0 && weights[radius] == 0) --radius;
    } else {
      while (radius > 0 && opaque(Weight(share(radius))) == 0) --radius;
      for (int away = 0; away <= radius; ++away) weights[radius - away] = weights[radius + away] = Weight(share(away));
    }
    return 2 * radius + 1;
  }
};

template <readable_image Source, class Number>
struct each_blurred : stencilled<Source, varying_gaussian<pixel_t<Source>>> {
  static constexpr step_traits traits{
      .reads = reading::by_stencil, .updates = updating::with_values, .knows_reach = true};

  image_value<Number> sigma;
  using inputs = gpuimg::inputs<&each_blurred::source, &each_blurred::sigma>;

  GPUIMG_DETAIL_INLINE void update(selection) { this->stencil.set_sigma(double(sigma())); }

  template <class Other>
  each_blurred<Other, Number> with_inputs(const Other& other, const image_value<Number>&) const {
    return {{other, this->stencil}, sigma};
  }
};

}  // namespace detail

namespace views {

/// A Gaussian blur of `size` with a sigma for each image. One that is not positive and finite leaves its image as it
/// is. Refuses a side that is even or past `max_taps`.
template <detail::number_or_each Number, class Border = detail::mirror_border>
auto gaussian_blur(extent size, per_image<Number> sigmas, Border outside = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    auto bordered = detail::with_border(source, outside);
    return detail::each_blurred<decltype(bordered), Number>{{bordered, detail::varying_gaussian<pixel_t<Source>>(size)},
                                                            {sigmas.values}};
  }};
}

}  // namespace views

/// Writes what its view gives. In place it needs a workspace.
template <class Source, class Destination, class Number, class Border = detail::mirror_border,
          detail::stream_like Stream = cudaStream_t>
status gaussian_blur(const Source& source, Destination&& destination, extent size, per_image<Number> sigmas,
                     Border&& outside = {}, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) { return views::gaussian_blur(size, sigmas, options...); };
  return detail::write_step(source, destination, step, outside, stream);
}

}  // namespace gpuimg
