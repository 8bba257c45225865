// A sinc that gives the same bits on the GPU and the host, which their maths libraries' sines do not.
#pragma once

#include <gpuimg/core/arithmetic.cuh>

namespace gpuimg::detail {

/// sin(πx) / πx for x from -1 to 1, to within a few roundings of 1.
template <class Real>
GPUIMG_DETAIL_INLINE Real sinc(Real x) {
  // Taylor's series: (-π²)^n / (2n + 1)!
  constexpr double series[] = {1.0,
                               -1.6449340668482264,
                               0.8117424252833536,
                               -0.19075182412208422,
                               0.0261478478176548,
                               -0.0023460810354558235,
                               0.000148428793031071,
                               -6.975873661656381e-06,
                               2.5312174041370274e-07,
                               -7.304711822217775e-09,
                               1.7165384749821432e-10,
                               -3.3481335350440666e-12,
                               5.507458912150965e-14,
                               -7.743082723388031e-16};
  constexpr int terms = sizeof(Real) == sizeof(float) ? 9 : 14;
  const Real square = multiply(x, x);
  auto sum = Real(series[terms - 1]);
  GPUIMG_DETAIL_UNROLL
  for (int n = terms - 2; n >= 0; --n) sum = multiply_add(sum, square, Real(series[n]));
  return sum;
}

}  // namespace gpuimg::detail
