// The forms of an engine that a chain may need, and the plan of the one that its parameters picked.
#pragma once

#include <gpuimg/detail/block/engine.cuh>

namespace gpuimg::detail {

template <class... Engine>
class engine_choice {
 public:
  template <class Chosen>
  engine_choice(Chosen, const typename Chosen::plan& plan) {
    static_cast<void>(((std::is_same_v<Engine, Chosen> || (++chosen_, false)) || ...));
    ::new (plan_) typename Chosen::plan(plan);
  }

  /// Calls `visit(engine, plan)`.
  template <class Visit>
  GPUIMG_DETAIL_INLINE void visit(Visit visit) const {
    with_plan(plan_, visit);
  }

  GPUIMG_DETAIL_INLINE extent tile() const {
    extent size{};
    visit([&](auto, const auto& plan) { size = plan.tile(); });
    return size;
  }

  /// As `visit`, but the plan may be changed.
  template <class Change>
  GPUIMG_DETAIL_INLINE void change(Change change_plan) {
    with_plan(plan_, change_plan);
  }

  /// For another image of a batch whose sizes vary.
  template <class Source>
  GPUIMG_DETAIL_INLINE void replan([[maybe_unused]] const Source& source) {
    change([&]<class Chosen>(Chosen, [[maybe_unused]] auto& plan) {
      if constexpr (Chosen::traits.replans) Chosen::replan(plan, source);
    });
  }

 private:
  GPUIMG_DETAIL_ANY_SPACE
  template <class Byte, class Visit>
  GPUIMG_DETAIL_INLINE void with_plan(Byte* bytes, Visit visit) const {
    int index = 0;
    ((sizeof...(Engine) == 1 || index++ == chosen_
          ? visit(Engine{}, *reinterpret_cast<same_const_t<Byte, typename Engine::plan>*>(bytes))
          : void()),
     ...);
  }

  static constexpr std::size_t plan_bytes = [] {
    std::size_t most = 0;
    ((most = max_of(most, sizeof(typename Engine::plan))), ...);
    return most;
  }();

  int chosen_ = 0;
  alignas(std::int64_t) unsigned char plan_[plan_bytes] = {};
};

/// What `Chooser::choose` gives. A type names the chooser and not this, since each form repeats the whole chain, and
/// names would grow exponentially with its stages.
template <class Chooser, class Source, class Destination>
using choice_by = decltype(Chooser::template choose<Destination>(std::declval<const Source&>(), 1));

}  // namespace gpuimg::detail
