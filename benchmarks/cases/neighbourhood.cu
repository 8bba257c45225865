// Morphology and blurs.
#include "../case_list.cuh"

void bench::add_neighbourhood_cases(case_list& cases) {
  const shape same = cases.same_size();
  for (const int side : {3, 15}) {
    cases.add<std::uint8_t>("erode" + std::to_string(side) + "_gray8", same,
                            [=](auto in, auto out, auto stream) { return gi::erode(in, out, {side, side}, stream); });
  }
  for (const int side : {5, 15, 63}) {
    cases.add<uchar3>("gauss" + std::to_string(side) + "_rgb8", same, [=](auto in, auto out, auto stream) {
      return gi::gaussian_blur(in, out, {side, side}, 0, gi::border::reflect_101, stream);
    });
  }
  cases.add<float>("gauss5_f32", same, [](auto in, auto out, auto stream) {
    return gi::gaussian_blur(in, out, {5, 5}, 0, gi::border::reflect_101, stream);
  });
  cases.add<std::uint8_t>("boundary_gray8", same, [](auto in, auto out, auto stream) {
    return gi::boundary(in, out, gi::neighbours::eight, stream);
  });
}
