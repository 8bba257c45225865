// Comparing each pixel with the mean round it.
#pragma once

#include <gpuimg/ops/blend.cuh>
#include <gpuimg/ops/blur.cuh>
#include <gpuimg/ops/cast.cuh>

namespace gpuimg {
namespace detail {

struct even_weights {};
struct bell_weights {};

template <class Weights>
concept local_weights = among<Weights, even_weights, bell_weights>;

template <class P>
struct above_mean {
  static constexpr const char* source_name = "source";
  static constexpr const char* second_name = "source";
  using channel = channel_t<P>;
  using number = std::conditional_t<std::is_integral_v<channel> && sizeof(channel) <= 2, int, real_t<channel>>;

  int side;
  double offset;
  number margin = saturate<number>(std::is_integral_v<channel> ? std::ceil(offset) : offset);

  GPUIMG_DETAIL_INLINE P operator()(const P& own, const P& mean) const {
    return mix_channels(own, mean, [&](channel value, channel level) {
      const bool is_above = add(to_real<number>(level), -to_real<number>(value)) < margin;
      return saturate<channel>(number(is_above ? full_scale<channel>() : 0));
    });
  }

  /// Two values share a word. Each half's top bit is set just where its value is above the level.
  GPUIMG_DETAIL_INLINE word on_words(word own, word mean) const {
    const word bias = word(0x7fff + clamp(margin, -256, 256)) * 0x00010001;
    const auto compared = [&](word selector) {
      return permute_bytes(own, 0, selector) + bias - permute_bytes(mean, 0, selector);
    };
    const word top_bits =
        permute_bytes(compared(byte_order(0, 4, 1, 4)), compared(byte_order(2, 4, 3, 4)), byte_order(1, 3, 5, 7));
    return (top_bits >> 7 & 0x01010101) * 255;
  }

  status check() const {
    if (side >= 3 && side <= max_neighbourhood && side % 2 == 1)
      return check_finite("adaptive_threshold offset", offset);
    return failure(status_code::bad_size, "adaptive_threshold side is %d; it must be odd, from 3 to %d", side,
                   max_neighbourhood);
  }
};

template <class P>
inline constexpr bool has_word_form<above_mean<P>> = has_byte_channels<P> && array_of_channels<P>;

template <class Source>
auto local_mean(const Source& source, extent sides, even_weights) {
  return source | blur_within("adaptive_threshold", views::box_blur(sides, border::replicate));
}

/// OpenCV blurs floats here, and not bytes.
template <class Source>
auto local_mean(const Source& source, extent sides, bell_weights) {
  using P = pixel_t<Source>;
  return source | views::cast<pixel_like<P, real_t<channel_t<P>>, channel_count<P>>>() |
         blur_within("adaptive_threshold", views::gaussian_blur(sides, 0, border::replicate)) | views::cast<P>();
}

}  // namespace detail

/// How `adaptive_threshold` weighs a pixel's neighbours.
namespace weights {
inline constexpr detail::even_weights mean;
inline constexpr detail::bell_weights gaussian;
}  // namespace weights

namespace views {

/// Full scale where a channel is above the mean of the square round it less `offset`, and else 0, as
/// `cv::adaptiveThreshold`. Refuses a side that is even or not from 3 to `max_neighbourhood`.
template <detail::local_weights Weights = detail::even_weights>
auto adaptive_threshold(int side, double offset, Weights weighing = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    const int sound = detail::clamp(side, 3, max_neighbourhood) | 1;  // So that a refusal names this step.
    return detail::combine(source, detail::local_mean(source, {sound, sound}, weighing),
                           detail::above_mean<pixel_t<Source>>{side, offset});
  }};
}

}  // namespace views

/// Writes what its view gives. In place it needs a workspace.
template <class Source, class Destination, class Weights = detail::even_weights,
          detail::stream_like Stream = cudaStream_t>
status adaptive_threshold(const Source& source, Destination&& destination, int side, double offset,
                          Weights&& weighing = {}, Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) { return views::adaptive_threshold(side, offset, options...); };
  return detail::write_step(source, destination, step, weighing, stream);
}

}  // namespace gpuimg
