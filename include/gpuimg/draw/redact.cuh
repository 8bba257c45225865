// Hiding what is in boxes. Each box is cut into a few blocks, and nothing of it is left but their mean colours.
#pragma once

#include <gpuimg/detail/block/block_scan.cuh>
#include <gpuimg/draw/paint.cuh>
#include <gpuimg/ops/convert.cuh>

namespace gpuimg {

enum class redaction {
  pixelate,  ///< Each block has its mean colour.
  blur,      ///< The same colours run smoothly into each other.
};

/// The most blocks that a side of a redacted box may be cut into.
inline constexpr int max_redaction_blocks = 32;

namespace detail {

/// The pixels of a canvas that a box touches, and how many blocks they are cut into.
struct block_grid {
  rect area;
  extent blocks;

  /// A block is at least two pixels long, if the box is. `given` lies inside the canvas.
  GPUIMG_DETAIL_INLINE static block_grid of(box given, int most) {
    if (given.left == given.right || given.top == given.bottom) return {};
    const rect area = rect::from_edges(int(floorf(given.left)), int(floorf(given.top)), int(ceilf(given.right)),
                                       int(ceilf(given.bottom)));
    return {area, {clamp(area.width / 2, 1, most), clamp(area.height / 2, 1, most)}};
  }

  GPUIMG_DETAIL_INLINE rect block(int column, int row) const {
    const auto edge = [](int index, int count, int length) { return divide_up(index * length, count); };
    return rect::from_edges(
        area.x + edge(column, blocks.width, area.width), area.y + edge(row, blocks.height, area.height),
        area.x + edge(column + 1, blocks.width, area.width), area.y + edge(row + 1, blocks.height, area.height));
  }
};

/// The boxes to hide. Where the list does not say what that is, all of an image is hidden.
struct redacted_boxes {
  slots_over<box> boxes;
  int side;            ///< The most blocks on one.
  layer_pixel* means;  ///< `side` by `side` for each slot.

  /// Some boxes then did not fit the list, and may be in any image. So each image takes a slot.
  GPUIMG_DETAIL_INLINE bool overflows() const {
    return boxes.list.count != nullptr && unsigned(*boxes.list.count) > unsigned(boxes.list.capacity);
  }

  GPUIMG_DETAIL_INLINE int count() const { return overflows() ? boxes.images : boxes.count(); }
  GPUIMG_DETAIL_INLINE int image_of(int slot) const { return overflows() ? slot : boxes.image_of(slot); }

  /// With its edges in order, and clipped.
  GPUIMG_DETAIL_INLINE box box_of(int slot, extent canvas) const {
    const box all{0, 0, float(canvas.width), float(canvas.height)};
    if (overflows()) return all;
    const box given = boxes.list.items[slot];
    if (is_nan(given.left) || is_nan(given.top) || is_nan(given.right) || is_nan(given.bottom)) return all;
    const auto x = [&](float edge) { return fminf(fmaxf(edge, 0.0F), all.right); };
    const auto y = [&](float edge) { return fminf(fmaxf(edge, 0.0F), all.bottom); };
    return {x(fminf(given.left, given.right)), y(fminf(given.top, given.bottom)), x(fmaxf(given.left, given.right)),
            y(fmaxf(given.top, given.bottom))};
  }

  GPUIMG_DETAIL_INLINE layer_pixel* means_of(int slot) const {
    return means + std::size_t(slot) * unsigned(side * side);
  }
};

/// Finds the mean of one block of one box. All are found before any box is painted, so boxes may overlap.
template <class Canvases>
struct block_means : pass_defaults {
  static constexpr const char* name = "block means";
  static constexpr int threads = 128;
  static constexpr int lanes = 8;
  static constexpr int length = 4;
  using pixel = pixel_t<image_in<Canvases>>;
  using rgb_sum = channels<float, 3>;
  using scan = block_scan<rgb_sum, threads>;
  using storage = scan;

  redacted_boxes all;
  Canvases canvases;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int slot, rect place) const {
    if (slot >= all.count() || unsigned(all.image_of(slot)) >= unsigned(canvases.count())) return;
    const auto canvas = canvases[all.image_of(slot)];
    const auto grid = block_grid::of(all.box_of(slot, canvas.size()), all.side);
    if (is_empty(size_of(grid.area)) || !contains(grid.blocks, place.x, place.y)) return;
    const rect area = grid.block(place.x, place.y);
    const auto join = [](const rgb_sum& a, const rgb_sum& b) {
      return make_pixel<rgb_sum>([&](int c) { return add(a[c], b[c]); });
    };
    typename scan::per_thread sums;
    block.warp_phase([&](unsigned thread) {
      sums[thread] = {};
      GPUIMG_DETAIL_NO_UNROLL
      for (int y = int(thread / lanes); y < area.height; y += threads / lanes) {
        rgb_sum row{};
        GPUIMG_DETAIL_NO_UNROLL
        for (int x = int(thread % lanes) * length; x < area.width; x += lanes * length) {
          const auto run = read_run<length, 4>(canvas, area.x + x, area.y + y);
          GPUIMG_DETAIL_UNROLL
          for (int i = 0; i < length; ++i) {
            if (x + i < area.width)
              row = join(row, make_pixel<rgb_sum>([&](int c) {
                           return to_real<float>(detail::unpack(run[i])[colour_index<pixel>(c)]);
                         }));
          }
        }
        sums[thread] = join(sums[thread], row);
      }
    });
    shared.scan_warps(block, sums, join);
    block.warp_phase([&](unsigned thread) {
      if (thread != 0) return;
      const rgb_sum total = shared.total(join);
      const float all_white =
          multiply(multiply(float(area.width), float(area.height)), float(full_scale<channel_t<pixel>>()));
      all.means_of(slot)[place.y * all.side + place.x] =
          make_pixel<layer_pixel>([&](int c) { return c < 3 ? divide(total[c], all_white) : 1; });
    });
  }
};

struct painted_blocks {
  static constexpr int parts = 1;

  struct mark {
    block_grid grid;
    float2 scale;  ///< Blocks for each pixel.
    const layer_pixel* means;
  };

  redacted_boxes all;
  redaction how;

  GPUIMG_DETAIL_INLINE int count(int) const { return all.count(); }

  GPUIMG_DETAIL_INLINE bool may_touch(int slot, int image, extent size, rect tile) const {
    const box area = all.box_of(slot, size);
    return all.image_of(slot) == image && is_sound(area) && meets(area, 0, tile);
  }

  GPUIMG_DETAIL_INLINE bool make(int slot, int, int, extent size, rect, mark& made) const {
    const auto grid = block_grid::of(all.box_of(slot, size), all.side);
    made = {grid,
            {divide(float(grid.blocks.width), float(grid.area.width)),
             divide(float(grid.blocks.height), float(grid.area.height))},
            all.means_of(slot)};
    return true;
  }

  GPUIMG_DETAIL_INLINE static bool touches(const mark& own, rect patch) {
    return !is_empty(size_of(intersection(own.grid.area, patch)));
  }

  GPUIMG_DETAIL_INLINE void paint(const mark& own, int x, int y, rect, layer_cell& cell) const {
    const point at{x - own.grid.area.x, y - own.grid.area.y};
    const layer_cell made = how == redaction::blur ? blurred(own, at) : pixelated(own, at);
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (contains(size_of(own.grid.area), at.x + n % 2, at.y + n / 2))
        cell.pixels[n] = {made.pixels[n][0], made.pixels[n][1], made.pixels[n][2], 1};
    }
  }

 private:
  GPUIMG_DETAIL_INLINE layer_pixel mean_of(const mark& own, int column, int row) const {
    const extent blocks = own.grid.blocks;
    const layer_pixel* const mean =
        own.means + clamp(row, 0, blocks.height - 1) * all.side + clamp(column, 0, blocks.width - 1);
    return load_whole<pixel_run<layer_pixel, 1>>(reinterpret_cast<const unsigned char*>(mean))[0];
  }

  GPUIMG_DETAIL_INLINE layer_cell pixelated(const mark& own, point at) const {
    const auto block_of = [](int pixel, int blocks, int length) {
      return int(small_quotient(word(max_of(pixel, 0) * blocks), word(length)));
    };
    layer_cell made;
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      made.pixels[n] = mean_of(own, block_of(at.x + n % 2, own.grid.blocks.width, own.grid.area.width),
                               block_of(at.y + n / 2, own.grid.blocks.height, own.grid.area.height));
    }
    return made;
  }

  /// A quadratic B-spline through the means. All four pixels take the 3×3 blocks round the cell's middle: one that
  /// lies half a pixel into the next block hardly needs a fourth.
  GPUIMG_DETAIL_INLINE layer_cell blurred(const mark& own, point at) const {
    const point middle{int(floorf(multiply(float(at.x + 1), own.scale.x))),
                       int(floorf(multiply(float(at.y + 1), own.scale.y)))};
    const auto spline = [](int pixel, float scale, int block, auto value) {
      const float past = multiply_add(add(float(pixel), 0.5F), scale, -float(block));
      const float before = multiply(multiply(add(1.0F, -past), add(1.0F, -past)), 0.5F);
      const float after = multiply(multiply(past, past), 0.5F);
      const float centre = add(add(1.0F, -before), -after);
      return make_pixel<layer_pixel>([&](int c) {
        return multiply_add(value(-1)[c], before, multiply_add(value(1)[c], after, multiply(value(0)[c], centre)));
      });
    };
    layer_pixel columns[2][3];
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < 3; ++i) {
      const auto means =
          make_run<layer_pixel, 3>([&](int j) { return mean_of(own, middle.x + i - 1, middle.y + j - 1); });
      GPUIMG_DETAIL_UNROLL
      for (int row = 0; row < 2; ++row)
        columns[row][i] = spline(at.y + row, own.scale.y, middle.y, [&](int j) { return means[j + 1]; });
    }
    layer_cell made;
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n)
      made.pixels[n] = spline(at.x + n % 2, own.scale.x, middle.x, [&](int i) { return columns[n / 2][i + 1]; });
    return made;
  }
};

}  // namespace detail

/// Replaces every pixel that a box touches, in place, by the means of `blocks` by `blocks` parts of that box. Nothing
/// else of it is left to restore, and alpha becomes opaque. Edges are put in order and clipped. An edge that is NaN
/// hides all of its image, and a count that is negative or over the capacity hides all of every image.
template <detail::any_image Canvas>
status redact(Canvas&& canvas, slot_list<box> boxes, redaction how, int blocks, detail::needed_workspace work) {
  using canvases_type = detail::canvases_of<Canvas>;
  const canvases_type canvases = detail::as_destinations(canvas);
  if (status result = detail::check_slots(canvases, boxes, work->stream()); !result) return result;
  if (how != redaction::pixelate && how != redaction::blur)
    return detail::failure(status_code::bad_value, "redaction is %d; it must be pixelate or blur", int(how));
  if (blocks < 1 || blocks > max_redaction_blocks)
    return detail::failure(status_code::bad_value, "redact blocks is %d; it must be from 1 to %d", blocks,
                           max_redaction_blocks);
  const int slot_count = detail::max_of(boxes.capacity, boxes.count != nullptr ? canvases.count() : 0);
  if (slot_count == 0) return {};
  const auto plan = [&]<class Splitter>(Splitter& split) {
    detail::passes<Splitter> each_slot{split, {}, slot_count};
    const detail::redacted_boxes all{{boxes, canvases.count()},
                                     blocks,
                                     each_slot.template arrays<detail::layer_pixel>(std::size_t(blocks) * blocks).all};
    each_slot.run(detail::block_means<canvases_type>{{}, all, canvases}, {blocks, blocks});
    if constexpr (Splitter::plans) {
      if (split.result) split.result = detail::paint_items(detail::painted_blocks{all, how}, canvases, split.runner);
    }
  };
  return detail::run_in<detail::canvas_space<Canvas>>(*work, plan, [&](const void* scratch, std::size_t bytes) {
    const detail::single<detail::layout> written{detail::layout_of_array(scratch, bytes)};
    if (status result = detail::check_array({"workspace", written.image}, canvases); !result) return result;
    for (const detail::named_array& array : detail::arrays_of(boxes).values) {
      if (status result = detail::check_array(array, written); !result) return result;
    }
    return status();
  });
}

/// The same with five blocks a side, which leaves no face to be made out.
template <detail::any_image Canvas>
status redact(Canvas&& canvas, slot_list<box> boxes, redaction how, detail::needed_workspace work) {
  return gpuimg::redact(canvas, boxes, how, 5, *work);
}

}  // namespace gpuimg
