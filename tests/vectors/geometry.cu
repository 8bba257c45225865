#include "golden_case.cuh"

void run_resize(const golden_case& test) {
  const auto with_filter = [&](auto filter) {
    with_format<std::uint8_t, std::uint16_t, float, gi::rgb8, gi::rgba8, gi::rgb32f>(test.source, [&]<class P>(P) {
      with_views<P>(test, [=](auto source, auto, auto result) { return gi::resize(source, result, filter); });
    });
  };
  const std::string& name = test.arguments.at(0);
  if (name == "linear") return with_filter(gi::filter::linear);
  unsupported(name);
}

void run_rotate(const golden_case& test) {
  with_format<std::uint8_t, float, gi::rgb8, gi::rgba8>(test.source, [&]<class P>(P) {
    with_views<P>(
        test, [&](auto source, auto, auto result) { return gi::rotate(source, result, gi::degrees(test.number(0))); });
  });
}
