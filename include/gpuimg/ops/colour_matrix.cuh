// Weighted sums of a pixel's channels: a whole matrix, or one row of weights for grey.
#pragma once

#include <gpuimg/detail/step/steered.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {
namespace detail {

template <class From, class To>
struct multiply_by_matrix {
  static constexpr int inputs = channel_count<From>;
  using real = real_t<channel_t<From>, channel_t<To>>;

  real rows[channel_count<To>][inputs + 1] = {};

  template <class Number, int Rows, int Columns>
  GPUIMG_HOST_DEVICE explicit multiply_by_matrix(const channels<channels<Number, Columns>, Rows>& matrix) {
    take(matrix);
  }

  template <class Number, int Rows, int Columns>
  GPUIMG_HOST_DEVICE void take(const channels<channels<Number, Columns>, Rows>& matrix) {
    static_assert(Rows == channel_count<To> && (Columns == inputs || Columns == inputs + 1),
                  "gpuimg: a colour matrix has a row for each channel of the result, and a column for each channel of "
                  "the source. One more column may hold offsets");
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < Rows * Columns; ++i) rows[i / Columns][i % Columns] = real(matrix[i / Columns][i % Columns]);
  }

  GPUIMG_DETAIL_INLINE To operator()(const From& value) const {
    const auto from = detail::unpack(value);
    return make_pixel<To>([&](int r) {
      real sum = rows[r][inputs];
      GPUIMG_DETAIL_UNROLL
      for (int c = 0; c < inputs; ++c) sum = add_weighted<channel_t<From>>(sum, to_real<real>(from[c]), rows[r][c]);
      return saturate<channel_t<To>>(sum);
    });
  }

  status check() const {
    for (const auto& row : rows) {
      for (const real value : row) {
        if (status result = check_finite("a value of the colour matrix", value); !result) return result;
      }
    }
    return {};
  }
};

template <class From, class To>
inline constexpr content content_after<multiply_by_matrix<From, To>> = content::unknown;

template <class P>
struct weigh_colours {
  static_assert(colour_count<P> == 3, "gpuimg: grey needs pixels of three colours");
  using channel = channel_t<P>;
  using real = real_t<channel>;

  channels<double, 3> given;
  // Sixteen bits, as Pillow has.
  channels<int, 3> whole{saturate<int>(given[0] * 65536), saturate<int>(given[1] * 65536),
                         saturate<int>(given[2] * 65536)};
  channels<real, 3> weights{real(given[0]), real(given[1]), real(given[2])};

  GPUIMG_DETAIL_INLINE channel operator()(const P& value) const {
    const auto from = detail::unpack(value);
    const auto colour = [&](int c) { return from[colour_index<P>(c)]; };
    if constexpr (has_byte_channels<P>) {
      return saturate<channel>((whole[0] * colour(0) + whole[1] * colour(1) + whole[2] * colour(2) + (1 << 15)) >> 16);
    } else {
      const real red_green =
          weigh_values<channel>(to_real<real>(colour(0)), weights[0], to_real<real>(colour(1)), weights[1]);
      return saturate<channel>(add_weighted<channel>(red_green, to_real<real>(colour(2)), weights[2]));
    }
  }

  status check() const {
    if (is_within(given[0], 32) && is_within(given[1], 32) && is_within(given[2], 32)) return {};
    return failure(status_code::bad_value, "grey weights are (%g, %g, %g); each must be from -32 to 32", given[0],
                   given[1], given[2]);
  }
};

}  // namespace detail

namespace views {

/// Each channel as a row of `matrix` times the source's channels in the order they are stored, as `cv::transform`. A
/// further column holds offsets. It keeps the numbers, as `cast` does, and gives pixels of `P` if that is given.
/// Refuses values that are not finite.
template <class P = void, int Rows, int Columns>
auto colour_matrix(const double (&matrix)[Rows][Columns]) {
  const auto values = detail::from_bytes<channels<channels<double, Columns>, Rows>>(matrix);
  return detail::adaptor{[=]<class Source>(Source source) {
    using from = pixel_t<Source>;
    using to = detail::unless_void<P, detail::pixel_like<from, detail::channel_t<from>, Rows>>;
    return detail::mapped{source, detail::multiply_by_matrix<from, to>(values)};
  }};
}

/// The same with a matrix for each image, as from a `const float (*)[3][4]`.
template <class P = void, class Number, int Rows, int Columns>
auto colour_matrix(per_image<Number[Rows][Columns]> matrices) {
  const per_image each{reinterpret_cast<const channels<channels<Number, Columns>, Rows>*>(matrices.values)};
  return detail::adaptor{[=](auto source) {
    const double none[Rows][Columns] = {};
    return detail::steer(source | colour_matrix<P>(none), each);
  }};
}

/// One channel, from weights for red, green and blue whatever their order in the pixel. At 8 bits,
/// `{0.299, 0.587, 0.114}` gives Pillow's "L" in every value. Refuses a weight outside -32 to 32.
inline auto grey(const double (&weights)[3]) {
  return detail::adaptor{[values = detail::from_bytes<channels<double, 3>>(weights)]<class Source>(Source source) {
    return detail::mapped{source, detail::weigh_colours<pixel_t<Source>>{values}};
  }};
}

}  // namespace views

/// Multiplies each pixel by `matrix`, into the pixel type of `destination`.
template <class Source, class Destination, int Rows, int Columns, detail::stream_like Stream = cudaStream_t>
status colour_matrix(const Source& source, Destination&& destination, const double (&matrix)[Rows][Columns],
                     Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::colour_matrix<detail::pixel_of<Destination>>(matrix), destination, stream);
}

/// Writes the weighted sum of red, green and blue, converted to the pixel type of `destination`.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status grey(const Source& source, Destination&& destination, const double (&weights)[3], Stream&& stream = nullptr) {
  return gpuimg::convert(source | views::grey(weights), destination, stream);
}

}  // namespace gpuimg
