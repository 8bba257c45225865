// An ordered table of forms. Each row names an engine and says when it applies, and the first that applies is taken.
//
// A condition is a `bool` if a parameter decides it, and `known` if the types do. A row that is known to be false is
// not compiled, and neither is any row after one that is known to be true. The last row must be such a one.
#pragma once

#include <gpuimg/detail/block/engine_choice.cuh>
#include <gpuimg/detail/kernel/map/plain.cuh>

namespace gpuimg::detail {

template <bool Value>
struct known {
  constexpr explicit operator bool() const { return Value; }
  constexpr known<!Value> operator!() const { return {}; }

  template <class Other>
  constexpr auto operator&&([[maybe_unused]] Other other) const {
    if constexpr (Value) {
      return other;
    } else {
      return *this;
    }
  }
  template <class Other>
  constexpr auto operator||(Other other) const {
    return !(!*this && !other);
  }
};

template <bool Value>
constexpr auto operator&&(bool left, known<Value> right) {
  return right && left;
}
template <bool Value>
constexpr auto operator||(bool left, known<Value> right) {
  return right || left;
}

template <bool Value>
inline constexpr known<Value> when{};
inline constexpr known<true> otherwise{};

template <class Engine, class Condition>
struct form_row {
  Condition applies;
};

template <class Engine, class Condition>
form_row<Engine, Condition> form(Condition applies) {
  return {applies};
}

/// Whether a block can hold the engine's storage and, for a batch, its own copy of the job. An engine that sizes its
/// storage sees to that itself, or says whether it `fits`, and the host's loops, which have one thread, keep theirs on
/// the stack.
template <class Engine, class Source>
inline constexpr bool fits_shared_memory =
    Engine::traits.sizes_storage || Engine::traits.threads == 1 ||
    sizeof(typename Engine::storage) + table_bytes<Source> +
            (needs_index<Source> ? sizeof(job<Engine, Source>) + vector_bytes : 0) <=
        tuning::shared_bytes;

template <class Engine, class Source>
  requires requires { bool{Engine::fits}; }
inline constexpr bool fits_shared_memory<Engine, Source> = Engine::fits;

/// Plans one of the forms that a table compiles. If any is too large for a block, the plain engine stands in for all.
template <class... Form>
struct compiled_forms {
  template <class Destination, class Source>
  static auto plan(const Source& source, int images, [[maybe_unused]] int index) {
    if constexpr (!(fits_shared_memory<Form, Source> && ...)) {
      return compiled_forms<plain_engine<Source, Destination>>::template plan<Destination>(source, images, 0);
    } else {
      using choice = engine_choice<Form...>;
      constexpr choice (*planners[])(const Source&, int) = {
          [](const Source& chain, int count) { return choice(Form{}, Form::make_plan(chain, count)); }...};
      return planners[index](source, images);
    }
  }
};

/// Derives from the `compiled_forms` of those `Rows` that can be reached.
template <class SoFar, class... Rows>
struct reachable;
template <class... Form, class Engine, class... Rest>
struct reachable<type_list<Form...>, form_row<Engine, known<false>>, Rest...> : reachable<type_list<Form...>, Rest...> {
};
template <class... Form, class Engine, class... Rest>
struct reachable<type_list<Form...>, form_row<Engine, bool>, Rest...> : reachable<type_list<Form..., Engine>, Rest...> {
};
template <class... Form, class Engine, class... Rest>
struct reachable<type_list<Form...>, form_row<Engine, known<true>>, Rest...> : compiled_forms<Form..., Engine> {};

/// Plans the writing of `images` of `source`. Call it qualified: looking it up by its arguments would instantiate the
/// engines of all rows.
template <class Destination, class Source, class... Engine, class... Condition>
auto first_that_applies(const Source& source, int images, form_row<Engine, Condition>... rows) {
  int index = 0;
  static_cast<void>(((bool(rows.applies) || (index += int(!std::is_same_v<Condition, known<false>>), false)) || ...));
  return reachable<type_list<>, form_row<Engine, Condition>...>::template plan<Destination>(source, images, index);
}

}  // namespace gpuimg::detail
