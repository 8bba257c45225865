// Tinting what a network has segmented: a mask for each box, or a map of classes.
#pragma once

#include <gpuimg/draw/boxes.cuh>
#include <gpuimg/ops/lookup.cuh>
#include <gpuimg/ops/over.cuh>

namespace gpuimg {
namespace detail {

template <class Mask>
struct boxed_masks {
  static constexpr int parts = 1;

  struct mark {
    box area;
    float2 scale;  ///< Values of the mask for each pixel.
    channels<float, 3> colour;
    int slot;
  };

  styled_boxes<Mask::space> found;
  batch_view<Mask> masks;
  float level;

  GPUIMG_DETAIL_INLINE int count(int) const { return found.boxes.count(); }

  GPUIMG_DETAIL_INLINE bool may_touch(int slot, int image, extent, rect tile) const {
    const box area = found.boxes.list.items[slot];
    return found.boxes.image_of(slot) == image && is_sound(area) && meets(area, 0, tile);
  }

  GPUIMG_DETAIL_INLINE bool make(int slot, int, int, extent, rect, mark& made) const {
    const box area = found.boxes.list.items[slot];
    const auto scale = [](int values, float first, float end) {
      return divide(float(values), fmaxf(add(end, -first), 0x1p-20F));
    };
    made = {area,
            {scale(masks.size().width, area.left, area.right), scale(masks.size().height, area.top, area.bottom)},
            unit_colour(found.pen_for(found.class_of(slot)).colour),
            slot};
    return true;
  }

  GPUIMG_DETAIL_INLINE static bool touches(const mark& own, rect patch) { return meets(own.area, 0, patch); }

  GPUIMG_DETAIL_INLINE void paint(const mark& own, int x, int y, rect, layer_cell& cell) const {
    const Mask mask = masks[own.slot];
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      const taps across = taps_at(x + n % 2, own.area.left, own.area.right, own.scale.x, mask.size().width);
      const taps down = taps_at(y + n / 2, own.area.top, own.area.bottom, own.scale.y, mask.size().height);
      const float in_box = multiply(across.in_box, multiply(down.in_box, found.style.opacity));
      cell.cover(n, own.colour, multiply(in_box, share_above(mask, own.scale, across, down)));
    }
  }

 private:
  /// Where a pixel lies on one axis.
  struct taps {
    int first;
    int second;
    float share;  ///< Of the second.
    float in_box;
  };

  GPUIMG_DETAIL_INLINE static taps taps_at(int pixel, float start, float end, float scale, int values) {
    const float centre = add(float(pixel), 0.5F);
    const float place = fminf(fmaxf(multiply_add(add(centre, -start), scale, -0.5F), 0.0F), float(values - 1));
    const int first = int(place);
    return {first, min_of(first + 1, values - 1), add(place, -float(first)), overlap(centre, start, end)};
  }

  /// How much of a pixel lies where the mask, interpolated linearly, is above the level. The slope there tells how far
  /// away the edge is, which makes that one pixel wide at any scale.
  GPUIMG_DETAIL_INLINE float share_above(const Mask& mask, float2 scale, const taps& across, const taps& down) const {
    // A row's value, and its slope.
    const auto row = [&](int y) {
      const auto value = [&](int x) { return to_real<float>(detail::unpack(mask(x, y))[0]); };
      const float slope = add(value(across.second), -value(across.first));
      return float2{multiply_add(slope, across.share, value(across.first)), slope};
    };
    const float2 upper = row(down.first);
    const float2 change = minus(row(down.second), upper);
    const float2 slope{multiply(multiply_add(change.y, down.share, upper.y), scale.x), multiply(change.x, scale.y)};
    const float above = add(multiply_add(change.x, down.share, upper.x), -level);
    if (is_nan(above)) return 0;
    const bool is_on_edge = is_finite(dot(slope, slope)) && multiply(multiply(above, above), 4.0F) < dot(slope, slope);
    return is_on_edge ? add(0.5F, divide(above, square_root(dot(slope, slope)))) : float(above > 0);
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
  if (status result = detail::check_detections(canvases, boxes, style, detail::stream_of(stream)); !result)
    return result;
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
