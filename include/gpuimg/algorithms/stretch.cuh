// Stretching an image's own range to full scale.
#pragma once

#include <gpuimg/algorithms/min_max.cuh>
#include <gpuimg/core/no_data.cuh>
#include <gpuimg/detail/step/survey.cuh>

namespace gpuimg {
namespace detail {

/// Tells the values that are `no_data`, if there is such a value.
template <class Channel, bool HasGaps>
struct gap_test {
  double given;
  Channel gap = saturate<Channel>(given);

  GPUIMG_DETAIL_INLINE bool operator()([[maybe_unused]] Channel value) const {
    return HasGaps && to_real<real_t<Channel>>(value) == to_real<real_t<Channel>>(gap);
  }
};

/// Finds the range of all colours' finite values together, and from that the line that takes it to full scale.
template <class From, class To, bool HasGaps>
struct range_measure {
  using channel = channel_t<From>;
  using real = real_t<channel, channel_t<To>>;
  using range = extremes_measure<channel>;
  using running = typename range::running;
  using partial = running;

  /// (value - low) · scale + shift
  struct result {
    real low;
    real scale;
    real shift;
  };

  gap_test<channel, HasGaps> is_gap;

  GPUIMG_DETAIL_INLINE static running start() { return range::start(); }
  GPUIMG_DETAIL_INLINE void add(running& state, const From& value, int) const {
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < tone_count<From>; ++c) {
      const channel own = detail::unpack(value)[c];
      if ((std::is_integral_v<channel> || is_finite(to_real<real>(own))) && !is_gap(own)) range::add(state, own, 0);
    }
  }
  GPUIMG_DETAIL_INLINE static partial close(const running& state) { return state; }
  GPUIMG_DETAIL_INLINE static partial join(const partial& a, const partial& b) { return range::join(a, b); }

  GPUIMG_DETAIL_INLINE static result finish(const partial& total, int) {
    const auto low = double(total.low.value);
    const auto high = double(total.high.value);
    if (!(low < high)) return {};
    const double scale = multiply(full_scale<channel_t<To>>(), divide(1.0, detail::add(high, -low)));
    // Bytes take OpenCV's form. In wider values that would lose a narrow range far from zero.
    if (has_byte_channels<From> && has_byte_channels<To>) return {0, real(scale), real(multiply(-low, scale))};
    return {real(low), real(scale), 0};
  }
};

template <class From, class To, bool HasGaps>
struct stretching {
  static_assert(channel_count<From> == channel_count<To>,
                "gpuimg: stretch keeps the channel count; use convert to change it");
  using output = To;
  using measure = range_measure<From, To, HasGaps>;
  using real = typename measure::real;

  gap_test<channel_t<From>, HasGaps> is_gap;

  status check() const { return check_gap<channel_t<From>>("stretch", is_gap.given); }

  template <class Passes, class Source>
  auto survey(Passes& all, const Source& source) const {
    const auto lines = all.template arrays<typename measure::result>(1);
    tally(all, source, measure{is_gap}, lines.all);
    return with_findings(source, lines.all, 1, *this);
  }

  GPUIMG_HOST_DEVICE static void fit(extent) {}

  template <class Line>
  GPUIMG_DETAIL_INLINE To apply(const From& value, int, int, const Line& found) const {
    constexpr auto alpha_scale = real(full_scale<channel_t<To>>() / full_scale<channel_t<From>>());
    const auto line = found(0);
    return make_pixel<To>([&](int c) {
      const real own = to_real<real>(detail::unpack(value)[c]);
      if (c == tone_count<From>) return saturate<channel_t<To>>(multiply(own, alpha_scale));
      const real stretched = is_finite(own) ? multiply_add(add(own, -line.low), line.scale, line.shift) : own;
      return saturate<channel_t<To>>(is_gap(detail::unpack(value)[c]) ? real(0) : stretched);
    });
  }
};

template <class P, bool HasGaps>
auto stretch_step(double gap) {
  return adaptor{[=]<class Source>(Source source) {
    using from = pixel_t<Source>;
    return surveying{source, stretching<from, unless_void<P, from>, HasGaps>{{gap}}};
  }};
}

}  // namespace detail

namespace views {

/// The least value of all colours brought to 0 and the largest to full scale, as `cv::normalize` with `NORM_MINMAX`. It
/// gives pixels of `P` if that is given, so a depth map can be shown in bytes. A flat image becomes 0. NaN and
/// infinities take no part, and alpha keeps its meaning. It needs a workspace.
template <class P = void>
auto stretch() {
  return detail::stretch_step<P, false>(0);
}

/// The same, where values that equal `gap` take no part and become 0. Refuses a `gap` that integer channels cannot
/// hold.
template <class P = void>
auto stretch(no_data gap) {
  return detail::stretch_step<P, true>(gap.value);
}

}  // namespace views

/// Stretches `source` into the pixel type of `destination`. It works in place.
template <class Source, class Destination>
status stretch(const Source& source, Destination&& destination, detail::needed_workspace work) {
  return gpuimg::copy(source | views::stretch<detail::pixel_of<Destination>>(), destination, *work);
}

template <class Source, class Destination>
status stretch(const Source& source, Destination&& destination, no_data gap, detail::needed_workspace work) {
  return gpuimg::copy(source | views::stretch<detail::pixel_of<Destination>>(gap), destination, *work);
}

}  // namespace gpuimg
