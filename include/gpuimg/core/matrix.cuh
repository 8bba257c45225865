// Angles, places between pixels, and the matrices that move them.
#pragma once

#include <gpuimg/core/pixel.cuh>
#include <gpuimg/detail/sample/sinc.cuh>

namespace gpuimg {

/// Positive angles turn counter-clockwise on screen. Make one with `degrees` or `radians`.
class angle {
 public:
  GPUIMG_HOST_DEVICE constexpr double degrees() const { return degrees_; }

 private:
  friend GPUIMG_HOST_DEVICE constexpr angle degrees(double value);
  GPUIMG_HOST_DEVICE constexpr explicit angle(double value) : degrees_(value) {}

  double degrees_;
};

GPUIMG_HOST_DEVICE constexpr angle degrees(double value) { return angle(value); }
GPUIMG_HOST_DEVICE constexpr angle radians(double value) { return degrees(value * 57.295779513082320877); }

/// A place in an image. Whole numbers are pixel centres.
struct position {
  double x;
  double y;
};

template <>
struct pixel_traits<position> : packed_channels<double, 2> {};

namespace detail {

GPUIMG_HOST_DEVICE inline float2 in_floats(position at) { return {float(at.x), float(at.y)}; }

/// The cosine as x and the sine as y. They are exact at quarter turns, and have the same bits on the GPU and the host.
GPUIMG_HOST_DEVICE inline position unit_vector(angle turn) {
  int quarters = 0;
  const double half_turns = divide(remquo(turn.degrees(), 90.0, &quarters), 180.0);
  const double sine = multiply(multiply(half_turns, 3.141592653589793), sinc(half_turns));
  position vector{std::sqrt(multiply_add(sine, -sine, 1.0)), sine};
  for (int i = 0; i < (quarters & 3); ++i) vector = {-vector.y, vector.x};
  return vector;
}

/// The angle whose `unit_vector` has the direction of `to`, from -180 to 180, or 0 if that has none.
GPUIMG_HOST_DEVICE inline double degrees_towards(position to) {
  if (to.x == 0 && to.y == 0) return 0;
  double found = std::abs(to.x) < std::abs(to.y) ? std::copysign(90.0, to.y) : to.x > 0 ? 0 : to.y < 0 ? -180 : 180;
  // Adding the tangent of what is left over cubes that.
  for (int round = 0; round < 4; ++round) {
    const position unit = unit_vector(degrees(found));
    const double tangent = divide(weigh(unit.x, to.y, -unit.y, to.x), weigh(unit.x, to.x, unit.y, to.y));
    found = multiply_add(tangent, radians(1).degrees(), found);
  }
  return found;
}

/// A determinant, or NaN if it is no more than the rounding error of terms whose sizes add up to `size`.
GPUIMG_HOST_DEVICE inline double unless_singular(double determinant, double size) {
  return std::abs(determinant) > size * 0x1p-50 ? determinant : not_a_number();
}

}  // namespace detail

/// Takes (x, y) to (a·x + b·y + c, d·x + e·y + f). `p * q` does `q` first. It starts as the identity.
struct affine {
  double rows[2][3] = {{1, 0, 0}, {0, 1, 0}};

  affine() = default;
  GPUIMG_HOST_DEVICE constexpr affine(double a, double b, double c, double d, double e, double f)
      : rows{{a, b, c}, {d, e, f}} {}

  GPUIMG_HOST_DEVICE static constexpr affine translate(double x, double y) { return {1, 0, x, 0, 1, y}; }

  /// `centre` stays where it is.
  GPUIMG_HOST_DEVICE static affine scale(double x, double y, position centre = {}) {
    return affine(x, 0, 0, 0, y, 0).about(centre);
  }

  /// `centre` stays where it is.
  GPUIMG_HOST_DEVICE static affine rotate(angle turn, position centre = {}) {
    const position unit = detail::unit_vector(turn);
    return affine(unit.x, unit.y, 0, -unit.y, unit.x, 0).about(centre);
  }

  /// Takes `from` onto `to`, edge to edge: what resizing a box does.
  GPUIMG_HOST_DEVICE static affine between(box from, box to) {
    return translate(to.left - 0.5, to.top - 0.5) *
           scale((double(to.right) - to.left) / (double(from.right) - from.left),
                 (double(to.bottom) - to.top) / (double(from.bottom) - from.top)) *
           translate(0.5 - from.left, 0.5 - from.top);
  }

  /// The smallest upright box round where `area` goes. It is not clipped.
  template <std::same_as<box> Box>
  GPUIMG_HOST_DEVICE box operator()(Box area) const {
    const position centre = (*this)({(area.left - 1.0 + area.right) / 2, (area.top - 1.0 + area.bottom) / 2});
    const auto half = [&](int r) {
      return detail::weigh(std::abs(rows[r][0]), double(area.right) - area.left, std::abs(rows[r][1]),
                           double(area.bottom) - area.top) /
             2;
    };
    return {float(centre.x + 0.5 - half(0)), float(centre.y + 0.5 - half(1)), float(centre.x + 0.5 + half(0)),
            float(centre.y + 0.5 + half(1))};
  }

  /// The same as for a `position`, rounded to floats.
  template <std::same_as<float2> Place>
  GPUIMG_HOST_DEVICE float2 operator()(Place at) const {
    return detail::in_floats((*this)(position{at.x, at.y}));
  }

  GPUIMG_HOST_DEVICE position operator()(position at) const {
    return {detail::weigh(rows[0][0], at.x, rows[0][1], at.y) + rows[0][2],
            detail::weigh(rows[1][0], at.x, rows[1][1], at.y) + rows[1][2]};
  }

  friend GPUIMG_HOST_DEVICE affine operator*(const affine& p, const affine& q) {
    const auto at = [&](int r, int c) { return detail::weigh(p.rows[r][0], q.rows[0][c], p.rows[r][1], q.rows[1][c]); };
    return {at(0, 0), at(0, 1), at(0, 2) + p.rows[0][2], at(1, 0), at(1, 1), at(1, 2) + p.rows[1][2]};
  }

  /// All NaN if the matrix is singular.
  GPUIMG_HOST_DEVICE affine inverse() const {
    const double falling = detail::multiply(rows[0][0], rows[1][1]);
    const double rising = detail::multiply(rows[0][1], rows[1][0]);
    const double d = detail::unless_singular(falling - rising, std::abs(falling) + std::abs(rising));
    return affine(rows[1][1] / d, -rows[0][1] / d, 0, -rows[1][0] / d, rows[0][0] / d, 0) *
           translate(-rows[0][2], -rows[1][2]);
  }

 private:
  GPUIMG_HOST_DEVICE affine about(position centre) const {
    return translate(centre.x, centre.y) * *this * translate(-centre.x, -centre.y);
  }
};

/// A perspective: it takes (x, y, 1) to (X, Y, W), and so the place to (X/W, Y/W). An `affine` converts to one.
struct homography {
  double rows[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  homography() = default;
  GPUIMG_HOST_DEVICE constexpr homography(double a, double b, double c, double d, double e, double f, double g,
                                          double h, double i)
      : rows{{a, b, c}, {d, e, f}, {g, h, i}} {}
  GPUIMG_HOST_DEVICE constexpr homography(const affine& flat)
      : rows{{flat.rows[0][0], flat.rows[0][1], flat.rows[0][2]},
             {flat.rows[1][0], flat.rows[1][1], flat.rows[1][2]},
             {0, 0, 1}} {}

  /// The one that takes each corner of the quadrilateral `from` to its fellow in `to`. A corner is a `position`, a
  /// `float2` or a `point`. If three of either lie on a line, all is NaN.
  template <class From = position, class To = position>
  GPUIMG_HOST_DEVICE static homography from_points(const From (&from)[4], const To (&to)[4]) {
    homography result = onto(to) * onto(from).inverse();
    const double last = result.rows[2][2] == 0 ? 1 : result.rows[2][2];
    for (auto& row : result.rows) {
      for (double& value : row) value /= last;
    }
    return result;
  }

  GPUIMG_HOST_DEVICE position operator()(position at) const {
    return {row_times(0, at) / row_times(2, at), row_times(1, at) / row_times(2, at)};
  }

  /// The same, rounded to floats.
  template <std::same_as<float2> Place>
  GPUIMG_HOST_DEVICE float2 operator()(Place at) const {
    return detail::in_floats((*this)(position{at.x, at.y}));
  }

  friend GPUIMG_HOST_DEVICE homography operator*(const homography& p, const homography& q) {
    homography result;
    for (int r = 0; r < 3; ++r) {
      for (int c = 0; c < 3; ++c)
        result.rows[r][c] = detail::weigh(p.rows[r][0], q.rows[0][c], p.rows[r][1], q.rows[1][c]) +
                            detail::multiply(p.rows[r][2], q.rows[2][c]);
    }
    return result;
  }

  /// All NaN if the matrix is singular.
  GPUIMG_HOST_DEVICE homography inverse() const {
    const auto at = [&](int r, int c) { return rows[r % 3][c % 3]; };
    const auto falling = [&](int r, int c) { return detail::multiply(at(r + 1, c + 1), at(r + 2, c + 2)); };
    const auto rising = [&](int r, int c) { return detail::multiply(at(r + 1, c + 2), at(r + 2, c + 1)); };
    double determinant = 0;
    double size = 0;
    for (int c = 0; c < 3; ++c) {
      determinant += detail::multiply(rows[0][c], falling(0, c) - rising(0, c));
      size += detail::multiply(std::abs(rows[0][c]), std::abs(falling(0, c)) + std::abs(rising(0, c)));
    }
    homography result;
    for (int r = 0; r < 3; ++r) {
      for (int c = 0; c < 3; ++c)
        result.rows[c][r] = (falling(r, c) - rising(r, c)) / detail::unless_singular(determinant, size);
    }
    return result;
  }

 private:
  GPUIMG_HOST_DEVICE double row_times(int r, position at) const {
    return detail::weigh(rows[r][0], at.x, rows[r][1], at.y) + rows[r][2];
  }

  /// Takes the three unit vectors and their sum to four places.
  template <class Place>
  GPUIMG_HOST_DEVICE static homography onto(const Place (&at)[4]) {
    homography result(at[0].x, at[1].x, at[2].x, at[0].y, at[1].y, at[2].y, 1, 1, 1);
    const homography back = result.inverse();
    const position last{double(at[3].x), double(at[3].y)};
    for (int c = 0; c < 3; ++c) {
      const double(&by)[3] = back.rows[c];
      const double size =
          detail::weigh(std::abs(by[0]), std::abs(last.x), std::abs(by[1]), std::abs(last.y)) + std::abs(by[2]);
      for (auto& row : result.rows)
        row[c] = detail::multiply(row[c], detail::unless_singular(back.row_times(c, last), size));
    }
    return result;
  }
};

namespace detail {

template <among<affine, homography> Matrix>
GPUIMG_HOST_DEVICE bool all_finite(const Matrix& matrix) {
  bool all = true;
  for (const auto& row : matrix.rows) {
    for (const double value : row) all = all && is_finite(value);
  }
  return all;
}

}  // namespace detail
}  // namespace gpuimg
