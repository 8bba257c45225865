// Mixing two images.
#pragma once

#include <gpuimg/detail/step/adjusted.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {
namespace detail {

struct blend_names {
  static constexpr const char* source_name = "blend's first image";
  static constexpr const char* second_name = "blend's second image";
  static constexpr const char* mask_name = "mask";
};

/// The pixel whose channels are `mix` of those of two others.
template <class P, class Other, class Mix>
GPUIMG_DETAIL_INLINE P mix_channels(const P& first, const Other& second, Mix mix) {
  static_assert(std::is_same_v<P, Other>, "gpuimg: blend needs two images of one pixel type; convert one of them");
  const auto a = detail::unpack(first);
  const auto b = detail::unpack(second);
  return make_pixel<P>([&](int c) { return mix(a[c], b[c]); });
}

template <class Real>
struct blend_by_share : blend_names {
  Real first_share;
  Real second_share;

  template <class P, class Other>
  GPUIMG_DETAIL_INLINE P operator()(const P& first, const Other& second) const {
    return mix_channels(first, second, [&](auto a, auto b) {
      return saturate<channel_t<P>>(
          weigh_values<channel_t<P>>(to_real<Real>(a), first_share, to_real<Real>(b), second_share));
    });
  }

  status check() const { return check_finite("blend t", second_share); }
};

template <class P>
struct blending {
  using output = P;
  using real = real_t<channel_t<P>>;

  template <class Pair, int N, class Number>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<Pair, N>& run, site, Number given) const {
    // The first share is rounded once, as it is from a `double`.
    using wide = real_t<real, std::conditional_t<std::is_integral_v<Number>, real, Number>>;
    const wide t = is_finite(real(given)) ? wide(given) : 0;
    const blend_by_share<real> mix{{}, real(add(wide(1), -t)), real(t)};
    return each_of(run, [&](const Pair& pair) { return mix(pair.first, pair.second); });
  }
};

template <class Names>
struct first_and_mask_names : Names {
  static constexpr const char* second_name = Names::mask_name;
};

template <class Names>
struct blend_by_mask : Names, no_parameters {
  template <class P, class Share, class Other>
  GPUIMG_DETAIL_INLINE P operator()(const pixel_pair<P, Share>& masked, const Other& second) const {
    if constexpr (std::is_same_v<Share, bool>) {
      return pick(masked.second, second, masked.first);
    } else {
      static_assert(channel_count<Share> == 1, "gpuimg: a mask has one channel");
      const auto share = detail::unpack(masked.second)[0];
      return mix_channels(masked.first, second, [&](auto a, auto b) { return mix(a, b, share); });
    }
  }

  GPUIMG_DETAIL_INLINE static std::uint8_t mix(std::uint8_t a, std::uint8_t b, std::uint8_t share) {
    return std::uint8_t(shift_by_255(word(b) * share + a * (255U - share) + 128));
  }

  template <class Channel, class Share>
  GPUIMG_DETAIL_INLINE static Channel mix(Channel a, Channel b, Share share) {
    using real = real_t<Channel>;
    const real t = convert_depth<real>(share);
    // What the mask hides may be NaN.
    return t == 0 ? a : t == 1 ? b : saturate<Channel>(weigh(to_real<real>(a), add(real(1), -t), to_real<real>(b), t));
  }
};

/// `Names` says what messages call the three images.
template <class Names = blend_names, class First, class Second, class Mask>
auto blend_through(const First& first, const Second& second, const Mask& mask) {
  return combine(combined{first, mask, pair_up<first_and_mask_names<Names>>{}}, second, blend_by_mask<Names>{});
}

enum class blend_rule { add, multiply, screen, difference };

template <blend_rule Rule>
struct blend_mode : blend_names, no_parameters {
  template <class P, class Other>
  GPUIMG_DETAIL_INLINE P operator()(const P& first, const Other& second) const {
    return mix_channels(first, second, [](auto a, auto b) { return mix(a, b); });
  }

  // Pillow rounds a product down.
  GPUIMG_DETAIL_INLINE static std::uint8_t mix(std::uint8_t a, std::uint8_t b) {
    return std::uint8_t(Rule == blend_rule::add        ? min_of(a + b, 255)
                        : Rule == blend_rule::multiply ? int(word(a) * b / 255)
                        : Rule == blend_rule::screen   ? 255 - int((255U - a) * (255U - b) / 255)
                                                       : max_of(a, b) - min_of(a, b));
  }

  template <class Channel>
  GPUIMG_DETAIL_INLINE static Channel mix(Channel first, Channel second) {
    using real = real_t<Channel>;
    const real a = to_real<real>(first);
    const real b = to_real<real>(second);
    const real product = multiply(a, convert_depth<real>(second));
    return saturate<Channel>(Rule == blend_rule::add        ? add(a, b)
                             : Rule == blend_rule::multiply ? product
                             : Rule == blend_rule::screen   ? add(a, add(b, -product))
                                                            : std::abs(add(a, -b)));
  }
};

}  // namespace detail

/// Ways to `blend` every channel, counting full scale as 1. At 8 bits they equal Pillow's `ImageChops` in every value.
namespace mode {

inline constexpr detail::blend_mode<detail::blend_rule::add> add;                ///< a + b
inline constexpr detail::blend_mode<detail::blend_rule::multiply> multiply;      ///< a·b
inline constexpr detail::blend_mode<detail::blend_rule::screen> screen;          ///< a + b − a·b
inline constexpr detail::blend_mode<detail::blend_rule::difference> difference;  ///< |a − b|

}  // namespace mode

namespace views {

/// `image·(1 − t) + other·t`, in every channel. Refuses images of two sizes, and a `t` that is not finite.
template <class Other>
auto blend(Other&& other, double t) {
  const auto mix = [t]<class Source>(Source source, auto second) {
    using real = detail::real_t<detail::channel_t<pixel_t<Source>>>;
    return detail::combine(source, second, detail::blend_by_share<real>{{}, real(1 - t), real(t)});
  };
  return views::step(mix, std::forward<Other>(other));
}

/// The same with a `t` for each image, as MixUp has. One that is not finite counts as 0.
template <class Other, detail::number_or_each Number>
auto blend(Other&& other, per_image<Number> t) {
  const auto mix = [t]<class Source>(Source source, auto second) {
    return detail::adjust(detail::combine(source, second, detail::pair_up<detail::blend_names>{}),
                          detail::blending<pixel_t<Source>>{}, detail::held_as<Number>(t));
  };
  return views::step(mix, std::forward<Other>(other));
}

/// The same with each pixel's `t` from a mask of one channel, whose full scale counts as 1.
template <class Other, detail::any_image Mask>
auto blend(Other&& other, Mask&& mask) {
  return views::step([](auto... images) { return detail::blend_through(images...); }, std::forward<Other>(other),
                     std::forward<Mask>(mask));
}

/// The image and `other` mixed by a `mode`.
template <class Other, detail::blend_rule Rule>
auto blend(Other&& other, detail::blend_mode<Rule> how) {
  return detail::combined_with(std::forward<Other>(other), how);
}

}  // namespace views

/// Writes `a·(1 − t) + b·t`. The destination may be `a` or `b`.
template <class First, class Second, class Destination, detail::stream_like Stream = cudaStream_t>
status blend(const First& a, const Second& b, Destination&& destination, double t, Stream&& stream = nullptr) {
  return gpuimg::copy(a | views::blend(b, t), destination, stream);
}

/// The same with a `per_image` `t`, through a mask, or by a `mode`.
template <class First, class Second, class Destination, class How, detail::stream_like Stream = cudaStream_t>
  requires(detail::any_image<How> || detail::instance_of<How, per_image> || std::is_base_of_v<detail::blend_names, How>)
status blend(const First& a, const Second& b, Destination&& destination, const How& how, Stream&& stream = nullptr) {
  return gpuimg::copy(a | views::blend(b, how), destination, stream);
}

}  // namespace gpuimg
