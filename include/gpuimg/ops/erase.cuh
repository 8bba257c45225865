// Replacing a rectangle of an image.
#pragma once

#include <gpuimg/ops/noise.cuh>

namespace gpuimg {

/// For `erase`: values of the standard normal distribution, which suit an image that has been normalized. The seed is
/// as for `gaussian_noise`.
template <class Seed>
struct random_fill {
  Seed seed;
};

template <class Seed>
random_fill(Seed) -> random_fill<Seed>;

namespace detail {

struct erase_names {
  static constexpr const char* source_name = "source";
  static constexpr const char* second_name = "erase's second image";
};

/// Safe for any numbers.
GPUIMG_DETAIL_INLINE bool covers(int first, int length, int at) {
  return at >= first && word(at) - word(first) < word(max_of(length, 0));
}

template <class P>
struct erasing {
  using output = P;

  template <int N, class Value>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site at, rect area,
                                                  const Value& value) const {
    if (!covers(area.y, area.height, at.y)) return run;
    const auto other = as_run(as_pixel<P>(value));
    return make_run<P, N>([&](int i) { return pick(covers(area.x, area.width, at.x + i), other, run.at(i)); });
  }

  template <class Other, int N>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<pixel_pair<P, Other>, N>& run, site at,
                                                  rect area) const {
    static_assert(std::is_same_v<P, Other>, "gpuimg: erase needs two images of one pixel type; convert one of them");
    return make_run<P, N>([&](int i) {
      const bool is_inside = covers(area.y, area.height, at.y) && covers(area.x, area.width, at.x + i);
      return pick(is_inside, as_run(run[i].second), as_run(run[i].first));
    });
  }

  static status check(rect area) {
    if (area.width >= 0 && area.height >= 0) return {};
    return failure(status_code::bad_size, "erase rectangle is %dx%d; no side may be negative", area.width, area.height);
  }
};

template <class P>
struct erasing_with_noise : erasing<P> {
  static_assert(!std::is_integral_v<channel_t<P>>, "gpuimg: a random fill is for floats; put convert before it");

  template <int N>
  GPUIMG_DETAIL_INLINE pixel_run<P, N> operator()(const pixel_run<P, N>& run, site at, rect area, noise_key key) const {
    if (!covers(area.y, area.height, at.y)) return run;
    return make_run<P, N>(
        [&](int i) { return covers(area.x, area.width, at.x + i) ? noise(at.x + i, at.y, key) : run.at(i); });
  }

 private:
  GPUIMG_DETAIL_OUTLINE static pixel_run<P, 1> noise(int x, int y, noise_key key) {
    return as_run(make_pixel<P>([&](int c) { return saturate<channel_t<P>>(normal_noise(x, y, c, key)); }));
  }
};

}  // namespace detail

namespace views {

/// The image with `area` set to `value`: a pixel, one number for all channels, or a `random_fill`. Either may be
/// `per_image`. The rectangle may leave the image. Refuses a negative side, which in a `per_image` rectangle erases
/// nothing.
template <detail::one_or_each<rect> Area = rect, class Value = detail::zero_pixel>
  requires(!detail::any_image<Value>)
auto erase(Area area, Value value = {}) {
  return detail::adaptor{[=]<class Source>(Source source) {
    using P = pixel_t<Source>;
    if constexpr (detail::instance_of<Value, random_fill>) {
      return detail::adjust(source, detail::erasing_with_noise<P>{}, detail::held_as<rect>(area),
                            detail::held_seed(value.seed));
    } else if constexpr (detail::instance_of<Value, per_image>) {
      return detail::adjust(source, detail::erasing<P>{}, detail::held_as<rect>(area), detail::held_as<P>(value));
    } else {
      return detail::adjust(source, detail::erasing<P>{}, detail::held_as<rect>(area),
                            detail::held_as<P>(detail::as_pixel<P>(value)));
    }
  }};
}

/// The same with the pixels that `other` has there, as CutMix does. Refuses images of two sizes.
template <detail::one_or_each<rect> Area = rect, detail::any_image Other>
auto erase(Area area, Other&& other) {
  const auto paste = [area]<class Source>(Source source, auto second) {
    return detail::adjust(detail::combine(source, second, detail::pair_up<detail::erase_names>{}),
                          detail::erasing<pixel_t<Source>>{}, detail::held_as<rect>(area));
  };
  return views::step(paste, std::forward<Other>(other));
}

}  // namespace views

/// Writes what its view gives. It works in place.
template <class Source, class Destination, detail::one_or_each<rect> Area = rect,
          class Value = detail::pixel_of<Source>, detail::stream_like Stream = cudaStream_t>
status erase(const Source& source, Destination&& destination, Area area, Value&& value = {},
             Stream&& stream = nullptr) {
  const auto step = [&](const auto&... options) { return views::erase(area, options...); };
  return detail::write_step(source, destination, step, value, stream);
}

}  // namespace gpuimg
