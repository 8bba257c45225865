// The examples of docs/own_kernels.md, which quotes this file.
#include <gpuimg/gpuimg.cuh>

namespace gi = gpuimg;
namespace views = gi::views;

template <class P>
__global__ void turn(gi::image_view<const P> in, gi::image_view<P> out,
                     gi::affine back) {
  const int x = int(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = int(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= out.size().width || y >= out.size().height) return;
  const float2 place = back(make_float2(float(x), float(y)));
  out.store(x, y, gi::sample(in, place));
}

void turn_4k(const gi::image<uchar3>& photo, gi::image<uchar3>& result) {
  const auto back = gi::affine::rotate(gi::degrees(-30), {1919.5, 1079.5});
  turn<uchar3><<<dim3(240, 135), dim3(16, 16)>>>(photo, result, back);
}

template <class Image>
__global__ void profile(Image image, float2 from, float2 step,
                        float* values) {
  const auto n = float(threadIdx.x);
  const float2 place{from.x + n * step.x, from.y + n * step.y};
  values[threadIdx.x] = gi::sample<float>(image, place, gi::filter::cubic,
                                          gi::border::replicate);
}

void measure_edge(gi::yuv_view<const gi::nv12> frame, float* values) {
  const auto grey = frame | views::convert<std::uint8_t>();
  gi::check(grey).check();
  profile<<<1, 64>>>(grey, {100, 200}, {0.25F, 0}, values);
}

struct page {
  float2 corners[4];
};

__global__ void flatten(const page* found, gi::lens lens,
                        gi::homography* matrix) {
  float2 straight[4];
  for (int i = 0; i < 4; ++i)
    straight[i] = gi::undistorted(lens, found->corners[i]);
  *matrix = gi::homography::from_points(
      straight, {{0, 0}, {599, 0}, {599, 799}, {0, 799}});
}

void rectify(gi::image_view<const uchar3> photo, const gi::lens& lens,
             const page* found, gi::homography* matrix,
             gi::batch_view<gi::image_view<uchar3>> pages,
             gi::workspace& work) {
  flatten<<<1, 1, 0, work.stream()>>>(found, lens, matrix);
  const gi::slots<gi::homography> matrices{.items = matrix, .capacity = 1};
  gi::warp(photo | views::undistort(lens), pages, matrices, work).check();
}
