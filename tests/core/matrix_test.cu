#include <cmath>

#include "support/testing.cuh"

namespace {

bool near(gi::position a, gi::position b) { return std::hypot(a.x - b.x, a.y - b.y) < 1e-9; }

}  // namespace

TEST_CASE("Affine matrices move, scale and turn, and the right one of a product comes first") {
  REQUIRE(near(gi::affine()({3, 4}), {3, 4}));
  REQUIRE(near(gi::affine::translate(10, -1)({3, 4}), {13, 3}));
  REQUIRE(near(gi::affine::scale(2, 3, {1, 1})({3, 4}), {5, 10}));
  REQUIRE(near(gi::affine::rotate(gi::degrees(90), {5, 5})({8, 5}), {5, 2}));
  REQUIRE(near((gi::affine::translate(10, 0) * gi::affine::scale(2, 2))({3, 4}), {16, 8}));
}

TEST_CASE("An inverse undoes its matrix, and a singular matrix has NaN for one") {
  const gi::affine flat(1.3, 0.2, -40, -0.7, 0.9, 11);
  const gi::homography deep = gi::homography(1, 0, 0, 0, 1, 0, 0.001, -0.002, 1) * flat;
  REQUIRE(near(flat.inverse()(flat({30, 7})), {30, 7}));
  REQUIRE(near(deep.inverse()(deep({30, 7})), {30, 7}));
  REQUIRE(std::isnan(gi::affine(0.1, 0.7, 5, 0.3, 2.1, 5).inverse().rows[1][2]));
  REQUIRE(std::isnan(gi::homography(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9).inverse().rows[2][2]));
}

TEST_CASE("A homography takes four points to their fellows, unless three lie on a line") {
  const gi::position page[] = {{0, 0}, {30000, 0}, {30000, 20000}, {0, 20000}};
  const gi::position seen[] = {{120, 80}, {900, 140}, {1010, 700}, {40, 620}};
  const auto view = gi::homography::from_points(page, seen);
  for (int i = 0; i < 4; ++i) REQUIRE(near(view(page[i]), seen[i]));
  REQUIRE(view.rows[2][2] == 1);
  REQUIRE(std::isnan(gi::homography::from_points(page, {{0, 0}, {1, 1}, {2, 2}, {0, 5}}).rows[0][0]));
  REQUIRE(std::isnan(gi::homography::from_points({{0, 5}, {1, 1}, {2, 2}, {3, 3}}, seen).rows[0][0]));
}

TEST_CASE("A rotated size is the least that holds every corner") {
  REQUIRE(gi::rotated_size({70, 33}, gi::degrees(90)) == gi::extent{33, 70});
  REQUIRE(gi::rotated_size({70, 33}, gi::degrees(-180)) == gi::extent{70, 33});
  REQUIRE(gi::rotated_size({100, 100}, gi::degrees(45)) == gi::extent{142, 142});
  REQUIRE(gi::rotated_size({100, 50}, {gi::degrees(30), 2}) == gi::extent{224, 187});
  REQUIRE(gi::rotated_size({11, 11}, {gi::degrees(180), 1, {0, 5}}) == gi::extent{31, 11});
  REQUIRE(gi::rotated_size({11, 11}, gi::degrees(NAN)) == gi::extent{-1, -1});
}
