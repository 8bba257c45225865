#include "support/batches.cuh"

namespace {

namespace views = gi::views;
using code = gi::status_code;

/// Written as the manual has always shown it: it names nothing but `source`.
template <gi::readable_image Source>
struct skewed {
  Source source;

  GPUIMG_HOST_DEVICE gi::extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE auto operator()(int x, int y) const { return source((x + y) % size().width, y); }
};

template <class Source, class Guide, class Offsets>
struct guided {
  Source source;
  Guide guide;
  Offsets offsets;
  using inputs = gi::inputs<&guided::source, &guided::guide, &guided::offsets>;

  GPUIMG_HOST_DEVICE gi::extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE int operator()(int x, int y) const { return source(x, y) * guide(x, y) + offsets(x, 0); }
};

/// Its members have names that the library's own steps use, and other meanings.
template <class Source>
struct namesake {
  static constexpr int traits = 0;
  Source source;
  gi::host_view<const int> second{nullptr, {1, 1}};

  GPUIMG_HOST_DEVICE gi::extent size() const { return source.size(); }
  GPUIMG_HOST_DEVICE auto operator()(int x, int y) const { return source(x + traits, y); }
  gi::status check() const { return gi::check(second); }
  GPUIMG_HOST_DEVICE static gi::rect footprint(gi::rect) { return {}; }
  GPUIMG_HOST_DEVICE static int finish(int, int, int) { return 0; }
};

const auto skew = views::step([]<class Source>(Source source) { return skewed<Source>{source}; });

struct make_guided {
  template <class Source, class Guide, class Offsets>
  auto operator()(Source source, Guide guide, Offsets offsets) const {
    return guided<Source, Guide, Offsets>{source, guide, offsets};
  }
};

struct coordinates {
  GPUIMG_HOST_DEVICE short2 operator()(int x, int y) const { return {short(x), short(y)}; }
};

struct add_level {
  GPUIMG_HOST_DEVICE std::uint8_t operator()(std::uint8_t pixel, std::uint8_t level) const {
    return std::uint8_t(pixel + level);
  }
};

struct complex_number {
  float real, imaginary;
};

struct three_bands {
  std::uint8_t levels[3];
};

}  // namespace

template <>
struct gpuimg::pixel_traits<complex_number> : gpuimg::packed_channels<float, 2, gpuimg::channel_order::none> {};
template <>
struct gpuimg::pixel_traits<three_bands> : gpuimg::packed_channels<std::uint8_t, 3, gpuimg::channel_order::none> {};

TEST_CASE("A user's struct follows a |, and takes an owner or a batch") {
  const auto source = noise<uchar3>({70, 3 * 9});
  require_same(
      run<uchar3>(
          source.size, [](auto in, auto out) { return gi::copy(stacked(in, 9) | skew, stacked(out, 9)); }, source),
      draw(source.size, [&](int x, int y) { return source((x + y % 9) % 70, y); }));

  gi::host_image<int> owner({3, 2});
  gi::generate(owner, [](int x, int y) { return 10 * y + x; }).check();
  REQUIRE((owner | skew | views::flip(gi::axis::y))(2, 0) == 10);
}

TEST_CASE("Each input that a user's struct declares follows the batch, and is checked") {
  const auto source = noise<std::uint8_t>({37, 3 * 5}, 1);
  const auto guide = noise<std::uint8_t>(source.size, 2);
  const auto offsets = noise<std::uint8_t>({37, 1}, 3);
  const auto write = [](auto a, auto b, auto c, auto out) {
    return gi::copy(stacked(a, 5) | views::step(make_guided{}, stacked(b, 5) | views::flip(gi::axis::x), c),
                    stacked(out, 5));
  };
  require_same(run<int>(source.size, write, source, guide, offsets),
               draw(source.size, [&](int x, int y) { return source(x, y) * guide(36 - x, y) + offsets(x, 0); }));

  gi::host_image<int> good({4, 6});
  gi::host_image<int> result(good.size());
  const auto with = [&](const auto& second, const auto& third) {
    return gi::copy(stacked(good.view(), 2) | views::step(make_guided{}, second, third), stacked(result.view(), 2));
  };
  require_refusal(with(stacked(good.view(), 3), good), code::size_mismatch, {"second source has 2 images"});
  require_refusal(with(good, gi::host_view<int>(nullptr, {4, 1})), code::null_pointer, {"third source"});
  require_refusal(with(good, result), code::overlap, {"third source"});
}

TEST_CASE("A member's name switches nothing on in a user's struct") {
  const auto source = noise<std::uint8_t>(small_size);
  require_same(source >> views::step([]<class Source>(Source input) { return namesake<Source>{input}; }), source);
}

TEST_CASE("generate and constant start a chain in either memory space") {
  const gi::extent size{131, 9};
  require_same(run<short2>(size,
                           [&](auto out) {
                             return gi::copy(views::generate(size, coordinates{}) | views::flip(gi::axis::x), out);
                           }),
               draw(size, [](int x, int y) { return short2{short(130 - x), short(y)}; }));
  const auto source = noise<float>(size);
  require_near(
      run<float>(
          size, [&](auto in, auto out) { return gi::blend(views::constant(size, 1.0F), in, out, 0.5); }, source),
      [&](int x, int y, int) { return (1 + source(x, y)) / 2; });

  gi::host_image<int> result({2, 2});
  gi::copy(views::constant({2, 2}, 3) | views::transform([](int value) { return 2 * value; }), result).check();
  REQUIRE(result(1, 1) == 6);
  require_refusal(gi::copy(views::constant({-2, 2}, 3), result), code::bad_size, {"-2x2"});
}

TEST_CASE("Each image of a batch gets its own flag and value") {
  const auto source = noise<std::uint8_t>({70, 3 * 8});
  const auto values = picture<std::uint8_t>::of({0, 7, 1});
  const auto write = [](auto in, auto given, auto out) {
    const gi::per_image each{given.data()};
    return gi::copy(stacked(in, 8) | views::flip(gi::axis::x, each) | views::crop({0, 0, 50, 8}) |
                        views::transform(each, add_level{}),
                    stacked(out, 8));
  };
  require_same(run<std::uint8_t>({50, 3 * 8}, write, source, values), draw({50, 3 * 8}, [&](int x, int y) {
                 return std::uint8_t(source(y < 8 ? x : 69 - x, y) + values(y / 8, 0));
               }));

  // One image serves them all, and each value then comes before a sampling step.
  const auto one = part_of(source, {0, 0, 70, 8});
  const auto spread = [](auto in, auto given, auto out) {
    return gi::copy(in | views::flip(gi::axis::both, gi::per_image{given.data()}) | views::resize({33, 5}),
                    stacked(out, 5));
  };
  const auto all = run<std::uint8_t>({33, 3 * 5}, spread, one, values);
  require_same(part_of(all, {0, 0, 33, 5}), one >> views::resize({33, 5}));
  require_same(part_of(all, {0, 10, 33, 5}), one >> views::flip(gi::axis::both) >> views::resize({33, 5}));

  const auto single = [](auto in, auto given, auto out) {
    return gi::transform(in, out, gi::per_image{given.data() + 1}, add_level{});
  };
  require_same(run<std::uint8_t>(one.size, single, one, values),
               draw(one.size, [&](int x, int y) { return std::uint8_t(one(x, y) + 7); }));
}

TEST_CASE("per_image values are checked like any input") {
  std::uint8_t memory[3 + 12] = {};
  const gi::batch_view batch(gi::host_view<std::uint8_t>(memory + 3, {2, 2}), 3, 4);
  const auto with = [&](const std::uint8_t* values) {
    return gi::transform(batch, batch, gi::per_image{values}, add_level{});
  };
  REQUIRE(with(memory));
  require_refusal(with(memory + 1), code::overlap, {"per_image values"});
  require_refusal(with(nullptr), code::null_pointer, {"per_image values"});
  require_refusal(gi::flip(batch, batch, gi::axis::x, gi::per_image{memory}), code::overlap, {"source"});

  // Before slots there is a value for each frame: here the one just before the destination.
  const std::uint8_t frame[4] = {};
  const gi::box parts[3] = {{0, 0, 2, 2}, {0, 0, 2, 2}, {0, 0, 2, 2}};
  memory[2] = 5;
  const auto raised =
      gi::host_view<const std::uint8_t>(frame, {2, 2}) | views::transform(gi::per_image{memory + 2}, add_level{});
  REQUIRE(gi::crop_resize(raised, batch, {parts, 3}));
  REQUIRE(batch[2](1, 1) == 5);
}

#ifdef __CUDACC__
TEST_CASE("per_image values in the wrong memory space are refused", "[.gpu]") {
  auto on_device = zeroed<std::uint8_t>({2, 2});
  auto device_values = zeroed<std::uint8_t>({1, 1});
  gi::host_image<std::uint8_t> on_host({2, 2});
  int reads_any_memory = 0;
  REQUIRE(cudaDeviceGetAttribute(&reads_any_memory, cudaDevAttrPageableMemoryAccess, 0) == cudaSuccess);
  on_host(0, 0) = 9;
  const gi::status from_host = gi::transform(on_device, on_device, gi::per_image{on_host.data()}, add_level{});
  if (reads_any_memory != 0) {
    REQUIRE(from_host);
    REQUIRE(gi::sum(on_device) == 36);
  } else {
    require_refusal(from_host, code::bad_format, {"per_image", "are in host memory"});
  }
  require_refusal(gi::transform(on_host, on_host, gi::per_image{device_values.data()}, add_level{}), code::bad_format,
                  {"per_image", "are in device memory"});
}

TEST_CASE("per_image values may be allocated within the graph that reads them", "[.gpu]") {
  auto image = zeroed<std::uint8_t>({2, 2});
  const captured graph([&](cudaStream_t stream) {
    std::uint8_t* level = nullptr;
    REQUIRE(cudaMallocAsync(&level, 1, stream) == cudaSuccess);
    REQUIRE(cudaMemsetAsync(level, 7, 1, stream) == cudaSuccess);
    const gi::status result = gi::transform(image, image, gi::per_image{level}, add_level{}, stream);
    REQUIRE(cudaFreeAsync(level, stream) == cudaSuccess);
    return result;
  });
  graph.replay();
  REQUIRE(gi::sum(image) == 28);
}
#endif

TEST_CASE("Channels that are not colours have no alpha and no order") {
  const auto numbers_in = picture<complex_number>::of({{0.25F, 0.5F}});
  require_near(numbers_in >> views::gamma(2), [](int, int, int c) { return c == 0 ? 0.0625 : 0.25; });
  require_near(picture<three_bands>::of({{{1, 2, 3}}}) >> views::convert<gi::bgr8>(),
               [](int, int, int c) { return c + 1; });
}

TEST_CASE("Only a type that declares alpha has its last channel spared") {
  const auto require_changed = []<class P>(P, int changed) {
    const auto source = noise<P>({9, 3});
    const numbers from = source;
    const auto last = source >> views::pick_channels<gi::pixel_traits<P>::channel_count - 1>();
    const auto require_step = [&](const auto& step) {
      const numbers alone = last >> step;
      require_near(
          source >> step >> views::pick_channels<gi::pixel_traits<P>::channel_count - 1>(),
          [&](int x, int y, int) { return changed == from.count ? alone(x, y, 0) : from(x, y, from.count - 1); });
    };
    require_step(views::gamma(2) | views::invert() | views::brightness_contrast(0.1, 0.8) |
                 views::adjust_brightness(0.7) | views::solarize(0.2 * from.full_scale));
  };
  require_changed(float2{}, 2);
  require_changed(gi::channels<std::uint16_t, 4>{}, 4);
  require_changed(gi::grey_alpha<float>{}, 1);
  require_changed(gi::rgba<std::uint16_t>{}, 3);
}
