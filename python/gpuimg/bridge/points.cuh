// Points, boxes and quadrilaterals. Python gives them as one row of an image.
#pragma once

#include <gpuimg/ops/fit.cuh>
#include <gpuimg/ops/lens_points.cuh>
#include <gpuimg/ops/undistort.cuh>

#include "values.cuh"

namespace gpuimg::python {

template <bool Distorts>
struct through_lens {
  lens given;

  explicit through_lens(const lens& own) : given(own) { undistortion_map<false>({}, own).check().check(); }

  template <class Real>
  GPUIMG_HOST_DEVICE channels<Real, 2> operator()(channels<Real, 2> at) const {
    const std::conditional_t<std::is_same_v<Real, float>, float2, position> place{at[0], at[1]};
    return unpack(Distorts ? distorted(given, place) : undistorted(given, place));
  }
};

struct back_to_source {
  placement where;
  bool clips;

  template <class Real>
  GPUIMG_HOST_DEVICE channels<Real, 2> operator()(channels<Real, 2> at) const {
    const position given{at[0], at[1]};
    const position found = clips ? where.to_source_clipped(given) : where.to_source(given);
    return {Real(found.x), Real(found.y)};
  }

  template <class Real>
  GPUIMG_HOST_DEVICE channels<Real, 4> operator()(channels<Real, 4> at) const {
    const box given{float(at[0]), float(at[1]), float(at[2]), float(at[3])};
    const box found = clips ? where.to_source_clipped(given) : where.to_source(given);
    return {found.left, found.top, found.right, found.bottom};
  }
};

struct quadrilateral {
  position corners[4];
};

/// A side that has one quadrilateral has a step of 0.
struct between_quadrilaterals {
  const quadrilateral* from;
  const quadrilateral* to;
  int from_step;
  int to_step;

  GPUIMG_HOST_DEVICE homography operator()(int index, int) const {
    return homography::from_points(from[index * from_step].corners, to[index * to_step].corners);
  }
};

inline void write_homographies(call& in, int from_at, int to_at) {
  const auto from = items<quadrilateral>(in, from_at, "source");
  const auto to = items<quadrilateral>(in, to_at, "destination");
  const int count = int(from.size() == 1 ? to.size() : from.size());
  if (to.size() != 1 && int(to.size()) != count)
    refuse("ValueError", "source has %zu quadrilaterals, but destination has %zu", from.size(), to.size());
  const basic_view<homography, space> all(reinterpret_cast<homography*>(in.result<double>({count, 3, 3})), {count, 1});
  generate(all, between_quadrilaterals{from.data(), to.data(), from.size() > 1, to.size() > 1}, in.stream()).check();
}

}  // namespace gpuimg::python
