// A chain equals its steps run one by one: each kind of step before and after each core, in one kind of memory.
//
// Every triple in every layout would take hours to compile. So a (step, core) is tried with one step after it, chosen
// so that each (core, step) also comes up once. A third of the chains run with a workspace, and the rest as one kernel.
// Each of the `others` is tried in either way, and each of the `surveys` between two cores.
//
// By default every second pair is tried, the four layouts share the chains, and one in four of those is compiled for
// the GPU too. That still puts each step before and after several cores. GPUIMG_ALL_CHAINS takes all in every layout.
#pragma once

#include <array>

#include "batches.cuh"
#include "chain_steps.cuh"
#include "splitting.cuh"

namespace chains {

template <class Byte, class P>
using like = std::conditional_t<std::is_const_v<Byte>, const P, P>;

// A layout makes images of `size` from an image of `bytes(size)`.

struct interleaved {
  static constexpr int number = 0;
  static gi::extent bytes(gi::extent size) { return {3 * size.width, size.height}; }
  template <class Byte, gi::memory_space Space>
  static auto of(gi::basic_view<Byte, Space> memory, gi::extent size) {
    return gi::basic_view<like<Byte, uchar3>, Space>(reinterpret_cast<like<Byte, uchar3>*>(memory.data()), size,
                                                     memory.pitch());
  }
};

struct planar {
  static constexpr int number = 1;
  static gi::extent bytes(gi::extent size) { return {size.width, 3 * size.height}; }
  template <class Byte, gi::memory_space Space>
  static auto of(gi::basic_view<Byte, Space> memory, gi::extent size) {
    return gi::basic_planar_view<like<Byte, uchar3>, Space>(memory.data(), size, memory.pitch());
  }
};

struct video {
  static constexpr int number = 2;
  static gi::extent bytes(gi::extent size) { return frame_bytes(size); }
  template <class Byte, gi::memory_space Space>
  static auto of(gi::basic_view<Byte, Space> memory, gi::extent size) {
    // Within one colour space a chain keeps the samples, which its steps run one by one through RGB cannot.
    const auto space = std::is_const_v<Byte> ? gi::yuv_space::bt709_full : gi::yuv_space::bt601_full;
    return gi::basic_yuv_view<like<Byte, gi::nv12>, Space>(memory.data(), size, memory.pitch(), space);
  }
};

struct batched {
  static constexpr int number = 3;
  static gi::extent bytes(gi::extent size) { return {3 * size.width, 2 * size.height}; }
  template <class Byte, gi::memory_space Space>
  static auto of(gi::basic_view<Byte, Space> memory, gi::extent size) {
    return gi::batch_view(interleaved::of(memory, size), 2, memory.pitch() * size.height);
  }
};

inline constexpr auto all_steps = std::tuple_cat(run_steps, cores, others, surveys);
inline constexpr int core_count = std::tuple_size_v<decltype(cores)>;
inline constexpr int other_count = std::tuple_size_v<decltype(others)>;
inline constexpr int first_core = std::tuple_size_v<decltype(run_steps)>;
inline constexpr int first_other = first_core + core_count;
inline constexpr int first_survey = first_other + other_count;
inline constexpr int survey_count = std::tuple_size_v<decltype(surveys)>;

#ifdef GPUIMG_ALL_CHAINS
inline constexpr bool all_chains = true;
#else
inline constexpr bool all_chains = false;
#endif

struct trial {
  unsigned seed;
  bool has_workspace;
  gi::extent sizes[4];  ///< Of the source, and after each step.
};

/// Step `Index`, at `place` in the chain. One trial gives one step there.
template <int Index, gi::memory_space Space>
auto step_for(const trial& at, int place, gi::basic_view<const uchar4, Space> spare, int first_image = 0) {
  setting<Space> given{at.sizes[place], spare, dice(at.seed + place), at.has_workspace, first_image};
  return std::get<Index>(all_steps)(given);
}

using rgb_image = gi::host_image<uchar3>;
using lone_step = rgb_image (*)(const rgb_image&, const trial&, int place, gi::host_view<const uchar4> spare,
                                int image);

template <int Index>
rgb_image run_alone(const rgb_image& source, const trial& at, int place, gi::host_view<const uchar4> spare, int image) {
  const auto chain = source | step_for<Index>(at, place, spare, image);
  rgb_image result(chain.size());
  gi::copy(chain, result, gi::workspace()).check();
  return result;
}

/// A step by itself. It is compiled once, in chain_test.cu.
lone_step alone(int index);

using fused_run = picture<std::uint8_t> (*)(const trial&, const picture<std::uint8_t>& source,
                                            const picture<uchar4>& spare);

template <class Layout, bool HasWorkspace, bool OnGpu, int First, int Second, int Third>
picture<std::uint8_t> run_fused(const trial& at, const picture<std::uint8_t>& source, const picture<uchar4>& spare) {
  const auto write = [&](auto in, auto memory, auto out) {
    const auto chain = Layout::of(in, at.sizes[0]) | step_for<First>(at, 0, memory) | step_for<Second>(at, 1, memory) |
                       step_for<Third>(at, 2, memory);
    if constexpr (HasWorkspace) {
      return copy_with_workspace(chain, Layout::of(out, at.sizes[3]));
    } else {
      return gi::copy(chain, Layout::of(out, at.sizes[3]));
    }
  };
  return run<std::uint8_t, OnGpu>(picture<std::uint8_t>(Layout::bytes(at.sizes[3])), write, source, spare);
}

template <class Images>
auto image_at(const Images& images, [[maybe_unused]] int index) {
  if constexpr (requires { images.count(); }) {
    return images[index];
  } else {
    return images;
  }
}

/// The source is noise, so whatever a crop or a pad cuts off differs from what it keeps.
template <class Layout>
void require_chain(std::array<int, 3> steps, bool has_workspace, fused_run fused, unsigned seed) {
  static const auto all_spare = spare_picture();
  const gi::host_view<const uchar4> spare(reinterpret_cast<const uchar4*>(all_spare.bytes.data()), spare_size);
  CAPTURE(steps[0], steps[1], steps[2], has_workspace, seed);
  dice roll(seed);
  // A core under another may be worked out anew for each tap, so most of those chains get small images.
  const bool nests = std::ranges::count_if(steps, [](int index) { return index > first_core; }) > 1 && seed % 4 > 0;
  trial at{seed * 3,
           has_workspace,
           {nests ? gi::extent{roll.from(5, 30), roll.from(5, 14)} : gi::extent{roll.from(5, 320), roll.from(5, 50)}}};
  const auto source = noise<std::uint8_t>(Layout::bytes(at.sizes[0]), seed);
  const auto sources = Layout::of(gi::host_view<const std::uint8_t>(source.bytes.data(), source.size), at.sizes[0]);

  std::vector<rgb_image> results;
  for (int index = 0; index < (std::is_same_v<Layout, batched> ? 2 : 1); ++index) {
    rgb_image image(at.sizes[0]);
    gi::copy(image_at(sources, index), image).check();
    for (int k = 0; k < 3; ++k) {
      image = alone(steps[k])(image, at, k, spare, index);
      at.sizes[k + 1] = image.size();
    }
    results.push_back(std::move(image));
  }
  picture<std::uint8_t> expected(Layout::bytes(at.sizes[3]));
  const auto written = Layout::of(gi::host_view<std::uint8_t>(expected.bytes.data(), expected.size), at.sizes[3]);
  for (int index = 0; index < std::ssize(results); ++index) gi::copy(results[index], image_at(written, index)).check();

  gi::extent needed{256, 28};  // For the table and the cube.
  for (const gi::extent size : at.sizes)
    needed = {std::max(needed.width, size.width + 4), std::max(needed.height, size.height + 4)};
  const only_placings only({roll.layout()});
  require_same(fused(at, source, part_of(all_spare, {0, 0, needed.width, needed.height})), expected);
}

template <class Layout, bool HasWorkspace, bool OnGpu, int... Step>
void require_in_rounds(unsigned number) {
  for (unsigned round = 0; round < 8; ++round)
    require_chain<Layout>({Step...}, HasWorkspace, run_fused < Layout, HasWorkspace, OnGpu || all_chains, Step... >,
                          8 * number + round);
}

template <class Layout, int Pair>
void require_pair_if_ours() {
  constexpr int before = Pair % first_other;
  constexpr int core = Pair / first_other;
  if constexpr (all_chains || (before + core) % 8 == 2 * Layout::number) {
    constexpr int after = (before + 2 * core + 1 + (all_chains ? 4 * Layout::number : 0)) % first_other;
    constexpr bool has_workspace = (before + 2 * (first_core + core) + Layout::number) % 3 == 0;
    require_in_rounds<Layout, has_workspace, (core + Layout::number) % 4 == 0, before, first_core + core, after>(Pair);
  }
}

/// An even `Turn` goes between a core and a run step with a workspace, and an odd one between run steps as one kernel.
template <class Layout, int Turn>
void require_other_if_ours() {
  if constexpr (all_chains || (Turn + Turn / 4) % 4 == Layout::number) {
    constexpr bool has_workspace = Turn % 2 == 0;
    constexpr int before = has_workspace ? first_core + (Turn + 1) % core_count : Turn % first_core;
    require_in_rounds<Layout, has_workspace, Turn % 5 == 0, before, first_other + Turn / 2, (Turn + 3) % first_core>(
        1000 + Turn);
  }
}

template <class Layout, int Survey>
void require_survey_if_ours() {
  if constexpr (all_chains || (Survey + 1) % 4 == Layout::number)
    require_in_rounds<Layout, true, Survey == 3, first_core + 4 - Survey, first_survey + Survey,
                      first_core + (1 + 4 * Survey) % core_count>(2000 + Survey);
}

template <class Layout>
void require_chains_equal_their_steps() {
  []<int... Pair, int... Turn, int... Survey>(std::integer_sequence<int, Pair...>, std::integer_sequence<int, Turn...>,
                                              std::integer_sequence<int, Survey...>) {
    (require_pair_if_ours<Layout, Pair>(), ...);
    (require_other_if_ours<Layout, Turn>(), ...);
    (require_survey_if_ours<Layout, Survey>(), ...);
  }(std::make_integer_sequence<int, first_other * core_count>{}, std::make_integer_sequence<int, 2 * other_count>{},
    std::make_integer_sequence<int, survey_count>{});
}

}  // namespace chains
