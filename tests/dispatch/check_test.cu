// The checks are the same code for both spaces, and come before any launch.
#include <climits>

#include "support/testing.cuh"

namespace {

using code = gi::status_code;

/// A source and a destination; the destination must come out of the test untouched.
class refusals {
 public:
  refusals() {
    gi::fill(source, 1).check();
    gi::fill(destination, 7).check();
  }
  refusals(const refusals&) = delete;
  refusals& operator=(const refusals&) = delete;
  ~refusals() { CHECK(std::count(destination.data(), destination.data() + 48, 7.0F) == 48); }

 protected:
  gi::host_image<float> source{{8, 6}};
  gi::host_image<float> destination{{8, 6}};
};

}  // namespace

TEST_CASE_METHOD(refusals, "A bad view is refused by name and value") {
  const auto from = [&](const float* data, gi::extent size, std::size_t pitch) {
    return gi::resize(gi::host_view<const float>(data, size, pitch), destination);
  };
  require_refusal(from(nullptr, {8, 6}, 32), code::null_pointer, {"source", "null", "8x6"});
  require_refusal(from(source.data(), {-8, 6}, 32), code::bad_size, {"source", "-8x6"});
  require_refusal(from(source.data(), {INT_MAX, INT_MIN}, 32), code::bad_size, {"source", "2147483647"});
  require_refusal(from(source.data(), {1, gi::max_side + 1}, 32), code::bad_size, {"16777217", "16777216"});
  require_refusal(from(source.data(), {0, 6}, 32), code::bad_size, {"source is empty", "0x6"});
  require_refusal(from(source.data(), {8, 6}, 8), code::bad_pitch, {"source pitch is 8", "32 bytes", "in bytes"});
  require_refusal(from(source.data(), {8, 6}, std::size_t(-32)), code::bad_pitch,
                  {"source pitch is -32", "views::flip"});
  require_refusal(from(source.data(), {4, 4}, 18), code::misaligned, {"source pitch 18", "4"});
  const auto* askew = reinterpret_cast<const float*>(reinterpret_cast<const char*>(source.data()) + 2);
  require_refusal(from(askew, {4, 4}, 32), code::misaligned, {"source pointer"});
  require_refusal(gi::copy(source, gi::host_view<float>(destination.data(), {8, 6}, 31)), code::bad_pitch,
                  {"destination pitch is 31"});
}

TEST_CASE_METHOD(refusals, "Planes that overlap or misalign are refused") {
  const auto with_stride = [&](std::size_t stride) {
    return gi::fill(gi::host_planar_view<float3>(destination.data(), {4, 2}, 16, stride), 0);
  };
  require_refusal(with_stride(8), code::overlap, {"plane stride 8"});
  require_refusal(with_stride(34), code::misaligned, {"plane stride 34"});
}

TEST_CASE_METHOD(refusals, "Sizes that disagree are refused, and both are named") {
  require_refusal(gi::copy(source.subview({0, 0, 7, 6}), destination), code::size_mismatch, {"8x6", "7x6"});
  require_refusal(gi::transpose(source, destination), code::size_mismatch, {"8x6", "6x8"});
  require_refusal(gi::blend(source, source.subview({0, 0, 8, 5}), destination, 0.5), code::size_mismatch,
                  {"second image is 8x5", "8x6"});
}

TEST_CASE_METHOD(refusals, "Parameters that are not finite, or out of range, are refused") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const double infinity = std::numeric_limits<double>::infinity();
  require_refusal(gi::blend(source, source, destination, nan), code::bad_value, {"blend t", "nan"});
  require_refusal(gi::cast(source, destination, infinity), code::bad_value, {"cast scale", "inf"});
  require_refusal(gi::cast(source, destination, 1, nan), code::bad_value, {"cast offset"});
  require_refusal(gi::normalize(source, destination, nan, 1), code::bad_value, {"normalize mean"});
  require_refusal(gi::normalize(source, destination, 0.5, 0), code::bad_value, {"normalize deviation", "is 0"});
  require_refusal(gi::brightness_contrast(source, destination, nan, 1), code::bad_value, {"brightness"});
  require_refusal(gi::brightness_contrast(source, destination, 0, 1e300), code::bad_value, {"contrast", "1e+300"});
  require_refusal(gi::flip(source, destination, gi::axis{}), code::bad_value, {"flip axis is 0"});
  require_refusal(gi::rotate(source, destination, gi::degrees(infinity)), code::bad_value, {"rotate angle", "inf"});
  require_refusal(gi::rotate(source, destination, {gi::degrees(1), 0}), code::bad_value, {"rotate scale is 0"});
  require_refusal(gi::rotate(source, destination, {gi::degrees(1), 1, {nan, 0}}), code::bad_value, {"rotate centre"});
}

TEST_CASE_METHOD(refusals, "A chain reports its first bad step") {
  const auto chain = source | gi::views::crop({4, 0, 5, 5}) | gi::views::resize({-1, 3}) | gi::views::cast<float>(NAN);
  require_refusal(gi::copy(chain, destination), code::out_of_bounds, {"crop rectangle", "x=4"});
  require_refusal(gi::copy(source | gi::views::resize({-1, 3}) | gi::views::resize({8, 6}), destination),
                  code::bad_size, {"resize", "-1x3"});
  require_refusal(gi::copy(source | gi::views::rotate({INT_MAX, 3}, gi::degrees(5)), destination), code::bad_size,
                  {"rotate", "2147483647x3"});
}

TEST_CASE_METHOD(refusals, "An empty destination is a success") {
  REQUIRE(gi::resize(source, destination.subview({8, 0, 0, 6})));
  REQUIRE(gi::copy(gi::host_view<float>(), gi::host_view<float>()));
}

TEST_CASE_METHOD(refusals, "A destination that overlaps a source is refused") {
  const auto square = destination.subview({0, 0, 6, 6});
  const auto refused = [](const gi::status& result) {
    require_refusal(result, code::overlap, {"destination", "overlaps"});
  };
  refused(gi::flip(destination, destination, gi::axis::y));
  refused(gi::transpose(square, square));
  refused(gi::resize(destination, destination));
  refused(gi::rotate(destination, destination, gi::degrees(0)));
  refused(gi::copy(destination.subview({1, 0, 6, 6}), square));
  refused(gi::crop(destination, square, {2, 0, 6, 6}));
  refused(gi::blend(source, destination | gi::views::flip(gi::axis::x), destination, 0.5));
  refused(gi::convert(gi::host_view<std::uint8_t>(reinterpret_cast<std::uint8_t*>(destination.data()), {8, 6}, 32),
                      destination));
}

TEST_CASE("Two views overlap exactly when they share a byte") {
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::uint8_t memory[80] = {};
    const gi::extent size{int(random() % 4 + 1), int(random() % 4 + 1)};
    const auto any_view = [&] {
      return gi::host_view<std::uint8_t>(memory + random() % 24, size, size.width + random() % 6);
    };
    const auto first = any_view();
    const auto second = any_view();
    CAPTURE(round);
    bool shared = false;
    for (int i = 0; i < size.width * size.height; ++i) first(i % size.width, i / size.width) = 1;
    for (int i = 0; i < size.width * size.height; ++i) shared = shared || second(i % size.width, i / size.width) == 1;
    REQUIRE(gi::flip(first, second, gi::axis::x).code() == (shared ? code::overlap : code::success));
  }
}

TEST_CASE("Per-pixel steps work in place, and so do subviews side by side") {
  const auto before = noise<uchar3>({300, 20});
  const auto in_place = run(before, [](auto image) { return gi::cast(image, image, -1, 255); });
  require_near(in_place, [values = numbers(before)](int x, int y, int c) { return 255 - values(x, y, c); });

  const auto mirrored = run(before, [](auto image) {
    return gi::copy(image | gi::views::flip(gi::axis::x) | gi::views::crop({150, 0, 150, 20}),
                    image.subview({150, 0, 150, 20}));
  });
  require_same(mirrored, draw(before.size, [&](int x, int y) { return before(std::min(x, 299 - x), y); }));
}

TEST_CASE_METHOD(refusals, "An empty source under a transparent border is called the source") {
  const gi::status result = gi::warp(gi::host_view<float>(), destination, gi::affine::translate(1, 1),
                                     gi::filter::linear, gi::border::transparent);
  require_refusal(result, code::bad_size, {"source is empty"});
}

// Without UBSan these only show that the pixels are right.
TEST_CASE("Huge canvases, far offsets and wild values overflow nothing") {
  namespace views = gi::views;
  const auto strip = draw({50'000, 2}, [](int, int) { return std::uint8_t(200); });
  const auto flat = [](gi::extent size, int value) {
    return draw(size, [=](int, int) { return std::uint8_t(value); });
  };
  require_same(strip >> (views::pad({50'000, 50'000}, {0, 0}) | views::resize({4, 4})), flat({4, 4}, 0));
  for (const int x : {INT_MIN, -gi::max_side, 0, gi::max_side, INT_MAX}) {
    for (const int y : {INT_MIN, -gi::max_side, gi::max_side, INT_MAX}) {
      const auto far_off = views::pad({40, 3}, {x, y}, gi::border::constant(7));
      require_same(strip >> far_off, flat({40, 3}, 7));
      require_same(strip >> (far_off | views::pad({40, 3}, {x, y}) | far_off | views::resize({9, 9})), flat({9, 9}, 7));
      require_same(strip >> (far_off | views::dilate()), flat({40, 3}, 7));
      require_same(strip >> views::pad({40, 3}, {x, y}, gi::border::wrap), flat({40, 3}, 200));
    }
  }
  for (const double wild : {double(NAN), double(INFINITY), 1e300, -1e300}) {
    REQUIRE(gi::rotated_size({9, 9}, {gi::degrees(30), wild}).width == -1);
    REQUIRE(gi::rotated_size({9, 9}, {gi::degrees(30), 1, {wild, 0}}).width == -1);
  }
  REQUIRE(gi::rotated_size({9, 9}, gi::degrees(NAN)) == gi::extent{-1, -1});
  REQUIRE(gi::rotated_size({INT_MIN, INT_MAX}, gi::degrees(30)) == gi::extent{-1, -1});
  REQUIRE(gi::rotated_size({INT_MAX, INT_MAX}, gi::degrees(30)) == gi::extent{-1, -1});
}
