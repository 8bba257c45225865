// Video frames, in and out. A buffer holds them as bytes, in rows of the even width.
#include <cuda_fp16.h>

#include "../case_list.cuh"

namespace {

template <class Layout, class Bytes>
auto frame_in(Bytes bytes, gpuimg::extent size) {
  return gpuimg::basic_yuv_view<Layout, Bytes::space>(bytes.data(), size, bytes.pitch(),
                                                      gpuimg::yuv_space::bt601_limited);
}

}  // namespace

void bench::add_video_cases(case_list& cases) {
  const gi::extent frame = cases.sized(uhd);
  const gi::extent frame_bytes{uhd.width, uhd.height * 3 / 2};
  cases.add<std::uint8_t, uchar3>("nv12_rgb8", {frame_bytes, frame}, [=](auto in, auto out, auto stream) {
    return gi::convert(frame_in<const gi::nv12>(in, frame), out, stream);
  });
  cases.add<uchar3, std::uint8_t>("rgb8_nv12", {frame, frame_bytes}, [=](auto in, auto out, auto stream) {
    return gi::convert(in, frame_in<gi::nv12>(out, frame), stream);
  });

  // The floor reads two luma rows in three, and all chroma.
  constexpr int count = 32;
  constexpr int rows = fhd.height * 3 / 2;
  const gi::extent input = cases.sized({640, 640});
  cases.add<std::uint8_t, __half>(
      "letterbox_nv12", {{fhd.width, rows * count}, {input.width, 3 * input.height * count}, 7.0 / 9},
      [=, size = cases.sized(fhd)](auto in, auto out, auto stream) {
        const gi::batch_view frames(frame_in<const gi::nv12>(in, size), count, in.pitch() * rows);
        return gi::convert(frames | gi::views::letterbox(input, 114),
                           gi::nchw<gi::rgb<__half>, decltype(out)::space>(out.data(), count, input), stream);
      });
}
