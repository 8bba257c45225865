// Refilling lists, and moving batches, lists and frames between host and device.
#include "support/batches.cuh"

namespace {

using code = gi::status_code;

}  // namespace

TEST_CASE("A list is refilled up to its capacity, and a refusal leaves it as it was") {
  const without_graphs lists_are_freed;
  const auto source = noise<std::uint8_t>({300, 70});
  const std::vector<gi::rect> areas{{0, 40, 290, 30}, {5, 5, 0, 0}, {0, 0, 270, 35}, {280, 1, 9, 9}, {9, 9, 0, 3}};
  const auto got = run(source, [&](auto image) {
    using view = decltype(image);
    std::vector<view> parts;
    for (const gi::rect area : areas) parts.push_back(image.subview(area));
    auto list = gi::view_list<view>::with_capacity(3);
    CHECK(list.count() == 0);
    list.assign(parts.data(), 3).check();
    gi::invert(list, list).check();
    list.assign(parts.data() + 3, 2).check();
    require_refusal(list.assign(parts.data(), 4), code::bad_size, {"4", "capacity is 3"});
    require_refusal(list.assign(nullptr, 1), code::null_pointer, {"null"});
    return gi::invert(list, list);
  });
  require_same(got, draw(source.size, [&](int x, int y) {
                 const auto holds = [&](gi::rect area) {
                   return gi::detail::touches({1, 1}, {area.x - x, area.y - y, area.width, area.height});
                 };
                 return std::uint8_t(std::ranges::any_of(areas, holds) ? 255 - source(x, y) : source(x, y));
               }));
}

TEST_CASE("The frames of a list are checked once for all its boxes") {
  constexpr int count = 30000;
  gi::host_image<std::uint8_t> image({4, 4});
  const std::vector<gi::box> boxes(count);
  std::vector<gi::host_view<const std::uint8_t>> frames(count, image.view());
  frames.back() = {nullptr, {4, 4}};
  const auto check = [&](int used) {
    const gi::view_list<gi::host_view<const std::uint8_t>> list(frames.data(), used);
    return gi::check(list | gi::views::crop_resize({2, 2}, {boxes.data(), used}));
  };
  CHECK(check(count - 1));  // Once for each box, this would take minutes.
  require_refusal(check(count), code::null_pointer, {"image 29999"});
}

TEST_CASE("An upload of a frame converts nothing, so it refuses two colour spaces") {
  std::uint8_t bytes[12] = {};
  const gi::host_yuv_view<const gi::nv12> from(bytes, {2, 2}, gi::yuv_space::bt601_limited);
  require_refusal(gi::copy(from, gi::yuv_view<gi::nv12>(bytes + 6, {2, 2}, gi::yuv_space::bt709_full)),
                  code::bad_format, {"colour space"});
}

#ifdef __CUDACC__
TEST_CASE("A batch, a list and a frame each upload and download in one call", "[.gpu]") {
  const auto source = noise<std::uint8_t>({128, 60});
  const gi::host_view<const std::uint8_t> from(source.bytes.data(), source.size);
  // Requires that only the bytes that `arrange` names cross, and returns in how many copies they do.
  const auto require_crossing = [&](auto arrange) {
    picture<std::uint8_t> expected(source.size);
    picture<std::uint8_t> got(source.size);
    const gi::host_view<std::uint8_t> to(got.bytes.data(), got.size);
    auto device = zeroed<std::uint8_t>(source.size);
    const auto there = arrange(device.view());
    gi::copy(arrange(from), there).check();
    gi::copy(there, arrange(to)).check();
    gi::copy(arrange(from), arrange(gi::host_view<std::uint8_t>(expected.bytes.data(), expected.size))).check();
    require_same(got, expected);
    gi::pinned_image<std::uint8_t> pinned(source.size);
    const auto sent = arrange(pinned.view());
    return captured([&](cudaStream_t stream) { return gi::copy(sent, there, stream); }).node_count();
  };
  CHECK(require_crossing([](auto image) { return stacked(image, 10); }) == 1);
  CHECK(require_crossing([](auto image) { return stacked(image.subview({3, 0, 50, 60}), 10); }) == 1);
  CHECK(require_crossing([](auto image) { return stacked(image, 10).subview({1, 1, 9, 8}); }) == 6);
  CHECK(require_crossing([](auto image) { return listed(image, {{0, 0, 9, 9}, {0, 0, 0, 0}, {20, 3, 70, 50}}); }) == 2);

  const auto frame = []<class Layout, class Image>(Layout, Image image) {
    using layout = gi::detail::same_const_t<std::remove_pointer_t<decltype(image.data())>, Layout>;
    return gi::basic_yuv_view<layout, Image::space>(image.data(), {64, 40}, gi::yuv_space::bt709_full);
  };
  auto device = zeroed<std::uint8_t>(source.size);
  picture<std::uint8_t> got(source.size);
  gi::copy(frame(gi::p010{}, from), frame(gi::p010{}, device.view())).check();
  gi::copy(frame(gi::p010{}, device.view()), frame(gi::p010{}, gi::host_view<std::uint8_t>(got.bytes.data(), got.size)))
      .check();
  require_same(got, source);
}
#endif

TEST_CASE("A batch is written to a list whose images span several patches") {
  const without_graphs lists_are_freed;
  const only_placings only({{1, 4, 3}});
  const auto source = noise<std::uint8_t>({300, 3 * 70});
  const auto require_each = [&](auto steps) {
    const auto write = [&](auto in, auto out) {
      const auto list = listed(out, {{0, 0, 300, 70}, {0, 70, 300, 70}, {0, 140, 300, 70}});
      return gi::copy(gi::batch_view(in.subview({0, 0, 300, 70}), 3, 70 * in.pitch()) | steps, list);
    };
    const auto got = run<std::uint8_t>(source.size, write, source);
    for (const int top : {0, 70, 140})
      require_same(part_of(got, {0, top, 300, 70}), part_of(source, {0, top, 300, 70}) >> steps);
  };
  require_each(gi::views::invert());
  require_each(gi::views::box_blur({3, 3}) | gi::views::erode({3, 3}));
}
