#include "golden_case.cuh"

void run_rotate(const golden_case& test) {
  with_format<std::uint8_t, float, gi::rgb8, gi::rgba8>(test.source, [&]<class P>(P) {
    with_views<P>(
        test, [&](auto source, auto, auto result) { return gi::rotate(source, result, gi::degrees(test.number(0))); });
  });
}
