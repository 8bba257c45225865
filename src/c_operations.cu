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

gpuimg_result gpuimg_rotate(const gpuimg_image* source, const gpuimg_image* destination, double degrees, int filter,
                            const gpuimg_options* options) {
  return detail::c_call({{"source", source, use::read}, {"destination", destination, use::written}}, options,
                        [=](const auto* views, cudaStream_t stream) {
                          return runtime::rotate(views[0], views[1], gpuimg::degrees(degrees), runtime::filter(filter),
                                                 stream);
                        });
}

gpuimg_result gpuimg_blend(const gpuimg_image* a, const gpuimg_image* b, const gpuimg_image* destination, double t,
                           const gpuimg_options* options) {
  return detail::c_call(
      {{"a", a, use::read}, {"b", b, use::read}, {"destination", destination, use::written}}, options,
      [=](const auto* views, cudaStream_t stream) { return runtime::blend(views[0], views[1], views[2], t, stream); });
}

gpuimg_result gpuimg_over(const gpuimg_image* sprite, const gpuimg_image* canvas, int x, int y,
                          const gpuimg_options* options) {
  return detail::c_call(
      {{"sprite", sprite, use::read}, {"canvas", canvas, use::both}}, options,
      [=](const auto* views, cudaStream_t stream) { return runtime::over(views[0], views[1], {x, y}, stream); });
}

gpuimg_result gpuimg_convert(const gpuimg_image* source, const gpuimg_image* destination,
                             const gpuimg_options* options) {
  return detail::c_call(
      {{"source", source, use::read}, {"destination", destination, use::written}}, options,
      [](const auto* views, cudaStream_t stream) { return runtime::convert(views[0], views[1], stream); });
}
