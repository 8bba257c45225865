#include <gpuimg/interop/runtime.cuh>

#include "c_call.cuh"

using namespace gpuimg;
using detail::use;

gpuimg_result gpuimg_rotate(const gpuimg_image* source, const gpuimg_image* destination, double degrees, int filter,
                            const gpuimg_options* options) {
  return detail::c_call({{"source", source, use::read}, {"destination", destination, use::written}}, options,
                        [=](const auto* views, cudaStream_t stream) {
                          return runtime::rotate(views[0], views[1], gpuimg::degrees(degrees), runtime::filter(filter),
                                                 stream);
                        });
}
