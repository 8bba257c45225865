// The eight ways to lay an image down: quarter turns and mirrors.
#pragma once

#include <gpuimg/core/matrix.cuh>
#include <gpuimg/ops/flip.cuh>
#include <gpuimg/ops/transpose.cuh>

namespace gpuimg {

/// Each has the number of the EXIF tag that it puts upright, so `orientation(tag)` works. Turns are counter-clockwise.
enum class orientation { identity = 1, flip_x, rotate_180, flip_y, transpose, rotate_270, transverse, rotate_90 };

/// So many turns by 90 degrees, counter-clockwise if positive.
constexpr orientation quarter_turns(int count) {
  using enum orientation;
  constexpr orientation turns[] = {identity, rotate_90, rotate_180, rotate_270};
  return turns[count & 3];
}

/// The size of an image after `orient`.
GPUIMG_HOST_DEVICE constexpr extent oriented_size(extent size, orientation turn) {
  return turn >= orientation::transpose ? extent{size.height, size.width} : size;
}

namespace detail {

/// After the transposition, if any, each half of the eight flips nothing, x, both and y.
GPUIMG_HOST_DEVICE constexpr axis flips_of(orientation turn) {
  const unsigned quarter = (unsigned(turn) - 1) % 4;
  return axis(quarter ^ quarter >> 1);
}

GPUIMG_HOST_DEVICE constexpr bool is_orientation(orientation turn) {
  return turn >= orientation::identity && turn <= orientation::rotate_90;
}

/// A transposition that is made only if `swaps`.
template <readable_image Source>
struct maybe_transposed : transposed<Source> {
  static constexpr step_traits traits{
      .reads = reading::by_tile, .makes_runs = true, .knows_reach = true, .may_swap = true};
  using base = transposed<Source>;
  bool swaps;

  GPUIMG_HOST_DEVICE extent size() const { return swaps ? base::size() : this->source.size(); }
  GPUIMG_HOST_DEVICE unwritable<pixel_t<Source>> operator()(int x, int y) const {
    return this->source(swaps ? y : x, swaps ? x : y);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  // With an empty footprint nothing is staged, and the engine asks for runs.
  GPUIMG_HOST_DEVICE auto footprints(extent tile) const { return base::footprints(swaps ? tile : extent{}); }
  GPUIMG_HOST_DEVICE rect reach(rect area) const { return swaps ? base::reach(area) : area; }

  template <class Other>
  maybe_transposed<Other> with_inputs(const Other& other) const {
    return {{other}, swaps};
  }

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_t<Source>, N> run(int x, int y) const {
    return swaps ? gather_run<N>(*this, x, y) : read_run<N, 4>(this->source, x, y);
  }
};

template <readable_image Source>
struct oriented : flipped<maybe_transposed<Source>> {
  orientation turn;

  oriented(const Source& input, orientation wanted)
      : flipped<maybe_transposed<Source>>{{{input}, wanted >= orientation::transpose}, flips_of(wanted)},
        turn(wanted) {}

  status check() const {
    if (is_orientation(turn)) return {};
    return failure(status_code::bad_value, "orientation is %d; it must be from 1 to 8", int(turn));
  }
};

template <readable_image Source, class Turn>
struct freely_oriented;

/// Each image turned its own way. The host cannot read the turns, so the size must not depend on them.
template <readable_image Source, class Turn>
struct each_oriented {
  static constexpr step_traits traits{.reads = reading::scattered, .keeps_sides = true};

  Source source;
  image_value<Turn> turn;
  bool may_swap = true;  ///< Python can tell that no turn does.
  using inputs = gpuimg::inputs<&each_oriented::source, &each_oriented::turn>;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }

  GPUIMG_DETAIL_INLINE unwritable<pixel_t<Source>> operator()(int x, int y) const {
    return pixel_at(x, y, size(), size().width == size().height);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  freely_oriented<Source, Turn> free_to_turn() const { return {*this}; }

  template <class Other>
  each_oriented<Other, Turn> with_inputs(const Other& other, const image_value<Turn>&) const {
    return {other, turn, may_swap};
  }

  status check() const {
    if (!may_swap || size().width == size().height) return {};
    return failure(status_code::bad_size,
                   "orient has a turn for each image, which may swap the sides of this %dx%d one; put resize, "
                   "letterbox or crop_resize right after it, or mirror with flip",
                   size().width, size().height);
  }

 protected:
  GPUIMG_DETAIL_INLINE pixel_t<Source> pixel_at(int x, int y, extent turned_size, bool can_swap) const {
    const bool is_possible = turn() >= Turn(1) && turn() <= Turn(can_swap ? 8 : 4);
    const orientation own = is_possible ? orientation(turn()) : orientation::identity;
    if ((int(flips_of(own)) & int(axis::x)) != 0) x = turned_size.width - 1 - x;
    if ((int(flips_of(own)) & int(axis::y)) != 0) y = turned_size.height - 1 - y;
    const bool swaps = own >= orientation::transpose;
    return source(swaps ? y : x, swaps ? x : y);
  }
};

/// The same under a resize, which takes it at whatever size a block finds. It is never stored, for want of that size.
template <readable_image Source, class Turn>
struct freely_oriented : each_oriented<Source, Turn> {
  static constexpr step_traits traits{
      .reads = reading::scattered, .updates = updating::with_sizes, .sizes_differ = true, .is_attached = true};

  bool swaps = false;

  GPUIMG_DETAIL_INLINE void update(selection which) {
    if (!which.only_sizes) swaps = this->turn() >= Turn(5) && this->turn() <= Turn(8);
  }

  GPUIMG_HOST_DEVICE extent size() const {
    return oriented_size(this->source.size(), swaps ? orientation::transpose : orientation::identity);
  }
  GPUIMG_DETAIL_INLINE pixel_t<Source> operator()(int x, int y) const { return this->pixel_at(x, y, size(), swaps); }

  template <class Other>
  freely_oriented<Other, Turn> with_inputs(const Other& other, const image_value<Turn>&) const {
    return {{other, this->turn}, swaps};
  }

  static status check() { return {}; }
};

}  // namespace detail

/// Where `orient` takes the places of an image of `size`. For a number that is not from 1 to 8, it is the identity.
GPUIMG_HOST_DEVICE inline affine orientation_matrix(extent size, orientation turn) {
  if (!detail::is_orientation(turn)) return {};
  const extent to = oriented_size(size, turn);
  const auto sign = [&](axis one) { return (int(detail::flips_of(turn)) & int(one)) != 0 ? -1.0 : 1.0; };
  return affine::scale(sign(axis::x), sign(axis::y), {(to.width - 1) / 2.0, (to.height - 1) / 2.0}) *
         (turn >= orientation::transpose ? affine(0, 1, 0, 1, 0, 0) : affine());
}

namespace views {

/// The image turned or mirrored. Refuses a number that is not from 1 to 8.
inline auto orient(orientation turn) {
  return detail::adaptor{[=]<class Source>(Source source) { return detail::oriented<Source>(source, turn); }};
}

/// The same with an `orientation`, or its number, for each image. A number that is not from 1 to 8 changes nothing. A
/// turn may swap the sides, so it refuses images that are not square, unless the next step is a `resize`, a
/// `letterbox`, a `resize_centre_crop` or a `crop_resize`.
template <class Turn>
auto orient(per_image<Turn> turns) {
  static_assert(std::is_same_v<Turn, orientation> || std::is_integral_v<Turn>,
                "gpuimg: orient needs values of gpuimg::orientation or of an integer type");
  return detail::adaptor{
      [=]<class Source>(Source source) { return detail::each_oriented<Source, Turn>{source, {turns.values}}; }};
}

}  // namespace views

/// Turns or mirrors `source` into a destination of `oriented_size`. In place it needs a workspace.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status orient(const Source& source, Destination&& destination, orientation turn, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::orient(turn), destination, stream);
}

template <class Source, class Destination, class Turn, detail::stream_like Stream = cudaStream_t>
status orient(const Source& source, Destination&& destination, per_image<Turn> turns, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::orient(turns), destination, stream);
}

}  // namespace gpuimg
