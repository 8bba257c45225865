// Measures, and the steps that start with one.
#include "../case_list.cuh"

void bench::add_measure_cases(case_list& cases) {
  using grey = std::uint8_t;
  const shape same = cases.same_size();
  for (const bool flat : {false, true}) {
    cases.add<grey, std::uint32_t>(
        flat ? "histogram_flat_gray8" : "histogram_gray8", {same.from, {256, 1}},
        [](auto in, auto out, auto stream) { return gi::histogram(in, out.data(), workspace_for(stream)); });
    if (flat) cases.last().pattern = [](int, int) { return grey{77}; };
  }
  const shape to_one{same.from, {1, 1}};
  cases.add<grey, gi::moments>("mean_stddev_gray8", to_one, [](auto in, auto out, auto stream) {
    return gi::mean_deviation(in, out.data(), workspace_for(stream));
  });
  cases.add<float, gi::moments>("mean_stddev_f32", to_one, [](auto in, auto out, auto stream) {
    return gi::mean_deviation(in, out.data(), workspace_for(stream));
  });
  cases.add<grey, gi::moments>("mean_stddev_of_blur", to_one, [](auto in, auto out, auto stream) {
    return gi::mean_deviation(in | gi::views::gaussian_blur({5, 5}), out.data(), workspace_for(stream));
  });
  cases.add<float, gi::extremes<float>>("min_max_loc_f32", to_one, [](auto in, auto out, auto stream) {
    return gi::min_max(in, out.data(), workspace_for(stream));
  });
  cases.add<grey>("equalize_gray8", same,
                  [](auto in, auto out, auto stream) { return gi::equalize(in, out, workspace_for(stream)); });
  cases.add<grey>("clahe_gray8", same,
                  [](auto in, auto out, auto stream) { return gi::clahe(in, out, 2, {8, 8}, workspace_for(stream)); });
}
