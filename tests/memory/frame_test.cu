#include <gpuimg/interop/runtime_view.cuh>

#include "support/batches.cuh"
#include "support/frames.cuh"
#include "support/peers.cuh"
#include "support/splitting.cuh"

namespace {

using code = gi::status_code;
constexpr gi::yuv_space usual_space = gi::yuv_space::bt709_limited;
constexpr gi::extent frame_sizes[] = {{1, 1}, {7, 3}, {64, 32}, {301, 37}};

/// Y, U and V of the pictures of tests/peer_frames.py.
constexpr int peer_colours[2][2][3] = {{{90, 100, 171}, {120, 150, 90}}, {{170, 111, 140}, {80, 161, 121}}};

/// Each pair of even and odd edges, single pixels, and the frame's own odd last row and column.
constexpr gi::extent canvas_size{291, 21};
constexpr gi::rect frame_areas[] = {{2, 4, 280, 12}, {3, 5, 281, 10}, {8, 1, 17, 19},
                                    {1, 2, 290, 19}, {5, 5, 1, 1},    {290, 20, 1, 1}};

bool holds(gi::rect area, int x, int y) {
  return x >= area.x && y >= area.y && x < area.x + area.width && y < area.y + area.height;
}

/// `top` in `area`, and clear elsewhere.
auto layer_of(const numbers& top, gi::rect area, double opacity = 1) {
  return [=](int x, int y) {
    std::array<double, 4> value{};
    for (int c = 0; c < 4 && holds(area, x, y); ++c)
      value[c] = c < top.count ? top(x - area.x, y - area.y, c) / top.full_scale : 1;
    value[3] *= opacity;
    return value;
  };
}

template <class Layout>
auto decoded(const samples<Layout>& frame, gi::extent size, gi::yuv_space space = usual_space) {
  return run<typename Layout::pixel>(
      size, [&](auto in, auto out) { return gi::copy(frame_in<Layout>(in, size, space), out); }, frame);
}

}  // namespace

TEMPLATE_TEST_CASE("A layout is read and written by the standard's equations", "", gi::nv16, gi::i422, gi::i444,
                   gi::i010, gi::p010, gi::yuyv, gi::uyvy) {
  using pixel = typename TestType::pixel;
  for (int turn = 0; const gi::extent size : frame_sizes) {
    const auto space = gi::yuv_space(2 + turn++);
    const frame_plan shape = shape_of<TestType>(size);
    const auto frame = noisy_frame<TestType>(size);
    const numbers got = decoded<TestType>(frame, size, space);
    require_near(
        got,
        [&](int x, int y, int c) {
          const auto chroma = [&](int which) {
            return shape.at(frame, which, x / shape.cell.width, y / shape.cell.height);
          };
          return got.full_scale * standard(space, shape.bits).rgb(shape.at(frame, 0, x, y), chroma(1), chroma(2))[c];
        },
        0.1);

    const auto source = noise<pixel>(size);
    require_samples<TestType>(
        run(
            frame, [&](auto in, auto out) { return gi::copy(in, frame_in<TestType>(out, size, space)); }, source),
        size, laid_over(frame, shape, space, layer_of(source, {0, 0, size.width, size.height})));
  }
}

TEMPLATE_TEST_CASE("A tight frame has the bytes that FFmpeg gives it", "", gi::nv12, gi::nv21, gi::nv16, gi::p010,
                   gi::i420, gi::i422, gi::i444, gi::i010, gi::yuyv, gi::uyvy) {
  const gi::extent size{TestType::planes == 1 ? 6 : 5, 3};
  const auto theirs = peer_bytes(gi::runtime::name_of(gi::detail::format_of<TestType>));
  gi::host_image<typename TestType::pixel> image(size);
  gi::copy(gi::host_yuv_view<const TestType>(theirs.data(), size, usual_space), image).check();
  const numbers got = draw(size, [&](int x, int y) { return image(x, y); });
  require_near(
      got,
      [&](int x, int y, int c) {
        const int(&own)[3] = peer_colours[y / 2][x / 2 % 2];
        return got.full_scale * standard(usual_space, 8).rgb(own[0], own[1], own[2])[c];
      },
      0.1);
  std::vector<std::uint8_t> ours(theirs.size());
  gi::copy(image, gi::host_yuv_view<TestType>(ours.data(), size, usual_space)).check();
  REQUIRE(ours == theirs);
}

TEST_CASE("Bits above the tenth count as the largest value") {
  const auto with = [](int value) {
    return decoded<gi::i010>(frame_with<gi::i010>({9, 2}, [=](int, int, int) { return value; }), {9, 2});
  };
  require_same(with(0xfc00), with(1023));
}

TEMPLATE_TEST_CASE("A subview reads as a crop, and writing it moves shared chroma by its share", "", gi::nv12,
                   gi::yuyv) {
  const auto frame = noisy_frame<TestType>(canvas_size);
  const auto colours = decoded<TestType>(frame, canvas_size);
  for (const gi::rect area : frame_areas) {
    CAPTURE(area.x, area.y);
    const gi::extent size{area.width, area.height};
    const auto part = [&](auto memory) { return frame_in<TestType>(memory, canvas_size).subview(area); };
    const auto require_written = [&](const samples<TestType>& got, const picture<uchar3>& top) {
      require_samples<TestType>(got, canvas_size,
                                laid_over(frame, shape_of<TestType>(canvas_size), usual_space, layer_of(top, area)));
    };
    require_same(
        run<uchar3>(size, [&](auto in, auto out) { return gi::copy(part(in), out); }, frame), part_of(colours, area));
    require_written(run(frame, [&](auto out) { return gi::fill(part(out), uchar3{250, 30, 90}); }),
                    draw(size, [](int, int) { return uchar3{250, 30, 90}; }));
    require_written(run(frame, [&](auto out) { return gi::copy(part(out) | gi::views::invert(), part(out)); }),
                    part_of(colours, area) >> gi::views::invert());
    const auto small = noise<uchar3>({40, 9});
    require_written(run(
                        frame, [&](auto in, auto out) { return gi::resize(in, part(out)); }, small),
                    small >> gi::views::resize(size));
  }
}

TEST_CASE("Per-pixel steps work in place on a frame and on a batch, and others with a workspace") {
  const gi::extent size{262, 10};
  const auto two = noise<std::uint8_t>({262, 30});
  const auto frames = [&](auto memory) {
    return gi::batch_view(frame_in<gi::nv12>(memory, size), 2, 15 * memory.pitch());
  };
  const auto step = gi::views::brightness_contrast(0.1, 1.2);
  const auto apart = run(two, [&](auto in, auto out) { return gi::copy(frames(in) | step, frames(out)); }, two);
  require_same(run(two, [&](auto out) { return gi::copy(frames(out) | step, frames(out)); }), apart);

  const gi::rect area{3, 1, 200, 8};
  const auto flip = gi::views::flip(gi::axis::both);
  const auto turn = [&](auto in, auto out) {
    return copy_with_workspace(frames(in).subview(area) | flip, frames(out).subview(area));
  };
  require_same(run(two, [&](auto out) { return turn(out, out); }), run(two, turn, two));
}

TEMPLATE_TEST_CASE("Within one colour space a copy keeps every sample, also those that RGB cannot hold", "", gi::nv12,
                   gi::i420) {
  const gi::extent size{262, 10};
  const auto source = noisy_frame<gi::nv12>(size);
  const auto copied = [&](const auto& steps) {
    const auto write = [&](auto in, auto out) {
      return gi::copy(frame_in<gi::nv12>(in, size) | steps, frame_in<TestType>(out, size));
    };
    return run(noisy_frame<TestType>(size, 2), write, source);
  };
  const frame_plan shape = shape_of<gi::nv12>(size);
  require_samples<TestType>(copied(gi::views::crop({0, 0, 262, 10})), size,
                            [&](int which, int x, int y) { return shape.at(source, which, x, y); });
  require_samples<TestType>(copied(gi::views::flip(gi::axis::both)), size, [&](int which, int x, int y) {
    return shape.at(source, which, shape.size_of(which).width - 1 - x, shape.size_of(which).height - 1 - y);
  });
}

TEST_CASE("An edit of a frame keeps the samples of the pixels that it leaves as they were") {
  const gi::extent size{70, 10};
  const auto source = noisy_frame<gi::nv12>(size);
  const auto logo = draw({4, 4}, [](int, int y) { return y < 2 ? uchar4{9, 9, 9, 0} : uchar4{255, 255, 255, 255}; });
  const auto write = [&](auto top, auto out) {
    const auto frame = frame_in<gi::nv12>(out, size);
    return gi::copy(frame | gi::views::over(top, {10, 4}), frame);
  };
  require_samples<gi::nv12>(run(source, write, logo), size, [&](int which, int x, int y) {
    const int scale = which == 0 ? 1 : 2;
    const bool is_covered = x * scale >= 10 && x * scale < 14 && y * scale >= 6 && y * scale < 8;
    return is_covered ? (which == 0 ? 235 : 128) : shape_of<gi::nv12>(size).at(source, which, x, y);
  });
}

TEST_CASE("Between two colour spaces a copy converts") {
  const gi::extent size{6, 4};
  const auto write = [&](auto in, auto out) {
    return gi::copy(frame_in<gi::nv12>(in, size), frame_in<gi::nv12>(out, size, gi::yuv_space::bt709_full));
  };
  const auto bright = frame_with<gi::nv12>(size, [](int which, int, int) { return which == 0 ? 235 : 128; });
  require_samples<gi::nv12>(run(bright, write, bright), size,
                            [](int which, int, int) { return which == 0 ? 255 : 128; });
}

TEST_CASE("A subview that leaves its frame or is read elsewhere than it is written is refused") {
  gi::host_image<std::uint8_t> memory({16, 24});
  const auto frame = frame_in<gi::nv12>(memory.view(), {16, 16});
  require_refusal(gi::fill(frame.subview({4, 4, 8, 8}).subview({1, 1, 8, 1}), 0), code::out_of_bounds,
                  {"destination subview", "8x8"});
  require_refusal(gi::copy(frame.subview({0, 0, 4, 4}), frame.subview({1, 0, 4, 4})), code::overlap, {"source"});
  require_refusal(gi::copy(frame.subview({0, 0, 3, 4}), frame.subview({3, 0, 3, 4})), code::overlap, {"source"});
  gi::fill(frame, 0).check();
  gi::copy(frame.subview({0, 0, 4, 4}), frame.subview({4, 0, 4, 4})).check();
  gi::fill(frame.subview({3, 3, 0, 5}), 0).check();
}

TEMPLATE_TEST_CASE("A sprite is laid over a frame's own samples, and leaves the others", "", gi::nv12, gi::i010) {
  const auto frame = noisy_frame<TestType>(canvas_size);
  const frame_plan shape = shape_of<TestType>(canvas_size);
  auto sprite = noise<uchar4>({270, 13});
  for (int x = 0; x < 100; ++x) {
    for (int y = 0; y < 13; ++y) sprite.set(x, y, {9, 200, 50, 0});
  }
  for (const gi::point corner :
       {gi::point{2, 4}, gi::point{5, 3}, gi::point{-101, -2}, gi::point{90, 10}, gi::point{400, 0}}) {
    CAPTURE(corner.x);
    require_samples<TestType>(
        run(
            frame, [&](auto in, auto out) { return gi::over(in, frame_in<TestType>(out, canvas_size), corner); },
            sprite),
        canvas_size, laid_over(frame, shape, usual_space, layer_of(sprite, {corner.x, corner.y, 270, 13})));
  }
}

TEST_CASE("A faded, premultiplied sprite of floats goes on part of each frame of a batch") {
  const gi::extent size{30, 12};
  const auto frame = noisy_frame<gi::nv12>(size);
  const auto sprite = noise<float4>({9, 9});
  const auto got = run(
      draw({30, 36}, [&](int x, int y) { return frame(x, y % 18); }),
      [&](auto in, auto out) {
        const gi::batch_view frames(frame_in<gi::nv12>(out, size), 2, 18 * out.pitch());
        return gi::over(in | gi::views::premultiply(), frames.subview({3, 1, 20, 7}), {2, 0},
                        gi::alpha::premultiplied(0.5));
      },
      sprite);
  for (const int top : {0, 18})
    require_samples<gi::nv12>(
        part_of(got, {0, top, 30, 18}), size,
        laid_over(frame, shape_of<gi::nv12>(size), usual_space, layer_of(sprite, {5, 1, 9, 7}, 0.5)));
}

TEMPLATE_TEST_CASE("Interpolated chroma changes linearly between the places of its samples", "", gi::nv12, gi::yuyv,
                   gi::i010) {
  for (const gi::extent size : frame_sizes) {
    const frame_plan shape = shape_of<TestType>(size);
    const auto frame = noisy_frame<TestType>(size);
    for (const gi::chroma_siting siting : {gi::chroma_siting::jpeg, gi::chroma_siting::mpeg}) {
      const int left = std::min(int(siting), size.width - 1);
      const numbers got = run<typename TestType::pixel>(
          {size.width - left, size.height},
          [&](auto in, auto out) {
            return gi::crop(gi::interpolated_chroma(frame_in<TestType>(in, size), siting), out,
                            {left, 0, size.width - left, size.height});
          },
          frame);
      // Chroma is rounded to a whole sample, and blue takes 2.1 times that.
      require_near(
          got,
          [&](int x, int y, int c) {
            const double across = (x + left - (siting == gi::chroma_siting::jpeg ? 0.5 : 0)) / 2;
            const double down = shape.cell.height == 1 ? y : (y - 0.5) / 2;
            const auto chroma = [&](int which) {
              const auto row = [&](int j) {
                return std::lerp(shape.at(frame, which, int(std::floor(across)), j),
                                 shape.at(frame, which, int(std::floor(across)) + 1, j), across - std::floor(across));
              };
              return std::lerp(row(int(std::floor(down))), row(int(std::floor(down)) + 1), down - std::floor(down));
            };
            return got.full_scale *
                   standard(usual_space, shape.bits).rgb(shape.at(frame, 0, x + left, y), chroma(1), chroma(2))[c];
          },
          1.07 * got.full_scale / ((1 << shape.bits) - 1));
    }
  }
  require_refusal(gi::check(gi::interpolated_chroma(gi::host_yuv_view<TestType>(), gi::chroma_siting(3))),
                  code::bad_value, {"siting is 3"});
}

TEMPLATE_TEST_CASE("Chroma that is interpolated as JPEG's gives what Pillow decodes", "", gi::i420, gi::i422) {
  const gi::extent cell = shape_of<TestType>({}).cell;
  const auto frame = frame_with<TestType>({32, 32}, [&](int which, int x, int y) {
    return peer_colours[(which == 0 ? y : y * cell.height) / 16][(which == 0 ? x : x * cell.width) / 16][which];
  });
  const auto got = run<uchar3>(
      {4, 4},
      [&](auto in, auto out) {
        const gi::interpolated_chroma smooth(frame_in<TestType>(in, {32, 32}, gi::yuv_space::bt601_full),
                                             gi::chroma_siting::jpeg);
        return gi::crop(smooth, out, {14, 14, 4, 4});
      },
      frame);
  REQUIRE(got.bytes == peer_bytes(cell.height == 2 ? "jpeg i420" : "jpeg i422"));
}
