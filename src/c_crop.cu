#include <gpuimg/interop/runtime.cuh>

#include "c_call.cuh"

using namespace gpuimg;
using detail::use;

gpuimg_result gpuimg_crop(const gpuimg_image* source, const gpuimg_image* destination, int x, int y,
                          const gpuimg_options* options) {
  return detail::c_call({{"source", source, use::read}, {"destination", destination, use::written}}, options,
                        [=](const auto* views, cudaStream_t stream) {
                          return runtime::crop(views[0], views[1], {x, y, views[1].size.width, views[1].size.height},
                                               stream);
                        });
}
