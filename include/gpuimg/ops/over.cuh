// Drawing a sprite with alpha on a canvas.
#pragma once

#include <gpuimg/ops/pad.cuh>
#include <gpuimg/ops/premultiply.cuh>

namespace gpuimg {
namespace detail {

template <bool Premultiplied>
struct faded_alpha {
  static constexpr bool premultiplied = Premultiplied;
  double opacity;

  template <class P>
  GPUIMG_DETAIL_INLINE P operator()(const P& value) const {
    using real = real_t<channel_t<P>>;
    const auto from = detail::unpack(value);
    return make_pixel<P>([&](int c) {
      if (!Premultiplied && c < colour_count<P>) return from[c];
      return saturate<channel_t<P>>(multiply(to_real<real>(from[c]), real(opacity)));
    });
  }

  GPUIMG_DETAIL_INLINE void take(double own) { opacity = is_between(own, 0, 1) ? own : 0; }

  status check() const {
    if (is_between(opacity, 0, 1)) return {};
    return failure(status_code::bad_value, "over opacity is %g; it must be from 0 to 1", opacity);
  }
};

template <bool Premultiplied, class Number>
struct each_faded_alpha {
  static constexpr bool premultiplied = Premultiplied;
  per_image<Number> opacities;
};

template <bool Premultiplied>
struct plain_alpha : no_parameters {
  static constexpr bool premultiplied = Premultiplied;

  /// The same, with the whole sprite faded to `opacity`, from 0 to 1.
  constexpr faded_alpha<Premultiplied> operator()(double opacity) const { return {opacity}; }

  /// For `views::over`. A sprite whose opacity is out of range is left out.
  template <class Number>
  constexpr each_faded_alpha<Premultiplied, Number> operator()(per_image<Number> opacities) const {
    return {opacities};
  }
};

template <class Alpha>
concept alpha_tag = among<Alpha, plain_alpha<Alpha::premultiplied>, faded_alpha<Alpha::premultiplied>>;

template <class Sprite, bool Premultiplied>
Sprite faded(const Sprite& sprite, plain_alpha<Premultiplied>) {
  return sprite;
}

template <class Sprite, bool Premultiplied>
auto faded(const Sprite& sprite, faded_alpha<Premultiplied> meaning) {
  return mapped{sprite, meaning};
}

template <class Sprite, bool Premultiplied, class Number>
auto faded(const Sprite& sprite, each_faded_alpha<Premultiplied, Number> meaning) {
  return steer(mapped{sprite, faded_alpha<Premultiplied>{1}}, meaning.opacities);
}

/// A sprite on a clear canvas that is as large as any.
template <readable_image Sprite>
struct layer : placed<Sprite> {
  static constexpr step_traits traits{.reads = reading::shifted,
                                      .has_background = true,
                                      .takes_any_size = true,
                                      .sets_size = true,
                                      .is_attached = true};

  template <class Other>
  layer<Other> with_inputs(const Other& other) const {
    return {placed<Sprite>::with_inputs(other)};
  }
};

/// Porter and Duff's "over". With straight alpha at 8 bits it is Pillow's, in every value.
template <class P, bool Premultiplied>
struct over_pixels : no_parameters {
  static constexpr const char* source_name = "canvas";
  static constexpr const char* second_name = "sprite";
  static constexpr int colours = colour_count<P>;
  using channel = channel_t<P>;

  template <class Sprite>
  GPUIMG_DETAIL_INLINE P operator()(const P& canvas, const Sprite& sprite) const {
    static_assert(has_alpha<Sprite>,
                  "gpuimg: over needs a sprite with alpha, such as uchar4; use blend or copy for an opaque one");
    static_assert(has_colours<P>, "gpuimg: over needs a canvas of grey or colours, with or without alpha");
    const auto rgba = convert_pixel<channels<channel, colours + 1>>{}(sprite);
    const auto top =
        make_pixel<channels<channel, colours + 1>>([&](int c) { return rgba[c < colours ? colour_index<P>(c) : c]; });
    if constexpr (Premultiplied) {
      const auto under = detail::unpack(canvas);
      return make_pixel<P>([&](int c) { return add_what_shows(top[c], under[c], top[colours]); });
    } else {
      return pack<P>(mix(top, detail::unpack(canvas)));
    }
  }

  GPUIMG_DETAIL_INLINE static channel add_what_shows(channel top, channel under, channel alpha) {
    if constexpr (has_byte_channels<P>) {
      return channel(min_of(top + shift_by_255(under * (255U - alpha) + 128), 255U));
    } else {
      using real = real_t<channel>;
      const real shows = add(real(1), -convert_depth<real>(alpha));
      return saturate<channel>(add(to_real<real>(top), weighted<channel>(to_real<real>(under), shows)));
    }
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
      const word share = small_quotient(alpha * (255 * one), max_of(covered, 1U));
      // Pillow's weights doubled, which moves each result from bit 15 to byte 2.
      const word weights = (one - share) << 17 | share << 1;
      const word tops = as_run(top).words[0];
      const word unders = as_run(under).words[0];
      return bytes_from<2, channels_of<P>, 1>([&](int, int c) {
        if (c == colours) return (covered + 128) * 257;
        const word pairs = permute_bytes(tops, unders, c < 2 ? byte_order(0, 4, 1, 5) : byte_order(2, 6, 3, 7));
        const word sum = c % 2 == 0 ? dot_halves<0>(weights, pairs, 1U << 15) : dot_halves<1>(weights, pairs, 1U << 15);
        return (sum >> 8) + sum;
      })[0];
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
      return saturate<Channel>(
          weigh_values<Channel>(to_real<real>(top[c]), share, to_real<real>(under[c]), add(real(1), -share)));
    });
  }
};

template <class P, bool Premultiplied>
inline constexpr content content_after<over_pixels<P, Premultiplied>> =
    Premultiplied ? content::premultiplied : content::colours;

/// Draws `sprite`, which has the size of `parts`, on parts of frames. They are not decoded, so a pixel under no alpha
/// keeps its bytes.
template <class Sprite, class Parts, class Alpha, class Stream>
status lay_on_frames(const Sprite& sprite, const Parts& parts, Alpha meaning, Stream& stream) {
  using P = pixel_t<Sprite>;
  static_assert(has_alpha<P>,
                "gpuimg: over needs a sprite with alpha, such as uchar4; use blend or copy for an opaque one");
  using rgba = std::conditional_t<has_byte_channels<P>, uchar4, float4>;
  const auto canvases = with_each_image(as_destinations(parts), []<class Part>(const Part& part) {
    return frame_canvas<Part, rgba, Alpha::premultiplied>{part};
  });
  const auto top = faded(sprite, meaning) | views::convert<rgba>();
  if constexpr (image_batch<Parts>) {
    return gpuimg::copy(top, canvases, stream);
  } else {
    return gpuimg::copy(top, canvases[0], stream);
  }
}

}  // namespace detail

/// What a sprite's alpha means to `over`. Either takes an overall opacity: `alpha::straight(0.5)`.
namespace alpha {

/// Colours stand by themselves, as in a PNG file.
inline constexpr detail::plain_alpha<false> straight;

/// Colours are already multiplied by alpha, in the sprite and in a canvas that has alpha.
inline constexpr detail::plain_alpha<true> premultiplied;

}  // namespace alpha

namespace views {

/// The image with `sprite` drawn on it, the sprite's top left at `corner`. The sprite takes the canvas's depth and
/// colours, and is clipped to the canvas. The corner and the opacity may be `per_image`. Refuses an opacity that is not
/// from 0 to 1.
template <class Sprite, class Alpha = detail::plain_alpha<false>, detail::one_or_each<point> Corner = point>
  requires requires { Alpha::premultiplied; }
auto over(Sprite&& sprite, Corner corner = {}, Alpha meaning = {}) {
  const auto draw = [=]<class Canvas>(Canvas canvas, auto given) {
    const auto top = detail::faded(given, meaning);
    using top_type = std::remove_const_t<decltype(top)>;
    const detail::layer<top_type> layer{{top,
                                         {max_side, max_side},
                                         detail::within_reach(detail::first_of(corner, point{})),
                                         detail::as_pixel<pixel_t<top_type>>(0)}};
    return detail::combine(canvas, detail::steer(layer, corner),
                           detail::over_pixels<pixel_t<Canvas>, Alpha::premultiplied>{});
  };
  return views::step(draw, std::forward<Sprite>(sprite));
}

}  // namespace views

/// Draws `sprite` on `canvas` in place, and touches only the rectangle that it covers. The canvas may be a video frame.
template <class Sprite, class Canvas, detail::alpha_tag Alpha, detail::stream_like Stream = cudaStream_t>
status over(const Sprite& sprite, Canvas&& canvas, point corner, Alpha meaning, Stream&& stream = nullptr) {
  if (status result = meaning.check(); !result) return result;
  const auto view = detail::as_view(canvas);
  if (status result = detail::check_chain(detail::as_source(view), "canvas", false); !result) return result;
  if (status result = detail::check_chain(detail::as_source(sprite), "sprite", false); !result) return result;
  corner = detail::within_reach(corner);
  const rect area =
      detail::intersection({corner.x, corner.y, sprite.size().width, sprite.size().height}, detail::whole(view.size()));
  if (detail::is_empty(detail::size_of(area))) return {};
  const auto covered = view.subview(area);
  if constexpr (detail::writable_yuv<detail::image_in<decltype(detail::as_destinations(covered))>>) {
    const rect shown{area.x - corner.x, area.y - corner.y, area.width, area.height};
    return detail::lay_on_frames(sprite | views::crop(shown), covered, meaning, stream);
  } else {
    return gpuimg::copy(covered | views::over(sprite, {corner.x - area.x, corner.y - area.y}, meaning), covered,
                        stream);
  }
}

/// The same with straight alpha.
template <class Sprite, class Canvas, detail::or_stream<point> Corner = point,
          detail::stream_like Stream = cudaStream_t>
status over(const Sprite& sprite, Canvas&& canvas, Corner&& corner = {}, Stream&& stream = nullptr) {
  const auto draw = [&](auto& own_stream, point at = {}) {
    return gpuimg::over(sprite, canvas, at, alpha::straight, own_stream);
  };
  return detail::call_with_stream(draw, corner, stream);
}

}  // namespace gpuimg
