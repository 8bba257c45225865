// What rotate, warp, remap and undistort share: sampling at given places, and the transparent border.
#pragma once

#include <gpuimg/detail/sample/interpolate.cuh>
#include <gpuimg/ops/blend.cuh>
#include <gpuimg/ops/crop.cuh>

namespace gpuimg {
namespace detail {

/// A map is an image of places. Its `set_source(size, periods)` redoes what depends on the source's size, or on the
/// periods of its border. This is one that depends on neither.
template <class Places>
struct coordinate_map : Places {
  static constexpr step_traits traits{.makes_runs = true, .is_smooth = true, .sets_size = true};
  using Places::Places;

  static status check() { return {}; }
  GPUIMG_HOST_DEVICE static void set_source(extent, extent) {}
};

/// The bordered `Source`, sampled at the places that the image `Map` holds.
template <readable_image Source, readable_image Map, class Filter>
struct warped {
  static constexpr int taps = taps_of<Filter>;
  static constexpr step_traits traits{
      .reads = std::is_base_of_v<affine_map, Map> ? reading::by_tile : reading::scattered,
      .updates = updating::with_sizes,
      .makes_runs = true,
      .turns = true,
      .is_smooth = Map::traits.is_smooth,
      .knows_reach = std::is_base_of_v<affine_map, Map> && !Map::traits.steers,
      .sets_size = Map::traits.sets_size,
      .names = {nullptr, "map"}};
  using pixel_type = pixel_t<Source>;

  Source source;
  Map map;
  Filter filter;
  using inputs = gpuimg::inputs<&warped::source, &warped::map>;

  GPUIMG_HOST_DEVICE extent size() const { return map.size(); }
  GPUIMG_DETAIL_INLINE unwritable<pixel_type> operator()(int x, int y) const { return gather(map(x, y))[0]; }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  GPUIMG_HOST_DEVICE void update(selection) { map.set_source(source.size(), periods_of(source.border, source.size())); }

  GPUIMG_HOST_DEVICE affine_footprint footprints(extent tile) const { return {map, tile, max_of(taps / 2, 1)}; }
  GPUIMG_HOST_DEVICE rect reach(rect area) const {
    area = intersection(area, whole(size()));
    return footprints(size_of(area))(area.x, area.y);
  }

  template <class Other, class OtherMap>
  warped<Other, OtherMap, Filter> with_inputs(const Other& other, const OtherMap& other_map) const {
    return {other, other_map, filter};
  }

  template <int N, class From>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> sample(From from, int x, int y) const {
    const auto places = map.template run<N>(x, y);
    return make_run<pixel_type, N>(
        [&](int n) { return interpolate<pixel_type>(filter, from(first_tap<taps>(places[n])), places[n]); });
  }

  /// The pixels of the source that one pixel is made from.
  GPUIMG_DETAIL_INLINE rect read_for(int x, int y) const {
    const point first = first_tap<taps>(map(x, y));
    return {first.x, first.y, taps, taps};
  }

  /// As `sample`, where `from` holds only the rectangle `held`. A run that leaves it is read from the source.
  template <int N, class From>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> sample_within(rect held, From from, int x, int y) const {
    const auto places = map.template run<N>(x, y);
    const extent room{max_of(held.width - taps + 1, 0), max_of(held.height - taps + 1, 0)};
    bool is_held = true;
    GPUIMG_DETAIL_UNROLL
    for (int n = 0; n < N; ++n)
      is_held &= contains(room, first_tap<taps>(places[n]).x - held.x, first_tap<taps>(places[n]).y - held.y);
    if (!is_held) return run_rarely<N>(x, y);
    return make_run<pixel_type, N>(
        [&](int n) { return interpolate<pixel_type>(filter, from(first_tap<taps>(places[n])), places[n]); });
  }

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> run(int x, int y) const {
    const auto places = read_run<N>(map, x, y);
    point low = first_tap<taps>(places[0]);
    point high = low;
    GPUIMG_DETAIL_UNROLL
    for (int n = 1; n < N; ++n) {
      const point first = first_tap<taps>(places[n]);
      low = {min_of(low.x, first.x), min_of(low.y, first.y)};
      high = {max_of(high.x, first.x), max_of(high.y, first.y)};
    }
    const rect needed{low.x, low.y, high.x - low.x + taps, high.y - low.y + taps};
    if constexpr (has_constant_border<Source>) {
      if (!touches(source.size(), needed)) return repeated<N>(source.border.value);
    }
    if constexpr (is_loadable<Source>) {
      if (can_load_chain<taps, 4>(source, needed))
        return make_run<pixel_type, N>([&](int n) { return load(places[n]); });
    }
    return make_run<pixel_type, N>([&](int n) { return gather(places[n]); });
  }

  status check() const { return filter.check(source.size()); }

 private:
  template <int N>
  GPUIMG_DETAIL_OUTLINE pixel_run<pixel_type, N> run_rarely(int x, int y) const {
    return run<N>(x, y);
  }

  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, 1> load(fixed_point at) const {
    const point first = first_tap<taps>(at);
    pixel_run<pixel_type, taps> rows[taps];
    GPUIMG_DETAIL_UNROLL
    for (int j = 0; j < taps; ++j) rows[j] = load_chain<taps, 4>(source, first.x, first.y + j);
    return interpolate<pixel_type>(filter, [&](int i, int j) { return rows[j].at(i); }, at);
  }

  GPUIMG_DETAIL_OUTLINE pixel_run<pixel_type, 1> gather(fixed_point at) const {
    const point first = first_tap<taps>(at);
    return interpolate<pixel_type>(filter, [&](int i, int j) { return as_run(source(first.x + i, first.y + j)); }, at);
  }
};

/// How much of what a filter reads at a place lies inside an image.
template <int Taps>
struct share_inside : no_parameters {
  extent size;

  GPUIMG_DETAIL_INLINE auto operator()(fixed_point at) const {
    if constexpr (Taps == 1) {
      return contains(size, at.x.round(), at.y.round());
    } else {
      const auto share = [](fixed coordinate, int length) {
        const float past = multiply(float(coordinate.fraction()), 0x1p-32F);
        const int below = coordinate.floor();
        return below == -1 ? past : below == length - 1 ? add(1.0F, -past) : float(below >= 0 && below < length);
      };
      return multiply(share(at.x, size.width), share(at.y, size.height));
    }
  }
};

template <class Canvas>
struct canvas_border {
  Canvas canvas;
};

struct transparent_names {
  static constexpr const char* source_name = "the transparent border's canvas";
  static constexpr const char* second_name = "source";
  static constexpr const char* mask_name = "the warped image";
};

struct transparent_border {
  template <class Canvas>
  auto operator()(Canvas&& canvas) const {
    auto held = as_held_source(std::forward<Canvas>(canvas));
    return canvas_border<decltype(held)>{held};
  }
};

/// `source` at the places of `map`.
template <class Source, class Map, class Filter, class Border>
auto warp_by(const Source& source, const Map& map, Filter filter, const Border& outside) {
  static_assert(!std::is_same_v<Border, transparent_border>,
                "gpuimg: a chain has no destination to leave as it is; name one, as in border::transparent(canvas)");
  if constexpr (instance_of<Border, canvas_border>) {
    static_assert(!sizes_vary<Source>, "gpuimg: border::transparent needs sources of one size");
    const auto sprite = warp_by(source, map, filter, border::replicate);
    return blend_through<transparent_names>(outside.canvas, sprite,
                                            mapped{sprite.map, share_inside<sprite.taps>{{}, source.size()}});
  } else {
    warped<decltype(with_border(source, outside)), Map, Filter> step{with_border(source, outside), map, filter};
    step.update({});
    return step;
  }
}

template <class Map, class Filter, class Border>
auto warp_step(const Map& map, Filter filter, Border outside) {
  return adaptor{
      [=, known = interpolating(filter)](auto source) { return detail::warp_by(source, map, known, outside); }};
}

/// The part of `canvas` that an image of `size` can change when `forward` moves it there.
inline rect covered_by(extent size, const homography& forward, extent canvas) {
  position low{max_side, max_side};
  position high{-1, -1};
  int in_front = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const position from{corner % 2 == 0 ? -1.0 : size.width, corner < 2 ? -1.0 : size.height};
    const position to = forward(from);
    if (!is_finite(to.x + to.y)) return whole(canvas);
    in_front += int(forward.rows[2][0] * from.x + forward.rows[2][1] * from.y + forward.rows[2][2] > 0);
    low = {min_of(low.x, to.x), min_of(low.y, to.y)};
    high = {max_of(high.x, to.x), max_of(high.y, to.y)};
  }
  if (in_front % 4 != 0) return whole(canvas);
  const auto clipped = [](double value, int length) { return int(clamp(value, 0.0, double(length))); };
  const point corner{clipped(low.x, canvas.width), clipped(low.y, canvas.height)};
  return {corner.x, corner.y, clipped(high.x + 1, canvas.width) - corner.x,
          clipped(high.y + 1, canvas.height) - corner.y};
}

/// Writes `source | make_step(filter, outside)`. A transparent border becomes the destination, of which only `covered`
/// is read and written.
template <class Source, class Destination, class MakeStep, class Filter, class Border, class Stream>
status write_warped(const Source& source, Destination& destination, MakeStep make_step, [[maybe_unused]] rect covered,
                    Filter& given_filter, Border& given_border, Stream& given_stream) {
  const auto write = [&]<class F = linear_filter, class B = zero_border>(auto& stream, F filter = {}, B outside = {}) {
    if constexpr (std::is_same_v<B, transparent_border>) {
      const auto canvas = as_view(destination);
      if (status result = check_chain(as_source(canvas), "destination", false); !result) return result;
      return gpuimg::copy(source | make_step(filter, outside(canvas)) | views::crop(covered), canvas.subview(covered),
                          stream);
    } else {
      return gpuimg::copy(source | make_step(filter, outside), destination, stream);
    }
  };
  return detail::call_with_stream(write, given_filter, given_border, given_stream);
}

}  // namespace detail

namespace border {

/// For `rotate`, `warp` and `remap`: the destination stays as it is, and shows through the image's smooth edge. In a
/// chain, `transparent(canvas)` names the image that shows.
inline constexpr detail::transparent_border transparent;

}  // namespace border

}  // namespace gpuimg
