// Any mask into a table of any capacity, and any table into what reads one. Nothing may leave its arrays.
#include "fuzzed.cuh"

namespace {

/// Each array has exactly its size, so ASan sees any access past it.
struct owned_table {
  int count = 0;
  int point_count = 0;
  std::vector<int> starts;
  std::vector<gi::point> points;
  std::vector<int> parents;

  owned_table(int capacity, int point_capacity) : starts(capacity + 1), points(point_capacity), parents(capacity) {}

  gi::host_contour_table view() {
    return {&count,        &point_count,  int(parents.size()), int(points.size()),
            starts.data(), points.data(), parents.data()};
  }

  bool is_orderly() const {
    return starts[0] == 0 && std::ranges::is_sorted(starts) && starts.back() <= std::ssize(points);
  }
};

}  // namespace

void try_input(fuzzed& input) {
  const int capacity = input.from(0, 40);
  auto mask = input.image<std::uint8_t>(input.size({100, 70}));
  for (const int density = input.from(0, 256); std::uint8_t& value : mask.bytes) value = std::uint8_t(value < density);
  const auto which = gi::contour_points(input.from(0, 1));
  owned_table all(3500, 14000);
  owned_table table(capacity, input.from(0, 900));
  for (owned_table* own : {&all, &table}) gi::contours(view_of(mask), own->view(), which, gi::workspace()).check();
  require(table.count == all.count && table.point_count == all.point_count,
          "the counts are right whatever the room is");
  require(table.is_orderly() &&
              std::equal(table.points.begin(), table.points.begin() + table.starts.back(), all.points.begin()),
          "a table holds the first contours");

  for (int changes = input.from(0, 20); changes > 0 && !table.points.empty(); --changes) {
    table.count = input.any_int(0, capacity);
    table.starts[input.from(0, capacity)] = input.any_int(0, 900);
    table.points[input.from(0, int(table.points.size()) - 1)] = {input.any_int(0, 99), input.any_int(0, 99)};
  }
  owned_table made(capacity, input.from(0, 300));
  gi::simplify(table.view(), made.view(), input.from(0, 40) / 4.0, gi::workspace()).check();
  require(made.is_orderly(), "simplified contours follow each other");
  gi::convex_hulls(table.view(), made.view(), gi::workspace()).check();
  require(made.is_orderly(), "hulls follow each other");
  gi::min_area_boxes(table.view(), std::vector<gi::turned_box>(capacity).data(), gi::workspace()).check();
  gi::measure_contours(table.view(), std::vector<gi::contour_measures>(capacity).data(), gi::workspace()).check();
  gi::rectifying_homographies(table.view(), {9, 9}, std::vector<gi::homography>(capacity).data(), gi::workspace())
      .check();
  gi::draw_figures(view_of(mask), table.view(), {}).check();
}
