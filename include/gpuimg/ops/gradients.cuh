// Both 3×3 Sobel derivatives at once, and their length and direction.
#pragma once

#include <gpuimg/detail/step/filtered.cuh>
#include <gpuimg/ops/copy.cuh>

namespace gpuimg {
namespace detail {

/// Channel `c`'s derivatives across and down, `x` pixels into a window's run.
template <class At>
GPUIMG_DETAIL_INLINE auto gradient_at(const At& at, int x, int c) {
  using channel = channel_t<typename At::pixel_type>;
  using number = std::conditional_t<std::is_integral_v<channel> && sizeof(channel) <= 2, int, real_t<channel>>;
  const auto value = [&](int dx, int dy) { return to_real<number>(detail::unpack(at(x + dx, dy))[c]); };
  const auto smoothed = [](number a, number b, number d) { return add(add(a, d), multiply(b, number(2))); };
  // Both start from a column, which the neighbours in a run then share.
  const auto sum = [&](int dx) { return smoothed(value(dx, -1), value(dx, 0), value(dx, 1)); };
  const auto slope = [&](int dx) { return add(value(dx, 1), -value(dx, -1)); };
  return channels<number, 2>{add(sum(1), -sum(-1)), smoothed(slope(-1), slope(0), slope(1))};
}

template <class From, class To>
struct gradient_filter : no_parameters {
  static_assert(channel_count<From> == 1 && channel_count<To> == 2,
                "gpuimg: gradients makes two channels from one; convert to grey first, or use sobel");
  using output = To;
  static constexpr window_traits window{window_work::sums, {3, 3}};

  extent sides{3, 3};

  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<To, N> apply(const At& at) const {
    using channel = channel_t<To>;
    return make_run<To, N>([&](int i) {
      const auto both = gradient_at(at, i, 0);
      return make_pixel<To>([&](int c) {
        if constexpr (sizeof(channel_t<From>) == 1 && std::is_same_v<channel, std::int16_t>) {
          return channel(both[c]);
        } else {
          return saturate<channel>(to_real<real_t<channel_t<From>>>(both[c]));
        }
      });
    });
  }
};

template <class Channel>
using gradient_t = std::conditional_t<sizeof(Channel) == 1, short2,
                                      std::conditional_t<std::is_same_v<real_t<Channel>, float>, float2, double2>>;

template <class P>
GPUIMG_DETAIL_INLINE auto as_vector(const P& value) {
  static_assert(channel_count<P> == 2,
                "gpuimg: gradient_magnitude and gradient_angle need two channels, as gradients gives");
  using real = real_t<channel_t<P>>;
  return channels<real, 2>{to_real<real>(detail::unpack(value)[0]), to_real<real>(detail::unpack(value)[1])};
}

struct vector_length : no_parameters {
  template <class P>
  GPUIMG_DETAIL_INLINE auto operator()(const P& value) const {
    const auto v = as_vector(value);
    return square_root(multiply_add(v[0], v[0], multiply(v[1], v[1])));
  }
};

/// The GPU's and the host's own `atan2` differ in their last bits.
struct vector_angle : no_parameters {
  template <class P>
  GPUIMG_DETAIL_INLINE float operator()(const P& value) const {
    const auto v = as_vector(value);
    const auto across = std::abs(v[0]);
    const auto down = std::abs(v[1]);
    if (across == 0 && down == 0) return 0;
    const auto slope = float(down > across ? divide(across, down) : divide(down, across));
    // A least-squares fit of the arc tangent from 0 to 1, in degrees.
    float angle = multiply(slope, polynomial(multiply(slope, slope), 0.392035645F, -1.93230101F, 4.57278568F,
                                             -7.59023977F, 11.3521271F, -19.0899805F, 57.2955867F));
    if (down > across) angle = add(90.0F, -angle);
    if (v[0] < 0) angle = add(180.0F, -angle);
    if (v[1] < 0) angle = add(360.0F, -angle);
    return angle == 360 ? 0 : angle;
  }
};

}  // namespace detail

namespace views {

/// The 3×3 Sobel derivatives of one channel, across and down: `short2` for bytes, `float2` for 16 bits and floats, and
/// else `double2`. It gives pixels of `P` if that is given.
template <class P = void, class Border = detail::mirror_border>
auto gradients(Border outside = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using from = pixel_t<Source>;
    using to = detail::unless_void<P, detail::gradient_t<detail::channel_t<from>>>;
    return detail::filtered{detail::with_border(source, outside), detail::gradient_filter<from, to>{}};
  }};
}

/// The length of each vector of two channels, in floating point.
inline auto gradient_magnitude() { return detail::each_pixel(detail::vector_length{}); }

/// Its direction as a `float`, in degrees from 0 up to 360, as `cv::phase`: 0 is to the right and 90 down. A zero
/// vector gives 0.
inline auto gradient_angle() { return detail::each_pixel(detail::vector_angle{}); }

}  // namespace views

/// Writes both derivatives in the pixel type of `destination`.
template <class Source, class Destination, class Border = detail::mirror_border,
          detail::stream_like Stream = cudaStream_t>
status gradients(const Source& source, Destination&& destination, Border&& outside = {}, Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) { return views::gradients<detail::pixel_of<Destination>>(options...); };
  return detail::write_step(source, destination, step, outside, stream);
}

/// These two write what their views give.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status gradient_magnitude(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::gradient_magnitude(), destination, stream);
}

template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status gradient_angle(const Source& source, Destination&& destination, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::gradient_angle(), destination, stream);
}

}  // namespace gpuimg
