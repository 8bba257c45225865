// What the compiler knows of a neighbourhood's sides, so that it can leave out the forms that cannot be reached.
#pragma once

#include <gpuimg/core/neighbourhood.cuh>
#include <gpuimg/detail/step/filtered.cuh>
#include <gpuimg/detail/step/stages.cuh>
#include <gpuimg/detail/step/stencilled.cuh>

namespace gpuimg::detail {

/// A stencil or a window filter whose sides are both from `Least` to `Most`.
template <class Filter, int Least, int Most, bool IsRectangle>
struct bounded : Filter {
  status check() const {
    const auto [width, height] = this->sides;
    if (status result = Filter::check(); !result || (min_of(width, height) >= Least && max_of(width, height) <= Most))
      return result;
    return failure(status_code::bad_size, "sides of %dx%d were compiled as from %d to %d", width, height, Least, Most);
  }
};

template <class Filter>
struct known_sides {
  static constexpr int least = 1;
  static constexpr int most = max_neighbourhood;
  static constexpr bool may_be_rectangle = true;
  static constexpr bool may_be_shaped = true;
};

template <class Filter, int Least, int Most, bool IsRectangle>
struct known_sides<bounded<Filter, Least, Most, IsRectangle>> {
  static constexpr int least = Least;
  static constexpr int most = Most;
  static constexpr bool may_be_rectangle = IsRectangle;
  static constexpr bool may_be_shaped = !IsRectangle;
};

/// The same filter for one channel, if it has such a form. The two have the same members.
template <class Filter>
struct one_channel_of {};
template <class Filter>
  requires requires { typename Filter::of_one_channel; }
struct one_channel_of<Filter> : std::type_identity<typename Filter::of_one_channel> {};
template <class Filter, int Least, int Most, bool IsRectangle>
  requires requires { typename Filter::of_one_channel; }
struct one_channel_of<bounded<Filter, Least, Most, IsRectangle>>
    : std::type_identity<bounded<typename Filter::of_one_channel, Least, Most, IsRectangle>> {};

template <class Step>
struct known_sides_of : known_sides<void> {};
template <class Source, class Stencil>
struct known_sides_of<stencilled<Source, Stencil>> : known_sides<Stencil> {};
template <class Source, class Filter>
struct known_sides_of<filtered<Source, Filter>> : known_sides<Filter> {};

/// `chain` with those bounds on each neighbourhood that lies above `Source`.
template <class Source, int Least, int Most, bool IsRectangle, class Chain>
auto with_known_sides(const Chain& chain) {
  const auto again = [](const auto& input, auto...) {
    return with_known_sides<Source, Least, Most, IsRectangle>(input);
  };
  if constexpr (sampler_count<Chain> <= sampler_count<Source>) {
    return chain;
  } else if constexpr (instance_of<Chain, stencilled>) {
    return stencilled{again(chain.source), bounded<decltype(chain.stencil), Least, Most, IsRectangle>{chain.stencil}};
  } else if constexpr (instance_of<Chain, filtered>) {
    return filtered{again(chain.source), bounded<decltype(chain.filter), Least, Most, IsRectangle>{chain.filter}};
  } else {
    return with_each_input(chain, again);
  }
}

}  // namespace gpuimg::detail
