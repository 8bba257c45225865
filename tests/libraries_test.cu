// The bridges that need OpenCV's and DLPack's headers.
#include <cuda_bf16.h>

#include <gpuimg/interop/dlpack.cuh>
#include <gpuimg/interop/opencv.cuh>

#include "support/testing.cuh"

using code = gi::status_code;

TEST_CASE("A region of a cv::Mat is a view, if its type fits") {
  cv::Mat matrix(6, 8, CV_8UC3, cv::Scalar(1, 2, 3));
  gi::fill(gi::view_of<gi::bgr8>(matrix(cv::Rect(2, 1, 3, 4))), gi::bgr8{11, 2, 3}).check();
  REQUIRE((matrix.at<cv::Vec3b>(4, 4)[0] == 11 && cv::sum(matrix)[0] == 48 + 120));
  require_refusal(gi::fill(gi::view_of<float>(matrix), 0), code::bad_format,
                  {"destination has 3 channels of uint8", "1 of float32"});
  require_refusal(gi::check(gi::view_of<float>(cv::Mat(std::vector{2, 2, 2}, CV_32F))), code::bad_format,
                  {"3 dimensions"});
  gi::fill(gi::view_of<float>(cv::Mat()), 0).check();
}

TEST_CASE("A region of a cv::cuda::GpuMat is a view", "[.gpu]") {
  gi::managed_image<float> memory({8, 6});
  gi::fill(memory, 0).check();
  const cv::cuda::GpuMat matrix(6, 8, CV_32F, memory.data(), memory.pitch());
  gi::fill(gi::view_of<float>(matrix(cv::Rect(2, 1, 3, 4))), 1).check();
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE((memory(4, 4) == 1 && cv::sum(cv::Mat(6, 8, CV_32F, memory.data(), memory.pitch()))[0] == 12));
  require_refusal(gi::check(gi::view_of<int>(matrix)), code::bad_format, {"float32", "int32"});
}

TEST_CASE("A DLPack tensor is a view, if its type, shape, strides and device fit") {
  std::uint8_t memory[200] = {};
  std::int64_t shape[] = {2, 4, 5, 3};
  DLTensor tensor{memory, {kDLCPU, 0}, 4, {kDLUInt, 8, 1}, shape, nullptr, 7};
  using batch = gi::batch_view<gi::host_view<uchar3>>;
  REQUIRE(&gi::view_of<batch>(tensor)[1](2, 3).y == memory + 7 + 60 + 45 + 6 + 1);
  require_refusal(gi::check(gi::view_of<uchar3>(tensor)), code::bad_format, {"not in device memory"});
  require_refusal(gi::check(gi::view_of<gi::batch_view<gi::host_view<char3>>>(tensor)), code::bad_format,
                  {"uint8", " int8"});

  std::int64_t planar_strides[] = {60, 5, 1, 20};
  tensor.strides = planar_strides;
  require_refusal(gi::check(gi::view_of<batch>(tensor)), code::bad_pitch, {"stride of 5 in dimension 1"});
  std::int64_t flipped_strides[] = {60, 15, -3, 1};
  tensor.strides = flipped_strides;
  require_refusal(gi::check(gi::view_of<batch>(tensor)), code::bad_pitch, {"stride of -3 in dimension 2", "exactly 3"});

  const DLTensor of_lanes{memory, {kDLCUDAManaged, 0}, 2, {kDLUInt, 8, 3}, shape, nullptr, 0};
  REQUIRE(&gi::view_of<uchar3>(of_lanes)(1, 1).x == memory + 15);
}

TEST_CASE("A view, or an image that is moved in, is a DLPack tensor") {
  const auto dimensions = [](const std::int64_t* values, int count) { return std::vector(values, values + count); };
  using list = std::vector<std::int64_t>;
  gi::host_image<float3> image({5, 4});
  image(4, 3) = {1, 2, 3};
  DLManagedTensor* owned = gi::to_dlpack(std::move(image));
  const DLTensor& tensor = owned->dl_tensor;
  REQUIRE((tensor.device.device_type == kDLCPU && tensor.dtype.code == kDLFloat && tensor.dtype.bits == 32));
  REQUIRE((dimensions(tensor.shape, tensor.ndim) == list{4, 5, 3} && dimensions(tensor.strides, 3) == list{15, 3, 1}));
  REQUIRE(static_cast<float*>(tensor.data)[59] == 3);
  owned->deleter(owned);

  std::int8_t memory[120];
  DLManagedTensor* lent =
      gi::to_dlpack(gi::nchw<char3, gi::memory_space::host>(memory, 2, {5, 4}).subview({1, 0, 2, 4}));
  REQUIRE((dimensions(lent->dl_tensor.shape, 4) == list{2, 3, 4, 2} &&
           dimensions(lent->dl_tensor.strides, 4) == list{60, 20, 5, 1}));
  REQUIRE((lent->dl_tensor.data == memory + 1 && lent->dl_tensor.dtype.code == kDLInt));
  lent->deleter(lent);
  REQUIRE_THROWS_AS(gi::to_dlpack(gi::host_view<float>(nullptr, {2, 2})), gi::error);
}

TEST_CASE("A device image is a CUDA tensor, and comes back as it was", "[.gpu]") {
  gi::image<uchar4> image({33, 2});
  DLManagedTensor* lent = gi::to_dlpack(image);
  const auto back = gi::view_of<uchar4>(lent->dl_tensor);
  REQUIRE(lent->dl_tensor.device.device_type == kDLCUDA);
  REQUIRE((back.data() == image.data() && back.pitch() == image.pitch() && back.size() == image.size()));
  lent->deleter(lent);
}

TEST_CASE("A matrix made from a vector is a view") {
  std::vector<std::uint8_t> values(256);
  const auto view = gi::view_of<std::uint8_t>(cv::Mat(values));
  gi::fill(view, 3).check();
  REQUIRE(std::ranges::count(values, 3) == 256);
  require_refusal(gi::check(gi::view_of<std::uint8_t>(cv::Mat(1, 5, CV_8UC3))), code::bad_format, {"3 channels"});
}

TEST_CASE("OpenCV 5's new types are views") {
#ifdef CV_64U
  REQUIRE(gi::check(gi::view_of<uint2>(cv::Mat(2, 3, CV_32UC2))));
  REQUIRE(gi::check(gi::view_of<std::int64_t>(cv::Mat(2, 3, CV_64S))));
  REQUIRE(gi::check(gi::view_of<std::uint64_t>(cv::Mat(2, 3, CV_64U))));
  REQUIRE(gi::check(gi::view_of<__nv_bfloat16>(cv::Mat(2, 3, CV_16BF))));
  REQUIRE(gi::check(gi::view_of<bool>(cv::Mat(2, 3, CV_Bool))));
  require_refusal(gi::check(gi::view_of<double>(cv::Mat(2, 3, CV_64S))), code::bad_format, {"of int64"});
#else
  WARN("skipped: this OpenCV is older");
#endif
}

TEST_CASE("A tensor's strides give its layout, wherever its shape has the channels") {
  std::uint8_t memory[120] = {};
  using interleaved = gi::batch_view<gi::host_view<uchar3>>;
  using planar = gi::batch_view<gi::host_planar_view<uchar3>>;
  std::int64_t nchw[] = {2, 3, 4, 5};
  std::int64_t channels_last[] = {60, 1, 15, 3};
  DLTensor tensor{memory, {kDLCPU, 0}, 4, {kDLUInt, 8, 1}, nchw, channels_last, 0};
  REQUIRE(gi::view_of<interleaved>(tensor).size() == gi::extent{5, 4});
  REQUIRE(&gi::view_of<interleaved>(tensor)[1](2, 3).y == memory + 60 + 45 + 6 + 1);
  require_refusal(gi::check(gi::view_of<planar>(tensor)), code::bad_pitch, {"not planar"});
  tensor.strides = nullptr;
  require_refusal(gi::check(gi::view_of<interleaved>(tensor)), code::bad_pitch, {"ask for a planar view"});

  std::int64_t nhwc[] = {2, 5, 4, 3};
  std::int64_t in_planes[] = {60, 4, 1, 20};
  tensor.shape = nhwc;
  tensor.strides = in_planes;
  REQUIRE(&gi::view_of<planar>(tensor)[1].plane(2)(3, 4) == memory + 119);
  in_planes[1] = -4;
  require_refusal(gi::check(gi::view_of<planar>(tensor)), code::bad_pitch, {"views::flip"});
}

TEST_CASE("A tensor of bool is a mask") {
  bool memory[] = {true, false, false, true};
  std::int64_t shape[] = {2, 2};
  const DLTensor tensor{memory, {kDLCPU, 0}, 2, {6, 8, 1}, shape, nullptr, 0};  // kDLBool, since DLPack 0.8.
  REQUIRE(&gi::view_of<gi::host_view<bool>>(tensor)(1, 1) == memory + 3);
  REQUIRE(gi::view_of<gi::host_view<const std::uint8_t>>(tensor)(1, 1) == 1);
  require_refusal(gi::check(gi::view_of<gi::host_view<std::int8_t>>(tensor)), code::bad_format, {"bool8"});
  DLManagedTensor* lent = gi::to_dlpack(gi::host_view<bool>(memory, {2, 2}));
  REQUIRE(lent->dl_tensor.dtype.code == 6);
  lent->deleter(lent);
}

TEST_CASE("A versioned tensor says whether it may be written") {
#ifdef DLPACK_MAJOR_VERSION
  float memory[6] = {};
  DLManagedTensorVersioned* lent = gi::to_dlpack_versioned(gi::host_view<const float>(memory, {3, 2}));
  REQUIRE((lent->version.major == 1 && lent->flags == DLPACK_FLAG_BITMASK_READ_ONLY && lent->dl_tensor.data == memory));
  lent->deleter(lent);
  DLManagedTensorVersioned* owned = gi::to_dlpack_versioned(gi::host_image<float>({3, 2}));
  REQUIRE((owned->flags == 0 && owned->dl_tensor.shape[1] == 3));
  owned->deleter(owned);
#else
  WARN("skipped: this DLPack is older than 1.0");
#endif
}
