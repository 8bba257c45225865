// Contrast about an image's own mean, and the four colour adjustments in an order of each image's own.
#pragma once

#include <gpuimg/algorithms/sums.cuh>
#include <gpuimg/detail/step/survey.cuh>
#include <gpuimg/ops/adjust.cuh>
#include <gpuimg/ops/hue.cuh>

namespace gpuimg {

/// The numbers are those that torchvision's `ColorJitter.get_params` draws.
enum class adjustment : std::uint8_t { brightness, contrast, saturation, hue, none };

/// The parameters of `colour_jitter`. A hue of 0 is left out. A value that is out of range, an entry of `order` that
/// names no adjustment, and a second `contrast` there are refused; in `per_image` values they are left out.
struct jitter {
  float brightness = 1;
  float contrast = 1;
  float saturation = 1;
  float hue = 0;
  adjustment order[4] = {adjustment::brightness, adjustment::contrast, adjustment::saturation, adjustment::hue};
};

namespace detail {

/// Pillow rounds the mean of bytes to a whole level.
template <class Channel>
struct mean_measure : moments_measure<Channel> {
  using result = real_t<Channel>;

  GPUIMG_DETAIL_INLINE static result finish(const typename moments_measure<Channel>::partial& total, int width) {
    const double mean = moments_measure<Channel>::finish(total, width).mean;
    return result(std::is_same_v<Channel, std::uint8_t> ? std::floor(detail::add(mean, 0.5)) : mean);
  }
};

/// Channels that are data have no grey, so their mean stands for it.
struct grey_pixel : no_parameters {
  template <class P>
  GPUIMG_DETAIL_INLINE channel_t<P> operator()(const P& value) const {
    if constexpr (has_colours<P> && tone_count<P> == colour_count<P>) {
      return pillow_grey(value);
    } else {
      using real = real_t<channel_t<P>>;
      real sum = 0;
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < channel_count<P>; ++c) sum = add(sum, to_real<real>(detail::unpack(value)[c]));
      return saturate<channel_t<P>>(divide(sum, real(channel_count<P>)));
    }
  }
};

/// Each image's mean grey, as a value that a step can hold.
template <class Passes, class Source>
auto mean_grey(Passes& all, const Source& source) {
  using measure = mean_measure<channel_t<pixel_t<Source>>>;
  const auto means = all.template arrays<typename measure::result>(1);
  tally(all, mapped{source, grey_pixel{}}, measure{}, means.all);
  return findings<typename measure::result, needs_index<Source>>{means.all, 1};
}

template <class P>
struct contrasting {
  using output = P;

  rounding how;

  template <class Passes, class Source, class Factor>
  auto survey(Passes& all, const Source& source, const Factor& factor) const {
    return detail::adjust(source, *this, factor, mean_grey(all, source));
  }

  template <int N, class Real>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site, enhancement by, Real mean) const {
    return each_of(run, [&](const P& value) { return enhanced<tone_count<P>>(value, mean, by, how); });
  }

  static status check(enhancement by) { return by.check("adjust_contrast"); }
};

template <class P>
struct jittering {
  using output = P;

  rounding how;

  /// Contrast needs the mean of the image as the adjustments before it leave it.
  template <class Passes, class Source, class Jitter>
  auto survey(Passes& all, const Source& source, const Jitter& values) const {
    return detail::adjust(source, *this, values, mean_grey(all, detail::adjust(source, *this, values)));
  }

  /// Without a mean it stops at the contrast.
  template <int N, class... Mean>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(pixel_run<P, N> run, site at, const jitter& by, Mean... mean) const {
    const auto order = from_bytes<word>(by.order);
    [[maybe_unused]] bool has_contrast = false;
    GPUIMG_DETAIL_NO_UNROLL
    for (int shift = 0; shift < 32; shift += 8) {
      const auto next = adjustment(order >> shift & 0xff);
      if (next == adjustment::brightness) run = brightening<P>{how}(run, at, by.brightness);
      if (next == adjustment::saturation) run = saturating<P>{how}(run, at, by.saturation);
      if (next == adjustment::hue && by.hue != 0) run = turning_hue<P>{}(run, at, by.hue);
      if (next != adjustment::contrast) continue;
      if constexpr (sizeof...(Mean) == 0) {
        break;
      } else {
        if (!has_contrast) run = contrasting<P>{how}(run, at, by.contrast, mean...);
        has_contrast = true;
      }
    }
    return run;
  }

  static status check(const jitter& by) {
    for (const status& result : {brightening<P>::check(by.brightness), contrasting<P>::check(by.contrast),
                                 saturating<P>::check(by.saturation), turning_hue<P>::check(by.hue)}) {
      if (!result) return failure(result.code(), "colour_jitter: %s", result.message());
    }
    int contrasts = 0;
    for (const adjustment next : by.order) {
      contrasts += int(next == adjustment::contrast);
      if (next > adjustment::none || contrasts > 1)
        return failure(status_code::bad_value,
                       "colour_jitter order is (%d, %d, %d, %d); each must be from 0 to 4, and contrast (1) come once",
                       int(by.order[0]), int(by.order[1]), int(by.order[2]), int(by.order[3]));
    }
    return {};
  }
};

template <class P>
inline constexpr bool is_costly_operation<jittering<P>> = true;

}  // namespace detail

namespace views {

/// Each colour's distance from the image's mean grey, times `factor`, which is as for `adjust_brightness`. It needs a
/// workspace.
template <detail::number_or_each Factor>
auto adjust_contrast(Factor factor, rounding how = rounding::pillow_13_1) {
  return detail::survey_by<detail::contrasting>(detail::held_as<detail::enhancement>(factor), how);
}

/// The four adjustments in the order that a `jitter`, or each image's own, has them, as torchvision's `ColorJitter`. It
/// needs a workspace.
template <detail::one_or_each<jitter> Jitter = jitter>
auto colour_jitter(Jitter values, rounding how = rounding::pillow_13_1) {
  return detail::survey_by<detail::jittering>(detail::held_as<jitter>(values), how);
}

}  // namespace views

/// These two write what their views give. They work in place.
template <class Source, class Destination, detail::number_or_each Factor>
status adjust_contrast(const Source& source, Destination&& destination, Factor factor, detail::needed_workspace work) {
  return gpuimg::copy(source | views::adjust_contrast(factor), destination, *work);
}

template <class Source, class Destination, detail::one_or_each<jitter> Jitter = jitter>
status colour_jitter(const Source& source, Destination&& destination, Jitter values, detail::needed_workspace work) {
  return gpuimg::copy(source | views::colour_jitter(values), destination, *work);
}

}  // namespace gpuimg
