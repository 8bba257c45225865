// The outline of a mask.
#pragma once

#include <gpuimg/detail/step/mask_bits.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {

namespace detail {

template <readable_image Mask>
struct outlined {
  static constexpr step_traits traits{.makes_runs = true, .knows_reach = true, .names = {"mask"}};

  Mask source;
  neighbours touching;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_OUTLINE std::uint8_t operator()(int x, int y) const { return run<1>(x, y)[0]; }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  // One bit a pixel, so that a shift moves a whole run sideways.
  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<std::uint8_t, N> run(int x, int y) const {
    const word middle = set_bits<N + 2>(source, x - 1, y);
    const word upright = set_bits<N + 2>(source, x - 1, y - 1) & set_bits<N + 2>(source, x - 1, y + 1);
    const word sides = touching == neighbours::eight ? middle & upright : middle;
    return bytes_of_bits<N>((middle & ~(upright & sides << 1 & sides >> 1)) >> 1);
  }

  GPUIMG_HOST_DEVICE static rect reach(rect area) { return with_halo(area, {3, 3}); }

  template <class Other>
  outlined<Other> with_inputs(const Other& other) const {
    return {other, touching};
  }

  status check() const { return check_neighbours("boundary", touching); }
};

}  // namespace detail

namespace views {

/// An 8-bit image that is 255 where a pixel of the mask is not zero and touches one that is, and else 0. What lies
/// outside the mask counts as zero.
inline auto boundary(neighbours touching = neighbours::eight) {
  return detail::adaptor{[=]<class Mask>(Mask mask) { return detail::outlined<Mask>{mask, touching}; }};
}

}  // namespace views

/// Writes the outline of `mask`, converted to the pixel type of `destination`. In place it needs a workspace.
template <class Mask, class Destination, detail::or_stream<neighbours> Touching = neighbours,
          detail::stream_like Stream = cudaStream_t>
status boundary(const Mask& mask, Destination&& destination, Touching&& touching = neighbours::eight,
                Stream&& stream = nullptr) {
  const auto step = [](const auto&... options) {
    return views::boundary(options...) | views::convert<detail::pixel_of<Destination>>();
  };
  return detail::write_step(mask, destination, step, touching, stream);
}

}  // namespace gpuimg
