// Steps that must see their whole input before they can give a pixel.
//
// Such a step is a `surveying` one until a workspace is at hand. Its method's `survey(passes, source)` then runs passes
// over the source, and returns the per-pixel step that reads what they found. If the step holds a value, `survey` gets
// its holder too, and `check` the value.
#pragma once

#include <gpuimg/detail/step/adjusted.cuh>

namespace gpuimg::detail {

template <readable_image Source, class Method, class Held = fixed_value<no_value>>
struct surveying {
  static constexpr step_traits traits{.surveys = true};
  static constexpr bool has_value = !std::is_same_v<Held, fixed_value<no_value>>;

  Source source;
  Method method;
  Held value{};
  using inputs = gpuimg::inputs<&surveying::source, &surveying::value>;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }

  GPUIMG_HOST_DEVICE unwritable<typename Method::output> operator()(int, int) const {
    static_assert(sizeof(Source) == 0,
                  "gpuimg: steps such as equalize and adjust_contrast must first see their whole input, so no struct "
                  "or kernel of your own may read them; write them to an image first");
    return from_bytes<typename Method::output>(this);
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <class Other>
  surveying<Other, Method, Held> with_inputs(const Other& other, const Held&) const {
    return {other, method, value};
  }

  /// `input` has the pixels of `source`.
  template <class Passes, class Input>
  auto survey(Passes& all, const Input& input) const {
    if constexpr (has_value) {
      return method.survey(all, input, value);
    } else {
      return method.survey(all, input);
    }
  }

  status check() const {
    if constexpr (picks_value<Held>) {
      return {};
    } else if constexpr (has_value) {
      return method.check(value());
    } else {
      return method.check();
    }
  }
};

/// The step that surveys by `Method{settings...}` of the source's pixel type.
template <template <class> class Method, class Held, class... Settings>
auto survey_by(Held value, Settings... settings) {
  return adaptor{
      [=]<class Source>(Source source) { return surveying{source, Method<pixel_t<Source>>{settings...}, value}; }};
}

template <class Source, class Method, class... Held>
surveying(Source, Method, Held...) -> surveying<Source, Method, Held...>;

/// What a survey found, `count` values for each image, as an input that `Follows` the batch.
template <class T, bool Follows>
struct findings {
  static constexpr step_traits traits{.updates = Follows ? updating::picks_value : updating::never,
                                      .is_parameter = true};

  const T* all;
  std::size_t count;
  const T* own = all;

  GPUIMG_DETAIL_INLINE void update(selection which) { own = moved(all, sizeof(T) * count * unsigned(which.index)); }

  GPUIMG_HOST_DEVICE static extent size() { return {1, 1}; }
  GPUIMG_DETAIL_INLINE const T& operator()(int index = 0, int = 0) const { return own[index]; }
  static status check() { return {}; }
};

/// Each pixel through `method.apply(pixel, x, y, findings)`. `method.fit(size)` comes first, for each image.
template <readable_image Source, class Findings, class Method>
struct surveyed {
  static constexpr step_traits traits{
      .reads = reading::per_pixel, .updates = updating::with_sizes, .reads_table = true};
  using pixel_type = typename Method::output;

  Source source;
  Findings found;
  Method method;
  using inputs = gpuimg::inputs<&surveyed::source, &surveyed::found>;

  GPUIMG_HOST_DEVICE void update(selection) { method.fit(size()); }
  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE pixel_type operator()(int x, int y) const { return method.apply(source(x, y), x, y, found); }

  template <class P, int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<P, N>& run, int x, int y) const {
    const auto apply = [&](const auto& own) {
      return make_run<pixel_type, N>([&](int i) { return method.apply(run[i], x + i, y, own); });
    };
    if constexpr (requires { Method::has_two_lookups; }) {
      return method.with_lookup(found, apply);
    } else {
      return apply(found);
    }
  }

  template <class Other>
  surveyed<Other, Findings, Method> with_inputs(const Other& other, const Findings&) const {
    return {other, found, method};
  }

  static status check() { return {}; }
};

/// `Differ` says that the findings differ from image to image even where the source does not.
template <bool Differ = false, class Source, class T, class Method>
auto with_findings(const Source& source, const T* all, std::size_t count, const Method& method) {
  surveyed<Source, findings<T, Differ || needs_index<Source>>, Method> step{source, {all, count}, method};
  step.update({});
  return step;
}

}  // namespace gpuimg::detail
