// A measure or a whole-image algorithm of a chain equals that of the chain's stored result. Each is tried after one
// core.
#include "support/chain_property.cuh"

namespace {

template <int Ending>
void require_ending(unsigned seed) {
  using namespace chains;
  constexpr int core = first_core + Ending % core_count;
  CAPTURE(Ending, core, seed);
  static const auto spare = noise<uchar4>({8, 8});
  dice roll(seed);
  // Half of the results fill several of a measure's tiles.
  const gi::extent size =
      seed % 2 == 0 ? gi::extent{roll.from(280, 320), 140} : gi::extent{roll.from(5, 90), roll.from(5, 40)};
  const trial at{seed, true, {size}};  // With that choice inside these braces, nvcc 13.0 crashes.
  const auto source = noise<uchar3>(at.sizes[0], seed);
  const auto step = [&](auto memory) { return step_for<core>(at, 0, memory); };
  const auto stored = split(source, step(gi::host_view<const uchar4>()));
  const auto end = [&](const auto& image, auto out) {
    return with_workspace(out, [&](gi::workspace& work) { return std::get<Ending>(endings)(image, out, work); });
  };
  const gi::extent room{std::max(stored.size.width + 1, 400), stored.size.height + 1};
  const only_placings only({roll.layout()});
  require_same(run<double>(
                   room, [&](auto in, auto memory, auto out) { return end(in | step(memory), out); }, source, spare),
               run<double>(room, end, stored));
}

}  // namespace

TEST_CASE("A measure or an algorithm at the end of a chain equals that of the stored result") {
  []<int... Ending>(std::integer_sequence<int, Ending...>) {
    for (unsigned seed = 0; seed < 4; ++seed) (require_ending<Ending>(seed + 4 * Ending), ...);
  }(std::make_integer_sequence<int, std::tuple_size_v<decltype(chains::endings)>>{});
}
