// A sinc that gives the same bits on the GPU and the host, which their maths libraries' sines do not.
#pragma once

#include <gpuimg/core/arithmetic.cuh>

namespace gpuimg::detail {

/// sin(πx) / πx for x from -1 to 1, to within a few roundings of 1.
template <class Real>
GPUIMG_DETAIL_INLINE Real sinc(Real x) {
  // Taylor's series, whose terms are (-π²x²)^n / (2n + 1)!. A float needs only nine of them.
  constexpr double ninth = 2.5312174041370274e-07;
  const Real square = multiply(x, x);
  const Real high = sizeof(Real) == sizeof(float)
                        ? Real(ninth)
                        : polynomial(square, Real(-7.743082723388031e-16), 5.507458912150965e-14,
                                     -3.3481335350440666e-12, 1.7165384749821432e-10, -7.304711822217775e-09, ninth);
  return polynomial(square, high, -6.975873661656381e-06, 0.000148428793031071, -0.0023460810354558235,
                    0.0261478478176548, -0.19075182412208422, 0.8117424252833536, -1.6449340668482264, 1.0);
}

}  // namespace gpuimg::detail
