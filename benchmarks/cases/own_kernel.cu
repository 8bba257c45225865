// A rotation by a kernel such as users write, over `sample`, beside the library's own.
#include "../case_list.cuh"

namespace {

namespace gi = gpuimg;

template <class In, class Out>
GPUIMG_HOST_DEVICE void turn_pixel(const In& in, const Out& out, const gi::affine& back, int x, int y) {
  if (x < out.size().width && y < out.size().height) out.store(x, y, gi::sample(in, back(make_float2(x, y))));
}

template <class P>
__global__ void turn(gi::image_view<const P> in, gi::image_view<P> out, gi::affine back) {
  turn_pixel(in, out, back, int(blockIdx.x * blockDim.x + threadIdx.x), int(blockIdx.y * blockDim.y + threadIdx.y));
}

template <class P>
void add_turn(bench::case_list& cases, const std::string& name) {
  const gi::extent size = cases.sized(bench::uhd);
  const gi::affine back = gi::affine::rotate(gi::degrees(-30), {(size.width - 1) / 2.0, (size.height - 1) / 2.0});
  cases.add<P>(name, {size, size, 0.78}, [=]<class In>(In in, auto out, [[maybe_unused]] cudaStream_t stream) {
    if constexpr (In::space == gi::memory_space::device) {
      turn<P><<<dim3((size.width + 15) / 16, (size.height + 15) / 16), dim3(16, 16), 0, stream>>>(in, out, back);
    } else {
      for (int n = 0; n < size.width * size.height; ++n) turn_pixel(in, out, back, n % size.width, n / size.width);
    }
    return gi::status();
  });
}

}  // namespace

void bench::add_own_kernel_cases(case_list& cases) {
  add_turn<uchar3>(cases, "own_rotate_rgb8");
  add_turn<uchar4>(cases, "own_rotate_rgba8");
  add_turn<float>(cases, "own_rotate_f32");
}
