// Mixing two images.
#pragma once

#include <gpuimg/engine/copy.cuh>
#include <gpuimg/engine/per_pixel.cuh>

namespace gpuimg {
namespace detail {

template <class P>
struct blend_pixels {
  static constexpr const char* source_name = "blend's first image";
  static constexpr const char* second_name = "blend's second image";
  using real = real_t<channel_t<P>>;

  real first_share;
  real second_share;

  template <class Other>
  GPUIMG_DETAIL_INLINE P operator()(const P& first, const Other& second) const {
    static_assert(std::is_same_v<P, Other>, "gpuimg: blend needs two images of one pixel type; convert one of them");
    const auto a = detail::unpack(first);
    const auto b = detail::unpack(second);
    return make_pixel<P>([&](int c) {
      return saturate<channel_t<P>>(weigh(to_real<real>(a[c]), first_share, to_real<real>(b[c]), second_share));
    });
  }

  status check() const { return check_finite("blend t", second_share); }
};

}  // namespace detail

namespace views {

/// `image·(1 − t) + other·t`, in every channel. Refuses images of two sizes, and a `t` that is not finite.
template <class Other>
auto blend(Other&& other, double t) {
  return detail::adaptor{
      [second = detail::as_held_source(static_cast<Other&&>(other)), t]<class Source>(Source source) {
        using operation = detail::blend_pixels<pixel_t<Source>>;
        using real = typename operation::real;
        return detail::combined{source, second, operation{real(1 - t), real(t)}};
      }};
}

}  // namespace views

/// Writes `a·(1 − t) + b·t`. The destination may be `a` or `b`.
template <class First, class Second, class Destination>
status blend(const First& a, const Second& b, Destination&& destination, double t, cudaStream_t stream = nullptr) {
  return gpuimg::copy(a | views::blend(b, t), destination, stream);
}

}  // namespace gpuimg
