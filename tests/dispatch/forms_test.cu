// A ratio or a side picks an engine's form at run time. Each form must be reached, and equal the plain form.
#include <string>

#include "support/splitting.cuh"
#include "support/warp_reference.cuh"

namespace {

namespace views = gi::views;
using grey = std::uint8_t;

template <class P>
gi::host_view<const P> view_of(const picture<P>& source) {
  return {reinterpret_cast<const P*>(source.bytes.data()), source.size};
}

/// The engines that `steps` take with a workspace.
template <class P, class Steps>
std::string engines_for(const picture<P>& source, const Steps& steps) {
  const auto chain = view_of(source) | steps;
  gi::host_image<P> result(chain.size());
  const std::string line = gi::describe(chain, result, gi::workspace()).text();
  const std::size_t first = line.find(": ") + 2;
  return line.substr(first, line.find(';') - first);
}

template <class P, class Steps>
void require_form(const char* engine, const picture<P>& source, const Steps& steps) {
  const auto chain = view_of(source) | steps;
  CAPTURE(source.size.width, source.size.height, chain.size().width, chain.size().height);
  REQUIRE(engines_for(source, steps) == engine);
  require_same(source >> steps, draw(chain.size(), chain));
}

/// Writes a chain as one fused kernel, in tiles that so small an image would not get.
template <class Chain, class Out>
gi::status write_fused(gi::extent tile, const Chain& source, Out out) {
  using namespace gi::detail;
  auto chain = with_shared_stages<any_chooser>(source, 1);
  job<fused_engine<decltype(chain), Out, any_chooser>, decltype(chain)> work{chain,
                                                                             {any_chooser::choose<Out>(chain, 1)}};
  REQUIRE(plan_fusion_at(work, tile, host_chip));
  performance runner{cudaStreamPerThread};
  return run_job(work, as_destinations(out), runner);
}

template <class P, class Steps>
picture<P> fused_in_tiles(gi::extent tile, const picture<P>& source, const Steps& steps) {
  return run<P>((view_of(source) | steps).size(), [&](auto in, auto out) { return write_fused(tile, in | steps, out); },
                source);
}

}  // namespace

TEMPLATE_TEST_CASE("area sums straight from memory up to sixteen taps", "", grey, uchar3) {
  const auto source = noise<TestType>({481, 163});
  const auto shrunk_to = [](gi::extent size) {
    return views::resize(size, gi::filter::area) | views::flip(gi::axis::y);
  };
  for (const gi::extent size : {gi::extent{107, 36}, {69, 23}, {33, 11}, {500, 20}})
    require_form("direct resample", source, shrunk_to(size));
  require_form("wide resample", source, shrunk_to({30, 10}));
  require_form("direct resample", noise<TestType>({3, 9}), shrunk_to({1, 1}));
}

TEST_CASE("area walks as it grows") {
  require_form("short resample", noise<uchar3>({70, 30}), views::resize({161, 77}, gi::filter::area));
}

TEMPLATE_TEST_CASE("Wide filters go down first over all but bytes", "", std::uint16_t, short3, float, double2) {
  const auto source = noise<TestType>({70, 30});
  for (const gi::extent size : {gi::extent{161, 77}, {40, 17}, {9, 70}, {1, 1}})
    require_form("down-first resample", source,
                 views::resize(size, gi::filter::pillow_bicubic) | views::flip(gi::axis::both));
  require_form("down-first resample", source, views::resize({13, 7}, gi::filter::area));
}

TEMPLATE_TEST_CASE("Going down first takes windows of any length", "", grey, uchar3, float) {
  const only_placings only({{1, 3, 0}});
  const auto lanczos = [](gi::extent size) { return views::resize(size, gi::filter::pillow_lanczos); };
  require_form("down-first resample", noise<TestType>({50, 900}), lanczos({45, 11}));  // Long sums.
  require_form("down-first resample", noise<TestType>({7, 5000}), lanczos({5, 3}));    // No room for the weights.
  if (sizeof(TestType) == 4)
    require_form("down-first resample", noise<TestType>({12000, 5}), lanczos({3, 3}));  // Segments.
}

TEST_CASE("Bytes take narrow tiles before they take segments") {
  const only_placings only({{1, 3, 0}});
  const auto source = noise<uchar3>({700, 400});
  for (const gi::extent size : {gi::extent{29, 17}, {21, 12}, {17, 10}}) {
    const auto shrink = views::resize(size, gi::filter::pillow_bicubic);
    const auto chain = view_of(source) | shrink;
    using engine = gi::detail::wide_resample_engine<std::remove_const_t<decltype(chain)>, gi::host_view<uchar3>, false>;
    REQUIRE(!engine::fitting_plan(chain, 1).is_segmented());
    require_form("wide resample", source, shrink);
  }
}

// Which tile a call gets depends on the GPU.
TEMPLATE_TEST_CASE("A wide filter gives the same bits in tiles of every size that is tried", "", uchar3, grey) {
  using namespace gi::detail;
  using shape = tuning::wide_resample;
  const only_placings only({{1, 3, 0}});
  const auto source = noise<TestType>({90, 150});
  const auto shrink = views::resize({37, 67}, gi::filter::pillow_lanczos.across_first());
  const auto expected = draw({37, 67}, view_of(source) | shrink);
  for (std::size_t i = 0; i < std::size(shape::widths); ++i) {
    const gi::extent tile{shape::widths[i], shape::heights[i % std::size(shape::heights)]};
    CAPTURE(tile.width, tile.height);
    const auto in_those_tiles = [&]<class Out>(auto in, Out out) {
      auto chain = in | shrink;
      using engine = wide_resample_engine<decltype(chain), Out, false>;
      const auto across = axis_plan::of(chain.resampler.horizontal, tile.width, engine::pool().x);
      const auto down = axis_plan::of(chain.resampler.vertical, tile.height, engine::pool().y);
      REQUIRE(engine::pool().holds(across, down));
      performance runner{cudaStreamPerThread};
      return run_job(job<engine, decltype(chain)>{chain, engine::pool().lay_out(across, down)}, as_destinations(out),
                     runner);
    };
    require_same(run<TestType>(expected.size, in_those_tiles, source), expected);
  }
}

TEMPLATE_TEST_CASE("A staged tile takes images of any size, and any stencil that fits", "", grey, uchar3, float,
                   float4) {
  const small_images count_as_small;
  const only_placings only({{0, 0, 0}, {1, 3, 0}});
  constexpr int longest = sizeof(TestType) > 8 ? 15 : 31;
  for (const gi::extent size : {gi::extent{1, 1}, {5, 30}, {32, 32}, {300, 41}}) {
    const auto source = noise<TestType>(size);
    for (const gi::extent sides : {gi::extent{1, 1}, {4, 7}, {longest, 2}, {longest, longest}})
      require_form("tiled stencil", source, views::box_blur(sides));
    for (const gi::shape shape : {gi::shape::rectangle, gi::shape::cross, gi::shape::ellipse})
      require_form("tiled stencil", source, views::erode({10, 9}, shape));
  }
}

TEST_CASE("A stencil that no tile holds streams its rows") {
  require_form("stencil", noise<float4>({61, 49}), views::box_blur({63, 21}));
  require_form("stencil", noise<gi::channels<grey, 5>>({61, 49}), views::box_blur({7, 7}));
}

TEST_CASE("With a workspace, small stencils are fused only over a large image") {
  const small_images count_as_small;
  const auto opening = views::erode() | views::dilate();
  require_form("fused (stencil + stencil)", noise<grey>({61, 15}), opening);
  require_form("tiled stencil, tiled stencil", noise<grey>({13, 15}), opening);
}

TEST_CASE("A tile is staged with every border, and between other steps") {
  const small_images count_as_small;
  const auto source = noise<uchar3>({45, 13});
  for_each_border(
      [&](auto border, outside) { require_form("tiled stencil", source, views::gaussian_blur({7, 31}, 0, border)); });
  // The first column of tiles shows nothing of the blur.
  require_form("tiled stencil", source,
               views::crop({2, 1, 40, 11}) | views::gaussian_blur({5, 3}) | views::flip(gi::axis::both) |
                   views::pad({61, 16}, {35, 2}));
}

TEST_CASE("Bounds on a neighbourhood's sides leave out the forms that they exclude, and change no pixel") {
  using namespace gi::detail;
  const auto source = noise<grey>({301, 77});
  const auto require_forms = [&]<int Least, int Most>(std::integer_sequence<int, Least, Most>, const auto& step,
                                                      int count) {
    const auto bounded_step =
        adaptor{[=](auto in) { return with_known_sides<decltype(in), Least, Most, true>(in | step); }};
    const auto chain = gi::batch_view(view_of(source), 1, 0) | bounded_step;
    REQUIRE([]<class... Engine>(engine_choice<Engine...>) {
      return int(sizeof...(Engine));
    }(choose_engine<gi::host_view<grey>>(chain, 1)) == count);
    require_same(source >> bounded_step, draw(source.size, view_of(source) | step));
  };
  require_forms(std::integer_sequence<int, 5, 5>{}, views::erode({5, 5}), 2);
  require_forms(std::integer_sequence<int, 8, 15>{}, views::median_blur(9), 1);
  require_forms(std::integer_sequence<int, 1, 3>{}, views::gaussian_blur({3, 3}, 0.1), 2);
}

TEST_CASE("Grey pixels that share their loads find their own windows") {
  // A ratio of 5/3 puts a run's windows furthest apart. Under eight pixels, a load would not fit a row.
  for (const gi::extent from : {gi::extent{500, 40}, {501, 40}, {7, 200}, {8, 200}, {9, 200}}) {
    const gi::extent to{(from.width * 3 + 4) / 5, from.height * 3 / 5};
    require_form("short resample", noise<grey>(from), views::resize(to));
  }
}

TEMPLATE_TEST_CASE("Pillow's filters walk over bytes while their taps are few", "", grey, uchar4) {
  const only_placings only({{0, 0, aligned_rows}, {1, 3, 0}});
  const auto source = noise<TestType>({301, 77});
  const auto lanczos = [](gi::extent size) { return views::resize(size, gi::filter::pillow_lanczos); };
  require_form("byte resample", source, lanczos({400, 90}));
  require_form("byte resample", source, lanczos({240, 60}));
  require_form(sizeof(TestType) == 1 ? "byte resample" : "wide resample", source, lanczos({170, 45}));
  require_form("wide resample", source, lanczos({20, 6}));
}

TEMPLATE_TEST_CASE("Erosion slides from about eight taps on", "", grey, float) {
  const only_placings only({{0, 0, aligned_rows}, {1, 3, 0}});
  const auto source = noise<TestType>({301, 37});
  require_form("stencil", source, views::erode({6, 6}));
  for (int side = 8; side <= 16; ++side) require_form("sliding extreme", source, views::erode({side, 23 - side}));
}

TEST_CASE("A blur in bands takes tiles of any height, either way up") {
  const only_placings only({{1, 3, 0}});
  for (int height = 1; height <= 140; height += 7) {
    const auto source = noise<grey>({40, height});
    for (const int taps : {1, 14, 33, 36}) {
      CAPTURE(taps);
      require_form("matrix stencil", source,
                   views::box_blur({17, taps}) | views::flip(height % 2 == 0 ? gi::axis::x : gi::axis::y));
    }
  }
}

// Small images get tiles so small that racecheck would miss the barrier between those of a stage.
TEST_CASE("A fused block makes several tiles of a stage, one after another") {
  const auto source = noise<grey>({400, 100});
  const auto first = views::resize({300, 70}, gi::filter::nearest);
  const auto second = views::resize({200, 50}, gi::filter::nearest);
  require_same(fused_in_tiles({192, 48}, source, first | second), source >> first >> second);
}

// Such tiles keep the weights of the one before, unless that lay on the margin and had none.
TEST_CASE("A fused block makes a wide filter's tiles in rows and in columns") {
  const only_placings only({{1, 3, 0}});
  const auto source = noise<uchar3>({420, 390});
  const auto blur = views::gaussian_blur({3, 3});
  const auto shrink = views::resize({150, 140}, gi::filter::pillow_lanczos) | views::flip(gi::axis::both) |
                      views::pad({230, 220}, {70, 75});
  const auto expected = source >> shrink >> blur;
  for (const gi::extent tile : {gi::extent{176, 40}, {16, 128}, {112, 128}}) {
    CAPTURE(tile.width, tile.height);
    require_same(fused_in_tiles(tile, source, shrink | blur), expected);
  }
}

TEST_CASE("A filter whose windows need segments does not read them from a stage") {
  const auto source = noise<grey>({6000, 3});
  const auto first = views::resize({5900, 2}, gi::filter::nearest);
  const auto second = views::resize({2, 2}, gi::filter::pillow_lanczos);
  const auto is_fused = [&](const auto& chain) {
    gi::host_image<grey> result(chain.size());
    return std::string(gi::describe(chain, result).text()).find("fused") != std::string::npos;
  };
  REQUIRE(is_fused(view_of(source) | first | views::resize({2000, 2}, gi::filter::pillow_lanczos)));
  REQUIRE_FALSE(is_fused(view_of(source) | first | second));
  require_same(source >> (first | second), source >> first >> second);
}

// A frame's chroma pairs rows, so a warp that walks must have an even number of them.
TEST_CASE("A fused walk writes a frame in tiles of any height") {
  constexpr gi::extent size{300, 70};
  const auto source = noise<uchar3>({100, 30});
  const auto first = views::resize({150, 40}, gi::filter::nearest);
  const auto second = views::resize(size);
  const auto frame_in = [&]<class Out>(Out out) {
    return gi::basic_yuv_view<gi::nv12, Out::space>(out.data(), size, out.pitch(), gi::yuv_space::bt709_full);
  };
  const gi::extent bytes{size.width, size.height * 3 / 2};
  const auto expected =
      run<grey>(bytes, [&](auto in, auto out) { return gi::copy(in, frame_in(out)); }, source >> first >> second);
  for (const int height : {4, 12, 20, 68}) {
    CAPTURE(height);
    const auto write = [&](auto in, auto out) {
      return write_fused({256, height}, in | first | second, frame_in(out));
    };
    require_same(run<grey>(bytes, write, source), expected);
  }
}

// The image's left edge cuts a stage short, so the second tile that slides over it starts off a run's boundary.
TEST_CASE("A dilation slides over a stage from any column") {
  const only_placings only({{1, 3, 0}});
  const auto source = noise<grey>({701, 75});
  const auto first = views::resize({601, 70}, gi::filter::nearest);
  const auto require_steps = [&](gi::extent sides, gi::shape shape) {
    CAPTURE(sides.width, sides.height);
    const auto second = views::dilate(sides, shape) | views::flip(gi::axis::y);
    require_same(fused_in_tiles({528, 36}, source, first | second), source >> first >> second);
  };
  for (int side = 7; side <= 15; ++side) require_steps({side, 20 - side}, gi::shape::rectangle);
  require_steps({35, 33}, gi::shape::rectangle);
  require_steps({11, 9}, gi::shape::ellipse);
}

TEST_CASE("A Gaussian over floats that is faster as two launches gives the bits of one") {
  const auto source = noise<float>({131, 70});
  REQUIRE(engines_for(source, views::gaussian_blur({27, 29})) == "tiled stencil");
  const auto require_same_bits = [&](const auto& blur) {
    REQUIRE(engines_for(source, blur) == "column filter, column filter");
    require_same(split(source, blur), source >> blur);
  };
  require_same_bits(views::gaussian_blur({45, 45}));
  require_same_bits(views::gaussian_blur({63, 29}, 9, gi::border::constant(0.3)));
}
