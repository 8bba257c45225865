#include <numeric>

#include "support/batches.cuh"
#include "support/masks.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

constexpr auto sums = [](auto&&... arguments) { return gi::sum(arguments...); };
constexpr auto moments = [](auto&&... arguments) { return gi::mean_deviation(arguments...); };
constexpr auto extremes = [](auto&&... arguments) { return gi::min_max(arguments...); };
constexpr auto nonzeros = [](auto&&... arguments) { return gi::count_nonzero(arguments...); };
constexpr auto itself = [](auto in) { return in; };

/// The `count` results of `measure(source_of(inputs...), results, workspace)`.
template <class Result, class Measure, class SourceOf, class... In>
picture<Result> measured(int count, Measure measure, SourceOf source_of, const picture<In>&... inputs) {
  const auto call = [&](auto... all) {
    const std::tuple images{all...};
    const auto out = std::get<sizeof...(In)>(images);
    const auto source = [&]<std::size_t... I>(std::index_sequence<I...>) {
      return source_of(std::get<I>(images)...);
    }(std::index_sequence_for<In...>{});
    return with_workspace(out, [&](gi::workspace& work) { return measure(source, out.data(), work); });
  };
  return run<Result>(gi::extent{count, 1}, call, inputs...);
}

/// One channel's values in row order.
std::vector<double> values_of(const numbers& all, int c) {
  std::vector<double> own;
  for (std::size_t i = c; i < all.values.size(); i += all.count) own.push_back(all.values[i]);
  return own;
}

long double sum_of(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0L); }

void require_moments(gi::moments got, const std::vector<double>& values) {
  const long double mean = sum_of(values) / values.size();
  long double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  REQUIRE(std::abs(got.mean - mean) <= 1e-12 * std::abs(mean));
  REQUIRE(std::abs(got.deviation - std::sqrt(squares / values.size())) <= 1e-11 * got.deviation);
}

template <class T, int N>
const T& channel_of(const gi::channels<T, N>& all, int c) {
  return all[c];
}
template <class T>
const T& channel_of(const T& only, int) {
  return only;
}

struct larger {
  GPUIMG_HOST_DEVICE int operator()(int a, int b) const { return a < b ? b : a; }
};

struct added {
  GPUIMG_HOST_DEVICE float operator()(float a, float b) const { return a + b; }
};

struct above_level {
  GPUIMG_HOST_DEVICE std::uint8_t operator()(std::uint8_t value, std::uint8_t level) const { return value > level; }
};

constexpr gi::extent measure_sizes[] = {{1, 1}, {3, 140}, {301, 131}};

}  // namespace

TEMPLATE_TEST_CASE("Sums, means and deviations are those of each channel", "", uchar3, std::int16_t, float) {
  using total = decltype(gi::sum(gi::host_view<TestType>()));
  for (const gi::extent size : measure_sizes) {
    const auto source = noise<TestType>(size);
    const numbers all(source);
    const total got = measured<total>(1, sums, itself, source)(0, 0);
    const auto spread = measured<gi::per_channel<gi::moments, TestType>>(1, moments, itself, source)(0, 0);
    for (int c = 0; c < all.count; ++c) {
      const long double expected = sum_of(values_of(all, c));
      REQUIRE(std::abs(channel_of(got, c) - expected) <= (all.full_scale > 1 ? 0 : 1e-13 * expected));
      require_moments(channel_of(spread, c), values_of(all, c));
    }
  }
}

TEST_CASE("Sums do not overflow, and a small deviation from a large mean is kept") {
  const gi::extent size{600, 300};
  REQUIRE(gi::sum(views::constant(size, std::uint16_t{65535})) == std::int64_t{65535} * 600 * 300);
  REQUIRE(gi::mean_deviation(views::constant(size, std::uint16_t{65535})).deviation == 0);
  const auto huge = draw({300, 70}, [](int x, int) { return x % 2 == 0 ? 3e38F : 1e38F; });
  require_moments(measured<gi::moments>(1, moments, itself, huge)(0, 0), numbers(huge).values);
  const auto far = draw({300, 70}, [](int x, int y) { return 8e6F + float((x + y) % 3); });
  require_moments(measured<gi::moments>(1, moments, itself, far)(0, 0), numbers(far).values);
}

TEMPLATE_TEST_CASE("min_max finds the first place of each extreme in row order", "", ushort2, float) {
  using channel = typename gi::pixel_traits<TestType>::channel_type;
  for (const gi::extent size : measure_sizes) {
    // With few different values there are many ties.
    const auto source = noise<TestType>(size) >> views::threshold(0.6 * numbers(noise<TestType>({1, 1})).full_scale);
    const numbers all(source);
    const auto got = measured<gi::per_channel<gi::extremes<channel>, TestType>>(1, extremes, itself, source)(0, 0);
    for (int c = 0; c < all.count; ++c) {
      const auto values = values_of(all, c);
      const auto place = [&](auto at) {
        return gi::point{int(at - values.begin()) % size.width, int(at - values.begin()) / size.width};
      };
      REQUIRE(channel_of(got, c).min == std::ranges::min(values));
      REQUIRE(channel_of(got, c).max == std::ranges::max(values));
      REQUIRE(channel_of(got, c).min_at == place(std::ranges::min_element(values)));
      REQUIRE(channel_of(got, c).max_at == place(std::ranges::max_element(values)));
    }
  }
  auto lone = noise<float>({301, 131});
  lone.set(300, 130, 2);
  lone.set(129, 64, -2);
  const auto got = measured<gi::extremes<float>>(1, extremes, itself, lone)(0, 0);
  REQUIRE((got.min_at == gi::point{129, 64} && got.max_at == gi::point{300, 130}));
}

TEST_CASE("NaN does not count, but is not zero; where nothing counts the results are zero") {
  const auto some = picture<float>::of({NAN, 3, 0, NAN, -1});
  REQUIRE(measured<double>(1, sums, itself, some)(0, 0) == 2);
  require_moments(measured<gi::moments>(1, moments, itself, some)(0, 0), {3, 0, -1});
  REQUIRE(measured<gi::extremes<float>>(1, extremes, itself, some)(0, 0).min_at == gi::point{4, 0});
  REQUIRE(measured<int>(1, nonzeros, itself, some)(0, 0) == 4);

  const auto none = measured<gi::extremes<float>>(1, extremes, itself, picture<float>::of({NAN}))(0, 0);
  REQUIRE((none.min == 0 && none.max_at == gi::point{-1, -1}));
  REQUIRE(gi::mean_deviation(gi::host_view<float>()).mean == 0);
  const auto endless = picture<float>::of({INFINITY, INFINITY});
  REQUIRE(measured<gi::extremes<float>>(1, extremes, itself, endless)(0, 0).min_at == gi::point{0, 0});
  REQUIRE(measured<gi::moments>(1, moments, itself, endless)(0, 0).mean == INFINITY);
  REQUIRE(std::isnan(measured<double>(1, sums, itself, picture<float>::of({INFINITY, -INFINITY}))(0, 0)));
}

TEST_CASE("Under a mask only the pixels where it is set count") {
  const auto source = noise<std::uint8_t>({301, 131});
  const auto mask = random_mask(source.size, 30, 2);
  std::vector<double> counted;
  for (std::size_t i = 0; i < mask.bytes.size(); ++i) {
    if (mask.bytes[i] != 0) counted.push_back(source.bytes[i]);
  }
  const auto under = [](auto in, auto where) { return in | views::masked(where); };
  require_moments(measured<gi::moments>(1, moments, under, source, mask)(0, 0), counted);
}

TEST_CASE("Each image of a batch or a list has the very result that it has alone") {
  const auto source = noise<float>({300, 140});
  const auto alone = [&](gi::rect area) { return measured<double>(1, sums, itself, part_of(source, area))(0, 0); };
  require_same(measured<double>(
                   2, sums, [](auto in) { return stacked(in, 70); }, source),
               picture<double>::of({alone({0, 0, 300, 70}), alone({0, 70, 300, 70})}));
  const without_graphs plain;
  const std::vector<gi::rect> areas{{0, 0, 130, 140}, {5, 5, 0, 0}, {1, 3, 299, 9}};
  require_same(measured<double>(
                   3, sums, [&](auto in) { return listed(in, areas); }, source),
               picture<double>::of({alone(areas[0]), 0, alone(areas[2])}));
}

TEST_CASE("A measure of a chain equals that of its result, which is not stored if it is large") {
  const auto require_chain = [](const auto& steps, gi::extent size) {
    const auto source = noise<float>(size);
    require_same(measured<double>(
                     1, sums, [&](auto in) { return in | steps; }, source),
                 measured<double>(1, sums, itself, split(source, steps)));
  };
  for (const gi::extent size : {gi::extent{50, 40}, {301, 131}}) {
    require_chain(views::gaussian_blur({5, 5}) | views::flip(gi::axis::x), size);
    require_chain(views::transpose() | views::resize({size.width, 70}), size);
  }
  const gi::host_view<const float> large(reinterpret_cast<const float*>(4096), {4000, 3000});
  double total = 0;
  REQUIRE(gi::scratch_bytes([&](gi::workspace& work) {
            return gi::sum(large | views::gaussian_blur({5, 5}), &total, work);
          }) < 48000);
}

TEST_CASE("reduce joins the initial value once, and all the pixels") {
  const auto bytes = noise<std::uint8_t>({301, 131}) >> views::threshold(200, gi::threshold_rule::truncate);
  for (const int initial : {-5, 230}) {
    const auto largest = [=](auto in, int* out, auto& work) { return gi::reduce(in, out, initial, larger{}, work); };
    REQUIRE(measured<int>(1, largest, itself, bytes)(0, 0) == std::max(initial, 200));
  }
  const auto total = [](auto in, float* out, auto& work) { return gi::reduce(in, out, 1000, added{}, work); };
  const auto reals = noise<float>({301, 131});
  REQUIRE(std::abs(measured<float>(1, total, itself, reals)(0, 0) - 1000 - sum_of(numbers(reals).values)) < 0.02);
}

TEMPLATE_TEST_CASE("A histogram counts each channel's values into bins", "", uchar3, std::uint16_t, float) {
  const auto source = noise<TestType>({301, 131});
  const numbers all(source);
  const double top = all.full_scale > 1 ? all.full_scale + 1 : 1;
  for (const gi::bins range : {gi::bins{1, 0, top}, {256, 0, top}, {96, top / 8, top / 2}, {16384, -top, top}}) {
    CAPTURE(range.count);
    picture<std::uint32_t> expected = draw({range.count * all.count, 1}, [](int, int) { return 0U; });
    for (std::size_t i = 0; i < all.values.size(); ++i) {
      const double bin = std::floor((all.values[i] - range.low) * range.count / (range.high - range.low));
      const int at = int(i % all.count) * range.count + int(bin);
      if (bin >= 0 && bin < range.count) expected.set(at, 0, expected(at, 0) + 1);
    }
    const auto count = [&](auto in, std::uint32_t* out, auto& work) { return gi::histogram(in, out, range, work); };
    require_same(measured<std::uint32_t>(expected.size.width, count, itself, source), expected);
  }
}

TEST_CASE("The last bin of floats holds the end of the range, as in NumPy, and that of integers does not") {
  const auto count = [](auto in, std::uint32_t* out, auto& work) { return gi::histogram(in, out, {2, 0, 2}, work); };
  require_same(measured<std::uint32_t>(2, count, itself, picture<float>::of({0, 1, 2, 2, 2.001F, -0.001F, NAN})),
               picture<std::uint32_t>::of({1, 3}));
  require_same(measured<std::uint32_t>(2, count, itself, picture<std::uint16_t>::of({0, 1, 2, 2})),
               picture<std::uint32_t>::of({1, 1}));
}

TEST_CASE("One call's results are the next one's per_image values, within one graph") {
  // Each image has two clusters, and so a gap in which every level does equally well.
  const auto spread = noise<std::uint8_t>({70, 20});
  const auto source =
      draw({70, 20}, [&](int x, int y) { return std::uint8_t(spread(x, y) % 10 + y / 10 * 50 + (x < 30 ? 100 : 0)); });
  const auto parted = run<std::uint8_t>(
      gi::extent{70, 21},
      [](auto in, auto out) {
        return with_workspace(out, [&](gi::workspace& work) {
          std::uint8_t* const levels = &out(0, 20);
          if (const gi::status result = gi::otsu_level(stacked(in, 10), levels, work); !result) return result;
          return gi::transform(stacked(in, 10), stacked(out, 10), gi::per_image{levels}, above_level{}, work);
        });
      },
      source);
  require_same(part_of(parted, {0, 20, 2, 1}), picture<std::uint8_t>::of({9, 59}));
  require_same(part_of(parted, {0, 0, 70, 20}), draw({70, 20}, [](int x, int) { return std::uint8_t(x < 30); }));
}

TEST_CASE("The forms that wait return the value") {
  const without_graphs plain;
  const auto check_values = [](auto in, auto) {
    const gi::extremes<std::uint8_t> found = gi::min_max(in);
    REQUIRE((found.min == 0 && found.max == 200 && found.min_at == gi::point{1, 0} && found.max_at == gi::point{2, 0}));
    REQUIRE(gi::count_nonzero(in) == 3);
    REQUIRE(gi::otsu_level(in) == 7);
    REQUIRE(gi::reduce(in, 0, larger{}) == 200);
    const gi::host_image<std::uint32_t> counts = gi::histogram(in);
    REQUIRE((counts.size() == gi::extent{256, 1} && counts(200, 0) == 2 && counts(199, 0) == 0));
    return gi::status();
  };
  run<int>(gi::extent{1, 1}, check_values, picture<std::uint8_t>::of({7, 0, 200, 200}));
}

TEST_CASE("A measure refuses bad arguments, and writes nothing") {
  gi::host_image<std::uint8_t> image({64, 4});
  gi::fill(image, 1).check();
  gi::workspace work;
  int count = -1;
  std::uint32_t counts[4];
  using enum gi::status_code;
  require_refusal(gi::count_nonzero(image, nullptr, work), null_pointer, {"results"});
  require_refusal(gi::count_nonzero(image, reinterpret_cast<int*>(image.data()), work), overlap, {"results"});
  require_refusal(gi::count_nonzero(image, gi::detail::moved(&count, 1), work), misaligned, {"results"});
  require_refusal(gi::count_nonzero(image.subview({0, 0, 65, 1}), &count, work), out_of_bounds, {"source"});
  require_refusal(gi::count_nonzero(image, &count, gi::workspace(counts, sizeof counts)), out_of_memory, {"workspace"});
  require_refusal(gi::sum(image | views::masked(image.subview({0, 0, 3, 3})), nullptr, work), size_mismatch, {"mask"});
  require_refusal(gi::sum(views::constant({65536, 32768}, std::uint16_t{}), nullptr, work), bad_size, {"2147483647"});
  require_refusal(gi::histogram(image, counts, {0, 0, 1}, work), bad_size, {"0 bins"});
  require_refusal(gi::histogram(image, counts, {4, 1, 1}, work), bad_value, {"range"});
  require_refusal(gi::histogram(image, counts, {4, 0, INFINITY}, work), bad_value, {"range"});
  REQUIRE(count == -1);
  REQUIRE_THROWS_AS(gi::count_nonzero(gi::host_view<std::uint8_t>(nullptr, {1, 1})), gi::error);
}
