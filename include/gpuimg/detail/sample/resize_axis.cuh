// Where a resize's destination pixels lie in its source, on one axis.
//
// There are two kinds of axis, so that the usual resize pays nothing for boxes. Both give
//   source_length, length       the two images' sides; bad ones, which `copy` will refuse, count as 1;
//   origin, width()             the stretch of the source that is resized, counted from its outer edge;
//   step                        source pixels for each destination pixel, as OpenCV rounds it;
//   edge(index), centre(index)  where a destination pixel starts, and has its centre;
//   covered(index)              the part of the source that it covers;
//   most_covered()              a bound on how many source pixels that touches.
#pragma once

#include <gpuimg/detail/sample/short_resampler.cuh>

namespace gpuimg::detail {

/// A stretch of the source, in parts of which a source pixel has `length`. Without a box these are whole numbers, so
/// nothing is rounded.
struct coverage {
  double start;
  double end;
  double size;
};

/// The whole source.
struct resize_axis {
  static constexpr bool is_whole = true;
  static constexpr double origin = 0;

  int source_length;
  int length;
  double step;

  // OpenCV inverts the ratio twice, and its indices depend on that rounding.
  GPUIMG_HOST_DEVICE resize_axis(int from, int to)
      : source_length(clamp(from, 1, max_side)),
        length(clamp(to, 1, max_side)),
        step(divide(1.0, divide(double(length), double(source_length)))) {}

  GPUIMG_DETAIL_INLINE double width() const { return source_length; }
  GPUIMG_DETAIL_INLINE double edge(int index) const { return multiply(double(index), step); }
  GPUIMG_DETAIL_INLINE double centre(int index) const { return multiply(add(double(index), 0.5), step); }

  GPUIMG_DETAIL_INLINE coverage covered(int index) const {
    return {multiply(double(index), width()), multiply(double(index + 1), width()), width()};
  }

  GPUIMG_HOST_DEVICE int most_covered() const {
    return divide_up(source_length, length) + int(source_length % length != 0);
  }
};

/// The shortest side that a box may have, in pixels.
inline constexpr float shortest_box_side = 1e-6F;

/// Whether a box may run from `first` to `end`.
GPUIMG_DETAIL_INLINE bool is_box_side(float first, float end) {
  return is_within(first, max_side) && is_within(end, max_side) && add(end, -first) >= shortest_box_side;
}

/// The fraction with a denominator of at most 1000 that `value` is, but for a float's rounding; or else `value`.
GPUIMG_HOST_DEVICE inline double simple_fraction_near(double value) {
  // Only a convergent of the continued fraction can be that near.
  double numerators[] = {0, 1};
  double denominators[] = {1, 0};
  for (double rest = value;; rest = divide(1.0, add(rest, -std::floor(rest)))) {
    const double numerator = multiply_add(std::floor(rest), numerators[1], numerators[0]);
    const double denominator = multiply_add(std::floor(rest), denominators[1], denominators[0]);
    if (denominator > 1000) return value;
    const double fraction = divide(numerator, denominator);
    if (std::abs(add(fraction, -value)) <= multiply(value, 0x1p-22)) return fraction;
    numerators[0] = numerators[1];
    numerators[1] = numerator;
    denominators[0] = denominators[1];
    denominators[1] = denominator;
  }
}

/// One side of a box, which may reach past the source. A bad one, which `copy` will refuse, counts as one pixel.
class box_axis {
 public:
  static constexpr bool is_whole = false;

  int source_length;
  int length;
  double origin;
  double step;

  GPUIMG_HOST_DEVICE box_axis(int from, int to, float first, float end)
      : source_length(clamp(from, 1, max_side)),
        length(clamp(to, 1, max_side)),
        origin(is_box_side(first, end) ? first : 0),
        width_(is_box_side(first, end) ? add(end, -first) : 1) {  // Pillow subtracts in float.
    // OpenCV is given a scale such as 0.3, and no float holds the side that goes with it. So the scale is recovered.
    const double given = divide(double(length), width_);
    const double scale = width_ == std::floor(width_) ? given : simple_fraction_near(given);
    step = divide(1.0, scale);
    parts_ = scale == given ? width_ : multiply(step, double(length));
  }

  GPUIMG_DETAIL_INLINE double width() const { return width_; }
  GPUIMG_DETAIL_INLINE double edge(int index) const { return add(origin, multiply(double(index), step)); }
  GPUIMG_DETAIL_INLINE double centre(int index) const { return add(origin, multiply(add(double(index), 0.5), step)); }

  /// A pixel that lies wholly outside the source gets the edge pixel.
  GPUIMG_DETAIL_INLINE coverage covered(int index) const {
    const double pixel = length;
    const double all = multiply(double(source_length), pixel);
    const double start = weigh(origin, pixel, double(index), parts_);
    const double end = weigh(origin, pixel, double(index + 1), parts_);
    if (end <= 0) return {0, pixel, pixel};
    if (start >= all) return {add(all, -pixel), all, pixel};
    return {max_of(start, 0.0), min_of(end, all), add(min_of(end, all), -max_of(start, 0.0))};
  }

  GPUIMG_HOST_DEVICE int most_covered() const {
    const double ratio = divide(parts_, double(length));
    return int(std::ceil(ratio)) + int(ratio != std::floor(ratio) || origin != std::floor(origin));
  }

 private:
  double width_;
  double parts_;  ///< That a destination pixel has.
};

/// A destination pixel's centre counted from the first source pixel's centre, in float as OpenCV has it.
template <class Axis>
GPUIMG_DETAIL_INLINE float position_on(const Axis& axis, int index) {
  return float(add(axis.centre(index), -0.5));
}

/// That position's floor and fraction.
template <class Real, class Axis>
GPUIMG_DETAIL_INLINE tap_window<Real> split_position(const Axis& axis, int index) {
  const float position = position_on(axis, index);
  const float below = floorf(position);
  return {int(below), add(position, -below)};
}

}  // namespace gpuimg::detail
