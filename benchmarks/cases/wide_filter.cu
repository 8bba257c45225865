// Large neighbourhoods, and tone curves.
#include "../case_list.cuh"

void bench::add_wide_filter_cases(case_list& cases) {
  using grey = std::uint8_t;
  const shape same{uhd, uhd};
  cases.add<uchar3, float3>("srgb_to_linear", same,
                            [](auto in, auto out, auto stream) { return gi::srgb_to_linear(in, out, stream); });

  constexpr gi::extent batch{224, 224 * 256};
  cases.add<uchar3>("gauss23_batch", {batch, batch}, [](auto in, auto out, auto stream) {
    return gi::gaussian_blur(stacked(in, 256), stacked(out, 256), {23, 23}, 2, gi::border::reflect_101, stream);
  });
  for (const int side : {7, 151}) {
    cases.add<uchar3>("gauss" + std::to_string(side) + "_rgb8", same, [=](auto in, auto out, auto stream) {
      return gi::gaussian_blur(in, out, {side, side}, 0, gi::border::reflect_101, workspace_for(stream));
    });
  }
  cases.add<grey>("gauss_sigma250_gray8", same, [](auto in, auto out, auto stream) {
    return gi::gaussian_blur(in, out, {}, 250, gi::border::reflect_101, workspace_for(stream));
  });
  for (const int side : {5, 15}) {
    cases.add<grey>("ellipse" + std::to_string(side) + "_gray8", same, [=](auto in, auto out, auto stream) {
      return gi::dilate(in, out, {side, side}, gi::shape::ellipse, stream);
    });
  }
  for (const int side : {7, 13, 51, 151, 501, 4095}) {
    cases.add<grey>("dilate" + std::to_string(side) + "_gray8", same, [=](auto in, auto out, auto stream) {
      return gi::dilate(in, out, {side, side}, workspace_for(stream));
    });
  }
  for (const int side : {7, 31, 151, 501, 4095}) {
    cases.add<grey>("box" + std::to_string(side) + "_gray8", same, [=](auto in, auto out, auto stream) {
      return gi::box_blur(in, out, {side, side}, gi::border::reflect_101, workspace_for(stream));
    });
  }
}
