#include "golden_case.cuh"

void run_gaussian_blur(const golden_case& test) {
  const int side = int(test.number(0));
  with_format<std::uint8_t, gi::rgb8>(test.source, [&]<class P>(P) {
    with_views<P>(test, [&](auto source, auto, auto result) {
      return gi::gaussian_blur(source, result, {side, side}, test.number(1));
    });
  });
}

void run_morphology(const golden_case& test) {
  const gi::extent size{int(test.number(0)), int(test.number(1))};
  with_format<std::uint8_t, gi::rgb8>(test.source, [&]<class P>(P) {
    with_views<P>(test, [&](auto source, auto, auto result) {
      return test.operation == "erode" ? gi::erode(source, result, size) : gi::dilate(source, result, size);
    });
  });
}

void run_boundary(const golden_case& test) {
  with_format<std::uint8_t, float>(test.source, [&]<class P>(P) {
    with_views<P, std::uint8_t>(test, [](auto mask, auto, auto result) { return gi::boundary(mask, result); });
  });
}
