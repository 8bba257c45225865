// A colour grade, as a table of three dimensions.
#pragma once

#include <gpuimg/ops/convert.cuh>

namespace gpuimg {

/// The most points that a side of a cube may have.
inline constexpr int max_cube_side = 65;

namespace detail {

template <readable_image Source, readable_image Cube>
struct graded {
  static constexpr step_traits traits{.reads = reading::per_pixel,
                                      .gives = content::unknown,
                                      .reads_table = true,
                                      .gathers = sizeof(pixel_t<Cube>) != sizeof(word),
                                      .is_costly = true,
                                      .names = {nullptr, "cube"}};
  using pixel_type = pixel_t<Source>;
  using colours = channels<float, 3>;

  Source source;
  Cube cube;
  using inputs = gpuimg::inputs<&graded::source, &graded::cube>;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE unwritable<pixel_type> operator()(int x, int y) const { return find(source(x, y)); }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<pixel_type, N>& run, int, int) const {
    return make_run<pixel_type, N>([&](int i) { return find(run[i]); });
  }

  /// The tetrahedron runs from the cell's first corner to its last, along the axes in the order of their fractions.
  GPUIMG_DETAIL_INLINE pixel_type find(const pixel_type& value) const {
    const int side = cube.size().width;
    const colours own = stored_colours<float>(value);
    constexpr float full = float(full_scale<channel_t<pixel_type>>());
    int cell[3];
    float part[3];
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < 3; ++c) {
      const float place = multiply(std::is_unsigned_v<channel_t<pixel_type>> ? own[c] : fminf(fmaxf(own[c], 0), full),
                                   multiply(float(side - 1), 1 / full));
      // Rounded down. Full scale lies at the end of the last cell.
      const float first = fminf(add(add(place, -0.5F), rounding_shift), add(float(side - 2), rounding_shift));
      cell[c] = from_bytes<int>(&first) - rounding_shift_bits;
      part[c] = add(place, -add(first, -rounding_shift));
    }
    const float most = fmaxf(fmaxf(part[0], part[1]), part[2]);
    const float least = fminf(fminf(part[0], part[1]), part[2]);
    const float between = fmaxf(fminf(part[0], part[1]), fminf(fmaxf(part[0], part[1]), part[2]));
    // One step along the axis that has this fraction. Where two are equal, the corner between them weighs nothing.
    const auto step_of = [&](float fraction) {
      return fraction == part[0] ? point{1, 0} : point{0, fraction == part[1] ? 1 : side};
    };
    const point first{cell[0], cell[1] + side * cell[2]};
    const point last{first.x + 1, first.y + 1 + side};
    const point corners[] = {first,
                             {first.x + step_of(most).x, first.y + step_of(most).y},
                             {last.x - step_of(least).x, last.y - step_of(least).y},
                             last};
    const float weights[] = {add(1.0F, -most), add(most, -between), add(between, -least), least};
    colours sum{};
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const colours entry = stored_colours<float>(pixel_t<Cube>(cube(corners[i].x, corners[i].y)));
      sum = make_pixel<colours>([&](int c) { return multiply_add(entry[c], weights[i], sum[c]); });
    }
    if constexpr (std::is_integral_v<channel_t<pixel_t<Cube>>>)
      sum = make_pixel<colours>(
          [&](int c) { return multiply(sum[c], float(1 / full_scale<channel_t<pixel_t<Cube>>>())); });
    return with_colours<pixel_type>(value, sum);
  }

  template <class Other, class OtherCube>
  graded<Other, OtherCube> with_inputs(const Other& other, const OtherCube& other_cube) const {
    return {other, other_cube};
  }

  status check() const {
    const auto [side, rows] = cube.size();
    if (side >= 2 && side <= max_cube_side && rows == side * side) return {};
    return failure(status_code::bad_size, "cube is %dx%d; it must be n wide and n² tall, with n from 2 to %d", side,
                   rows, max_cube_side);
  }
};

}  // namespace detail

namespace views {

/// Each colour through a table of n × n × n colours, interpolated tetrahedrally. `cube` is an image of n by n², in the
/// order of a .cube file: red runs along a row, and the row is green + n · blue. Colours past full scale take the edge.
/// Alpha is kept. Refuses an n that is not from 2 to `max_cube_side`.
template <class Cube>
auto lookup_3d(Cube&& cube) {
  return views::step(
      []<class Source, class Held>(Source source, Held held) { return detail::graded<Source, Held>{source, held}; },
      std::forward<Cube>(cube));
}

}  // namespace views

/// Writes what its view gives. It works in place.
template <class Source, class Destination, class Cube, detail::stream_like Stream = cudaStream_t>
status lookup_3d(const Source& source, Destination&& destination, const Cube& cube, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::lookup_3d(cube), destination, stream);
}

}  // namespace gpuimg
