// How Python joins steps, and those that only it has: a formula of the user's, and a turn for each image.
#pragma once

#include <gpuimg/detail/sample/extreme.cuh>
#include <gpuimg/ops/channels.cuh>
#include <gpuimg/ops/convert.cuh>
#include <gpuimg/ops/orient.cuh>
#include <gpuimg/ops/transform.cuh>
#include <gpuimg/ops/window.cuh>

#include "slots.cuh"

namespace gpuimg::python {

/// `image | step`, in the pixels of `pixel_for`.
template <class Image, class Step>
auto then(const Image& image, const Step& step) {
  const auto made = image | step;
  using P = pixel_t<std::remove_const_t<decltype(made)>>;
  if constexpr (!pixel<P>) {  // NOLINT(bugprone-branch-clone): only a pixel has the channels asked for below
    return made;
  } else if constexpr (std::is_same_v<P, pixel_for<channel_t<P>, channel_count<P>>>) {
    return made;
  } else {
    return mapped{made, relabel_pixel<pixel_for<channel_t<P>, channel_count<P>>>{}};
  }
}

/// The step that reads `image`, whatever its own source is.
template <class Image, class Step>
auto over_image(const Image& image, const Step& step) {
  return adaptor{[=](const auto&) { return image | step; }};
}

/// `step`, whose neighbourhoods have sides from `Least` to `Most`.
template <int Least, int Most, bool IsRectangle, class Step>
auto within(const Step& step) {
  return adaptor{
      [=]<class Source>(Source source) { return with_known_sides<Source, Least, Most, IsRectangle>(source | step); }};
}

template <class... Others>
auto merged_with(const Others&... others) {
  return adaptor{[=]<class Source>(Source source) {
    using merged = pixel_for<number_in<Source>, (channels_in<Source> + ... + channels_in<Others>)>;
    return source | views::merge<merged>(others...);
  }};
}

template <class Turn>
status check_turn(Turn turn) {
  if (turn >= 1 && turn <= 8) return {};
  return failure(status_code::bad_value, "orientation is %g; it must be from 1 to 8", double(turn));
}

/// `orient` with a turn for each image. Where the host sees that none swaps the sides, the images need not be square.
template <class Turn, class Image>
auto orient_each(call& in, int index, const Image& image) {
  const per_image<Turn> turns = each<Turn>(in, index, "turn", image, check_turn<Turn>);
  bool may_swap = !in.can_check(index);
  check_items<Turn>(in, index, "turn", [&](Turn turn) { return may_swap = may_swap || turn > 4, status(); });
  return adaptor{
      [=]<class Source>(Source source) { return each_oriented<Source, Turn>{source, {turns.values}, may_swap}; }};
}

/// The images of a list, turned by tags that the host can read too. So each has a size of its own, as any step expects.
template <class Source>
struct knowingly_oriented : freely_oriented<Source, int> {
  static constexpr step_traits traits{
      .reads = reading::scattered, .updates = updating::with_sizes, .sizes_differ = true};

  mirrored_array<int> tags;

  GPUIMG_DETAIL_INLINE void update(selection which) { this->swaps = tags[std::size_t(which.index)] > 4; }

  template <class Other>
  knowingly_oriented<Other> with_inputs(const Other& other, const image_value<int>& turns) const {
    return {freely_oriented<Source, int>::with_inputs(other, turns), tags};
  }
};

/// From tags that Python has packed.
template <class Image>
auto orient_list(call& in, int index, const Image& image) {
  const std::span<const char> bytes = bytes_in(in[index]);
  const int count = int(bytes.size() / sizeof(int));
  if (count != batch_length(image))
    refuse("ValueError", "turn has a length of %d, but the number of images is %d", count, batch_length(image));
  int* const tags = in.keep(host_image<int>({max_of(count, 1), 1})).data();
  bool may_swap = false;
  for (int i = 0; i < count; ++i) {
    tags[i] = from_bytes<int>(&bytes[i * sizeof(int)]);
    may_swap = may_swap || tags[i] > 4;
    if (const status own = check_turn(tags[i]); !own) refuse("ValueError", "turn[%d]: %s", i, own.message());
  }
  const mirrored_array<int> both{tags, in.readable(tags, std::size_t(count))};
  return adaptor{[=]<class Source>(Source source) {
    const each_oriented<Source, int> turned{source, {both.on_device}, may_swap};
    if constexpr (size_varies<Source>) {
      return knowingly_oriented<Source>{{turned, tags[0] > 4}, both};
    } else {
      return turned;
    }
  }};
}

/// The base of a formula. CUDA has `min` and `max` as global functions, but the host's compiler has not.
struct formula_functions {
  template <class A, class B>
  GPUIMG_DETAIL_INLINE static auto min(A a, B b) {
    return extreme<false, std::common_type_t<A, B>>(a, b);
  }
  template <class A, class B>
  GPUIMG_DETAIL_INLINE static auto max(A a, B b) {
    return extreme<true, std::common_type_t<A, B>>(a, b);
  }
  template <class Value, class Low, class High>
  GPUIMG_DETAIL_INLINE static auto clamp(Value value, Low low, High high) {
    return min(max(value, low), high);
  }

 private:
  template <bool Largest, class Number>
  GPUIMG_DETAIL_INLINE static Number extreme(Number a, Number b) {
    if constexpr (std::is_integral_v<Number>) {
      return extreme_key<Largest>(a, b);
    } else {
      return extreme_real<Largest>(a, b);
    }
  }
};

/// Makes each channel of a `To` by `Formula::of(v, c, p, q, k, at)`, in floating point.
template <class Formula, class From, class To, int Constants>
struct by_formula {
  using real = real_t<channel_t<From>, channel_t<To>>;

  channels<double, Constants> constants;

  GPUIMG_DETAIL_INLINE To operator()(const From& own) const { return (*this)(own, own); }

  template <class Other>
  GPUIMG_DETAIL_INLINE To operator()(const From& own, const Other& other) const {
    return make([&](int, int) { return own; }, other);
  }

  template <int Width, int Height>
  GPUIMG_DETAIL_INLINE To operator()(neighbourhood<From, Width, Height> at) const {
    return make(at, at(0, 0));
  }

 private:
  template <class P>
  GPUIMG_DETAIL_INLINE static channels<real, channel_count<P>> reals_of(const P& value) {
    return make_pixel<channels<real, channel_count<P>>>([&](int c) { return to_real<real>(unpack(value)[c]); });
  }

  template <class At, class Other>
  GPUIMG_DETAIL_INLINE To make(const At& at, const Other& other) const {
    return make_pixel<To>([&](int c) {
      const auto value_at = [&](int dx, int dy) { return reals_of(at(dx, dy))[min_of(c, channel_count<From> - 1)]; };
      return saturate<channel_t<To>>(
          real(Formula::of(value_at(0, 0), c, reals_of(at(0, 0)), reals_of(other), reals_of(constants), value_at)));
    });
  }
};

template <class Step, int Count>
  requires requires(Step step) { step.function.constants; }
GPUIMG_DETAIL_INLINE void take_value(Step& step, const channels<double, Count>& constants) {
  step.function.constants = constants;
}

/// The step of a formula, some of whose constants differ from image to image.
template <class Step, class... Column>
auto with_each_constants(call& in, const Step& step, Column... columns) {
  return adaptor{[=, &in](auto source) {
    const auto plain = source | step;
    const numbers_by_columns<decltype(plain.function.constants), sizeof...(Column)> make{plain.function.constants,
                                                                                         {columns...}};
    return steer(plain, made_for_each(in, std::abs(batch_length(source)), make));
  }};
}

/// A sprite without alpha is opaque.
template <class Image>
auto as_sprite(const Image& image) {
  if constexpr (channels_in<Image> == 1 || channels_in<Image> == 3) {
    return image | views::convert<pixel_for<number_in<Image>, channels_in<Image> + 1>>();
  } else {
    return image;
  }
}

}  // namespace gpuimg::python
