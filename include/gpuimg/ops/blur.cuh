// Gaussian and box blurs, and a separable filter with the user's taps.
#pragma once

#include <gpuimg/detail/sample/blur_lines.cuh>
#include <gpuimg/ops/copy.cuh>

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

/// Rounds symmetric weights to 256ths as OpenCV does, where each passes its error inwards. It calls `take(away, units)`
/// for all but the middle one, from the outermost in.
GPUIMG_DETAIL_ANY_SPACE
template <class Weight, class Take>
GPUIMG_HOST_DEVICE void round_to_256ths(int radius, Weight weight, Take take) {
  double error = 0;
  for (int away = radius, left = 128; away > 0; --away) {
    const double wanted = multiply_add(weight(away), 256.0, error);
    error = add(wanted, -std::rint(wanted));
    const int units = clamp(int(std::rint(wanted)), 0, left);
    left -= units;
    take(away, units);
  }
}

inline status check_odd_taps(const char* name, extent size, int most = max_neighbourhood) {
  if (status result = check_taps(name, size, most); !result || size.width * size.height % 2 == 1) return result;
  return failure(status_code::bad_size, "%s size is %dx%d; each side must be odd", name, size.width, size.height);
}

/// The weights of `cv::getGaussianKernel`, for a `count` that is odd.
class gaussian_weights {
 public:
  gaussian_weights(int count, double sigma)
      : count_(count), is_binomial_(sigma == 0 && count <= 9), width_(sigma > 0 ? sigma : 0.15 * count + 0.35) {
    for (int k = 0; k < count; ++k) sum_ += height_at(std::abs(k - count / 2));
  }

  /// The weight so far from the middle.
  double operator()(int away) const { return height_at(away) / sum_; }

  bell_curve curve() const { return {-0.5 / max_of(width_ * width_, 1e-9), 1 / sum_}; }

  /// Without the ends of a narrow Gaussian, which are zero as a `Real`. `count` is at most `max_taps`.
  template <class Real>
  filter_taps without_zero_ends() const {
    double weights[max_taps];
    int kept = 0;
    for (int k = 0; k < count_; ++k) {
      if (const double weight = (*this)(std::abs(k - count_ / 2)); opaque(Real(weight)) != 0) weights[kept++] = weight;
    }
    return {weights, kept};
  }

  byte_weights in_256ths() const {
    byte_weights whole{};
    int left = byte_weights::count;
    round_to_256ths(count_ / 2, *this, [&](int away, int units) {
      for (; units > 0; --units) whole.distances[--left] = std::uint16_t(away);
    });
    return whole;
  }

 private:
  double height_at(int away) const {
    constexpr double binomial[][5] = {{256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4}};
    return is_binomial_ ? binomial[count_ / 2][away] : std::exp(-0.5 * std::pow(away / width_, 2));
  }

  int count_;
  bool is_binomial_;
  double width_;
  double sum_ = 0;
};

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
  static constexpr bool may_be_wide = true;
  using of_one_channel = gaussian_stencil<channel_t<P>>;
  using real = real_t<channel_t<P>>;
  using middle = channels<std::conditional_t<has_byte_channels<P>, std::uint16_t, real>, channel_count<P>>;

  const char* name = "gaussian_blur";
  double sigma;
  bell_curve curves[2] = {};  ///< Across and down, for a side past `max_taps` and channels other than bytes.

  gaussian_stencil(extent size, double deviation) : mean_stencil<P, true>{}, sigma(deviation) {
    // As in OpenCV: three sigmas either way at 8 bits, and four at other depths.
    const int fitting =
        int(std::rint((is_finite(sigma) ? clamp(sigma, 0.0, 1e6) : 0) * (has_byte_channels<P> ? 6 : 8) + 1)) | 1;
    this->sides = {size.width == 0 && sigma > 0 ? fitting : size.width,
                   size.height == 0 && sigma > 0 ? fitting : size.height};
    if (!check()) return;
    if constexpr (has_byte_channels<P>) {
      const byte_weights across = gaussian_weights(this->sides.width, sigma).in_256ths();
      const byte_weights down = gaussian_weights(this->sides.height, sigma).in_256ths();
      this->sides = {across.taps(), down.taps()};
      // A wide stencil's weights would not fit, so it holds their `distances` in their place.
      const bool is_wide = max_of(across.taps(), down.taps()) > widest_in_one_kernel<P>;
      across.write_to(this->horizontal, is_wide);
      down.write_to(this->vertical, is_wide);
      if (!is_wide) this->prepare();
    } else {
      set_axis(this->sides.width, this->horizontal, curves[0]);
      set_axis(this->sides.height, this->vertical, curves[1]);
    }
  }

  GPUIMG_HOST_DEVICE auto down_line() const { return line<middle>(this->sides.height, this->vertical, curves[1]); }
  GPUIMG_HOST_DEVICE auto across_line() const { return line<P>(this->sides.width, this->horizontal, curves[0]); }

  status check() const {
    if (!(sigma >= 0 && is_finite(sigma)))
      return failure(status_code::bad_value, "gaussian_blur sigma is %g; it must be finite and not negative", sigma);
    return check_odd_taps(name, this->sides);
  }

 private:
  void set_axis(int& taps, real* listed, bell_curve& curve) const {
    const gaussian_weights weights(taps, sigma);
    curve = weights.curve();
    if (taps > max_taps) return;
    const filter_taps kept = weights.without_zero_ends<real>();
    taps = kept.size();
    for (int k = 0; k < taps; ++k) listed[k] = real(kept[k]);
  }

  template <class Out, class Weight, int Count>
  GPUIMG_HOST_DEVICE static auto line(int taps, const Weight (&held)[Count], [[maybe_unused]] bell_curve curve) {
    if constexpr (has_byte_channels<P>) {
      return byte_gaussian_line<Out>{{taps}, from_bytes<byte_weights>(held)};
    } else {
      return gaussian_line<Out, real>{{taps}, from_bytes<channels<real, max_taps>>(held), curve};
    }
  }
};

template <class P>
struct box_stencil : mean_stencil<P, false> {
  static constexpr bool may_be_wide = true;
  using of_one_channel = box_stencil<channel_t<P>>;
  /// 255 times the largest area fits a word.
  using sum = std::conditional_t<has_byte_channels<P>, word, real_t<channel_t<P>>>;

  const char* name = "box_blur";

  explicit box_stencil(extent size) : mean_stencil<P, false>{} {
    this->sides = size;
    if (!check() || max_of(size.width, size.height) > widest_in_one_kernel<P>) return;
    if constexpr (has_byte_channels<P>) {
      this->horizontal[0] = 1;
      this->prepare();
    } else {
      for (int k = 0; k < size.width; ++k) this->horizontal[k] = sum(1.0 / size.width);
      for (int k = 0; k < size.height; ++k) this->vertical[k] = sum(1.0 / size.height);
    }
  }

  GPUIMG_HOST_DEVICE auto down_line() const {
    const int taps = this->sides.height;
    return sum_line<channels<sum, channel_count<P>>, sum, false>{{taps}, sum_scale<sum>(taps), {}};
  }
  GPUIMG_HOST_DEVICE auto across_line() const {
    const auto [width, height] = this->sides;
    const sum scale = sum_scale<sum>(width);
    return sum_line<P, sum, true>{{width}, scale, sum(width * height) * scale * sum_scale<sum>(height)};
  }

  status check() const { return check_taps(name, this->sides); }
};

template <class Channel>
struct user_stencil : weighted_stencil<Channel, true> {
  static constexpr bool may_be_wide = false;
  using of_one_channel = user_stencil;

  status check() const {
    if (status result = check_taps("separable_filter", this->sides, max_taps); !result) return result;
    for (int k = 0; k < max_taps; ++k) {
      if (status result = check_finite("a horizontal tap", this->horizontal[k]); !result) return result;
      if (status result = check_finite("a vertical tap", this->vertical[k]); !result) return result;
    }
    return {};
  }
};

/// The step `blur` as a part of the operation `name`, which its messages then speak of.
template <class Blur>
auto blur_within(const char* name, Blur blur) {
  return adaptor{[=](auto source) {
    auto step = source | blur;
    step.stencil.name = name;
    return step;
  }};
}

}  // namespace detail

namespace views {

/// A Gaussian blur, as `cv::GaussianBlur`, and at 8 bits equal to it in every value. A `sigma` of 0 follows from the
/// size, and a side of 0 from `sigma`. Refuses a side that is even or past `max_neighbourhood`, and a negative sigma.
template <class Border = detail::mirror_border>
auto gaussian_blur(extent size, double sigma = 0, Border outside = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::stencilled{detail::with_border(source, outside),
                              detail::gaussian_stencil<pixel_t<Source>>(size, sigma)};
  }};
}

/// The mean of a rectangle of `size` round each pixel. Refuses a side that is not from 1 to `max_neighbourhood`.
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

/// These three write what their views give, to a destination of the same size. Only with a workspace do they work in
/// place.
template <class Source, class Destination, detail::or_stream<double> Sigma = double,
          class Border = detail::left_out<detail::mirror_border>, detail::stream_like Stream = cudaStream_t>
status gaussian_blur(const Source& source, Destination&& destination, extent size, Sigma&& sigma = 0,
                     Border&& outside = {}, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) { return views::gaussian_blur(size, options...); };
  return detail::write_step(source, destination, step, sigma, outside, stream);
}

template <class Source, class Destination, class Border = detail::mirror_border,
          detail::stream_like Stream = cudaStream_t>
status box_blur(const Source& source, Destination&& destination, extent size, Border&& outside = {},
                Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) { return views::box_blur(size, options...); };
  return detail::write_step(source, destination, step, outside, stream);
}

template <class Source, class Destination, class Border = detail::mirror_border,
          detail::stream_like Stream = cudaStream_t>
status separable_filter(const Source& source, Destination&& destination, const filter_taps& horizontal,
                        const filter_taps& vertical, Border&& outside = {}, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) { return views::separable_filter(horizontal, vertical, options...); };
  return detail::write_step(source, destination, step, outside, stream);
}

}  // namespace gpuimg
