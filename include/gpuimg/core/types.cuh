// Small questions about types.
#pragma once

#include <gpuimg/core/config.cuh>

namespace gpuimg::detail {

template <class... T>
struct type_list {
  static constexpr int count = sizeof...(T);
};

template <class T, class... Candidate>
concept among = (std::is_same_v<T, Candidate> || ...);

template <class T, template <class...> class Template>
inline constexpr bool instance_of = false;
template <template <class...> class Template, class... Argument>
inline constexpr bool instance_of<Template<Argument...>, Template> = true;

template <class From, class To>
using same_const_t = std::conditional_t<std::is_const_v<From>, const To, To>;

template <class Given, class Otherwise>
using unless_void = std::conditional_t<std::is_void_v<Given>, Otherwise, Given>;

}  // namespace gpuimg::detail
