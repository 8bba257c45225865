// Rotations and perspectives.
#include "../case_list.cuh"

void bench::add_warp_cases(case_list& cases) {
  const gi::extent frame = cases.sized(uhd);
  // With the share of the source that lands in the destination.
  for (const auto& [degrees, share] : {std::pair{30, 0.78}, {0, 1}, {1, 0.99}, {45, 0.73}, {90, 0.5625}}) {
    const std::string suffix = degrees == 30 ? "" : "_by" + std::to_string(degrees);
    const auto rotate = [turn = gi::degrees(degrees)](auto in, auto out, auto stream) {
      return gi::rotate(in, out, turn, gi::filter::linear, gi::border::constant(), stream);
    };
    cases.add<uchar3>("rotate_rgb8" + suffix, {frame, frame, share}, rotate);
    cases.add<uchar4>("rotate_rgba8" + suffix, {frame, frame, share}, rotate);
  }
  cases.add<float>("rotate_f32", {frame, frame, 0.78},
                   [](auto in, auto out, auto stream) { return gi::rotate(in, out, gi::degrees(30), stream); });
  cases.add<uchar3>("rotate_rgb8_cubic", {frame, frame, 0.78}, [](auto in, auto out, auto stream) {
    return gi::rotate(in, out, gi::degrees(30), gi::filter::cubic, gi::border::constant(), stream);
  });
  cases.add<uchar3>("perspective_rgb8", cases.same_size(), [](auto in, auto out, auto stream) {
    return gi::warp(in, out, keystone, gi::filter::linear, gi::border::constant(), stream);
  });
  const auto on_device = std::make_shared<gi::image<gi::homography>>(gi::extent{1, 1});
  gi::copy(gi::host_view<const gi::homography>(&keystone, {1, 1}), *on_device).check();
  cases.add<uchar3>("perspective_slot_rgb8", cases.same_size(), [=]<class In>(In in, auto out, auto stream) {
    const gi::homography* matrix = In::space == gi::memory_space::host ? &keystone : on_device->data();
    return gi::warp(in, stacked(out, 1), gi::slots{matrix, 1}, stream);
  });
}
