// Video frames, in and out.
#include <cuda_fp16.h>

#include "../case_list.cuh"

void bench::add_video_cases(case_list& cases) {
  const gi::extent frame = cases.sized(uhd);
  const gi::extent frame_bytes = nv12_bytes(uhd);
  cases.add<std::uint8_t, uchar3>("nv12_rgb8", {frame_bytes, frame}, [=](auto in, auto out, auto stream) {
    return gi::convert(frame_in<const gi::nv12>(in, frame), out, stream);
  });
  cases.add<std::uint8_t, uchar3>("nv12_rgb8_interpolated", {frame_bytes, frame}, [=](auto in, auto out, auto stream) {
    return gi::copy(gi::interpolated_chroma(frame_in<const gi::nv12>(in, frame), gi::chroma_siting::mpeg), out, stream);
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
