// Reducing each image to one value.
#pragma once

#include <gpuimg/detail/dispatch/whole_image.cuh>
#include <gpuimg/detail/kernel/pass/tally.cuh>
#include <gpuimg/ops/copy.cuh>
#include <gpuimg/ops/masked.cuh>

namespace gpuimg {

/// One `T` for each channel of `P`: a plain `T` for one channel, and else `channels<T, N>`.
template <class T, class P>
using per_channel = std::conditional_t<detail::channel_count<P> == 1, T, channels<T, detail::channel_count<P>>>;

namespace detail {

template <class Passes, class Source, class Measure>
void tally(Passes& all, const Source& source, const Measure& measure, typename Measure::result* results) {
  using first_pass = tally_pass<measured_t<Source>, Measure>;
  all.in_groups(source, [&](Passes& some, const auto& part) {
    const extent tiles = first_pass::tiles_in(some.size);
    const auto partials = some.template arrays<typename Measure::partial>(std::size_t(tiles.width) * tiles.height);
    some.measure(first_pass{{}, measure, some.size, partials, results + some.first}, part);
    if (partials.count == 1) return;
    some.run(total_pass<Measure>{measure, some.size.width, partials, results + some.first}, {1, 1});
  });
}

template <class Image, class Measure>
status tally_into(workspace& work, const Image& image, const Measure& measure, typename Measure::result* results) {
  return run_measure(work, image, {{"results", results}},
                     [&](auto& all, const auto& source) { tally(all, source, measure, results); });
}

template <class Image, class Measure>
typename Measure::result tally_and_wait(cudaStream_t stream, const Image& image, const Measure& measure) {
  const auto call = [&](auto* results, workspace work) { return tally_into(work, image, measure, results); };
  return waited_for<typename Measure::result, Image>({1, 1}, stream, call)(0, 0);
}

/// `Measure` of one channel, for each channel of `P`.
template <template <class> class Measure, class P>
struct each_channel {
  using one = Measure<channel_t<P>>;
  static constexpr int count = channel_count<P>;
  using running = channels<typename one::running, count>;
  using partial = channels<typename one::partial, count>;
  using result = per_channel<typename one::result, P>;

  GPUIMG_DETAIL_INLINE static running start() {
    return all_of([](int) { return one::start(); });
  }
  GPUIMG_DETAIL_INLINE static void add(running& state, const P& value, int place) {
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < count; ++c) one::add(state[c], detail::unpack(value)[c], place);
  }
  GPUIMG_DETAIL_INLINE static partial close(const running& state) {
    return all_of([&](int c) { return one::close(state[c]); });
  }
  GPUIMG_DETAIL_INLINE static partial join(const partial& a, const partial& b) {
    return all_of([&](int c) { return one::join(a[c], b[c]); });
  }
  GPUIMG_DETAIL_INLINE static result finish(const partial& total, int width) {
    const auto results = all_of([&](int c) { return one::finish(total[c], width); });
    return from_bytes<result>(&results);
  }

 private:
  template <class Make>
  GPUIMG_DETAIL_INLINE static auto all_of(Make make) {
    channels<decltype(make(0)), count> all;
    GPUIMG_DETAIL_UNROLL
    for (int c = 0; c < count; ++c) all[c] = make(c);
    return all;
  }
};

/// The user's function needs no identity, so a partial result says whether it has a value yet.
template <class Value, class Function, bool OnDevice>
struct user_measure {
  static_assert(std::is_convertible_v<user_result_t<Function, Value, Value>, Value>,
                "gpuimg: reduce's function must take two values of the results' type, and return one");
  static_assert(sizeof(Value) <= 1024, "gpuimg: a result of reduce may have at most 1,024 bytes");

  struct running {
    pixel_run<Value, 1> value;
    bool is_set;
  };
  using partial = running;
  using result = Value;

  Value initial;
  Function function;

  GPUIMG_DETAIL_INLINE static running start() { return {}; }
  template <class P>
  GPUIMG_DETAIL_INLINE void add(running& state, const P& value, int) const {
    static_assert(std::is_convertible_v<P, Value>,
                  "gpuimg: reduce needs pixels that convert to the results' type; put transform before it");
    state = join({as_run(Value(value)), true}, state);
  }
  GPUIMG_DETAIL_INLINE static partial close(const running& state) { return state; }
  GPUIMG_DETAIL_INLINE partial join(const partial& a, const partial& b) const {
    if (!a.is_set || !b.is_set) return pick(a.is_set, a, b);
    using returned = user_result_t<Function, Value, Value>;
    return {as_run(Value(call_user<returned, OnDevice>(function, a.value[0], b.value[0]))), true};
  }
  GPUIMG_DETAIL_INLINE Value finish(const partial& total, int) const {
    return join({as_run(initial), true}, total).value[0];
  }
};

/// Stands in for a function that the GPU cannot call, so that the compiler says one thing.
struct first_value {
  template <class Value>
  GPUIMG_HOST_DEVICE Value operator()(const Value& first, const Value&) const {
    return first;
  }
};

template <class Image, class Value, class Function>
auto user_measure_of(const Value& initial, [[maybe_unused]] const Function& function) {
  constexpr memory_space space = measured_in<held_t<Image>>;
  if constexpr (can_call_functions<is_host_lambda<Function>(), space>()) {
    return user_measure<Value, Function, space == memory_space::device>{initial, function};
  } else {
    return user_measure<Value, first_value, true>{initial, {}};
  }
}

}  // namespace detail

// Every measure has these two forms, and takes a mask by `views::masked`. The first writes a result for each image to
// `results`, in the images' memory space, and does not wait. The second takes one image. It allocates, waits for
// `stream`, returns the result, and throws `gpuimg::error` on failure.

/// Joins `initial` and all the pixels, each converted to a `Value`, by `function(a, b)`. That must be associative and
/// commutative. The order is fixed by the image's size and pixel type.
template <class Source, class Value, class Function>
status reduce(const Source& source, Value* results, std::type_identity_t<Value> initial, Function function,
              detail::needed_workspace work) {
  return detail::tally_into(*work, source, detail::user_measure_of<Source>(initial, function), results);
}

template <detail::any_image Source, class Value, class Function>
Value reduce(const Source& source, Value initial, Function function, cudaStream_t stream = nullptr) {
  return detail::tally_and_wait(stream, source, detail::user_measure_of<Source>(initial, function));
}

}  // namespace gpuimg
