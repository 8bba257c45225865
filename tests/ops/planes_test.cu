#include "support/batches.cuh"
#include "support/frames.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;
using enum gi::chroma_siting;

template <class Layout, class Steps>
gi::extent size_after(gi::extent size, const Steps& steps) {
  return (gi::host_yuv_view<const Layout>(nullptr, size, gi::yuv_space::bt709_limited) | steps).size();
}

template <class Layout, class Steps>
samples<Layout> by_planes(const samples<Layout>& frame, gi::extent size, const Steps& steps, gi::chroma_siting siting) {
  const gi::extent to = size_after<Layout>(size, steps);
  return run<typename Layout::sample>(
      shape_of<Layout>(to).memory(),
      [&](auto in, auto out) {
        return gi::copy_planes(frame_in<Layout>(in, size) | steps, frame_in<Layout>(out, to), siting);
      },
      frame);
}

template <class Layout>
samples<Layout> plane_of(const samples<Layout>& frame, gi::extent size, int which) {
  const frame_plan shape = shape_of<Layout>(size);
  return draw(shape.size_of(which),
              [&](int x, int y) { return typename Layout::sample(shape.at(frame, which, x, y)); });
}

/// `input | steps` on the host alone.
template <class P, class Steps>
picture<P> on_host(const picture<P>& input, const Steps& steps) {
  const auto chain = gi::host_view<const P>(reinterpret_cast<const P*>(input.bytes.data()), input.size) | steps;
  return draw(chain.size(), chain);
}

/// Chroma rises evenly with the place, so each sample of the result tells where it was taken from. `back` takes a place
/// of the result to the source's, both from the outer edge.
template <class Layout, class Steps, class Back>
void require_sited(gi::extent size, const Steps& steps, Back back, double slack = 0.6) {
  const gi::extent cell = shape_of<Layout>(size).cell;
  const double rise = 6 << (shape_of<Layout>(size).bits - 8);
  for (const gi::chroma_siting siting : {jpeg, mpeg}) {
    CAPTURE(siting, size.width);
    const auto centre = [&](int x, int y) {
      return gi::position{x * cell.width + (siting == jpeg ? cell.width / 2.0 : 0.5), (y + 0.5) * cell.height};
    };
    const auto ramp = [&](int which, gi::position at) { return rise * (which == 1 ? at.x : at.y); };
    const auto luma = plane_of<Layout>(noisy_frame<Layout>(size), size, 0);
    const auto frame = frame_with<Layout>(
        size, [&](int which, int x, int y) { return which == 0 ? luma(x, y) : ramp(which, centre(x, y)); });
    const gi::extent to = size_after<Layout>(size, steps);
    const auto got = by_planes<Layout>(frame, size, steps, siting);
    int checked = 0;
    for (int which = 1; which < 3; ++which) {
      const auto plane = plane_of<Layout>(got, to, which);
      for (int n = 0; n < plane.size.width * plane.size.height; ++n) {
        const gi::point at{n % plane.size.width, n / plane.size.width};
        const gi::position from = back(centre(at.x, at.y));
        if (std::min({from.x, from.y, size.width - from.x, size.height - from.y}) < 7) continue;
        if (std::abs(plane(at.x, at.y) - ramp(which, from)) > slack)
          FAIL("chroma " << which << " at " << at.x << ", " << at.y << " is " << int(plane(at.x, at.y)) << " and not "
                         << ramp(which, from));
        ++checked;
      }
    }
    REQUIRE(checked > 20);
  }
}

}  // namespace

TEST_CASE("With JPEG's siting and even edges, each plane is what the steps make of it alone") {
  const gi::extent size{300, 70};
  const auto frame = noisy_frame<gi::nv12>(size);
  // `steps_for(2)` has the measures of luma, and `steps_for(1)` those of chroma.
  const auto require_alike = [&](auto steps_for) {
    const auto got = by_planes<gi::nv12>(frame, size, steps_for(2), jpeg);
    for (int which = 0; which < 3; ++which) {
      CAPTURE(which);
      require_same(plane_of<gi::nv12>(got, size_after<gi::nv12>(size, steps_for(2)), which),
                   on_host(plane_of<gi::nv12>(frame, size, which), steps_for(which == 0 ? 2 : 1)));
    }
  };
  require_alike([](int k) { return views::crop({3 * k, k, 141 * k, 30 * k}) | views::flip(gi::axis::both); });
  require_alike([](int k) { return views::pad({170 * k, 30 * k}, {7 * k, -2 * k}, gi::border::reflect); });
  for (int turn = 1; turn <= 8; ++turn) require_alike([&](int) { return views::orient(gi::orientation(turn)); });
  for (const gi::extent cells : {gi::extent{75, 18}, gi::extent{53, 12}, gi::extent{201, 50}, gi::extent{1, 1}}) {
    require_alike([&](int k) { return views::resize({cells.width * k, cells.height * k}); });
    require_alike(
        [&](int k) { return views::resize({cells.width * k, cells.height * k}, gi::filter::pillow_bicubic); });
  }
}

TEST_CASE("Chroma stays where it belongs, at odd sizes and offsets too") {
  for (const gi::extent size : {gi::extent{40, 36}, gi::extent{39, 35}}) {
    require_sited<gi::nv12>(size, views::crop({3, 1, 33, 30}) | views::flip(gi::axis::both),
                            [](gi::position at) { return gi::position{36 - at.x, 31 - at.y}; });
    require_sited<gi::nv12>(size, views::pad({50, 41}, {5, -1}, gi::border::reflect),
                            [](gi::position at) { return gi::position{at.x - 5, at.y + 1}; });
    for (int turn = 1; turn <= 8; ++turn) {
      const gi::affine back = gi::orientation_matrix(size, gi::orientation(turn)).inverse();
      require_sited<gi::nv12>(size, views::orient(gi::orientation(turn)), [&](gi::position at) {
        const gi::position from = back({at.x - 0.5, at.y - 0.5});
        return gi::position{from.x + 0.5, from.y + 0.5};
      });
    }
    const auto stretched = [&](gi::position at) {
      return gi::position{at.x * size.width / 91, at.y * size.height / 25};
    };
    require_sited<gi::nv12>(size, views::resize({91, 25}), stretched, 0.9);
    require_sited<gi::i422>(size, views::resize({91, 25}), stretched, 0.9);
    require_sited<gi::p010>(size, views::resize({91, 25}), stretched);
    require_sited<gi::yv12>(
        size,
        views::crop({1, 3, 37, 31}) | views::flip(gi::axis::x) | views::resize({74, 62}) | views::pad({80, 70}, {3, 5}),
        [](gi::position at) { return gi::position{38 - (at.x - 3) / 2, 3 + (at.y - 5) / 2}; }, 0.9);
    require_sited<gi::nv12>(
        size,
        views::transpose() | views::resize({50, 50}, gi::filter::linear, {2.5F, 1, 27.5F, 36}) |
            views::crop({1, 1, 48, 49}),
        [](gi::position at) { return gi::position{1 + (at.y + 1) * 0.7, 2.5 + (at.x + 1) / 2}; }, 0.9);
  }
}

TEST_CASE("Luma is what the steps make of it, and a pad has the colour of its border") {
  const gi::extent size{39, 35};
  const auto frame = noisy_frame<gi::yv12>(size);
  const auto moves = views::crop({1, 3, 37, 31}) | views::flip(gi::axis::x) | views::resize({74, 62});
  const auto got = by_planes<gi::yv12>(
      frame, size, moves | views::pad({80, 70}, {3, 5}, gi::border::constant(uchar3{255, 0, 0})), mpeg);
  // Red is 63, 102 and 240 in BT.709.
  require_same(
      plane_of<gi::yv12>(got, {80, 70}, 0),
      on_host(plane_of<gi::yv12>(frame, size, 0), moves | views::pad({80, 70}, {3, 5}, gi::border::constant(63))));
  REQUIRE(plane_of<gi::yv12>(got, {80, 70}, 1)(0, 9) == 102);
  REQUIRE(plane_of<gi::yv12>(got, {80, 70}, 2)(9, 34) == 240);
}

TEST_CASE("A warp gives luma what it gives that plane alone, and chroma stays where it belongs") {
  const gi::extent size{39, 35};
  const gi::affine forward =
      gi::affine::translate(2.5, -1) * gi::affine::rotate(gi::degrees(25), {19, 17}) * gi::affine::scale(1.3, 0.9);
  const auto undo = [](gi::affine matrix) {
    return [back = matrix.inverse()](gi::position at) {
      const gi::position from = back({at.x - 0.5, at.y - 0.5});
      return gi::position{from.x + 0.5, from.y + 0.5};
    };
  };
  require_sited<gi::nv12>(size, views::warp({51, 40}, forward), undo(forward), 0.7);
  require_sited<gi::i422>(size, views::warp({51, 40}, forward), undo(forward), 0.7);
  require_sited<gi::p010>(size,
                          views::crop({1, 1, 38, 34}) | views::warp({51, 40}, forward) | views::crop({3, 1, 45, 38}),
                          undo(gi::affine::translate(-3, -1) * forward * gi::affine::translate(-1, -1)));

  const auto frame = noisy_frame<gi::nv12>(size);
  const auto turn = [](auto outside) {
    return views::rotate(gi::degrees(45), gi::filter::cubic, gi::border::constant(outside));
  };
  const auto got = by_planes<gi::nv12>(frame, size, turn(uchar3{255, 0, 0}), mpeg);
  require_same(plane_of<gi::nv12>(got, size, 0), on_host(plane_of<gi::nv12>(frame, size, 0), turn(63)));
  REQUIRE(plane_of<gi::nv12>(got, size, 1)(0, 0) == 102);
  REQUIRE(plane_of<gi::nv12>(got, size, 2)(0, 0) == 240);
}

TEST_CASE("Between depths, each sample keeps its meaning in limited and in full range") {
  const auto require_depths = []<class From, class To>(From, To) {
    constexpr gi::extent size{2048, 2};
    const auto level = [](int which, int x, int) { return (x + 100 * which) % (1 << From::bits); };
    for (const gi::yuv_space space : {gi::yuv_space::bt709_limited, gi::yuv_space::bt709_full}) {
      const auto got = run<typename To::sample>(
          shape_of<To>(size).memory(),
          [&](auto in, auto out) {
            return gi::copy_planes(frame_in<From>(in, size, space), frame_in<To>(out, size, space), mpeg);
          },
          frame_with<From>(size, level));
      const standard from(space, From::bits);
      const standard to(space, To::bits);
      const auto expected = [&](int which, int x, int y) {
        if (which == 0) return to.black + (level(0, x, y) - from.black) / from.luma_steps * to.luma_steps;
        return to.middle + (level(which, x, y) - from.middle) / from.chroma_steps * to.chroma_steps;
      };
      require_samples<To>(got, size, expected, 1e-9);
    }
  };
  require_depths(gi::p010{}, gi::nv12{});
  require_depths(gi::yv12{}, gi::p010{});
}

TEST_CASE("Ten bits stay ten bits where a filter overshoots") {
  const gi::extent size{24, 8};
  const auto stripes = [](int, int x, int) { return x / 3 % 2 * 1023; };
  const auto grow = views::resize({60, 8}, gi::filter::cubic);
  const auto frame = frame_with<gi::i010>(size, stripes);
  const auto luma = on_host(plane_of<gi::i010>(frame, size, 0), grow);
  REQUIRE(std::ranges::max(numbers(luma).values) > 1023);
  require_near(plane_of<gi::i010>(by_planes<gi::i010>(frame, size, grow, jpeg), {60, 8}, 0),
               [&](int x, int y, int) { return std::min<int>(luma(x, y), 1023); });
  // `require_samples` holds the low six bits to zero.
  require_samples<gi::p010>(
      by_planes<gi::p010>(frame_with<gi::p010>(size, stripes), size, views::resize({24, 13}), jpeg), {24, 13}, stripes);
}

TEST_CASE("A batch of subviews goes to a batch of subviews, and leaves what is round them") {
  const gi::extent size{40, 20};
  const auto source = noise<std::uint8_t>({40, 60}, 1);
  const auto canvas = noise<std::uint8_t>({40, 60}, 2);
  const auto frames = [&](auto memory) {
    return gi::batch_view(frame_in<gi::nv12>(memory, size), 2, 30 * memory.pitch());
  };
  const auto got = run(
      canvas,
      [&](auto in, auto out) {
        return gi::copy_planes(frames(in).subview({3, 1, 30, 17}) | views::resize({12, 8}),
                               frames(out).subview({4, 6, 12, 8}), mpeg);
      },
      source);
  for (const int top : {0, 30}) {
    const auto alone = by_planes<gi::nv12>(part_of(source, {0, top, 40, 30}), size,
                                           views::crop({3, 1, 30, 17}) | views::resize({12, 8}), mpeg);
    require_same(part_of(got, {0, top, 40, 30}), draw({40, 30}, [&](int x, int y) {
                   const bool is_inside = x >= 4 && x < 16 && ((y >= 6 && y < 14) || (y >= 23 && y < 27));
                   return is_inside ? alone(x - 4, y < 20 ? y - 6 : y - 23 + 8) : canvas(x, top + y);
                 }));
  }
}

TEST_CASE("A workspace gives the same planes, and one that is too small for chroma leaves luma alone") {
  constexpr gi::extent size{96, 40};
  constexpr gi::extent to{30, 10};
  const auto steps = views::resize({60, 24}) | views::resize(to);
  const auto frame = noisy_frame<gi::i444>(size);
  const auto in_workspace = [&](auto in, auto out) {
    return with_workspace(out, [&](gi::workspace& work) {
      return gi::copy_planes(frame_in<gi::i444>(in, size) | steps, frame_in<gi::i444>(out, to), mpeg, work);
    });
  };
  const auto result = run<std::uint8_t>(shape_of<gi::i444>(to).memory(), in_workspace, frame);
  for (int which = 0; which < 3; ++which)
    require_same(plane_of<gi::i444>(result, to, which), on_host(plane_of<gi::i444>(frame, size, which), steps));

  picture<std::uint8_t> memory(result.size);
  const auto before = memory.bytes;
  const auto call = [&](gi::workspace& work) {
    return gi::copy_planes(
        frame_in<gi::i444>(gi::host_view<const std::uint8_t>(frame.bytes.data(), frame.size), size) | steps,
        frame_in<gi::i444>(gi::host_view<std::uint8_t>(memory.bytes.data(), memory.size), to), mpeg, work);
  };
  std::vector<std::uint8_t> scratch(gi::scratch_bytes(call) * 3 / 4);
  gi::workspace too_small(scratch.data(), scratch.size());
  REQUIRE(!call(too_small));
  REQUIRE(memory.bytes == before);
}

TEST_CASE("What cannot be done plane by plane is refused") {
  gi::host_image<std::uint8_t> from({16, 32});
  gi::host_image<std::uint8_t> to({16, 32});
  const auto source = frame_in<gi::nv16>(from.view(), {16, 16});
  const auto destination = frame_in<gi::nv16>(to.view(), {16, 16});
  const auto with = [&](gi::orientation turn, auto target, gi::chroma_siting siting = mpeg) {
    return gi::copy_planes(source | views::orient(turn), target, siting);
  };
  using enum gi::orientation;
  require_refusal(with(rotate_90, destination), code::bad_format, {"4:2:2"});
  require_refusal(with(flip_x, source), code::overlap, {"source"});
  require_refusal(with(flip_x, destination, gi::chroma_siting(5)), code::bad_value, {"siting is 5"});
  require_refusal(with(flip_x, frame_in<gi::nv16>(to.view(), {16, 16}, gi::yuv_space::bt601_full)), code::bad_format,
                  {"colour space 1"});
  require_refusal(with(flip_x, frame_in<gi::nv16>(to.view(), {16, 15})), code::size_mismatch, {"16x15"});
  require_refusal(gi::copy_planes(source.subview({0, 0, 4, 3}), destination.subview({1, 1, 4, 3}), mpeg),
                  code::bad_size, {"odd edge"});
}

#ifdef __CUDACC__
TEST_CASE("Both planes take one launch", "[.gpu]") {
  auto from = zeroed<std::uint8_t>({640, 540});
  auto to = zeroed<std::uint8_t>({320, 270});
  const captured graph([&](cudaStream_t stream) {
    return gi::copy_planes(frame_in<gi::nv12>(std::as_const(from).view(), {640, 360}) |
                               views::resize({320, 180}, gi::filter::pillow_bicubic),
                           frame_in<gi::nv12>(to.view(), {320, 180}), mpeg, stream);
  });
  REQUIRE(graph.node_count() == 1);
}
#endif
