// Rotating by any angle.
#pragma once

#include <gpuimg/ops/warp.cuh>

namespace gpuimg {

/// An angle, with an optional scale and centre: `degrees(30)`, `{degrees(30), 0.5}` or `{degrees(30), 1, {80, 60}}`.
/// The centre is the source's own unless given. It keeps its offset from the middle of the image, so between images
/// of one size it stays where it is.
class rotation {
 public:
  GPUIMG_HOST_DEVICE constexpr rotation(angle turn, double scale = 1) : turn_(turn), scale_(scale) {}
  GPUIMG_HOST_DEVICE constexpr rotation(angle turn, double scale, position centre)
      : turn_(turn), scale_(scale), centre_(centre), has_centre_(true) {}

  GPUIMG_HOST_DEVICE constexpr angle turn() const { return turn_; }
  GPUIMG_HOST_DEVICE constexpr double scale() const { return scale_; }
  GPUIMG_HOST_DEVICE constexpr position centre_in(extent size) const {
    return has_centre_ ? centre_ : position{(size.width - 1.0) / 2, (size.height - 1.0) / 2};
  }

 private:
  angle turn_;
  double scale_;
  position centre_{};
  bool has_centre_ = false;
};

namespace detail {

/// From the pixels of an image of size `to`, back to those of the one that was turned.
GPUIMG_HOST_DEVICE inline affine undo_rotation(rotation turn, position unit, extent from, extent to) {
  const double cosine = unit.x / turn.scale();
  const double sine = unit.y / turn.scale();
  const position centre = turn.centre_in(from);
  return affine(cosine, -sine, centre.x, sine, cosine, centre.y) *
         affine::translate(-centre.x - (double(to.width) - from.width) / 2,
                           -centre.y - (double(to.height) - from.height) / 2);
}

template <among<angle, rotation> Turn>
struct undoing<Turn> {
  GPUIMG_HOST_DEVICE static affine of(rotation turn, extent from, extent to) {
    return undo_rotation(turn, turn.scale() > 0 ? unit_vector(turn.turn()) : position{not_a_number(), 0}, from, to);
  }
};

inline affine rotation_matrix(rotation turn, extent from, extent to) {
  return undo_rotation(turn, unit_vector(turn.turn()), from, to).inverse();
}

inline status check_rotation(rotation turn) {
  const position centre = turn.centre_in({});
  if (!is_finite(turn.turn().degrees()))
    return failure(status_code::bad_value, "rotate angle is %g; it must be finite", turn.turn().degrees());
  if (!is_finite(turn.scale()) || turn.scale() <= 0)
    return failure(status_code::bad_value, "rotate scale is %g; it must be finite and above 0", turn.scale());
  if (is_finite(centre.x) && is_finite(centre.y)) return {};
  return failure(status_code::bad_value, "rotate centre is (%g, %g); it must be finite", centre.x, centre.y);
}

struct rotation_map : coordinate_map<affine_map> {
  static constexpr step_traits traits{.makes_runs = true};

  rotation wanted;
  bool keeps_size;
  position unit = unit_vector(wanted.turn());

  GPUIMG_HOST_DEVICE void set_source(extent from, extent periods) {
    const extent to = keeps_size ? from : target;
    static_cast<affine_map&>(*this) = {to, undo_rotation(wanted, unit, from, to), periods};
  }

  status check() const {
    if (status result = check_size("rotate", target); !result) return result;
    if (status result = check_rotation(wanted); !result || in_reach) return result;
    return failure(status_code::bad_value, "rotate scale %g shrinks more than %.0f pixels into the destination",
                   wanted.scale(), max_reach / 2);
  }
};

template <class Filter, class Border>
auto rotate_step(extent size, bool keeps_size, rotation turn, Filter filter, Border outside) {
  return warp_step(rotation_map{{size, {}, {}}, turn, keeps_size}, filter, outside);
}

}  // namespace detail

/// The smallest size that holds all of an image of `size` after `turn`. A side is -1 if it would pass `max_side`, if
/// `size` is negative, or if `turn` is not finite.
inline extent rotated_size(extent size, rotation turn) {
  if (size.width < 0 || size.height < 0) return {-1, -1};
  const affine forward = detail::rotation_matrix(turn, size, size);
  const position middle{(size.width - 1.0) / 2, (size.height - 1.0) / 2};
  const auto side = [&](const double(&row)[3], double moved) {
    // A rounding error must not add a pixel.
    const double length = std::abs(row[0]) * size.width + std::abs(row[1]) * size.height + 2 * std::abs(moved) - 1e-6;
    return detail::is_between(length, -1e-6, max_side) ? int(std::ceil(length)) : -1;
  };
  return {side(forward.rows[0], forward(middle).x - middle.x), side(forward.rows[1], forward(middle).y - middle.y)};
}

namespace views {

/// The image turned, on a canvas of `size`. Refuses an angle, scale or centre that is not finite, and a scale that
/// is not positive.
template <class Filter = detail::linear_filter, class Border = detail::zero_border>
auto rotate(extent size, rotation turn, Filter filter = {}, Border outside = {}) {
  return detail::rotate_step(size, false, turn, filter, outside);
}

/// The same, on a canvas of the image's own size.
template <class Filter = detail::linear_filter, class Border = detail::zero_border>
auto rotate(rotation turn, Filter filter = {}, Border outside = {}) {
  return detail::rotate_step({}, true, turn, filter, outside);
}

/// Both with an `angle` or a `rotation` for each image. One that would be refused leaves its image unturned.
template <detail::among<angle, rotation> Turn, class Filter = detail::linear_filter, class Border = detail::zero_border>
auto rotate(extent size, per_image<Turn> turns, Filter filter = {}, Border outside = {}) {
  return detail::warp_each<affine, false>(size, turns, Turn(degrees(0)), filter, outside);
}

template <detail::among<angle, rotation> Turn, class Filter = detail::linear_filter, class Border = detail::zero_border>
auto rotate(per_image<Turn> turns, Filter filter = {}, Border outside = {}) {
  return detail::warp_each<affine, true>({}, turns, Turn(degrees(0)), filter, outside);
}

}  // namespace views

/// Turns `source` into a destination of any size. The source's centre lands on the destination's.
template <class Source, class Destination, class Filter = detail::linear_filter,
          class Border = detail::left_out<detail::zero_border>, detail::stream_like Stream = cudaStream_t>
status rotate(const Source& source, Destination&& destination, rotation turn, Filter&& filter = {},
              Border&& outside = {}, Stream&& stream = nullptr) {
  const extent size = detail::size_to_fill(destination);
  const rect covered = detail::covered_by(source.size(), detail::rotation_matrix(turn, source.size(), size), size);
  const auto step = [&](auto... options) { return views::rotate(size, turn, options...); };
  return detail::write_warped(source, destination, step, covered, filter, outside, stream);
}

}  // namespace gpuimg
