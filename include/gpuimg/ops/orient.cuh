// The eight ways to lay an image down: quarter turns and mirrors.
#pragma once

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

/// A transposition that is made only if `swaps`.
template <readable_image Source>
struct maybe_transposed : transposed<Source> {
  static constexpr step_traits traits{
      .reads = reading::by_tile, .makes_runs = true, .knows_reach = true, .may_swap = true};
  using base = transposed<Source>;
  bool swaps;

  GPUIMG_HOST_DEVICE extent size() const { return swaps ? base::size() : this->source.size(); }
  GPUIMG_HOST_DEVICE pixel_t<Source> operator()(int x, int y) const {
    return this->source(swaps ? y : x, swaps ? x : y);
  }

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

  /// After the transposition, if any, each half of the eight flips nothing, x, both and y.
  static axis flips_of(orientation wanted) {
    constexpr axis flips[] = {axis{}, axis::x, axis::both, axis::y};
    return flips[(unsigned(wanted) - 1) % 4];
  }

  status check() const {
    if (turn >= orientation::identity && turn <= orientation::rotate_90) return {};
    return failure(status_code::bad_value, "orientation is %d; it must be from 1 to 8", int(turn));
  }
};

}  // namespace detail

namespace views {

/// The image turned or mirrored. Refuses a number that is not from 1 to 8.
inline auto orient(orientation turn) {
  return detail::adaptor{[=]<class Source>(Source source) { return detail::oriented<Source>(source, turn); }};
}

}  // namespace views

/// Turns or mirrors `source` into a destination of `oriented_size`. In place it needs a workspace.
template <class Source, class Destination, detail::stream_like Stream = cudaStream_t>
status orient(const Source& source, Destination&& destination, orientation turn, Stream&& stream = nullptr) {
  return gpuimg::copy(source | views::orient(turn), destination, stream);
}

}  // namespace gpuimg
