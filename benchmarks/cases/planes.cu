// From frame to frame, plane by plane.
#include "../case_list.cuh"

void bench::add_plane_cases(case_list& cases) {
  const auto add = [&](const std::string& name, gi::extent to, gi::chroma_siting siting, auto step) {
    cases.add<std::uint8_t>(name, {nv12_bytes(uhd), nv12_bytes(to)}, [=](auto in, auto out, auto stream) {
      return gi::copy_planes(frame_in<const gi::nv12>(in, uhd) | step, frame_in<gi::nv12>(out, to), siting, stream);
    });
  };
  using enum gi::chroma_siting;
  add("nv12_to_nv12_cubic", fhd, mpeg, gi::views::resize(fhd, gi::filter::pillow_bicubic));
  add("nv12_to_nv12_linear", qhd, mpeg, gi::views::resize(qhd));
  add("rotate_nv12_90_mpeg", {uhd.height, uhd.width}, mpeg, gi::views::orient(gi::quarter_turns(1)));
  add("rotate_nv12_90", {uhd.height, uhd.width}, jpeg, gi::views::orient(gi::quarter_turns(1)));
  add("nv12_to_nv12_cubic_720p", {1280, 720}, mpeg, gi::views::resize({1280, 720}, gi::filter::pillow_bicubic));
  add("flip_nv12", uhd, mpeg, gi::views::flip(gi::axis::x));
  add("rotate_nv12_by3", uhd, mpeg, gi::views::rotate(gi::degrees(3)));
  cases.add<std::uint16_t, std::uint8_t>(
      "p010_nv12", {nv12_bytes(uhd), nv12_bytes(uhd)}, [](auto in, auto out, auto stream) {
        return gi::copy_planes(frame_in<const gi::p010>(in, uhd), frame_in<gi::nv12>(out, uhd), mpeg, stream);
      });
}
