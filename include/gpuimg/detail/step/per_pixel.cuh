// Steps that make each pixel from the pixel, or the two pixels, at the same place.
#pragma once

#include <gpuimg/detail/step/content.cuh>
#include <gpuimg/detail/step/pipe.cuh>
#include <gpuimg/detail/step/read.cuh>

namespace gpuimg::detail {

/// See `step_traits::is_costly`.
template <class Operation>
inline constexpr bool is_costly_operation = false;

/// See `step_traits::gives`.
template <class Operation>
inline constexpr content content_after = content::as_source;

/// Whether an operation of two pixels also has `on_words(a, b)`, which does the same to four bytes at once.
template <class Operation>
inline constexpr bool has_word_form = false;

/// Each pixel through `operation`, or each run through its `of_run` if it has that.
template <readable_image Source, class Operation>
struct mapped {
  static constexpr step_traits traits{
      .reads = reading::per_pixel, .gives = content_after<Operation>, .is_costly = is_costly_operation<Operation>};
  using pixel_type = decltype(std::declval<const Operation&>()(std::declval<pixel_t<Source>>()));

  Source source;
  Operation operation;

  GPUIMG_HOST_DEVICE extent size() const { return source.size(); }
  GPUIMG_DETAIL_INLINE unwritable<pixel_type> operator()(int x, int y) const { return operation(source(x, y)); }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <class P, int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<P, N>& run, int, int) const {
    if constexpr (requires { operation.of_run(run); }) {
      return operation.of_run(run);
    } else {
      return make_run<pixel_type, N>([&](int i) { return operation(run[i]); });
    }
  }

  template <class Other>
  mapped<Other, Operation> with_inputs(const Other& other) const {
    return {other, operation};
  }

  status check() const { return operation.check(); }
};

template <class Source, class Operation>
mapped(Source, Operation) -> mapped<Source, Operation>;

/// The step that applies `operation` to each pixel.
template <class Operation>
auto each_pixel(Operation operation) {
  return adaptor{[=](auto source) { return mapped{source, operation}; }};
}

template <readable_image Source, readable_image Second, class Operation>
struct combined {
  static constexpr step_traits traits{.reads = reading::per_pixel,
                                      .gives = content_after<Operation>,
                                      .names = {Operation::source_name, Operation::second_name}};
  using pixel_type =
      decltype(std::declval<const Operation&>()(std::declval<pixel_t<Source>>(), std::declval<pixel_t<Second>>()));

  Source source;
  Second second;
  Operation operation;
  using inputs = gpuimg::inputs<&combined::source, &combined::second>;

  GPUIMG_HOST_DEVICE extent size() const {
    return traits_of_step<Source>.takes_any_size ? second.size() : source.size();
  }
  GPUIMG_DETAIL_INLINE unwritable<pixel_type> operator()(int x, int y) const {
    return operation(source(x, y), second(x, y));
  }
  GPUIMG_DETAIL_WHOLE_PLACES_ONLY;

  template <class P, int N>
  GPUIMG_DETAIL_INLINE pixel_run<pixel_type, N> finish(const pixel_run<P, N>& run, int x, int y) const {
    const auto others = read_run<N>(second, x, y);
    if constexpr (packs_bytes && has_word_form<Operation>) {
      pixel_run<pixel_type, N> made;
      GPUIMG_DETAIL_UNROLL
      for (int w = 0; w < made.word_count; ++w) made.words[w] = operation.on_words(run.words[w], others.words[w]);
      return made;
    } else {
      return make_run<pixel_type, N>([&](int i) { return operation(run[i], others[i]); });
    }
  }

  template <class Other, class OtherSecond>
  combined<Other, OtherSecond, Operation> with_inputs(const Other& other, const OtherSecond& other_second) const {
    return {other, other_second, operation};
  }

  status check() const {
    if (traits_of_step<Second>.takes_any_size || size() == second.size()) return operation.check();
    return failure(status_code::size_mismatch, "%s is %dx%d, but %s is %dx%d", Operation::second_name,
                   second.size().width, second.size().height, Operation::source_name, source.size().width,
                   source.size().height);
  }
};

template <class Source, class Second, class Operation>
combined(Source, Second, Operation) -> combined<Source, Second, Operation>;

template <class First, class Second>
struct pixel_pair {
  First first;
  Second second;
};

/// The operation that keeps both pixels, for a later step. `Names` says what messages call the two images.
template <class Names>
struct pair_up : Names, no_parameters {
  template <class First, class Second>
  GPUIMG_DETAIL_INLINE pixel_pair<First, Second> operator()(const First& first, const Second& second) const {
    return {first, second};
  }
};

template <class Operation>
struct swapped {
  static constexpr const char* source_name = Operation::second_name;
  static constexpr const char* second_name = Operation::source_name;

  Operation operation;

  template <class A, class B>
  GPUIMG_DETAIL_INLINE auto operator()(const A& a, const B& b) const {
    return operation(b, a);
  }
  GPUIMG_DETAIL_INLINE word on_words(word a, word b) const { return operation.on_words(b, a); }
  status check() const { return operation.check(); }
};

template <class Operation>
inline constexpr bool has_word_form<swapped<Operation>> = has_word_form<Operation>;

template <class Operation>
inline constexpr content content_after<swapped<Operation>> = content_after<Operation>;

/// `operation` of two images. Only a step's `source` picks the engine, so that is the one that samples, if one does.
template <class First, class Second, class Operation>
auto combine(const First& first, const Second& second, const Operation& operation) {
  if constexpr (is_loadable<First> && sampling_step<core_t<Second>>) {
    return combined{second, first, swapped<Operation>{operation}};
  } else {
    return combined{first, second, operation};
  }
}

/// The step that applies `operation` to each pixel and that of `other`.
template <class Other, class Operation>
auto combined_with(Other&& other, Operation operation) {
  return step_over([=](auto... images) { return combine(images..., operation); }, std::forward<Other>(other));
}

inline status check_finite(const char* name, double value) {
  // Parameters are used as floats.
  if (is_within(value, 0x1.fffffep127)) return {};
  return failure(status_code::bad_value, "%s is %g; it must be a finite float", name, value);
}

}  // namespace gpuimg::detail
