#include <thrust/reduce.h>
#include <thrust/sequence.h>

#include <gpuimg/interop/mdspan.cuh>
#include <gpuimg/interop/pitched_ptr.cuh>
#include <gpuimg/interop/thrust.cuh>

#include "support/testing.cuh"

TEST_CASE("An mdspan of channels or of pixels is a view, if its shape and strides fit") {
  namespace cs = cuda::std;
  float memory[2 * 3 * 4 * 5] = {};
  const cs::mdspan<float, cs::dextents<int, 3>> hwc(memory, 4, 5, 3);
  REQUIRE(&gi::view_of<gi::host_view<float3>>(hwc)(2, 1).y == memory + 22);
  const cs::mdspan<const float3, cs::dextents<int, 2>> of_pixels(reinterpret_cast<float3*>(memory), 4, 5);
  REQUIRE(&gi::view_of<const gi::bgr32f>(of_pixels)(2, 1).g == memory + 22);
  const cs::mdspan<float, cs::dextents<int, 4>> nchw(memory, 2, 3, 4, 5);
  REQUIRE(&gi::view_of<gi::batch_view<gi::planar_view<float3>>>(nchw)[1].plane(2)(4, 3) == memory + 119);

  require_refusal(gi::check(gi::view_of<float4>(hwc)), gi::status_code::bad_format,
                  {"3 channels of float32", "has 4 of float32"});
  require_refusal(gi::check(gi::view_of<gi::planar_view<float3>>(nchw)), gi::status_code::bad_format,
                  {"4 dimensions", "needs 3"});
  const cs::mdspan<float, cs::dextents<int, 2>, cs::layout_left> by_columns(memory, 4, 5);
  require_refusal(gi::check(gi::view_of<float>(by_columns)), gi::status_code::bad_pitch,
                  {"stride of 1 in dimension 0", "at least 5"});
}

TEST_CASE("An mdspan may have any accessor that gives plain references") {
  float memory[6] = {};
  using extents = cuda::std::dextents<int, 2>;
  struct own_accessor : cuda::std::default_accessor<float> {};
  const cuda::std::mdspan<float, extents, cuda::std::layout_right, own_accessor> span(memory, 2, 3);
  REQUIRE(&gi::view_of<gi::host_view<float>>(span)(2, 1) == memory + 5);
#if CCCL_VERSION >= 3001000
  const cuda::host_mdspan<float, extents> on_host(memory, 2, 3);
  REQUIRE(&gi::view_of<gi::host_view<float>>(on_host)(2, 1) == memory + 5);
  require_refusal(gi::check(gi::view_of<float>(on_host)), gi::status_code::bad_format, {"not in device memory"});
  const cuda::device_mdspan<float, extents> on_device(memory, 2, 3);
  REQUIRE(gi::view_of<float>(on_device).data() == memory);
  require_refusal(gi::check(gi::view_of<gi::host_view<float>>(on_device)), gi::status_code::bad_format,
                  {"not in host memory"});
#endif
}

TEST_CASE("nhwc takes a pointer to channels or to pixels") {
  uchar3 memory[12] = {};
  REQUIRE(&gi::nhwc<uchar3>(memory, 2, {3, 2})[1](2, 1) == memory + 11);
  REQUIRE(&gi::nhwc<const uchar3>(memory, 2, {3, 2})[1](2, 1) == memory + 11);
  REQUIRE(&gi::nhwc<uchar3>(&memory->x, 2, {3, 2})[1](2, 1) == memory + 11);
  REQUIRE(gi::nhwc<uchar3>(nullptr, 0, {3, 2}).count() == 0);
  REQUIRE(gi::nhwc<__half>(static_cast<__half*>(nullptr), 0, {3, 2}).count() == 0);
}

TEST_CASE("A pitched pointer is a view of as many rows as it has") {
  float memory[32] = {};
  const cudaPitchedPtr pitched{memory, 32, 20, 4};
  REQUIRE(&gi::view_of<float>(pitched, {5, 4})(1, 3) == memory + 25);
  require_refusal(gi::check(gi::view_of<float>(pitched, {5, 5})), gi::status_code::out_of_bounds, {"5x4"});
  require_refusal(gi::check(gi::view_of<float>(pitched, {9, 4})), gi::status_code::bad_pitch, {"pitch is 32"});
}

namespace {

/// Numbers the pixels of an 8×6 part of `image` from 0, and adds up a halved cut of them.
template <class View>
float sum_of_a_resized_crop(View image) {
  const auto part = image.subview({1, 1, 8, 6});
  const auto written = gi::pixels(part);
  thrust::sequence(written.begin(), written.end());
  const auto read = gi::pixels(part | gi::views::crop({2, 2, 4, 2}) | gi::views::resize({2, 1}));
  return thrust::reduce(read.begin(), read.end());
}

}  // namespace

TEST_CASE("Thrust writes to a view and reduces a chain, on the host") {
  gi::host_image<float> image({10, 8});
  REQUIRE(sum_of_a_resized_crop(image.view()) == 22.5F + 24.5F);
  REQUIRE_THROWS_AS(gi::pixels(image | gi::views::crop({5, 5, 9, 9})), gi::error);
}

#ifdef __CUDACC__
TEST_CASE("Thrust writes to a view of its own vector and reduces a chain, on the device", "[.gpu]") {
  thrust::device_vector<float> memory(80);
  REQUIRE(sum_of_a_resized_crop(gi::view_of(memory, {10, 8})) == 22.5F + 24.5F);
  REQUIRE(memory[23] == 10);
  require_refusal(gi::check(gi::view_of(std::as_const(memory), {9, 9})), gi::status_code::out_of_bounds,
                  {"9x9", "80 pixels"});
}
#endif
