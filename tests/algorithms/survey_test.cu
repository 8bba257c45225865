// equalize, clahe and stretch. tests/opencv_analysis_test.cpp holds them to OpenCV.
#include "support/batches.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

/// Noise that is brighter to the right, and uses part of its range.
template <class P>
picture<P> uneven(gi::extent size) {
  auto image = noise<P>(size);
  for (std::size_t i = 0; i < image.bytes.size(); ++i)
    image.bytes[i] = std::uint8_t(20 + image.bytes[i] / 3 + i % image.row_bytes() * 99 / image.row_bytes());
  return image;
}

}  // namespace

TEMPLATE_TEST_CASE("equalize gives each colour its rank among the image's, and keeps alpha", "", uchar4,
                   std::uint16_t) {
  const auto source = uneven<TestType>({70, 19});
  const numbers from(source);
  require_near(split(source, views::equalize()), [&](int x, int y, int c) {
    double lowest = from.highest;
    for (std::size_t i = c; i < from.values.size(); i += from.count) lowest = std::min(lowest, from.values[i]);
    double above_lowest = 0;
    double up_to_own = 0;
    for (std::size_t i = c; i < from.values.size(); i += from.count) {
      above_lowest += from.values[i] > lowest;
      up_to_own += from.values[i] > lowest && from.values[i] <= from(x, y, c);
    }
    return c == 3 ? from(x, y, c) : from.full_scale * up_to_own / above_lowest;
  });
  const auto flat = draw({3, 3}, [&](int, int) { return source(0, 0); });
  require_same(split(flat, views::equalize()), flat);
}

TEMPLATE_TEST_CASE("clahe with one tile and no limit is the cumulative histogram", "", std::uint8_t, std::uint16_t) {
  const auto source = uneven<TestType>({40, 19});
  const numbers from(source);
  require_near(split(source, views::clahe(0, {1, 1})), [&](int x, int y, int) {
    return from.full_scale * double(std::ranges::count_if(from.values, [&](double v) { return v <= from(x, y, 0); })) /
           760;
  });
}

TEST_CASE("stretch takes the range of all colours to full scale, and leaves out what is not finite") {
  using grey_alpha = gi::grey_alpha<std::uint8_t>;
  require_same(::split(picture<grey_alpha>::of({{10, 1}, {61, 2}, {27, 3}}), views::stretch()),
               picture<grey_alpha>::of({{0, 1}, {255, 2}, {85, 3}}));
  require_same(split(picture<uchar2>::of({{10, 61}, {27, 44}}), views::stretch()),
               picture<uchar2>::of({{0, 255}, {85, 170}}));
  require_same(split(picture<float>::of({NAN, -2, INFINITY, 3, -1}), views::stretch<std::uint8_t>()),
               picture<std::uint8_t>::of({0, 0, 255, 255, 51}));
  require_same(split(picture<float>::of({4, 4}), views::stretch<std::uint8_t>()), picture<std::uint8_t>::of({0, 0}));
  require_same(split(picture<std::uint16_t>::of({60000, 60001, 60005}), views::stretch()),
               picture<std::uint16_t>::of({0, 13107, 65535}));
}

TEST_CASE("stretch leaves no_data out of the range, and makes it 0") {
  require_same(split(picture<std::uint16_t>::of({0, 1000, 1500, 1100}), views::stretch<std::uint8_t>(gi::no_data{0})),
               picture<std::uint8_t>::of({0, 0, 255, 51}));
  require_same(split(picture<float>::of({9999, 1, 3, 2}), views::stretch(gi::no_data{9999})),
               picture<float>::of({0, 0, 1, 0.5F}));
  require_same(split(picture<float>::of({7, 7}), views::stretch(gi::no_data{7})), picture<float>::of({0, 0}));
  gi::host_image<std::uint8_t> image({1, 1});
  require_refusal(gi::stretch(image, image, gi::no_data{-1}, gi::workspace()), gi::status_code::bad_value,
                  {"no_data is -1"});
}

TEST_CASE("Surveys follow each other, work in place, and see each image of a list by itself") {
  const auto steps = views::stretch() | views::transpose() | views::clahe(2, {3, 2}) | views::transpose();
  const auto one_by_one = [](const picture<std::uint8_t>& image) {
    return split(split(image, views::stretch()) >> views::transpose(), views::clahe(2, {3, 2})) >> views::transpose();
  };
  const auto source = uneven<std::uint8_t>({301, 40});
  const std::vector<gi::rect> areas{{0, 0, 2, 1}, {2, 0, 260, 39}, {270, 1, 30, 30}};
  const without_graphs plain;
  const auto got = run(source, [&](auto image) {
    const auto list = listed(image, areas);
    return with_workspace(image, [&](gi::workspace& work) { return gi::copy(list | steps, list, work); });
  });
  for (const gi::rect area : areas) require_same(part_of(got, area), one_by_one(part_of(source, area)));
}

TEST_CASE("A list of a large image and small ones gives each what it has alone") {
  // The large one is a group of its own, with a table entry for each level. The others' tables are sorted.
  const auto source = uneven<std::uint16_t>({620, 440});
  const std::vector<gi::rect> areas{{0, 0, 9, 5},    {0, 9, 1, 1},  {20, 0, 600, 440},
                                    {0, 20, 20, 30}, {0, 60, 0, 3}, {0, 70, 3, 99}};
  const without_graphs plain;
  const only_placings only({{2, 6, 4}});
  const auto require_list = [&](const auto& step) {
    const auto got = run(source, [&](auto image) {
      const auto list = listed(image, areas);
      return copy_with_workspace(list | step, list);
    });
    for (const gi::rect area : areas) {
      if (area.width > 0) require_same(part_of(got, area), split(part_of(source, area), step));
    }
  };
  require_list(views::clahe(3, {2, 2}));
  require_list(views::equalize());
}

TEST_CASE("clahe refuses bad tiles and limits") {
  gi::host_image<std::uint8_t> image({4, 4});
  require_refusal(gi::clahe(image, image, 2, {0, 8}, gi::workspace()), gi::status_code::bad_size, {"tiles is 0x8"});
  require_refusal(gi::clahe(image, image, 2, {8, 65}, gi::workspace()), gi::status_code::bad_size, {"64"});
  require_refusal(gi::clahe(image, image, -1, {8, 8}, gi::workspace()), gi::status_code::bad_value, {"clip_limit"});
}
