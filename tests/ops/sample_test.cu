#include <cmath>

#include "support/frames.cuh"
#include "support/lenses.cuh"

namespace {

namespace views = gi::views;

/// Places all over a small image and round it, some on whole pixels, and some that are far away or no numbers.
picture<float2> scattered_places(gi::extent size) {
  auto places = noise<float2>({97, 11}, 5);
  places = draw(places.size, [&](int x, int y) {
    const float2 at{places(x, y).x * float(size.width + 12) - 6, places(x, y).y * float(size.height + 12) - 6};
    return y == 0 ? float2{std::rint(at.x), std::rint(at.y)} : at;
  });
  const float odd[] = {NAN, INFINITY, -INFINITY, 3e9F, -7e12F, 1e-20F};
  for (int i = 0; i < 12; ++i) places.set(i, 1, i < 6 ? float2{odd[i], 1} : float2{2, odd[i - 6]});
  return places;
}

template <class Result, class Image, class Filter, class Border>
struct sampler {
  Image image;
  Filter filter;
  Border border;

  GPUIMG_HOST_DEVICE auto operator()(float2 place) const { return gi::sample<Result>(image, place, filter, border); }
};

/// `sample<Result>` of `as_image(source)` at each of `places`, from a function that runs in a kernel.
template <class Out, class Result = void, class P, class AsImage, class Filter, class Border>
picture<Out> sampled(const picture<P>& source, AsImage as_image, const picture<float2>& places, Filter filter,
                     Border border) {
  return run<Out>(
      places.size,
      [&](auto in, auto at, auto out) {
        return gi::transform(at, out,
                             sampler<Result, decltype(as_image(in)), Filter, Border>{as_image(in), filter, border});
      },
      source, places);
}

template <class Out, class P, class AsImage, class Filter, class Border>
void require_remap(const picture<P>& source, gi::extent size, AsImage as_image, Filter filter, Border border) {
  const auto places = scattered_places(size);
  const auto remap = [&](auto in, auto at, auto out) { return gi::remap(as_image(in), out, at, filter, border); };
  require_same(sampled<Out>(source, as_image, places, filter, border),
               run<Out, false>(picture<Out>(places.size), remap, source, places));
}

constexpr auto as_it_is = [](auto in) { return in; };

struct through_lens {
  gi::lens lens;

  GPUIMG_HOST_DEVICE float2 operator()(int x, int y) const { return gi::distorted(lens, float2{float(x), float(y)}); }
};

struct there_and_back {
  gi::lens lens;

  GPUIMG_HOST_DEVICE gi::channels<double, 4> operator()(int x, int y) const {
    const gi::position shown = gi::distorted(lens, {10.0 * x, 10.0 * y});
    const gi::position back = gi::undistorted(lens, shown);
    return {shown.x, shown.y, back.x, back.y};
  }
};

}  // namespace

TEMPLATE_TEST_CASE("sample gives remap's bits", "", std::uint8_t, uchar3, float4, ushort3, OWN_PIXELS) {
  for (const gi::extent size : {gi::extent{1, 1}, gi::extent{23, 9}}) {
    const auto source = noise<TestType>(size);
    require_remap<TestType>(source, size, as_it_is, gi::filter::linear, gi::border::constant(source(0, 0)));
    require_remap<TestType>(source, size, as_it_is, gi::filter::cubic(-0.5), gi::border::reflect_101);
  }
}

TEST_CASE("sample takes every border, and planes, frames, chains and pixels with no traits") {
  constexpr gi::extent size{22, 10};
  const auto bytes = noise<std::uint8_t>({22, 30});
  const auto planar = []<class View>(View in) {
    return gi::basic_planar_view<const uchar3, View::space>(in.data(), {22, 10}, in.pitch());
  };
  const auto frame = [](auto in) { return frame_in<gi::nv12>(in, {22, 10}); };
  const auto chain = [](auto in) { return in | views::gaussian_blur({3, 3}) | views::resize({22, 10}); };
  require_remap<uchar3>(bytes, size, planar, gi::filter::linear, gi::border::wrap);
  require_remap<uchar3>(bytes, size, frame, gi::filter::linear, gi::border::reflect);
  require_remap<std::uint8_t>(bytes, size, chain, gi::filter::linear, gi::border::replicate);
  require_remap<seven_bytes>(noise<seven_bytes>(size), size, as_it_is, gi::filter::nearest, gi::border::constant());
}

TEST_CASE("sample to floats keeps the source's numbers, and does not round") {
  const auto source = picture<uchar3>::of({{10, 0, 255}, {11, 200, 0}});
  const auto places = picture<float2>::of({{0.25F, 0}, {-0.5F, 0}, {9, 9}});
  require_same(
      sampled<float3, float3>(source, as_it_is, places, gi::filter::linear, gi::border::constant(uchar3{1, 2, 4})),
      picture<float3>::of({{10.25F, 50, 191.25F}, {5.5F, 1, 129.5F}, {1, 2, 4}}));

  gi::host_image<std::uint8_t> owner({2, 1});
  owner.view().store(0, 0, 10);
  owner.view().store(1U, 0U, 20);
  REQUIRE(gi::sample(owner, {0.5F, 0}) == 15);
  REQUIRE(gi::sample(owner, gi::position{1.5, 0}) == 10);
  REQUIRE(gi::sample<float>(owner, {5, 0}, gi::filter::linear, gi::border::constant(-1.5)) == -1.5F);
}

TEST_CASE("store writes each channel of a pixel to its plane") {
  float tensor[3][2][2] = {};
  gi::host_planar_view<float3>(&tensor[0][0][0], {2, 2}).store(1, 0, {1, 2, 3});
  REQUIRE(std::vector(&tensor[0][0][0], &tensor[0][0][0] + 12) ==
          std::vector<float>{0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0});
}

TEST_CASE("distorted follows OpenCV's equations, and undistorted undoes it") {
  for (const gi::lens& lens : test_lenses) {
    CAPTURE(&lens - test_lenses);
    const auto got =
        run<gi::channels<double, 4>>({21, 11}, [&](auto out) { return gi::generate(out, there_and_back{lens}); });
    require_near(
        got,
        [&](int x, int y, int c) {
          const gi::position shown = opencv_distorted(lens, {10.0 * x, 10.0 * y});
          return std::array{shown.x, shown.y, 10.0 * x, 10.0 * y}[c];
        },
        1e-8);
  }
}

TEST_CASE("In floats, distorted gives the very places that undistort reads") {
  const auto source = noise<float>(lens_size);
  for (const gi::lens& lens : test_lenses)
    require_same(source >> views::remap(lens_size, through_lens{lens}), source >> views::undistort(lens));
}

TEST_CASE("undistorted finds the root before a lens folds back, and NaN where there is none") {
  const gi::homography camera{100, 0, 0, 0, 100, 0, 0, 0, 1};
  // r + r³/2 − r⁵/2 peaks at r = 1. At r = 0.9 it is 0.969255, and r − r³/3 never passes 2/3.
  REQUIRE(std::abs(gi::undistorted({camera, {0.5, -0.5}}, {96.9255, 0}).x - 90) < 1e-6);
  REQUIRE(std::isnan(gi::undistorted({camera, {-1 / 3.0}}, {67, 0}).x));
  // A fisheye with no coefficients shows a ray at its angle.
  REQUIRE(std::abs(gi::undistorted({camera, {}, gi::lens_model::fisheye}, {0, 150}).y - 100 * std::tan(1.5)) < 1e-6);
  REQUIRE(std::isnan(gi::undistorted({camera, {}, gi::lens_model::fisheye}, {0, 160}).y));
  REQUIRE(std::isnan(gi::undistorted({camera}, {NAN, 0}).y));
  REQUIRE(std::isnan(gi::distorted({camera, {}, gi::lens_model::pinhole, {-1, 0, 0, 0, 1, 0, 0, 0, -1}}, {0, 0}).x));
}

#ifdef __CUDACC__

namespace {

constexpr gi::extent tile_size{16, 8};

/// It names the filters and borders in device code, and samples a tile in shared memory.
__global__ void shift_through_tile(gi::image_view<const uchar3> in, gi::planar_view<uchar3> out) {
  __shared__ uchar3 pixels[tile_size.width * tile_size.height];
  const gi::image_view<uchar3> tile(pixels, in.size());
  tile.store(threadIdx.x, threadIdx.y, gi::sample(in, make_float2(threadIdx.x, threadIdx.y), gi::filter::nearest));
  __syncthreads();
  const float2 place = gi::homography(gi::affine::translate(0.25, -1.5))(make_float2(threadIdx.x, threadIdx.y));
  out.store(threadIdx.x, threadIdx.y,
            threadIdx.y < 4 ? gi::sample(tile, place, gi::filter::linear, gi::border::constant(7))
                            : gi::sample(tile, place, gi::filter::cubic, gi::border::wrap));
}

}  // namespace

TEST_CASE("A kernel of the user's own samples and stores, in shared memory too", "[.gpu]") {
  const auto source = noise<uchar3>(tile_size);
  gi::managed_image<uchar3> in(tile_size);
  gi::managed_image<std::uint8_t> planes({tile_size.width, 3 * tile_size.height});
  std::memcpy(in.data(), source.bytes.data(), source.bytes.size());
  const gi::planar_view<uchar3> out(planes.data(), tile_size, planes.pitch());
  shift_through_tile<<<1, dim3(16, 8)>>>({in.data(), tile_size}, out);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  const gi::affine move = gi::affine::translate(-0.25, 1.5);
  const auto upper = source >> views::warp(tile_size, move, gi::filter::linear, gi::border::constant(7));
  const auto lower = source >> views::warp(tile_size, move, gi::filter::cubic, gi::border::wrap);
  require_same(draw(tile_size, out), draw(tile_size, [&](int x, int y) { return y < 4 ? upper(x, y) : lower(x, y); }));
}

#endif
