#include "golden_case.cuh"

namespace {

template <class... P>
void convert_among(const golden_case& test) {
  with_format<P...>(test.source, [&]<class From>(From) {
    with_format<P...>(test.result, [&]<class To>(To) {
      with_views<From, To>(test, [](auto source, auto, auto result) { return gi::convert(source, result); });
    });
  });
}

}  // namespace

void run_convert(const golden_case& test) {
  if (test.source.format.ends_with("32f")) return convert_among<float, gi::rgb32f>(test);
  convert_among<std::uint8_t, gi::rgb8, gi::bgr8, gi::rgba8>(test);
}

void run_blend(const golden_case& test) {
  with_format<std::uint8_t, gi::rgb8, gi::rgba8>(test.source, [&]<class P>(P) {
    with_views<P>(
        test, [&](auto source, auto second, auto result) { return gi::blend(source, second, result, test.number(0)); });
  });
}

void run_over(const golden_case& test) {
  const gi::point corner{int(test.number(0)), int(test.number(1))};
  with_format<gi::rgb8, gi::rgba8>(test.source, [&]<class P>(P) {
    with_views<P, P, gi::rgba8>(test, [&](auto canvas, auto sprite, auto result) {
      return gi::copy(canvas | gi::views::over(sprite, corner), result);
    });
  });
}
