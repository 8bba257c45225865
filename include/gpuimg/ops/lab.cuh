// CIE L*a*b*, in OpenCV's ranges.
#pragma once

#include <gpuimg/ops/gamma.cuh>
#include <gpuimg/ops/primaries.cuh>

namespace gpuimg {
namespace detail {

/// Between linear light and Lab in channels of that type. For bytes, OpenCV holds light in steps of 1/2040 and its
/// matrices in twelve bits, which moves a dark colour by up to 4. So they are rounded alike here.
template <class Channel>
struct lab_space {
  static constexpr bool is_byte = std::is_same_v<Channel, std::uint8_t>;
  static_assert(is_byte || !std::is_integral_v<Channel>,
                "gpuimg: Lab needs three colours, of 8 bits or floating point");
  static constexpr float white = is_byte ? 2040 : 1;
  static constexpr float lightness_unit = is_byte ? 2.55F : 1;
  static constexpr float middle = is_byte ? 128 : 0;

  /// To X, Y and Z over those of white, or back.
  static colour_rows<float> matrix(bool is_back) {
    const homography forward(0.412453 / 0.950456, 0.357580 / 0.950456, 0.180423 / 0.950456, 0.212671, 0.715160,
                             0.072169, 0.019334 / 1.088754, 0.119193 / 1.088754, 0.950227 / 1.088754);
    const homography own = is_back ? forward.inverse() : forward;
    colour_rows<float> made{};
    for (int i = 0; i < 9; ++i)
      made.rows[i / 3][i % 3] =
          float(is_byte ? std::rint(own.rows[i / 3][i % 3] * 4096) / 4096 : own.rows[i / 3][i % 3]);
    return made;
  }

  /// For bytes, rounded to a whole step.
  GPUIMG_DETAIL_INLINE static float in_steps(float light) {
    return is_byte ? add(add(light, rounding_shift), -rounding_shift) : light;
  }
};

/// sRGB's curve, up to the `white` of a Lab space.
template <class Channel>
struct lab_decoding : no_parameters {
  template <class Real>
  GPUIMG_DETAIL_INLINE Real operator()(Real level) const {
    return lab_space<Channel>::in_steps(multiply(srgb_decoding{}(fminf(float(level), 1)), lab_space<Channel>::white));
  }
};

template <class P>
struct linear_to_lab : no_parameters {
  using space = lab_space<channel_t<P>>;

  colour_rows<float> to_xyz = space::matrix(false);

  template <class Linear>
  GPUIMG_DETAIL_INLINE P operator()(const Linear& value) const {
    auto light = colours_of<float>(value);
    GPUIMG_DETAIL_UNROLL
    for (float& own : light.values) own = space::is_byte ? own : fmaxf(own, 0);
    const auto xyz = to_xyz(light, space::is_byte ? 0x1p-13F : 0);  // OpenCV rounds ties up.
    const auto f = make_pixel<channels<float, 3>>([&](int c) { return perceived(xyz[c]); });
    const channels<float, 3> lab{multiply_add(f[1], 116 * space::lightness_unit, -16 * space::lightness_unit),
                                 multiply_add(add(f[0], -f[1]), 500.0F, space::middle),
                                 multiply_add(add(f[1], -f[2]), 200.0F, space::middle)};
    return make_pixel<P>([&](int c) {
      if (c == 3) return convert_depth<channel_t<P>>(detail::unpack(value)[c]);
      // No colour's Lab passes the range of a byte.
      if constexpr (space::is_byte)
        return std::uint8_t(round_to_int(lab[c]));
      else
        return saturate<channel_t<P>>(lab[c]);
    });
  }

 private:
  /// CIE's f: the cube root, but a straight line near black. A polynomial in the error refines a rough root.
  GPUIMG_DETAIL_INLINE static float perceived(float given) {
    constexpr float root_of_white = 12.6826514F;  // The cube root of 2040.
    const float light = space::in_steps(given);
    const float root = rough_inverse_root<3>(light);
    const float rough = multiply(multiply(light, root), root);
    const float error = multiply(rough, root);
    const float factor =
        space::is_byte
            ? polynomial(error, 0.555979777F / root_of_white, -1.78252773F / root_of_white, 2.22655454F / root_of_white)
            : polynomial(error, -0.422955168F, 2.57375501F, -6.55932862F, 9.02053823F, -7.21000139F, 3.59799195F);
    return pick(light > 0.008856F * space::white, multiply(rough, factor),
                multiply_add(light, 7.787F / space::white, 16 / 116.0F));
  }
};

template <class P>
struct lab_to_colours : no_parameters {
  using space = lab_space<channel_t<P>>;

  colour_rows<float> from_xyz = space::matrix(true);

  GPUIMG_DETAIL_INLINE P operator()(const P& value) const {
    const auto lab = [own = detail::unpack(value)](int c) { return to_real<float>(own[c]); };
    const float y = multiply_add(lab(0), 1 / (116 * space::lightness_unit), 16 / 116.0F);
    channels<float, 3> f{multiply_add(lab(1), 1 / 500.0F, y), y, multiply_add(lab(2), -1 / 200.0F, y)};
    if constexpr (space::is_byte) {
      // OpenCV holds these in 14 bits, and cuts off the rest. Beside a bright channel that moves a dark one by up to 3.
      const float whole_y = rintf(multiply(y, 16384.0F));
      f[0] = multiply(add(whole_y, floorf(multiply_add(lab(1), 32.768F, 1 / 64.0F - 4194))), 0x1p-14F);
      f[2] = multiply(add(whole_y, -floorf(multiply_add(lab(2), 81.92F, 1 / 32.0F - 10484))), 0x1p-14F);
    }
    const auto light = from_xyz(make_pixel<channels<float, 3>>([&](int c) {
      const float cut_off = space::is_byte && c != 1 ? 0.8F / 16384 : 0;
      return f[c] > 6 / 29.0F ? multiply_add(multiply(f[c], f[c]), f[c], -cut_off)
                              : multiply_add(f[c], 1 / 7.787F, -16 / 116.0F / 7.787F - cut_off);
    }));
    return with_colours<P>(
        value, make_pixel<channels<float, 3>>([&](int c) { return srgb_encoding{}(within_unit(light[c])); }));
  }
};

template <class P>
inline constexpr content content_after<linear_to_lab<P>> = content::coordinates;
template <class P>
inline constexpr content content_after<lab_to_colours<P>> = content::colours;
template <class P>
inline constexpr bool is_costly_operation<lab_to_colours<P>> = true;

}  // namespace detail

namespace views {

/// L, a and b of sRGB colours in the same pixel type, as `cv::cvtColor`. In floats L runs to 100. In bytes it runs to
/// 255, and a and b have 128 added. Alpha is kept.
inline auto rgb_to_lab() {
  return detail::adaptor{[]<class Source>(Source source) {
    using P = pixel_t<Source>;
    using linear = std::conditional_t<detail::has_alpha<P>, rgba<float>, float3>;
    return source | detail::through_curve<linear>(detail::lab_decoding<detail::channel_t<P>>{}) |
           detail::each_pixel(detail::linear_to_lab<P>{});
  }};
}

/// The way back. Colours that sRGB does not have are clipped.
inline auto lab_to_rgb() {
  return detail::adaptor{
      []<class Source>(Source source) { return detail::mapped{source, detail::lab_to_colours<pixel_t<Source>>{}}; }};
}

}  // namespace views

/// These two write what their views give, and work in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status rgb_to_lab(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::rgb_to_lab(), destination, stream);
}

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status lab_to_rgb(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::lab_to_rgb(), destination, stream);
}

}  // namespace gpuimg
