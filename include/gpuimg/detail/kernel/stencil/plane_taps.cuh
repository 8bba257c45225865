// A filter that treats each channel by itself, as the tiled stencil engine sees it: rows of taps over a plane of
// packets.
//
// It gives
//   packet, length        what a plane holds, and how many pixels one vector of those has;
//   totals                their sums, each of which begins as `start(core)`;
//   is_separable          whether the plane is first filtered down by the core's stencil, which leaves one row of taps;
//   span(width, row)      the taps of a row;
//   weight, weight_at(core, tap, row)   what a tap is weighed by, or `void` for an extreme. A weight of 0 adds nothing;
//   add<Side>(totals, line, k, tap, weight)   takes one tap, which for the first pixel lies over pixel `k` of `line`;
//   finish(core, totals)  a run of the result's channel.
//
// `Side` is that of a square whose loops are to be unrolled, or 0 for any.
#pragma once

#include <gpuimg/detail/policy/stencil_shapes.cuh>
#include <gpuimg/detail/step/known_sides.cuh>

namespace gpuimg::detail {

/// The most rows that a filter may have if it is not separable.
inline constexpr int most_tap_rows = max_window;

template <class Core>
struct plane_taps;

template <class Source, class Stencil>
struct stencil_taps {
  using core_type = stencilled<Source, Stencil>;
  using channel = channel_t<pixel_t<Source>>;
  using packet = typename Stencil::packet;
  using total = typename Stencil::total;
  static constexpr int length = tuning::plane_vector<packet>;
  using packets = packet_run<packet, channel, length>;
  using totals = channels<total, packets::count>;

  GPUIMG_DETAIL_INLINE static total start(const core_type& core) { return core.stencil.start(); }

  GPUIMG_DETAIL_INLINE static pixel_run<channel, length> finish(const core_type& core, const totals& sums) {
    return packets::of([&](int i) { return core.stencil.finish(sums[i]); }).to_pixels();
  }
};

/// A sum in floating point, of values that came from `Channel`.
template <class Channel, bool MayWeighNothing>
struct weighted_taps {
  using weight = real_t<Channel>;

  GPUIMG_DETAIL_INLINE static interval span(int width, int) { return {0, width}; }

  template <int Side, int N, class Line>
  GPUIMG_DETAIL_INLINE static void add(channels<weight, N>& sums, const Line& line, int k, int, weight by) {
    // Without a known side, the taps are padded with zeros, over columns that may hold anything.
    if ((Side == 0 || (MayWeighNothing && !std::is_integral_v<Channel>)) && by == 0) return;
    sums = make_pixel<channels<weight, N>>([&](int i) { return multiply_add(line.from(k, i), by, sums[i]); });
  }
};

template <class Source, class Stencil>
  requires(Stencil::kind == stencil_kind::weighted)
struct plane_taps<stencilled<Source, Stencil>> : stencil_taps<Source, Stencil>,
                                                 weighted_taps<channel_t<pixel_t<Source>>, Stencil::any_weights> {
  static constexpr bool is_separable = true;

  explicit plane_taps(const stencilled<Source, Stencil>&) {}
  GPUIMG_DETAIL_INLINE static auto weight_at(const stencilled<Source, Stencil>& core, int tap, int) {
    return core.stencil.horizontal[tap];
  }
};

/// A packet holds two neighbours, so one product takes two taps.
template <class Source, class Stencil>
  requires(Stencil::kind == stencil_kind::byte_mean)
struct plane_taps<stencilled<Source, Stencil>> : stencil_taps<Source, Stencil> {
  using base = stencil_taps<Source, Stencil>;
  using weight = word;
  static constexpr bool is_separable = true;
  /// From tap -1 on: that tap's weight and the next for an even pixel, and then the one before and its own for an odd.
  word weights[max_taps + 2] = {};

  explicit plane_taps(const stencilled<Source, Stencil>& core) {
    const int taps = min_of(core.stencil.sides.width, max_taps);
    for (int tap = 0; tap < taps; ++tap) {
      const word own = core.stencil.weight_across(tap, core.stencil.sides.width);
      weights[tap] |= own << 8;
      weights[tap + 1] |= own | own << 24;
      weights[tap + 2] |= own << 16;
    }
  }

  GPUIMG_DETAIL_INLINE static interval span(int width, int) { return {-1, width + 1}; }

  GPUIMG_DETAIL_INLINE word weight_at(const typename base::core_type&, int tap, int) const { return weights[tap + 1]; }

  template <int Side, class Line>
  GPUIMG_DETAIL_INLINE static void add(typename base::totals& sums, const Line& line, int k, int tap, word by) {
    if (k % 2 == 1 || (Side == 0 && by == 0)) return;
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < base::packets::count; ++i) {
      const word halves = line.from(k, i).halves;
      if (Side == 0 || tap < Side) sums[i][0] = dot_halves<0>(halves, by, sums[i][0]);
      if (Side == 0 || tap >= 0) sums[i][1] = dot_halves<1>(halves, by, sums[i][1]);
    }
  }
};

/// A cross or an ellipse goes row by row, from the middle outwards. It is symmetric, so two rows are first joined.
template <class Source, class Stencil>
  requires(Stencil::kind == stencil_kind::extreme)
struct plane_taps<stencilled<Source, Stencil>> : stencil_taps<Source, Stencil> {
  using base = stencil_taps<Source, Stencil>;
  using weight = void;
  bool is_separable;
  interval spans[most_tap_rows / 2 + 1] = {};

  explicit plane_taps(const stencilled<Source, Stencil>& core) : is_separable(is_rectangle(core.stencil)) {
    if (is_separable) return;
    const int anchor = core.stencil.anchor().x;
    core.stencil.each_rectangle([&](rect part) {
      for (int row = 0; row <= min_of(part.height, most_tap_rows) / 2; ++row) {
        if (spans[row].end == 0) spans[row] = {anchor + part.x, anchor + part.x + part.width};
      }
    });
  }

  GPUIMG_DETAIL_INLINE interval span(int width, int row) const {
    return !known_sides<Stencil>::may_be_shaped || is_separable ? interval{0, width} : spans[row];
  }

  GPUIMG_DETAIL_INLINE static auto join(const typename base::packets& a, const typename base::packets& b) {
    return base::packets::of([&](int i) { return Stencil::line::join(a.packets[i], b.packets[i]); });
  }

  template <class Line>
  GPUIMG_DETAIL_INLINE static void add(typename base::totals& best, const Line& line, int k) {
    GPUIMG_DETAIL_UNROLL
    for (int i = 0; i < base::packets::count; ++i) best[i] = Stencil::line::join(best[i], line.from(k, i));
  }
};

/// A grid of weights.
template <class Source, class Filter>
  requires(Filter::window.work == window_work::sums)
struct plane_taps<filtered<Source, Filter>> : weighted_taps<channel_t<pixel_t<Source>>, true> {
  using core_type = filtered<Source, Filter>;
  using packet = typename Filter::real;
  static constexpr int length = tuning::plane_vector<packet>;
  using totals = channels<packet, length>;
  static constexpr bool is_separable = false;

  explicit plane_taps(const core_type&) {}
  GPUIMG_DETAIL_INLINE static packet weight_at(const core_type& core, int tap, int row) {
    return core.filter.taps[row][tap];
  }
  GPUIMG_DETAIL_INLINE static packet start(const core_type&) { return 0; }

  GPUIMG_DETAIL_INLINE static auto finish(const core_type&, const totals& sums) {
    using channel = channel_t<typename Filter::output>;
    return make_run<channel, length>([&](int i) { return saturate<channel>(sums[i]); });
  }
};

}  // namespace gpuimg::detail
