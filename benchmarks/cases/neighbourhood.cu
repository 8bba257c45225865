// Morphology and blurs.
#include "../case_list.cuh"

namespace {

/// A user's own gradient magnitude.
struct sobel_magnitude {
  GPUIMG_HOST_DEVICE std::uint8_t operator()(gpuimg::neighbourhood<std::uint8_t, 3, 3> at) const {
    const int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    const int sum = std::abs(across) + std::abs(down);
    return std::uint8_t(sum < 255 ? sum : 255);
  }
};

}  // namespace

void bench::add_neighbourhood_cases(case_list& cases) {
  const shape same = cases.same_size();
  const auto erode = [](int side) {
    return [=](auto in, auto out, auto stream) { return gi::erode(in, out, {side, side}, stream); };
  };
  const auto blur = [](int side) {
    return [=](auto in, auto out, auto stream) {
      return gi::gaussian_blur(in, out, {side, side}, 0, gi::border::reflect_101, stream);
    };
  };
  for (const int side : {3, 15}) cases.add<std::uint8_t>("erode" + std::to_string(side) + "_gray8", same, erode(side));
  for (const int side : {5, 15, 63}) cases.add<uchar3>("gauss" + std::to_string(side) + "_rgb8", same, blur(side));

  const shape small{cases.sized({224, 224}), cases.sized({224, 224})};
  cases.add<std::uint8_t>("erode3_gray8_small", small, erode(3));
  for (const int side : {5, 15}) cases.add<uchar3>("gauss" + std::to_string(side) + "_rgb8_small", small, blur(side));
  cases.add<uchar3>("gauss5_rgb8_medium", {cases.sized({400, 400}), cases.sized({400, 400})}, blur(5));

  cases.add<float>("gauss5_f32", same, [](auto in, auto out, auto stream) {
    return gi::gaussian_blur(in, out, {5, 5}, 0, gi::border::reflect_101, stream);
  });
  cases.add<std::uint8_t>("own_sobel_gray8", same, [](auto in, auto out, auto stream) {
    return gi::window<3, 3>(in, out, sobel_magnitude{}, gi::border::reflect_101, stream);
  });
  cases.add<std::uint8_t>("boundary_gray8", same, [](auto in, auto out, auto stream) {
    return gi::boundary(in, out, gi::neighbours::eight, stream);
  });
}
