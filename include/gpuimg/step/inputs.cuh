// Walking a step's inputs, and what follows from them for a whole chain.
#pragma once

#include <gpuimg/step/traits.cuh>

namespace gpuimg {

/// Names all the images that a step of your own reads: `using inputs = gpuimg::inputs<&step::source, &step::guide>;`.
/// `copy` checks each of them, and each follows the batch. A step that reads only `source` need not say so.
template <auto... Members>
struct inputs {};

namespace detail {

template <class Image>
using source_t = std::remove_cvref_t<decltype(Image::source)>;

/// Each `Input::of(step)` is one input.
template <class... Input>
struct input_list {
  static constexpr int count = sizeof...(Input);
};

template <auto Member>
struct declared_input {
  template <class Step>
  GPUIMG_DETAIL_INLINE static auto& of(Step& step) {
    return step.*Member;
  }
};

// Without a declaration the inputs are `source` and `second`. They may be references, which have no member pointer.
struct source_input {
  template <class Step>
  GPUIMG_DETAIL_INLINE static auto& of(Step& step) {
    return step.source;
  }
};
struct second_input {
  template <class Step>
  GPUIMG_DETAIL_INLINE static auto& of(Step& step) {
    return step.second;
  }
};

template <auto... Members>
input_list<declared_input<Members>...> list_declared(gpuimg::inputs<Members...>);

template <class Step>
GPUIMG_HOST_DEVICE constexpr auto list_inputs() {
  constexpr bool source = requires(Step step) { requires readable_image<std::remove_cvref_t<decltype(step.source)>>; };
  constexpr bool second = requires(Step step) { requires readable_image<std::remove_cvref_t<decltype(step.second)>>; };
  if constexpr (requires(typename Step::inputs declared) { detail::list_declared(declared); }) {
    return decltype(detail::list_declared(typename Step::inputs{})){};
  } else if constexpr (source) {
    return std::conditional_t<second, input_list<source_input, second_input>, input_list<source_input>>{};
  } else {
    return std::conditional_t<second, input_list<second_input>, input_list<>>{};
  }
}

template <class Step>
using inputs_of = decltype(list_inputs<std::remove_const_t<Step>>());

template <class Step, class Input>
using input_t = std::remove_cvref_t<decltype(Input::of(std::declval<Step&>()))>;

GPUIMG_DETAIL_ANY_SPACE
template <class Step, class Visit, class... Input>
GPUIMG_DETAIL_INLINE void visit_inputs([[maybe_unused]] Step& step, [[maybe_unused]] Visit& visit,
                                       input_list<Input...>) {
  [[maybe_unused]] int position = 0;
  (visit(Input::of(step), position++), ...);
}

/// Calls `visit(input, position)` for each input of `step`. The source has position 0.
template <class Step, class Visit>
GPUIMG_DETAIL_INLINE void each_input(Step& step, Visit visit) {
  visit_inputs(step, visit, inputs_of<Step>{});
}

/// What holds for a step or for anything under it.
struct chain_facts {
  bool on_host = false;
  bool on_device = false;
  bool is_batch = false;
  bool needs_index = false;
  bool sizes_vary = false;
  bool calls_user = false;

  GPUIMG_HOST_DEVICE constexpr chain_facts operator|(chain_facts other) const {
    return {on_host || other.on_host,         on_device || other.on_device,   is_batch || other.is_batch,
            needs_index || other.needs_index, sizes_vary || other.sizes_vary, calls_user || other.calls_user};
  }
};

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr chain_facts find_facts(input_list<Input...>);

template <class Image>
inline constexpr chain_facts facts_of = find_facts<std::remove_const_t<Image>>(inputs_of<Image>{});

/// Whether `Image` stands for many images.
template <class Image>
inline constexpr bool is_batch = facts_of<Image>.is_batch;

/// Whether it must be told which image it is making: a batch must, and so must a chain with `per_image` values.
template <class Image>
inline constexpr bool needs_index = facts_of<Image>.needs_index;

/// Whether the images of a batch may differ in the size of any step.
template <class Image>
inline constexpr bool sizes_vary = facts_of<Image>.sizes_vary;

/// Whether any memory under `Image` lies in `Space`.
template <class Image, memory_space Space>
inline constexpr bool reads_from = Space == memory_space::host ? facts_of<Image>.on_host : facts_of<Image>.on_device;

template <class Image>
concept user_step = !declared_step<Image> && !stored_image<Image>;

// A batch in a member that the user has not declared would stay at its first image. C++ cannot list a struct's members,
// but it can initialize them: a `member_probe` converts to anything, and `noexcept` tells what it was converted to.

template <class Member>
inline constexpr bool follows_batch = false;
template <readable_image Member>
inline constexpr bool follows_batch<Member> = needs_index<Member>;

template <bool Asks>
struct member_probe {
  template <class Member>
  GPUIMG_HOST_DEVICE operator Member() const noexcept(!Asks || !follows_batch<std::remove_cv_t<Member>>);
};

template <class Step, int Asked, int... Position>
inline constexpr bool initializes_quietly = noexcept(Step{member_probe<Position == Asked>{}...});

/// How many members of an aggregate follow a batch. It looks at no more than the first `Position`s.
template <class Step, int... Position>
GPUIMG_HOST_DEVICE constexpr int count_batch_members(std::integer_sequence<int, Position...>) {
  if constexpr (sizeof...(Position) == 0 || !std::is_aggregate_v<Step>) {
    return 0;
  } else if constexpr (requires { Step{member_probe<(Position < 0)>{}...}; }) {
    return initializes_quietly<Step, -1, Position...> * (int(!initializes_quietly<Step, Position, Position...>) + ...);
  } else {
    return count_batch_members<Step>(std::make_integer_sequence<int, sizeof...(Position) - 1>{});
  }
}

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr chain_facts find_facts(input_list<Input...>) {
  if constexpr (stored_image<Image>) {
    constexpr chain_facts own{.on_host = Image::space == memory_space::host,
                              .on_device = Image::space == memory_space::device};
    return own;
  } else {
    if constexpr (user_step<Image>) {
      static_assert(count_batch_members<Image>(std::make_integer_sequence<int, 16>{}) <=
                        (0 + ... + int(needs_index<input_t<Image, Input>>)),
                    "gpuimg: this step holds a batch that it does not declare. Name all its images in it, as in: "
                    "using inputs = gpuimg::inputs<&my_step::source, &my_step::guide>;");
    }
    constexpr step_traits traits = traits_of_step<Image>;
    constexpr chain_facts own{.is_batch = traits.updates == updating::picks_image,
                              .needs_index = traits.updates >= updating::picks_image,
                              .sizes_vary = traits.sizes_differ,

                              .calls_user = traits.calls_user};
    return (own | ... | facts_of<input_t<Image, Input>>);
  }
}

}  // namespace detail
}  // namespace gpuimg
