// Draws an engine, a pixel type, sizes, a layout and parameters. chain_test.cu does the same for every operation.
#include "support/batches.cuh"
#include "support/dice.cuh"

namespace {

namespace views = gi::views;

/// The engines must equal the chain's own pixels, on both backends and from a graph.
template <class P, class Steps>
void require_engines_equal_pixels(const picture<P>& source, const Steps& steps) {
  gi::host_image<P> plain(source.size);
  std::memcpy(plain.data(), source.bytes.data(), source.bytes.size());
  const auto chain = plain | steps;
  require_same(source >> steps, draw(chain.size(), chain));
}

template <class P>
void try_one(dice& roll) {
  const gi::extent from = roll.size();
  const gi::extent to = roll.size();
  const auto source = noise<P>(from, unsigned(roll.from(0, 1 << 30)));
  const auto flip = views::flip(gi::axis(roll.from(1, 3)));

  const auto with = [&](const auto& step) { require_engines_equal_pixels(source, step); };
  const int operation = roll.from(0, 12);
  CAPTURE(operation, from.width, from.height, to.width, to.height);
  switch (operation) {
    case 0: {
      const gi::point corner{roll.from(0, from.width - 1), roll.from(0, from.height - 1)};
      return with(
          views::crop({corner.x, corner.y, roll.from(1, from.width - corner.x), roll.from(1, from.height - corner.y)}) |
          flip | views::gamma(roll.between(0.3, 3)) | views::convert<float3>());
    }
    case 1:
      return with(views::pad(to, {roll.from(-30, 30), roll.from(-9, 9)}, gi::border::reflect));
    case 2:
      return with(views::orient(gi::orientation(roll.from(1, 8))));
    case 3:
      return with(views::letterbox(to, 114) | flip);
    case 4:
      return with(views::resize(to, gi::filter::cubic(roll.between(-1, 0))));
    case 5:
      return with(flip | views::resize(to, gi::filter::pillow_bilinear));
    case 6:
      return with(views::warp(to, roll.matrix()));
    case 7:
      return with(views::warp(
          to, gi::homography(1, 0, 0, 0, 1, 0, roll.between(-0.02, 0.02), roll.between(-0.02, 0.02), 1) * roll.matrix(),
          gi::filter::cubic, gi::border::wrap));
    case 8:
      return with(views::gaussian_blur(roll.taps(), roll.between(0.1, 4)) | flip);
    case 9:
      return with(views::dilate(roll.taps()));
    case 10:
      return with(views::resize(to, gi::filter::area));
    case 11:
      return with(views::resize(to, gi::filter::nearest) | flip);
    default:
      return with(views::threshold<gi::channels<std::uint8_t, gi::pixel_traits<P>::channel_count>>(0.5) |
                  views::pick_channels<0>() | views::boundary());
  }
}

/// One step for each engine that batches and video frames meet in their own way.
template <class Try>
void try_a_step(dice& roll, gi::extent to, Try with) {
  const int operation = roll.from(0, 3);
  CAPTURE(operation, to.width, to.height);
  if (operation == 0) with(views::pad(to, {roll.from(-30, 30), roll.from(-9, 9)}));
  if (operation == 1) with(views::resize(to));
  if (operation == 2) with(views::resize(to, gi::filter::pillow_bilinear));
  if (operation == 3) with(views::warp(to, roll.matrix()));
}

/// A list of images of any sizes, to a batch at a stride.
void try_a_batch(dice& roll) {
  const auto atlas = noise<uchar3>(roll.size(), unsigned(roll.from(0, 1 << 30)));
  std::vector<gi::rect> areas(std::size_t(roll.from(1, 4)));
  for (gi::rect& area : areas) area = roll.part_of(atlas.size);
  const gi::extent to = roll.size();
  const without_graphs lists_are_freed;
  try_a_step(roll, to, [&](const auto& step) {
    const auto write = [&](auto in, auto out) {
      const auto list = listed(in, areas);
      return gi::copy(list | step, stacked(out, to.height));
    };
    const auto all = run<uchar3>({to.width, to.height * int(areas.size())}, write, atlas);
    const gi::host_view<const uchar3> plain(reinterpret_cast<const uchar3*>(atlas.bytes.data()), atlas.size);
    for (int i = 0; i < std::ssize(areas); ++i)
      require_same(part_of(all, {0, i * to.height, to.width, to.height}), draw(to, plain.subview(areas[i]) | step));
  });
}

void try_a_frame(dice& roll) {
  const gi::extent from = roll.size();
  const gi::extent to = roll.size();
  const auto colours = gi::yuv_space(roll.from(0, 5));
  const auto bytes = noise<std::uint8_t>(frame_bytes(from), unsigned(roll.from(0, 1 << 30)));
  const auto frame = [&](auto in) {
    return gi::basic_yuv_view<const gi::nv12, decltype(in)::space>(in.data(), from, in.pitch(), colours);
  };
  try_a_step(roll, to, [&](const auto& step) {
    require_same(run<uchar3>(
                     to, [&](auto in, auto out) { return gi::copy(frame(in) | step, out); }, bytes),
                 draw(to, frame(gi::host_view<const std::uint8_t>(bytes.bytes.data(), bytes.size)) | step));
  });
}

void try_a_mosaic(dice& roll) {
  const gi::extent from{roll.length(560) + 2, roll.length(100) + 2};
  const gi::extent to = roll.size();
  const auto pattern = gi::bayer_pattern(roll.from(0, 3));
  const auto samples = noise<std::uint8_t>(from, unsigned(roll.from(0, 1 << 30)));
  const auto raw = [&](auto in) {
    return gi::basic_bayer_view<gi::raw8, decltype(in)::space>(in.data(), from, in.pitch(), pattern);
  };
  const auto step = views::resize(to);
  require_same(run<uchar3>(
                   to, [&](auto in, auto out) { return gi::copy(raw(in) | step, out); }, samples),
               draw(to, raw(gi::host_view<const std::uint8_t>(samples.bytes.data(), from)) | step));
}

}  // namespace

TEST_CASE("In random cases the engines equal the plain form, and write nothing else") {
  for (const unsigned seed : random_seeds()) {
    CAPTURE(seed);
    dice roll(seed);
    const only_placings only({roll.layout()});
    constexpr void (*kinds[])(dice&) = {try_one<std::uint8_t>, try_one<uchar3>, try_one<uchar4>, try_one<float2>,
                                        try_a_batch,           try_a_frame,     try_a_mosaic};
    kinds[roll.from(0, 6)](roll);
  }
}
