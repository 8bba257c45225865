// Each function takes a workspace right after its last required argument. A workspace shows that it got there: these
// calls work in place, which they refuse without one.
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

constexpr gi::extent picture_size{20, 12};

/// `call(image, workspace)` must leave what `source | step` gives.
template <class Call, class Step>
void require_in_place(Call call, const Step& step) {
  const auto source = noise<std::uint8_t>(picture_size);
  const auto in_place = [&](auto image) {
    return with_workspace(image, [&](gi::workspace& work) { return call(image, work); });
  };
  const auto plainly = [&](auto in, auto out) { return gi::copy(in | step, out); };
  require_same(run<std::uint8_t, false>(source, in_place), run<std::uint8_t, false>(source, plainly, source));
}

}  // namespace

TEST_CASE("A workspace may follow the last argument that is given, and the rest take their defaults") {
  using gi::border::wrap;
  require_in_place([](auto a, auto& work) { return gi::gaussian_blur(a, a, {5, 5}, work); },
                   views::gaussian_blur({5, 5}, 0));
  require_in_place([](auto a, auto& work) { return gi::gaussian_blur(a, a, {5, 5}, 2, work); },
                   views::gaussian_blur({5, 5}, 2));
  require_in_place([](auto a, auto& work) { return gi::gaussian_blur(a, a, {5, 5}, 2, {}, work); },
                   views::gaussian_blur({5, 5}, 2));
  require_in_place([](auto a, auto& work) { return gi::gaussian_blur(a, a, {5, 5}, 0, wrap, work); },
                   views::gaussian_blur({5, 5}, 0, wrap));
  require_in_place([](auto a, auto& work) { return gi::erode(a, a, work); }, views::erode({3, 3}));
  require_in_place([](auto a, auto& work) { return gi::erode(a, a, {5, 1}, work); }, views::erode({5, 1}));
  require_in_place([](auto a, auto& work) { return gi::rotate(a, a, gi::degrees(9), work); },
                   views::rotate(gi::degrees(9)));
  require_in_place([](auto a, auto& work) { return gi::rotate(a, a, gi::degrees(9), gi::filter::nearest, work); },
                   views::rotate(gi::degrees(9), gi::filter::nearest));
  const gi::rect left{0, 0, 7, 12};
  require_in_place([&](auto a, auto& work) { return gi::resize(a.subview(left), a, work); },
                   views::crop(left) | views::resize(picture_size));
  require_in_place([&](auto a, auto& work) { return gi::letterbox(a.subview(left), a, work); },
                   views::crop(left) | views::letterbox(picture_size));
  require_in_place([&](auto a, auto& work) { return gi::letterbox(a.subview(left), a, 114, work); },
                   views::crop(left) | views::letterbox(picture_size, 114));
}

TEST_CASE("So may a stream, where an option is a number, a pixel, a place or a style") {
  const cudaStream_t stream = cudaStreamPerThread;
  gi::host_image<uchar3> canvas({1, 1});
  gi::host_image<uchar4> sprite({1, 1});
  gi::host_image<float3> numbers({1, 1});
  gi::fill(sprite, uchar4{10, 20, 30, 255}).check();
  gi::over(sprite, canvas, stream).check();
  gi::cast(canvas, numbers, stream).check();
  REQUIRE(numbers(0, 0).y == 20);
  gi::cast(canvas, numbers, 2, nullptr).check();
  REQUIRE(numbers(0, 0).y == 40);
  gi::cast(canvas, numbers, 0, 3, 0).check();
  REQUIRE(numbers(0, 0).y == 3);
  gi::erase(canvas, canvas, {0, 0, 1, 1}, stream).check();
  REQUIRE(canvas(0, 0).y == 0);
  gi::draw_figures(canvas, gi::figure::circle({0, 0}, 5, {.colour = {0, 99, 0}, .thickness = 20}), stream).check();
  REQUIRE(canvas(0, 0).y == 99);
  require_refusal(gi::draw_boxes(canvas, {nullptr, 1}, stream), gi::status_code::null_pointer, {"slots"});
}
