// The simplest plans: they say only how large a tile is. The compiler makes much of a side that it knows.
#pragma once

#include <gpuimg/core/geometry.cuh>

namespace gpuimg::detail {

template <int Width, int Height>
struct fixed_tile {
  GPUIMG_HOST_DEVICE static constexpr extent tile() { return {Width, Height}; }
};

template <int Width>
struct fixed_width {
  int height;
  GPUIMG_HOST_DEVICE extent tile() const { return {Width, height}; }
};

template <int Height>
struct fixed_height {
  int width;
  GPUIMG_HOST_DEVICE extent tile() const { return {width, Height}; }
};

}  // namespace gpuimg::detail
