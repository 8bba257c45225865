// Sharpening and softening, as torchvision does for Pillow images.
#pragma once

#include <gpuimg/detail/step/filtered.cuh>
#include <gpuimg/ops/adjust.cuh>

namespace gpuimg {
namespace detail {

/// Gives each pixel, and then its mean with the eight round it, in which it counts five times.
template <class P>
struct smoothing_filter : no_parameters {
  using output = pixel_pair<P, P>;
  static constexpr window_traits window{window_work::sums, {3, 3}};

  extent sides{3, 3};

  template <int N, class At>
  GPUIMG_DETAIL_INLINE pixel_run<output, N> apply(const At& at) const {
    using number = std::conditional_t<has_byte_channels<P>, int, real_t<channel_t<P>>>;
    return make_run<output, N>([&](int i) {
      return output{
          at(i, 0), make_pixel<P>([&](int c) {
            const auto value = [&](int dx, int dy) { return to_real<number>(detail::unpack(at(i + dx, dy))[c]); };
            const auto column = [&](int dx) { return add(add(value(dx, -1), value(dx, 0)), value(dx, 1)); };
            const number sum = add(add(add(column(-1), column(0)), column(1)), multiply(value(0, 0), number(4)));
            if constexpr (has_byte_channels<P>) {
              return std::uint8_t(word(sum + 6) / 13);
            } else {
              return saturate<channel_t<P>>(divide(sum, number(13)));
            }
          })};
    });
  }
};

template <class P>
struct sharpening {
  using output = P;

  rounding how;

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<pixel_pair<P, P>, N>& run, site at,
                                                  enhancement by) const {
    return make_run<P, N>([&](int i) {
      const bool is_inner =
          contains({max_of(at.size.width - 2, 0), max_of(at.size.height - 2, 0)}, at.x + i - 1, at.y - 1);
      return with_tones(run[i].first, [&](channel_t<P> own, int c) {
        return by.apply(own, pick(is_inner, detail::unpack(run[i].second)[c], own), how);
      });
    });
  }

  static status check(enhancement by) { return by.check("adjust_sharpness"); }
};

}  // namespace detail

namespace views {

/// Each colour's distance from a slight blur, times `factor`, which is as for `adjust_brightness`. The outermost pixels
/// are not sharpened.
template <detail::number_or_each Factor>
auto adjust_sharpness(Factor factor, rounding how = rounding::pillow_13_1) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using P = pixel_t<Source>;
    return detail::adjust(
        detail::filtered{detail::with_border(source, border::replicate), detail::smoothing_filter<P>{}},
        detail::sharpening<P>{how}, detail::held_as<detail::enhancement>(factor));
  }};
}

}  // namespace views

/// Writes what its view gives. In place it needs a workspace.
template <class Source, class Destination, detail::number_or_each Factor, detail::stream_like Stream = cudaStream_t>
status adjust_sharpness(const Source& source, Destination&& destination, Factor factor, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::adjust_sharpness(factor), destination, stream);
}

}  // namespace gpuimg
