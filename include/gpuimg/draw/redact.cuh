// Hiding what is in boxes. Each box is cut into a few blocks, and nothing of it is left but their mean colours.
#pragma once

#include <gpuimg/draw/paint.cuh>
#include <gpuimg/engine/block_scan.cuh>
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

  /// It is empty for a senseless box. A block is at least two pixels long, if the box is.
  GPUIMG_DETAIL_INLINE static block_grid of(box given, extent canvas, int most) {
    if (!is_sound(given)) return {};
    const rect area = intersection(rect::from_edges(int(floorf(given.left)), int(floorf(given.top)),
                                                    int(ceilf(given.right)), int(ceilf(given.bottom))),
                                   whole(canvas));
    return {area, {clamp(area.width / 2, 1, most), clamp(area.height / 2, 1, most)}};
  }

  GPUIMG_DETAIL_INLINE rect block(int column, int row) const {
    const auto edge = [](int index, int count, int length) { return divide_up(index * length, count); };
    return rect::from_edges(
        area.x + edge(column, blocks.width, area.width), area.y + edge(row, blocks.height, area.height),
        area.x + edge(column + 1, blocks.width, area.width), area.y + edge(row + 1, blocks.height, area.height));
  }
};

struct redacted_boxes {
  slots_over<box> boxes;
  int side;            ///< The most blocks on one.
  layer_pixel* means;  ///< `side` by `side` for each slot.

  GPUIMG_DETAIL_INLINE layer_pixel* means_of(int slot) const {
    return means + std::size_t(slot) * unsigned(side * side);
  }
};

/// Finds the mean of one block of one box. All are found before any box is painted, so boxes may overlap.
template <class Canvases>
struct block_means : pass_defaults {
  static constexpr const char* name = "block means";
  using scan = block_scan<layer_pixel, threads>;
  using storage = scan;

  redacted_boxes all;
  Canvases canvases;

  GPUIMG_HOST_DEVICE static extent tile() { return {1, 1}; }

  template <class Block>
  GPUIMG_DETAIL_INLINE void operator()(Block block, storage& shared, no_source, int slot, rect place) const {
    if (slot >= all.boxes.count() || unsigned(all.boxes.image_of(slot)) >= unsigned(canvases.count())) return;
    const auto canvas = canvases[all.boxes.image_of(slot)];
    const auto grid = block_grid::of(all.boxes.list.items[slot], canvas.size(), all.side);
    if (is_empty(size_of(grid.area)) || !contains(grid.blocks, place.x, place.y)) return;
    const rect area = grid.block(place.x, place.y);
    const auto join = [](const layer_pixel& a, const layer_pixel& b) {
      return make_pixel<layer_pixel>([&](int c) { return c < 3 ? add(a[c], b[c]) : 0; });
    };
    typename scan::per_thread sums;
    block.warp_phase([&](unsigned thread) {
      sums[thread] = {};
      for (int y = int(thread / 32); y < area.height; y += threads / 32) {
        layer_pixel row{};
        for (int x = int(thread % 32); x < area.width; x += 32)
          row = join(row, convert_pixel<layer_pixel>{}(canvas(area.x + x, area.y + y)));
        sums[thread] = join(sums[thread], row);
      }
    });
    shared.scan_warps(block, sums, join);
    block.warp_phase([&](unsigned thread) {
      if (thread != 0) return;
      const layer_pixel total = shared.total(join);
      all.means_of(slot)[place.y * all.side + place.x] = make_pixel<layer_pixel>(
          [&](int c) { return divide(total[c], multiply(float(area.width), float(area.height))); });
    });
  }
};

struct painted_blocks {
  struct mark {
    block_grid grid;
    int slot;
  };

  redacted_boxes all;
  redaction how;

  GPUIMG_DETAIL_INLINE int count() const { return all.boxes.count(); }

  GPUIMG_DETAIL_INLINE bool find(int slot, int image, extent size, rect tile, mark& made) const {
    made = {block_grid::of(all.boxes.list.items[slot], size, all.side), slot};
    return all.boxes.image_of(slot) == image && touches(made, tile);
  }

  GPUIMG_DETAIL_INLINE static bool touches(const mark& own, rect patch) {
    return !is_empty(size_of(intersection(own.grid.area, patch)));
  }

  GPUIMG_DETAIL_INLINE void paint(const mark& own, int x, int y, rect, layer_cell& cell) const {
    const auto& [area, blocks] = own.grid;
    const taps columns[] = {taps_at(x - area.x, area.width, blocks.width),
                            taps_at(x + 1 - area.x, area.width, blocks.width)};
    const taps rows[] = {taps_at(y - area.y, area.height, blocks.height),
                         taps_at(y + 1 - area.y, area.height, blocks.height)};
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (!contains(size_of(area), x + n % 2 - area.x, y + n / 2 - area.y)) continue;
      const auto mean = [&](int i, int j) {
        return load_whole<pixel_run<layer_pixel, 1>>(reinterpret_cast<const unsigned char*>(
            all.means_of(own.slot) + clamp(rows[n / 2].middle + j, 0, blocks.height - 1) * all.side +
            clamp(columns[n % 2].middle + i, 0, blocks.width - 1)))[0];
      };
      layer_pixel colour = mean(0, 0);
      if (how == redaction::blur) {
        colour = {};
        GPUIMG_DETAIL_UNROLL
        for (int k = 0; k < 9; ++k) {
          const float weight = multiply(columns[n % 2].weights[k % 3], rows[n / 2].weights[k / 3]);
          colour = make_pixel<layer_pixel>(
              [&, tap = mean(k % 3 - 1, k / 3 - 1)](int c) { return multiply_add(tap[c], weight, colour[c]); });
        }
      }
      cell.pixels[n] = {colour[0], colour[1], colour[2], 1};
    }
  }

 private:
  /// A pixel's block, and a quadratic B-spline over that one and its two neighbours.
  struct taps {
    int middle;
    float weights[3];
  };

  GPUIMG_DETAIL_INLINE static taps taps_at(int pixel, int length, int blocks) {
    const int parts = clamp(pixel, 0, length - 1) * blocks;
    const int middle = int(small_quotient(word(parts), word(length)));
    const float past = fminf(divide(float(2 * (parts - middle * length) + blocks), float(2 * length)), 1.0F);
    const float before = multiply(multiply(add(1.0F, -past), add(1.0F, -past)), 0.5F);
    const float after = multiply(multiply(past, past), 0.5F);
    return {middle, {before, add(add(1.0F, -before), -after), after}};
  }
};

}  // namespace detail

/// Replaces every pixel that a box touches, in place, by the means of `blocks` by `blocks` parts of that box. Nothing
/// else of it is left to restore, and alpha becomes opaque. A box that is empty or not finite hides nothing.
template <detail::any_image Canvas, detail::is_workspace Workspace>
status redact(Canvas&& canvas, slot_list<box> boxes, redaction how, int blocks, Workspace&& work) {
  using canvases_type = detail::canvases_of<Canvas>;
  const canvases_type canvases = detail::as_destinations(canvas);
  if (status result = detail::check_slots(canvases, boxes); !result) return result;
  if (how != redaction::pixelate && how != redaction::blur)
    return detail::failure(status_code::bad_value, "redaction is %d; it must be pixelate or blur", int(how));
  if (blocks < 1 || blocks > max_redaction_blocks)
    return detail::failure(status_code::bad_value, "redact blocks is %d; it must be from 1 to %d", blocks,
                           max_redaction_blocks);
  if (boxes.capacity == 0) return {};
  const auto plan = [&]<class Splitter>(Splitter& split) {
    detail::passes<Splitter> each_slot{split, {}, boxes.capacity};
    const detail::redacted_boxes all{{boxes, canvases.count()},
                                     blocks,
                                     each_slot.template arrays<detail::layer_pixel>(std::size_t(blocks) * blocks).all};
    each_slot.run(detail::block_means<canvases_type>{{}, all, canvases}, {blocks, blocks});
    if constexpr (Splitter::plans) {
      if (split.result) split.result = detail::paint_items(detail::painted_blocks{all, how}, canvases, split.runner);
    }
  };
  return detail::run_in<detail::canvas_space<Canvas>>(work, plan, [&](const void* scratch, std::size_t bytes) {
    const detail::single<detail::layout> written{detail::layout_of_array(scratch, bytes)};
    if (status result = detail::check_array({"workspace", written.image}, canvases); !result) return result;
    for (const detail::named_array& array : detail::arrays_of(boxes).values) {
      if (status result = detail::check_array(array, written); !result) return result;
    }
    return status();
  });
}

/// The same with five blocks a side, which leaves no face to be made out.
template <detail::any_image Canvas, detail::is_workspace Workspace>
status redact(Canvas&& canvas, slot_list<box> boxes, redaction how, Workspace&& work) {
  return gpuimg::redact(canvas, boxes, how, 5, work);
}

}  // namespace gpuimg
