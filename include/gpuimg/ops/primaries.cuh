// Changing the primaries of linear light.
#pragma once

#include <gpuimg/core/matrix.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {

/// All have the white of D65. Those of `bt709` are also sRGB's.
enum class primaries { bt709, bt2020, display_p3 };

namespace detail {

/// To CIE XYZ, from the chromaticities of red, green and blue.
inline homography to_xyz(primaries which) {
  constexpr position all[3][3] = {{{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}},
                                  {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}},
                                  {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}}};
  constexpr double white[] = {0.3127 / 0.3290, 1, (1 - 0.3127 - 0.3290) / 0.3290};
  const auto [red, green, blue] = all[clamp(int(which), 0, 2)];
  homography own(red.x, green.x, blue.x, red.y, green.y, blue.y, 1 - red.x - red.y, 1 - green.x - green.y,
                 1 - blue.x - blue.y);
  const homography back = own.inverse();
  for (int c = 0; c < 3; ++c) {
    for (auto& row : own.rows)
      row[c] *= back.rows[c][0] * white[0] + back.rows[c][1] * white[1] + back.rows[c][2] * white[2];
  }
  return own;
}

template <class Real>
struct colour_rows {
  Real rows[3][3];

  static colour_rows between(primaries from, primaries to, double gain = 1) {
    const homography matrix = from == to ? homography{} : to_xyz(to).inverse() * to_xyz(from);
    colour_rows own{};
    for (int i = 0; i < 9; ++i) own.rows[i / 3][i % 3] = Real(matrix.rows[i / 3][i % 3] * gain);
    return own;
  }

  GPUIMG_DETAIL_INLINE channels<Real, 3> operator()(const channels<Real, 3>& own, Real offset = 0) const {
    return make_pixel<channels<Real, 3>>([&](int r) {
      return multiply_add(rows[r][2], own[2],
                          multiply_add(rows[r][1], own[1], multiply_add(rows[r][0], own[0], offset)));
    });
  }
};

template <class P>
struct changing_primaries {
  using real = real_t<channel_t<P>>;

  primaries from;
  primaries to;
  colour_rows<real> matrix = colour_rows<real>::between(from, to);

  GPUIMG_DETAIL_INLINE P operator()(const P& value) const {
    return with_colours<P>(value, matrix(colours_of<real>(value)));
  }

  status check() const {
    if (max_of(unsigned(from), unsigned(to)) <= unsigned(primaries::display_p3)) return {};
    return failure(status_code::bad_value, "primaries are %d and %d; each must be bt709, bt2020 or display_p3",
                   int(from), int(to));
  }
};

template <class P>
inline constexpr content content_after<changing_primaries<P>> = content::unknown;

}  // namespace detail

namespace views {

/// The same linear light in other primaries, as ITU-R BT.2087 does it. A colour outside the new gamut has a channel
/// below 0 or above 1, which only floats keep. Alpha is kept.
inline auto change_primaries(primaries from, primaries to) {
  return detail::adaptor{[=]<class Source>(Source source) {
    return detail::mapped{source, detail::changing_primaries<pixel_t<Source>>{from, to}};
  }};
}

}  // namespace views

/// Writes what its view gives. It works in place.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status change_primaries(const Source& source, Destination&& destination, primaries from, primaries to,
                        Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::change_primaries(from, to), destination, stream);
}

}  // namespace gpuimg
