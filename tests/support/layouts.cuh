// How batches and frames lie in one picture. The fuzzers use this too, so it does without Catch2.
#pragma once

#include <gpuimg/gpuimg.cuh>

#include "picture.cuh"

/// The images of `height` rows that lie one below the other in `view`.
template <class View>
auto stacked(View view, int height) {
  return gi::batch_view(view.subview({0, 0, view.size().width, height}), view.size().height / height,
                        view.pitch() * height);
}

/// The size, as an image of bytes, of an NV12 frame whose chroma follows its luma.
inline gi::extent frame_bytes(gi::extent size) {
  return {(size.width + 1) / 2 * 2, size.height + (size.height + 1) / 2};
}
