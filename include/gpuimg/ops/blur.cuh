// Gaussian and box blurs, and a separable filter with the user's taps.
#pragma once

#include <gpuimg/launch/copy.cuh>
#include <gpuimg/step/per_pixel.cuh>

namespace gpuimg {

/// The weights of one axis of a filter: `{1, 2, 1}`, or a pointer and a count. They are copied at once.
class filter_taps {
 public:
  filter_taps(std::initializer_list<double> weights) : filter_taps(weights.begin(), int(weights.size())) {}

  template <class Number>
  filter_taps(const Number* weights, int count) : count_(weights == nullptr ? 0 : count) {
    for (int k = 0; k < count_ && k < max_taps; ++k) weights_[k] = double(weights[k]);
  }

  /// The count that was given.
  int size() const { return count_; }
  /// The weight at `index`, unchecked.
  double operator[](int index) const { return weights_[index]; }

 private:
  int count_;
  double weights_[max_taps] = {};
};

namespace detail {

/// The weights of `cv::getGaussianKernel`, for a `count` that is odd and at most `max_taps`.
inline filter_taps gaussian_taps(int count, double sigma) {
  constexpr double binomial[][5] = {{256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4}};
  const double width = sigma > 0 ? sigma : 0.15 * count + 0.35;
  double weights[max_taps] = {};
  double sum = 0;
  for (int k = 0; k < count; ++k) {
    const int away = std::abs(k - count / 2);
    weights[k] = sigma == 0 && count <= 9 ? binomial[count / 2][away] : std::exp(-0.5 * std::pow(away / width, 2));
    sum += weights[k];
  }
  for (double& weight : weights) weight /= sum;
  return {weights, count};
}

/// Symmetric weights in 256ths, as OpenCV rounds them: each passes its error inwards.
inline void set_in_256ths(std::uint16_t* whole, const filter_taps& taps) {
  const int middle = taps.size() / 2;
  double error = 0;
  int left = 256;
  for (int k = 0; k < middle; ++k) {
    const double wanted = taps[k] * 256 + error;
    whole[k] = whole[2 * middle - k] = std::uint16_t(std::rint(wanted));
    error = wanted - whole[k];
    left -= 2 * whole[k];
  }
  whole[middle] = std::uint16_t(left);
}

/// Without the ends of a narrow Gaussian, which are zero as a `Real`.
template <class Real>
filter_taps without_zero_ends(const filter_taps& taps) {
  double weights[max_taps];
  int count = 0;
  for (int k = 0; k < taps.size(); ++k) {
    if (opaque(Real(taps[k])) != 0) weights[count++] = taps[k];
  }
  return {weights, count};
}

template <class Channel, bool AnyWeights>
weighted_stencil<Channel, AnyWeights> weighted_by(const filter_taps& horizontal, const filter_taps& vertical) {
  weighted_stencil<Channel, AnyWeights> stencil{{horizontal.size(), vertical.size()}, {}, {}};
  for (int k = 0; k < max_taps; ++k) {
    stencil.horizontal[k] = real_t<Channel>(horizontal[k]);
    stencil.vertical[k] = real_t<Channel>(vertical[k]);
  }
  return stencil;
}

template <class P, bool PowerOfTwo>
using mean_stencil =
    std::conditional_t<has_byte_channels<P>, byte_mean_stencil<PowerOfTwo>, weighted_stencil<channel_t<P>, false>>;

template <class P>
struct gaussian_stencil : mean_stencil<P, true> {
  double sigma;

  gaussian_stencil(extent size, double deviation) : mean_stencil<P, true>{}, sigma(deviation) {
    // As in OpenCV: three sigmas either way at 8 bits, and four at other depths.
    const int fitting =
        int(std::rint((is_finite(sigma) ? clamp(sigma, 0.0, 1e6) : 0) * (has_byte_channels<P> ? 6 : 8) + 1)) | 1;
    this->sides = {size.width == 0 && sigma > 0 ? fitting : size.width,
                   size.height == 0 && sigma > 0 ? fitting : size.height};
    if (!check()) return;
    const filter_taps across = gaussian_taps(this->sides.width, sigma);
    const filter_taps down = gaussian_taps(this->sides.height, sigma);
    if constexpr (has_byte_channels<P>) {
      set_in_256ths(this->horizontal, across);
      set_in_256ths(this->vertical, down);
      this->prepare();
    } else {
      using weight = real_t<channel_t<P>>;
      static_cast<mean_stencil<P, true>&>(*this) =
          weighted_by<channel_t<P>, false>(without_zero_ends<weight>(across), without_zero_ends<weight>(down));
    }
  }

  status check() const {
    const extent size = this->sides;
    if (!(sigma >= 0 && is_finite(sigma)))
      return failure(status_code::bad_value, "gaussian_blur sigma is %g; it must be finite and not negative", sigma);
    if (status result = check_taps("gaussian_blur", size); !result || size.width * size.height % 2 == 1) return result;
    return failure(status_code::bad_size, "gaussian_blur size is %dx%d; each side must be odd", size.width,
                   size.height);
  }
};

template <class P>
struct box_stencil : mean_stencil<P, false> {
  explicit box_stencil(extent size) : mean_stencil<P, false>{} {
    this->sides = size;
    if (!check()) return;
    using weight = std::remove_extent_t<decltype(mean_stencil<P, false>::vertical)>;
    const auto fill = [](weight* weights, int count) {
      for (int k = 0; k < count; ++k) weights[k] = weight(has_byte_channels<P> ? 1 : 1.0 / count);
    };
    fill(this->horizontal, size.width);
    fill(this->vertical, size.height);
    if constexpr (has_byte_channels<P>) this->prepare();
  }

  status check() const { return check_taps("box_blur", this->sides); }
};

template <class Channel>
struct user_stencil : weighted_stencil<Channel, true> {
  status check() const {
    if (status result = check_taps("separable_filter", this->sides); !result) return result;
    for (int k = 0; k < max_taps; ++k) {
      if (status result = check_finite("a horizontal tap", this->horizontal[k]); !result) return result;
      if (status result = check_finite("a vertical tap", this->vertical[k]); !result) return result;
    }
    return {};
  }
};

}  // namespace detail

namespace views {

/// A Gaussian blur, as `cv::GaussianBlur`, and at 8 bits equal to it in every value. A `sigma` of 0 follows from the
/// size, and a side of 0 from `sigma`. Refuses a side that is even or past `max_taps`, and a negative sigma.
template <class Border = detail::mirror_border>
auto gaussian_blur(extent size, double sigma = 0, Border outside = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::stencilled{detail::with_border(source, outside),
                              detail::gaussian_stencil<pixel_t<Source>>(size, sigma)};
  }};
}

/// The mean of a rectangle of `size` round each pixel. Refuses a side that is not from 1 to `max_taps`.
template <class Border = detail::mirror_border>
auto box_blur(extent size, Border outside = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::stencilled{detail::with_border(source, outside), detail::box_stencil<pixel_t<Source>>(size)};
  }};
}

/// The sum of each pixel's neighbours times their taps, as `cv::sepFilter2D`: tap `count / 2` is the pixel's own, and
/// the taps are neither mirrored nor normalised. Refuses more than `max_taps`, and taps that are not finite.
template <class Border = detail::mirror_border>
auto separable_filter(const filter_taps& horizontal, const filter_taps& vertical, Border outside = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using channel = detail::channel_t<pixel_t<Source>>;
    return detail::stencilled{detail::with_border(source, outside),
                              detail::user_stencil<channel>{detail::weighted_by<channel, true>(horizontal, vertical)}};
  }};
}

}  // namespace views

/// These three write what their views give, to a destination of the same size. They do not work in place.
template <class Source, class Destination, class Border = detail::mirror_border, detail::stream_like Stream = cudaStream_t>
status gaussian_blur(const Source& source, Destination&& destination, extent size, double sigma = 0,
                     Border outside = {}, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::gaussian_blur(size, sigma, outside), destination, stream);
}

template <class Source, class Destination, class Border = detail::mirror_border, detail::stream_like Stream = cudaStream_t>
status box_blur(const Source& source, Destination&& destination, extent size, Border outside = {},
                Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::box_blur(size, outside), destination, stream);
}

template <class Source, class Destination, class Border = detail::mirror_border, detail::stream_like Stream = cudaStream_t>
status separable_filter(const Source& source, Destination&& destination, const filter_taps& horizontal,
                        const filter_taps& vertical, Border outside = {}, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::separable_filter(horizontal, vertical, outside), destination, stream);
}

}  // namespace gpuimg
