// Every case, as it is and off alignment.
#include "case_list.cuh"

std::vector<bench::workload> bench::workloads() {
  std::vector<workload> all;
  for (const bool odd : {false, true}) {
    case_list cases(all, odd);
    add_pixel_cases(cases);
    add_resize_cases(cases);
    add_warp_cases(cases);
    add_neighbourhood_cases(cases);
  }
  return all;
}
