#include <gpuimg/interop/runtime.cuh>

#include "c_call.cuh"

using namespace gpuimg;
using detail::use;

gpuimg_result gpuimg_blend(const gpuimg_image* a, const gpuimg_image* b, const gpuimg_image* destination, double t,
                           const gpuimg_options* options) {
  return detail::c_call(
      {{"a", a, use::read}, {"b", b, use::read}, {"destination", destination, use::written}}, options,
      [=](const auto* views, cudaStream_t stream) { return runtime::blend(views[0], views[1], views[2], t, stream); });
}
