// The manual's examples that need nvJPEG.
#include <gpuimg/gpuimg.cuh>
#include <gpuimg/interop/nvjpeg.cuh>

namespace gi = gpuimg;
namespace views = gi::views;
using file = std::vector<std::uint8_t>;

file first_thumbnail(const std::vector<file>& files, float* input,
                     cudaStream_t stream) {
  const auto tensor =
      gi::nchw<float3>(input, int(files.size()), {224, 224});

  gi::jpeg_decoder decoder(stream);  // Keep it for the next batch.
  const auto photos = decoder.decode(files);
  photos.check();
  gi::copy(photos | views::resize_centre_crop({224, 224}, 256) |
               views::convert<float3>(),
           tensor, stream)
      .check();

  gi::jpeg_encoder encoder(stream);
  const auto small = photos[0] | views::letterbox({160, 120});
  return encoder.encode(small, {.quality = 80});
}
