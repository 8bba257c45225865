// Rotating by any angle.
#pragma once

#include <gpuimg/engine/copy.cuh>
#include <gpuimg/sample/interpolate.cuh>

namespace gpuimg {

/// Positive angles turn counter-clockwise on screen. Make one with `degrees` or `radians`.
class angle {
 public:
  constexpr double degrees() const { return degrees_; }

 private:
  friend constexpr angle degrees(double value);
  constexpr explicit angle(double value) : degrees_(value) {}

  double degrees_;
};

constexpr angle degrees(double value) { return angle(value); }
constexpr angle radians(double value) { return degrees(value * 57.295779513082320877); }

/// A place in an image. Whole numbers are pixel centres.
struct position {
  double x;
  double y;
};

/// An angle, with an optional scale and centre: `degrees(30)`, `{degrees(30), 0.5}` or `{degrees(30), 1, {80, 60}}`.
/// The centre is the source's own unless given. It keeps its offset from the middle of the image, so between images
/// of one size it stays where it is.
class rotation {
 public:
  constexpr rotation(angle turn, double scale = 1) : turn_(turn), scale_(scale) {}
  constexpr rotation(angle turn, double scale, position centre)
      : turn_(turn), scale_(scale), centre_(centre), has_centre_(true) {}

  constexpr angle turn() const { return turn_; }
  constexpr double scale() const { return scale_; }
  constexpr position centre_in(extent size) const {
    return has_centre_ ? centre_ : position{(size.width - 1.0) / 2, (size.height - 1.0) / 2};
  }

 private:
  angle turn_;
  double scale_;
  position centre_{};
  bool has_centre_ = false;
};

namespace detail {

/// The cosine as x and the sine as y; exact at quarter turns.
inline position unit_vector(angle turn) {
  int quarters = 0;
  const double rest = std::remquo(turn.degrees(), 90.0, &quarters) / radians(1).degrees();
  position vector{std::cos(rest), std::sin(rest)};
  for (int i = 0; i < (quarters & 3); ++i) vector = {-vector.y, vector.x};
  return vector;
}

template <readable_image Source, class Filter>
struct rotated {
  static_assert(requires { radius_of(Filter{}); }, "gpuimg: rotate takes filter::nearest or filter::linear");
  static constexpr reading reads = reading::by_tile;
  static constexpr bool turns = true;
  using pixel_type = pixel_t<Source>;

  Source source;
  extent target;
  rotation wanted;
  affine_map map;
  bool in_reach = false;

  rotated(const Source& bordered_source, extent size, rotation turn)
      : source(bordered_source), target(size), wanted(turn) {
    const position unit = unit_vector(turn.turn());
    const double cosine = unit.x / turn.scale();
    const double sine = unit.y / turn.scale();
    const position from = turn.centre_in(source.size());
    const position to{from.x + (double(size.width) - source.size().width) / 2,
                      from.y + (double(size.height) - source.size().height) / 2};
    const position offset{from.x - weigh(cosine, to.x, -sine, to.y), from.y - weigh(sine, to.x, cosine, to.y)};
    // The margin covers the tiles that hang over the destination's edges.
    const rect area{-128, -128, clamp(size.width, 0, max_side) + 256, clamp(size.height, 0, max_side) + 256};
    in_reach = affine_axis::reach(cosine, -sine, offset.x, area) <= max_reach &&
               affine_axis::reach(sine, cosine, offset.y, area) <= max_reach;
    if (in_reach) map = {{cosine, -sine, offset.x}, {sine, cosine, offset.y}};
  }

  GPUIMG_HOST_DEVICE extent size() const { return target; }
  GPUIMG_DETAIL_OUTLINE pixel_type operator()(int x, int y) const { return sample<1>(direct_reader(source), x, y)[0]; }

  affine_footprint footprints(extent tile) const { return {map, tile, radius_of(Filter{})}; }

  template <int N, class Read>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> sample(Read read, int x, int y) const {
    fixed_point at = map(x, y);
    return make_run<pixel_type, N>([&](int i) {
      if (i > 0) at = map.one_to_the_right(at);
      return interpolate<pixel_type>(Filter{}, read, at);
    });
  }

  status check() const {
    const double scale = wanted.scale();
    const position centre = wanted.centre_in(source.size());
    if (status result = check_size("rotate", target); !result) return result;
    if (!std::isfinite(wanted.turn().degrees())) {
      return failure(status_code::bad_value, "rotate angle is %g; it must be finite", wanted.turn().degrees());
    }
    if (!std::isfinite(scale) || scale <= 0)
      return failure(status_code::bad_value, "rotate scale is %g; it must be finite and above 0", scale);
    if (!std::isfinite(centre.x) || !std::isfinite(centre.y)) {
      return failure(status_code::bad_value, "rotate centre is (%g, %g); it must be finite", centre.x, centre.y);
    }
    if (in_reach) return {};
    return failure(status_code::bad_value,
                   "rotate scale %g and centre (%g, %g) reach more than %.0f pixels from the source", scale, centre.x,
                   centre.y, max_reach);
  }
};

}  // namespace detail

namespace views {

/// The image turned, on a canvas of `size`. Refuses an angle, scale or centre that is not finite, and a scale that
/// is not positive.
template <class Filter = detail::linear_filter, class Border = decltype(border::constant())>
auto rotate(extent size, rotation turn, Filter = {}, Border outside = {}) {
  return detail::adaptor{[=](auto source) {
    auto continued = detail::with_border(source, outside);
    return detail::rotated<decltype(continued), Filter>(continued, size, turn);
  }};
}

/// The same, on a canvas of the image's own size.
template <class Filter = detail::linear_filter, class Border = decltype(border::constant())>
auto rotate(rotation turn, Filter filter = {}, Border outside = {}) {
  return detail::adaptor{[=](auto source) { return source | rotate(source.size(), turn, filter, outside); }};
}

}  // namespace views

/// Turns `source` into a destination of any size. The source's centre lands on the destination's.
template <class Source, class Destination, class Filter = detail::linear_filter,
          class Border = decltype(border::constant())>
status rotate(const Source& source, Destination&& destination, rotation turn, Filter filter = {}, Border outside = {},
              cudaStream_t stream = nullptr) {
  return gpuimg::copy(source | views::rotate(destination.size(), turn, filter, outside), destination, stream);
}

}  // namespace gpuimg
