#include "support/testing.cuh"

namespace {

/// A step as a user writes it.
template <gi::readable_image Source>
struct sheared {
  Source source;

  GPUIMG_HOST_DEVICE gi::extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE auto operator()(int x, int y) const { return source((x + y) % size().width, y); }
};

}  // namespace

TEST_CASE("Tightly packed RGB of any width and byte offset gives the pixels that aligned RGB does", "[many-launches]") {
  std::vector<placing> all;
  for (std::size_t offset = 0; offset < 256; ++offset) all.push_back({offset / 16, offset % 16, 0});
  for (int width = 1; width <= 70; ++width) {
    CAPTURE(width);
    // Each width takes every offset on both sides, and the widths together take every pair of them.
    std::vector<placing> some{all[0]};
    for (int offset = 0; offset < 16; ++offset) some.push_back(all[offset * 16 + (offset + width) % 16]);
    const only_placings only(some);
    const auto source = noise<uchar3>({width, 5}, width);
    require_same(run<uchar3>(source.size, [](auto in, auto out) { return gi::copy(in, out); }, source), source);
    require_same(source >> gi::views::flip(gi::axis::x),
                 draw(source.size, [&](int x, int y) { return source(width - 1 - x, y); }));
    require_same(source >> gi::views::transpose(), draw({5, width}, [&](int x, int y) { return source(y, x); }));
    source >> gi::views::resize({71 - width, 7});
    source >> gi::views::rotate(gi::degrees(20));
    source >> gi::views::convert<std::uint8_t>();
  }
}

TEST_CASE("A step of the user's own runs anywhere in a chain, and its source is checked") {
  const auto source = noise<uchar3>({70, 33});
  const auto expected = draw(source.size, [&](int x, int y) { return source((x + y) % 70, y); });
  const auto result =
      run<uchar3>({50, 50}, [](auto in, auto out) { return gi::resize(sheared<decltype(in)>{in}, out); }, source);
  require_same(result, expected >> gi::views::resize({50, 50}));

  gi::host_image<uchar3> image({4, 4});
  require_refusal(gi::copy(sheared<gi::host_view<uchar3>>{image}, image), gi::status_code::overlap, {"source"});
}

TEST_CASE("Very long, thin images are right at the far corner") {
  const only_placings only({{0, 0, 0}});
  const auto column = noise<uchar3>({1, 70'000});
  const auto row = column >> gi::views::transpose();
  REQUIRE(row.bytes == column.bytes);
  require_same(row >> gi::views::transpose(), column);
  require_same(column >> gi::views::resize(column.size), column);
  require_same(row >> gi::views::rotate(column.size, gi::degrees(-90)), column);
}

#ifdef __CUDACC__

TEST_CASE("A chain is one kernel, and can be captured in a graph", "[.gpu]") {
  gi::managed_image<uchar3> source({64, 48});
  gi::managed_image<float3> result({20, 10});
  const captured graph([&](cudaStream_t stream) {
    return gi::copy(
        source | gi::views::crop({1, 1, 60, 40}) | gi::views::resize({20, 10}) | gi::views::convert<float3>(), result,
        stream);
  });
  REQUIRE(graph.node_count() == 1);
  for (const int level : {51, 255}) {
    gi::fill(source, level).check();
    graph.replay();
    REQUIRE(result(19, 9).z == float(level) / 255);
  }
}

// A graph leaves no gap between kernels, so each starts while the one before it still runs.
TEST_CASE("Each call on a stream sees all that the call before it wrote", "[.gpu]") {
  for (const gi::extent size : {gi::extent{200, 100}, gi::extent{1500, 700}}) {
    const auto source = noise<uchar3>(size);
    picture<uchar3> result(size);
    // Round three images, each holds the source and its turned form by turns, so no stale pixel is right.
    gi::image<uchar3> ring[] = {zeroed<uchar3>(size), zeroed<uchar3>(size), zeroed<uchar3>(size)};
    gi::copy(gi::host_view<const uchar3>(reinterpret_cast<const uchar3*>(source.bytes.data()), size), ring[0]).check();
    const auto require_unchanged_by = [&](auto turn) {
      captured([&](cudaStream_t stream) {
        for (int i = 0; i < 12; ++i) gi::copy(ring[i % 3] | turn, ring[(i + 1) % 3], stream).check();
        return gi::status();
      }).replay();
      gi::copy(ring[0], gi::host_view<uchar3>(reinterpret_cast<uchar3*>(result.bytes.data()), size)).check();
      require_same(result, source);
    };
    // Each turns the image by half a turn, on an engine of its own.
    const auto turn = gi::views::flip(gi::axis::both);
    require_unchanged_by(turn);
    require_unchanged_by(gi::views::rotate(gi::degrees(180)));
    require_unchanged_by(gi::views::resize(size) | turn);
    require_unchanged_by(gi::views::resize(size, gi::filter::pillow_box) | turn);
  }
}

TEST_CASE("An older CUDA error is neither blamed on a call nor swallowed by it", "[.gpu][provokes-errors]") {
  gi::image<uchar3> image({8, 8});
  REQUIRE(cudaSetDevice(1'000'000) == cudaErrorInvalidDevice);
  REQUIRE(gi::fill(image, 0));
  REQUIRE(cudaGetLastError() == cudaErrorInvalidDevice);
}

TEST_CASE("An image past 4 GiB, with more lines of tiles than a grid is high, is right at the far corner",
          "[.gpu][fills-device]") {
  const gi::extent size{1500, 1'000'000};
  auto source = zeroed<uchar3>(size);
  gi::image<uchar3> result(size);
  gi::host_image<uchar3> corner({1, 1});
  const auto far_corner = [&] {
    gi::copy(result.subview({size.width - 1, size.height - 1, 1, 1}), corner).check();
    gi::fill(result, 0).check();
    return int(corner(0, 0).z);
  };
  gi::fill(source, 1).check();
  gi::fill(source.subview({size.width - 1, size.height - 1, 1, 1}), 200).check();
  gi::copy(source, result).check();
  REQUIRE(far_corner() == 200);
  gi::resize(source, result).check();
  REQUIRE(far_corner() == 200);
  gi::rotate(source, result, gi::degrees(360)).check();
  REQUIRE(far_corner() == 200);
}

#endif
