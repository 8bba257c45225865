// Turns a chain of several sampling steps into three cases: as one kernel, with a workspace, and step by step.
#pragma once

#include "case_list.cuh"

namespace bench {

namespace views = gi::views;

/// Stands for the count of a chain over one image.
struct alone {};

template <class View>
View stacked(View view, alone) {
  return view;
}

/// Memory for what step number `step` writes, a part of each of `count` images.
template <class P, class Count>
auto between_steps(int step, gi::extent size, [[maybe_unused]] Count count) {
  static auto& memory = *new gi::image<uint4>({1 << 23, 2});
  if constexpr (!std::is_same_v<Count, alone>) size.height *= count;
  return stacked(gi::image_view<P>(reinterpret_cast<P*>(memory.subview({0, step % 2, 1, 1}).data()), size), count);
}

template <class Source, class Destination, class Count, class Step, class... Later>
gi::status step_by_step(const Source& in, const Destination& out, Count count, cudaStream_t stream, const Step& step,
                        const Later&... later) {
  const auto chain = in | step;
  if constexpr (sizeof...(Later) == 0) {
    return gi::copy(chain, out, stream);
  } else {
    const auto next = between_steps<gi::pixel_t<decltype(chain)>>(sizeof...(Later), chain.size(), count);
    gi::copy(chain, next, stream).check();
    return step_by_step(next, out, count, stream, later...);
  }
}

/// `sizes` are those of all `count` images, one below the other. The host works with a workspace.
template <class P, class Count, class... Step>
void add_chain(case_list& cases, const std::string& name, shape sizes, Count count, Step... steps) {
  const auto add = [&](const char* suffix, auto on_device) {
    cases.add<P>(name + suffix, sizes, [=](auto in, auto out, cudaStream_t stream) {
      if constexpr (decltype(in)::space == gi::memory_space::host) {
        return gi::copy((stacked(in, count) | ... | steps), stacked(out, count), workspace_for(stream));
      } else {
        return on_device(stacked(in, count), stacked(out, count), stream);
      }
    });
  };
  add("", [=](auto in, auto out, auto stream) { return gi::copy((in | ... | steps), out, stream); });
  add("_workspace",
      [=](auto in, auto out, auto stream) { return gi::copy((in | ... | steps), out, workspace_for(stream)); });
  add("_steps", [=](auto in, auto out, auto stream) { return step_by_step(in, out, count, stream, steps...); });
}

}  // namespace bench
