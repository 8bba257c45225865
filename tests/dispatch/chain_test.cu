#include "support/chain_property.cuh"
#include "support/fusion.cuh"

namespace views = gi::views;

chains::lone_step chains::alone(int index) {
  return [&]<int... Index>(std::integer_sequence<int, Index...>) {
    return std::array{run_alone<Index>...}[index];
  }(std::make_integer_sequence<int, first_survey + survey_count>{});
}

namespace {

template <class Image>
concept takes_writes = requires(Image image, gi::pixel_t<Image> value) { image(0, 0) = value; };
template <class Image>
concept takes_fractions = requires(Image image) { image(1.5F, 2); } || requires(Image image) { image(1, 2.5); };

/// A write that compiled would be lost, and a fraction cut off.
template <class Image>
concept only_read = !takes_writes<Image> && !takes_fractions<Image>;

static_assert(takes_writes<gi::host_view<float3>> && !takes_fractions<gi::host_view<float3>>);
static_assert(takes_writes<gi::host_image<float3>> && !takes_fractions<gi::host_image<float3>>);
static_assert(only_read<gi::host_view<const float3>> && only_read<gi::host_planar_view<float3>>);
static_assert(only_read<gi::host_yuv_view<gi::nv12>> && only_read<decltype(gi::host_yuv_view<gi::nv12>().subview({}))>);

/// The kernels are compiled only with GPUIMG_ALL_CHAINS. Without it, the GPU meets these steps in the chain property.
template <int Index>
void require_step_equals_pixels(unsigned seed) {
  using namespace chains;
  static const auto spare = spare_picture();
  const gi::host_view<const uchar4> all_spare(reinterpret_cast<const uchar4*>(spare.bytes.data()), spare_size);
  dice roll(seed);
  // The plain form of a step that is made of several takes the product of their taps.
  const gi::extent size = Index < first_other ? gi::extent{roll.length(560) + 4, roll.length(100) + 4}
                                              : gi::extent{roll.from(5, 30), roll.from(5, 12)};
  const trial at{seed, false, {size}};
  const auto source = noise<uchar3>(size, seed);
  rgb_image plain(size);
  std::memcpy(plain.data(), source.bytes.data(), source.bytes.size());
  const auto chain = std::as_const(plain) | step_for<Index>(at, 0, all_spare);
  static_assert(only_read<decltype(chain)>);
  const auto expected = draw(chain.size(), chain);
  if constexpr (all_chains) {
    const only_placings only({roll.layout()});
    const auto write = [&](auto in, auto memory, auto out) {
      return gi::copy(in | step_for<Index>(at, 0, memory), out);
    };
    require_same(run<uchar3>(chain.size(), write, source, part_of(spare, {0, 0, size.width + 256, size.height + 28})),
                 expected);
  } else {
    require_same(draw(chain.size(), alone(Index)(plain, at, 0, all_spare, 0).view()), expected);
  }
}

}  // namespace

TEST_CASE("In random cases every operation equals its plain form") {
  constexpr auto each = []<int... Index>(std::integer_sequence<int, Index...>) {
    return std::array{require_step_equals_pixels<Index>...};
  }(std::make_integer_sequence<int, chains::first_survey>{});
  for (const unsigned seed : random_seeds()) {
    CAPTURE(seed, seed % each.size());
    each[seed % each.size()](seed);
  }
}

TEST_CASE("A neighbourhood does not see what a crop or a pad before it has cut off") {
  const auto square =
      draw({64, 64}, [](int x, int y) { return std::uint8_t(x >= 24 && x < 40 && y >= 24 && y < 40 ? 0 : 255); });
  const auto black = draw({16, 16}, [](int, int) { return std::uint8_t(0); });
  const auto require_black = [&](const auto& cut) {
    require_same(square >> (cut | views::gaussian_blur({5, 5})), black);
    require_same(square >> (cut | views::dilate()), black);
  };
  require_black(views::crop({24, 24, 16, 16}));
  require_black(views::pad({16, 16}, {-24, -24}));
}

TEST_CASE("A chain of moves and per-pixel steps equals its steps") {
  require_fused_equals_steps(noise<uchar3>({333, 41}), views::flip(gi::axis::both),
                             views::brightness_contrast(0.1, 1.3), views::crop({7, 2, 290, 30}),
                             views::convert<float3>(), views::flip(gi::axis::x));
}

TEST_CASE("A resize between other steps equals its steps") {
  const auto source = noise<uchar3>({333, 141});
  for (const gi::extent size : {gi::extent{150, 40}, gi::extent{401, 203}}) {
    require_fused_equals_steps(source, views::crop({10, 5, 300, 120}), views::flip(gi::axis::both), views::resize(size),
                               views::crop({3, 1, 141, 37}), views::flip(gi::axis::both), views::convert<float3>(),
                               views::normalize({0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}));
  }
}

TEST_CASE("Every kind of filter equals its steps and its pixel-by-pixel form") {
  const auto source = noise<uchar3>({133, 91});
  const auto with_filter = [&](gi::extent size, auto filter) {
    require_fused_equals_steps(source, views::crop({3, 5, 120, 80}), views::resize(size, filter),
                               views::flip(gi::axis::both), views::convert<float>());
    require_fused_equals_steps(noise<float>(source.size), views::resize(size, filter));
  };
  for (const gi::extent size : {gi::extent{41, 19}, gi::extent{150, 97}, gi::extent{50, 31}, gi::extent{2, 1}}) {
    with_filter(size, gi::filter::cubic);
    with_filter(size, gi::filter::area);
    with_filter(size, gi::filter::pillow_bicubic);
  }
}

TEST_CASE("A rotation between other steps equals its steps") {
  require_fused_equals_steps(noise<uchar3>({260, 200}), views::flip(gi::axis::x), views::convert<std::uint8_t>(),
                             views::rotate(gi::degrees(25)), views::flip(gi::axis::both),
                             views::crop({11, 3, 240, 190}));
}

TEST_CASE("A chain of several sampling steps equals its steps") {
  const auto source = noise<uchar3>({90, 70});
  require_fused_equals_steps(source, views::resize({120, 50}, gi::filter::pillow_bilinear),
                             views::rotate(gi::degrees(-40)), views::transpose());
  require_fused_equals_steps(source, views::transpose(), views::rotate(gi::degrees(10)), views::resize({33, 99}));
}

TEST_CASE("A second input may be a chain, and may follow a resize") {
  const auto canvas = noise<uchar3>({90, 70}, 1);
  const auto sprite = noise<uchar4>({30, 20}, 2);
  const auto grow = views::resize({200, 100});
  const auto turn = views::rotate({60, 60}, {gi::degrees(30), 1.5});
  const auto fused = run<uchar3>(
      {200, 100},
      [&](auto under, auto top, auto out) { return gi::copy(under | grow | views::over(top | turn, {150, -9}), out); },
      canvas, sprite);
  require_same(fused,
               run(canvas >> grow, [](auto top, auto out) { return gi::over(top, out, {150, -9}); }, sprite >> turn));
}
