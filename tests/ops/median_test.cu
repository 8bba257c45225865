#include <optional>

#include "support/batches.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

template <class P>
void require_median(const picture<P>& source, const picture<P>& got, int side, std::optional<double> gap = {}) {
  CAPTURE(side, source.size.width, source.size.height);
  const numbers from(source);
  std::vector<double> window;
  require_near(got, [&](int x, int y, int c) {
    window.clear();
    for (int i = 0; i < side * side; ++i) {
      if (const double value = from.clamped(x + i % side - side / 2, y + i / side - side / 2, c); value != gap)
        window.push_back(value);
    }
    if (window.empty()) return *gap;
    const auto middle = window.begin() + (std::ssize(window) - 1) / 2;
    std::ranges::nth_element(window, middle);
    return *middle;
  });
}

}  // namespace

TEMPLATE_TEST_CASE("The median is the middle value of each channel's square", "", std::uint8_t, uchar3, std::uint16_t,
                   float) {
  for (const int side : {1, 3, 5, 7, 9}) {
    for (const gi::extent size : {gi::extent{1, 1}, {2, 37}, {side < 7 ? 301 : 70, 13}}) {
      const auto source = noise<TestType>(size);
      require_median(source, source >> views::median_blur(side), side);
    }
  }
}

TEST_CASE("The median reaches 63 pixels a side for bytes, and 15 for wider channels") {
  const only_placings only({{3, 1, 0}});
  const auto bytes = noise<std::uint8_t>({67, 35});
  require_median(bytes, bytes >> views::median_blur(63), 63);
  const auto flat = draw({5, 5}, [](int, int) { return std::uint8_t{255}; });
  require_same(flat >> views::median_blur(63), flat);
  const auto words = noise<std::uint16_t>({33, 13});
  require_median(words, words >> views::median_blur(15), 15);
}

TEST_CASE("The median orders negative values, and takes NaN for the largest") {
  const auto whole = noise<std::int16_t>({21, 9});
  const auto reals = draw(whole.size, [&](int x, int y) { return float(whole(x, y)) / 7; });
  for (const int side : {3, 9}) {
    require_median(whole, whole >> views::median_blur(side), side);
    require_median(reals, reals >> views::median_blur(side), side);
  }
  const auto got = picture<float>::of({-1, -NAN, 5, NAN}) >> views::median_blur(3);
  REQUIRE((got(1, 0) == 5 && std::isnan(got(2, 0))));
}

TEMPLATE_TEST_CASE("A median with no_data leaves that value out, and keeps it where there is no other", "",
                   std::uint8_t, std::uint16_t) {
  const auto values = noise<TestType>({70, 21});
  const auto holed =
      draw(values.size, [&](int x, int y) { return x < 12 || values(x, y) % 3 == 0 ? TestType(7) : values(x, y); });
  for (const int side : {3, 5, 7, 11})
    require_median(holed, holed >> views::median_blur(side, gi::no_data{7}), side, 7);
}

TEST_CASE("A median with no_data also leaves NaN out") {
  require_same(picture<float>::of({NAN, 0, NAN, 4, 2}) >> views::median_blur(3, gi::no_data{0}),
               picture<float>::of({0, 0, 4, 2, 2}));
}

TEST_CASE("The median refuses a side that is even or too long, and a no_data that no pixel can be") {
  gi::host_image<std::uint8_t> bytes({4, 4});
  gi::host_image<float> reals({4, 4});
  for (const int side : {-1, 0, 4, 65})
    require_refusal(gi::check(bytes | views::median_blur(side)), gi::status_code::bad_size, {"median_blur side", "63"});
  require_refusal(gi::check(reals | views::median_blur(17)), gi::status_code::bad_size, {"17", "15"});
  require_refusal(gi::check(bytes | views::median_blur(3, gi::no_data{-1})), gi::status_code::bad_value, {"no_data"});
  require_refusal(gi::median_blur(bytes, bytes, 3), gi::status_code::overlap, {"source"});
}
