#include "golden_case.cuh"

namespace {

template <class Filter>
void resize_with(const golden_case& test, Filter filter) {
  with_format<std::uint8_t, std::uint16_t, float, gi::rgb8, gi::rgba8, gi::rgb32f>(
      test.source, [&]<class P>(P) { resize_as<P>(test, filter); });
}

}  // namespace

void run_resize(const golden_case& test) {
  const std::string& name = test.arguments.at(0);
  if (name == "opencv_nearest") return resize_with(test, gi::filter::opencv_nearest);
  if (name == "linear") return resize_with(test, gi::filter::linear);
  if (name == "area") return resize_with(test, gi::filter::area);
  if (name == "cubic") return resize_with(test, gi::filter::cubic);
  if (name == "lanczos4") return resize_with(test, gi::filter::lanczos4);
  run_pillow_resize(test);
}
