// The GPU's short cuts, held to the division that each stands for over all that it may be given.
#include "support/testing.cuh"

#ifdef __CUDACC__

namespace {

struct wrong_reciprocal {
  GPUIMG_HOST_DEVICE static gi::extent size() { return {1 << 12, 1 << 11}; }
  GPUIMG_HOST_DEVICE bool operator()(int x, int y) const {
    const auto value = float(1 << 23 | y << 12 | x);  // Every significand.
    return gi::detail::reciprocal(value) != 1 / value || gi::detail::reciprocal(-value) != -1 / value;
  }
};

struct wrong_quotient {
  GPUIMG_HOST_DEVICE static gi::extent size() { return {1 << 16, 1 << 10}; }
  GPUIMG_HOST_DEVICE bool operator()(int x, int y) const {
    const unsigned divisor = x + 1;
    const unsigned quotient = gi::detail::min_of(y * 1025U, 0xffffffff / divisor - 1);
    return gi::detail::small_quotient(quotient * divisor, divisor) != quotient ||
           gi::detail::small_quotient(quotient * divisor + x, divisor) != quotient;
  }
};

}  // namespace

TEMPLATE_TEST_CASE("A short division is never wrong", "[.gpu]", wrong_reciprocal, wrong_quotient) {
  gi::image<bool> wrong(TestType::size());
  gi::host_image<bool> seen(wrong.size());
  gi::copy(TestType{}, wrong).check();
  gi::copy(wrong, seen).check();
  REQUIRE(std::count(seen.data(), seen.data() + seen.pitch() * seen.size().height, true) == 0);
}

#endif
