// Contours and what follows from them, regions' measures, and templates. opencv_analysis_test.cpp and the Python tests
// hold them to OpenCV on the same kinds of mask; here every backend must agree, and stay within its tables.
#include "support/batches.cuh"
#include "support/masks.cuh"
#include "support/splitting.cuh"

namespace {

namespace views = gi::views;

/// A table that fills one row of `out`.
template <class Out>
auto table_in(Out out, int row, int most) {
  int* const first = reinterpret_cast<int*>(&out(0, row));
  return gi::basic_contour_table<Out::space>{first,
                                             first + 1,
                                             most,
                                             out.size().width - most - 2,
                                             first + 2,
                                             reinterpret_cast<gi::point*>(&out(most + 2, row)),
                                             first + most + 3};
}

/// Writes, row by row, the hulls and the simplified contours of `table`, and their boxes and measures.
template <class Table, class Out>
gi::status follow_up(const Table& table, Out out, gi::workspace& work) {
  gi::status result = gi::convex_hulls(table, table_in(out, 1, table.capacity), work);
  if (result) result = gi::simplify(table, table_in(out, 2, table.capacity), 1.5, work);
  if (result) result = gi::min_area_boxes(table, reinterpret_cast<gi::turned_box*>(&out(0, 3)), work);
  return result ? gi::measure_contours(table, reinterpret_cast<gi::contour_measures*>(&out(0, 4)), work) : result;
}

picture<double> outlined(const picture<std::uint8_t>& mask, int most, int room) {
  const auto call = [&](auto in, auto out) {
    return with_workspace(out, [&](gi::workspace& work) {
      const gi::status result = gi::contours(in, table_in(out, 0, most), work);
      return result ? follow_up(table_in(out, 0, most), out, work) : result;
    });
  };
  return run<double>(gi::extent{room, 5}, call, mask);
}

gi::host_view<double> as_view(picture<double>& tables) {
  return {reinterpret_cast<double*>(tables.bytes.data()), tables.size};
}

std::vector<gi::point> points_of(gi::contour own) { return {own.points, own.points + own.count}; }

}  // namespace

TEST_CASE("A frame has an outer contour and a hole, which is the parent of what lies in it") {
  auto tables = outlined(
      draw({7, 5}, [](int x, int y) { return std::uint8_t(x % 6 == 0 || y % 4 == 0 || (x == 3 && y == 2)); }), 4, 60);
  const auto found = table_in(as_view(tables), 0, 4);
  REQUIRE(*found.count == 3);
  CHECK(std::vector(found.starts, found.starts + 5) == std::vector{0, 20, 36, 37, 37});
  CHECK(std::vector(found.parents, found.parents + 4) == std::vector{-1, 0, 1, -1});
  CHECK(found[1].points[0] == gi::point{0, 1});
  CHECK(points_of(table_in(as_view(tables), 1, 4)[0]) == std::vector<gi::point>{{0, 0}, {6, 0}, {6, 4}, {0, 4}});
  CHECK(points_of(table_in(as_view(tables), 2, 4)[0]) == std::vector<gi::point>{{0, 0}, {0, 4}, {6, 4}, {6, 0}});
  const auto box = gi::detail::from_bytes<gi::channels<float, 5>>(&as_view(tables)(0, 3));
  CHECK(std::vector(box.values, box.values + 5) == std::vector<float>{3, 2, 4, 6, -90});
  CHECK(tables(0, 4) == 24);
  CHECK(tables(1, 4) == 20);
}

TEST_CASE("Contours of hard masks pass each border pixel, step by step, or say that they do not fit") {
  const only_placings one({{0, 0, 0}});
  for (const auto& mask : hard_masks({97, 66})) {
    auto tables = outlined(mask, 3300, 14 * 3300);
    const auto found = table_in(as_view(tables), 0, 3300);
    auto passed = draw(mask.size, [](int, int) { return false; });
    int longest_step = 0;
    for (int number = 0; number < *found.count; ++number) {
      for (int i = 0; i < found[number].count; ++i) {
        const gi::point at = found[number].points[i];
        const gi::point next = found[number].points[(i + 1) % found[number].count];
        longest_step = std::max({longest_step, std::abs(next.x - at.x), std::abs(next.y - at.y)});
        passed.set(at.x, at.y, true);
      }
    }
    CHECK(longest_step <= 1);
    const auto is_set = [&](int x, int y) { return gi::detail::contains(mask.size, x, y) && mask(x, y) != 0; };
    require_same(passed, draw(mask.size, [&](int x, int y) {
                   return is_set(x, y) &&
                          !(is_set(x - 1, y) && is_set(x + 1, y) && is_set(x, y - 1) && is_set(x, y + 1));
                 }));
    auto cramped = outlined(mask, 9, 300);
    CHECK(*table_in(as_view(cramped), 0, 9).count == *found.count);
    CHECK(*table_in(as_view(cramped), 0, 9).point_count == *found.point_count);
  }
}

TEST_CASE("A table of noise is read and written within its bounds") {
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    picture<double> tables({700, 5});
    const auto table = table_in(as_view(tables), 0, 20);
    for (int* number = table.count; number < table.count + 1400; ++number)
      *number = random() % 9 == 0 ? int(random()) : int(random() % 700) - 9;
    REQUIRE(
        with_workspace(as_view(tables), [&](gi::workspace& work) { return follow_up(table, as_view(tables), work); }));
    const auto hulls = table_in(as_view(tables), 1, 20);
    CHECK(std::is_sorted(hulls.starts, hulls.starts + 21));
    CHECK(hulls.starts[20] <= hulls.point_capacity);
  }
}

TEST_CASE("A template's differences from each window are exact") {
  const auto image = noise<uchar2>({141, 70});
  const auto pattern = noise<uchar2>({67, 35}, 2);
  const auto call = [](auto in, auto part, auto out) {
    return with_workspace(
        out, [&](gi::workspace& work) { return gi::match_template(in, out, part, gi::match_method::sqdiff, work); });
  };
  const only_placings one({{2, 4, 4}});
  const auto bytes = [](const raw_picture& own, int x, int y) { return &own.bytes[own.offset(x, y)]; };
  require_same(run<float>(gi::extent{75, 36}, call, image, pattern), draw({75, 36}, [&](int x, int y) {
                 int sum = 0;
                 for (int i = 0; i < 134 * 35; ++i) {
                   const int difference = bytes(image, x, y + i / 134)[i % 134] - pattern.bytes[i];
                   sum += difference * difference;
                 }
                 return float(sum);
               }));

  gi::host_image<float> scores({1, 1});
  const gi::host_image<float> large({257, 1});
  require_refusal(gi::match_template(large, scores, large, gi::match_method::ccorr, gi::workspace()),
                  gi::status_code::bad_size, {"257x1", "256"});
}

TEST_CASE("Regions have the moments and the values of their pixels") {
  const gi::extent size{300, 70};
  const auto labels = draw(size, [](int x, int y) { return x < 290 ? 1 : x - 290 == y ? 2 : 7; });
  const auto call = [](auto in, auto values, auto out) {
    return with_workspace(out, [&](gi::workspace& work) {
      const gi::status result = gi::region_shapes(in, reinterpret_cast<gi::region_shape*>(&out(0, 0)), 2, work);
      return result ? gi::region_values(in, values, reinterpret_cast<gi::region_value*>(&out(14, 0)), 2, work) : result;
    });
  };
  require_same(run<double>(gi::extent{20, 1}, call, labels, draw(size, [](int x, int) { return float(x) / 4 - 9; })),
               picture<double>::of({20300, 144.5, 34.5, 7008.25, 0,      408.25, 0,     10,     294.5, 4.5,
                                    8.25,  8.25,  8.25, -45,     27.125, -9,     63.25, 64.625, 63.5,  65.75}));
}

TEST_CASE("Filling holes and keeping the largest region leave a ring's disc") {
  const gi::extent size{300, 70};
  const auto within = [](int x, int y, int radius) {
    return (x - 250) * (x - 250) + (y - 34) * (y - 34) < radius * radius;
  };
  const auto mask =
      draw(size, [&](int x, int y) { return std::uint8_t(within(x, y, 30) != within(x, y, 20) || x == 9); });
  const auto call = [](auto in, auto out) {
    return with_workspace(out, [&](gi::workspace& work) {
      const gi::status result = gi::fill_holes(in, out, work);
      return result ? gi::largest_region(out, out, gi::neighbours::eight, work) : result;
    });
  };
  require_same(run<std::uint8_t>(size, call, mask),
               draw(size, [&](int x, int y) { return std::uint8_t(within(x, y, 30) ? 255 : 0); }));
}

TEST_CASE("A footprint picks the pixels that it names, and ignores those outside") {
  const auto image = noise<std::int16_t>(small_size);
  require_same(image >> views::erode(gi::footprint{{0, 0, 0, 1}, {1, 0, 0, 0}}), draw(small_size, [&](int x, int y) {
                 const auto at = [&](int i, int j) {
                   return gi::detail::contains(small_size, i, j) ? image(i, j) : std::int16_t{32767};
                 };
                 return std::min(at(x + 1, y - 1), at(x - 2, y));
               }));
  gi::host_image<std::int16_t> canvas({4, 4});
  require_refusal(gi::erode(canvas, canvas, gi::footprint{{0, 0}}), gi::status_code::bad_value, {"erode", "all zeros"});
}
