// The loops that users get on the host. The other tests run the GPU's engines there instead.
#include "support/batches.cuh"

namespace {

namespace views = gi::views;

/// The plain form shares the loops' arithmetic, which the comparison with OpenCV covers.
template <class P, class Steps>
void require_loops_equal_pixels(const picture<P>& source, const Steps& steps) {
  const auto chain = gi::host_view<const P>(reinterpret_cast<const P*>(source.bytes.data()), source.size) | steps;
  require_same(source >> steps, draw(chain.size(), chain));
}

template <class P, class Steps>
void require_loops_equal_pixels(gi::extent size, const Steps& steps) {
  require_loops_equal_pixels(noise<P>(size), steps);
}

}  // namespace

TEST_CASE("A short filter's strips equal its pixels, across their seams and through other steps") {
  const gi::extent sizes[] = {{1, 1}, {2, 3}, {63, 5}, {1100, 3}, {3, 300}};
  for (const gi::extent from : sizes) {
    for (const gi::extent to : sizes) {
      CAPTURE(from.width, from.height, to.width, to.height);
      require_loops_equal_pixels<uchar3>(from, views::resize(to) | views::flip(gi::axis::both));
      require_loops_equal_pixels<std::uint8_t>(from, views::letterbox(to, 114, gi::filter::nearest));
      require_loops_equal_pixels<float2>(from, views::flip(gi::axis::x) | views::resize(to, gi::filter::cubic));
    }
  }
}

TEST_CASE("Pillow's two passes equal their pixels, in narrow strips, low bands and past their room") {
  const gi::extent sizes[][2] = {{{1, 1}, {70, 3}},     {{37, 9}, {1030, 4}}, {{5, 40}, {2, 300}}, {{900, 3}, {21, 2}},
                                 {{2, 1700}, {34, 42}}, {{9000, 1}, {3, 1}},  {{1, 9000}, {1, 2}}};
  for (const auto& pair : sizes) {
    const gi::extent from = pair[0];
    const gi::extent to = pair[1];
    CAPTURE(from.width, from.height);
    require_loops_equal_pixels<uchar3>(from,
                                       views::resize(to, gi::filter::pillow_lanczos) | views::flip(gi::axis::both));
    require_loops_equal_pixels<std::uint8_t>(from, views::letterbox(to, 114, gi::filter::pillow_bicubic));
    require_loops_equal_pixels<float3>(from, views::resize(to, gi::filter::pillow_bicubic) | views::flip(gi::axis::x));
    require_loops_equal_pixels<std::uint16_t>(from, views::resize(to, gi::filter::pillow_bilinear));
  }
}

TEST_CASE("In Pillow's two passes, a NaN reaches only the pixels that give it weight") {
  auto source = noise<float3>({45, 39});
  source.set(22, 17, {0, std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity()});
  for (const gi::extent to : {gi::extent{15, 13}, {135, 117}, {45, 20}})
    require_loops_equal_pixels(source, views::resize(to, gi::filter::pillow_bicubic) | views::flip(gi::axis::x));
}

TEST_CASE("Rows equal their pixels, across their seams") {
  require_loops_equal_pixels<uchar3>({4200, 11}, views::crop({3, 1, 4100, 9}) | views::convert<std::uint8_t>());
}

TEST_CASE("Rows and strips are written to planes, for each image of a batch") {
  const auto source = noise<uchar3>({70, 12});
  const auto require_planes = [&](const auto& step) {
    const auto planes = run<std::uint8_t>(
        {67, 2 * 3 * 5},
        [&](auto in, auto out) {
          const gi::basic_planar_view<uchar3, decltype(out)::space> first(out.data(), {67, 5}, out.pitch());
          return gi::copy(stacked(in, 6) | step, gi::batch_view(first, 2, 3 * first.plane_stride()));
        },
        source);
    const picture<uchar3> whole[] = {part_of(source, {0, 0, 70, 6}) >> step, part_of(source, {0, 6, 70, 6}) >> step};
    require_same(planes, draw(planes.size,
                              [&](int x, int y) { return gi::detail::unpack(whole[y / 15](x, y % 5))[y / 5 % 3]; }));
  };
  require_planes(views::crop({1, 1, 67, 5}));
  require_planes(views::resize({67, 5}));
}
