// The sizes that other libraries' recipes give an image. Each works in doubles and in its original's order, and `rint`
// rounds half to even as Python does.
#pragma once

#include <gpuimg/ops/fit.cuh>

#include "call.cuh"

namespace gpuimg::python {

/// What a rule gives if the resized image does not fill its canvas.
struct fit {
  extent canvas;
  rect area;
};

namespace rules {

inline extent whole_sides(double width, double height) {
  return {int(clamp(width, 0.0, 2.0 * max_side)), int(clamp(height, 0.0, 2.0 * max_side))};
}

struct fixed {
  extent size;

  extent operator()(extent) const { return size; }
};

struct short_side {
  int side;
  int longest;

  extent operator()(extent from) const { return short_side_size(from, side, longest); }
};

/// SAM's
struct long_side {
  double side;

  extent operator()(extent from) const {
    const double scale = side / max_of(from.width, from.height);
    return whole_sides(multiply(scale, double(from.width)) + 0.5, multiply(scale, double(from.height)) + 0.5);
  }
};

/// timm's `ResizeKeepRatio`. It covers `size` if `longest` is 0, and fits inside it if that is 1.
struct keep_ratio {
  extent size;
  double longest;

  extent operator()(extent from) const {
    const double across = 1.0 * from.width / size.width;
    const double down = 1.0 * from.height / size.height;
    const double ratio = multiply(max_of(across, down), longest) + multiply(min_of(across, down), 1 - longest);
    return whole_sides(std::rint(from.width / ratio), std::rint(from.height / ratio));
  }
};

/// DPT's: the scale that is nearer to 1 serves both axes.
struct least_change {
  extent size;
  bool keeps_ratio;
  double multiple;

  extent operator()(extent from) const {
    double across = 1.0 * size.width / from.width;
    double down = 1.0 * size.height / from.height;
    if (keeps_ratio) across = down = std::abs(1 - across) < std::abs(1 - down) ? across : down;
    return whole_sides(std::rint(across * from.width / multiple) * multiple,
                       std::rint(down * from.height / multiple) * multiple);
  }
};

/// The image as it is, in the middle of a canvas whose sides are multiples.
struct padded_to_multiple {
  int multiple;

  fit operator()(extent from) const {
    const extent canvas{round_up(from.width, multiple), round_up(from.height, multiple)};
    return {canvas, {(canvas.width - from.width) / 2, (canvas.height - from.height) / 2, from.width, from.height}};
  }
};

/// Qwen2-VL's
struct pixel_budget {
  double multiple;
  double least;
  double most;

  extent operator()(extent from) const {
    const double width = from.width;
    const double height = from.height;
    if (max_of(width, height) / min_of(width, height) > 200)
      refuse("ValueError", "an image is %dx%d, but this processor takes none over 200 times as long as it is wide",
             from.width, from.height);
    const double pixels = std::rint(width / multiple) * std::rint(height / multiple) * multiple * multiple;
    const auto side = [&](double length) {
      if (pixels > most) return max_of(std::floor(length / std::sqrt(width * height / most) / multiple), 1.0);
      if (pixels < least) return std::ceil(length * std::sqrt(least / (width * height)) / multiple);
      return std::rint(length / multiple);
    };
    return whole_sides(side(width) * multiple, side(height) * multiple);
  }
};

/// SigLIP2's: the largest scale that needs no more patches, by bisection.
struct patch_budget {
  double patch;
  double most;

  extent operator()(extent from) const {
    const auto patches = [&](int length, double scale) { return max_of(std::ceil(length * scale / patch), 1.0); };
    constexpr double precision = 1e-5;
    double low = precision / 10;
    for (double high = 100; high - low >= precision;) {
      const double scale = (low + high) / 2;
      (patches(from.width, scale) * patches(from.height, scale) <= most ? low : high) = scale;
    }
    return whole_sides(patches(from.width, low) * patch, patches(from.height, low) * patch);
  }
};

/// LLaVA-NeXT's: the canvas that keeps most of the image's pixels, and then the smallest.
struct best_canvas {
  extent canvases[64];  ///< Those after the last are empty.

  fit operator()(extent from) const {
    extent best{};
    std::pair<double, double> best_merit{-1, 0};
    for (const extent canvas : canvases) {
      const double scale = min_of(1.0 * canvas.width / from.width, 1.0 * canvas.height / from.height);
      const double kept =
          min_of(std::floor(from.width * scale) * std::floor(from.height * scale), 1.0 * from.width * from.height);
      const std::pair merit{kept, -1.0 * canvas.width * canvas.height};
      if (!is_empty(canvas) && merit > best_merit) best = canvas, best_merit = merit;
    }
    return {best, letterbox_placement(from, best, {.rounds_up = true}).area};
  }
};

/// InternVL's: the grid of tiles whose shape is nearest. Of equals, a large image takes the one with more tiles.
struct nearest_grid {
  extent tile;
  int least;
  int most;

  extent operator()(extent from) const {
    extent best{1, 1};
    double least_gap = HUGE_VAL;
    for (int tiles = least; tiles <= most; ++tiles) {
      const bool is_large = 1.0 * from.width * from.height > 0.5 * tile.width * tile.height * tiles;
      for (int across = 1; across <= tiles; ++across) {
        const int down = tiles / across;
        const double gap = std::abs(1.0 * from.width / from.height - 1.0 * across / down);
        if (across * down == tiles && (gap < least_gap || (gap == least_gap && is_large)))
          best = {across, down}, least_gap = gap;
      }
    }
    return whole_sides(1.0 * best.width * tile.width, 1.0 * best.height * tile.height);
  }
};

}  // namespace rules
}  // namespace gpuimg::python
