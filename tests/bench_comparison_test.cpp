#include "../benchmarks/comparison.cuh"
#include "support/testing.cuh"

TEST_CASE("The benchmark lists the cases that got over 3% slower") {
  std::istringstream tsv(
      "gpuimg\ta\t10.00\nfloor\ta\t1.00\ngpuimg\tb\t10.00\ngpuimg\tc\t10.00\ngpuimg\tgone\t1.00\n\n");
  const auto result =
      bench::compare(bench::read_times(tsv, "old"), {{"a", 10.29}, {"b", 10.31}, {"c", 5}, {"new", 99}});
  REQUIRE(result.compared == 3);
  REQUIRE((result.slower.size() == 1 && result.slower[0].name == "b" && result.slower[0].before == 10));
}

TEST_CASE("The benchmark refuses to compare with a file that --tsv did not print") {
  for (const char* text :
       {"", "floor\ta\t1\n", "gpuimg\ta\n", "gpuimg\ta\t0\n", "gpuimg\ta\t1 2\n", "crop_rgb8 12.6 11.7 -\n"}) {
    std::istringstream tsv(text);
    REQUIRE_THROWS_AS(bench::read_times(tsv, "old"), std::runtime_error);
  }
}
