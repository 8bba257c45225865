// Cameras of any sizes, letterboxed into the tiles of one frame.
#include "support/batches.cuh"
#include "support/frames.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

const std::vector<gi::rect> cameras{{0, 0, 90, 50}, {3, 1, 20, 47}, {40, 9, 7, 7}, {0, 30, 89, 3}};
const std::vector<gi::rect> tiles{{0, 0, 280, 40}, {280, 0, 21, 40}, {0, 40, 36, 21}, {40, 42, 260, 18}};
constexpr gi::extent wall_size{301, 61};

template <class Frame>
auto tiles_of(const Frame& frame, const std::vector<gi::rect>& areas) {
  std::vector<decltype(frame.subview({}))> all;
  all.reserve(areas.size());
  for (const gi::rect area : areas) all.push_back(frame.subview(area));
  return gi::view_list(all.data(), int(all.size()));
}

}  // namespace

TEST_CASE("Each camera is letterboxed to its own tile's size, and what lies between the tiles stays") {
  const without_graphs lists_are_freed;
  const auto source = noise<uchar4>({90, 50});
  const auto before = noise<uchar4>(wall_size, 2);
  const auto require_wall = [&](auto filter) {
    const auto got = run(
        before, [&](auto in, auto out) { return gi::letterbox(listed(in, cameras), listed(out, tiles), 114, filter); },
        source);
    auto expected = before;
    for (std::size_t i = 0; i < tiles.size(); ++i) {
      const auto [left, top, width, height] = tiles[i];
      const auto alone = part_of(source, cameras[i]) >> views::letterbox({width, height}, 114, filter);
      for (int n = 0; n < width * height; ++n)
        expected.set(left + n % width, top + n / width, alone(n % width, n / width));
    }
    require_same(got, expected);
  };
  require_wall(gi::filter::linear);
  require_wall(gi::filter::pillow_bilinear);
}

TEST_CASE("One image, or a chain of several sampling steps, fills tiles of any sizes") {
  const without_graphs lists_are_freed;
  const auto source = noise<std::uint8_t>({90, 50});
  const auto blur = views::gaussian_blur({3, 3});
  const auto before = noise<std::uint8_t>(wall_size, 2);
  const auto got =
      run(before, [&](auto in, auto out) { return gi::resize_centre_crop(in | blur, listed(out, tiles), 30); }, source);
  for (const gi::rect own : tiles)
    require_same(part_of(got, own), source >> blur >> views::resize_centre_crop({own.width, own.height}, 30));
  const auto with_scratch = [&](auto in, auto out) {
    const auto list = listed(out, tiles);
    return with_workspace(out, [&](gi::workspace& work) { return gi::resize_centre_crop(in | blur, list, 30, work); });
  };
  require_same(run(before, with_scratch, source), got);
}

TEST_CASE("The tiles of an NV12 frame get what a call for each would give") {
  const without_graphs lists_are_freed;
  constexpr gi::extent camera_size{90, 50};
  const auto source = noisy_frame<gi::nv12>(camera_size);
  const auto before = noisy_frame<gi::nv12>(wall_size, 2);
  const auto at_once = [&](auto in, auto out) {
    return gi::letterbox(tiles_of(frame_in<gi::nv12>(in, camera_size), cameras),
                         tiles_of(frame_in<gi::nv12>(out, wall_size), tiles), {1, 2, 3});
  };
  const auto one_by_one = [&](auto in, auto out) {
    for (std::size_t i = 0; i < tiles.size(); ++i) {
      gi::letterbox(frame_in<gi::nv12>(in, camera_size).subview(cameras[i]),
                    frame_in<gi::nv12>(out, wall_size).subview(tiles[i]), {1, 2, 3})
          .check();
    }
    return gi::status();
  };
  require_same(run(before, at_once, source), run<std::uint8_t, false>(before, one_by_one, source));
}

TEST_CASE("A list of a frame's parts keeps the samples that are only moved, and refuses odd edges") {
  auto from = noisy_frame<gi::nv12>({8, 4});
  samples<gi::nv12> to(from.size);
  const auto frame = [](auto& memory) {
    return frame_in<gi::nv12>(gi::host_view<std::uint8_t>(memory.bytes.data(), memory.size), {8, 4});
  };
  const auto copy = [&](const std::vector<gi::rect>& areas) {
    return gi::copy(tiles_of(frame(from), areas), tiles_of(frame(to), areas));
  };
  require_refusal(copy({{0, 0, 2, 4}, {4, 0, 3, 4}}), gi::status_code::bad_size, {"x=4", "odd edge"});
  require_refusal(copy({{0, 0, 3, 4}, {3, 0, 5, 4}}), gi::status_code::overlap, {"images 0 and 1"});
  require_refusal(
      gi::letterbox(tiles_of(frame(from), {{0, 0, 2, 2}}), tiles_of(frame(to), {{0, 0, 2, 2}, {2, 2, 2, 2}})),
      gi::status_code::size_mismatch, {"source has 1", "destination has 2"});
  require_same(to, samples<gi::nv12>(from.size));
  copy({{0, 0, 2, 4}, {2, 0, 6, 4}}).check();
  require_same(to, from);
}
