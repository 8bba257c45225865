// Filters along one axis, in the forms that cost least for many taps. A wide stencil is two of them.
//
// A line filter has the members of `line_taps`, and gives
//   output, packet    the pixel that it makes, and what it sums in;
//   nothing()         the packet that a sum starts from;
//   enter(packet)     a value as it goes into a sum;
//   finish(packet)    a packet of the result;
//   is_weighted       whether it then has `weight(tap)`, or else an associative `join(earlier, later)`.
#pragma once

#include <gpuimg/detail/sample/packets.cuh>

namespace gpuimg::detail {

struct line_taps {
  static constexpr bool is_extreme = false;  ///< Whether its result is one of its values.

  int taps;
  int before = taps / 2;  ///< How many lie before the pixel's own.

  template <class Packet>
  GPUIMG_DETAIL_INLINE static Packet enter(Packet value) {
    return value;
  }
};

/// `Line` down `N` neighbouring columns of pixels `P`. `read(i)` is the run there, `i` rows below the first tap of the
/// first output.
template <class Line, class P, int N>
struct line_sums {
  using packet = typename Line::packet;
  using packets = packet_run<packet, P, N>;

  const Line& line;

  /// How many outputs `slide` makes together. The order of a sum depends on it, so `N` has no say in it.
  static constexpr int block = sizeof(packet_run<packet, P, 1>) <= 16 ? 16 : 8;

  /// A float's `join` may tell `nothing()` from a NaN of the image, so it is spared an empty middle.
  GPUIMG_DETAIL_INLINE static bool can_slide(int taps) {
    return taps >= block - int(!std::is_floating_point_v<packet>);
  }

  /// Sliding over half a block joins the taps in another order than the plain form. Only an extreme has the same bits
  /// so.
  static constexpr int least_taps_for_half = block / 2 - int(!std::is_floating_point_v<packet>);
  GPUIMG_DETAIL_INLINE static bool can_slide_half(int taps) { return Line::is_extreme && taps >= least_taps_for_half; }

  GPUIMG_DETAIL_INLINE static packets nothing() {
    return packets::of([](int) { return Line::nothing(); });
  }

  GPUIMG_DETAIL_INLINE static packets join(const packets& earlier, const packets& later) {
    return packets::of([&](int i) { return Line::join(earlier.packets[i], later.packets[i]); });
  }

  GPUIMG_DETAIL_INLINE packets entered(const pixel_run<P, N>& run) const {
    const packets values = packets::from_pixels(run);
    return packets::of([&](int i) { return line.enter(values.packets[i]); });
  }

  /// `sum` joined with the rows from `first` up to `end`, which are loaded `Loads` at a time.
  template <int Loads, class Read>
  GPUIMG_DETAIL_INLINE packets join_rows(packets sum, Read read, int first, int end) const {
    GPUIMG_DETAIL_NO_UNROLL
    for (; first < end; first += Loads) {
      pixel_run<P, N> loaded[Loads];
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Loads; ++n) loaded[n] = read(min_of(first + n, end - 1));
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Loads; ++n) {
        if (first + n < end) sum = join(sum, entered(loaded[n]));
      }
    }
    return sum;
  }

  /// The `block` rows from row 0 on, joined.
  template <class Read>
  GPUIMG_DETAIL_INLINE packets block_total(Read read) const {
    packets sum = entered(read(0));
    GPUIMG_DETAIL_UNROLL
    for (int i = 1; i < block; ++i) sum = join(sum, entered(read(i)));
    return sum;
  }

  /// A block of outputs, after van Herk, Gil and Werman. Their windows share a middle, and differ by a running join
  /// backwards from its start and one onwards from its end. Most of the middle comes from `total(b)`, which is the
  /// `block_total` that many blocks further down. Nothing is subtracted, so a NaN stays in its own windows.
  template <int Rows, class Read, class Total>
  GPUIMG_DETAIL_INLINE void slide(packets (&sums)[Rows], Read read, Total total) const {
    const int taps = line.taps;
    sums[Rows - 2] = entered(read(Rows - 2));
    GPUIMG_DETAIL_UNROLL
    for (int i = Rows - 3; i >= 0; --i) sums[i] = join(entered(read(i)), sums[i + 1]);

    packets middle = nothing();
    if (taps >= Rows) middle = entered(read(Rows - 1));
    const int blocks = max_of(int(word(taps) / Rows), 1);
    GPUIMG_DETAIL_NO_UNROLL
    for (int b = 1; b < blocks; ++b) middle = join(middle, total(b));
    middle = join_rows<4>(middle, read, blocks * Rows, taps);

    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < Rows - 1; ++i) {
      sums[i] = join(sums[i], middle);
      middle = join(middle, entered(read(taps + i)));
    }
    sums[Rows - 1] = middle;
  }

  /// `Rows` outputs, each of which gets `add(sum, values, tap)` for its taps in order. It is also called for up to
  /// `Rows + Loads` taps before and after those, and must then change nothing.
  template <int Loads, int Rows, class Read, class Add>
  GPUIMG_DETAIL_INLINE void accumulate(packets (&sums)[Rows], Read read, Add add) const {
    const int taps = line.taps;
    GPUIMG_DETAIL_UNROLL
    for (packets& sum : sums) sum = nothing();
    GPUIMG_DETAIL_NO_UNROLL
    for (int first = 0; first < taps + Rows - 1; first += Loads) {
      pixel_run<P, N> loaded[Loads];
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Loads; ++n) loaded[n] = read(min_of(first + n, taps + Rows - 2));
      GPUIMG_DETAIL_UNROLL
      for (int n = 0; n < Loads; ++n) {
        const packets values = entered(loaded[n]);
        GPUIMG_DETAIL_UNROLL
        for (int r = 0; r < Rows; ++r) add(sums[r], values, first + n - r);
      }
    }
  }

  /// For too few taps to slide.
  template <int Rows, class Read>
  GPUIMG_DETAIL_INLINE void join_each(packets (&sums)[Rows], Read read) const {
    accumulate<4>(sums, read, [&](packets& sum, const packets& values, int tap) {
      if (word(tap) < word(line.taps)) sum = join(sum, values);
    });
  }

  /// `weight(tap)` is 0 outside the taps.
  template <int Loads, int Rows, class Read, class Weight>
  GPUIMG_DETAIL_INLINE void weigh_each(packets (&sums)[Rows], Read read, Weight weight) const {
    accumulate<Loads>(sums, read, [&](packets& sum, const packets& values, int tap) {
      const packet by = weight(tap);
      if (by != 0) sum = packets::of([&](int i) { return multiply_add(values.packets[i], by, sum.packets[i]); });
    });
  }

  GPUIMG_DETAIL_INLINE pixel_run<typename Line::output, N> finish(const packets& sum) const {
    return packet_run<packet, typename Line::output, N>::of([&](int i) { return line.finish(sum.packets[i]); })
        .to_pixels();
  }
};

/// The output at `index`, with nothing shared between pixels. `pixel_at(i)` is the line's input. The engines equal this
/// bit for bit.
template <class Line, class PixelAt>
GPUIMG_DETAIL_INLINE typename Line::output filter_line(const Line& line, int index, PixelAt pixel_at) {
  using sums = line_sums<Line, decltype(pixel_at(0)), 1>;
  const auto from = [&](int first) { return [&, first](int i) { return as_run(pixel_at(first - line.before + i)); }; };
  const sums along{line};
  typename sums::packets one[1];
  if constexpr (Line::is_weighted) {
    along.template weigh_each<1>(one, from(index), [&](int tap) { return line.weight(tap); });
  } else if (!std::is_floating_point_v<typename Line::packet> || !sums::can_slide(line.taps)) {
    one[0] = along.template join_rows<1>(sums::nothing(), from(index), 0, line.taps);
  } else {
    const int first = index / sums::block * sums::block;
    typename sums::packets all[sums::block];
    along.slide(all, from(first), [&](int b) { return along.block_total(from(first + b * sums::block)); });
    one[0] = all[index - first];
  }
  return along.finish(one[0])[0];
}

}  // namespace gpuimg::detail
