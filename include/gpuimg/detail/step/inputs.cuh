// Walking a step's inputs, and what follows from them for a whole chain.
#pragma once

#include <gpuimg/detail/step/traits.cuh>

namespace gpuimg::detail {

template <class Image>
using source_t = std::remove_cvref_t<decltype(Image::source)>;

template <class Step, auto... Members>
type_list<std::remove_cvref_t<decltype(std::declval<Step>().*Members)>...> types_of(gpuimg::inputs<Members...>);

template <class Step>
concept declares_inputs = requires(typename Step::inputs declared) { detail::types_of<Step>(declared); };

/// Without a declaration, a step's one input is its `source`.
template <class Step>
concept has_only_source = !declares_inputs<Step> && readable_image<source_t<Step>>;

template <class Step>
struct input_types : std::type_identity<type_list<>> {};
template <has_only_source Step>
struct input_types<Step> : std::type_identity<type_list<source_t<Step>>> {};
template <declares_inputs Step>
struct input_types<Step> : std::type_identity<decltype(detail::types_of<Step>(typename Step::inputs{}))> {};

template <class Step>
using inputs_of = typename input_types<std::remove_const_t<Step>>::type;

GPUIMG_DETAIL_ANY_SPACE
template <class Step, class Visit, auto... Members>
GPUIMG_DETAIL_INLINE void visit_members([[maybe_unused]] Step& step, [[maybe_unused]] Visit& visit,
                                        gpuimg::inputs<Members...>) {
  [[maybe_unused]] int position = 0;
  (visit(step.*Members, position++), ...);
}

/// Calls `visit(input, position)` for each input of `step`. The source has position 0.
GPUIMG_DETAIL_ANY_SPACE
template <class Step, class Visit>
GPUIMG_DETAIL_INLINE void each_input([[maybe_unused]] Step& step, [[maybe_unused]] Visit visit) {
  if constexpr (declares_inputs<Step>) visit_members(step, visit, typename Step::inputs{});
  if constexpr (has_only_source<Step>) visit(step.source, 0);
}

/// What holds for a step or for anything under it.
struct chain_facts {
  bool on_host = false;
  bool on_device = false;
  bool is_batch = false;
  bool needs_index = false;
  bool sizes_vary = false;
  bool calls_user = false;
  bool has_values = false;  ///< For each image, in memory.
  bool surveys = false;
  bool follows_block = false;
  bool has_host_lambda = false;

  GPUIMG_HOST_DEVICE constexpr chain_facts operator|(chain_facts other) const {
    return {on_host || other.on_host,
            on_device || other.on_device,
            is_batch || other.is_batch,
            needs_index || other.needs_index,
            sizes_vary || other.sizes_vary,
            calls_user || other.calls_user,
            has_values || other.has_values,
            surveys || other.surveys,
            follows_block || other.follows_block,
            has_host_lambda || other.has_host_lambda};
  }
};

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr chain_facts find_facts(type_list<Input...>);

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

template <class Image, class... Input>
GPUIMG_HOST_DEVICE constexpr bool find_varying_size(type_list<Input...>) {
  constexpr step_traits traits = traits_of_step<Image>;
  return !traits.sets_size && (traits.sizes_differ || (find_varying_size<Input>(inputs_of<Input>{}) || ...));
}

/// Whether they may differ in the size of `Image` itself.
template <class Image>
inline constexpr bool size_varies = find_varying_size<Image>(inputs_of<Image>{});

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
GPUIMG_HOST_DEVICE constexpr chain_facts find_facts(type_list<Input...>) {
  if constexpr (stored_image<Image> && !in_shared_memory<Image>) {
    constexpr bool on_host = Image::space == memory_space::host;
    return {on_host, !on_host};
  } else {
    if constexpr (user_step<Image>) {
      static_assert(
          count_batch_members<Image>(std::make_integer_sequence<int, 16>{}) <= (0 + ... + int(needs_index<Input>)),
          "gpuimg: this step holds a batch that it does not declare. Name all its images in it, as in: "
          "using inputs = gpuimg::inputs<&my_step::source, &my_step::guide>;");
    }
    constexpr step_traits traits = traits_of_step<Image>;
    chain_facts own{.is_batch = traits.updates == updating::picks_image,
                    .needs_index = traits.updates >= updating::picks_image,
                    .sizes_vary = traits.sizes_differ || traits.steers,
                    .calls_user = traits.calls_user,
                    .has_values = traits.updates == updating::picks_value,
                    .surveys = traits.surveys,
                    .follows_block = traits.follows_block,
                    .has_host_lambda = traits.has_host_lambda};
    if constexpr (traits.stands_in) own = own | chain_facts{Image::on_host, Image::on_device};
    return (own | ... | facts_of<Input>);
  }
}

}  // namespace gpuimg::detail
