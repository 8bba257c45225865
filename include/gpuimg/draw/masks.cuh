// Tinting what a network has segmented: a mask for each box, or a map of classes.
#pragma once

#include <gpuimg/draw/boxes.cuh>
#include <gpuimg/ops/lookup.cuh>
#include <gpuimg/ops/over.cuh>

namespace gpuimg {
namespace detail {

template <class Mask>
struct boxed_masks {
  struct mark {
    frame_shape outline;
    float2 scale;  ///< Values of the mask for each pixel.
    uchar3 colour;
    int slot;
  };

  detections<Mask::space> found;
  batch_view<Mask> masks;
  float level;

  GPUIMG_DETAIL_INLINE int count() const { return found.boxes.count(); }

  GPUIMG_DETAIL_INLINE bool find(int slot, int image, extent, rect tile, mark& made) const {
    const box area = found.boxes.list.items[slot];
    if (found.boxes.image_of(slot) != image || !is_sound(area) || !meets(area, 0, tile)) return false;
    const auto scale = [](int values, float first, float end) {
      return divide(float(values), fmaxf(add(end, -first), 0x1p-20F));
    };
    made = {{{-0.5F, -0.5F}, {1, 0}, area, 4.0F * max_side},
            {scale(masks.size().width, area.left, area.right), scale(masks.size().height, area.top, area.bottom)},
            found.pen_for(found.class_of(slot)).colour,
            slot};
    return true;
  }

  GPUIMG_DETAIL_INLINE static bool touches(const mark& own, rect patch) { return meets(own.outline.edges, 0, patch); }

  GPUIMG_DETAIL_INLINE void paint(const mark& own, int x, int y, rect, layer_cell& cell) const {
    const Mask mask = masks[own.slot];
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      const float2 at{float(x + n % 2), float(y + n / 2)};
      const float covered = multiply(own.outline.covers(at), share_above(mask, own, at));
      cell.cover(n, unit_colour(own.colour), multiply(covered, found.style.opacity));
    }
  }

 private:
  /// How much of a pixel lies where the mask, interpolated linearly, is above the level. The slope there tells how far
  /// away the edge is, which makes that one pixel wide at any scale.
  GPUIMG_DETAIL_INLINE float share_above(const Mask& mask, const mark& own, float2 at) const {
    const auto place = [](float pixel, float edge, float scale, int values) {
      return clamp(multiply_add(add(add(pixel, 0.5F), -edge), scale, -0.5F), 0.0F, float(values - 1));
    };
    const auto [width, height] = mask.size();
    const float2 in{place(at.x, own.outline.edges.left, own.scale.x, width),
                    place(at.y, own.outline.edges.top, own.scale.y, height)};
    const point first{int(in.x), int(in.y)};
    const float2 share = minus(in, {float(first.x), float(first.y)});
    const auto value = [&](int i, int j) {
      return float(to_real<real_t<channel_t<pixel_t<Mask>>>>(
          detail::unpack(mask(min_of(first.x + i, width - 1), min_of(first.y + j, height - 1)))[0]));
    };
    const auto mix = [](float a, float b, float part) { return multiply_add(add(b, -a), part, a); };
    const float upper = mix(value(0, 0), value(1, 0), share.x);
    const float lower = mix(value(0, 1), value(1, 1), share.x);
    const float2 slope{
        multiply(mix(add(value(1, 0), -value(0, 0)), add(value(1, 1), -value(0, 1)), share.y), own.scale.x),
        multiply(add(lower, -upper), own.scale.y)};
    const float above = add(mix(upper, lower, share.y), -level);
    const float rise = square_root(dot(slope, slope));
    if (is_nan(above) || !is_finite(rise)) return 0;
    return multiply(fabsf(above), 2.0F) >= rise ? float(above > 0) : add(0.5F, divide(above, rise));
  }
};

}  // namespace detail

/// Tints, in place, where each slot's mask is above `level`. A mask has one channel, and is stretched over its box.
/// `style` gives the colours and the opacity. NaN is not above any level.
template <detail::any_image Canvas, class P, memory_space Space, detail::stream_like Stream = cudaStream_t>
status draw_masks(Canvas&& canvas, slot_list<box> boxes, const batch_view<basic_view<P, Space>>& masks, double level,
                  const basic_detection_style<detail::canvas_space<Canvas>>& style, Stream&& stream = nullptr) {
  static_assert(detail::channel_count<std::remove_const_t<P>> == 1, "gpuimg: a mask has one channel");
  static_assert(Space == detail::canvas_space<Canvas>, "gpuimg: this call mixes host and device memory");
  const auto canvases = detail::as_destinations(canvas);
  const auto source = detail::as_source(masks);
  if (status result = detail::check_detections(canvases, boxes, style); !result) return result;
  if (status result = detail::check_finite("level", level); !result) return result;
  if (status result = detail::check_counts(source, "masks", boxes.capacity, "the list of slots");
      !result || boxes.capacity == 0)
    return result;
  if (status result = detail::check_chain(source, "masks", true); !result) return result;
  if (status result = detail::check_reads(source, {"masks", detail::everywhere, false}, canvases); !result)
    return result;
  const detail::boxed_masks<basic_view<P, Space>> items{
      {{boxes, canvases.count()}, style.pen, style.classes, style.palette}, masks, float(level)};
  return detail::paint_on(stream, items, canvases);
}

/// Stretches a map of class numbers over the canvas, and lays each pixel's entry of `palette` on it in place. That is
/// one row of pixels with straight alpha. A number outside it takes the nearest end.
template <detail::any_image Canvas, class Classes, class Palette, detail::stream_like Stream = cudaStream_t>
status draw_classes(Canvas&& canvas, const Classes& classes, const Palette& palette, Stream&& stream = nullptr) {
  return gpuimg::over(classes | views::resize(canvas.size(), filter::nearest) | views::lookup(palette), canvas, {},
                      stream);
}

}  // namespace gpuimg
