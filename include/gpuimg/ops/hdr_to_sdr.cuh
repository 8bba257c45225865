// From HDR video to what an ordinary display shows.
//
// The standards' formulas take a dozen powers for a pixel. Minimax fits stand for them here, and together stay within
// one level of ten bits. They need only sums, products and reciprocals, which have the same bits on the GPU and the
// host.
#pragma once

#include <gpuimg/ops/primaries.cuh>
#include <gpuimg/ops/transfer.cuh>

namespace gpuimg {
namespace detail {

/// PQ's light, for a level from 0 to `Full`.
template <int Full>
GPUIMG_DETAIL_INLINE float quick_pq_light(float level) {
  constexpr double u = Full;
  const float above = polynomial(level, float(0.148757549 / u), 0.241894338F, float(0.310045945 * u),
                                 float(0.0761164891 * u * u), float(0.000410356358 * u * u * u));
  const float below = polynomial(level, 1.0F, float(-2.53360723 * u), float(0.377717334 * u * u),
                                 float(1.92747794 * u * u * u), float(0.00564175913 * u * u * u * u));
  const float root = multiply(multiply(level, above), reciprocal(below));
  return multiply(root, root);
}

/// HLG's light of the scene, for a level from 0 to 1.
GPUIMG_DETAIL_INLINE float quick_hlg_light(float level) {
  return pick(level <= 0.5F, multiply(multiply(level, level), 1 / 3.0F),
              polynomial(add(level, -0.75F), 9.68976115F, 11.8139517F, 9.91383589F, 7.00860643F, 3.76947889F,
                         1.34908496F, 0.264969118F));
}

/// `light` to the 1/2.4, for one that is normal and not negative. That is light · (light^(-1/12))^7.
GPUIMG_DETAIL_INLINE float quick_display_level(float light) {
  const float root = rough_inverse_root<12>(light);
  const float second = multiply(root, root);
  const float fifth = multiply(multiply(second, second), root);
  const float rough = multiply(multiply(light, second), fifth);
  return multiply(
      rough, polynomial(multiply(rough, fifth), 0.366110823F, -1.91434387F, 4.01005199F, -4.32326572F, 2.8614167F));
}

/// The EETF of ITU-R BT.2390, for light that counts the display's white as 1. Up to a knee it changes nothing. From
/// there a Hermite spline, in PQ's levels, brings the source's peak down to that white.
class highlight_curve {
 public:
  highlight_curve(double peak_nits, double white_nits) {
    const double top = pq_curve::encode(peak_nits / 10000);
    const double white = pq_curve::encode(white_nits / 10000);
    const double knee = min_of(1.5 * white - 0.5 * top, top);
    const auto light_at = [&](double level) { return pq_curve::decode(level) * 10000 / white_nits; };
    const auto rolled_off = [&](double light) {
      // With that knee the spline's slope starts at three times its mean, and so it is this cubic.
      const double left = knee < top ? (top - pq_curve::encode(light * white_nits / 10000)) / (top - knee) : 1;
      return light_at(min_of(white, top) - (min_of(white, top) - knee) * left * left * left);
    };
    knee_ = float(light_at(knee));
    const double first = std::pow(light_at(top), -1.0 / 6);
    const double last = std::pow(light_at(knee), -1.0 / 6);
    least_root_ = float(first);
    fit(max_of(last - first, 1e-3), [&](double root) { return rolled_off(std::pow(first + root, -6)); });
  }

  struct result {
    float light;
    float inverse;  ///< 1 over the light that was given.
  };

  /// For light that is positive and normal.
  GPUIMG_DETAIL_INLINE result operator()(float light) const {
    const auto sixth = [](float value) {
      const float third = multiply(multiply(value, value), value);
      return multiply(third, third);
    };
    const float rough = rough_inverse_root<6>(light);
    const float root = multiply(
        rough, polynomial(multiply(sixth(rough), light), -0.0714467199F, 0.313371506F, -0.579063056F, 1.337131F));
    const float past_peak = fmaxf(add(root, -least_root_), 0);
    float rolled_off = terms_[degree];
    GPUIMG_DETAIL_UNROLL
    for (int i = degree - 1; i >= 0; --i) rolled_off = multiply_add(rolled_off, past_peak, terms_[i]);
    return {light <= knee_ ? light : rolled_off, sixth(root)};
  }

 private:
  static constexpr int degree = 8;

  /// The polynomial through `curve` at Chebyshev's nodes from 0 to `end`, by Newton's divided differences.
  template <class Curve>
  void fit(double end, Curve curve) {
    double nodes[degree + 1];
    double terms[degree + 1];
    for (int i = 0; i <= degree; ++i)
      terms[i] = curve(nodes[i] = end * (1 - unit_vector(degrees(180 * (i + 0.5) / (degree + 1))).x) / 2);
    for (int order = 1; order <= degree; ++order) {
      for (int i = degree; i >= order; --i) terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
    }
    for (int node = degree - 1; node >= 0; --node) {
      for (int i = node; i < degree; ++i) terms[i] -= nodes[node] * terms[i + 1];
    }
    for (int i = 0; i <= degree; ++i) terms_[i] = float(terms[i]);
  }

  float knee_;
  float least_root_;         ///< peak^(-1/6)
  float terms_[degree + 1];  ///< Of the spline, as a polynomial in light^(-1/6) - `least_root_`.
};

template <class To>
struct tone_mapping {
  /// A colour whose least channel is under this share of its largest is eased towards the gamut's edge.
  static constexpr float gamut_margin = 0.02F;

  transfer curve;
  double peak_nits;
  double white_nits;
  highlight_curve highlights{peak_nits, white_nits};
  colour_rows<float> to_bt709 = colour_rows<float>::between(primaries::bt2020, primaries::bt709,
                                                            (curve == transfer::pq ? 10000 : peak_nits) / white_nits);
  /// HLG's display raises the scene's luminance to a power, which is this plus 1.
  float hlg_exponent = float(0.2 + 0.42 * std::log10(peak_nits / 1000));

  template <class From>
  GPUIMG_DETAIL_INLINE To operator()(const From& value) const {
    return of_run(as_run(value))[0];
  }

  /// One branch on the curve serves a whole run, so that the pixels' instructions can interleave.
  template <class From, int N>
  GPUIMG_DETAIL_INLINE pixel_run<To, N> of_run(const pixel_run<From, N>& run) const {
    const auto light =
        curve == transfer::pq
            ? make_run<colours, N>([&](int i) { return pq_light(run[i]); })
            : make_run<colours, N>([&](int i) { return hlg_light(colours_of<float>(run[i]), hlg_exponent); });
    return make_run<To, N>([&](int i) { return shown(run[i], to_bt709(light[i])); });
  }

  status check() const {
    if (curve != transfer::pq && curve != transfer::hlg)
      return failure(status_code::bad_value, "hdr_to_sdr transfer is %d; it must be pq or hlg", int(curve));
    if (is_between(peak_nits, 100, 10000) && is_between(white_nits, 80, 1000)) return {};
    return failure(status_code::bad_value,
                   "hdr_to_sdr peak_nits is %g and white_nits %g; they must be from 100 to 10000, and from 80 to 1000",
                   peak_nits, white_nits);
  }

 private:
  using colours = channels<float, 3>;

  template <class From>
  GPUIMG_DETAIL_INLINE To shown(const From& value, const colours& light) const {
    // One gain for all channels, and one share of white added, keep the hue.
    const auto most = highlights(fmaxf(fmaxf(light[0], light[1]), fmaxf(light[2], 0x1p-40F)));
    const float least = fminf(multiply(fminf(fminf(light[0], light[1]), light[2]), most.inverse), gamut_margin);
    // The least share becomes margin² / (2·margin - share), which joins on smoothly and never reaches 0.
    const float outside = add(2 * gamut_margin, -least);
    const float scale = multiply(most.light, reciprocal(multiply(outside, add(1.0F, -least))));
    const float floor = multiply(scale, multiply_add(least, -gamut_margin * gamut_margin, gamut_margin * gamut_margin));
    const float gain = multiply(scale, add(outside, -gamut_margin * gamut_margin));
    return with_colours<To>(value, make_pixel<colours>([&](int c) {
                              const float level = quick_display_level(
                                  multiply_add(multiply_add(light[c], most.inverse, -least), gain, floor));
                              return std::is_integral_v<channel_t<To>> ? level : fminf(level, 1);
                            }));
  }

  template <class From>
  GPUIMG_DETAIL_INLINE static colours pq_light(const From& value) {
    if constexpr (std::is_unsigned_v<channel_t<From>> && sizeof(channel_t<From>) <= 2) {
      return make_pixel<colours>(
          [own = stored_colours<float>(value)](int c) { return quick_pq_light<largest<channel_t<From>>>(own[c]); });
    } else {
      return make_pixel<colours>(
          [own = colours_of<float>(value)](int c) { return quick_pq_light<1>(within_unit(own[c])); });
    }
  }

  GPUIMG_DETAIL_INLINE static colours hlg_light(colours levels, float exponent) {
    const auto scene = make_pixel<colours>([&](int c) { return quick_hlg_light(within_unit(levels[c])); });
    const float luminance =
        multiply_add(0.2627F, scene[0], multiply_add(0.6780F, scene[1], multiply(0.0593F, scene[2])));
    const float gain = power(luminance, exponent);
    return make_pixel<colours>([&](int c) { return multiply(scene[c], gain); });
  }
};

template <class To>
inline constexpr bool is_costly_operation<tone_mapping<To>> = true;

template <class To>
inline constexpr content content_after<tone_mapping<To>> = content::unknown;

}  // namespace detail

namespace views {

/// From BT.2020 with `pq` or `hlg` to BT.709, in pixels of `P` if that is given. Light up to `peak_nits` is tone mapped
/// as in ITU-R BT.2390 for a display whose white has `white_nits`, and keeps its hue. Colours outside the gamut are
/// eased in. Refuses another curve, a peak that is not from 100 to 10,000, and a white that is not from 80 to 1,000.
template <class P = void>
auto hdr_to_sdr(transfer curve, double peak_nits = 1000, double white_nits = 100) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::mapped{source,
                          detail::tone_mapping<detail::unless_void<P, pixel_t<Source>>>{curve, peak_nits, white_nits}};
  }};
}

}  // namespace views

/// Writes what its view gives, in the pixels of `destination`.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status hdr_to_sdr(const Source& source, Destination&& destination, transfer curve, double peak_nits,
                  Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::hdr_to_sdr<detail::pixel_of<Destination>>(curve, peak_nits), destination, stream);
}

}  // namespace gpuimg
