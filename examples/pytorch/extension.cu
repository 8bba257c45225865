// A PyTorch operator that takes a batch of photographs to a classifier's input, in one kernel on PyTorch's stream.
#include <ATen/DLConvertor.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include <gpuimg/gpuimg.cuh>
#include <gpuimg/interop/dlpack.cuh>

namespace gi = gpuimg;

/// From uint8 NHWC to float NCHW.
at::Tensor preprocess(const at::Tensor& photos, std::int64_t side, std::int64_t crop) {
  TORCH_CHECK(photos.is_cuda() && photos.dim() == 4, "photos must be a CUDA tensor of NHWC");
  TORCH_CHECK(side <= gi::max_side && crop <= gi::max_side, "side and crop must be at most ", gi::max_side);
  const c10::cuda::CUDAGuard on_its_device(photos.device());
  at::Tensor input = at::empty({photos.size(0), 3, crop, crop}, photos.options().dtype(at::kFloat));

  DLManagedTensor* const described = at::toDLPack(photos);
  const auto batch = gi::view_of<gi::batch_view<gi::image_view<const uchar3>>>(described->dl_tensor);
  described->deleter(described);

  const gi::extent size{int(crop), int(crop)};
  gi::normalize(batch | gi::views::resize_centre_crop(size, int(side)),
                gi::nchw<float3>(input.data_ptr<float>(), batch.count(), size), {0.485F, 0.456F, 0.406F},
                {0.229F, 0.224F, 0.225F}, at::cuda::getCurrentCUDAStream())
      .check();
  return input;
}

TORCH_LIBRARY(gpuimg, library) { library.def("preprocess", preprocess); }
