#include <string>

#include "support/batches.cuh"
#include "support/splitting.cuh"

namespace workspace_test {

namespace views = gi::views;
using code = gi::status_code;
using grey = std::uint8_t;
constexpr auto host = gi::memory_space::host;

const auto blur = views::gaussian_blur({5, 3});

struct counted_curve {
  int* calls;

  GPUIMG_HOST_DEVICE grey operator()(grey value) const { return ++*calls, grey(value * value / 255); }
};

TEST_CASE("With a workspace any chain may write over its own source") {
  const auto source = noise<grey>({90, 41});
  const auto in_place = [&](const auto& steps) {
    require_same(run(source, [&](auto out) { return copy_with_workspace(out | steps, out); }), source >> steps);
  };
  in_place(blur);
  in_place(views::flip(gi::axis::both));
  in_place(views::resize({30, 70}) | views::resize(source.size));
  require_same(
      run(source,
          [](auto out) { return copy_with_workspace(out.subview({0, 0, 80, 40}), out.subview({3, 1, 80, 40})); }),
      draw(source.size,
           [&](int x, int y) { return x >= 3 && x < 83 && y >= 1 ? source(x - 3, y - 1) : source(x, y); }));
}

TEMPLATE_TEST_CASE("Weights that a workspace holds give the same pixels", "", uchar3, float) {
  const slow_doubles as_on_a_geforce;
  const only_placings only({{1, 3, 0}});
  const auto source = noise<TestType>({130, 97});
  const gi::host_image<TestType> room(source.size);
  const auto require_tabled = [&](const auto& steps) {
    const auto chain = room | steps;
    gi::host_image<TestType> result(chain.size());
    REQUIRE(gi::scratch_bytes(chain, result) > 0);
    require_same(split(source, steps), source >> steps);
  };
  for (const gi::extent size : {gi::extent{1, 2}, {21, 30}, {100, 70}, {140, 20}, {200, 150}})
    require_tabled(views::resize(size, gi::filter::pillow_bicubic));
  for (const gi::extent size : {gi::extent{1, 2}, {21, 17}}) require_tabled(views::resize(size, gi::filter::area));
}

TEST_CASE("A workspace with no room for weights does without") {
  const slow_doubles as_on_a_geforce;
  const auto source = noise<float>({130, 97});
  const auto shrink = views::resize({21, 30}, gi::filter::pillow_bicubic);
  gi::host_image<float> result({21, 30});
  grey few_bytes[8];
  const gi::host_view<const float> view(reinterpret_cast<const float*>(source.bytes.data()), source.size);
  gi::copy(view | shrink, result, gi::workspace(few_bytes, sizeof few_bytes)).check();
  require_same(draw(result.size(), result.view()), source >> shrink);
}

TEST_CASE("Second inputs and maps that sample are stages too") {
  const auto source = noise<grey>({90, 41}, 1);
  const auto other = noise<grey>({50, 20}, 2);
  const auto grow = views::resize(source.size);
  const auto expected = run<grey>(
      source.size, [](auto a, auto b, auto out) { return gi::blend(a, b, out, 0.3); }, source >> blur, other >> grow);
  const auto mix = [&](auto a, auto b) { return a | blur | views::blend(b | grow, 0.3); };
  require_same(run<grey>(
                   source.size, [&](auto a, auto b, auto out) { return gi::copy(mix(a, b), out); }, source, other),
               expected);
  require_same(
      run<grey>(
          source.size, [&](auto a, auto b, auto out) { return copy_with_workspace(mix(a, b), out); }, source, other),
      expected);

  const auto coarse = draw({5, 4}, [](int x, int y) { return float2{float(20 * x + y), float(11 * y - x)}; });
  require_same(
      run<grey>(
          source.size,
          [&](auto in, auto map, auto out) { return copy_with_workspace(in | blur | views::remap(map | grow), out); },
          source, coarse),
      run<grey>(
          source.size, [](auto in, auto map, auto out) { return gi::remap(in, out, map); }, source >> blur,
          coarse >> grow));
}

TEST_CASE("Each image of a list has stages of its own size") {
  const without_graphs lists_are_freed;
  const auto source = noise<grey>({300, 60});
  // More than one launch can list.
  std::vector<gi::rect> areas{{0, 0, 290, 45}};
  for (int i = 0; i < 230; ++i) areas.push_back({i, 46, 1 + i % 7, 1 + i % 13});
  const auto require_each = [&](const auto& steps, auto write) {
    const only_placings only({{1, 2, 3}});
    const auto all = run<grey>(
        {20, 9 * int(areas.size())},
        [&](auto in, auto out) {
          const auto list = listed(in, areas);
          return write(list | steps, stacked(out, 9));
        },
        source);
    for (const int i : {0, 1, 100, 230})
      require_same(part_of(all, {0, 9 * i, 20, 9}), split(part_of(source, areas[i]), steps));
  };
  const auto shrink = views::resize({20, 9}, gi::filter::pillow_bilinear);
  require_each(blur | shrink, [](auto chain, auto out) { return copy_with_workspace(chain, out); });
  require_each(views::transpose() | views::dilate({200, 3}, gi::shape::cross) | shrink,
               [](auto chain, auto out) { return copy_with_workspace(chain, out); });
  require_each(shrink | blur, [](auto chain, auto out) { return gi::copy(chain, out); });
}

TEST_CASE("Boxes are cut from a stage, and may be one") {
  const auto source = noise<grey>({90, 41});
  const auto boxes = picture<gi::box>::of({{3, 2, 60, 30}, {-5, 20, 20, 50}});
  const auto cut = [](auto frame, auto all) { return frame | views::crop_resize({16, 8}, {all.data(), 2}); };
  const auto alone = run<grey>(
      {16, 16}, [&](auto in, auto all, auto out) { return gi::copy(cut(in, all) | blur, stacked(out, 8)); },
      source >> blur, boxes);
  require_same(
      run<grey>(
          {16, 16},
          [&](auto in, auto all, auto out) { return copy_with_workspace(cut(in | blur, all) | blur, stacked(out, 8)); },
          source, boxes),
      alone);
}

TEST_CASE("A costly step before a filter runs once a pixel") {
  gi::host_image<grey> source({1000, 200});
  gi::host_image<grey> result(source.size());
  gi::fill(source, 9).check();
  int calls = 0;
  const auto chain = source | views::transform(counted_curve{&calls}) | blur;
  gi::copy(chain, result, gi::workspace()).check();
  REQUIRE(calls == 1000 * 200);
  calls = 0;
  gi::copy(chain, result).check();
  REQUIRE(calls < 1000 * 200 * 3 / 2);  // Tiles overlap.
}

TEST_CASE("A workspace grows, keeps what it has, and holds two images of a chain of any length") {
  gi::host_image<grey> source({256, 100}), result(source.size());
  gi::fill(source, 1).check();
  const auto turn = views::transpose();
  REQUIRE(gi::scratch_bytes(source | blur, result) == 0);
  const std::size_t one = gi::scratch_bytes(source | turn | turn, result);
  REQUIRE((one >= 256 * 100 && one < 256 * 140));
  REQUIRE(gi::scratch_bytes(source | turn | turn | turn | turn | turn | turn, result) < 2 * one);

  gi::workspace work;
  gi::copy(source | turn | turn, result, work).check();
  REQUIRE(work.capacity(host) == one);
  gi::workspace moved = std::move(work);
  gi::copy(source | blur, result, moved).check();
  REQUIRE(moved.capacity(host) == one);
  REQUIRE(moved.capacity() == 0);
}

TEST_CASE("A workspace that cannot serve is refused before anything is written") {
  gi::host_image<grey> source({256, 100}), result(source.size());
  gi::fill(source, 1).check();
  gi::fill(result, 7).check();
  const auto chain = source | views::transpose() | views::transpose();
  const std::size_t needed = gi::scratch_bytes(chain, result);
  std::vector<grey> bytes(2 * needed);
  require_refusal(gi::copy(chain, result, gi::workspace(bytes.data(), needed - 1)), code::out_of_memory,
                  {"workspace", std::to_string(needed).c_str()});
  require_refusal(gi::copy(chain, result, gi::workspace(nullptr, needed)), code::out_of_memory, {"over 0 bytes"});
  const gi::host_view<grey> inside(bytes.data() + 500, source.size());
  require_refusal(gi::copy(chain, inside, gi::workspace(bytes.data(), needed)), code::overlap, {"workspace"});
  require_refusal(
      gi::copy(inside | views::transpose() | views::transpose(), result, gi::workspace(bytes.data(), needed)),
      code::overlap, {"workspace", "source"});
  require_refusal(gi::copy(chain, result, 5), code::bad_value, {"stream is the number 5"});
  REQUIRE(std::count(result.data(), result.data() + 256 * 100, 7) == 256 * 100);
  REQUIRE(gi::copy(source, result, 0));
}

TEST_CASE("describe names a call's launches, engines and scratch") {
  gi::host_image<grey> source({256, 100}), result({128, 50});
  const auto chain = source | blur | views::resize(result.size());
  const auto text = [](const gi::description& line) { return std::string(line.text()); };
  REQUIRE(text(gi::describe(chain, result)) == "1 launch: fused (stencil + short resample); 0 scratch bytes");
  REQUIRE(text(gi::describe(chain, result, gi::workspace())) ==
          "2 launches: tiled stencil, short resample; 25855 scratch bytes");
  REQUIRE(text(gi::describe(chain, source)).starts_with("refused: destination is 256x100"));
  REQUIRE(text(gi::describe(source | blur | views::warp(result.size(), gi::homography()), result)) ==
          "1 launch: map with inner steps redone for each pixel read; 0 scratch bytes");
}

TEST_CASE("Small windows over bytes stay one launch with a workspace") {
  const auto source = noise<grey>({530, 41});
  const auto steps = views::opening({5, 5}) | views::gaussian_blur({3, 3});
  require_same(split(source, steps),
               source >> views::erode({5, 5}) >> views::dilate({5, 5}) >> views::gaussian_blur({3, 3}));
  gi::host_image<grey> in(source.size), out(source.size);
  REQUIRE(gi::scratch_bytes(in | steps, out) == 0);
  REQUIRE(gi::scratch_bytes(in | views::opening({7, 7}), out) > 0);
}

TEST_CASE("A resize reads a turned photo with no stage between") {
  const auto source = noise<uchar3>({131, 150});
  const auto shrink = views::resize({30, 21}, gi::filter::pillow_lanczos);
  for (int tag = 1; tag <= 8; ++tag) {
    const auto turn = views::orient(gi::orientation(tag));
    require_same(source >> (turn | shrink), source >> turn >> shrink);
  }
  gi::host_image<uchar3> in(source.size), out({30, 21});
  REQUIRE(gi::scratch_bytes(in | views::orient(gi::orientation::rotate_90) | shrink, out) == 0);
}

TEST_CASE("Two curves in one chain each have their own table") {
  const auto source = noise<grey>({90, 41});
  const auto both = [](auto a, auto b, auto out) {
    return gi::blend(a | views::gamma(2), b | views::gamma(0.5), out, 0.5);
  };
  require_same(run<grey>(source.size, both, source, source),
               run<grey>(
                   source.size, [](auto a, auto b, auto out) { return gi::blend(a, b, out, 0.5); },
                   source >> views::gamma(2), source >> views::gamma(0.5)));
}

TEST_CASE("A stage whose footprint does not fit shared memory is still right") {
  const only_placings only({{0, 0, 0}});
  const auto source = noise<float4>({400, 200});
  const auto far = views::resize({3, 2}, gi::filter::area);
  require_same(source >> (views::transpose() | views::flip(gi::axis::x) | far),
               source >> (views::transpose() | views::flip(gi::axis::x)) >> far);
}

#ifdef __CUDACC__
TEST_CASE("On the GPU a workspace does not grow in a capture, and keeps what a graph uses", "[.gpu][provokes-errors]") {
  auto source = zeroed<grey>({300, 200}), result = zeroed<grey>(source.size());
  gi::fill(source, 9, cudaStreamPerThread).check();
  const auto chain = source | views::transpose() | views::transpose();
  const std::size_t needed = gi::scratch_bytes(chain, result);
  gi::workspace work(cudaStreamPerThread);
  const captured refused([&](cudaStream_t) {
    require_refusal(gi::copy(chain, result, work), code::out_of_memory,
                    {"capture", ("reserve(" + std::to_string(needed) + ")").c_str()});
    return gi::status();
  });
  REQUIRE(refused.node_count() == 0);

  work.reserve(needed).check();
  const captured graph([&](cudaStream_t) { return gi::copy(chain, result, work); });
  REQUIRE(graph.node_count() == 2);
  work.reserve(100 * needed).check();
  // Had the graph's scratch been freed, this would get it.
  gi::image<grey> later({int(needed), 1}, cudaStreamPerThread);
  gi::fill(later, 1, cudaStreamPerThread).check();
  graph.replay();
  gi::host_image<grey> seen(later.size()), written(result.size());
  gi::copy(later, seen, work).check();
  gi::copy(result, written, work).check();
  REQUIRE(cudaStreamSynchronize(work.stream()) == cudaSuccess);
  REQUIRE(std::count(seen.data(), seen.data() + needed, 1) == std::ptrdiff_t(needed));
  REQUIRE(written(299, 199) == 9);

  require_refusal(work.reserve(std::size_t{1} << 50), code::out_of_memory, {"growing the workspace"});
  REQUIRE(cudaGetLastError() == cudaErrorMemoryAllocation);
  REQUIRE(work.capacity() == 100 * needed);
  std::vector<grey> on_host(needed);
  require_refusal(gi::copy(chain, result, gi::workspace(on_host.data(), needed)), code::bad_format, {"device memory"});
}
#endif

}  // namespace workspace_test
