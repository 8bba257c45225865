#include <gpuimg/interop/runtime.cuh>

#include "c_call.cuh"

using namespace gpuimg;
using detail::use;

gpuimg_result gpuimg_over(const gpuimg_image* sprite, const gpuimg_image* canvas, int x, int y,
                          const gpuimg_options* options) {
  return detail::c_call(
      {{"sprite", sprite, use::read}, {"canvas", canvas, use::both}}, options,
      [=](const auto* views, cudaStream_t stream) { return runtime::over(views[0], views[1], {x, y}, stream); });
}
