// Resizes.
#include "../case_list.cuh"

void bench::add_resize_cases(case_list& cases) {
  cases.add_resize<std::uint8_t>("nearest_gray8_up", fhd, uhd, gi::filter::nearest);
  cases.add_from_texture<std::uint8_t>(gi::filter::nearest);
  cases.add_resize<std::uint8_t>("pillow_nearest_gray8_down", uhd, {2880, 1620}, gi::filter::pillow_nearest);
  cases.add_resize<std::uint8_t>("linear_gray8_down", uhd, qhd, gi::filter::linear);
  cases.add_from_texture<std::uint8_t>(gi::filter::linear);
  cases.add_resize<std::uint8_t>("linear_gray8_up", fhd, uhd, gi::filter::linear);
  cases.add_from_texture<std::uint8_t>(gi::filter::linear);
  cases.add_resize<uchar3>("linear_rgb8_down", uhd, qhd, gi::filter::linear);
  cases.add_resize<uchar3>("linear_rgb8_up", fhd, uhd, gi::filter::linear);
  cases.add_resize<uchar4>("linear_rgba8_down", uhd, qhd, gi::filter::linear);

  cases.add_resize<uchar3>("linear_rgb8_small", {320, 240}, {224, 224}, gi::filter::linear);
  cases.last().times_host = true;

  cases.add_resize<float>("cubic_f32_down", uhd, qhd, gi::filter::cubic);
  cases.add_resize<float>("cubic_f32_up", fhd, uhd, gi::filter::cubic);
  cases.add_resize<uchar3>("cubic_rgb8_up", fhd, uhd, gi::filter::cubic);
  cases.add_resize<uchar3>("area_rgb8_half", uhd, fhd, gi::filter::area);
  cases.add_resize<uchar3>("lanczos_aa_rgb8", uhd, {1280, 720}, gi::filter::pillow_lanczos);
  cases.add_with_plan<uchar3>(gi::filter::pillow_lanczos);
  cases.add<uchar3>("lanczos_aa_box_rgb8", {cases.sized(uhd), cases.sized({1280, 720})},
                    [](auto in, auto out, auto stream) {
                      return gi::resize(in, out, gi::filter::pillow_lanczos, {10.5F, 7.25F, 3830, 2150.5F}, stream);
                    });
}
