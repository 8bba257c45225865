// Medians, derivatives and other filters of a window.
#include "../case_list.cuh"

void bench::add_filter_cases(case_list& cases) {
  using grey = std::uint8_t;
  const shape same = cases.same_size();
  const auto add_median = [&]<class P>(P, const std::string& pixel, std::initializer_list<int> sides) {
    for (const int side : sides) {
      if (cases.odd() && side > 5) continue;
      cases.add<P>("median" + std::to_string(side) + pixel, same,
                   [=](auto in, auto out, auto stream) { return gi::median_blur(in, out, side, stream); });
    }
  };
  add_median(grey{}, "_gray8", {3, 5, 7, 9, 63});
  add_median(uchar3{}, "_rgb8", {3});
  add_median(std::uint16_t{}, "_gray16", {5});
  cases.add<grey, short2>("sobel_gray8", same, [](auto in, auto out, auto stream) {
    return gi::gradients(in, out, gi::border::reflect_101, stream);
  });
  cases.add<uchar3>("filter5x5_rgb8", same, [](auto in, auto out, auto stream) {
    return gi::filter_2d(in, out, {taps_5x5, {5, 5}}, gi::border::reflect_101, stream);
  });
  cases.add<uchar3>("bilateral5_rgb8", same, [](auto in, auto out, auto stream) {
    return gi::bilateral_blur(in, out, 5, 50, 3, gi::border::reflect_101, stream);
  });
  cases.add<grey>("adaptive31_gray8", same, [](auto in, auto out, auto stream) {
    return gi::adaptive_threshold(in, out, 31, 5, gi::weights::mean, stream);
  });
  cases.add<uchar3>("pyramid_down_rgb8", {same.from, fhd},
                    [](auto in, auto out, auto stream) { return gi::pyramid_down(in, out, stream); });
}
