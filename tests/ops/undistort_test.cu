#include <cmath>

#include "support/batches.cuh"
#include "support/frames.cuh"
#include "support/lenses.cuh"
#include "support/peers.cuh"

namespace {

using code = gi::status_code;

/// Each pixel from the step's plain form.
template <class P, class Step>
picture<P> one_by_one(const picture<P>& source, const Step& step) {
  const auto chain = gi::host_view<const P>(reinterpret_cast<const P*>(source.bytes.data()), source.size) | step;
  return draw(chain.size(), chain);
}

}  // namespace

TEST_CASE("Each pixel comes from where OpenCV's equations put it") {
  // Each pixel holds its own place, which linear interpolation keeps.
  const auto places = draw(lens_size, [](int x, int y) { return float2{float(x), float(y)}; });
  for (int index = 0; const gi::lens& lens : test_lenses) {
    CAPTURE(index);
    const std::vector<double> corners = peer_values("lens " + std::to_string(index++));
    for (int n = 0; n < 4; ++n) {
      const gi::position at = opencv_distorted(lens, {n % 2 * 200.0, n < 2 ? 0 : 100.0});
      REQUIRE(std::hypot(at.x - corners[2 * n], at.y - corners[2 * n + 1]) < 1e-4);
    }
    require_near(
        places >> gi::views::undistort(lens, gi::filter::linear, gi::border::replicate),
        [&](int x, int y, int c) {
          const gi::position at = opencv_distorted(lens, {double(x), double(y)});
          return c == 0 ? std::clamp(at.x, 0.0, lens_size.width - 1.0) : std::clamp(at.y, 0.0, lens_size.height - 1.0);
        },
        5e-4);
  }
}

TEST_CASE("The staged tiles give the plain form, also where a lens folds over or shrinks too much for them") {
  const auto source = noise<uchar3>(lens_size);
  std::vector<gi::lens> lenses(std::begin(test_lenses), std::end(test_lenses));
  lenses.push_back({{40, 0, 100, 0, 40, 50, 0, 0, 1}, {-0.9, 0.2}});
  lenses.push_back({.camera = test_camera, .new_camera = {40, 0, 100, 0, 40, 50, 0, 0, 1}});
  lenses.push_back({test_camera, {1e20, 0, 0, 0, 1e25}});
  for (const gi::lens& lens : lenses) {
    const auto step = gi::views::undistort({230, 90}, lens);
    require_same(source >> step, one_by_one(source, step));
  }
  const auto cubic =
      gi::views::undistort(test_lenses[1], gi::filter::cubic, gi::border::reflect) | gi::views::flip(gi::axis::both);
  require_same(noise<float>(lens_size) >> cubic, one_by_one(noise<float>(lens_size), cubic));
}

TEST_CASE("A frame is undistorted as its colours are, and what lies behind the camera is border") {
  const auto frame = noisy_frame<gi::nv12>(lens_size);
  const auto colours =
      run<uchar3>(lens_size, [](auto in, auto out) { return gi::copy(frame_in<gi::nv12>(in, lens_size), out); }, frame);
  const auto through = [&](const gi::lens& lens) {
    return run<uchar3>(
        lens_size, [&](auto in, auto out) { return gi::undistort(frame_in<gi::nv12>(in, lens_size), out, lens); },
        frame);
  };
  require_same(through(test_lenses[0]), one_by_one(colours, gi::views::undistort(test_lenses[0])));
  require_near(through({.camera = test_camera, .rotation = {-1, 0, 0, 0, 1, 0, 0, 0, -1}}),
               [](int, int, int) { return 0; });
}

TEST_CASE("A lens that makes no sense is refused") {
  const gi::host_image<float> image({4, 4});
  const auto with = [&](const gi::lens& lens) { return gi::check(image | gi::views::undistort(lens)); };
  require_refusal(with({test_camera, {0, NAN}}), code::bad_value, {"lens", "not finite"});
  require_refusal(with({{0, 0, 5, 0, 1, 5, 0, 0, 1}}), code::bad_value, {"focal length"});
  require_refusal(with({test_camera, {0, 0, 0, 0, 1}, gi::lens_model::fisheye}), code::bad_value,
                  {"four coefficients"});
  require_refusal(with({.camera = test_camera, .rotation = {1, 0, 0, 1, 0, 0, 0, 0, 1}}), code::bad_value,
                  {"singular"});
  require_refusal(with({.camera = test_camera, .model = gi::lens_model(2)}), code::bad_value, {"model"});
}
