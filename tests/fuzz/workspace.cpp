// Chains that are split into launches, with memory of any size and alignment. What `scratch_bytes` asks for must be
// enough, and with less a call either gives the same pixels or writes nothing.
#include "fuzzed.cuh"

namespace {

namespace views = gi::views;

using grey = picture<std::uint8_t>;

template <class Step>
grey after(const grey& source, const Step& step) {
  const auto chain = view_of(source) | step;
  grey result(chain.size());
  gi::copy(chain, view_of(result), gi::workspace()).check();
  return result;
}

grey one_by_one(const grey& source) { return source; }

template <class Step, class... Later>
grey one_by_one(const grey& source, const Step& step, const Later&... later) {
  return one_by_one(after(source, step), later...);
}

template <class... Step>
void try_chain(fuzzed& input, const grey& source, const Step&... steps) {
  const grey expected = one_by_one(source, steps...);

  // The source and the destination share one image, where they may lie on each other.
  const gi::point corner{input.from(0, source.size.width), input.from(0, source.size.height)};
  grey memory({source.size.width + expected.size.width, source.size.height + expected.size.height});
  const auto from = view_of(memory).subview({0, 0, source.size.width, source.size.height});
  const auto to = view_of(memory).subview({corner.x, corner.y, expected.size.width, expected.size.height});
  gi::copy(view_of(source), from).check();
  const grey before = memory;

  const auto chain = (from | ... | steps);
  const std::size_t needed = gi::scratch_bytes(chain, to);
  const std::size_t lacking = input.ConsumeBool() ? std::min<std::size_t>(input.from(1, 999), needed) : 0;
  const int offset = input.from(1, 256);
  std::vector<std::uint8_t> scratch(offset + needed - lacking, 0xff);
  const gi::status result = gi::copy(chain, to, gi::workspace(scratch.data() + offset, needed - lacking));
  if (result) {
    require(are_equal(to, view_of(expected)), "a chain equals its steps");
  } else {
    require(lacking > 0 && result.code() == gi::status_code::out_of_memory, "what scratch_bytes asks for is enough");
    require(memory.bytes == before.bytes, "a call that is refused writes nothing");
  }
}

}  // namespace

void try_input(fuzzed& input) {
  const auto size = [&] { return input.size({90, 40}); };
  // Some are too wide for one kernel.
  const auto side = [&] { return 2 * input.from(0, input.from(0, 7) == 7 ? 200 : 4) + 1; };
  const auto taps = [&] { return gi::extent{side(), side()}; };
  const auto shape = [&] { return side() > 7 ? gi::shape::cross : gi::shape::rectangle; };
  const int kind = input.from(0, 4);
  const grey source = input.image<std::uint8_t>(size());
  switch (kind) {
    case 0:
      return try_chain(input, source, views::gaussian_blur(taps()), views::resize(size()), views::transpose(),
                       views::box_blur(taps()));
    case 1:
      return try_chain(input, source, views::resize(size()), views::top_hat(taps(), shape()), views::transpose());
    case 2:
      return try_chain(input, source, views::dilate(taps(), shape()), views::equalize(), views::resize(size()),
                       views::clahe(2, input.size({4, 4})));
    case 3:
      return try_chain(input, source, views::blend(view_of(source) | views::box_blur(taps()), 0.3),
                       views::pad(size(), {input.from(-9, 9), 1}, gi::border::reflect), views::gaussian_blur(taps()));
    default:
      return try_chain(input, source, views::flip(gi::axis::x), views::gamma(0.8));
  }
}
