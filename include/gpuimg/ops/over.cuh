// Drawing a sprite with alpha on a canvas.
#pragma once

#include <gpuimg/ops/premultiply.cuh>

namespace gpuimg {
namespace detail {

/// `Source` with its top left at `corner` of a larger or smaller canvas that is otherwise `background`.
template <readable_image Source>
struct placed {
  static constexpr reading reads = reading::in_order;
  using pixel_type = pixel_t<Source>;

  Source source;
  extent canvas;
  point corner;
  pixel_type background;

  GPUIMG_HOST_DEVICE extent size() const { return canvas; }

  GPUIMG_DETAIL_INLINE pixel_type operator()(int x, int y) const {
    if (!contains(source.size(), x - corner.x, y - corner.y)) return background;
    return source(x - corner.x, y - corner.y);
  }

  GPUIMG_HOST_DEVICE rect footprint(rect part) const {
    return {part.x - corner.x, part.y - corner.y, part.width, part.height};
  }

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<pixel_type, N>& run, int x, int y) const {
    const rect from = footprint({x, y, N, 1});
    if (contains(source.size(), from)) return run;
    return make_run<pixel_type, N>(
        [&](int i) { return contains(source.size(), from.x + i, from.y) ? run.at(i) : as_run(background); });
  }
};

/// The same place or, if no image could reach a canvas from there, a nearer one that cannot overflow a sum.
inline point within_reach(point corner) {
  return {clamp(corner.x, -max_side, max_side), clamp(corner.y, -max_side, max_side)};
}

/// Porter and Duff's "over", with straight alpha. At 8 bits it is Pillow's, in every value.
template <class P>
struct over_pixels {
  static constexpr const char* source_name = "canvas";
  static constexpr const char* second_name = "sprite";
  static constexpr int colours = colour_count<P>;
  using channel = channel_t<P>;

  template <class Sprite>
  GPUIMG_DETAIL_INLINE P operator()(const P& canvas, const Sprite& sprite) const {
    static_assert(has_alpha<Sprite>,
                  "gpuimg: over needs a sprite with alpha, such as uchar4; use blend or copy for an opaque one");
    static_assert(channel_count<P> <= 4, "gpuimg: over needs a canvas of 1 to 4 channels");
    const auto rgba = convert_pixel<channels<channel, colours + 1>>{}(sprite);
    const auto top =
        make_pixel<channels<channel, colours + 1>>([&](int c) { return rgba[c < colours ? colour_index<P>(c) : c]; });
    return pack<P>(mix(top, detail::unpack(canvas)));
  }

  template <int Count>
  GPUIMG_DETAIL_INLINE static auto mix(const channels<std::uint8_t, colours + 1>& top,
                                       const channels<std::uint8_t, Count>& under) {
    const word alpha = top[colours];
    if constexpr (Count == colours) {
      return make_pixel<channels_of<P>>(
          [&](int c) { return std::uint8_t(shift_by_255(top[c] * alpha + under[c] * (255 - alpha) + 128)); });
    } else {
      constexpr word one = 255 << 7;
      const word covered = alpha * 255 + under[colours] * (255 - alpha);
      const word share = alpha * 255 * one / max(covered, 1U);
      return make_pixel<channels_of<P>>([&](int c) {
        return std::uint8_t(c < colours ? shift_by_255(top[c] * share + under[c] * (one - share) + (128 << 7)) >> 7
                                        : shift_by_255(covered + 128));
      });
    }
  }

  template <class Channel, int Count>
  GPUIMG_DETAIL_INLINE static auto mix(const channels<Channel, colours + 1>& top,
                                       const channels<Channel, Count>& under) {
    using real = real_t<Channel>;
    const real alpha = convert_depth<real>(top[colours]);
    if (alpha == 0) return under;
    real covered = 1;
    real share = alpha;
    if constexpr (Count > colours) {
      covered = add(alpha, multiply(convert_depth<real>(under[colours]), add(real(1), -alpha)));
      share = divide(alpha, covered);
    }
    return make_pixel<channels_of<P>>([&](int c) {
      if (c == colours) return convert_depth<Channel>(covered);
      return saturate<Channel>(weigh(to_real<real>(top[c]), share, to_real<real>(under[c]), add(real(1), -share)));
    });
  }
};

}  // namespace detail

namespace views {

/// The image with `sprite` drawn on it, the sprite's top left at `corner`. The sprite has straight alpha, takes the
/// canvas's depth and colours, and is clipped to the canvas.
template <class Sprite>
auto over(Sprite&& sprite, point corner = {}) {
  return detail::adaptor{
      [top = detail::as_held_source(static_cast<Sprite&&>(sprite)), corner]<class Canvas>(Canvas canvas) {
        using sprite_type = std::remove_const_t<decltype(top)>;
        const auto transparent = detail::as_pixel<pixel_t<sprite_type>>(0);
        const detail::placed<sprite_type> layer{top, canvas.size(), detail::within_reach(corner), transparent};
        return detail::combined{canvas, layer, detail::over_pixels<pixel_t<Canvas>>{}};
      }};
}

}  // namespace views

/// Draws `sprite` on `canvas` in place, and touches only the rectangle that it covers.
template <class Sprite, class Canvas>
status over(const Sprite& sprite, Canvas&& canvas, point corner = {}, cudaStream_t stream = nullptr) {
  const auto view = detail::as_destination(canvas);
  if (status result = detail::check_chain(view, "canvas", false); !result) return result;
  if (status result = detail::check_chain(detail::as_source(sprite), "sprite", false); !result) return result;
  corner = detail::within_reach(corner);
  const rect area =
      detail::intersection({corner.x, corner.y, sprite.size().width, sprite.size().height}, detail::whole(view.size()));
  if (detail::is_empty(detail::size_of(area))) return {};
  const auto covered = view.subview(area);
  return gpuimg::copy(covered | views::over(sprite, {corner.x - area.x, corner.y - area.y}), covered, stream);
}

}  // namespace gpuimg
